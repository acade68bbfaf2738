//! A script, a target, a recipe or a manifest that is in another directory: above, below or beside.

use super::{Misplaced, operands, top_above};
use crate::analysis::Miss;
use crate::api::Edit;
use crate::base::{Disk, ShellPath, Span};
use crate::programs::{Runner, Task};
use crate::rules::advice::FixKind;
use crate::rules::missing_dir::as_operands;
use crate::rules::{Evidence, powershell};

pub(super) fn misplaced<'e>(
    evidence: &Evidence,
    disk: &Disk,
    runner: Runner,
    text: &'e str,
    miss: &'e Miss,
) -> Option<Misplaced<'e>> {
    let trace = evidence.trace;
    let may_be_new = match runner {
        // Any build may write a makefile.
        Runner::Make => true,
        // These also run a package's binary by its name.
        Runner::Pnpm | Runner::Yarn | Runner::Bun => {
            ["install", "i", "ci"].iter().any(|word| trace.was_given(word, miss.command))
        }
        _ => false,
    };
    let task = task_named(runner, text);
    if !miss.is_firm && (may_be_new || trace.may_have_made(text, miss.command))
        || !task.is_missing(disk, &miss.base)
    {
        return None;
    }
    let home = home(&task, disk, &miss.base, &top_above(evidence, disk, &miss.base))?;
    // Variables and included files can hide what a target does. And a script of one package, such as
    // `deploy`, need not be the one that was meant for another.
    let is_guess = runner == Runner::Make || task.name.is_some() && !miss.base.is_in(&home);
    let kind = if is_guess { FixKind::Guess } else { FixKind::OtherPath };
    let edits = cd_around(evidence, disk, runner, miss, &home).unwrap_or_default();
    Some(Misplaced { kind, edits, ..Misplaced::new(text, miss, vec![home]) })
}

fn task_named(runner: Runner, name: &str) -> Task<'_> {
    Task { runner, name: Some(name).filter(|name| !name.is_empty()) }
}

/// The nearest directory above `dir` that has the task. Otherwise the only one below `dir`, or else below `top`.
fn home(task: &Task, disk: &Disk, dir: &ShellPath, top: &ShellPath) -> Option<ShellPath> {
    let mut above = dir.ancestors().skip(1).take_while(|above| above.is_in(top));
    above.find(|above| task.is_in(disk, above)).or_else(|| {
        let mut owners = task.owners_below(disk, dir);
        if owners.is_empty() && dir != top {
            owners = task.owners_below(disk, top);
        }
        if owners.len() == 1 { owners.pop() } else { None }
    })
}

/// The edits that run the command in `home`, unless that would change more than where its task is found.
fn cd_around(
    evidence: &Evidence,
    disk: &Disk,
    runner: Runner,
    miss: &Miss,
    home: &ShellPath,
) -> Option<Vec<Edit>> {
    // The cd would move every target of `make a b`.
    let mut tasks = evidence.trace.misses.keys().filter(|(word, _)| *word == miss.command);
    let all_belong = tasks.all(|(_, name)| {
        let task = task_named(runner, name);
        task.is_missing(disk, &miss.base) && task.is_in(disk, home)
    });
    // A file that is redirected or given as an argument would be looked for from the other directory too.
    // That is just what Go's `./...` needs.
    let is_dir_from = |dir: &ShellPath, path: &str| disk.is_dir(&disk.dialect.resolve(dir, path));
    let paths_belong = operands(evidence, miss.command).all(|(_, path)| {
        let is_here = matches!(path, "." | "./");
        runner == Runner::Go && (is_here || is_dir_from(home, path) && !is_dir_from(&miss.base, path))
    });
    let is_plain =
        miss.is_shells_dir && all_belong && paths_belong && evidence.trace.runs_at(miss.command).count() == 1;
    if !is_plain {
        return None;
    }
    let way = as_operands(evidence, &[miss.base.way_to(home)]).pop()?;
    if evidence.place(miss.command).is_none() {
        return powershell::move_around(evidence, miss.command, &way);
    }
    let (Span(start, end), insert) = (miss.command, |at, text| Edit { span: Span(at, at), text });
    Some(vec![insert(start, format!("(cd {way} && ")), insert(end, ")".to_owned())])
}
