use super::{Definition, Evidence, Finding, Moment};
use crate::api::{Level, Rule};
use crate::base::{Checkout, Disk, ShellPath};

pub(super) static RULE: Definition = Definition {
    rule: Rule::LeavesWorktree,
    name: "leaves-worktree",
    level: Level::Warn,
    check,
    page: "\
The shell starts in a linked git worktree, or the project's root is one, and a change lands in another
checkout of the repository: the main one, a submodule of that, or another worktree. The work then ends up
on another branch. A change is a write, by a command, a file tool, a patch or an inline script; a
formatter; or a git command that changes a checkout. Reading and testing there are fine.

    cd /repo && git commit -am wip      # in /repo/.worktrees/fix
    sed -i s/a/b/ /repo/src/app.ts
    cd ../other && cargo fmt

In a hook it also fires, once, on a change to the main checkout after the conversation has worked in a
worktree, although the shell is no longer there.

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
    let current = around.find(|checkout| checkout.linked);
    let is_away = current.is_none();
    let Some(ours) = current.or_else(|| Checkout::at(disk, &disk.real(evidence.worktree?)?)) else {
        return Vec::new();
    };
    let spelled = |path: &ShellPath| machine.dialect.export(path);
    let mut findings: Vec<Finding> = Vec::new();
    for (span, path) in changes.iter().take(MOST_PATHS) {
        if findings.last().is_some_and(|last| last.span == *span) {
            continue;
        }
        let Some(theirs) = checkout(path).and_then(|it| other_worktree(disk, it, &ours)) else { continue };
        let real = machine.find(path).path;
        // All worktrees share the repository itself. From outside any, it is free to work in several.
        if real.is_in(&ours.common) || (is_away && theirs.linked) {
            continue;
        }
        let (main, kind) = (theirs.top, if theirs.linked { "another worktree" } else { "the main checkout" });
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
            Moment::BeforeRun if is_away => {
                ("this changes", format!("Use {same_place} instead, or if it is meant, make the call again."))
            }
            Moment::BeforeRun => ("this changes", format!("Use {same_place} instead.")),
            Moment::AfterRun => (
                "that was aimed at",
                format!(
                    "Unless the user asked for that, tell them what it changed there. \
                     Your own work belongs in {same_place}."
                ),
            ),
        };
        let (worktree, main) = (spelled(&ours.top), spelled(&main));
        let message = format!(
            "You {} in the worktree {worktree}, but {deed} {kind}, {main}. {advice}",
            if is_away { "last worked" } else { "are working" }
        );
        findings.push(Finding { span: *span, message, fix: None });
    }
    findings
}

/// The other checkout of our repository that `found` is, or is a submodule of.
fn other_worktree(disk: &Disk, mut found: Checkout, ours: &Checkout) -> Option<Checkout> {
    while found.common != ours.common {
        let outer = Checkout::of(disk, &found.top.parent()).filter(|outer| outer.top != found.top)?;
        found = found.is_submodule_of(disk, &outer).then_some(outer)?;
    }
    (found.top != ours.top).then_some(found)
}
