//! Which of the files found a conversation has yet to hear of.

use std::collections::HashSet;

use super::discovery::{Extras, Finder, SourceId};
use super::ledger::Entry;
use super::{Discovery, Ledger, Named, Omission, Project, State};
use crate::path::parent;

/// A reason is for a listing, and a command can be long.
const MAX_WHY_CHARS: usize = 200;

impl Project {
    /// Like [`discover`](Self::discover), but only the files that `ledger` lacks, which it then holds.
    /// This is for a caller that reads the files itself, so no budget applies.
    pub fn claim(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Discovery {
        let mut news = News::new(self, None, ledger);
        let mut discovery = Discovery::default();
        for path in paths {
            news.blame(path.as_ref());
            for id in news.finder.visit(path.as_ref()) {
                if !news.is_owed(id, true) {
                    continue;
                }
                let source = news.finder.source(id);
                let (file, withheld) = (source.file.clone(), source.withheld);
                news.record(id, withheld.map_or(State::Sent, State::Named));
                match withheld {
                    Some(why) => discovery.named.push(Named { file, why }),
                    None => discovery.files.push(file),
                }
            }
        }
        discovery
    }

    /// Records files that the model gets some other way. Those that would never be sent are passed over.
    pub(crate) fn mark_seen(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
        why: &str,
        ledger: &mut Ledger,
    ) {
        let mut news = News::new(self, None, ledger);
        news.blame(why);
        for path in paths {
            if let Some(id) = news.finder.single(path.as_ref()) {
                news.mark_seen(id);
            }
        }
    }
}

/// One call's search, set against a ledger.
pub(super) struct News<'a> {
    pub finder: Finder<'a>,
    pub ledger: &'a mut Ledger,
    /// The reason that new entries are given.
    why: String,
    /// The `twin_key` of every file that the model has. Most calls never need it.
    held: Option<HashSet<String>>,
}

impl<'a> News<'a> {
    pub fn new(project: &'a Project, extras: Option<Extras<'a>>, ledger: &'a mut Ledger) -> Self {
        Self { finder: Finder::new(project, extras), ledger, why: String::new(), held: None }
    }

    pub fn why(&self) -> &str {
        &self.why
    }

    /// Sets the reason that entries are given from now on.
    pub fn blame(&mut self, why: &str) {
        self.why = why.chars().take(MAX_WHY_CHARS).collect();
    }

    /// Whether the file has to be sent or named. One that proves redundant is recorded as such.
    pub fn is_owed(&mut self, id: SourceId, direct: bool) -> bool {
        let source = self.finder.source(id);
        let before = self.ledger.entry(&source.real).map(|entry| entry.state);
        if source.withheld.is_some() {
            return before.is_none();
        }
        match self.unchanged_state(id) {
            Some(State::Named(Omission::Deferred)) if !direct => return false,
            None | Some(State::Named(Omission::Deferred | Omission::Sample | Omission::OtherRepository)) => {}
            Some(_) => return false,
        }
        // A file that changes is sent even if a twin has the new text: its old text has to be displaced.
        let changed = before.is_some_and(is_held);
        let redundant = self.finder.is_repeat(id) || (!changed && self.has_twin(id));
        if redundant {
            self.record(id, State::Redundant);
        }
        !redundant
    }

    pub fn mark_seen(&mut self, id: SourceId) {
        if !matches!(self.unchanged_state(id), Some(State::Sent | State::Seen)) {
            self.record(id, State::Seen);
        }
    }

    pub fn record(&mut self, id: SourceId, state: State) {
        let source = self.finder.source(id);
        let entry = Entry {
            path: source.file.path.clone(),
            scope: source.file.scope.clone(),
            state,
            why: self.why.clone(),
            real: source.real.clone(),
            relative: source.relative.clone(),
            digest: self.digest(id),
            stamp: (!source.is_fresh()).then(|| source.stamp()),
        };
        if let Some(held) = self.held.as_mut().filter(|_| is_held(state)) {
            held.insert(twin_key(&entry.relative, &entry.digest));
        }
        self.ledger.record(entry);
    }

    /// The file's state in the ledger, unless it has changed since. Its stamp usually spares reading it.
    pub fn unchanged_state(&mut self, id: SourceId) -> Option<State> {
        let source = self.finder.source(id);
        let (entry, stamp) = (self.ledger.entry(&source.real)?, Some(source.stamp()));
        let state = entry.state;
        if entry.stamp != stamp {
            if entry.digest != self.digest(id) {
                return None;
            }
            if !source.is_fresh() {
                self.ledger.record(Entry { stamp, ..entry.clone() });
            }
        }
        Some(state)
    }

    /// The digest of the file's text. One that is not to be read is known by its stamp.
    fn digest(&self, id: SourceId) -> String {
        self.finder
            .content(id)
            .map_or_else(|_| self.finder.source(id).stamp(), |content| content.digest.clone())
    }

    /// Whether the model has the same text from the same place: in another worktree, or by another name.
    fn has_twin(&mut self, id: SourceId) -> bool {
        let key = twin_key(&self.finder.source(id).relative, &self.digest(id));
        let held = self.ledger.entries().iter().filter(|entry| is_held(entry.state));
        let keys = || held.map(|entry| twin_key(&entry.relative, &entry.digest)).collect();
        self.held.get_or_insert_with(keys).contains(&key)
    }
}

fn is_held(state: State) -> bool {
    matches!(state, State::Sent | State::Sending(_) | State::Seen)
}

fn twin_key(relative: &str, digest: &str) -> String {
    [digest, parent(&format!("/{relative}"))].concat()
}
