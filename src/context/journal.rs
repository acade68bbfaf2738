//! A ledger's file: JSON Lines, locked while in use, and only appended to.
//!
//! A writer that is killed leaves at worst a torn last line, which readers skip.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use etcetera::base_strategy::{BaseStrategy, Xdg};

use super::text::{digest, read_up_to};

const DIRECTORY: &str = "conversations";
/// The version is in the name, so that two releases never write to one file.
const SUFFIX: &str = ".v1.jsonl";
pub(super) const MAX_BYTES: u64 = 16 << 20;
/// A holder that has been stopped must not stop the agent too.
const LOCK_WAIT: Duration = Duration::from_secs(3);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: u32 = 30;

/// `$XDG_STATE_HOME/whither`. It may not exist yet.
pub(crate) fn state_dir() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.state_dir()?.join("whither"))
}

/// An open and locked file.
#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    ends_mid_line: bool,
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
            let bytes = if len > MAX_BYTES { Vec::new() } else { read_up_to(&file, len).ok()? };
            let ends_mid_line = bytes.last().is_some_and(|&last| last != b'\n');
            Some((Some(Self { file, ends_mid_line }), bytes))
        };
        locked().unwrap_or_else(|| (None, super::read_regular(&path, MAX_BYTES).unwrap_or_default()))
    }

    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        if std::mem::replace(&mut self.ends_mid_line, true) {
            self.file.write_all(b"\n")?;
        }
        self.file.write_all(lines)?;
        self.ends_mid_line = false;
        Ok(())
    }

    /// Starts the file again. It is not renamed into place, because others wait for this file's lock.
    pub fn replace(&mut self, lines: &[u8]) -> io::Result<()> {
        self.file.set_len(0)?;
        io::Seek::rewind(&mut self.file)?;
        self.ends_mid_line = false;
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

fn open_private(dir: &Path, path: &Path) -> io::Result<File> {
    let (mut options, mut builder) = (OpenOptions::new(), DirBuilder::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        options.mode(0o600);
        builder.mode(0o700);
    }
    options.read(true).write(true).create(true).truncate(false);
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            builder.recursive(true).create(dir)?;
            options.open(path)
        }
        opened => opened,
    }
}

/// Whether the file may be written. On a file system with no locks, a rare repeat beats constant ones.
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
