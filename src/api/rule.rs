//! The names of the rules. Each is defined in a file of `rules/`.

use serde::{Deserialize, Serialize};

/// A kind of mistake.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// A cd goes where the shell already is.
    RedundantCd,
    /// A directory flag names the directory that the program runs in.
    RedundantDirFlag,
    /// A cd fails because the shell is already in its target.
    RepeatedCd,
    /// A cd is certain to fail.
    MissingDir,
    /// A destructive command runs even if the cd before it fails.
    UncheckedCd,
    /// A change made from a linked worktree lands in the main checkout.
    LeavesWorktree,
    /// A cd has no effect, because the shell ends with it.
    LostCd,
    /// A path, a script, a manifest or a package is not where its program looks, but is in another directory.
    WrongDir,
    /// A call failed for a missing path, and the project has one near match.
    MissingPath,
    /// zsh fails on a word that Bash passes on.
    ZshWord,
    /// A command or a write matches one of the project's `[[forbid]]` entries.
    Forbidden,
}

impl Rule {
    /// Whether the command is certain to fail. Such a rule is an error by default.
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::RepeatedCd | Self::MissingDir | Self::WrongDir | Self::ZshWord)
    }

    /// Whether the command works all the same, and does no harm.
    pub(crate) fn is_style(self) -> bool {
        matches!(self, Self::RedundantCd | Self::RedundantDirFlag)
    }
}

/// What the configuration sets a rule to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    Warn,
    Error,
}
