//! The commands that concern hosts.

mod child;
mod doctor;
mod every_host;
mod hook;
mod install;
mod last_error;
mod loaded;
mod newer;
mod policy;
mod serve;
mod version;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::base::{Dialect, Disk, Environment, Root};
use crate::config::{Config, Team};
use crate::hosts::{self, Editor, HOSTS, Integration};
pub(super) use hook::hook;
#[cfg(fuzzing)]
pub(crate) use hook::respond;
pub(crate) use policy::Policy;
use version::Version;

const MAX_PAYLOAD_BYTES: usize = 16 << 20;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Set whither up in a host, or in every host on your PATH
    Install {
        #[command(flatten)]
        target: install::Target,
        #[command(flatten)]
        flags: install::Flags,
        /// Install although the host on PATH is too old, as when you run another copy of it
        #[arg(long)]
        any_version: bool,
    },
    /// Take whither out of one host, or out of all
    Uninstall(install::Target),
    /// Check each installation with a real call, and show the hooks' last error
    Doctor,
    /// List the instruction files that a conversation has had, why each came, and its findings
    Loaded(loaded::Args),
    /// Answer one event of a host, which comes as JSON on standard input. Hosts run this
    Hook {
        /// The host that sends the event
        #[arg(value_parser = parser_of(|host| !host.has_adapter()))]
        host: &'static Integration,
        #[command(flatten)]
        policy: Policy,
    },
    /// Answer the events of your own agent, one line of JSON each, until standard input ends
    Serve(serve::Args),
}

pub(super) fn run(command: Command) -> Result<u8> {
    match command {
        Command::Install { target, flags, any_version } => match target.host {
            Some(HostOrEditor::Editor(editor)) => has_no_installation(editor),
            Some(HostOrEditor::Host(host)) => {
                let version = if any_version { Version::Supported } else { version::check(host)? };
                install::install(host, &target, flags, version)
            }
            None => every_host::install(&target, flags, any_version),
        },
        Command::Uninstall(target) => match target.host {
            Some(HostOrEditor::Editor(editor)) => has_no_installation(editor),
            Some(HostOrEditor::Host(host)) => install::uninstall(host, &target),
            None => every_host::uninstall(&target),
        },
        Command::Doctor => doctor::run(),
        Command::Loaded(args) => loaded::run(&args),
        Command::Serve(args) => {
            newer::hand_over();
            serve::run(&args)
        }
        Command::Hook { .. } => unreachable!("`hook` answers every call but one for help"),
    }
}

fn has_no_installation(editor: Editor) -> Result<u8> {
    super::warn(&format!(
        "whither: nothing was changed, because {} has no installation of its own.",
        editor.title()
    ));
    for line in editor.support() {
        super::warn(&line);
    }
    Ok(2)
}

/// What a user may name where a host is asked for.
#[derive(Clone, Copy)]
pub(super) enum HostOrEditor {
    Host(&'static Integration),
    Editor(Editor),
}

pub(super) fn host_or_editor_parser() -> impl TypedValueParser<Value = HostOrEditor> {
    let editors = Editor::ALL.map(|editor| {
        PossibleValue::new(editor.name())
            .help(format!("{}: only says what is supported there", editor.title()))
    });
    PossibleValuesParser::new(host_names(|_| true).chain(editors)).try_map(|name| {
        let editor = Editor::ALL.into_iter().find(|editor| editor.name() == name).map(HostOrEditor::Editor);
        hosts::named(&name).map(HostOrEditor::Host).or(editor).ok_or("no such host")
    })
}

fn parser_of(is_offered: fn(&Integration) -> bool) -> impl TypedValueParser<Value = &'static Integration> {
    PossibleValuesParser::new(host_names(is_offered))
        .try_map(|name| hosts::named(&name).ok_or("no such host"))
}

fn host_names(is_offered: fn(&Integration) -> bool) -> impl Iterator<Item = PossibleValue> {
    let offered = HOSTS.iter().filter(move |host| is_offered(host));
    offered.map(|host| PossibleValue::new(host.name).aliases(host.aliases).help(host.title))
}

fn is_disabled(environment: &Environment) -> bool {
    environment.text("WHITHER_DISABLE").is_some_and(|value| !["0", "false"].contains(&value))
}

/// The top of the checkout that this process is in, which is where hosts look for a project's settings.
fn project_root() -> Result<PathBuf> {
    let here = super::options::current_dir()?;
    let disk = Disk::new(Dialect::of(&here));
    let top = disk.dialect.absolute(&here).and_then(|here| Root::of_checkout(&disk, &here));
    Ok(top.map_or_else(|| here.into(), |top| disk.dialect.native(&top.real)))
}

/// From the project's file alone, as it goes into files that the team shares.
fn team(project: &Path) -> Team {
    Config::default().with_project(project).team
}
