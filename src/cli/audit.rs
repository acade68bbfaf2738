//! `whither audit`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::options::{Format, current_dir};
use crate::audit::human::render;
use crate::audit::logs::Log;
use crate::audit::{Auditor, Relocation, TheirCheckout};
use crate::base::Environment;
use crate::context::Project;
use crate::hosts;

/// A run that ends sooner shows no progress.
const UPDATE_INTERVAL: Duration = Duration::from_millis(500);

/// Read your hosts' logs of past conversations, and show the mistakes and the instruction files that went unseen
#[derive(clap::Args)]
pub(super) struct Args {
    /// A host's log, a directory of them, or - [default: this project's]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// A checkout in the logs, such as a colleague's, to take for this project. A glob such as '/home/*/repo' names many
    #[arg(long, value_name = "DIR", value_parser = TheirCheckout::parse)]
    map: Vec<TheirCheckout>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(args: Args) -> Result<u8> {
    let environment = Environment::current();
    let mut problems = Vec::new();
    let mut complain = |path: &Path, problem: &dyn std::fmt::Display| {
        problems.push(format!("{}: {problem}", path.display()));
    };
    let mut logs = Vec::new();
    if args.logs.is_empty() {
        let project = Project::open(&current_dir()?, None)?;
        logs = Log::of_project(project.view(&project.new_disk()), &environment);
        if logs.is_empty() {
            let root = project.root();
            super::warn(&format!("whither: found no logs of {root}; name them, as in `whither audit LOG`"));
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

    // A conversation is judged by its longest copy, which is read before its checkpoints.
    logs.sort_by_cached_key(|log| Reverse(log.bytes()));
    let ours = if args.map.is_empty() { String::new() } else { Project::open(&current_dir()?, None)?.root() };
    let relocation = Relocation { theirs: args.map, ours };
    let mut auditor = Auditor::new(&environment, &relocation);
    let mut progress = Progress::new(&logs);
    for log in &logs {
        match auditor.read(log, &mut |bytes| progress.advance(bytes)) {
            // A directory may hold other JSON Lines too.
            Ok(false) if args.logs.contains(&log.path) => {
                complain(&log.path, &format!("not a log of {}", hosts::listed(|host| host.title)));
            }
            Ok(_) => {}
            Err(error) => complain(&log.path, &error),
        }
    }
    progress.clear();

    let report = auditor.finish();
    let text = if args.format == Format::Json { report.to_json() } else { render(&report) };
    super::show(&text)?;
    for problem in &problems {
        super::warn(&format!("whither: {problem}"));
    }
    Ok(if problems.is_empty() { 0 } else { 2 })
}

/// A line on standard error, if that is a terminal, once the run has proved long.
///
/// A progress bar's crate would link the maths library, which every hook would then have to load.
struct Progress {
    is_visible: bool,
    /// Zero where the logs come from a pipe.
    total_bytes: u64,
    read_bytes: u64,
    last_update: Instant,
    shown: String,
}

impl Progress {
    fn new(logs: &[Log]) -> Self {
        let total_bytes = logs.iter().map(Log::bytes).sum();
        Self {
            is_visible: io::stderr().is_terminal(),
            total_bytes,
            read_bytes: 0,
            last_update: Instant::now(),
            shown: String::new(),
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.read_bytes += bytes as u64;
        if self.is_visible && self.last_update.elapsed() > UPDATE_INTERVAL {
            let of_total =
                if self.total_bytes > 0 { format!(" of {}", self.total_bytes >> 20) } else { String::new() };
            self.shown = format!("Reading logs: {}{of_total} MB", self.read_bytes >> 20);
            self.last_update = Instant::now();
            let _ = write!(io::stderr(), "\r{}", self.shown);
        }
    }

    fn clear(self) {
        if !self.shown.is_empty() {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(self.shown.len()));
        }
    }
}
