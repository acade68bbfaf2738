//! OpenHands: a state file, then one file an event. Its shell lasts, and reports where it is.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use super::TOOLS;
use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::hosts::json::Json;
use crate::hosts::log::{Fact, LogDirectory, LogFormat, LogLine, Replay, Report};
use crate::hosts::tools::Tool;
use crate::session::Action;

const STATE: &str = "base_state.json";
const EVENTS: &str = "events";

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, root: &Path, environment: &Environment) -> Vec<PathBuf> {
        let shared = environment.dir_or_default("OPENHANDS_PERSISTENCE_DIR", ".openhands");
        shared.into_iter().chain([root.join("workspace")]).map(|dir| dir.join("conversations")).collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        matches!(
            line.get("kind").tag(),
            "SystemPromptEvent" | "MessageEvent" | "ActionEvent" | "ObservationEvent"
        ) || self.cwd(line).is_some()
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        line.get("workspace").get("working_dir").text()
    }

    fn begins_conversation(&self, line: &LogLine, _open: &Replay) -> bool {
        line.has("workspace")
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        let [id, tool, action, observation, agent] =
            ["tool_call_id", "tool_name", "action", "observation", "agent"].map(|key| line.get(key));
        match line.get("kind").tag() {
            "ActionEvent" => act(id, tool.tag(), action, replay, report),
            "ObservationEvent" => observe(id, observation, replay, report),
            "AgentErrorEvent" => {
                replay.told(id, line.get("error"), report);
                replay.result(id, line.get("error"), report);
            }
            _ if line.has("workspace") => {
                replay.id = Replay::key(line.get("id")).into();
                // A skill with no trigger is part of the system prompt.
                report(Fact::StartIsRecorded);
                agent.get("agent_context").get("skills").each(|_, skill| {
                    let [source, trigger] = skill.fields(["source", "trigger"]);
                    if !trigger.is_present()
                        && let Some(path) = source.text()
                    {
                        report(Fact::Shown(&path));
                    }
                });
            }
            _ => {}
        }
    }

    fn log_directory(&self, path: &Path) -> Option<LogDirectory> {
        let part = if is_event(path) { path.parent()? } else { path };
        let dir = if part.ends_with(EVENTS) || part.ends_with(STATE) { part.parent()? } else { path };
        let children = fs::read_dir(dir.join(EVENTS)).into_iter().flatten().flatten();
        let mut events: Vec<_> =
            children.map(|child| child.path()).filter(|it| is_event(it) && it.is_file()).collect();
        // The numbers are padded to five digits, so a longer name is a later one.
        events.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
        let state = Some(dir.join(STATE)).filter(|state| state.is_file());
        let files: Vec<_> = state.into_iter().chain(events).collect();
        if files.is_empty() { None } else { Some(LogDirectory { path: dir.to_owned(), files }) }
    }

    fn shown_file_marker(&self) -> Option<&'static str> {
        Some("Rule location: ")
    }
}

fn act(id: Json, tool: &str, action: Json, replay: &mut Replay, report: Report) {
    if !matches!(TOOLS.get(tool), Some(Tool::Shell)) {
        return replay.file_tool(&TOOLS, id, tool, action, report);
    }
    if action.get("reset").is_true() {
        replay.return_to_start();
    }
    // An empty command only polls a running program.
    if let Some(Action::Command(command)) = TOOLS.action(tool, action, None)
        && !command.is_empty()
    {
        let mut call = replay.call(id, &command, ShellModel::Persistent);
        if replay.is_on_windows() {
            call.shell = Shell::Powershell;
        }
        replay.await_result(call, report);
    }
}

fn observe(id: Json, observation: Json, replay: &mut Replay, report: Report) {
    let [output, metadata] = observation.fields(["content", "metadata"]);
    let [dir, status] = metadata.fields(["working_dir", "exit_code"]);
    // A status of -1 says that the command is still running.
    let end = dir.text().filter(|dir| !dir.is_empty() && status.0 != "-1");
    replay.told(id, output, report);
    replay.file_result(id, output, report);
    if let Some(call) = replay.answered(id) {
        report(Fact::Ran { call, output, end: end.as_deref().and_then(|end| replay.resolve(end)) });
    }
    if let Some(end) = end {
        replay.shell_moved(&end, report);
    }
}

fn is_event(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.starts_with("event-") && name.ends_with(".json"))
}
