//! Which of the files found a conversation has yet to be given.

use super::discovery::{Finder, HostFiles, SourceId};
use super::{Discovery, FileRecord, FileStatus, Ledger, Named, Omission, ProjectView};
use crate::base::path_text::dirname;
use crate::base::{HostPath, ShellPath};

/// A reason is for a listing, and a command can be long.
pub(crate) const MAX_REASON_CHARS: usize = 200;

impl ProjectView<'_> {
    /// The files for `paths` that `ledger` lacks, which it then holds.
    pub fn claim(self, paths: impl Iterator<Item = ShellPath>, ledger: &mut Ledger) -> Discovery {
        let mut books = Bookkeeper::new(self, None, ledger);
        let mut discovery = Discovery::default();
        for path in paths {
            books.set_reason(self.disk.dialect.export(&path).as_str());
            for id in books.finder.visit(&path) {
                if !books.is_owed(id) {
                    continue;
                }
                let source = books.finder.source(id);
                let (file, withheld) = (source.file.clone(), source.withheld);
                books.record(id, withheld.map_or(FileStatus::Sent, FileStatus::Named));
                match withheld {
                    Some(why) => discovery.named.push(Named { file, why }),
                    None => discovery.files.push(file),
                }
            }
        }
        discovery
    }

    /// Records files that the host gives the model. Those that would never be sent are passed over.
    pub fn mark_loaded(self, paths: impl IntoIterator<Item = ShellPath>, why: &str, ledger: &mut Ledger) {
        let mut books = Bookkeeper::new(self, None, ledger);
        books.set_reason(why);
        for path in paths {
            let Some(id) = books.finder.single(&path) else { continue };
            // Hosts do not load a file again when it changes, so the model may still have the old text.
            if !books.last_status(id).is_some_and(FileStatus::is_whole) {
                books.record(id, FileStatus::Seen);
            }
        }
    }
}

/// Sets one call's search against a ledger.
pub(super) struct Bookkeeper<'a> {
    pub finder: Finder<'a>,
    pub ledger: &'a mut Ledger,
    /// What new records give as the reason.
    reason: String,
}

impl<'a> Bookkeeper<'a> {
    pub fn new(view: ProjectView<'a>, host_files: Option<HostFiles<'a>>, ledger: &'a mut Ledger) -> Self {
        Self { finder: Finder::new(view, host_files), ledger, reason: String::new() }
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn set_reason(&mut self, reason: &str) {
        self.reason = reason.chars().take(MAX_REASON_CHARS).collect();
    }

    /// Whether the file has to be sent or named. One that proves redundant is recorded as such.
    pub fn is_owed(&mut self, id: SourceId) -> bool {
        if self.finder.source(id).withheld.is_some() {
            return self.last_status(id).is_none();
        }
        match self.unchanged_status(id) {
            None
            | Some(FileStatus::Named(Omission::Deferred | Omission::Sample | Omission::OtherRepository)) => {}
            Some(_) => return false,
        }
        // A file that changes is sent even if a twin has the new text: its old text has to be displaced.
        let has_changed = self.last_status(id).is_some_and(is_held);
        let is_redundant = self.finder.is_repeat(id) || (!has_changed && self.has_twin(id));
        if is_redundant {
            self.record(id, FileStatus::Redundant);
        }
        !is_redundant
    }

    pub fn mark_seen(&mut self, id: SourceId) {
        if !self.unchanged_status(id).is_some_and(FileStatus::is_whole) {
            self.record(id, FileStatus::Seen);
        }
    }

    pub fn record(&mut self, id: SourceId, status: FileStatus) {
        let source = self.finder.source(id);
        self.ledger.record(FileRecord {
            path: HostPath::new(&source.file.path),
            scope: HostPath::new(&source.file.scope),
            status,
            why: self.reason.clone(),
            real: source.real.clone(),
            relative: source.relative.clone(),
            digest: self.digest(id),
            stamp: (!source.is_fresh()).then(|| source.stamp()),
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

    fn last_status(&self, id: SourceId) -> Option<FileStatus> {
        Some(self.ledger.record_of(&self.finder.source(id).real)?.status)
    }

    /// The digest of the file's text. One that is not to be read is known by its stamp.
    fn digest(&self, id: SourceId) -> String {
        self.finder
            .content(id)
            .map_or_else(|_| self.finder.source(id).stamp(), |content| content.digest.clone())
    }

    /// Whether the model has the same text from the same place: in another worktree, or by another name.
    fn has_twin(&self, id: SourceId) -> bool {
        let place = dirname(&self.finder.source(id).relative);
        let is_twin = |record: &FileRecord| is_held(record.status) && dirname(&record.relative) == place;
        self.ledger.has_with_digest(&self.digest(id), is_twin)
    }
}

fn is_held(status: FileStatus) -> bool {
    status.is_whole() || status.is_unfinished()
}
