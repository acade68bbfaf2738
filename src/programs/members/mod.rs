//! Workspace members by name, from the manifests.

mod manifest;

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

/// How many directories one look-up may list or consider. Past that, members are missed.
const MAX_DIRS: usize = 4096;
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

/// The disk, as far as finding members needs it.
pub(crate) trait Manifests {
    /// The text of a regular file of modest size.
    fn read(&self, path: &Path) -> Option<String>;
    /// The names of the directories in `dir`, sorted.
    fn subdirs(&self, dir: &Path) -> Vec<String>;
}

impl Member<'_> {
    /// The directories that it selects for a program that runs in `dir`.
    pub fn locate(&self, dir: &Path, disk: &dyn Manifests) -> Vec<PathBuf> {
        let (name, place) = self.name_and_place();
        if name.is_empty() && place.is_none() || !is_modest(self.selector) {
            return Vec::new();
        }
        let mut members = self.manager.members(dir, disk);
        if let Some(place) = place {
            return self.at_place(members, dir, place, disk);
        }
        let name_of = |member: &Path| self.manager.package_name(member, disk);
        if name.contains('*') {
            let pattern = Pattern::new(name).unwrap_or_default();
            members.retain(|member| name_of(member).is_some_and(|name| pattern.matches(&name)));
            return members;
        }
        // A directory is mostly named after its package, so that few manifests need reading.
        members.sort_by_key(|member| {
            !member.file_name().is_some_and(|own| name.ends_with(&*own.to_string_lossy()))
        });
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
        mut members: Vec<PathBuf>,
        dir: &Path,
        place: &str,
        disk: &dyn Manifests,
    ) -> Vec<PathBuf> {
        let path = joined(dir, place);
        if self.manager.is_package(&path, disk) {
            return vec![path];
        }
        let is_named = matcher(dir, place);
        members.retain(|member| {
            (member.starts_with(&path) || is_named(member)) && self.manager.is_package(member, disk)
        });
        members
    }
}

impl Manager {
    /// The directories that may hold the packages of the workspace around `dir`, its root last.
    fn members(self, dir: &Path, disk: &dyn Manifests) -> Vec<PathBuf> {
        let Some((root, globs)) = dir.ancestors().find_map(|root| Some((root, self.workspace(root, disk)?)))
        else {
            return Vec::new();
        };
        let (mut members, mut budget) = (Vec::new(), MAX_DIRS);
        let globs = globs.iter().take(MAX_DIRS).filter(|glob| is_modest(glob));
        for glob in globs.clone().filter(|glob| !glob.starts_with('!')) {
            members.extend(expand(root, glob, disk, &mut budget));
        }
        for glob in globs.filter_map(|glob| glob.strip_prefix('!')).take(MAX_EXCLUSIONS) {
            let is_excluded = matcher(root, glob);
            members.retain(|member| !is_excluded(member));
        }
        members.sort();
        members.dedup();
        members.retain(|member| member != root);
        members.push(root.to_owned());
        members
    }

    fn same_name(self, a: &str, b: &str) -> bool {
        let normal = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
        a == b || self == Self::Uv && normal(a) == normal(b)
    }
}

/// The directories that `glob` names below `root`. Installed and hidden ones are never searched.
fn expand(root: &Path, glob: &str, disk: &dyn Manifests, budget: &mut usize) -> Vec<PathBuf> {
    let mut children = |dir: &Path, pattern: &Pattern| -> Vec<PathBuf> {
        if *budget == 0 {
            return Vec::new();
        }
        let names = disk
            .subdirs(dir)
            .into_iter()
            .filter(|name| !name.starts_with('.') && name != "node_modules" && pattern.matches(name));
        let found: Vec<_> = names.take(*budget).map(|name| dir.join(name)).collect();
        *budget = budget.saturating_sub(found.len() + 1);
        found
    };
    let mut dirs = vec![if glob.starts_with('/') { PathBuf::from("/") } else { root.to_owned() }];
    for part in glob.split('/') {
        if !part.contains(['*', '?', '[']) {
            dirs.iter_mut().for_each(|dir| *dir = joined(dir, part));
            continue;
        }
        let pattern = Pattern::new(part).unwrap_or_default();
        if part == "**" {
            let mut next = 0;
            while let Some(dir) = dirs.get(next) {
                let found = children(dir, &pattern);
                dirs.extend(found);
                next += 1;
            }
        } else {
            dirs = dirs.iter().flat_map(|dir| children(dir, &pattern)).collect();
        }
    }
    dirs
}

/// Tells the paths that `glob` names from `dir`. `x/**` includes `x`.
fn matcher(dir: &Path, glob: &str) -> impl Fn(&Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let escaped = Pattern::escape(&dir.to_string_lossy());
    let patterns = [glob, glob.trim_end_matches("/**")]
        .map(|glob| Pattern::new(&joined(Path::new(&escaped), glob).to_string_lossy()).unwrap_or_default());
    move |path| patterns.iter().any(|pattern| pattern.matches_path_with(path, options))
}

/// Matching backtracks at each star, so a glob with many could take very long.
fn is_modest(glob: &str) -> bool {
    glob.len() <= 256 && glob.replace("**", "*").matches('*').count() <= 4
}

/// `path` from `dir`, with `.` and `..` resolved as text.
fn joined(dir: &Path, path: &str) -> PathBuf {
    let mut joined = dir.to_owned();
    for part in Path::new(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            _ => joined.push(part),
        }
    }
    joined
}
