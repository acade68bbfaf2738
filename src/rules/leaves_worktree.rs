use super::{Definition, Evidence, Finding, Level, Rule};
use crate::context::Checkout;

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

There is no fix. The message names the same place in the worktree.
",
};

/// Each path costs a few system calls.
const MOST_PATHS: usize = 256;

fn check(evidence: &Evidence) -> Vec<Finding> {
    let (machine, changes) = (evidence.machine, &evidence.trace.changes);
    if changes.is_empty() || machine.disk.is_none() {
        return Vec::new();
    }
    let checkout = |path: &str| Checkout::of(&machine.dialect.native(path));
    let root = evidence.request.root.as_deref().filter(|root| *root != evidence.cwd);
    let Some(ours) = [Some(evidence.cwd), root]
        .into_iter()
        .flatten()
        .filter_map(checkout)
        .find(|checkout| checkout.linked)
    else {
        return Vec::new();
    };
    let Some(main) = ours.main() else { return Vec::new() };
    let mut findings: Vec<Finding> = Vec::new();
    for (span, path) in changes.iter().take(MOST_PATHS) {
        if findings.last().is_some_and(|last| last.span == *span)
            || checkout(path).is_none_or(|theirs| theirs.top != main)
        {
            continue;
        }
        let real = machine.dialect.native(&machine.find(path).path);
        let inside = real.strip_prefix(&main).unwrap_or("".as_ref());
        // All worktrees share the repository itself.
        if inside.starts_with(".git") {
            continue;
        }
        let (worktree, main) = (ours.top.display(), main.display());
        let advice = match inside.as_os_str().is_empty() {
            true => format!("Run it in {worktree} instead."),
            false => format!("Use {} instead.", ours.top.join(inside).display()),
        };
        let message = format!(
            "You are working in the worktree {worktree}, but this changes the main checkout, {main}. {advice}"
        );
        findings.push(Finding { span: *span, message, fix: None });
    }
    findings
}
