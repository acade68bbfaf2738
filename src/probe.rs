//! Makes a command report, out of band, the directories that analysis could not resolve.

use crate::{Answer, Error, Request};

/// A command to run in place of the original, which appends its records to the file `out`.
pub fn wrap(request: &Request, _out: &str) -> Result<String, Error> {
    Ok(request.command.clone())
}

/// One report from a probed command.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// A segment ran in `dir`.
    #[non_exhaustive]
    At {
        /// The segment's first byte.
        offset: Option<usize>,
        /// The directory.
        dir: String,
    },
    /// The shell ended in `dir`.
    #[non_exhaustive]
    End {
        /// The directory.
        dir: String,
    },
}

/// The whole records in the content of a probe's file.
pub fn read(_content: &[u8]) -> Vec<Record> {
    Vec::new()
}

/// Fills in `end`, `segments`, `load` and `touches` from what was observed.
pub(crate) fn fill(_answer: &mut Answer, _records: &[Record]) {}
