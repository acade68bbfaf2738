//! What a session remembers of a conversation, besides the files in its ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{EventMark, Fallback};
use crate::api::ShellState;
use crate::base::HostPath;
use crate::context::Ledger;

/// A host may never report that a call has ended, so older ones are dropped.
pub(super) const MAX_PENDING: usize = 16;
/// What stands between an event and the installation that answered it.
const BY: &str = " by ";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub host: Option<String>,
    /// Where the conversation began.
    pub dir: Option<HostPath>,
    /// The instruction against needless cds, as the model last got it.
    pub(super) introduction: Option<String>,
    /// The names of the notes that the model has had.
    pub(super) said: BTreeSet<String>,
    /// The digest of the notice that the person has had. It outlasts the model's history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) told: Option<String>,
    /// The conversation was restored before its host had written the log.
    pub(super) awaits_history: bool,
    /// What the host loaded at the start is yet to be worked out in full.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) awaits_startup: bool,
    pub(super) fallback: Fallback,
    /// Where the model last read that its shell is, as it was spelled there. `None` for the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) whereabouts: Option<String>,
    /// What commands have left in a shell that lives on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) shell: Option<ShellState>,
    /// The linked worktree that the conversation last worked in, until it is told that it has left that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) worktree: Option<HostPath>,
    /// The bytes of the host's log that have been searched for a loss of text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) log_read: Option<u64>,
    /// The digest of the path of each file that the host has loaded, and will not load again.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) spent: BTreeSet<String>,
    /// The marks of the latest events that a hook has answered.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) answered: Vec<String>,
    /// Calls, each with the text that waits for its end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) held: Vec<(String, String)>,
    /// The calls that have not ended, oldest first.
    pub(super) pending: Vec<PendingCall>,
}

/// What is still open about a call that has not ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PendingCall {
    pub call: String,
    /// The start of its command, as the reason for what it brings.
    pub why: String,
    pub start: HostPath,
    /// Where it may leave a shell that keeps its directory. `None` if that stays, and empty if unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends: Option<Vec<HostPath>>,
    /// Directories that it reaches, and that were not there before it.
    pub missing: Vec<HostPath>,
    /// Its commands that run in an unknown directory.
    pub unplaced: Vec<UnplacedCommand>,
    /// Its last cd, and where that runs. The target may be known once the command has made it.
    pub last_cd: Option<(String, HostPath)>,
    /// Its output has a `pwd` from an unknown directory.
    pub prints_dir: bool,
    /// The instruction files that it prints, and that were not sent for that reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<HostPath>,
    /// The file that its probe writes.
    pub probe: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct UnplacedCommand {
    pub offset: usize,
    pub text: String,
    /// No cd comes after it, so it ran where the shell ended.
    pub at_end: bool,
}

impl State {
    pub fn stored_in(ledger: &Ledger) -> Self {
        ledger.session().unwrap_or_else(|| Self::from_notes(ledger.notes()))
    }

    pub(super) fn has_answer_to(&self, mark: &EventMark) -> bool {
        match mark {
            EventMark::Unique(event) => self.answered.contains(event),
            EventMark::Recurring { event, installation } => {
                let mut answers = self.answered.iter().filter_map(|answer| answer.rsplit_once(BY));
                answers.any(|(answered, by)| answered == event && by != *installation)
            }
        }
    }

    pub(super) fn note_answer(&mut self, mark: &EventMark) {
        // Once anything has followed a start, the next start is a new one.
        self.answered
            .retain(|answer| answer.rsplit_once(BY).is_none_or(|(event, _)| event != EventMark::START));
        self.answered.push(match mark {
            EventMark::Unique(event) => event.clone(),
            EventMark::Recurring { event, installation } => format!("{event}{BY}{installation}"),
        });
        self.answered.drain(..self.answered.len().saturating_sub(MAX_PENDING));
    }

    /// Release 0.1 stored each field as a note of text.
    fn from_notes(mut notes: BTreeMap<String, String>) -> Self {
        let mut take = |key: &str| notes.remove(key);
        Self {
            host: take("host"),
            dir: take("dir").map(HostPath::new),
            introduction: take("introduced"),
            said: take("said").unwrap_or_default().split_whitespace().map(String::from).collect(),

            awaits_history: take("unread-transcript").is_some(),
            fallback: if take("host-reads-agents").is_some() { Fallback::On } else { Fallback::Off },
            pending: take("pending").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
            ..Self::default()
        }
    }
}
