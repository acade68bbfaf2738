//! Telling the model where its shell is, when that has changed unasked or is easily forgotten.

use super::draft::Draft;
use super::open_call::OpenCall;
use super::place::Place;
use super::state::Remarks;
use super::{History, wording};
use crate::base::escape::for_model;
use crate::base::text::digest;
use crate::base::{HostPath, ShellPath};

/// Where the shell is, set against where the model thinks it is.
pub(super) struct Whereabouts<'a> {
    pub place: &'a Place<'a>,
    /// Where the model last read that its shell is. `None` for the conversation's directory.
    pub last_read: &'a mut Option<String>,
}

impl Whereabouts<'_> {
    /// Whether what the model last read no longer holds.
    pub fn is_stale(&self) -> bool {
        match &self.last_read {
            Some(dir) => self.place.keeps_dir() && *dir != self.here(),
            None => self.is_away(),
        }
    }

    /// The model knows from now on where its shell is.
    pub fn settle(&mut self) {
        *self.last_read = if self.is_away() { Some(self.here()) } else { None };
    }

    pub fn recall(&mut self, history: &History) {
        let (dirs, here) = (history.between(wording::WHEREABOUTS, ';'), self.here());
        if self.last_read.as_deref().is_none_or(|last| !dirs.contains(&last)) {
            // If the history names another directory too, the model may believe that one.
            *self.last_read = dirs.into_iter().min_by_key(|dir| *dir == here).map(String::from);
        }
    }

    pub fn tell_after_resume(&mut self, draft: &mut Draft) {
        if self.is_away() || self.is_stale() {
            self.tell(&wording::whereabouts(&self.here()), draft);
        }
    }

    pub fn tell_after_call(&mut self, call: &OpenCall, output: &str, draft: &mut Draft) {
        if self.place.is_cwd_removed || self.place.event.cwd.is_none() || !self.place.keeps_dir() {
            return;
        }
        let (here, is_at_start) = (self.here(), self.is_shell_in(&self.place.dir));
        let ends = call.ends.as_deref().unwrap_or_default();
        // A shell that lives on is never moved back. Its command may just not have ended yet.
        let is_taken_back = !self.place.profile.keeps_shell
            && !ends.is_empty()
            && !ends.iter().any(|end| self.is_shell_in(end))
            && (is_at_start || self.is_shell_in(&call.start));
        let has_gone_home = is_at_start && call.ends.is_some();
        let host_has_said_so = || output.lines().any(|line| line.ends_with(&format!(" to {here}")));
        if is_taken_back && !host_has_said_so() {
            self.tell(&wording::move_taken_back(&here), draft);
        } else if !has_gone_home && self.is_stale() && !self.place.host.announces_moves() {
            self.tell(&wording::whereabouts(&here), draft);
        } else {
            self.settle();
        }
    }

    fn tell(&mut self, line: &str, draft: &mut Draft) {
        let gap = if draft.reply.context.is_empty() { "" } else { "\n" };
        let text = format!("{gap}{line}");
        if draft.fits(&text) {
            draft.tell_model(&text);
            self.settle();
        }
    }

    fn here(&self) -> String {
        spelled(&self.place.cwd, self.place)
    }

    /// A host may report the real path of a directory that was reached through a link.
    fn is_shell_in(&self, dir: &HostPath) -> bool {
        let (disk, cwd) = (&self.place.disk, &self.place.cwd);
        let dir = disk.dialect.absolute(dir.as_str());
        dir.is_some_and(|dir| dir == *cwd || disk.real_so_far(&dir) == disk.real_so_far(cwd))
    }

    fn is_away(&self) -> bool {
        self.place.keeps_dir() && !self.is_shell_in(&self.place.dir)
    }
}

/// Empty unless the shell's directory is gone, and the model has not been told.
pub(super) fn remark_on_removed_dir(place: &Place, remarks: &mut Remarks) -> String {
    if place.is_cwd_removed
        && let Some(left) = place.disk.nearest_dir(&place.cwd)
        && let gone = spelled(&place.cwd, place)
        && remarks.insert(&digest(gone.as_bytes()))
    {
        return wording::removed_dir(&gone, &spelled(&left, place));
    }
    String::new()
}

fn spelled(dir: &ShellPath, place: &Place) -> String {
    for_model::path(place.dialect().export(dir).as_str())
}
