//! Command hooks whose text is passed on only after a call, inside its result, and with angle brackets escaped.
//!
//! Such a host starts a new Bash for each command, and gives the conversation's directory in every payload.

use std::path::Path;

use serde_json::{Value, json};

use super::bash_or_powershell;
use super::command_hook::Payload;
use crate::api::ShellModel;
use crate::base::Environment;
use crate::base::escape::for_model;
use crate::hosts::tools::Tools;
use crate::session::{Event, EventKind, Reply};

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
) -> Option<Event> {
    let action = payload.action(tools, environment)?;
    let call = payload.tool_use_id.clone().unwrap_or_else(|| action.stand_in_id());
    let (kind, ran) = match phase {
        Phase::Before => (EventKind::Before { call, action }, None),
        Phase::After => (EventKind::After { call, output: output(payload) }, Some(action)),
    };
    Some(Event {
        cwd: tools.cwd(payload.tool(), payload.tool_input, &payload.cwd),
        ran,
        ..event(payload, kind)
    })
}

/// The event of this kind for any payload.
pub(in crate::hosts) fn event(payload: &Payload, kind: EventKind) -> Event {
    Event {
        agent: payload.agent_id.clone(),
        shell: bash_or_powershell(&payload.cwd),
        shell_model: Some(ShellModel::Fresh),
        failed: payload.is_failure(),
        starts_afresh: payload.begins(),
        ..Event::new(payload.session_id.clone().unwrap_or_default(), &payload.cwd, kind)
    }
}

/// The call's result, without the label before the first line that a command printed.
pub(in crate::hosts) fn output(payload: &Payload) -> String {
    let result = payload.tool_response.get("llmContent");
    let text = if result.is_present() { result } else { payload.error }.all_text();
    if !payload.tool_input.get("command").is_present() {
        return text;
    }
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
