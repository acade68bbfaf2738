//! The rules in one folder, such as `.claude/rules`. Their front matter is read once in a conversation, and
//! again when a file there changes.

use std::fs::Metadata;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use super::formats::{Format, Reach};
use super::{Ledger, stamp};
use crate::base::{Disk, ShellPath};

/// The entries that are looked at in one folder, with those below it.
const MAX_ENTRIES: usize = 1000;
/// Front matter is far shorter.
const HEAD_BYTES: u64 = 8 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct RuleFolder {
    pub path: String,
    /// Changes with any of its rules.
    stamp: u64,
    /// Each rule's path from the folder, in order, and its reach.
    pub rules: Vec<(String, Reach)>,
}

impl RuleFolder {
    pub fn read(disk: &Disk, folder: &ShellPath, format: &Format, ledger: &mut Ledger) -> Self {
        let mut stamp = 0u64;
        each_rule(disk, folder, format, |way, name, metadata| {
            let mut hasher = fnv::FnvHasher::default();
            [way, name].iter().for_each(|part| hasher.write(part.as_bytes()));
            stamp::feed(metadata, &mut hasher);
            // A sum does not depend on the order of a listing.
            stamp = stamp.wrapping_add(hasher.finish());
        });
        if let Some(known) = ledger.rule_folder(folder.as_str()).filter(|known| known.stamp == stamp) {
            return known;
        }
        let (mut rules, mut is_settled) = (Vec::new(), true);
        each_rule(disk, folder, format, |way, name, metadata| {
            let name = [way, name].concat();
            is_settled &= !stamp::is_fresh(metadata);
            rules.extend(disk.head(&folder.child(&name), HEAD_BYTES).map(|head| (name, format.reach(&head))));
        });
        rules.sort_by(|(one, _), (other, _)| one.cmp(other));
        let read = Self { path: folder.as_str().into(), stamp, rules };
        if is_settled && !read.rules.is_empty() {
            ledger.keep_rule_folder(read.clone());
        }
        read
    }
}

/// Shows `visit` the way from `folder` to each rule's directory, its name and its metadata.
fn each_rule(disk: &Disk, folder: &ShellPath, format: &Format, mut visit: impl FnMut(&str, &str, &Metadata)) {
    let (mut ways, mut room) = (vec![String::new()], MAX_ENTRIES);
    while let Some(way) = ways.pop() {
        let dir = if way.is_empty() { folder.clone() } else { folder.child(way.trim_end_matches('/')) };
        for (name, metadata) in disk.list_with_metadata(&dir, room).iter().take(room) {
            room -= 1;
            if metadata.is_dir() {
                ways.push(format!("{way}{name}/"));
            } else if name.ends_with(format.ending) {
                visit(&way, name, metadata);
            }
        }
    }
}
