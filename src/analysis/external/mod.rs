//! Programs. None can move the shell; what matters is where they run, and what they do to the disk.

mod files;
mod git;
mod pure;
mod shells;
mod wrappers;

pub(crate) use wrappers::program_of;

use super::disk::{Change, Entry};
use super::expand::{Arg, HOLE};
use super::paths::forget_directory;
use super::redirects::Stdin;
use super::simple::Invocation;
use super::state::{State, Status};
use super::variables::Text;
use super::{Flavor, Interpreter, Odds, Paths};
use crate::Via;
use crate::path::{dirname, file_name};
use crate::programs::{self, Base, Call, Effect, PathUse, Usage};

/// A path from `usage`, with the directory that it starts from.
type Located<'u> = (&'u PathUse<'u>, Option<&'u str>);

impl Interpreter<'_> {
    pub(super) fn external(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        state.last_cd = None;
        let name = call.name().map(well_known_name).unwrap_or_default();
        if files::is_modelled(&call.argv[0].text) && !is_on_path(&state) {
            self.trace.run(self.scope.span, call.name(), state.dir());

            self.side_effects += 1;
            self.print(&mut state, None);
            state.disk.erode("/", true);
            state.disk.unsettle();
            return self.conclude(Odds::Unsure, state, out);
        }
        if self.wrapper(name, call, &state, out) {
            return;
        }
        let is_elsewhere = self.scope.displaced && state.cwd.is_none();
        let run = self.trace.run(self.scope.span, call.name(), state.dir());
        run.elsewhere |= is_elsewhere;
        run.redefined |= state.lost || name == "cd";
        if self.is_zsh() && !state.lost && call.argv.iter().any(|arg| arg.is_pattern && arg.known().is_some())
        {
            return self.conclude(Odds::Fails, state, out);
        }
        let shell = match name {
            "bash" => Some(Flavor::Bash),
            "zsh" => Some(Flavor::Zsh),
            "sh" | "dash" => Some(Flavor::Sh),
            _ => None,
        };
        if !state.lost
            && (shell.is_some_and(|shell| self.child_shell(shell, call, &state, out))
                || (is_on_path(&state) && self.pure(name, call, &mut state, out)))
        {
            return;
        }
        let argv: Vec<_> = call.argv.iter().map(Arg::guess).collect();
        let stdin = match call.stdin {
            Stdin::Text(text) => Some(text),
            Stdin::Unknown => None,
        };
        self.spend(argv.len() + stdin.map_or(0, super::bulk));
        let usage = programs::describe(&Call { argv: &argv, stdin, dir_flags: self.machine.dir_flags });
        let dirs = self.touch_all(call, &usage, &state);
        if state.lost {
            return out.extend([state.clone().with(Status::SUCCESS), state.with(Status::Failure)]);
        }
        if name == "git" && self.git(call, dirs.last().and_then(Option::as_deref), &mut state, out) {
            return;
        }
        self.side_effects += 1;
        if matches!(name, "env" | "printenv") {
            self.trace.observe(state.idle_cd);
        }
        if name == "find" {
            self.find_commands(call, &mut state);
        }
        if self.machine.disk.is_none() {
            self.print(&mut state, None);
            return self.conclude(Odds::CanFail, state, out);
        }
        match self.file_operation(name, call, &mut state) {
            Some(odds) => self.conclude(odds, state, out),
            None => self.other_program(name, call, &usage, &dirs, state, out),
        }
    }

    fn other_program(
        &mut self,
        name: &str,
        call: Invocation,
        usage: &Usage,
        dirs: &[Option<Text>],
        mut state: State,
        out: &mut Paths,
    ) {
        self.print(&mut state, None);
        let mut reads_missing = false;
        for path in &usage.paths {
            let base = if let Base::Moved(moves) = path.base {
                dirs.get(moves).and_then(Option::as_deref)
            } else {
                None
            };
            if path.removes {
                self.may_remove(name, (path, base), call, &mut state);
            } else if path.via == Via::Write && usage.effect == Effect::Listed {
                self.may_write((path, base), &mut state);
            } else if matches!(name, "ls" | "cat" | "stat") && path.via == Via::Read {
                reads_missing |= path.path.is_some_and(|path| self.find(&state, path).is_missing());
            }
        }
        if usage.effect == Effect::Unknown || files::is_modelled(name) {
            state.disk.unsettle();
        }
        if reads_missing {
            out.extend([state.clone().with(Status::Failure), state.unexpected().with(Status::SUCCESS)]);
        } else {
            self.conclude(Odds::CanFail, state, out);
        }
    }

    fn may_remove(&mut self, name: &str, (usage, base): Located, call: Invocation, state: &mut State) {
        let word = usage.arg.and_then(|index| call.argv.get(index));
        // Of a path that is known in part, only the directory that leads it is.
        let lead = || {
            word.map(|word| {
                dirname(&word.text[..word.text.find([HOLE, '*', '?', '[']).map_or(0, |vague| vague + 1)])
            })
        };
        let text = usage.path.or_else(|| lead().filter(|lead| *lead != "."));
        // `rmdir -p` removes the directories above too.
        let text =
            text.filter(|_| name != "rmdir" || !call.args().iter().any(|arg| arg.text.starts_with('-')));
        let path = text.and_then(|text| self.place(state, base, text));
        let is_recursive = |arg: &Arg| {
            !arg.is_single() && arg.text.starts_with(HOLE)
                || (arg.text.starts_with('-') && arg.text.contains(['r', 'R', 'd', HOLE]))
        };
        let dirs_too = name != "rm" || call.args().iter().any(is_recursive);
        self.spend(state.disk.size() / 4);
        for follow_link in [true, false] {
            match path.as_deref().map(|path| self.look(state, path, follow_link)) {
                Some(found) if found.entry != Entry::Unknown => state.disk.erode(&found.path, dirs_too),
                Some(_) => {}
                None => state.disk.erode("/", dirs_too),
            }
        }
    }

    fn may_write(&mut self, (usage, base): Located, state: &mut State) {
        let Some(path) = usage.path.and_then(|path| self.place(state, base, path)) else {
            return state.disk.unsettle();
        };
        let found = self.find(state, &path);
        match found.entry {
            Entry::File if found.firm => self.change(state, &found.path, Change::File, false),
            Entry::Missing if found.firm => self.change(state, &found.path, Change::Unknown, false),
            _ => {}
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
            let Some(inner) = Invocation { argv: &argv, stdin: Stdin::Unknown, pinned: true, ..call }.from(0)
            else {
                continue;
            };
            self.concurrently(state, |this, mut job| {
                if moves {
                    this.trace.doubt(this.scope.span, "find runs this in the directory of each match");
                    this.scope.displaced = true;
                    forget_directory(&mut job);
                }
                this.externals(inner, job)
            });
        }
    }

    fn externals(&mut self, call: Invocation, state: State) -> Paths {
        let mut out = Paths::new();
        self.external(call, state, &mut out);
        out
    }

    /// Records a change in the overlay.
    pub(super) fn change(&mut self, state: &mut State, path: &str, change: Change, exact: bool) {
        self.spend(2 + state.disk.cost_to_edit());
        state.disk.set(path, change, exact);
    }

    /// Forgets the working directory if its path no longer leads to it.
    pub(super) fn check_cwd(&mut self, state: &mut State) {
        let Some(dir) = state.cwd.clone().filter(|_| self.machine.disk.is_some()) else { return };
        let found = self.find(state, &dir.logical);
        let was_replaced = dir
            .physical
            .as_deref()
            .is_some_and(|physical| found.entry != Entry::Dir || found.path != physical);
        if was_replaced {
            self.trace.doubt(self.scope.span, "this moves or removes the directory that the shell is in");
            state.cwd = None;
        }
    }
}

/// The name by which a program is known: its own, where its path is a standard one.
fn well_known_name(path: &str) -> &str {
    if !path.contains('/') {
        return path;
    }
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

/// Whether `word` is in a list that is separated by spaces.
fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
