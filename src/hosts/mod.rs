//! The agent hosts: one core that decides, and a translation for each host.
//!
//! A host's JSON becomes a [`Payload`], `conversation` answers it with a [`Reply`], and the reply
//! goes back in the host's own form. What differs between hosts' shells is in [`Profile`].

mod adapter;
mod claude;
mod codex;
mod command_hook;
mod conversation;
mod follow_up;
mod history;
pub(crate) mod install;
mod json;
pub(crate) mod listing;
mod message;
mod notes;
mod profile;
mod tool_call;
mod tools;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::config::Mode;
use crate::context::{Ledger, decode};
use message::{Payload, Reply};
use profile::Profile;

/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4096;

/// An agent program that whither plugs into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    /// The Pi coding agent
    Pi,
    /// The Codex CLI
    Codex,
    /// The OpenHands SDK
    Openhands,
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
}

impl Host {
    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::Codex => "codex",
            Self::Openhands => "openhands",
            Self::Claude => "claude",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Pi => "Pi",
            Self::Codex => "Codex",
            Self::Openhands => "OpenHands",
            Self::Claude => "Claude Code",
        }
    }

    /// Whether our own adapter stands between the host and the hook.
    pub fn has_adapter(self) -> bool {
        matches!(self, Self::Pi | Self::Openhands)
    }
}

/// What a hook's command line sets, over the configuration.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(crate) struct Flags {
    /// What to do about a finding [default: as configured, or warn]
    #[arg(long, value_enum)]
    pub mode: Option<Mode>,
    /// Refuse, once, the first write under instructions that the model has not seen
    #[arg(long)]
    pub before_write: bool,
}

/// Answers one payload of a host on `out`. Without `state_dir`, nothing is remembered.
pub(crate) fn respond(
    host: Host,
    input: &[u8],
    flags: Flags,
    state_dir: Option<&Path>,
    out: &mut dyn Write,
) -> Result<()> {
    let text = decode(input);
    let mut answer = |payload: Option<Payload>, encode: &dyn Fn(Reply) -> String| {
        let Some(payload) = payload else {
            return Ok(());
        };
        ensure!(payload.longest_name() <= MAX_PATH_BYTES, "a path or an id is over {MAX_PATH_BYTES} bytes");
        let (mut ledger, dir) = conversation::open(host, &payload, state_dir);
        let reply = conversation::answer(host, &payload, flags, dir, state_dir, &mut ledger)?;
        out.write_all(encode(reply).as_bytes())
            .and_then(|()| out.flush())
            .context("cannot write the reply")?;
        // Only what the host was given counts as delivered.
        ledger.commit();
        Ok(())
    };
    let unreadable = || format!("the payload is not one of {}'s", host.title());
    if host.has_adapter() {
        let input: adapter::Input = serde_json::from_str(&text).with_context(unreadable)?;
        answer(Some(input.payload(host)), &adapter::encode)
    } else {
        let input: command_hook::Input = serde_json::from_str(&text).with_context(unreadable)?;
        answer(input.payload(host), &|reply| input.encode(host, reply))
    }
}

/// The ledger of a conversation or of one subagent in it.
fn ledger(state_dir: Option<&Path>, conversation: &str, agent: Option<&str>) -> Ledger {
    match state_dir {
        Some(dir) if !conversation.is_empty() => Ledger::open_in(dir, conversation, agent),
        _ => Ledger::default(),
    }
}
