//! The Codex CLI.

mod log;
mod protocol;
mod sandbox;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::install::{
    Attach, BlockedBy, ByteOrderMark, Comments, HookGroup, Hooks, Installation, Layout, Lookup, OnWindows,
    Plugin, Reach, Scope, Skip, Start,
};
use super::protocol::command_hook;
use super::settings_files::locate;
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Integration, Oldest};
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};
use settings::{Settings, Trust};

pub(super) static HOST: Integration = Integration {
    name: "codex",
    title: "Codex",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(0, 145, 0),
        reason: "cuts a long instruction file in the middle, or runs no hooks, and says nothing",
        command: &["codex", "--version"],
    },
    decode: |payload, environment| Ok(protocol::message(serde_json::from_str(payload)?, environment)),
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Hooks(hooks),
    next_step: "Codex skips hooks until you trust them: start it, type /hooks, and trust whither's.",
    plugin: Some(Plugin {
        name: "whither",
        manifest: ".codex-plugin/plugin.json",
        own_hooks: Some(PLUGIN_HOOKS),
        is_in_marketplace: true,
        is_installed: |project, environment| {
            read_settings(project, environment).is_some_and(|settings| settings.has_plugin(Plugin::ID))
        },
    }),
    trial_payloads: |dir, command| vec![command_hook::trial_payload("Bash", dir, command)],
    obstacle,
    reach: Reach {
        lookup: Lookup::MainCheckout,
        skips,
        consent: Some("trusts the project, and then its hooks"),
    },
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools =
    Tools { by_name: &[("Bash", Tool::Shell), ("apply_patch", Tool::Patch("command"))], path_prefixes: &[] };

const PLUGIN_HOOKS: &str = "hooks/codex.json";

/// What it looks for in each directory. It takes only the first that is there.
const INSTRUCTION_NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    environment.dir_or_default("CODEX_HOME", ".codex")
}

fn read_settings(project: &Path, environment: &Environment) -> Option<Settings> {
    let (disk, project) = locate(project)?;
    Some(Settings::read(&disk, &project, environment, Trust::AsRecorded))
}

fn hooks(scope: Scope, project: &Path, environment: &Environment) -> Result<Hooks> {
    let file = scope.shared_dir(&HOST, user_dir(environment), project.join(".codex"))?.join("hooks.json");
    // 0 is no limit. The default one would cut a long file in the middle.
    let unlimited =
        |event, matcher| HookGroup { event, matcher, options: vec![("additionalContextLimit", 0.into())] };
    let groups = vec![
        unlimited("SessionStart", None),
        unlimited("SubagentStart", None),
        HookGroup::new("PostCompact", None),
        unlimited("PreToolUse", Some(TOOLS.matcher())),
        unlimited("PostToolUse", Some("Bash".into())),
    ];
    Ok(Hooks {
        file,
        groups,
        layout: Layout::Groups,
        comments: Comments::Refused,
        byte_order_mark: ByteOrderMark::Fatal,
        blocked_by: BlockedBy::StatusWithMessage,
        on_windows: OnWindows::PowerShellFrom("commandWindows"),
        show: command_hook::show,
    })
}

fn obstacle(project: &Path, environment: &Environment) -> Option<String> {
    let settings = read_settings(project, environment)?;
    if settings.runs_hooks() {
        None
    } else {
        Some("`features.hooks = false` is set in its config.toml".into())
    }
}

/// Only Codex can tell whether a trust that was once given to a hook still holds.
fn skips(start: Start, installation: Installation) -> Option<Skip> {
    let settings = read_settings(start.dir, start.environment)?;
    let cure = "Start Codex here and trust the project. Then type /hooks, and trust whither's.";
    if installation.is_projects() && settings.is_trusted != Some(true) {
        return Skip::unless_trusted(&HOST, settings.is_trusted, cure);
    }
    let source = match installation {
        Installation::Own(_, setup) => setup.file().display().to_string(),
        Installation::Plugin => format!("{}:{PLUGIN_HOOKS}", Plugin::ID),
    };
    let (explanation, is_undecided) = match settings.runs_hook(&format!("{source}:pre_tool_use:")) {
        Some(true) => return None,
        Some(false) => ("Codex skips these hooks, which are turned off: start Codex and type /hooks.", false),
        None => ("Codex skips these hooks until you trust them: start Codex and type /hooks.", true),
    };
    Some(Skip { explanation: explanation.into(), is_undecided })
}

fn unaided(view: ProjectView, environment: &Environment) -> Unaided {
    let settings = Settings::read(view.disk, &view.project.start, environment, Trust::Assumed);
    Unaided {
        at_start: AtStart::FirstOf(settings.chain(view.disk, &view.project.start)),
        on_read: OwnKinds::NONE,
    }
}
