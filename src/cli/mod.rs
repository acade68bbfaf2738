//! The command line.

mod audit;
mod context;
mod hosts;
mod options;

use clap::{Parser, Subcommand};

/// Tells a coding agent's host where a Bash command will run, before it runs
#[derive(Parser)]
#[command(name = "whither", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Context(context::Args),
    #[command(flatten)]
    Hosts(hosts::Command),
    Audit(audit::Args),
}

/// Runs the binary, and returns its exit status.
pub fn main() -> u8 {
    let mut args = std::env::args_os().skip(1);
    // A hook skips clap: it must start fast, and exit 0 even on a wrong flag.
    if args.next().is_some_and(|first| first == "hook") && hosts::hook(args.collect()) {
        return 0;
    }
    let outcome = match Cli::parse().command {
        Command::Context(args) => context::run(args),
        Command::Hosts(command) => hosts::run(command),
        Command::Audit(args) => audit::run(args),
    };
    outcome.unwrap_or_else(|error| {
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return 0;
        }
        eprintln!("whither: {error:#}");
        2
    })
}
