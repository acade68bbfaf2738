//! `cd`, and the one function that moves the shell.

use std::rc::Rc;

use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Change, Dir, Doubts, Found, State, States, Status, Text, Value};
use crate::analysis::trace::{Attempt, CdId, Failure, Flavor, Outcome};
use crate::analysis::tracker::{Footing, Tracker, VERSIONS_DIFFER};
use crate::api::Via;
use crate::base::path_text::{join, normalize};
use crate::base::{FileKind, RealPath, ShellPath, Span, limits};

/// Where a cd is asked to go.
pub(crate) enum Target {
    /// A path that is taken as it is.
    Direct(Text),
    /// A path that is also looked for in CDPATH.
    Searched(Text),
    /// With the reason that it is not known.
    Unknown(&'static str),
    /// Several operands, joined by spaces.
    Several(Text),
    /// It fails for another reason, such as a wrong flag.
    Refused,
}

/// What becomes of links in the new directory's path: `cd -L` or `cd -P`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Links {
    Kept,
    Resolved,
}

impl Links {
    pub fn by_default(state: &State) -> Self {
        if state.options.physical { Self::Resolved } else { Self::Kept }
    }
}

/// One path that a cd tries.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    path: &'a str,
    /// The cd prints where it went, as it does for a match in CDPATH.
    prints: bool,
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

pub(crate) fn cd(tracker: &mut Tracker, call: Invocation, mut state: State, out: &mut States) {
    let (mut args, mut links, mut refusal) = (call.args(), Links::by_default(&state), None);
    while let Some(flags) =
        args.first().and_then(Arg::known).filter(|text| text.starts_with('-') && text.len() > 1)
    {
        args = &args[1..];
        if flags == "--" {
            break;
        }
        links = match flags.chars().rfind(|letter| matches!(letter, 'L' | 'P')) {
            Some('P') => Links::Resolved,
            Some(_) => Links::Kept,
            None => links,
        };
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
    go(tracker, target, links, Some(id), state, out);
}

/// The target that the operands of `cd` or `pushd` name.
pub(super) fn target(tracker: &mut Tracker, operands: &[Arg], state: &State) -> Target {
    let mut from_variable = |name, why| match tracker.get(state, name) {
        Value::Text(text) if tracker.is_zsh() => Target::Searched(text),
        Value::Text(text) => Target::Direct(text),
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
        Some([text]) => Target::Searched((*text).into()),
        Some([old, new]) if tracker.is_zsh() => match state.dir_text() {
            Some(dir) if dir.contains(old) => Target::Searched(dir.replacen(old, new, 1).into()),
            Some(_) => Target::Several(format!("{old} {new}").into()),
            None => Target::Unknown("the directory before this is not known"),
        },
        // Before 4.4, Bash goes to the first and drops the rest.
        Some([first, ..]) if tracker.may_be_old_bash() && may_lead_somewhere(tracker, first, state) => {
            tracker.trace.observe(state.redundant_cd);
            Target::Unknown(VERSIONS_DIFFER)
        }
        Some(texts) if tracker.scope.shell != Flavor::Sh => Target::Several(texts.join(" ").into()),
        _ => {
            // It could be `-`.
            tracker.trace.observe(state.redundant_cd);
            let is_glob = operands.iter().all(|operand| operand.guess().is_some());
            Target::Unknown(if is_glob {
                "what this glob matches is not known until it runs"
            } else {
                "the target is not known until the command runs"
            })
        }
    }
}

fn may_lead_somewhere(tracker: &mut Tracker, operand: &str, state: &State) -> bool {
    let is_plain = !matches!(operand, "" | "-") && !operand.contains("..");
    let is_searched = state.variables.value("CDPATH") != Value::Unset;
    !is_plain || is_searched || !tracker.find(state, operand).is_missing()
}

pub(crate) fn note_cd(tracker: &mut Tracker, call: Invocation, operands: &[Arg], state: &State) -> CdId {
    let id = tracker.trace.cd_at(tracker.scope.span);
    let has_side_effects = tracker.activity().side_effects != call.activity.side_effects
        || state.options.traces
        || !state.pwd_is_current();
    let cd = tracker.trace.cd(id);
    let written = if call.pinned { None } else { operands.first().zip(operands.last()) };
    cd.operand = written.map(|(first, last)| Span(first.span.0, last.span.1));
    cd.pinned |= call.pinned;
    if let Some((_, name)) = tracker.lost_read.take_if(|(command, _)| *command == tracker.scope.span) {
        cd.lost_variable = Some(name);
    }
    cd.guarded |= tracker.scope.guarded;
    cd.conditional |= tracker.scope.conditional;
    if cd.tested_dirs.len() < limits::STATES {
        cd.tested_dirs.insert(state.tested_dirs.clone());
    }
    cd.under_errexit |= state.options.errexit;
    cd.has_side_effects |= has_side_effects;
    id
}

/// Moves the shell, and sets PWD and OLDPWD. Paths on which it fails have a status other than 0.
pub(crate) fn go(
    tracker: &mut Tracker,
    target: Target,
    links: Links,
    id: Option<CdId>,
    state: State,
    out: &mut States,
) {
    let (text, search) = match target {
        Target::Direct(text) => (Some(Rc::clone(&text)), search(tracker, &text, Value::Unset, links, &state)),
        Target::Searched(text) => {
            let mut cdpath = state.variables.value("CDPATH");
            if cdpath != Value::Unset && cdpath.text().is_none() {
                tracker.trace.has_gap = true;
                if tracker.pass.presumes {
                    cdpath = Value::Unset;
                }
            }
            (Some(Rc::clone(&text)), search(tracker, &text, cdpath, links, &state))
        }
        Target::Unknown(why) => (None, lost_search(tracker, why)),
        Target::Several(text) => {
            (Some(text), Search { failure: Some(Failure::TooManyArguments), ..Search::default() })
        }
        Target::Refused => (None, Search::default()),
    };
    let outcome = outcome(tracker, &search, &state);
    let is_absolute =
        text.as_deref().is_some_and(|text| tracker.machine.dialect.shell_spelling(text).starts_with('/'));
    for arrival in search.arrivals {
        let mut moved = state.clone().with(Status::SUCCESS);
        if arrival.prints {
            tracker.print(&mut moved, None);
            if let Some(id) = id {
                tracker.trace.cd(id).has_side_effects = true;
            }
        }
        if arrival.was_made
            && let Some(Dir { physical: Some(path), .. }) = &arrival.dir
        {
            assume_dir(tracker, path, &mut moved);
        }
        if outcome != Outcome::Stays
            && let Some(dir) = &arrival.dir
        {
            tracker.trace.enter(&dir.logical, Via::Cd);
        }
        moved.oldpwd = std::mem::replace(
            &mut moved.pwd,
            Value::of(arrival.dir.as_ref().map(|dir| dir.logical.as_str())),
        );
        moved.cwd = arrival.dir;
        moved.tested_dirs.clear();
        (moved.last_cd, moved.redundant_cd) = (id, if outcome == Outcome::Stays { id } else { None });
        moved.failed_cd.take_if(|failed| is_absolute || tracker.trace.cd(*failed).guarded);
        // Without its variable, a cd that succeeds has not gone where it was meant to either.
        if id.is_some_and(|id| tracker.trace.cd(id).lost_variable.is_some()) {
            moved.failed_cd = id;
        }
        out.push(moved);
    }
    if let Some(id) = id {
        let footing = if outcome == Outcome::Stays { tracker.footing(&state) } else { Footing::Certain };
        tracker.trace.cd(id).has_side_effects |= footing != Footing::Certain;
        let outcome = if footing == Footing::Doubtful { Outcome::Unsure } else { outcome };
        let attempt = Attempt { from: state.dir().cloned(), target: text, outcome };
        let attempts = &mut tracker.trace.cd(id).attempts;
        let adds_nothing = attempts.iter().any(|other| *other == attempt || other.outcome == Outcome::Unsure);
        if !adds_nothing {
            let is_full = attempts.len() >= limits::STATES;
            attempts.push(if is_full { Attempt { outcome: Outcome::Unsure, ..attempt } } else { attempt });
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
            _ => Outcome::Moves(Some(dir.logical.clone())),
        },
        ([Arrival { dir: None, .. }], _) => Outcome::Moves(None),
        ([_, ..], Some(Failure::Missing)) if search.arrivals.iter().all(|arrival| arrival.was_made) => {
            Outcome::MissingSoFar
        }
        _ => Outcome::Unsure,
    }
}

fn lost_search(tracker: &mut Tracker, why: &'static str) -> Search {
    tracker.doubt(why);
    Search { arrivals: vec![Arrival { dir: None, was_made: false, prints: true }], ..Search::default() }
}

fn search(tracker: &mut Tracker, text: &str, cdpath: Value, links: Links, state: &State) -> Search {
    let dialect = tracker.machine.dialect;
    let target = dialect.shell_spelling(text);
    if target.len() + state.dir().map_or(0, |dir| dir.as_str().len()) > limits::PATH_BYTES {
        return lost_search(tracker, "the path is too long to follow");
    }
    // As when Bash has eaten the backslashes of `C:\dir`. No name on Windows holds a colon.
    if dialect.is_windows() && target.contains(':') {
        return Search { failure: Some(Failure::Missing), ..Search::default() };
    }
    let is_anchored = target.starts_with('/') || matches!(target.split('/').next(), Some("." | ".."));
    let mut search = Search::default();
    match cdpath {
        _ if is_anchored => {}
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
                attempt(tracker, Candidate { path: &target, prints: false }, links, state, &mut search);
            }
            for entry in cdpath.split(':') {
                if entry.starts_with('~') {
                    return lost_search(tracker, "a tilde in CDPATH is not modelled");
                }
                let path = if entry.is_empty() { target.to_string() } else { join(entry, &target) };
                let candidate = Candidate { path: &path, prints: !entry.is_empty() };
                attempt(tracker, candidate, links, state, &mut search);
            }
        }
        _ => return lost_search(tracker, "CDPATH may send this cd elsewhere"),
    }
    let path = if target.is_empty() { "." } else { &target };
    attempt(tracker, Candidate { path, prints: false }, links, state, &mut search);
    // An empty target stays where it is up to Bash 5.2, and fails from 5.3.
    search.is_sure &= !target.is_empty() || tracker.is_zsh();
    search
}

/// Tries one path as Bash does: as text from the logical directory, then as the kernel reads it.
fn attempt(tracker: &mut Tracker, candidate: Candidate, links: Links, state: &State, search: &mut Search) {
    let Candidate { path, prints } = candidate;
    if search.is_sure {
        return;
    }
    if state.dir().is_none() && !path.starts_with('/') {
        search.is_sure = tracker.machine.disk.is_none();
        return search.arrivals.push(Arrival { dir: None, was_made: false, prints });
    }
    let base = state.dir().cloned().unwrap_or_else(ShellPath::root);
    let dialect = tracker.machine.dialect;
    let mut logical = dialect.resolve(&base, path);
    // Bash keeps a leading `//`, and zsh does not.
    if tracker.is_zsh() && logical.as_str().starts_with("//") && !dialect.is_windows() {
        logical = dialect.resolve(&base, &logical.as_str()[1..]);
    }
    if tracker.machine.disk.is_none() {
        search.is_sure = true;
        let dir = Some(Dir::physical(RealPath::without_links(logical)));
        return search.arrivals.push(Arrival { dir, was_made: false, prints });
    }
    let (whole, climbs) = (join(base.as_str(), path), path.split('/').any(|name| name == ".."));
    if links == Links::Kept {
        // Whatever stands before a `..` must be a directory too.
        let stops = whole
            .match_indices("/..")
            .filter(|(at, _)| matches!(whole.as_bytes().get(at + 3), None | Some(b'/')));
        let stops: Vec<_> =
            stops.map(|(at, _)| tracker.find(state, &normalize(&whole[..at.max(1)])).is_dir()).collect();
        let mut found = tracker.find(state, logical.as_str());
        if !stops.contains(&Some(false)) {
            found.firm &= !stops.contains(&None) || found.kind != FileKind::Dir;
            arrive(tracker, found, Some(logical), candidate, search);
        }
        if search.is_sure || !climbs || tracker.scope.shell == Flavor::Powershell {
            return;
        }
        if tracker.scope.shell == Flavor::Sh {
            return *search = lost_search(tracker, "shells differ on this cd");
        }
    }
    let found = tracker.find(state, path);
    if whole.starts_with("//") || found.kind == FileKind::Unknown {
        *search = lost_search(tracker, "where this path really leads is not known");
    } else {
        arrive(tracker, found, None, candidate, search);
    }
}

fn arrive(
    tracker: &mut Tracker,
    found: Found,
    logical: Option<ShellPath>,
    candidate: Candidate,
    search: &mut Search,
) {
    let is_forbidden =
        found.kind == FileKind::Dir && tracker.machine.disk.is_some_and(|disk| !disk.can_enter(&found.path));
    search.failure = match found.kind {
        _ if is_forbidden => Some(Failure::Forbidden),
        FileKind::Missing => search.failure.or(Some(Failure::Missing)),
        FileKind::Dir | FileKind::Unknown => search.failure,
        _ => Some(Failure::NotADirectory),
    };
    if found.is_dir() == Some(false) {
        return;
    }
    // A program may have changed the permissions.
    search.is_sure = found.firm && !is_forbidden;
    let logical = logical.unwrap_or_else(|| found.path.to_shell_path());
    let physical = if found.kind == FileKind::Unknown { None } else { Some(found.path) };
    let dir = Some(Dir { logical, physical });
    if !search.arrivals.iter().any(|earlier| earlier.dir == dir) {
        let was_made = found.kind == FileKind::Missing;
        search.arrivals.push(Arrival { dir, was_made, prints: candidate.prints });
    }
}

/// Puts into the overlay a directory that an unknown program must have made.
fn assume_dir(tracker: &mut Tracker, path: &RealPath, state: &mut State) {
    for dir in path.ancestors().collect::<Vec<_>>().iter().rev().skip(1) {
        if tracker.find(state, dir.as_str()).kind == FileKind::Missing {
            tracker.change(state, dir, Change::EmptyDir, Doubts::Kept);
        }
    }
}
