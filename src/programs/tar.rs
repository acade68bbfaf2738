//! tar, whose mode decides what its operands are, and whose `-C` holds only for what follows it.

use super::PathUse;
use super::table::Entry;
use super::vocabulary::{Flag, Role, Traits};
use super::walk::{Walk, Word};
use crate::Via;

#[derive(Default)]
struct Archive<'a> {
    file: Option<Word<'a>>,
    creates: bool,
    extracts: bool,
}

pub(super) fn read(walk: &mut Walk, entry: &Entry) {
    let (first, start, first_path) = (walk.at, walk.base(), walk.usage.paths.len());
    let mut archive = Archive::default();
    let mut members = Vec::new();
    while let Some(word) = walk.take() {
        match word.text {
            Some(long) if long.starts_with("--") => {
                let (name, value) =
                    long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                archive.flag(walk, entry, name, value, word.arg, true);
            }
            // The first argument needs no dash, and then its letters take the next arguments in turn.
            Some(letters) if letters.starts_with('-') || word.arg == first => {
                let dashed = letters.starts_with('-');
                for (at, letter) in letters.char_indices().skip(dashed.into()) {
                    let rest =
                        Some(&letters[at + letter.len_utf8()..]).filter(|rest| dashed && !rest.is_empty());
                    if archive.flag(walk, entry, &format!("-{letter}"), rest, word.arg, dashed && at == 1)
                        && dashed
                    {
                        break;
                    }
                }
            }
            _ => members.push(PathUse::new(word.text, Some(word.arg), Via::Read, walk.base())),
        }
    }
    if let Some(file) = archive.file {
        walk.operand(if archive.creates { Role::Write } else { Role::Read }, file);
    }
    walk.usage.paths[first_path..].iter_mut().for_each(|path| path.base = start);
    if archive.extracts {
        walk.operand(Role::WriteDir, Word { text: Some("."), arg: 0 });
    } else if archive.creates {
        let removes = walk.run.traits.has(Traits::CONSUMES);
        let via = if removes { Via::Write } else { Via::Read };
        members.into_iter().for_each(|member| walk.record(PathUse { via, removes, ..member }));
    }
}

impl<'a> Archive<'a> {
    /// Reads the flag `name` of argument `arg`, and says whether it took a value.
    fn flag(
        &mut self,
        walk: &mut Walk<'a, '_>,
        entry: &Entry,
        name: &str,
        attached: Option<&'a str>,
        arg: usize,
        alone: bool,
    ) -> bool {
        self.creates |= matches!(name, "-c" | "-r" | "-u" | "--create" | "--append" | "--update");
        self.extracts |= matches!(name, "-x" | "--extract" | "--get");
        let role = match entry.flag(name) {
            Some(Flag::Value(role)) => role,
            Some(Flag::Switch(traits)) => {
                walk.run.traits |= traits;
                return false;
            }
            None => return false,
        };
        match attached.map(|text| Word { text: Some(text), arg }).or_else(|| walk.take()) {
            Some(value) if role == Role::Move => walk.move_to(value.text, arg, alone),
            Some(value) if matches!(name, "-f" | "--file") => self.file = Some(value),
            Some(value) => walk.operand(role, value),
            None => {}
        }
        true
    }
}
