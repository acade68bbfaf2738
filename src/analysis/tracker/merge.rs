//! Keeps the set of states small. Equivalent states are merged, and past a limit similar ones are joined.

use super::Tracker;
use crate::analysis::shell::{State, States};
use crate::base::limits;

/// How close two states must be to count as one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likeness {
    /// The rest of the command does the same from both.
    Like,
    /// They can be joined without losing the directory.
    Near,
}

impl Tracker<'_> {
    pub fn settle(&mut self, states: &mut States) {
        if states.len() > 1 {
            self.merge(states, Likeness::Like);
        }
        if states.len() > limits::STATES {
            self.merge(states, Likeness::Near);
        }
        if states.len() > limits::STATES {
            self.doubt("the shell can be in too many directories here");
            states.iter_mut().for_each(State::forget_directory);
            self.merge(states, Likeness::Near);
        }
    }

    /// Joins the near ones among the states that only a failure leads to.
    pub fn join_unexpected(&mut self, states: &mut States) {
        let mut unexpected: States = states.extract_if(.., |state| !state.expected).collect();
        self.merge(&mut unexpected, Likeness::Near);
        states.extend(unexpected);
    }

    fn merge(&mut self, states: &mut States, likeness: Likeness) {
        let mut kept = 0;
        for index in 0..states.len() {
            let (before, rest) = states.split_at_mut(index);
            let (earlier, state) = (&mut before[..kept], &rest[0]);
            let Some(twin) = self.twin(earlier, state, likeness) else {
                states.swap(kept, index);
                kept += 1;
                continue;
            };
            if likeness == Likeness::Near {
                self.join(&mut earlier[twin], state)
            } else {
                earlier[twin].absorb(state)
            }
        }
        states.truncate(if self.trace.exhausted { 0 } else { kept });
    }

    /// The index of a state in `others` that counts as one with `state`.
    pub fn twin(&mut self, others: &[State], state: &State, likeness: Likeness) -> Option<usize> {
        let mut cost = others.len() / 16;
        let weight = state.weight();
        let is_twin = |other: &State| {
            other.is_near(state) && {
                let shared = std::rc::Rc::ptr_eq(&other.variables, &state.variables)
                    && other.disk.shares_edits(&state.disk);
                cost += if shared { state.stack.entries.len() / 16 } else { weight / 4 };
                likeness == Likeness::Near || other.is_like(state)
            }
        };
        let found = if self.trace.exhausted { None } else { others.iter().position(is_twin) };
        self.spend(cost);
        found
    }

    pub fn join(&mut self, state: &mut State, other: &State) {
        for id in [state.last_cd, state.redundant_cd, other.last_cd, other.redundant_cd].into_iter().flatten()
        {
            let cd = self.trace.cd(id);
            (cd.observed, cd.followed) = (true, true);
        }
        self.spend(state.weight() + other.weight());
        state.join(other);
        if state.lost && !other.lost {
            self.lose(state, "");
            self.doubt("the shell can be in too many states here");
        }
    }
}
