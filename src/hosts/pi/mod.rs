//! The Pi coding agent. Its adapter is the extension `index.ts`.

mod log;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::install::{
    Adapter, Attach, CLIENT, CLIENT_IN_CHECKOUT, Installation, Listing, Lookup, PROTOCOL, Reach, Scope, Skip,
    Start,
};
use super::protocol::adapter::{self, Payload};
use super::settings_files::{SettingsFiles, nearest_entry};
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Chain, Unaided};
use super::{Integration, Message, Oldest};
use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};
use crate::session::{Profile, UnknownDir};

pub(super) static HOST: Integration = Integration {
    name: "pi",
    title: "Pi",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(0, 99, 1),
        reason: "does not give extensions its settings, so the shell's directory is not known",
        command: &["pi", "--version"],
    },
    decode,
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Adapter(adapter),
    next_step: "Start Pi, or type /reload. /list-context shows what has been loaded.",
    plugin: None,
    trial_payloads: |dir, command| vec![adapter::trial_payload("bash", dir, command)],
    obstacle: |_, _| None,
    reach: Reach { lookup: Lookup::StartDir, skips, consent: Some("trusts the project") },
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("bash", Tool::Shell),
        ("powershell", Tool::PowerShell),
        ("read", Tool::Read("path")),
        ("edit", Tool::Write("path")),
        ("write", Tool::Write("path")),
        ("grep", Tool::Search("path")),
        ("ls", Tool::Search("path")),
        ("find", Tool::Glob("path")),
    ],
    path_prefixes: &["@", "file://"],
};

/// No permission rule reads the command, so it can be probed.
const PROFILE: Profile = Profile {
    name: Some(HOST.name),
    unknown_dir: UnknownDir::Probed,
    // The extension sees the output as the model does.
    output_bytes: u64::MAX,
    ..Profile::DEFAULT
};

/// The package's directory, beside the settings that name it.
const PACKAGE: &str = "whither";

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    environment.dir_or_default("PI_CODING_AGENT_DIR", ".pi/agent")
}

fn adapter(scope: Scope, project: &Path, environment: &Environment) -> Result<Adapter> {
    let dir = scope.shared_dir(&HOST, user_dir(environment), project.join(".pi"))?;
    Ok(Adapter {
        file: dir.join(PACKAGE).join("index.ts"),
        source: include_str!("index.ts").replace(CLIENT_IN_CHECKOUT, "./"),
        dir: dir.join(PACKAGE),
        companions: &[("package.json", include_str!("package.json")), CLIENT, PROTOCOL],
        listing: Some(Listing { file: dir.join("settings.json"), key: "packages", package: PACKAGE }),
    })
}

/// The nearest decision in `trust.json` counts, and then the user's default.
fn skips(start: Start, installation: Installation) -> Option<Skip> {
    if !installation.is_projects() {
        return None;
    }
    let read = |name| SettingsFiles::read(user_dir(start.environment).map(|dir| dir.join(name)));
    let decisions = read("trust.json");
    let decisions =
        decisions.members().filter_map(|(dir, is_trusted)| Some((dir.as_ref(), is_trusted.as_bool()?)));
    let by_default = || match read("settings.json").get("/defaultProjectTrust")?.as_str()? {
        "always" => Some(true),
        "never" => Some(false),
        _ => None,
    };
    let cure = "Start Pi here and trust the project, or run `whither install pi`.";
    Skip::unless_trusted(&HOST, nearest_entry(decisions, start.dir).or_else(by_default), cure)
}

fn decode<'a>(payload: &'a str, environment: &'a Environment) -> serde_json::Result<Option<Message<'a>>> {
    let payload: Payload = serde_json::from_str(payload)?;
    let event = payload.into_event(&TOOLS, Shell::Bash, ShellModel::Fresh, environment);
    Ok(Some(adapter::message(event, PROFILE)))
}

fn unaided(_view: ProjectView, _environment: &Environment) -> Unaided {
    let names = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
    let chain = Chain { names: names.map(String::from).into(), top: None, limit: u64::MAX };
    Unaided { at_start: AtStart::FirstOf(chain), on_read: OwnKinds::NONE }
}
