//! A project: its root and its configuration.

use super::{Delivery, Discovery, Ledger, Need};
use crate::analysis::Access;
use crate::api::{Error, Via};
use crate::base::gitignore::GitUser;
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
    pub(super) user: GitUser,
    /// The root is the user's home, or holds it. What lies there is anybody's, so none of it loads.
    pub(super) is_home: bool,
}

/// What a host has been told to keep from its model. Such a file is neither sent nor named.
pub(crate) trait Withholding {
    /// Whether this file is withheld. It is asked of a link and of its target.
    fn withholds(&self, _project: &Project, _disk: &Disk, _file: &ShellPath) -> bool {
        false
    }

    /// Whether no file is to be looked for by this name. Another file may still import it, or link to it.
    fn withholds_name(&self, _project: &Project, _disk: &Disk, _name: &str) -> bool {
        false
    }
}

struct Nothing;

impl Withholding for Nothing {}

/// A project, and its disk as one call sees it.
#[derive(Clone, Copy)]
pub(crate) struct ProjectView<'a> {
    pub project: &'a Project,
    pub disk: &'a Disk,
    pub host: &'a dyn Withholding,
}

impl Project {
    /// The project of an agent that starts in the absolute directory `start`, with its configuration.
    ///
    /// Unless `root` is given, it is the nearest directory from `start` upwards that holds a `.git`,
    /// or else `start` itself. A home directory is never taken for a project.
    pub fn open(start: &str, root: Option<&str>) -> Result<Self, Error> {
        let environment = Environment::current();
        let user = Config::load(&environment)?;
        let project = Self::open_on(&Disk::new(Dialect::of(start)), &user, &environment, start, root)?;
        project.config.check().map(|()| project)
    }

    /// The same, under a user's configuration that the caller has loaded. A mistake in the project's is no error.
    pub(crate) fn open_on(
        disk: &Disk,
        config: &Config,
        environment: &Environment,
        start: &str,
        root: Option<&str>,
    ) -> Result<Self, Error> {
        let locate = |given: &str| {
            let dir = disk.dialect.absolute(given).ok_or_else(|| Error::RelativeDir(given.into()))?;
            if !disk.is_dir(&dir) {
                return Err(Error::MissingDir(given.into()));
            }
            Ok(Root { real: disk.real_so_far(&dir), spelled: dir })
        };
        let start = locate(start)?;
        let user = GitUser::new(disk, environment);
        let home = user.home.as_ref().and_then(|home| disk.real(home));
        let given = root.map(locate).transpose()?;
        // A repository of dotfiles does not make a project of everything in a home.
        let marked = || {
            let found = Root::find(disk, &start.spelled, &config.instructions.root_markers);
            found.filter(|found| Some(&found.real) != home.as_ref())
        };
        let (root, is_home) = match given.or_else(marked) {
            Some(root) => (root, false),
            None => (start.clone(), home.is_some_and(|home| home.is_in(&start.real))),
        };
        let config =
            if is_home { config.clone() } else { config.with_project(&disk.dialect.native(&root.spelled)) };
        let dialect = disk.dialect.clone();
        Ok(Self { dialect, start: start.spelled, real_start: start.real, root, config, user, is_home })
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
        ProjectView { project: self, disk, host: &Nothing }
    }

    fn resolved(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = ShellPath> {
        paths.into_iter().map(|path| self.dialect.resolve(&self.start, path.as_ref()))
    }
}

impl ProjectView<'_> {
    pub fn withholds(self, file: &ShellPath) -> bool {
        self.host.withholds(self.project, self.disk, file)
    }

    /// The root, and each directory from there down to `dir`. Empty for one outside the project.
    pub fn dirs_down_to(self, dir: &ShellPath) -> Vec<ShellPath> {
        let mut dirs: Vec<_> = dir.ancestors().filter(|dir| dir.is_in(&self.project.root.spelled)).collect();
        dirs.reverse();
        dirs
    }
}
