//! Codex's configuration, in its own order of precedence.

use toml::{Table, Value};

use super::{INSTRUCTION_NAMES, user_dir};
use crate::base::{Checkout, Disk, Environment, RealPath, Root, ShellPath};
use crate::hosts::process::CommandLine;
use crate::hosts::unaided::Chain;

const SYSTEM_DIR: &str = if cfg!(windows) { "C:/ProgramData/OpenAI/Codex" } else { "/etc/codex" };
const MAX_FILE_BYTES: u64 = 4 << 20;

/// The default `project_doc_max_bytes`.
const START_BYTES: u64 = 32 << 10;

/// Whether the project's own settings count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    AsRecorded,
    /// They count, as they would for a teammate who has trusted the project.
    Assumed,
}

pub(super) struct Settings {
    /// From the lowest precedence to the highest.
    pub layers: Vec<Table>,
    /// Whether the user trusts the project. `None` if Codex has yet to ask.
    pub is_trusted: Option<bool>,
    /// The values of `--add-dir`.
    added_by_flag: Vec<String>,
    /// What an administrator requires, which no layer overrides.
    pub requirements: Table,
}

impl Settings {
    /// The settings for a conversation that began in `start`.
    pub fn read(disk: &Disk, start: &ShellPath, environment: &Environment, trust: Trust) -> Self {
        let read = |dir: &Option<ShellPath>, name: &str| -> Option<Table> {
            disk.text(&dir.as_ref()?.child(name), MAX_FILE_BYTES)?.parse().ok()
        };
        let system = disk.dialect.absolute(SYSTEM_DIR);
        let user = user_dir(environment).and_then(|dir| disk.dialect.locate(&dir));
        let line = CommandLine::of_ancestor("codex");
        let given = |flags: &[&str]| line.as_ref().map_or_else(Vec::new, |line| line.value_of_each(flags));
        let profile =
            given(&["--profile", "-p"]).pop().and_then(|name| read(&user, &format!("{name}.config.toml")));

        let files = [read(&system, "config.toml"), read(&user, "config.toml"), profile];
        let mut settings = Self {
            layers: files.into_iter().flatten().collect(),
            is_trusted: None,
            added_by_flag: given(&["--add-dir"]).into_iter().map(String::from).collect(),
            requirements: read(&system, "requirements.toml").unwrap_or_default(),
        };
        let place_of_project = settings.layers.len();
        settings.layers.extend(given(&["--config", "-c"]).into_iter().filter_map(from_flag));
        settings.layers.extend(read(&system, "managed_config.toml"));

        let checkout = Checkout::of(disk, start);
        let level = settings.trust(disk, start, checkout.as_ref());
        settings.is_trusted = match level {
            Some("trusted") => Some(true),
            Some("untrusted") => Some(false),
            _ => None,
        };
        if settings.is_trusted == Some(true) || trust == Trust::Assumed {
            let top = checkout.map_or_else(|| start.clone(), |checkout| checkout.top.to_shell_path());
            for dir in disk.real_so_far(start).to_shell_path().ancestors().filter(|dir| dir.is_in(&top)) {
                // Each goes below the deeper ones.
                settings
                    .layers
                    .splice(place_of_project..place_of_project, read(&Some(dir), ".codex/config.toml"));
            }
        }

        settings
    }

    pub fn loads_instructions(&self) -> bool {
        self.is_trusted != Some(false) && self.start_bytes() > 0
    }

    /// What it loads when it starts in `start`.
    pub fn chain(&self, disk: &Disk, start: &ShellPath) -> Chain {
        let markers = self.texts(&["project_root_markers"]).unwrap_or_else(|| vec![".git"]);
        let is_marked = |dir: &RealPath| markers.iter().any(|name| disk.has(&dir.child(name)));
        let top = Root::nearest(disk, start, is_marked).map_or_else(|| start.clone(), |root| root.spelled);
        let names = INSTRUCTION_NAMES.into_iter().chain(self.fallback_names()).map(String::from).collect();
        Chain { names, top: Some(top), limit: self.start_bytes() }
    }

    pub fn fallback_names(&self) -> Vec<&str> {
        self.texts(&["project_doc_fallback_filenames"]).unwrap_or_default()
    }

    /// The directories that it may write in besides the project, as they are written.
    pub fn added_dirs(&self) -> impl Iterator<Item = &str> {
        let configured = self.texts(&["sandbox_workspace_write", "writable_roots"]).unwrap_or_default();
        configured.into_iter().chain(self.added_by_flag.iter().map(String::as_str))
    }

    fn start_bytes(&self) -> u64 {
        let set = self.find(&["project_doc_max_bytes"]).and_then(Value::as_integer);
        set.and_then(|bytes| bytes.try_into().ok()).unwrap_or(START_BYTES)
    }

    fn texts(&self, keys: &[&str]) -> Option<Vec<&str>> {
        Some(self.find(keys)?.as_array()?.iter().filter_map(Value::as_str).collect())
    }

    pub fn runs_hooks(&self) -> bool {
        self.find(&["features", "hooks"]).and_then(Value::as_bool) != Some(false)
    }

    /// Whether a trusted hook whose key starts with this is turned on. `None` if there is no such hook.
    pub fn runs_hook(&self, key: &str) -> Option<bool> {
        let states =
            self.layers.iter().filter_map(|layer| at(layer, &["hooks", "state"])?.as_table()).flatten();
        let trusted =
            states.filter(|(name, state)| name.starts_with(key) && state.get("trusted_hash").is_some());
        trusted.map(|(_, state)| state.get("enabled").and_then(Value::as_bool) != Some(false)).max()
    }

    pub fn has_plugin(&self, id: &str) -> bool {
        self.find(&["plugins", id, "enabled"]).and_then(Value::as_bool) == Some(true)
    }

    pub fn find(&self, keys: &[&str]) -> Option<&Value> {
        self.layers.iter().rev().find_map(|layer| at(layer, keys))
    }

    /// Codex asks about the starting directory itself, and then about its repository's main checkout.
    fn trust(&self, disk: &Disk, start: &ShellPath, checkout: Option<&Checkout>) -> Option<&str> {
        let main = checkout.and_then(|checkout| checkout.main(disk)).map(|top| top.to_shell_path());
        let dirs = [disk.real_so_far(start).to_shell_path(), start.clone()].into_iter().chain(main);
        dirs.into_iter().find_map(|dir| {
            let projects = self.layers.iter().rev().filter_map(|layer| layer.get("projects")?.as_table());
            let is_here =
                |path: &str| disk.dialect.absolute(path).is_some_and(|path| disk.dialect.same(&path, &dir));
            projects
                .flatten()
                .filter(|(path, _)| is_here(path))
                .find_map(|(_, it)| it.get("trust_level")?.as_str())
        })
    }
}

pub(super) fn at<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Value> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |value, key| value.get(key))
}

/// `-c KEY=VALUE`, where a value that is not TOML is a string.
fn from_flag(setting: &str) -> Option<Table> {
    let (key, value) = setting.split_once('=')?;
    setting.parse().or_else(|_| format!("{key} = {:?}", value.trim()).parse()).ok()
}
