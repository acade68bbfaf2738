//! Claude Code's hook payloads, its shell, and what it does without telling a hook.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::own_files::{self, Catalog};
use super::reads::Reads;
use super::refusals::Refusals;
use super::settings::{Settings, is_on};
use super::{Claude, TOOLS, moves, shell_setup};
use crate::analysis::Access;
use crate::api::{Shell, ShellModel, ShellState};
use crate::base::path_text::file_name;
use crate::base::{Checkout, Dialect, Disk, Environment, HostPath, ShellPath};
use crate::context::{Project, ProjectView, Withholding};
use crate::hosts::Host;
use crate::hosts::log::LogLine;
use crate::hosts::protocol::command_hook::{HookShell, Payload, Rewrite};
use crate::hosts::{Message, transcript};
use crate::session::{
    Event, EventKind, Fallback, History, HostFacts, OwnFiles, Profile, Room, Startup, UnknownDir, Wait,
};

/// A hook's text is replaced by a preview at 10,000 characters.
const PROFILE: Profile = Profile {
    unknown_dir: UnknownDir::Reported,
    room: Room::Parts(9_900),
    output_bytes: 25_000,
    keeps_shell: false,
};

struct Facts<'a> {
    environment: &'a Environment,
    transcript: Option<PathBuf>,
    reads: Reads,
    cwd: String,
    /// Read when an instruction file is first met.
    refusals: OnceCell<Refusals>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &'a Environment) -> Option<Message<'a>> {
    let action = payload.action(&TOOLS, environment);
    let mut reads =
        action.as_ref().map(|action| Reads::of(payload.tool(), action, &payload.cwd)).unwrap_or_default();
    let kind = match payload.hook_event_name.as_str() {
        // Release 0.1 installed hooks on this event, each to carry one more part of a long file.
        "PostToolBatch" => EventKind::After { call: String::new(), output: String::new() },
        // A lone search has nothing to refuse or fix, so it can wait until its outcome is known.
        "PreToolUse" if reads.only_on_match() => return None,
        "PostToolUse" | "PostToolUseFailure" if reads.only_on_match() => {
            if payload.tool_response.get("stdout").text().is_none_or(|text| text.is_empty()) {
                reads = Reads::default();
            }
            payload.before(action?)
        }
        _ => payload.kind(action)?,
    };
    let (model, unknown_dir) = if keeps_directory(&payload, environment) {
        (ShellModel::Persistent, UnknownDir::Reported)
    } else {
        (ShellModel::Fresh, UnknownDir::Asked)
    };
    let shell = HookShell { program: shell(&payload.cwd, environment), model };
    let facts = Facts {
        environment,
        transcript: payload.transcript_path.clone(),
        reads,
        cwd: payload.cwd.clone(),
        refusals: OnceCell::new(),
    };
    // With `allow`, Claude Code would skip its permission prompt.
    Some(payload.into_message(kind, shell, Profile { unknown_dir, ..PROFILE }, facts, Rewrite::Alone))
}

/// Only the main agent's commands in the foreground keep their directory, and a user can turn that off.
fn keeps_directory(payload: &Payload, environment: &Environment) -> bool {
    let is_pinned = environment.text("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR").is_some_and(is_on);
    !payload.is_subagent() && !is_pinned && !payload.tool_input.get("run_in_background").is_set()
}

/// Claude Code runs the user's shell if that is Bash or zsh, and otherwise prefers zsh.
fn shell(cwd: &str, environment: &Environment) -> Shell {
    let named = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(|name| environment.text(name));
    named.map(Shell::of_program).find(|shell| shell.is_understood()).unwrap_or_else(|| {
        let has_zsh = |dir: &&str| Path::new(dir).join("zsh").exists();
        let dirs = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
        if !Dialect::of(cwd).is_windows() && dirs.iter().any(has_zsh) { Shell::Zsh } else { Shell::Bash }
    })
}

impl Facts<'_> {
    fn refusals(&self, project: &Project, disk: &Disk) -> &Refusals {
        self.refusals.get_or_init(|| {
            let settings = Settings::read(disk, &project.start, self.environment);
            let dirs: Vec<_> =
                [project.start.clone()].into_iter().chain(disk.dialect.absolute(&self.cwd)).collect();
            Refusals::new(&settings, &dirs, disk, self.environment)
        })
    }
}

impl Withholding for Facts<'_> {
    fn withholds(&self, project: &Project, disk: &Disk, file: &ShellPath) -> bool {
        self.refusals(project, disk).withhold(disk, file)
    }

    fn withholds_name(&self, project: &Project, disk: &Disk, name: &str) -> bool {
        file_name(name).starts_with("AGENTS.") && self.refusals(project, disk).is_agents_md_off
    }
}

impl HostFacts for Facts<'_> {
    fn name(&self) -> Option<&'static str> {
        Some(Claude.name())
    }

    fn start_dir(&self, _disk: &Disk, _checkout: Option<Checkout>) -> Option<HostPath> {
        self.environment.text("CLAUDE_PROJECT_DIR").map(HostPath::new)
    }

    fn moved_from(&self, dir: &HostPath, event: &Event) -> Option<HostPath> {
        moves::moved_from(dir, event, self.transcript.as_deref())
    }

    /// A fork's transcript is written only after its first prompt.
    fn history(&self, wait: Wait) -> Option<History> {
        let pauses: &[u64] = if wait == Wait::Briefly { &[0, 50, 100, 200] } else { &[0] };
        let path = self.transcript.as_deref()?;
        pauses.iter().find_map(|pause| {
            std::thread::sleep(Duration::from_millis(*pause));
            let mut history = History::default();
            transcript::read(path, &mut history, add_to_history).ok()?;
            (!history.is_empty()).then_some(history)
        })
    }

    fn users_setup(&self, shell: Shell, disk: &Disk) -> Option<ShellState> {
        shell_setup::read(shell, disk, self.environment)
    }

    fn startup(&self, view: ProjectView) -> Startup {
        let fallback = own_files::fallback(view, self.environment);
        let catalog = Catalog::new(view, Vec::new(), fallback);
        Startup { loaded: catalog.down_to(&view.project.start), fallback }
    }

    fn loads_for_call(&self, view: ProjectView, fallback: Fallback) -> Vec<ShellPath> {
        // Only the Read tool makes it load a nested `AGENTS.md`.
        let fallback = if self.reads.is_by_read_tool() { fallback } else { Fallback::Off };
        let files = self.reads.files(view.disk).into_iter().filter(|file| file.is_in(&view.project.start));
        files.flat_map(|file| Catalog::new(view, vec![&file], fallback).down_to(&file.parent())).collect()
    }

    fn own_files<'a>(
        &self,
        view: ProjectView<'a>,
        touches: &'a [Access],
        fallback: Fallback,
    ) -> Option<OwnFiles<'a>> {
        let catalog = Catalog::new(view, touches.iter().map(|touch| &touch.path).collect(), fallback);
        Some(Box::new(move |dir| catalog.of(dir)))
    }
}

fn add_to_history(history: &mut History, line: &LogLine) {
    match (line.kind(), line.get("subtype").tag()) {
        ("system", "compact_boundary") => *history = History::of(line.whole.strings()),
        ("user" | "attachment", _) => history.add(line.whole.strings()),
        _ => {}
    }
}
