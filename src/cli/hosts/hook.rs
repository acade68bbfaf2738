//! `whither hook`: whatever goes wrong, the tool call goes ahead.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;

use crate::config::Mode;
use crate::context::state_dir;
use crate::hosts::{Flags, Host, respond};

const MAX_PAYLOAD_BYTES: usize = 16 << 20;

/// Answers one call of `whither hook`. Returns false if the arguments ask for help instead.
pub(in crate::cli) fn hook(args: Vec<OsString>) -> bool {
    if matches!(&args[..], [first] | [_, first] if first == "--help" || first == "-h") {
        return false;
    }
    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
    let call = args.join(" ");
    let panicked = call.clone();
    panic::set_hook(Box::new(move |panic| record(&panicked, &format!("a bug in whither: {panic}"))));
    if let Ok(Err(error)) = panic::catch_unwind(|| answer(&args)) {
        record(&call, &format!("{error:#}"));
    }
    true
}

pub(super) fn is_disabled() -> bool {
    env::var_os("WHITHER_DISABLE").is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off))
}

pub(super) fn error_file(state_dir: &Path) -> PathBuf {
    state_dir.join("last-error")
}

fn answer(args: &[String]) -> Result<()> {
    let parsed = parse(args);
    // A person who typed a wrong call is not kept waiting. A host is heard out, so that its write succeeds.
    let mut payload = Vec::with_capacity(8 << 10);
    if parsed.is_ok() || !io::IsTerminal::is_terminal(&io::stdin()) {
        let limit = MAX_PAYLOAD_BYTES as u64 + 1;
        io::stdin().take(limit).read_to_end(&mut payload).context("cannot read the payload")?;
    }
    if is_disabled() {
        return Ok(());
    }
    let (host, flags) = parsed?;
    ensure!(payload.len() <= MAX_PAYLOAD_BYTES, "the payload is over {} MB", MAX_PAYLOAD_BYTES >> 20);
    respond(host, &payload, flags, state_dir().as_deref(), &mut io::stdout().lock())
}

fn parse(args: &[String]) -> Result<(Host, Flags)> {
    let mut words = args.iter().flat_map(|arg| arg.splitn(2, '='));
    let (mut host, mut flags) = (None, Flags::default());
    while let Some(word) = words.next() {
        match word {
            "--before-write" => flags.before_write = true,
            "--mode" => {
                let mode = Mode::from_str(words.next().unwrap_or_default(), true);
                flags.mode = Some(mode.map_err(|_| anyhow!("--mode takes warn, fix or block"))?);
            }
            // It only tells apart handlers that would otherwise be the same.
            "--part" => drop(words.next()),
            _ => match Host::from_str(word, true) {
                Ok(named) if host.is_none() => host = Some(named),
                _ => bail!("unexpected argument {word:?}"),
            },
        }
    }
    Ok((host.context("name the host: pi, codex, openhands or claude")?, flags))
}

/// Keeps an error for `whither doctor`, since hosts show nothing of a hook that exits 0.
fn record(call: &str, error: &str) {
    let line = format!("whither hook {call}: {error}\n");
    let _ = io::Write::write_all(&mut io::stderr(), line.as_bytes());
    if let Some(dir) = state_dir() {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let _ = builder.recursive(true).create(&dir).and_then(|()| fs::write(error_file(&dir), line));
    }
}
