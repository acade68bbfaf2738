//! The description of a host: the program that runs a model and its tools.

use serde::{Deserialize, Serialize};

use super::{Event, History, Profile};
use crate::api::{Shell, ShellState};
use crate::context::{OwnKinds, ProjectView};

/// All that a session needs to know of a host, for one event.
///
/// Its constants are its [`Profile`], which is a whole description by itself. The other methods are for
/// what takes time to find out, such as settings and logs. A session calls each only when the answer
/// matters. Paths that they return are absolute, or start from the conversation's directory or from `~/`.
pub trait Host {
    /// What it can carry and report.
    fn profile(&self) -> Profile;

    /// What tells this event from others, where the host may ask whither more than once about it.
    fn event_mark(&self) -> Option<EventMark> {
        None
    }

    /// Where the conversation began, if no event has said so.
    fn start_dir(&self, _event: &Event) -> Option<String> {
        None
    }

    /// Where the host has moved a conversation that was in `dir`. A cd does not move it.
    fn moved_from(&self, _dir: &str, _event: &Event) -> Option<String> {
        None
    }

    /// Whether a command may start in a directory that its event does not give.
    fn hides_cwd(&self) -> bool {
        false
    }

    /// Whether it tells the model where its shell is, whenever that has changed.
    fn announces_moves(&self) -> bool {
        false
    }

    /// What the host loads into each shell from the user's own files, if any of it changes what a cd does.
    fn shell_setup(&self, _view: ProjectView, _shell: Shell) -> Option<ShellState> {
        None
    }

    /// The absolute paths of its own files that it has each shell read, such as a snapshot of the user's options.
    fn shell_files(&self, _shell: Shell) -> Vec<String> {
        Vec::new()
    }

    /// Its own names for an instruction file, which are looked for beside the configured ones.
    fn file_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The names that it looks for, in order, in a directory that has no `AGENTS.md`.
    fn fallback_names(&self, _view: ProjectView) -> Vec<String> {
        Vec::new()
    }

    /// Whether the user keeps the file at this absolute path from the model. It is then neither sent nor
    /// named. This is asked of a link and of its target.
    fn withholds(&self, _view: ProjectView, _file: &str) -> bool {
        false
    }

    /// Whether no file is to be looked for by this name. Another file may still import it, or link to it.
    fn withholds_name(&self, _view: ProjectView, _name: &str) -> bool {
        false
    }

    /// The directories that the user has added to the conversation. They count as inside the project.
    fn added_dirs(&self, _view: ProjectView) -> Vec<String> {
        Vec::new()
    }

    /// What it loads by itself when a conversation begins.
    fn startup(&self, _view: ProjectView) -> Startup {
        Startup::default()
    }

    /// What it loads by itself when its model reads a file, whether or not whither has sent that.
    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        OwnKinds::NONE
    }

    /// What it loads by itself with this event's call.
    fn own_loads(&self, _view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        None
    }

    /// What the model has, by the host's log. `None` while that cannot be read.
    fn history(&self, _wait: Wait) -> Option<History> {
        None
    }

    /// What its log has gained after the first `read` bytes, for a host that drops text with no event.
    fn log_news(&self, _read: u64) -> Option<LogNews> {
        None
    }
}

impl Host for Profile {
    fn profile(&self) -> Profile {
        *self
    }
}

/// What tells a hook that another has answered its event, where whither is installed more than once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventMark {
    /// This is the same in each hook that the host runs for the event, and in no other event.
    Unique(String),
    /// The same mark may come again for a new event, so only the answer of another installation counts.
    Recurring {
        /// The call's id. `None` for a start or a compaction.
        call: Option<String>,
        /// Which installation the host has called.
        installation: String,
    },
}

impl EventMark {
    /// Whether the two are one event, as the hooks of two installations see it.
    pub(super) fn is_twin(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Recurring { call, installation }, Self::Recurring { call: theirs, installation: by }) => {
                call == theirs && installation != by
            }
            _ => self == other,
        }
    }
}

/// What a host loads by itself when a conversation begins.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Startup {
    /// The instruction files that it loads whole.
    pub loaded: Vec<String>,
    /// A file that it cuts short, and the bytes that it keeps.
    pub cut: Option<(String, usize)>,
    /// The session remembers this, and gives it back with later questions.
    pub fallback: Fallback,
    /// Ask again at the first call, when more can be told.
    pub is_partly_known: bool,
}

impl Startup {
    /// That of a host that loads just these files.
    pub fn of(loaded: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { loaded: loaded.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// Whether a host with a kind of file of its own also reads `AGENTS.md`. It decides that once, at the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fallback {
    /// It does not.
    #[default]
    Off,
    /// It does in a directory that lacks its own kind.
    On,
    /// It reads both kinds.
    Beside,
}

/// The instruction files that a host gives the model with a call.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum OwnLoads {
    /// Those of these kinds that apply to these paths, unless the model has them.
    For(Vec<String>, OwnKinds),
    /// The same, but none that it has loaded since it was started, even if the model has lost that.
    OnceFor(Vec<String>, OwnKinds),
    /// These files, and what they import.
    Files(Vec<String>),
}

/// What a host's log has gained.
#[derive(Debug, Clone, Copy)]
pub struct LogNews {
    /// The bytes that have now been read.
    pub end: u64,
    /// The model has lost text.
    pub has_loss: bool,
}

impl LogNews {
    /// Up to this much is read again at each call, which costs less than storing the new position.
    pub(crate) const MAX_REREAD: u64 = 64 << 10;
}

/// Whether to wait for a log that has not been written yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// Answer at once.
    No,
    /// This is the last time of asking, so a fraction of a second is worth it.
    Briefly,
}
