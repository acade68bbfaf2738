//! Where a JavaScript package manager starts a script or a binary.

use super::members::{is_npm_member, nearest};
use super::{Expects, Move, PlacedTask, Runner};
use crate::base::{Disk, ShellPath};

/// Enough of a `yarn.lock` to hold the lines that tell its version.
const LOCK_HEAD_BYTES: u64 = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Launch<'a> {
    /// By `npx` or `npm exec`.
    Npx,
    /// By `pnpm --workspace-root`.
    PnpmRoot,
    /// By its name, as in `yarn NAME`: a script if the package has one, and otherwise a binary.
    Task { runner: Runner, name: &'a str },
}

impl<'a> Launch<'a> {
    /// Where it starts, if the package manager runs in `dir`. With no disk, `dir` is taken for a package's top.
    pub fn start(self, dir: &ShellPath, disk: Option<&Disk>) -> Option<ShellPath> {
        if self == Self::PnpmRoot {
            return nearest(&["pnpm-workspace.yaml"], dir, disk?).map(|(root, _)| root);
        }
        let Some(disk) = disk else { return Some(dir.clone()) };
        let runner = if let Self::Task { runner, .. } = self { runner } else { Runner::Npm };
        let Some((top, _)) = nearest(runner.manifests(), dir, disk) else { return Some(dir.clone()) };
        let goes_to_top = top != *dir
            && match self {
                Self::Task { .. } => {
                    self.is_script(dir, disk) || runner == Runner::Yarn && is_yarn_1(dir, disk)
                }
                _ => is_npm_member(&top, disk),
            };
        Some(if goes_to_top { top } else { dir.clone() })
    }

    /// Whether it runs a script of `package.json`, even one that has the name of a binary.
    pub fn is_script(self, dir: &ShellPath, disk: &Disk) -> bool {
        let Self::Task { runner, name } = self else { return false };
        PlacedTask { dir: dir.clone(), runner, name: name.into() }.text(disk).is_some()
    }

    pub(super) fn as_move(self) -> Move<'a> {
        Move {
            dir: Some("."),
            launch: Some(self),
            expects: Expects::Unknown,
            args: 0..0,
            removable: false,
            needless_in_place: false,
        }
    }
}

/// Later versions run nothing without a lock file in their own format.
pub(super) fn is_yarn_1(dir: &ShellPath, disk: &Disk) -> bool {
    let Some((_, file)) = nearest(&[".yarnrc.yml", "yarn.lock"], dir, disk) else { return true };
    file.file_name() == "yarn.lock"
        && !disk.head(&file, LOCK_HEAD_BYTES).is_some_and(|head| head.contains("__metadata:"))
}
