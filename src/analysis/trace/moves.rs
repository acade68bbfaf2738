//! What became of each cd and each directory flag.

use std::collections::BTreeSet;

use super::Text;
use crate::base::{ShellPath, Span};

/// An index into `Trace::cds`.
pub(crate) type CdId = u32;

/// Every run of one `cd` or `pushd`.
#[derive(Debug, Default)]
pub(crate) struct Cd {
    pub span: Span,
    /// The word that names the target, where the command's own text has one.
    pub operand: Option<Span>,
    pub attempts: Vec<Attempt>,
    /// It stands in a string or a file, and its span is that of the command that ran it.
    pub pinned: bool,
    /// It is `pushd`, which changes the stack even where it does not move.
    pub pushes: bool,
    /// A test or an `||` expects it to fail.
    pub guarded: bool,
    /// It runs only if a test passes whose result is not known, and which may rule out its failure.
    pub conditional: bool,
    /// For each way it is reached, the words that a test has just found to be directories.
    pub tested_dirs: BTreeSet<Vec<Span>>,
    /// It does more than move: it prints, assigns, writes a file or runs a program.
    pub has_side_effects: bool,
    /// The OLDPWD, `$?` or `$_` that it set may be read.
    pub observed: bool,
    pub under_errexit: bool,
    /// A variable in its target that only an earlier shell had.
    pub lost_variable: Option<Text>,
    /// Another command can run after it succeeds.
    pub followed: bool,
    /// The shell can end just after it succeeds.
    pub ends_shell: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Attempt {
    pub from: Option<ShellPath>,
    pub target: Option<Text>,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Outcome {
    Stays,
    Moves(Option<ShellPath>),
    Fails(Failure),
    /// The target is missing, unless an earlier program made it.
    MissingSoFar,
    Unsure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    Missing,
    NotADirectory,
    Forbidden,
    TooManyArguments,
}

/// Every run of one flag such as `git -C DIR`.
#[derive(Debug)]
pub(crate) struct DirFlag {
    pub command: Span,
    /// The directory, if on every path the flag needlessly names the one that the program runs in.
    pub redundant_in: Option<ShellPath>,
    pub removable: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Hazard {
    /// For each way it is reached: the cd whose failure it follows, and where it then runs.
    pub after: BTreeSet<(Option<CdId>, Option<ShellPath>)>,
}
