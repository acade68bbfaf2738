//! `missing-path` rests on a call's result, so it is `suspicions` that raises it.

use std::collections::BTreeSet;

use super::Definition;
use crate::api::{Level, Rule};
use crate::base::path_text::{dirname, file_name};
use crate::base::{Checkout, Disk, ShellPath, git_index};

pub(super) static RULE: Definition = Definition {
    rule: Rule::MissingPath,
    name: "missing-path",
    level: Level::Warn,
    check: |_| Vec::new(),
    page: "\
A command or a file tool failed because a path is missing, and the project has exactly one near match.
That is the same name with another extension, the same ending under another prefix, or the same name
elsewhere.

    cat web/lib/button.ts                   # for web/src/button.ts
    cat /home/me/wrong/web/package.json     # for /repo/web/package.json

The match is looked for beside the path and in git's index, and only once the call has failed. The rule
is silent if several files match equally well, or if only a common name such as `index.ts` matches. It
needs the result, so `analyze` and `lint` never report it.

There is no fix. The message names the match.
",
};

/// The entries of one directory that are looked at for another extension.
const MAX_SIBLINGS: usize = 2000;

/// Many directories have a file or a directory of such a name, so the name alone says nothing.
const COMMON_STEMS: &str = "__init__ app bin build cargo config conftest constants dist dockerfile docs go \
    index layout lib main makefile mod package page pyproject readme route scripts setup src test tests \
    tsconfig types util utils";

/// The one path that `missing` is likely a slip for. `dir` is in the checkout that is searched.
pub(super) fn near_match(disk: &Disk, dir: &ShellPath, missing: &ShellPath) -> Option<ShellPath> {
    let siblings = disk.list(&missing.parent()).into_iter().flatten().take(MAX_SIBLINGS).flatten();
    let siblings: Vec<_> = siblings.filter(|name| differs_by_extension(name, missing.file_name())).collect();
    match &siblings[..] {
        [] => by_ending(disk, &Checkout::of(disk, dir)?, missing),
        [name] => Some(missing.parent().child(name)),
        _ => None,
    }
}

/// The tracked path that shares the longest ending with `missing`, if there is just one.
fn by_ending(disk: &Disk, checkout: &Checkout, missing: &ShellPath) -> Option<ShellPath> {
    let name = missing.file_name();
    let (mut best, mut most) = (BTreeSet::new(), 1);
    git_index::for_each_path(disk, checkout, |path| {
        if !path.contains(name) {
            return;
        }
        // The index lists no directories, so they are taken from the paths below them.
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        for candidate in ends.map(|end| &path[..end]) {
            let shared = shared_names(candidate, missing.as_str());
            if shared > most {
                (best, most) = (BTreeSet::new(), shared);
            }
            // Two are enough to show that there are several.
            if shared == most && best.len() < 2 && !best.contains(candidate) {
                best.insert(candidate.to_owned());
            }
        }
    })?;
    let [only] = &Vec::from_iter(best)[..] else { return None };
    let found = checkout.top.child(only);
    let is_likely = if disk.real_so_far(missing).is_in(&checkout.top) {
        is_near(found.as_str(), missing.as_str())
    } else {
        // Outside the project, only a wrong spelling of the way to it counts.
        most == only.split('/').count() && shared_names(found.as_str(), missing.as_str()) > 1
    };
    if is_likely && disk.has(&found) { Some(found) } else { None }
}

/// Whether `missing` may be a slip for `found`.
pub(crate) fn is_near(found: &str, missing: &str) -> bool {
    match shared_names(found, missing) {
        _ if found == missing => false,
        0 => dirname(found) == dirname(missing) && differs_by_extension(file_name(found), file_name(missing)),
        1 => !is_common(file_name(missing)),
        _ => true,
    }
}

/// Names in capitals, such as `LICENSE`, are common too, and so are those that start with a dot.
fn is_common(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    !stem.contains(char::is_lowercase)
        || COMMON_STEMS.split(' ').any(|common| common.eq_ignore_ascii_case(stem))
}

/// How many of their last names two paths have in common.
fn shared_names(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count()
}

fn differs_by_extension(found: &str, missing: &str) -> bool {
    let Some((stem, _)) = found.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) else { return false };
    found != missing && (missing == stem || missing.rsplit_once('.').is_some_and(|(other, _)| other == stem))
}
