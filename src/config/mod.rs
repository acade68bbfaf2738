//! `whither.toml`: the project's, over the user's.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::rules::{Level, Rule};

#[derive(Debug, Clone, Default)]
pub(crate) struct Config {
    /// Rules that are not at their default level.
    pub rules: BTreeMap<Rule, Level>,
    /// The users' own directory flags, by program.
    pub dir_flags: BTreeMap<String, Vec<String>>,
    pub hooks: Hooks,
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

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct ConfigError(String);

impl Config {
    pub fn load(_root: &Path) -> Result<Self, ConfigError> {
        Ok(Self::default())
    }
}
