//! What a command has changed on the disk, along one path through it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::Entry;
use crate::analysis::disk::{Disk, Found};
use crate::limits;
use crate::path::{ancestors, below, join, normalize};

/// What stands at a path now, and so what is below it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Change {
    Removed,
    File,
    Link(Rc<str>),
    EmptyDir,
    /// A directory whose content is not known, such as a clone.
    FilledDir,
    /// What the real disk has at another path.
    CopyOf(Rc<str>),
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Overlay {
    /// An unknown program has run, so what is missing may have been made.
    pub unsettled: bool,
    /// One may still be running.
    busy: bool,
    edits: Option<Rc<Edits>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Edits {
    /// The nearest change above a path decides what is there.
    changes: BTreeMap<String, Change>,
    /// Below each of these, anything may have been removed; directories too, where true.
    doubted: BTreeMap<String, bool>,
    /// Paths known exactly, as they were made or removed after the last such doubt.
    settled: BTreeSet<String>,
}

impl Overlay {
    pub fn size(&self) -> usize {
        self.edits.as_ref().map_or(0, |edits| edits.changes.len() + edits.doubted.len())
    }

    /// The steps that the next change costs: the edits are copied if another path shares them.
    pub fn cost_to_edit(&self) -> usize {
        if self.edits.as_ref().is_some_and(|edits| Rc::strong_count(edits) > 1) { self.size() / 4 } else { 0 }
    }

    /// Whether both are known to hold the same changes, without comparing them.
    pub fn shares_edits(&self, other: &Self) -> bool {
        self.edits.as_ref().map(Rc::as_ptr) == other.edits.as_ref().map(Rc::as_ptr)
    }

    /// Whether the command itself has left `path` as the real disk has it.
    pub fn is_original(&self, path: &str) -> bool {
        self.nearest(path).is_none()
    }

    pub fn unsettle(&mut self) {
        self.unsettled = true;
        if self.edits.as_ref().is_some_and(|edits| !edits.settled.is_empty()) {
            self.edit().settled.clear();
        }
    }

    /// Notes that anything below `dir` may be gone.
    pub fn doubt_below(&mut self, dir: &str, dirs_too: bool) {
        let edits = self.edit();
        *edits.doubted.entry(dir.to_owned()).or_default() |= dirs_too;
        edits.settled.clear();
    }

    /// Records a change. It is `exact` if it leaves no earlier doubt about what is below.
    pub fn set(&mut self, path: &str, change: Change, exact: bool) {
        let in_doubt = !self.busy
            && (self.unsettled || self.edits.as_ref().is_some_and(|edits| !edits.doubted.is_empty()));
        let edits = self.edit();
        let inside: Vec<_> = changes_below(&edits.changes, path).map(|(path, _)| path.clone()).collect();
        for path in inside {
            edits.changes.remove(&path);
        }
        edits.changes.insert(path.to_owned(), change);
        if exact && in_doubt {
            edits.settled.insert(path.to_owned());
        }
    }

    /// Makes `to` what `from` is now.
    pub fn copy(&mut self, from: &str, to: &str) {
        let top = match self.nearest(from) {
            None => Change::CopyOf(from.into()),
            Some((change, "")) => change.clone(),
            Some((Change::CopyOf(origin), rest)) => Change::CopyOf(join(origin, rest).into()),
            Some(_) => Change::Unknown,
        };
        let inside = changes_below(&self.edit().changes, from);
        let inside: Vec<_> =
            inside.map(|(path, change)| (format!("{to}{}", &path[from.len()..]), change.clone())).collect();
        let is_doubted =
            self.edit().doubted.keys().any(|dir| below(dir, from).or(below(from, dir)).is_some());
        self.set(to, top, false);
        self.edit().changes.extend(inside);
        self.edit().settled.clear();
        if is_doubted {
            self.doubt_below(to, true);
        }
    }

    /// Keeps only what also holds in `other`.
    pub fn join(&mut self, other: &Self) {
        self.unsettled |= other.unsettled;
        self.busy |= other.busy;
        if self.edits == other.edits {
            return;
        }
        let none = Edits::default();
        let (ours, theirs) = (self.edit(), other.edits.as_deref().unwrap_or(&none));
        ours.settled.retain(|path| theirs.settled.contains(path));
        for (dir, dirs_too) in &theirs.doubted {
            *ours.doubted.entry(dir.clone()).or_default() |= dirs_too;
        }
        let paths = ours.changes.keys().chain(theirs.changes.keys());
        let differing = paths.filter(|path| ours.changes.get(*path) != theirs.changes.get(*path));
        for path in differing.cloned().collect::<BTreeSet<_>>().iter().rev() {
            self.set(path, Change::Unknown, false);
        }
    }

    /// Takes in the changes of a job that may or may not have got that far.
    pub fn join_running(&mut self, job: &Self) {
        self.join(job);
        self.busy |= job.unsettled;
    }

    /// Follows an absolute path as the kernel would. A link at its end is followed only if `follow`.
    pub fn find(&self, disk: &dyn Disk, path: &str, follow: bool) -> Found {
        let mut pending: Vec<String> = Vec::new();
        let mut names = path.split('/');
        let mut at = String::with_capacity(path.len());
        let (mut entry, mut links, mut firm) = (Entry::Dir, 0, true);
        loop {
            let from_link = pending.pop();
            let Some(name) = from_link.as_deref().or_else(|| names.next()) else { break };
            match (&entry, name) {
                (Entry::Dir | Entry::Missing, "" | ".") => continue,
                (Entry::Dir, "..") => {
                    at.truncate(at.rfind('/').unwrap_or(0));
                    continue;
                }
                (Entry::Dir | Entry::Missing, _) => at.extend(["/", name]),
                (Entry::Unknown, _) => return Found::unknown(),
                _ => return Found { entry: Entry::Missing, path: join(&at, name), firm },
            }
            if entry == Entry::Missing {
                continue;
            }
            entry = self.entry(disk, &at);
            firm &= self.is_firm(&at, &entry);
            let is_last = pending.is_empty() && names.clone().next().is_none();
            if let (Entry::Link(target), true) = (&entry, follow || !is_last) {
                links += 1;
                if links > limits::LINKS {
                    return Found::unknown();
                }
                pending.extend(target.rsplit('/').map(str::to_owned));
                at.truncate(if target.starts_with('/') { 0 } else { at.rfind('/').unwrap_or(0) });
                entry = Entry::Dir;
            }
        }
        let path = if entry == Entry::Missing || at.is_empty() { normalize(&at) } else { at };
        Found { entry, path, firm }
    }

    /// The names in a directory that holds no links in its path.
    pub fn list(&self, disk: &dyn Disk, dir: &str, most: usize) -> Option<Vec<String>> {
        let mut names = match self.nearest(dir) {
            None => disk.list(dir, most)?,
            Some((Change::EmptyDir, "")) => Vec::new(),
            Some((Change::CopyOf(origin), rest)) => disk.list(&normalize(&join(origin, rest)), most)?,
            Some(_) => return None,
        };
        for (path, change) in self.edits.iter().flat_map(|edits| changes_below(&edits.changes, dir)) {
            let Some(name) = below(path, dir).filter(|name| !name.contains('/')) else { continue };
            names.retain(|other| other != name);
            match change {
                Change::Removed => {}
                Change::Unknown => return None,
                _ => names.push(name.to_owned()),
            }
        }
        Some(names)
    }

    /// Whether names may have appeared in `dir`, or gone from it, unseen.
    pub fn may_differ(&self, dir: &str) -> bool {
        let doubted =
            |edits: &Rc<Edits>| edits.doubted.keys().any(|top| below(dir, top).or(below(top, dir)).is_some());
        (self.unsettled || self.edits.as_ref().is_some_and(doubted)) && !self.is_settled(dir)
    }

    fn entry(&self, disk: &dyn Disk, path: &str) -> Entry {
        match self.nearest(path) {
            None => disk.entry(path),
            Some((Change::CopyOf(origin), rest)) => disk.entry(&normalize(&join(origin, rest))),
            Some((Change::File, "")) => Entry::File,
            Some((Change::Link(target), "")) => Entry::Link(Rc::clone(target)),
            Some((Change::EmptyDir | Change::FilledDir, "")) => Entry::Dir,
            Some((Change::FilledDir | Change::Unknown, _)) => Entry::Unknown,
            Some(_) => Entry::Missing,
        }
    }

    fn is_firm(&self, path: &str, entry: &Entry) -> bool {
        let in_doubt = match entry {
            Entry::Unknown => return false,
            Entry::Missing => self.unsettled,
            _ => self.edits.as_ref().is_some_and(|edits| {
                ancestors(path).any(|dir| {
                    edits.doubted.get(dir).is_some_and(|dirs_too| *dirs_too || *entry != Entry::Dir)
                })
            }),
        };
        !in_doubt || self.is_settled(path)
    }

    fn is_settled(&self, path: &str) -> bool {
        self.edits.as_ref().is_some_and(|edits| ancestors(path).any(|dir| edits.settled.contains(dir)))
    }

    /// The change that decides `path`, and the rest of the path below it.
    fn nearest<'a>(&'a self, path: &'a str) -> Option<(&'a Change, &'a str)> {
        let changes = &self.edits.as_ref()?.changes;
        ancestors(path).find_map(|dir| Some((changes.get(dir)?, below(path, dir)?)))
    }

    fn edit(&mut self) -> &mut Edits {
        Rc::make_mut(self.edits.get_or_insert_default())
    }
}

fn changes_below<'a>(
    changes: &'a BTreeMap<String, Change>,
    dir: &str,
) -> impl Iterator<Item = (&'a String, &'a Change)> + use<'a> {
    let prefix = join(dir, "");
    let after = (std::ops::Bound::Excluded(prefix.clone()), std::ops::Bound::Unbounded);
    changes.range(after).take_while(move |(path, _)| path.starts_with(&prefix))
}
