//! A running conversation's log, read for what the model still has.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;

use super::log::LogLine;
use crate::base::text::line_around;
use crate::session::History;

/// How much of a transcript's end is read.
const MAX_BYTES: u64 = 32 << 20;

/// One long line can hold a needle many times.
const MAX_TRIES: usize = 32;

/// Shows `each` the lines of a transcript in order, for it to add to `history`.
pub(super) fn read(
    path: &Path,
    history: &mut History,
    mut each: impl FnMut(&mut History, &LogLine),
) -> io::Result<()> {
    let bytes = read_end(path)?;
    history.is_partial |= bytes.len() as u64 == MAX_BYTES;
    for line in String::from_utf8_lossy(&bytes).lines().filter_map(LogLine::parse) {
        each(history, &line);
    }
    Ok(())
}

/// What `pick` makes of the last line that holds `needle`, and that it makes anything of.
pub(super) fn find_last<T>(path: &Path, needle: &str, pick: impl Fn(&LogLine) -> Option<T>) -> Option<T> {
    let bytes = read_end(path).ok()?;
    let mut lines =
        memmem::rfind_iter(&bytes, needle).take(MAX_TRIES).map(|found| line_around(&bytes, found));
    lines.find_map(|line| pick(&LogLine::parse(str::from_utf8(line).ok()?)?))
}

fn read_end(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(MAX_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
