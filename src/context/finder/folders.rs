//! The path instructions in a directory's folders, and which of them a touched path matches.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::references::Loader;
use super::{Finder, Kind, SourceId};
use crate::analysis::Touch;
use crate::base::globs::Work;
use crate::base::{Checkout, ShellPath};
use crate::config::RuleFormat;
use crate::context::Ledger;
use crate::context::folder_index::FolderIndex;
use crate::context::formats::{Format, Reach, Selector};
use crate::context::tree::DirId;

/// One of a directory's folders of path instructions.
pub(super) struct Folder {
    path: ShellPath,
    read: FolderIndex,
    /// The place in `read` and the globs of each file that is ours to send when they match.
    selectors: OnceCell<Vec<(usize, Selector)>>,
    format: &'static Format,
    loader: Loader,
    sends_always_on: bool,
    /// The place in `read` of each file that a path has matched.
    found: BTreeSet<usize>,
}

impl Folder {
    /// The place and the name of each file that is `wanted`, and that is ours to send for `path`.
    /// Once `work` runs out all match, since the model is told their globs and can judge for itself.
    fn matching(&self, path: &str, work: &Work, wanted: impl Fn(usize) -> bool) -> Vec<(usize, &str)> {
        let selectors = self.selectors.get_or_init(|| {
            let selectors = self.read.files().map(|(_, reach)| Selector::new(self.format, reach.globs()));
            selectors.enumerate().filter(|(_, it)| self.sends_always_on || !it.matches_everything()).collect()
        });
        let matching =
            selectors.iter().filter(|(place, it)| wanted(*place) && it.matches(path, work) != Some(false));
        matching.filter_map(|&(place, _)| Some((place, self.read.files().nth(place)?.0))).collect()
    }
}

impl Finder<'_> {
    /// The path instructions of `dir`. Those that are always on, and ours to send, are added to `files`.
    pub(super) fn folders_in(
        &mut self,
        dir: DirId,
        files: &mut Vec<SourceId>,
        ledger: &mut Ledger,
    ) -> Vec<Folder> {
        let mut folders = Vec::new();
        for &kind in &self.view.project.config.instructions.rule_formats {
            for folder in self.folders(dir, kind) {
                let (format, loader) = (Format::of(kind), self.loader_of(kind, &folder));
                let read = FolderIndex::read(self.view.disk, &folder, format, ledger);
                let sends_always_on = self.sends_always_on(dir, loader);
                if sends_always_on {
                    for (name, _) in read.files().filter(|(_, reach)| *reach == Reach::Always) {
                        self.push_from_folder(&folder.child(name), dir, loader, ledger, files);
                    }
                }
                folders.push(Folder {
                    path: folder,
                    read,
                    selectors: OnceCell::new(),
                    format,
                    loader,
                    sends_always_on,
                    found: BTreeSet::new(),
                });
            }
        }
        folders
    }

    /// In a package, such a file is that package's instructions. At a root it is for its own tool alone.
    pub(super) fn sends_always_on(&self, dir: DirId, loader: Loader) -> bool {
        loader == Loader::Host || self.tree[dir].parent.is_some()
    }

    pub(super) fn loader_of(&self, format: RuleFormat, folder: &ShellPath) -> Loader {
        let is_own = self.own_kinds.formats.contains(&format)
            && (self.own_kinds.has_users_folder || !self.view.project.is_in_users_folder(folder));
        if is_own { Loader::Host } else { Loader::OnlyUs }
    }

    /// The folders of one format whose globs start at `dir`. At a root, the user's comes first.
    pub(super) fn folders(&self, dir: DirId, kind: RuleFormat) -> Vec<ShellPath> {
        let (format, dir, disk) = (Format::of(kind), &self.tree[dir], self.view.disk);
        if !dir.standing.is_confined() {
            return Vec::new();
        }
        let users =
            self.view.project.users_folders.iter().filter(|(its, _)| *its == kind && dir.parent.is_none());
        let mut folders: Vec<_> = users.map(|(_, folder)| folder.to_shell_path()).collect();
        let may_have = format.nests || dir.parent.is_none() || Checkout::at(disk, &dir.real).is_some();
        if may_have && disk.has_inside(&dir.real, format.folder) {
            folders.push(dir.real.child(format.folder));
        }
        folders
    }

    /// The path instructions that match a touch's path, as it is written or as it really is.
    pub(super) fn matching_files(&mut self, touch: &Touch, ledger: &mut Ledger) -> Vec<SourceId> {
        if self.searched.values().all(|searched| searched.folders.is_empty())
            && self.tree.really(&touch.dir).1 == touch.dir
        {
            return Vec::new();
        }
        let disk = self.view.disk;
        let target = if disk.is_link(&touch.path) { disk.real(&touch.path) } else { None };
        let (deepest, real) = self.tree.really(target.as_deref().unwrap_or(&touch.path));
        let ending = if self.tree[deepest].spelled == real { "/" } else { "" };
        let mut tries: Vec<_> =
            self.tree.way_up(deepest).map(|dir| (dir, self.tree[dir].spelled.clone(), &real)).collect();
        tries.reverse();
        if real != touch.path {
            for dir in self.view.dirs_down_to(&touch.path.parent()) {
                tries.extend(self.tree.exactly(&dir).map(|id| (id, dir, &touch.path)));
            }
        }
        let mut files = Vec::new();
        for (dir, spelled, path) in tries {
            let Some(relative) = path.below(&spelled).filter(|relative| !relative.is_empty()) else {
                continue;
            };
            self.search_down_to(dir, ledger);
            let mut matched = Vec::new();
            for (file, loader) in self.newly_matching(dir, &[relative, ending].concat()) {
                self.push_from_folder(&file, dir, loader, ledger, &mut matched);
            }
            files.extend(self.not_given_yet(matched));
        }
        files
    }

    /// Each file of `dir` whose globs `path` is the first to match.
    fn newly_matching(&mut self, dir: DirId, path: &str) -> Vec<(ShellPath, Loader)> {
        let mut matched = Vec::new();
        for folder in self.searched.get_mut(&dir).into_iter().flat_map(|searched| &mut searched.folders) {
            let new = folder.matching(path, &self.glob_work, |place| !folder.found.contains(&place));
            matched.extend(new.iter().map(|(_, name)| (folder.path.child(name), folder.loader)));
            let places: Vec<_> = new.iter().map(|(place, _)| *place).collect();
            folder.found.extend(places);
        }
        matched
    }

    /// The path instructions that are for the whole of a directory that has been visited.
    pub(super) fn files_covering(&self, dir: DirId) -> Vec<ShellPath> {
        let mut covering = Vec::new();
        for above in self.tree.way_up(dir).skip(1) {
            let way = self.tree[dir].prefix.strip_prefix(&self.tree[above].prefix).unwrap_or_default();
            for folder in self.searched[&above].folders.iter().filter(|folder| !folder.found.is_empty()) {
                let found = folder.matching(way, &self.glob_work, |place| folder.found.contains(&place));
                covering.extend(found.iter().map(|(_, name)| folder.path.child(name)));
            }
        }
        covering
    }

    pub(super) fn push_from_folder(
        &mut self,
        path: &ShellPath,
        dir: DirId,
        loader: Loader,
        ledger: &Ledger,
        files: &mut Vec<SourceId>,
    ) {
        if let Ok(id) = self.add(path, dir, Kind::PathInstructions) {
            self.push_with_references(id, loader, ledger, files);
        }
    }
}
