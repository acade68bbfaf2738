//! Codex's hook payloads, its shell, and what it does without telling a hook.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::sandbox::Sandbox;
use super::settings::{Settings, Trust};
use super::{Codex, TOOLS, transcript};
use crate::api::{Shell, ShellModel};
use crate::base::{Checkout, Dialect, Disk, Environment, HostPath, ShellPath};
use crate::context::{HostSettings, Project, ProjectView};
use crate::hosts::Host;
use crate::hosts::Message;
use crate::hosts::protocol::command_hook::{HookShell, Payload, Rewrite, untimed_manner};
use crate::session::{History, HostFacts, Manner, Profile, Room, Startup, UnknownDir, Wait};

const PROFILE: Profile = Profile {
    unknown_dir: UnknownDir::Asked,
    room: Room::Unlimited,
    output_bytes: 10_000,
    keeps_shell: false,
};

struct Facts<'a> {
    environment: &'a Environment,
    manner: Manner,
    transcript: Option<PathBuf>,
    /// Read when an instruction file is first met.
    settings: OnceCell<(Settings, Sandbox)>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &'a Environment) -> Option<Message<'a>> {
    let kind = payload.kind(payload.action(&TOOLS, environment))?;
    let shell = HookShell { program: shell(&payload.cwd, environment), model: ShellModel::Fresh };
    let facts = Facts {
        environment,
        manner: untimed_manner(&kind, environment),
        transcript: payload.transcript_path.clone(),
        settings: OnceCell::new(),
    };
    // Codex takes a rewrite only with `allow`, and still asks for approval.
    Some(payload.into_message(kind, shell, PROFILE, facts, Rewrite::WithAllow))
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
    fn settings(&self, project: &Project, disk: &Disk) -> &(Settings, Sandbox) {
        self.settings.get_or_init(|| {
            let settings = Settings::read(disk, &project.start, self.environment, Trust::AsRecorded);
            let sandbox = Sandbox::new(&settings, disk, &project.start, self.environment);
            (settings, sandbox)
        })
    }
}

impl HostSettings for Facts<'_> {
    fn withholds(&self, project: &Project, disk: &Disk, file: &ShellPath) -> bool {
        let (settings, sandbox) = self.settings(project, disk);
        !settings.loads_instructions() || sandbox.denies(disk, file)
    }

    fn added_dirs(&self, project: &Project, disk: &Disk) -> Vec<ShellPath> {
        let (settings, _) = self.settings(project, disk);
        settings.added_dirs().map(|dir| project.locate(dir)).collect()
    }
}

impl HostFacts for Facts<'_> {
    fn name(&self) -> Option<&'static str> {
        Some(Codex.name())
    }

    fn manner(&self) -> &Manner {
        &self.manner
    }

    /// Codex runs its hooks in the directory that it began in.
    fn start_dir(&self, disk: &Disk, checkout: Option<Checkout>) -> Option<HostPath> {
        let own = self.environment.current_dir()?.to_str()?;
        (Checkout::of(disk, &disk.dialect.absolute(own)?)? == checkout?).then(|| HostPath::new(own))
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        transcript::history(self.transcript.as_deref()?)
    }

    fn hides_cwd(&self) -> bool {
        self.transcript.as_deref().is_some_and(transcript::hides_workdir)
    }

    fn startup(&self, view: ProjectView) -> Startup {
        let (settings, _) = self.settings(view.project, view.disk);
        settings.chain(view.disk, &view.project.start).startup(view, &view.project.start)
    }
}
