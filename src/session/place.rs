//! Where an event happens: the conversation's project, and the shell's directory.

use std::collections::BTreeMap;

use super::{Event, HostFacts, Session, State};
use crate::api::{Error, ShellState};
use crate::base::path_text::is_prose;
use crate::base::{Checkout, Dialect, Disk, FileKind, HostPath, ShellPath};
use crate::context::{HostSettings, Project, ProjectView};

const MAX_OWN_NAMES: usize = 8;

pub(super) struct Place<'a> {
    /// Where the conversation began.
    pub dir: HostPath,
    /// Where the shell is.
    pub cwd: ShellPath,
    pub is_cwd_removed: bool,
    pub disk: Disk,
    /// `None` where `dir` is on another machine, or is gone with its whole checkout.
    pub project: Option<Project>,
    /// The shell's variables whose values are known.
    pub variables: BTreeMap<String, String>,
    /// What earlier commands have left in the shell.
    pub shell_state: Option<ShellState>,
    withholding: &'a dyn HostSettings,
}

struct Everything;

impl HostSettings for Everything {
    fn withholds(&self, _project: &Project, _disk: &Disk, _file: &ShellPath) -> bool {
        true
    }
}

impl<'a> Place<'a> {
    pub fn open(
        session: &Session,
        host: &'a dyn HostFacts,
        dir: HostPath,
        event: &Event,
        state: &State,
    ) -> Result<Self, Error> {
        let disk = Disk::new(Dialect::of(dir.as_str()));
        let given = event.cwd.as_deref().unwrap_or(dir.as_str());
        let cwd = disk.dialect.absolute(given).ok_or_else(|| Error::RelativeDir(given.into()));
        let mut config = session.config.clone();
        config.hooks.mode = session.mode.unwrap_or(config.hooks.mode);
        let open =
            |dir: &HostPath| Project::open_on(&disk, &config, &session.environment, dir.as_str(), None);
        let is_call = event.is_about_call();
        let (dir, mut project) = match open(&dir) {
            Ok(project) => (dir, Some(project)),
            Err(missing @ Error::MissingDir(_)) => {
                let is_under_way = is_call && state.dir.is_some();
                match cwd.as_ref().ok().and_then(|cwd| successor(&disk, cwd, is_under_way)) {
                    Some(dir) => (dir.clone(), Some(open(&dir)?)),
                    None if disk.dialect.is_windows() || is_under_way => (dir, None),
                    None => return Err(missing),
                }
            }
            Err(error) => return Err(error),
        };
        if let Some(names) = project.as_mut().map(|project| &mut project.config.instructions.names) {
            // A project's settings may have chosen them.
            let is_safe = |name: &str| is_prose(name) && !name.contains(['/', '\\']);
            let mut own = host.file_names();
            own.retain(|name| is_safe(name) && !names.contains(name));
            names.extend(own.into_iter().take(MAX_OWN_NAMES));
        }
        let cwd = cwd?;
        let is_on_this_machine = project.is_some() || !disk.dialect.is_windows();
        let is_cwd_removed = is_call && is_on_this_machine && disk.kind(&cwd) == FileKind::Missing;
        let mut shell_state = session.profile.keeps_shell.then(|| state.shell.clone().unwrap_or_default());
        if is_cwd_removed {
            shell_state.get_or_insert_default().is_dir_removed = true;
        }
        Ok(Self {
            dir,
            cwd,
            is_cwd_removed,
            disk,
            project,
            variables: session.environment.cd_variables(),
            shell_state,
            withholding: if event.no_instructions { &Everything } else { host },
        })
    }

    pub fn view(&self) -> Option<ProjectView<'_>> {
        self.project.as_ref().map(|project| ProjectView { project, disk: &self.disk, host: self.withholding })
    }

    pub fn dialect(&self) -> &Dialect {
        &self.disk.dialect
    }
}

/// Where a conversation goes on whose directory has been removed, as a worktree may be: where the shell is,
/// or else in what is left of the checkout around that.
fn successor(disk: &Disk, cwd: &ShellPath, is_under_way: bool) -> Option<HostPath> {
    let left = disk.nearest_dir(cwd)?;
    let is_fit = left == *cwd || (is_under_way && Checkout::of(disk, &left).is_some());
    is_fit.then(|| disk.dialect.export(&left))
}
