//! Calls of functions and script blocks. Each has its own variables, but the location is the whole shell's.

use super::arguments::{self, Bound, Given};
use super::statements::{block, each};
use super::values::{captured, emit, rejoin, value};
use super::variables;
use crate::analysis::interpreter::Interpreter;
use crate::analysis::shell::{Code, Flow, Object, Sink, State, States, Status};
use crate::analysis::tracker::Tracker;
use crate::programs::cmdlets::Parameter;

pub(super) fn call(
    tracker: &mut Tracker,
    code: &Code,
    given: &[Given],
    is_dotted: bool,
    mut state: State,
    out: &mut States,
) {
    let frame = state.variables.shadowed.len();
    let ends = tracker.within(
        |scope| scope.frame = if is_dotted { scope.frame } else { Some(frame) },
        |tracker| {
            bind(tracker, code, given, &mut state);
            each(vec![state], |state, out| out.extend(block(tracker, &code.0.body, state)))
        },
    );
    for mut end in returned(ends) {
        if !is_dotted && end.variables.shadowed.len() > frame {
            end.variables_mut().unshadow(frame);
        }
        // A failure inside does not count as the call's.
        out.push(if end.is_running() { end.with(Status::SUCCESS) } else { end });
    }
}

pub(super) fn returned(ends: States) -> impl Iterator<Item = State> {
    ends.into_iter().map(|end| if end.flow == Flow::Return { end.leaving(Flow::Onward) } else { end })
}

fn bind(tracker: &mut Tracker, Code(code): &Code, given: &[Given], state: &mut State) {
    let declared = code.parameters.iter();
    let own: Vec<_> = declared
        .map(|it| Parameter { names: &it.name, is_switch: it.type_name.as_deref() == Some("switch") })
        .collect();
    tracker.spend(own.len() * given.len() / 8);
    let positions = own.iter().filter(|it| !it.is_switch).map(|it| it.names);
    let bound = Bound::new(given, &own, &[], positions);
    let is_sure = bound.is_sure && !code.is_advanced;
    if code.is_advanced && !bound.is_sure {
        // It may have been given `-ErrorAction`.
        variables::set(tracker, state, variables::PREFERENCE, Object::Unknown);
    }
    let rest = Object::list(bound.extra.iter().map(|words| arguments::object_of(words)));
    variables::set(tracker, state, "args", if is_sure { rest } else { Object::Unknown });
    for parameter in &code.parameters {
        let object = match (bound.get(&parameter.name), &parameter.default) {
            (Some(words), _) => arguments::object_of(words),
            (None, Some(default)) => value(tracker, default, state),
            (None, None) => Object::Null,
        };
        let object = if is_sure { object } else { Object::Unknown };
        variables::set_typed(tracker, state, &parameter.name, parameter.type_name.as_deref(), object);
    }
}

/// Follows the script blocks among `objects`, which go to code that may call them at any time.
pub(super) fn hand_over<'o>(
    tracker: &mut Tracker,
    objects: impl IntoIterator<Item = &'o Object>,
    state: &mut State,
) {
    for object in objects {
        let Object::Code(code) = object else { continue };
        let outer = variables::replace_current(state, Object::Unknown);
        state.status = Status::Any;
        // Each round can only forget more, so this ends.
        while state.is_running() && tracker.spend(1) {
            let (before, moves) = (state.clone(), tracker.activity().moves);
            let ends = tracker.within(
                |scope| (scope.conditional, scope.inevitable) = (true, false),
                |tracker| {
                    captured(tracker, before.clone(), |tracker, state, out| {
                        call(tracker, code, &[Given::Unknown(tracker.scope.span)], true, state, out)
                    })
                },
            );
            rejoin(tracker, ends.into_iter().chain([(before.clone(), Object::Unknown)]), state);
            if tracker.activity().moves != moves {
                tracker.lose(state, "this script block moves the shell, and may be called at any time");
            }
            if state.variables == before.variables && state.lost == before.lost {
                break;
            }
        }
        variables::replace_current(state, outer);
    }
}

/// Follows code that runs in another shell. Versions differ on where that starts.
pub(super) fn job(
    tracker: &mut Tracker,
    state: &mut State,
    body: impl FnOnce(&mut Tracker, State) -> States,
) {
    Interpreter { tracker }.concurrently(state, |this, mut job| {
        (this.tracker.scope.stdout, this.tracker.scope.is_tried) = (Sink::Elsewhere, false);
        this.tracker.lose(&mut job, "this runs in another shell, which may start anywhere");
        body(this.tracker, job)
    });
    emit(tracker, state, &Object::Unknown);
}
