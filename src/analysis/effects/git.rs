//! The git commands that name or make a checkout.

use super::files::{is_empty_dir, make_dirs};
use super::pure::print_line;
use crate::analysis::disk::Entry;
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Change, State, States, Status};
use crate::analysis::tracker::{Odds, Tracker};
use crate::path::{file_name, join, parent};
use crate::programs::Grammar;

/// The flags of `git init`, `git clone` and `git worktree add` that leave their target as it is spelled.
const FLAGS: Grammar = Grammar::new(
    "-q --quiet -f --force -d --detach --no-checkout --track --single-branch --no-tags --recursive \
     --recurse-submodules --progress --sparse --local --lock",
    "-b -B --branch --depth -o --origin -c --config --filter -j --jobs --initial-branch --template",
);
/// Variables that make git look for its repository elsewhere.
const REDIRECTING: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_CEILING_DIRECTORIES"];

/// Finishes a call of git, which runs in `dir`, if it is modelled.
pub(in crate::analysis) fn git(
    tracker: &mut Tracker,
    call: Invocation,
    dir: Option<&str>,
    state: &mut State,
    out: &mut States,
) -> bool {
    let is_modelled = |arg: &Arg| matches!(&*arg.text, "rev-parse" | "init" | "clone" | "worktree");
    if tracker.machine.disk.is_none() || !call.args().iter().any(is_modelled) {
        return false;
    }
    let done = git_command(tracker, call, dir, state, out);
    tracker.checkouts_unseen |=
        !done && call.args().iter().any(|arg| matches!(&*arg.text, "init" | "clone" | "add"));
    done
}

fn git_command(
    tracker: &mut Tracker,
    call: Invocation,
    dir: Option<&str>,
    state: &mut State,
    out: &mut States,
) -> bool {
    let is_redirected =
        state.variables.forgotten || REDIRECTING.iter().any(|name| state.variables.get(name).is_some());
    let (Some(args), Some(dir)) = (call.known_args(), dir.filter(|_| !is_redirected)) else {
        return false;
    };
    if tracker.find(state, dir).is_dir() != Some(true) {
        return false;
    }
    let mut args = &args[..];
    while let ["-C", _, rest @ ..] | ["--no-pager", rest @ ..] = args {
        args = rest;
    }
    let done = match args {
        ["rev-parse", "--show-toplevel"] => {
            let top = checkout_of(tracker, state, dir);
            let spell = |top: String| tracker.machine.dialect.export(&top).replace('\\', "/");
            let top = if tracker.machine.dialect.is_windows() { top.map(|top| top.map(spell)) } else { top };
            return top.map(|top| print_line(tracker, top, state, out)).is_some();
        }
        ["init", rest @ ..] => operands(rest).and_then(|operands| {
            init(tracker, &under(tracker, dir, operands.first().unwrap_or(&".")), state, out)
        }),
        ["clone", rest @ ..] => {
            operands(rest).and_then(|operands| clone_into(tracker, &operands, dir, state, out))
        }
        ["worktree", "add", rest @ ..] => operands(rest)
            .and_then(|operands| check_out(tracker, &under(tracker, dir, operands.first()?), state, out)),
        _ => None,
    };
    tracker.note_side_effect();
    done.is_some()
}

/// The top of the checkout that holds `dir`, or that there is none. `None` if that is not known.
pub(super) fn checkout_of(tracker: &mut Tracker, state: &State, dir: &str) -> Option<Option<String>> {
    let start = Some(tracker.find(state, dir)).filter(|found| found.entry == Entry::Dir)?.path;
    let mut dir = start.as_str();
    while file_name(dir) != ".git" {
        let marker = tracker.find(state, &join(dir, ".git"));
        match marker.entry {
            Entry::Missing if dir == "/" => return (!state.disk.unsettled).then_some(None),
            // A program that made the directory may have made it a repository.
            Entry::Missing
                if !marker.firm && (tracker.checkouts_unseen || !tracker.machine.find(dir).exists()) =>
            {
                break;
            }
            Entry::Missing => dir = parent(dir),
            Entry::Dir if tracker.find(state, &join(dir, ".git/HEAD")).entry == Entry::Missing => break,
            _ => return marker.firm.then(|| Some(dir.to_owned())),
        }
    }
    None
}

fn under(tracker: &Tracker, dir: &str, path: &str) -> String {
    join(dir, &tracker.machine.dialect.import(path))
}

fn init(tracker: &mut Tracker, path: &str, state: &mut State, out: &mut States) -> Option<()> {
    let odds = make_dirs(tracker, path, state)?;
    let marker = tracker.find(state, &join(path, ".git"));
    if odds == Odds::Succeeds && marker.entry == Entry::Missing {
        tracker.change(state, &marker.path, Change::FilledDir, true);
    }
    tracker.print(state, None);
    tracker.conclude(odds, state.clone(), out);
    Some(())
}

fn clone_into(
    tracker: &mut Tracker,
    operands: &[&str],
    dir: &str,
    state: &mut State,
    out: &mut States,
) -> Option<()> {
    let (source, name) = match *operands {
        [source, name] => (source, name),
        [source] => {
            let name = source.trim_end_matches('/').trim_end_matches("/.git").rsplit(['/', ':']).next()?;
            (
                source,
                Some(name.strip_suffix(".git").unwrap_or(name))
                    .filter(|name| !matches!(*name, "" | "." | ".."))?,
            )
        }
        _ => return None,
    };
    if !source.contains(':') {
        let source = under(tracker, dir, source);
        let signs = ["/.git", "/HEAD", ".git", ".bundle"]
            .map(|ending| tracker.find(state, &format!("{source}{ending}")));
        if tracker.find(state, &source).entry != Entry::File && !signs.iter().any(|sign| sign.exists()) {
            let odds = if signs.iter().all(|sign| sign.firm) { Odds::Fails } else { Odds::Unsure };
            if odds == Odds::Unsure {
                state.disk.unsettle();
            }
            tracker.conclude(odds, state.clone(), out);
            return Some(());
        }
    }
    check_out(tracker, &under(tracker, dir, name), state, out)
}

/// Fills a new directory with a checkout, which can always fail.
fn check_out(tracker: &mut Tracker, path: &str, state: &mut State, out: &mut States) -> Option<()> {
    tracker.print(state, None);
    let found = tracker.find(state, path);
    if found.exists() && !(found.is_dir()? && is_empty_dir(tracker, &found, state)?) {
        tracker.conclude(Odds::Fails, state.clone(), out);
        return Some(());
    }
    let mut made = state.clone();
    (make_dirs(tracker, path, &mut made)? == Odds::Succeeds).then_some(())?;
    let top = tracker.find(&made, path).path;
    tracker.change(&mut made, &top, Change::FilledDir, true);
    tracker.change(&mut made, &join(&top, ".git"), Change::FilledDir, true);
    // A failure can leave a part of the work behind.
    state.disk.unsettle();
    out.extend([made.with(Status::SUCCESS), state.clone().unexpected().with(Status::Failure)]);
    Some(())
}

fn operands<'a>(args: &[&'a str]) -> Option<Vec<&'a str>> {
    FLAGS.parse(args.iter().copied())?.known_operands()
}
