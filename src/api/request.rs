//! The question: a command, and the shell that it will start in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ShellState;

/// A command to analyze, and what is known of the shell that will run it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The command's text. It is never executed.
    pub command: String,
    /// The absolute directory that the shell starts in. A form such as `C:\p` selects Windows paths.
    pub cwd: String,
    /// The project's root. By default it is found from `cwd`.
    pub root: Option<String>,
    /// The variables whose values are known. Any other is unknown, except that `CDPATH` is unset.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The shell that will run the command.
    #[serde(default)]
    pub shell: Shell,
    /// Whether the host keeps its shell between commands, where that is known.
    pub shell_model: Option<ShellModel>,
    /// What earlier commands have left in the shell, for a host that keeps all of it. The answer then has the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell_state: Option<ShellState>,
    /// Never read the disk: the command is from another machine.
    #[serde(default)]
    pub no_fs: bool,
}

impl Request {
    /// A request for `command`, run by Bash in `cwd`.
    pub fn new(command: impl Into<String>, cwd: impl Into<String>) -> Self {
        Self { command: command.into(), cwd: cwd.into(), ..Self::default() }
    }
}

/// The shell whose rules apply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shell {
    /// Bash 5.
    #[default]
    Bash,
    /// zsh, as far as it shares Bash's syntax.
    Zsh,
    /// PowerShell 7, or Windows PowerShell 5.1. Its commands are never rewritten or probed.
    #[serde(alias = "pwsh")]
    #[cfg_attr(feature = "cli", value(alias = "pwsh"))]
    Powershell,
    /// cmd.exe: its commands are passed over, and every directory is unknown.
    Cmd,
    /// Any other, such as fish: its commands are passed over, and every directory is unknown.
    Other,
}

impl Shell {
    /// The shell that a name or a path stands for, as in `zsh`, `/opt/zsh-5.9` or `C:\Git\bash.exe`.
    pub(crate) fn of_program(program: &str) -> Self {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        match name.split(['.', '-']).next() {
            Some("bash") => Self::Bash,
            Some("zsh") => Self::Zsh,
            Some("pwsh" | "powershell") => Self::Powershell,
            Some("cmd") => Self::Cmd,
            _ => Self::Other,
        }
    }

    /// Whether analysis knows its rules, so that the directories and findings of its commands can be trusted.
    pub(crate) fn is_followed(self) -> bool {
        matches!(self, Self::Bash | Self::Zsh | Self::Powershell)
    }

    /// Whether a fix or a probe may be put into its commands.
    pub(crate) fn may_be_rewritten(self) -> bool {
        matches!(self, Self::Bash | Self::Zsh)
    }
}

/// What a host does with its shell between two commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShellModel {
    /// Each command gets a new shell, so a cd lasts for that command only.
    Fresh,
    /// The working directory carries over to the next command.
    Persistent,
}
