//! Lists of statements, `&&` and `||`, `if` and `try`.

use super::values::{captured, emit, value};
use super::{NOT_MODELLED, calls, commands, errors, loops, pipelines, variables};
use crate::analysis::shell::{Code, Flow, Object, State, States, Status};
use crate::analysis::tracker::Tracker;
use crate::syntax::powershell::{Catch, Kind, Leave, Node};

/// Nearly any statement can fail, so past this many states the ways on which one has failed are joined.
const MAX_FAILURES_TOLD_APART: usize = 8;

pub(super) fn block(tracker: &mut Tracker, block: &[Node], state: State) -> States {
    let mut states = vec![state];
    for (index, statement) in block.iter().enumerate() {
        if index > 0 && !tracker.reads.status {
            states.iter_mut().filter(|state| state.is_running()).for_each(|state| state.status = Status::Any);
            settle(tracker, &mut states);
        }
        let is_alone = states.len() == 1;
        // A test whose result is not known may have left the block, as in `if ($done) { exit }`.
        let may_have_left = states
            .iter()
            .any(|it| it.expected && !matches!(it.flow, Flow::Onward | Flow::AbandonLine | Flow::Throw));
        // After such a test, the result of the next may be known on each way, but not which way is taken.
        let may_differ = is_branching(statement) && states.iter().filter(|it| it.expected).count() > 1;
        states = tracker.within(
            |scope| {
                scope.inevitable &= is_alone;
                scope.conditional |= may_have_left || may_differ;
            },
            |tracker| each(states, |state, out| run(tracker, statement, state, out)),
        );
        errors::resume(tracker, &mut states);
        settle(tracker, &mut states);
        if tracker.trace.exhausted && tracker.is_outermost() {
            tracker.trace.costly.get_or_insert(statement.span);
        }
    }
    states
}

fn is_branching(node: &Node) -> bool {
    matches!(node.kind, Kind::If { .. } | Kind::Loop(_) | Kind::ForEach { .. })
}

pub(super) fn settle(tracker: &mut Tracker, states: &mut States) {
    tracker.settle(states);
    if states.len() > MAX_FAILURES_TOLD_APART {
        tracker.join_unexpected(states);
    }
}

/// Takes each state that is still running through `step`.
pub(super) fn each(states: States, mut step: impl FnMut(State, &mut States)) -> States {
    let mut out = States::with_capacity(states.len() + 1);
    for state in states {
        if state.is_running() { step(state, &mut out) } else { out.push(state) }
    }
    out
}

/// Follows one statement, or one part of a pipeline.
pub(super) fn run(tracker: &mut Tracker, node: &Node, state: State, out: &mut States) {
    run_with_input(tracker, node, None, state, out)
}

pub(super) fn run_with_input(
    tracker: &mut Tracker,
    node: &Node,
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    if !tracker.spend(2 + state.stack.entries.len() / 8) {
        return;
    }
    if let Some(id) = state.last_cd.take() {
        tracker.trace.cd(id).followed = true;
    }
    let abandoned = tracker.abandoned.len();
    tracker.within(
        |scope| (scope.span, scope.inevitable) = (node.span, scope.inevitable && !is_branching(node)),
        |tracker| match tracker.pass.skips {
            Some(span) if span == node.span => {
                tracker.unmodelled(state, "the command is too complex to follow", out)
            }
            _ => statement(tracker, node, input, state, out),
        },
    );
    out.extend(tracker.abandoned.drain(abandoned..));
}

fn statement(tracker: &mut Tracker, node: &Node, input: Option<&Object>, mut state: State, out: &mut States) {
    match &node.kind {
        Kind::Command(command) => commands::command(tracker, command, input, state, out),
        Kind::Redirected(inner, redirects) => {
            commands::redirected(tracker, redirects, state, out, |tracker, state, out| {
                run(tracker, inner, state, out)
            })
        }
        Kind::Pipeline(stages) => pipelines::pipeline(tracker, stages, state, out),
        Kind::Chain(first, rest) => out.extend(chain(tracker, first, rest, state)),
        Kind::Background(job) => {
            calls::job(tracker, &mut state, |tracker, state| {
                block(tracker, std::slice::from_ref(job), state)
            });
            out.push(state.with(Status::SUCCESS));
        }
        Kind::Assignment { target, operator, value } => {
            for (mut end, object) in result(tracker, value, state) {
                if end.is_running() {
                    variables::assign(tracker, target, operator.as_deref(), object, &mut end);
                }
                out.push(end);
            }
        }
        Kind::If { branches, otherwise } => branch(tracker, branches, otherwise, state, out),
        Kind::Loop(head) => loops::repetition(tracker, head, state, out),
        Kind::ForEach { variable, items, body } => {
            loops::for_each(tracker, variable, items, body, state, out)
        }
        Kind::Try { body, catches, finally } => attempt(tracker, body, catches, finally, state, out),
        Kind::Function(name, code) => {
            variables::define_function(tracker, &mut state, name, Code(code.clone()));
            out.push(state);
        }
        Kind::Leave(how, operand) => leave(tracker, *how, operand.as_deref(), state, out),
        Kind::Unmodelled => tracker.unmodelled(state, NOT_MODELLED, out),
        _ => {
            for (mut end, object) in result(tracker, node, state) {
                if !matches!(&node.kind, Kind::Cast(name, _) if name == "void") {
                    emit(tracker, &mut end, &object);
                }
                out.push(end);
            }
        }
    }
}

/// The value of a statement on each way through it.
pub(super) fn result(tracker: &mut Tracker, node: &Node, mut state: State) -> Vec<(State, Object)> {
    if !node.is_expression() {
        let ends = captured(tracker, state, |tracker, state, out| run(tracker, node, state, out));
        let is_assignment = matches!(node.kind, Kind::Assignment { .. });
        let object = |output: Object| if is_assignment { Object::Unknown } else { output.unwrapped() };
        return ends.into_iter().map(|(end, output)| (end, object(output))).collect();
    }
    let commands = tracker.activity().commands;
    let object = value(tracker, node, &mut state);
    if state.is_running() {
        // Versions differ on whether the failure of a command in parentheses counts.
        state.status = if tracker.activity().commands == commands { Status::SUCCESS } else { Status::Any };
    }
    vec![(state, object)]
}

fn chain(tracker: &mut Tracker, first: &Node, rest: &[(bool, Node)], state: State) -> States {
    let last_or = rest.iter().rposition(|(after_success, _)| !after_success);
    let before = tracker.activity().open_tests;
    let links = rest.iter().map(|(after_success, node)| (Some(*after_success), node));
    let mut states = vec![state];
    for (index, (after_success, node)) in [(None, first)].into_iter().chain(links).enumerate() {
        states = each(states, |state, out| {
            let is_open = after_success.is_some() && state.status == Status::Any;
            if is_open || after_success.is_some_and(|wanted| wanted != state.status.is_success()) {
                out.push(state.clone().with(Status::of(after_success == Some(false))));
                if !is_open {
                    return;
                }
            }
            let is_conditional = is_open
                || tracker.activity().open_tests != before
                || (after_success == Some(false) && !state.expected);
            tracker.within(
                |scope| {
                    scope.guarded |= last_or.is_some_and(|or| index <= or);
                    scope.inevitable &= index == 0;
                    scope.conditional |= is_conditional;
                },
                |tracker| run(tracker, node, state, out),
            );
        });
        errors::resume(tracker, &mut states);
        settle(tracker, &mut states);
    }
    states
}

/// Whether a condition holds, if that is known.
pub(super) fn test(tracker: &mut Tracker, condition: &Node, state: &mut State) -> Option<bool> {
    let truth =
        tracker.within(|scope| scope.guarded = true, |tracker| value(tracker, condition, state)).truth();
    if truth.is_none() {
        tracker.fork("whether this test passes cannot be known before it runs");
    }
    truth
}

fn branch(
    tracker: &mut Tracker,
    branches: &[(Node, Vec<Node>)],
    otherwise: &[Node],
    mut state: State,
    out: &mut States,
) {
    // What runs only after a failure is no part of a command that works.
    tracker.scope.conditional |= !state.expected;
    for (condition, body) in branches {
        let truth = test(tracker, condition, &mut state);
        if !state.is_running() {
            return out.push(state);
        }
        state.status = Status::Any;
        tracker.scope.conditional |= truth.is_none();
        match truth {
            Some(true) => return out.extend(block(tracker, body, state)),
            Some(false) => {}
            None => out.extend(block(tracker, body, state.clone())),
        }
    }
    out.extend(block(tracker, otherwise, state));
}

fn attempt(
    tracker: &mut Tracker,
    body: &[Node],
    catches: &[Catch],
    finally: &[Node],
    state: State,
    out: &mut States,
) {
    let has_catch = !catches.is_empty();
    let tried = tracker.within(
        |scope| {
            scope.is_tried = true;
            scope.is_caught |= has_catch;
            scope.guarded |= has_catch;
        },
        |tracker| block(tracker, body, state),
    );
    let mut ends = States::new();
    for end in tried {
        let has_failed = matches!(end.flow, Flow::AbandonLine | Flow::Throw);
        for catch in catches.iter().filter(|_| has_failed) {
            let mut state = end.clone().leaving(Flow::Onward);
            let outer = variables::replace_current(&mut state, Object::Unknown);
            let caught = tracker.within(
                |scope| {
                    (scope.conditional, scope.inevitable) = (true, false);
                    scope.is_tried |= !finally.is_empty();
                },
                |tracker| block(tracker, &catch.body, state),
            );
            ends.extend(variables::with_current(caught, &outer));
        }
        if !has_failed || catches.iter().all(|catch| catch.is_typed) {
            ends.push(end);
        }
    }
    settle(tracker, &mut ends);
    for end in ends {
        let flow = end.flow;
        let after = block(tracker, finally, end.leaving(Flow::Onward));
        out.extend(each(after, |state, out| out.push(state.leaving(flow))));
    }
}

fn leave(tracker: &mut Tracker, how: Leave, operand: Option<&Node>, state: State, out: &mut States) {
    let ends = match operand {
        Some(operand) => result(tracker, operand, state),
        None => vec![(state, Object::nothing())],
    };
    for (mut end, object) in ends {
        match how {
            _ if !end.is_running() => out.push(end),
            Leave::Break => out.push(end.leaving(Flow::Break(1))),
            Leave::Continue => out.push(end.leaving(Flow::Continue(1))),
            Leave::Return => {
                emit(tracker, &mut end, &object);
                out.push(end.leaving(Flow::Return))
            }
            Leave::Exit => {
                let status = match object {
                    _ if operand.is_none() => Status::SUCCESS,
                    Object::Number(code @ 0..=255) => Status::Code(code as u8),
                    Object::Nonzero => Status::Failure,
                    _ => Status::Any,
                };
                out.push(end.with(status).leaving(Flow::Exit))
            }
            Leave::Throw => errors::throw(tracker, end, out),
        }
    }
}
