//! Where an event happens: the conversation's project, and the shell's directory.

use std::collections::BTreeMap;

use super::{Event, HostFacts, Session};
use crate::api::Error;
use crate::base::{Dialect, Disk, HostPath, ShellPath};
use crate::context::{Project, ProjectView, Withholding};

pub(super) struct Place<'a> {
    /// Where the conversation began.
    pub dir: HostPath,
    /// Where the shell is.
    pub cwd: ShellPath,
    pub disk: Disk,
    /// `None` where `dir` is on another machine.
    pub project: Option<Project>,
    /// The shell's variables whose values are known.
    pub variables: BTreeMap<String, String>,
    withholding: &'a dyn Withholding,
}

struct Everything;

impl Withholding for Everything {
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
    ) -> Result<Self, Error> {
        let disk = Disk::new(Dialect::of(dir.as_str()));
        let cwd = event.cwd.as_deref().unwrap_or(dir.as_str());
        let mut config = session.config.clone();
        config.hooks.mode = session.mode.unwrap_or(config.hooks.mode);
        let project = match Project::open_on(&disk, &config, &session.environment, dir.as_str(), None) {
            Ok(project) => Some(project),
            // The directory has been removed, as a worktree may be. The conversation goes on where the shell is.
            Err(Error::MissingDir(_)) if cwd != dir.as_str() => {
                return Self::open(session, host, HostPath::new(cwd), event);
            }
            Err(Error::MissingDir(_)) if disk.dialect.is_windows() => None,
            Err(error) => return Err(error),
        };
        let cwd = disk.dialect.absolute(cwd).ok_or_else(|| Error::RelativeDir(cwd.into()))?;
        let withholding: &dyn Withholding = if event.no_instructions { &Everything } else { host };
        Ok(Self { dir, cwd, disk, project, variables: session.environment.cd_variables(), withholding })
    }

    pub fn view(&self) -> Option<ProjectView<'_>> {
        self.project.as_ref().map(|project| ProjectView { project, disk: &self.disk, host: self.withholding })
    }

    pub fn dialect(&self) -> &Dialect {
        &self.disk.dialect
    }
}
