//! Variables and functions. They share one table with the environment, where they are `$name` and `&name`.

use std::rc::Rc;

use super::values::value;
use super::{NOT_MODELLED, errors, operators, paths};
use crate::analysis::shell::{Code, Object, State, States, Status, Value, Variable};
use crate::analysis::tracker::{Odds, Tracker};
use crate::syntax::powershell::{Kind, Node};

pub(super) const PREFERENCE: &str = "erroractionpreference";
/// Where .NET starts a relative path. `Set-Location` does not change it.
pub(super) const PROCESS_DIR: &str = "environment]::currentdirectory";

/// They change what commands do.
const STEERING: [&str; 6] = [
    "psdefaultparametervalues",
    "whatifpreference",
    "confirmpreference",
    "psnativecommanduseerroractionpreference",
    "pwd",
    "ofs",
];
const READ_ONLY: [&str; 10] =
    ["home", "true", "false", "pid", "host", "error", "pshome", "iswindows", "islinux", "ismacos"];

/// Where a name's prefix says that it is.
enum Place {
    Nearest(String),
    Outermost(String),
    Environment(String),
    Other,
}

fn place(tracker: &Tracker, name: &str) -> Place {
    let Some((prefix, name)) = name.split_once(':') else { return Place::Nearest(name.to_lowercase()) };
    match &*prefix.to_ascii_lowercase() {
        "env" if tracker.machine.dialect.is_windows() => Place::Environment(name.to_uppercase()),
        "env" => Place::Environment(name.to_owned()),
        "script" | "global" => Place::Outermost(name.to_lowercase()),
        _ => Place::Other,
    }
}

fn object_in(variable: Option<&Variable>) -> Object {
    match variable.map(|variable| &variable.value) {
        Some(Value::Object(object)) => object.clone(),
        Some(Value::Text(text)) => Object::Text(Rc::clone(text)),
        _ => Object::Unknown,
    }
}

/// The value under a name that is in lower case.
pub(super) fn stored(state: &State, name: &str) -> Object {
    object_in(state.variables.get(&["$", name].concat()))
}

pub(super) fn get(tracker: &mut Tracker, state: &mut State, name: &str) -> Object {
    match place(tracker, name) {
        Place::Environment(name) => object_in(state.variables.get(&name)),
        Place::Other => Object::Unknown,
        Place::Outermost(name) if is_hidden(state, &name) => Object::Unknown,
        Place::Nearest(name) | Place::Outermost(name) => match &*name {
            "true" | "false" => Object::Bool(name == "true"),
            "null" => Object::Null,
            "pwd" => paths::location(tracker, state),
            "?" if state.status == Status::Any => Object::Unknown,
            "?" => Object::Bool(state.status.is_success()),
            "psitem" => stored(state, "_"),
            "executioncontext" | "pscmdlet" | "psdefaultparametervalues" => {
                tracker.lose(state, NOT_MODELLED);
                Object::Unknown
            }
            _ => stored(state, &name),
        },
    }
}

/// Whether a running function has a variable of its own by this name.
fn is_hidden(state: &State, name: &str) -> bool {
    state.variables.shadowed.iter().any(|(key, _)| key.strip_prefix('$') == Some(name))
}

pub(super) fn set(tracker: &mut Tracker, state: &mut State, name: &str, object: Object) {
    tracker.spend(1 + state.variables.size() / 4);
    match place(tracker, name) {
        _ if state.lost => {}
        Place::Environment(name) => {
            let value = object.known().filter(|text| !text.is_empty()).map_or(Value::Unknown, Value::Text);
            *state.variables_mut().entry(&name) = Variable { value, exported: true, ..Variable::default() };
        }
        Place::Nearest(name) | Place::Outermost(name) if name == "null" => {}
        Place::Nearest(name) | Place::Outermost(name) if STEERING.contains(&&*name) => {
            tracker.lose(state, NOT_MODELLED)
        }
        Place::Nearest(name) | Place::Outermost(name) if READ_ONLY.contains(&&*name) => {
            errors::may_abandon(tracker, Odds::Unsure, state)
        }
        Place::Nearest(name) => put(state, &format!("${name}"), object, tracker.scope.frame),
        Place::Outermost(name) if !is_hidden(state, &name) => define(state, &name, object),
        Place::Outermost(_) | Place::Other => tracker.lose(state, NOT_MODELLED),
    }
}

/// Sets a variable that converts this value, and each later one, to a type.
pub(super) fn set_typed(
    tracker: &mut Tracker,
    state: &mut State,
    name: &str,
    type_name: Option<&str>,
    object: Object,
) {
    let Some(type_name) = type_name else { return set(tracker, state, name, object) };
    let object = operators::converted(tracker, type_name, object, state);
    set(tracker, state, name, object);
    if let Place::Nearest(name) | Place::Outermost(name) = place(tracker, name)
        && !state.lost
    {
        state.variables_mut().entry(&format!("${name}")).converts = true;
    }
}

/// Sets a variable where it is, whatever function is running.
pub(super) fn define(state: &mut State, name: &str, object: Object) {
    put(state, &format!("${name}"), object, None);
}

fn put(state: &mut State, key: &str, object: Object, frame: Option<usize>) {
    let old = state.variables.get(key).cloned();
    // Leaving it out lets the state merge with one in which the statement failed.
    if state.lost || (old.is_none() && object == Object::Unknown) {
        return;
    }
    let variables = state.variables_mut();
    let is_new =
        frame.is_some_and(|frame| !variables.shadowed.iter().skip(frame).any(|(own, _)| &**own == key));
    let converts = !is_new && old.as_ref().is_some_and(|old| old.converts);
    if is_new {
        variables.shadowed.push((key.into(), old));
    }
    let value = if converts || object == Object::Unknown { Value::Unknown } else { Value::Object(object) };
    *variables.entry(key) = Variable { value, converts, ..Variable::default() };
}

/// Sets `$_`, and returns what it was.
pub(super) fn replace_current(state: &mut State, object: Object) -> Object {
    let old = stored(state, "_");
    if old != object {
        state.variables_mut().restore("$_".into(), None);
        define(state, "_", object);
    }
    old
}

pub(super) fn with_current(mut states: States, object: &Object) -> States {
    states.iter_mut().for_each(|state| _ = replace_current(state, object.clone()));
    states
}

pub(super) fn define_function(tracker: &mut Tracker, state: &mut State, name: &str, code: Code) {
    tracker.spend(1 + state.variables.size() / 4);
    put(state, &format!("&{name}"), Object::Code(code), tracker.scope.frame);
}

/// The function of this name, which is unknown if it is not the same on every way here.
pub(super) fn function(state: &State, name: &str) -> Option<Object> {
    state.variables.get(&format!("&{}", name.to_lowercase())).map(|variable| object_in(Some(variable)))
}

pub(super) fn assign(
    tracker: &mut Tracker,
    target: &Node,
    operator: Option<&str>,
    object: Object,
    state: &mut State,
) {
    match (&target.kind, operator) {
        (Kind::Variable(name), None) => set(tracker, state, name, object),
        (Kind::Variable(name), Some(operator)) => {
            // In a function, this may start from nothing, and not from the caller's variable.
            let old = if tracker.scope.frame.is_some() { Object::Unknown } else { get(tracker, state, name) };
            let new = operators::apply(tracker, &old, operator, &object, state);
            set(tracker, state, name, new);
        }
        (Kind::Cast(type_name, inner), _) => match &inner.kind {
            Kind::Variable(name) if operator.is_none() => {
                set_typed(tracker, state, name, Some(type_name), object)
            }
            _ => assign(tracker, inner, None, Object::Unknown, state),
        },
        (Kind::Parentheses(inner), _) => assign(tracker, inner, None, Object::Unknown, state),
        (Kind::List(targets), _) => {
            targets.iter().for_each(|target| assign(tracker, target, None, Object::Unknown, state))
        }
        _ => {
            value(tracker, target, state);
            if matches!(&target.kind, Kind::Member { name: Some(name), .. } if name == "currentdirectory") {
                define(state, PROCESS_DIR, Object::Unknown);
            }
            super::calls::hand_over(tracker, [&object], state);
            forget_collections(tracker, state);
        }
    }
}

/// After a change inside a list or a table, which any number of variables may share.
pub(super) fn forget_collections(tracker: &mut Tracker, state: &mut State) {
    tracker.spend(state.variables.size() / 4);
    let is_collection = |value: &Value| matches!(value, Value::Object(object) if object.is_collection());
    state.variables_mut().forget_if(is_collection);
}
