//! Gemini CLI: a header, then messages. One of the model's is written again each time that its calls move on.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{TOOLS, shown_files, user_dir};
use crate::base::Environment;
use crate::hosts::json::after_each;
use crate::hosts::log::{Fact, LogFormat, LogLine, Replay, Report};

/// What its first message puts before the conversation's directory, escaped as in JSON.
const BEFORE_DIR: &str = r"- **Workspace Directories:**\n  - ";

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        user_dir(environment).map(|dir| dir.join("tmp")).into_iter().collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        line.has("projectHash") || line.kind() == "gemini" || self.cwd(line).is_some()
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        // Only a subagent's header has it.
        if line.has("projectHash") {
            return line.get("directories").strings().next().map(Cow::from);
        }
        let opening =
            if line.kind() == "user" { line.get("content") } else { line.get("$set").get("messages") };
        let (_, context) = opening.0.split_once(r#"[{"text":"<session_context>"#)?;
        after_each(context, BEFORE_DIR).next().map(Cow::from)
    }

    fn begins_conversation(&self, line: &LogLine, _open: &Replay) -> bool {
        line.has("projectHash")
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        if line.has("projectHash") {
            replay.id = Replay::key(line.get("sessionId")).into();
        }
        line.get("toolCalls").each(|_, call| {
            let [id, name, arguments, result] = call.fields(["id", "name", "args", "result"]);
            if result.is_present() && replay.is_new(id) {
                shown_files(&result.all_text()).for_each(|path| report(Fact::Shown(path)));
                replay.any_tool(&TOOLS, id, name.tag(), arguments, report);
                replay.told(id, result, report);
                replay.result(id, result, report);
            }
        });
    }
}
