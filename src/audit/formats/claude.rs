//! Claude Code: each line carries the shell's directory, so a result's is where its command ended.

use super::{Record, shell_named};
use crate::audit::conversation::{Conversation, Outcome, key};
use crate::audit::json::Json;
use crate::audit::report::Report;
use crate::{Shell, ShellModel};

pub(super) fn read(record: &Record, conversation: &mut Conversation, report: &mut Report) {
    if conversation.id.is_empty() {
        conversation.id = key(record.session_id).to_owned();
    }
    match record.kind {
        "attachment" => attachment(record.whole.get("attachment"), conversation),
        "assistant" | "user" => {
            let [subagent, details] = record.whole.fields(["isSidechain", "toolUseResult"]);
            // The exit status was not 0, the call was cut short, or it goes on in the background.
            let unfinished = details.fields(["returnCodeInterpretation", "backgroundTaskId", "interrupted"]);
            let unfinished = unfinished.iter().any(|sign| sign.is_present() && sign.0 != "false");
            let cwd = record.cwd.text();
            record.message.get("content").each(|_, block| match block.get("type").tag() {
                "tool_use" => tool_use(block, subagent.is_true(), conversation, report),
                "tool_result" => tool_result(block, cwd.as_deref(), unfinished, conversation, report),
                _ => {}
            });
        }
        _ => {}
    }
}

fn attachment(attachment: Json, conversation: &mut Conversation) {
    let [kind, files, path, filename, snapshot] =
        attachment.fields(["type", "files", "path", "filename", "snapshot"]);
    let instructions = &mut conversation.instructions;
    let mut see = |path: Json| path.text().iter().for_each(|path| instructions.see(path));
    match kind.tag() {
        "nested_memory" => see(path),
        "file" => see(filename),
        "instructions" => {
            files.each(|_, file| see(file.get("path")));
            instructions.start_is_recorded = true;
        }
        // It runs zsh for those who use it, and Bash for everyone else.
        "environment" if shell_named(snapshot.get("shell").tag()) == Some(Shell::Zsh) => {
            conversation.shell = Shell::Zsh
        }
        _ => {}
    }
}

fn tool_use(block: Json, subagent: bool, conversation: &mut Conversation, report: &mut Report) {
    let [id, name, input] = block.fields(["id", "name", "input"]);
    let [command, background, file, notebook, dir] =
        input.fields(["command", "run_in_background", "file_path", "notebook_path", "path"]);
    let path = match name.tag() {
        tool @ ("Bash" | "PowerShell") => {
            let model =
                if subagent || background.is_true() { ShellModel::Fresh } else { ShellModel::Persistent };
            let Some(command) = command.text() else { return };
            let mut call = conversation.call(id, &command, model);
            if tool == "PowerShell" {
                call.shell = Shell::Powershell;
            }
            return conversation.await_result(call, report);
        }
        "Read" | "Edit" | "MultiEdit" | "Write" => file,
        "NotebookEdit" => notebook,
        "Grep" | "Glob" => dir,
        _ => return,
    };
    if let Some(path) = path.text() {
        conversation.file_tool(&path, !dir.is_present(), report);
    }
}

fn tool_result(
    block: Json,
    cwd: Option<&str>,
    unfinished: bool,
    conversation: &mut Conversation,
    report: &mut Report,
) {
    let [id, output, is_error] = block.fields(["tool_use_id", "content", "is_error"]);
    let Some(call) = conversation.answered(id) else { return };
    let end = cwd.filter(|_| call.model == ShellModel::Persistent);
    // The host keeps a command's directory only if it succeeds, and says when it takes one back.
    let kept = !is_error.is_true() && !unfinished && !output.0.contains("Shell cwd was reset");
    conversation.judge(call, &Outcome { output, end: end.filter(|_| kept) }, report);
    if let Some(end) = end {
        conversation.shell_moved(end);
    }
}
