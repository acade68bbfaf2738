//! The question: a command, and the shell that it will start in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A command to analyze, and what is known of the shell that will run it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The command's text. It is never executed.
    pub command: String,
    /// The absolute directory that the shell starts in. A form such as `C:\p` selects Windows paths.
    pub cwd: String,
    /// The project's root. By default it is found from `cwd`.
    pub root: Option<String>,
    /// The variables whose values are known. Any other is unknown, except that `CDPATH` is unset.
    pub env: BTreeMap<String, String>,
    /// The shell that will run the command.
    pub shell: Shell,
    /// Whether the host keeps its shell between commands, where that is known.
    pub shell_model: Option<ShellModel>,
    /// Never read the disk: the command is from another machine.
    pub no_fs: bool,
}

impl Request {
    /// A request for `command`, run by Bash in `cwd`.
    pub fn new(command: impl Into<String>, cwd: impl Into<String>) -> Self {
        Self { command: command.into(), cwd: cwd.into(), ..Self::default() }
    }

    /// The variables of this process that a shell beside it shares, and that decide where a cd goes.
    #[cfg(feature = "cli")]
    pub(crate) fn inherited_env() -> impl Iterator<Item = (String, String)> {
        ["HOME", "CDPATH"].into_iter().filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)))
    }
}

/// The shell whose rules apply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shell {
    /// Bash 5.
    #[default]
    Bash,
    /// zsh, as far as it shares Bash's syntax.
    Zsh,
    /// PowerShell: its commands are passed over, and every directory is unknown.
    #[serde(alias = "pwsh")]
    #[cfg_attr(feature = "cli", value(alias = "pwsh"))]
    Powershell,
    /// cmd.exe: its commands are passed over, and every directory is unknown.
    Cmd,
}

/// What a host does with its shell between two commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShellModel {
    /// Each command gets a new shell, so a cd lasts for that command only.
    Fresh,
    /// The working directory carries over to the next command.
    Persistent,
}
