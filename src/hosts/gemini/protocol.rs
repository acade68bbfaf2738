//! Gemini CLI's hook payloads, and what it does without telling a hook.

use std::cell::OnceCell;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::value::RawValue;

use super::policies::Policies;
use super::settings::Settings;
use super::{TOOLS, shown_files, transcript};
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};
use crate::hosts::Message;
use crate::hosts::json::Json;
use crate::hosts::protocol::command_hook::{Payload, line, shown_lines, timed_mark, with_command};
use crate::hosts::protocol::late_hook::{self, Phase};
use crate::hosts::settings_files::is_ignored;
use crate::hosts::unaided::AtStart;
use crate::session::{
    Action, EventKind, EventMark, Fallback, History, Host, LogNews, OwnLoads, Profile, Reply, Room, Startup,
    Timing, UnknownDir, Wait,
};

/// Its sizes depend on its settings.
const PROFILE: Profile = Profile {
    name: Some(super::HOST.name),
    unknown_dir: UnknownDir::Asked,
    timing: Timing::After,
    introduces_with_call: true,
    ..Profile::DEFAULT
};

/// A file tool's result loses its end beyond this. Half is left for characters of several bytes.
const FILE_RESULT_BYTES: usize = 64_000;

struct Facts<'a> {
    environment: &'a Environment,
    profile: Profile,
    mark: Option<EventMark>,
    settings: Settings,
    /// The log of the agent that made the call.
    log: Option<PathBuf>,
    /// The instruction files in the call's result.
    shown: Vec<String>,
    policies: OnceCell<Policies>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &'a Environment) -> Option<Message<'a>> {
    let mut event = match payload.hook_event_name.as_str() {
        // After a resume, the first call finds out from the log what the model has. This payload names another file.
        "SessionStart" => late_hook::event(&payload, EventKind::Lost),
        "BeforeTool" => late_hook::call(&payload, Phase::Before, &TOOLS, environment)?,
        // With an error, a hook's text is dropped.
        "AfterTool" if payload.tool_response.get("error").is_set() => return None,
        "AfterTool" => late_hook::call(&payload, Phase::After, &TOOLS, environment)?,
        _ => return None,
    };
    let mut log = payload.transcript_path.clone().filter(|_| event.is_about_call());
    if let Some(own) = log.as_deref().and_then(|main| {
        transcript::subagent_log(main, &event.conversation, payload.tool(), payload.tool_input)
    }) {
        event.agent = own.file_stem().map(|id| id.to_string_lossy().into());
        log = Some(own);
    }
    let settings = Settings::read(payload.cwd.as_ref(), environment);
    // Of a command's result the last four fifths are always kept, and escapes take some of those.
    let (mut room, mut output_bytes, mut shown) = (settings.output_chars() * 3 / 5, 0, Vec::new());
    if let (EventKind::After { output, .. }, Some(action)) = (&event.kind, &event.ran) {
        if let Action::Files(_) = action {
            room = room.min(FILE_RESULT_BYTES.saturating_sub(output.len()) / 2);
            (output_bytes, shown) = (FILE_RESULT_BYTES, shown_files(output).map(String::from).collect());
        } else {
            // A long result is cut in its middle. Where the output leaves enough, our text does not cause that.
            output_bytes = settings.output_chars() * 4 / 5;
            if output.len() <= output_bytes {
                room = room.min((settings.output_chars() - output.len()) * 3 / 4);
            }
        }
    }
    let profile = Profile { room: Room::Parts(room), output_bytes: output_bytes as u64, ..PROFILE };
    let mark = timed_mark(payload.timestamp, &event.kind);
    let host =
        Box::new(Facts { environment, profile, mark, settings, log, shown, policies: OnceCell::new() });
    let encode = Box::new(move |reply| encode(late_hook::readable(reply), payload.tool_input));
    Some(Message { event, host, encode })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    hook_specific_output: Specific,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
}

#[derive(Serialize)]
struct Specific {
    #[serde(rename = "additionalContext", skip_serializing_if = "String::is_empty")]
    context: String,
    /// Gemini CLI replaces all of a call's arguments with these.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_input: Option<Box<RawValue>>,
}

fn encode(reply: Reply, input: Json) -> String {
    let system_message = shown_lines(&reply).join("\n");
    let tool_input = reply.command.and_then(|command| with_command(input, &command));
    if reply.context.is_empty()
        && reply.refusal.is_none()
        && tool_input.is_none()
        && system_message.is_empty()
    {
        return String::new();
    }
    line(&Output {
        hook_specific_output: Specific { context: reply.context, tool_input },
        decision: if reply.refusal.is_some() { Some("deny") } else { None },
        reason: reply.refusal,
        system_message,
    })
}

impl Host for Facts<'_> {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn event_mark(&self) -> Option<EventMark> {
        self.mark.clone()
    }

    fn file_names(&self) -> Vec<String> {
        self.settings.file_names()
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        let (ProjectView { project, disk, .. }, file) = (view, &view.project.locate(file));
        let policies =
            self.policies.get_or_init(|| Policies::read(&self.settings, project, disk, self.environment));
        policies.forbid(project, disk, file)
            || is_ignored(disk, &project.start, &self.settings.ignore_lists(), file)
    }

    fn added_dirs(&self, _view: ProjectView) -> Vec<String> {
        self.settings.added_dirs()
    }

    fn startup(&self, view: ProjectView) -> Startup {
        AtStart::Named(self.file_names()).startup(view, &view.project.start).into()
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        self.settings.own_kinds()
    }

    fn own_loads(&self, _view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        if self.shown.is_empty() { None } else { Some(OwnLoads::Files(self.shown.clone())) }
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        transcript::history(self.log.as_deref()?)
    }

    fn log_news(&self, read: u64) -> Option<LogNews> {
        transcript::news(self.log.as_deref()?, read)
    }
}
