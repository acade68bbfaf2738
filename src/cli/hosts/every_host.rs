//! `whither install` and `whither uninstall` with no host.

use std::thread;

use anyhow::{Result, bail, ensure};

use super::Version;
use super::install::{self, Flags, Target};
use super::version::{self, Presence};
use crate::base::Environment;
use crate::cli::say;
use crate::hosts::{self, HOSTS, Integration};

/// Sets up each host that is on PATH. If one fails, the others are still set up.
pub(super) fn install(target: &Target, flags: Flags, any_version: bool) -> Result<u8> {
    let (project, environment) = (super::project_root()?, Environment::current());
    let found = find();
    ensure!(!found.is_empty(), "no host was found on PATH; name yours: {}", hosts::listed(|host| host.name));
    let mut chosen = Vec::new();
    for (host, presence) in found {
        let version = if any_version { Ok(Version::Supported) } else { version::judge(host, presence) };
        match version.and_then(|version| Ok((version, host.setup(target.scope, &project, &environment)?))) {
            Ok((version, setup)) => {
                say(&format!("Found {}, to be set up in {}", host.title, setup.file().display()))?;
                chosen.push((host, version));
            }
            Err(error) => say(&format!("Found {}, to be left as it is: {error:#}", host.title))?,
        }
    }
    ensure!(!chosen.is_empty(), "none of the hosts that were found can be set up, for the reasons above");
    for_each(chosen, |host, version| install::install(host, target, flags, version))
}

/// Takes whither out of each host that has it.
pub(super) fn uninstall(target: &Target) -> Result<u8> {
    let (project, environment) = (super::project_root()?, Environment::current());
    let may_have_it = |host: &&'static Integration| {
        host.setup(target.scope, &project, &environment)
            .is_ok_and(|setup| !matches!(setup.registered(), Ok(None)))
    };
    let chosen: Vec<_> = HOSTS.iter().copied().filter(may_have_it).map(|host| (host, ())).collect();
    if chosen.is_empty() {
        say("whither is not installed in any host's settings of this scope. For another, give --scope.")?;
    }
    for_each(chosen, |host, ()| install::uninstall(host, target))
}

/// The hosts on PATH. All are asked for their versions at once, because some take seconds to start.
fn find() -> Vec<(&'static Integration, Presence)> {
    thread::scope(|scope| {
        let asking: Vec<_> =
            HOSTS.iter().map(|&host| scope.spawn(move || (host, version::presence(host)))).collect();
        let answers = asking.into_iter().filter_map(|thread| thread.join().ok());
        answers.filter(|(_, presence)| *presence != Presence::Absent).collect()
    })
}

fn for_each<T>(
    chosen: Vec<(&'static Integration, T)>,
    work: impl Fn(&'static Integration, T) -> Result<u8>,
) -> Result<u8> {
    let mut failures = Vec::new();
    for (host, given) in chosen {
        say("")?;
        say(&format!("{}:", host.title))?;
        if let Err(error) = work(host, given) {
            say(&format!("Failed: {error:#}"))?;
            failures.push(host.title);
        }
    }
    if !failures.is_empty() {
        bail!("it failed for {}", failures.join(", "));
    }
    Ok(0)
}
