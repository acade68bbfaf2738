//! The text that a model still has, for telling what must be sent again.

use std::borrow::Cow;
use std::collections::HashSet;

use super::event::MAX_NAME_BYTES;

const MAX_LINES: usize = 500_000;
/// The files that are looked for in one history.
pub(crate) const MAX_FILES: usize = 200;

/// Lines are compared one by one, because a file may have come in parts, and hosts add their own.
#[derive(Default)]
pub(crate) struct History {
    lines: HashSet<String>,
    /// The model may have more than this.
    pub is_partial: bool,
    /// Files that the host says it has put there.
    pub files: Vec<String>,
}

impl History {
    pub fn of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut history = Self::default();
        history.add(texts);
        history
    }

    pub fn add(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        for text in texts {
            let room = MAX_LINES - self.lines.len();
            self.lines.extend(text.as_ref().lines().take(room).map(|line| plain(line).into_owned()));
        }
        self.is_partial |= self.lines.len() == MAX_LINES;
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn holds(&self, text: &str) -> bool {
        text.lines().map(plain).all(|line| line.is_empty() || self.lines.contains(&*line))
    }

    /// What stands between `open` and `close`, on each line that has both.
    pub fn between<'a>(&'a self, open: &'a str, close: char) -> Vec<&'a str> {
        let found = self.lines.iter().filter_map(|line| Some(line.split_once(open)?.1.split_once(close)?.0));
        let mut found: Vec<_> = found.collect();
        found.retain(|name| name.len() <= MAX_NAME_BYTES);
        found.sort_unstable();
        found.dedup();
        found.truncate(MAX_FILES);
        found
    }
}

/// A line as it is compared. Some hosts escape the angle brackets in what a hook adds.
fn plain(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    if line.contains('&') { line.replace("&lt;", "<").replace("&gt;", ">").into() } else { line.into() }
}
