//! `whither loaded`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use crate::base::escape::for_terminal;
use crate::base::text::counted;
use crate::base::{Environment, HostPath};
use crate::cli::options::Format;
use crate::context::Ledger;
use crate::session::{State, listing, tally};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The conversation's id, or its start [default: the latest one in this project]
    conversation: Option<String>,
    /// Print for a person, or as JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    let state_dir = Environment::current().state_dir().context("the home directory is unknown; set HOME")?;
    let id = choose(args.conversation.as_deref(), &state_dir)?;
    let mut ledgers: Vec<_> = Ledger::all(&state_dir).filter(|ledger| ledger.conversation() == id).collect();
    ledgers.sort_by_key(|ledger| ledger.agent().is_some());
    let findings = tally::of_conversation(&state_dir, &id).findings;
    let mut out = io::stdout().lock();
    if args.format == Format::Json {
        let describe = |ledger: &Ledger| {
            let State { host, dir, .. } = State::stored_in(ledger);
            let files = listing::items(ledger);
            let bytes = listing::total_bytes(&files);
            json!({"agent": ledger.agent(), "host": host, "dir": dir, "files": files, "bytes": bytes})
        };
        let agents: Vec<_> = ledgers.iter().map(describe).collect();
        crate::cli::print_json(
            &json!({"version": 1, "conversation": id, "agents": agents, "findings": findings}),
        )?;
        return Ok(0);
    }
    for ledger in &ledgers {
        let title = match ledger.agent() {
            Some(agent) => format!("\nSubagent {}", for_terminal::line(agent)),
            None => format!("Conversation {}", for_terminal::line(&id)),
        };
        let State { host, dir, .. } = State::stored_in(ledger);
        let host = host.map(|host| format!("{}, ", for_terminal::line(&host))).unwrap_or_default();
        let place = dir.map(|dir| format!(" ({host}in {})", for_terminal::line(dir.as_str())));
        write!(out, "{title}{}\n{}", place.unwrap_or_default(), listing::text(ledger))?;
    }
    if !findings.is_empty() {
        writeln!(out, "\nFindings told to the model")?;
    }
    for (rule, count) in findings {
        writeln!(out, "  {}: {}", for_terminal::line(&rule), counted(count, "time"))?;
    }
    Ok(0)
}

fn choose(wanted: Option<&str>, state_dir: &Path) -> Result<String> {
    let latest = |fits: &dyn Fn(&Ledger) -> bool| {
        Ledger::all(state_dir).find(fits).map(|ledger| ledger.conversation().to_owned())
    };
    if let Some(wanted) = wanted {
        let exact = latest(&|ledger| ledger.conversation() == wanted);
        let found = exact.or_else(|| latest(&|ledger| ledger.conversation().starts_with(wanted)));
        return found.with_context(|| {
            format!("no conversation {wanted:?} is on record; leave the id out for the latest one")
        });
    }
    let root = super::project_root()?.canonicalize()?;
    let inside =
        |dir: HostPath| Path::new(dir.as_str()).canonicalize().is_ok_and(|dir| dir.starts_with(&root));
    latest(&|ledger| State::stored_in(ledger).dir.is_some_and(inside)).with_context(|| {
        format!(
            "no conversation in {} is on record; `whither doctor` checks that your hosts call whither",
            root.display()
        )
    })
}
