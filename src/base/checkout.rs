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
        let git_dir = git_dir_of(disk, top);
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
        let is_in_checkout = self.common.file_name() == ".git" && !is_on(disk, &config, "bare");
        is_in_checkout.then(|| self.common.parent())
    }

    /// Whether git agrees that this is a working tree with its top here. A bare layout has a `.git` too.
    pub fn is_where_git_works(&self, disk: &Disk) -> bool {
        let (git_dir, shared) = (git_dir_of(disk, &self.top), self.common.child("config"));
        let reads_shared = !self.linked || is_on(disk, &shared, "worktreeConfig");
        let is_top = |dir: &String| disk.real_so_far(&disk.dialect.resolve(&git_dir, dir)) == self.top;
        let mut configs =
            reads_shared.then_some(shared).into_iter().chain([git_dir.child("config.worktree")]);
        disk.has(&git_dir.child("HEAD"))
            && configs
                .all(|file| !is_on(disk, &file, "bare") && values(disk, &file, "worktree").iter().all(is_top))
    }

    /// Whether this is a submodule of `outer`, rather than a clone that merely lies in it.
    pub fn is_submodule_of(&self, disk: &Disk, outer: &Self) -> bool {
        let is_here = |path: &String| disk.dialect.resolve(&outer.top, path) == *self.top;
        self.common.is_in(&outer.common)
            || values(disk, &outer.top.child(".gitmodules"), "path").iter().any(is_here)
    }
}

fn git_dir_of(disk: &Disk, top: &RealPath) -> RealPath {
    let dot_git = top.child(".git");
    follow(disk, &dot_git, "gitdir:").unwrap_or_else(|| disk.real_so_far(&dot_git))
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
pub(super) fn values(disk: &Disk, file: &ShellPath, key: &str) -> Vec<String> {
    let text = disk.text(file, MAX_GIT_FILE_BYTES).unwrap_or_default();
    // A key by itself is true.
    let pairs = text.lines().map(|line| line.split_once('=').unwrap_or((line, "true")));
    let named = pairs.filter(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    named.map(|(_, value)| value.trim().replace('"', "")).collect()
}

fn is_on(disk: &Disk, file: &ShellPath, key: &str) -> bool {
    let is_off = |value: &String| ["false", "no", "off", "0", ""].contains(&value.to_lowercase().as_str());
    values(disk, file, key).last().is_some_and(|value| !is_off(value))
}
