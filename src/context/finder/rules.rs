//! The rules in a directory's folders, and which of them a touched path matches.

use super::references::Loader;
use super::{Finder, Kind, SourceId};
use crate::analysis::Access;
use crate::base::ShellPath;
use crate::config::RuleFormat;
use crate::context::Ledger;
use crate::context::formats::{Format, Reach, Selector};
use crate::context::rule_folder::RuleFolder;
use crate::context::tree::DirId;

pub(super) struct Rule {
    folder: ShellPath,
    /// Its path from `folder`.
    name: String,
    selector: Selector,
    loader: Loader,
    /// A path has matched it.
    is_found: bool,
}

impl Finder<'_> {
    /// The rules of `dir` that have globs. Those of the host's own that are always on are added to `files`.
    pub(super) fn rules_of(
        &mut self,
        dir: DirId,
        files: &mut Vec<SourceId>,
        ledger: &mut Ledger,
    ) -> Vec<Rule> {
        let mut rules = Vec::new();
        for &kind in &self.view.project.config.instructions.rule_formats {
            let format = Format::of(kind);
            let loader = self.loader_of(kind);
            for folder in self.folders(dir, kind) {
                for (name, reach) in RuleFolder::read(self.view.disk, &folder, format, ledger).rules {
                    match reach {
                        Reach::Always if loader == Loader::Host => {
                            self.push_rule(&folder.child(&name), dir, loader, ledger, files);
                        }
                        Reach::Always | Reach::Manual => {}
                        Reach::Paths(globs) => {
                            let selector = Selector::new(format, globs);
                            if loader == Loader::Host || !selector.matches_everything() {
                                rules.push(Rule {
                                    folder: folder.clone(),
                                    name,
                                    selector,
                                    loader,
                                    is_found: false,
                                });
                            }
                        }
                    }
                }
            }
        }
        rules
    }

    pub(super) fn loader_of(&self, format: RuleFormat) -> Loader {
        if self.own_kinds.formats.contains(&format) { Loader::Host } else { Loader::OnlyUs }
    }

    /// The folders of one format whose globs start at `dir`. At a root, the user's comes first.
    pub(super) fn folders(&self, dir: DirId, kind: RuleFormat) -> Vec<ShellPath> {
        let (format, dir, disk) = (Format::of(kind), &self.tree[dir], self.view.disk);
        if !dir.standing.is_confined() {
            return Vec::new();
        }
        let users =
            self.view.project.users_rules.iter().filter(|(its, _)| *its == kind && dir.parent.is_none());
        let mut folders: Vec<_> = users.map(|(_, folder)| folder.to_shell_path()).collect();
        let may_have = format.nests || dir.parent.is_none() || disk.has(&dir.real.child(".git"));
        if may_have && disk.has_inside(&dir.real, format.folder) {
            folders.push(dir.real.child(format.folder));
        }
        folders
    }

    /// The rules that match a touch's path, as it is written or as it really is.
    pub(super) fn matching_rules(&mut self, touch: &Access, ledger: &mut Ledger) -> Vec<SourceId> {
        if self.searched.values().all(|searched| searched.rules.is_empty())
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
                self.push_rule(&file, dir, loader, ledger, &mut matched);
            }
            files.extend(self.not_given_yet(matched));
        }
        files
    }

    /// The file of each rule of `dir` that `path` is the first to match.
    fn newly_matching(&mut self, dir: DirId, path: &str) -> Vec<(ShellPath, Loader)> {
        let rules = self.searched.get_mut(&dir).into_iter().flat_map(|searched| &mut searched.rules);
        let mut matched = Vec::new();
        for rule in rules.filter(|rule| !rule.is_found) {
            rule.is_found = rule.selector.matches_within(path, &self.glob_work_left);
            matched.extend(rule.is_found.then(|| (rule.folder.child(&rule.name), rule.loader)));
        }
        matched
    }

    /// The rules that are for the whole of a directory that has been visited, each by its place.
    pub(super) fn rules_covering(&self, dir: DirId) -> Vec<(DirId, usize)> {
        let mut covering = Vec::new();
        for above in self.tree.way_up(dir).skip(1) {
            let way = self.tree[dir].prefix.strip_prefix(&self.tree[above].prefix).unwrap_or_default();
            let rules = self.searched[&above].rules.iter().enumerate();
            let found = rules
                .filter(|(_, rule)| rule.is_found && rule.selector.matches_within(way, &self.glob_work_left));
            covering.extend(found.map(|(index, _)| (above, index)));
        }
        covering
    }

    pub(super) fn push_rule(
        &mut self,
        path: &ShellPath,
        dir: DirId,
        loader: Loader,
        ledger: &Ledger,
        files: &mut Vec<SourceId>,
    ) {
        if let Ok(id) = self.add(path, dir, Kind::Rule) {
            self.push_with_references(id, loader, ledger, files);
        }
    }
}
