//! Every instruction file of a project, with what becomes of each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::limits::{self, Limit};
use super::names::is_other_spelling;
use super::{Finder, Kind, SourceId};
use crate::base::path_text::file_name;
use crate::base::{RealPath, ShellPath};
use crate::config::RuleFormat;
use crate::context::folder_index::FolderIndex;
use crate::context::formats::{FILE_IN_TOOL_FOLDER, Format, Reach, Selector};
use crate::context::source::PassedOver;
use crate::context::tree::DirId;
use crate::context::{Ledger, Omission, OwnKinds, ProjectView};

pub(crate) struct Inventory {
    /// Parents come first.
    pub scopes: Vec<Scope>,
    /// Each file or directory of which a limit leaves something out.
    pub dropped: BTreeSet<(ShellPath, Limit)>,
}

/// A directory that has instructions.
pub(crate) struct Scope {
    pub dir: ShellPath,
    /// The text that work here brings, with that from above. Path instructions are not counted.
    pub chain_bytes: usize,
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub path: ShellPath,
    pub real: Option<RealPath>,
    pub origin: Origin,
    /// Of its text as it is sent, or else of the file.
    pub bytes: usize,
    pub left_out: Option<LeftOut>,
    /// The host loads it, or its text, when its model reads a file that it is for.
    pub is_hosts_own: bool,
    /// The paths that it refers to, and at which there is nothing.
    pub missing: Vec<String>,
    pub is_encoding_guessed: bool,
}

pub(crate) enum Origin {
    Name,
    Import,
    Rule(RuleFormat, Reach<'static>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LeftOut {
    Named(Omission),
    PassedOver(PassedOver),
    Empty,
    /// It is, copies or only points to a file that is loaded.
    Repeat,
    /// Another file in its directory takes its place.
    Replaced,
    AlwaysOn,
    Manual,
}

impl Entry {
    /// Whether it is meant for an agent that works on this project, even if it is too long to be sent.
    pub fn is_for_the_project(&self) -> bool {
        matches!(self.left_out, None | Some(LeftOut::Named(Omission::TooLarge)))
    }
}

impl ProjectView<'_> {
    /// The instructions among `files`, which are all that the project has, from its root.
    pub(crate) fn inventory<'f>(
        self,
        files: impl Iterator<Item = &'f str>,
        own_kinds: &OwnKinds,
    ) -> Inventory {
        let mut finder = Finder::new(self, own_kinds, &[]);
        finder.allowance.set(limits::BYTES_MAPPED);
        let root = &self.project.root.spelled;
        let locate = |path: &str| self.disk.dialect.resolve(root, path);
        let scopes = self.candidates(files, own_kinds).into_iter();
        let scopes =
            scopes.map(|(dir, files)| finder.scope(locate(&dir.join("/")), files.into_iter().map(locate)));
        let scopes = scopes.filter(|scope| !scope.entries.is_empty()).collect();
        Inventory { scopes, dropped: finder.dropped.into_iter().collect() }
    }

    /// The names on the way to each directory that may have instructions, and its files that look like some.
    fn candidates<'f>(
        self,
        files: impl Iterator<Item = &'f str>,
        own_kinds: &OwnKinds,
    ) -> BTreeMap<Vec<&'f str>, Vec<&'f str>> {
        let config = &self.project.config.instructions;
        let mut names = own_kinds.names.concat();
        names.extend(config.names.iter().map(String::as_str));
        names.push(FILE_IN_TOOL_FOLDER);
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let tool_dirs: Vec<_> =
            config.rule_formats.iter().filter_map(|it| Format::of(*it).folder.split('/').next()).collect();
        let mut scopes = BTreeMap::from([(Vec::new(), Vec::new())]);
        let way = |dir: &'f str| dir.split_terminator('/').collect();
        for file in files {
            let spelling = Some(file_name(file)).filter(|name| is_other_spelling(name, &config.names));
            let mut dirs = names.iter().copied().chain(spelling).filter_map(|name| file.strip_suffix(name));
            if let Some(dir) = dirs.find(|dir| dir.is_empty() || dir.ends_with('/')) {
                scopes.entry(way(dir)).or_default().push(file);
            }
            for (slash, _) in file.match_indices("/.") {
                if tool_dirs.iter().any(|dir| file[slash + 1..].starts_with(dir)) {
                    scopes.entry(way(&file[..slash])).or_default();
                }
            }
        }
        scopes
    }
}

impl Finder<'_> {
    fn scope(&mut self, path: ShellPath, candidates: impl Iterator<Item = ShellPath>) -> Scope {
        let Some(dir) = self.tree.exactly(&path) else {
            self.dropped.push((path.clone(), Limit::Depth));
            return Scope { dir: path, chain_bytes: 0, entries: Vec::new() };
        };
        let mut way: Vec<_> = self.tree.way_up(dir).collect();
        way.reverse();
        // As in a call that touches only this directory.
        let first = self.found.len();
        let above: usize = way.iter().filter_map(|dir| self.searched.get(dir)).map(|it| it.files.len()).sum();
        self.max_files = (first + limits::FILES).saturating_sub(above);
        self.visit_dir(&path, &mut Ledger::default());
        let (mut entries, mut chain_bytes, mut met) = (Vec::new(), 0, HashSet::new());
        for above in way {
            for &id in &self.searched[&above].files {
                let is_listed = above == dir && self.kind(id) != Kind::PathInstructions;
                let mut entry = self.entry(id, &self.searched[&above].files);
                if !met.insert(self.source(id).real.clone()) {
                    entry.left_out = Some(LeftOut::Repeat);
                }
                chain_bytes += if entry.left_out.is_none() { entry.bytes } else { 0 };
                let is_imported_again =
                    matches!(entry.origin, Origin::Import) && entry.left_out == Some(LeftOut::Repeat);
                if is_listed
                    && !is_imported_again
                    && !entries.iter().any(|other: &Entry| other.path == entry.path)
                {
                    entries.push(entry);
                }
            }
        }
        for file in candidates {
            if !entries.iter().any(|entry| entry.path == file) {
                entries.push(self.passed_over(file, dir));
            }
        }
        entries.extend(self.folder_entries(dir));
        self.note_dropped_imports(first);
        Scope { dir: path, chain_bytes, entries }
    }

    /// Of the files found from `first` on.
    fn note_dropped_imports(&mut self, first: SourceId) {
        let found: HashSet<_> = self.found[first..].iter().map(|it| it.source.real.clone()).collect();
        let is_lost = |id, reference| {
            self.target_of(id, reference)
                .and_then(|it| self.view.disk.real(&it))
                .is_some_and(|it| !found.contains(&it))
        };
        let references = |id| self.content(id).into_iter().flat_map(|content| &content.references);
        let cut_short = self
            .cut_short
            .iter()
            .copied()
            .filter(|&(id, _)| id >= first && references(id).any(|it| is_lost(id, it)));
        let crowded =
            (first..self.found.len()).filter(|&id| self.content(id).is_ok_and(|it| it.has_more_references));
        let dropped = cut_short.chain(crowded.map(|id| (id, Limit::Imports)));
        let dropped: Vec<_> = dropped.map(|(id, limit)| (self.source(id).place.clone(), limit)).collect();
        self.dropped.extend(dropped);
    }

    fn folder_entries(&mut self, dir: DirId) -> Vec<Entry> {
        let ProjectView { project, disk, .. } = self.view;
        let mut files_in_folders = Vec::new();
        for &format in &project.config.instructions.rule_formats {
            for folder in self.folders(dir, format).into_iter().filter(|it| !project.is_in_users_folder(it)) {
                let found = FolderIndex::read(disk, &folder, Format::of(format), &mut Ledger::default());
                self.dropped.extend(found.dropped.iter().cloned());
                files_in_folders.extend(
                    found.files().map(|(name, reach)| (folder.child(name), format, reach.into_owned())),
                );
            }
        }
        let (mut entries, mut sent) = (Vec::new(), Vec::new());
        for (path, format, reach) in files_in_folders {
            let loader = self.loader_of(format, &path);
            let not_ours = match &reach {
                Reach::Manual => Some(LeftOut::Manual),
                _ if self.sends_always_on(dir, loader) => None,
                Reach::Paths(_) if !Selector::new(Format::of(format), reach.globs()).matches_everything() => {
                    None
                }
                _ => Some(LeftOut::AlwaysOn),
            };
            let mut files = Vec::new();
            self.push_from_folder(&path, dir, loader, &Ledger::default(), &mut files);
            let origin = Origin::Rule(format, reach);
            let Some((&id, imports)) = files.split_first() else {
                entries.push(Entry { origin, ..self.passed_over(path, dir) });
                continue;
            };
            let is_twin = sent.iter().any(|&other| self.has_same_text(id, other));
            let entry = self.entry(id, &sent);
            let left_out = not_ours.or(if is_twin { Some(LeftOut::Repeat) } else { entry.left_out });
            entries.push(Entry { origin, left_out, ..entry });
            if left_out.is_none() {
                sent.push(id);
                entries.extend(imports.iter().map(|&id| self.entry(id, &[])));
            }
        }
        entries
    }

    fn entry(&self, id: SourceId, neighbours: &[SourceId]) -> Entry {
        let (source, budget) = (self.source(id), self.view.project.config.instructions.budget);
        let left_out = match self.objection(id).map_or_else(|| self.content(id), Err) {
            Err(why) => Some(LeftOut::Named(why)),
            Ok(content) if content.text.is_empty() => Some(LeftOut::Empty),
            Ok(content) if content.text.len() > budget => Some(LeftOut::Named(Omission::TooLarge)),
            Ok(_) if self.is_repeat(id) => Some(LeftOut::Repeat),
            Ok(_) => None,
        };
        let references = self.content(id).map_or(&[][..], |content| &content.references);
        let missing = references.iter().filter(|it| self.target_of(id, it).is_none()).map(|it| it.path());
        Entry {
            path: self.view.disk.dialect.resolve(&self.view.project.start, &source.file.path),
            real: Some(source.real.clone()),
            origin: if let Kind::Imported(_) = self.kind(id) { Origin::Import } else { Origin::Name },
            bytes: self.content(id).map_or(source.bytes_on_disk() as usize, |content| content.text.len()),
            left_out,
            is_hosts_own: self.is_own(id)
                || neighbours.iter().any(|&it| self.is_own(it) && self.has_same_text(id, it)),
            // One with no extension may be somebody's name, and one from `~` is for each person's own file.
            missing: missing
                .filter(|path| path.contains('.') && !path.starts_with('~'))
                .map(String::from)
                .collect(),
            is_encoding_guessed: self.content(id).is_ok_and(|content| content.is_encoding_guessed),
        }
    }

    fn passed_over(&mut self, path: ShellPath, dir: DirId) -> Entry {
        let left_out = Some(match self.add(&path, dir, Kind::LaterName) {
            Err(why) => LeftOut::PassedOver(why),
            Ok(_) if path.as_str().ends_with(FILE_IN_TOOL_FOLDER) => LeftOut::AlwaysOn,
            Ok(_) => LeftOut::Replaced,
        });
        let bytes = self.view.disk.metadata(&path).map_or(0, |file| file.len() as usize);
        Entry {
            path,
            real: None,
            origin: Origin::Name,
            bytes,
            left_out,
            is_hosts_own: false,
            missing: Vec::new(),
            is_encoding_guessed: false,
        }
    }
}
