//! The OpenHands SDK. Its adapter is the module `whither_openhands.py`.

mod log;

use std::path::Path;

use anyhow::Result;

use super::install::{Adapter, Attach, Lookup, Reach, Scope};
use super::protocol::adapter::{self, Payload};
use super::protocol::bash_or_powershell;
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Integration, Message, Oldest};
use crate::api::ShellModel;
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};
use crate::session::{EventKind, Profile, Room};

pub(super) static HOST: Integration = Integration {
    name: "openhands",
    title: "OpenHands",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(1, 51, 0),
        reason: "has no way to wrap the tools that are registered",
        command: &[
            "python3",
            "-c",
            "from importlib.metadata import version; print(version('openhands-sdk'))",
        ],
    },
    decode,
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Adapter(adapter),
    next_step: "Put {dir} on PYTHONPATH, and before you create a Conversation:\n\n    \
    import whither_openhands\n    whither_openhands.enable()",
    plugin: None,
    trial_payloads: |dir, command| vec![adapter::trial_payload("terminal", dir, command)],
    obstacle: |_, _| None,
    reach: Reach::of(Lookup::Checkout),
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("terminal", Tool::Shell),
        ("file_editor", Tool::Editor),
        ("apply_patch", Tool::Patch("patch")),
        ("grep", Tool::Search("path")),
        ("glob", Tool::Glob("path")),
        ("planning_file_editor", Tool::Editor),
        ("read_file", Tool::Read("file_path")),
        ("write_file", Tool::Write("file_path")),
        ("edit", Tool::Write("file_path")),
        ("list_directory", Tool::Search("dir_path")),
        // These are met only in logs.
        ("execute_bash", Tool::Shell),
        ("str_replace_editor", Tool::Editor),
    ],
    path_prefixes: &[],
};

/// Of the 30,000 characters of a terminal's result. Our text and the output share them.
const RESULT_BYTES: usize = 26_000;
const PROFILE: Profile = Profile {
    name: Some(HOST.name),
    room: Room::Bytes(RESULT_BYTES),
    output_bytes: RESULT_BYTES as u64,
    keeps_shell: true,
    ..Profile::DEFAULT
};

fn adapter(scope: Scope, project: &Path, environment: &Environment) -> Result<Adapter> {
    let user_dir = environment.home().map(|home| home.join(".openhands"));
    let dir = scope.shared_dir(&HOST, user_dir, project.join(".openhands"))?;
    Ok(Adapter {
        file: dir.join("whither_openhands.py"),
        source: include_str!("whither_openhands.py").into(),
        dir: dir.clone(),
        companions: &[
            ("whither_openhands_tools.py", include_str!("whither_openhands_tools.py")),
            ("whither_client.py", include_str!("../../../clients/python/whither_client.py")),
        ],
        listing: None,
    })
}

fn decode<'a>(payload: &'a str, environment: &'a Environment) -> serde_json::Result<Option<Message<'a>>> {
    let payload: Payload = serde_json::from_str(payload)?;
    let shell = bash_or_powershell(&payload.dir);
    let event = payload.into_event(&TOOLS, shell, ShellModel::Persistent, environment);
    let room = match &event.kind {
        // An output that may count as an instruction file's text must not be cut for ours.
        EventKind::After { output, .. } if output.len() <= RESULT_BYTES => PROFILE.room.after(output),
        _ => PROFILE.room,
    };
    Ok(Some(adapter::message(event, Profile { room, ..PROFILE })))
}

/// With `load_project_skills`, without which it loads nothing.
fn unaided(_view: ProjectView, _environment: &Environment) -> Unaided {
    const NAMES: &[&str] = &["AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD", "AGENT.md", "CLAUDE.md"];
    let kinds = OwnKinds { names: &[NAMES], ..OwnKinds::NONE };
    Unaided { at_start: AtStart::Kinds(kinds), on_read: kinds }
}
