//! `whither stats`.

mod human;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::options::{Format, current_dir};
use crate::base::Environment;
use crate::base::text::{counted, decode};
use crate::context::Project;
use crate::session::tally::{self, Counts};

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;
const NOT_STATS: &str = "it is not an output of `whither stats --format json`";

/// Show what whither has done in this project: conversations, instruction files sent, findings, refusals and fixes
#[derive(clap::Args)]
pub(super) struct Args {
    /// An earlier output of --format json, or -, to add up in place of this project's counts
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Count only this much of the past, such as 12h, 7d or 4weeks
    #[arg(long, value_name = "DURATION", value_parser = period, conflicts_with = "files")]
    since: Option<Period>,
    /// How to print the counts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone)]
struct Period {
    as_written: String,
    length: Duration,
}

fn period(text: &str) -> Result<Period, &'static str> {
    let length =
        humantime::parse_duration(text).or(Err("expected a number and a unit, such as 12h or 7d"))?;
    Ok(Period { as_written: text.into(), length })
}

pub(super) fn run(args: Args) -> Result<u8> {
    let (counts, subject) = if args.files.is_empty() {
        let state_dir =
            Environment::current().state_dir().context("the home directory is unknown; set HOME")?;
        let project = Project::open(&current_dir()?, None)?;
        let length = args.since.as_ref().map(|period| period.length);
        let counts = tally::of_project(&state_dir, project.view(&project.new_disk()), length)?;
        let period = args.since.map(|period| format!(", in the last {}", period.as_written));
        (counts, format!("in this project{}", period.unwrap_or_default()))
    } else {
        let mut counts = Counts::default();
        for file in &args.files {
            counts.add(read(file).with_context(|| format!("cannot add up {}", file.display()))?);
        }
        (counts, format!("from {}", counted(args.files.len() as u64, "file")))
    };
    match args.format {
        Format::Json => super::print_json(&to_json(&counts))?,
        Format::Human => super::show(&human::render(&counts, &subject)?)?,
    }
    Ok(0)
}

/// Each field is there, even if it is zero.
fn to_json(counts: &Counts) -> Value {
    let Counts { conversations, hosts, files, unnamed_files, findings, refusals, fixes } = counts;
    json!({
        "version": VERSION,
        "conversations": conversations,
        "hosts": hosts,
        "files": files,
        "unnamed_files": unnamed_files,
        "findings": findings,
        "refusals": refusals,
        "fixes": fixes,
    })
}

/// The sum of the outputs in a file. It has several if they were joined, as by `cat` or `>>`.
fn read(file: &Path) -> Result<Counts> {
    let input: Box<dyn Read> = if file == "-" { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is over {} MB", MAX_FILE_BYTES >> 20);
    let (text, mut sum) = (decode(&bytes), Counts::default());
    ensure!(!text.trim().is_empty(), "it is empty");
    for output in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let output = output.context(NOT_STATS)?;
        match output["version"].as_u64() {
            Some(version) if version > VERSION => {
                bail!("it is of version {version}, and this whither reads version {VERSION}; upgrade whither")
            }
            Some(VERSION) if output["conversations"].is_number() && output["findings"].is_object() => {
                sum.add(serde_json::from_value(output).context(NOT_STATS)?);
            }
            _ => bail!(NOT_STATS),
        }
    }
    Ok(sum)
}
