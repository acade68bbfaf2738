//! OpenHands: a state file, then one file an event. Its shell lasts, and reports where it is.

use super::{Record, patched};
use crate::ShellModel;
use crate::audit::conversation::{Conversation, Outcome};
use crate::audit::json::Json;
use crate::audit::report::Report;

pub(super) fn read(record: &Record, conversation: &mut Conversation, report: &mut Report) {
    let [id, tool, action, observation, agent] =
        record.whole.fields(["tool_call_id", "tool_name", "action", "observation", "agent"]);
    match record.kind {
        "ActionEvent" => act(id, tool.tag(), action, conversation, report),
        "ObservationEvent" => observe(id, observation, conversation, report),
        _ if record.workspace.is_present() => {
            // A skill with no trigger is part of the system prompt.
            conversation.instructions.start_is_recorded = true;
            agent.get("agent_context").get("skills").each(|_, skill| {
                let [source, trigger] = skill.fields(["source", "trigger"]);
                if let Some(path) = source.text().filter(|_| !trigger.is_present()) {
                    conversation.instructions.see(&path);
                }
            });
        }
        _ => {}
    }
}

fn act(id: Json, tool: &str, action: Json, conversation: &mut Conversation, report: &mut Report) {
    let [command, is_input, reset, path, patch] =
        action.fields(["command", "is_input", "reset", "path", "patch"]);
    if matches!(tool, "terminal" | "execute_bash") {
        if let Some(start) = conversation.start().filter(|_| reset.is_true()).map(str::to_owned) {
            conversation.set_cwd(&start);
        }
        // The rest are keystrokes for a running program, or polls of it.
        if let Some(command) = command.text().filter(|command| !command.is_empty() && !is_input.is_true()) {
            let call = conversation.call(id, &command, ShellModel::Persistent);
            conversation.await_result(call, report);
        }
    } else if let Some(path) = path.text() {
        conversation.file_tool(&path, !matches!(tool, "grep" | "glob"), report);
    } else if let Some(patch) = patch.text() {
        patched(&patch, conversation, report);
    }
}

fn observe(id: Json, observation: Json, conversation: &mut Conversation, report: &mut Report) {
    let [output, metadata] = observation.fields(["content", "metadata"]);
    let [dir, status] = metadata.fields(["working_dir", "exit_code"]);
    // A status of -1 says that the command is still running.
    let end = dir.text().filter(|dir| !dir.is_empty() && status.0 != "-1");
    if let Some(call) = conversation.answered(id) {
        conversation.judge(call, &Outcome { output, end: end.as_deref() }, report);
    }
    if let Some(end) = end {
        conversation.shell_moved(&end);
    }
}
