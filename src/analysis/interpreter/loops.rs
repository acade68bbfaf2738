//! Loops: unrolled over a known list, and otherwise followed until no new state appears.

use super::Interpreter;
use crate::analysis::expand::{Arg, HOLE, dictionary_order, keep_samples, refuse_unmatched};
use crate::analysis::shell::{Flow, State, States, Status, Value};
use crate::analysis::tracker::Likeness;
use crate::base::limits;
use crate::syntax::{Block, ForHead, Word};

const MAX_EXITS_TOLD_APART: usize = 16;

impl Interpreter<'_, '_> {
    pub(super) fn while_loop(
        &mut self,
        until: bool,
        condition: &Block,
        body: &Block,
        state: State,
        out: &mut States,
    ) {
        self.repeat(state, out, |this, state, status, out| {
            let mut entering = States::new();
            for state in this.within(|scope| scope.loops += 1, |this| this.tested(condition, state)) {
                if state.is_running() && state.status.is_success() == until {
                    out.push(state.with(status));
                } else {
                    entering.push(state);
                }
            }
            this.turn(body, entering, out)
        });
    }

    pub(super) fn for_loop(&mut self, head: &ForHead, body: &Block, mut state: State, out: &mut States) {
        match head {
            ForHead::Each { name, words: Some(words) } => {
                let items = self.expander().fields(words, &mut state);
                refuse_unmatched(self.tracker, &items, &mut state);
                self.for_each(name, &items, body, state, out);
            }
            ForHead::Each { name, words: None } => {
                let items = Arg::parameters(&state, self.tracker.scope.span);
                self.for_each(name, &items, body, state, out);
            }
            ForHead::Select(words) => {
                self.expander().fields(words, &mut state);
                self.tracker.lose(&mut state, "select is not modelled");
                self.for_unknown("REPLY", body, state, out);
            }
            ForHead::Counted(words) => self.counted(words, body, state, out),
        }
    }

    fn for_each(&mut self, name: &str, items: &[Arg], body: &Block, state: State, out: &mut States) {
        if !state.is_running() {
            return out.push(state);
        }
        self.tracker.has_list = true;
        let mut values: Vec<_> = items.iter().map(Arg::guess).collect();
        // In a list that is known in part, the directory that leads a word stands for it.
        let mut presumed: Vec<_> =
            items.iter().filter_map(|item| item.guess().or_else(|| leading_dir(item))).collect();
        let is_partly_known =
            self.tracker.machine.disk.is_some() && values.contains(&None) && !presumed.is_empty();
        self.tracker.trace.has_gap |= is_partly_known;
        if self.tracker.pass.samples {
            keep_samples(&mut presumed, |_| true);
        }
        if self.tracker.pass.presumes
            && (is_partly_known || self.tracker.pass.samples)
            && !presumed.is_empty()
        {
            let presumed: Vec<_> = presumed.into_iter().map(Some).collect();
            return self.unroll(name, &presumed, body, state, out);
        }
        if !items.iter().all(Arg::is_single) {
            // What can be told of the list still says which directories to load.
            if self.tracker.machine.disk.is_some() && values.iter().all(Option::is_some) {
                self.unroll(name, &values, body, state.clone(), out);
            }
            return self.for_unknown(name, body, state, out);
        }
        if items.iter().any(|item| item.unordered) {
            self.unroll(name, &values, body, state.clone(), out);
            let mut start = 0;
            for matches in items.chunk_by(|a, b| a.span == b.span && a.unordered && b.unordered) {
                values[start..start + matches.len()].sort_by_cached_key(|value| value.map(dictionary_order));
                start += matches.len();
            }
        }
        self.unroll(name, &values, body, state, out);
    }

    fn unroll(&mut self, name: &str, values: &[Option<&str>], body: &Block, state: State, out: &mut States) {
        let mut states = vec![if values.is_empty() { state.with(Status::SUCCESS) } else { state }];
        let mut left = States::new();
        for value in values {
            for state in &mut states {
                self.tracker.set(state, name, Value::of(*value));
            }
            states = self.turn(body, states, &mut left);
            // A long loop can be left at every turn. Forgetting which turn it was keeps the states few.
            if values.len() > MAX_EXITS_TOLD_APART {
                for state in &mut left {
                    self.tracker.set(state, name, Value::SomeText);
                }
            }
            self.tracker.settle(&mut left);
        }
        out.extend(left.into_iter().chain(states));
    }

    fn for_unknown(&mut self, name: &str, body: &Block, state: State, out: &mut States) {
        self.tracker.fork("how often this loop runs cannot be known before it does");
        self.repeat(state, out, |this, mut state, status, out| {
            out.push(state.clone().with(status));
            this.tracker.set(&mut state, name, Value::SomeText);
            this.turn(body, vec![state], out)
        });
    }

    fn counted(&mut self, [start, test, step]: &[Word; 3], body: &Block, mut state: State, out: &mut States) {
        self.expander().arithmetic_command(start, &mut state);
        let is_endless = test.literal().is_some_and(|text| text.trim().is_empty());
        self.repeat(state, out, |this, mut state, status, out| {
            let goes_on = if is_endless {
                Some(true)
            } else {
                this.expander().arithmetic_command(test, &mut state).map(|value| value != 0)
            };
            if goes_on.is_none() {
                this.tracker.fork("how often this loop runs cannot be known before it does");
            }
            if goes_on != Some(true) {
                out.push(state.clone().with(status));
            }
            let entering = if goes_on == Some(false) { States::new() } else { vec![state] };
            let mut again = this.turn(body, entering, out);
            for state in &mut again {
                this.expander().arithmetic_command(step, state);
            }
            again
        });
    }

    /// Follows the body once. It returns the states that go round again; those that leave go to `out`.
    fn turn(&mut self, body: &Block, entering: States, out: &mut States) -> States {
        let mut again = States::new();
        for state in entering {
            let ends = if state.is_running() {
                self.within(|scope| scope.loops += 1, |this| this.block(body, state))
            } else {
                vec![state]
            };
            for state in ends {
                match state.flow {
                    Flow::Onward | Flow::Continue(1) => again.push(state.leaving(Flow::Onward)),
                    Flow::Break(1) => out.push(state.leaving(Flow::Onward)),
                    Flow::Break(levels) => out.push(state.leaving(Flow::Break(levels - 1))),
                    Flow::Continue(levels) => out.push(state.leaving(Flow::Continue(levels - 1))),
                    _ => out.push(state),
                }
            }
        }
        self.tracker.settle(&mut again);
        again
    }

    /// Calls `turn` on each state that can reach the loop's head, with the loop's status so far.
    pub(super) fn repeat(
        &mut self,
        state: State,
        out: &mut States,
        turn: impl Fn(&mut Interpreter, State, Status, &mut States) -> States,
    ) {
        let (mut seen, mut left) = (States::new(), States::new());
        let mut arriving = turn(self, state, Status::SUCCESS, &mut left);
        let mut turns = 0;
        while !arriving.is_empty() && self.tracker.spend(1) {
            turns += 1;
            for mut state in std::mem::take(&mut arriving) {
                if turns > 2 * limits::TURNS || seen.len() > 4 * limits::STATES {
                    self.tracker.doubt("this loop can move the shell without end");
                    state.forget_directory();
                }
                let widen = turns > limits::TURNS || seen.len() > limits::STATES;
                if widen && let Some(near) = seen.iter().rposition(|old| old.is_near(&state)) {
                    self.tracker.join(&mut state, &seen[near]);
                }
                match self.tracker.twin(&seen, &state, Likeness::Like) {
                    Some(twin) if seen[twin].expected || !state.expected => continue,
                    Some(twin) => seen[twin].expected = true,
                    None => seen.push(state.clone()),
                }
                let status = state.status;
                arriving.extend(turn(self, state, status, &mut left));
            }
            self.tracker.settle(&mut arriving);
            self.tracker.settle(&mut left);
        }
        // Only a signal ends a loop that has no way out, and the shell with it.
        if left.is_empty() {
            left.extend(seen.into_iter().map(|state| state.with(Status::Failure).leaving(Flow::Exit)));
        }
        out.extend(left);
    }
}

/// The directory before the first part of a word that is not known, with its slash.
fn leading_dir<'a>(item: &'a Arg) -> Option<&'a str> {
    let known = item.text.split([HOLE, '*', '?', '[']).next()?;
    Some(&known[..=known.rfind('/')?])
}
