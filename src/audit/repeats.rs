//! A fork or a checkpoint copies its conversation's calls. Each is to be counted once.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};

/// About 20 MB. Later calls are not remembered, and so are counted each time.
const MAX_MARKS: usize = 900_000;

#[derive(Default)]
pub(super) struct Repeats {
    marks: HashSet<u64>,
}

impl Repeats {
    /// Whether this is met for the first time.
    pub fn is_new(&mut self, thing: impl Hash) -> bool {
        let mark = self.marks.hasher().hash_one(thing);
        if self.marks.len() < MAX_MARKS { self.marks.insert(mark) } else { !self.marks.contains(&mark) }
    }
}
