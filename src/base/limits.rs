//! The bounds on one analysis. Past any of them the answer is unknown.

/// Bytes in a command.
pub(crate) const COMMAND_BYTES: usize = 1 << 20;
/// Commands and keywords in one script.
pub(crate) const TOKENS: usize = 30_000;
/// Levels of nested syntax, and of calls and nested scripts while it is followed.
pub(crate) const DEPTH: usize = 64;
/// Distinct shell states followed at once, before the nearest are merged.
pub(crate) const STATES: usize = 128;
/// Directories listed for one segment.
pub(crate) const DIRS: usize = 256;
/// Turns of a `while` loop followed one by one, before what changes in it is forgotten.
pub(crate) const TURNS: usize = 48;
/// Words that one word expands to, by braces or a glob.
pub(crate) const FIELDS: usize = 1024;
/// Bytes in the value of a word or a variable.
pub(crate) const VALUE_BYTES: usize = 1 << 18;
/// Bytes in a path, as on Linux.
pub(crate) const PATH_BYTES: usize = 4095;
/// Symbolic links followed in one path, as on Linux.
pub(crate) const LINKS: usize = 40;
/// Directory entries that globs may read, in all.
pub(crate) const GLOB_ENTRIES: usize = 20_000;
/// Bytes in a sourced file or a workspace manifest.
pub(crate) const FILE_BYTES: u64 = 1 << 18;
/// Units of work, each about as costly as following one word on one path.
pub(crate) const STEPS: usize = 400_000;
