//! What the rules find, as data. `wording` turns a finding into a message later.

use crate::analysis::Sought;
use crate::api::{Diagnostic, Fix, Rule, Severity};
use crate::base::Span;

use super::forbidden::Breach;
use super::wording::{self, Moment};
use super::worktrees::Mishap;
use super::zsh_word::Refused;

#[derive(Debug, Clone)]
pub(crate) struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub span: Span,
    pub fix: Option<Fix>,
    pub(super) problem: Problem,
    pub(super) advice: Advice,
}

impl Finding {
    /// Whether it holds in whichever directory the shell starts.
    pub fn is_anywhere(&self) -> bool {
        match &self.problem {
            Problem::LostCd { .. } => true,
            Problem::ZshWord(word) => word.is_anywhere,
            Problem::Forbidden(breach) => breach.is_anywhere(),
            _ => false,
        }
    }

    pub fn worded_for(&self, moment: Moment) -> Diagnostic {
        let Self { rule, severity, span, fix, .. } = self.clone();
        Diagnostic {
            rule,
            severity,
            span,
            message: wording::message(&self.problem, &self.advice, moment),
            fix,
        }
    }
}

/// Whether a message suggests a fix, besides stating the problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Advice {
    /// The fix works and does no harm. The fixed command is here if a message can show it.
    Offered(Option<String>),
    /// There is no fix, or the command would still fail with it.
    Absent,
    /// The fix could destroy something at another path than the command names.
    Withheld,
}

/// Each directory and path is spelled as a message shows it. One that is `None` is not known.
#[derive(Debug, Clone)]
pub(super) enum Problem {
    /// `is_safe` where the command does just the same without it.
    RedundantCd {
        dir: Option<String>,
        is_safe: bool,
    },
    RedundantFlag {
        dir: String,
    },
    /// `others` are the ways to other directories that the target may mean.
    RepeatedCd {
        dir: String,
        others: Vec<String>,
        ran_alone: bool,
    },
    FailingCd(FailingCd),
    /// A name in parentheses keeps the command from being parsed. `word` is the target in quotes.
    UnquotedCd {
        word: String,
    },
    /// `command` is the destructive one, if it is short.
    UncheckedCd {
        command: Option<String>,
        dir: Option<String>,
        always_fails: bool,
    },
    OtherCheckout(OtherCheckout),
    Worktree(Mishap),
    LostCd {
        start: String,
        cd: LostCd,
    },
    WrongDir(WrongDir),
    ZshWord(Refused),
    Forbidden(Breach),
}

#[derive(Debug, Clone)]
pub(super) struct FailingCd {
    pub from: Option<String>,
    pub target: String,
    pub cause: Cause,
    pub way: Way,
    /// No other part of the command runs.
    pub ran_alone: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Missing,
    QuotedTilde,
    /// With the name of the shell.
    FlagOfCmd(&'static str),
    LostBackslashes,
    NotADirectory,
    Forbidden,
    TooManyArguments,
}

/// The directories that a failing cd may have meant, quoted for the shell.
#[derive(Debug, Clone)]
pub(super) enum Way {
    Unknown,
    Known(String),
    /// The likeliest comes first.
    Guesses(Vec<String>),
}

#[derive(Debug, Clone)]
pub(super) struct OtherCheckout {
    pub ours: String,
    pub theirs: String,
    pub is_main: bool,
    /// The shell has left our worktree.
    pub is_away: bool,
    /// The shell starts in the other worktree.
    pub has_drifted: bool,
    pub is_git: bool,
    pub counterpart: Counterpart,
}

/// What our worktree has at the place that is changed in the other checkout.
#[derive(Debug, Clone)]
pub(super) enum Counterpart {
    /// Nothing is there, so nothing can be lost.
    Free(String),
    File(String),
    /// The path leads to the other checkout.
    Link(String),
    /// The message names no path, because the path is unknown or naming it could do harm.
    Unnamed,
}

#[derive(Debug, Clone)]
pub(super) enum LostCd {
    /// It goes back to where the shell starts.
    Returns,
    /// Its text, which works from where the shell starts, and the sign that joins it to a command.
    Leads(String),
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct WrongDir {
    pub text: String,
    pub sought: Sought,
    pub here: String,
    /// `here` is the shell's own directory, and not one that a flag names.
    pub is_shells_dir: bool,
    /// The directories that the word is right from, the nearest first. With several, each is a guess.
    pub homes: Vec<String>,
    /// The word that works from `here`, if it is the only one to fix.
    pub word: Option<String>,
    /// This part of the command once it is fixed, if that can be run by itself.
    pub part: Option<String>,
}
