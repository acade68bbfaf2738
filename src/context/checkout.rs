//! Git checkouts, as their `.git` entries describe them. Git itself is never run.

use std::fs;
use std::path::{Path, PathBuf};

use super::{decode, read_regular};
use crate::path::Dialect;

const MAX_GIT_FILE_BYTES: u64 = 1 << 20;

/// A working tree. Its paths are real, and in this machine's form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Checkout {
    pub top: PathBuf,
    /// Whether `git worktree add` made it.
    pub linked: bool,
    /// The git directory that all worktrees of the repository share.
    pub common: PathBuf,
}

impl Checkout {
    /// The checkout that holds `dir`, which need not exist.
    pub fn of(dir: &Path) -> Option<Self> {
        let real = dir.ancestors().find_map(|dir| fs::canonicalize(dir).ok())?;
        real.ancestors().find_map(Self::at)
    }

    /// The checkout whose top is the real directory `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let kind = fs::symlink_metadata(&dot_git).ok()?;
        if kind.is_dir() {
            return Some(Self { top: top.into(), linked: false, common: dot_git });
        }
        let git_dir = follow(&dot_git, "gitdir:").unwrap_or_else(|| real(dot_git));
        // A pruned worktree has lost its `commondir`, but its git directory's place still tells.
        let common = follow(&git_dir.join("commondir"), "").or_else(|| {
            let worktrees = git_dir.parent().filter(|dir| dir.ends_with("worktrees"))?;
            worktrees.parent().filter(|_| !git_dir.join("objects").exists()).map(Path::to_path_buf)
        });
        Some(Self { top: top.into(), linked: common.is_some(), common: common.unwrap_or(git_dir) })
    }

    /// The top of the repository's main checkout. A bare repository has none.
    pub fn main(&self) -> Option<PathBuf> {
        if !self.linked {
            return Some(self.top.clone());
        }
        let config = self.common.join("config");
        // A submodule's git directory is kept apart from its checkout, and names it.
        if let Some(worktree) = values(&config, "worktree").first() {
            return Some(real(self.common.join(worktree)));
        }
        let in_checkout = self.common.ends_with(".git") && values(&config, "bare") != ["true"];
        self.common.parent().filter(|_| in_checkout).map(Path::to_path_buf)
    }

    /// Whether this is a submodule of `outer`, rather than a clone that merely lies in it.
    pub(super) fn is_submodule_of(&self, outer: &Self) -> bool {
        let listed = |path: &String| outer.top.join(path) == self.top;
        self.common.starts_with(&outer.common)
            || values(&outer.top.join(".gitmodules"), "path").iter().any(listed)
    }
}

fn read(file: &Path) -> Option<String> {
    read_regular(file, MAX_GIT_FILE_BYTES).ok().map(|bytes| decode(&bytes))
}

/// The directory that `file` names after `prefix`.
fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = read(file)?;
    let target = text.lines().next()?.strip_prefix(prefix)?.trim();
    Some(real(file.parent()?.join(Dialect::of(target).native(target))))
}

/// The real path, as far as it exists.
fn real(path: PathBuf) -> PathBuf {
    let resolved =
        path.ancestors().find_map(|dir| Some(fs::canonicalize(dir).ok()?.join(path.strip_prefix(dir).ok()?)));
    resolved.map_or(path, |resolved| resolved.components().collect())
}

/// Every value of `key` in a git configuration file, whatever its section.
fn values(file: &Path, key: &str) -> Vec<String> {
    let text = read(file).unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.filter(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().replace('"', "")).collect()
}
