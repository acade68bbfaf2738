//! Qwen Code's settings files and flags.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::transcript::Clearing;
use super::user_dir;
use crate::base::{Disk, Environment, ShellPath, globs};
use crate::context::Project;
use crate::hosts::process::CommandLine;
use crate::hosts::settings_files::{SettingsFiles, folder_trust, is_ignored};

const SYSTEM_FILE: &str = if cfg!(windows) {
    "C:/ProgramData/qwen-code/settings.json"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/QwenCode/settings.json"
} else {
    "/etc/qwen-code/settings.json"
};

/// What a permission's rule may call the tool that reads a file.
const READ_TOOL: [&str; 4] = ["Read", "ReadFile", "ReadFileTool", "read_file"];

pub(super) struct Settings {
    files: SettingsFiles,
    command_line: LazyCell<Option<CommandLine>>,
}

impl Settings {
    /// The settings for a conversation in `dir`.
    pub fn read(dir: &Path, environment: &Environment) -> Self {
        Self::read_over(Some(dir), environment)
    }

    /// With no project, they are the user's and the system's.
    fn read_over(project: Option<&Path>, environment: &Environment) -> Self {
        let system = Path::new(environment.text("QWEN_CODE_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_FILE));
        let defaults = environment.text("QWEN_CODE_SYSTEM_DEFAULTS_PATH").map(PathBuf::from);
        let files = SettingsFiles::between_system(
            system,
            defaults,
            user_dir(environment).into_iter().chain(project.map(|dir| dir.join(".qwen"))),
        );
        Self { files, command_line: LazyCell::new(CommandLine::of_caller) }
    }

    pub fn obstacle(&self) -> Option<String> {
        self.files.describe_if("/disableAllHooks", true)
    }

    pub fn file_names(&self) -> Vec<String> {
        let names = self.files.texts("/context/fileName");
        if names.is_empty() { vec!["QWEN.md".into(), "AGENTS.md".into()] } else { names }
    }

    /// The paths are as the settings spell them.
    pub fn added_dirs(&self) -> impl Iterator<Item = String> {
        let flagged = self.flagged(&["--include-directories", "--add-dir"]);
        self.files.all_texts("/context/includeDirectories").map(String::from).chain(flagged)
    }

    pub fn clearing(&self) -> Clearing {
        let number =
            |name| self.files.get(&format!("/context/clearContextOnIdle/{name}")).and_then(Value::as_i64);
        // A negative value means no limit.
        let idle_minutes = u64::try_from(number("toolResultsThresholdMinutes").unwrap_or(60)).ok();
        let max_chars = number("toolResultsTotalCharsThreshold").or(idle_minutes.map(|_| 500_000));
        Clearing {
            idle_minutes,
            max_chars: max_chars.and_then(|chars| chars.try_into().ok()),
            kept: number("toolResultsNumToKeep").unwrap_or(5).max(1) as usize,
        }
    }

    /// Whether its model may not read a file unasked.
    pub fn forbid(&self, project: &Project, disk: &Disk, file: &ShellPath) -> bool {
        let flagged = self.flagged(&["--exclude-tools"]);
        let lists = ["/permissions/deny", "/permissions/ask", "/tools/exclude"];
        let mut rules = lists
            .iter()
            .flat_map(|list| self.files.all_texts(list))
            .chain(flagged.iter().map(String::as_str));
        rules.any(|rule| covers(rule, project, file))
            || is_ignored(disk, &project.start, &self.ignore_lists(), file)
    }

    fn ignore_lists(&self) -> Vec<String> {
        const CUSTOM: &str = "/context/fileFiltering/customIgnoreFiles";
        if self.files.is_false("/context/fileFiltering/respectQwenIgnore") {
            return Vec::new();
        }
        let mut lists = match self.files.get(CUSTOM) {
            Some(_) => self.files.texts(CUSTOM),
            None => vec![".agentignore".into(), ".aiignore".into()],
        };
        lists.push(".qwenignore".into());
        lists
    }

    fn flagged(&self, flags: &[&str]) -> Vec<String> {
        self.command_line.as_ref().map_or_else(Vec::new, |line| line.listed(flags))
    }
}

/// Whether the user trusts `dir`. `None` if Qwen Code has yet to ask. By default it trusts every folder.
pub(super) fn is_trusted(dir: &Path, environment: &Environment) -> Option<bool> {
    if Settings::read_over(None, environment).files.get("/security/folderTrust/enabled")
        != Some(&Value::Bool(true))
    {
        return Some(true);
    }
    folder_trust(environment.text("QWEN_CODE_TRUSTED_FOLDERS_PATH"), user_dir(environment), dir)
}

/// Whether a rule such as `Read(./secrets/**)` is about reading this file. A rule that cannot be parsed matches.
fn covers(rule: &str, project: &Project, file: &ShellPath) -> bool {
    let (tool, written) = rule.trim().trim_end_matches(')').split_once('(').unwrap_or((rule.trim(), ""));
    if !READ_TOOL.contains(&tool) {
        return false;
    }
    let (anchor, pattern) = if let Some(pattern) = written.strip_prefix("//") {
        (ShellPath::root(), pattern)
    } else if let Some(pattern) = written.strip_prefix("~/") {
        (project.locate("~/"), pattern)
    } else {
        let pattern = written.trim_start_matches("./").trim_start_matches('/');
        let climb = pattern.len() - pattern.trim_start_matches("../").len();
        (project.locate(&pattern[..climb]), &pattern[climb..])
    };
    let matches = |path| globs::for_path(pattern).map_or(true, |glob| glob.matches(path));
    pattern.is_empty() || pattern.contains('(') || file.below(&anchor).is_some_and(matches)
}
