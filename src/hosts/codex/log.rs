//! Codex: each command gets a new shell, in a directory of the call's choice.
//!
//! A `CommandExecution` item is the best record of a call, and the only one in code mode. Older
//! releases have only the model's `function_call` and its output.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{INSTRUCTION_NAMES, user_dir};
use crate::api::{Shell, ShellModel, Via};
use crate::base::Environment;
use crate::base::path_text::file_name;
use crate::hosts::json::{Json, after_each};
use crate::hosts::log::{Call, Fact, LogFormat, LogLine, MAX_COMMAND_BYTES, Replay, Report};
use crate::programs::patched_files;

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        let Some(dir) = user_dir(environment) else { return Vec::new() };
        vec![dir.join("sessions"), dir.join("archived_sessions")]
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        matches!(line.kind(), "session_meta" | "turn_context" | "response_item" | "event_msg")
            && line.has("payload")
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        match line.kind() {
            "session_meta" | "turn_context" => line.get("payload").get("cwd").text(),
            _ => None,
        }
    }

    fn begins_conversation(&self, line: &LogLine, open: &Replay) -> bool {
        // A fork that copies its parent's history has that one's header after its own.
        line.kind() == "session_meta" && open.lines_read > 1
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        if line.kind() == "session_meta" && replay.lines_read == 1 {
            header(line.get("payload"), replay, report);
        }
        let [kind, id, name, arguments, action, input, output, item, content, role, own_id] =
            line.get("payload").fields([
                "type",
                "call_id",
                "name",
                "arguments",
                "action",
                "input",
                "output",
                "item",
                "content",
                "role",
                "id",
            ]);
        // In code mode, a refusal is a part of the script's output.
        if output.0.contains("blocked by PreToolUse hook: ") {
            replay.told(id, output, report);
        }
        match (kind.tag(), name.tag()) {
            ("message", _) if role.tag() == "developer" => {
                replay.told(own_id, content, report);
                context(content, replay, report);
            }
            ("message", _) => context(content, replay, report),
            ("item_completed", _) => completed(item, replay, report),
            ("function_call", "exec_command" | "shell" | "shell_command" | "container.exec") => {
                requested(id, Json(arguments.text().unwrap_or_default().trim_ascii()), replay, report);
            }
            ("local_shell_call", _) => requested(id, action, replay, report),
            ("custom_tool_call", "apply_patch") if replay.is_new(id) => {
                patched_files(&input.text().unwrap_or_default())
                    .for_each(|(path, _)| replay.opened(id, path, Via::Write, report));
            }
            ("custom_tool_call_output", _) => replay.file_result(id, output, report),
            ("function_call_output", _) => {
                if let Some(call) = replay.answered(id)
                    && replay.is_new(id)
                {
                    report(Fact::Ran { call, output, end: None });
                }
            }
            _ => {}
        }
    }
}

fn header(payload: Json, replay: &mut Replay, report: Report) {
    let [id, end_of_parent] = payload.fields(["id", "forked_from_ordinal_exclusive"]);
    replay.id = Replay::key(id).into();
    if replay.is_on_windows() {
        replay.shell = Shell::Powershell;
    }
    // A recent fork only points to its parent's history.
    if end_of_parent.is_present() {
        report(Fact::HasGap);
    }
}

/// What Codex tells the model at the start: its shell, and the AGENTS.md files down to a directory.
fn context(content: Json, replay: &mut Replay, report: Report) {
    for tagged in after_each(content.0, "<shell>") {
        replay.shell = tagged.split('<').next().and_then(shell_named).unwrap_or(replay.shell);
        if !content.0.contains("<user_instructions>") {
            report(Fact::StartIsRecorded);
        }
    }
    for dir in after_each(content.0, "# AGENTS.md instructions for ") {
        let ends = dir.match_indices(['/', '\\']).map(|(end, _)| end).chain([dir.len()]);
        for above in ends.map(|end| &dir[..end]) {
            for name in INSTRUCTION_NAMES {
                report(Fact::Shown(&format!("{above}/{name}")));
            }
        }
    }
}

fn requested(id: Json, arguments: Json, replay: &mut Replay, report: Report) {
    let [cmd, command, workdir, working_directory, shell] =
        arguments.fields(["cmd", "command", "workdir", "working_directory", "shell"]);
    let Some(mut call) = call_of(id, if cmd.is_present() { cmd } else { command }, replay) else {
        return;
    };
    if let Some(dir) = workdir.text().or_else(|| working_directory.text()) {
        call.cwd = replay.resolve(&dir);
    }
    call.shell = shell.text().and_then(|shell| shell_named(&shell)).unwrap_or(call.shell);
    replay.await_result(call, report);
}

fn completed(item: Json, replay: &mut Replay, report: Report) {
    let [kind, id, command, cwd, source, output, changes] =
        item.fields(["type", "id", "command", "cwd", "source", "aggregated_output", "changes"]);
    match kind.tag() {
        "CommandExecution" if !matches!(source.tag(), "user_shell" | "unified_exec_interaction") => {
            let requested = replay.answered(id);
            let Some(mut call) = call_of(id, command, replay) else { return };
            if !replay.is_new(id) {
                return;
            }
            // A checkpoint may end between the two records.
            call.mark = requested.map_or(call.mark, |requested| requested.mark);
            if let Some(uri) = cwd.text() {
                call.cwd = path_of_uri(&uri).and_then(|dir| replay.resolve(&dir));
            }
            report(Fact::Ran { call, output, end: None });
        }
        "FileChange" => {
            if replay.is_new(id) {
                changes.each(|path, _| replay.opened(id, &path, Via::Write, report));
            }
            replay.file_result(id, item.get("status"), report);
        }
        _ => {}
    }
}

/// The call for a command that is given as shell text, or as a program and its arguments.
fn call_of(id: Json, command: Json, replay: &Replay) -> Option<Call> {
    // The JSON is at least as long as the command, so it stands in for one that is too long to judge.
    if command.0.len() > 2 * MAX_COMMAND_BYTES {
        return Some(replay.call(id, command.0, ShellModel::Fresh));
    }
    if let Some(text) = command.text() {
        return Some(replay.call(id, &text, ShellModel::Fresh));
    }
    let argv: Vec<String> = serde_json::from_str(command.0).ok()?;
    let (shell, text) = match (shell_named(argv.first()?), &argv[1..]) {
        (Some(shell), [.., flag, text]) if takes_script(flag) => (shell, text.clone()),
        (shell, _) => (shell.unwrap_or(Shell::Bash), shlex::try_join(argv.iter().map(String::as_str)).ok()?),
    };
    let mut call = replay.call(id, &text, ShellModel::Fresh);
    call.shell = shell;
    Some(call)
}

/// `-c` or `-lc`, or PowerShell's `-Command`.
fn takes_script(flag: &str) -> bool {
    (flag.starts_with('-') && flag.ends_with('c')) || flag.eq_ignore_ascii_case("-Command")
}

/// The path in a `file:` URI. Anything else is a path already.
fn path_of_uri(uri: &str) -> Option<String> {
    let Some(encoded) = uri.strip_prefix("file://") else {
        return Some(uri.to_owned());
    };
    let path = percent_encoding::percent_decode_str(encoded).decode_utf8().ok()?.into_owned();
    Some(match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path,
        _ => format!("//{path}"),
    })
}

/// The shell that a program is, if it is one.
fn shell_named(program: &str) -> Option<Shell> {
    match Shell::of_program(program) {
        Shell::Other => match file_name(program) {
            "sh" | "dash" => Some(Shell::Bash),
            "fish" | "nu" => Some(Shell::Other),
            _ => None,
        },
        shell => Some(shell),
    }
}
