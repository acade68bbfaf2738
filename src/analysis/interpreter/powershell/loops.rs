//! Loops: unrolled over a known list, and otherwise followed until no new state appears.

use super::statements::{block, each, run, settle, test};
use super::values::{captured, value};
use super::variables;
use crate::analysis::interpreter::Interpreter;
use crate::analysis::shell::{Flow, Object, State, States, Status};
use crate::analysis::tracker::Tracker;
use crate::syntax::powershell::{Loop, Node};

const UNKNOWN_COUNT: &str = "how often this loop runs cannot be known before it does";

pub(super) fn repetition(tracker: &mut Tracker, head: &Loop, state: State, out: &mut States) {
    let quietly = |tracker: &mut Tracker, node: &Option<Node>, states| match node {
        Some(node) => each(states, |state, out| {
            let ends = captured(tracker, state, |tracker, state, out| run(tracker, node, state, out));
            out.extend(ends.into_iter().map(|(end, _)| end))
        }),
        None => states,
    };
    let turn = |tracker: &mut Tracker, state, out: &mut States| {
        let again = split(block(tracker, &head.body, state), out);
        split(quietly(tracker, &head.step, again), out)
    };
    let mut entering = split(quietly(tracker, &head.start, vec![state]), out);
    if head.skips_first_test {
        entering = entering.into_iter().flat_map(|state| turn(tracker, state, out)).collect();
    }
    for state in entering {
        repeat(tracker, state, out, |tracker, mut state, out| {
            let goes_on =
                head.test.as_ref().map_or(Some(true), |condition| test(tracker, condition, &mut state));
            if goes_on != Some(true) || !state.is_running() {
                out.push(state.clone());
            }
            if goes_on == Some(false) || !state.is_running() {
                return States::new();
            }
            tracker.scope.conditional |= goes_on.is_none();
            turn(tracker, state, out)
        });
    }
}

pub(super) fn for_each(
    tracker: &mut Tracker,
    variable: &str,
    items: &Node,
    body: &[Node],
    mut state: State,
    out: &mut States,
) {
    let items = value(tracker, items, &mut state);
    let outer = variables::stored(&state, "_");
    let ends = over(tracker, &items, state, |tracker, mut state, item, out| {
        variables::set(tracker, &mut state, variable, item.clone());
        split(block(tracker, body, state), out)
    });
    // A `switch` sets `$_` only for its own clauses.
    out.extend(if variable == "_" { variables::with_current(ends, &outer) } else { ends });
}

/// Calls `turn` for each of `items`. That returns the states that go on, and leaves the others in its list.
pub(super) fn over(
    tracker: &mut Tracker,
    items: &Object,
    state: State,
    turn: impl Fn(&mut Tracker, State, &Object, &mut States) -> States,
) -> States {
    let mut left = States::new();
    if !state.is_running() {
        return vec![state];
    }
    let Some(items) = items.items() else {
        let item = items.each();
        tracker.fork(UNKNOWN_COUNT);
        tracker.within(
            |scope| scope.conditional = true,
            |tracker| {
                repeat(tracker, state, &mut left, |tracker, state, out| {
                    out.push(state.clone());
                    turn(tracker, state, &item, out)
                })
            },
        );
        return left;
    };
    let mut states = vec![state];
    for item in items {
        states = states.into_iter().flat_map(|state| turn(tracker, state, item, &mut left)).collect();
        settle(tracker, &mut states);
        settle(tracker, &mut left);
    }
    left.extend(states);
    left
}

fn repeat(
    tracker: &mut Tracker,
    state: State,
    out: &mut States,
    turn: impl Fn(&mut Tracker, State, &mut States) -> States,
) {
    Interpreter { tracker }.repeat(state, out, |this, mut state, _, out| {
        // Output would grow at every turn.
        (state.status, state.emitted) = (Status::Any, Object::Unknown);
        turn(this.tracker, state, out)
    });
}

/// Returns the states that go round again. Those that leave the loop go to `out`.
fn split(ends: States, out: &mut States) -> States {
    let mut again = States::new();
    for end in ends {
        match end.flow {
            Flow::Onward | Flow::Continue(_) => again.push(end.leaving(Flow::Onward)),
            Flow::Break(_) => out.push(end.leaving(Flow::Onward)),
            _ => out.push(end),
        }
    }
    again
}
