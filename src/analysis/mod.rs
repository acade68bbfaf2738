//! An abstract interpreter: it follows every path through a command, and runs none of it.
//!
//! Success and failure are separate paths, each with its own [`State`]. Whatever is not modelled
//! and could move the shell or set a variable makes that unknown, through [`Interpreter::lose`].

mod builtins;
mod compound;
mod disk;
mod expand;
mod external;
mod lists;
mod loops;
mod paths;
mod redirects;
mod scripts;
mod simple;
mod state;
mod touches;
mod trace;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(crate) use disk::{Entry, RealDisk};
pub(crate) use external::program_of;
pub(crate) use trace::{Attempt, Cd, Failure, Opening, Outcome, Trace};

use crate::path::{Dialect, join};
use crate::programs::Manifests;
use crate::syntax::{Doubt, Reads, Script};
use crate::{Request, Shell, ShellModel, Span, Via, limits};
use disk::{Disk, Found, Overlay};
use state::{Dir, Stack, State, Status};
use variables::{Text, Value};

/// The names in a path up to which following it costs little.
const ORDINARY_DEPTH: usize = 24;

/// The machine that a command is followed on.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub dialect: &'a Dialect,
    /// Absent for a command from another machine.
    pub disk: Option<&'a dyn Disk>,
    pub manifests: Option<&'a dyn Manifests>,
    /// The user's own directory flags, by program.
    pub dir_flags: &'a BTreeMap<String, Vec<String>>,
}

impl Machine<'_> {
    /// Where an absolute path leads before the command runs.
    pub fn find(&self, path: &str) -> Found {
        self.disk.map_or_else(Found::unknown, |disk| Overlay::default().find(disk, path, true))
    }
}

/// The states in which a command can finish.
type Paths = Vec<State>;

struct Interpreter<'a> {
    machine: Machine<'a>,
    trace: Trace,
    scope: Scope,
    reads: Reads,
    /// The shell may be an interactive one, which expands aliases.
    is_persistent: bool,
    /// Counts the times that a word takes in the working directory.
    cwd_reads: usize,
    /// The command has asked for the shell's process id, so a `kill` may be aimed at it.
    knows_own_pid: bool,
    depth: usize,
    glob_entries: usize,
    /// A git command that is not modelled may have made a checkout anywhere.
    checkouts_unseen: bool,
    /// `exec` may have sent the shell's output elsewhere.
    stdout_moved: bool,
    /// Counts whatever a word or a redirection does besides giving a value.
    side_effects: usize,
    /// Paths on which an expansion failed, until the command that it was for takes them.
    abandoned: Paths,
    /// How the last substitution can end, and whether it is expected to.
    substitution_ends: Vec<(Status, bool)>,
    /// Each string is parsed once, so that the functions in it are the same on every path.
    scripts: BTreeMap<(Span, Text), Result<Rc<Script>, Doubt>>,
}

/// What surrounds the command that is being followed. It is the same on every path there.
#[derive(Clone, Copy)]
struct Scope {
    shell: Flavor,
    /// The innermost command.
    span: Span,
    /// `set -e` is suspended.
    errexit_ignored: bool,
    /// A test or an `||` is waiting for a failure.
    guarded: bool,
    /// The command runs, in one way, on every path.
    inevitable: bool,
    /// A wrapper has moved the program away from the shell's directory.
    displaced: bool,
    stdout: Sink,
    loops: usize,
    /// Inside a function: how many variables its callers hide.
    frame: Option<usize>,
    can_return: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavor {
    Bash,
    Zsh,
    /// Dash or Bash: only what they agree on is known.
    Sh,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sink {
    /// The output of the whole command.
    Host,
    Substitution,
    Elsewhere,
}

/// How an operation on the disk can go, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Odds {
    Succeeds,
    /// It is expected to succeed.
    CanFail,
    /// It can go either way, although no program fails.
    Unsure,
    Fails,
}

/// Follows `script`, parsed from the request's command, from `cwd` in the shell's form.
pub(crate) fn follow(script: &Script, request: &Request, cwd: &str, machine: Machine) -> Trace {
    let source = &request.command;
    let shell = if request.shell == Shell::Zsh { Flavor::Zsh } else { Flavor::Bash };
    let mut interpreter = Interpreter {
        machine,
        trace: Trace::default(),
        scope: Scope { inevitable: true, ..Scope::new(shell, Span(0, source.len()), Sink::Host) },
        reads: script.reads,
        knows_own_pid: false,
        is_persistent: request.shell_model == Some(ShellModel::Persistent),
        cwd_reads: 0,
        depth: 0,
        glob_entries: 0,
        checkouts_unseen: false,
        stdout_moved: false,
        side_effects: 0,
        abandoned: Paths::new(),
        substitution_ends: Vec::new(),
        scripts: BTreeMap::new(),
    };
    interpreter.trace.enter(cwd, Via::Cwd);
    let start = interpreter.start(request, cwd);
    for end in interpreter.script(&script.body, start) {
        interpreter.end(end);
    }
    interpreter.trace.discount_ambiguous();
    interpreter.trace
}

impl Scope {
    /// The scope at the top of a new shell.
    fn new(shell: Flavor, span: Span, stdout: Sink) -> Self {
        let (errexit_ignored, guarded, inevitable, displaced, can_return) = Default::default();
        Self {
            shell,
            span,
            errexit_ignored,
            guarded,
            inevitable,
            displaced,
            stdout,
            loops: 0,
            frame: None,
            can_return,
        }
    }
}

impl Interpreter<'_> {
    fn start(&mut self, request: &Request, cwd: &str) -> State {
        let mut state = State { expected: true, ..State::default() };
        for (name, value) in &request.env {
            let value = if matches!(name.as_str(), "HOME" | "OLDPWD") {
                self.machine.dialect.import(value)
            } else {
                value.into()
            };
            match name.as_str() {
                "OLDPWD" if self.find(&state, &value).is_dir() == Some(true) => {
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
        let physical = match self.machine.disk {
            Some(_) => Some(self.find(&state, cwd)).filter(Found::exists).map(|found| found.path.into()),
            None => Some(Rc::clone(&logical)),
        };
        state.pwd = Value::Text(Rc::clone(&logical));
        state.cwd = Some(Dir { logical, physical });
        if self.is_persistent {
            state.stack = Stack::UNKNOWN;
        }
        state
    }

    fn end(&mut self, state: State) {
        self.trace.may_create |=
            state.disk.unsettled || state.disk.size() > 0 || state.definitions.exit_trap.is_some();
        if let Some(id) = state.last_cd {
            self.trace.cd(id).ends_shell = true;
        }
        // A host that keeps its shell never runs the EXIT trap, and one that does not always does.
        self.trace.ends.push((state.printed_dir().cloned(), state.expected));
        if state.definitions.exit_trap.is_some() {
            for after in self.exit_trap(state) {
                self.trace.ends.push((after.printed_dir().cloned(), after.expected));
            }
        }
    }

    /// Spends `steps` of the budget. False once it is used up, when the caller should give up.
    fn spend(&mut self, steps: usize) -> bool {
        self.trace.steps = self.trace.steps.saturating_add(steps);
        self.trace.exhausted |= self.trace.steps > limits::STEPS;
        !self.trace.exhausted
    }

    /// Runs `inner` in a scope that `enter` has changed, unless that would nest too deeply.
    fn within<T: Default>(
        &mut self,
        enter: impl FnOnce(&mut Scope),
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope;
        enter(&mut self.scope);
        self.depth += 1;
        // One level of syntax opens a few scopes.
        self.trace.exhausted |= self.depth > 4 * limits::DEPTH;
        let result = if self.trace.exhausted { T::default() } else { inner(self) };
        self.depth -= 1;
        self.scope = outer;
        result
    }

    /// Gives up on a shell that has run something that is not modelled.
    fn lose(&mut self, state: &mut State, why: &'static str) {
        if !state.lost {
            self.trace.doubt(self.scope.span, why);
        }
        self.trace.observe(state.idle_cd);
        self.trace.observe(state.last_cd);
        self.trace.functions_escape = true;
        self.side_effects += 1;
        state.lose();
    }

    /// Finishes a command that is not modelled.
    fn unmodelled(&mut self, mut state: State, why: &'static str, out: &mut Paths) {
        self.lose(&mut state, why);
        out.extend([state.clone().with(Status::SUCCESS), state.with(Status::Failure)]);
    }

    /// Finishes a command with each status that it can have.
    fn conclude(&mut self, odds: Odds, state: State, out: &mut Paths) {
        match odds {
            Odds::Succeeds => out.push(state.with(Status::SUCCESS)),
            Odds::CanFail => {
                out.extend([state.clone().with(Status::SUCCESS), state.unexpected().with(Status::Failure)])
            }
            Odds::Unsure => {
                self.fork("whether this succeeds cannot be known before it runs");
                out.extend([state.clone().with(Status::SUCCESS), state.with(Status::Failure)]);
            }
            Odds::Fails => out.push(state.with(Status::Failure)),
        }
    }

    fn fork(&mut self, why: &'static str) {
        self.trace.forks.entry(self.scope.span).or_insert(why);
    }

    /// Writes to standard output. `None` is text that is not known.
    fn print(&mut self, state: &mut State, text: Option<&str>) {
        if self.scope.stdout == Sink::Substitution {
            let both = state
                .output
                .as_deref()
                .zip(text)
                .filter(|(old, new)| old.len() + new.len() <= limits::VALUE_BYTES);
            state.output = both.map(|(old, new)| [old, new].concat().into());
            self.spend(state.output.as_deref().map_or(0, bulk));
        }
    }

    /// Where `path` leads for a program in this state's directory.
    fn find(&mut self, state: &State, path: &str) -> Found {
        self.look(state, path, true)
    }

    fn look(&mut self, state: &State, path: &str, follow_link: bool) -> Found {
        let Some(disk) = self.machine.disk.filter(|_| path.len() <= limits::PATH_BYTES) else {
            return Found::unknown();
        };
        if path.is_empty() {
            return Found { entry: Entry::Missing, path: String::new(), firm: true };
        }
        let path = self.machine.dialect.import(path);
        let Some(base) = state.physical_dir().map(|dir| &**dir).or(path.starts_with('/').then_some("/"))
        else {
            return Found::unknown();
        };
        let path = join(base, &path);
        // Each name is looked up with all those above it, which tells in a very deep path.
        let excess = path.bytes().filter(|byte| *byte == b'/').count().saturating_sub(ORDINARY_DEPTH);
        if self.spend(2 + path.len() / 16 + excess * excess * (1 + path.len() / 512) / 4) {
            state.disk.find(disk, &path, follow_link)
        } else {
            Found::unknown()
        }
    }

    fn is_zsh(&self) -> bool {
        self.scope.shell == Flavor::Zsh
    }
}

/// The steps that it costs to copy `text`.
fn bulk(text: &str) -> usize {
    text.len() / 64
}
