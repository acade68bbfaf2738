//! Workspace members by name, from the manifests.

mod manifest;
mod search;

use crate::base::{Disk, Globs, ShellPath, globs};
use search::Search;

const MAX_EXCLUSIONS: usize = 64;

/// A workspace member, chosen by name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Member<'a> {
    pub selector: &'a str,
    pub(super) manager: Manager,
}

/// Whose manifests describe the workspace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Manager {
    /// npm, pnpm, Yarn, Bun and the task runners over them.
    Node,
    Cargo,
    Uv,
}

impl Member<'_> {
    /// The directories that it selects for a program that runs in `dir`.
    pub fn locate(&self, dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
        let (name, place) = self.name_and_place();
        if name.is_empty() && place.is_none() {
            return Vec::new();
        }
        let mut members = self.manager.members(dir, disk);
        if let Some(place) = place {
            return self.at_place(members, dir, place, disk);
        }
        let name_of = |member: &ShellPath| self.manager.package_name(member, disk);
        if name.contains('*') {
            let pattern = Globs::of_valid([globs::for_name(name)]);
            members.retain(|member| name_of(member).is_some_and(|name| pattern.matches(&name)));
            return members;
        }
        // A directory is mostly named after its package, so that few manifests need reading.
        members.sort_by_key(|member| !name.ends_with(member.file_name()));
        let mut unscoped = Vec::new();
        for member in &members {
            match name_of(member) {
                Some(own) if self.manager.same_name(&own, name) => return vec![member.clone()],
                Some(own) if own.split_once('/').is_some_and(|(_, bare)| bare == name) => {
                    unscoped.push(member.clone());
                }
                _ => {}
            }
        }
        match self.manager {
            // pnpm lets a scope be left out where that is unambiguous, and npm takes a bare path.
            Manager::Node if unscoped.len() == 1 => unscoped,
            Manager::Node => self.at_place(members, dir, name, disk),
            _ => Vec::new(),
        }
    }

    /// The selector without what widens it to dependents, and the path in it.
    fn name_and_place(&self) -> (&str, Option<&str>) {
        let selector = self.selector;
        if self.manager != Manager::Node {
            return (selector.split(['@', ':']).next().unwrap_or_default(), None);
        }
        // These leave the package itself out.
        if selector.starts_with('!') || selector.starts_with("...^") || selector.ends_with("^...") {
            return ("", None);
        }
        let bare = selector.trim_start_matches("...").trim_end_matches("...");
        let bare = bare.split('[').next().unwrap_or_default();
        match bare.split_once('{') {
            Some((name, place)) => (name, Some(place.trim_end_matches('}'))),
            None if bare.starts_with(['.', '/']) => ("", Some(bare)),
            None => (bare, None),
        }
    }

    /// The members at the path or glob `place`, else those below it.
    fn at_place(
        &self,
        mut members: Vec<ShellPath>,
        dir: &ShellPath,
        place: &str,
        disk: &Disk,
    ) -> Vec<ShellPath> {
        let path = disk.dialect.resolve(dir, place);
        if self.manager.is_package(&path, disk) {
            return vec![path];
        }
        let is_named = search::matcher(disk, dir, place);
        members.retain(|member| {
            (member.is_in(&path) || is_named(member)) && self.manager.is_package(member, disk)
        });
        members
    }
}

impl Manager {
    /// The directories that may hold the packages of the workspace around `dir`, its root last.
    fn members(self, dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
        let workspace = dir.ancestors().find_map(|root| Some((self.workspace(&root, disk)?, root)));
        let Some((globs, root)) = workspace else { return Vec::new() };
        let mut search = Search::new(disk);
        let included = globs.iter().filter(|glob| !glob.starts_with('!'));
        let mut members: Vec<_> = included.flat_map(|glob| search.expand(&root, glob)).collect();
        for glob in globs.iter().filter_map(|glob| glob.strip_prefix('!')).take(MAX_EXCLUSIONS) {
            let is_excluded = search::matcher(disk, &root, glob);
            members.retain(|member| !is_excluded(member));
        }
        members.sort();
        members.dedup();
        members.retain(|member| *member != root);
        members.push(root);
        members
    }

    fn same_name(self, a: &str, b: &str) -> bool {
        let normal = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
        a == b || self == Self::Uv && normal(a) == normal(b)
    }
}
