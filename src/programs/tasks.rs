//! Scripts, targets and recipes, each looked for as its own program looks for it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::justfile;
use super::members::{nearest, read};
use crate::base::{Disk, ShellPath, limits};

pub(super) const JUSTFILES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Runner {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Make,
    Just,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Task<'a> {
    pub runner: Runner,
    /// `None` is make's first target.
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
    /// In those, or else in every package that has it.
    Everywhere,
    /// In those, or else somewhere unknown.
    Unknown,
}

/// The same, with the directory that it is looked for from.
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
enum Verdict {
    NoManifest,
    Has,
    Lacks,
    /// It takes tasks from elsewhere, or cannot be read.
    Unsure,
}

#[derive(Deserialize)]
struct PackageJson {
    #[serde(default)]
    scripts: BTreeMap<String, Value>,
}

impl Runner {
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

    fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
            Self::Just => &JUSTFILES,
            _ => &["package.json"],
        }
    }
}

impl PlacedTask {
    pub fn text(&self, disk: &Disk) -> Option<TaskText> {
        match self.runner {
            Runner::Make => None,
            Runner::Just => justfile::recipe(&self.name, &self.dir, disk),
            _ => {
                let (dir, file) = nearest(self.runner.manifests(), &self.dir, disk)?;
                let package: PackageJson = serde_json::from_str(&read(disk, &file)?).ok()?;
                Some(TaskText { dir, script: package.scripts.get(&self.name)?.as_str()?.into() })
            }
        }
    }
}

impl Task<'_> {
    /// The directory, no higher than `top`, that has this task, if it is certain not to be found from `dir`.
    pub fn home_above(&self, disk: &Disk, dir: &ShellPath, top: &ShellPath) -> Option<ShellPath> {
        let mut verdicts =
            dir.ancestors().take_while(|dir| dir.is_in(top)).map(|dir| (self.verdict(disk, &dir), dir));
        // Make looks only where it runs. The others go up to the nearest manifest.
        let (own, _) =
            verdicts.find(|(verdict, _)| self.runner == Runner::Make || *verdict != Verdict::NoManifest)?;
        if matches!(own, Verdict::Has | Verdict::Unsure) || self.is_something_else(disk, dir) {
            return None;
        }
        verdicts.find(|(verdict, _)| *verdict == Verdict::Has).map(|(_, dir)| dir)
    }

    fn verdict(&self, disk: &Disk, dir: &ShellPath) -> Verdict {
        let mut files = self.runner.manifests().iter().map(|name| dir.child(name));
        let Some(file) = files.find(|file| disk.has(file)) else { return Verdict::NoManifest };
        let Some(name) = self.name else { return Verdict::Has };
        let Some(text) = disk.text(&file, limits::FILE_BYTES) else { return Verdict::Unsure };
        match self.runner {
            Runner::Make => in_makefile(&text, name),
            Runner::Just => in_justfile(&text, name),
            _ => match serde_json::from_str::<PackageJson>(&text) {
                Ok(package) if package.scripts.contains_key(name) => Verdict::Has,
                Ok(_) => Verdict::Lacks,
                Err(_) => Verdict::Unsure,
            },
        }
    }

    /// Whether the program has another use for the name: a package's binary, or a file to run or to build.
    fn is_something_else(&self, disk: &Disk, dir: &ShellPath) -> bool {
        let Some(name) = self.name else { return false };
        let has_file = |endings: &[&str]| {
            endings.iter().any(|ending| disk.is_file(&disk.dialect.resolve(dir, &format!("{name}{ending}"))))
        };
        let is_above = |path: &str| dir.ancestors().any(|dir| disk.has(&disk.dialect.resolve(&dir, path)));
        let is_binary = || is_above(&format!("node_modules/.bin/{name}"));
        match self.runner {
            Runner::Npm => false,
            Runner::Pnpm => is_binary(),
            // From version 2, a script with a colon is found in any workspace.
            Runner::Yarn => is_binary() || (name.contains(':') && is_above(".yarnrc.yml")),
            Runner::Bun => {
                is_binary() || has_file(&["", ".ts", ".tsx", ".js", ".mjs", "/index.ts", "/index.js"])
            }
            Runner::Make => has_file(&["", ".c", ".cc", ".cpp", ".sh"]),
            Runner::Just => name.contains(['/', ':']),
        }
    }
}

/// The lines that are neither a recipe's commands nor comments.
fn top_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().filter(|line| !line.starts_with(['\t', '#']))
}

/// What stands before the colon of a rule.
pub(super) fn heading(line: &str) -> Option<&str> {
    line.split_once(':')
        .filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='))
        .map(|(head, _)| head)
}

fn in_makefile(text: &str, name: &str) -> Verdict {
    let mut targets = top_lines(text)
        .filter_map(heading)
        .filter(|head| !head.contains('='))
        .flat_map(str::split_whitespace);
    let is_open = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        ["include", "-include", "sinclude"].contains(&first) || first.starts_with("$(")
    };
    // A rule such as `%.o:` or `test-%:` is for other names.
    let may_match = |target: &str| {
        let fits = |(start, end): (&str, &str)| name.starts_with(start) && name.ends_with(end);
        target == ".DEFAULT" || target.contains('$') || target.split_once('%').is_some_and(fits)
    };
    if targets.clone().any(|target| target == name) {
        Verdict::Has
    } else if targets.any(may_match) || top_lines(text).any(is_open) {
        Verdict::Unsure
    } else {
        Verdict::Lacks
    }
}

fn in_justfile(text: &str, name: &str) -> Verdict {
    let mut verdict = Verdict::Lacks;
    for line in top_lines(text).filter(|line| !line.starts_with(' ')) {
        let mut words = line.trim_start_matches('@').split([' ', ':']).filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some(recipe), _) if recipe == name && heading(line).is_some() => return Verdict::Has,
            (Some("alias"), Some(alias)) if alias == name => return Verdict::Has,
            (Some("import" | "import?" | "mod" | "mod?"), _) | (Some("set"), Some("fallback")) => {
                verdict = Verdict::Unsure
            }
            _ => {}
        }
    }
    verdict
}
