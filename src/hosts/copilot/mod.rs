//! GitHub Copilot CLI. It also runs the hooks that a project has for Claude Code.

mod log;
mod protocol;
mod transcript;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::install::{
    Attach, BlockedBy, ByteOrderMark, Comments, HookGroup, Hooks, Installation, Layout, Lookup, OnWindows,
    Plugin, Reach, Scope, Skip, Start,
};
use super::json::Json;
use super::settings_files::{SettingsFiles, nearest_entry};
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Editor, Integration, Oldest};
use crate::base::Environment;
use crate::config::RuleFormat;
use crate::context::{OwnKinds, ProjectView};

pub(super) static HOST: Integration = Integration {
    name: "copilot",
    title: "Copilot CLI",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(1, 0, 89),
        reason: "may give hooks a call's arguments in another form, so that no instruction file arrives",
        command: &["copilot", "--version"],
    },
    decode: |payload, environment| Ok(protocol::message(serde_json::from_str(payload)?, environment)),
    lends_hooks_to: &[Editor::VsCode],
    claims,
    attach: Attach::Hooks(hooks),
    next_step: "It takes effect when Copilot CLI next starts.",
    plugin: Some(Plugin {
        name: "whither",
        manifest: ".github/plugin/plugin.json",
        own_hooks: Some("hooks/copilot.json"),
        is_in_marketplace: true,
        is_installed: |project, environment| {
            let pointer = format!("/enabledPlugins/{}", Plugin::ID);
            read_settings(project, environment).get(&pointer).is_some_and(|value| *value == true)
        },
    }),
    trial_payloads: |dir, command| {
        vec![json!({"sessionId": "trial", "cwd": dir, "toolName": "bash", "toolArgs": {"command": command}})]
    },
    obstacle: |project, environment| {
        read_settings(project, environment).describe_if("/disableAllHooks", true)
    },
    reach: Reach { lookup: Lookup::Checkout, skips, consent: Some("trusts the folder") },
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("bash", Tool::Shell),
        ("powershell", Tool::PowerShell),
        ("view", Tool::Read("path")),
        ("create", Tool::Write("path")),
        ("edit", Tool::Write("path")),
        ("str_replace_editor", Tool::Editor),
        ("apply_patch", Tool::Patch("input")),
        ("grep", Tool::Search("paths")),
        ("rg", Tool::Search("paths")),
        ("glob", Tool::Glob("paths")),
    ],
    path_prefixes: &[],
};

/// What it loads at the start, and when its model views a file.
const OWN_KINDS: OwnKinds = OwnKinds {
    names: &[&[".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"]],
    formats: &[RuleFormat::Copilot, RuleFormat::Claude],
    has_users_folder: false,
    follows_imports: true,
};

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    environment.dir_or_default("COPILOT_HOME", ".copilot")
}

fn read_settings(project: &Path, environment: &Environment) -> SettingsFiles {
    let shared =
        ["settings.json", "settings.local.json"].map(|name| project.join(".github/copilot").join(name));
    SettingsFiles::read(user_dir(environment).map(|dir| dir.join("settings.json")).into_iter().chain(shared))
}

fn hooks(scope: Scope, project: &Path, environment: &Environment) -> Result<Hooks> {
    let dir = scope.shared_dir(&HOST, user_dir(environment), project.join(".github"))?;
    Ok(Hooks {
        file: dir.join("hooks/whither.json"),
        groups: vec![
            HookGroup::new("sessionStart", None),
            HookGroup::new("subagentStart", None),
            HookGroup::new("preToolUse", Some(TOOLS.matcher())),
            HookGroup::new("postToolUse", Some("bash".into())),
        ],
        layout: Layout::Handlers,
        comments: Comments::Refused,
        byte_order_mark: ByteOrderMark::Fatal,
        blocked_by: BlockedBy::StatusOrMessage,
        on_windows: OnWindows::PowerShellFrom("powershell"),
        show: protocol::show,
    })
}

/// A worktree is trusted with its main checkout.
fn skips(start: Start, installation: Installation) -> Option<Skip> {
    if !installation.is_projects() || start.environment.text("COPILOT_ALLOW_ALL") == Some("true") {
        return None;
    }
    let config = SettingsFiles::read(user_dir(start.environment).map(|dir| dir.join("config.json")));
    let folders = || config.all_texts("/trustedFolders").map(|dir| (dir.as_ref(), true));
    let is_trusted =
        nearest_entry(folders(), start.dir).or_else(|| nearest_entry(folders(), &start.main_checkout()));
    let cure =
        "Start Copilot CLI here and trust the folder for future sessions, or run `whither install copilot`.";
    Skip::unless_trusted(&HOST, is_trusted, cure)
}

/// The variable alone is not enough, because another host that is started from Copilot's shell inherits it.
fn claims(payload: Json, environment: &Environment) -> bool {
    environment.text("COPILOT_CLI").is_some()
        && matches!(payload.fields(["timestamp", "transcript_path"]), [time, log] if time.is_present() && !log.is_present())
}

fn unaided(_view: ProjectView, _environment: &Environment) -> Unaided {
    Unaided { at_start: AtStart::Kinds(OWN_KINDS), on_read: OWN_KINDS }
}
