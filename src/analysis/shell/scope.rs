//! What surrounds a command: which shell reads it, and where its output goes.

use crate::analysis::trace::Flavor;
use crate::base::Span;

/// What surrounds the command that is being followed. It is the same on every path there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub shell: Flavor,
    /// The innermost command.
    pub span: Span,
    /// `set -e` is suspended.
    pub errexit_ignored: bool,
    /// A test or an `||` is waiting for a failure.
    pub guarded: bool,
    /// It runs only after a test whose result is not known.
    pub conditional: bool,
    /// Its errors are thrown away, so it may be only looking.
    pub errors_discarded: bool,
    /// The command runs, in one way, on every path.
    pub inevitable: bool,
    /// A wrapper has moved the program away from the shell's directory.
    pub displaced: bool,
    pub stdout: Sink,
    pub loops: usize,
    /// Inside a function: how many variables its callers hide.
    pub frame: Option<usize>,
    pub can_return: bool,
    /// In PowerShell: its text is not the command's own, but a string in that.
    pub is_pinned: bool,
    /// It is inside a `try`.
    pub is_tried: bool,
    /// That `try` has a `catch`.
    pub is_caught: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Sink {
    /// The output of the whole command.
    #[default]
    Host,
    Substitution,
    Elsewhere,
}

impl Scope {
    /// The scope at the top of a new shell.
    pub fn new(shell: Flavor, span: Span, stdout: Sink) -> Self {
        Self { shell, span, stdout, ..Self::default() }
    }
}
