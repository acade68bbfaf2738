//! Programs. None can move the shell; what matters is where they run, and what they do to the disk.

use super::shells::flavor_of;
use super::{Interpreter, powershell};
use crate::analysis::effects;
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Loss, Sink, State, States, Status};
use crate::analysis::tracker::{Footing, Odds, bulk};
use crate::base::Span;
use crate::base::path_text::{dirname, file_name};
use crate::programs::{self, Call, Effect, setup};

impl Interpreter<'_, '_> {
    pub(super) fn external(&mut self, call: Invocation, mut state: State, out: &mut States) {
        state.last_cd = None;
        let name = call.name().map(well_known_name).unwrap_or_default();
        if effects::is_file_operation(&call.argv[0].text) && !is_on_path(&state) {
            self.tracker.trace.run(self.tracker.scope.span, call.name(), state.dir());

            self.tracker.note_side_effect();
            self.tracker.print(&mut state, None);
            state.disk.doubt_everywhere(Loss::FilesAndDirs);
            state.disk.unsettle();
            return self.tracker.conclude(Odds::Unsure, state, out);
        }
        if self.wrapper(name, call, &state, out) {
            return effects::note_plain_run(self.tracker, &state, call);
        }
        let is_elsewhere = self.tracker.scope.displaced && state.cwd.is_none();
        let run = self.tracker.trace.run(self.tracker.scope.span, call.name(), state.dir());
        run.elsewhere |= is_elsewhere;
        run.redefined |= state.lost || name == "cd";
        if self.tracker.is_zsh()
            && !state.lost
            && call.argv.iter().any(|arg| arg.is_pattern && arg.known().is_some())
        {
            // zsh refuses the unmatched glob. A later pass still loads instructions for the intended paths.
            self.tracker.trace.has_gap = true;
            if !self.tracker.pass.presumes {
                return self.tracker.conclude(Odds::Fails, state, out);
            }
        }
        if self.tracker.scope.stdout == Sink::Substitution
            && setup::is_printer(&call.argv[0].text, call.args().first().and_then(Arg::known))
        {
            self.tracker.setup_printers.push(self.tracker.scope.span);
        }
        if name == "which" {
            self.tracker.note_open_test();
        }
        let shell = flavor_of(name);
        if !state.lost
            && (shell.is_some_and(|shell| self.child_shell(shell, call, &state, out))
                || powershell::child_shell(self.tracker, call, &state, out)
                || (is_on_path(&state) && effects::pure(self.tracker, name, call, &mut state, out)))
        {
            return effects::note_plain_run(self.tracker, &state, call);
        }
        let argv: Vec<_> = call.argv.iter().map(Arg::guess).collect();
        let stdin = call.stdin;
        self.tracker.spend(argv.len() + stdin.map_or(0, bulk));
        let usage =
            programs::describe(&Call { argv: &argv, stdin, dir_flags: self.tracker.machine.dir_flags });
        let dirs = effects::touch_all(self.tracker, call, &usage, &state);
        if !usage.moves.is_empty() {
            self.keep_flags_after_rebuild(&state);
        }
        self.tracker.may_have_rebuilt |=
            usage.effect == Effect::Unknown || usage.paths.iter().any(|path| path.removes);
        if state.lost {
            return out.extend([state.clone().with(Status::SUCCESS), state.with(Status::Failure)]);
        }
        if let Some(inner) = usage.inner.and_then(|start| call.from(start)) {
            self.shell_under_runner(inner, dirs.last().and_then(Option::as_ref), &state);
        }
        if usage.removes_untracked {
            state.disk.doubt_everywhere(Loss::FilesAndDirs);
        }
        if name == "git"
            && effects::git(self.tracker, call, dirs.last().and_then(Option::as_ref), &mut state, out)
        {
            return;
        }
        self.tracker.note_side_effect();
        if matches!(name, "env" | "printenv") {
            self.tracker.trace.observe(state.redundant_cd);
        }
        if name == "find" {
            self.find_commands(call, &mut state);
        }
        if self.tracker.machine.disk.is_none() {
            self.tracker.print(&mut state, None);
            return self.tracker.conclude(Odds::CanFail, state, out);
        }
        match effects::file_operation(self.tracker, name, call, &mut state) {
            Some(odds) => self.tracker.conclude(odds, state, out),
            None => {
                let mut ends = States::new();
                effects::other_program(self.tracker, name, call, &usage, &dirs, state, &mut ends);
                if let (Some(Some(dir)), Effect::Unknown) = (dirs.last(), usage.effect) {
                    effects::sweep(self.tracker, name, call, dir, &mut ends);
                }
                out.extend(ends);
            }
        }
    }

    /// A flag that names the shell's own directory is needed once that may have been made anew.
    fn keep_flags_after_rebuild(&mut self, state: &State) {
        let (footing, command) = (self.tracker.footing(state), self.tracker.scope.span);
        let inside = self.tracker.trace.flags.range_mut(Span(command.0, 0)..=Span(command.1, command.1));
        for (_, flag) in inside.filter(|(_, flag)| flag.command == command) {
            flag.removable &= footing == Footing::Certain;
            flag.redundant_in.take_if(|_| footing == Footing::Doubtful);
        }
    }

    /// Follows what `find -exec` and its kin run.
    fn find_commands(&mut self, call: Invocation, state: &mut State) {
        let mut rest = call.args();
        while let Some(start) =
            rest.iter().position(|arg| matches!(&*arg.text, "-exec" | "-execdir" | "-ok" | "-okdir"))
        {
            let moves = rest[start].text.ends_with("dir");
            rest = &rest[start + 1..];
            let length = rest.iter().position(|arg| matches!(&*arg.text, ";" | "+")).unwrap_or(rest.len());
            let argv: Vec<_> = rest[..length].iter().map(|arg| arg.with_holes("{}")).collect();
            rest = &rest[length..];
            let Some(inner) = Invocation { argv: &argv, stdin: None, pinned: true, ..call }.from(0) else {
                continue;
            };
            self.concurrently(state, |this, mut job| {
                if moves {
                    this.tracker.doubt("find runs this in the directory of each match");
                    this.tracker.scope.displaced = true;
                    job.forget_directory();
                }
                this.externals(inner, job)
            });
        }
    }

    pub(super) fn externals(&mut self, call: Invocation, state: State) -> States {
        let mut out = States::new();
        self.external(call, state, &mut out);
        out
    }
}

/// The name by which a program is known: its own, where its path is a standard one.
pub(super) fn well_known_name(path: &str) -> &str {
    let is_standard = matches!(dirname(path), "/bin" | "/usr/bin" | "/usr/local/bin" | "/opt/homebrew/bin");
    if is_standard { file_name(path) } else { path }
}

/// Whether PATH still leads to the standard programs, as far as can be told.
fn is_on_path(state: &State) -> bool {
    state
        .variables
        .get("PATH")
        .and_then(|path| path.value.text())
        .is_none_or(|path| path.split(':').any(|dir| dir.ends_with("bin")))
}
