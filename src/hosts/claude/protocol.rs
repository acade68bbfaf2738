//! Claude Code's hook payloads, its shell, and what it does without telling a hook.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::reads::{self, Reads};
use super::refusals::{Refusals, is_agents_md};
use super::settings::{Settings, is_on};
use super::{TOOLS, moves, own_files, running, shell_setup};
use crate::api::{Shell, ShellModel, ShellState};
use crate::base::path_text::file_name;
use crate::base::{Dialect, Environment, HostPath, ShellPath};
use crate::context::{OwnKinds, ProjectView};
use crate::hosts::log::LogLine;
use crate::hosts::protocol::command_hook::{HookShell, Payload, Rewrite, untimed_mark};
use crate::hosts::{Message, transcript};
use crate::session::{
    Event, EventMark, Fallback, History, Host, OwnLoads, Profile, Room, SecondCopy, Startup, UnknownDir, Wait,
};

/// A hook's text is replaced by a preview at 10,000 characters.
const PROFILE: Profile = Profile {
    name: Some(super::HOST.name),
    room: Room::Parts(9_900),
    second_copy: SecondCopy::UnlessRead,
    ..Profile::DEFAULT
};

/// A command's output is replaced by a preview at 30,000 characters, and a hook is not told.
const OUTPUT_BYTES: u64 = 29_900;
/// From this version at the latest, it tells the model "Primary working directory: X (was Y)" after a move.
const ANNOUNCES_MOVES_SINCE: semver::Version = semver::Version::new(2, 1, 358);

struct Facts<'a> {
    environment: &'a Environment,
    profile: Profile,
    mark: Option<EventMark>,
    transcript: Option<PathBuf>,
    reads: Reads,
    cwd: String,
    /// The payload is about a tool call, before which the transcript has been started.
    is_call: bool,
    /// Read when an instruction file is first met.
    refusals: OnceCell<Refusals>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &'a Environment) -> Option<Message<'a>> {
    let action = payload.action(&TOOLS, environment);
    let mut reads = action.as_ref().map(|action| Reads::of(&payload, action)).unwrap_or_default();
    let kind = match payload.hook_event_name.as_str() {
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
    let shell = HookShell { program: shell(&payload, environment), model };
    let output_bytes = if payload.tool() == "Read" {
        reads::MAX_READ_BYTES
    } else {
        let limit = environment.text("BASH_MAX_OUTPUT_LENGTH").and_then(|limit| limit.parse().ok());
        OUTPUT_BYTES.min(limit.unwrap_or(u64::MAX))
    };
    let profile = payload.profile(Profile { unknown_dir, output_bytes, ..PROFILE });
    let facts = Facts {
        environment,
        profile,
        mark: untimed_mark(&kind, environment),
        transcript: payload.transcript_path.clone(),
        reads,
        cwd: payload.cwd.clone(),
        is_call: !payload.tool().is_empty(),
        refusals: OnceCell::new(),
    };
    // With `allow`, Claude Code would skip its permission prompt.
    Some(payload.into_message(kind, shell, facts, Rewrite::Alone))
}

/// Only the main agent's commands in the foreground keep their directory, and a user can turn that off.
fn keeps_directory(payload: &Payload, environment: &Environment) -> bool {
    let is_pinned = environment.text("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR").is_some_and(is_on);
    !payload.is_subagent() && !is_pinned && !payload.tool_input.get("run_in_background").is_set()
}

/// The Bash tool runs the user's shell if that is Bash or zsh, and otherwise prefers zsh.
fn shell(payload: &Payload, environment: &Environment) -> Shell {
    let (tool, cwd) = (payload.tool(), &payload.cwd);
    let has_powershell = environment.text("CLAUDE_CODE_USE_POWERSHELL_TOOL").is_some_and(is_on);
    if TOOLS.own_shell(tool).is_some() || (has_powershell && tool != "Bash") {
        return Shell::Powershell;
    }
    let named = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(|name| environment.text(name));
    named.map(Shell::of_program).find(|shell| matches!(shell, Shell::Bash | Shell::Zsh)).unwrap_or_else(
        || {
            let has_zsh = |dir: &&str| Path::new(dir).join("zsh").exists();
            let dirs = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
            if !Dialect::of(cwd).is_windows() && dirs.iter().any(has_zsh) { Shell::Zsh } else { Shell::Bash }
        },
    )
}

impl Facts<'_> {
    fn refusals(&self, view: ProjectView) -> &Refusals {
        let ProjectView { project, disk, .. } = view;
        self.refusals.get_or_init(|| {
            let settings = Settings::read(disk, &project.start, self.environment);
            let dirs: Vec<_> =
                [project.start.clone()].into_iter().chain(disk.dialect.absolute(&self.cwd)).collect();
            Refusals::new(&settings, &dirs, disk, self.environment)
        })
    }
}

impl Host for Facts<'_> {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn event_mark(&self) -> Option<EventMark> {
        self.mark.clone()
    }

    fn start_dir(&self, _event: &Event) -> Option<String> {
        self.environment.text("CLAUDE_PROJECT_DIR").map(String::from)
    }

    fn moved_from(&self, dir: &str, event: &Event) -> Option<String> {
        moves::moved_from(&HostPath::new(dir), event, self.transcript.as_deref()).map(String::from)
    }

    fn announces_moves(&self) -> bool {
        running::version(self.transcript.as_deref(), self.environment)
            .is_some_and(|it| it >= ANNOUNCES_MOVES_SINCE)
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        self.refusals(view).withhold(view.disk, &view.project.locate(file))
    }

    fn withholds_name(&self, view: ProjectView, name: &str) -> bool {
        is_agents_md(file_name(name)) && self.refusals(view).agents_md == Fallback::Off
    }

    fn added_dirs(&self, view: ProjectView) -> Vec<String> {
        let settings = Settings::read(view.disk, &view.project.start, self.environment);
        let logged = self.transcript.as_deref().map_or_else(Vec::new, running::added_dirs);
        settings.added_dirs().map(String::from).chain(logged).collect()
    }

    /// A fork's transcript is written only after its first prompt.
    fn history(&self, wait: Wait) -> Option<History> {
        let pauses: &[u64] = if wait == Wait::Briefly { &[0, 50, 100, 200] } else { &[0] };
        let path = self.transcript.as_deref()?;
        pauses.iter().find_map(|pause| {
            std::thread::sleep(Duration::from_millis(*pause));
            let mut history = History::default();
            transcript::read(path, &mut history, add_to_history).ok()?;
            if history.is_empty() { None } else { Some(history) }
        })
    }

    fn shell_setup(&self, view: ProjectView, shell: Shell) -> Option<ShellState> {
        if shell == Shell::Powershell { None } else { shell_setup::read(shell, view.disk, self.environment) }
    }

    fn shell_files(&self, shell: Shell) -> Vec<String> {
        let snapshot = shell_setup::newest_snapshot(shell, self.environment);
        Vec::from_iter(snapshot.map(|file| file.to_string_lossy().into_owned()))
    }

    fn startup(&self, view: ProjectView) -> Startup {
        let mut fallback = own_files::fallback(view, self.refusals(view), self.environment);
        let mut is_partly_known = false;
        if fallback != Fallback::Off {
            let version = running::version(self.transcript.as_deref(), self.environment);
            is_partly_known = version.is_none() && self.transcript.is_some() && !self.is_call;
            if is_partly_known || version.is_some_and(|version| version < own_files::FALLBACK_SINCE) {
                fallback = Fallback::Off;
            }
        }
        let loaded = view.own_files_at_start(&own_files::kinds(fallback), &view.project.start);
        Startup { fallback, is_partly_known, ..Startup::of(loaded.iter().map(ShellPath::as_str)) }
    }

    fn own_loads(&self, view: ProjectView, fallback: Fallback) -> Option<OwnLoads> {
        // Only a Read that succeeds makes it load a nested `AGENTS.md`. One that fails still loads the other kinds.
        let fallback = if self.reads.is_successful_read(view.disk) { fallback } else { Fallback::Off };
        let files = self.reads.files(view.disk).into_iter().filter(|file| file.is_in(&view.project.start));
        let files: Vec<_> = files.map(|file| file.as_str().into()).collect();
        if files.is_empty() { None } else { Some(OwnLoads::For(files, own_files::kinds(fallback))) }
    }

    fn own_kinds(&self, fallback: Fallback) -> OwnKinds {
        own_files::kinds(fallback)
    }
}

fn add_to_history(history: &mut History, line: &LogLine) {
    match (line.kind(), line.get("subtype").tag()) {
        ("system", "compact_boundary") => *history = History::of(line.whole.strings()),
        ("user" | "attachment", _) => history.add(line.whole.strings()),
        _ => {}
    }
}
