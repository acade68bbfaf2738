//! Choosing what to send for one call, and fitting it to what the host will carry.

mod printing;

use super::bookkeeper::{Bookkeeper, Due};
use super::finder::{Finder, Kind, SourceId};
use super::mentions::Mentions;
use super::render::{self, Portion};
use super::selection::{self, Candidate, Treatment};
use super::{FileRecord, FileStatus, Ledger, Named, Omission, OwnKinds, ProjectView, Room};
use crate::analysis::Touch;
use crate::api::{ContextFile, Via};
use crate::base::escape::for_model;
use crate::base::text::digest;
use crate::base::{HostPath, RealPath};
use crate::programs::Intent;

/// For what a call does not write, unless `max-files` is set.
const USUAL_MAX_FILES: usize = 5;
/// The directories of one call in which files that have been removed are looked for.
const MAX_SCOPES: usize = 32;

/// What to tell the model for one call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// The files in their wrappers, then the names of those left out. Empty where nothing is new.
    pub text: String,
    /// The files that `text` holds.
    pub files: Vec<ContextFile>,
    /// The files that were left out.
    pub named: Vec<Named>,
    /// A key for the text of each file that was due, and that the call's own touches need.
    pub(crate) needed: Vec<String>,
    /// What `text` holds of each of `files`.
    pub(crate) shares: Vec<Share>,
    /// The files that begin in `text`, and whose encoding had to be guessed.
    pub(crate) guessed: Vec<String>,
    /// The call's touches of instruction files that were not sent because it may print them, by their place.
    pub(crate) printed: Vec<usize>,
}

/// How much of a file one delivery holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Share {
    pub bytes: usize,
    /// Which part this is, from 1.
    pub part: usize,
    /// How many parts there will be, if later replies carry as much as this one could.
    pub parts: usize,
}

/// What one call needs.
pub(crate) struct Need<'a> {
    pub touches: &'a [Touch],
    /// What the host can still carry in this reply.
    pub budget: Room,
    /// What the host loads when its model reads a file. That is sent too, beside the configured names.
    pub own_kinds: OwnKinds,
    /// The model is asked to read a long file of those kinds, as the host then loads no second copy.
    pub asks_for_reads: bool,
    /// The call has yet to run, and its output will show which of the files that it reads it has printed.
    pub awaits_output: bool,
}

impl<'a> Need<'a> {
    pub fn of(touches: &'a [Touch]) -> Self {
        Self {
            touches,
            budget: Room::Unlimited,
            own_kinds: OwnKinds::NONE,
            asks_for_reads: false,
            awaits_output: false,
        }
    }
}

impl ProjectView<'_> {
    /// The text of the files that the call needs and `ledger` lacks. The ledger is changed, and not committed.
    pub(crate) fn deliver(self, need: &Need, ledger: &mut Ledger) -> Delivery {
        let mut packer = Packer {
            books: Bookkeeper::new(Finder::new(self, &need.own_kinds, need.touches), ledger),
            need,
            queue: Vec::new(),
            left_out: Vec::new(),
            twins: Vec::new(),
            delivery: Delivery::default(),
        };
        let found = selection::candidates(&mut packer.books, need.touches);
        packer.delivery.printed = printing::mark(&mut packer.books, &found, need);
        packer.resume();
        packer.admit(&found);
        let is_needed = |id| found.iter().any(|other| packer.real(other.id) == packer.real(id));
        let needed = packer.queue.iter().filter(|outgoing| is_needed(outgoing.id));
        let key = |outgoing: &Outgoing| digest([&*outgoing.file.path, &outgoing.text].concat().as_bytes());
        packer.delivery.needed = needed.map(key).collect();
        packer.send();
        packer.mention();
        let written = found.iter().filter(|candidate| candidate.touch.via == Via::Write);
        let written: Vec<_> = written.map(|it| &packer.books.finder.source(it.id).real).collect();
        packer.books.ledger.note_written(&written);
        packer.delivery
    }
}

/// A file that is to be sent, from `offset` in its escaped text.
struct Outgoing {
    id: SourceId,
    file: ContextFile,
    globs: Vec<String>,
    text: String,
    offset: usize,
    why: String,
}

/// What one call can still take.
struct Allowance {
    files: usize,
    /// Bytes of the files' own text.
    text: usize,
    /// Bytes of that in its wrappers.
    wrapped: usize,
}

struct Packer<'a> {
    books: Bookkeeper<'a>,
    need: &'a Need<'a>,
    queue: Vec<Outgoing>,
    left_out: Vec<(SourceId, Omission, &'a Touch)>,
    /// Each with the file that the model has, and whose text it repeats.
    twins: Vec<(SourceId, HostPath, &'a Touch)>,
    delivery: Delivery,
}

impl<'a> Packer<'a> {
    fn real(&self, id: SourceId) -> &RealPath {
        &self.books.finder.source(id).real
    }

    /// Queues what earlier deliveries left unfinished. A file that has changed starts again.
    fn resume(&mut self) {
        for record in self.books.ledger.unfinished() {
            let finder = &mut self.books.finder;
            let path = finder.view.disk.dialect.absolute(record.path.as_str());
            let id = path
                .and_then(|path| finder.single(&path))
                .filter(|&id| finder.source(id).real == record.real);
            let Some((id, content)) = id.and_then(|id| Some((id, finder.content(id).ok()?))) else {
                self.books.ledger.retain(|other| other.real != record.real);
                continue;
            };
            let text = for_model::block(&content.text);
            let offset = match record.status {
                FileStatus::Sending(sent)
                    if content.digest == record.digest && text.is_char_boundary(sent) =>
                {
                    sent
                }
                _ => 0,
            };
            self.books.finder.rescope(id, record.scope);
            self.books.set_reason(&record.why);
            self.enqueue(id, text, offset);
        }
    }

    fn enqueue(&mut self, id: SourceId, text: String, offset: usize) {
        let file = self.books.finder.source(id).file.clone();
        self.books.record(id, FileStatus::Sending(offset));
        let why = self.books.reason().into();
        let globs = self.books.globs(id).to_vec();
        self.queue.push(Outgoing { id, file, globs, text, offset, why });
    }

    /// Queues the new files that are to be sent, and that fit the cap and the budget.
    fn admit(&mut self, found: &[Candidate<'a>]) {
        let config = &self.books.finder.view.project.config.instructions;
        let mut left = Allowance {
            files: config.max_files.unwrap_or(USUAL_MAX_FILES),
            text: config.budget,
            wrapped: if let Room::Bytes(_) = self.need.budget {
                self.need.budget.size_for_files()
            } else {
                usize::MAX
            },
        };
        for candidate @ &Candidate { id, touch, .. } in found {
            self.books.set_reason_to(touch);
            // This spares reading the file at each search.
            if touch.intent != Intent::Work && self.books.finder.is_own(id) {
                self.books.leave_to_host(id);
                continue;
            }
            let due = self.books.due(id);
            if due == Due::Nothing {
                continue;
            }
            let was_met = self.books.unchanged_status(id).is_some();
            let finder = &self.books.finder;
            let omission = match (candidate.final_treatment(&self.books, self.need), due) {
                (Treatment::Wait, _) => None,
                (Treatment::LeaveToHost, _) => {
                    self.books.leave_to_host(id);
                    None
                }
                (Treatment::Name(Omission::OnlySearched), _)
                    if was_met
                        || finder.source(id).withheld.is_some()
                        || candidate.is_part_of_another(finder) =>
                {
                    None
                }
                (Treatment::Name(why), _) => Some(why),
                (Treatment::Send, Due::Pointer(twin)) => {
                    self.twins.push((id, twin, touch));
                    None
                }
                (Treatment::Send, _) => self.try_to_queue(id, touch, &mut left).err(),
            };
            if let Some(why) = omission
                && self.books.unchanged_status(id) != Some(FileStatus::Named(why))
            {
                self.left_out.push((id, why, touch));
            }
        }
    }

    fn try_to_queue(&mut self, id: SourceId, touch: &Touch, left: &mut Allowance) -> Result<(), Omission> {
        let finder = &self.books.finder;
        let config = &finder.view.project.config.instructions;
        let content = finder.objection(id).map_or_else(|| finder.content(id), Err)?;
        if content.text.is_empty() {
            self.books.record(id, FileStatus::Redundant);
            return Ok(());
        }
        if content.text.len() > config.budget {
            return Err(Omission::TooLarge);
        }
        let is_queued = |id| self.queue.iter().any(|outgoing| outgoing.id == id);
        let is_free = (touch.via == Via::Write && config.max_files.is_none())
            || matches!(finder.kind(id), Kind::Imported(by) if is_queued(by));
        let text = for_model::block(&content.text);
        let wrapped = render::block(&finder.source(id).file, &content.globs, &text, Portion::Whole);
        let take = |left: usize, amount| left.checked_sub(amount).ok_or(Omission::Deferred);
        *left = Allowance {
            files: take(left.files, usize::from(!is_free))?,
            text: take(left.text, content.text.len())?,
            wrapped: take(left.wrapped, wrapped.len())?,
        };
        self.enqueue(id, text, 0);
        Ok(())
    }

    /// Renders the queue as far as the budget goes, and leaves the rest in it.
    fn send(&mut self) {
        let budget = self.need.budget;
        let mut left = budget.size_for_files();
        for outgoing in std::mem::take(&mut self.queue) {
            let end =
                if self.queue.is_empty() { outgoing.fitting_end(budget, left) } else { outgoing.offset };
            let last = end == outgoing.text.len();
            self.books.set_reason(&outgoing.why);
            self.books.record(outgoing.id, if last { FileStatus::Sent } else { FileStatus::Sending(end) });
            if end > outgoing.offset {
                let portion = match (outgoing.offset, last) {
                    (0, true) => Portion::Whole,
                    (0, false) => Portion::First,
                    (_, false) => Portion::Middle,
                    (_, true) => Portion::Last,
                };
                let block = render::block(
                    &outgoing.file,
                    &outgoing.globs,
                    &outgoing.text[outgoing.offset..end],
                    portion,
                );
                left = left.saturating_sub(budget.measure(&block));
                if self.delivery.text.is_empty() {
                    self.delivery.text += render::INTRODUCTION;
                }
                self.delivery.text += &block;
                self.delivery.files.push(outgoing.file.clone());
                let part = if outgoing.offset == 0 { 1 } else { self.books.usage(outgoing.id).parts + 1 };
                let real = &self.books.finder.source(outgoing.id).real;
                self.books.ledger.change_usage(real, |usage| usage.parts = if last { 0 } else { part });
                let parts = part + outgoing.parts_after(end, budget);
                self.delivery.shares.push(Share { bytes: end - outgoing.offset, part, parts });
                if outgoing.offset == 0
                    && self.books.finder.content(outgoing.id).is_ok_and(|it| it.is_encoding_guessed)
                {
                    self.delivery.guessed.push(outgoing.file.path.clone());
                }
            }
            if !last {
                self.queue.push(outgoing);
            }
        }
    }

    /// Tells of what was not sent. If even a name does not fit, a later call gives it.
    fn mention(&mut self) {
        let mut mentions = Mentions::after(&self.delivery.text, self.need.budget);
        for outgoing in &self.queue {
            mentions.add_or_count(render::mention_unfinished(&outgoing.file.path));
        }
        for record in self.removed() {
            if mentions.add(render::mention_removed(record.path.as_str())) {
                self.books.ledger.record(FileRecord { status: FileStatus::Removed, ..record });
            }
        }
        for (id, twin, touch) in std::mem::take(&mut self.twins) {
            let path = &self.books.finder.source(id).file.path;
            if mentions.add_or_count(render::mention_twin(path, self.books.globs(id), twin.as_str())) {
                self.books.set_reason_to(touch);
                self.books.record(id, FileStatus::Redundant);
            }
        }
        let left_out = std::mem::take(&mut self.left_out);
        let searched = left_out.iter().filter(|(_, why, _)| *why == Omission::OnlySearched);
        let paths: Vec<_> =
            searched.map(|(id, ..)| self.books.finder.source(*id).file.path.as_str()).collect();
        let names_searched = mentions.add_searched(&paths);
        for (id, why, touch) in left_out {
            let named = Named { file: self.books.finder.source(id).file.clone(), why };
            let is_named = if why == Omission::OnlySearched {
                names_searched
            } else {
                mentions.add_or_count(render::mention(&named))
            };
            if is_named {
                self.books.set_reason_to(touch);
                self.books.record(id, FileStatus::Named(why));
            }
            self.delivery.named.push(named);
        }
        self.delivery.text += &mentions.into_text();
    }

    /// The files that the model has had for the directories of this call, and that are gone.
    fn removed(&mut self) -> Vec<FileRecord> {
        let mut scopes = Vec::new();
        for touch in self.need.touches.iter().take(MAX_SCOPES) {
            for scope in self.books.finder.scopes_of(&touch.dir) {
                if scopes.len() < MAX_SCOPES && !scopes.contains(&scope) {
                    scopes.push(scope);
                }
            }
        }
        self.books.removed(&scopes)
    }
}

impl Outgoing {
    /// The parts that the text from `end` on will take, if each has this `budget`.
    fn parts_after(&self, end: usize, budget: Room) -> usize {
        let for_text = budget.size_for_files().saturating_sub(self.wrapper_size(budget));
        budget.measure(&self.text[end..]).div_ceil(for_text.max(1))
    }

    fn wrapper_size(&self, budget: Room) -> usize {
        budget.measure(&render::block(&self.file, &self.globs, "", Portion::Middle))
    }

    /// How far the text can be sent in what is `left` of the budget. A part ends with a line, unless one line is most of it.
    fn fitting_end(&self, budget: Room, left: usize) -> usize {
        let Room::Parts(_) = budget else { return self.text.len() };
        let rest = &self.text[self.offset..];
        let wrapper = self.wrapper_size(budget);
        let (mut used, for_text) = (0, left.saturating_sub(wrapper));
        let overflow = rest.char_indices().find(|(_, letter)| {
            used += letter.len_utf16();
            used > for_text
        });
        let Some((cut, _)) = overflow else { return self.text.len() };
        // A file that the next delivery can carry whole is not split.
        if for_text + wrapper < budget.size_for_files()
            && budget.measure(rest) + wrapper <= budget.size_for_files()
        {
            return self.offset;
        }
        self.offset + rest[..cut].rfind('\n').filter(|&end| end >= cut / 2).map_or(cut, |end| end + 1)
    }
}
