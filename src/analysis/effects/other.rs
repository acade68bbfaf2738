//! Any other program: what the tables say that it may write or remove.

use super::is_file_operation;
use crate::Via;
use crate::analysis::Entry;
use crate::analysis::expand::{Arg, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Change, State, States, Status, Text};
use crate::analysis::tracker::{Odds, Tracker};
use crate::path::dirname;
use crate::programs::{Base, Effect, PathUse, Usage};

/// A path from `usage`, with the directory that it starts from.
type Located<'u> = (&'u PathUse<'u>, Option<&'u str>);

pub(in crate::analysis) fn other_program(
    tracker: &mut Tracker,
    name: &str,
    call: Invocation,
    usage: &Usage,
    dirs: &[Option<Text>],
    mut state: State,
    out: &mut States,
) {
    tracker.print(&mut state, None);
    let mut reads_missing = false;
    for path in &usage.paths {
        let base = if let Base::Moved(moves) = path.base {
            dirs.get(moves).and_then(Option::as_deref)
        } else {
            None
        };
        if path.removes {
            may_remove(tracker, name, (path, base), call, &mut state);
        } else if path.via == Via::Write && usage.effect == Effect::Listed {
            may_write(tracker, (path, base), &mut state);
        } else if matches!(name, "ls" | "cat" | "stat") && path.via == Via::Read {
            reads_missing |= path.path.is_some_and(|path| tracker.find(&state, path).is_missing());
        }
    }
    if usage.effect == Effect::Unknown || is_file_operation(name) {
        state.disk.unsettle();
    }
    if reads_missing {
        out.extend([state.clone().with(Status::Failure), state.unexpected().with(Status::SUCCESS)]);
    } else {
        tracker.conclude(Odds::CanFail, state, out);
    }
}

fn may_remove(
    tracker: &mut Tracker,
    name: &str,
    (usage, base): Located,
    call: Invocation,
    state: &mut State,
) {
    let word = usage.arg.and_then(|index| call.argv.get(index));
    // Of a path that is known in part, only the directory that leads it is.
    let lead = || {
        word.map(|word| {
            dirname(&word.text[..word.text.find([HOLE, '*', '?', '[']).map_or(0, |vague| vague + 1)])
        })
    };
    let text = usage.path.or_else(|| lead().filter(|lead| *lead != "."));
    // `rmdir -p` removes the directories above too.
    let text = text.filter(|_| name != "rmdir" || !call.args().iter().any(|arg| arg.text.starts_with('-')));
    let path = text.and_then(|text| tracker.place(state, base, text));
    let is_recursive = |arg: &Arg| {
        !arg.is_single() && arg.text.starts_with(HOLE)
            || (arg.text.starts_with('-') && arg.text.contains(['r', 'R', 'd', HOLE]))
    };
    let dirs_too = name != "rm" || call.args().iter().any(is_recursive);
    tracker.spend(state.disk.size() / 4);
    for follow_link in [true, false] {
        match path.as_deref().map(|path| tracker.look(state, path, follow_link)) {
            Some(found) if found.entry != Entry::Unknown => state.disk.doubt_below(&found.path, dirs_too),
            Some(_) => {}
            None => state.disk.doubt_below("/", dirs_too),
        }
    }
}

fn may_write(tracker: &mut Tracker, (usage, base): Located, state: &mut State) {
    let Some(path) = usage.path.and_then(|path| tracker.place(state, base, path)) else {
        return state.disk.unsettle();
    };
    let found = tracker.find(state, &path);
    match found.entry {
        Entry::File if found.firm => tracker.change(state, &found.path, Change::File, false),
        Entry::Missing if found.firm => tracker.change(state, &found.path, Change::Unknown, false),
        _ => {}
    }
}
