//! `whither install` and `whither uninstall`.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;

use crate::hosts::install::{Change, PORTABLE, Scope, Site, own_path};
use crate::hosts::{Flags, Host};

#[derive(clap::Args)]
pub(in crate::cli) struct Target {
    host: Host,
    /// Whose settings to change
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Installs with `flags`, or without them uninstalls.
pub(super) fn run(target: &Target, flags: Option<Flags>) -> Result<u8> {
    let site = Site::new(target.host, target.scope, &super::project_root()?)?;
    let argv = flags.map(|flags| command_line(target, flags)).transpose()?;
    let changes = site.plan(argv.as_deref())?;
    if !target.dry_run {
        site.apply(&changes)?;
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
        writeln!(out, "whither is {state} installed in {}", site.file().display())?;
    }
    if argv.is_some() && !target.dry_run {
        writeln!(out, "\n{}", next_step(&site))?;
        if target.scope == Scope::Project {
            writeln!(
                out,
                "This is safe to commit: it runs `{PORTABLE}` from PATH, and does nothing without it."
            )?;
        }
    }
    Ok(0)
}

fn command_line(target: &Target, flags: Flags) -> Result<Vec<String>> {
    let program = if target.scope == Scope::Project { PORTABLE.into() } else { own_path()? };
    let mut argv = vec![program, "hook".into(), target.host.name().into()];
    if let Some(mode) = flags.mode.and_then(|mode| mode.to_possible_value()) {
        argv.extend(["--mode".into(), mode.get_name().into()]);
    }
    argv.extend(flags.before_write.then(|| "--before-write".into()));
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

fn next_step(site: &Site) -> String {
    match site.host {
        Host::Pi => "Start Pi, or type /reload. /list-context shows what has been loaded.".into(),
        Host::Codex => {
            "Codex skips hooks until you trust them: start it, type /hooks, and trust whither's.".into()
        }
        Host::Claude => "It takes effect when Claude Code next starts.".into(),
        Host::Openhands => format!(
            "Put {} on PYTHONPATH, and before you create a Conversation:\n\n    \
             import whither_openhands\n    whither_openhands.enable()",
            site.dir.display()
        ),
    }
}
