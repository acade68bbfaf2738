//! A host's settings, where they are JSON files that may have comments, and each overrides those before it.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::base::{Dialect, Disk, ShellPath, gitignore};

const MAX_FILE_BYTES: u64 = 4 << 20;

pub(super) struct SettingsFiles(Vec<(PathBuf, Value)>);

impl SettingsFiles {
    /// A file that is missing, or is not JSON, sets nothing.
    pub fn read(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let read = |path: PathBuf| {
            let (disk, file) = locate(&path)?;
            let text = disk.text(&file, MAX_FILE_BYTES)?;
            Some((path, jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default()).ok()?))
        };
        Self(paths.into_iter().filter_map(read).collect())
    }

    /// The `settings.json` of each of `dirs`, under the system's file and over its defaults, which usually lie beside that.
    pub fn between_system(
        system: &Path,
        defaults: Option<PathBuf>,
        dirs: impl Iterator<Item = PathBuf>,
    ) -> Self {
        let defaults = defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        Self::read(
            [defaults].into_iter().chain(dirs.map(|dir| dir.join("settings.json"))).chain([system.into()]),
        )
    }

    /// The value at a JSON pointer in the last file that has one.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.0.iter().rev().find_map(|(_, values)| values.pointer(pointer))
    }

    pub fn is_false(&self, pointer: &str) -> bool {
        self.get(pointer).is_some_and(|value| *value == false)
    }

    /// The text there, or the texts in the list there.
    pub fn texts(&self, pointer: &str) -> Vec<String> {
        self.get(pointer).into_iter().flat_map(texts).map(String::from).collect()
    }

    /// The same from every file, for a list that adds up.
    pub fn all_texts(&self, pointer: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |(_, values)| values.pointer(pointer)).flat_map(texts)
    }

    /// The members of each file's own object.
    pub fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter().filter_map(|(_, values)| values.as_object()).flatten()
    }

    /// A clause that says where the setting is set, if it has this value.
    pub fn describe_if(&self, pointer: &str, value: bool) -> Option<String> {
        let (file, found) =
            self.0.iter().rev().find_map(|(file, values)| Some((file, values.pointer(pointer)?)))?;
        if *found != value {
            return None;
        }
        Some(format!("`{}: {value}` is set in {}", pointer[1..].replace('/', "."), file.display()))
    }
}

/// A path of this machine as a shell spells it, and a view of the disk that it is on.
pub(super) fn locate(path: &Path) -> Option<(Disk, ShellPath)> {
    let dialect = Dialect::of(path.to_str()?);
    let path = dialect.locate(path)?;
    Some((Disk::new(dialect), path))
}

/// The value for the deepest of these directories that holds `dir`, with links followed. Of two for one
/// directory, the lesser counts.
pub(super) fn nearest_entry<'a, T: Ord>(
    entries: impl Iterator<Item = (&'a Path, T)>,
    dir: &Path,
) -> Option<T> {
    let (disk, dir) = locate(dir)?;
    let dir = disk.real_so_far(&dir);
    let with_distance =
        |(above, value)| Some((dir.below(&disk.real_so_far(&disk.dialect.locate(above)?))?.len(), value));
    entries.filter_map(with_distance).min().map(|(_, value)| value)
}

/// Whether a `trustedFolders.json` trusts `dir`, if it says. A variable may have `moved` it from `user_dir`.
pub(super) fn folder_trust(moved: Option<&str>, user_dir: Option<PathBuf>, dir: &Path) -> Option<bool> {
    let file =
        SettingsFiles::read(moved.map(PathBuf::from).or(user_dir.map(|dir| dir.join("trustedFolders.json"))));
    let entries = file.members().filter_map(|(folder, level)| match level.as_str()? {
        "TRUST_FOLDER" => Some((Path::new(folder), true)),
        "TRUST_PARENT" => Some((Path::new(folder).parent()?, true)),
        "DO_NOT_TRUST" => Some((Path::new(folder), false)),
        _ => None,
    });
    nearest_entry(entries, dir)
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// Whether one of the ignore lists with these names in `dir` covers a file. One that cannot be read covers all.
pub(super) fn is_ignored(disk: &Disk, dir: &ShellPath, names: &[String], file: &ShellPath) -> bool {
    let mut lists =
        names.iter().map(|name| disk.dialect.resolve(dir, name)).filter(|list| disk.is_file(list));
    lists.any(|list| {
        let text = disk.text(&list, MAX_FILE_BYTES);
        text.is_none_or(|text| gitignore::withholds(disk, dir, text.lines(), file))
    })
}
