//! Counts by name, in bounded memory.

use std::collections::BTreeMap;

/// Room for some 25,000 ordinary paths.
const MAX_BYTES: usize = 4 << 20;
/// What an entry costs beyond its name.
const OVERHEAD: usize = 96;

#[derive(Debug, Default)]
pub(super) struct Tally<T> {
    entries: BTreeMap<String, T>,
    bytes: usize,
    /// A name was dropped because the tally was full.
    pub overflowed: bool,
}

impl<T: Default> Tally<T> {
    /// The entry for `name`, unless it is new and the tally is full.
    pub fn entry(&mut self, name: &str) -> Option<&mut T> {
        if !self.entries.contains_key(name) {
            let bytes = self.bytes + name.len() + OVERHEAD;
            if bytes > MAX_BYTES {
                self.overflowed = true;
                return None;
            }
            self.bytes = bytes;
            self.entries.insert(name.to_owned(), T::default());
        }
        self.entries.get_mut(name)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut T> {
        self.entries.get_mut(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }
}
