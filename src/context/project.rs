//! A project: its root and its configuration.

use super::formats::Format;
use super::{Delivery, Discovery, Ledger, Need};
use crate::analysis::Touch;
use crate::api::{Error, Via};
use crate::base::{Dialect, Disk, Environment, GitUser, RealPath, Root, ShellPath};
use crate::config::{Config, RuleFormat};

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
    pub(crate) user: GitUser,
    /// The folders of the user's own path instructions that exist.
    pub(super) users_folders: Vec<(RuleFormat, RealPath)>,
    /// The root is the user's home, or holds it. What lies there is anybody's, so none of it loads.
    pub(super) is_home: bool,
}

/// Which files the model may be given. A session answers this from its host's description.
pub(crate) trait FileAccess {
    /// Whether this file is kept from the model, and so is neither sent nor named. It is asked of a link and of its target.
    fn withholds(&self, _project: &Project, _disk: &Disk, _file: &ShellPath) -> bool {
        false
    }

    /// Whether no file is to be looked for by this name. Another file may still import it, or link to it.
    fn withholds_name(&self, _project: &Project, _disk: &Disk, _name: &str) -> bool {
        false
    }

    /// The names to look for, in order, in a directory that has no `AGENTS.md`.
    fn fallback_names(&self, _project: &Project, _disk: &Disk) -> Vec<String> {
        Vec::new()
    }

    /// The directories that have been added to the one it started in. They count as inside the project.
    fn added_dirs(&self, _project: &Project, _disk: &Disk) -> Vec<ShellPath> {
        Vec::new()
    }
}

struct Unrestricted;

impl FileAccess for Unrestricted {}

/// A project, and its disk as one event sees it.
#[derive(Clone, Copy)]
pub struct ProjectView<'a> {
    /// The conversation's project.
    pub project: &'a Project,
    pub(crate) disk: &'a Disk,
    pub(crate) access: &'a dyn FileAccess,
}

impl Project {
    /// The project that holds `start`, under the user's `config`. A mistake in the project's own is no error.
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
        let users_folder = |&format: &RuleFormat| {
            let folder = disk.dialect.locate(&(Format::of(format).users_folder)(environment)?)?;
            if disk.has(&folder) { Some((format, disk.real(&folder)?)) } else { None }
        };
        let users_folders = config.instructions.rule_formats.iter().filter_map(users_folder).collect();
        let (dialect, real_start) = (disk.dialect.clone(), start.real);
        Ok(Self { dialect, start: start.spelled, real_start, root, config, user, users_folders, is_home })
    }

    /// The root, spelled as the starting directory was.
    pub fn root(&self) -> String {
        self.dialect.export(&self.root.spelled).into()
    }

    /// The directory that the conversation began in.
    pub fn start(&self) -> String {
        self.dialect.export(&self.start).into()
    }

    /// The instruction files for `paths`: files or directories, absolute or from the starting directory.
    /// They need not exist.
    pub fn discover(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Discovery {
        self.view(&self.new_disk()).discover(&self.touches(paths))
    }

    /// Like [`discover`](Self::discover), but only the files that `ledger` lacks, which it then holds.
    /// This is for a caller that reads the files itself, so no budget applies.
    pub fn claim(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Discovery {
        self.view(&self.new_disk()).claim(&self.touches(paths), ledger)
    }

    /// The text of the instruction files for `paths` that `ledger` lacks, within the configured budget.
    /// Earlier paths come first where not everything fits.
    pub fn deliver(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Delivery {
        self.view(&self.new_disk()).deliver(&Need::of(&self.touches(paths)), ledger)
    }

    pub(crate) fn new_disk(&self) -> Disk {
        Disk::new(self.dialect.clone())
    }

    pub(crate) fn view<'a>(&'a self, disk: &'a Disk) -> ProjectView<'a> {
        ProjectView { project: self, disk, access: &Unrestricted }
    }

    /// A path from the starting directory, or from `~/`.
    pub(crate) fn locate(&self, path: &str) -> ShellPath {
        match path.strip_prefix("~/").zip(self.user.home.as_ref()) {
            Some((rest, home)) => self.dialect.resolve(home, rest),
            None => self.dialect.resolve(&self.start, path),
        }
    }

    pub(crate) fn is_in_users_folder(&self, file: &ShellPath) -> bool {
        self.users_folders.iter().any(|(_, folder)| file.is_in(folder))
    }

    pub(crate) fn touches(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Touch> {
        let paths = paths.into_iter().map(|path| self.dialect.resolve(&self.start, path.as_ref()));
        paths.map(|path| Touch::to(path, Via::Path)).collect()
    }
}

impl ProjectView<'_> {
    pub(crate) fn withholds(self, file: &ShellPath) -> bool {
        self.access.withholds(self.project, self.disk, file)
    }

    /// The root, and each directory from there down to `dir`. Empty for one outside the project.
    pub(crate) fn dirs_down_to(self, dir: &ShellPath) -> Vec<ShellPath> {
        let mut dirs: Vec<_> = dir.ancestors().filter(|dir| dir.is_in(&self.project.root.spelled)).collect();
        dirs.reverse();
        dirs
    }
}
