//! What a host's tools do with their input. Hooks and the audit read calls by the same tables.

use std::path::Path;

use super::json::Json;
use crate::api::Via;
use crate::base::globs::WILDCARDS;
use crate::base::path_text::join;
use crate::programs::patched_files;
use crate::session::{Action, FileUse};

const MAX_PATCHED: usize = 2000;

pub(crate) struct Tools {
    pub by_name: &'static [(&'static str, Tool)],
    /// What the file tools take off the front of a path, in order.
    pub path_prefixes: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub(crate) enum Tool {
    /// It runs `command`.
    Shell,
    /// It reads the file in this field.
    Read(&'static str),
    Write(&'static str),
    /// It reads `path` if its `command` is `view`, and otherwise writes it.
    Editor,
    /// It looks under `path`.
    Search,
    /// It looks under `path` for the glob in `pattern`.
    Glob,
    /// It applies the patch in this field.
    Patch(&'static str),
}

impl Tools {
    pub(super) fn get(&self, name: &str) -> Option<Tool> {
        self.by_name.iter().find(|(known, _)| *known == name).map(|(_, tool)| *tool)
    }

    /// All the names, as a hook's matcher.
    pub(super) fn matcher(&self) -> String {
        self.by_name.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("|")
    }

    /// What a call does. `None` for a tool that is not ours to follow, PowerShell among them.
    pub(super) fn action(&self, name: &str, input: Json, home: Option<&Path>) -> Option<Action> {
        let tool = self.get(name)?;
        let [command, path, pattern, is_input, offset, limit, view_range] =
            input.fields(["command", "path", "pattern", "is_input", "offset", "limit", "view_range"]);
        let file = |path: &str, via| FileUse::new(self.spelling(path, home), via);
        let whole = ![offset, limit, view_range].iter().any(|range| range.is_set());
        let path = path.text().unwrap_or(".".into());
        let one = match tool {
            // Keystrokes for a running program are not a command.
            Tool::Shell if is_input.is_set() => return None,
            Tool::Shell => return Some(Action::Command(command.text()?.into())),
            Tool::Read(field) => FileUse { whole, ..file(&input.get(field).text()?, Via::Read) },
            Tool::Write(field) => file(&input.get(field).text()?, Via::Write),
            Tool::Editor if command.text()? == "view" => FileUse { whole, ..file(&path, Via::Read) },
            Tool::Editor => file(&path, Via::Write),
            Tool::Search => FileUse { search: true, ..file(&path, Via::Read) },
            Tool::Glob => {
                let pattern = pattern.text().unwrap_or_default();
                let literal = pattern.split(WILDCARDS).next().unwrap_or_default();
                let dir = literal.rsplit_once('/').map_or("", |(dir, _)| dir);
                FileUse { search: true, ..file(&join(&path, dir), Via::Read) }
            }
            Tool::Patch(field) => {
                let patch = input.get(field).text()?;
                let files = patched_files(&patch).take(MAX_PATCHED).map(|(path, _)| file(path, Via::Write));
                return Some(Action::Files(files.collect()));
            }
        };
        Some(Action::Files(vec![one]))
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
