//! What is done about the rules' findings on a call: it is refused, or the model gets a note.

use std::ops::ControlFlow;

use super::conversation::Conversation;
use super::{Reply, notes};
use crate::api::{Diagnostic, Rule, Severity};
use crate::config::Mode;
use crate::rules::Moment;

/// What the model is told. A refusal is read in place of the call's result, and anything else with it.
pub(super) struct Notes {
    pub if_refused: String,
    pub if_run: String,
}

/// What is done to the command before it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Applied {
    Nothing,
    SafeFixes,
}

impl Conversation<'_> {
    pub(super) fn mode(&self) -> Mode {
        self.session.mode.unwrap_or(self.config().hooks.mode)
    }

    /// Refuses the call for the reply's findings, or words them. `worded_for` gives them for another moment.
    pub(super) fn judge(
        &mut self,
        worded_for: impl Fn(&Self, Moment) -> Vec<Diagnostic>,
        applied: Applied,
        reply: &mut Reply,
    ) -> ControlFlow<(), Notes> {
        let findings = &reply.findings;
        if findings.iter().any(|finding| finding.rule == Rule::LeavesWorktree) {
            self.state.worktree = None;
        }
        let due = self.due(findings);
        let removed_dir = self.note_on_removed_dir();
        let if_refused = removed_dir.clone() + &report(findings, &due, Applied::Nothing);
        if findings.iter().any(|finding| self.refuses(finding)) {
            reply.context = if_refused + notes::BLOCKED;
            reply.refuse();
            return ControlFlow::Break(());
        }
        let afterwards = if due.is_empty() { Vec::new() } else { worded_for(self, Moment::AfterRun) };
        ControlFlow::Continue(Notes { if_refused, if_run: removed_dir + &report(&afterwards, &due, applied) })
    }

    fn refuses(&self, finding: &Diagnostic) -> bool {
        self.mode() == Mode::Block
            || (self.config().hooks.block_errors && finding.severity == Severity::Error)
    }

    /// The positions of the findings to note: a matter of style once, anything else every time.
    fn due(&mut self, findings: &[Diagnostic]) -> Vec<usize> {
        let mut positions: Vec<_> = (0..findings.len()).collect();
        positions.sort_by_key(|&position| {
            (!self.refuses(&findings[position]), findings[position].rule.is_style())
        });
        let due = positions.into_iter().filter(|&position| {
            let finding = &findings[position];
            // A refusal always needs its reason.
            !finding.rule.is_style() || self.is_first_time(finding.rule.name()) || self.refuses(finding)
        });
        due.take(notes::MAX_FINDINGS).collect()
    }
}

fn report(findings: &[Diagnostic], due: &[usize], applied: Applied) -> String {
    let mut text = String::new();
    for finding in due.iter().filter_map(|&position| findings.get(position)) {
        text += &notes::finding(finding);
        if applied == Applied::SafeFixes && finding.fix.as_ref().is_some_and(|fix| fix.safe) {
            text += notes::CORRECTED;
        }
    }
    text
}
