//! Claude Code: each line carries the shell's directory, so a result's is where its command ended.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{TOOLS, own_files, user_dir};
use crate::api::{Answer, Shell, ShellModel};
use crate::base::{Dialect, Environment, HostPath};
use crate::context::OwnKinds;
use crate::hosts::json::Json;
use crate::hosts::log::{Fact, LogFormat, LogLine, Replay, Report};
use crate::session::Fallback;

pub(super) struct Format;

impl LogFormat for Format {
    fn places(&self, _root: &Path, environment: &Environment) -> Vec<PathBuf> {
        user_dir(environment).map(|dir| dir.join("projects")).into_iter().collect()
    }

    fn recognizes(&self, line: &LogLine) -> bool {
        match line.kind() {
            // Another format has the same fields, but `parts` in its messages.
            "user" | "assistant" | "attachment" => {
                line.has("cwd") && !line.get("message").get("parts").is_present()
            }
            "queue-operation" => line.has("sessionId"),
            _ => false,
        }
    }

    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>> {
        line.get("cwd").text()
    }

    fn begins_conversation(&self, line: &LogLine, open: &Replay) -> bool {
        // A resumed conversation changes its id, and goes on from the lines before it.
        line.has("cwd") && Replay::key(line.get("sessionId")) != open.id && !line.has("parentUuid")
    }

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report) {
        if replay.id.is_empty() {
            replay.id = Replay::key(line.get("sessionId")).to_owned();
        }
        if replay.lines_read == 1 && line.has("parentUuid") {
            report(Fact::HasGap);
        }
        match line.kind() {
            "attachment" => attachment(line, replay, report),
            "assistant" | "user" => {
                _ = line.get("message").get("content").each(|_, block| match block.get("type").tag() {
                    "tool_use" => tool_use(block, line, replay, report),
                    "tool_result" => tool_result(block, line, replay, report),
                    _ => {}
                })
            }
            _ => {}
        }
    }

    fn shown_file_marker(&self) -> Option<&'static str> {
        Some("Contents of ")
    }

    /// A version that reads `AGENTS.md` records its loads.
    fn unrecorded_kinds(&self) -> OwnKinds {
        own_files::kinds(Fallback::Off)
    }

    /// It forgets a move before an `exit`, and returns to its start from outside the project.
    fn took_back(&self, answer: &Answer, start: &HostPath, end: &HostPath) -> bool {
        let dialect = Dialect::of(start.as_str());
        let locate = |dir: &str| dialect.absolute(dir);
        let predicted = answer.end.dir.as_deref().and_then(locate);
        let leaves = predicted.zip(locate(start.as_str())).is_some_and(|(dir, start)| !dir.is_in(&start));
        let exits = answer.segments.iter().any(|segment| segment.program.as_deref() == Some("exit"));
        let moves = answer.end.dir.as_ref() != Some(&answer.cwd);
        (exits && moves && end.as_str() == answer.cwd) || (leaves && end == start)
    }
}

fn attachment(line: &LogLine, replay: &mut Replay, report: Report) {
    let attachment = line.get("attachment");
    let [kind, files, path, filename, snapshot] =
        attachment.fields(["type", "files", "path", "filename", "snapshot"]);
    let mut see = |path: Json| path.text().iter().for_each(|path| report(Fact::Shown(path)));
    match kind.tag() {
        "nested_memory" => see(path),
        "file" => see(filename),
        "hook_additional_context" => replay.told(line.get("uuid"), attachment.get("content"), report),
        "instructions" => {
            files.each(|_, file| see(file.get("path")));
            report(Fact::StartIsRecorded);
        }
        // It runs zsh for those who use it, and Bash for everyone else.
        "environment" if Shell::of_program(snapshot.get("shell").tag()) == Shell::Zsh => {
            replay.shell = Shell::Zsh
        }
        _ => {}
    }
}

fn tool_use(block: Json, line: &LogLine, replay: &mut Replay, report: Report) {
    let [id, name, input] = block.fields(["id", "name", "input"]);
    let [command, background] = input.fields(["command", "run_in_background"]);
    let ("Bash" | "PowerShell", Some(command)) = (name.tag(), command.text()) else {
        return replay.file_tool(&TOOLS, id, name.tag(), input, report);
    };
    let is_fresh = line.get("isSidechain").is_true() || background.is_true();
    let mut call =
        replay.call(id, &command, if is_fresh { ShellModel::Fresh } else { ShellModel::Persistent });
    call.shell = TOOLS.own_shell(name.tag()).unwrap_or(call.shell);
    replay.await_result(call, report);
}

fn tool_result(block: Json, line: &LogLine, replay: &mut Replay, report: Report) {
    let [id, output, is_error] = block.fields(["tool_use_id", "content", "is_error"]);
    // An error is a refusal, unless it is the output of a command that ran.
    if is_error.is_true() && !output.0.starts_with("\"Exit code ") {
        replay.told(id, output, report);
    }
    replay.file_result(id, output, report);
    let Some(call) = replay.answered(id) else { return };
    let cwd = if call.model == ShellModel::Persistent { line.get("cwd").text() } else { None };
    // The exit status was not 0, the call was cut short, or it goes on in the background.
    let signs =
        line.get("toolUseResult").fields(["returnCodeInterpretation", "backgroundTaskId", "interrupted"]);
    let is_unfinished = signs.iter().any(|sign| sign.is_set());
    // The host keeps a command's directory only if it succeeds, and says when it takes one back.
    let is_kept = !is_error.is_true() && !is_unfinished && !output.0.contains("Shell cwd was reset");
    let end = if is_kept { cwd.as_deref().and_then(|cwd| replay.resolve(cwd)) } else { None };
    report(Fact::Ran { call, output, end });
    if let Some(cwd) = cwd {
        replay.shell_moved(&cwd, report);
    }
}
