//! Builtins that leave a loop, a function or the shell, or that deal with signals and jobs.

use std::rc::Rc;

use super::NOT_MODELLED;
use crate::analysis::expand::Arg;
use crate::analysis::simple::Invocation;
use crate::analysis::state::{Flow, State, Status};
use crate::analysis::variables::Text;
use crate::analysis::{Flavor, Interpreter, Odds, Paths};

impl Interpreter<'_> {
    /// `exit` and `return`.
    pub(super) fn exit(&mut self, builtin: &str, call: Invocation, mut state: State, out: &mut Paths) {
        let status = match call.args() {
            [] => {
                self.trace.observe(state.last_cd);
                state.status
            }
            [code] if !code.text.starts_with("--") => {
                let code = code.known().and_then(|code| code.parse::<i64>().ok());
                // A function of zsh keeps a status beyond 255.
                let code = code.filter(|code| !self.is_zsh() || (0..256).contains(code));
                code.map_or(Status::Any, |code| Status::Code(code as u8))
            }
            _ => return self.unmodelled(state, NOT_MODELLED, out),
        };
        state.last_cd = None;
        state.flow = match builtin {
            "return" if self.scope.can_return => Flow::Return,
            "return" if self.scope.shell == Flavor::Bash => return self.conclude(Odds::Fails, state, out),
            _ => Flow::Exit,
        };
        match status {
            Status::Any => self.conclude(Odds::Unsure, state, out),
            status => out.push(state.with(status)),
        }
    }

    /// `break` and `continue`.
    pub(super) fn leave_loop(&mut self, builtin: &str, call: Invocation, state: State, out: &mut Paths) {
        let levels = match call.known_args().as_deref() {
            Some([]) => Some(1),
            Some([levels]) => levels.parse::<usize>().ok(),
            _ => None,
        };
        // Outside a loop of this very shell, what they do differs by shell and by kind of subshell.
        match levels.map(|levels| levels.min(self.scope.loops)) {
            None | Some(0) => self.unmodelled(state, NOT_MODELLED, out),
            Some(levels) => {
                let flow = if builtin == "break" { Flow::Break(levels) } else { Flow::Continue(levels) };
                out.push(state.with(Status::SUCCESS).leaving(flow));
            }
        }
    }

    /// `exec` with no program, whose redirections stay.
    pub(super) fn exec(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        if !call.args().is_empty() {
            self.trace.run_unseen(self.scope.span, NOT_MODELLED);
            return self.unmodelled(state, NOT_MODELLED, out);
        }
        self.stdout_moved = true;
        state.output = None;
        self.conclude(Odds::Succeeds, state, out);
    }

    pub(super) fn replace_shell(&mut self, program: Invocation, state: State, out: &mut Paths) {
        let first = out.len();
        self.external(program, state, out);
        out[first..].iter_mut().for_each(|state| state.flow = Flow::Exit);
    }

    pub(super) fn trap(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        let (action, signals) = match call.args() {
            [dashes, action, signals @ ..] if dashes.known() == Some("--") => (action, signals),
            [] => return self.harmless(state, out),
            [flag, ..] if matches!(flag.known(), Some("-p" | "-l")) => return self.harmless(state, out),
            [action, signals @ ..] => (action, signals),
        };
        let clears = matches!(action.known(), Some("" | "-"));
        let signals = signals
            .iter()
            .map(|signal| signal.known().map(str::to_ascii_uppercase))
            .collect::<Option<Vec<_>>>();
        let Some(signals) = signals.filter(|signals| !signals.is_empty() && action.is_single()) else {
            return self.unmodelled(state, NOT_MODELLED, out);
        };
        for signal in signals {
            match signal.trim_start_matches("SIG") {
                // In a function, zsh runs it as the function returns.
                "EXIT" | "0" if !(self.is_zsh() && self.scope.frame.is_some()) => {
                    self.spend(state.definitions.functions.len() / 8);
                    let trap = (action.known().map(Text::from), self.scope.span);
                    Rc::make_mut(&mut state.definitions).exit_trap = (!clears).then_some(trap);
                }
                // No signal is sent, unless by a `kill` that loses the shell.
                "INT" | "TERM" | "HUP" | "QUIT" | "USR1" | "USR2" | "PIPE" | "1" | "2" | "3" | "15" => {}
                "ERR" | "DEBUG" | "RETURN" if clears => {}
                "ERR" if action.known().is_some_and(|text| self.only_echoes(text, &state)) => {
                    state.options.traces = true;
                }
                _ => {
                    const WHY: &str = "this trap can run between any two commands";
                    self.trace.run_unseen(self.scope.span, WHY);
                    return self.unmodelled(state, WHY, out);
                }
            }
        }
        self.conclude(Odds::Succeeds, state, out);
    }

    pub(super) fn wait(&mut self, call: Invocation, state: State, out: &mut Paths) {
        match call.args() {
            [] => self.conclude(Odds::Succeeds, state, out),
            args if args.iter().any(|arg| arg.text.starts_with('-') && arg.text.contains('p')) => {
                self.unmodelled(state, NOT_MODELLED, out)
            }
            _ => self.conclude(Odds::Unsure, state, out),
        }
    }

    pub(super) fn kill(&mut self, call: Invocation, state: State, out: &mut Paths) {
        let is_everyone = |arg: &Arg| matches!(arg.known(), Some("0" | "-1"));
        let may_be_own = |arg: &Arg| arg.known().is_none() && arg.parameter != Some("!");
        if (self.knows_own_pid && call.args().iter().any(may_be_own))
            || call.args().last().is_some_and(is_everyone)
        {
            self.unmodelled(state, "this can signal the shell itself", out);
        } else {
            self.harmless(state, out);
        }
    }
}
