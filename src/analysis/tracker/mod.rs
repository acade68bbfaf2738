//! What lasts for a whole analysis: the evidence so far, the steps that are left, and the scope.
//!
//! Expansion, the builtins and the interpreter all report here, and reach the disk only through here.

mod disk;
mod merge;
mod pipes;
mod variables;
mod zsh_variables;

pub(super) use disk::Footing;
pub(super) use merge::Likeness;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::machine::Machine;
use super::shell::{Flow, Scope, Sink, State, States, Status, Text};
use super::trace::{Flavor, Trace};
use crate::api::{Shell, ShellModel};
use crate::base::{Span, limits, stack};
use crate::syntax::{self, Doubt, Reads, Script};

pub(super) const NOT_MODELLED: &str = "this builtin, or this use of it, is not modelled";
pub(super) const VERSIONS_DIFFER: &str = "Bash 3.2 and later ones differ on this";

pub(super) struct Tracker<'m> {
    pub machine: Machine<'m>,
    pub trace: Trace,
    pub scope: Scope,
    pub reads: Reads,
    /// The command has asked for the shell's process id, so a `kill` may be aimed at it.
    pub knows_own_pid: bool,
    /// A git command that is not modelled may have made a checkout anywhere.
    pub checkouts_unseen: bool,
    /// `exec` may have sent the shell's output elsewhere.
    pub stdout_moved: bool,
    /// A glob, a brace or a `for` loop has given a list of words.
    pub has_list: bool,
    /// A glob or a brace had too many words to list.
    pub has_long_list: bool,
    /// How many directory entries globs have read.
    pub glob_entries: usize,
    /// States in which an expansion failed. They wait here until the current command ends.
    pub abandoned: States,
    /// How the last substitution can end, and whether it is expected to.
    pub substitution_ends: Vec<(Status, bool)>,
    /// The commands that print well-known set-up.
    pub setup_printers: Vec<Span>,
    /// The functions that a set-up file defines, and that can move the shell.
    pub moving_functions: BTreeSet<String>,
    /// A program has run that may remove a directory and make it again. Only kept where there is no disk.
    pub may_have_rebuilt: bool,
    /// Code that could not be seen may have defined functions or aliases.
    pub may_have_defined: bool,
    /// The shell's own directory is removed or moved on some way through the command.
    pub removes_own_dir: bool,
    /// The latest command to read a variable that only an earlier shell had, and that variable.
    pub lost_read: Option<(Span, Text)>,
    pub pipes: pipes::Pipes,
    pub pass: Pass,
    activity: Activity,
    depth: usize,
    /// Each string is parsed once, so that the functions in it are the same in every state.
    scripts: BTreeMap<(Span, Text), Result<Rc<Script>, Doubt>>,
}

/// One walk through the command.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub steps: usize,
    /// Assume that code which cannot be followed changes nothing. Only the touches of such a pass are used.
    pub presumes: bool,
    /// A long list of paths is cut to one of each kind. Only a pass that presumes does so.
    pub samples: bool,
    /// A pipeline that is not to be followed.
    pub skips: Option<Span>,
}

/// Running counts. Comparing two tells what was done between them.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    /// Whatever is done besides giving a word its value or moving the shell.
    pub side_effects: usize,
    /// The times that a word took in the working directory.
    pub cwd_reads: usize,
    /// The tests whose result is not known.
    pub open_tests: usize,
    /// In PowerShell: the commands that ran.
    pub commands: usize,
    /// Those of them that may have moved the shell.
    pub moves: usize,
}

/// How an operation on the disk can go, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Odds {
    Succeeds,
    /// It is expected to succeed.
    CanFail,
    /// It can go either way, although no program fails.
    Unsure,
    Fails,
}

impl<'m> Tracker<'m> {
    pub fn new(machine: Machine<'m>, scope: Scope, reads: Reads, pass: Pass) -> Self {
        Self {
            machine,
            trace: Trace { skipped: pass.skips, ..Trace::default() },
            scope,
            reads,
            knows_own_pid: false,
            checkouts_unseen: false,
            stdout_moved: false,
            has_list: false,
            has_long_list: false,
            glob_entries: 0,
            abandoned: States::new(),
            substitution_ends: Vec::new(),
            setup_printers: Vec::new(),
            moving_functions: BTreeSet::new(),
            may_have_rebuilt: false,
            may_have_defined: false,
            removes_own_dir: false,
            lost_read: None,
            pipes: pipes::Pipes::default(),
            pass,
            activity: Activity::default(),
            depth: 0,
            scripts: BTreeMap::new(),
        }
    }

    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Setting a variable, changing the disk and losing the shell count as side effects by themselves.
    pub fn note_side_effect(&mut self) {
        self.activity.side_effects += 1;
    }

    pub fn note_cwd_read(&mut self) {
        self.activity.cwd_reads += 1;
    }

    pub fn note_open_test(&mut self) {
        self.activity.open_tests += 1;
    }

    pub fn note_command(&mut self) {
        self.activity.commands += 1;
    }

    pub fn note_move(&mut self) {
        self.activity.moves += 1;
    }

    /// Whether this is the command's own top level.
    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    /// Counts `steps` of work. Returns false once the limit is passed, and the caller should then give up.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.trace.steps = self.trace.steps.saturating_add(steps);
        self.trace.exhausted |= self.trace.steps > self.pass.steps;
        !self.trace.exhausted
    }

    /// Runs `inner` in a scope that `enter` has changed, unless that would nest too deeply.
    pub fn within<T: Default>(
        &mut self,
        enter: impl FnOnce(&mut Scope),
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope;
        enter(&mut self.scope);
        self.depth += 1;
        // One level of syntax opens a few scopes.
        self.trace.exhausted |= self.depth > 4 * limits::DEPTH;
        let result =
            if self.trace.exhausted { T::default() } else { stack::with_room(self.depth, || inner(self)) };
        self.depth -= 1;
        self.scope = outer;
        result
    }

    /// Gives up on a shell that has run something that is not modelled.
    pub fn lose(&mut self, state: &mut State, why: &'static str) {
        self.trace.has_gap = true;
        self.activity.moves += usize::from(!state.lost);
        if self.pass.presumes {
            return;
        }
        if !state.lost {
            self.trace.doubt(self.scope.span, why);
        }
        self.trace.observe(state.redundant_cd);
        self.trace.observe(state.last_cd);
        self.trace.functions_escape = true;
        self.note_side_effect();
        state.lose();
    }

    /// Finishes a command that is not modelled.
    pub fn unmodelled(&mut self, mut state: State, why: &'static str, out: &mut States) {
        self.lose(&mut state, why);
        out.extend([state.clone().with(Status::SUCCESS), state.with(Status::Failure)]);
    }

    /// Finishes a command with each status that it can have.
    pub fn conclude(&mut self, odds: Odds, state: State, out: &mut States) {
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

    /// Notes why the current command loses a directory.
    pub fn doubt(&mut self, why: &'static str) {
        self.trace.doubt(self.scope.span, why);
    }

    pub fn fork(&mut self, why: &'static str) {
        self.trace.forks.entry(self.scope.span).or_insert(why);
    }

    /// Writes to standard output. `None` is text that is not known.
    pub fn print(&mut self, state: &mut State, text: Option<&str>) {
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

    /// Whether the shell has run earlier commands. It may then be interactive, and expand aliases.
    pub fn is_persistent(&self) -> bool {
        self.machine.shell_model == Some(ShellModel::Persistent)
    }

    pub fn is_zsh(&self) -> bool {
        self.scope.shell == Flavor::Zsh
    }

    pub fn may_be_old_bash(&self) -> bool {
        self.machine.old_bash && !self.is_zsh()
    }

    /// Notes something that Bash 3.2 does in another way than Bash 5.
    pub fn differs_by_version(&mut self, state: &mut State) {
        if self.may_be_old_bash() {
            self.lose(state, VERSIONS_DIFFER);
        }
    }

    pub fn errexit(&self, state: &mut State) {
        if state.options.errexit && !self.scope.errexit_ignored && !state.status.is_success() {
            state.flow = Flow::Exit;
        }
    }

    pub fn harmless(&mut self, mut state: State, out: &mut States) {
        self.print(&mut state, None);
        self.conclude(Odds::CanFail, state, out);
    }

    pub fn parse(&mut self, text: &str) -> Result<Rc<Script>, &'static str> {
        let span = self.scope.span;
        let shell = if self.is_zsh() { Shell::Zsh } else { Shell::Bash };
        let key = (span, Text::from(text));
        // Parsing is the costliest work there is, byte for byte.
        if !self.spend(if self.scripts.contains_key(&key) { bulk(text) } else { 8 + 2 * text.len() }) {
            return Err("the command is too complex to follow");
        }
        let script =
            self.scripts.entry(key).or_insert_with(|| syntax::parse(text, shell, Some(span)).map(Rc::new));
        script.clone().map_err(|doubt| doubt.why)
    }
}

/// The steps that it costs to copy `text`.
pub(super) fn bulk(text: &str) -> usize {
    text.len() / 64
}
