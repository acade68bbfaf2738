//! Where an event happens: its host, the conversation's project, and the shell's directory.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::access_rules::{AccessRules, usable_names};
use super::worktrees::KnownWorktrees;
use super::{Event, EventKind, Host, Profile, Session, State, wording};
use crate::analysis::Machine;
use crate::analyzer::Analyzer;
use crate::api::{Error, Level, Rule, Shell, ShellModel, ShellState};
use crate::base::{Checkout, Dialect, Disk, Environment, FileKind, HostPath, ShellPath};
use crate::config::Config;
use crate::context::{Project, ProjectView};

/// All that is known at one event, and that the event does not change.
pub(super) struct Place<'a> {
    pub event: &'a Event,
    pub host: &'a dyn Host,
    pub profile: Profile,
    /// The variables that the host gives each shell.
    pub environment: &'a Environment,
    /// Where the conversation began.
    pub dir: HostPath,
    /// Where the shell is.
    pub cwd: ShellPath,
    pub is_cwd_removed: bool,
    pub disk: Disk,
    /// `None` where `dir` is on another machine, or is gone with its whole checkout.
    pub project: Option<Project>,
    users_config: Config,
    access_rules: AccessRules<'a>,
    /// The shell may start somewhere other than `cwd`.
    starts_elsewhere: bool,
    /// The shell's variables whose values are known.
    variables: BTreeMap<String, String>,
    /// What earlier commands have left in the shell.
    shell_state: Option<ShellState>,
    worktrees: KnownWorktrees,
    start: OnceCell<Start>,
}

/// Where a command starts, once the host's prefix has run.
pub(super) struct Start {
    pub dir: ShellPath,
    pub is_certain: bool,
}

impl<'a> Place<'a> {
    pub fn open(
        session: &'a Session,
        host: &'a dyn Host,
        dir: HostPath,
        event: &'a Event,
        state: &State,
    ) -> Result<Self, Error> {
        let (disk, profile) = (Disk::new(Dialect::of(dir.as_str())), host.profile());
        let given = event.cwd.as_deref().unwrap_or(dir.as_str());
        let cwd = disk.dialect.absolute(given).ok_or_else(|| Error::RelativeDir(given.into()));
        let mut config = session.config.clone();
        config.hooks.mode = session.mode.unwrap_or(config.hooks.mode);
        let open =
            |dir: &HostPath| Project::open_on(&disk, &config, &session.environment, dir.as_str(), None);
        let (dir, mut project) = match open(&dir) {
            Ok(project) => (dir, Some(project)),
            Err(missing @ Error::MissingDir(_)) => {
                let is_under_way = event.is_about_call() && state.dir.is_some();
                match cwd.as_ref().ok().and_then(|cwd| successor(&disk, cwd, is_under_way)) {
                    Some(dir) => (dir.clone(), Some(open(&dir)?)),
                    None if disk.dialect.is_windows() || is_under_way => (dir, None),
                    None => return Err(missing),
                }
            }
            Err(error) => return Err(error),
        };
        if let Some(project) = &mut project {
            let names = &mut project.config.instructions.names;
            names.extend(usable_names(host.file_names(), names));
        }
        let cwd = cwd?;
        let is_on_this_machine = project.is_some() || !disk.dialect.is_windows();
        let is_cwd_removed =
            event.is_about_call() && is_on_this_machine && disk.kind(&cwd) == FileKind::Missing;
        let mut shell_state =
            if profile.keeps_shell { Some(state.shell.clone().unwrap_or_default()) } else { None };
        if is_cwd_removed {
            shell_state.get_or_insert_default().is_dir_removed = true;
        }
        Ok(Self {
            event,
            host,
            profile,
            environment: &session.environment,
            dir,
            cwd,
            is_cwd_removed,
            disk,
            project,
            users_config: config,
            access_rules: AccessRules { host, event },
            starts_elsewhere: event.elsewhere || state.starts_elsewhere,
            variables: session.environment.cd_variables(),
            shell_state,
            worktrees: state.worktrees.clone(),
            start: OnceCell::new(),
        })
    }

    pub fn view(&self) -> Option<ProjectView<'_>> {
        let project = self.project.as_ref()?;
        Some(ProjectView { project, disk: &self.disk, access: &self.access_rules })
    }

    pub fn dialect(&self) -> &Dialect {
        &self.disk.dialect
    }

    /// Whether the shell's directory lasts from one command to the next.
    pub fn keeps_dir(&self) -> bool {
        self.event.shell_model == Some(ShellModel::Persistent)
    }

    pub fn config(&self) -> &Config {
        self.project.as_ref().map_or(&self.users_config, |project| &project.config)
    }

    /// Read as Bash, a command for a shell such as fish still says which files it touches.
    pub fn analyzer(&self) -> Analyzer<'_> {
        let config = self.config();
        let machine = Machine {
            dialect: self.dialect(),
            disk: self.view().map(|view| view.disk),
            shell: if self.event.shell == Shell::Other { Shell::Bash } else { self.event.shell },
            shell_model: self.event.shell_model,
            variables: &self.variables,
            dir_flags: &config.dir_flags,
            moving_commands: &config.moving_commands,
            prohibitions: &config.prohibitions,
            old_bash: config.may_have_old_bash(),
            shell_state: self.shell_state.as_ref(),
        };
        let root = self.project.as_ref().map(|project| project.root.spelled.clone());
        let worktrees = self.worktrees.for_rules(&self.disk, &self.cwd);
        Analyzer { machine, levels: &config.rules, root, worktrees }
    }

    /// Where this event's command starts.
    pub fn start(&self) -> &Start {
        self.start.get_or_init(|| self.start_from(&self.cwd))
    }

    fn start_from(&self, cwd: &ShellPath) -> Start {
        let Some(prefix) = self.event.prefix.as_ref().filter(|prefix| !prefix.trim().is_empty()) else {
            return Start { dir: cwd.clone(), is_certain: !self.starts_elsewhere };
        };
        let end = self.analyzer().analyze(prefix, cwd.clone()).ok().map(|analysis| analysis.outline().end);
        let has_one_end =
            end.as_ref().and_then(|end| end.possible.as_ref()).is_some_and(|dirs| dirs.len() == 1);
        match end.and_then(|end| self.dialect().absolute(&end.dir?)) {
            Some(dir) => Start { dir, is_certain: has_one_end && !self.starts_elsewhere },
            None => Start { dir: cwd.clone(), is_certain: false },
        }
    }

    /// The instruction against needless cds, if it is certain where commands start.
    pub fn introduction(&self) -> Option<String> {
        let event = self.event;
        // A subagent may start anywhere, and after a compaction the shell may be anywhere.
        // A call's `cwd` may be for that call alone.
        let is_at_cwd =
            (event.subagent().is_some() && !event.is_about_call()) || event.kind == EventKind::Lost;
        let dir = if is_at_cwd { self.cwd.clone() } else { self.dialect().absolute(self.dir.as_str())? };
        let start = self.start_from(&dir);
        if !start.is_certain || !event.shell.is_followed() {
            return None;
        }
        let mut text = wording::no_cd(&self.dialect().export(&start.dir), event.shell, event.shell_model);
        if event.shell == Shell::Zsh && self.config().rules.get(&Rule::ZshWord) != Some(&Level::Off) {
            text += wording::ZSH;
        }
        if self.sends_instructions() {
            text += wording::HOW_FILES_COME;
        }
        Some(text)
    }

    /// Whether the user has left instruction files on. A host that is told to load none withholds even the root's.
    fn sends_instructions(&self) -> bool {
        let (Some(view), config) = (self.view(), &self.config().instructions) else { return false };
        let is_sent = |name: &String| !view.withholds(&view.project.root.spelled.child(name));
        !config.excludes_all && config.names.iter().any(is_sent)
    }
}

/// Where a conversation goes on whose directory has been removed, as a worktree may be: where the shell is,
/// or else in what is left of the checkout around that.
fn successor(disk: &Disk, cwd: &ShellPath, is_under_way: bool) -> Option<HostPath> {
    let left = disk.nearest_dir(cwd)?;
    if left == *cwd || (is_under_way && Checkout::of(disk, &left).is_some()) {
        Some(disk.dialect.export(&left))
    } else {
        None
    }
}
