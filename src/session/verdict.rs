//! What is done about a call's findings: which of them the model is told, and whether the call is refused.

use super::state::Remarks;
use super::wording;
use crate::api::{Rule, Severity};
use crate::config::Mode;
use crate::rules::Finding;

/// What the user and the project have asked for.
#[derive(Clone, Copy)]
pub(super) struct Strictness {
    pub mode: Mode,
    pub block_errors: bool,
    pub before_write: bool,
}

impl Strictness {
    fn refuses(self, finding: &Finding) -> bool {
        let is_error = finding.severity == Severity::Error;
        // Only its level decides, because a project can set the mode, and the user has the last word on the level.
        if finding.rule == Rule::Forbidden {
            return is_error;
        }
        self.mode == Mode::Block || (self.block_errors && is_error)
    }
}

pub(super) struct Verdict<'a> {
    /// The findings that the model is told, the most important first.
    pub reported: Vec<&'a Finding>,
    pub refuses: bool,
}

impl<'a> Verdict<'a> {
    /// A matter of style is reported once in a conversation, and anything else every time.
    pub fn on(findings: &'a [Finding], strictness: Strictness, remarks: &mut Remarks) -> Self {
        let mut sorted: Vec<_> = findings.iter().collect();
        sorted.sort_by_key(|finding| {
            (!strictness.refuses(finding), finding.rule != Rule::Forbidden, finding.rule.is_style())
        });
        let reported = sorted.into_iter().filter(|finding| {
            let rule = finding.rule;
            // A refusal always needs its reason.
            !rule.is_style() || remarks.insert(rule.name()) || strictness.refuses(finding)
        });
        Self {
            reported: reported.take(wording::MAX_FINDINGS).collect(),
            refuses: findings.iter().any(|finding| strictness.refuses(finding)),
        }
    }
}
