//! Choosing what to send for one call, and fitting it to what the host will carry.

use std::collections::HashSet;

use super::discovery::{Extras, Finder, SourceId};
use super::news::News;
use super::{Ledger, Named, Omission, Project, State, render};
use crate::answer::Touch;
use crate::path::file_name;
use crate::{Answer, ContextFile, Via};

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
}

/// How much text a host carries at once, beside the configured budget.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Limit {
    #[default]
    None,
    /// A file that does not fit in this many bytes is named.
    Bytes(usize),
    /// What does not fit in this many UTF-16 units follows in later deliveries, with or without a touch.
    Parts(usize),
}

impl Limit {
    fn room(self) -> usize {
        match self {
            Self::None => usize::MAX,
            Self::Bytes(room) | Self::Parts(room) => room,
        }
    }

    /// The room for files. The rest is kept for naming those that do not fit.
    fn room_for_files(self) -> usize {
        (self.room() - (self.room() / 8).min(1000)).saturating_sub(render::INTRODUCTION.len())
    }

    fn measure(self, text: &str) -> usize {
        if let Self::Parts(_) = self { text.encode_utf16().count() } else { text.len() }
    }
}

/// What a call asks for.
#[derive(Default)]
pub(crate) struct Order<'a> {
    pub touches: &'a [Touch],
    /// What the ledger records as the reason. By default it is the path touched.
    pub why: Option<&'a str>,
    pub limit: Limit,
    pub extras: Option<Extras<'a>>,
}

impl Touch {
    /// A file or directory that is named by itself, as to a file tool.
    pub(crate) fn direct(path: &str, via: Via) -> Self {
        // Discovery stops at the last directory on the way, so a file can stand for its own.
        Self { path: path.into(), dir: path.into(), via, swept: false, shown: false }
    }
}

impl Answer {
    /// `touches`, and one more for each directory in `load` that has none, such as the cwd.
    pub(crate) fn all_touches(&self) -> Vec<Touch> {
        let touched: HashSet<_> = self.touches.iter().map(|touch| (&touch.dir, touch.via)).collect();
        let reached = self.load.iter().flat_map(|load| load.via.iter().map(|&via| (&load.dir, via)));
        let others = reached.filter(|it| !touched.contains(it)).map(|(dir, via)| Touch::direct(dir, via));
        others.chain(self.touches.iter().cloned()).collect()
    }
}

impl Project {
    /// The text of the instruction files for `paths` that `ledger` lacks, within the configured budget.
    /// Earlier paths come first where not everything fits.
    pub fn deliver(&self, paths: impl IntoIterator<Item = impl AsRef<str>>, ledger: &mut Ledger) -> Delivery {
        let touches: Vec<_> = paths.into_iter().map(|path| Touch::direct(path.as_ref(), Via::Path)).collect();
        self.fulfil(&Order { touches: &touches, ..Order::default() }, ledger)
    }

    /// Like `deliver`, for a host. The ledger is changed, and not committed.
    pub(crate) fn fulfil(&self, order: &Order, ledger: &mut Ledger) -> Delivery {
        let mut packer = Packer {
            news: News::new(self, order.extras, ledger),
            order,
            queue: Vec::new(),
            left_out: Vec::new(),
            delivery: Delivery::default(),
        };
        let found = packer.find();
        packer.mark_shown(&found);
        packer.resume();
        packer.admit(found);
        packer.send();
        packer.mention();
        packer.delivery
    }
}

/// A file that is to be sent, from `offset` in its escaped text.
struct Parcel {
    id: SourceId,
    file: ContextFile,
    text: String,
    offset: usize,
    why: String,
}

struct Packer<'a> {
    news: News<'a>,
    order: &'a Order<'a>,
    queue: Vec<Parcel>,
    left_out: Vec<(SourceId, Omission, &'a Touch)>,
    delivery: Delivery,
}

impl<'a> Packer<'a> {
    /// Each file with the touch that needs it most: writes first, then what is named before what is swept.
    fn find(&mut self) -> Vec<(SourceId, &'a Touch)> {
        let mut touches: Vec<_> = self.order.touches.iter().collect();
        touches.sort_by_key(|touch| (touch.via != Via::Write, touch.swept));
        let mut found = Vec::new();
        for touch in touches {
            found.extend(self.news.finder.visit(&touch.dir).into_iter().map(|id| (id, touch)));
        }
        found
    }

    /// Records the instruction files that the command prints by itself. Other files cost no system call.
    fn mark_shown(&mut self, found: &[(SourceId, &Touch)]) {
        let project = self.news.finder.project;
        let sources = found.iter().map(|&(id, _)| self.news.finder.source(id));
        let known = sources.flat_map(|it| [&it.place, &it.real]).chain(&project.config.instructions.names);
        let names: HashSet<_> = known.map(|path| file_name(path).to_owned()).collect();
        for touch in self.order.touches.iter().filter(|touch| touch.shown) {
            if names.contains(file_name(&project.resolve(&touch.path)))
                && let Some(id) = self.news.finder.single(&touch.path)
            {
                self.blame(touch);
                self.news.mark_seen(id);
            }
        }
    }

    fn blame(&mut self, touch: &Touch) {
        self.news.blame(self.order.why.unwrap_or(&touch.path));
    }

    /// Queues what earlier deliveries left unfinished. A file that has changed starts again.
    fn resume(&mut self) {
        let entries = self.news.ledger.entries().iter();
        let unfinished: Vec<_> =
            entries.filter(|it| matches!(it.state, State::Sending(_))).cloned().collect();
        for entry in unfinished {
            let finder = &mut self.news.finder;
            let id = finder.single(&entry.path).filter(|&id| finder.source(id).real == entry.real);
            let Some((id, content)) = id.and_then(|id| Some((id, finder.content(id).ok()?))) else {
                self.news.ledger.retain(|other| other.real != entry.real);
                continue;
            };
            let text = render::escape(&content.text);
            let offset = match entry.state {
                State::Sending(sent) if content.digest == entry.digest && text.is_char_boundary(sent) => sent,
                _ => 0,
            };
            self.news.finder.rescope(id, entry.scope);
            self.news.blame(&entry.why);
            self.enqueue(id, text, offset);
        }
    }

    fn enqueue(&mut self, id: SourceId, text: String, offset: usize) {
        let file = self.news.finder.source(id).file.clone();
        self.news.record(id, State::Sending(offset));
        let why = self.news.why().into();
        self.queue.push(Parcel { id, file, text, offset, why });
    }

    /// Queues the new files that the cap and the budget have room for.
    fn admit(&mut self, found: Vec<(SourceId, &'a Touch)>) {
        let config = &self.news.finder.project.config.instructions;
        let (mut slots, mut budget) = (config.max_files, config.budget);
        let mut room = if let Limit::Bytes(_) = self.order.limit {
            self.order.limit.room_for_files()
        } else {
            usize::MAX
        };
        let also_direct = self.behind_swept_writes();
        for (id, touch) in found {
            self.blame(touch);
            let direct = !touch.swept || also_direct.contains(&self.news.finder.source(id).real);
            if !self.news.is_owed(id, direct) {
                continue;
            }
            let source = self.news.finder.source(id);
            let omission = match self.news.finder.content(id) {
                Err(omission) => omission,
                Ok(content) if content.text.is_empty() => {
                    self.news.record(id, State::Redundant);
                    continue;
                }
                Ok(content) if content.text.len() > config.budget => Omission::TooLarge,
                Ok(content) if slots == 0 || content.text.len() > budget => Omission::Deferred,
                Ok(content) => {
                    let text = render::escape(&content.text);
                    if let Some(rest) = room.checked_sub(render::block(&source.file, &text, true, true).len())
                    {
                        (slots, budget, room) = (slots - 1, budget - content.text.len(), rest);
                        self.enqueue(id, text, 0);
                        continue;
                    }
                    Omission::Deferred
                }
            };
            if self.news.unchanged_state(id) != Some(State::Named(omission)) {
                self.left_out.push((id, omission, touch));
            }
        }
    }

    /// The real files of direct touches, where a swept write, which ranks higher, may have found them first.
    fn behind_swept_writes(&self) -> HashSet<String> {
        let touches = self.order.touches;
        if !touches.iter().any(|touch| touch.swept && touch.via == Via::Write) {
            return HashSet::new();
        }
        let mut finder = Finder::new(self.news.finder.project, self.order.extras);
        let direct = touches.iter().filter(|touch| !touch.swept);
        let found: Vec<_> = direct.flat_map(|touch| finder.visit(&touch.dir)).collect();
        found.into_iter().map(|id| finder.source(id).real.clone()).collect()
    }

    /// Renders the queue as far as the limit lets it, and leaves the rest in it.
    fn send(&mut self) {
        let limit = self.order.limit;
        let mut room = limit.room_for_files();
        for parcel in std::mem::take(&mut self.queue) {
            let end = if self.queue.is_empty() { parcel.fitting_end(limit, room) } else { parcel.offset };
            let last = end == parcel.text.len();
            self.news.blame(&parcel.why);
            self.news.record(parcel.id, if last { State::Sent } else { State::Sending(end) });
            if end > parcel.offset {
                let block =
                    render::block(&parcel.file, &parcel.text[parcel.offset..end], parcel.offset == 0, last);
                room = room.saturating_sub(limit.measure(&block));
                if self.delivery.text.is_empty() {
                    self.delivery.text += render::INTRODUCTION;
                }
                self.delivery.text += &block;
                self.delivery.files.push(parcel.file.clone());
            }
            if !last {
                self.queue.push(parcel);
            }
        }
    }

    /// Names what was not sent, and counts what there is no room even to name.
    fn mention(&mut self) {
        let limit = self.order.limit;
        let mut room = limit.room().saturating_sub(limit.measure(&self.delivery.text));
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
        for parcel in &self.queue {
            add(render::mention_unfinished(&parcel.file.path));
        }
        for (id, why, touch) in std::mem::take(&mut self.left_out) {
            let named = Named { file: self.news.finder.source(id).file.clone(), why };
            // One that is only counted is still owed its name, unless a direct touch will bring its text.
            if add(render::mention(&named)) || (why == Omission::Deferred && touch.swept && count_fits) {
                self.blame(touch);
                self.news.record(id, State::Named(why));
            }
            self.delivery.named.push(named);
        }
        if unmentioned > 0 && count_fits {
            lines.push(render::mention_count(unmentioned));
        }
        self.delivery.text.extend(lines);
    }
}

impl Parcel {
    /// How far the text can be sent in `room`. A part ends with a line, unless one line is most of it.
    fn fitting_end(&self, limit: Limit, room: usize) -> usize {
        let Limit::Parts(_) = limit else { return self.text.len() };
        let rest = &self.text[self.offset..];
        let wrapper = limit.measure(&render::block(&self.file, "", false, false));
        let (mut used, room) = (0, room.saturating_sub(wrapper));
        let overflow = rest.char_indices().find(|(_, letter)| {
            used += letter.len_utf16();
            used > room
        });
        let Some((cut, _)) = overflow else { return self.text.len() };
        // A file that the next delivery can carry whole is not split.
        if room + wrapper < limit.room_for_files() && limit.measure(rest) + wrapper <= limit.room_for_files()
        {
            return self.offset;
        }
        self.offset + rest[..cut].rfind('\n').filter(|&end| end >= cut / 2).map_or(cut, |end| end + 1)
    }
}
