//! What one conversation has been given.
//!
//! A ledger is read whole, and written whole, so nothing that it has dropped stays on the disk.

mod in_use;

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::folder_index::FolderIndex;
use super::ledger_file::{self, LedgerFile};
use super::records::{FileRecord, FileStatus, FileUsage, Records};
use crate::base::{RealPath, read_regular};

const VERSION: u32 = 1;
/// More than one event usually adds.
const SPARE_BYTES: usize = 16 << 10;

/// What a conversation has been given.
///
/// Changes are kept only by [`commit`](Self::commit), so that only what was emitted counts. An open
/// ledger is locked: other processes wait until it is dropped. The default one lives in memory only.
#[derive(Debug, Default)]
pub struct Ledger {
    header: Header,
    contents: Contents,
    /// Its text as of the last commit.
    committed: Vec<u8>,
    file: Option<LedgerFile>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Header {
    version: u32,
    conversation: String,
    agent: Option<String>,
}

#[derive(Debug, Clone, Default)]
struct Contents {
    records: Records,
    session: Option<Value>,
    notes: BTreeMap<String, String>,
    folders: Vec<FolderIndex>,
    change: Change,
}

/// The most that has changed since the last commit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    #[default]
    Nothing,
    /// Stamps and folders, which only spare a later call some reading.
    Cache,
    Facts,
}

/// The lines after the header. Of two about the same thing, the later wins.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    File(FileRecord),
    /// All that a session keeps besides files.
    Session(Value),
    Folder(FolderIndex),
    /// A key and its value, or its removal. Older ledgers have these in place of `Session`.
    Note(String, Option<String>),
}

impl Ledger {
    pub(crate) fn open_in(state_dir: &Path, conversation: &str, agent: Option<&str>) -> Self {
        let (file, text) = LedgerFile::open(state_dir, &key_of(conversation, agent));
        Self { file, ..Self::from_text(text, conversation, agent) }
    }

    /// A copy in memory of a stored ledger. This does not wait for the lock.
    pub(crate) fn copy_from(state_dir: &Path, conversation: &str, agent: Option<&str>) -> Self {
        Self::from_text(ledger_file::read(state_dir, &key_of(conversation, agent)), conversation, agent)
    }

    pub(crate) fn is_locked_in(state_dir: &Path, conversation: &str, agent: Option<&str>) -> bool {
        ledger_file::is_locked(state_dir, &key_of(conversation, agent))
    }

    /// A ledger in memory. It is empty unless `text` is from this conversation's.
    pub(crate) fn from_text(text: Vec<u8>, conversation: &str, agent: Option<&str>) -> Self {
        let header =
            Header { version: VERSION, conversation: conversation.into(), agent: agent.map(Into::into) };
        match Self::parse(text) {
            Some(ledger) if ledger.header == header => ledger,
            _ => Self { header, ..Self::default() },
        }
    }

    /// A copy of every stored ledger, the latest first. Each is read only when it is reached.
    pub(crate) fn all(state_dir: &Path) -> impl Iterator<Item = Self> + use<> {
        let mut files = ledger_file::list(state_dir);
        files.sort();
        let read = |path: &Path| Self::parse(read_regular(path, ledger_file::MAX_BYTES).ok()?);
        files.into_iter().rev().filter_map(move |(_, path)| read(&path))
    }

    fn parse(text: Vec<u8>) -> Option<Self> {
        let mut lines = text.split(|byte| *byte == b'\n');
        let header = serde_json::from_slice(lines.next()?).ok()?;
        let mut contents = Contents::default();
        for line in lines.filter_map(|line| serde_json::from_slice(line).ok()) {
            match line {
                Line::File(record) => contents.records.put(record.completed()),
                Line::Session(state) => contents.session = Some(state),
                Line::Folder(folder) => contents.put_folder(folder),
                Line::Note(key, Some(value)) => _ = contents.notes.insert(key, value),
                Line::Note(key, None) => _ = contents.notes.remove(&key),
            }
        }
        Some(Self { header, contents, committed: text, file: None })
    }

    fn to_text(&self) -> Vec<u8> {
        let Contents { records, session, notes, folders, .. } = self.contents.clone();
        let mut lines = match session {
            Some(state) => vec![Line::Session(state)],
            None => notes.into_iter().map(|(key, value)| Line::Note(key, Some(value))).collect(),
        };
        lines.extend(records.list.into_iter().map(FileRecord::shortened).map(Line::File));
        lines.extend(folders.into_iter().map(Line::Folder));
        let mut text = Vec::new();
        push_line(&mut text, &self.header);
        for line in &lines {
            push_line(&mut text, line);
        }
        text
    }

    /// Forgets everything, as after the conversation is compacted.
    pub fn reset(&mut self) {
        self.contents = Contents { change: Change::Facts, ..Contents::default() };
    }

    /// Keeps the changes. Call it once the delivery has been emitted.
    pub fn commit(&mut self) {
        if std::mem::take(&mut self.contents.change) == Change::Nothing {
            return;
        }
        self.committed = self.to_text();
        if let Some(file) = &mut self.file {
            // A ledger that cannot be written means sending again, never failing.
            let _ = file.replace(&self.committed);
        }
    }

    /// Whether a commit would record anything that matters beyond speed.
    pub(crate) fn has_changes(&self) -> bool {
        self.contents.change == Change::Facts
    }

    /// Whether the disk has space for the changes so far, and for those of one more event.
    pub(crate) fn can_commit(&mut self) -> bool {
        let growth = self.to_text().len().saturating_sub(self.committed.len());
        self.file.as_mut().is_none_or(|file| file.can_grow_by(growth + SPARE_BYTES))
    }

    /// Runs `work`, and undoes its changes unless it gives a result.
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let earlier = self.contents.clone();
        let result = work(self);
        if result.is_none() {
            self.contents = earlier;
        }
        result
    }

    pub(crate) fn into_committed_text(self) -> Vec<u8> {
        self.committed
    }

    pub(crate) fn conversation(&self) -> &str {
        &self.header.conversation
    }

    pub(crate) fn agent(&self) -> Option<&str> {
        self.header.agent.as_deref()
    }

    /// Whether a commit goes to a file.
    pub(crate) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// Each real file, in the order they were first met.
    pub(crate) fn records(&self) -> &[FileRecord] {
        &self.contents.records.list
    }

    pub(super) fn record_of(&self, real: &RealPath) -> Option<FileRecord> {
        self.contents.records.get(real).cloned()
    }

    pub(super) fn records_where(&self, is_wanted: impl Fn(&FileRecord) -> bool) -> Vec<FileRecord> {
        self.records().iter().filter(|record| is_wanted(record)).cloned().collect()
    }

    /// The files of which only a part has been sent.
    pub(crate) fn unfinished(&self) -> Vec<FileRecord> {
        self.records_where(|record| record.status.is_unfinished())
    }

    /// Adds a record, or replaces the one for the same real file.
    pub(super) fn record(&mut self, record: FileRecord) {
        let change = match self.record_of(&record.real) {
            Some(old) if old == record => Change::Nothing,
            Some(old) if FileRecord { stamp: record.stamp.clone(), ..old.clone() } == record => Change::Cache,
            _ => Change::Facts,
        };
        self.contents.change = self.contents.change.max(change);
        self.contents.records.put(record);
    }

    pub(crate) fn change_usage(&mut self, file: &RealPath, change: impl FnOnce(&mut FileUsage)) {
        if let Some(mut record) = self.record_of(file) {
            change(&mut record.usage);
            self.record(record);
        }
    }

    /// Forgets the files that `keep` refuses. If there are any, it also forgets those that were left out as
    /// repeats, since what they repeat may be gone.
    pub(crate) fn retain(&mut self, keep: impl Fn(&FileRecord) -> bool) {
        let mut records = self.records_where(|record| record.status != FileStatus::Redundant);
        let count = records.len();
        records.retain(keep);
        if records.len() < count {
            (self.contents.records, self.contents.change) = (Records::default(), Change::Facts);
            for record in records {
                self.contents.records.put(record);
            }
        }
    }

    pub(super) fn folder_index(&self, path: &str) -> Option<FolderIndex> {
        self.contents.folders.iter().find(|folder| folder.path == path).cloned()
    }

    pub(super) fn keep_folder_index(&mut self, folder: FolderIndex) {
        self.contents.put_folder(folder);
        self.contents.change = self.contents.change.max(Change::Cache);
    }

    /// What a session has stored about the conversation.
    pub(crate) fn session<State: DeserializeOwned>(&self) -> Option<State> {
        State::deserialize(self.contents.session.as_ref()?).ok()
    }

    pub(crate) fn set_session(&mut self, state: &impl Serialize) {
        (self.contents.session, self.contents.change) = (serde_json::to_value(state).ok(), Change::Facts);
    }

    /// A session's state as older ledgers hold it.
    pub(crate) fn notes(&self) -> &BTreeMap<String, String> {
        &self.contents.notes
    }
}

impl Contents {
    fn put_folder(&mut self, folder: FolderIndex) {
        self.folders.retain(|other| other.path != folder.path);
        self.folders.push(folder);
    }
}

fn key_of(conversation: &str, agent: Option<&str>) -> String {
    format!("{}:{conversation}{}", conversation.len(), agent.unwrap_or_default())
}

fn push_line(text: &mut Vec<u8>, line: &impl Serialize) {
    if let Ok(json) = serde_json::to_vec(line) {
        text.extend(json);
        text.push(b'\n');
    }
}
