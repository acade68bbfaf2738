//! What whither has done in a project, kept apart from the ledgers, which forget at each compaction.
//!
//! An event that has something to count appends one `Entry` to its project's file. Reading adds the entries up.

mod condense;
mod counts;
mod sent;

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::place::Place;
use super::state::is_default;
use super::{EventMark, Reply};
use crate::base::Checkout;
use crate::base::text::digest;
use crate::context::{ProjectView, TallyFile};
pub(crate) use counts::{ByName, Counts, FileCount};
pub(crate) use sent::{FINDING_OPENING, finding_in_line};

/// What a host with no name of its own counts as.
const OTHER_HOST: &str = "other";
/// Another installation's entry for the same event is among this many of the latest.
const MAX_TWIN_DISTANCE: usize = 64;

/// One line of a tally.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    /// In seconds since 1970. For entries that were joined, the time of the earliest.
    time: u64,
    /// `None` once the conversation has gone into `counts` as a number.
    #[serde(default, skip_serializing_if = "is_default")]
    conversation: Option<Conversation>,
    /// The digest of the event's mark, which is the same for each installation that answers it.
    #[serde(default, skip_serializing_if = "is_default")]
    event: Option<String>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Conversation {
    /// The digest of its id, which its subagents share.
    id: String,
    host: String,
}

/// How an event stands to those that the ledger knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// It shows that the conversation exists, even if its reply has nothing to count.
    First,
    Later,
    /// Another installation has answered it.
    Repeat,
}

/// An entry that waits until its reply has been sent.
pub(super) struct Pending {
    project: String,
    entry: Entry,
    occasion: Occasion,
}

impl Pending {
    /// `None` for most events, which have nothing to count.
    pub fn of(reply: &Reply, place: &Place, mark: Option<&EventMark>, occasion: Occasion) -> Option<Self> {
        let (view, id) = (place.view()?, &place.event.conversation);
        let counts = sent::counts(reply, view);
        if counts == Counts::default() && occasion != Occasion::First {
            return None;
        }
        let host = place.profile.name.unwrap_or(OTHER_HOST).into();
        let conversation = Some(Conversation { id: digest(id.as_bytes()), host }).filter(|_| !id.is_empty());
        let event = match mark {
            Some(EventMark::Unique(text) | EventMark::Recurring { call: Some(text), .. }) => {
                Some(digest(text.as_bytes()))
            }
            _ => None,
        };
        let entry = Entry { time: now(), conversation, event, counts };
        Some(Self { project: project_key(view), entry, occasion })
    }

    pub fn record(mut self, state_dir: &Path) -> io::Result<()> {
        let (file, entry) = (TallyFile::of(state_dir, &self.project), &mut self.entry);
        if self.occasion == Occasion::Repeat {
            for earlier in entries(&file.read()?).rev().take(MAX_TWIN_DISTANCE) {
                if (&earlier.conversation, &earlier.event) == (&entry.conversation, &entry.event) {
                    entry.counts.leave_out(&earlier.counts);
                }
            }
        }
        file.append(&entry.to_line(), |lines| {
            let condensed = condense::condensed(entries(lines).collect());
            condensed.iter().map(Entry::to_line).collect::<Vec<_>>().join(&b'\n')
        })
    }
}

/// The counts of a project and its worktrees, for the last `period` or for all that is stored.
pub(crate) fn of_project(
    state_dir: &Path,
    view: ProjectView,
    period: Option<Duration>,
) -> io::Result<Counts> {
    let file = TallyFile::of(state_dir, &project_key(view));
    let in_context = |error: io::Error| io::Error::other(format!("{}: {error}", file.path().display()));
    let start = period.map_or(0, |period| now().saturating_sub(period.as_secs()));
    Ok(total(entries(&file.read().map_err(in_context)?).filter(|entry| entry.time >= start)))
}

/// The counts of one conversation and its subagents, in whichever projects it has been.
pub(crate) fn of_conversation(state_dir: &Path, conversation: &str) -> Counts {
    let id = digest(conversation.as_bytes());
    let is_its_own = |entry: &Entry| entry.conversation.as_ref().is_some_and(|it| it.id == id);
    let texts = TallyFile::all(state_dir).filter_map(|file| file.read().ok());
    total(texts.flat_map(|lines| entries(&lines).filter(is_its_own).collect::<Vec<_>>()))
}

fn total(entries: impl Iterator<Item = Entry>) -> Counts {
    let (mut total, mut counted) = (Counts::default(), HashSet::new());
    for entry in entries {
        total.add(entry.into_counts(&mut counted));
    }
    total
}

/// A line that is torn is skipped.
fn entries(lines: &[u8]) -> impl DoubleEndedIterator<Item = Entry> {
    lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}

impl Entry {
    fn to_line(&self) -> Vec<u8> {
        serde_json::to_vec(self).unwrap_or_default()
    }

    /// Its counts, with its conversation as one more unless that is among those `counted`.
    fn into_counts(mut self, counted: &mut HashSet<Conversation>) -> Counts {
        if let Some(conversation) = self.conversation
            && counted.insert(conversation.clone())
        {
            self.counts.conversations = 1;
            self.counts.hosts = [(conversation.host, 1)].into();
        }
        self.counts
    }
}

/// The same for each worktree of a project: its repository, and its root's place in the checkout.
fn project_key(view: ProjectView) -> String {
    let (root, dialect) = (&view.project.root.real, &view.disk.dialect);
    match Checkout::of(view.disk, root) {
        Some(checkout) => format!("{}\n{}", dialect.identity(&checkout.common), checkout.top.way_to(root)),
        None => dialect.identity(root).into(),
    }
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
