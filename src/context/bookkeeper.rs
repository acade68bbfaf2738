//! Which of the files found a conversation has yet to be given.

use super::finder::{Finder, Kind, SourceId};
use super::{FileRecord, FileStatus, Ledger, Omission};
use crate::analysis::Access;
use crate::base::path_text::dirname;
use crate::base::{FileKind, HostPath};

/// A reason is for a listing, and a command can be long.
pub(crate) const MAX_REASON_CHARS: usize = 200;

/// What the model lacks of a file.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Owed {
    Nothing,
    /// Its text, or the reason for leaving that out.
    Text,
    /// Only word that it says the same as this other file.
    Pointer(HostPath),
}

/// Sets one call's search against a ledger.
pub(super) struct Bookkeeper<'a> {
    pub finder: Finder<'a>,
    pub ledger: &'a mut Ledger,
    /// What new records give as the reason.
    reason: String,
}

impl<'a> Bookkeeper<'a> {
    pub fn new(finder: Finder<'a>, ledger: &'a mut Ledger) -> Self {
        Self { finder, ledger, reason: String::new() }
    }

    pub fn visit(&mut self, touch: &Access) -> Vec<SourceId> {
        self.finder.visit(touch, self.ledger)
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn set_reason(&mut self, reason: &str) {
        self.reason = reason.chars().take(MAX_REASON_CHARS).collect();
    }

    /// A file that proves redundant is recorded as such.
    pub fn owed(&mut self, id: SourceId) -> Owed {
        use Omission::{Deferred, Ignored, OnlySearched, OtherRepository, Sample};
        if self.finder.is_settled(id) {
            return Owed::Nothing;
        }
        if self.finder.source(id).withheld.is_some() {
            return if self.last_status(id).is_none() { Owed::Text } else { Owed::Nothing };
        }
        match self.unchanged_status(id) {
            None
            | Some(
                FileStatus::Removed
                | FileStatus::Left
                | FileStatus::Named(Deferred | Sample | OtherRepository | OnlySearched),
            ) => {}
            Some(FileStatus::Named(Ignored))
                if self.finder.is_written(id) && self.finder.objection(id).is_none() => {}
            Some(_) => return Owed::Nothing,
        }
        // A file that changes is sent even if a twin has the new text: its old text has to be displaced.
        let has_changed = self.last_status(id).is_some_and(is_held);
        let twins = if has_changed { Vec::new() } else { self.ledger.with_digest(&self.digest(id), is_held) };
        // In another worktree, by another name, or generated into several formats.
        let place = dirname(&self.finder.source(id).relative);
        let is_same_file = twins.iter().any(|twin| dirname(&twin.relative) == place)
            || (self.finder.kind(id) == Kind::Rule && !twins.is_empty());
        let is_empty = !has_changed && self.finder.content(id).is_ok_and(|content| content.text.is_empty());
        if is_same_file || is_empty || self.finder.is_repeat(id) {
            self.record(id, FileStatus::Redundant);
            return Owed::Nothing;
        }
        twins.into_iter().next().map_or(Owed::Text, |twin| Owed::Pointer(twin.path))
    }

    /// Hosts do not load a file again when it changes, so the model may still have the old text.
    pub fn mark_loaded(&mut self, id: SourceId) {
        if !self.last_status(id).is_some_and(FileStatus::is_whole) {
            self.record(id, FileStatus::Seen);
        }
    }

    pub fn leave_to_host(&mut self, id: SourceId) {
        if !self.finder.is_settled(id) && self.last_status(id).is_none() {
            self.record(id, FileStatus::Left);
        }
    }

    pub fn record(&mut self, id: SourceId, status: FileStatus) {
        let (source, content) = (self.finder.source(id), self.finder.content(id).ok());
        self.ledger.record(FileRecord {
            path: HostPath::new(&source.file.path),
            scope: HostPath::new(&source.file.scope),
            status,
            why: self.reason.clone(),
            real: source.real.clone(),
            relative: source.relative.clone(),
            digest: self.digest(id),
            stamp: (!source.is_fresh()).then(|| source.stamp()),
            bytes: content.map(|content| content.text.len()),
            references: content.map_or_else(Vec::new, |content| content.references.clone()),
        });
    }

    /// The file's status in the ledger, unless it has changed since. Its stamp usually spares reading it.
    pub fn unchanged_status(&mut self, id: SourceId) -> Option<FileStatus> {
        let source = self.finder.source(id);
        let (record, stamp) = (self.ledger.record_of(&source.real)?, Some(source.stamp()));
        let status = record.status;
        if record.stamp != stamp {
            if record.digest != self.digest(id) {
                return None;
            }
            if !source.is_fresh() {
                self.ledger.record(FileRecord { stamp, ..record });
            }
        }
        Some(status)
    }

    pub fn last_status(&self, id: SourceId) -> Option<FileStatus> {
        Some(self.ledger.record_of(&self.finder.source(id).real)?.status)
    }

    /// The files of these scopes that the model has had, and that are no longer on the disk.
    pub fn removed(&self, scopes: &[HostPath]) -> Vec<FileRecord> {
        let view = self.finder.view;
        let is_gone = |record: &FileRecord| {
            let path = view.disk.dialect.absolute(record.path.as_str());
            path.is_some_and(|path| view.disk.kind(&path) == FileKind::Missing && !view.withholds(&path))
        };
        self.ledger.in_scopes(scopes, |record| record.status.is_whole() && is_gone(record))
    }

    /// The digest of the file's text. One that is not to be read is known by its stamp.
    fn digest(&self, id: SourceId) -> String {
        self.finder
            .content(id)
            .map_or_else(|_| self.finder.source(id).stamp(), |content| content.digest.clone())
    }
}

fn is_held(status: FileStatus) -> bool {
    status.is_whole() || status.is_unfinished()
}
