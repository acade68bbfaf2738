//! The rules in one folder, such as `.claude/rules`. Their front matter is read once in a conversation, and
//! again when a file there changes.

use serde::{Deserialize, Serialize};

use super::Ledger;
use super::formats::{Format, Reach, SEPARATOR};
use crate::base::{Disk, ShellPath, stamp};

/// The entries that are looked at in one folder, with those below it.
const MAX_ENTRIES: usize = 1000;
/// Front matter is far shorter.
const HEAD_BYTES: u64 = 8 << 10;
/// What stands in place of the globs of a rule that has none. A glob never starts with a space.
const ALWAYS: &str = " always";
const MANUAL: &str = " manual";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct RuleFolder {
    pub path: String,
    /// Changes with any of its files.
    stamp: u64,
    /// A line for each rule: its path from the folder, and its globs. Every call goes through these, and one
    /// text costs far less than a list of lists.
    lines: String,
}

impl RuleFolder {
    pub fn read(disk: &Disk, folder: &ShellPath, format: &Format, ledger: &mut Ledger) -> Self {
        let stamp = disk.stamp_of_tree(folder, MAX_ENTRIES);
        if let Some(known) = ledger.rule_folder(folder.as_str()).filter(|known| known.stamp == stamp) {
            return known;
        }
        let (mut lines, mut is_settled) = (String::new(), true);
        for name in rule_names(disk, folder, format) {
            let file = folder.child(&name);
            let Some((head, metadata)) = disk.head(&file, HEAD_BYTES).zip(disk.metadata(&file)) else {
                continue;
            };
            is_settled &= !stamp::is_fresh(&metadata);
            let reach = format.reach(&head);
            let globs = match &reach {
                Reach::Always => ALWAYS,
                Reach::Manual => MANUAL,
                Reach::Paths(globs) => globs,
            };
            lines += &format!("{name}{SEPARATOR}{globs}\n");
        }
        let read = Self { path: folder.as_str().into(), stamp, lines };
        if is_settled && !read.lines.is_empty() {
            ledger.keep_rule_folder(read.clone());
        }
        read
    }

    /// Each rule's path from the folder, in order, and its reach.
    pub fn rules(&self) -> impl Iterator<Item = (&str, Reach<'_>)> {
        self.lines.lines().filter_map(|line| {
            Some(match line.split_once(SEPARATOR)? {
                (name, ALWAYS) => (name, Reach::Always),
                (name, MANUAL) => (name, Reach::Manual),
                (name, globs) => (name, Reach::Paths(globs.into())),
            })
        })
    }
}

/// The path from `folder` of each rule, in order.
fn rule_names(disk: &Disk, folder: &ShellPath, format: &Format) -> Vec<String> {
    let (mut names, mut dirs, mut room) = (Vec::new(), vec![folder.clone()], MAX_ENTRIES);
    while let Some(dir) = dirs.pop() {
        for name in disk.list(&dir).into_iter().flatten().take(room).flatten() {
            room -= 1;
            let path = dir.child(&name);
            if disk.is_dir(&path) {
                dirs.push(path);
            } else if name.ends_with(format.ending) {
                names.push(folder.way_to(&path));
            }
        }
    }
    names.retain(|name| !name.contains([SEPARATOR, '\n']));
    names.sort();
    names
}
