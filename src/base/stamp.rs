//! A stamp is a digest of a file's metadata. Any write changes it, so an unchanged file need not be read.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::hash::BuildHasher;
use std::time::{Duration, SystemTime};

use super::text::digest;

/// The stamp that a ledger stores for an instruction file.
pub(crate) fn of(metadata: &Metadata) -> String {
    digest(format!("{} {:?} {:?}", metadata.len(), modified(metadata), identity(metadata)).as_bytes())
}

/// The stamp of a directory's entry, as a number.
pub(super) fn of_entry(name: &OsStr, metadata: &Metadata) -> u64 {
    fnv::FnvBuildHasher::default().hash_one((name, metadata.len(), modified(metadata), identity(metadata)))
}

/// Whether a file was written so lately that another write could fall in the same tick of the clock.
pub(crate) fn is_fresh(metadata: &Metadata) -> bool {
    let Ok(time) = metadata.modified() else { return true };
    time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < tick(metadata)
}

/// Whether a file may have been written at or after `time`.
pub(super) fn is_since(metadata: &Metadata, time: SystemTime) -> bool {
    metadata.modified().is_ok_and(|written| time.duration_since(written).unwrap_or_default() < tick(metadata))
}

/// How far a file's date may lag behind the clock.
fn tick(metadata: &Metadata) -> Duration {
    let whole_seconds = modified(metadata).is_some_and(|since| since.subsec_nanos() == 0);
    Duration::from_millis(if whole_seconds { 2000 } else { 20 })
}

fn modified(metadata: &Metadata) -> Option<Duration> {
    metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> (u64, i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> Option<SystemTime> {
    metadata.created().ok()
}
