//! Which files the model may be given, by what the event says and by the host's settings.

use super::{Event, Host};
use crate::base::path_text::is_prose;
use crate::base::{Disk, ShellPath};
use crate::context::{FileAccess, Project};

const MAX_HOSTS_NAMES: usize = 8;

pub(super) struct AccessRules<'a> {
    pub host: &'a dyn Host,
    pub event: &'a Event,
}

impl FileAccess for AccessRules<'_> {
    fn withholds(&self, project: &Project, disk: &Disk, file: &ShellPath) -> bool {
        let mut listed = self.event.withheld.iter().map(|path| project.locate(path));
        self.event.no_instructions
            || listed.any(|path| file.is_in(&path) || file.is_in(&disk.real_so_far(&path)))
            || self.host.withholds(project.view(disk), disk.dialect.export(file).as_str())
    }

    fn withholds_name(&self, project: &Project, disk: &Disk, name: &str) -> bool {
        self.host.withholds_name(project.view(disk), name)
    }

    fn fallback_names(&self, project: &Project, disk: &Disk) -> Vec<String> {
        usable_names(self.host.fallback_names(project.view(disk)), &project.config.instructions.names)
    }

    fn added_dirs(&self, project: &Project, disk: &Disk) -> Vec<ShellPath> {
        let hosts = self.host.added_dirs(project.view(disk));
        self.event.added_dirs.iter().chain(&hosts).map(|dir| project.locate(dir)).collect()
    }
}

/// Those of a host's names that are not `configured` already. A project's settings may have chosen them, so
/// only names of prose are taken.
pub(super) fn usable_names(mut names: Vec<String>, configured: &[String]) -> Vec<String> {
    names.retain(|name| is_prose(name) && !name.contains(['/', '\\']) && !configured.contains(name));
    names.truncate(MAX_HOSTS_NAMES);
    names
}
