//! Keeping the ledger true to what the model has: from its host, and in a history that was restored.

use super::place::Place;
use super::profile::SecondCopy;
use super::state::Remarks;
use super::whereabouts::Whereabouts;
use super::{EventKind, History, LogNews, OwnLoads, State, Wait, wording};
use crate::base::text::digest;
use crate::base::{RealPath, ShellPath};
use crate::context::{BEFORE_PATH, Ledger};

const BY_HOST: &str = "loaded by the host";

pub(super) struct Recall<'a> {
    pub place: &'a Place<'a>,
    pub state: &'a mut State,
    pub ledger: &'a mut Ledger,
}

impl Recall<'_> {
    /// Records what the model has lost since the last event, and what it has had from its host.
    pub fn catch_up(&mut self) {
        let Place { event, host, .. } = *self.place;
        let (name, dir) = (self.place.profile.name.map(String::from), Some(self.place.dir.clone()));
        // A host that moves a conversation does not load there what it would at the start.
        let is_new = self.state.host != name
            || self.state.dir.is_none()
            || (self.state.dir != dir && event.dir.is_some());
        (self.state.host, self.state.dir) = (name, dir);

        let is_restored = event.kind == EventKind::Restored && event.history.is_none();
        let is_call = matches!(event.kind, EventKind::Before { .. });
        let is_overdue = self.state.awaits_history && is_call;
        let mut logged = None;
        if is_restored {
            (self.state.loaded_once, self.state.has_lost_history) = Default::default();
        }
        if self.log_shows_loss() || is_restored || is_overdue {
            logged = host.history(if is_overdue { Wait::Briefly } else { Wait::No });
            // Only a conversation that is new to us has anything to gain by trying again.
            self.state.awaits_history = logged.is_none() && is_restored && is_new;
        }
        if let Some(history) = &logged {
            self.match_history(history);
        }
        match &event.history {
            Some(texts) => self.match_history(&History::of(texts)),
            None => {
                let repeated = self.mark_loaded(self.locate(&event.loaded), BY_HOST);
                self.note_duplicates(&repeated);
            }
        }
        if is_new || logged.is_some() || (self.state.awaits_startup && is_call) {
            self.mark_startup();
        }
    }

    /// Records what the host itself gives the model with this event's call.
    pub fn mark_own_loads(&mut self) {
        let Some(view) = self.place.view() else { return };
        let key = |file: &ShellPath| digest(file.as_str().as_bytes());
        let repeated = match self.place.host.own_loads(view, self.state.fallback) {
            Some(OwnLoads::For(paths, kinds)) => {
                let (paths, second_copy) = (self.locate(&paths), self.place.profile.second_copy);
                let read: Vec<_> = paths.iter().filter_map(|path| view.disk.real(path)).collect();
                let is_loaded = |file: &ShellPath| {
                    let is_read_itself = view.disk.real(file).is_some_and(|file| read.contains(&file));
                    if is_read_itself && second_copy == SecondCopy::UnlessRead {
                        self.state.loaded_once.insert(key(file));
                    }
                    (!is_read_itself || second_copy == SecondCopy::Always)
                        && !self.state.loaded_once.contains(&key(file))
                };
                view.mark_own(&kinds, paths, BY_HOST, self.ledger, is_loaded)
            }
            Some(OwnLoads::OnceFor(paths, kinds)) if !self.state.has_lost_history => {
                let paths = self.locate(&paths);
                view.mark_own(&kinds, paths, BY_HOST, self.ledger, |file| {
                    self.state.loaded_once.insert(key(file))
                })
            }
            Some(OwnLoads::Files(files)) => self.mark_loaded(view.with_imports(self.locate(&files)), BY_HOST),
            _ => Vec::new(),
        };
        self.note_duplicates(&repeated);
    }

    fn note_duplicates(&mut self, repeated: &[RealPath]) {
        if self.place.profile.second_copy != SecondCopy::Never {
            for file in repeated {
                self.ledger.change_usage(file, |usage| usage.is_duplicate = true);
            }
        }
    }

    fn log_shows_loss(&mut self) -> bool {
        let (read, event) = (self.state.log_read.unwrap_or(0), self.place.event);
        let Some(LogNews { end, has_loss }) = self.place.host.log_news(read) else { return false };
        if has_loss || !event.is_about_call() || end.abs_diff(read) >= LogNews::MAX_REREAD {
            self.state.log_read = Some(end);
        }
        // Where the history is lost as a whole, the log may not show that yet.
        has_loss && event.kind != EventKind::Lost
    }

    fn mark_startup(&mut self) {
        let Some(view) = self.place.view() else { return };
        let startup = self.place.host.startup(view);
        self.state.fallback = startup.fallback;
        self.state.awaits_startup = startup.is_partly_known;
        self.mark_loaded(self.locate(&startup.loaded), "loaded by the host at the start");
        if let Some((file, bytes)) = startup.cut {
            view.mark_cut(&view.project.locate(&file), bytes, "cut by the host at the start", self.ledger);
        }
    }

    /// Makes the ledger hold just what the history does.
    fn match_history(&mut self, history: &History) {
        let place = self.place;
        if !history.is_partial {
            (self.state.introduction, self.state.remarks) = (None, Remarks::default());
            Whereabouts { place, last_read: &mut self.state.whereabouts }.recall(history);
        }
        if let Some(text) = place.introduction().filter(|text| history.holds(text)) {
            self.state.introduction = Some(text);
        }
        for name in history.between(wording::OPENING, ']') {
            if wording::is_name_of_remark(name) {
                self.state.remarks.insert(name);
            }
        }

        let Some(view) = place.view() else { return };
        let absolute = |path: &str| place.dialect().absolute(path);
        let is_held = |path: &ShellPath| view.is_held(path, |text| history.holds(text));
        if !history.is_partial {
            self.ledger.lose(|record| {
                record.status.is_whole() && absolute(record.path.as_str()).is_some_and(|path| is_held(&path))
            });
        }
        let at_start = view.discover(&view.project.touches(["."])).files;
        let named =
            history.between(BEFORE_PATH, '"').into_iter().chain(history.files.iter().map(String::as_str));
        let candidates = at_start.iter().map(|file| file.path.as_str()).chain(named).filter_map(absolute);
        let held = candidates.chain(self.locate(&place.event.loaded)).filter(is_held).collect();
        self.mark_loaded(held, "in the system prompt or the history");
    }

    fn locate(&self, paths: &[String]) -> Vec<ShellPath> {
        let Some(project) = &self.place.project else { return Vec::new() };
        paths.iter().map(|path| project.locate(path)).collect()
    }

    /// Returns those that the model had in another way.
    fn mark_loaded(&mut self, files: Vec<ShellPath>, why: &str) -> Vec<RealPath> {
        match self.place.view() {
            Some(view) if !files.is_empty() => view.mark_loaded(files, why, self.ledger),
            _ => Vec::new(),
        }
    }
}
