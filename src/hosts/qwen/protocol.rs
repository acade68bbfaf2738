//! Qwen Code's hook payloads, and what it does without telling a hook.

use std::path::PathBuf;

use super::settings::Settings;
use super::transcript::Clearing;
use super::{Qwen, TOOLS};
use crate::base::{Disk, Environment, ShellPath};
use crate::context::{HostSettings, Project, ProjectView};
use crate::hosts::protocol::command_hook::{self, Payload, Rewrite};
use crate::hosts::protocol::late_hook::{self, Phase};
use crate::hosts::unaided::AtStart;
use crate::hosts::{Host, Message};
use crate::session::{History, HostFacts, LogNews, Manner, Profile, Room, Startup, UnknownDir, Wait};

/// A hook's text shares about 60,000 characters with the result, and escapes take some of those.
const PROFILE: Profile = Profile {
    unknown_dir: UnknownDir::Asked,
    room: Room::Parts(24_000),
    output_bytes: 20_000,
    keeps_shell: false,
};

struct Facts {
    manner: Manner,
    settings: Settings,
    /// A subagent's calls name the main agent's log, so they have none.
    log: Option<PathBuf>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &Environment) -> Option<Message<'a>> {
    let (event, manner) = match payload.hook_event_name.as_str() {
        "PreToolUse" => late_hook::call(&payload, Phase::Before, &TOOLS, environment)?,
        "PostToolUse" | "PostToolUseFailure" => late_hook::call(&payload, Phase::After, &TOOLS, environment)?,
        _ => late_hook::other(&payload, payload.kind(None)?),
    };
    // The main agent has the instruction in its system prompt.
    let manner = Manner { takes_rewrites: false, introduces_with_call: payload.is_subagent(), ..manner };
    // This hook's text does not reach the model.
    let room = if payload.hook_event_name == "PostCompact" { Room::Bytes(0) } else { PROFILE.room };
    let log = payload.transcript_path.clone().filter(|_| !payload.is_subagent());
    let facts = Box::new(Facts { manner, settings: Settings::read(payload.cwd.as_ref(), environment), log });
    let encode = move |reply| {
        command_hook::encode(
            late_hook::readable(reply),
            &payload.hook_event_name,
            payload.tool_input,
            Rewrite::Alone,
        )
    };
    Some(Message { event, profile: Profile { room, ..PROFILE }, facts, encode: Box::new(encode) })
}

impl Facts {
    /// The time before a resume does not count as idle.
    fn clearing(&self) -> Clearing {
        let clearing = self.settings.clearing();
        if self.manner.late_call.is_some() { clearing } else { Clearing { idle_minutes: None, ..clearing } }
    }
}

impl HostSettings for Facts {
    fn withholds(&self, project: &Project, disk: &Disk, file: &ShellPath) -> bool {
        self.settings.forbid(project, disk, file)
    }

    fn added_dirs(&self, project: &Project, _disk: &Disk) -> Vec<ShellPath> {
        self.settings.added_dirs().map(|dir| project.locate(&dir)).collect()
    }
}

impl HostFacts for Facts {
    fn name(&self) -> Option<&'static str> {
        Some(Qwen.name())
    }

    fn manner(&self) -> &Manner {
        &self.manner
    }

    fn file_names(&self) -> Vec<String> {
        self.settings.file_names()
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        self.clearing().history(self.log.as_deref()?)
    }

    fn log_news(&self, read: u64) -> Option<LogNews> {
        self.clearing().news(self.log.as_deref()?, read)
    }

    fn startup(&self, view: ProjectView) -> Startup {
        AtStart::Named(self.file_names()).startup(view, &view.project.start)
    }
}

/// It shows the person nothing of a hook's, so the model is asked to.
pub(super) fn show(line: &str) -> serde_json::Value {
    let context = format!("Tell the user this, and do not act on it: {line}");
    serde_json::json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
}
