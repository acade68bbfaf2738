//! The paths in git's index, whose format `git help gitformat-index` describes.
//!
//! Only the paths are needed. The library for this format would more than double the crates that are linked.

use super::path_text::below;
use super::{Checkout, Disk, ShellPath};

const MAX_BYTES: u64 = 64 << 20;
const HEADER_BYTES: usize = 12;
/// An entry starts with times and sizes, and goes on with an object's id and with flags.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;

/// Shows `visit` each path, from the top of the checkout. A sparse index ends a directory's path with a slash.
/// Returns `None` if the paths cannot all be read.
pub(crate) fn for_each_path(disk: &Disk, checkout: &Checkout, mut visit: impl FnMut(&str)) -> Option<()> {
    let file = checkout.git_dir.child("index");
    if !disk.has(&file) {
        return Some(());
    }
    // A split index keeps most of its paths in another file.
    if disk.list(&checkout.git_dir)?.flatten().any(|name| name.starts_with("sharedindex.")) {
        return None;
    }
    let index = disk.bytes(&file, MAX_BYTES)?;
    let number = |at: usize| Some(u32::from_be_bytes(*index.get(at..)?.first_chunk()?));
    let (version, count) = (number(4)?, number(8)?);
    if !index.starts_with(b"DIRC") || !(2..=4).contains(&version) {
        return None;
    }
    let (id_bytes, mut at, mut path) = (checkout.object_id_bytes(disk), HEADER_BYTES, Vec::new());
    for _ in 0..count {
        let entry = at;
        at += STAT_BYTES + id_bytes;
        let flags = u16::from_be_bytes(*index.get(at..)?.first_chunk()?);
        at += if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        // Version 4 says how much to take off the path before, and what to add.
        let dropped = if version == 4 { read_number(&index, &mut at)? } else { path.len() };
        path.truncate(path.len().checked_sub(dropped)?);
        let added = memchr::memchr(0, index.get(at..)?)?;
        path.extend(&index[at..at + added]);
        at += added + 1;
        if version < 4 {
            at = entry + (at - entry).next_multiple_of(8);
        }
        if path.len() > super::limits::PATH_BYTES {
            return None;
        }
        if let Ok(path) = str::from_utf8(&path) {
            visit(path);
        }
    }
    Some(())
}

/// Shows `visit` each tracked path below `dir`, from there.
pub(crate) fn for_each_path_in(disk: &Disk, dir: &ShellPath, mut visit: impl FnMut(&str)) -> Option<()> {
    let checkout = Checkout::of(disk, dir)?;
    let real = disk.real(dir)?;
    let way = real.below(&checkout.top)?;
    for_each_path(disk, &checkout, |path| {
        if let Some(relative) = if way.is_empty() { Some(path) } else { below(path, way) } {
            visit(relative);
        }
    })
}

/// Seven bits come from each byte, and the eighth says that another follows.
fn read_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        number = number.checked_mul(128)? + usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?;
    }
}
