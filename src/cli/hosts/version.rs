//! Whether the host on this machine is one that whither works with.

use std::io;
use std::process::ExitStatus;

use anyhow::{Result, bail};

use super::child::{self, output_of};
use crate::base::version;
use crate::hosts::{Integration, Oldest};

pub(super) enum Version {
    Supported,
    /// The host is not on PATH, or does not say. This is what to tell the user.
    Unknown(String),
}

/// What asking a host for its version shows.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Presence {
    Absent,
    /// It runs, and gives this version.
    Present(Option<semver::Version>),
}

/// Fails, with the reason, for a version that is too old.
pub(super) fn check(host: &Integration) -> Result<Version> {
    judge(host, presence(host))
}

/// The same, for a host that has been asked.
pub(super) fn judge(host: &Integration, presence: Presence) -> Result<Version> {
    let (title, Oldest { version: oldest, reason, .. }) = (host.title, &host.oldest);
    match presence {
        Presence::Present(Some(found)) if found < *oldest => {
            bail!("{title} {found} is too old: whither needs {oldest} or later. An older one {reason}")
        }
        Presence::Present(Some(_)) => Ok(Version::Supported),
        _ => Ok(Version::Unknown(format!(
            "The version of {title} could not be found out. Check that it is {oldest} or later."
        ))),
    }
}

pub(super) fn presence(host: &Integration) -> Presence {
    ask(host.oldest.command)
}

/// A remark for the user, if the whither that hooks call is of another release than this one.
pub(super) fn compare_with_own(program: &str) -> Option<String> {
    let own = version::own();
    let Presence::Present(Some(found)) = ask(&[program, "--version"]) else { return None };
    if found == own { None } else { Some(format!("It calls whither {found}, and this is {own}")) }
}

/// Whether a whither runs, and names a later release than this one, or none at all.
pub(super) fn may_be_newer(program: &str) -> bool {
    let Ok((status, printed)) = run(&[program, "--version"]) else { return false };
    status.success() && version::find_in(&printed).is_none_or(|found| found > version::own())
}

fn run(command: &[&str]) -> io::Result<(ExitStatus, String)> {
    // Anywhere else, a relative entry of PATH, or Python's own search, could run a repository's code.
    let empty = tempfile::tempdir()?;
    output_of(child::command(command[0]).args(&command[1..]).current_dir(&empty), "")
}

fn ask(command: &[&str]) -> Presence {
    match run(command) {
        // A build from source calls itself 0.0.0.
        Ok((status, printed)) if status.success() => Presence::Present(
            version::find_in(&printed).filter(|found| *found != semver::Version::new(0, 0, 0)),
        ),
        // It took too long.
        Ok((status, _)) if status.code().is_none() => Presence::Present(None),
        _ => Presence::Absent,
    }
}
