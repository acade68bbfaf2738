//! One number for all the files below a directory, which changes with any of them.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

/// Of the first `limit` entries. Links are followed.
pub(super) fn of(top: PathBuf, limit: usize) -> u64 {
    let (mut sum, mut dirs, mut room) = (0u64, vec![top], limit);
    while let Some(dir) = dirs.pop() {
        for entry in entries(&dir).take(room) {
            room -= 1;
            let Some((stamp, inner_dir)) = entry else { continue };
            // A sum does not depend on the order of a listing.
            sum = sum.wrapping_add(stamp);
            dirs.extend(inner_dir);
        }
    }
    sum
}

/// Each entry's stamp, and its path if it is a directory. `None` stands for one that leads nowhere.
///
/// A hook does this for every rule. With musl, the standard library looks each one up by its whole path.
#[cfg(unix)]
fn entries(dir: &Path) -> impl Iterator<Item = Option<(u64, Option<PathBuf>)>> {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, open, statat};

    let opened = open(dir, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
    let mut listing = opened.and_then(Dir::new).ok();
    std::iter::from_fn(move || {
        let listing = listing.as_mut()?;
        let entry =
            listing.map_while(Result::ok).find(|entry| ![c".", c".."].contains(&entry.file_name()))?;
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        Some(statat(listing.fd().ok()?, entry.file_name(), AtFlags::empty()).ok().map(|stat| {
            let times = (stat.st_mtime, stat.st_mtime_nsec, stat.st_ctime, stat.st_ctime_nsec);
            let inner_dir = FileType::from_raw_mode(stat.st_mode).is_dir().then(|| dir.join(name));
            (hashed((name, stat.st_size, stat.st_ino, times)), inner_dir)
        }))
    })
}

#[cfg(not(unix))]
fn entries(dir: &Path) -> impl Iterator<Item = Option<(u64, Option<PathBuf>)>> {
    dir.read_dir().into_iter().flatten().map(|entry| {
        let path = entry.ok()?.path();
        let metadata = path.metadata().ok()?;
        let stamp = hashed((path.file_name(), super::stamp::of(&metadata)));
        Some((stamp, metadata.is_dir().then_some(path)))
    })
}

fn hashed(facts: impl Hash) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    facts.hash(&mut hasher);
    hasher.finish()
}
