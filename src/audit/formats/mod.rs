//! Each host's records, told apart by their content.

mod claude;
mod codex;
mod openhands;
mod pi;

use std::borrow::Cow;

use serde::Serialize;

use super::conversation::{Conversation, key};
use super::json::Json;
use super::report::Report;
use crate::Shell;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Host {
    Pi,
    Codex,
    Claude,
    OpenHands,
}

impl Host {
    pub fn title(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::OpenHands => "OpenHands",
        }
    }
}

/// One line of a log, with the top-level fields that tell whose it is.
pub(super) struct Record<'a> {
    whole: Json<'a>,
    /// `type`, or OpenHands' `kind`.
    kind: &'a str,
    cwd: Json<'a>,
    message: Json<'a>,
    parent_id: Json<'a>,
    payload: Json<'a>,
    session_id: Json<'a>,
    workspace: Json<'a>,
}

impl<'a> Record<'a> {
    /// `None` for a line that is not a JSON object.
    pub fn parse(line: &'a str) -> Option<Self> {
        let whole = Json(line);
        let [kind, event, cwd, message, parent_id, payload, session_id, workspace] = whole.object([
            "type",
            "kind",
            "cwd",
            "message",
            "parentId",
            "payload",
            "sessionId",
            "workspace",
        ])?;
        let kind = if kind.is_present() { kind } else { event }.tag();
        Some(Self { whole, kind, cwd, message, parent_id, payload, session_id, workspace })
    }

    pub fn host(&self) -> Option<Host> {
        match self.kind {
            "session" if self.cwd.is_present() => Some(Host::Pi),
            "message" if !self.parent_id.0.is_empty() => Some(Host::Pi),
            "session_meta" | "turn_context" | "response_item" | "event_msg" if self.payload.is_present() => {
                Some(Host::Codex)
            }
            "user" | "assistant" | "attachment" if self.cwd.is_present() => Some(Host::Claude),
            "queue-operation" if self.session_id.is_present() => Some(Host::Claude),
            "SystemPromptEvent" | "MessageEvent" | "ActionEvent" | "ObservationEvent" => {
                Some(Host::OpenHands)
            }
            _ => self.workspace.get("working_dir").is_present().then_some(Host::OpenHands),
        }
    }

    /// The directory that it says the conversation is in.
    pub fn cwd(&self) -> Option<Cow<'a, str>> {
        match self.host()? {
            Host::Pi | Host::Claude => self.cwd,
            Host::Codex if matches!(self.kind, "session_meta" | "turn_context") => self.payload.get("cwd"),
            Host::Codex => Json::default(),
            Host::OpenHands => self.workspace.get("working_dir"),
        }
        .text()
    }

    /// Whether it belongs to a later conversation of the same host than `open`.
    pub fn begins_after(&self, open: &Conversation) -> bool {
        match open.host {
            // A resumed conversation changes its id, and goes on from the records before it.
            Host::Claude => {
                self.cwd.is_present()
                    && key(self.session_id) != open.id
                    && !self.whole.get("parentUuid").is_present()
            }
            _ => matches!(self.kind, "session" | "session_meta") || self.workspace.is_present(),
        }
    }

    pub fn read_into(&self, conversation: &mut Conversation, report: &mut Report) {
        if let Some(cwd) = self.cwd() {
            conversation.set_cwd(&cwd);
        }
        conversation.instructions.scan(self.whole.0);
        match conversation.host {
            Host::Pi => pi::read(self, conversation, report),
            Host::Codex => codex::read(self, conversation, report),
            Host::Claude => claude::read(self, conversation, report),
            Host::OpenHands => openhands::read(self, conversation, report),
        }
    }
}

/// The shell that a name or a path stands for.
fn shell_named(program: &str) -> Option<Shell> {
    let name = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    match name.trim_end_matches(".exe") {
        "bash" | "sh" | "dash" => Some(Shell::Bash),
        "zsh" => Some(Shell::Zsh),
        "pwsh" | "powershell" => Some(Shell::Powershell),
        // Like cmd, these are passed over.
        "cmd" | "fish" | "nu" => Some(Shell::Cmd),
        _ => None,
    }
}

/// Counts each file that a patch in Codex's format changes.
fn patched(patch: &str, conversation: &mut Conversation, report: &mut Report) {
    for (path, _) in crate::programs::patched_files(patch) {
        conversation.file_tool(path, true, report);
    }
}
