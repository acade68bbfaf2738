//! The runs of the programs that a prohibition is about, each with where it does its work.

use super::workspace::LOOK_UP_STEPS;
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::State;
use crate::analysis::trace::WatchedRun;
use crate::analysis::tracker::Tracker;
use crate::base::{FileKind, ShellPath};
use crate::config::Prohibition;
use crate::programs::{Operand, Stage, Usage, Venue, all_packages};

/// `dirs` are the call's directories before and after each of its moves.
pub(super) fn note_stages(
    tracker: &mut Tracker,
    state: &State,
    call: Invocation,
    usage: &Usage,
    dirs: &[Option<ShellPath>],
) {
    for stage in &usage.stages {
        let Some(argv @ [name, ..]) = call.argv.get(stage.args.clone()) else { continue };
        if is_watched(tracker, name) {
            let dir = dirs.get(stage.moves).and_then(Option::as_ref);
            let dirs = dir.map_or_else(Vec::new, |dir| venue_of(tracker, state, usage, stage, dir));
            note(tracker, state, argv, &stage.operands, dirs);
        }
    }
}

/// The same for a program that the tables do not describe, such as `sudo` or `bash`.
pub(in crate::analysis) fn note_plain_run(tracker: &mut Tracker, state: &State, call: Invocation) {
    if is_watched(tracker, &call.argv[0]) {
        let words = call.args().iter().filter(|arg| !arg.text.starts_with('-'));
        let operands: Vec<_> = words.map(|arg| Operand { text: arg.known(), may_be_value: false }).collect();
        note(tracker, state, call.argv, &operands, Vec::from_iter(state.dir().cloned()));
    }
}

fn is_watched(tracker: &Tracker, name: &Arg) -> bool {
    name.known().is_some_and(|name| Prohibition::about(tracker.machine.prohibitions, name).next().is_some())
}

fn note(tracker: &mut Tracker, state: &State, argv: &[Arg], operands: &[Operand], dirs: Vec<ShellPath>) {
    let flags = argv.iter().filter_map(Arg::known).filter(|word| word.starts_with('-'));
    let run = WatchedRun {
        command: tracker.scope.span,
        program: (*argv[0].text).into(),
        operands: operands.iter().map(|it| (it.text.map(Into::into), it.may_be_value)).collect(),
        flags: flags.take_while(|flag| *flag != "--").map(Into::into).collect(),
        dirs,
        is_expected: state.expected,
    };
    tracker.trace.watched_runs.insert(run);
}

/// The directories that a program which starts in `dir` works in. None where they are not known.
fn venue_of(
    tracker: &mut Tracker,
    state: &State,
    usage: &Usage,
    stage: &Stage,
    dir: &ShellPath,
) -> Vec<ShellPath> {
    match (&stage.venue, tracker.machine.disk) {
        (Venue::There, _) => vec![dir.clone()],
        (Venue::Project(path), _) => {
            let Some(path) = tracker.place(state, Some(dir), path) else { return Vec::new() };
            let is_dir = tracker.find(state, path.as_str()).kind == FileKind::Dir;
            vec![if is_dir { path } else { path.parent() }]
        }
        (Venue::Members(places), Some(disk)) if tracker.spend(places.len() * LOOK_UP_STEPS) => {
            let members = &usage.members[places.clone()];
            let left_out: Vec<_> = members.iter().flat_map(|member| member.leaves_out(dir, disk)).collect();
            let selected = members.iter().flat_map(|member| member.locate(dir, disk));
            selected.filter(|dir| !left_out.contains(dir)).collect()
        }
        (Venue::EveryPackage, Some(disk)) if tracker.spend(LOOK_UP_STEPS) => all_packages(dir, disk),
        _ => Vec::new(),
    }
}
