//! Codex's hook payloads, its shell, and what it does without telling a hook.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::sandbox::Sandbox;
use super::settings::{Settings, Trust};
use super::{TOOLS, transcript};
use crate::api::{Shell, ShellModel};
use crate::base::{Checkout, Dialect, Disk, Environment};
use crate::context::ProjectView;
use crate::hosts::Message;
use crate::hosts::protocol::command_hook::{HookShell, Payload, Rewrite, untimed_mark};
use crate::session::{Event, EventMark, History, Host, Profile, Startup, UnknownDir, Wait};

const PROFILE: Profile = Profile {
    name: Some(super::HOST.name),
    unknown_dir: UnknownDir::Asked,
    // A hook sees the output as the model does: cut to 40,000 bytes, with a line that says so.
    output_bytes: 41_000,
    ..Profile::DEFAULT
};
/// In code mode, the id of each call that a script makes starts with this.
const NESTED_CALL: &str = "exec-";

struct Facts<'a> {
    environment: &'a Environment,
    profile: Profile,
    mark: Option<EventMark>,
    transcript: Option<PathBuf>,
    /// Read when an instruction file is first met.
    settings: OnceCell<(Settings, Sandbox)>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &'a Environment) -> Option<Message<'a>> {
    let kind = payload.kind(payload.action(&TOOLS, environment))?;
    let shell = HookShell { program: shell(&payload.cwd, environment), model: ShellModel::Fresh };
    let facts = Facts {
        environment,
        profile: payload.profile(PROFILE),
        mark: untimed_mark(&kind, environment),
        transcript: payload.transcript_path.clone(),
        settings: OnceCell::new(),
    };
    let nested = payload.tool_use_id.as_ref().is_some_and(|id| id.starts_with(NESTED_CALL));
    // Codex takes a rewrite only with `allow`, and still asks for approval.
    let mut message = payload.into_message(kind, shell, facts, Rewrite::WithAllow);
    message.event.nested = nested;
    Some(message)
}

/// Codex runs the user's login shell if it knows that, and PowerShell on Windows.
fn shell(cwd: &str, environment: &Environment) -> Shell {
    match environment.text("SHELL").map(Shell::of_program) {
        _ if Dialect::of(cwd).is_windows() => Shell::Powershell,
        None | Some(Shell::Other) if cfg!(target_os = "macos") => Shell::Zsh,
        None | Some(Shell::Other) => Shell::Bash,
        Some(shell) => shell,
    }
}

impl Facts<'_> {
    fn settings(&self, view: ProjectView) -> &(Settings, Sandbox) {
        let ProjectView { project, disk, .. } = view;
        self.settings.get_or_init(|| {
            let settings = Settings::read(disk, &project.start, self.environment, Trust::AsRecorded);
            let sandbox = Sandbox::new(&settings, disk, &project.start, self.environment);
            (settings, sandbox)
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

    /// Codex runs its hooks in the directory that it began in.
    fn start_dir(&self, event: &Event) -> Option<String> {
        let (own, cwd) = (self.environment.current_dir()?.to_str()?, event.cwd.as_ref()?);
        let disk = Disk::new(Dialect::of(cwd));
        let checkout = |dir: &str| Checkout::of(&disk, &disk.dialect.absolute(dir)?);
        if checkout(own)? == checkout(cwd)? { Some(own.into()) } else { None }
    }

    fn hides_cwd(&self) -> bool {
        self.transcript.as_deref().is_some_and(transcript::hides_workdir)
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        let (settings, sandbox) = self.settings(view);
        !settings.loads_instructions() || sandbox.denies(view.disk, &view.project.locate(file))
    }

    fn fallback_names(&self, view: ProjectView) -> Vec<String> {
        let (settings, _) = self.settings(view);
        settings.fallback_names().into_iter().map(String::from).collect()
    }

    fn added_dirs(&self, view: ProjectView) -> Vec<String> {
        let (settings, _) = self.settings(view);
        settings.added_dirs().map(String::from).collect()
    }

    fn startup(&self, view: ProjectView) -> Startup {
        let (settings, _) = self.settings(view);
        settings.chain(view.disk, &view.project.start).startup(view, &view.project.start).into()
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        transcript::history(self.transcript.as_deref()?)
    }
}
