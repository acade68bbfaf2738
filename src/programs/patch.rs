//! `apply_patch`: the file headers of a patch in Codex's format.

use super::PathUse;
use super::walk::Walk;
use crate::Via;

pub(super) fn read(walk: &mut Walk) {
    let (patch, arg) = match walk.take() {
        Some(word) => (word.text, Some(word.arg)),
        None => (walk.call.stdin, None),
    };
    let mut updated: Option<usize> = None;
    for line in patch.unwrap_or_default().lines() {
        let Some((action, path)) = line.strip_prefix("*** ").and_then(|header| header.split_once(": "))
        else {
            continue;
        };
        let paths = &mut walk.usage.paths;
        match action {
            "Update File" => updated = Some(paths.len()),
            "Add File" | "Delete File" => {}
            "Move to" => {
                if let Some(source) = updated.take().and_then(|index| paths.get_mut(index)) {
                    source.removes = true;
                }
            }
            _ => continue,
        }
        let written = PathUse::new(Some(path.trim()), arg, Via::Write, walk.base());
        walk.record(PathUse { removes: action == "Delete File", ..written });
    }
}
