//! Which files make a host call whither, and what they hold. A host describes its own as a [`Setup`].

mod adapter;
mod change;
mod hook_command;
mod hook_line;
mod hooks;
mod owner;
mod plugin;
mod program;
mod reach;
mod settings;
mod undo;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Integration;
use crate::base::Environment;
use crate::config::Team;
pub(super) use adapter::{Adapter, CLIENT, CLIENT_IN_CHECKOUT, Listing, PROTOCOL};
pub(crate) use change::{Change, write_private};
pub(super) use hook_command::BlockedBy;
pub(crate) use hook_command::{INSTALLATION, installation};
pub(super) use hooks::{ByteOrderMark, HookGroup, Hooks, Layout, OnWindows};
pub(crate) use plugin::Plugin;
pub(crate) use program::{OwnProgram, PORTABLE, is_own, kept_path, on_path};
pub(super) use reach::Lookup;
pub(crate) use reach::{Installation, Reach, Skip, Start};
pub(super) use settings::Comments;

/// Whose settings are changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Scope {
    /// Yours, for every project
    #[default]
    User,
    /// This project's, to commit and share
    Project,
    /// Yours, for this project, where the host has such settings
    Local,
}

/// One place where whither can be installed.
pub(crate) struct Setup {
    pub(super) host: &'static Integration,
    pub(super) attachment: Attachment,
}

/// How a host calls whither. The function gives the files for a scope and a project.
pub(super) enum Attach {
    Hooks(fn(Scope, &Path, &Environment) -> Result<Hooks>),
    Adapter(fn(Scope, &Path, &Environment) -> Result<Adapter>),
}

pub(super) enum Attachment {
    /// Commands in a settings file, each run for one event.
    Hooks(Hooks),
    /// Code of ours that the host loads, and that talks to `whither serve`.
    Adapter(Adapter),
}

/// What a host is to run.
#[derive(Clone, Copy)]
pub(crate) struct Registration<'a> {
    pub argv: &'a [String],
    /// This says what a teammate is told who lacks the program.
    pub team: &'a Team,
}

/// How an installation compares with what this version would write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Condition {
    Current,
    /// Another release wrote it, so it may lack what this one has.
    Outdated,
    Incomplete,
}

impl Scope {
    /// The host's directory for this scope, where it has no local settings apart from the project's.
    pub(super) fn shared_dir(
        self,
        host: &Integration,
        user: Option<PathBuf>,
        project: PathBuf,
    ) -> Result<PathBuf> {
        match self {
            Self::User => user.context("the home directory is unknown; set HOME"),
            Self::Project => Ok(project),
            Self::Local => {
                bail!("{} has no local settings; use --scope user or --scope project", host.title)
            }
        }
    }
}

impl Integration {
    /// The files that make this host call whither.
    pub fn setup(&'static self, scope: Scope, project: &Path, environment: &Environment) -> Result<Setup> {
        let attachment = match self.attach {
            Attach::Hooks(hooks) => Attachment::Hooks(hooks(scope, project, environment)?),
            Attach::Adapter(adapter) => Attachment::Adapter(adapter(scope, project, environment)?),
        };
        Ok(Setup { host: self, attachment })
    }

    /// Whether the host calls `whither serve` through an adapter, and so never `whither hook`.
    pub fn has_adapter(&self) -> bool {
        matches!(self.attach, Attach::Adapter(_))
    }
}

impl Setup {
    /// What the user has to do after installing.
    pub fn next_step(&self) -> String {
        let dir = self.file().parent().unwrap_or(self.file());
        self.host.next_step.replace("{dir}", &dir.to_string_lossy())
    }

    /// The file that holds our command line.
    pub fn file(&self) -> &Path {
        match &self.attachment {
            Attachment::Hooks(hooks) => &hooks.file,
            Attachment::Adapter(adapter) => &adapter.file,
        }
    }

    /// Fails unless all its files lie in `project`, where its links lead.
    pub fn ensure_inside(&self, project: &Path) -> Result<()> {
        let files = match &self.attachment {
            Attachment::Hooks(hooks) => vec![hooks.file.clone()],
            Attachment::Adapter(adapter) => adapter.files(),
        };
        files.iter().try_for_each(|file| change::ensure_inside(project, file))
    }

    /// The command line that the host is to run, before its flags.
    pub fn command(&self, program: String) -> Vec<String> {
        let subcommand: &[&str] = match self.attachment {
            Attachment::Hooks(_) => &["hook"],
            Attachment::Adapter(_) => &["serve", "--host"],
        };
        let words = subcommand.iter().copied().chain([self.host.name]).map(String::from);
        std::iter::once(program).chain(words).collect()
    }

    /// The changes that register a command line, or with none that take whither out.
    pub fn plan(&self, registration: Option<Registration>, environment: &Environment) -> Result<Vec<Change>> {
        let mut changes = match &self.attachment {
            Attachment::Hooks(hooks) => vec![hooks.plan(self.host, registration, environment)?],
            Attachment::Adapter(adapter) => adapter.plan(registration, environment)?,
        };
        changes.retain(|change| change.old != change.new);
        Ok(changes)
    }

    /// Makes the changes, in order.
    pub fn apply(&self, changes: &[Change]) -> Result<()> {
        for change in changes {
            change.apply().with_context(|| format!("cannot write {}", change.path.display()))?;
        }
        if let Attachment::Adapter(Adapter { dir, .. }) = &self.attachment
            && dir.ends_with(PORTABLE)
        {
            // This fails, as it should, unless its files are gone.
            let _ = fs::remove_dir(dir);
        }
        Ok(())
    }

    /// The first command line that is registered here.
    pub fn registered(&self) -> Result<Option<Vec<String>>> {
        Ok(self.all_registered()?.into_iter().next())
    }

    /// The command line of each handler. A user may have edited only one of them.
    pub fn all_registered(&self) -> Result<Vec<Vec<String>>> {
        let Some(text) = change::read(self.file())? else { return Ok(Vec::new()) };
        let argv = match &self.attachment {
            Attachment::Hooks(hooks) => hooks.registered(self.host, &text),
            Attachment::Adapter(_) => adapter::registered(&text).map(|argv| vec![argv]),
        };
        argv.with_context(|| format!("cannot use {}", self.file().display()))
    }

    /// The condition of an installation that has this command line.
    pub fn condition(&self, registration: Registration, environment: &Environment) -> Result<Condition> {
        match &self.attachment {
            Attachment::Hooks(hooks) => hooks.condition(self.host),
            Attachment::Adapter(adapter) => adapter.condition(registration, environment),
        }
    }
}
