//! What a session remembers of a conversation, besides the files in its ledger.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::damage::DamageGuard;
use super::open_call::{OpenCall, OpenCalls};
use super::trail::Trail;
use super::worktrees::KnownWorktrees;
use super::{EventMark, Fallback};
use crate::api::ShellState;
use crate::base::HostPath;
use crate::context::Ledger;

/// A hook's twin from another installation runs within a few events of it.
const MAX_ANSWERS: usize = 16;

/// The stored names are those of ledger v1.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub host: Option<String>,
    /// Where the conversation began.
    pub dir: Option<HostPath>,
    /// The event that gave `dir` said that the shell may start somewhere else.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) starts_elsewhere: bool,
    /// The instruction against needless cds, as the model last got it.
    pub(super) introduction: Option<String>,
    #[serde(rename = "said")]
    pub(super) remarks: Remarks,
    /// The digest of the notice that the person has had.
    #[serde(rename = "told", skip_serializing_if = "is_default")]
    pub(super) notice: Option<String>,
    /// The conversation was restored before its host had written the log.
    pub(super) awaits_history: bool,
    /// What the host loaded at the start is yet to be worked out in full.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) awaits_startup: bool,
    pub(super) fallback: Fallback,
    /// Where the model last read that its shell is, as it was spelled there. `None` for the start.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) whereabouts: Option<String>,
    /// What commands have left in a shell that lives on.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) shell: Option<ShellState>,
    #[serde(flatten)]
    pub(super) worktrees: KnownWorktrees,
    /// The bytes of the host's log that have been searched for a loss of text.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) log_read: Option<u64>,
    /// The digest of the path of each file that the host has loaded, and will not load again.
    #[serde(rename = "spent", skip_serializing_if = "is_default")]
    pub(super) loaded_once: BTreeSet<String>,
    /// The history has been replaced since the host was started, so `loaded_once` may lack some files.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) has_lost_history: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) answers: Answers,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) trail: Trail,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) damage: DamageGuard,
    #[serde(rename = "pending")]
    pub(super) open_calls: OpenCalls,
    /// Calls, each with the text that waits for its end. Older ledgers have this apart from the open calls.
    #[serde(skip_serializing)]
    pub(super) held: Vec<(String, String)>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl State {
    pub fn stored_in(ledger: &Ledger) -> Self {
        let mut state = ledger.session().unwrap_or_else(|| Self::from_notes(ledger.notes()));
        for (call, text) in std::mem::take(&mut state.held) {
            state.open_calls.add(OpenCall { call, text, ..OpenCall::default() });
        }
        state
    }

    /// What is left when the model's history is gone.
    pub(super) fn after_loss(self, dir: HostPath) -> Self {
        let Self { starts_elsewhere, notice, shell, worktrees, damage, .. } = self;
        Self { dir: Some(dir), starts_elsewhere, notice, shell, worktrees, damage, ..Self::default() }
    }

    /// The oldest ledgers have each field as a note of text.
    fn from_notes(notes: &BTreeMap<String, String>) -> Self {
        let get = |key: &str| notes.get(key).cloned();
        Self {
            host: get("host"),
            dir: get("dir").map(HostPath::new),
            introduction: get("introduced"),
            remarks: Remarks(get("said").unwrap_or_default().split_whitespace().map(String::from).collect()),
            awaits_history: notes.contains_key("unread-transcript"),
            fallback: if notes.contains_key("host-reads-agents") { Fallback::On } else { Fallback::Off },
            open_calls: get("pending").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
            ..Self::default()
        }
    }
}

/// The names of the remarks that the model has had, of those that it gets only once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Remarks(BTreeSet<String>);

impl Remarks {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Counts a remark as made, and says whether this is the first time.
    pub fn insert(&mut self, name: &str) -> bool {
        self.0.insert(name.to_owned())
    }
}

/// The latest events that a hook has answered.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Answers(Vec<EventMark>);

impl Answers {
    pub fn covers(&self, mark: &EventMark) -> bool {
        self.0.iter().any(|answer| answer.is_twin(mark))
    }

    pub fn add(&mut self, mark: EventMark) {
        // Once anything has followed a start, the next start is a new one.
        self.0.retain(|answer| !matches!(answer, EventMark::Recurring { call: None, .. }));
        self.0.push(mark);
        self.0.drain(..self.0.len().saturating_sub(MAX_ANSWERS));
    }
}
