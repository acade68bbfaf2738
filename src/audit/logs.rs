//! Where logs are, and which of them are a project's.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::formats::Record;
use super::lines::{Line, Lines};
use crate::context::Checkout;
use crate::path::{Dialect, below};

/// Deeper than any host nests its logs.
const MAX_DEPTH: usize = 8;
/// A log names its directory within this many records.
const MAX_PREAMBLE: usize = 200;
const STATE: &str = "base_state.json";

/// One file, or the files of an OpenHands conversation in order.
pub(crate) struct Log {
    pub path: PathBuf,
    pub(super) files: Vec<PathBuf>,
}

impl Log {
    /// The log at `path`, or those below it.
    pub fn at(path: &Path) -> io::Result<Vec<Self>> {
        if path != "-" && fs::metadata(path)?.is_dir() {
            let mut logs = Vec::new();
            fs::read_dir(path)?;
            search(conversation_of(path).unwrap_or(path), MAX_DEPTH, &mut logs);
            return Ok(logs);
        }
        Ok(vec![conversation_of(path).map_or_else(|| Self::file(path), Self::conversation)])
    }

    /// The logs, in the hosts' usual places, of conversations that started in `root` or a worktree of it.
    pub fn of_project(root: &str) -> Vec<Self> {
        let mut logs = Vec::new();
        for place in usual_places(root) {
            search(&place, MAX_DEPTH, &mut logs);
        }
        let dialect = Dialect::of(root);
        let real = fs::canonicalize(root).ok();
        let repository = real.as_deref().and_then(Checkout::of).map(|checkout| checkout.common);
        let is_ours = |start: String| {
            let spelled = dialect.absolute(&start).zip(dialect.absolute(root));
            spelled.is_some_and(|(start, root)| below(&start, &root).is_some())
                || fs::canonicalize(&start).is_ok_and(|start| {
                    real.as_ref().is_some_and(|root| start.starts_with(root))
                        || repository.is_some() && Checkout::of(&start).map(|it| it.common) == repository
                })
        };
        logs.retain(|log| log.start().is_some_and(is_ours));
        logs
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().filter_map(|file| fs::metadata(file).ok()).map(|metadata| metadata.len()).sum()
    }

    fn file(path: &Path) -> Self {
        Self { path: path.to_owned(), files: vec![path.to_owned()] }
    }

    fn conversation(dir: &Path) -> Self {
        let mut events = children(&dir.join("events"));
        events.retain(|event| is_event(event) && event.is_file());
        // The numbers are padded to five digits, so a longer name is a later one.
        events.sort_by_key(|event| event.as_os_str().len());
        let state = Some(dir.join(STATE)).filter(|state| state.is_file());
        Self { path: dir.to_owned(), files: state.into_iter().chain(events).collect() }
    }

    fn start(&self) -> Option<String> {
        let mut lines = Lines::new(open(self.files.first()?).ok()?);
        for _ in 0..MAX_PREAMBLE {
            if let Line::Text(line) = lines.next(&mut |_| {}).ok()??
                && let Some(cwd) = Record::parse(line).and_then(|record| record.cwd())
            {
                return Some(cwd.into_owned());
            }
        }
        None
    }
}

pub(super) fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    Ok(if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::with_capacity(64 << 10, File::open(path)?))
    })
}

fn usual_places(root: &str) -> Vec<PathBuf> {
    let home = |variable: &str, default: &str| {
        let set = std::env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from);
        set.or_else(|| Some(std::env::home_dir()?.join(default)))
    };
    let places = [
        (home("PI_CODING_AGENT_DIR", ".pi/agent"), "sessions"),
        (home("CODEX_HOME", ".codex"), "sessions"),
        (home("CODEX_HOME", ".codex"), "archived_sessions"),
        (home("CLAUDE_CONFIG_DIR", ".claude"), "projects"),
        (home("OPENHANDS_PERSISTENCE_DIR", ".openhands"), "conversations"),
        (Some(root.into()), "workspace/conversations"),
    ];
    places.into_iter().filter_map(|(dir, logs)| Some(dir?.join(logs))).collect()
}

/// Adds the logs in `dir`. Links to directories are not followed, so it cannot loop.
fn search(dir: &Path, depth: usize, logs: &mut Vec<Log>) {
    if dir.join(STATE).is_file() || children(&dir.join("events")).iter().any(|event| is_event(event)) {
        return logs.push(Log::conversation(dir));
    }
    for child in children(dir) {
        if child.extension() == Some(OsStr::new("jsonl")) && child.is_file() {
            logs.push(Log::file(&child));
        } else if depth > 0 && fs::symlink_metadata(&child).is_ok_and(|metadata| metadata.is_dir()) {
            search(&child, depth - 1, logs);
        }
    }
}

fn children(dir: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    children.sort();
    children
}

fn is_event(path: &Path) -> bool {
    path.file_name()
        .and_then(OsStr::to_str)
        .is_some_and(|name| name.starts_with("event-") && name.ends_with(".json"))
}

/// The OpenHands conversation of which `path` is the state, the events or one event.
fn conversation_of(path: &Path) -> Option<&Path> {
    let part = if is_event(path) { path.parent()? } else { path };
    part.parent()
        .filter(|dir| (part.ends_with("events") || part.ends_with(STATE)) && dir.join("events").is_dir())
}
