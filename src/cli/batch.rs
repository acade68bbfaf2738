//! `whither analyze --batch`: one line of JSON in, one out, so that it can serve as a co-process.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::options::{Levels, Setting, absolute};
use crate::config::Config;
use crate::context::Ledger;
use crate::{Answer, Request, Shell, ShellModel, limits};

/// The longest command, with every byte escaped, fits.
const MOST_LINE_BYTES: usize = 8 * limits::COMMAND_BYTES;

#[derive(Deserialize)]
struct Line {
    command: String,
    cwd: Option<String>,
    root: Option<String>,
    env: Option<BTreeMap<String, String>>,
    shell: Option<Shell>,
    shell_model: Option<ShellModel>,
    conversation: Option<String>,
}

/// Read by itself, so that it is echoed even where the rest is wrong, and exactly as it was written.
#[derive(Deserialize)]
struct Id<'a> {
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
}

fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

#[derive(Serialize)]
struct Reply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    answer: Option<Answer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// The flags give each request its defaults.
pub(super) fn run(setting: &Setting, levels: &Levels, conversation: Option<&str>) -> Result<u8> {
    let user = Config::user()?;
    let mut input = std::io::stdin().lock();
    if matches!(input.fill_buf()?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        bail!("the input is UTF-16; a batch must be UTF-8");
    }
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        if input.by_ref().take(MOST_LINE_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(0);
        }
        let text = if bytes.len() == MOST_LINE_BYTES && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(anyhow!("the line is longer than {MOST_LINE_BYTES} bytes"))
        } else {
            str::from_utf8(&bytes)
                .map(|text| text.trim_start_matches('\u{feff}').trim())
                .context("the line is not UTF-8")
        };
        let id = text
            .as_ref()
            .ok()
            .filter(|text| text.starts_with('{'))
            .and_then(|text| serde_json::from_str::<Id>(text).ok()?.id);
        let outcome = text.and_then(|text| {
            let (request, own) = request(text, setting)?;
            let answer = || super::analyze::answer(&request, &user, levels, own.as_deref().or(conversation));
            Ok(std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer))
                .map_err(|_| anyhow!("internal error"))??)
        });
        let (reply, mut ledger) = match outcome {
            Ok((answer, ledger)) => (Reply { id, answer: Some(answer), error: None }, ledger),
            Err(error) => (Reply { id, answer: None, error: Some(format!("{error:#}")) }, Ledger::default()),
        };
        super::print(&(serde_json::to_string(&reply)? + "\n"))?;
        ledger.commit();
    }
}

/// The request on a line, and its conversation.
fn request(text: &str, setting: &Setting) -> Result<(Request, Option<String>)> {
    if !text.starts_with('{') {
        bail!(r#"expected a JSON object such as {{"command": "ls", "cwd": "/repo"}}"#);
    }
    let line: Line = serde_json::from_str(text)?;
    let from_flag = |dir: &Option<String>| dir.as_deref().map(absolute).transpose();
    let request = Request {
        command: line.command,
        cwd: line.cwd.or(from_flag(&setting.cwd)?).context("missing field `cwd`")?,
        root: line.root.or(from_flag(&setting.root)?),
        env: setting.env.iter().cloned().chain(line.env.into_iter().flatten()).collect(),
        shell: line.shell.unwrap_or(setting.shell),
        shell_model: line.shell_model.or(setting.shell_model),
        no_fs: setting.no_fs,
    };
    Ok((request, line.conversation.filter(|id| !id.is_empty())))
}
