//! `whither probe`.

use anyhow::Result;

use super::options::{Input, Setting, absolute};

/// Print a version of a command that also records which directories it runs in
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// The file that the printed command appends its records to
    #[arg(long, value_name = "FILE")]
    out: String,
    #[command(flatten)]
    setting: Setting,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let request = args.setting.request(args.input.read()?)?;
    super::print(&(crate::probe::wrap(&request, &absolute(&args.out)?)? + "\n"))?;
    Ok(0)
}
