//! What each manager's manifests say. One that cannot be parsed says nothing.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{Manager, read, read_yaml};
use crate::base::{Disk, ShellPath};

/// pnpm reads this where there is no `package.json`.
const PACKAGE_YAML: &str = "package.yaml";

#[derive(Deserialize)]
struct PnpmWorkspace {
    packages: Vec<String>,
}

#[derive(Deserialize)]
struct PackageJson {
    name: Option<String>,
    workspaces: Option<Workspaces>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Workspaces {
    List(Vec<String>),
    Object { packages: Vec<String> },
}

impl Manager {
    /// The members' globs, if `dir` is a workspace's root. A leading `!` excludes.
    pub(super) fn workspace(self, dir: &ShellPath, disk: &Disk) -> Option<Vec<String>> {
        if self == Self::Node {
            return pnpm_packages(disk, dir)
                .filter(|globs| !globs.is_empty())
                .or_else(|| npm_workspaces(disk, dir));
        }
        let manifest = self.toml(disk, dir)?;
        let workspace = match self {
            Self::Uv => manifest.get("tool")?.get("uv")?.get("workspace")?,
            _ => manifest.get("workspace")?,
        };
        let strings = |key| {
            workspace.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
        };
        let excluded = strings("exclude").map(|glob| format!("!{glob}"));
        Some(strings("members").map(str::to_owned).chain(excluded).collect())
    }

    pub(super) fn package_name(self, dir: &ShellPath, disk: &Disk) -> Option<String> {
        let section = match self {
            Self::Node => return read_package::<PackageJson>(disk, dir)?.name,
            Self::Cargo => "package",
            Self::Uv => "project",
        };
        Some(self.toml(disk, dir)?.get(section)?.get("name")?.as_str()?.to_owned())
    }

    pub(super) fn is_package(self, dir: &ShellPath, disk: &Disk) -> bool {
        disk.is_file(&dir.child(self.manifest()))
            || (self == Self::Node && disk.is_file(&dir.child(PACKAGE_YAML)))
    }

    fn manifest(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Cargo => "Cargo.toml",
            Self::Uv => "pyproject.toml",
        }
    }

    fn toml(self, disk: &Disk, dir: &ShellPath) -> Option<Table> {
        toml::from_str(&read(disk, &dir.child(self.manifest()))?).ok()
    }
}

/// The directories of a crate's path dependencies, of every kind and for every target.
pub(super) fn path_dependencies(dir: &ShellPath, disk: &Disk) -> Vec<ShellPath> {
    let Some(manifest) = Manager::Cargo.toml(disk, dir) else { return Vec::new() };
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let sections = targets.chain(manifest.get("workspace")).filter_map(Value::as_table).chain([&manifest]);
    let lists = sections.flatten().filter(|(key, _)| key.ends_with("dependencies"));
    let dependencies = lists.filter_map(|(_, list)| list.as_table()).flat_map(Table::values);
    dependencies.filter_map(|it| Some(disk.dialect.resolve(dir, it.get("path")?.as_str()?))).collect()
}

pub(super) fn npm_workspaces(disk: &Disk, dir: &ShellPath) -> Option<Vec<String>> {
    let (Workspaces::List(globs) | Workspaces::Object { packages: globs }) =
        read_package::<PackageJson>(disk, dir)?.workspaces?;
    Some(globs)
}

pub(super) fn pnpm_packages(disk: &Disk, dir: &ShellPath) -> Option<Vec<String>> {
    Some(read_yaml::<PnpmWorkspace>(disk, &dir.child("pnpm-workspace.yaml"))?.packages)
}

/// The manifest of the JavaScript package in `dir`.
pub(in crate::programs) fn read_package<T: DeserializeOwned>(disk: &Disk, dir: &ShellPath) -> Option<T> {
    match read(disk, &dir.child(Manager::Node.manifest())) {
        Some(text) => serde_json::from_str(&text).ok(),
        None => read_yaml(disk, &dir.child(PACKAGE_YAML)),
    }
}
