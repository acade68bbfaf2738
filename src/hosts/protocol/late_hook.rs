//! Command hooks whose text is passed on only after a call, inside its result, and with angle brackets escaped.
//!
//! Such a host starts a new Bash for each command, and gives the conversation's directory in every payload.

use std::path::Path;

use serde_json::{Value, json};

use super::command_hook::{Payload, event_mark};
use crate::api::{Shell, ShellModel};
use crate::base::escape::for_model;
use crate::base::{Dialect, Environment};
use crate::hosts::tools::Tools;
use crate::session::{Action, Event, EventKind, Manner, Reply};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::hosts) enum Phase {
    Before,
    After,
}

/// The event for a payload about a call. `None` for a tool that is not ours to follow.
pub(in crate::hosts) fn call(
    payload: &Payload,
    phase: Phase,
    tools: &Tools,
    environment: &Environment,
) -> Option<(Event, Manner)> {
    let action = payload.action(tools, environment)?;
    let call = payload.tool_use_id.clone().unwrap_or_else(|| action.stand_in_id());
    let kind = match phase {
        Phase::Before => EventKind::Before { call, action: action.clone() },
        Phase::After => EventKind::After { call, output: output(payload, &action) },
    };
    let (event, manner) = other(payload, kind);
    let cwd = tools.cwd(payload.tool(), payload.tool_input, &payload.cwd);
    Some((Event { cwd, ..event }, Manner { late_call: Some(action), ..manner }))
}

/// The event for any other payload.
pub(in crate::hosts) fn other(payload: &Payload, kind: EventKind) -> (Event, Manner) {
    let manner = Manner { event_mark: event_mark(payload.timestamp, &kind), ..Manner::USUAL };
    let event = Event {
        agent: payload.agent_id.clone(),
        shell: if Dialect::of(&payload.cwd).is_windows() { Shell::Powershell } else { Shell::Bash },
        shell_model: Some(ShellModel::Fresh),
        ..Event::new(payload.session_id.clone().unwrap_or_default(), &payload.cwd, kind)
    };
    (event, manner)
}

/// The call's result, without the label before the first line that a command printed.
fn output(payload: &Payload, action: &Action) -> String {
    let result = payload.tool_response.get("llmContent");
    let text = if result.is_present() { result } else { payload.error }.all_text();
    let Action::Command(_) = action else { return text };
    text.split_inclusive('\n').map(|line| line.strip_prefix("Output: ").unwrap_or(line)).collect()
}

/// A reply that reads well once the host has escaped it. A refusal is not escaped.
pub(in crate::hosts) fn readable(mut reply: Reply) -> Reply {
    reply.context = for_model::with_square_wrappers(&reply.context);
    reply
}

/// The payloads for a call, under the host's names for the events before and after one.
pub(in crate::hosts) fn trial_payloads(
    events: [&str; 2],
    tool: &str,
    dir: &Path,
    command: &str,
) -> Vec<Value> {
    let payload = |event| {
        let mut payload = super::command_hook::trial_payload(tool, dir, command);
        payload["hook_event_name"] = json!(event);
        payload
    };
    events.map(payload).into()
}
