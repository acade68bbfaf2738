//! The command line.

mod analyze;
mod audit;
mod batch;
mod context;
pub(crate) mod hosts;
mod json_lines;
mod lint;
mod manual;
mod map;
mod options;
mod output;
mod probe;
pub(crate) mod report;
mod stats;

use clap::{Parser, Subcommand};
use output::{commit_if_read, print, print_json, say, show, warn};

const EXIT_STATUS: &str = "To begin, run `whither map --host HOST` in a project, and then `whither install`.\n\nThe exit status is 1 if lint, doctor or map --check finds a problem, 2 for a wrong call or unreadable input, and otherwise 0. A hook always exits 0.";

/// Tells a coding agent's host where a Bash command will run, before it runs
#[derive(Parser)]
#[command(name = "whither", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Analyze(analyze::Args),
    Lint(lint::Args),
    Probe(probe::Args),
    Context(context::Args),
    Map(map::Args),
    #[command(flatten)]
    Hosts(hosts::Command),
    Stats(stats::Args),
    Audit(audit::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

/// Runs the binary, and returns its exit status.
pub fn main() -> u8 {
    let mut args = std::env::args_os().skip(1);
    // A hook skips clap, which exits 2 on a wrong flag. That status would block the tool call.
    if args.next().is_some_and(|first| first == "hook") && hosts::hook(args.collect()) {
        return 0;
    }
    let outcome = match Cli::parse().command {
        Command::Analyze(args) => analyze::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Probe(args) => probe::run(args),
        Command::Manual(command) => manual::run(command),
        Command::Context(args) => context::run(args),
        Command::Map(args) => map::run(args),
        Command::Hosts(command) => hosts::run(command),
        Command::Stats(args) => stats::run(args),
        Command::Audit(args) => audit::run(args),
    };
    outcome.unwrap_or_else(|error| {
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return 0;
        }
        warn(&format!("whither: {error:#}"));
        2
    })
}
