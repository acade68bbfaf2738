//! Keeping the set of paths small: like states are one, and past the limit near ones are joined.

use super::Tracker;
use crate::analysis::shell::{State, States};
use crate::limits;

impl Tracker<'_> {
    pub fn settle(&mut self, paths: &mut States) {
        if paths.len() > 1 {
            self.merge(paths, false);
        }
        if paths.len() > limits::PATHS {
            self.merge(paths, true);
        }
        if paths.len() > limits::PATHS {
            self.trace.doubt(self.scope.span, "the shell can be in too many directories here");
            paths.iter_mut().for_each(State::forget_directory);
            self.merge(paths, true);
        }
    }

    fn merge(&mut self, paths: &mut States, join_near: bool) {
        let mut kept = 0;
        for index in 0..paths.len() {
            let (before, rest) = paths.split_at_mut(index);
            let (earlier, state) = (&mut before[..kept], &rest[0]);
            let Some(twin) = self.twin(earlier, state, join_near) else {
                paths.swap(kept, index);
                kept += 1;
                continue;
            };
            if join_near { self.join(&mut earlier[twin], state) } else { earlier[twin].absorb(state) }
        }
        paths.truncate(if self.trace.exhausted { 0 } else { kept });
    }

    /// The index of a state in `others` that is like `state`, or with `near`, that is near it.
    pub fn twin(&mut self, others: &[State], state: &State, near: bool) -> Option<usize> {
        let mut cost = others.len() / 16;
        let weight = state.weight();
        let is_twin = |other: &State| {
            other.is_near(state) && {
                let shared = std::rc::Rc::ptr_eq(&other.variables, &state.variables)
                    && other.disk.shares_edits(&state.disk);
                cost += if shared { state.stack.entries.len() / 16 } else { weight / 4 };
                near || other.is_like(state)
            }
        };
        let found = if self.trace.exhausted { None } else { others.iter().position(is_twin) };
        self.spend(cost);
        found
    }

    pub fn join(&mut self, state: &mut State, other: &State) {
        for id in [state.last_cd, state.idle_cd, other.last_cd, other.idle_cd].into_iter().flatten() {
            let cd = self.trace.cd(id);
            (cd.observed, cd.followed) = (true, true);
        }
        self.spend(state.weight() + other.weight());
        state.join(other);
        if state.lost && !other.lost {
            self.lose(state, "");
            self.trace.doubt(self.scope.span, "the shell can be in too many states here");
        }
    }
}
