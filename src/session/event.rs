//! What a host tells a session.

use serde::{Deserialize, Deserializer, Serialize};

use crate::api::{Error, Shell, ShellModel, Via};
use crate::base::text::digest;

/// No system opens a longer path.
pub(super) const MAX_NAME_BYTES: usize = 4096;

/// Something that happens in a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Event {
    /// What happens.
    #[serde(flatten)]
    pub kind: EventKind,
    /// The id of one history of the model. With an empty one, nothing is remembered.
    pub conversation: String,
    /// A subagent's id. Each has a history of its own, and so is sent files separately.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The absolute directory where the conversation began. Only its first event needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    /// Where the shell is: before a call, by default `dir`, or after it, if the host can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The shell that runs commands, by its name or its path.
    #[serde(default, deserialize_with = "shell_by_name_or_path")]
    #[cfg_attr(test, schemars(with = "String"))]
    pub shell: Shell,
    /// Whether the host keeps its shell between commands, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell_model: Option<ShellModel>,
    /// What the host runs before each command, in the same shell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    /// The shell may start somewhere other than `cwd`, so findings that rest on that are withheld.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub elsewhere: bool,
    /// The shell that the host keeps has just been started, so it has nothing of earlier commands.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_shell: bool,
    /// The user has turned instruction files off, so none is sent or named for this event.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_instructions: bool,
    /// Files and directories that the user keeps from the model, so that nothing there is sent or named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// Directories that the user has added to the conversation. They count as inside the project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub added_dirs: Vec<String>,
    /// A script of the model's makes this call, so the model may never see what it prints.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nested: bool,
    /// With `after`: the call failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// With `after`, on a host that takes its text then: what the call did, in case no `before` was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ran: Option<Action>,
    /// Instruction files that the model has had from its host. They are not sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loaded: Vec<String>,
    /// All the text that the model now has. A file then counts as given only if it stands there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<String>>,
    /// With `lost`: the host has just been started or cleared, so no earlier work goes on.
    #[serde(skip)]
    pub(crate) starts_afresh: bool,
}

/// The kinds of [`Event`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// The conversation starts. The reply's `context` tells the model, once, that it needs no cd.
    Start,
    /// A system prompt is being built. The reply's `instruction` says the same for it, every time.
    Prompt,
    /// A tool is about to run.
    Before {
        /// The call's id, which `after` repeats.
        #[serde(default)]
        call: String,
        /// What it will do.
        #[serde(flatten)]
        action: Action,
    },
    /// A tool has run.
    After {
        /// The call's id.
        #[serde(default)]
        call: String,
        /// What it printed, in which a `pwd` may tell a directory.
        #[serde(default)]
        output: String,
    },
    /// The model's history is gone, as after a compaction. The reply's `context` has the instructions
    /// under which it has written lately.
    Lost,
    /// The conversation goes on from the event's `history`, as after a resume or a fork.
    Restored,
    /// The host has given the model the event's `loaded` files.
    Loaded,
    /// A person asks what has been loaded, and why. The reply's `context` is for them.
    List,
    /// Asks where a command would run, without counting it as run. The reply has the `answer`.
    Analyze {
        /// The command's text.
        command: String,
    },
}

/// What a tool call does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", try_from = "ActionFields")]
#[non_exhaustive]
pub enum Action {
    /// It runs this in the shell.
    Command(String),
    /// It reads or writes these, and never moves the shell.
    Files(Vec<FileUse>),
}

/// Exactly one of these is given.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ActionFields {
    /// The command that the shell will run.
    command: Option<String>,
    /// The files that a file tool will use.
    files: Option<Vec<FileUse>>,
}

/// A path that a file tool is given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileUse {
    /// A file or a directory, absolute or from the event's `cwd`. It need not exist.
    pub path: String,
    /// What is done to it: usually `read` or `write`.
    pub via: Via,
    /// The model is shown the file from its first line to its last.
    #[serde(default)]
    pub whole: bool,
    /// It is only searched or listed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub search: bool,
}

impl Event {
    /// An event of the conversation that began in `dir`, with a Bash that is there.
    pub fn new(conversation: impl Into<String>, dir: impl Into<String>, kind: EventKind) -> Self {
        Self { dir: Some(dir.into()), ..Self::without_dir(conversation.into(), kind) }
    }

    pub(crate) fn without_dir(conversation: String, kind: EventKind) -> Self {
        Self {
            kind,
            conversation,
            agent: None,
            dir: None,
            cwd: None,
            shell: Shell::default(),
            shell_model: None,
            prefix: None,
            elsewhere: false,
            new_shell: false,
            no_instructions: false,
            withheld: Vec::new(),
            added_dirs: Vec::new(),
            nested: false,
            failed: false,
            ran: None,
            loaded: Vec::new(),
            history: None,
            starts_afresh: false,
        }
    }

    pub(crate) fn subagent(&self) -> Option<&str> {
        self.agent.as_deref().filter(|agent| !agent.is_empty())
    }

    pub(crate) fn is_about_call(&self) -> bool {
        matches!(self.kind, EventKind::Before { .. } | EventKind::After { .. })
    }

    /// Refuses a path or an id that no real one is as long as, and that would only cost time and disk.
    pub(super) fn check(&self) -> Result<(), Error> {
        let (call, action) = match &self.kind {
            EventKind::Before { call, action } => (Some(call), Some(action)),
            EventKind::After { call, .. } => (Some(call), self.ran.as_ref()),
            _ => (None, None),
        };
        let files = if let Some(Action::Files(files)) = action { &files[..] } else { &[] };
        let listed = [&self.loaded, &self.withheld, &self.added_dirs].into_iter().flatten();
        let paths = files.iter().map(|file| &file.path).chain(listed).chain(&self.dir).chain(&self.cwd);
        let mut names = paths.chain([&self.conversation]).chain(&self.agent).chain(call);
        if names.any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(Error::Event(format!("a path or an id is over {MAX_NAME_BYTES} bytes")));
        }
        Ok(())
    }
}

impl Action {
    /// What stands in for the id of its call, on a host that gives none.
    pub(crate) fn stand_in_id(&self) -> String {
        match self {
            Self::Command(command) => digest(command.as_bytes()),
            Self::Files(files) => {
                digest(files.iter().map(|file| file.path.as_str()).collect::<String>().as_bytes())
            }
        }
    }

    /// The id by which its call's end will be told. One that stands in for a real id changes with a rewrite.
    pub(super) fn id_afterwards(&self, id: &str, rewritten: Option<&str>) -> String {
        match rewritten {
            Some(command) if id == self.stand_in_id() => Self::Command(command.into()).stand_in_id(),
            _ => id.into(),
        }
    }
}

impl FileUse {
    /// A use that does not show the model the whole file.
    pub fn new(path: impl Into<String>, via: Via) -> Self {
        Self { path: path.into(), via, whole: false, search: false }
    }
}

impl TryFrom<ActionFields> for Action {
    type Error = &'static str;

    fn try_from(fields: ActionFields) -> Result<Self, Self::Error> {
        match (fields.command, fields.files) {
            (Some(command), None) => Ok(Self::Command(command)),
            (None, Some(files)) => Ok(Self::Files(files)),
            _ => Err("a `before` event has either `command` or `files`"),
        }
    }
}

fn shell_by_name_or_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shell, D::Error> {
    let program = Option::<String>::deserialize(deserializer)?;
    Ok(program.map_or_else(Shell::default, |program| Shell::of_program(&program)))
}
