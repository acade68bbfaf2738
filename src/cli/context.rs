//! `whither context`.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::options::{Format, Setting};
use crate::api::ContextFile;
use crate::base::escape::for_terminal;
use crate::base::{Dialect, ShellPath};
use crate::context::{Discovery, Ledger, Named, Project};

/// List the instruction files that apply to some paths
#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or directories, which need not exist yet
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// How to write the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Give the files' text, as a model is sent it
    #[arg(long)]
    print: bool,
    /// Give only what this conversation has not been given yet
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    conversation: Option<String>,
    /// First forget what the conversation was given, as after compaction
    #[arg(long, requires = "conversation")]
    reset: bool,
    #[command(flatten)]
    setting: Setting,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    root: String,
    context: Vec<ContextFile>,
    named: Vec<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let request = args.setting.request(String::new())?;
    ensure!(
        !request.no_fs,
        "instruction files are found on the disk, which --no-fs rules out; leave that flag out"
    );
    let project = Project::open(&request.cwd, request.root.as_deref())?;
    let mut ledger = args.conversation.as_ref().map_or_else(Ledger::default, |id| Ledger::open(id, None));
    if args.reset {
        ledger.reset();
    }
    let (context, named, text) = if args.print {
        let delivery = project.deliver(&args.paths, &mut ledger);
        (delivery.files, delivery.named, Some(delivery.text))
    } else {
        let Discovery { files, named } = match args.conversation {
            Some(_) => project.claim(&args.paths, &mut ledger),
            None => project.discover(&args.paths),
        };
        (files, named, None)
    };
    let report = Report { version: 1, root: project.root(), context, named, text };
    match args.format {
        Format::Json => super::print_json(&report)?,
        Format::Human => super::print(&report.into_human(&request.cwd))?,
    }
    super::commit_if_read(ledger);
    Ok(0)
}

impl Report {
    /// The text, or else one path to a line. Standard output holds only what is to be loaded.
    fn into_human(self, cwd: &str) -> String {
        let dialect = Dialect::of(cwd);
        let locate = |path: &str| dialect.resolve(&ShellPath::root(), path);
        let short = |file: &ContextFile| {
            for_terminal::line(locate(&file.path).below(&locate(cwd)).unwrap_or(&file.path))
        };
        self.text.unwrap_or_else(|| {
            for named in &self.named {
                super::warn(&format!("not loaded: {} {}", short(&named.file), named.why.describe()));
            }
            self.context.iter().map(|file| short(file) + "\n").collect()
        })
    }
}
