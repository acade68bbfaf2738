//! Codex: each command gets a new shell, in a directory of the call's choice.
//!
//! A `CommandExecution` item is the best record of a call, and the only one in code mode. Older
//! releases have only the model's `function_call` and its output.

use super::{Record, patched, shell_named};
use crate::audit::conversation::{Call, Conversation, MAX_COMMAND, Outcome};
use crate::audit::json::{Json, after_each};
use crate::audit::report::Report;
use crate::path::Dialect;
use crate::{Shell, ShellModel};

pub(super) fn read(record: &Record, conversation: &mut Conversation, report: &mut Report) {
    if record.kind == "session_meta"
        && conversation.start().is_some_and(|start| Dialect::of(start).is_windows())
    {
        conversation.shell = Shell::Powershell;
    }
    let [kind, id, name, arguments, action, input, output, item, content] = record.payload.fields([
        "type",
        "call_id",
        "name",
        "arguments",
        "action",
        "input",
        "output",
        "item",
        "content",
    ]);
    match (kind.tag(), name.tag()) {
        ("message", _) => context(content, conversation),
        ("item_completed", _) => completed(item, conversation, report),
        ("function_call", "exec_command" | "shell" | "shell_command" | "container.exec") => {
            requested(id, Json(arguments.text().unwrap_or_default().trim_ascii()), conversation, report);
        }
        ("local_shell_call", _) => requested(id, action, conversation, report),
        ("custom_tool_call", "apply_patch") if conversation.is_new(id) => {
            patched(&input.text().unwrap_or_default(), conversation, report);
        }
        ("function_call_output", _) => {
            if let Some(call) = conversation.answered(id).filter(|_| conversation.is_new(id)) {
                conversation.judge(call, &Outcome { output, end: None }, report);
            }
        }
        _ => {}
    }
}

/// What Codex tells the model at the start: its shell, and the AGENTS.md files down to a directory.
fn context(content: Json, conversation: &mut Conversation) {
    for tagged in after_each(content.0, "<shell>") {
        conversation.shell = tagged.split('<').next().and_then(shell_named).unwrap_or(conversation.shell);
        conversation.instructions.start_is_recorded |= !content.0.contains("<user_instructions>");
    }
    for dir in after_each(content.0, "# AGENTS.md instructions for ") {
        let ends = dir.match_indices(['/', '\\']).map(|(end, _)| end).chain([dir.len()]);
        for above in ends.map(|end| &dir[..end]) {
            for name in ["AGENTS.override.md", "AGENTS.md"] {
                conversation.instructions.see(&format!("{above}/{name}"));
            }
        }
    }
}

fn requested(id: Json, arguments: Json, conversation: &mut Conversation, report: &mut Report) {
    let [cmd, command, workdir, working_directory, shell] =
        arguments.fields(["cmd", "command", "workdir", "working_directory", "shell"]);
    let Some(mut call) = call_of(id, if cmd.is_present() { cmd } else { command }, conversation) else {
        return;
    };
    if let Some(dir) = workdir.text().or_else(|| working_directory.text()) {
        call.cwd = conversation.resolve(&dir);
    }
    call.shell = shell.text().and_then(|shell| shell_named(&shell)).unwrap_or(call.shell);
    conversation.await_result(call, report);
}

fn completed(item: Json, conversation: &mut Conversation, report: &mut Report) {
    let [kind, id, command, cwd, source, output, changes] =
        item.fields(["type", "id", "command", "cwd", "source", "aggregated_output", "changes"]);
    match kind.tag() {
        "CommandExecution" if !matches!(source.tag(), "user_shell" | "unified_exec_interaction") => {
            conversation.answered(id);
            let Some(mut call) = call_of(id, command, conversation).filter(|_| conversation.is_new(id))
            else {
                return;
            };
            if let Some(uri) = cwd.text() {
                call.cwd = path_of_uri(&uri).and_then(|dir| conversation.resolve(&dir));
            }
            conversation.judge(call, &Outcome { output, end: None }, report);
        }
        "FileChange" if conversation.is_new(id) => {
            changes.each(|path, _| conversation.file_tool(path, true, report));
        }
        _ => {}
    }
}

/// The call for a command that is given as shell text, or as a program and its arguments.
fn call_of(id: Json, command: Json, conversation: &Conversation) -> Option<Call> {
    // Its text is at least as long as the command, and is left unread.
    if command.0.len() > 2 * MAX_COMMAND {
        return Some(conversation.call(id, command.0, ShellModel::Fresh));
    }
    if let Some(text) = command.text() {
        return Some(conversation.call(id, &text, ShellModel::Fresh));
    }
    let argv: Vec<String> = serde_json::from_str(command.0).ok()?;
    let (shell, text) = match (shell_named(argv.first()?), &argv[1..]) {
        (Some(shell), [.., flag, text]) if flag.starts_with('-') && flag.ends_with('c') => {
            (shell, text.clone())
        }
        (shell, _) => (shell.unwrap_or(Shell::Bash), shlex::try_join(argv.iter().map(String::as_str)).ok()?),
    };
    let mut call = conversation.call(id, &text, ShellModel::Fresh);
    call.shell = shell;
    Some(call)
}

/// The path in a `file:` URI. Anything else is a path already.
fn path_of_uri(uri: &str) -> Option<String> {
    let Some(encoded) = uri.strip_prefix("file://") else {
        return Some(uri.to_owned());
    };
    let mut pieces = encoded.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    let path = String::from_utf8(bytes).ok()?;
    Some(match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path,
        _ => format!("//{path}"),
    })
}
