//! The instruction files that apply to a path: from its root down, parents first.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Project;
use super::source::{Content, MAX_BYTES_READ, Source};
use super::tree::{DirId, Standing, Tree};
use crate::ContextFile;
use crate::path::{join, parent};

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

impl Project {
    /// The instruction files for `paths`: files or directories, absolute or from the starting directory.
    /// They need not exist.
    pub fn discover(&self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Discovery {
        let mut finder = Finder::new(self, None);
        let mut discovery = Discovery::default();
        for path in paths {
            for found in finder.visit(path.as_ref()) {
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

    /// The text of a file that may be loaded, for a host that follows what it imports.
    pub(crate) fn read(&self, path: &str) -> Option<String> {
        let mut finder = Finder::new(self, None);
        let found = finder.single(path)?;
        finder.content(found).ok().map(|content| content.text.clone())
    }
}

/// A host's own further files for a directory. It is given the directory, and returns their paths.
pub(crate) type Extras<'a> = &'a dyn Fn(&str) -> Vec<String>;

pub(super) type SourceId = usize;

struct Found {
    source: Source,
    /// The file before it on the way down from the root.
    previous: Option<SourceId>,
    /// It goes by a later name than the first, so it may only stand in for another file.
    stand_in: bool,
}

/// One call's search. It reads no file until asked to.
pub(super) struct Finder<'p> {
    pub project: &'p Project,
    extras: Option<Extras<'p>>,
    tree: Tree<'p>,
    found: Vec<Found>,
    /// For each directory searched, the last file on the way to it.
    searched: HashMap<DirId, Option<SourceId>>,
    /// Each real file given so far, and whether it was only to be named.
    given: HashSet<(String, bool)>,
    allowance: Cell<u64>,
}

impl<'p> Finder<'p> {
    pub fn new(project: &'p Project, extras: Option<Extras<'p>>) -> Self {
        Self {
            project,
            extras,
            tree: Tree::new(project),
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
        self.source(id).content(self.project, &self.allowance)
    }

    /// The real files for `path` that no earlier visit gave, parents first.
    pub fn visit(&mut self, path: &str) -> Vec<SourceId> {
        let deepest = self.tree.nearest(&self.project.resolve(path));
        let way = std::iter::successors(Some(deepest), |&dir| self.tree[dir].parent);
        let unsearched: Vec<_> = way.take_while(|dir| !self.searched.contains_key(dir)).collect();
        unsearched.into_iter().rev().flat_map(|dir| self.search(dir)).collect()
    }

    /// The one file at `path`, whatever its name.
    pub fn single(&mut self, path: &str) -> Option<SourceId> {
        let path = self.project.resolve(path);
        let scope = self.tree.exactly(parent(&path))?;
        self.add(&path, scope, &mut None, false)
    }

    /// Gives a file from `single` the scope that it was first found with.
    pub fn rescope(&mut self, id: SourceId, scope: String) {
        self.found[id].source.file.scope = scope;
    }

    fn search(&mut self, dir: DirId) -> Vec<SourceId> {
        let mut last = self.tree[dir].parent.and_then(|parent| self.searched[&parent]);
        let (mut files, mut replaced) = (Vec::new(), None);
        let (real, standing) = (self.tree[dir].real.clone(), self.tree[dir].standing);
        if !matches!(standing, Standing::Outside | Standing::Hidden) {
            for (rank, name) in self.project.config.instructions.names.iter().enumerate() {
                let mut add = |name| self.add(&join(&real, name), dir, &mut last, rank > 0);
                let (replacement, file) = (if name == AGENTS { add(OVERRIDE) } else { None }, add(name));
                files.extend(replacement.or(file));
                replaced = replaced.or(replacement.and(file));
            }
        }
        if let Some(extras) = self.extras.filter(|_| standing.is_confined()) {
            for path in extras(&self.project.dialect.export(&self.tree[dir].spelled)) {
                let path = self.project.dialect.resolve(&real, &path);
                files.extend(self.add(&path, dir, &mut last, true));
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
        path: &str,
        scope: DirId,
        last: &mut Option<SourceId>,
        stand_in: bool,
    ) -> Option<SourceId> {
        let source = Source::find(self.project, &mut self.tree, path, scope)?;
        let previous = last.replace(self.found.len());
        self.found.push(Found { source, previous, stand_in });
        *last
    }

    /// Whether a file such as `CLAUDE.md` only copies, or only points to, files that come before it.
    pub fn is_repeat(&self, id: SourceId) -> bool {
        let previous = |&id: &SourceId| self.found[id].previous;
        let earlier = || {
            std::iter::successors(previous(&id), previous).filter(|&id| self.source(id).withheld.is_none())
        };
        if !self.found[id].stand_in || earlier().next().is_none() {
            return false;
        }
        let Ok(content) = self.content(id) else { return false };
        let dir = parent(&self.source(id).place);
        // Where git cannot make links, it leaves the target's bare name in a file.
        let points_back = |word: &str| {
            let target = self.project.dialect.resolve(dir, word.strip_prefix('@').unwrap_or(word));
            earlier().map(|id| self.source(id)).any(|it| it.place == target || it.real == target)
        };
        content
            .text
            .split_whitespace()
            .enumerate()
            .all(|(count, word)| count < MAX_POINTERS && points_back(word))
            || earlier().any(|id| self.content(id).is_ok_and(|other| other.digest == content.digest))
    }
}
