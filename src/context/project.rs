//! A project: its root and its configuration.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::config::Config;
use crate::path::{Dialect, ancestors, below};

/// The directory tree whose instruction files may be loaded.
///
/// Only the root and the configuration are kept: each call sees the instruction files as they then are.
#[derive(Debug, Clone)]
pub struct Project {
    // Paths are in the shell's form. Real ones hold no links.
    pub(super) dialect: Dialect,
    start: String,
    pub(super) real_start: String,
    pub(super) root: String,
    pub(super) real_root: String,
    pub(crate) config: Config,
}

impl Project {
    /// The project of an agent that starts in the absolute directory `start`, with its configuration.
    ///
    /// Unless `root` is given, it is the nearest directory from `start` upwards that holds a `.git`,
    /// or else `start` itself.
    pub fn open(start: &str, root: Option<&str>) -> Result<Self, Error> {
        Self::open_as(Config::user()?, start, root)
    }

    /// The same, under a user's configuration that the caller has loaded.
    pub(crate) fn open_as(user: Config, start: &str, root: Option<&str>) -> Result<Self, Error> {
        let dialect = Dialect::of(start);
        let locate = |given: &str| {
            let dir = dialect.absolute(given).ok_or_else(|| Error::RelativeDir(given.into()))?;
            let native = dialect.native(&dir);
            if !native.is_dir() {
                return Err(Error::MissingDir(given.into()));
            }
            Ok((real(&dialect, &native).unwrap_or_else(|| dir.clone()), dir))
        };
        let (real_start, start) = locate(start)?;

        let (real_root, root) = match root {
            Some(root) if root == start => (real_start.clone(), start.clone()),
            Some(root) => locate(root)?,
            None => {
                let markers = &user.instructions.root_markers;
                let marked = |dir: &&str| {
                    markers.iter().any(|name| fs::symlink_metadata(dialect.native(dir).join(name)).is_ok())
                };
                let real_root = ancestors(&real_start).find(marked).unwrap_or(&real_start);
                // Spell the root as the start does, if the start's own path passes through it.
                let is_root = |dir: &&str| match below(&real_start, dir) {
                    Some(_) => *dir == real_root,
                    None => real(&dialect, &dialect.native(dir)).is_some_and(|dir| dir == real_root),
                };
                (real_root.into(), ancestors(&start).find(is_root).unwrap_or(real_root).into())
            }
        };
        let config = user.under_project(&dialect.native(&root))?;
        Ok(Self { dialect, start, real_start, root, real_root, config })
    }

    /// The root, spelled as the starting directory was.
    pub fn root(&self) -> String {
        self.dialect.export(&self.root)
    }

    /// A path of any spelling, absolute or from the starting directory, in the shell's form.
    pub(super) fn resolve(&self, path: &str) -> String {
        self.dialect.resolve(&self.start, path)
    }

    pub(super) fn native(&self, path: &str) -> PathBuf {
        self.dialect.native(path)
    }

    /// Where a path leads, in the shell's form. `None` where it dangles, loops or is not UTF-8.
    pub(super) fn real(&self, path: &Path) -> Option<String> {
        real(&self.dialect, path)
    }
}

fn real(dialect: &Dialect, path: &Path) -> Option<String> {
    let real = fs::canonicalize(path).ok()?;
    let real = real.to_str()?;
    match real.strip_prefix(r"\\?\UNC\") {
        Some(share) => dialect.absolute(&format!("//{share}")),
        None => dialect.absolute(real),
    }
}
