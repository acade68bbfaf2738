//! The programs of one call. `npx prettier .` has two: the runner, and the program that it starts.

use std::ops::Range;

/// One program of a call.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Stage<'a> {
    /// Its name and its own arguments in `argv`.
    pub args: Range<usize>,
    /// Those that are neither flags nor known to be their values. Subcommands come first.
    pub operands: Vec<Operand<'a>>,
    /// How many of the call's moves it has made.
    pub moves: usize,
    pub venue: Venue<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Operand<'a> {
    /// `None` if it is not known.
    pub text: Option<&'a str>,
    /// It follows a flag that the tables lack.
    pub may_be_value: bool,
}

/// Where a program does its work, from the directory that its moves lead to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Venue<'a> {
    There,
    /// In the project that has this manifest or directory, as with `--manifest-path`.
    Project(&'a str),
    /// In these of the call's members.
    Members(Range<usize>),
    EveryPackage,
    Unknown,
}
