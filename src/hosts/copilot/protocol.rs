//! Copilot CLI's hook payloads, and what it does without telling a hook.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::transcript::Transcript;
use super::{OWN_KINDS, TOOLS};
use crate::api::{ShellModel, Via};
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};
use crate::hosts::Message;
use crate::hosts::json::Json;
use crate::hosts::process::CommandLine;
use crate::hosts::protocol::bash_or_powershell;
use crate::hosts::protocol::command_hook::{line, shown_lines, timed_mark, with_command};
use crate::hosts::unaided::AtStart;
use crate::session::{
    Action, Event, EventKind, EventMark, Fallback, History, Host, LogNews, OwnLoads, Profile, Reply, Room,
    Startup, UnknownDir, Wait,
};

const BEFORE_CALL: Profile = Profile {
    name: Some(super::HOST.name),
    unknown_dir: UnknownDir::Asked,
    introduces_with_call: true,
    // A hook sees the output as the model does, and that is a preview from 20 KB on.
    output_bytes: 21_000,
    ..Profile::DEFAULT
};
/// After a call, a hook's text is cut at 10 KB.
const AFTER_CALL: Profile = Profile { room: Room::Parts(9_900), ..BEFORE_CALL };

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
    profile: Profile,
    mark: Option<EventMark>,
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
                None if self.agent_name.is_some() => Some(EventKind::Start),
                None => None,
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
    let profile = if matches!(kind, EventKind::After { .. }) { AFTER_CALL } else { BEFORE_CALL };
    let shell = TOOLS.own_shell(payload.tool()).unwrap_or_else(|| bash_or_powershell(&payload.cwd));
    let mark = timed_mark(payload.timestamp, &kind);
    // In a subagent's calls, the session id is the subagent's own id.
    let conversation = payload.parent_agent_id.unwrap_or(payload.session_id);
    let transcript = Transcript::of(&conversation, payload.agent_id.clone(), environment);
    let event = Event {
        shell,
        agent: payload.agent_id,
        failed: payload.error.is_present(),
        starts_afresh: kind == EventKind::Lost,
        shell_model: Some(ShellModel::Fresh),
        ..Event::new(conversation, payload.cwd, kind)
    };
    let command_line = LazyCell::new(CommandLine::of_caller as _);
    let host = Box::new(Facts { profile, mark, transcript, viewed, command_line });
    Some(Message { event, host, encode: Box::new(move |reply| encode(reply, payload.tool_args)) })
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
        permission_decision: if reply.refusal.is_some() { Some("deny") } else { None },
        permission_decision_reason: reply.refusal,
        modified_args,
    };
    progress + &line(&output)
}

impl Host for Facts {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn event_mark(&self) -> Option<EventMark> {
        self.mark.clone()
    }

    fn withholds(&self, _view: ProjectView, _file: &str) -> bool {
        self.command_line.as_ref().is_some_and(|line| !line.values(&["--no-custom-instructions"]).is_empty())
    }

    fn added_dirs(&self, _view: ProjectView) -> Vec<String> {
        self.command_line
            .iter()
            .flat_map(|line| line.value_of_each(&["--add-dir"]))
            .map(String::from)
            .collect()
    }

    fn startup(&self, view: ProjectView) -> Startup {
        AtStart::Kinds(OWN_KINDS).startup(view, &view.project.start).into()
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        OWN_KINDS
    }

    fn own_loads(&self, view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        let viewed = self.viewed.as_ref()?;
        let file = view.project.locate(viewed);
        if !view.disk.is_file(&file) || !file.is_in(&view.project.root.spelled) {
            return None;
        }
        Some(OwnLoads::OnceFor(vec![viewed.clone()], OWN_KINDS))
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        self.transcript.as_ref()?.history()
    }

    fn log_news(&self, read: u64) -> Option<LogNews> {
        self.transcript.as_ref()?.news(read)
    }
}
