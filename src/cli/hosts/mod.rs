//! The commands that concern agent hosts.

mod doctor;
mod hook;
mod install;
mod loaded;

use anyhow::Result;

use crate::hosts::{Flags, Host};
pub(super) use hook::hook;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make an agent call whither
    Install {
        #[command(flatten)]
        target: install::Target,
        #[command(flatten)]
        flags: Flags,
    },
    /// Take whither out of an agent's settings
    Uninstall(install::Target),
    /// Check each installation with a real call, and show the hooks' last error
    Doctor,
    /// List the instruction files that a conversation has loaded, and why
    Loaded(loaded::Args),
    /// Answer one event of an agent, as JSON on standard input. Always exits 0
    Hook {
        host: Host,
        #[command(flatten)]
        flags: Flags,
    },
}

pub(super) fn run(command: Command) -> Result<u8> {
    match command {
        Command::Install { target, flags } => install::run(&target, Some(flags)),
        Command::Uninstall(target) => install::run(&target, None),
        Command::Doctor => doctor::run(),
        Command::Loaded(args) => loaded::run(&args),
        Command::Hook { .. } => unreachable!("`hook` answers every call but one for help"),
    }
}

/// The root of the project that this process is in.
fn project_root() -> Result<std::path::PathBuf> {
    let here = std::path::PathBuf::from(super::options::current_dir()?);
    Ok(crate::context::Checkout::of(&here).map_or(here, |checkout| checkout.top))
}
