//! What a host's tools do with their input. Hooks and the audit read calls by the same tables.

use std::borrow::Cow;
use std::path::Path;

use super::json::Json;
use crate::api::{Shell, Via};
use crate::base::Dialect;
use crate::base::globs::WILDCARDS;
use crate::base::path_text::join;
use crate::programs::patched_files;
use crate::session::{Action, FileUse};

/// For one call.
const MAX_PATHS: usize = 2000;

pub(crate) struct Tools {
    pub by_name: &'static [(&'static str, Tool)],
    /// What the file tools take off the front of a path, in order.
    pub path_prefixes: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(crate) enum Tool {
    /// It runs `command`.
    Shell,
    /// The same, in the directory in this field if that is given.
    ShellIn(&'static str),
    /// It runs `command` in PowerShell, whatever the host's usual shell.
    PowerShell,
    /// It reads the file in this field.
    Read(&'static str),
    Write(&'static str),
    /// It reads `path` if its `command` is `view`, and otherwise writes it.
    Editor,
    /// It looks under the path in this field, or under each in a list.
    Search(&'static str),
    /// The same, for the glob in `pattern`.
    Glob(&'static str),
    /// It applies the patch in this field, or the one that is its whole input.
    Patch(&'static str),
}

impl Tool {
    pub(super) fn searched_field(self) -> Option<&'static str> {
        if let Self::Search(field) | Self::Glob(field) = self { Some(field) } else { None }
    }
}

impl Tools {
    pub(super) fn get(&self, name: &str) -> Option<Tool> {
        self.by_name.iter().find(|(known, _)| *known == name).map(|(_, tool)| *tool)
    }

    /// The shell of a tool that has one of its own.
    pub(super) fn own_shell(&self, name: &str) -> Option<Shell> {
        if let Tool::PowerShell = self.get(name)? { Some(Shell::Powershell) } else { None }
    }

    /// All the names, as a hook's matcher.
    pub(super) fn matcher(&self) -> String {
        self.by_name.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("|")
    }

    /// What a call does. `None` for a tool that is not ours to follow.
    pub(super) fn action(&self, name: &str, input: Json, home: Option<&Path>) -> Option<Action> {
        let tool = self.get(name)?;
        let [command, path, pattern, is_input, range @ ..] = input.fields([
            "command",
            "path",
            "pattern",
            "is_input",
            "offset",
            "limit",
            "view_range",
            "start_line",
            "end_line",
        ]);
        let file = |path: &str, via| FileUse::new(self.spelling(path, home), via);
        let whole = !range.iter().any(|bound| bound.is_set());
        let path = path.text().unwrap_or(".".into());
        let search = |field, below: &str| {
            let mut dirs: Vec<_> = input.get(field).strings().take(MAX_PATHS).collect();
            if dirs.is_empty() {
                dirs.push(".".into());
            }
            dirs.iter().map(|dir| FileUse { search: true, ..file(&join(dir, below), Via::Read) }).collect()
        };
        Some(Action::Files(match tool {
            // Keystrokes for a running program are not a command.
            Tool::Shell if is_input.is_set() => return None,
            Tool::Shell | Tool::ShellIn(_) | Tool::PowerShell => {
                return Some(Action::Command(command.text()?.into()));
            }
            Tool::Read(field) => vec![FileUse { whole, ..file(&input.get(field).text()?, Via::Read) }],
            Tool::Write(field) => vec![file(&input.get(field).text()?, Via::Write)],
            Tool::Editor if command.text()? == "view" => vec![FileUse { whole, ..file(&path, Via::Read) }],
            Tool::Editor => vec![file(&path, Via::Write)],
            Tool::Search(field) => search(field, ""),
            Tool::Glob(field) => {
                let pattern = pattern.text().unwrap_or_default();
                let literal = pattern.split(WILDCARDS).next().unwrap_or_default();
                search(field, literal.rsplit_once('/').map_or("", |(dir, _)| dir))
            }
            Tool::Patch(field) => {
                let patch = input.text().or_else(|| input.get(field).text())?;
                patched_files(&patch).take(MAX_PATHS).map(|(path, _)| file(path, Via::Write)).collect()
            }
        }))
    }

    /// The directory that a call asks to run in, as it is written.
    pub(super) fn own_dir<'a>(&self, name: &str, input: Json<'a>) -> Option<Cow<'a, str>> {
        let Tool::ShellIn(field) = self.get(name)? else { return None };
        input.get(field).text().filter(|dir| !dir.is_empty())
    }

    /// The same as an absolute path, for a conversation in `dir`.
    pub(super) fn cwd(&self, name: &str, input: Json, dir: &str) -> Option<String> {
        let (own, dialect) = (self.own_dir(name, input)?, Dialect::of(dir));
        Some(dialect.export(&dialect.resolve(&dialect.absolute(dir)?, &own)).into())
    }

    /// A path as the file tools read it.
    fn spelling(&self, path: &str, home: Option<&Path>) -> String {
        let path =
            self.path_prefixes.iter().fold(path, |path, prefix| path.strip_prefix(prefix).unwrap_or(path));
        match (path.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => format!("{}/{rest}", home.display()),
            _ => path.into(),
        }
    }
}
