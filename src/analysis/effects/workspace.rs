//! The workspace members that a program is sent to, and where its scripts run.

use super::misses;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::State;
use crate::analysis::trace::Touch;
use crate::analysis::tracker::Tracker;
use crate::api::Via;
use crate::base::{Disk, ShellPath, limits};
use crate::programs::{Base, Filter, Launch, PlacedTask, TaskPlace, TaskRun, Usage, all_packages};

/// If more packages define a script, as is usual for `build`, no package's instructions are loaded.
const MAX_OWNERS: usize = 3;
pub(super) const LOOK_UP_STEPS: usize = limits::STEPS / 64;

/// Where the arguments of the script that a program in `dir` runs start from, if it has any.
pub(super) fn script_start(tracker: &Tracker, usage: &Usage, dir: &ShellPath) -> Option<ShellPath> {
    usage.paths.iter().find(|path| path.base == Base::Script)?;
    match usage.task_runs.first() {
        Some(&TaskRun { runner, name, .. }) => Launch::Task { runner, name }.start(dir, tracker.machine.disk),
        None => Some(dir.clone()),
    }
}

/// Whether a name such as the `eslint` of `pnpm eslint` is a script, which may take its arguments anywhere.
pub(super) fn runs_script_for_binary(tracker: &Tracker, usage: &Usage, dir: &ShellPath) -> bool {
    let mut launches = usage.moves.iter().filter_map(|step| step.launch);
    tracker.machine.disk.is_some_and(|disk| launches.any(|launch| launch.is_script(dir, disk)))
}

/// Records the members that a program in `dir` is sent to. Returns the JavaScript packages among them.
pub(super) fn touch_members(
    tracker: &mut Tracker,
    call: Invocation,
    usage: &Usage,
    state: &State,
    dir: &ShellPath,
) -> Vec<ShellPath> {
    let Some(disk) = tracker.machine.disk else { return Vec::new() };
    let mut selected = None;
    let mut selects_nothing = true;
    for member in &usage.members {
        let dirs = if tracker.spend(LOOK_UP_STEPS) { member.locate(dir, disk) } else { Vec::new() };
        let filter = member.read_by.and_then(|reader| Filter::new(reader, member.selector));
        selects_nothing = selects_nothing
            && !tracker.trace.exhausted
            && filter.is_some_and(|filter| filter.selects_nothing(dir, &dirs, disk));
        let from_glob = dirs.len() > 1 && member.selector.contains('*');
        for dir in &dirs {
            tracker.trace.touch(Touch { from_glob, ..Touch::to(dir.clone(), Via::Flag) });
        }
        if member.selects_packages() {
            selected.get_or_insert_with(Vec::new).extend(if from_glob { Vec::new() } else { dirs });
        }
    }
    // A call in which any filter selects a package does some work.
    let is_idle =
        selects_nothing && !usage.members.is_empty() && !runs_script_for_binary(tracker, usage, dir);
    for member in &usage.members {
        if let (Some(reader), Some(word)) = (member.read_by, call.argv.get(member.arg)) {
            let base = if is_idle { Some(dir) } else { None };
            misses::note_filter(tracker, state, base, reader, member.selector, word.span);
        }
    }
    for run in &usage.task_runs {
        let dirs = match (&selected, run.place) {
            (Some(selected), _) => selected.clone(),
            (None, TaskPlace::Here) => vec![dir.clone()],
            (None, TaskPlace::Everywhere) if tracker.spend(LOOK_UP_STEPS) => {
                let owners = owners(run, usage, dir, disk);
                for dir in &owners {
                    tracker.trace.enter(dir, Via::Flag);
                }
                owners
            }
            (None, _) => Vec::new(),
        };
        tracker.trace.tasks.extend(dirs.into_iter().map(|dir| placed(run, dir)));
    }
    selected.unwrap_or_default()
}

/// The packages that have a script, if they are few.
fn owners(run: &TaskRun, usage: &Usage, dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
    let left_out: Vec<_> = usage.members.iter().flat_map(|member| member.leaves_out(dir, disk)).collect();
    let has_it = |package: &ShellPath| {
        !left_out.contains(package)
            && placed(run, package.clone()).text(disk).is_some_and(|it| it.dir == *package)
    };
    let owners: Vec<_> = all_packages(dir, disk).into_iter().filter(has_it).take(MAX_OWNERS + 1).collect();
    if owners.len() > MAX_OWNERS { Vec::new() } else { owners }
}

fn placed(run: &TaskRun, dir: ShellPath) -> PlacedTask {
    PlacedTask { dir, runner: run.runner, name: run.name.into() }
}
