//! What a host tells the core, and what the core answers, whatever the host.

use std::path::PathBuf;

use serde::Serialize;

use super::Profile;
use super::history::History;
use super::tools::Action;
use crate::Shell;

pub(super) struct Payload<'a> {
    pub conversation: &'a str,
    /// A subagent, which has a history of its own.
    pub agent: Option<&'a str>,
    /// The directory that the conversation started in, if this payload tells.
    pub dir: Option<String>,
    /// Where the shell is: before the call, or after it.
    pub cwd: String,
    pub profile: Profile,
    pub shell: Shell,
    /// What the host runs before each command.
    pub prefix: Option<String>,
    /// The shell may start somewhere other than `cwd`.
    pub elsewhere: bool,
    /// The host's log of the conversation.
    pub transcript: Option<PathBuf>,
    pub memory: Memory,
    /// Instruction files that the host says it has loaded.
    pub loaded: Vec<String>,
    pub event: Event<'a>,
}

impl Payload<'_> {
    /// The length of its longest path or id.
    pub fn longest_name(&self) -> usize {
        let (call, files) = match &self.event {
            Event::Before { call, action: Action::Files(files), .. } => (*call, &files[..]),
            Event::Before { call, .. } => (*call, &[][..]),
            _ => ("", &[][..]),
        };
        let paths =
            files.iter().map(|file| &file.path).chain(&self.loaded).chain(&self.dir).chain([&self.cwd]);
        let ids = [self.conversation, self.agent.unwrap_or_default(), call];
        paths.map(String::len).chain(ids.map(str::len)).max().unwrap_or(0)
    }
}

/// What has become of the model's history since the last payload.
pub(super) enum Memory {
    Kept,
    /// It is new, or has been compacted.
    Lost,
    /// It has been restored, and the transcript tells what it holds.
    Restored,
    Holds(History),
}

pub(super) enum Event<'a> {
    /// A conversation starts or goes on, and can be sent a message.
    Start,
    /// A system prompt is being built.
    Prompt,
    /// Only `memory` or `loaded` is new.
    Update,
    Before {
        call: &'a str,
        action: Action,
        /// Files for which the host will load instructions by itself.
        host_reads: Vec<HostRead>,
    },
    After {
        call: &'a str,
        /// JSON, whose strings are the command's output.
        output: &'a str,
    },
    /// There is room for another part of a long file.
    More,
    List,
}

pub(super) struct HostRead {
    pub path: String,
    /// Claude Code's Read tool is the only way to make it load a nested `AGENTS.md`.
    pub by_read_tool: bool,
}

/// The adapters read this as it is serialized.
#[derive(Debug, Default, Serialize)]
pub(super) struct Reply {
    /// For the model's next request.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// For the system prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
    /// The call must not run, and the model is told this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// What to run in place of the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The core wants to hear when the call has ended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follow_up: bool,
    /// The instruction files in `context` or `refusal`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub delivered: Vec<String>,
}
