//! Control flow: which commands run, in which process, and from which states.

mod carried;
mod compound;
mod dispatch;
mod lists;
mod loops;
mod powershell;
mod programs;
mod redirects;
mod scripts;
mod set_up;
mod shells;
mod simple;
mod substitutions;
mod wrappers;

use std::rc::Rc;

use super::expand::Expander;
use super::machine::Machine;
use super::shell::{Dir, Found, Scope, Sink, Stack, State, Value};
use super::trace::{Flavor, Trace};
use super::tracker::{Pass, Tracker};
use crate::api::{Shell, ShellState, Via};
use crate::base::{RealPath, ShellPath, Span, limits};
use crate::syntax::{Reads, Tree};
pub(crate) use wrappers::program_of;

struct Interpreter<'t, 'm> {
    tracker: &'t mut Tracker<'m>,
}

/// Follows `script`, which is the whole of the command `source`, from `cwd`.
pub(crate) fn follow(script: &Tree, source: &str, cwd: &ShellPath, machine: Machine) -> Trace {
    let walk = |pass| walk(script, source, cwd, machine, pass);
    let first = Pass { steps: limits::STEPS, presumes: false, samples: false, skips: None };
    let (mut trace, mut needs_samples) = walk(first);
    let again = Pass { steps: limits::STEPS / 4, skips: trace.costly, ..first };
    if trace.costly.is_some() {
        let (without, _) = walk(again);
        if !without.exhausted {
            let exhausted = std::mem::replace(&mut trace, without);
            trace.add_touches_of(exhausted);
        }
    }
    if trace.has_gap && !trace.exhausted {
        let (presumed, is_cut_short) = walk(Pass { presumes: true, ..again });
        needs_samples |= is_cut_short;
        trace.add_touches_of(presumed);
    }
    if needs_samples {
        trace.add_touches_of(walk(Pass { presumes: true, samples: true, ..first }).0);
    }
    note_structure(script, &mut trace);
    trace
}

/// Copies into the trace what the rules need to know about where each command stands.
fn note_structure(script: &Tree, trace: &mut Trace) {
    let script = match script {
        Tree::Bash(script) => script,
        Tree::Powershell(script) => {
            return trace
                .in_function
                .extend(script.sites.iter().filter(|it| it.in_function).map(|it| it.span));
        }
    };
    crate::syntax::walk(&script.body, &mut |place| {
        if place.in_function && !place.command.pinned {
            trace.in_function.insert(place.command.span);
        }
        if place.gives_up() && !place.command.pinned {
            trace.gives_up.insert(place.command.span);
        }
    });
}

/// The trace of one pass, and whether a limit kept it from the end of a list.
fn walk(script: &Tree, source: &str, cwd: &ShellPath, machine: Machine, pass: Pass) -> (Trace, bool) {
    let (shell, reads) = match script {
        Tree::Bash(script) if machine.shell == Shell::Zsh => (Flavor::Zsh, script.reads),
        Tree::Bash(script) => (Flavor::Bash, script.reads),
        Tree::Powershell(script) => {
            (Flavor::Powershell, Reads { status: script.reads_status, last_argument: false })
        }
    };
    let scope = Scope { inevitable: true, ..Scope::new(shell, Span(0, source.len()), Sink::Host) };
    let mut tracker = Tracker::new(machine, scope, reads, pass);
    tracker.trace.enter(cwd, Via::Cwd);
    let mut interpreter = Interpreter { tracker: &mut tracker };
    let mut start = interpreter.start(cwd);
    let ends = match script {
        Tree::Bash(script) => {
            if let Some(earlier) = machine.shell_state {
                interpreter.restore(earlier, &mut start);
            }
            let definitions = Rc::clone(&start.definitions);
            let ends = interpreter.script(script, start);
            interpreter.tracker.trace.shell_state =
                machine.shell_state.map(|earlier| interpreter.save(&ends, earlier, &definitions, source));
            ends
        }
        Tree::Powershell(script) => {
            interpreter.tracker.trace.shell_state = machine.shell_state.map(ShellState::after_unknown_code);
            powershell::script(interpreter.tracker, script, start)
        }
    };
    for end in ends {
        interpreter.end(end);
    }
    tracker.trace.discount_ambiguous();
    let is_cut_short = tracker.has_long_list || (tracker.trace.exhausted && tracker.has_list);
    (tracker.trace, is_cut_short)
}

impl<'m> Interpreter<'_, 'm> {
    fn expander(&mut self) -> Expander<'_, 'm> {
        Expander { tracker: self.tracker, commands: &substitutions::Followed }
    }

    /// Runs `inner` in a scope that `enter` has changed.
    fn within<T: Default>(
        &mut self,
        enter: impl FnOnce(&mut Scope),
        inner: impl FnOnce(&mut Interpreter<'_, 'm>) -> T,
    ) -> T {
        self.tracker.within(enter, |tracker| inner(&mut Interpreter { tracker }))
    }

    fn start(&mut self, cwd: &ShellPath) -> State {
        let mut state = State { expected: true, ..State::default() };
        for (name, value) in self.tracker.machine.variables {
            let value = if matches!(name.as_str(), "HOME" | "OLDPWD") {
                self.tracker.machine.dialect.shell_spelling(value)
            } else {
                value.into()
            };
            match name.as_str() {
                // Bash takes it from the environment since 4.4.
                "OLDPWD" if self.tracker.may_be_old_bash() => {}
                "OLDPWD" if self.tracker.find(&state, &value).is_dir() == Some(true) => {
                    state.oldpwd = Value::of(Some(value))
                }
                "PWD" | "OLDPWD" | "IFS" => {}
                _ => {
                    let variable = state.variables_mut().entry(name);
                    (variable.value, variable.exported) = (Value::of(Some(value)), true);
                }
            }
        }
        let physical = match self.tracker.machine.disk {
            Some(_) => {
                Some(self.tracker.find(&state, cwd.as_str())).filter(Found::exists).map(|found| found.path)
            }
            None => Some(RealPath::without_links(cwd.clone())),
        };
        state.cwd = Some(Dir { logical: cwd.clone(), physical });
        state.pwd = Value::of(state.dir_text());
        if self.tracker.is_persistent() {
            state.stack = Stack::UNKNOWN;
        }
        state
    }

    fn end(&mut self, state: State) {
        self.tracker.trace.may_create |=
            state.disk.unsettled || state.disk.size() > 0 || state.definitions.exit_trap.is_some();
        if let Some(id) = state.last_cd {
            self.tracker.trace.cd(id).ends_shell = true;
        }
        // A host that keeps its shell never runs the EXIT trap, and one that does not always does.
        self.tracker.trace.ends.push((state.printed_dir().cloned(), state.expected));
        if state.definitions.exit_trap.is_some() {
            for after in self.exit_trap(state) {
                self.tracker.trace.ends.push((after.printed_dir().cloned(), after.expected));
            }
        }
    }
}
