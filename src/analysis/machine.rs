//! What a command is followed against.

use std::collections::BTreeMap;

use super::shell::{Found, LastLink, Overlay};
use crate::api::{Shell, ShellModel, ShellState};
use crate::base::{Dialect, Disk, ShellPath};
use crate::config::{DirFlags, Prohibition};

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
    /// The configured functions and aliases that may move the shell.
    pub moving_commands: &'a [String],
    pub prohibitions: &'a [Prohibition],
    /// Bash may be as old as 3.2, so what later ones do in another way is unknown.
    pub old_bash: bool,
    /// What earlier commands, or the user's set-up, have left in the shell.
    pub shell_state: Option<&'a ShellState>,
}

impl Machine<'_> {
    /// Whether a name is that of a function or an alias which may do anything to the shell.
    pub(super) fn is_opaque(&self, name: &str) -> bool {
        self.shell_state.is_some_and(|state| state.functions.get(name) == Some(&None))
            || self.moving_commands.iter().any(|own| own == name)
    }

    /// Where a path leads before the command runs.
    pub fn find(&self, path: &ShellPath) -> Found {
        let find = |disk| Overlay::default().find(disk, path.as_str(), LastLink::Follow);
        self.disk.map_or_else(Found::unknown, find)
    }
}
