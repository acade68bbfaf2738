//! The rules, one to a file. Each reads the `evidence` and drafts findings as data. `advice` decides which
//! of their proposed fixes are offered, and `wording` puts a finding into words.

mod advice;
pub(crate) mod damage;
mod edits;
mod evidence;
mod finding;
mod forbidden;
mod foreign_stash;
mod gone_worktree;
mod leaves_worktree;
mod lost_cd;
mod missing_dir;
pub(crate) mod missing_path;
mod pathspecs;
mod powershell;
mod redundant_cd;
mod redundant_dir_flag;
mod repeated_cd;
mod scripts;
pub(crate) mod suspicions;
mod unchecked_cd;
pub(crate) mod unquoted;
mod wording;
mod words;
mod worktrees;
mod wrong_dir;
pub(crate) mod zsh_parentheses;
mod zsh_word;

use std::collections::BTreeMap;

use crate::api::{Level, Rule, Severity};
use crate::base::Span;
use advice::Proposal;
pub(crate) use edits::{apply, apply_safe};
pub(crate) use evidence::{Evidence, Followed};
pub(crate) use finding::Finding;
use finding::Problem;
pub(crate) use wording::{MAX_MESSAGE_CHARS, Moment};
pub(crate) use worktrees::Worktrees;
pub(crate) use zsh_word::{Refused, ZshCause};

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
pub(crate) static RULES: [&Definition; 11] = [
    &redundant_cd::RULE,
    &redundant_dir_flag::RULE,
    &repeated_cd::RULE,
    &missing_dir::RULE,
    &unchecked_cd::RULE,
    &leaves_worktree::RULE,
    &lost_cd::RULE,
    &wrong_dir::RULE,
    &missing_path::RULE,
    &zsh_word::RULE,
    &forbidden::RULE,
];

pub(crate) struct Definition {
    pub rule: Rule,
    pub name: &'static str,
    pub level: Level,
    /// The text of `whither explain`, and of its section in `docs/rules.md`.
    pub page: &'static str,
    check: fn(&Evidence) -> Vec<Draft>,
}

/// What a rule finds, before it is decided whether its fix is offered.
struct Draft {
    span: Span,
    problem: Problem,
    proposal: Option<Proposal>,
}

impl Draft {
    fn is_failure(&self) -> bool {
        matches!(
            self.problem,
            Problem::RepeatedCd { .. } | Problem::FailingCd(_) | Problem::WrongDir(_) | Problem::ZshWord(_)
        )
    }
}

/// What the rules that are not off find, in source order. `follow` follows a fixed command.
pub(crate) fn lint(
    evidence: &Evidence,
    levels: &BTreeMap<Rule, Level>,
    follow: impl Fn(&str) -> Option<Followed>,
) -> Vec<Finding> {
    let mut found = Vec::new();
    for &Definition { rule, check, .. } in RULES {
        let Some(severity) = severity(rule, levels) else { continue };
        if evidence.is_powershell() && matches!(rule, Rule::UncheckedCd | Rule::RedundantDirFlag) {
            continue;
        }
        found.extend(check(evidence).into_iter().map(|draft| (rule, severity, draft)));
    }
    found.sort_by_key(|(_, _, draft)| draft.span);
    let drafts: Vec<_> = found.iter().map(|(_, _, draft)| draft).collect();
    let decisions = advice::decide(evidence, &drafts, follow);
    let findings = found.into_iter().zip(decisions).map(|((rule, severity, draft), (advice, fix))| Finding {
        rule,
        severity,
        span: draft.span,
        fix,
        problem: draft.problem,
        advice,
    });
    findings.collect()
}

/// `None` for a rule that is off.
fn severity(rule: Rule, levels: &BTreeMap<Rule, Level>) -> Option<Severity> {
    match levels.get(&rule).unwrap_or(&rule.definition().level) {
        Level::Off => None,
        Level::Warn => Some(Severity::Warning),
        Level::Error => Some(Severity::Error),
    }
}
