use super::finding::{Counterpart, OtherCheckout, Problem};
use super::{Definition, Draft, Evidence, advice, foreign_stash, gone_worktree};
use crate::api::{Level, Rule};
use crate::base::{Checkout, Disk, ShellPath};

pub(super) static RULE: Definition = Definition {
    rule: Rule::LeavesWorktree,
    name: "leaves-worktree",
    level: Level::Warn,
    check,
    page: "\
The agent works in a linked git worktree, and a change lands in another checkout of the repository: the
main one, a submodule of that, or another worktree. The work then ends up on another branch.

    cd /repo && git commit -am wip      # in /repo/.worktrees/fix
    GIT_DIR=/repo/.git git commit -am wip
    grep -rl old /repo/src | xargs sed -i s/old/new/
    npm ci                              # where node_modules is a link to /repo/node_modules

A change is a write, a formatter's run, an install of JavaScript packages, or a git command that changes
a checkout. A write may come from a command, a file tool, a patch or an inline script. Reading, testing
and checking in another checkout are fine. So are adding a worktree, and removing or replacing a link
that leads there, as `npm install` does.

The rule applies if the project's root is a linked worktree, or if the shell starts in one. In a hook it
also uses what happened earlier in the conversation:

- A conversation or a subagent that began in a worktree belongs there until its host moves it. A change
  in another worktree is reported even if the shell was left there, unless the conversation added that
  worktree.
- After a conversation has worked in a worktree, its first change to the main checkout is reported.

It reports two more mistakes:

- Popping, applying, dropping or clearing a stash that was made on another worktree's branch. All
  worktrees share one list of stashes. A stash is your own if this checkout, or the project's, has ever
  been on its branch.
- Working in a directory that is no longer a worktree, so that git acts on the checkout around it.
  Outside a hook, this is reported only for git commands, and only if git still lists the worktree or its
  `.git` leads nowhere.

There is no fix. For a new file, the message gives the same place in the worktree. For a file that both
checkouts have, or for a removal, it only states the facts. For a git command it says to ask first,
because a command such as a merge means something else in the worktree.
",
};

/// Each path costs a few system calls.
pub(super) const MAX_PATHS: usize = 256;

fn check(evidence: &Evidence) -> Vec<Draft> {
    let Some(disk) = evidence.machine.disk else { return Vec::new() };
    let mut drafts = Vec::new();
    if !evidence.trace.changes.is_empty() {
        drafts.extend(gone_worktree::check(evidence, disk));
        drafts.extend(changes_elsewhere(evidence, disk));
    }
    drafts.extend(foreign_stash::check(evidence, disk));
    drafts.sort_by_key(|draft| draft.span);
    drafts.dedup_by_key(|draft| draft.span);
    drafts
}

/// The linked worktree that the work belongs in. A shell that was left in another does not change that.
fn own_worktree(evidence: &Evidence, disk: &Disk) -> Option<Checkout> {
    let linked = |path: &ShellPath| Checkout::of(disk, path).filter(|checkout| checkout.linked);
    match (evidence.root.and_then(linked), linked(evidence.cwd)) {
        (Some(project), Some(shell))
            if project.common == shell.common && !evidence.worktrees.is_shell_in_added =>
        {
            Some(project)
        }
        (project, shell) => shell.or(project),
    }
}

fn changes_elsewhere(evidence: &Evidence, disk: &Disk) -> Vec<Draft> {
    let (machine, changes) = (evidence.machine, &evidence.trace.changes);
    let current = own_worktree(evidence, disk);
    let is_away = current.is_none();
    let Some(ours) = current.or_else(|| Checkout::at(disk, &disk.real(evidence.worktrees.last.as_ref()?)?))
    else {
        return Vec::new();
    };
    let spelled = |path: &ShellPath| machine.dialect.export(path).into();
    let mut drafts: Vec<Draft> = Vec::new();
    for (span, path) in changes.iter().take(MAX_PATHS) {
        if drafts.last().is_some_and(|last| last.span == *span) || is_for_new_worktree(evidence, path) {
            continue;
        }
        let Some(theirs) = holder(disk, path).and_then(|it| other_worktree(disk, it, &ours)) else {
            continue;
        };
        // All worktrees share the `.git` directory. A shell that is in no worktree may work in any of them.
        if path.is_in(&ours.common) || (is_away && theirs.linked) {
            continue;
        }
        let inside = path.below(&theirs.top).filter(|inside| !inside.is_empty() && evidence.may_name(path));
        let change = OtherCheckout {
            ours: spelled(&ours.top),
            theirs: spelled(&theirs.top),
            is_main: !theirs.linked,
            is_away,
            has_drifted: theirs.linked && Checkout::of(disk, evidence.cwd).as_ref() == Some(&theirs),
            is_git: evidence.trace.runs.contains_key(&(*span, Some("git".into()))),
            counterpart: match inside {
                Some(inside) => advice::counterpart(evidence, *span, &ours.top, inside),
                None => Counterpart::Unnamed,
            },
        };
        drafts.push(Draft { span: *span, problem: Problem::OtherCheckout(change), proposal: None });
    }
    drafts
}

/// Whether a path is in a worktree that the command adds, or is a new directory on the way to it.
pub(super) fn is_for_new_worktree(evidence: &Evidence, path: &ShellPath) -> bool {
    let is_new = || !evidence.machine.find(path).exists();
    evidence.trace.new_worktrees.iter().any(|top| path.is_in(top) || (top.is_in(path) && is_new()))
}

/// The checkout that holds a changed path. A link on the way to it is one that the command replaces.
fn holder(disk: &Disk, path: &ShellPath) -> Option<Checkout> {
    let outermost_link = path.ancestors().filter(|dir| disk.is_link(dir)).last();
    let start = outermost_link.map_or_else(|| path.clone(), |link| link.parent());
    Checkout::of(disk, &start)
}

/// The other checkout of our repository that `found` is, or is a submodule of.
fn other_worktree(disk: &Disk, mut found: Checkout, ours: &Checkout) -> Option<Checkout> {
    while found.common != ours.common {
        let outer = Checkout::of(disk, &found.top.parent()).filter(|outer| outer.top != found.top)?;
        if !found.is_submodule_of(disk, &outer) {
            return None;
        }
        found = outer;
    }
    if found.top == ours.top { None } else { Some(found) }
}
