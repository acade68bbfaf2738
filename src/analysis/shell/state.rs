//! The shell's state along one path through a command. A subshell is a copy of it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::variables::{Text, Value, Variables};
use super::{Object, Overlay};
use crate::analysis::trace::CdId;
use crate::base::{RealPath, ShellPath, Span};
use crate::syntax::Command;

/// The states that a shell can be in at one point of a command.
pub(crate) type States = Vec<State>;

#[derive(Debug, Clone, Default)]
pub(crate) struct State {
    /// Every program on the way here succeeded.
    pub expected: bool,
    /// The last cd to fail, while the shell is where that failure left it.
    pub failed_cd: Option<CdId>,
    /// In zsh: the command that set `path`, and so replaced `PATH`.
    pub path_replaced_by: Option<Span>,
    /// The words that a test has found to be directories, since the last assignment or move.
    pub tested_dirs: Vec<Span>,
    pub status: Status,
    pub flow: Flow,
    /// Code that is not modelled has run in this shell. Any name may now mean anything.
    pub lost: bool,
    pub options: Options,
    /// The cd that set `$?` and `$_`, until another command does.
    pub last_cd: Option<CdId>,
    /// The cd that set OLDPWD without moving.
    pub redundant_cd: Option<CdId>,
    /// `$_`, where the command reads it and it is known.
    pub last_argument: Option<Text>,
    pub cwd: Option<Dir>,
    pub pwd: Value,
    pub oldpwd: Value,
    pub stack: Stack,
    pub variables: Rc<Variables>,
    /// The positional parameters, if their number is known.
    pub arguments: Option<Rc<[Option<Text>]>>,
    pub definitions: Rc<Definitions>,
    pub disk: Overlay,
    /// What the enclosing substitution has captured so far, if that is known.
    pub output: Option<Text>,
    /// The same in PowerShell, whose output is objects.
    pub emitted: Object,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Dir {
    /// As `pwd` prints it.
    pub logical: ShellPath,
    /// With links resolved, if they can be.
    pub physical: Option<RealPath>,
}

impl Dir {
    /// A directory that is reached through no link.
    pub fn physical(path: RealPath) -> Self {
        Self { logical: path.to_shell_path(), physical: Some(path) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Code(u8),
    /// Some status other than 0.
    Failure,
    /// Never the result of a command: only where the last one's no longer matters, or is not known.
    #[default]
    Any,
}

impl Status {
    pub const SUCCESS: Self = Self::Code(0);

    pub fn of(success: bool) -> Self {
        Self::Code(u8::from(!success))
    }

    pub fn is_success(self) -> bool {
        self == Self::SUCCESS
    }
}

/// Whether the shell runs the next command, or is leaving a loop, a function, a line or the script.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Flow {
    #[default]
    Onward,
    Break(usize),
    Continue(usize),
    Return,
    /// An expansion failed, so the rest of the line is dropped. zsh drops the rest of the script.
    /// In PowerShell, an error has ended the statement.
    AbandonLine,
    /// In PowerShell, an error ends the script unless it is caught.
    Throw,
    Exit,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Options {
    pub errexit: bool,
    pub inherit_errexit: bool,
    pub pipefail: bool,
    pub lastpipe: bool,
    pub nounset: bool,
    pub physical: bool,
    pub allexport: bool,
    pub noclobber: bool,
    pub noglob: bool,
    pub nullglob: bool,
    pub dotglob: bool,
    pub globstar: bool,
    /// Commands are echoed or trapped, so taking one out can change the output.
    pub traces: bool,
}

/// The directory stack, without the working directory at its top.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Stack {
    /// Nearest first.
    pub entries: Vec<Option<Text>>,
    /// Unknown entries may lie below these.
    pub bottomless: bool,
}

impl Stack {
    pub const UNKNOWN: Self = Self { entries: Vec::new(), bottomless: true };
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Definitions {
    pub functions: BTreeMap<String, Function>,
    /// The EXIT trap, if it is known, and the command that set it.
    pub exit_trap: Option<(Option<Text>, Span)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Function(pub Rc<Command>);

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Function {}

impl State {
    pub fn dir(&self) -> Option<&ShellPath> {
        self.cwd.as_ref().map(|dir| &dir.logical)
    }

    pub fn physical_dir(&self) -> Option<&RealPath> {
        self.cwd.as_ref()?.physical.as_ref()
    }

    /// The directory as `pwd` prints it.
    pub fn printed_dir(&self) -> Option<&ShellPath> {
        if self.options.physical { self.physical_dir().map(|dir| &**dir) } else { self.dir() }
    }

    /// The directory as the text of a word or a variable.
    pub fn dir_text(&self) -> Option<Text> {
        self.dir().map(|dir| dir.as_str().into())
    }

    /// Whether `PWD` has been left as the shell itself set it.
    pub fn pwd_is_current(&self) -> bool {
        self.pwd.text().map(|pwd| &**pwd) == self.dir().map(ShellPath::as_str)
    }

    pub fn is_running(&self) -> bool {
        self.flow == Flow::Onward
    }

    pub fn with(mut self, status: Status) -> Self {
        self.status = status;
        self
    }

    /// This path, as one that only a failing program or a surprise leads to.
    pub fn unexpected(mut self) -> Self {
        self.expected = false;
        self
    }

    pub fn leaving(mut self, flow: Flow) -> Self {
        self.flow = flow;
        self
    }

    pub fn variables_mut(&mut self) -> &mut Variables {
        Rc::make_mut(&mut self.variables)
    }

    pub fn forget_directory(&mut self) {
        (self.cwd, self.pwd) = (None, Value::Unknown);
    }

    pub fn forget_variables(&mut self) {
        self.variables_mut().forget_all();
        (self.pwd, self.oldpwd) = (Value::Unknown, Value::Unknown);
    }

    /// Keeps nothing but the disk, as after code that may have done anything.
    pub fn lose(&mut self) {
        let mut disk = std::mem::take(&mut self.disk);
        disk.unsettle();
        *self = Self {
            expected: self.expected,
            status: self.status,
            flow: self.flow,
            lost: true,
            path_replaced_by: self.path_replaced_by,
            disk,
            ..Self::default()
        };
        self.stack = Stack::UNKNOWN;
        self.forget_variables();
    }

    /// About what it costs to copy or compare the state in full.
    pub fn weight(&self) -> usize {
        self.variables.size() + self.disk.size() + self.stack.entries.len() + self.definitions.functions.len()
    }

    /// Whether the rest of the command does the same from both states, however they were reached.
    pub fn is_like(&self, other: &Self) -> bool {
        self.is_near(other)
            && (self.last_cd, self.redundant_cd, self.options)
                == (other.last_cd, other.redundant_cd, other.options)
            && (&self.oldpwd, &self.pwd, &self.stack) == (&other.oldpwd, &other.pwd, &other.stack)
            && (&self.output, &self.arguments, &self.disk) == (&other.output, &other.arguments, &other.disk)
            && (&self.variables, &self.definitions) == (&other.variables, &other.definitions)
            && (&self.last_argument, &self.emitted) == (&other.last_argument, &other.emitted)
    }

    /// Whether the two can be joined without losing the directory or the way on.
    pub fn is_near(&self, other: &Self) -> bool {
        (self.status, self.flow, self.lost) == (other.status, other.flow, other.lost) && self.cwd == other.cwd
    }

    /// Takes in how a like state was reached.
    pub fn absorb(&mut self, other: &Self) {
        self.expected |= other.expected;
        self.failed_cd = self.failed_cd.or(other.failed_cd);
        self.path_replaced_by = self.path_replaced_by.and(other.path_replaced_by);
        self.tested_dirs.retain(|word| other.tested_dirs.contains(word));
    }

    /// Keeps only what also holds in a near state.
    pub fn join(&mut self, other: &Self) {
        self.absorb(other);
        self.disk.join(&other.disk);
        self.pwd.join(&other.pwd);
        self.oldpwd.join(&other.oldpwd);
        (self.last_cd, self.redundant_cd, self.last_argument) = (None, None, None);
        if self.stack != other.stack {
            self.stack = Stack::UNKNOWN;
        }
        self.arguments.take_if(|ours| Some(&*ours) != other.arguments.as_ref());
        self.output.take_if(|ours| Some(&*ours) != other.output.as_ref());
        if self.emitted != other.emitted {
            self.emitted = Object::Unknown;
        }
        let describable = self.variables == other.variables || self.variables_mut().join(&other.variables);
        if !describable || self.options != other.options || self.definitions != other.definitions {
            self.lose();
        }
    }
}
