//! A running conversation's log, read for what the model still has.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::log::LogLine;
use crate::session::History;

/// How much of a transcript's end is read.
const MAX_BYTES: u64 = 32 << 20;

/// Shows `each` the lines of a transcript in order, for it to add to `history`.
pub(super) fn read(
    path: &Path,
    history: &mut History,
    mut each: impl FnMut(&mut History, &LogLine),
) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut file = File::open(path)?;
    history.is_partial |= file.seek(SeekFrom::Start(metadata.len().saturating_sub(MAX_BYTES)))? > 0;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    for line in String::from_utf8_lossy(&bytes).lines().filter_map(LogLine::parse) {
        each(history, &line);
    }
    Ok(())
}
