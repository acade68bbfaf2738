//! `whither install` and `whither uninstall`.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;

use super::Policy;
use crate::base::Environment;
use crate::hosts::Host;
use crate::hosts::install::{Change, PORTABLE, Scope, Setup, own_path};

#[derive(clap::Args)]
pub(in crate::cli) struct Target {
    #[arg(value_parser = super::host_parser())]
    host: &'static dyn Host,
    /// Whose settings to change
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Installs with `policy`, or without them uninstalls.
pub(super) fn run(target: &Target, policy: Option<Policy>) -> Result<u8> {
    let environment = Environment::current();
    let setup = target.host.setup(target.scope, &super::project_root()?, &environment)?;
    let argv = policy.map(|policy| command_line(&setup, target.scope, policy)).transpose()?;
    let changes = setup.plan(argv.as_deref(), &environment)?;
    if !target.dry_run {
        setup.apply(&changes)?;
    }
    let mut out = io::stdout().lock();
    for change in &changes {
        let verb = match (&change.new, target.dry_run) {
            (Some(_), false) => "Wrote",
            (Some(_), true) => "Would write",
            (None, false) => "Removed",
            (None, true) => "Would remove",
        };
        writeln!(out, "{verb} {}", change.path.display())?;
        if target.dry_run {
            preview(change, &mut out)?;
        }
    }
    if changes.is_empty() {
        let state = if argv.is_some() { "already" } else { "not" };
        writeln!(out, "whither is {state} installed in {}", setup.file().display())?;
    }
    if argv.is_some() && !target.dry_run {
        writeln!(out, "\n{}", setup.next_step)?;
        if target.scope == Scope::Project {
            writeln!(
                out,
                "This is safe to commit: it runs `{PORTABLE}` from PATH, and does nothing without it."
            )?;
        }
    }
    Ok(0)
}

fn command_line(setup: &Setup, scope: Scope, policy: Policy) -> Result<Vec<String>> {
    let program = if scope == Scope::Project { PORTABLE.into() } else { own_path()? };
    let mut argv = setup.command(program);
    if let Some(mode) = policy.mode.and_then(|mode| mode.to_possible_value()) {
        argv.extend(["--mode".into(), mode.get_name().into()]);
    }
    argv.extend(policy.before_write.then(|| "--before-write".into()));
    Ok(argv)
}

/// Shows the stretch of a settings file that changes, and none of the user's settings around it.
fn preview(change: &Change, out: &mut impl Write) -> io::Result<()> {
    if change.path.extension().is_none_or(|extension| extension != "json") {
        return Ok(());
    }
    let [old, new] =
        [&change.old, &change.new].map(|text| text.iter().flat_map(|it| it.lines()).collect::<Vec<_>>());
    let same = |(old, new): &(&&str, &&str)| old.trim_end_matches(',') == new.trim_end_matches(',');
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    for (sign, lines) in [('-', old), ('+', new)] {
        lines[head..lines.len() - tail].iter().try_for_each(|line| writeln!(out, "{sign} {line}"))?;
    }
    Ok(())
}
