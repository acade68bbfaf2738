//! Where a write lands, and what it puts at risk.

use super::git_call::GitCall;
use super::risk;
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{LastLink, State};
use crate::analysis::trace::{Risk, WatchedWrite};
use crate::analysis::tracker::Tracker;
use crate::base::path_text::file_name;
use crate::base::{FileKind, ShellPath};
use crate::programs::{PathUse, Usage};

/// How a program treats the paths that it writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writing {
    /// It writes to whatever a link leads to, as a redirection does.
    Through,
    /// It makes what is missing, and leaves alone what is there: `mkdir`.
    Making,
    /// It also sets the date of what is there: `touch`.
    Stamping,
    /// It puts a file in the place of a link, unless that leads to a directory: `mv`, `sed -i`.
    ReplacingFiles,
    /// It puts something in the place of any link: `ln -n`, `git restore`.
    Replacing,
    /// It makes a worktree, which changes no other.
    AddingWorktree,
}

impl Writing {
    pub fn of(call: Invocation, usage: &Usage) -> Self {
        let has = |letters: &[char], long: &[&str]| {
            call.args().iter().any(|arg| match arg.text.strip_prefix('-') {
                Some(flag) if !flag.starts_with('-') => flag.contains(letters),
                _ => long.contains(&&*arg.text),
            })
        };
        let git = GitCall::of(call, usage);
        match call.name().map(file_name).unwrap_or_default() {
            _ if git.is_some_and(|git| git.adds_worktree()) => Self::AddingWorktree,
            "git" if usage.mutates_checkout => Self::Replacing,
            "mkdir" => Self::Making,
            "touch" => Self::Stamping,
            "ln" if has(&['n', 'h', 'T'], &["--no-dereference", "--no-target-directory"]) => Self::Replacing,
            "mv" if has(&['T'], &["--no-target-directory"]) => Self::Replacing,
            "ln" | "mv" | "install" => Self::ReplacingFiles,
            "cp" if has(&[], &["--remove-destination"]) => Self::ReplacingFiles,
            "sed" | "gsed" if !has(&[], &["--follow-symlinks"]) => Self::ReplacingFiles,
            _ => Self::Through,
        }
    }
}

/// Notes what is at stake in a write, also where its path is not known.
pub(super) fn note_risk(
    tracker: &mut Tracker,
    state: &State,
    base: Option<&ShellPath>,
    usage: &PathUse,
    writing: Writing,
) {
    let spares_content = matches!(writing, Writing::Making | Writing::Stamping);
    let risk = if spares_content { Risk::None } else { risk::of_write(tracker, state, base, usage) };
    tracker.trace.note_risk(tracker.scope.span, risk);
}

/// Notes a write to `path`, which is spelled `text` in `word`.
pub(super) fn note_write(
    tracker: &mut Tracker,
    state: &State,
    (path, text, word): (&ShellPath, &str, Option<&Arg>),
    usage: &PathUse,
    writing: Writing,
) {
    let name = path.file_name().to_lowercase();
    tracker.trace.edits_manifest |= name == "package.json"
        || ["makefile", "justfile", ".mk", ".just"].iter().any(|ending| name.ends_with(ending));
    let target = tracker.find(state, path.as_str());
    // With a last slash, or a glob after it, the path names what is behind a link.
    let names_link = !matches!(text.rsplit('/').next(), Some("" | "." | ".."))
        && word.is_none_or(|word| word.guess().is_some());
    let stops_at_link = match writing {
        Writing::AddingWorktree => return tracker.trace.new_worktrees.push(target.path),
        Writing::Making if target.exists() => return,
        _ if usage.removes => true,
        Writing::Replacing => true,
        Writing::ReplacingFiles => target.kind != FileKind::Dir,
        Writing::Through | Writing::Making | Writing::Stamping => false,
    };
    let last_link = if stops_at_link && names_link { LastLink::Keep } else { LastLink::Follow };
    note_change(tracker, state, path, last_link);
    if !tracker.machine.prohibitions.is_empty() {
        let (found, command) = (tracker.look(state, path.as_str(), last_link), tracker.scope.span);
        let is_dir = found.kind == FileKind::Dir || usage.is_dir;
        let real = Some(found.path.to_shell_path()).filter(|real| real.as_str().len() > 1);
        let spellings = [path.clone()].into_iter().chain(real);
        tracker.trace.watched_writes.extend(spellings.map(|path| WatchedWrite { command, path, is_dir }));
    }
}

/// Notes that the command changes what is at `path`, if it is known where that really is.
pub(super) fn note_change(tracker: &mut Tracker, state: &State, path: &ShellPath, last_link: LastLink) {
    let found = tracker.look(state, path.as_str(), last_link);
    if found.path.as_str().len() > 1 {
        tracker.trace.changes.insert((tracker.scope.span, found.path.to_shell_path()));
    }
}
