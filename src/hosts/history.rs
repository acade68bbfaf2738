//! The text that a model still has, for telling what must be sent again.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;

use super::json::strings;

/// How much of a transcript's end is read.
const MAX_TRANSCRIPT_BYTES: u64 = 32 << 20;
const MAX_LINES: usize = 500_000;
/// The files that are looked for in one history.
pub(super) const MAX_FILES: usize = 200;

/// Lines are compared one by one, because a file may have come in parts, and hosts add their own.
#[derive(Default)]
pub(super) struct History {
    lines: HashSet<String>,
    /// The model may have more than this.
    pub partial: bool,
}

/// One line of a host's transcript.
#[derive(Deserialize)]
pub(super) struct Record {
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: Option<String>,
    pub ordinal: Option<u64>,
}

impl History {
    pub fn of(json: &str) -> Self {
        let mut history = Self::default();
        history.add(json);
        history
    }

    /// Adds the strings of a JSON text.
    pub fn add(&mut self, json: &str) {
        for text in strings(json) {
            let room = MAX_LINES - self.lines.len();
            self.lines.extend(text.lines().take(room).map(|line| line.trim().to_owned()));
        }
        self.partial |= self.lines.len() == MAX_LINES;
    }

    /// Shows `each` the records of a transcript, in order.
    pub fn read(&mut self, path: &Path, mut each: impl FnMut(&mut Self, Record, &str)) -> io::Result<()> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut file = File::open(path)?;
        self.partial |= file.seek(SeekFrom::Start(metadata.len().saturating_sub(MAX_TRANSCRIPT_BYTES)))? > 0;
        let mut bytes = Vec::new();
        file.take(MAX_TRANSCRIPT_BYTES).read_to_end(&mut bytes)?;
        for line in String::from_utf8_lossy(&bytes).lines().filter(|line| line.starts_with('{')) {
            if let Ok(record) = serde_json::from_str(line) {
                each(self, record, line);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn holds(&self, text: &str) -> bool {
        text.lines().map(str::trim).all(|line| line.is_empty() || self.lines.contains(line))
    }

    /// What stands between `open` and `close`, on each line that has both.
    pub fn between<'a>(&'a self, open: &'a str, close: char) -> Vec<&'a str> {
        let found = self.lines.iter().filter_map(|line| Some(line.split_once(open)?.1.split_once(close)?.0));
        let mut found: Vec<_> = found.collect();
        found.retain(|name| name.len() <= super::MAX_PATH_BYTES);
        found.sort_unstable();
        found.dedup();
        found.truncate(MAX_FILES);
        found
    }
}
