//! Choosing what to send for one call, and fitting it to what the host will carry.

use std::collections::HashSet;

use super::bookkeeper::Bookkeeper;
use super::discovery::{Finder, HostFiles, SourceId};
use super::render::{self, Portion};
use super::{FileStatus, Ledger, Named, Omission, ProjectView, Room};
use crate::analysis::Access;
use crate::api::{ContextFile, Via};
use crate::base::RealPath;
use crate::base::escape::for_model;
use crate::base::path_text::file_name;

/// Beyond this, files are only counted.
const MAX_MENTIONS: usize = 20;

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
    /// A file that the call's own touches need was due. Otherwise `text` only continues earlier ones.
    pub(crate) has_needed_file: bool,
}

/// What one call needs.
#[derive(Default)]
pub(crate) struct Need<'a> {
    pub touches: &'a [Access],
    /// What the ledger records as the reason. By default it is the path touched.
    pub why: Option<&'a str>,
    pub room: Room,
    pub host_files: Option<HostFiles<'a>>,
}

impl ProjectView<'_> {
    /// The text of the files that the call needs and `ledger` lacks. The ledger is changed, and not committed.
    pub fn deliver(self, need: &Need, ledger: &mut Ledger) -> Delivery {
        let mut packer = Packer {
            books: Bookkeeper::new(self, need.host_files, ledger),
            need,
            queue: Vec::new(),
            left_out: Vec::new(),
            delivery: Delivery::default(),
        };
        let found = packer.find();
        packer.mark_printed(&found);
        packer.resume();
        packer.admit(&found);
        let is_needed = |id| found.iter().any(|(other, _)| packer.real(*other) == packer.real(id));
        packer.delivery.has_needed_file = packer.queue.iter().any(|outgoing| is_needed(outgoing.id));
        packer.send();
        packer.mention();
        packer.delivery
    }
}

/// A file that is to be sent, from `offset` in its escaped text.
struct Outgoing {
    id: SourceId,
    file: ContextFile,
    text: String,
    offset: usize,
    why: String,
}

struct Packer<'a> {
    books: Bookkeeper<'a>,
    need: &'a Need<'a>,
    queue: Vec<Outgoing>,
    left_out: Vec<(SourceId, Omission, &'a Access)>,
    delivery: Delivery,
}

impl<'a> Packer<'a> {
    /// Each file with the touch that needs it most: writes first, then what is named before what a glob matches.
    fn find(&mut self) -> Vec<(SourceId, &'a Access)> {
        let mut touches: Vec<_> = self.need.touches.iter().collect();
        touches.sort_by_key(|touch| (touch.via != Via::Write, touch.from_glob));
        let mut found = Vec::new();
        for touch in touches {
            found.extend(self.books.finder.visit(&touch.dir).into_iter().map(|id| (id, touch)));
        }
        found
    }

    /// Records the instruction files that the command prints by itself. Other files cost no system call.
    fn mark_printed(&mut self, found: &[(SourceId, &Access)]) {
        let project = self.books.finder.view.project;
        let sources = found.iter().map(|&(id, _)| self.books.finder.source(id));
        let configured = project.config.instructions.names.iter().map(|name| file_name(name));
        let known =
            sources.flat_map(|source| [source.place.file_name(), source.real.file_name()]).chain(configured);
        let names: HashSet<_> = known.map(str::to_owned).collect();
        for touch in self.need.touches.iter().filter(|touch| touch.printed) {
            if names.contains(touch.path.file_name())
                && let Some(id) = self.books.finder.single(&touch.path)
            {
                self.set_reason(touch);
                self.books.mark_seen(id);
            }
        }
    }

    fn real(&self, id: SourceId) -> &RealPath {
        &self.books.finder.source(id).real
    }

    fn set_reason(&mut self, touch: &Access) {
        let path = self.books.finder.view.disk.dialect.export(&touch.path);
        self.books.set_reason(self.need.why.unwrap_or(path.as_str()));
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
        self.queue.push(Outgoing { id, file, text, offset, why });
    }

    /// Queues the new files that the cap and the budget have room for.
    fn admit(&mut self, found: &[(SourceId, &'a Access)]) {
        let config = &self.books.finder.view.project.config.instructions;
        let (mut slots, mut budget) = (config.max_files, config.budget);
        let mut room =
            if let Room::Bytes(_) = self.need.room { self.need.room.size_for_files() } else { usize::MAX };
        let also_direct = self.behind_glob_writes();
        for &(id, touch) in found {
            self.set_reason(touch);
            let direct = !touch.from_glob || also_direct.contains(self.real(id));
            // A glob does not bring what an earlier call had no room for.
            let waits =
                !direct && self.books.unchanged_status(id) == Some(FileStatus::Named(Omission::Deferred));
            if waits || !self.books.is_owed(id) {
                continue;
            }
            let source = self.books.finder.source(id);
            let omission = match self.books.finder.content(id) {
                Err(omission) => omission,
                Ok(content) if content.text.is_empty() => {
                    self.books.record(id, FileStatus::Redundant);
                    continue;
                }
                Ok(content) if content.text.len() > config.budget => Omission::TooLarge,
                Ok(content) if slots == 0 || content.text.len() > budget => Omission::Deferred,
                Ok(content) => {
                    let text = for_model::block(&content.text);
                    if let Some(rest) =
                        room.checked_sub(render::block(&source.file, &text, Portion::Whole).len())
                    {
                        (slots, budget, room) = (slots - 1, budget - content.text.len(), rest);
                        self.enqueue(id, text, 0);
                        continue;
                    }
                    Omission::Deferred
                }
            };
            if self.books.unchanged_status(id) != Some(FileStatus::Named(omission)) {
                self.left_out.push((id, omission, touch));
            }
        }
    }

    /// The real files of direct touches, where a write through a glob, which ranks higher, may have found them first.
    fn behind_glob_writes(&self) -> HashSet<RealPath> {
        let touches = self.need.touches;
        if !touches.iter().any(|touch| touch.from_glob && touch.via == Via::Write) {
            return HashSet::new();
        }
        let mut finder = Finder::new(self.books.finder.view, self.need.host_files);
        let direct = touches.iter().filter(|touch| !touch.from_glob);
        let found: Vec<_> = direct.flat_map(|touch| finder.visit(&touch.dir)).collect();
        found.into_iter().map(|id| finder.source(id).real.clone()).collect()
    }

    /// Renders the queue as far as the limit lets it, and leaves the rest in it.
    fn send(&mut self) {
        let limit = self.need.room;
        let mut room = limit.size_for_files();
        for outgoing in std::mem::take(&mut self.queue) {
            let end = if self.queue.is_empty() { outgoing.fitting_end(limit, room) } else { outgoing.offset };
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
                let block = render::block(&outgoing.file, &outgoing.text[outgoing.offset..end], portion);
                room = room.saturating_sub(limit.measure(&block));
                if self.delivery.text.is_empty() {
                    self.delivery.text += render::INTRODUCTION;
                }
                self.delivery.text += &block;
                self.delivery.files.push(outgoing.file.clone());
            }
            if !last {
                self.queue.push(outgoing);
            }
        }
    }

    /// Names what was not sent, and counts what there is no room even to name.
    fn mention(&mut self) {
        let limit = self.need.room;
        let mut room = limit.size().saturating_sub(limit.measure(&self.delivery.text));
        let count_fits = room >= render::mention_count(usize::MAX).len();
        room = room.saturating_sub(render::mention_count(usize::MAX).len());
        let (mut lines, mut unmentioned) = (Vec::new(), 0);
        let mut add = |line: String| {
            let rest = room.checked_sub(limit.measure(&line)).filter(|_| lines.len() < MAX_MENTIONS);
            if let Some(rest) = rest {
                room = rest;
                lines.push(line);
            } else {
                unmentioned += 1;
            }
            rest.is_some()
        };
        for outgoing in &self.queue {
            add(render::mention_unfinished(&outgoing.file.path));
        }
        for (id, why, touch) in std::mem::take(&mut self.left_out) {
            let named = Named { file: self.books.finder.source(id).file.clone(), why };
            // A file that is only counted is named by a later call. That is needless for one from a glob,
            // whose text comes when it is touched directly.
            if add(render::mention(&named)) || (why == Omission::Deferred && touch.from_glob && count_fits) {
                self.set_reason(touch);
                self.books.record(id, FileStatus::Named(why));
            }
            self.delivery.named.push(named);
        }
        if unmentioned > 0 && count_fits {
            lines.push(render::mention_count(unmentioned));
        }
        self.delivery.text.extend(lines);
    }
}

impl Outgoing {
    /// How far the text can be sent in `room`. A part ends with a line, unless one line is most of it.
    fn fitting_end(&self, limit: Room, room: usize) -> usize {
        let Room::Parts(_) = limit else { return self.text.len() };
        let rest = &self.text[self.offset..];
        let wrapper = limit.measure(&render::block(&self.file, "", Portion::Middle));
        let (mut used, room) = (0, room.saturating_sub(wrapper));
        let overflow = rest.char_indices().find(|(_, letter)| {
            used += letter.len_utf16();
            used > room
        });
        let Some((cut, _)) = overflow else { return self.text.len() };
        // A file that the next delivery can carry whole is not split.
        if room + wrapper < limit.size_for_files() && limit.measure(rest) + wrapper <= limit.size_for_files()
        {
            return self.offset;
        }
        self.offset + rest[..cut].rfind('\n').filter(|&end| end >= cut / 2).map_or(cut, |end| end + 1)
    }
}
