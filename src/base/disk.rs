//! The disk, as one call sees it.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use super::globs::Work;
use super::path_text::with_dirs_above;
use super::{Dialect, RealPath, ShellPath, stamp, text};

/// The most file content that is kept for a second reader.
const MAX_CACHED_BYTES: usize = 4 << 20;

/// What is at a path, without following a link there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum FileKind {
    Dir,
    File,
    /// A device, a socket or a pipe.
    Special,
    /// With its target, as the shell would spell it.
    Link(Rc<str>),
    Missing,
    Unknown,
}

type Cache<T> = RefCell<HashMap<ShellPath, T>>;

/// Each path is looked at once, so that all layers agree on it. A new call takes a new `Disk`.
pub(crate) struct Disk {
    pub dialect: Dialect,
    entries: Cache<(FileKind, Option<Rc<Metadata>>)>,
    real_paths: Cache<Option<RealPath>>,
    contents: Cache<Rc<[u8]>>,
    tree_stamps: Cache<u64>,
    cached_bytes: Cell<usize>,
    /// What this call may still spend on the patterns in a host's settings.
    pub(super) pattern_work: Work,
}

impl Disk {
    pub fn new(dialect: Dialect) -> Self {
        let (entries, real_paths, contents, tree_stamps, cached_bytes, pattern_work) = Default::default();
        Self { dialect, entries, real_paths, contents, tree_stamps, cached_bytes, pattern_work }
    }

    pub fn kind(&self, path: &ShellPath) -> FileKind {
        self.entry(path).0
    }

    /// Whether anything is there, even a link that dangles.
    pub fn has(&self, path: &ShellPath) -> bool {
        self.entry(path).1.is_some()
    }

    /// Like `has`, for a path in `dir`. Paths that start with the same missing name share one system call.
    pub fn has_inside(&self, dir: &ShellPath, path: &str) -> bool {
        with_dirs_above(path).all(|part| self.has(&dir.child(part)))
    }

    /// The metadata of what `path` leads to.
    pub fn metadata(&self, path: &ShellPath) -> Option<Rc<Metadata>> {
        let own = self.entry(path).1?;
        if own.is_symlink() { self.entry(&*self.real(path)?).1 } else { Some(own) }
    }

    pub fn is_link(&self, path: &ShellPath) -> bool {
        self.entry(path).1.is_some_and(|metadata| metadata.is_symlink())
    }

    pub fn is_dir(&self, path: &ShellPath) -> bool {
        self.metadata(path).is_some_and(|metadata| metadata.is_dir())
    }

    /// `path` if it is a directory, or else the nearest one above it.
    pub fn nearest_dir(&self, path: &ShellPath) -> Option<ShellPath> {
        path.ancestors().find(|dir| self.is_dir(dir))
    }

    pub fn is_file(&self, path: &ShellPath) -> bool {
        self.metadata(path).is_some_and(|metadata| metadata.is_file())
    }

    pub fn can_enter(&self, dir: &RealPath) -> bool {
        let inside = fs::metadata(self.dialect.native(dir).join("."));
        !inside.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    }

    /// Where `path` leads. `None` where it is missing, dangles, loops or is not UTF-8.
    pub fn real(&self, path: &ShellPath) -> Option<RealPath> {
        let resolve = || {
            let real = fs::canonicalize(self.dialect.native(path)).ok()?;
            Some(RealPath::without_links(self.in_stored_case(self.dialect.absolute(real.to_str()?)?)))
        };
        self.real_paths.borrow_mut().entry(path.clone()).or_insert_with(resolve).clone()
    }

    /// The real path of what is at `path`, if the disk ignores case and has its name in another.
    pub fn respelled(&self, path: &ShellPath) -> Option<RealPath> {
        if !self.may_ignore_case(path) {
            return None;
        }
        self.real(path).filter(|real| real.file_name() != path.file_name())
    }

    /// Whether the last name is also there in another case. Where case counts, it seldom is.
    fn may_ignore_case(&self, path: &ShellPath) -> bool {
        let name = path.file_name();
        let other = [name.to_uppercase(), name.to_lowercase()].into_iter().find(|other| other != name);
        other.is_some_and(|other| self.has(&path.parent().child(&other)))
    }

    /// macOS and Windows give each name as it is stored when they resolve links. Linux leaves it as it was
    /// typed, also on a disk of theirs that it has mounted, as under WSL or in a container.
    fn in_stored_case(&self, path: ShellPath) -> ShellPath {
        if cfg!(any(target_os = "macos", windows)) || !path.ancestors().any(|it| self.may_ignore_case(&it)) {
            return path;
        }
        let stored = |dir: ShellPath, name: &str| {
            let lower = name.to_lowercase();
            let names = self.list(&dir).into_iter().flatten().flatten();
            let alike: Vec<_> = names.filter(|other| other.to_lowercase() == lower).collect();
            dir.child(if let [only] = &alike[..] { only } else { name })
        };
        path.as_str().split('/').filter(|name| !name.is_empty()).fold(ShellPath::root(), stored)
    }

    /// `path` with the links resolved in as much of it as exists.
    pub fn real_so_far(&self, path: &ShellPath) -> RealPath {
        let resolved = path.ancestors().find_map(|dir| match (self.real(&dir)?, path.below(&dir)?) {
            (real, "") => Some(real.to_shell_path()),
            (real, missing) => Some(real.child(missing)),
        });
        RealPath::without_links(resolved.unwrap_or_else(|| path.clone()))
    }

    /// The names in a directory, in no order. `None` stands for one that is unreadable or not UTF-8.
    pub fn list(&self, dir: &ShellPath) -> Option<impl Iterator<Item = Option<String>> + use<>> {
        let entries = fs::read_dir(self.dialect.native(dir)).ok()?;
        Some(entries.map(|entry| entry.ok()?.file_name().into_string().ok()))
    }

    /// The names in a directory, each with what it is itself. For a walk of many, so nothing is kept.
    #[cfg(feature = "cli")]
    pub fn list_with_kinds(&self, dir: &ShellPath) -> Vec<(String, fs::FileType)> {
        let entries = fs::read_dir(self.dialect.native(dir)).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
            .collect()
    }

    /// Whether a file has been written or removed since `time`. For a look at many, so nothing is kept.
    pub fn has_changed_since(&self, file: &ShellPath, time: SystemTime) -> bool {
        // A removal changes the date of the directory.
        let look = |path: &ShellPath| fs::symlink_metadata(self.dialect.native(path));
        look(file).or_else(|_| look(&file.parent())).is_ok_and(|found| stamp::is_since(&found, time))
    }

    /// A number that changes with any file below `top`, among the first `limit` entries. Links are followed.
    pub fn stamp_of_tree(&self, top: &ShellPath, limit: usize) -> u64 {
        let look = || {
            let (mut sum, mut dirs, mut left) = (0_u64, VecDeque::from([self.dialect.native(top)]), limit);
            while let Some(dir) = dirs.pop_front() {
                for entry in fs::read_dir(dir).into_iter().flatten().flatten().take(left) {
                    left -= 1;
                    let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                    let Ok(metadata) = (if is_link { fs::metadata(entry.path()) } else { entry.metadata() })
                    else {
                        continue;
                    };
                    // A sum does not depend on the order of a listing.
                    sum = sum.wrapping_add(stamp::of_entry(&entry.file_name(), &metadata));
                    if metadata.is_dir() {
                        dirs.push_back(entry.path());
                    }
                }
            }
            sum
        };
        *self.tree_stamps.borrow_mut().entry(top.clone()).or_insert_with(look)
    }

    /// The bytes of a regular file of at most `limit` bytes.
    pub fn bytes(&self, path: &ShellPath, limit: u64) -> Option<Rc<[u8]>> {
        let metadata = self.metadata(path)?;
        check_readable(&metadata, limit).ok()?;
        if let Some(bytes) = self.contents.borrow().get(path) {
            return Some(Rc::clone(bytes));
        }
        let bytes: Rc<[u8]> = read_known(&self.dialect.native(path), metadata.len()).ok()?.into();
        self.cached_bytes.update(|cached| cached + bytes.len());
        if self.cached_bytes.get() <= MAX_CACHED_BYTES {
            self.contents.borrow_mut().insert(path.clone(), Rc::clone(&bytes));
        }
        Some(bytes)
    }

    /// The text of a regular file's first `limit` bytes.
    pub fn head(&self, path: &ShellPath, limit: u64) -> Option<String> {
        let len = self.metadata(path).filter(|metadata| metadata.is_file())?.len();
        let bytes = read_known(&self.dialect.native(path), len.min(limit)).ok()?;
        Some(text::decode_start(&bytes, len <= limit))
    }

    /// The text of a regular file of at most `limit` bytes, however it was saved.
    pub fn text(&self, path: &ShellPath, limit: u64) -> Option<String> {
        self.bytes(path, limit).map(|bytes| text::decode(&bytes))
    }

    /// Like `text`, but decoded as git decodes its own files.
    pub(super) fn utf8_text(&self, path: &ShellPath, limit: u64) -> Option<String> {
        self.bytes(path, limit).map(|bytes| text::decode_as_git(&bytes))
    }

    fn entry(&self, path: &ShellPath) -> (FileKind, Option<Rc<Metadata>>) {
        self.entries.borrow_mut().entry(path.clone()).or_insert_with(|| self.look(path)).clone()
    }

    fn look(&self, path: &ShellPath) -> (FileKind, Option<Rc<Metadata>>) {
        let native = self.dialect.native(path);
        let metadata = fs::symlink_metadata(&native);
        let kind = match &metadata {
            Ok(metadata) if metadata.is_dir() => FileKind::Dir,
            Ok(metadata) if metadata.is_file() => FileKind::File,
            Ok(metadata) if metadata.is_symlink() => {
                match fs::read_link(native).ok().as_deref().and_then(Path::to_str) {
                    Some(target) => FileKind::Link(self.dialect.shell_spelling(target).into()),
                    None => FileKind::Unknown,
                }
            }
            Ok(_) => FileKind::Special,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                FileKind::Missing
            }
            Err(_) => FileKind::Unknown,
        };
        (kind, metadata.ok().map(Rc::new))
    }
}

/// The bytes of a regular file of at most `limit` bytes that is read once, such as a configuration.
pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    check_readable(&metadata, limit)?;
    read_known(path, metadata.len())
}

/// Opening a FIFO would hang, so a file is looked at first.
fn check_readable(metadata: &Metadata, limit: u64) -> io::Result<()> {
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("larger than {limit} bytes")));
    }
    Ok(())
}

fn read_known(path: &Path, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len as usize);
    File::open(path)?.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_call_sees_one_disk() {
        let scratch = tempfile::tempdir().unwrap();
        let (there, absent) = (scratch.path().join("there"), scratch.path().join("absent"));
        fs::write(&there, "old").unwrap();
        let dialect = Dialect::of(there.to_str().unwrap());
        let look = |disk: &Disk| {
            [&there, &absent].map(|path| disk.text(&dialect.absolute(path.to_str().unwrap()).unwrap(), 9))
        };
        let disk = Disk::new(dialect.clone());
        assert_eq!(look(&disk), [Some("old".into()), None]);
        fs::rename(&there, &absent).unwrap();
        assert_eq!(look(&disk), [Some("old".into()), None]);
        assert_eq!(look(&Disk::new(dialect.clone())), [None, Some("old".into())]);
    }
}
