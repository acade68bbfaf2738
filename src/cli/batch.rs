//! `whither analyze --batch`: one line of JSON in, one out, so that it can serve as a co-process.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::json_lines::Lines;
use super::options::{Levels, Setting, absolute};
use crate::api::{Request, Shell, ShellModel, ShellState};
use crate::base::{Environment, limits};
use crate::config::Config;

const LINES: Lines = Lines {
    // The longest command fits, with every byte escaped.
    max_bytes: 8 * limits::COMMAND_BYTES,
    example: r#"{"command": "ls", "cwd": "/repo"}"#,
};

#[derive(Deserialize)]
struct Line {
    command: String,
    cwd: Option<String>,
    root: Option<String>,
    env: Option<BTreeMap<String, String>>,
    shell: Option<Shell>,
    shell_model: Option<ShellModel>,
    shell_state: Option<ShellState>,
    conversation: Option<String>,
}

/// The flags give each request its defaults.
pub(super) fn run(setting: &Setting, levels: &Levels, conversation: Option<&str>) -> Result<u8> {
    let user = Config::load(&Environment::current())?;
    LINES.answer_each(|line, responder| {
        let (request, own) = request(line, setting)?;
        let (answer, ledger) =
            super::analyze::answer(&request, &user, levels, own.as_deref().or(conversation))?;
        responder.send(answer)?;
        super::commit_if_read(ledger);
        Ok(())
    })?;
    Ok(0)
}

/// The request on a line, and its conversation.
fn request(text: &str, setting: &Setting) -> Result<(Request, Option<String>)> {
    let line: Line = serde_json::from_str(text)?;
    let from_flag = |dir: &Option<String>| dir.as_deref().map(absolute).transpose();
    let request = Request {
        command: line.command,
        cwd: line.cwd.or(from_flag(&setting.cwd)?).context("missing field `cwd`")?,
        root: line.root.or(from_flag(&setting.root)?),
        env: setting.env.iter().cloned().chain(line.env.into_iter().flatten()).collect(),
        shell: line.shell.unwrap_or(setting.shell),
        shell_model: line.shell_model.or(setting.shell_model),
        shell_state: line.shell_state,
        no_fs: setting.no_fs,
    };
    Ok((request, line.conversation.filter(|id| !id.is_empty())))
}
