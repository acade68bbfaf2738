//! Copilot CLI's hook payloads, and what it does without telling a hook.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::transcript::Transcript;
use super::{Copilot, OWN_KINDS, TOOLS};
use crate::api::{Shell, ShellModel, Via};
use crate::base::{Dialect, Disk, Environment, ShellPath};
use crate::context::{HostSettings, OwnKinds, Project, ProjectView};
use crate::hosts::json::Json;
use crate::hosts::process::CommandLine;
use crate::hosts::protocol::command_hook::{event_mark, line, shown_lines, with_command};
use crate::hosts::{Host, Message};
use crate::session::{
    Action, Event, EventKind, Fallback, History, HostFacts, LogNews, Manner, OwnLoads, Profile, Reply, Room,
    Startup, UnknownDir, Wait,
};

/// After a call, a hook's text is cut at 10 KB.
const ROOM_AFTER: Room = Room::Parts(9_900);

/// The second spelling of each field is for a hook that was written for Claude Code. The first has no event name.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Payload<'a> {
    #[serde(alias = "session_id")]
    session_id: String,
    #[serde(alias = "agent_id")]
    agent_id: Option<String>,
    #[serde(alias = "parent_agent_id")]
    parent_agent_id: Option<String>,
    cwd: String,
    source: Option<String>,
    agent_name: Option<String>,
    #[serde(default, alias = "tool_name")]
    tool_name: String,
    #[serde(default, borrow, alias = "tool_input")]
    tool_args: Json<'a>,
    #[serde(default, borrow, alias = "tool_result")]
    tool_result: Json<'a>,
    #[serde(default, borrow)]
    error: Json<'a>,
    #[serde(default, borrow)]
    timestamp: Json<'a>,
}

struct Facts {
    manner: Manner,
    transcript: Option<Transcript>,
    /// The file that the call views.
    viewed: Option<String>,
    command_line: LazyCell<Option<CommandLine>>,
}

impl Payload<'_> {
    /// Such a hook also gets other names for the tools, but the same arguments.
    fn tool(&self) -> &str {
        match self.tool_name.as_str() {
            "Bash" => "bash",
            "Read" => "view",
            "Write" => "create",
            "Edit" if !self.tool_args.get("path").is_present() => "apply_patch",
            "Edit" => "edit",
            "Grep" => "grep",
            "Glob" => "glob",
            own => own,
        }
    }

    fn kind(&self, environment: &Environment) -> Option<EventKind> {
        if self.tool_name.is_empty() {
            return match self.source.as_deref() {
                Some("resume") => Some(EventKind::Restored),
                Some(_) => Some(EventKind::Lost),
                None => self.agent_name.is_some().then_some(EventKind::Start),
            };
        }
        let action = TOOLS.action(self.tool(), self.tool_args, environment.home())?;
        let call = action.stand_in_id();
        let ending = [self.tool_result, self.error].into_iter().find(|ending| ending.is_present());
        Some(match ending {
            Some(ending) => EventKind::After { call, output: ending.all_text() },
            None => EventKind::Before { call, action },
        })
    }
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &Environment) -> Option<Message<'a>> {
    let kind = payload.kind(environment)?;
    let viewed = match &kind {
        EventKind::Before { action: Action::Files(files), .. } => {
            files.iter().find(|file| file.via == Via::Read && !file.search).map(|file| file.path.clone())
        }
        _ => None,
    };
    let room = if matches!(kind, EventKind::After { .. }) { ROOM_AFTER } else { Room::Unlimited };
    let profile = Profile { unknown_dir: UnknownDir::Asked, room, ..Profile::default() };
    let manner = Manner {
        introduces_with_call: true,
        event_mark: event_mark(payload.timestamp, &kind),
        ..Manner::USUAL
    };
    // A subagent's calls have its own id for the session's.
    let conversation = payload.parent_agent_id.unwrap_or(payload.session_id);
    let transcript = Transcript::of(&conversation, payload.agent_id.clone(), environment);
    let event = Event {
        agent: payload.agent_id,
        shell: if Dialect::of(&payload.cwd).is_windows() { Shell::Powershell } else { Shell::Bash },
        shell_model: Some(ShellModel::Fresh),
        ..Event::new(conversation, payload.cwd, kind)
    };
    let facts =
        Box::new(Facts { manner, transcript, viewed, command_line: LazyCell::new(CommandLine::of_caller) });
    Some(Message { event, profile, facts, encode: Box::new(move |reply| encode(reply, payload.tool_args)) })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified_args: Option<Box<RawValue>>,
}

/// A line of progress, which goes to the person.
pub(super) fn show(message: &str) -> Value {
    json!({"type": "progress", "message": message})
}

/// The lines for the person, and then the answer.
fn encode(reply: Reply, input: Json) -> String {
    let progress: String = shown_lines(&reply).into_iter().map(|message| line(&show(message))).collect();
    let modified_args = reply.command.and_then(|command| with_command(input, &command));
    if reply.context.is_empty() && reply.refusal.is_none() && modified_args.is_none() {
        return progress;
    }
    let output = Output {
        additional_context: reply.context,
        permission_decision: reply.refusal.is_some().then_some("deny"),
        permission_decision_reason: reply.refusal,
        modified_args,
    };
    progress + &line(&output)
}

impl HostSettings for Facts {
    fn withholds(&self, _project: &Project, _disk: &Disk, _file: &ShellPath) -> bool {
        self.command_line.as_ref().is_some_and(|line| !line.values(&["--no-custom-instructions"]).is_empty())
    }

    fn added_dirs(&self, project: &Project, _disk: &Disk) -> Vec<ShellPath> {
        let given = self.command_line.iter().flat_map(|line| line.value_of_each(&["--add-dir"]));
        given.map(|dir| project.locate(dir)).collect()
    }
}

impl HostFacts for Facts {
    fn name(&self) -> Option<&'static str> {
        Some(Copilot.name())
    }

    fn manner(&self) -> &Manner {
        &self.manner
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        self.transcript.as_ref()?.history()
    }

    fn log_news(&self, read: u64) -> Option<LogNews> {
        self.transcript.as_ref()?.news(read)
    }

    fn startup(&self, view: ProjectView) -> Startup {
        Startup { loaded: view.own_files_at_start(&OWN_KINDS, &view.project.start), ..Startup::default() }
    }

    fn loads_for_call(&self, view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        let file = view.project.locate(self.viewed.as_ref()?);
        let is_loaded_for = view.disk.is_file(&file) && file.is_in(&view.project.root.spelled);
        is_loaded_for.then(|| OwnLoads::OnceFor(vec![file], OWN_KINDS))
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        OWN_KINDS
    }
}
