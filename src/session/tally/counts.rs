//! Counts that can be added up, whether they are of one event or of a whole team.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::session::state::is_default;

/// The names are text, so that a later release's hosts and rules add up too.
pub(crate) type ByName = BTreeMap<String, u64>;

/// docs/stats.md describes each field. One that is zero or empty is not stored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Counts {
    #[serde(skip_serializing_if = "is_default")]
    pub conversations: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub hosts: ByName,
    /// By their paths from the project's root.
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, FileCount>,
    /// Those outside the project, and those whose names were dropped to save space.
    #[serde(skip_serializing_if = "is_default")]
    pub unnamed_files: FileCount,
    #[serde(skip_serializing_if = "is_default")]
    pub findings: ByName,
    #[serde(skip_serializing_if = "is_default")]
    pub refusals: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub fixes: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileCount {
    /// A file that comes in parts is sent once.
    pub sent: u64,
    pub bytes: u64,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        add(&mut self.conversations, other.conversations);
        add(&mut self.refusals, other.refusals);
        add(&mut self.fixes, other.fixes);
        for (own, theirs) in [(&mut self.hosts, other.hosts), (&mut self.findings, other.findings)] {
            for (name, count) in theirs {
                add(own.entry(name).or_default(), count);
            }
        }
        for (name, count) in other.files {
            self.files.entry(name).or_default().add(count);
        }
        self.unnamed_files.add(other.unnamed_files);
    }

    /// Takes out what an earlier answer to the same event has counted. No file is sent twice, so files stay.
    pub(super) fn leave_out(&mut self, earlier: &Self) {
        self.refusals = self.refusals.saturating_sub(earlier.refusals);
        self.fixes = self.fixes.saturating_sub(earlier.fixes);
        self.findings.retain(|rule, count| {
            *count = count.saturating_sub(earlier.findings.get(rule).copied().unwrap_or_default());
            *count > 0
        });
    }
}

impl FileCount {
    pub fn add(&mut self, other: Self) {
        add(&mut self.sent, other.sent);
        add(&mut self.bytes, other.bytes);
    }
}

/// A stranger's numbers may be as large as a number can be.
fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}
