//! The instructions under which the model has written lately. They outlast the loss of its history.

use super::Ledger;
use crate::base::RealPath;
use crate::context::records::{FileRecord, FileStatus, FileUsage};

/// Files stay in use until the model has begun to write under so many other sets of them.
const RECENT: u32 = 4;
/// What is sent again after a loss. With its wrappers, this fits in one reply of any host.
const MAX_BYTES: usize = 8000;

impl Ledger {
    /// Notes the files that apply to a call's writes. Those that are in use already cost no write of the ledger.
    pub(in crate::context) fn note_written(&mut self, files: &[&RealPath]) {
        let latest = self.latest_write();
        let mut records = files.iter().filter_map(|file| self.record_of(file));
        if records.any(|record| !is_in_use(&record, latest)) {
            for file in files {
                self.change_usage(file, |usage| usage.written = latest + 1);
            }
        }
    }

    /// Forgets the files that the model no longer has. Those in use wait to be sent with the next reply, the
    /// latest first, as far as they fit.
    pub(crate) fn lose(&mut self, is_kept: impl Fn(&FileRecord) -> bool) {
        let latest = self.latest_write();
        let mut in_use = self.records_where(|record| record.status.is_held() && is_in_use(record, latest));
        in_use.sort_by_key(|record| std::cmp::Reverse(record.usage.written));
        self.retain(is_kept);
        let mut bytes_left = MAX_BYTES;
        for record in in_use {
            if self.record_of(&record.real).is_none()
                && let Some(rest) = record.bytes.and_then(|bytes| bytes_left.checked_sub(bytes))
            {
                bytes_left = rest;
                let why = "in use when the history was replaced".into();
                let usage = FileUsage { written: record.usage.written, ..FileUsage::default() };
                self.record(FileRecord { status: FileStatus::Sending(0), why, usage, ..record });
            }
        }
    }

    fn latest_write(&self) -> u32 {
        self.records().iter().map(|record| record.usage.written).max().unwrap_or(0)
    }
}

fn is_in_use(record: &FileRecord, latest: u32) -> bool {
    record.usage.written > latest.saturating_sub(RECENT)
}
