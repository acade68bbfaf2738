//! Whether a filter is certain to select no JavaScript package, and which one it may have been meant for.
//!
//! [`Member::locate`](super::Member::locate) accepts what any of the programs does. Here each is held to its own rules.

use super::manifest::{npm_workspaces, pnpm_packages};
use super::packages::expand_members;
use super::search::Search;
use super::{Manager, nearest, read, without_scope};
use crate::base::globs::WILDCARDS;
use crate::base::{Disk, ShellPath};

/// The program that reads a filter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilterReader {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Turbo,
}

/// A filter for one name or one path, such as `web...` or `{./apps/*}`.
pub(crate) struct Filter<'a> {
    reader: FilterReader,
    /// Without the dots that widen it to dependencies or dependents.
    whole: &'a str,
    /// Without its braces too.
    text: &'a str,
    is_path: bool,
}

/// What a filter that selects nothing may have been meant for.
pub(crate) struct Meant<'a> {
    pub dir: ShellPath,
    /// A part of the filter, and the text that would select `dir` in its place.
    pub replacement: Option<(&'a str, String)>,
}

impl<'a> Filter<'a> {
    /// `None` for one that is not judged: an exclusion, a range of commits, or a pattern for names.
    pub fn new(reader: FilterReader, written: &'a str) -> Option<Self> {
        let is_plain = matches!(reader, FilterReader::Npm | FilterReader::Yarn);
        let widenings = ["...^", "^...", "..."];
        let whole = if is_plain {
            written
        } else {
            let rest = widenings.iter().find_map(|dots| written.strip_prefix(dots)).unwrap_or(written);
            widenings.iter().find_map(|dots| rest.strip_suffix(dots)).unwrap_or(rest)
        };
        let braced =
            if is_plain { None } else { whole.strip_prefix('{').and_then(|it| it.strip_suffix('}')) };
        let text = braced.unwrap_or(whole);
        let is_path = match reader {
            FilterReader::Yarn => false,
            FilterReader::Npm => text.starts_with('.') || text.contains('/') && !text.starts_with('@'),
            _ => braced.is_some() || text.starts_with('.'),
        };
        let is_judged = !text.is_empty()
            && !text.starts_with(['!', '/'])
            && !text.contains(['[', '{', '\\', '('])
            && (is_path || !text.contains(WILDCARDS));
        if is_judged { Some(Self { reader, whole, text, is_path }) } else { None }
    }

    /// Whether it is certain to select nothing from `dir`. `likely` are the packages to try first.
    pub fn selects_nothing(&self, dir: &ShellPath, likely: &[ShellPath], disk: &Disk) -> bool {
        let is_there = |from: &ShellPath| disk.has(&disk.dialect.resolve(from, self.split_at_glob().0));
        // npm tries every name as a path too.
        if (self.is_path || self.reader == FilterReader::Npm)
            && (is_there(dir) || is_there(&disk.real_so_far(dir)))
        {
            return false;
        }
        let may_select = |package: &ShellPath| !self.is_path && self.may_name(package, disk);
        !likely.iter().any(may_select)
            && self.packages(dir, disk).is_some_and(|all| !all.iter().any(may_select))
    }

    /// The one package, or directory of packages, that it names in another way or from a directory above `dir`.
    pub fn meant(&self, dir: &ShellPath, disk: &Disk) -> Option<Meant<'a>> {
        let mut packages = self.packages(dir, disk)?;
        packages.retain(|package| Manager::Node.is_package(package, disk));
        let (plain, glob) = self.split_at_glob();
        let mut places = dir.ancestors().map(|from| disk.dialect.resolve(&from, plain));
        if !glob.is_empty() {
            let root = packages.last()?;
            let place =
                places.find(|place| place.is_in(root) && packages.iter().any(|it| it.is_in(place)))?;
            let way = dir.way_to(&place);
            let path = format!("{}{way}/{glob}", if way.starts_with('.') { "" } else { "./" });
            // npm and Turborepo match no glob that leads out of the directory that they run in.
            let can_climb = matches!(self.reader, FilterReader::Pnpm | FilterReader::Bun);
            let replacement = if can_climb { Some((self.text, path)) } else { None };
            return Some(Meant { dir: place, replacement });
        }
        let name_of = |package: &ShellPath| Manager::Node.package_name(package, disk);
        let bare = self.text.trim_start_matches("./").trim_end_matches('/');
        let mut candidates = Vec::from_iter(places.find(|place| packages.contains(place)));
        if candidates.is_empty() {
            packages.retain(|package| {
                package.file_name() == bare || name_of(package).is_some_and(|own| without_scope(&own) == bare)
            });
            candidates = packages;
        }
        let [package] = &candidates[..] else { return None };
        let name = name_of(package).filter(|name| !name.is_empty() && !name.starts_with(['-', '!', '.']));
        Some(Meant { dir: package.clone(), replacement: name.map(|name| (self.whole, name)) })
    }

    /// The directories before the first wildcard, and the rest.
    fn split_at_glob(&self) -> (&'a str, &'a str) {
        let Some(wildcard) = self.text.find(WILDCARDS) else { return (self.text, "") };
        self.text.split_at(self.text[..wildcard].rfind('/').map_or(0, |slash| slash + 1))
    }

    fn may_name(&self, package: &ShellPath, disk: &Disk) -> bool {
        match Manager::Node.package_name(package, disk) {
            Some(name) => {
                name == self.text || self.reader == FilterReader::Pnpm && without_scope(&name) == self.text
            }
            // npm names such a package after its directory, and pnpm also reads JSON5.
            None => {
                self.text.ends_with(package.file_name())
                    || read(disk, &package.child("package.json5")).is_some_and(|it| it.contains(self.text))
            }
        }
    }

    /// The members by this program's own list, and last the root. `None` unless they are all known.
    fn packages(&self, dir: &ShellPath, disk: &Disk) -> Option<Vec<ShellPath>> {
        let list = |root: &ShellPath| match self.reader {
            FilterReader::Pnpm => pnpm_packages(disk, root),
            FilterReader::Turbo => Manager::Node.workspace(root, disk),
            _ => npm_workspaces(disk, root),
        };
        let (globs, root) = dir.ancestors().find_map(|root| Some((list(&root)?, root)))?;
        if self.reader == FilterReader::Turbo && !is_turbo_2(&root, disk) {
            return None;
        }
        let mut search = Search::new(disk);
        let packages = expand_members(&mut search, root, &globs, disk);
        if search.is_spent() { None } else { Some(packages) }
    }
}

/// Turborepo 1 has other rules for filters, and calls its tasks `pipeline`.
fn is_turbo_2(root: &ShellPath, disk: &Disk) -> bool {
    let config = nearest(&["turbo.json", "turbo.jsonc"], root, disk).and_then(|(_, file)| read(disk, &file));
    config.is_some_and(|text| text.contains("\"tasks\""))
}
