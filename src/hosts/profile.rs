//! How each host runs a command, and how much text it carries.

use super::Host;
use crate::context::Limit;
use crate::{Shell, ShellModel};

#[derive(Debug, Clone, Copy)]
pub(super) struct Profile {
    pub model: ShellModel,
    pub truth: Truth,
    /// The most that one reply can add.
    pub limit: Limit,
    /// The bytes of a tool's output that are sure to reach the model uncut.
    pub output_bytes: u64,
}

/// How a directory that analysis cannot resolve is learnt, beside the output of a `pwd`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    /// The host says where the shell ended.
    Reported,
    /// No permission rule reads the command, so it can be probed.
    Probed,
    /// The model is asked to add a `pwd`.
    Asked,
}

impl Host {
    pub(super) fn profile(self) -> Profile {
        use ShellModel::{Fresh, Persistent};
        let (model, truth, limit, output_bytes) = match self {
            Self::Pi => (Fresh, Truth::Probed, Limit::None, 40_000),
            Self::Codex => (Fresh, Truth::Asked, Limit::None, 10_000),
            // The text shares the 30,000 characters of a terminal's result.
            Self::Openhands => (Persistent, Truth::Reported, Limit::Bytes(26_000), 15_000),
            Self::Claude => (Persistent, Truth::Reported, Limit::Parts(9_900), 25_000),
        };
        Profile { model, truth, limit, output_bytes }
    }
}

impl Profile {
    /// For a command whose directory the host neither keeps nor reports.
    pub fn fresh(self) -> Self {
        Self { model: ShellModel::Fresh, truth: Truth::Asked, ..self }
    }
}

/// The shell at a path such as `/bin/zsh` or `C:\Git\bash.exe`, if it is one that we know.
pub(super) fn shell_at(path: &str) -> Option<Shell> {
    let name = path.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    match name.split(['.', '-']).next()? {
        "bash" => Some(Shell::Bash),
        "zsh" => Some(Shell::Zsh),
        "pwsh" | "powershell" => Some(Shell::Powershell),
        "cmd" => Some(Shell::Cmd),
        _ => None,
    }
}

/// The shell that an environment variable names.
pub(super) fn shell_in(variable: &str) -> Option<Shell> {
    shell_at(&std::env::var(variable).ok()?)
}
