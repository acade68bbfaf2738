//! Where a directory really is, and whether instructions may come from there.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Index;
use std::rc::Rc;

use super::finder::limits;
use super::{FileAccess, Project, ProjectView};
use crate::base::ignored::Ignored;
use crate::base::{Checkout, Disk, FileKind, RealPath, Root, ShellPath};

/// Directories that hold other people's code. A virtualenv of any name is told by its `pyvenv.cfg`.
const DEPENDENCIES: &[&str] = &[
    ".bundle",
    ".nox",
    ".pnpm-store",
    ".terraform",
    ".tox",
    ".venv",
    ".yarn",
    "Pods",
    "__pypackages__",
    "bower_components",
    "dist-packages",
    "jspm_packages",
    "node_modules",
    "site-packages",
    "vendor",
    "vendored",
    "venv",
];

/// Directories whose instruction files are mostly specimens, written for some other project.
const SAMPLES: &[&str] = &[
    "__fixtures__",
    "examples",
    "fixtures",
    "templates",
    "test-data",
    "test-fixtures",
    "test_data",
    "testdata",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Inside,
    /// Inside, under one of `SAMPLES`.
    Sample,
    /// In another repository, whether that lies in the project or not.
    Foreign,
    /// Under one of `DEPENDENCIES`, or in a git directory.
    Hidden,
    Outside,
}

impl Standing {
    pub fn is_confined(self) -> bool {
        matches!(self, Self::Inside | Self::Sample)
    }
}

pub(super) type DirId = usize;

/// An existing directory.
pub(super) struct Dir {
    pub real: RealPath,
    /// The same, from the root as the starting directory spells it.
    pub spelled: ShellPath,
    /// The way from its own root, ending in a slash unless it is empty.
    pub prefix: String,
    /// The directory that it inherits instructions from. A root has none.
    pub parent: Option<DirId>,
    pub standing: Standing,
    /// Whether its root is one of the project's.
    in_project: bool,
    /// It is inside only because the user has added it to the host.
    is_added: bool,
    /// The checkout that holds it, unless that is the project's own.
    checkout: Option<Rc<Checkout>>,
}

impl Dir {
    fn root(real: RealPath, spelled: ShellPath, standing: Standing) -> Self {
        let in_project = standing == Standing::Inside;
        Self {
            real,
            spelled,
            prefix: String::new(),
            parent: None,
            standing,
            in_project,
            is_added: false,
            checkout: None,
        }
    }

    fn admit(&mut self) {
        if self.in_project { self.standing = Standing::Inside } else { self.restart(Standing::Inside) }
    }

    fn restart(&mut self, standing: Standing) {
        (self.prefix, self.parent, self.standing) = (String::new(), None, standing);
        self.in_project = standing == Standing::Inside;
    }
}

const ROOT: DirId = 0;
/// The top of the file system.
const TOP: DirId = 1;

/// The directories met in one call. Each is looked at once.
pub(super) struct Tree<'p> {
    project: &'p Project,
    disk: &'p Disk,
    access: &'p dyn FileAccess,
    dirs: Vec<Dir>,
    /// Where each real directory joined with a name leads.
    steps: HashMap<ShellPath, Option<DirId>>,
    allowed: Vec<RealPath>,
    added: OnceCell<Vec<RealPath>>,
    own_checkout: OnceCell<Option<Checkout>>,
    pub ignored: Ignored<'p>,
}

impl Index<DirId> for Tree<'_> {
    type Output = Dir;

    fn index(&self, id: DirId) -> &Dir {
        &self.dirs[id]
    }
}

impl<'p> Tree<'p> {
    pub fn new(view: ProjectView<'p>) -> Self {
        let ProjectView { project, disk, access } = view;
        let allow_dirs = project.config.instructions.allow_dirs.iter();
        let mut allowed: Vec<_> =
            allow_dirs.filter_map(|dir| disk.real(&disk.dialect.absolute(dir.as_str())?)).collect();
        allowed.extend(project.users_folders.iter().map(|(_, folder)| folder.clone()));
        let top = RealPath::without_links(ShellPath::root());
        let standing = if allowed.contains(&top) { Standing::Inside } else { Standing::Outside };
        let Root { real, spelled } = project.root.clone();
        let is_project = !project.is_home || allowed.iter().any(|dir| real.is_in(dir));
        Self {
            project,
            disk,
            access,
            steps: HashMap::from([(real.to_shell_path(), Some(ROOT))]),
            dirs: vec![
                Dir::root(real, spelled, if is_project { Standing::Inside } else { Standing::Outside }),
                Dir::root(top, ShellPath::root(), standing),
            ],
            allowed,
            added: OnceCell::new(),
            own_checkout: OnceCell::new(),
            ignored: Ignored::new(disk, &project.user),
        }
    }

    /// The deepest existing directory on the way to `path`.
    pub fn nearest(&mut self, path: &ShellPath) -> DirId {
        self.descend(path).0
    }

    pub fn exactly(&mut self, path: &ShellPath) -> Option<DirId> {
        let (dir, rest) = self.descend(path);
        if rest.is_empty() { Some(dir) } else { None }
    }

    /// That directory, and `path` with the links on the way resolved, spelled as the directory is.
    pub fn really(&mut self, path: &ShellPath) -> (DirId, ShellPath) {
        let (dir, rest) = self.descend(path);
        (dir, if rest.is_empty() { self[dir].spelled.clone() } else { self[dir].spelled.child(rest) })
    }

    /// `dir`, and each directory that it inherits instructions from.
    pub fn way_up(&self, dir: DirId) -> impl Iterator<Item = DirId> {
        std::iter::successors(Some(dir), |&dir| self[dir].parent)
    }

    /// Whether a link or an import may lead from one directory to another. The user adds a directory to the
    /// host for the agent to work in, and not for a repository to read from.
    pub fn may_refer(&self, from: DirId, to: DirId) -> bool {
        self[from].is_added || !self[to].is_added
    }

    /// Whether the user's configuration vouches for this path.
    fn is_allowed(&self, real: &RealPath) -> bool {
        self.allowed.iter().any(|dir| real.is_in(dir))
    }

    /// The last directory on the way to `path`, and the rest of the way.
    fn descend<'t>(&mut self, path: &'t ShellPath) -> (DirId, &'t str) {
        let root = &self.project.root;
        let from_root = path.below(&root.spelled).or_else(|| path.below(&root.real));
        let (mut dir, mut rest) =
            from_root.map_or((TOP, path.as_str().trim_start_matches('/')), |rest| (ROOT, rest));
        for _ in 0..limits::DEPTH {
            let (name, below) = rest.split_once('/').unwrap_or((rest, ""));
            if name.is_empty() {
                break;
            }
            let Some(next) = self.step(dir, name) else { break };
            (dir, rest) = (next, below);
        }
        (dir, rest)
    }

    fn step(&mut self, from: DirId, name: &str) -> Option<DirId> {
        let path = self[from].real.child(name);
        if let Some(&known) = self.steps.get(&path) {
            return known;
        }
        // If the disk changes under us, a link that leads back here ends the search.
        self.steps.insert(path.clone(), None);
        let kind = if self.leads_to_start(&path) { FileKind::Dir } else { self.disk.kind(&path) };
        let next = match kind {
            FileKind::Dir => match self.respelled(&path) {
                Some(real) => self.exactly(&real),
                None => Some(self.enter(from, name)),
            },
            FileKind::Link(_) if self.project.is_in_users_folder(&path) => self.enter_users_link(from, name),
            FileKind::Link(_) => self.disk.real(&path).and_then(|real| self.exactly(&real)),
            _ => None,
        };
        self.steps.insert(path, next);
        next
    }

    /// The user's own path instructions are often links into a repository of dotfiles. What lies behind such a
    /// link is inside, but only by way of the link.
    fn enter_users_link(&mut self, from: DirId, name: &str) -> Option<DirId> {
        let real = self.disk.real(&self[from].real.child(name)).filter(|real| self.disk.is_dir(real))?;
        self.dirs.push(Dir::root(real, self[from].spelled.child(name), Standing::Inside));
        Some(self.dirs.len() - 1)
    }

    /// The way to the start is real already.
    fn respelled(&self, dir: &ShellPath) -> Option<RealPath> {
        if self.leads_to_start(dir) { None } else { self.disk.respelled(dir) }
    }

    fn leads_to_start(&self, dir: &ShellPath) -> bool {
        self.project.real_start.is_in(dir)
    }

    fn enter(&mut self, from: DirId, name: &str) -> DirId {
        let outer = &self[from];
        let mut dir = Dir {
            real: RealPath::without_links(outer.real.child(name)),
            spelled: outer.spelled.child(name),
            prefix: [&outer.prefix, name, "/"].concat(),
            parent: Some(from),
            standing: outer.standing,
            in_project: outer.in_project,
            is_added: outer.is_added,
            checkout: outer.checkout.clone(),
        };
        dir.standing = self.standing_by_name(&dir, name);
        if let Some(checkout) = Checkout::live_at(self.disk, &dir.real) {
            self.cross_into(checkout, &mut dir);
        }
        if self.is_root_of_worktree(&dir) {
            dir.restart(Standing::Inside);
        } else if self.allowed.contains(&dir.real) {
            dir.admit();
        } else if matches!(dir.standing, Standing::Outside | Standing::Foreign) && self.is_added(&dir.real) {
            dir.is_added = true;
            dir.admit();
        }
        self.dirs.push(dir);
        self.dirs.len() - 1
    }

    /// Asking the host takes time, so that is done only for a directory that may have instructions.
    fn is_added(&self, dir: &RealPath) -> bool {
        let names = self.project.config.instructions.names.iter().map(String::as_str);
        if !names.chain([".git"]).any(|name| self.disk.has(&dir.child(name))) {
            return false;
        }
        let added = self.added.get_or_init(|| {
            self.access
                .added_dirs(self.project, self.disk)
                .iter()
                .filter_map(|dir| self.disk.real(dir))
                .collect()
        });
        let mut ways = added.iter().filter_map(|top| dir.below(top));
        ways.any(|way| !way.split('/').any(|name| DEPENDENCIES.contains(&name)))
    }

    fn standing_by_name(&self, dir: &Dir, name: &str) -> Standing {
        let among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let is_dependency = || {
            !self.project.config.instructions.allow_dependencies.iter().any(|allowed| allowed == name)
                && (DEPENDENCIES.contains(&name) || self.disk.has(&dir.real.child("pyvenv.cfg")))
        };
        match dir.standing {
            Standing::Outside | Standing::Hidden => dir.standing,
            _ if among(&[".git"]) || is_dependency() => Standing::Hidden,
            // Whoever starts an agent in an example means to work on it.
            Standing::Inside if among(SAMPLES) && !self.leads_to_start(&dir.real) => Standing::Sample,
            standing => standing,
        }
    }

    /// Settles the standing of `dir`, which is the top of `checkout`.
    fn cross_into(&self, checkout: Checkout, dir: &mut Dir) {
        let own = self.own_checkout();
        let outer = dir.checkout.as_deref().or(own);
        if own.is_some_and(|own| own.common == checkout.common) {
            dir.restart(if self.is_allowed(&dir.real) { Standing::Inside } else { Standing::Outside });
        } else if dir.standing == Standing::Hidden
            || (dir.standing.is_confined()
                && outer.map_or(dir.in_project, |outer| checkout.is_submodule_of(self.disk, outer)))
        {
            // It keeps the standing of the directory around it. With no checkout there, that is a workspace.
        } else if self.is_allowed(&dir.real) {
            dir.restart(Standing::Inside);
        } else if dir.in_project {
            dir.standing = Standing::Foreign;
        } else {
            dir.restart(Standing::Foreign);
        }
        dir.checkout = Some(Rc::new(checkout));
    }

    /// Whether `dir` is to another worktree what the project's root is to its own.
    fn is_root_of_worktree(&self, dir: &Dir) -> bool {
        let Some((checkout, own)) = dir.checkout.as_ref().and_then(|it| Some((it, self.own_checkout()?)))
        else {
            return false;
        };
        checkout.common == own.common
            && dir.real.below(&checkout.top) == self.project.root.real.below(&own.top)
    }

    fn own_checkout(&self) -> Option<&Checkout> {
        let find = || Checkout::of(self.disk, &self.project.root.real).filter(|_| !self.project.is_home);
        self.own_checkout.get_or_init(find).as_ref()
    }
}
