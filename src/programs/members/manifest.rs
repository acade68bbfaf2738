//! What each manager's manifests say. One that cannot be parsed says nothing.

use std::path::Path;

use serde::Deserialize;
use toml::{Table, Value};

use super::{Manager, Manifests};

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
    pub(super) fn workspace(self, dir: &Path, disk: &dyn Manifests) -> Option<Vec<String>> {
        if self == Self::Node {
            let listed = read(disk, dir, "pnpm-workspace.yaml").map(|yaml| pnpm_packages(&yaml));
            return listed.filter(|globs| !globs.is_empty()).or_else(|| {
                let (Workspaces::List(globs) | Workspaces::Object { packages: globs }) =
                    package_json(disk, dir)?.workspaces?;
                Some(globs)
            });
        }
        let manifest = self.toml(disk, dir)?;
        let workspace = match self {
            Self::Uv => manifest.get("tool")?.get("uv")?.get("workspace")?,
            _ => manifest.get("workspace")?,
        };
        let strings = |key| {
            workspace.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
        };
        // Cargo makes a member of every path dependency.
        let dependencies = [workspace.get("dependencies"), manifest.get("dependencies")];
        let paths = dependencies.into_iter().flatten().filter_map(Value::as_table).flat_map(Table::values);
        let included =
            strings("members").chain(paths.filter_map(|dependency| dependency.get("path")?.as_str()));
        Some(included.map(str::to_owned).chain(strings("exclude").map(|glob| format!("!{glob}"))).collect())
    }

    pub(super) fn package_name(self, dir: &Path, disk: &dyn Manifests) -> Option<String> {
        let section = match self {
            Self::Node => return package_json(disk, dir)?.name,
            Self::Cargo => "package",
            Self::Uv => "project",
        };
        Some(self.toml(disk, dir)?.get(section)?.get("name")?.as_str()?.to_owned())
    }

    pub(super) fn is_package(self, dir: &Path, disk: &dyn Manifests) -> bool {
        read(disk, dir, self.manifest()).is_some()
    }

    fn manifest(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Cargo => "Cargo.toml",
            Self::Uv => "pyproject.toml",
        }
    }

    fn toml(self, disk: &dyn Manifests, dir: &Path) -> Option<Table> {
        toml::from_str(&read(disk, dir, self.manifest())?).ok()
    }
}

fn read(disk: &dyn Manifests, dir: &Path, name: &str) -> Option<String> {
    Some(disk.read(&dir.join(name))?.trim_start_matches('\u{feff}').to_owned())
}

fn package_json(disk: &dyn Manifests, dir: &Path) -> Option<PackageJson> {
    serde_json::from_str(&read(disk, dir, Manager::Node.manifest())?).ok()
}

/// The list under `packages:`, in block or flow style. The rest of the YAML does not matter.
fn pnpm_packages(yaml: &str) -> Vec<String> {
    let uncommented = yaml.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
    let is_key =
        |line: &str| line.split_once(':').is_some_and(|(key, _)| key.trim_matches(['"', '\'']) == "packages");
    let mut lines = uncommented.skip_while(|line| !is_key(line));
    let inline = lines.next().and_then(|line| Some(line.split_once(':')?.1));
    let nested = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']']));
    let items = inline.into_iter().chain(nested).flat_map(|line| line.split(','));
    items
        .map(|item| item.trim().trim_start_matches("- ").trim_matches([' ', '[', ']', '"', '\'']))
        .filter(|glob| !glob.is_empty())
        .map(str::to_owned)
        .collect()
}
