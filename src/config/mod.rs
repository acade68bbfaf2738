//! `whither.toml`: the project's, over the user's.

mod file;
mod globs;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use serde::Deserialize;

use crate::context::{decode, read_regular};
use crate::rules::{Level, Rule};
use file::Owner;
pub(crate) use globs::Globs;

const FILE_NAME: &str = "whither.toml";
const MAX_FILE_BYTES: u64 = 64 << 10;
/// What text from a web page or a word processor has in place of quotes and spaces.
const PASTED: [char; 7] = ['“', '”', '‘', '’', '\u{A0}', '\u{200B}', '\u{3000}'];
/// The highest `budget`. A larger instruction file is never read.
pub(crate) const MAX_BUDGET: usize = 1 << 20;

#[derive(Debug, Clone, Default)]
pub(crate) struct Config {
    /// Rules that are not at their default level.
    pub rules: BTreeMap<Rule, Level>,
    /// The users' own directory flags, by program.
    pub dir_flags: BTreeMap<String, Vec<String>>,
    pub hooks: Hooks,
    pub instructions: Instructions,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Hooks {
    pub mode: Mode,
    /// Refuse, once, the first write under instructions that the model has not seen.
    pub before_write: bool,
}

/// What a hook does about a finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Warn,
    Fix,
    Block,
}

#[derive(Debug, Clone)]
pub(crate) struct Instructions {
    /// What to look for in each directory, in order.
    pub names: Vec<String>,
    pub root_markers: Vec<String>,
    /// Files that are neither loaded nor named.
    pub exclude: Globs,
    /// Files that load although they are under `examples` or the like.
    pub include: Globs,
    /// Bytes of instructions for one call.
    pub budget: usize,
    /// Files sent for one call.
    pub max_files: usize,
    /// Directories that count as inside the project.
    pub allow_dirs: Vec<PathBuf>,
    /// Names such as `vendor` that do not hide what is under them.
    pub allow_dependencies: Vec<String>,
}

impl Default for Instructions {
    fn default() -> Self {
        Self {
            names: vec!["AGENTS.md".into(), "CLAUDE.md".into()],
            root_markers: vec![".git".into()],
            exclude: Globs::default(),
            include: Globs::default(),
            budget: 64 << 10,
            max_files: 5,
            allow_dirs: Vec::new(),
            allow_dependencies: Vec::new(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ConfigError(String);

impl Config {
    /// The user's own configuration, which says how a project's root is found.
    pub fn user() -> Result<Self, ConfigError> {
        match user_file() {
            Some(path) => Self::default().under(&path, Owner::User),
            None => Ok(Self::default()),
        }
    }

    /// The user's configuration with that of the project at `root` laid over it.
    pub fn under_project(self, root: &Path) -> Result<Self, ConfigError> {
        let path = root.join(FILE_NAME);
        if user_file().is_some_and(|own| own == path) { Ok(self) } else { self.under(&path, Owner::Project) }
    }

    fn under(mut self, path: &Path, owner: Owner) -> Result<Self, ConfigError> {
        let text = match read_regular(path, MAX_FILE_BYTES) {
            Ok(bytes) => decode(&bytes),
            Err(error) if is_absent(&error, path) => return Ok(self),
            Err(error) => return Err(ConfigError(format!("{}: {error}", path.display()))),
        };
        file::apply(&text, owner, &mut self).map_err(|mistake| {
            let line = 1 + text.bytes().take(mistake.offset).filter(|&byte| byte == b'\n').count();
            // The message quotes the file, which must not be able to drive a terminal.
            let message = mistake.message.replace(char::is_control, " ");
            let hint = if text.lines().nth(line - 1).is_some_and(|line| line.contains(PASTED)) {
                " (the line holds a curly quote or an invisible character)"
            } else {
                ""
            };
            ConfigError(format!("{}: line {line}: {message}{hint}", path.display()))
        })?;
        Ok(self)
    }
}

/// Whether there is no file to read. A HOME that belongs to someone else, as under `sudo`, has none.
fn is_absent(error: &std::io::Error, path: &Path) -> bool {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => true,
        ErrorKind::PermissionDenied => !path.exists(),
        _ => false,
    }
}

fn user_file() -> Option<PathBuf> {
    Some(Xdg::new().ok()?.config_dir().join("whither").join(FILE_NAME))
}
