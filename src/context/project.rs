//! A project: its root and its configuration.

use super::{Delivery, Discovery, Ledger, Need};
use crate::analysis::Access;
use crate::api::{Error, Via};
use crate::base::{Dialect, Disk, Environment, RealPath, Root, ShellPath};
use crate::config::Config;

/// The directory tree whose instruction files may be loaded.
///
/// Only the root and the configuration are kept: each call sees the instruction files as they then are.
#[derive(Debug, Clone)]
pub struct Project {
    dialect: Dialect,
    pub(crate) start: ShellPath,
    pub(super) real_start: RealPath,
    pub(crate) root: Root,
    pub(crate) config: Config,
}

/// A project, and its disk as one call sees it.
#[derive(Clone, Copy)]
pub(crate) struct ProjectView<'a> {
    pub project: &'a Project,
    pub disk: &'a Disk,
}

impl Project {
    /// The project of an agent that starts in the absolute directory `start`, with its configuration.
    ///
    /// Unless `root` is given, it is the nearest directory from `start` upwards that holds a `.git`,
    /// or else `start` itself.
    pub fn open(start: &str, root: Option<&str>) -> Result<Self, Error> {
        let user = Config::load(&Environment::current())?;
        Self::open_on(&Disk::new(Dialect::of(start)), user, start, root)
    }

    /// The same, under a user's configuration that the caller has loaded.
    pub(crate) fn open_on(disk: &Disk, user: Config, start: &str, root: Option<&str>) -> Result<Self, Error> {
        let locate = |given: &str| {
            let dir = disk.dialect.absolute(given).ok_or_else(|| Error::RelativeDir(given.into()))?;
            if !disk.is_dir(&dir) {
                return Err(Error::MissingDir(given.into()));
            }
            Ok(Root { real: disk.real_so_far(&dir), spelled: dir })
        };
        let start = locate(start)?;
        let root = match root {
            Some(root) => locate(root)?,
            None => {
                Root::find(disk, &start.spelled, &user.instructions.root_markers).unwrap_or(start.clone())
            }
        };
        let config = user.with_project(&disk.dialect.native(&root.spelled))?;
        Ok(Self { dialect: disk.dialect.clone(), start: start.spelled, real_start: start.real, root, config })
    }

    /// The root, spelled as the starting directory was.
    pub fn root(&self) -> String {
        self.dialect.export(&self.root.spelled).into()
    }

    /// The instruction files for `paths`: files or directories, absolute or from the starting directory.
    /// They need not exist.
    pub fn discover(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Discovery {
        self.view(&self.new_disk()).discover(self.resolved(paths))
    }

    /// Like [`discover`](Self::discover), but only the files that `ledger` lacks, which it then holds.
    /// This is for a caller that reads the files itself, so no budget applies.
    pub fn claim(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Discovery {
        self.view(&self.new_disk()).claim(self.resolved(paths), ledger)
    }

    /// The text of the instruction files for `paths` that `ledger` lacks, within the configured budget.
    /// Earlier paths come first where not everything fits.
    pub fn deliver(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Delivery {
        let touches: Vec<_> = self.resolved(paths).map(|path| Access::to(path, Via::Path)).collect();
        self.view(&self.new_disk()).deliver(&Need { touches: &touches, ..Need::default() }, ledger)
    }

    pub(crate) fn new_disk(&self) -> Disk {
        Disk::new(self.dialect.clone())
    }

    pub(crate) fn view<'a>(&'a self, disk: &'a Disk) -> ProjectView<'a> {
        ProjectView { project: self, disk }
    }

    fn resolved(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = ShellPath> {
        paths.into_iter().map(|path| self.dialect.resolve(&self.start, path.as_ref()))
    }
}

impl ProjectView<'_> {
    /// The root, and each directory from there down to `dir`. Empty for one outside the project.
    pub fn dirs_down_to(self, dir: &ShellPath) -> Vec<ShellPath> {
        let mut dirs: Vec<_> = dir.ancestors().filter(|dir| dir.is_in(&self.project.root.spelled)).collect();
        dirs.reverse();
        dirs
    }
}
