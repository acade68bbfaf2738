//! The commands that concern agent hosts.

use std::ffi::OsString;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Doctor,
}

pub(super) fn run(_command: Command) -> anyhow::Result<u8> {
    anyhow::bail!("not built yet")
}

/// Answers one call of `whither hook`. Returns false if the arguments ask for help instead.
pub(super) fn hook(_args: Vec<OsString>) -> bool {
    true
}
