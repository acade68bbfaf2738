//! Why a request could not be answered.

/// A request that cannot be answered. A command that is merely hard gets an unknown answer instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The starting directory or the project root is not absolute.
    #[error("{0:?} is not an absolute path; give the whole path")]
    RelativeDir(String),
    /// The starting directory or the project root is not a directory on this disk.
    #[error("{0:?} is not a directory here (for a command from another machine, use --no-fs)")]
    MissingDir(String),
    /// No shell can be handed a command that holds a NUL.
    #[error("the command holds a NUL byte at offset {0}, which no shell can run")]
    Nul(usize),
    /// A configuration file is unreadable or holds a mistake.
    #[error("{0}")]
    Config(String),
    /// An event lacks something that it needs, or holds too much.
    #[error("{0}")]
    Event(String),
}
