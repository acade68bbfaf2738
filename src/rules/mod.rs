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
pub(crate) mod unquoted;
mod wrong_dir;

use std::collections::BTreeMap;

use crate::api::{Diagnostic, Fix, Level, Rule, Severity};
use crate::base::Span;
pub(crate) use edits::{apply, apply_safe};
pub(crate) use evidence::{Evidence, Moment};

impl Rule {
    /// The name in the configuration and in the JSON.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub(crate) fn definition(self) -> &'static Definition {
        RULES[self as usize]
    }
}

/// In the order of [`Rule`].
pub(crate) static RULES: [&Definition; 8] = [
    &redundant_cd::RULE,
    &redundant_dir_flag::RULE,
    &repeated_cd::RULE,
    &missing_dir::RULE,
    &unchecked_cd::RULE,
    &leaves_worktree::RULE,
    &lost_cd::RULE,
    &wrong_dir::RULE,
];

pub(crate) struct Definition {
    pub rule: Rule,
    pub name: &'static str,
    pub level: Level,
    /// The text of `whither explain`, and of its section in `docs/rules.md`.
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
    for &Definition { rule, check, .. } in RULES {
        let Some(severity) = severity(rule, levels) else { continue };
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

/// `None` for a rule that is off.
fn severity(rule: Rule, levels: &BTreeMap<Rule, Level>) -> Option<Severity> {
    match levels.get(&rule).unwrap_or(&rule.definition().level) {
        Level::Off => None,
        Level::Warn => Some(Severity::Warning),
        Level::Error => Some(Severity::Error),
    }
}
