//! Telling the model where its shell is, when that has changed unasked or is easily forgotten.

use super::conversation::Conversation;
use super::state::PendingCall;
use super::{History, Reply, notes};
use crate::api::{Answer, ShellModel};
use crate::base::escape::for_model;
use crate::base::text::digest;
use crate::base::{HostPath, ShellPath};

impl Conversation<'_> {
    fn keeps_dir(&self) -> bool {
        self.event.shell_model == Some(ShellModel::Persistent)
    }

    fn spelled(&self, dir: &ShellPath) -> String {
        for_model::path(self.place.dialect().export(dir).as_str()).to_string()
    }

    /// A host may report the real path of a directory that was reached through a link.
    fn is_shell_in(&self, dir: &HostPath) -> bool {
        let (disk, cwd) = (&self.place.disk, &self.place.cwd);
        let dir = disk.dialect.absolute(dir.as_str());
        dir.is_some_and(|dir| dir == *cwd || disk.real_so_far(&dir) == disk.real_so_far(cwd))
    }

    fn is_away(&self) -> bool {
        self.keeps_dir() && !self.is_shell_in(&self.place.dir)
    }

    /// Whether the model's last news of its shell no longer holds.
    pub(super) fn has_stale_whereabouts(&self) -> bool {
        match &self.state.whereabouts {
            Some(told) => self.keeps_dir() && *told != self.spelled(&self.place.cwd),
            None => self.is_away(),
        }
    }

    /// The model knows from now on where its shell is.
    pub(super) fn settle_whereabouts(&mut self) {
        self.state.whereabouts = self.is_away().then(|| self.spelled(&self.place.cwd));
    }

    pub(super) fn recall_whereabouts(&mut self, history: &History) {
        let (told, here) = (history.between(notes::WHEREABOUTS, ';'), self.spelled(&self.place.cwd));
        if self.state.whereabouts.as_deref().is_none_or(|last| !told.contains(&last)) {
            // The history does not say which came last, so any other directory may have.
            self.state.whereabouts = told.into_iter().min_by_key(|dir| *dir == here).map(String::from);
        }
    }

    /// Where a command may leave a shell that keeps its directory. `None` if it stays, and empty if unknown.
    pub(super) fn ends_of_move(&self, answer: &Answer) -> Option<Vec<HostPath>> {
        let ends = answer.end.possible.as_deref().unwrap_or_default();
        let stays = matches!(ends, [only] if *only == answer.cwd);
        (self.keeps_dir() && !stays).then(|| ends.iter().map(HostPath::new).collect())
    }

    pub(super) fn tell_after_resume(&mut self, reply: &mut Reply) {
        if self.is_away() || self.has_stale_whereabouts() {
            self.tell(notes::whereabouts(&self.spelled(&self.place.cwd)), reply);
        }
    }

    pub(super) fn tell_after_call(&mut self, call: &PendingCall, output: &str, reply: &mut Reply) {
        if self.place.is_cwd_removed {
            reply.context += &self.note_on_removed_dir();
            return;
        }
        if self.event.cwd.is_none() || !self.keeps_dir() {
            return;
        }
        let (here, is_at_start) = (self.spelled(&self.place.cwd), self.is_shell_in(&self.place.dir));
        let ends = call.ends.as_deref().unwrap_or_default();
        // A shell that lives on is never moved back. Its command may just not have ended yet.
        let is_taken_back = !self.session.profile.keeps_shell
            && !ends.is_empty()
            && !ends.iter().any(|end| self.is_shell_in(end))
            && (is_at_start || self.is_shell_in(&call.start));
        let has_gone_home = is_at_start && call.ends.is_some();
        let host_has_told = || output.lines().any(|line| line.ends_with(&format!(" to {here}")));
        if is_taken_back && !host_has_told() {
            self.tell(notes::move_taken_back(&here), reply);
        } else if !has_gone_home && self.has_stale_whereabouts() {
            self.tell(notes::whereabouts(&here), reply);
        } else {
            self.settle_whereabouts();
        }
    }

    fn tell(&mut self, line: String, reply: &mut Reply) {
        let room = self.session.profile.room;
        if room.measure(&reply.context) + room.measure(&line) < room.size() {
            if !reply.context.is_empty() {
                reply.context.push('\n');
            }
            reply.context += &line;
            self.settle_whereabouts();
        }
    }

    /// Empty unless the shell's directory is gone, and the model has not been told.
    pub(super) fn note_on_removed_dir(&mut self) -> String {
        if !self.place.is_cwd_removed {
            return String::new();
        }
        let gone = self.spelled(&self.place.cwd);
        match self.place.disk.nearest_dir(&self.place.cwd) {
            Some(left) if self.is_first_time(&digest(gone.as_bytes())) => {
                notes::removed_dir(&gone, &self.spelled(&left))
            }
            _ => String::new(),
        }
    }
}
