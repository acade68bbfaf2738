//! The paths that a program reads and writes, each resolved in the directory that it runs in.

use super::changes::{self, Writing};
use super::git::checkout_of;
use super::git_call::GitCall;
use super::{absences, checkouts, misses, risk, unplaced, watched, workspace};
use crate::analysis::expand::{Arg, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Sink, State};
use crate::analysis::trace::{DirFlag, Matching, Touch};
use crate::analysis::tracker::Tracker;
use crate::api::Via;
use crate::base::{FileKind, GIT_VARIABLES, ShellPath, Span};
use crate::programs::{Base, Expects, Move, PathUse, Runner, Usage};

/// A touch costs system calls here, and more when its instruction files are looked for.
const TOUCH_STEPS: usize = 12;

/// What a program does with one of its paths, beyond what the tables say.
#[derive(Clone, Copy)]
pub(super) struct Handling {
    /// `None` where the path need not be there.
    pub matching: Option<Matching>,
    pub writing: Writing,
    pub is_program: bool,
}

impl Handling {
    const PLAIN: Self = Self { matching: Some(Matching::Disk), writing: Writing::Through, is_program: false };

    fn of(call: Invocation, usage: &Usage, state: &State) -> Self {
        let mut redirections = GIT_VARIABLES.iter().chain(&["GIT_INDEX_FILE"]);
        let matching = match GitCall::of(call, usage) {
            Some(_) if redirections.any(|name| state.variables.get(name).is_some()) => None,
            Some(git) => git.matching(),
            None => Some(Matching::Disk),
        };
        Self { matching, writing: Writing::of(call, usage), is_program: false }
    }
}

/// Records the file that a word names, such as a redirection's.
pub(crate) fn touch_word(tracker: &mut Tracker, state: &State, word: &Arg, via: Via) {
    let usage = PathUse::new(word.guess(), None, via, Base::Moved(0));
    touch(tracker, state, state.dir(), &usage, Some(word), Handling::PLAIN);
    unplaced::note_word(tracker, state, word, via);
}

/// Records all that a program touches, and returns its directory before and after each move.
pub(crate) fn touch_all(
    tracker: &mut Tracker,
    call: Invocation,
    usage: &Usage,
    state: &State,
) -> Vec<Option<ShellPath>> {
    let mut dirs = vec![state.dir().cloned()];
    for step in &usage.moves {
        let from = dirs.last().cloned().flatten();
        if let Some(launch) = step.launch {
            dirs.push(from.and_then(|dir| launch.start(&dir, tracker.machine.disk)));
            continue;
        }
        let to = step.dir.and_then(|dir| tracker.place(state, from.as_ref(), dir));
        if let Some(dir) = &to {
            tracker.trace.enter(dir, Via::Flag);
        }
        if let Some((text, word)) = step.dir.zip(call.argv.get(step.args.end - 1)) {
            let usage =
                PathUse { expects: step.expects, ..PathUse::new(step.dir, None, Via::Flag, Base::Moved(0)) };
            misses::note_path(tracker, state, from.as_ref(), &usage, text, word, Handling::PLAIN);
        }
        note_flag(tracker, call, step, from, to.as_ref());
        dirs.push(to);
    }
    let last = dirs.last().cloned().flatten();
    let script_start = last.as_ref().and_then(|dir| workspace::script_start(tracker, usage, dir));
    let mut handling = Handling::of(call, usage, state);
    if last.as_ref().is_some_and(|dir| workspace::runs_script_for_binary(tracker, usage, dir)) {
        handling.matching = None;
    }
    let only_reads = GitCall::of(call, usage).is_some_and(|git| git.only_reads_config());
    for path in &usage.paths {
        let as_read = PathUse { via: Via::Read, expects: Expects::Itself, ..*path };
        let path = if only_reads { &as_read } else { path };
        let is_program = path.arg == Some(0) || (path.via == Via::Read && path.arg == usage.inner);
        let base = match path.base {
            Base::Script => script_start.clone(),
            Base::Members => continue,
            Base::Unknown => None,
            Base::Moved(moves) => dirs.get(moves).cloned().flatten(),
            // With no disk to say otherwise, the shell is taken to be at the top.
            Base::Checkout if tracker.machine.disk.is_none() => last.clone(),
            Base::Checkout => {
                last.as_ref().and_then(|dir| checkout_of(tracker, state, dir)?).map(|top| top.to_shell_path())
            }
        };
        let word = path.arg.and_then(|index| call.argv.get(index));
        if let (Base::Checkout, Some(dirs), Some(word)) = (path.base, last.as_ref().zip(base.as_ref()), word)
            && handling.matching.is_some()
        {
            misses::note_blob(tracker, state, dirs, path, word);
        }
        touch(tracker, state, base.as_ref(), path, word, Handling { is_program, ..handling });
    }
    let tasks_dir = if usage.tasks_may_be_elsewhere { None } else { last.as_ref() };
    for task in &usage.tasks {
        misses::note_task(tracker, state, tasks_dir, task);
    }
    let members = last
        .as_ref()
        .map(|dir| workspace::touch_members(tracker, call, usage, state, dir))
        .unwrap_or_default();
    for path in usage.paths.iter().filter(|path| path.base == Base::Members) {
        let word = path.arg.and_then(|index| call.argv.get(index));
        // A path such as `$HOME/x` needs no member.
        touch(tracker, state, None, path, word, handling);
        for member in &members {
            touch(tracker, state, Some(member), path, word, handling);
        }
    }
    tracker.trace.note_risk(tracker.scope.span, risk::of_program(call, usage));
    if let Some(dir) = &last {
        let targets = usage.tasks.iter().filter(|task| task.runner == Runner::Make);
        tracker.trace.make_targets.extend(targets.map(|task| (dir.clone(), task.name.map(Into::into))));
    }
    checkouts::note_all(tracker, state, call, usage, last.as_ref());
    note_hazard(tracker, call, usage, state);
    watched::note_stages(tracker, state, call, usage, &dirs);
    unplaced::note_all(tracker, state, call, usage);
    dirs
}

fn touch(
    tracker: &mut Tracker,
    state: &State,
    base: Option<&ShellPath>,
    usage: &PathUse,
    word: Option<&Arg>,
    handling: Handling,
) {
    if usage.via == Via::Write {
        changes::note_risk(tracker, state, base, usage, handling.writing);
    }
    let Some(text) = usage.path.or(word.map(|word| &*word.text).filter(|text| !text.starts_with('-'))) else {
        return;
    };
    // For a pattern such as `src/*.ts`, or a partly known path, keep the known directory at its start.
    let vague = text.char_indices().find(|&(at, letter)| match letter {
        HOLE => true,
        _ if !word.is_some_and(|word| word.is_pattern) => false,
        // A route such as `app/[id]` matches nothing, and is then taken as it stands.
        '[' => {
            !is_there(tracker, state, base, &text[..text[at..].find('/').map_or(text.len(), |end| at + end)])
        }
        _ => "*?".contains(letter),
    });
    let vague = vague.map(|(at, _)| at);
    let text = match vague {
        Some(vague) => &text[..text[..vague].rfind('/').map_or(0, |slash| slash + 1)],
        None => text,
    };
    if text.is_empty() || text.starts_with("/dev/") || text.contains('\n') {
        return;
    }
    if let Some(word) = word {
        misses::note_path(tracker, state, base, usage, text, word, handling);
    }
    let Some(path) = tracker.place(state, base, text) else { return };
    if !tracker.spend(TOUCH_STEPS) {
        return;
    }
    let found = tracker.find(state, path.as_str());
    if let Some(base) =
        base.filter(|_| found.kind == FileKind::Missing && state.disk.is_original(&found.path))
    {
        absences::note(tracker, base, text, usage, handling.matching);
    }
    if usage.if_exists && !found.exists() && !(tracker.machine.disk.is_none() && usage.is_likely()) {
        return;
    }
    let is_dir = match found.kind {
        FileKind::Missing | FileKind::Unknown => {
            usage.is_dir || text.ends_with('/') || matches!(text.rsplit('/').next(), Some("." | ".."))
        }
        entry => entry == FileKind::Dir,
    };
    if usage.via == Via::Write {
        changes::note_write(tracker, state, (&path, text, word), usage, handling.writing);
    }
    let dir = if is_dir { path.clone() } else { path.parent() };
    let printed = usage.prints_whole
        && !is_dir
        && tracker.scope.inevitable
        && tracker.scope.stdout == Sink::Host
        && !tracker.stdout_moved;
    tracker.trace.touch(Touch {
        path,
        dir,
        via: usage.via,
        intent: usage.intent,
        from_glob: word.is_some_and(|word| word.from_glob),
        printed,
    });
}

pub(super) fn is_there(tracker: &mut Tracker, state: &State, base: Option<&ShellPath>, path: &str) -> bool {
    tracker.place(state, base, path).is_some_and(|path| tracker.find(state, path.as_str()).exists())
}

fn note_flag(
    tracker: &mut Tracker,
    call: Invocation,
    step: &Move,
    from: Option<ShellPath>,
    to: Option<&ShellPath>,
) {
    let Some(words @ [first, .., last] | words @ [first @ last]) = call.argv.get(step.args.clone()) else {
        return;
    };
    let span = Span(first.span.0, last.span.1);
    let is_redundant = |from: &ShellPath| {
        step.needless_in_place && to.is_some_and(|to| tracker.machine.dialect.same(from, to))
    };
    let is_known = words.iter().all(|word| word.known().is_some());
    let redundant_in = if is_known { from.filter(is_redundant) } else { None };
    // A word that also gave other arguments, or that did something as it expanded, must stay.
    let stands_alone = call.argv.iter().filter(|word| span.contains(word.span)).count() == words.len();
    let removable = step.removable && stands_alone && !call.pinned && words.iter().all(|word| word.is_inert);
    let command = tracker.scope.span;
    let flag = tracker.trace.flags.entry(span).or_insert(DirFlag {
        command,
        redundant_in: redundant_in.clone(),
        removable,
    });
    flag.removable &= removable;
    if redundant_in.is_none() {
        flag.redundant_in = None;
    }
}

fn note_hazard(tracker: &mut Tracker, call: Invocation, usage: &Usage, state: &State) {
    let is_relative =
        |path: &str| !path.starts_with(HOLE) && tracker.machine.dialect.absolute(path).is_none();
    let removes_here = |path: &PathUse| {
        let word = path.arg.and_then(|index| call.argv.get(index));
        path.removes
            && (word.is_some_and(|word| word.follows_cwd)
                || path.path.or(word.map(|word| &*word.text)).is_some_and(is_relative))
    };
    let stays_relative = usage.moves.iter().all(|step| step.dir.is_some_and(is_relative));
    if stays_relative && (usage.destroys_cwd || usage.paths.iter().any(removes_here)) {
        let hazard = tracker.trace.hazards.entry(tracker.scope.span).or_default();
        hazard.after.insert((state.failed_cd, state.dir().cloned()));
    }
}
