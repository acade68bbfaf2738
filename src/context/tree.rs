//! Where a directory really is, and whether instructions may come from there.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::ops::Index;
use std::rc::Rc;

use super::{Checkout, Project};
use crate::path::{below, join};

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
    pub real: String,
    /// The same, from the root as the starting directory spells it.
    pub spelled: String,
    /// The way from its own root, ending in a slash unless it is empty.
    pub prefix: String,
    /// The directory that it inherits instructions from. A root has none.
    pub parent: Option<DirId>,
    pub standing: Standing,
    /// Whether its root is one of the project's.
    in_project: bool,
    /// The checkout that holds it, unless that is the project's own.
    checkout: Option<Rc<Checkout>>,
}

impl Dir {
    fn root(real: String, spelled: String, standing: Standing) -> Self {
        let in_project = standing == Standing::Inside;
        Self { real, spelled, prefix: String::new(), parent: None, standing, in_project, checkout: None }
    }

    fn restart(&mut self, standing: Standing) {
        (self.prefix, self.parent, self.standing) = (String::new(), None, standing);
        self.in_project = standing == Standing::Inside;
    }
}

/// How far below its root a directory can have instructions of its own.
const MAX_DEPTH: usize = 64;

const ROOT: DirId = 0;
const TOP: DirId = 1;

/// The directories met in one call. Each is looked at once.
pub(super) struct Tree<'p> {
    project: &'p Project,
    dirs: Vec<Dir>,
    /// Where each real directory joined with a name leads.
    steps: HashMap<String, Option<DirId>>,
    allowed: Vec<String>,
    own_checkout: OnceCell<Option<Checkout>>,
}

impl Index<DirId> for Tree<'_> {
    type Output = Dir;

    fn index(&self, id: DirId) -> &Dir {
        &self.dirs[id]
    }
}

impl<'p> Tree<'p> {
    pub fn new(project: &'p Project) -> Self {
        let allow_dirs = &project.config.instructions.allow_dirs;
        let allowed: Vec<_> = allow_dirs.iter().filter_map(|dir| project.real(dir)).collect();
        let top = if allowed.iter().any(|dir| dir == "/") { Standing::Inside } else { Standing::Outside };
        Self {
            project,
            dirs: vec![
                Dir::root(project.real_root.clone(), project.root.clone(), Standing::Inside),
                Dir::root("/".into(), "/".into(), top),
            ],
            steps: HashMap::from([(project.real_root.clone(), Some(ROOT))]),
            allowed,
            own_checkout: OnceCell::new(),
        }
    }

    /// The deepest existing directory on the way to `path`.
    pub fn nearest(&mut self, path: &str) -> DirId {
        self.descend(path, true).unwrap_or_else(|short| short)
    }

    pub fn exactly(&mut self, path: &str) -> Option<DirId> {
        self.descend(path, true).ok()
    }

    /// Whether the user's configuration vouches for this real path.
    fn is_allowed(&self, real: &str) -> bool {
        self.allowed.iter().any(|dir| below(real, dir).is_some())
    }

    /// The directory at `path`, or as an error the last one on the way.
    fn descend(&mut self, path: &str, follow_links: bool) -> Result<DirId, DirId> {
        let from_root = below(path, &self.project.root).or_else(|| below(path, &self.project.real_root));
        let (mut dir, rest) = from_root.map_or((TOP, path), |rest| (ROOT, rest));
        let mut names = rest.split('/').filter(|name| !name.is_empty());
        for name in names.by_ref().take(MAX_DEPTH) {
            dir = self.step(dir, name, follow_links).ok_or(dir)?;
        }
        if names.next().is_none() { Ok(dir) } else { Err(dir) }
    }

    fn step(&mut self, from: DirId, name: &str, follow_links: bool) -> Option<DirId> {
        let path = join(&self[from].real, name);
        if let Some(&known) = self.steps.get(&path) {
            return known;
        }
        let native = self.project.native(&path);
        let next = match (!self.leads_to_start(&path)).then(|| fs::symlink_metadata(&native)) {
            None => Some(self.enter(from, name)),
            Some(Ok(kind)) if kind.is_dir() => Some(self.enter(from, name)),
            Some(Ok(kind)) if kind.is_symlink() && follow_links => {
                self.project.real(&native).and_then(|real| self.descend(&real, false).ok())
            }
            Some(_) => None,
        };
        self.steps.insert(path, next);
        next
    }

    fn leads_to_start(&self, real: &str) -> bool {
        below(&self.project.real_start, real).is_some()
    }

    fn enter(&mut self, from: DirId, name: &str) -> DirId {
        let outer = &self[from];
        let mut dir = Dir {
            real: join(&outer.real, name),
            spelled: join(&outer.spelled, name),
            prefix: [&outer.prefix, name, "/"].concat(),
            parent: Some(from),
            standing: outer.standing,
            in_project: outer.in_project,
            checkout: outer.checkout.clone(),
        };
        dir.standing = self.standing_by_name(&dir, name);
        if let Some(checkout) = Checkout::at(&self.project.native(&dir.real)) {
            self.cross_into(checkout, &mut dir);
        }
        if self.is_root_of_worktree(&dir) {
            dir.restart(Standing::Inside);
        } else if self.allowed.contains(&dir.real) {
            if dir.in_project { dir.standing = Standing::Inside } else { dir.restart(Standing::Inside) }
        }
        self.dirs.push(dir);
        self.dirs.len() - 1
    }

    fn standing_by_name(&self, dir: &Dir, name: &str) -> Standing {
        let among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let is_dependency = || {
            !self.project.config.instructions.allow_dependencies.iter().any(|allowed| allowed == name)
                && (DEPENDENCIES.contains(&name)
                    || self.project.native(&dir.real).join("pyvenv.cfg").exists())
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
            || (dir.standing.is_confined() && outer.is_some_and(|outer| checkout.is_submodule_of(outer)))
        {
            // It stands as the directory around it does.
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
        let offset = |real: &str, checkout: &Checkout| {
            self.project.native(real).strip_prefix(&checkout.top).map(ToOwned::to_owned).ok()
        };
        checkout.common == own.common && offset(&dir.real, checkout) == offset(&self.project.real_root, own)
    }

    fn own_checkout(&self) -> Option<&Checkout> {
        let find = || self.project.native(&self.project.real_root).ancestors().find_map(Checkout::at);
        self.own_checkout.get_or_init(find).as_ref()
    }
}
