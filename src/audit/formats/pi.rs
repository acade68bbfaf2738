//! Pi: a header, then messages. Each command gets a new shell in the header's directory.

use super::Record;
use crate::audit::conversation::{Conversation, Outcome};
use crate::audit::json::Json;
use crate::audit::report::Report;
use crate::{Shell, ShellModel};

pub(super) fn read(record: &Record, conversation: &mut Conversation, report: &mut Report) {
    let [role, content, id] = record.message.fields(["role", "content", "toolCallId"]);
    match role.tag() {
        "system" => conversation.instructions.start_is_recorded = true,
        "assistant" => _ = content.each(|_, block| tool_call(block, conversation, report)),
        "toolResult" => {
            if let Some(call) = conversation.answered(id) {
                conversation.judge(call, &Outcome { output: content, end: None }, report);
            }
        }
        _ => {}
    }
}

fn tool_call(block: Json, conversation: &mut Conversation, report: &mut Report) {
    let [id, name, arguments] = block.fields(["id", "name", "arguments"]);
    let [command, path] = arguments.fields(["command", "path"]).map(Json::text);
    match (name.tag(), command, path) {
        (tool @ ("bash" | "powershell"), Some(command), _) => {
            let mut call = conversation.call(id, &command, ShellModel::Fresh);
            call.shell = if tool == "bash" { Shell::Bash } else { Shell::Powershell };
            conversation.await_result(call, report);
        }
        (tool @ ("read" | "edit" | "write" | "grep" | "ls" | "find"), _, Some(path))
            if !path.starts_with('~') =>
        {
            let is_file = matches!(tool, "read" | "edit" | "write");
            conversation.file_tool(path.trim_start_matches('@'), is_file, report);
        }
        _ => {}
    }
}
