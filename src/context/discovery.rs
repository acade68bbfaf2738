//! The instruction files that apply to a path: from its root down, parents first.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::ProjectView;
use super::source::{Content, MAX_BYTES_READ, Source};
use super::tree::{DirId, Standing, Tree};
use crate::api::ContextFile;
use crate::base::{HostPath, RealPath, ShellPath};

const AGENTS: &str = "AGENTS.md";
const OVERRIDE: &str = "AGENTS.override.md";
const MAX_POINTERS: usize = 8;

/// The instruction files for some paths.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// Those to load, each once, parents first.
    pub files: Vec<ContextFile>,
    /// Those to mention without loading.
    pub named: Vec<Named>,
}

/// An instruction file that is mentioned, and not loaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// The file.
    #[serde(flatten)]
    pub file: ContextFile,
    /// Why it is not loaded.
    pub why: Omission,
}

/// Why a file is only named.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Omission {
    /// It belongs to another repository.
    OtherRepository,
    /// It is under `fixtures`, `examples` or the like.
    Sample,
    /// It is larger than the whole budget.
    TooLarge,
    /// It cannot be read.
    Unreadable,
    /// Other files took this call's room. It is sent when its directory is next touched directly.
    Deferred,
}

impl ProjectView<'_> {
    /// The instruction files for `paths`, which need not exist.
    pub fn discover(self, paths: impl IntoIterator<Item = ShellPath>) -> Discovery {
        let mut finder = Finder::new(self, None);
        let mut discovery = Discovery::default();
        for path in paths {
            for found in finder.visit(&path) {
                let file = finder.source(found).file.clone();
                match finder.source(found).withheld {
                    Some(why) => discovery.named.push(Named { file, why }),
                    None if finder.is_repeat(found) => {}
                    None => discovery.files.push(file),
                }
            }
        }
        discovery
    }

    /// The text of a file that may be loaded.
    pub fn read(self, path: &ShellPath) -> Option<String> {
        let mut finder = Finder::new(self, None);
        let found = finder.single(path)?;
        finder.content(found).ok().map(|content| content.text.clone())
    }
}

/// A host's own further files for a directory. It is given the directory, and returns their paths.
pub(crate) type HostFiles<'a> = &'a dyn Fn(&ShellPath) -> Vec<ShellPath>;

pub(super) type SourceId = usize;

struct Found {
    source: Source,
    /// The file before it on the way down from the root.
    previous: Option<SourceId>,
    rank: Rank,
}

/// Which of the configured names a file goes by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    First,
    /// Such a file often only copies another, or points to it.
    Later,
}

/// One call's search. It reads no file until asked to.
pub(super) struct Finder<'p> {
    pub view: ProjectView<'p>,
    host_files: Option<HostFiles<'p>>,
    tree: Tree<'p>,
    found: Vec<Found>,
    /// For each directory searched, the last file on the way to it.
    searched: HashMap<DirId, Option<SourceId>>,
    /// Each real file given so far, and whether it was only to be named.
    given: HashSet<(RealPath, bool)>,
    allowance: Cell<u64>,
}

impl<'p> Finder<'p> {
    pub fn new(view: ProjectView<'p>, host_files: Option<HostFiles<'p>>) -> Self {
        Self {
            view,
            host_files,
            tree: Tree::new(view),
            found: Vec::new(),
            searched: HashMap::new(),
            given: HashSet::new(),
            allowance: Cell::new(MAX_BYTES_READ),
        }
    }

    pub fn source(&self, id: SourceId) -> &Source {
        &self.found[id].source
    }

    pub fn content(&self, id: SourceId) -> Result<&Content, Omission> {
        self.source(id).content(self.view.disk, &self.allowance)
    }

    /// The real files for `path` that no earlier visit gave, parents first.
    pub fn visit(&mut self, path: &ShellPath) -> Vec<SourceId> {
        let deepest = self.tree.nearest(path);
        let way = std::iter::successors(Some(deepest), |&dir| self.tree[dir].parent);
        let unsearched: Vec<_> = way.take_while(|dir| !self.searched.contains_key(dir)).collect();
        unsearched.into_iter().rev().flat_map(|dir| self.search(dir)).collect()
    }

    /// The one file at `path`, whatever its name.
    pub fn single(&mut self, path: &ShellPath) -> Option<SourceId> {
        let scope = self.tree.exactly(&path.parent())?;
        self.add(path, scope, &mut None, Rank::First)
    }

    /// Gives a file from `single` the scope that it was first found with.
    pub fn rescope(&mut self, id: SourceId, scope: HostPath) {
        self.found[id].source.file.scope = scope.into();
    }

    fn search(&mut self, dir: DirId) -> Vec<SourceId> {
        let mut last = self.tree[dir].parent.and_then(|parent| self.searched[&parent]);
        let (mut files, mut replaced) = (Vec::new(), None);
        let (real, standing) = (self.tree[dir].real.clone(), self.tree[dir].standing);
        if !matches!(standing, Standing::Outside | Standing::Hidden) {
            for (index, name) in self.view.project.config.instructions.names.iter().enumerate() {
                let rank = if index == 0 { Rank::First } else { Rank::Later };
                let ProjectView { project, disk, host } = self.view;
                let mut add = |name| {
                    let path = real.child(name);
                    let is_wanted = disk.has(&path) && !host.withholds_name(project, disk, name);
                    if is_wanted { self.add(&path, dir, &mut last, rank) } else { None }
                };
                let (replacement, file) = (if name == AGENTS { add(OVERRIDE) } else { None }, add(name));
                files.extend(replacement.or(file));
                replaced = replaced.or(replacement.and(file));
            }
        }
        if standing.is_confined()
            && let Some(host_files) = self.host_files
        {
            for path in host_files(&self.tree[dir].spelled) {
                files.extend(self.add(&path, dir, &mut last, Rank::Later));
            }
        }
        self.searched.insert(dir, last);
        files.retain(|&id| {
            let Found { source, .. } = &self.found[id];
            // A link to a replaced file must not bring it back.
            let revives = replaced.is_some_and(|old| id > old && self.found[old].source.real == source.real);
            !revives && self.given.insert((source.real.clone(), source.withheld.is_some()))
        });
        files
    }

    fn add(
        &mut self,
        path: &ShellPath,
        scope: DirId,
        last: &mut Option<SourceId>,
        rank: Rank,
    ) -> Option<SourceId> {
        let source = Source::find(self.view, &mut self.tree, path, scope)?;
        let previous = last.replace(self.found.len());
        self.found.push(Found { source, previous, rank });
        *last
    }

    /// Whether a file such as `CLAUDE.md` only copies, or only points to, files that come before it.
    pub fn is_repeat(&self, id: SourceId) -> bool {
        let previous = |&id: &SourceId| self.found[id].previous;
        let earlier = || {
            std::iter::successors(previous(&id), previous).filter(|&id| self.source(id).withheld.is_none())
        };
        if self.found[id].rank == Rank::First || earlier().next().is_none() {
            return false;
        }
        let Ok(content) = self.content(id) else { return false };
        let dir = self.source(id).place.parent();
        // Where git cannot make links, it leaves the target's bare name in a file.
        let points_back = |word: &str| {
            let target = self.view.disk.dialect.resolve(&dir, word.strip_prefix('@').unwrap_or(word));
            earlier().map(|id| self.source(id)).any(|it| it.place == target || *it.real == target)
        };
        content
            .text
            .split_whitespace()
            .enumerate()
            .all(|(count, word)| count < MAX_POINTERS && points_back(word))
            || earlier().any(|id| self.content(id).is_ok_and(|other| other.digest == content.digest))
    }
}
