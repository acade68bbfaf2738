//! `apply_patch`: the file headers of a patch in Codex's format.

use super::PathUse;
use super::walk::Walk;
use crate::Via;

pub(super) fn read(walk: &mut Walk) {
    let (patch, arg) = match walk.take() {
        Some(word) => (word.text, Some(word.arg)),
        None => (walk.call.stdin, None),
    };
    for (path, removes) in patched_files(patch.unwrap_or_default()) {
        walk.record(PathUse { removes, ..PathUse::new(Some(path), arg, Via::Write, walk.base()) });
    }
}

/// Each file that `patch` writes, and whether it is deleted or moved away.
pub(crate) fn patched_files(patch: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut headers = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")).peekable();
    std::iter::from_fn(move || {
        let (action, path) = headers
            .find(|(action, _)| matches!(*action, "Add File" | "Update File" | "Delete File" | "Move to"))?;
        let moved = headers.peek().is_some_and(|(next, _)| *next == "Move to");
        Some((path.trim(), moved || action == "Delete File"))
    })
}
