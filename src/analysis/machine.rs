//! What a command is followed against.

use std::collections::BTreeMap;

use super::disk::{Disk, Found};
use super::shell::Overlay;
use crate::path::Dialect;
use crate::programs::Manifests;

/// The machine that a command is followed on.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub dialect: &'a Dialect,
    /// Absent for a command from another machine.
    pub disk: Option<&'a dyn Disk>,
    pub manifests: Option<&'a dyn Manifests>,
    /// The user's own directory flags, by program.
    pub dir_flags: &'a BTreeMap<String, Vec<String>>,
}

impl Machine<'_> {
    /// Where an absolute path leads before the command runs.
    pub fn find(&self, path: &str) -> Found {
        self.disk.map_or_else(Found::unknown, |disk| Overlay::default().find(disk, path, true))
    }
}
