//! The disk as a command sees it: the real one, under an overlay of the command's own changes.

mod real;

pub(crate) use real::RealDisk;

use std::rc::Rc;

/// All the I/O that analysis does. States are absolute, in the shell's form, and hold no links.
pub(crate) trait Disk {
    /// What is at `path`, without following a link there.
    fn entry(&self, path: &str) -> Entry;
    /// The names in a directory. `None` if they are more than `most`, or cannot all be read.
    fn list(&self, dir: &str, most: usize) -> Option<Vec<String>>;
    /// The text of a regular file of modest size.
    fn read(&self, path: &str) -> Option<String>;
    fn can_enter(&self, dir: &str) -> bool;
    /// The test `-r`, `-w`, `-x` or `-s`, where the result is the same for any user.
    fn test(&self, path: &str, operator: &str) -> Option<bool>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Entry {
    Dir,
    File,
    /// A device, a socket or a pipe.
    Special,
    Link(Rc<str>),
    Missing,
    Unknown,
}

/// Where a path leads.
#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub entry: Entry,
    /// The path with its links resolved. It means nothing where the entry is unknown.
    pub path: String,
    /// False where a program may have made what is missing, or removed what is there.
    pub firm: bool,
}

impl Found {
    pub fn unknown() -> Self {
        Self { entry: Entry::Unknown, path: String::new(), firm: false }
    }

    /// Whether it is a directory, if that is certain.
    pub fn is_dir(&self) -> Option<bool> {
        self.firm.then_some(self.entry == Entry::Dir)
    }

    pub fn is_missing(&self) -> bool {
        self.firm && self.entry == Entry::Missing
    }

    pub fn exists(&self) -> bool {
        !matches!(self.entry, Entry::Missing | Entry::Unknown)
    }
}
