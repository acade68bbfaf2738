//! `whither analyze`.

use anyhow::Result;

use super::options::{Format, Input, Levels, Setting};
use super::{batch, report, show};
use crate::api::{Answer, Error, Request};
use crate::base::Environment;
use crate::config::Config;
use crate::context::Ledger;

/// Show where each part of a command will run, what is wrong with it, and which instruction files apply
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// How to write the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Answer each line of JSON on standard input with one line
    #[arg(long, conflicts_with = "command")]
    batch: bool,
    /// List only the instruction files that this conversation has not been given yet
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    conversation: Option<String>,
    #[command(flatten)]
    levels: Levels,
    #[command(flatten)]
    setting: Setting,
}

pub(super) fn run(args: Args) -> Result<u8> {
    if args.batch {
        return batch::run(&args.setting, &args.levels, args.conversation.as_deref());
    }
    let request = args.setting.request(args.input.read()?)?;
    let (answer, ledger) = answer(
        &request,
        &Config::load(&Environment::current())?,
        &args.levels,
        args.conversation.as_deref(),
    )?;
    match args.format {
        Format::Json => super::print_json(&answer)?,
        Format::Human => show(&report::overview(&request.command, &answer))?,
    }
    super::commit_if_read(ledger);
    Ok(0)
}

/// The answer, and the ledger to commit once it has been written.
pub(super) fn answer(
    request: &Request,
    user: &Config,
    levels: &Levels,
    conversation: Option<&str>,
) -> Result<(Answer, Ledger), Error> {
    let opened = levels.open(request, user.clone())?;
    let mut ledger =
        if opened.view().is_some() { conversation.map(|id| Ledger::open(id, None)) } else { None };
    Ok((opened.answer(ledger.as_mut())?, ledger.unwrap_or_default()))
}
