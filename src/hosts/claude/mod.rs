//! Claude Code.

mod log;
mod moves;
mod own_files;
mod protocol;
mod reads;
mod refusals;
mod running;
mod settings;
mod shell_setup;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::install::{
    Attach, BlockedBy, ByteOrderMark, Comments, HookGroup, Hooks, Layout, Lookup, OnWindows, Plugin, Reach,
    Scope,
};
use super::protocol::command_hook;
use super::settings_files::locate;
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Editor, Integration, Oldest};
use crate::base::{Disk, Environment};
use crate::context::ProjectView;
use refusals::Refusals;
use settings::{Settings, Source};

pub(super) static HOST: Integration = Integration {
    name: "claude",
    title: "Claude Code",
    aliases: &["claude-code"],
    oldest: Oldest {
        version: semver::Version::new(2, 1, 110),
        reason: "loses a hook's text when the command fails. Before 2.1.101 it also drops a whole settings \
            file, deny rules included, for one hook event that it does not know",
        command: &["claude", "--version"],
    },
    decode: |payload, environment| Ok(protocol::message(serde_json::from_str(payload)?, environment)),
    lends_hooks_to: &[Editor::Cursor, Editor::VsCode],
    claims: |_, _| false,
    attach: Attach::Hooks(hooks),
    next_step: "It takes effect when Claude Code next starts.",
    plugin: Some(Plugin {
        name: "whither",
        manifest: ".claude-plugin/plugin.json",
        own_hooks: None,
        is_in_marketplace: true,
        is_installed: |project, environment| {
            let is_on = |settings: Settings| {
                let found = settings.find(&format!("/enabledPlugins/{}", Plugin::ID), |_| true);
                found.is_some_and(|(_, value)| *value == true)
            };
            read_settings(project, environment).is_some_and(|(_, settings)| is_on(settings))
        },
    }),
    trial_payloads: |dir, command| vec![command_hook::trial_payload("Bash", dir, command)],
    obstacle,
    reach: Reach::of(Lookup::StartDir),
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("Bash", Tool::Shell),
        ("PowerShell", Tool::PowerShell),
        ("Read", Tool::Read("file_path")),
        ("Edit", Tool::Write("file_path")),
        ("MultiEdit", Tool::Write("file_path")),
        ("Write", Tool::Write("file_path")),
        ("NotebookEdit", Tool::Write("notebook_path")),
        ("Grep", Tool::Search("path")),
        ("Glob", Tool::Glob("path")),
    ],
    path_prefixes: &[],
};

/// A teammate's version may be older than 2.1.101, and then drops a whole settings file for one event that
/// it does not know. Claude Code has known these three events since 1.0.62.
const FIRST_EVENTS: [&str; 3] = ["SessionStart", "PreToolUse", "PostToolUse"];

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    environment.dir_or_default("CLAUDE_CONFIG_DIR", ".claude")
}

fn read_settings(project: &Path, environment: &Environment) -> Option<(Disk, Settings)> {
    let (disk, project) = locate(project)?;
    let settings = Settings::read(&disk, &project, environment);
    Some((disk, settings))
}

fn hooks(scope: Scope, project: &Path, environment: &Environment) -> Result<Hooks> {
    let file = match scope {
        Scope::User => {
            user_dir(environment).context("the home directory is unknown; set HOME")?.join("settings.json")
        }
        Scope::Project => project.join(".claude/settings.json"),
        Scope::Local => project.join(".claude/settings.local.json"),
    };
    let always = ["SessionStart", "SubagentStart", "PostCompact", "InstructionsLoaded"];
    // Only one of the last two fires, so a call starts two processes.
    let for_tools = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];
    let groups = always.map(|event| HookGroup::new(event, None)).into_iter();
    let groups = groups.chain(for_tools.map(|event| HookGroup::new(event, Some(TOOLS.matcher()))));
    let groups =
        groups.filter(|group| scope != Scope::Project || FIRST_EVENTS.contains(&group.event)).collect();
    Ok(Hooks {
        file,
        groups,
        layout: Layout::Groups,
        comments: Comments::Refused,
        byte_order_mark: ByteOrderMark::Harmless,
        blocked_by: BlockedBy::ExitStatus,
        on_windows: OnWindows::GitBash,
        show: command_hook::show,
    })
}

fn obstacle(project: &Path, environment: &Environment) -> Option<String> {
    let (disk, settings) = read_settings(project, environment)?;
    let set = |key: &str, lowest: Source| {
        let (layer, _) = settings
            .find(&format!("/{key}"), |source| source >= lowest)
            .filter(|(_, value)| **value == true)?;
        Some(format!("`{key}` is set in {}", disk.dialect.export(layer.file.as_ref()?)))
    };
    set("disableAllHooks", Source::User).or_else(|| set("allowManagedHooksOnly", Source::Managed))
}

fn unaided(view: ProjectView, environment: &Environment) -> Unaided {
    let settings = Settings::read(view.disk, &view.project.start, environment);
    let refusals = Refusals::new(&settings, &[], view.disk, environment);
    let kinds = own_files::kinds(own_files::fallback(view, &refusals, environment));
    Unaided { at_start: AtStart::Kinds(kinds), on_read: kinds }
}
