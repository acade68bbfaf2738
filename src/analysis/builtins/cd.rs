//! `cd`, and the one function that moves the shell.

use std::rc::Rc;

use crate::analysis::disk::{Entry, Found};
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Change, Dir, Flavor, State, States, Status, Text, Value};
use crate::analysis::trace::{Attempt, CdId, Failure, Outcome};
use crate::analysis::tracker::Tracker;
use crate::path::{join, normalize};
use crate::{Via, limits};

/// Where a cd is asked to go.
pub(super) enum Target {
    Path {
        text: Text,
        searches_cdpath: bool,
    },
    /// With the reason that it is not known.
    Unknown(&'static str),
    /// Several operands, joined by spaces.
    Several(Text),
    /// It fails for another reason, such as a wrong flag.
    Refused,
}

/// How a cd can go.
#[derive(Default)]
struct Search {
    /// Each directory that it can arrive in.
    arrivals: Vec<Arrival>,
    /// It arrives in one of those for certain.
    is_sure: bool,
    failure: Option<Failure>,
}

struct Arrival {
    dir: Option<Dir>,
    /// The directory is missing now, so a program has made it.
    was_made: bool,
    prints: bool,
}

pub(in crate::analysis) fn cd(tracker: &mut Tracker, call: Invocation, mut state: State, out: &mut States) {
    let (mut args, mut physical, mut refusal) = (call.args(), state.options.physical, None);
    while let Some(flags) =
        args.first().and_then(Arg::known).filter(|text| text.starts_with('-') && text.len() > 1)
    {
        args = &args[1..];
        if flags == "--" {
            break;
        }
        physical = flags.rfind(['L', 'P']).map_or(physical, |last| flags[last..].starts_with('P'));
        if !flags[1..].chars().all(|letter| {
            matches!(letter, 'L' | 'P') || (letter == 'e' && tracker.scope.shell == Flavor::Bash)
        }) {
            let is_wrong = tracker.scope.shell == Flavor::Bash && !flags.contains('@');
            refusal = Some(if is_wrong {
                Target::Refused
            } else {
                Target::Unknown("this flag of cd is not modelled")
            });
        }
    }
    let goes_back = matches!(args, [only] if only.known() == Some("-"));
    let target = refusal.unwrap_or_else(|| target(tracker, args, &state));
    if goes_back {
        tracker.note_side_effect();
        tracker.print(&mut state, None);
        state.failed_cd = None;
    }
    let id = note_cd(tracker, call, args, &state);
    go(tracker, target, physical, Some(id), state, out);
}

/// The target that the operands of `cd` or `pushd` name.
pub(super) fn target(tracker: &mut Tracker, operands: &[Arg], state: &State) -> Target {
    let mut from_variable = |name, why| match tracker.get(state, name) {
        Value::Text(text) => Target::Path { text, searches_cdpath: tracker.is_zsh() },
        Value::Unset if !tracker.is_zsh() => Target::Refused,
        _ => Target::Unknown(why),
    };
    let texts: Option<Vec<_>> = operands.iter().map(Arg::known).collect();
    match texts.as_deref() {
        Some([]) => from_variable("HOME", "HOME is not known"),
        Some(["-"]) => from_variable("OLDPWD", "the previous directory is not known"),
        Some([text]) if tracker.is_zsh() && text.starts_with(['+', '-']) => {
            Target::Unknown("zsh takes this for an entry of the stack")
        }
        Some([text]) => Target::Path { text: (*text).into(), searches_cdpath: true },
        Some([old, new]) if tracker.is_zsh() => match state.dir() {
            Some(dir) if dir.contains(old) => {
                Target::Path { text: dir.replacen(old, new, 1).into(), searches_cdpath: true }
            }
            Some(_) => Target::Refused,
            None => Target::Unknown("the directory before this is not known"),
        },
        Some(texts) if tracker.scope.shell != Flavor::Sh => Target::Several(texts.join(" ").into()),
        _ => {
            // It could be `-`.
            tracker.trace.observe(state.idle_cd);
            let is_glob = operands.iter().all(|operand| operand.guess().is_some());
            Target::Unknown(if is_glob {
                "what this glob matches is not known until it runs"
            } else {
                "the target is not known until the command runs"
            })
        }
    }
}

pub(super) fn note_cd(tracker: &mut Tracker, call: Invocation, operands: &[Arg], state: &State) -> CdId {
    let id = tracker.trace.cd_at(tracker.scope.span);
    let has_side_effects = tracker.activity().side_effects != call.activity.side_effects
        || state.options.traces
        || state.pwd.text() != state.dir();
    let cd = tracker.trace.cd(id);
    cd.operand = operands
        .first()
        .zip(operands.last())
        .map(|(first, last)| crate::Span(first.span.0, last.span.1))
        .filter(|_| !call.pinned);
    cd.pinned |= call.pinned;
    cd.guarded |= tracker.scope.guarded;
    cd.under_errexit |= state.options.errexit;
    cd.has_side_effects |= has_side_effects;
    id
}

/// Moves the shell, and sets PWD and OLDPWD. Paths on which it fails have a status other than 0.
pub(super) fn go(
    tracker: &mut Tracker,
    target: Target,
    physical: bool,
    id: Option<CdId>,
    state: State,
    out: &mut States,
) {
    let (text, search) = match target {
        Target::Path { text, searches_cdpath } => {
            let search = search(tracker, &text, searches_cdpath, physical, &state);
            (Some(text), search)
        }
        Target::Unknown(why) => (None, lost_search(tracker, why)),
        Target::Several(text) => {
            (Some(text), Search { failure: Some(Failure::TooManyArguments), ..Search::default() })
        }
        Target::Refused => (None, Search::default()),
    };
    let outcome = outcome(tracker, &search, &state);
    let is_absolute =
        text.as_deref().is_some_and(|text| tracker.machine.dialect.import(text).starts_with('/'));
    for arrival in search.arrivals {
        let mut moved = state.clone().with(Status::SUCCESS);
        if arrival.prints {
            tracker.print(&mut moved, None);
            id.into_iter().for_each(|id| tracker.trace.cd(id).has_side_effects = true);
        }
        if let Some(path) =
            arrival.dir.as_ref().and_then(|dir| dir.physical.as_ref()).filter(|_| arrival.was_made)
        {
            assume_dir(tracker, path, &mut moved);
        }
        if let Some(dir) = arrival.dir.as_ref().filter(|_| outcome != Outcome::Stays) {
            tracker.trace.enter(&dir.logical, Via::Cd);
        }
        moved.oldpwd = std::mem::replace(
            &mut moved.pwd,
            Value::of(arrival.dir.as_ref().map(|dir| Rc::clone(&dir.logical))),
        );
        moved.cwd = arrival.dir;
        (moved.last_cd, moved.idle_cd) = (id, id.filter(|_| outcome == Outcome::Stays));
        moved.failed_cd.take_if(|failed| is_absolute || tracker.trace.cd(*failed).guarded);
        out.push(moved);
    }
    if let Some(id) = id {
        let attempt = Attempt { from: state.dir().cloned(), target: text, outcome };
        let attempts = &mut tracker.trace.cd(id).attempts;
        match attempts.iter().any(|other| *other == attempt || other.outcome == Outcome::Unsure) {
            true => {}
            false if attempts.len() < limits::PATHS => attempts.push(attempt),
            false => attempts.push(Attempt { outcome: Outcome::Unsure, ..attempt }),
        }
    }
    if !search.is_sure {
        tracker.note_side_effect();
        out.push(State { failed_cd: state.failed_cd.or(id), ..state.with(Status::Failure) });
    }
}

fn outcome(tracker: &mut Tracker, search: &Search, state: &State) -> Outcome {
    if !search.is_sure && !search.arrivals.is_empty() {
        tracker.fork("the directory may or may not be there when this runs");
    }
    match (&search.arrivals[..], search.failure) {
        ([], Some(failure)) => Outcome::Fails(failure),
        ([Arrival { dir: Some(dir), .. }], _) if search.is_sure => match state.dir() {
            Some(from) if tracker.machine.dialect.same(from, &dir.logical) => Outcome::Stays,
            _ => Outcome::Moves(Some(Rc::clone(&dir.logical))),
        },
        ([Arrival { dir: None, .. }], _) => Outcome::Moves(None),
        ([_, ..], Some(Failure::Missing)) if search.arrivals.iter().all(|arrival| arrival.was_made) => {
            Outcome::MissingSoFar
        }
        _ => Outcome::Unsure,
    }
}

fn lost_search(tracker: &mut Tracker, why: &'static str) -> Search {
    tracker.trace.doubt(tracker.scope.span, why);
    Search { arrivals: vec![Arrival { dir: None, was_made: false, prints: true }], ..Search::default() }
}

fn search(tracker: &mut Tracker, text: &str, searches_cdpath: bool, physical: bool, state: &State) -> Search {
    let dialect = tracker.machine.dialect;
    let target = dialect.import(text);
    if target.len() + state.dir().map_or(0, |dir| dir.len()) > limits::PATH_BYTES {
        return lost_search(tracker, "the path is too long to follow");
    }
    // As when Bash has eaten the backslashes of `C:\dir`. No name on Windows holds a colon.
    if dialect.is_windows() && target.contains(':') {
        return Search { failure: Some(Failure::Missing), ..Search::default() };
    }
    let is_anchored = target.starts_with('/') || matches!(target.split('/').next(), Some("." | ".."));
    let mut search = Search::default();
    match if searches_cdpath && !is_anchored { state.variables.value("CDPATH") } else { Value::Unset } {
        Value::Unset => {}
        Value::Text(cdpath) if cdpath.is_empty() => {}
        Value::Text(cdpath)
            if tracker.machine.disk.is_some()
                && !target.is_empty()
                && !dialect.is_windows()
                && cdpath.len() <= limits::PATH_BYTES =>
        {
            // zsh tries the working directory first, unless the list says where to.
            if tracker.is_zsh() && !cdpath.split(':').any(|entry| matches!(entry, "" | ".")) {
                attempt(tracker, &target, physical, false, state, &mut search);
            }
            for entry in cdpath.split(':') {
                if entry.starts_with('~') {
                    return lost_search(tracker, "a tilde in CDPATH is not modelled");
                }
                let path = if entry.is_empty() { target.to_string() } else { join(entry, &target) };
                attempt(tracker, &path, physical, !entry.is_empty(), state, &mut search);
            }
        }
        _ => return lost_search(tracker, "CDPATH may send this cd elsewhere"),
    }
    attempt(tracker, if target.is_empty() { "." } else { &target }, physical, false, state, &mut search);
    search
}

/// Tries one path as Bash does: as text from the logical directory, then as the kernel reads it.
fn attempt(
    tracker: &mut Tracker,
    path: &str,
    physical: bool,
    prints: bool,
    state: &State,
    search: &mut Search,
) {
    if search.is_sure {
        return;
    }
    let Some(base) = state.dir().map(|dir| &**dir).or(path.starts_with('/').then_some("/")) else {
        search.is_sure = tracker.machine.disk.is_none();
        return search.arrivals.push(Arrival { dir: None, was_made: false, prints });
    };
    let mut logical = tracker.machine.dialect.resolve(base, path);
    if tracker.is_zsh() && logical.starts_with("//") && !tracker.machine.dialect.is_windows() {
        logical.remove(0);
    }
    if tracker.machine.disk.is_none() {
        search.is_sure = true;
        return search.arrivals.push(Arrival { dir: Some(Dir::physical(&logical)), was_made: false, prints });
    }
    let (whole, climbs) = (join(base, path), path.split('/').any(|name| name == ".."));
    if !physical {
        // Whatever stands before a `..` must be a directory too.
        let stops = whole
            .match_indices("/..")
            .filter(|(at, _)| matches!(whole.as_bytes().get(at + 3), None | Some(b'/')));
        let stops: Vec<_> =
            stops.map(|(at, _)| tracker.find(state, &normalize(&whole[..at.max(1)])).is_dir()).collect();
        let mut found = tracker.find(state, &logical);
        if !stops.contains(&Some(false)) {
            found.firm &= !stops.contains(&None) || found.entry != Entry::Dir;
            arrive(tracker, found, Some(&logical), prints, search);
        }
        if search.is_sure || !climbs {
            return;
        }
        if tracker.scope.shell == Flavor::Sh {
            return *search = lost_search(tracker, "shells differ on this cd");
        }
    }
    let found = tracker.find(state, path);
    if whole.starts_with("//") || found.entry == Entry::Unknown {
        *search = lost_search(tracker, "where this path really leads is not known");
    } else {
        arrive(tracker, found, None, prints, search);
    }
}

fn arrive(tracker: &mut Tracker, found: Found, logical: Option<&str>, prints: bool, search: &mut Search) {
    let is_forbidden =
        found.entry == Entry::Dir && tracker.machine.disk.is_some_and(|disk| !disk.can_enter(&found.path));
    search.failure = match found.entry {
        _ if is_forbidden => Some(Failure::Forbidden),
        Entry::Missing => search.failure.or(Some(Failure::Missing)),
        Entry::Dir | Entry::Unknown => search.failure,
        _ => Some(Failure::NotADirectory),
    };
    if found.is_dir() == Some(false) {
        return;
    }
    // A program may have changed the permissions.
    search.is_sure = found.firm && !is_forbidden;
    let physical = (found.entry != Entry::Unknown).then(|| Text::from(found.path.as_str()));
    let logical = match (logical, &physical) {
        (Some(logical), Some(physical)) if logical == &**physical => Rc::clone(physical),
        _ => logical.unwrap_or(&found.path).into(),
    };
    let dir = Some(Dir { logical, physical });
    if !search.arrivals.iter().any(|earlier| earlier.dir == dir) {
        search.arrivals.push(Arrival { dir, was_made: found.entry == Entry::Missing, prints });
    }
}

/// Puts into the overlay a directory that an unknown program must have made.
fn assume_dir(tracker: &mut Tracker, path: &str, state: &mut State) {
    for end in path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]) {
        if tracker.find(state, &path[..end]).entry == Entry::Missing {
            tracker.change(state, &path[..end], Change::EmptyDir, false);
        }
    }
}
