//! Workspace members by name, from each build system's own files.

mod bazel;
mod filters;
mod gradle;
mod manifest;
mod maven;
mod nearby;
mod packages;
mod projects;
mod search;

use serde::de::DeserializeOwned;

use crate::base::{Disk, ShellPath, limits};
pub(crate) use filters::{Filter, FilterReader};
pub(super) use manifest::read_package;
pub(super) use nearby::outermost_below;
pub(crate) use nearby::packages_named;
pub(super) use packages::Manager;

/// A workspace member, chosen by name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Member<'a> {
    pub selector: &'a str,
    /// The index in `argv` of the word that holds it.
    pub arg: usize,
    /// The program whose rules judge it, where it is certain to be a filter that starts from the program's directory.
    pub read_by: Option<FilterReader>,
    pub(super) system: System,
}

/// Whose files describe the workspace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Packages(Manager),
    Nx,
    Moon,
    Rush,
    /// Buck too.
    Bazel,
    Gradle,
    Maven,
    Mix,
}

impl Member<'_> {
    /// The directories that it selects for a program that runs in `dir`.
    pub fn locate(&self, dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
        let selector = self.selector;
        let mut dirs: Vec<_> = match self.system {
            System::Packages(manager) => return manager.select(selector, dir, disk),
            System::Nx => projects::of_nx(selector, dir, disk),
            System::Moon => projects::of_moon(selector, dir, disk).into_iter().collect(),
            System::Rush => projects::of_rush(selector, dir, disk).into_iter().collect(),
            System::Bazel => bazel::packages(selector, dir, disk),
            System::Gradle => gradle::project(selector, dir, disk).into_iter().collect(),
            System::Maven => maven::modules(selector, dir, disk),
            System::Mix => vec![disk.dialect.resolve(&dir.child("apps"), selector)],
        };
        dirs.retain(|dir| disk.is_dir(dir));
        dirs
    }

    /// Whether it chooses the JavaScript packages that a script runs in.
    pub fn selects_packages(&self) -> bool {
        self.system == System::Packages(Manager::Node) && !self.selector.starts_with('!')
    }

    /// What it selects without its `!`, if it has one.
    pub fn leaves_out(&self, dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
        self.selector
            .strip_prefix('!')
            .map_or_else(Vec::new, |selector| Self { selector, ..*self }.locate(dir, disk))
    }
}

/// The JavaScript packages of the workspace around `dir`, without its root.
pub(crate) fn all_packages(dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
    let mut members = Manager::Node.members(dir, disk);
    members.pop();
    members
}

/// Whether a `package.json` above lists `dir` among its workspaces. npm reads no other list.
pub(super) fn is_npm_member(dir: &ShellPath, disk: &Disk) -> bool {
    let root = dir.ancestors().skip(1).find(|root| manifest::npm_workspaces(disk, root).is_some());
    root.is_some_and(|root| Manager::Node.members(&root, disk).contains(dir))
}

/// The nearest directory from `dir` upwards that has one of these files, and that file.
pub(super) fn nearest(names: &[&str], dir: &ShellPath, disk: &Disk) -> Option<(ShellPath, ShellPath)> {
    let file_in = |dir: &ShellPath| names.iter().map(|name| dir.child(name)).find(|file| disk.is_file(file));
    dir.ancestors().find_map(|dir| file_in(&dir).map(|file| (dir, file)))
}

pub(super) fn read(disk: &Disk, file: &ShellPath) -> Option<String> {
    disk.text(file, limits::FILE_BYTES)
}

/// Parses to a JSON value first, because the YAML parser is large and would be compiled for each type.
fn read_yaml<T: DeserializeOwned>(disk: &Disk, file: &ShellPath) -> Option<T> {
    serde_json::from_value(serde_saphyr::from_str(&read(disk, file)?).ok()?).ok()
}

/// `web` for `@co/web`.
fn without_scope(name: &str) -> &str {
    name.split_once('/').map_or(name, |(_, bare)| bare)
}
