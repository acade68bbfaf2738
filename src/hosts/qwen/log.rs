//! Qwen Code: a line for each message, whose parts are calls and their results.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{TOOLS, user_dir};
use crate::api::Shell;
use crate::base::Environment;
use crate::hosts::log::{LogFormat, LogLine, Replay, Report};

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        let moved = environment.text("QWEN_RUNTIME_DIR").map(PathBuf::from);
        moved.or_else(|| user_dir(environment)).map(|dir| dir.join("projects")).into_iter().collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        line.has("cwd") && line.get("message").get("parts").is_present()
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        line.get("cwd").text()
    }

    fn begins_conversation(&self, line: &LogLine, open: &Replay) -> bool {
        !line.has("parentUuid") && id_of(line) != open.id
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        // The log does not say which of three shells it ran there.
        replay.windows_shell = Shell::Other;
        if replay.id.is_empty() {
            replay.id = id_of(line);
        }
        line.get("message").get("parts").each(|_, part| {
            let [call, result] = part.fields(["functionCall", "functionResponse"]);
            let ([id, name, arguments], [answered, response]) =
                (call.fields(["id", "name", "args"]), result.fields(["id", "response"]));
            replay.any_tool(&TOOLS, id, name.tag(), arguments, report);
            if result.is_present() {
                replay.told(answered, response, report);
                replay.result(answered, response, report);
            }
        });
    }
}

fn id_of(line: &LogLine) -> String {
    ["sessionId", "agentId"].map(|key| Replay::key(line.get(key))).concat()
}
