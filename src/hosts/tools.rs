//! What each host's tools do with their input.

use std::borrow::Cow;

use super::Host;
use super::json::Arguments;
use crate::Via;
use crate::programs::patched_files;

const MAX_PATCHED: usize = 2000;

pub(super) struct Tool {
    pub name: &'static str,
    kind: Kind,
}

enum Kind {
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

/// A tool call, whatever the host.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Action {
    Shell(String),
    /// A file tool. It never moves the shell.
    Files(Vec<FileUse>),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct FileUse {
    pub path: String,
    pub via: Via,
    /// The tool shows the file from its first line to its last.
    pub whole: bool,
}

const fn tool(name: &'static str, kind: Kind) -> Tool {
    Tool { name, kind }
}

const PI: &[Tool] = &[
    tool("bash", Kind::Shell),
    tool("read", Kind::Read("path")),
    tool("edit", Kind::Write("path")),
    tool("write", Kind::Write("path")),
    tool("grep", Kind::Search),
    tool("ls", Kind::Search),
    tool("find", Kind::Glob),
];
const CODEX: &[Tool] = &[tool("Bash", Kind::Shell), tool("apply_patch", Kind::Patch("command"))];
const OPENHANDS: &[Tool] = &[
    tool("terminal", Kind::Shell),
    tool("file_editor", Kind::Editor),
    tool("apply_patch", Kind::Patch("patch")),
    tool("grep", Kind::Search),
    tool("glob", Kind::Glob),
];
const CLAUDE: &[Tool] = &[
    tool("Bash", Kind::Shell),
    tool("Read", Kind::Read("file_path")),
    tool("Edit", Kind::Write("file_path")),
    tool("MultiEdit", Kind::Write("file_path")),
    tool("Write", Kind::Write("file_path")),
    tool("NotebookEdit", Kind::Write("notebook_path")),
    tool("Grep", Kind::Search),
    tool("Glob", Kind::Glob),
];

impl Host {
    pub(super) fn tools(self) -> &'static [Tool] {
        match self {
            Self::Pi => PI,
            Self::Codex => CODEX,
            Self::Openhands => OPENHANDS,
            Self::Claude => CLAUDE,
        }
    }

    /// What a call does. `None` for a tool that is not ours to follow, PowerShell among them.
    pub(super) fn action(self, tool: &str, input: &Arguments) -> Option<Action> {
        let ranged = ["offset", "limit", "view_range"].iter().any(|field| input.has(field));
        let file = |path: &str, via, whole| FileUse { path: self.spelling(path).into_owned(), via, whole };
        let under = || input.text("path").unwrap_or_else(|| ".".into());
        let one = match self.tools().iter().find(|known| known.name == tool)?.kind {
            // Keystrokes for a running program are not a command.
            Kind::Shell if input.has("is_input") => return None,
            Kind::Shell => return Some(Action::Shell(input.text("command")?)),
            Kind::Read(field) => file(&input.text(field)?, Via::Read, !ranged),
            Kind::Write(field) => file(&input.text(field)?, Via::Write, false),
            Kind::Editor if input.text("command")? == "view" => file(&under(), Via::Read, !ranged),
            Kind::Editor => file(&under(), Via::Write, false),
            Kind::Search => file(&under(), Via::Read, false),
            Kind::Glob => {
                let pattern = input.text("pattern").unwrap_or_default();
                let literal = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
                let dir = literal.rsplit_once('/').map_or("", |(dir, _)| dir);
                file(&crate::path::join(&under(), dir), Via::Read, false)
            }
            Kind::Patch(field) => {
                let patch = input.text(field)?;
                let files =
                    patched_files(&patch).take(MAX_PATCHED).map(|(path, _)| file(path, Via::Write, false));
                return Some(Action::Files(files.collect()));
            }
        };
        Some(Action::Files(vec![one]))
    }

    /// A path as the host's file tools read it.
    fn spelling(self, path: &str) -> Cow<'_, str> {
        let mut path = path;
        if self == Self::Pi {
            path = path.strip_prefix('@').unwrap_or(path);
            path = path.strip_prefix("file://").unwrap_or(path);
        }
        match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => format!("{}/{rest}", home.display()).into(),
            _ => path.into(),
        }
    }
}
