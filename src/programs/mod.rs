//! What known programs do with their arguments, as tables.

pub(crate) mod cmdlets;
mod find;
mod flags;
mod justfile;
mod launch;
mod makefile;
mod members;
mod operand;
mod patch;
mod scripts;
pub(crate) mod setup;
mod stage;
mod subcommands;
mod table;
mod tar;
mod tasks;
#[cfg(test)]
mod tests;
mod vocabulary;
mod walk;

use std::collections::BTreeMap;

use crate::api::Via;
use crate::config::DirFlags;
pub(crate) use flags::{Flag, Grammar, Order, Parsed};
pub(crate) use launch::Launch;
pub(crate) use makefile::make_recipes;
use members::Member;
pub(crate) use members::{Filter, FilterReader, all_packages, packages_named};
#[cfg(feature = "cli")]
pub(crate) use patch::patched_files;
pub(crate) use stage::{Operand, Stage, Venue};
pub(crate) use tasks::{PlacedTask, Runner, Task, TaskPlace, TaskRun};
pub(crate) use walk::describe;

/// One run of a program, after expansion and after wrappers such as `env`, `timeout` and `xargs`.
pub(crate) struct Call<'a> {
    /// The program as it was named, then its arguments. `None` is a value that is not known.
    pub argv: &'a [Option<&'a str>],
    /// A heredoc or here-string on its standard input.
    pub stdin: Option<&'a str>,
    /// The configured directory flags, by program.
    pub dir_flags: &'a BTreeMap<String, DirFlags>,
}

/// What a call does. Paths are as written: the caller resolves them.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage<'a> {
    /// Flags that move the program, in order. Each is relative to the one before.
    pub moves: Vec<Move<'a>>,
    pub paths: Vec<PathUse<'a>>,
    pub members: Vec<Member<'a>>,
    /// The program, and each that it starts in turn.
    pub stages: Vec<Stage<'a>>,
    /// The scripts, targets or recipes that it is asked for.
    pub tasks: Vec<Task<'a>>,
    /// It need not find them in the usual way, from where it runs.
    pub tasks_may_be_elsewhere: bool,
    pub task_runs: Vec<TaskRun<'a>>,
    /// The index in `argv` from which on the arguments may be a command that it runs.
    pub inner: Option<usize>,
    pub effect: Effect,
    /// It discards files or work in the directory it runs in, whatever its operands:
    /// `git clean -f`, `git reset --hard`.
    pub destroys_cwd: bool,
    /// It changes the checkout it runs in: `git commit`, `git switch`.
    pub mutates_checkout: bool,
    /// It can remove directories anywhere in its checkout: `git stash -u`.
    pub removes_untracked: bool,
    pub install: Option<Install>,
}

/// How an install of JavaScript packages treats a `node_modules` that is a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Install {
    /// It changes what the link leads to, as `npm ci` and `pnpm add` do.
    ThroughLink,
    /// It does not: `npm install` puts a directory in the place of the link.
    SparingLink,
}

/// What a program may do to the disk, beyond the paths that it is said to write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It may create anything.
    #[default]
    Unknown,
    /// Nothing: `cat`, `grep`, `git status`, `sed -i`. Only `mkdir`, `cp`, `mv` and `ln` create
    /// anything above or below a path that they write.
    Listed,
}

/// A flag such as `git -C DIR`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Move<'a> {
    pub dir: Option<&'a str>,
    /// It is no flag: a package manager goes on from `dir` to where it starts a binary.
    pub launch: Option<Launch<'a>>,
    pub expects: Expects,
    /// The flag and its value in `argv`.
    pub args: std::ops::Range<usize>,
    /// Where `dir` is the directory it runs in anyway, taking `args` out changes nothing at all.
    pub removable: bool,
    /// Where `dir` is the directory it runs in anyway, the flag is needless (removable or not).
    pub needless_in_place: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PathUse<'a> {
    /// `None` where an operand is a path whose value is not known.
    pub path: Option<&'a str>,
    /// Its index in `argv`, unless it comes from standard input.
    pub arg: Option<usize>,
    pub via: Via,
    pub base: Base,
    /// It may be something else, such as a branch, so it counts only if it exists.
    pub if_exists: bool,
    /// It is taken for a directory where the disk does not say what it is.
    pub is_dir: bool,
    /// What is there, or below it, may be removed or moved away: `rm`, `find -delete`, `git rm`, `mv`.
    pub removes: bool,
    /// It removes no directory, as `find -type f -delete` does not.
    pub spares_dirs: bool,
    pub expects: Expects,
    /// Its whole content goes to standard output.
    pub prints_whole: bool,
    pub intent: Intent,
}

/// How close a use of a path is to working on it, from the closest.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Intent {
    /// It is written, read, run or entered.
    #[default]
    Work,
    /// It is searched or listed.
    Search,
    /// Only its size, date or history is shown.
    Glance,
}

/// What must be there already for a program to use a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expects {
    Itself,
    /// It makes the file, in a directory that must be there.
    ItsDirectory,
    /// It makes the directories on the way too.
    Nothing,
    /// It can do without: the path may be a filter, lack its extension, or be optional.
    Something,
    /// The word may be a pattern, or start from another directory, so it never raises a finding.
    Unknown,
}

impl<'a> PathUse<'a> {
    pub fn new(path: Option<&'a str>, arg: Option<usize>, via: Via, base: Base) -> Self {
        let (if_exists, is_dir, removes, spares_dirs, prints_whole, intent) = Default::default();
        let expects = match via {
            Via::Write => Expects::ItsDirectory,
            Via::Path => Expects::Unknown,
            _ => Expects::Itself,
        };
        Self { path, arg, via, base, if_exists, is_dir, removes, spares_dirs, expects, prints_whole, intent }
    }

    /// Whether it counts where the disk cannot say what exists: it is certain, or spelled like a path.
    pub fn is_likely(&self) -> bool {
        !self.if_exists || self.path.is_some_and(operand::looks_like_path)
    }
}

/// What a relative path starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Base {
    /// The directory after this many of the `moves`.
    Moved(usize),
    /// The top of the checkout, as in `git show HEAD:src/lib.rs`.
    Checkout,
    /// Where the script of `package.json` that gets it as an argument starts.
    Script,
    /// Each JavaScript package that the call selects.
    Members,
    Unknown,
}
