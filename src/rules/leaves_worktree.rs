use super::{Definition, Evidence, Finding, Moment};
use crate::api::{Level, Rule};
use crate::base::{Checkout, ShellPath};

pub(super) static RULE: Definition = Definition {
    rule: Rule::LeavesWorktree,
    name: "leaves-worktree",
    level: Level::Warn,
    check,
    page: "\
The shell starts in a linked git worktree, or the project's root is one, and a write or a git command
that changes a checkout lands in the main checkout: by a cd, a flag or a path. The work then ends up
on another branch. Reading and testing there are fine.

    cd /repo && git commit -am wip      # in /repo/.worktrees/fix
    sed -i s/a/b/ /repo/src/app.ts

There is no fix. For a write, the message names the same place in the worktree. A git command may
mean something else there, as a merge does, so for one it says to ask first.
",
};

/// Each path costs a few system calls.
const MOST_PATHS: usize = 256;

fn check(evidence: &Evidence) -> Vec<Finding> {
    let (machine, changes) = (evidence.machine, &evidence.trace.changes);
    let Some(disk) = machine.disk else { return Vec::new() };
    if changes.is_empty() {
        return Vec::new();
    }
    let checkout = |path: &ShellPath| Checkout::of(disk, path);
    let mut around = [Some(evidence.cwd), evidence.root].into_iter().flatten().filter_map(checkout);
    let Some(ours) = around.find(|checkout| checkout.linked) else { return Vec::new() };
    let Some(main) = ours.main(disk) else { return Vec::new() };
    let spelled = |path: &ShellPath| machine.dialect.export(path);
    let mut findings: Vec<Finding> = Vec::new();
    for (span, path) in changes.iter().take(MOST_PATHS) {
        if findings.last().is_some_and(|last| last.span == *span)
            || checkout(path).is_none_or(|theirs| theirs.top != main)
        {
            continue;
        }
        let real = machine.find(path).path;
        // All worktrees share the repository itself.
        if real.is_in(&main.child(".git")) {
            continue;
        }
        let inside = real.below(&main).filter(|inside| !inside.is_empty() && evidence.may_name(&real));
        let same_place = inside.map_or_else(|| spelled(&ours.top), |inside| spelled(&ours.top.child(inside)));
        let is_git = evidence.trace.runs.contains_key(&(*span, Some("git".into())));
        let (deed, advice) = match evidence.moment {
            // In the worktree, a merge of its own branch would do something else.
            Moment::BeforeRun if is_git => (
                "this changes",
                "If that is meant, as for merging your branch, ask the user first. \
                 Your own branch is changed from the worktree."
                    .to_owned(),
            ),
            Moment::BeforeRun => ("this changes", format!("Use {same_place} instead.")),
            Moment::AfterRun => (
                "that command was aimed at",
                format!(
                    "Unless the user asked for that, tell them what it changed there. \
                     Your own work belongs in {same_place}."
                ),
            ),
        };
        let (worktree, main) = (spelled(&ours.top), spelled(&main));
        let message = format!(
            "You are working in the worktree {worktree}, but {deed} the main checkout, {main}. {advice}"
        );
        findings.push(Finding { span: *span, message, fix: None });
    }
    findings
}
