//! What a ledger holds about each file.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Omission;
use super::content::Reference;
use crate::base::{HostPath, RealPath};

/// What became of one real file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// A stored line leaves it out where it is the same as `real`.
    #[serde(default, skip_serializing_if = "HostPath::is_empty")]
    pub path: HostPath,
    pub scope: HostPath,
    #[serde(rename = "state")]
    pub status: FileStatus,
    /// What brought it, such as `a write to web/a.ts`. It never quotes a command, which may hold a secret.
    pub why: String,
    pub(super) real: RealPath,
    pub(super) relative: String,
    pub(super) digest: String,
    /// While the file has this stamp, it need not be read to know that it is unchanged.
    pub(super) stamp: Option<String>,
    /// The size of its text. Absent where it was not read, and in some older ledgers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) references: Vec<Reference>,
    /// The globs that the model was told it applies to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) globs: Vec<String>,
    #[serde(flatten)]
    pub usage: FileUsage,
}

/// What has happened to a file in a conversation. It lasts when the file's status changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileUsage {
    /// Higher for a file under which the model began to write later. 0 if it has not written there.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) written: u32,
    /// The parts of it that have been sent, while more are to come.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) parts: usize,
    /// The host has loaded it although the model had it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_duplicate: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl FileRecord {
    pub(super) fn shortened(self) -> Self {
        if self.path.as_str() == self.real.as_str() {
            Self { path: HostPath::default(), ..self }
        } else {
            self
        }
    }

    pub(super) fn completed(self) -> Self {
        if self.path.is_empty() { Self { path: HostPath::new(self.real.as_str()), ..self } } else { self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FileStatus {
    Sent,
    /// This many bytes have been sent, and the rest is still to come.
    Sending(usize),
    /// The model got it from its host.
    Seen,
    /// The model got it in a call's output.
    Printed,
    /// A call that has not ended may print it.
    Awaited,
    /// It is empty, or says only what another file does.
    Redundant,
    Named(Omission),
    /// The model had it, and has been told that it is gone.
    Removed,
    /// The host is to load it. The record only spares reading it at each search.
    Left,
}

impl FileStatus {
    /// Whether the model has had all of the file.
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Sent | Self::Seen | Self::Printed)
    }

    pub fn is_unfinished(self) -> bool {
        matches!(self, Self::Sending(_))
    }

    /// Whether the model has had all of the file, or is about to.
    pub fn is_held(self) -> bool {
        self.is_whole() || self.is_unfinished()
    }
}

/// The latest record of each file, in the order that the files were first met.
#[derive(Debug, Clone, Default)]
pub(super) struct Records {
    pub list: Vec<FileRecord>,
    positions: HashMap<RealPath, usize>,
}

impl Records {
    pub fn get(&self, real: &RealPath) -> Option<&FileRecord> {
        self.positions.get(real).map(|&position| &self.list[position])
    }

    pub fn put(&mut self, record: FileRecord) {
        let position = *self.positions.entry(record.real.clone()).or_insert(self.list.len());
        match self.list.get_mut(position) {
            Some(old) => *old = record,
            None => self.list.push(record),
        }
    }
}
