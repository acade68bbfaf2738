//! Where an event happens: the conversation's project, and the shell's directory.

use std::collections::BTreeMap;

use super::{Event, Session};
use crate::api::Error;
use crate::base::{Dialect, Disk, HostPath, ShellPath};
use crate::context::{Project, ProjectView};

pub(super) struct Place {
    /// Where the conversation began.
    pub dir: HostPath,
    /// Where the shell is.
    pub cwd: ShellPath,
    pub disk: Disk,
    /// `None` where `dir` is on another machine.
    pub project: Option<Project>,
    /// The shell's variables whose values are known.
    pub variables: BTreeMap<String, String>,
}

impl Place {
    pub fn open(session: &Session, dir: HostPath, event: &Event) -> Result<Self, Error> {
        let disk = Disk::new(Dialect::of(dir.as_str()));
        let cwd = event.cwd.as_deref().unwrap_or(dir.as_str());
        let project = match Project::open_on(&disk, session.config.clone(), dir.as_str(), None) {
            Ok(project) => Some(project),
            // The directory has been removed, as a worktree may be. The conversation goes on where the shell is.
            Err(Error::MissingDir(_)) if cwd != dir.as_str() => {
                return Self::open(session, HostPath::new(cwd), event);
            }
            Err(Error::MissingDir(_)) if disk.dialect.is_windows() => None,
            Err(error) => return Err(error),
        };
        let cwd = disk.dialect.absolute(cwd).ok_or_else(|| Error::RelativeDir(cwd.into()))?;
        Ok(Self { dir, cwd, disk, project, variables: session.environment.cd_variables() })
    }

    pub fn view(&self) -> Option<ProjectView<'_>> {
        self.project.as_ref().map(|project| project.view(&self.disk))
    }

    pub fn dialect(&self) -> &Dialect {
        &self.disk.dialect
    }
}
