//! A ledger's file, which is locked while it is in use. The file of a `tally` is opened and locked in the same way.
//!
//! A writer that is killed leaves at worst a torn line, which readers skip.

pub(super) mod tally;

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::pruning;
use crate::base::read_regular;
use crate::base::text::digest;

pub(super) const DIRECTORY: &str = "conversations";
/// The version is in the name, so that two releases never write to one file.
const SUFFIX: &str = ".v1.jsonl";
pub(super) const MAX_BYTES: u64 = 16 << 20;
/// A holder that has been stopped must not stop the agent too.
const LOCK_WAIT: Duration = Duration::from_millis(300);

/// An open and locked file.
#[derive(Debug)]
pub(super) struct LedgerFile {
    file: File,
    /// The state directory, if this file is new. Each new conversation removes a few old ledgers.
    dir_to_prune: Option<PathBuf>,
}

impl LedgerFile {
    /// The file for `key`, if it can be locked and written, and what it holds, if it can be read.
    pub fn open(state_dir: &Path, key: &str) -> (Option<Self>, Vec<u8>) {
        let path = path_of(state_dir, key);
        let locked = || {
            let file = open_private(&path).ok().filter(lock)?;
            let len = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
            let dir_to_prune = if len == 0 { Some(state_dir.to_owned()) } else { None };
            let len = if len > MAX_BYTES { 0 } else { len };
            let mut bytes = Vec::with_capacity(len as usize);
            (&file).take(len).read_to_end(&mut bytes).ok()?;
            Some((Some(Self { file, dir_to_prune }), bytes))
        };
        locked().unwrap_or_else(|| (None, read(state_dir, key)))
    }

    /// Whether the file can grow by this much. It cannot on a full disk.
    pub fn can_grow_by(&mut self, bytes: usize) -> bool {
        let mut try_out = || {
            let end = self.file.seek(SeekFrom::End(0))?;
            let written = self.file.write_all(&vec![b'\n'; bytes]);
            self.file.set_len(end).and(written)
        };
        try_out().is_ok()
    }

    /// Writes over the file. A new one is not renamed into place, because others wait for this file's lock.
    pub fn replace(&mut self, lines: &[u8]) -> io::Result<()> {
        // The length is set first, so that no old line is left after the new ones.
        self.file.set_len(lines.len() as u64)?;
        self.file.rewind()?;
        self.file.write_all(lines)
    }
}

impl Drop for LedgerFile {
    /// By now the reply has gone out, and nobody need wait for the lock meanwhile.
    fn drop(&mut self) {
        if let Some(state_dir) = &self.dir_to_prune {
            let _ = self.file.unlock();
            pruning::prune(state_dir);
        }
    }
}

fn path_of(state_dir: &Path, key: &str) -> PathBuf {
    state_dir.join(DIRECTORY).join(digest(key.as_bytes()) + SUFFIX)
}

/// What the file for `key` holds, whoever has its lock.
pub(super) fn read(state_dir: &Path, key: &str) -> Vec<u8> {
    read_regular(&path_of(state_dir, key), MAX_BYTES).unwrap_or_default()
}

pub(super) fn is_locked(state_dir: &Path, key: &str) -> bool {
    // Opened only for reading, a FIFO would hang.
    let file = OpenOptions::new().read(true).write(true).open(path_of(state_dir, key));
    file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Every ledger's file, with the time of its last change.
pub(super) fn list(state_dir: &Path) -> Vec<(SystemTime, PathBuf)> {
    dated(&state_dir.join(DIRECTORY)).filter(|(_, path)| path.to_string_lossy().ends_with(SUFFIX)).collect()
}

pub(super) fn dated(dir: &Path) -> impl Iterator<Item = (SystemTime, PathBuf)> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
}

/// Makes a directory, and those above it, that only this user can enter.
pub(crate) fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

/// These make a missing file, which only this user can read. They also read, so that a FIFO cannot hang.
fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false);
    options
}

pub(super) fn open_private(path: &Path) -> io::Result<File> {
    let options = private_options();
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_dir(path.parent().unwrap_or(path))?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Whether the file may be written. Where the file system has no locks it may: a race then only repeats a file.
fn lock(file: &File) -> bool {
    let mut waiting_since = None;
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        let waited = waiting_since.get_or_insert_with(Instant::now).elapsed();
        if waited > LOCK_WAIT {
            return false;
        }
        std::thread::sleep((waited / 4).clamp(Duration::from_micros(100), Duration::from_millis(10)));
    }
    true
}
