//! What one conversation has been given.
//!
//! A ledger is JSON Lines in which the last line about a file wins. A call needs only a few of them, so
//! they are searched for as bytes and parsed singly. That keeps a long conversation as fast as a new one.

use std::collections::BTreeMap;
use std::mem::take;
use std::path::Path;

use memchr::memmem;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::journal::{self, Journal};
use super::records::{FileRecord, FileStatus, Records};
use super::rule_folder::RuleFolder;
use crate::base::text::line_around;
use crate::base::{Environment, HostPath, RealPath, read_regular};

const VERSION: u32 = 1;
/// Each time that a ledger has grown by this much, it is checked for superseded lines.
const CHECK_BYTES: usize = 16 << 10;
/// More than a header and a session's line usually take.
const SPARE_BYTES: usize = 16 << 10;

/// What a conversation has been given.
///
/// Changes are kept only by [`commit`](Self::commit), so that only what was emitted counts. An open
/// ledger is locked: other processes wait until it is dropped. The default one lives in memory only.
#[derive(Debug, Default)]
pub struct Ledger {
    header: Header,
    /// The committed lines.
    lines: Vec<u8>,
    /// Records that are newer than `lines`.
    changed: Records,
    changed_session: Option<Value>,
    changed_folders: Vec<RuleFolder>,
    journal: Option<Journal>,
    /// The file does not hold `lines`, so it cannot be appended to.
    must_rewrite: bool,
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
    File(FileRecord),
    /// All that a session keeps besides files.
    Session(Value),
    /// It only saves time, so it is dropped whenever the ledger is rewritten.
    Folder(RuleFolder),
    /// A key and its value, or its removal. Release 0.1 kept a session's state in these.
    Note(String, Option<String>),
}

impl Ledger {
    /// The ledger of a conversation, or of one subagent in it, under `$XDG_STATE_HOME/whither`.
    ///
    /// This cannot fail. What a damaged or unwritable ledger does not hold is sent again.
    pub fn open(conversation: &str, agent: Option<&str>) -> Self {
        let state_dir = Environment::current().state_dir();
        state_dir.map_or_else(Self::default, |dir| Self::open_in(&dir, conversation, agent))
    }

    pub(crate) fn open_in(state_dir: &Path, conversation: &str, agent: Option<&str>) -> Self {
        let (journal, lines) = Journal::open(state_dir, &key_of(conversation, agent));
        Self { journal, ..Self::from_lines(lines, conversation, agent) }
    }

    /// A copy in memory of a stored ledger, for which nobody's lock is waited.
    pub(crate) fn copy_from(state_dir: &Path, conversation: &str, agent: Option<&str>) -> Self {
        Self::from_lines(journal::read(state_dir, &key_of(conversation, agent)), conversation, agent)
    }

    pub(crate) fn is_locked_in(state_dir: &Path, conversation: &str, agent: Option<&str>) -> bool {
        journal::is_locked(state_dir, &key_of(conversation, agent))
    }

    /// A ledger in memory. It is empty unless `lines` are from this conversation's.
    pub(crate) fn from_lines(lines: Vec<u8>, conversation: &str, agent: Option<&str>) -> Self {
        let header =
            Header { version: VERSION, conversation: conversation.into(), agent: agent.map(Into::into) };
        match Self::parse(lines) {
            Some(ledger) if ledger.header == header => ledger,
            _ => Self { header, must_rewrite: true, ..Self::default() },
        }
    }

    /// A copy of every stored ledger, the latest first. Each is read only when it is reached.
    pub(crate) fn all(state_dir: &Path) -> impl Iterator<Item = Self> + use<> {
        let mut files = journal::list(state_dir);
        files.sort();
        let read = |path: &Path| Self::parse(read_regular(path, journal::MAX_BYTES).ok()?);
        files.into_iter().rev().filter_map(move |(_, path)| read(&path))
    }

    fn parse(lines: Vec<u8>) -> Option<Self> {
        let header = serde_json::from_slice(line_around(&lines, 0)).ok()?;
        Some(Self { header, lines, ..Self::default() })
    }

    /// Forgets everything, as after the conversation is compacted.
    pub fn reset(&mut self) {
        (self.lines, self.changed, self.changed_session) = Default::default();
        self.must_rewrite = true;
    }

    /// Whether a commit would keep anything but new stamps, which only save time.
    pub(crate) fn has_changes(&self) -> bool {
        let is_news = |record: &FileRecord| {
            let old = self.committed_record_of(&record.real);
            old.is_none_or(|old| FileRecord { stamp: record.stamp.clone(), ..old } != *record)
        };
        let was_rewritten = self.must_rewrite && !self.lines.is_empty();
        was_rewritten || self.changed_session.is_some() || self.changed.list.iter().any(is_news)
    }

    /// Whether the disk has room for the changes so far, and for a session's line.
    pub(crate) fn can_commit(&mut self) -> bool {
        let mut lines = Vec::new();
        self.changed.list.iter().for_each(|record| push_line(&mut lines, record));
        self.journal.as_mut().is_none_or(|journal| journal.has_room(lines.len() + SPARE_BYTES))
    }

    /// Keeps the changes. Call it once the delivery has been emitted.
    pub fn commit(&mut self) {
        let old_len = self.lines.len();
        let records = take(&mut self.changed).list.into_iter().map(FileRecord::shortened).map(Line::File);
        for line in self.changed_session.take().map(Line::Session).into_iter().chain(records) {
            push_line(&mut self.lines, &line);
        }
        if self.must_rewrite || old_len / CHECK_BYTES != self.lines.len() / CHECK_BYTES {
            let current = self.current_lines(self.records());
            if self.must_rewrite || current.len() < self.lines.len() / 4 * 3 {
                (self.lines, self.must_rewrite) = (current, true);
            }
        }
        for folder in take(&mut self.changed_folders) {
            push_line(&mut self.lines, &Line::Folder(folder));
        }
        let written = match &mut self.journal {
            Some(journal) if self.must_rewrite => journal.replace(&self.lines),
            Some(journal) => journal.append(&self.lines[old_len..]),
            None => Ok(()),
        };
        // A ledger that cannot be written means sending again, never failing.
        self.must_rewrite = written.is_err();
    }

    /// The ledger's text with these records, and with no line that is superseded.
    fn current_lines(&self, records: Vec<FileRecord>) -> Vec<u8> {
        let mut lines = Vec::new();
        push_line(&mut lines, &self.header);
        let state = match self.session() {
            Some(session) => vec![Line::Session(session)],
            None => self.notes().into_iter().map(|(key, value)| Line::Note(key, Some(value))).collect(),
        };
        for line in state.into_iter().chain(records.into_iter().map(FileRecord::shortened).map(Line::File)) {
            push_line(&mut lines, &line);
        }
        lines
    }

    /// The lines for a store in memory to keep, unless a change that rewrote them was not committed.
    pub(crate) fn into_committed_lines(self) -> Option<Vec<u8>> {
        (!self.must_rewrite).then_some(self.lines)
    }

    pub(crate) fn conversation(&self) -> &str {
        &self.header.conversation
    }

    pub(crate) fn agent(&self) -> Option<&str> {
        self.header.agent.as_deref()
    }

    /// Whether a commit goes to a file.
    pub(crate) fn has_file(&self) -> bool {
        self.journal.is_some()
    }

    /// Each real file, in the order they were first met. This parses the whole ledger.
    pub(crate) fn records(&self) -> Vec<FileRecord> {
        self.latest_records(r#"{"file":"#).list
    }

    pub(super) fn record_of(&self, real: &RealPath) -> Option<FileRecord> {
        self.changed.get(real).cloned().or_else(|| self.committed_record_of(real))
    }

    fn committed_record_of(&self, real: &RealPath) -> Option<FileRecord> {
        let field = format!(r#""real":{}"#, Value::from(real.as_str()));
        self.records_with(&field).filter(|record| record.real == *real).last()
    }

    /// The files of which only a part has been sent.
    pub(crate) fn unfinished(&self) -> Vec<FileRecord> {
        let mut records = self.latest_records(r#"{"sending":"#).list;
        records.retain(|record| record.status.is_unfinished() && self.is_current(record));
        records
    }

    /// The files whose text has this digest, and whose status is `wanted`.
    pub(super) fn with_digest(&self, digest: &str, wanted: fn(FileStatus) -> bool) -> Vec<FileRecord> {
        let fits = |record: &FileRecord| record.digest == digest && wanted(record.status);
        let committed = self.records_with(digest).filter(|record| fits(record) && self.is_current(record));
        committed.chain(self.changed.list.iter().filter(|record| fits(record)).cloned()).collect()
    }

    /// The files of these scopes that are `wanted`.
    pub(super) fn in_scopes(
        &self,
        scopes: &[HostPath],
        wanted: impl Fn(&FileRecord) -> bool,
    ) -> Vec<FileRecord> {
        let mut records = Records::default();
        for scope in scopes {
            let field = format!(r#""scope":{}"#, Value::from(scope.as_str()));
            self.records_with(&field).filter(&wanted).for_each(|record| records.put(record));
        }
        records.list.retain(|record| self.is_current(record));
        records.list
    }

    pub(super) fn rule_folder(&self, path: &str) -> Option<RuleFolder> {
        let start = format!(r#"{{"folder":{{"path":{}"#, Value::from(path));
        let committed = || match serde_json::from_slice(self.lines_with(&start).last()?) {
            Ok(Line::Folder(folder)) => Some(folder),
            _ => None,
        };
        self.changed_folders.iter().rfind(|folder| folder.path == path).cloned().or_else(committed)
    }

    pub(super) fn keep_rule_folder(&mut self, folder: RuleFolder) {
        self.changed_folders.push(folder);
    }

    fn is_current(&self, record: &FileRecord) -> bool {
        self.record_of(&record.real).as_ref() == Some(record)
    }

    /// For each file, its changed record or else its last line that holds `needle`.
    fn latest_records(&self, needle: &str) -> Records {
        let mut records = Records::default();
        self.records_with(needle).chain(self.changed.list.iter().cloned()).for_each(|it| records.put(it));
        records
    }

    /// Adds a record, or replaces the one for the same real file.
    pub(super) fn record(&mut self, record: FileRecord) {
        if !self.is_current(&record) {
            self.changed.put(record);
        }
    }

    /// Forgets the files that `keep` refuses, and then also those that may have repeated them.
    pub(crate) fn retain(&mut self, keep: impl Fn(&FileRecord) -> bool) {
        let mut records = self.records();
        records.retain(|record| record.status != FileStatus::Redundant);
        let count = records.len();
        records.retain(keep);
        if records.len() < count {
            self.lines = self.current_lines(records);
            (self.changed, self.must_rewrite) = (Records::default(), true);
        }
    }

    /// What a session has stored about the conversation.
    pub(crate) fn session<State: DeserializeOwned>(&self) -> Option<State> {
        let stored = || {
            let mut lines = self.lines_with(r#"{"session":"#).collect::<Vec<_>>().into_iter().rev();
            lines.find_map(|line| match serde_json::from_slice(line) {
                Ok(Line::Session(state)) => Some(state),
                _ => None,
            })
        };
        serde_json::from_value(self.changed_session.clone().or_else(stored)?).ok()
    }

    pub(crate) fn set_session(&mut self, state: &impl Serialize) {
        self.changed_session = serde_json::to_value(state).ok();
    }

    /// A session's state as release 0.1 stored it.
    pub(crate) fn notes(&self) -> BTreeMap<String, String> {
        let mut notes = BTreeMap::new();
        for line in self.lines_with(r#"{"note":"#) {
            match serde_json::from_slice(line) {
                Ok(Line::Note(key, Some(value))) => _ = notes.insert(key, value),
                Ok(Line::Note(key, None)) => _ = notes.remove(&key),
                _ => {}
            }
        }
        notes
    }

    fn records_with<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = FileRecord> {
        self.lines_with(needle).filter_map(|line| match serde_json::from_slice(line) {
            Ok(Line::File(record)) => Some(record.completed()),
            _ => None,
        })
    }

    /// A needle with a quote in it cannot match inside a value, where JSON escapes quotes.
    fn lines_with<'a>(&'a self, needle: &'a str) -> impl Iterator<Item = &'a [u8]> {
        memmem::find_iter(&self.lines, needle).map(|found| line_around(&self.lines, found))
    }
}

fn key_of(conversation: &str, agent: Option<&str>) -> String {
    format!("{}:{conversation}{}", conversation.len(), agent.unwrap_or_default())
}

fn push_line(lines: &mut Vec<u8>, line: &impl Serialize) {
    // A writer that was killed may have left half a line.
    if lines.last().is_some_and(|last| *last != b'\n') {
        lines.push(b'\n');
    }
    if let Ok(json) = serde_json::to_vec(line) {
        lines.extend(json);
        lines.push(b'\n');
    }
}
