//! `whither audit`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::options::{Format, current_dir};
use crate::audit::Auditor;
use crate::audit::human::{printable, render};
use crate::audit::logs::Log;
use crate::base::Environment;
use crate::context::Project;
use crate::hosts;

/// A run that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// Show what past agent logs say: cd mistakes, directories worked in, and instructions never seen
#[derive(clap::Args)]
pub(super) struct Args {
    /// A host's log, a directory of them, or - [default: this project's]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let environment = Environment::current();
    let mut problems = Vec::new();
    let mut complain = |path: &Path, problem: &dyn std::fmt::Display| {
        problems.push(printable(&format!("{}: {problem}", path.display())));
    };
    let mut logs = Vec::new();
    if args.logs.is_empty() {
        let project = Project::open(&current_dir()?, None)?;
        logs = Log::of_project(project.view(&project.new_disk()), &environment);
        if logs.is_empty() {
            eprintln!(
                "whither: found no logs of {}; name them, as in `whither audit LOG`",
                printable(&project.root())
            );
        }
    }
    let mut listed = HashSet::new();
    for path in &args.logs {
        match Log::at(path) {
            Ok(found) if found.is_empty() => complain(path, &"holds no logs"),
            Ok(found) => logs.extend(found.into_iter().filter(|log| listed.insert(log.path.clone()))),
            Err(error) => complain(path, &error),
        }
    }

    let mut auditor = Auditor::new(&environment);
    let mut progress = Progress::new(&logs);
    for log in &logs {
        match auditor.read(log, &mut |bytes| progress.advance(bytes)) {
            // A directory may hold other JSON Lines too.
            Ok(false) if args.logs.contains(&log.path) => {
                complain(&log.path, &format!("not a log of {}", hosts::listed(|host| host.title())));
            }
            Ok(_) => {}
            Err(error) => complain(&log.path, &error),
        }
    }
    progress.bar.finish_and_clear();

    let report = auditor.finish();
    let text = if args.format == Format::Json { report.to_json() } else { render(&report) };
    anstream::stdout().write_all(text.as_bytes())?;
    problems.iter().for_each(|problem| eprintln!("whither: {problem}"));
    Ok(if problems.is_empty() { 0 } else { 2 })
}

/// A bar on standard error, if that is a terminal, once the run has proved long.
struct Progress {
    bar: ProgressBar,
    hidden_since: Option<Instant>,
}

impl Progress {
    fn new(logs: &[Log]) -> Self {
        let total = logs.iter().map(Log::bytes).sum();
        let template = if total > 0 {
            "Reading logs {bar:30} {bytes} of {total_bytes}"
        } else {
            "Reading logs: {bytes}"
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden()).with_style(style);
        Self { bar, hidden_since: Some(Instant::now()) }
    }

    fn advance(&mut self, bytes: usize) {
        if self.hidden_since.take_if(|since| since.elapsed() > PATIENCE).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes as u64);
    }
}
