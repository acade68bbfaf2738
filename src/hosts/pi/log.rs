//! Pi: a header, then messages. Each command gets a new shell in the header's directory.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{TOOLS, user_dir};
use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::hosts::json::Json;
use crate::hosts::log::{Fact, LogFormat, LogLine, Replay, Report};

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        user_dir(environment).map(|dir| dir.join("sessions")).into_iter().collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        match line.kind() {
            "session" => line.has("cwd"),
            // The first message has a null parent.
            "message" => !line.get("parentId").0.is_empty(),
            _ => false,
        }
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        line.get("cwd").text()
    }

    fn begins_conversation(&self, line: &LogLine, _open: &Replay) -> bool {
        line.kind() == "session"
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        if line.kind() == "session" {
            replay.id = Replay::key(line.get("id")).into();
        }
        if line.kind() == "custom_message" {
            replay.told(line.get("id"), line.get("content"), report);
        }
        let [role, content, id, is_error] =
            line.get("message").fields(["role", "content", "toolCallId", "isError"]);
        // An error is a refusal, unless it is the output of a command that ran.
        if is_error.is_true() && !content.0.contains("Command exited with code ") {
            replay.told(id, content, report);
        }
        match role.tag() {
            "system" => report(Fact::StartIsRecorded),
            "assistant" => _ = content.each(|_, block| tool_call(block, replay, report)),
            "toolResult" => replay.result(id, content, report),
            _ => {}
        }
    }
}

fn tool_call(block: Json, replay: &mut Replay, report: Report) {
    let [id, name, arguments] = block.fields(["id", "name", "arguments"]);
    match (name.tag(), arguments.get("command").text()) {
        (tool @ ("bash" | "powershell"), Some(command)) => {
            let mut call = replay.call(id, &command, ShellModel::Fresh);
            call.shell = Shell::of_program(tool);
            replay.await_result(call, report);
        }
        (tool, _) => replay.file_tool(&TOOLS, id, tool, arguments, report),
    }
}
