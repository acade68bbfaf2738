//! `whither serve`: a session as a co-process.

use anyhow::{Result, ensure};

use super::{Policy, last_error};
use crate::base::Environment;
use crate::cli::json_lines::Lines;
use crate::cli::output::is_stdout_closed;
use crate::hosts;
use crate::hosts::{Integration, Message};
use crate::session::{Event, Profile, Reply, Room, Store, Timing, UnknownDir};

const LINES: Lines = Lines {
    max_bytes: super::MAX_PAYLOAD_BYTES,
    example: r#"{"event": "before", "conversation": "c", "dir": "/repo", "command": "ls"}"#,
};

const PROFILE_FLAGS: [&str; 7] = [
    "unknown_dir",
    "keeps_shell",
    "max_context",
    "max_output",
    "timing",
    "no_rewrites",
    "introduce_with_call",
];

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    policy: Policy,
    /// How to learn a directory that cannot be predicted
    #[arg(long, value_enum, default_value_t)]
    unknown_dir: UnknownDir,
    /// One shell runs all of a conversation's commands, so remember its variables, functions and options
    #[arg(long)]
    keeps_shell: bool,
    /// The most text that one reply may add. A file that does not fit is named [default: no limit]
    #[arg(long, value_name = "BYTES")]
    max_context: Option<usize>,
    /// How much of a tool's output is sure to reach the model uncut
    #[arg(long, value_name = "BYTES", default_value_t = Profile::default().output_bytes)]
    max_output: u64,
    /// Which of a call's two replies has the text for the model
    #[arg(long, value_enum, default_value_t)]
    timing: Timing,
    /// Never reply with a command to run in place of the model's
    #[arg(long)]
    no_rewrites: bool,
    /// Give the opening instruction with the first call, if no event has given it
    #[arg(long)]
    introduce_with_call: bool,
    /// Remember conversations only until this process ends
    #[arg(long)]
    memory: bool,
    /// Read the payloads of whither's own adapter for this host, and take its limits
    #[arg(long, value_parser = super::parser_of(|_| true), conflicts_with_all = PROFILE_FLAGS)]
    host: Option<&'static Integration>,
}

pub(super) fn run(args: &Args) -> Result<u8> {
    ensure!(!is_stdout_closed(), "standard output is closed");
    let environment = Environment::current();
    let on_disk = if args.memory { None } else { Store::of_user(&environment) };
    let store = on_disk.unwrap_or_else(Store::in_memory);
    let room = args.max_context.map_or(Room::Unlimited, Room::Bytes);
    let profile = Profile {
        unknown_dir: args.unknown_dir,
        room,
        output_bytes: args.max_output,
        second_copy: Profile::default().second_copy,
        keeps_shell: args.keeps_shell,
        timing: args.timing,
        takes_rewrites: !args.no_rewrites,
        introduces_with_call: args.introduce_with_call,
        name: None,
    };
    LINES.answer_each(|line, responder| {
        if super::is_disabled(&environment) {
            return responder.send(Reply::default());
        }
        let send = |reply| responder.send(reply);
        let Some(host) = args.host else {
            let event: Event = serde_json::from_str(line)?;
            return args.policy.answer(&event, &profile, &environment, &store, send);
        };
        let outcome =
            hosts::read_payload(host, line.as_bytes(), &environment).and_then(|message| match message {
                Some(Message { event, host, .. }) => {
                    args.policy.answer(&event, &*host, &environment, &store, send)
                }
                None => send(Reply::default()),
            });
        // An adapter lets the call go ahead, and shows nobody the error.
        outcome.inspect_err(|error| {
            last_error::record(&format!("serve --host {}", host.name), &format!("{error:#}"))
        })
    })?;
    Ok(0)
}
