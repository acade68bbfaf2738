//! `whither lint`.

use std::io::Write;

use anyhow::Result;

use super::options::{Format, Input, Levels, Setting};
use super::{print, report, show};
use crate::base::Environment;
use crate::config::Config;

/// Report a command's wrong directories, and what the project forbids in it, without running it
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print the command with its safe fixes applied, and the findings on standard error
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    levels: Levels,
    #[command(flatten)]
    setting: Setting,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let request = args.setting.request(args.input.read()?)?;
    let opened = args.levels.open(&request, Config::load(&Environment::current())?)?;
    if args.format == Format::Json {
        let answer = opened.answer(None)?;
        super::print_json(&answer)?;
        return Ok(u8::from(!answer.diagnostics.is_empty()));
    }
    let analysis = opened.analyze()?;
    let findings = analysis.diagnostics();
    let drawn = report::findings(&request.command, &findings);
    if args.fix {
        // The fixed command is what matters, even with nowhere to show the findings.
        let _ = anstream::stderr().write_all(drawn.as_bytes());
        // What came from standard input has its own last newline, or none.
        let newline = if args.input.command.is_some() { "\n" } else { "" };
        print(&[analysis.fixed(&findings).as_ref().unwrap_or(&request.command), newline].concat())?;
    } else {
        show(&drawn)?;
    }
    Ok(u8::from(!findings.is_empty()))
}
