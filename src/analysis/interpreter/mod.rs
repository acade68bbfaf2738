//! Control flow: which commands run, in which process, and from which states.

mod compound;
mod dispatch;
mod lists;
mod loops;
mod programs;
mod redirects;
mod scripts;
mod shells;
mod simple;
mod substitutions;
mod wrappers;

use std::rc::Rc;

use super::disk::Found;
use super::expand::Expander;
use super::shell::{Dir, Flavor, Scope, Sink, Stack, State, Text, Value};
use super::tracker::Tracker;
use super::{Machine, Trace};
use crate::syntax::Script;
use crate::{Request, Shell, Span, Via};
pub(crate) use wrappers::program_of;

struct Interpreter<'t, 'm> {
    tracker: &'t mut Tracker<'m>,
}

/// Follows `script`, parsed from the request's command, from `cwd` in the shell's form.
pub(crate) fn follow(script: &Script, request: &Request, cwd: &str, machine: Machine) -> Trace {
    let shell = if request.shell == Shell::Zsh { Flavor::Zsh } else { Flavor::Bash };
    let scope = Scope { inevitable: true, ..Scope::new(shell, Span(0, request.command.len()), Sink::Host) };
    let mut tracker = Tracker::new(machine, scope, script.reads, request.shell_model);
    tracker.trace.enter(cwd, Via::Cwd);
    let mut interpreter = Interpreter { tracker: &mut tracker };
    let start = interpreter.start(request, cwd);
    for end in interpreter.script(&script.body, start) {
        interpreter.end(end);
    }
    tracker.trace.discount_ambiguous();
    tracker.trace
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

    fn start(&mut self, request: &Request, cwd: &str) -> State {
        let mut state = State { expected: true, ..State::default() };
        for (name, value) in &request.env {
            let value = if matches!(name.as_str(), "HOME" | "OLDPWD") {
                self.tracker.machine.dialect.import(value)
            } else {
                value.into()
            };
            match name.as_str() {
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
        let logical = Text::from(cwd);
        let physical = match self.tracker.machine.disk {
            Some(_) => {
                Some(self.tracker.find(&state, cwd)).filter(Found::exists).map(|found| found.path.into())
            }
            None => Some(Rc::clone(&logical)),
        };
        state.pwd = Value::Text(Rc::clone(&logical));
        state.cwd = Some(Dir { logical, physical });
        if self.tracker.is_persistent {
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
