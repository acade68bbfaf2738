//! Which of the files found a conversation has yet to be given.

use super::finder::{Finder, Kind, SourceId};
use super::records::FileUsage;
use super::{FileRecord, FileStatus, Ledger, Omission};
use crate::analysis::Touch;
use crate::api::Via;
use crate::base::path_text::dirname;
use crate::base::{FileKind, HostPath, RealPath};

/// What the model has yet to be told of a file.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Due {
    Nothing,
    /// Its text, or the reason for leaving that out.
    Text,
    /// Only that it says the same as this other file.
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

    pub fn visit(&mut self, touch: &Touch) -> Vec<SourceId> {
        self.finder.visit(touch, self.ledger)
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn set_reason(&mut self, reason: &str) {
        reason.clone_into(&mut self.reason);
    }

    /// Gives a touch as the reason.
    pub fn set_reason_to(&mut self, touch: &Touch) {
        let view = self.finder.view;
        let in_full = view.disk.dialect.export(&touch.path);
        let from_root = touch.path.below(&view.project.root.spelled).filter(|path| !path.is_empty());
        let deed = match touch.via {
            Via::Cwd => "a command in",
            Via::Cd => "a cd to",
            Via::Read => "a read of",
            Via::Write => "a write to",
            Via::Flag | Via::Path => "a use of",
        };
        self.reason = format!("{deed} {}", from_root.unwrap_or(in_full.as_str()));
    }

    /// A file that proves redundant is recorded as such.
    pub fn due(&mut self, id: SourceId) -> Due {
        use Omission::{Deferred, Ignored, LeftToHost, OnlySearched, OtherRepository, Sample};
        if self.finder.is_settled(id) {
            return Due::Nothing;
        }
        if self.finder.source(id).withheld.is_some() {
            return if self.last_status(id).is_none() { Due::Text } else { Due::Nothing };
        }
        match self.unchanged_status(id) {
            None
            | Some(
                FileStatus::Removed
                | FileStatus::Left
                | FileStatus::Awaited
                | FileStatus::Named(Deferred | Sample | OtherRepository | OnlySearched | LeftToHost),
            ) => {}
            Some(FileStatus::Named(Ignored))
                if self.finder.is_written(id) && self.finder.objection(id).is_none() => {}
            Some(_) => return Due::Nothing,
        }
        // A file that changes is sent even if a twin has the new text: its old text has to be displaced.
        let has_changed = self.last_status(id).is_some_and(FileStatus::is_held);
        let twins = if has_changed { Vec::new() } else { self.twins(id) };
        let is_same_file = twins.iter().any(|twin| self.is_covered_by(id, twin));
        let is_empty = !has_changed && self.finder.content(id).is_ok_and(|content| content.text.is_empty());
        if is_same_file || is_empty || self.finder.is_repeat(id) {
            self.record(id, FileStatus::Redundant);
            return Due::Nothing;
        }
        twins.into_iter().next().map_or(Due::Text, |twin| Due::Pointer(twin.path))
    }

    /// The files with the same text that the model has.
    fn twins(&self, id: SourceId) -> Vec<FileRecord> {
        let digest = self.digest(id);
        self.ledger.records_where(|record| record.digest == digest && record.status.is_held())
    }

    /// Whether a twin already applies wherever this file does. That may be the same file in another worktree
    /// or under another name, or path instructions that were generated in several formats.
    pub fn is_covered(&self, id: SourceId) -> bool {
        self.twins(id).iter().any(|twin| self.is_covered_by(id, twin))
    }

    fn is_covered_by(&self, id: SourceId, twin: &FileRecord) -> bool {
        let source = self.finder.source(id);
        let has_same_globs = twin.globs == self.globs(id);
        if self.finder.kind(id) != Kind::PathInstructions {
            return has_same_globs && dirname(&twin.relative) == dirname(&source.relative);
        }
        let locate = |scope: &str| self.finder.view.disk.dialect.absolute(scope);
        let (Some(scope), Some(twins_scope)) = (locate(&source.file.scope), locate(twin.scope.as_str()))
        else {
            return false;
        };
        if twin.globs.is_empty() && scope.is_in(&twins_scope) {
            return true;
        }
        has_same_globs && (scope == twins_scope || twin.relative == source.relative)
    }

    pub fn globs(&self, id: SourceId) -> &[String] {
        self.finder.content(id).map_or(&[], |content| &content.globs)
    }

    /// Hosts do not load a file again when it changes, so the model may still have the old text.
    /// Returns the file if the model had it from whither, or from a call's output.
    pub fn mark_loaded(&mut self, id: SourceId) -> Option<RealPath> {
        let status = self.last_status(id);
        if !status.is_some_and(FileStatus::is_whole) {
            self.record(id, FileStatus::Seen);
        }
        match status? {
            FileStatus::Sent | FileStatus::Printed | FileStatus::Sending(1..) => {
                Some(self.finder.source(id).real.clone())
            }
            _ => None,
        }
    }

    pub fn usage(&self, id: SourceId) -> FileUsage {
        self.ledger.record_of(&self.finder.source(id).real).map(|record| record.usage).unwrap_or_default()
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
            stamp: if source.is_fresh() { None } else { Some(source.stamp()) },
            bytes: content.map(|content| content.text.len()),
            references: content.map_or_else(Vec::new, |content| content.references.clone()),
            globs: self.globs(id).to_vec(),
            usage: self.usage(id),
        });
    }

    /// The file's status in the ledger, unless it has changed since. Its stamp usually spares reading it.
    pub fn unchanged_status(&mut self, id: SourceId) -> Option<FileStatus> {
        let source = self.finder.source(id);
        let (record, stamp) = (self.ledger.record_of(&source.real)?, Some(source.stamp()));
        let status = record.status;
        if record.stamp != stamp {
            if record.digest != self.digest(id) || record.globs != self.globs(id) {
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
        self.ledger.records_where(|it| it.status.is_whole() && scopes.contains(&it.scope) && is_gone(it))
    }

    /// The digest of the file's text. One that is not to be read is known by its stamp.
    fn digest(&self, id: SourceId) -> String {
        self.finder
            .content(id)
            .map_or_else(|_| self.finder.source(id).stamp(), |content| content.digest.clone())
    }
}
