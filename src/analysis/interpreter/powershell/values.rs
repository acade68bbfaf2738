//! Expressions, and the output of the commands inside them.

use std::rc::Rc;

use super::statements::{block, result};
use super::{calls, dotnet, errors, operators, variables};
use crate::analysis::shell::{Code, Flow, Object, Sink, State, States, Status};
use crate::analysis::tracker::{Tracker, bulk};
use crate::base::limits;
use crate::syntax::powershell::{Kind, Node};

/// The value of a node. If that ends its statement for certain, `state` is no longer running.
pub(super) fn value(tracker: &mut Tracker, node: &Node, state: &mut State) -> Object {
    if !state.is_running() || !tracker.spend(1) {
        return Object::Unknown;
    }
    match &node.kind {
        Kind::Text(text) | Kind::Bare(text) => {
            tracker.spend(bulk(text));
            Object::text(text)
        }
        Kind::Number(number) => Object::Number(*number),
        Kind::Variable(name) => variables::get(tracker, state, name),
        Kind::Code(code) => Object::Code(Code(Rc::clone(code))),
        Kind::Type(_) => Object::Unknown,
        _ => tracker.within(|_| {}, |tracker| compound(tracker, node, state)),
    }
}

pub(super) fn values(tracker: &mut Tracker, nodes: &[Node], state: &mut State) -> Vec<Object> {
    nodes.iter().map(|node| value(tracker, node, state)).collect()
}

fn compound(tracker: &mut Tracker, node: &Node, state: &mut State) -> Object {
    match &node.kind {
        Kind::Joined(parts) => {
            let parts = values(tracker, parts, state);
            joined(tracker, &parts)
        }
        Kind::List(items) => {
            let items = values(tracker, items, state);
            calls::hand_over(tracker, &items, state);
            Object::list(items)
        }
        Kind::Table(entries) => table(tracker, entries, state),
        Kind::Parentheses(inner) => value(tracker, inner, state),
        Kind::Output { body, is_list } => {
            let ends = captured(tracker, state.clone(), |tracker, state, out| {
                out.extend(block(tracker, body, state))
            });
            let output = rejoin(tracker, ends, state);
            if *is_list { output } else { output.unwrapped() }
        }
        Kind::Cast(name, inner) => operators::cast(tracker, name, inner, state),
        Kind::Not(inner) => {
            value(tracker, inner, state).truth().map_or(Object::Unknown, |truth| Object::Bool(!truth))
        }
        Kind::Binary(left, operator, right) => operators::binary(tracker, left, operator, right, state),
        Kind::Member { of, name, arguments } => {
            dotnet::member(tracker, of, name.as_deref(), arguments.as_deref(), state)
        }
        Kind::Index(of, index) => match (value(tracker, of, state), value(tracker, index, state)) {
            (Object::List(items), Object::Number(index)) => {
                usize::try_from(index).ok().and_then(|index| items.get(index)).cloned().unwrap_or_default()
            }
            _ => operators::unknown(tracker, state),
        },
        Kind::Other(operands) => {
            let operands = values(tracker, operands, state);
            calls::hand_over(tracker, &operands, state);
            Object::Unknown
        }
        _ => {
            let ends = result(tracker, node, state.clone());
            rejoin(tracker, ends, state)
        }
    }
}

pub(super) fn joined(tracker: &mut Tracker, parts: &[Object]) -> Object {
    let parts: Vec<_> = parts.iter().map(Object::sketch).collect();
    if parts.iter().map(|part| part.len()).sum::<usize>() > limits::VALUE_BYTES {
        return Object::text("\0");
    }
    let text = parts.concat();
    tracker.spend(bulk(&text));
    Object::text(&text)
}

fn table(tracker: &mut Tracker, entries: &[(Option<String>, Node)], state: &mut State) -> Object {
    let mut known = Some(Vec::new());
    for (key, node) in entries {
        let object = value(tracker, node, state);
        calls::hand_over(tracker, [&object], state);
        let object = if matches!(object, Object::Table(_)) { Object::Unknown } else { object };
        known = known.zip(key.clone()).map(|(mut entries, key)| {
            entries.push((key, object));
            entries
        });
    }
    known.map_or(Object::Unknown, |entries| Object::Table(entries.into()))
}

/// Writes to the output, which is kept only where something takes it.
pub(super) fn emit(tracker: &mut Tracker, state: &mut State, object: &Object) {
    if tracker.scope.stdout == Sink::Substitution && state.is_running() {
        state.emitted = state.emitted.followed_by(object);
        tracker.spend(state.emitted.items().map_or(0, <[_]>::len) / 8);
    }
}

/// Each state that `inner` ends in, with its output.
pub(super) fn captured(
    tracker: &mut Tracker,
    mut state: State,
    inner: impl FnOnce(&mut Tracker, State, &mut States),
) -> Vec<(State, Object)> {
    let (outer, mut ends) = (std::mem::replace(&mut state.emitted, Object::nothing()), States::new());
    tracker.within(|scope| scope.stdout = Sink::Substitution, |tracker| inner(tracker, state, &mut ends));
    let with_output = |mut end: State| {
        let output = std::mem::replace(&mut end.emitted, outer.clone());
        (end, output)
    };
    ends.into_iter().map(with_output).collect()
}

/// Joins the ways through a part of an expression into `state`, and gives their value. Those that leave the
/// statement wait for its end.
pub(super) fn rejoin(
    tracker: &mut Tracker,
    ends: impl IntoIterator<Item = (State, Object)>,
    state: &mut State,
) -> Object {
    let (running, mut leaving): (Vec<_>, Vec<_>) = ends.into_iter().partition(|(end, _)| end.is_running());
    let mut running = running.into_iter();
    let (first, mut object) = running
        .next()
        .or_else(|| leaving.pop())
        .unwrap_or_else(|| (errors::abandoned(state.clone()).leaving(Flow::Exit), Object::Unknown));
    *state = first;
    for (other, theirs) in running {
        if other.lost {
            tracker.lose(state, "");
        } else if other.cwd != state.cwd {
            tracker.doubt("the shell can be in several directories inside this expression");
            state.forget_directory();
        }
        tracker.join(state, &other);
        state.status = Status::Any;
        if theirs != object {
            object = Object::Unknown;
        }
    }
    tracker.abandoned.extend(leaving.into_iter().map(|(end, _)| end));
    object
}
