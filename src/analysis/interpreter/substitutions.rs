//! The commands inside a word, followed on behalf of expansion.

use super::Interpreter;
use crate::analysis::expand::InnerCommands;
use crate::analysis::shell::{Sink, State, Status, Text};
use crate::analysis::trace::Flavor;
use crate::analysis::tracker::{Tracker, bulk};
use crate::syntax::Block;

pub(super) struct Followed;

impl InnerCommands for Followed {
    fn output(&self, tracker: &mut Tracker, body: &Block, state: &mut State) -> Option<Text> {
        Interpreter { tracker }.substitute(body, state)
    }

    fn start(&self, tracker: &mut Tracker, body: &Block, state: &mut State) {
        let output = state.output.clone();
        tracker.note_side_effect();
        Interpreter { tracker }.within(
            |scope| scope.stdout = Sink::Elsewhere,
            |this| this.concurrently(state, |this, job| this.block(body, job)),
        );
        state.output = if tracker.scope.stdout == Sink::Substitution { None } else { output };
    }
}

impl Interpreter<'_, '_> {
    /// Follows `$(...)`, and returns its output if that is the same on every path.
    fn substitute(&mut self, body: &Block, state: &mut State) -> Option<Text> {
        let keeps_errexit = state.options.inherit_errexit || self.tracker.scope.shell != Flavor::Bash;
        let ends = self.within(
            |scope| (scope.stdout, scope.inevitable) = (Sink::Substitution, false),
            |this| {
                this.subshell(state, |this, mut inner| {
                    inner.options.errexit &= keeps_errexit;
                    inner.output = Some("".into());
                    this.block(body, inner)
                })
            },
        );
        self.tracker.substitution_ends.clear();
        for end in &ends {
            match self.tracker.substitution_ends.iter_mut().find(|(status, _)| *status == end.status) {
                Some((_, expected)) => *expected |= end.expected,
                None => self.tracker.substitution_ends.push((end.status, end.expected)),
            }
        }
        state.status =
            if let [(status, _)] = self.tracker.substitution_ends[..] { status } else { Status::Any };
        let (first, others) = ends.split_first()?;
        let before = std::mem::replace(&mut state.disk, first.disk.clone());
        for end in others {
            self.tracker.spend(end.disk.size() / 4 + end.output.as_deref().map_or(0, bulk));
            state.disk.join(&end.disk);
        }
        if !state.disk.shares_edits(&before) {
            self.tracker.check_cwd(state);
        }
        if others.iter().all(|end| end.output == first.output) { first.output.clone() } else { None }
    }
}
