//! This machine's disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Disk, Entry};
use crate::limits;
use crate::path::Dialect;
use crate::programs::Manifests;

/// Each path is looked at once, so that one analysis sees one disk.
pub(crate) struct RealDisk<'a> {
    dialect: &'a Dialect,
    entries: RefCell<BTreeMap<String, Entry>>,
}

impl<'a> RealDisk<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, entries: RefCell::default() }
    }

    fn look(&self, path: &str) -> Entry {
        // These differ between this process and the shell, or only the shell knows where they are.
        let is_foreign = ["/proc/self", "/proc/thread-self", "/dev/fd"].contains(&path)
            || (self.dialect.is_windows() && self.dialect.export(path) == path && !path.starts_with("//"));
        if is_foreign {
            return Entry::Unknown;
        }
        let native = self.dialect.native(path);
        match fs::symlink_metadata(&native).map(|metadata| metadata.file_type()) {
            Ok(kind) if kind.is_dir() => Entry::Dir,
            Ok(kind) if kind.is_file() => Entry::File,
            Ok(kind) if kind.is_symlink() => {
                let target = fs::read_link(native).ok();
                let target = target.as_deref().and_then(Path::to_str);
                target.map_or(Entry::Unknown, |target| Entry::Link(self.dialect.import(target).into()))
            }
            Ok(_) => Entry::Special,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Entry::Missing
            }
            Err(_) => Entry::Unknown,
        }
    }
}

impl Disk for RealDisk<'_> {
    fn entry(&self, path: &str) -> Entry {
        if let Some(entry) = self.entries.borrow().get(path) {
            return entry.clone();
        }
        let entry = self.look(path);
        self.entries.borrow_mut().insert(path.to_owned(), entry.clone());
        entry
    }

    fn list(&self, dir: &str, most: usize) -> Option<Vec<String>> {
        let entries = fs::read_dir(self.dialect.native(dir)).ok()?.take(most + 1);
        let names =
            entries.map(|entry| entry.ok()?.file_name().into_string().ok()).collect::<Option<Vec<_>>>();
        names.filter(|names| names.len() <= most)
    }

    fn read(&self, path: &str) -> Option<String> {
        Manifests::read(self, &self.dialect.native(path))
    }

    fn test(&self, path: &str, operator: &str) -> Option<bool> {
        let metadata = fs::metadata(self.dialect.native(path)).ok()?;
        #[cfg(unix)]
        let mode = Some(std::os::unix::fs::MetadataExt::mode(&metadata));
        #[cfg(not(unix))]
        let mode = None::<u32>;
        match operator {
            "-s" => Some(metadata.len() > 0),
            "-x" if metadata.is_file() && mode? & 0o111 == 0 => Some(false),
            "-x" => (mode? & 0o111 == 0o111).then_some(true),
            "-r" => (mode? & 0o444 == 0o444).then_some(true),
            _ => None,
        }
    }

    fn can_enter(&self, dir: &str) -> bool {
        let inside = fs::metadata(self.dialect.native(dir).join("."));
        !inside.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    }
}

impl Manifests for RealDisk<'_> {
    fn read(&self, path: &Path) -> Option<String> {
        fs::metadata(path)
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.len() <= limits::FILE_BYTES)?;
        fs::read_to_string(path).ok()
    }

    fn subdirs(&self, dir: &Path) -> Vec<String> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten().take(limits::GLOB_ENTRIES);
        let dirs = entries.map(|entry| entry.path()).filter(|path: &PathBuf| path.is_dir());
        let mut names: Vec<_> =
            dirs.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        names.sort();
        names
    }
}
