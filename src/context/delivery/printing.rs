//! The instruction files that a call prints by itself, and that therefore need not be sent.

use std::collections::HashSet;

use super::Need;
use crate::analysis::Touch;
use crate::api::Via;
use crate::base::ShellPath;
use crate::context::bookkeeper::Bookkeeper;
use crate::context::selection::Candidate;
use crate::context::{FileStatus, Ledger, ProjectView};
use crate::programs::Intent;

/// Records the instruction files that the call prints, or may print. Returns the place of each one's touch.
/// Other files cost no system call.
pub(super) fn mark(books: &mut Bookkeeper, found: &[Candidate], need: &Need) -> Vec<usize> {
    let may_print =
        |touch: &Touch| need.awaits_output && touch.via != Via::Write && touch.intent == Intent::Work;
    let sources = found.iter().map(|candidate| books.finder.source(candidate.id));
    let names = sources.flat_map(|source| [source.place.file_name(), source.real.file_name()]);
    let names: HashSet<_> = names.map(str::to_owned).collect();
    let mut marked = Vec::new();
    for (place, touch) in need.touches.iter().enumerate() {
        let name = touch.path.file_name();
        if (touch.printed || may_print(touch))
            && (names.contains(name) || books.finder.view.is_usual_name(name))
            && let Some(id) = books.finder.single(&touch.path)
            && !books.unchanged_status(id).is_some_and(FileStatus::is_whole)
            && (touch.printed || !books.last_status(id).is_some_and(FileStatus::is_unfinished))
        {
            books.set_reason_to(touch);
            books.record(id, if touch.printed { FileStatus::Printed } else { FileStatus::Awaited });
            marked.push(place);
        }
    }
    marked
}

impl ProjectView<'_> {
    /// Forgets a file that a call was to print, and that its output lacks.
    pub(crate) fn mark_not_printed(self, path: &ShellPath, ledger: &mut Ledger) {
        let Some(real) = self.disk.real(path) else { return };
        ledger
            .retain(|it| it.real != real || !matches!(it.status, FileStatus::Printed | FileStatus::Awaited));
    }
}
