//! `whither lint`.

use std::io::Write;

use anyhow::Result;

use super::options::{Format, Input, Levels, Setting};
use super::{print, show};
use crate::config::Config;
use crate::report;

/// Explain a command's cd mistakes before it runs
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
    let (answer, _) = super::analyze::answer(&request, &Config::user()?, &args.levels, None)?;
    let findings = || report::findings(&request.command, &answer.diagnostics);
    match args.format {
        Format::Json => print(&(serde_json::to_string(&answer)? + "\n"))?,
        Format::Human if args.fix => {
            anstream::stderr().write_all(findings().as_bytes())?;
            // What came from standard input has its own last newline, or none.
            let newline = if args.input.command.is_some() { "\n" } else { "" };
            print(&[answer.fixed.as_ref().unwrap_or(&request.command), newline].concat())?;
        }
        Format::Human => show(&findings())?,
    }
    Ok(u8::from(!answer.diagnostics.is_empty()))
}
