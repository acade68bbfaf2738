//! Command hooks with `hook_event_name` in, and `hookSpecificOutput` out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::base::path_text::is_prose;
use crate::hosts::Message;
use crate::hosts::install::installation;
use crate::hosts::json::Json;
use crate::hosts::tools::Tools;
use crate::session::{Action, Event, EventKind, EventMark, Host, Profile, Reply, Room, UnknownDir};

#[derive(Deserialize)]
pub(in crate::hosts) struct Payload<'a> {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub cwd: String,
    pub transcript_path: Option<PathBuf>,
    source: Option<String>,
    file_path: Option<String>,
    tool_name: Option<String>,
    pub tool_use_id: Option<String>,
    /// The id that the model gave the call, where that is another.
    pub tool_call_id: Option<String>,
    tool_target_is_remote: Option<bool>,
    #[serde(default, borrow)]
    pub tool_input: Json<'a>,
    #[serde(default, borrow)]
    pub tool_response: Json<'a>,
    #[serde(default, borrow)]
    pub error: Json<'a>,
    #[serde(default, borrow)]
    pub timestamp: Json<'a>,
}

/// What a host needs beside a rewritten command before it runs that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::hosts) enum Rewrite {
    Alone,
    /// The decision `allow`. This is only for a host where that decision grants nothing.
    WithAllow,
}

// A host may drop the whole output if it has one key too many.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    hook_specific_output: Specific<'a>,
    /// Shown to the person.
    #[serde(skip_serializing_if = "String::is_empty")]
    system_message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Box<RawValue>>,
}

impl<'a> Payload<'a> {
    pub fn is_subagent(&self) -> bool {
        self.agent_id.as_ref().is_some_and(|agent| !agent.is_empty())
    }

    /// Whether the host has just been started, resumed or cleared.
    pub fn begins(&self) -> bool {
        self.hook_event_name == "SessionStart" && self.source.as_deref() != Some("compact")
    }

    pub fn is_failure(&self) -> bool {
        self.hook_event_name == "PostToolUseFailure"
    }

    /// A host's profile for this payload. What a hook adds after a compaction does not reach the model.
    pub fn profile(&self, usual: Profile) -> Profile {
        if self.hook_event_name == "PostCompact" { Profile { room: Room::Bytes(0), ..usual } } else { usual }
    }

    pub fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    /// What the tool call does, if this payload is about one that runs on this machine.
    pub fn action(&self, tools: &Tools, environment: &Environment) -> Option<Action> {
        if self.tool_target_is_remote == Some(true) {
            return None;
        }
        tools.action(self.tool(), self.tool_input, environment.home())
    }

    pub fn before(&self, action: Action) -> EventKind {
        EventKind::Before { call: self.tool_use_id.clone().unwrap_or_default(), action }
    }

    /// What the event is, by its usual meaning.
    pub fn kind(&self, action: Option<Action>) -> Option<EventKind> {
        let after = |output| EventKind::After { call: self.tool_use_id.clone().unwrap_or_default(), output };
        Some(match (self.hook_event_name.as_str(), action) {
            ("SessionStart", _) if matches!(self.source.as_deref(), Some("resume" | "fork")) => {
                EventKind::Restored
            }
            ("SessionStart", _) => EventKind::Lost,
            // A subagent that is resumed starts again, with its history.
            ("SubagentStart", _) if self.is_subagent() => EventKind::Start,
            // The main agent's compaction comes as a SessionStart.
            ("PostCompact", _) if self.is_subagent() => EventKind::Lost,
            ("InstructionsLoaded", _) => EventKind::Loaded,
            ("PreToolUse", Some(action)) => self.before(action),
            ("PostToolUse", Some(Action::Command(_))) => after(self.command_output()),
            ("PostToolUseFailure", Some(_)) => after(self.error.all_text()),
            // What a file tool shows matters only if that may be an instruction file.
            ("PostToolUse", Some(Action::Files(files))) if files.iter().any(|it| is_prose(&it.path)) => {
                after(self.tool_response.all_text())
            }
            ("PostToolUse", Some(_)) => after(String::new()),
            _ => return None,
        })
    }

    fn command_output(&self) -> String {
        match self.tool_response.fields(["stdout", "stderr"]) {
            [stdout, stderr] if stdout.is_present() => {
                format!("{}\n{}", stdout.all_text(), stderr.all_text())
            }
            _ => self.tool_response.all_text(),
        }
    }

    pub fn into_message(
        self,
        kind: EventKind,
        shell: HookShell,
        host: impl Host + 'a,
        rewrite: Rewrite,
    ) -> Message<'a> {
        // After a compaction the shell may be anywhere.
        let begins = self.begins();
        let says_where_shell_is =
            !matches!(kind, EventKind::After { .. }) || host.profile().unknown_dir == UnknownDir::Reported;
        let event = Event {
            failed: self.is_failure(),
            starts_afresh: begins,
            agent: self.agent_id,
            dir: if begins { Some(self.cwd.clone()) } else { None },
            cwd: if says_where_shell_is { Some(self.cwd) } else { None },
            shell: shell.program,
            shell_model: Some(shell.model),
            loaded: self.file_path.into_iter().collect(),
            ..Event::without_dir(self.session_id.unwrap_or_default(), kind)
        };
        let encode = move |reply| encode(reply, &self.hook_event_name, self.tool_input, rewrite);
        Message { event, host: Box::new(host), encode: Box::new(encode) }
    }
}

/// The shell that a call runs in, which a payload does not say.
pub(in crate::hosts) struct HookShell {
    pub program: Shell,
    pub model: ShellModel,
}

/// The lines for the person.
pub(in crate::hosts) fn shown_lines(reply: &Reply) -> Vec<&str> {
    reply.notice.iter().chain(&reply.summary).map(String::as_str).collect()
}

/// An output that only shows the person a line.
pub(in crate::hosts) fn show(line: &str) -> Value {
    json!({"systemMessage": line})
}

/// A call's arguments with another command. The others keep their text.
pub(in crate::hosts) fn with_command(input: Json, command: &str) -> Option<Box<RawValue>> {
    let mut arguments: BTreeMap<String, &RawValue> = serde_json::from_str(input.0).ok()?;
    let command = to_raw_value(command).ok()?;
    arguments.insert("command".into(), &command);
    to_raw_value(&arguments).ok()
}

/// A line of JSON.
pub(in crate::hosts) fn line(output: &impl Serialize) -> String {
    serde_json::to_string(output).map(|json| json + "\n").unwrap_or_default()
}

/// A mark that is the same in each hook's payload for one event. The time is in milliseconds, or as in RFC 3339.
pub(in crate::hosts) fn timed_mark(timestamp: Json, kind: &EventKind) -> Option<EventMark> {
    let written =
        || Some(humantime::parse_rfc3339(timestamp.tag()).ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis());
    let time = timestamp.0.parse().ok().or_else(written)?;
    Some(EventMark::Unique(match kind {
        EventKind::Before { call, .. } => format!("{time} before {call}"),
        EventKind::After { call, .. } => format!("{time} after {call}"),
        _ => time.to_string(),
    }))
}

/// The mark for a payload that has no time. Other kinds of event need none, as a second answer adds nothing.
pub(in crate::hosts) fn untimed_mark(kind: &EventKind, environment: &Environment) -> Option<EventMark> {
    let call = match kind {
        EventKind::Lost => None,
        EventKind::Before { call, .. } if !call.is_empty() => Some(call.clone()),
        _ => return None,
    };
    Some(EventMark::Recurring { call, installation: installation(environment) })
}

pub(in crate::hosts) fn encode(
    reply: Reply,
    hook_event_name: &str,
    tool_input: Json,
    rewrite: Rewrite,
) -> String {
    let system_message = shown_lines(&reply).join("\n");
    let updated_input = reply.command.and_then(|command| with_command(tool_input, &command));
    if reply.context.is_empty()
        && reply.refusal.is_none()
        && updated_input.is_none()
        && system_message.is_empty()
    {
        return String::new();
    }
    let permission_decision = match (&reply.refusal, &updated_input) {
        (Some(_), _) => Some("deny"),
        (None, Some(_)) if rewrite == Rewrite::WithAllow => Some("allow"),
        (None, _) => None,
    };
    let hook_specific_output = Specific {
        hook_event_name,
        additional_context: reply.context,
        permission_decision,
        permission_decision_reason: reply.refusal,
        updated_input,
    };
    line(&Output { hook_specific_output, system_message })
}

pub(in crate::hosts) fn trial_payload(tool: &str, dir: &Path, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "session_id": "trial",
        "cwd": dir,
        "tool_name": tool,
        "tool_input": {"command": command},
    })
}
