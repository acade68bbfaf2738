//! The rules, one to a file.

mod edits;
mod evidence;
mod leaves_worktree;
mod lost_cd;
mod missing_dir;
mod redundant_cd;
mod redundant_dir_flag;
mod repeated_cd;
mod unchecked_cd;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Fix, Severity, Span};
pub(crate) use edits::{apply, apply_safe};
pub(crate) use evidence::Evidence;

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
}

impl Rule {
    /// The name in the configuration and in the JSON.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub(crate) fn definition(self) -> &'static Definition {
        RULES[self as usize]
    }

    /// Whether the command works all the same, rather than being doomed or dangerous.
    #[cfg(feature = "cli")]
    pub(crate) fn is_style(self) -> bool {
        matches!(self, Self::RedundantCd | Self::RedundantDirFlag)
    }
}

/// In the order of [`Rule`].
pub(crate) static RULES: [&Definition; 7] = [
    &redundant_cd::RULE,
    &redundant_dir_flag::RULE,
    &repeated_cd::RULE,
    &missing_dir::RULE,
    &unchecked_cd::RULE,
    &leaves_worktree::RULE,
    &lost_cd::RULE,
];

pub(crate) struct Definition {
    pub rule: Rule,
    pub name: &'static str,
    pub level: Level,
    /// The text of `whither explain`, and of its section in `docs/rules.md`.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub page: &'static str,
    check: fn(&Evidence) -> Vec<Finding>,
}

struct Finding {
    span: Span,
    message: String,
    fix: Option<Fix>,
}

/// What the rules that are not off find, in source order.
pub(crate) fn lint(evidence: &Evidence, levels: &BTreeMap<Rule, Level>) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for &Definition { rule, level, check, .. } in RULES {
        let severity = match levels.get(&rule).unwrap_or(&level) {
            Level::Off => continue,
            Level::Warn => Severity::Warning,
            Level::Error => Severity::Error,
        };
        let found = check(evidence).into_iter();
        diagnostics.extend(found.map(|Finding { span, message, fix }| Diagnostic {
            rule,
            severity,
            span,
            message,
            fix,
        }));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics
}

/// What the configuration sets a rule to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    Warn,
    Error,
}
