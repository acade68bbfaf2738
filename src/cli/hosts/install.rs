//! `whither install` and `whither uninstall`.

use std::io;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use super::{HostOrEditor, Policy, Version};
use crate::base::Environment;
use crate::cli::say;
use crate::config::Mode;
use crate::hosts::Integration;
use crate::hosts::install::{Change, OwnProgram, PORTABLE, Registration, Scope, Setup};

#[derive(clap::Args)]
pub(in crate::cli) struct Target {
    /// The host [default: all]
    #[arg(value_parser = super::host_or_editor_parser())]
    pub host: Option<HostOrEditor>,
    /// Whose settings to change
    #[arg(long, value_enum, default_value_t)]
    pub scope: Scope,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The flags for the hooks. One that is not given stays as the installation has it.
#[derive(Clone, Copy, clap::Args)]
pub(in crate::cli) struct Flags {
    #[command(flatten)]
    policy: Policy,
    /// Drop the --mode and --before-write of an earlier installation. Without this they are kept
    #[arg(long)]
    reset: bool,
}

impl Flags {
    /// These flags over those of an installation. Where its handlers differ, the strictest counts.
    fn over(self, setup: &Setup) -> Policy {
        // Settings that cannot be read are refused when the change is planned.
        let earlier = if self.reset { Vec::new() } else { setup.all_registered().unwrap_or_default() };
        let words: Vec<_> =
            earlier.iter().flat_map(|argv| argv.iter().skip(1)).flat_map(|word| word.split('=')).collect();
        let has_mode = |mode: &&Mode| {
            words.windows(2).any(|pair| pair[0] == "--mode" && Mode::from_str(pair[1], true) == Ok(**mode))
        };
        Policy {
            mode: self.policy.mode.or(Mode::value_variants().iter().rfind(has_mode).copied()),
            before_write: self.policy.before_write || words.contains(&"--before-write"),
        }
    }
}

pub(super) fn install(
    host: &'static Integration,
    target: &Target,
    flags: Flags,
    version: Version,
) -> Result<u8> {
    let (project, environment) = (super::project_root()?, Environment::current());
    let setup = target.setup(host, &project, &environment)?;
    let own = OwnProgram::find(&environment)?;
    let program = if target.scope == Scope::Project { PORTABLE.into() } else { own.path()? };
    let (argv, team) = (command_line(&setup, program, flags.over(&setup)), super::team(&project));
    let changes = setup.plan(Some(Registration { argv: &argv, team: &team }), &environment)?;
    target.keep_copy(&own)?;
    if target.make(&setup, &changes)? == 0 {
        say(&format!("whither is already installed in {}", setup.file().display()))?;
    }
    if target.dry_run {
        return Ok(0);
    }
    say("")?;
    setup.next_step().lines().try_for_each(say)?;
    if target.scope == Scope::Project {
        say("This is safe to commit. A teammate who lacks whither is never blocked, and is told once:")?;
        say(&format!("  {}", team.if_missing()))?;
        host.conditions_for_team().iter().try_for_each(|condition| say(condition))?;
    }
    if let Version::Unknown(remark) = version {
        say(&remark)?;
    }
    if let Some(obstacle) = (host.obstacle)(&project, &environment) {
        say(&format!("{} will not run whither, because {obstacle}.", host.title))?;
    }
    Ok(0)
}

pub(super) fn uninstall(host: &'static Integration, target: &Target) -> Result<u8> {
    let environment = Environment::current();
    let setup = target.setup(host, &super::project_root()?, &environment)?;
    if target.make(&setup, &setup.plan(None, &environment)?)? == 0 {
        say(&format!("whither is not installed in {}", setup.file().display()))?;
    }
    Ok(0)
}

impl Target {
    fn setup(&self, host: &'static Integration, project: &Path, environment: &Environment) -> Result<Setup> {
        let setup = host.setup(self.scope, project, environment)?;
        if self.scope != Scope::User {
            setup.ensure_inside(project)?;
        }
        Ok(setup)
    }

    fn keep_copy(&self, own: &OwnProgram) -> Result<()> {
        let Some(copy) = &own.copy else { return Ok(()) };
        if !self.dry_run {
            own.keep_copy()?;
        }
        let verb = if self.dry_run { "Would copy" } else { "Copied" };
        Ok(say(&format!("{verb} this program to {}, for hooks to call", copy.display()))?)
    }

    /// Makes the changes, or shows them in a dry run. Returns their number.
    fn make(&self, setup: &Setup, changes: &[Change]) -> Result<usize> {
        if !self.dry_run {
            setup.apply(changes)?;
        }
        for change in changes {
            let verb = match (&change.new, self.dry_run) {
                (Some(_), false) => "Wrote",
                (Some(_), true) => "Would write",
                (None, false) => "Removed",
                (None, true) => "Would remove",
            };
            say(&format!("{verb} {}", change.path.display()))?;
            if self.dry_run {
                preview(change)?;
            }
        }
        Ok(changes.len())
    }
}

fn command_line(setup: &Setup, program: String, policy: Policy) -> Vec<String> {
    let mut argv = setup.command(program);
    if let Some(mode) = policy.mode.and_then(|mode| mode.to_possible_value()) {
        argv.extend(["--mode".into(), mode.get_name().into()]);
    }
    if policy.before_write {
        argv.push("--before-write".into());
    }
    argv
}

/// Shows the stretch of a settings file that changes, and none of the user's settings around it.
fn preview(change: &Change) -> io::Result<()> {
    if change.path.extension().is_none_or(|extension| extension != "json") {
        return Ok(());
    }
    let [old, new] =
        [&change.old, &change.new].map(|text| text.iter().flat_map(|it| it.lines()).collect::<Vec<_>>());
    let same = |(old, new): &(&&str, &&str)| old.trim_end_matches(',') == new.trim_end_matches(',');
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    for (sign, lines) in [('-', old), ('+', new)] {
        lines[head..lines.len() - tail]
            .iter()
            .try_for_each(|line| say(&format!("{sign} {}", line.replace('\t', "    "))))?;
    }
    Ok(())
}
