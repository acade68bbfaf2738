//! opencode keeps conversations in a database, and exports one as a JSON document: `info`, then `messages`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{BEFORE_SHOWN_FILE, Generation};
use crate::base::Environment;
use crate::hosts::json::Json;
use crate::hosts::log::{LogFormat, LogLine, Replay, Report};

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, _environment: &Environment) -> Vec<PathBuf> {
        Vec::new()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        line.get("info").get("projectID").is_present()
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        let [directory, location] = line.get("info").fields(["directory", "location"]);
        directory.text().or_else(|| location.get("directory").text())
    }

    fn begins_conversation(&self, _line: &LogLine, _open: &Replay) -> bool {
        true
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        if line.has("info") {
            replay.id = Replay::key(line.get("info").get("id")).into();
        }
        line.get("messages").each(|_, message| {
            let [parts, content] = message.fields(["parts", "content"]);
            parts.each(|_, part| {
                read_call(Generation::V1, part.fields(["callID", "tool", "state"]), replay, report)
            });
            content.each(|_, part| {
                read_call(Generation::V2, part.fields(["id", "name", "state"]), replay, report)
            });
        });
    }

    fn shown_file_marker(&self) -> Option<&'static str> {
        Some(BEFORE_SHOWN_FILE)
    }
}

fn read_call(generation: Generation, [id, name, state]: [Json; 3], replay: &mut Replay, report: Report) {
    let [input, output, content, error] = state.fields(["input", "output", "content", "error"]);
    let result = [error, output, content].into_iter().find(|text| text.is_present()).unwrap_or_default();
    replay.any_tool(generation.tools(), id, name.tag(), input, report);
    replay.told(id, result, report);
    replay.result(id, result, report);
}
