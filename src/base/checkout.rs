//! Git checkouts, as their `.git` entries describe them. Git itself is never run.

use super::{Dialect, Disk, FileKind, RealPath, Root, ShellPath};

const MAX_GIT_FILE_BYTES: u64 = 1 << 20;

/// A working tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Checkout {
    pub top: RealPath,
    /// Whether `git worktree add` made it.
    pub linked: bool,
    /// The git directory that all worktrees of the repository share.
    pub common: RealPath,
}

impl Checkout {
    /// The checkout that holds `path`, which need not exist.
    pub fn of(disk: &Disk, path: &ShellPath) -> Option<Self> {
        Self::at(disk, &Root::of_checkout(disk, path)?.real)
    }

    /// The checkout whose top is `top`.
    pub fn at(disk: &Disk, top: &RealPath) -> Option<Self> {
        let dot_git = top.child(".git");
        match disk.kind(&dot_git) {
            FileKind::Missing | FileKind::Unknown => return None,
            FileKind::Dir => {
                return Some(Self {
                    top: top.clone(),
                    linked: false,
                    common: RealPath::without_links(dot_git),
                });
            }
            _ => {}
        }
        let git_dir = follow(disk, &dot_git, "gitdir:").unwrap_or_else(|| disk.real_so_far(&dot_git));
        // A pruned worktree has lost its `commondir`, but its git directory is still under `worktrees`.
        let common = follow(disk, &git_dir.child("commondir"), "").or_else(|| {
            let worktrees = git_dir.parent();
            let is_pruned = worktrees.file_name() == "worktrees" && !disk.has(&git_dir.child("objects"));
            is_pruned.then(|| worktrees.parent())
        });
        Some(Self { top: top.clone(), linked: common.is_some(), common: common.unwrap_or(git_dir) })
    }

    /// The top of the repository's main checkout. A bare repository has none.
    pub fn main(&self, disk: &Disk) -> Option<RealPath> {
        if !self.linked {
            return Some(self.top.clone());
        }
        let config = self.common.child("config");
        // A submodule's git directory is kept apart from its checkout, and names it.
        if let Some(worktree) = values(disk, &config, "worktree").first() {
            return Some(disk.real_so_far(&disk.dialect.resolve(&self.common, worktree)));
        }
        let is_in_checkout = self.common.file_name() == ".git" && values(disk, &config, "bare") != ["true"];
        is_in_checkout.then(|| self.common.parent())
    }

    /// Whether this is a submodule of `outer`, rather than a clone that merely lies in it.
    pub fn is_submodule_of(&self, disk: &Disk, outer: &Self) -> bool {
        let is_here = |path: &String| disk.dialect.resolve(&outer.top, path) == *self.top;
        self.common.is_in(&outer.common)
            || values(disk, &outer.top.child(".gitmodules"), "path").iter().any(is_here)
    }
}

/// The directory that `file` names after `prefix`.
fn follow(disk: &Disk, file: &ShellPath, prefix: &str) -> Option<RealPath> {
    let text = disk.text(file, MAX_GIT_FILE_BYTES)?;
    let target = text.lines().next()?.strip_prefix(prefix)?.trim();
    // Under WSL, Git for Windows may have written the path.
    let theirs = Dialect::of(target);
    let mounted = theirs.absolute(target).map(|target| theirs.native(&target));
    let target = mounted.as_ref().and_then(|mounted| mounted.to_str()).unwrap_or(target);
    Some(disk.real_so_far(&disk.dialect.resolve(&file.parent(), target)))
}

/// Every value of `key` in a git configuration file, whatever its section.
fn values(disk: &Disk, file: &ShellPath, key: &str) -> Vec<String> {
    let text = disk.text(file, MAX_GIT_FILE_BYTES).unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().replace('"', "")).collect()
}
