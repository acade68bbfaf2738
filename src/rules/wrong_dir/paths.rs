//! A relative path that is right from a directory above.

use super::{Misplaced, top_above};
use crate::analysis::{Matching, Miss, Sought};
use crate::base::path_text::dirname;
use crate::base::{Checkout, Disk, ShellPath, Span};
use crate::rules::{Evidence, pathspecs, words};

pub(super) fn misplaced<'e>(
    evidence: &Evidence,
    disk: &Disk,
    word: Span,
    text: &'e str,
    miss: &'e Miss,
) -> Option<Misplaced<'e>> {
    let (dialect, base) = (evidence.machine.dialect, &miss.base);
    let (homes, is_doubled) = homes(evidence, disk, text.trim_start_matches("./"), miss);
    let target = dialect.resolve(homes.first()?, text);
    if miss.matching != Matching::Disk && git_may_know(evidence, disk, text, miss, is_doubled) {
        return None;
    }
    let mut fixed = spelled_like(text, words::as_path(&base.way_to(&target)));
    let is_also_ref = || {
        miss.matching != Matching::Disk
            && Checkout::of(disk, base).is_some_and(|checkout| pathspecs::may_be_ref(disk, &checkout, &fixed))
    };
    if (miss.is_program && !fixed.contains('/')) || is_also_ref() {
        fixed.insert_str(0, "./");
    }
    // A program takes `..` from the real place of its directory, and git reaches only its own checkout.
    let leads_there =
        disk.real_so_far(&dialect.resolve(&disk.real_so_far(base), &fixed)) == disk.real_so_far(&target);
    let is_in_reach =
        miss.matching == Matching::Disk || Checkout::of(disk, base) == Checkout::of(disk, &target);
    let edit = words::replacement(evidence, miss.command, word, text, &fixed);
    let edits = if leads_there && is_in_reach { Vec::from_iter(edit) } else { Vec::new() };
    let fixed = if evidence.quote_target(text) == text { words::quoted(evidence, &fixed) } else { None };
    Some(Misplaced { is_doubled, fixed, edits, ..Misplaced::new(text, miss, homes) })
}

/// The directories that `path` is right from, and whether it leads from there through the one that it is used in.
fn homes(evidence: &Evidence, disk: &Disk, path: &str, miss: &Miss) -> (Vec<ShellPath>, bool) {
    let (dialect, base) = (evidence.machine.dialect, &miss.base);
    let top = top_above(evidence, disk, base);
    let exists_from =
        |dir: &ShellPath, path: &str| evidence.machine.find(&dialect.resolve(dir, path)).exists();
    let first_name = path.split('/').next().unwrap_or_default();
    let has_several_names = path.trim_end_matches('/').contains('/');
    let can_be_doubled =
        !path.starts_with("..") && (miss.is_firm || !evidence.trace.may_have_made(first_name, miss.command));
    let mut dirs_above = base.ancestors().skip(1);
    let doubled =
        dirs_above.find(|above| can_be_doubled && dialect.resolve(above, path).is_in(base)).filter(|dir| {
            match miss.sought {
                Sought::Path => exists_from(dir, path),
                // A word such as `cli` may well be a branch or a package, and `lib/lib` may be there on purpose.
                Sought::Perhaps => {
                    has_several_names && exists_from(dir, path) && !exists_from(base, first_name)
                }
                Sought::NewFile => true,
                // A project often has a package of its own name.
                _ => has_several_names && (dir.is_in(&top) || *dir != base.parent()),
            }
        });
    let needed = match miss.sought {
        _ if doubled.is_some() => return (doubled.into_iter().collect(), true),
        Sought::Path if miss.is_firm => path,
        Sought::NewFile if miss.is_firm => dirname(path),
        _ => return (Vec::new(), false),
    };
    let dirs = base.ancestors().skip(1).take_while(|dir| dir.is_in(&top));
    (dirs.filter(|dir| dialect.resolve(dir, needed).is_in(&top) && exists_from(dir, needed)).collect(), false)
}

/// Whether git may find something by this word, although nothing is on the disk.
fn git_may_know(evidence: &Evidence, disk: &Disk, text: &str, miss: &Miss, is_doubled: bool) -> bool {
    let Some(checkout) = Checkout::of(disk, &miss.base) else { return false };
    let resolve = |path| evidence.machine.dialect.resolve(&miss.base, path);
    // Where a package holds a directory of its own name, any path in that may have been there once.
    let first_name = text.trim_start_matches("./").split('/').next().unwrap_or_default();
    let is_nested = is_doubled && miss.matching == Matching::History;
    let known = resolve(if is_nested { first_name } else { text });
    disk.has(&known)
        || pathspecs::is_in_index(disk, &checkout, &known).unwrap_or(!is_doubled)
        || pathspecs::may_be_ref(disk, &checkout, text)
        || evidence.trace.was_given(text, miss.command)
}

/// `path` with the `./` and the last slash of `original`, which matter to programs such as go and rsync.
pub(super) fn spelled_like(original: &str, path: String) -> String {
    let needs_dot = original.starts_with("./") && !matches!(path.split('/').next(), Some("." | ".."));
    let slash = if original.ends_with('/') { "/" } else { "" };
    format!("{}{path}{slash}", if needs_dot { "./" } else { "" })
}
