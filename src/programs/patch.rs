//! The file headers of a patch: in the format of `apply_patch`, or a unified diff.

use super::vocabulary::Traits;
use super::walk::Walk;
use super::{Base, PathUse};
use crate::api::Via;

pub(super) fn read(walk: &mut Walk) {
    let (patch, arg) = match walk.arguments.take() {
        Some(word) => (word.text, Some(word.arg)),
        None => (walk.call.stdin, None),
    };
    for (path, removes) in patched_files(patch.unwrap_or_default()) {
        walk.record(PathUse { removes, ..PathUse::new(Some(path), arg, Via::Write, walk.base()) });
    }
}

/// Git's `a/` and `b/` are taken off a name, whatever `-p` says.
pub(super) fn read_diff(walk: &mut Walk) {
    let (diff, traits) = (walk.call.stdin.unwrap_or_default(), walk.run.traits);
    let from_top = traits.has(Traits::PATHSPECS) && diff.contains("diff --git ");
    let base = if from_top { Base::Checkout } else { walk.base() };
    let via = if traits.has(Traits::DRY) { Via::Read } else { Via::Write };
    for (old, new) in diff.lines().zip(diff.lines().skip(1)) {
        let Some((old, new)) = old.strip_prefix("--- ").zip(new.strip_prefix("+++ ")) else { continue };
        let deleted = new.starts_with("/dev/null");
        let name = if deleted {
            old.strip_prefix("a/").unwrap_or(old)
        } else {
            new.strip_prefix("b/").unwrap_or(new)
        };
        let path = PathUse::new(name.split('\t').next(), None, via, base);
        walk.record(PathUse { removes: deleted && via == Via::Write, ..path });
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
