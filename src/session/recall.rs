//! Keeping the ledger true to what the model has: from its host, and in a history that was restored.

use super::conversation::Conversation;
use super::{EventKind, History, LogNews, OwnLoads, Wait, notes};
use crate::base::ShellPath;
use crate::base::text::digest;
use crate::context::BEFORE_PATH;

impl Conversation<'_> {
    /// Records what the model has lost since the last event, and what it has had from its host.
    pub(super) fn catch_up(&mut self) {
        let (host, dir) = (self.host.name().map(String::from), Some(self.place.dir.clone()));
        // A host that moves a conversation does not load there what it would at the start.
        let is_new = self.state.host != host
            || self.state.dir.is_none()
            || (self.state.dir != dir && self.event.dir.is_some());
        (self.state.host, self.state.dir) = (host, dir);

        let is_restored = self.event.kind == EventKind::Restored && self.event.history.is_none();
        let is_call = matches!(self.event.kind, EventKind::Before { .. });
        let is_overdue = self.state.awaits_history && is_call;
        let mut logged = None;
        if is_restored {
            self.state.spent.clear();
        }
        if self.log_shows_loss() || is_restored || is_overdue {
            logged = self.host.history(if is_overdue { Wait::Briefly } else { Wait::No });
            // Only a conversation that is new to us has anything to gain by trying again.
            self.state.awaits_history = logged.is_none() && is_restored && is_new;
        }
        if let Some(history) = &logged {
            self.recall(history);
        }
        match &self.event.history {
            Some(texts) => self.recall(&History::of(texts)),
            None => self.mark_loaded(self.said_to_be_loaded().collect(), "loaded by the host"),
        }
        if is_new || logged.is_some() || (self.state.awaits_startup && is_call) {
            self.mark_startup();
        }
    }

    fn log_shows_loss(&mut self) -> bool {
        let read = self.state.log_read.unwrap_or(0);
        let Some(LogNews { end, has_loss }) = self.host.log_news(read) else { return false };
        if has_loss || !self.event.is_about_call() || end.abs_diff(read) >= LogNews::MAX_REREAD {
            self.state.log_read = Some(end);
        }
        // Where the history is lost as a whole, the log may not show that yet.
        has_loss && self.event.kind != EventKind::Lost
    }

    /// Records what the host itself gives the model with this event's call.
    pub(super) fn mark_own_loads(&mut self) {
        let Some(view) = self.place.view() else { return };
        let why = "loaded by the host";
        match self.host.loads_for_call(view, self.state.fallback) {
            Some(OwnLoads::For(paths, kinds)) => view.mark_own(&kinds, paths, why, self.ledger, |_| true),
            Some(OwnLoads::OnceFor(paths, kinds)) => {
                let is_first = |file: &ShellPath| self.state.spent.insert(digest(file.as_str().as_bytes()));
                view.mark_own(&kinds, paths, why, self.ledger, is_first);
            }
            Some(OwnLoads::Files(files)) => self.mark_loaded(view.with_imports(files), why),
            None => {}
        }
    }

    fn mark_startup(&mut self) {
        let Some(view) = self.place.view() else { return };
        let startup = self.host.startup(view);
        self.state.fallback = startup.fallback;
        self.state.awaits_startup = startup.is_partly_known;
        self.mark_loaded(startup.loaded, "loaded by the host at the start");
        if let Some((file, bytes)) = startup.cut {
            view.mark_cut(&file, bytes, "cut by the host at the start", self.ledger);
        }
    }

    /// Makes the ledger hold just what the history does.
    fn recall(&mut self, history: &History) {
        if !history.is_partial {
            self.state.introduction = None;
            self.state.said.clear();
            self.recall_whereabouts(history);
        }
        if let Some(text) = self.introduction().filter(|text| history.holds(text)) {
            self.state.introduction = Some(text);
        }
        self.state.said.extend(history.between(notes::OPENING, ']').into_iter().map(String::from));

        let Some(view) = self.place.view() else { return };
        let locate = |path: &str| view.disk.dialect.absolute(path);
        let is_held = |path: &ShellPath| view.is_held(path, |text| history.holds(text));
        if !history.is_partial {
            self.ledger.retain(|record| {
                record.status.is_whole() && locate(record.path.as_str()).is_some_and(|path| is_held(&path))
            });
        }
        let at_start = view.discover(&view.project.touches(["."])).files;
        let ours =
            history.between(BEFORE_PATH, '"').into_iter().chain(history.files.iter().map(String::as_str));
        let named = at_start.iter().map(|file| file.path.as_str()).chain(ours).filter_map(locate);
        let held = named.chain(self.said_to_be_loaded()).filter(is_held).collect();
        self.mark_loaded(held, "in the system prompt or the history");
    }

    fn said_to_be_loaded(&self) -> impl Iterator<Item = ShellPath> {
        let base = self.place.project.as_ref().map_or(&self.place.cwd, |project| &project.start);
        self.event.loaded.iter().map(|path| self.place.dialect().resolve(base, path))
    }

    pub(super) fn mark_loaded(&mut self, files: Vec<ShellPath>, why: &str) {
        if !files.is_empty()
            && let Some(view) = self.place.view()
        {
            view.mark_loaded(files, why, self.ledger);
        }
    }
}
