//! The file of a project's tally. Hooks append lines to it, and now and then one of them condenses those.

use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use super::{dated, lock, open_private, private_options};
use crate::base::read_regular;
use crate::base::text::digest;

pub(in crate::context) const DIRECTORY: &str = "tallies";
/// The version is in the name, so that two releases never write to one file.
const SUFFIX: &str = ".v1.jsonl";
/// Only a file that could not be condensed for a long time is larger than this.
const MAX_READ_BYTES: u64 = 64 << 20;

pub(crate) struct TallyFile(PathBuf);

impl TallyFile {
    /// A file is condensed when it has grown past this.
    pub const MAX_BYTES: usize = 1 << 20;

    pub fn of(state_dir: &Path, project: &str) -> Self {
        Self(state_dir.join(DIRECTORY).join(digest(project.as_bytes()) + SUFFIX))
    }

    pub fn all(state_dir: &Path) -> impl Iterator<Item = Self> + use<> {
        let paths = dated(&state_dir.join(DIRECTORY)).map(|(_, path)| path);
        paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX)).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A file that is not there has no lines.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        match read_regular(&self.0, MAX_READ_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    /// Adds a line. If the file is then too large, `condense` gives the lines that replace all of its own.
    pub fn append(&self, line: &[u8], condense: impl FnOnce(&[u8]) -> Vec<u8>) -> io::Result<()> {
        // The lock is held only for moments. If its holder is stuck, the line is added all the same.
        let held = self.lock();
        let mut file = private_options().append(true).open(&self.0)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        // The break comes first, so that a line which a full disk has torn spoils no other.
        file.write_all(&[b"\n", line].concat())?;
        if held.is_none() || file.stream_position()? <= Self::MAX_BYTES as u64 {
            return Ok(());
        }
        let lines = self.read()?;
        // Condensing takes a while, and other hooks must not wait for it.
        drop((file, held));
        self.replace_start(&lines, &condense(&lines))
    }

    /// Keeps the lines that have been added after `old`. Does nothing if another hook has replaced that first.
    fn replace_start(&self, old: &[u8], new: &[u8]) -> io::Result<()> {
        let mut successor = tempfile::NamedTempFile::new_in(self.0.parent().unwrap_or(&self.0))?;
        successor.write_all(new)?;
        if let Some(_held) = self.lock()
            && let Some(added) = self.read()?.strip_prefix(old)
        {
            successor.write_all(added)?;
            successor.persist(&self.0)?;
        }
        Ok(())
    }

    /// The lock is on another file, because condensing replaces this one.
    fn lock(&self) -> Option<File> {
        open_private(&self.0.with_file_name("lock")).ok().filter(lock)
    }
}
