//! The paths that a program reads and writes, each resolved in the directory that it runs in.

use std::rc::Rc;

use super::git::checkout_of;
use crate::analysis::Entry;
use crate::analysis::expand::{Arg, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Sink, State, Text};
use crate::analysis::trace::DirFlag;
use crate::analysis::tracker::Tracker;
use crate::answer::Touch;
use crate::path::parent;
use crate::programs::{Base, Move, PathUse, Usage};
use crate::{Span, Via, limits};

/// A touch costs system calls here, and more when its instruction files are looked for.
const TOUCH_STEPS: usize = 12;

/// Records the file that a word names, such as a redirection's.
pub(in crate::analysis) fn touch_word(tracker: &mut Tracker, state: &State, word: &Arg, via: Via) {
    let usage = PathUse::new(word.guess(), None, via, Base::Moved(0));
    touch(tracker, state, state.dir().map(|dir| &**dir), &usage, Some(word));
}

/// Records all that a program touches, and returns its directory before and after each move.
pub(in crate::analysis) fn touch_all(
    tracker: &mut Tracker,
    call: Invocation,
    usage: &Usage,
    state: &State,
) -> Vec<Option<Text>> {
    let mut dirs = vec![state.dir().cloned()];
    for step in &usage.moves {
        let from = dirs.last().cloned().flatten();
        let to = step.dir.and_then(|dir| tracker.place(state, from.as_deref(), dir)).map(Text::from);
        if let Some(dir) = &to {
            tracker.trace.enter(dir, Via::Flag);
        }
        note_flag(tracker, call, step, from, to.as_deref());
        dirs.push(to);
    }
    let last = dirs.last().cloned().flatten();
    for path in &usage.paths {
        let base = match path.base {
            Base::Moved(moves) => dirs.get(moves).cloned().flatten(),
            // With no disk to say otherwise, the shell is taken to be at the top.
            Base::Checkout if tracker.machine.disk.is_none() => last.clone(),
            Base::Checkout => {
                last.as_deref().and_then(|dir| checkout_of(tracker, state, dir)?).map(Text::from)
            }
        };
        touch(tracker, state, base.as_deref(), path, path.arg.and_then(|index| call.argv.get(index)));
    }
    if let (Some(dir), Some(manifests)) = (&last, tracker.machine.manifests) {
        let dialect = tracker.machine.dialect;
        for member in &usage.members {
            let members = if tracker.spend(limits::STEPS / 64) {
                member.locate(&dialect.native(dir), manifests)
            } else {
                Vec::new()
            };
            for dir in members.iter().filter_map(|dir| dialect.absolute(dir.to_str()?)) {
                tracker.trace.enter(&dir, Via::Flag);
            }
        }
    }
    if let Some(dir) = last.filter(|_| usage.mutates_checkout || usage.destroys_cwd) {
        tracker.trace.changes.insert((tracker.scope.span, dir.to_string()));
    }
    note_hazard(tracker, call, usage, state);
    dirs
}

fn touch(tracker: &mut Tracker, state: &State, base: Option<&str>, usage: &PathUse, word: Option<&Arg>) {
    let Some(text) = usage.path.or(word.map(|word| &*word.text).filter(|text| !text.starts_with('-'))) else {
        return;
    };
    // Of a pattern, or a path that is known in part, the directory that leads it still counts.
    let vague = text.find(|letter| {
        letter == HOLE || (word.is_some_and(|word| word.is_pattern) && "*?[".contains(letter))
    });
    let text = match vague {
        Some(vague) => &text[..text[..vague].rfind('/').map_or(0, |slash| slash + 1)],
        None => text,
    };
    if text.is_empty() || text.starts_with("/dev/") || text.contains('\n') {
        return;
    }
    let Some(path) = tracker.place(state, base, text).filter(|_| tracker.spend(TOUCH_STEPS)) else { return };
    let found = tracker.find(state, &path);
    if usage.if_exists && !found.exists() && !(tracker.machine.disk.is_none() && usage.is_likely()) {
        return;
    }
    let is_dir = match found.entry {
        Entry::Missing | Entry::Unknown => {
            usage.is_dir || text.ends_with('/') || matches!(text.rsplit('/').next(), Some("." | ".."))
        }
        entry => entry == Entry::Dir,
    };
    if usage.via == Via::Write {
        tracker.trace.changes.insert((tracker.scope.span, path.clone()));
    }
    let dir = if is_dir { path.clone() } else { parent(&path).to_owned() };
    let shown = usage.prints_whole
        && !is_dir
        && tracker.scope.inevitable
        && tracker.scope.stdout == Sink::Host
        && !tracker.stdout_moved;
    tracker.trace.touch(Touch {
        path,
        dir,
        via: usage.via,
        swept: word.is_some_and(|word| word.swept),
        shown,
    });
}

fn note_flag(tracker: &mut Tracker, call: Invocation, step: &Move, from: Option<Text>, to: Option<&str>) {
    let Some(words @ [first, .., last] | words @ [first @ last]) = call.argv.get(step.args.clone()) else {
        return;
    };
    let span = Span(first.span.0, last.span.1);
    let is_idle =
        |from: &Text| step.needless_in_place && to.is_some_and(|to| tracker.machine.dialect.same(from, to));
    let idle_in = from.filter(is_idle).filter(|_| words.iter().all(|word| word.known().is_some()));
    // A word that also gave other arguments, or that did something as it expanded, must stay.
    let stands_alone = call.argv.iter().filter(|word| span.contains(word.span)).count() == words.len();
    let removable = step.removable && stands_alone && !call.pinned && words.iter().all(|word| word.is_inert);
    let command = tracker.scope.span;
    let flag =
        tracker.trace.flags.entry(span).or_insert(DirFlag { command, idle_in: idle_in.clone(), removable });
    flag.removable &= removable;
    if idle_in.is_none() {
        flag.idle_in = None;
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
        hazard.after.insert((state.failed_cd, state.dir().map(Rc::clone)));
    }
}
