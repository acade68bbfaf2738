//! What is particular to Codex.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::conversation::dirs_down_to;
use super::history::History;
use super::profile::shell_in;
use crate::Shell;
use crate::context::Project;
use crate::path::Dialect;

/// Codex cuts the files that it loads at the start to this many bytes in all.
const START_BYTES: u64 = 32 << 10;
/// Before this version, a hook is not told of a command's `workdir`.
const WORKDIR_SINCE: [u32; 2] = [0, 166];
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_FORKS: u32 = 4;

/// Codex runs the user's login shell, and PowerShell on Windows.
pub(super) fn shell(cwd: &str) -> Shell {
    if Dialect::of(cwd).is_windows() {
        return Shell::Powershell;
    }
    shell_in("SHELL").unwrap_or(if cfg!(target_os = "macos") { Shell::Zsh } else { Shell::Bash })
}

/// The files that Codex loads whole when it starts in `dir`.
pub(super) fn loaded_at_start(project: &Project, dir: &str) -> Vec<String> {
    let dialect = Dialect::of(dir);
    let first_in = |dir: String| {
        ["AGENTS.override.md", "AGENTS.md"].iter().find_map(|name| {
            let path = format!("{dir}/{name}");
            Some((dialect.native(&path).metadata().ok()?.len(), path))
        })
    };
    let mut total = 0;
    let files = dirs_down_to(project, dir).into_iter().filter_map(first_in);
    let whole = files.take_while(|(bytes, _)| {
        total += bytes;
        total <= START_BYTES
    });
    whole.map(|(_, path)| path).collect()
}

/// Whether the Codex that began this transcript hides from hooks where a command starts.
pub(super) fn hides_workdir(transcript: &Path) -> bool {
    let numbers = |version: String| version.split('.').map_while(|it| it.parse().ok()).collect::<Vec<u32>>();
    let version = Header::of(transcript).and_then(|header| header.cli_version).map(numbers);
    // A build from source calls itself 0.0.0.
    version.is_some_and(|version| version != [0, 0, 0] && version[..] < WORKDIR_SINCE[..])
}

pub(super) fn history(transcript: &Path) -> Option<History> {
    let mut history = History::default();
    read(&mut history, transcript, u64::MAX, MAX_FORKS)?;
    Some(history)
}

/// Adds the records before the ordinal `end`. A fork's transcript only points to its parent's.
fn read(history: &mut History, transcript: &Path, end: u64, forks: u32) -> Option<()> {
    let header = Header::of(transcript)?;
    if let Some(parent) = header.forked_from_id {
        let end = end.min(header.forked_from_ordinal_exclusive.unwrap_or(end));
        let parent = sibling(transcript, &parent).filter(|_| forks > 0);
        history.partial |= parent.and_then(|parent| read(history, &parent, end, forks - 1)).is_none();
    }
    let read = history.read(transcript, |history, record, line| match record.kind.as_str() {
        _ if record.ordinal.is_some_and(|ordinal| ordinal >= end) => {}
        "compacted" => *history = History::of(line),
        "response_item" => history.add(line),
        _ => {}
    });
    read.ok()
}

/// The transcript of another conversation. All are in `sessions/YEAR/MONTH/DAY`.
fn sibling(transcript: &Path, id: &str) -> Option<PathBuf> {
    let sessions = glob::Pattern::escape(transcript.ancestors().nth(4)?.to_str()?);
    let id =
        Some(id).filter(|id| id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-'))?;
    glob::glob(&format!("{sessions}/[0-9]*/[0-9]*/[0-9]*/rollout-*-{id}.jsonl")).ok()?.flatten().next()
}

/// A transcript's first record.
#[derive(Deserialize)]
struct Header {
    cli_version: Option<String>,
    forked_from_id: Option<String>,
    forked_from_ordinal_exclusive: Option<u64>,
}

impl Header {
    fn of(transcript: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Line {
            payload: Header,
        }
        let file = transcript.is_file().then(|| File::open(transcript))?.ok()?;
        let line = BufReader::new(file.take(MAX_HEADER_BYTES)).lines().next()?.ok()?;
        Some(serde_json::from_str::<Line>(&line).ok()?.payload)
    }
}
