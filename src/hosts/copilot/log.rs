//! Copilot CLI: a line for each event. Each command gets a new shell in the conversation's directory.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{OWN_KINDS, TOOLS, user_dir};
use crate::base::Environment;
use crate::context::OwnKinds;
use crate::hosts::log::{Fact, LogFormat, LogLine, Replay, Report};

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        user_dir(environment).map(|dir| dir.join("session-state")).into_iter().collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        ["session.", "tool.execution_"].iter().any(|start| line.kind().starts_with(start)) && line.has("data")
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        match line.kind() {
            "session.start" | "session.resume" => line.get("data").get("context").get("cwd").text(),
            "session.context_changed" => line.get("data").get("cwd").text(),
            _ => None,
        }
    }

    fn begins_conversation(&self, line: &LogLine, _open: &Replay) -> bool {
        line.kind() == "session.start"
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        let [id, name, arguments, result, session, hook, error] = line.get("data").fields([
            "toolCallId",
            "toolName",
            "arguments",
            "result",
            "sessionId",
            "hookType",
            "error",
        ]);
        match line.kind() {
            "session.start" => replay.id = Replay::key(session).into(),
            "tool.execution_start" => replay.any_tool(&TOOLS, id, name.tag(), arguments, report),
            "tool.execution_complete" => {
                let output = if error.is_present() { error } else { result.get("content") };
                replay.told(id, output, report);
                replay.result(id, output, report);
            }
            // What such a hook has told the model is not logged.
            "hook.end" if hook.tag() == "preToolUse" => report(Fact::HasGap),
            _ => {}
        }
    }

    /// The log names these files only relative to a directory that it does not record.
    fn unrecorded_kinds(&self) -> OwnKinds {
        OWN_KINDS
    }
}
