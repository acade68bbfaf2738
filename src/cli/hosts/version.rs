//! Whether the host on this machine is one that whither works with.

use std::process::Command;

use anyhow::{Result, bail};

use super::child::output_of;
use crate::hosts::{Host, Oldest};

pub(super) enum Version {
    Supported,
    /// The host is not on PATH, or does not say. This is what to tell the user.
    Unknown(String),
}

/// Fails, with the reason, for a version that is too old.
pub(super) fn check(host: &dyn Host) -> Result<Version> {
    let (title, Oldest { version: oldest, reason, command }) = (host.title(), host.oldest());
    match installed(command) {
        Some(found) if found < oldest => bail!(
            "{title} {} is too old: whither needs {} or later. An older one {reason}",
            dotted(found),
            dotted(oldest)
        ),
        Some(_) => Ok(Version::Supported),
        None => Ok(Version::Unknown(format!(
            "The version of {title} could not be found out. whither needs {} or later.",
            dotted(oldest)
        ))),
    }
}

fn installed(command: &[&str]) -> Option<[u32; 3]> {
    // Anywhere else, a relative entry of PATH, or Python's own search, could run a repository's code.
    let empty = tempfile::tempdir().ok()?;
    let (status, printed) =
        output_of(Command::new(command[0]).args(&command[1..]).current_dir(&empty), "").ok()?;
    // A build from source calls itself 0.0.0.
    version_in(&printed).filter(|version| status.success() && *version != [0; 3])
}

/// Warnings may come first, so the version is on the last line.
fn version_in(printed: &str) -> Option<[u32; 3]> {
    let mut words =
        printed.trim().lines().last()?.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    words.find_map(|word| {
        word.split('.').map_while(|it| it.parse().ok()).take(3).collect::<Vec<_>>().try_into().ok()
    })
}

fn dotted([major, minor, patch]: [u32; 3]) -> String {
    format!("{major}.{minor}.{patch}")
}
