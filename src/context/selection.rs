//! Which files a call's touches bring, and whether each is worth its text or only its name.

use super::bookkeeper::Bookkeeper;
use super::finder::{Finder, Kind, SourceId};
use super::{FileStatus, Need, Omission};
use crate::analysis::Touch;
use crate::api::Via;
use crate::config::Searches;
use crate::programs::Intent;

/// A second copy of a file up to this size costs less than its coming late.
const MAX_SHORT_BYTES: u64 = 2 << 10;

/// A file, with the touch that needs it most.
pub(super) struct Candidate<'a> {
    pub id: SourceId,
    pub touch: &'a Touch,
    pub treatment: Treatment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    Send,
    Name(Omission),
    /// It is neither sent nor named, because the host loads it when the model reads a file there.
    LeaveToHost,
    /// A call that has not ended may print it.
    Wait,
}

/// How much a touch needs its files, from the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Write,
    Work,
    /// One of the matches of a glob, which the model did not choose one by one.
    Sweep,
    Search,
    Glance,
}

impl Purpose {
    fn of(touch: &Touch) -> Self {
        match touch.intent {
            _ if touch.via == Via::Write => Self::Write,
            Intent::Work if touch.from_glob => Self::Sweep,
            Intent::Work => Self::Work,
            Intent::Search => Self::Search,
            Intent::Glance => Self::Glance,
        }
    }
}

/// The files for `touches`, the most needed first.
pub(super) fn candidates<'a>(books: &mut Bookkeeper, touches: &'a [Touch]) -> Vec<Candidate<'a>> {
    let mut touches: Vec<_> = touches.iter().collect();
    touches.sort_by_key(|touch| (Purpose::of(touch), touch.from_glob));
    let mut found = Vec::new();
    for &touch in &touches {
        found.extend(books.visit(touch).into_iter().map(|id| (id, touch)));
    }
    let surveys =
        touches.iter().filter(|touch| matches!(Purpose::of(touch), Purpose::Sweep | Purpose::Search));
    let mut scopes = surveys.map(|touch| books.finder.scope_of(&touch.dir));
    let is_wide = scopes.next().is_some_and(|first| scopes.any(|scope| scope != first));
    let searches = books.finder.view.project.config.instructions.searches;
    let candidate = |(id, touch): (SourceId, &'a Touch)| {
        let treatment = match Purpose::of(touch) {
            Purpose::Write | Purpose::Work => Treatment::Send,
            Purpose::Sweep if !is_wide => Treatment::Send,
            Purpose::Search if !is_wide && searches == Searches::Send => Treatment::Send,
            _ => Treatment::Name(Omission::OnlySearched),
        };
        Candidate { id, touch, treatment }
    };
    found.into_iter().map(candidate).collect()
}

impl Candidate<'_> {
    /// Its treatment, given that the model may get it without whither: from the host, or from a call's output.
    /// This may read it, so ask only of a file that is due.
    pub fn final_treatment(&self, books: &Bookkeeper, need: &Need) -> Treatment {
        let (finder, status) = (&books.finder, books.last_status(self.id));
        let (source, is_write) = (finder.source(self.id), self.touch.via == Via::Write);
        let is_wanted_itself = || {
            let namesakes = need.touches.iter().filter(|it| it.path.file_name() == source.place.file_name());
            namesakes.filter_map(|it| finder.view.disk.real(&it.path)).any(|real| real == source.real)
        };
        // A host does not report the end of every call, so a write waits for no output but its own.
        if status == Some(FileStatus::Awaited) && (!is_write || (need.awaits_output && is_wanted_itself())) {
            return Treatment::Wait;
        }
        let is_search = self.touch.intent != Intent::Work;
        let is_long = source.bytes_on_disk() > MAX_SHORT_BYTES;
        // A host does not load again a file that has changed.
        if !(is_search || is_long) || status.is_some_and(FileStatus::is_held) || !finder.has_own_text(self.id)
        {
            return self.treatment;
        }
        match status {
            _ if is_search || !finder.is_worked_under(self.id) => Treatment::LeaveToHost,
            _ if self.treatment != Treatment::Send || !need.asks_for_reads || is_wanted_itself() => {
                self.treatment
            }
            // The model has been asked to read it, and has not.
            Some(FileStatus::Named(Omission::LeftToHost)) if is_write => Treatment::Send,
            _ if finder.is_own(self.id) => Treatment::Name(Omission::LeftToHost),
            _ => Treatment::LeaveToHost,
        }
    }

    /// Whether it is imported by a file whose name stands for both.
    pub fn is_part_of_another(&self, finder: &Finder) -> bool {
        matches!(finder.kind(self.id), Kind::Imported(by) if !finder.is_repeat(by))
    }
}
