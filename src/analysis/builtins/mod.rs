//! The shell's builtins. Each is modelled, is known to be harmless, or loses the shell.

mod assign;
mod cd;
mod control;
mod options;
mod stack;
mod test;
mod text;

use super::simple::Invocation;
use super::state::{State, Status};
use super::{Flavor, Interpreter, Odds, Paths, Sink};

const NOT_MODELLED: &str = "this builtin, or this use of it, is not modelled";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Modelled,
    /// It can print and fail, and changes nothing that is followed.
    Harmless,
    Unmodelled,
}

fn class(name: &str, shell: Flavor) -> Option<Class> {
    Some(match name {
        "cd" | "pushd" | "popd" | "dirs" | "pwd" | "echo" | "printf" | ":" | "true" | "false" | "test"
        | "[" | "export" | "declare" | "typeset" | "local" | "readonly" | "unset" | "read" | "mapfile"
        | "readarray" | "getopts" | "let" | "set" | "shopt" | "shift" | "exit" | "return" | "break"
        | "continue" | "eval" | "source" | "." | "exec" | "trap" | "wait" | "kill" | "command"
        | "builtin" | "alias" | "hash" | "jobs" => Class::Modelled,
        "type" | "help" | "times" | "umask" | "ulimit" | "disown" | "unalias" | "history" | "caller"
        | "bg" | "fg" => Class::Harmless,
        "enable" | "fc" | "bind" | "compgen" | "complete" | "compopt" | "logout" | "suspend" => {
            Class::Unmodelled
        }
        "chdir" if shell != Flavor::Bash => Class::Unmodelled,
        "setopt" | "unsetopt" | "emulate" | "autoload" | "zmodload" | "noglob" | "-" | "r" | "bye"
        | "print" | "pushln" | "getln" | "integer" | "float" | "private" | "functions" | "unfunction"
        | "unhash" | "disable" | "vared" | "zparseopts" | "zstyle" | "zformat" | "zregexparse" | "sched"
            if shell == Flavor::Zsh =>
        {
            Class::Unmodelled
        }
        _ => return None,
    })
}

impl Interpreter<'_> {
    pub(super) fn builtin_or_external(
        &mut self,
        name: &str,
        call: Invocation,
        mut state: State,
        out: &mut Paths,
    ) {
        let Some(class) = class(name, self.scope.shell) else { return self.external(call, state, out) };
        if let Some(inner) = self.prefixed(name, call) {
            return self.within(|_| {}, |this| this.run_prefixed(name, inner, state, out));
        }
        self.trace.run(self.scope.span, Some(name), state.dir()).elsewhere |=
            self.scope.displaced && state.cwd.is_none();
        self.refuse_unmatched(call.argv, &mut state);
        if !state.is_running() {
            return out.push(state);
        }
        if !matches!(name, "exit" | "return" | "eval" | "source" | ".") {
            state.last_cd = None;
        }
        // These leave no mark from inside a substitution that takes in what they print.
        let is_captured =
            matches!(name, "pwd" | "echo" | "printf") && self.scope.stdout == Sink::Substitution;
        self.side_effects += usize::from(!is_captured && !matches!(name, "cd" | ":" | "true" | "test" | "["));
        match class {
            Class::Modelled => self.builtin(name, call, state, out),
            Class::Harmless => self.harmless(state, out),
            Class::Unmodelled => self.unmodelled(state, NOT_MODELLED, out),
        }
    }

    fn builtin(&mut self, name: &str, call: Invocation, state: State, out: &mut Paths) {
        let is_query = |flags: &[&str]| {
            call.args().iter().all(|arg| arg.known().is_some_and(|arg| flags.contains(&arg)))
        };
        match name {
            "cd" => self.cd(call, state, out),
            "pushd" => self.pushd(call, state, out),
            "popd" => self.popd(call, state, out),
            "dirs" => self.dirs(call, state, out),
            "pwd" => self.pwd(call, state, out),
            "echo" => self.echo(call, state, out),
            "printf" => self.printf(call, state, out),
            ":" | "true" | "false" => out.push(state.with(Status::of(name != "false"))),
            "test" | "[" => self.test(name, call, state, out),
            "shopt" | "mapfile" | "readarray" if self.is_zsh() => self.conclude(Odds::Fails, state, out),
            "export" | "declare" | "typeset" | "local" | "readonly" => self.declare(name, call, state, out),
            "unset" => self.unset(call, state, out),
            "read" | "mapfile" | "readarray" | "getopts" => self.read(name, call, state, out),
            "let" => self.let_builtin(call, state, out),
            "set" => self.set_builtin(call, state, out),
            "shopt" => self.shopt(call, state, out),
            "shift" => self.shift(call, state, out),
            "exit" | "return" => self.exit(name, call, state, out),
            "break" | "continue" => self.leave_loop(name, call, state, out),
            "eval" => self.eval(call, state, out),
            "source" | "." => self.source(call, state, out),
            "exec" => self.exec(call, state, out),
            "trap" => self.trap(call, state, out),
            "wait" => self.wait(call, state, out),
            "kill" => self.kill(call, state, out),
            "command"
                if call.args().first().is_some_and(|flag| matches!(flag.known(), Some("-v" | "-V"))) =>
            {
                self.harmless(state, out)
            }
            "alias" if self.scope.shell == Flavor::Bash && !self.is_persistent => self.harmless(state, out),
            "hash" if call.known_args().is_some_and(|names| !names.concat().contains(['-', '='])) => {
                self.harmless(state, out)
            }
            "alias" | "hash" | "jobs" if is_query(&["-l", "-p", "-r"]) => self.harmless(state, out),
            _ => self.unmodelled(state, NOT_MODELLED, out),
        }
    }

    fn harmless(&mut self, mut state: State, out: &mut Paths) {
        self.print(&mut state, None);
        self.conclude(Odds::CanFail, state, out);
    }

    /// The command that `command`, `builtin` or `exec` is given to run.
    fn prefixed<'c>(&self, name: &str, call: Invocation<'c>) -> Option<Invocation<'c>> {
        let flags: &[&str] = match name {
            "command" => &["-p", "--"],
            "builtin" | "exec" => &["--"],
            _ => return None,
        };
        let start = 1 + call.args().iter().take_while(|arg| flags.contains(&&*arg.text)).count();
        call.from(start).filter(|inner| !inner.argv[0].text.starts_with('-'))
    }

    fn run_prefixed(&mut self, prefix: &str, inner: Invocation, state: State, out: &mut Paths) {
        let is_builtin = inner.name().map(|name| class(name, self.scope.shell).is_some());
        // Bash stops ignoring errexit inside these, and zsh can exec a builtin or a function.
        let is_quirky = match prefix {
            "exec" => self.is_zsh() && (is_builtin != Some(false) || !state.definitions.functions.is_empty()),
            _ => state.options.errexit && matches!(inner.name(), Some("eval" | "source" | ".")),
        };
        match prefix {
            _ if is_quirky => {
                self.trace.run_unseen(self.scope.span, NOT_MODELLED);
                self.unmodelled(state, NOT_MODELLED, out);
            }
            "exec" => self.replace_shell(inner, state, out),
            "command" if self.is_zsh() => self.external(inner, state, out),
            "builtin" if is_builtin == Some(false) => {
                self.trace.run(self.scope.span, Some(prefix), state.dir());
                self.conclude(Odds::Fails, state, out);
            }
            _ => self.invoke(inner, false, state, out),
        }
    }
}
