//! Setting variables, and the builtins that do.

use std::rc::Rc;

use super::NOT_MODELLED;
use crate::analysis::expand::{Arg, Certainty, HOLE, is_volatile};
use crate::analysis::simple::Invocation;
use crate::analysis::state::{State, Status};
use crate::analysis::variables::{Value, Variable};
use crate::analysis::{Interpreter, Odds, Paths};
use crate::limits;
use crate::syntax::{Assignment, is_name};

/// Variables that are read-only, or that change how the shell itself works.
const SPECIAL: [&str; 8] =
    ["UID", "EUID", "PPID", "SHELLOPTS", "POSIXLY_CORRECT", "FUNCNEST", "DIRSTACK", "TMOUT"];
const SPECIAL_IN_ZSH: [&str; 10] =
    ["path", "PWD", "OLDPWD", "cdpath", "status", "dirstack", "DIRSTACKSIZE", "argv", "options", "functions"];

impl Interpreter<'_> {
    pub(in crate::analysis) fn set(&mut self, state: &mut State, name: &str, value: Value) {
        let is_special = SPECIAL.contains(&name)
            || (name.starts_with("BASH") && is_volatile(name))
            || (self.is_zsh() && (SPECIAL_IN_ZSH.contains(&name) || name.ends_with("_functions")));
        match name {
            _ if state.lost => {}
            _ if is_special || state.variables.get(name).is_some_and(|variable| variable.readonly) => {
                self.lose(state, "this sets a variable that is read-only, or special to the shell");
            }
            _ if is_volatile(name) => {}
            _ if state.variables.get(name).is_some_and(|variable| variable.converts)
                && value.text().is_some_and(|text| text.contains(['=', '+'])) =>
            {
                self.lose(state, "this can be arithmetic that sets another variable");
            }
            "PWD" => state.pwd = value,
            "OLDPWD" => state.oldpwd = value,
            _ => {
                if Rc::strong_count(&state.variables) > 1 {
                    self.spend(state.variables.size() / 4);
                }
                let exports = state.options.allexport;
                let variable = state.variables_mut().entry(name);
                variable.value = match value {
                    _ if variable.converts => Value::Unknown,
                    // A plain assignment to an array sets only its first element.
                    Value::Text(_) | Value::Hidden | Value::Unknown if variable.value.is_array() => {
                        Value::SomeArray
                    }
                    value => value,
                };
                variable.exported |= exports;
            }
        }
    }

    pub(in crate::analysis) fn assign(&mut self, state: &mut State, assignment: &Assignment, value: Value) {
        let value = if assignment.element {
            with_element(state.variables.value(&assignment.name), &value)
                .filter(|_| !self.is_zsh())
                .unwrap_or(Value::SomeArray)
        } else {
            value
        };
        self.store(state, &assignment.name, assignment.append, value);
    }

    fn store(&mut self, state: &mut State, name: &str, append: bool, value: Value) {
        if !state.is_running() {
            return;
        }
        let old = if append { self.get(state, name) } else { state.variables.value(name) };
        let value = match (old, value) {
            (Value::Array(old), Value::Array(new)) if append && old.len() + new.len() <= limits::FIELDS => {
                self.spend(old.len() / 8);
                Value::Array([old, new].concat().into())
            }
            (Value::Text(old), Value::Text(new))
                if append && old.len() + new.len() <= limits::VALUE_BYTES =>
            {
                self.spend(old.len() / 64);
                Value::Text([old, new].concat().into())
            }
            (Value::Unset, value) => value,
            (_, Value::Text(_) | Value::Hidden) if append => Value::Hidden,
            (_, Value::Array(_)) if append => Value::SomeArray,
            (_, value) => value,
        };
        self.set(state, name, value);
    }

    /// Forgets the variable that an argument names, or all of them if the name is not known.
    pub(super) fn forget(&mut self, state: &mut State, name: &Arg, value: Value) {
        match name
            .known()
            .map(|text| text.split_once('[').map_or((text, value), |(name, _)| (name, Value::SomeArray)))
        {
            Some((name, value)) if is_name(name) => self.store(state, name, false, value),
            Some(_) => self.lose(state, NOT_MODELLED),
            None => self.forget_all(state),
        }
    }

    fn forget_all(&mut self, state: &mut State) {
        self.spend(state.variables.size() / 4);
        state.forget_variables();
    }

    /// `declare`, `typeset`, `local`, `export` and `readonly`.
    pub(super) fn declare(&mut self, builtin: &str, call: Invocation, mut state: State, out: &mut Paths) {
        let (flags, operands) = call
            .args()
            .split_at(call.args().iter().take_while(|arg| arg.text.starts_with(['-', '+'])).count());
        let letters: String = flags
            .iter()
            .filter(|flag| flag.text != "--")
            .map(|flag| flag.text.strip_prefix('-').unwrap_or(&flag.text))
            .collect();
        let has = |any: &str| letters.contains(|letter| any.contains(letter));
        if flags.iter().any(|flag| flag.text == "-") || (has("f") && (builtin == "readonly" || has("r"))) {
            return self.unmodelled(state, NOT_MODELLED, out);
        }
        if has("fF") || (has("p") && builtin != "export") || operands.is_empty() {
            self.trace.functions_escape |= has("f") && (has("x") || builtin == "export");
            self.trace.observe(state.idle_cd);
            return self.harmless(state, out);
        }
        let frame =
            self.scope.frame.filter(|_| matches!(builtin, "local" | "declare" | "typeset") && !has("g"));
        let modelled = if matches!(builtin, "export" | "readonly") { "" } else { "xraAilug" };
        if !letters.chars().all(|letter| modelled.contains(letter))
            || (has("g") && !state.variables.shadowed.is_empty())
        {
            return self.unmodelled(state, NOT_MODELLED, out);
        }
        if builtin == "local" && frame.is_none() && !self.is_zsh() {
            return self.conclude(Odds::Fails, state, out);
        }
        for operand in operands {
            let (head, text) = operand
                .text
                .split_once('=')
                .map_or((&*operand.text, None), |(head, text)| (head, Some(text)));
            let name = head.strip_suffix('+').unwrap_or(head);
            if builtin == "export" && (name.contains(HOLE) || operand.certainty == Certainty::Several) {
                self.forget_all(&mut state);
                continue;
            }
            let reparses = has("aA") && operand.array.is_none() && text.is_some();
            if !is_name(name)
                || !operand.is_single()
                || reparses
                || (matches!(name, "PWD" | "OLDPWD") && builtin != "export")
            {
                return self.unmodelled(state, NOT_MODELLED, out);
            }
            self.spend(state.variables.size() / 8);
            if frame.is_some_and(|frame| !is_local(&state, name, frame)) {
                let variables = state.variables_mut();
                let hidden = variables.get(name).cloned();
                let kept =
                    hidden.as_ref().map_or((false, false), |hidden| (hidden.exported, hidden.readonly));
                // Without a value it is unset, unless it was also set for this call alone.
                let value = if hidden.is_none() && !self.is_zsh() { Value::Unset } else { Value::Unknown };
                variables.shadowed.push((name.into(), hidden));
                *variables.entry(name) =
                    Variable { value, exported: kept.0, readonly: kept.1, ..Variable::default() };
            }
            state.variables_mut().entry(name).converts |= has("Ailu");
            if let Some(text) = text {
                let value = operand
                    .array
                    .clone()
                    .unwrap_or_else(|| Value::of(Some(text).filter(|text| !text.contains(HOLE))));
                self.store(&mut state, name, head.ends_with('+'), value);
            } else if self.is_zsh() {
                self.print(&mut state, None);
            }
            let variable = state.variables_mut().entry(name);
            variable.exported |= builtin == "export" || has("x");
            variable.readonly |= builtin == "readonly" || has("r");
        }
        out.push(state.with(Status::SUCCESS));
    }

    pub(super) fn unset(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        let args = call.known_args();
        let (flag, names) = match args.as_deref() {
            Some([flag @ ("-f" | "-v"), names @ ..]) => (*flag, names),
            Some(names) => ("", names),
            None => return self.unmodelled(state, NOT_MODELLED, out),
        };
        for name in names {
            let is_function = state.definitions.functions.contains_key(*name);
            if flag == "-f" && (is_function || !self.is_zsh()) {
                self.spend(state.definitions.functions.len() / 8);
                Rc::make_mut(&mut state.definitions).functions.remove(*name);
            } else if flag == "-f"
                || !is_name(name)
                || matches!(*name, "PWD" | "OLDPWD")
                || (is_function && flag.is_empty())
            {
                return self.unmodelled(state, NOT_MODELLED, out);
            } else {
                // In a function, unsetting a caller's variable can uncover another.
                let uncovers = self.scope.frame.is_some_and(|frame| {
                    !is_local(&state, name, frame) && state.variables.get(name).is_some()
                });
                self.set(&mut state, name, Value::Unset);
                *state.variables_mut().entry(name) = Variable {
                    value: if uncovers { Value::Unknown } else { Value::Unset },
                    ..Variable::default()
                };
            }
        }
        self.conclude(Odds::Succeeds, state, out);
    }

    /// `read`, `mapfile`, `readarray` and `getopts`: each sets variables to what only a run can tell.
    pub(super) fn read(&mut self, builtin: &str, call: Invocation, mut state: State, out: &mut Paths) {
        let (with_value, alone) = match builtin {
            "read" if self.is_zsh() => ("du", "rs"),
            "read" => ("adinNptu", "ers"),
            "getopts" => ("", ""),
            _ => ("dnOsu", "t"),
        };
        let mut args = call.args();
        while let Some(flag) = args.first().filter(|flag| flag.text.starts_with('-')) {
            args = &args[1..];
            let mut rest = flag.text[1..].trim_start_matches(|letter| alone.contains(letter)).chars();
            match rest.next() {
                None => {}
                Some(letter) if with_value.contains(letter) => {
                    let attached = Arg { text: rest.as_str().into(), ..flag.clone() };
                    let value =
                        if attached.text.is_empty() { args.split_off_first() } else { Some(&attached) };
                    match value.filter(|value| value.is_single()) {
                        Some(array) if letter == 'a' => self.forget(&mut state, array, Value::SomeArray),
                        Some(_) => {}
                        None => return self.unmodelled(state, NOT_MODELLED, out),
                    }
                }
                Some(_) => return self.unmodelled(state, NOT_MODELLED, out),
            }
        }
        let names = if builtin == "getopts" { args.get(1..2).unwrap_or(args) } else { args };
        for name in names {
            self.forget(
                &mut state,
                name,
                if matches!(builtin, "read" | "getopts") { Value::Hidden } else { Value::SomeArray },
            );
        }
        for name in if builtin == "getopts" { ["OPTARG", "OPTIND"] } else { ["REPLY", "MAPFILE"] } {
            self.set(&mut state, name, Value::Unknown);
        }
        self.conclude(
            if matches!(builtin, "read" | "getopts") { Odds::Unsure } else { Odds::CanFail },
            state,
            out,
        );
    }

    pub(super) fn let_builtin(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        let values: Vec<_> = call.args().iter().map(|arg| self.evaluate(&arg.text, &mut state).0).collect();
        let last = values.iter().copied().collect::<Option<Vec<_>>>().and_then(|mut values| values.pop());
        self.decide(last.map(|value| value != 0).into(), state, out);
    }
}

/// Whether the running function, whose callers hide `frame` variables, has made `name` local.
fn is_local(state: &State, name: &str, frame: usize) -> bool {
    state.variables.shadowed.iter().skip(frame).any(|(local, _)| &**local == name)
}

/// The array after `name[2]=text`, given `[2]=text`, if that leaves no gap in it.
fn with_element(array: Value, assigned: &Value) -> Option<Value> {
    let (Value::Array(items), (index, text)) = (array, assigned.text()?.strip_prefix('[')?.split_once("]=")?)
    else {
        return None;
    };
    let position = index
        .parse::<usize>()
        .ok()
        .filter(|position| *position <= items.len().min(limits::PATHS) && position.to_string() == index)?;
    let after = items.get(position + 1..).unwrap_or_default();
    (!text.starts_with('~'))
        .then(|| Value::Array([&items[..position], &[text.into()], after].concat().into()))
}
