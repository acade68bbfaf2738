//! What a program was given and may not find.

use crate::base::{ShellPath, Span};
use crate::programs::{FilterReader, Runner};

/// A relative path or a task that may not be where its program runs.
#[derive(Debug)]
pub(crate) struct Miss {
    pub command: Span,
    /// Where the program runs.
    pub base: ShellPath,
    /// `base` is the shell's own directory, and not one that a flag names.
    pub is_shells_dir: bool,
    pub sought: Sought,
    pub matching: Matching,
    /// It names the program to run, which without a slash would be looked for on PATH.
    pub is_program: bool,
    /// No earlier program may have made it.
    pub is_firm: bool,
    /// A test or an `||` expects the command to fail.
    pub guarded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sought {
    /// A path that must be there.
    Path,
    /// A word that may be something else, or a path to remove, which may well be gone.
    Perhaps,
    /// A file to make, whose directory is missing.
    NewFile,
    /// A directory to make, with those on the way.
    NewDir,
    Task(Runner),
    /// A filter of workspace members.
    Filter(FilterReader),
    /// Git's `REV:path`.
    Blob,
    /// A package's name in the place of its directory. Only the rule can tell that from a `Path`.
    Package,
}

/// What a path is matched against. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matching {
    Disk,
    /// Git's index, and the names of its branches and tags.
    Index,
    /// Any commit. It is also no failure that nothing matches, as for `git diff --`.
    History,
}

/// A word of a program's that names nothing on the disk. Unlike a [`Miss`], it need not be a mistake.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Absence {
    pub command: Span,
    /// Where the program runs.
    pub base: ShellPath,
    pub text: String,
    pub need: Need,
    /// The program does not complain of a path that is missing, as `git diff --` does not.
    pub is_quiet: bool,
}

/// What a program takes a word for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Path,
    PossiblePath,
    NewPath,
}
