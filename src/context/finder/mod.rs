//! One call's search for instruction files: from a path's root down, parents first, and then by globs.

mod folders;
pub(super) mod inventory;
pub(super) mod limits;
mod names;
mod references;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use super::content::Content;
use super::source::{PassedOver, Source};
use super::tree::{DirId, Tree};
use super::{Ledger, Omission, OwnKinds, ProjectView};
use crate::analysis::Touch;
use crate::api::Via;
use crate::base::globs::Work;
use crate::base::{HostPath, RealPath, ShellPath};
use crate::programs::Intent;
use folders::Folder;
use limits::Limit;
pub(super) use references::Loader;

/// Where builds put their output. What is there is overwritten, so not even a write needs its instructions.
const BUILD_DIRS: [&str; 9] =
    [".next", ".nuxt", ".output", "_build", "_site", "build", "dist", "out", "target"];

pub(super) type SourceId = usize;

/// How a file was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// By the first of the configured names.
    FirstName,
    /// By another name. Such a file often only copies another, or points to it.
    LaterName,
    /// From the file that refers to it.
    Imported(SourceId),
    /// In a folder such as `.cursor/rules`.
    PathInstructions,
}

struct Found {
    source: Source,
    kind: Kind,
    scope: DirId,
    /// The file before it on the way down from the root.
    previous: Option<SourceId>,
    /// Each file that it refers to is there, and may be loaded.
    has_all_references: bool,
    /// The ledger has it as it now is, and as given or as needless. Most files of most calls are so.
    is_settled: bool,
}

/// What a directory holds.
struct Searched {
    /// Its own files, whether or not another directory has them too.
    files: Vec<SourceId>,
    /// The last file on the way to it.
    last: Option<SourceId>,
    folders: Vec<Folder>,
}

pub(super) struct Finder<'p> {
    pub view: ProjectView<'p>,
    own_kinds: &'p OwnKinds,
    tree: Tree<'p>,
    found: Vec<Found>,
    searched: HashMap<DirId, Searched>,
    /// The directories whose files have been given.
    visited: HashSet<DirId>,
    /// Each real file given so far, and whether it was only to be named.
    given: HashSet<(RealPath, bool)>,
    /// The real files that the host loads by itself.
    own: HashSet<RealPath>,
    /// The directories that the call writes in or below.
    written: HashSet<DirId>,
    /// The same for the files that it reads.
    read: HashSet<DirId>,
    allowance: Cell<u64>,
    /// No import is followed once so many files have been met.
    max_files: usize,
    glob_work: Work,
    /// What limits have left out so far.
    dropped: Vec<(ShellPath, Limit)>,
    /// The files whose imports, if they have any, were not followed.
    cut_short: Vec<(SourceId, Limit)>,
}

impl<'p> Finder<'p> {
    /// For a call with these touches, on a host with these kinds of file.
    pub fn new(view: ProjectView<'p>, own_kinds: &'p OwnKinds, touches: &[Touch]) -> Self {
        let mut tree = Tree::new(view);
        let (mut written, mut read) = (HashSet::new(), HashSet::new());
        for touch in touches {
            let dirs = match touch.via {
                Via::Write => &mut written,
                Via::Read if touch.intent == Intent::Work && !view.disk.is_dir(&touch.path) => &mut read,
                _ => continue,
            };
            let deepest = tree.nearest(&touch.dir);
            dirs.extend(tree.way_up(deepest));
        }
        let (found, searched, visited, given, own, glob_work, dropped, cut_short) = Default::default();
        Self {
            view,
            own_kinds,
            tree,
            found,
            searched,
            visited,
            given,
            own,
            written,
            read,
            allowance: Cell::new(limits::BYTES_READ),
            max_files: limits::FILES,
            glob_work,
            dropped,
            cut_short,
        }
    }

    pub fn source(&self, id: SourceId) -> &Source {
        &self.found[id].source
    }

    pub fn kind(&self, id: SourceId) -> Kind {
        self.found[id].kind
    }

    pub fn content(&self, id: SourceId) -> Result<&Content, Omission> {
        self.source(id).content(self.view.disk, &self.allowance)
    }

    pub fn is_settled(&self, id: SourceId) -> bool {
        self.found[id].is_settled
    }

    /// Whether the host loads this file by itself, under any name.
    pub fn is_own(&self, id: SourceId) -> bool {
        self.own.contains(&self.source(id).real)
    }

    /// The same, or one with the same text.
    pub fn has_own_text(&self, id: SourceId) -> bool {
        self.is_own(id)
            || (0..self.found.len()).any(|other| self.is_own(other) && self.has_same_text(id, other))
    }

    fn has_same_text(&self, one: SourceId, other: SourceId) -> bool {
        matches!((self.content(one), self.content(other)), (Ok(one), Ok(other)) if one.digest == other.digest)
    }

    /// The real files for a touch that no earlier visit gave. `ledger` spares reading those that it knows.
    pub fn visit(&mut self, touch: &Touch, ledger: &mut Ledger) -> Vec<SourceId> {
        let mut files = self.visit_dir(&touch.dir, ledger);
        files.extend(self.matching_files(touch, ledger));
        files
    }

    /// The same without the path instructions.
    pub fn visit_dir(&mut self, path: &ShellPath, ledger: &mut Ledger) -> Vec<SourceId> {
        let deepest = self.tree.nearest(path);
        self.search_down_to(deepest, ledger);
        let unvisited: Vec<_> =
            self.tree.way_up(deepest).take_while(|dir| self.visited.insert(*dir)).collect();
        let files = unvisited.iter().rev().flat_map(|dir| self.searched[dir].files.clone()).collect();
        self.not_given_yet(files)
    }

    fn search_down_to(&mut self, deepest: DirId, ledger: &mut Ledger) {
        let way = self.tree.way_up(deepest);
        let unsearched: Vec<_> = way.take_while(|dir| !self.searched.contains_key(dir)).collect();
        unsearched.into_iter().rev().for_each(|dir| self.search(dir, ledger));
    }

    /// What is equal for two visited directories just if the same instructions are for the whole of each.
    pub fn scope_of(&mut self, path: &ShellPath) -> impl Eq + use<> {
        let dir = self.tree.nearest(path);
        (self.searched[&dir].last.map(|last| self.found[last].scope), self.files_covering(dir))
    }

    /// The scopes that files for `path` would have, as answers spell them. The deepest need not exist.
    pub fn scopes_of(&mut self, path: &ShellPath) -> Vec<HostPath> {
        let (deepest, spelled) = self.tree.really(path);
        let top = self
            .tree
            .way_up(deepest)
            .last()
            .map(|top| &self.tree[top])
            .filter(|top| top.standing.is_confined());
        let way = spelled.ancestors().take_while(|dir| top.is_some_and(|top| dir.is_in(&top.spelled)));
        way.map(|dir| self.view.disk.dialect.export(&dir)).collect()
    }

    /// The one file at `path`, whatever its name. Being asked for, it is not taken for a sample.
    pub fn single(&mut self, path: &ShellPath) -> Option<SourceId> {
        let scope = self.tree.exactly(&path.parent())?;
        let id = self.add(path, scope, Kind::FirstName).ok()?;
        self.found[id].source.withheld.take_if(|why| *why == Omission::Sample);
        Some(id)
    }

    /// Gives a file from `single` the scope that it was first found with.
    pub fn rescope(&mut self, id: SourceId, scope: HostPath) {
        self.found[id].source.file.scope = scope.into();
    }

    fn search(&mut self, dir: DirId, ledger: &mut Ledger) {
        let mut last = self.tree[dir].parent.and_then(|parent| self.searched[&parent].last);
        let mut files = self.named_files(dir, ledger);
        for &id in &files {
            self.found[id].previous = last.replace(id);
        }
        let folders = self.folders_in(dir, &mut files, ledger);
        self.searched.insert(dir, Searched { files, last, folders });
    }

    fn not_given_yet(&mut self, mut files: Vec<SourceId>) -> Vec<SourceId> {
        files.retain(|&id| {
            let source = &self.found[id].source;
            self.given.insert((source.real.clone(), source.withheld.is_some()))
        });
        files
    }

    fn add(&mut self, path: &ShellPath, scope: DirId, kind: Kind) -> Result<SourceId, PassedOver> {
        let mut source = Source::find(self.view, &mut self.tree, path, scope).inspect_err(|why| {
            if *why == PassedOver::PerhapsIgnored {
                self.dropped.push((path.clone(), Limit::IgnoreLists));
            }
        })?;
        let is_wanted = matches!(kind, Kind::Imported(_)) || self.written.contains(&scope);
        source.withheld.take_if(|why| is_wanted && *why == Omission::Sample);
        self.found.push(Found {
            source,
            kind,
            scope,
            previous: None,
            has_all_references: false,
            is_settled: false,
        });
        Ok(self.found.len() - 1)
    }

    /// Whether a file only stands for others that are found, or is a `CLAUDE.md` that copies one before it.
    pub fn is_repeat(&self, id: SourceId) -> bool {
        let Ok(content) = self.content(id) else { return false };
        let previous = |&id: &SourceId| self.found[id].previous;
        let mut earlier = std::iter::successors(previous(&id), previous);
        let only_refers = self.found[id].has_all_references && content.only_refers();
        match self.kind(id) {
            Kind::LaterName => only_refers || earlier.any(|other| self.has_same_text(id, other)),
            _ => only_refers && !content.text.starts_with('@'),
        }
    }

    /// Why a file is to be named and not loaded, whatever the budget. This reads it, and git's lists.
    pub fn objection(&self, id: SourceId) -> Option<Omission> {
        match self.content(id) {
            Ok(_) | Err(Omission::TooLarge | Omission::Unreadable | Omission::Deferred) => {
                if self.is_build_copy(id) { Some(Omission::Ignored) } else { None }
            }
            Err(why) => Some(why),
        }
    }

    pub fn is_written(&self, id: SourceId) -> bool {
        self.written.contains(&self.found[id].scope)
    }

    /// Whether the call reads or writes a file in this one's scope, and does not only enter or run something there.
    pub fn is_worked_under(&self, id: SourceId) -> bool {
        self.is_written(id) || self.read.contains(&self.found[id].scope)
    }

    /// A file that is ignored by its own name, such as `CLAUDE.local.md`, is somebody's notes and no copy.
    fn is_build_copy(&self, id: SourceId) -> bool {
        let (project, Found { source, scope, .. }) = (self.view.project, &self.found[id]);
        let scope = &self.tree[*scope];
        let is_output = scope.prefix.split('/').any(|name| BUILD_DIRS.contains(&name));
        let ignores = |path: ShellPath| self.tree.ignored.has(&RealPath::without_links(path)) == Some(true);
        let ignores_all_in = |dir: &RealPath| ignores(dir.child("any"));
        scope.parent.is_some()
            && (is_output || !self.is_written(id))
            && !project.real_start.is_in(&scope.real)
            && !project.config.instructions.include.cover(&source.relative)
            && ignores_all_in(&scope.real)
            && ignores(source.place.clone())
            // Such as under a repository of dotfiles that ignores everything.
            && !ignores_all_in(&project.root.real)
    }
}
