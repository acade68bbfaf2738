//! Gemini CLI's settings files and flags.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::user_dir;
use crate::base::Environment;
use crate::context::OwnKinds;
use crate::hosts::process::CommandLine;
use crate::hosts::settings_files::{SettingsFiles, folder_trust};

pub(super) const SYSTEM_DIR: &str = if cfg!(windows) {
    "C:/ProgramData/gemini-cli"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};
const OWN_NAME: &str = "GEMINI.md";
const USUAL_OUTPUT_CHARS: usize = 40_000;

pub(super) struct Settings(SettingsFiles);

impl Settings {
    /// The settings for a conversation in `dir`.
    pub fn read(dir: &Path, environment: &Environment) -> Self {
        Self::read_over(Some(dir), environment)
    }

    /// With no project, they are the user's and the system's.
    fn read_over(project: Option<&Path>, environment: &Environment) -> Self {
        let named = |variable| environment.text(variable).map(PathBuf::from);
        let system = named("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| Path::new(SYSTEM_DIR).join("settings.json"));
        let dirs = user_dir(environment).into_iter().chain(project.map(|dir| dir.join(".gemini")));
        Self(SettingsFiles::between_system(&system, named("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), dirs))
    }

    pub fn obstacle(&self) -> Option<String> {
        let is_disabled = self.0.all_texts("/hooksConfig/disabled").any(|name| name == "whither");
        let listed = if is_disabled {
            Some("`whither` is listed in the setting `hooksConfig.disabled`".into())
        } else {
            None
        };
        self.0.describe_if("/hooksConfig/enabled", false).or(listed)
    }

    /// Gemini CLI loads `GEMINI.md` whatever other names are set.
    pub fn file_names(&self) -> Vec<String> {
        let mut names = self.0.texts("/context/fileName");
        names.retain(|name| name != OWN_NAME);
        names.push(OWN_NAME.into());
        names
    }

    pub fn own_kinds(&self) -> OwnKinds {
        let listed = self.file_names();
        let names: &[&[&str]] =
            match ["AGENTS.md", "CLAUDE.md"].map(|name| listed.iter().any(|it| it == name)) {
                [false, false] => &[&[OWN_NAME]],
                [true, false] => &[&[OWN_NAME, "AGENTS.md"]],
                [false, true] => &[&[OWN_NAME, "CLAUDE.md"]],
                [true, true] => &[&[OWN_NAME, "AGENTS.md", "CLAUDE.md"]],
            };
        OwnKinds { names, follows_imports: true, ..OwnKinds::NONE }
    }

    /// The lists of files that its tools refuse to read.
    pub fn ignore_lists(&self) -> Vec<String> {
        let mut lists: Vec<_> =
            self.0.all_texts("/context/fileFiltering/customIgnoreFilePaths").map(String::from).collect();
        if !self.0.is_false("/context/fileFiltering/respectGeminiIgnore") {
            lists.push(".geminiignore".into());
        }
        lists
    }

    /// The paths are as the settings spell them.
    pub fn added_dirs(&self) -> Vec<String> {
        let flagged =
            CommandLine::of_caller().map_or_else(Vec::new, |line| line.listed(&["--include-directories"]));
        self.0.all_texts("/context/includeDirectories").map(String::from).chain(flagged).collect()
    }

    /// The files and directories of policies that settings and flags name, as they are written.
    pub fn policy_paths(&self, setting: &str, flag: &str) -> Vec<String> {
        let flagged = CommandLine::of_caller().map_or_else(Vec::new, |line| line.listed(&[flag]));
        self.0.all_texts(setting).map(String::from).chain(flagged).collect()
    }

    /// A command's result is cut beyond so many characters.
    pub fn output_chars(&self) -> usize {
        let limit = self.0.get("/tools/truncateToolOutputThreshold").and_then(Value::as_u64);
        limit
            .filter(|limit| *limit > 0)
            .map_or(USUAL_OUTPUT_CHARS, |limit| USUAL_OUTPUT_CHARS.min(limit as usize))
    }
}

/// Whether the user trusts `dir`. `None` if Gemini CLI has yet to ask.
pub(super) fn is_trusted(dir: &Path, environment: &Environment) -> Option<bool> {
    let is_true = |name| environment.text(name).and_then(|value| value.parse::<bool>().ok());
    if is_true("GEMINI_RESTRICTED_MODE") == Some(true) {
        return Some(false);
    }
    is_true("GEMINI_CLI_TRUST_WORKSPACE").or_else(|| {
        if Settings::read_over(None, environment).0.is_false("/security/folderTrust/enabled") {
            return Some(true);
        }
        folder_trust(environment.text("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), user_dir(environment), dir)
    })
}
