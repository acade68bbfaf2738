//! What a command is followed against.

use std::collections::BTreeMap;

use super::shell::{Found, LastLink, Overlay};
use crate::api::{Shell, ShellModel};
use crate::base::{Dialect, Disk, ShellPath};
use crate::config::DirFlags;

/// The machine and the shell that will run a command.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub dialect: &'a Dialect,
    /// Absent for a command from another machine.
    pub disk: Option<&'a Disk>,
    pub shell: Shell,
    pub shell_model: Option<ShellModel>,
    /// The variables whose values are known.
    pub variables: &'a BTreeMap<String, String>,
    /// The configured directory flags, by program.
    pub dir_flags: &'a BTreeMap<String, DirFlags>,
}

impl Machine<'_> {
    /// Where a path leads before the command runs.
    pub fn find(&self, path: &ShellPath) -> Found {
        let find = |disk| Overlay::default().find(disk, path.as_str(), LastLink::Follow);
        self.disk.map_or_else(Found::unknown, find)
    }
}
