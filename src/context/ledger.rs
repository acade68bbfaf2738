//! What one conversation has been given.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::take;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::journal::{self, Journal};
use super::{Omission, read_regular, state_dir};

const VERSION: u32 = 1;
/// How many superseded lines a file may gather before it is written afresh.
const SLACK: usize = 64;

/// What a conversation has been given.
///
/// Changes are kept only by [`commit`](Self::commit), so that only what was emitted counts. An open
/// ledger is locked: other processes wait until it is dropped. The default one lives in memory only.
#[derive(Debug, Default)]
pub struct Ledger {
    header: Header,
    entries: Vec<Entry>,
    by_real_path: HashMap<String, usize>,
    notes: BTreeMap<String, String>,
    journal: Option<Journal>,
    /// The number of lines after the file's header. `None` where the file must start again.
    stored: Option<usize>,
    unsaved_entries: BTreeSet<usize>,
    unsaved_notes: BTreeSet<String>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Header {
    version: u32,
    conversation: String,
    agent: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    File(Entry),
    Note(String, Option<String>),
}

/// What became of one real file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub path: String,
    pub scope: String,
    pub state: State,
    /// What brought it in, such as the command.
    pub why: String,
    pub(super) real: String,
    pub(super) relative: String,
    pub(super) digest: String,
    /// While the file has this stamp, it need not be read to know that it is unchanged.
    pub(super) stamp: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Sent,
    /// This many bytes have been sent, and the rest is owed.
    Sending(usize),
    /// The model got it another way: from its host, or from a command's output.
    Seen,
    /// It is empty, or says only what another file does.
    Redundant,
    Named(Omission),
}

impl Ledger {
    /// The ledger of a conversation, or of one subagent in it, under `$XDG_STATE_HOME/whither`.
    ///
    /// This cannot fail. What a damaged or unwritable ledger does not hold is sent again.
    pub fn open(conversation: &str, agent: Option<&str>) -> Self {
        state_dir().map_or_else(Self::default, |dir| Self::open_in(&dir, conversation, agent))
    }

    pub(crate) fn open_in(state_dir: &Path, conversation: &str, agent: Option<&str>) -> Self {
        let header =
            Header { version: VERSION, conversation: conversation.into(), agent: agent.map(Into::into) };
        let key = format!("{}:{conversation}{}", conversation.len(), agent.unwrap_or_default());
        let (journal, bytes) = Journal::open(state_dir, &key);
        let ledger = Self::parse(&bytes).filter(|ledger| ledger.header == header);
        Self { journal, ..ledger.unwrap_or(Self { header, ..Self::default() }) }
    }

    /// A copy of every stored ledger, the latest first. Each is read only when it is reached.
    pub(crate) fn all(state_dir: &Path) -> impl Iterator<Item = Self> + use<> {
        let mut files = journal::list(state_dir);
        files.sort();
        files
            .into_iter()
            .rev()
            .filter_map(|(_, path)| Self::parse(&read_regular(&path, journal::MAX_BYTES).ok()?))
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let mut ledger = Self { header: serde_json::from_slice(lines.next()?).ok()?, ..Self::default() };
        let mut stored = 0;
        for line in lines.filter(|line| !line.is_empty()) {
            stored += 1;
            match serde_json::from_slice(line) {
                Ok(Line::File(entry)) => _ = ledger.put_entry(entry),
                Ok(Line::Note(key, value)) => ledger.put_note(key, value),
                Err(_) => {}
            }
        }
        ledger.stored = Some(stored);
        Some(ledger)
    }

    /// Forgets everything, as after the conversation is compacted.
    pub fn reset(&mut self) {
        self.notes.clear();
        self.entries.clear();
        self.by_real_path.clear();
        self.stored = None;
    }

    /// Keeps the changes. Call it once the delivery has been emitted.
    pub fn commit(&mut self) {
        let (entries, notes) = (take(&mut self.unsaved_entries), take(&mut self.unsaved_notes));
        let (unsaved, live) = (entries.len() + notes.len(), self.entries.len() + self.notes.len());
        let Some(mut journal) = self.journal.take() else { return };
        let stored = match self.stored.map(|stored| stored + unsaved) {
            Some(stored) if unsaved == 0 => Ok(stored),
            Some(stored) if stored <= live + SLACK => {
                journal.append(&self.lines(&notes, entries)).map(|()| stored)
            }
            _ => {
                let lines = self.lines(self.notes.keys(), 0..self.entries.len());
                journal.replace(&[json_lines([&self.header]), lines].concat()).map(|()| live)
            }
        };
        // A ledger that cannot be written means sending again, never failing.
        (self.journal, self.stored) = (Some(journal), stored.ok());
    }

    fn lines<'a>(
        &self,
        notes: impl IntoIterator<Item = &'a String>,
        entries: impl IntoIterator<Item = usize>,
    ) -> Vec<u8> {
        let notes = notes.into_iter().map(|key| Line::Note(key.clone(), self.notes.get(key).cloned()));
        json_lines(notes.chain(entries.into_iter().map(|index| Line::File(self.entries[index].clone()))))
    }

    pub(crate) fn conversation(&self) -> &str {
        &self.header.conversation
    }

    pub(crate) fn agent(&self) -> Option<&str> {
        self.header.agent.as_deref()
    }

    /// Whether a commit will outlast this process.
    pub(crate) fn is_stored(&self) -> bool {
        self.journal.is_some()
    }

    /// Each real file, in the order they were first met.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn entry(&self, real: &str) -> Option<&Entry> {
        self.by_real_path.get(real).map(|&index| &self.entries[index])
    }

    /// Adds an entry, or replaces the one for the same real file.
    pub(super) fn record(&mut self, entry: Entry) {
        if self.entry(&entry.real) != Some(&entry) {
            let index = self.put_entry(entry);
            self.unsaved_entries.insert(index);
        }
    }

    /// Forgets the files that `keep` refuses, and then also those that may have repeated them.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        if self.entries.iter().all(|entry| entry.state == State::Redundant || keep(entry)) {
            return;
        }
        self.entries.retain(|entry| entry.state != State::Redundant && keep(entry));
        self.by_real_path = self.entries.iter().map(|entry| entry.real.clone()).zip(0..).collect();
        self.stored = None;
    }

    /// A fact that a host keeps about the conversation.
    pub(crate) fn note(&self, key: &str) -> Option<&str> {
        self.notes.get(key).map(String::as_str)
    }

    /// Sets a note, or with `None` removes it. Returns whether that changed anything.
    pub(crate) fn set_note(&mut self, key: &str, value: Option<&str>) -> bool {
        let changed = self.note(key) != value;
        if changed {
            self.put_note(key.into(), value.map(Into::into));
            self.unsaved_notes.insert(key.into());
        }
        changed
    }

    fn put_note(&mut self, key: String, value: Option<String>) {
        match value {
            Some(value) => self.notes.insert(key, value),
            None => self.notes.remove(&key),
        };
    }

    fn put_entry(&mut self, entry: Entry) -> usize {
        let index = *self.by_real_path.entry(entry.real.clone()).or_insert(self.entries.len());
        match self.entries.get_mut(index) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
        index
    }
}

fn json_lines(lines: impl IntoIterator<Item = impl Serialize>) -> Vec<u8> {
    let lines = lines.into_iter().filter_map(|line| serde_json::to_string(&line).ok());
    lines.map(|line| line + "\n").collect::<String>().into()
}
