//! Operators and casts, as far as paths and plain tests need them.

use super::values::{joined, rejoin, value};
use super::{calls, errors, variables};
use crate::analysis::shell::{Object, State};
use crate::analysis::tracker::{Odds, Tracker};
use crate::syntax::powershell::{Kind, Node};

/// Larger sums and longer ranges are not kept, so that a loop over the lines of a file is not unrolled.
const MAX_COUNT: i64 = 8;

/// The value of an operation that is not modelled, and that may fail.
pub(super) fn unknown(tracker: &mut Tracker, state: &mut State) -> Object {
    errors::may_abandon(tracker, errors::usual_odds(tracker), state);
    Object::Unknown
}

pub(super) fn binary(
    tracker: &mut Tracker,
    left: &Node,
    operator: &str,
    right: &Node,
    state: &mut State,
) -> Object {
    let left = value(tracker, left, state);
    if !matches!(operator, "-and" | "-or") {
        let right = value(tracker, right, state);
        calls::hand_over(tracker, [&right], state);
        return apply(tracker, &left, operator, &right, state);
    }
    let decisive = operator == "-or";
    match left.truth() {
        Some(truth) if truth == decisive => Object::Bool(decisive),
        Some(_) => value(tracker, right, state).truth().map_or(Object::Unknown, Object::Bool),
        None => {
            let mut after = state.clone();
            let right =
                tracker.within(|scope| scope.conditional = true, |tracker| value(tracker, right, &mut after));
            let right = right.truth().map_or(Object::Unknown, Object::Bool);
            rejoin(tracker, [(state.clone(), Object::Bool(decisive)), (after, right)], state)
        }
    }
}

pub(super) fn apply(
    tracker: &mut Tracker,
    left: &Object,
    operator: &str,
    right: &Object,
    state: &mut State,
) -> Object {
    use Object::*;
    let small = |number: Option<i64>| {
        number.filter(|it| (-MAX_COUNT..=MAX_COUNT).contains(it)).map_or(Unknown, Number)
    };
    match (left, operator, right) {
        (Number(left), "+", Number(right)) => small(left.checked_add(*right)),
        (Number(left), "-", Number(right)) => small(left.checked_sub(*right)),
        (Number(from), "..", Number(to)) if from <= to && to.abs_diff(*from) <= MAX_COUNT as u64 => {
            Object::list((*from..=*to).map(Number))
        }
        (Number(_), "/" | "%", Number(0)) => {
            errors::may_abandon(tracker, Odds::Fails, state);
            Unknown
        }
        (Number(left), "-lt", Number(right)) => Bool(left < right),
        (Number(left), "-le", Number(right)) => Bool(left <= right),
        (Number(left), "-gt", Number(right)) => Bool(left > right),
        (Number(left), "-ge", Number(right)) => Bool(left >= right),
        (Text(_), "+", _) => joined(tracker, &[left.clone(), right.clone()]),
        (List(_), "+", _) => left.followed_by(right),
        (_, "-eq" | "-ne", _) => {
            equality(left, right).map_or(Unknown, |is_equal| Bool(is_equal == (operator == "-eq")))
        }
        _ => unknown(tracker, state),
    }
}

fn equality(left: &Object, right: &Object) -> Option<bool> {
    use Object::*;
    match (left, right) {
        (Number(_), Number(_)) | (Bool(_), Bool(_)) | (Null, Null) => Some(left == right),
        (Nonzero, Number(0)) | (Number(0), Nonzero) => Some(false),
        (Text(_), Text(_)) => {
            let [left, right] = [left, right]
                .map(|it| it.known().filter(|text| text.chars().all(|it| (' '..='~').contains(&it))));
            Some(left?.eq_ignore_ascii_case(&right?))
        }
        _ => None,
    }
}

pub(super) fn cast(tracker: &mut Tracker, name: &str, inner: &Node, state: &mut State) -> Object {
    let object = value(tracker, inner, state);
    if let ("ref", Kind::Variable(variable)) = (name, &inner.kind) {
        variables::set_typed(tracker, state, variable, Some(name), Object::Unknown);
    }
    converted(tracker, name, object, state)
}

pub(super) fn converted(tracker: &mut Tracker, name: &str, object: Object, state: &mut State) -> Object {
    match (name, &object) {
        ("string", _) => Object::Text(object.sketch()),
        ("int" | "long", Object::Number(_)) | ("ordered" | "hashtable", Object::Table(_)) => object,
        ("string[]" | "array", Object::List(items))
            if items.iter().all(|it| matches!(it, Object::Text(_))) =>
        {
            object
        }
        ("bool" | "switch", Object::Bool(_) | Object::Null) => Object::Bool(object == Object::Bool(true)),
        ("void" | "ref" | "pscustomobject", _) => Object::Unknown,
        _ => {
            calls::hand_over(tracker, [&object], state);
            unknown(tracker, state)
        }
    }
}
