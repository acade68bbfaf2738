//! What a session may ask about a host that whither knows. Each answer costs I/O, so none is sent unasked.

use serde::{Deserialize, Serialize};

use super::{Action, Event, History};
use crate::api::{Shell, ShellState};
use crate::base::{Checkout, Disk, HostPath, ShellPath};
use crate::context::{HostSettings, OwnKinds, ProjectView};

pub(crate) trait HostFacts: HostSettings {
    /// The name that `whither loaded` shows.
    fn name(&self) -> Option<&'static str> {
        None
    }

    fn manner(&self) -> &Manner {
        static USUAL: Manner = Manner::USUAL;
        &USUAL
    }

    /// Its own names for an instruction file, which are looked for beside the configured ones.
    fn file_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Where a conversation began whose first event was missed. `checkout` is the one that the shell is in.
    fn start_dir(&self, _disk: &Disk, _checkout: Option<Checkout>) -> Option<HostPath> {
        None
    }

    /// Where the host has moved a conversation that was in `dir`. A cd does not move it.
    fn moved_from(&self, _dir: &HostPath, _event: &Event) -> Option<HostPath> {
        None
    }

    /// What the model has, by the host's own log. `None` while that cannot be read.
    fn history(&self, _wait: Wait) -> Option<History> {
        None
    }

    /// What its log has gained after the first `read` bytes, for a host that drops text with no event.
    fn log_news(&self, _read: u64) -> Option<LogNews> {
        None
    }

    /// Whether a command may start in a directory that its event does not give.
    fn hides_cwd(&self) -> bool {
        false
    }

    /// What the host loads into each shell from the user's own files, if any of it bears on a cd.
    fn users_setup(&self, _shell: Shell, _disk: &Disk) -> Option<ShellState> {
        None
    }

    fn startup(&self, _view: ProjectView) -> Startup {
        Startup::default()
    }

    /// The instruction files that the host gives the model with this event's call.
    fn loads_for_call(&self, _view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        None
    }

    /// What the host loads when its model reads a file, whether or not it has had that from us.
    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        OwnKinds::NONE
    }
}

/// How a host's hooks differ from the usual, at one event.
pub(crate) struct Manner {
    /// The event's call, where the host passes text on only once a call has ended.
    pub late_call: Option<Action>,
    pub takes_rewrites: bool,
    /// No event may come in which to give the instruction against needless cds, so a call brings it.
    pub introduces_with_call: bool,
    pub event_mark: Option<EventMark>,
}

/// What tells a hook that another has answered its event, where whither is installed more than once.
pub(crate) enum EventMark {
    /// This is the same in each hook that the host runs for the event, and in no other event.
    Unique(String),
    /// This may come again, as a new event, so only the answer of another `installation` counts.
    Recurring { event: String, installation: &'static str },
}

impl EventMark {
    /// The `event` for a conversation's start or compaction.
    pub const START: &str = "start";
}

impl Manner {
    pub const USUAL: Self =
        Self { late_call: None, takes_rewrites: true, introduces_with_call: false, event_mark: None };
}

pub(crate) enum OwnLoads {
    /// Those of its kinds that are for these paths, unless the model has them.
    For(Vec<ShellPath>, OwnKinds),
    /// The same, but none that it has loaded since it was started, even if the model has lost that.
    OnceFor(Vec<ShellPath>, OwnKinds),
    /// These, and what they import.
    Files(Vec<ShellPath>),
}

pub(crate) struct LogNews {
    /// The bytes that have now been read.
    pub end: u64,
    /// The model has lost text.
    pub has_loss: bool,
}

impl LogNews {
    /// So much is read again at each call, rather than the place written down each time.
    pub const MAX_REREAD: u64 = 64 << 10;
}

/// Whether to wait a moment for a log that has not been written yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    No,
    Briefly,
}

/// What a host does by itself when a conversation begins.
#[derive(Default)]
pub(crate) struct Startup {
    /// The instruction files that it loads whole.
    pub loaded: Vec<ShellPath>,
    /// One of which it loads only so many bytes.
    pub cut: Option<(ShellPath, usize)>,
    pub fallback: Fallback,
    /// It may load more, and that can be told only at the first call.
    pub is_partly_known: bool,
}

/// Whether a host reads `AGENTS.md` for want of its own kind of file. It decides that once, at the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Fallback {
    #[default]
    Off,
    On,
    /// It reads both kinds.
    Beside,
}

/// A host that says all there is to know in its events.
pub(crate) struct UnknownHost;

impl HostFacts for UnknownHost {}

impl HostSettings for UnknownHost {}
