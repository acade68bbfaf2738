//! The hosts that whither plugs into. Each is one folder, which describes it as an [`Integration`].
//!
//! The other modules here are what several hosts share. They name no host.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod openhands;
mod pi;
mod qwen;

mod editors;
pub(crate) mod install;
pub(crate) mod json;
pub(crate) mod log;
mod process;
mod protocol;
mod settings_files;
mod tools;
mod transcript;
pub(crate) mod unaided;

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::base::Environment;
use crate::context::ProjectView;
use crate::session::{self, Event, Reply};
pub(crate) use editors::Editor;
use install::{Attach, Plugin, Reach};
use json::Json;
use log::LogFormat;
use unaided::Unaided;

/// This file is the only one outside a host's folder that names the host.
pub(crate) static HOSTS: &[&Integration] = &[
    &pi::HOST,
    &codex::HOST,
    &claude::HOST,
    &openhands::HOST,
    &opencode::HOST,
    &copilot::HOST,
    &gemini::HOST,
    &qwen::HOST,
];

/// How whither is installed in one host, reads its payloads, and reads its logs.
pub(crate) struct Integration {
    /// The host's name on the command line, in ledgers and in reports.
    pub name: &'static str,
    /// Its name for a person.
    pub title: &'static str,
    pub aliases: &'static [&'static str],
    pub oldest: Oldest,
    decode: Decode,
    /// The editors that run the hooks in this host's settings too. If there are any, another host may as well.
    lends_hooks_to: &'static [Editor],
    /// Whether a payload is from this host, although the hook was installed for another.
    claims: fn(Json, &Environment) -> bool,
    attach: Attach,
    /// What the user has to do after installing. `{dir}` stands for the directory of the installed file.
    next_step: &'static str,
    /// How the same hooks are packed for the host's own installer, if it has one.
    pub plugin: Option<Plugin>,
    /// The payloads for a shell command in a directory, with which `doctor` tries an installation.
    pub trial_payloads: fn(&Path, &str) -> Vec<Value>,
    /// The setting that turns our hooks off in a project, if there is one. It completes "because ...".
    pub obstacle: fn(&Path, &Environment) -> Option<String>,
    pub reach: Reach,
    /// What the host would load in a project without whither, under the settings that can be read.
    pub unaided: fn(ProjectView, &Environment) -> Unaided,
    pub log_format: &'static dyn LogFormat,
}

/// Reads a payload as an event. It gives `None` for a payload that is of no interest.
type Decode = for<'a> fn(&'a str, &'a Environment) -> serde_json::Result<Option<Message<'a>>>;

/// The oldest version of a host that whither works with.
pub(crate) struct Oldest {
    pub version: semver::Version,
    /// What goes wrong before it. This completes "An older one ...".
    pub reason: &'static str,
    /// A command that prints the version on this machine.
    pub command: &'static [&'static str],
}

/// One payload of a host, in the session's terms.
pub(crate) struct Message<'a> {
    pub event: Event,
    pub host: Box<dyn session::Host + 'a>,
    /// Writes a reply in the form that the host takes for this payload.
    pub encode: Box<dyn FnOnce(Reply) -> String + 'a>,
}

pub(crate) fn named(name: &str) -> Option<&'static Integration> {
    let is_called = |host: &&Integration| {
        [host.name].iter().chain(host.aliases).any(|known| known.eq_ignore_ascii_case(name))
    };
    HOSTS.iter().copied().find(is_called)
}

/// A word for each host, joined as in "a, b or c".
pub(crate) fn listed(describe: impl Fn(&Integration) -> &'static str) -> String {
    let words: Vec<_> = HOSTS.iter().map(|host| describe(host)).collect();
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// The message in a payload. Its text is never tidied, because a command in it may be handed back.
pub(crate) fn read_payload<'a>(
    host: &Integration,
    payload: &'a [u8],
    environment: &'a Environment,
) -> Result<Option<Message<'a>>> {
    let unreadable = || format!("the payload is not one of {}'s", host.title);
    let text = crate::base::text::exact(payload).with_context(unreadable)?.trim_ascii();
    if !host.lends_hooks_to.is_empty() {
        if let Some(sender) = HOSTS.iter().find(|other| (other.claims)(Json(text), environment)) {
            return (sender.decode)(text, environment).with_context(unreadable);
        }
        if let Some(editor) = editors::sender(Json(text)) {
            return Ok(editor.message(Json(text), environment));
        }
    }
    (host.decode)(text, environment).with_context(unreadable)
}
