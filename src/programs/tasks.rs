//! Scripts, targets and recipes, each looked for as its own program looks for it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::members::{all_packages, nearest, outermost_below, read, read_package};
use super::{justfile, launch, makefile};
use crate::base::{Disk, ShellPath};

pub(super) const JUSTFILES: [&str; 7] =
    ["justfile", "Justfile", ".justfile", ".Justfile", "JustFile", ".JUSTFILE", "JUSTFILE"];
/// A directory with more names than this is assumed to hold the one that is looked for.
const MAX_NAMES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Runner {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    /// With `--run`.
    Node,
    Make,
    Just,
    /// Cargo and Go have no tasks by name. They only need their manifest.
    Cargo,
    Go,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Task<'a> {
    pub runner: Runner,
    /// `None` needs only the manifest, as make's first target and `cargo test` do.
    pub name: Option<&'a str>,
}

/// A script or a recipe that is run, wherever it is found.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TaskRun<'a> {
    pub runner: Runner,
    pub name: &'a str,
    pub place: TaskPlace,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TaskPlace {
    /// In the packages that a filter selects, or else where its runner is.
    Here,
    /// In the packages that a filter selects, or else in every package that has it.
    Everywhere,
    /// In the packages that a filter selects, or else somewhere unknown.
    Unknown,
}

/// A script or a recipe that is run, with the directory that it is looked for from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PlacedTask {
    pub dir: ShellPath,
    pub runner: Runner,
    pub name: String,
}

/// What a task gives to a shell, and where that starts.
pub(crate) struct TaskText {
    pub dir: ShellPath,
    pub script: String,
}

/// What one directory's manifest says of a task.
#[derive(PartialEq, Eq)]
pub(super) enum Verdict {
    NoManifest,
    Has,
    Lacks,
    /// It takes tasks from elsewhere, or cannot be read.
    Unsure,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PackageJson {
    scripts: BTreeMap<String, Value>,
    dependencies: BTreeMap<String, Value>,
    dev_dependencies: BTreeMap<String, Value>,
}

impl Runner {
    /// The runner that takes its tasks as operands under this name.
    pub fn named(program: &str) -> Option<Self> {
        Some(match program {
            "npm" => Self::Npm,
            "pnpm" => Self::Pnpm,
            "yarn" => Self::Yarn,
            "bun" => Self::Bun,
            "make" | "gmake" => Self::Make,
            "just" => Self::Just,
            _ => return None,
        })
    }

    /// Its word for a task.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Make => "target",
            Self::Just => "recipe",
            _ => "script",
        }
    }

    /// The usual name of the file that it needs.
    pub fn manifest(self) -> &'static str {
        if self == Self::Make { "makefile" } else { self.manifests()[0] }
    }

    /// Whether a variable of the environment can change where it finds tasks.
    pub fn heeds(self, variable: &str) -> bool {
        match self {
            Self::Make => ["MAKEFILES", "MAKEFLAGS", "GNUMAKEFLAGS", "VPATH"].contains(&variable),
            Self::Just => variable.starts_with("JUST_"),
            Self::Go => ["GO111MODULE", "GOENV", "GOFLAGS", "GOWORK"].contains(&variable),
            Self::Cargo | Self::Node => false,
            _ => variable.to_ascii_lowercase().contains("npm_config_"),
        }
    }

    pub fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &JUSTFILES,
            Self::Pnpm => &["package.json", "package.json5", "package.yaml"],
            Self::Cargo => &["Cargo.toml"],
            Self::Go => &["go.mod", "go.work"],
            _ => &["package.json"],
        }
    }

    pub(super) fn manifest_in(self, disk: &Disk, dir: &ShellPath) -> Option<ShellPath> {
        self.manifests().iter().map(|name| dir.child(name)).find(|file| disk.has(file))
    }
}

impl PlacedTask {
    pub fn text(&self, disk: &Disk) -> Option<TaskText> {
        match self.runner {
            Runner::Make | Runner::Cargo | Runner::Go => None,
            Runner::Just => justfile::recipe(&self.name, &self.dir, disk),
            _ => {
                let (dir, package) = PackageJson::around(self.runner, &self.dir, disk)?;
                let text_of = |prefix: &str| package.scripts.get(&format!("{prefix}{}", self.name))?.as_str();
                // A package manager also runs `preNAME` and `postNAME`, each in a shell of its own.
                let hook = |prefix| if self.runner == Runner::Node { None } else { text_of(prefix) };
                let texts = [hook("pre"), Some(text_of("")?), hook("post")];
                let script = texts.into_iter().flatten().map(|text| format!("( {text}\n:)\n")).collect();
                Some(TaskText { dir, script })
            }
        }
    }
}

impl Task<'_> {
    /// Whether its program is certain not to find it from `dir`.
    pub fn is_missing(&self, disk: &Disk, dir: &ShellPath) -> bool {
        // A program looks upwards from the real place of its directory. Make looks only there.
        let Some(dir) = disk.real(dir).map(|real| real.to_shell_path()) else { return false };
        let levels = if self.runner == Runner::Make { 1 } else { usize::MAX };
        let mut verdicts = dir.ancestors().take(levels).map(|dir| self.verdict(disk, &dir));
        let nearest = verdicts.find(|verdict| *verdict != Verdict::NoManifest);
        matches!(nearest, None | Some(Verdict::Lacks))
            && !self.is_something_else(disk, &dir)
            && !(matches!(self.runner, Runner::Npm | Runner::Pnpm) && is_steered_by_npmrc(disk, &dir))
    }

    /// Whether the manifest in `dir` itself has it.
    pub fn is_in(&self, disk: &Disk, dir: &ShellPath) -> bool {
        self.verdict(disk, dir) == Verdict::Has
    }

    /// The directories below `top` that have it, as far as a bounded look finds them.
    pub fn owners_below(&self, disk: &Disk, top: &ShellPath) -> Vec<ShellPath> {
        let is_script = self.runner.manifest() == "package.json";
        let mut members = if is_script { all_packages(top, disk) } else { Vec::new() };
        members.retain(|member| member.is_in(top) && self.is_in(disk, member));
        if members.is_empty() { outermost_below(top, disk, |dir| self.is_in(disk, dir)) } else { members }
    }

    fn verdict(&self, disk: &Disk, dir: &ShellPath) -> Verdict {
        let Some(file) = self.runner.manifest_in(disk, dir) else { return Verdict::NoManifest };
        let Some(name) = self.name else { return Verdict::Has };
        if self.runner == Runner::Just {
            return justfile::verdict(disk, &file, name);
        }
        if self.runner == Runner::Make {
            return read(disk, &file).map_or(Verdict::Unsure, |text| makefile::verdict(&text, name));
        }
        match read_package::<PackageJson>(disk, dir) {
            Some(package) if package.scripts.contains_key(name) => Verdict::Has,
            Some(_) => Verdict::Lacks,
            None => Verdict::Unsure,
        }
    }

    /// Whether the program has another use for the name: a command, a package's binary, or a file to run or to build.
    fn is_something_else(&self, disk: &Disk, dir: &ShellPath) -> bool {
        let Some(name) = self.name else { return false };
        let is_above = |path: &str| dir.ancestors().any(|dir| disk.has(&disk.dialect.resolve(&dir, path)));
        // With Yarn's Plug'n'Play, no directory lists the binaries.
        let is_binary = || {
            is_above(&format!("node_modules/.bin/{name}"))
                || depends_on(self.runner, disk, dir, name)
                || is_above(".pnp.cjs") && has_dependencies(self.runner, disk, dir)
        };
        match self.runner {
            Runner::Just => name.contains(['/', ':']),
            Runner::Make => has_namesake(disk, dir, name),
            Runner::Node | Runner::Cargo | Runner::Go => false,
            // These have a default, or stand for other scripts.
            _ if matches!(name, "env" | "restart" | "install") => true,
            _ if name == "start" && is_above("server.js") => true,
            Runner::Npm => false,
            Runner::Pnpm => is_binary(),
            // From version 2, a script with a colon is found in any workspace.
            Runner::Yarn => is_binary() || name.contains(':') && !launch::is_yarn_1(dir, disk),
            Runner::Bun => is_binary() || has_namesake(disk, dir, name),
        }
    }
}

impl PackageJson {
    /// The nearest one that `runner` would read, with its directory.
    fn around(runner: Runner, dir: &ShellPath, disk: &Disk) -> Option<(ShellPath, Self)> {
        let (dir, _) = nearest(runner.manifests(), dir, disk)?;
        let package = read_package(disk, &dir)?;
        Some((dir, package))
    }
}

/// Whether the package asks for one of this name, which may not be installed yet.
fn depends_on(runner: Runner, disk: &Disk, dir: &ShellPath, name: &str) -> bool {
    PackageJson::around(runner, dir, disk).is_some_and(|(_, package)| {
        let mut names = package.dependencies.keys().chain(package.dev_dependencies.keys());
        names.any(|own| own.rsplit('/').next() == Some(name))
    })
}

/// Whether an `.npmrc` sends scripts to other packages, or lets them be missing.
fn is_steered_by_npmrc(disk: &Disk, dir: &ShellPath) -> bool {
    let steers = |line: &str| {
        let key = line.split(['=', '[']).next().unwrap_or_default().trim();
        ["workspace", "workspaces", "filter", "recursive", "if-present"].contains(&key)
    };
    dir.ancestors().filter_map(|dir| read(disk, &dir.child(".npmrc"))).any(|text| text.lines().any(steers))
}

fn has_dependencies(runner: Runner, disk: &Disk, dir: &ShellPath) -> bool {
    PackageJson::around(runner, dir, disk)
        .is_none_or(|(_, it)| !it.dependencies.is_empty() || !it.dev_dependencies.is_empty())
}

/// Whether anything may have this name but for its extension, as `app.c` has for `app` and `app.o`.
fn has_namesake(disk: &Disk, dir: &ShellPath, name: &str) -> bool {
    let path = disk.dialect.resolve(dir, name);
    let stem = path.file_name().split('.').next();
    let mut names = disk.list(&path.parent()).into_iter().flatten().flatten().enumerate();
    names.any(|(index, other)| index >= MAX_NAMES || other.split('.').next() == stem)
}

/// What stands before the colon of a rule.
pub(super) fn heading(line: &str) -> Option<&str> {
    line.split_once(':')
        .filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='))
        .map(|(head, _)| head)
}

/// `text` with each line that ends in a backslash joined to the next.
pub(super) fn join_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace("\\\n", " ")
}
