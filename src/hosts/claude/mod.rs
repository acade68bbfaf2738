//! What is particular to Claude Code.

mod files;
mod reads;
mod rules;

use std::env;
use std::path::Path;
use std::time::Duration;

use super::history::History;
use super::json::Arguments;
use super::profile::shell_in;
use super::{Host, Profile};
use crate::Shell;
use crate::path::Dialect;
pub(super) use files::{OwnFiles, falls_back_to_agents};
pub(super) use reads::Reads;

/// One hook's text is capped. These run after each batch of calls, and each can carry one more part.
pub(super) const SPARE_PARTS: usize = 3;

/// The directory that Claude Code was started in.
pub(super) fn project_dir() -> Option<String> {
    env::var("CLAUDE_PROJECT_DIR").ok().filter(|dir| !dir.is_empty())
}

/// Only the main agent's commands in the foreground keep their directory, and a user can turn that off.
pub(super) fn profile(subagent: bool, arguments: &Arguments) -> Profile {
    let pinned = env::var("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR")
        .is_ok_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str()));
    let profile = Host::Claude.profile();
    if subagent || pinned || arguments.has("run_in_background") { profile.fresh() } else { profile }
}

/// Claude Code runs the user's shell if that is Bash or zsh, and otherwise prefers zsh.
pub(super) fn shell(cwd: &str) -> Shell {
    let chosen = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(shell_in);
    let usual = || {
        let installed = |dir: &&str| Path::new(dir).join("zsh").exists();
        let dirs = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
        if !Dialect::of(cwd).is_windows() && dirs.iter().any(installed) { Shell::Zsh } else { Shell::Bash }
    };
    { chosen }.find(|shell| matches!(shell, Shell::Bash | Shell::Zsh)).unwrap_or_else(usual)
}

/// `None` until the transcript has been written. A fork's is written only after its first prompt,
/// so a caller that is `patient` waits a moment for it.
pub(super) fn history(transcript: &Path, patient: bool) -> Option<History> {
    for wait in [0, 50, 100, 200].into_iter().take_while(|&wait| patient || wait == 0) {
        std::thread::sleep(Duration::from_millis(wait));
        let mut history = History::default();
        let read = history.read(transcript, |history, record, line| {
            match (record.kind.as_str(), record.subtype.as_deref()) {
                ("system", Some("compact_boundary")) => *history = History::of(line),
                ("user" | "attachment", _) => history.add(line),
                _ => {}
            }
        });
        if read.is_ok() && !history.is_empty() {
            return Some(history);
        }
    }
    None
}
