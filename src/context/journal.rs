//! A ledger's file: JSON Lines, locked while in use, and only appended to.
//!
//! A writer that is killed leaves at worst a torn last line, which readers skip.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::base::read_regular;
use crate::base::text::digest;

const DIRECTORY: &str = "conversations";
/// The version is in the name, so that two releases never write to one file.
const SUFFIX: &str = ".v1.jsonl";
pub(super) const MAX_BYTES: u64 = 16 << 20;
/// A holder that has been stopped must not stop the agent too.
const LOCK_WAIT: Duration = Duration::from_secs(3);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;

/// An open and locked file.
#[derive(Debug)]
pub(super) struct Journal {
    file: File,
}

impl Journal {
    /// The file for `key`, if it can be locked and written, and what it holds, if it can be read.
    pub fn open(state_dir: &Path, key: &str) -> (Option<Self>, Vec<u8>) {
        let dir = state_dir.join(DIRECTORY);
        let path = dir.join(digest(key.as_bytes()) + SUFFIX);
        let locked = || {
            let file = open_private(&dir, &path).ok().filter(lock)?;
            let len = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
            if len == 0 {
                prune(&dir);
            }
            let len = if len > MAX_BYTES { 0 } else { len };
            let mut bytes = Vec::with_capacity(len as usize);
            (&file).take(len).read_to_end(&mut bytes).ok()?;
            Some((Some(Self { file }), bytes))
        };
        locked().unwrap_or_else(|| (None, read_regular(&path, MAX_BYTES).unwrap_or_default()))
    }

    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.write_all(lines)
    }

    /// Starts the file again. It is not renamed into place, because others wait for this file's lock.
    pub fn replace(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.set_len(0)?;
        io::Seek::rewind(&mut self.file)?;
        self.append(lines)
    }
}

/// Every ledger's file, with the time of its last change.
pub(super) fn list(state_dir: &Path) -> Vec<(SystemTime, PathBuf)> {
    dated(&state_dir.join(DIRECTORY)).filter(|(_, path)| path.to_string_lossy().ends_with(SUFFIX)).collect()
}

fn dated(dir: &Path) -> impl Iterator<Item = (SystemTime, PathBuf)> + use<> {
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

fn open_private(dir: &Path, path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false);
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_dir(dir)?;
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

/// Removes old ledgers of any version, at most once a day.
fn prune(dir: &Path) {
    let older = |time: SystemTime, age| time.elapsed().is_ok_and(|elapsed| elapsed > age);
    let mark = dir.join("pruned");
    if fs::metadata(&mark).and_then(|mark| mark.modified()).is_ok_and(|time| !older(time, DAY)) {
        return;
    }
    // Failing to prune costs only a little disk.
    let _ = open_private(dir, &mark).and_then(|mark| mark.set_modified(SystemTime::now()));
    for (modified, path) in dated(dir) {
        if older(modified, DAY * KEPT_DAYS) && path.extension().is_some_and(|it| it == "jsonl") {
            let _ = fs::remove_file(path);
        }
    }
}
