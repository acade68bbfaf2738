//! Gemini CLI.

mod log;
mod policies;
mod protocol;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::install::{
    Attach, BlockedBy, ByteOrderMark, Comments, HookGroup, Hooks, Installation, Layout, Lookup, OnWindows,
    Plugin, Reach, Scope, Skip, Start,
};
use super::protocol::{command_hook, late_hook};
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Integration, Oldest};
use crate::base::Environment;
use crate::context::ProjectView;
use settings::Settings;

pub(super) static HOST: Integration = Integration {
    name: "gemini",
    title: "Gemini CLI",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(0, 72, 0),
        reason: "may not show in its log what it has cut, or that a subagent is at work",
        command: &["gemini", "--version"],
    },
    decode: |payload, environment| Ok(protocol::message(serde_json::from_str(payload)?, environment)),
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Hooks(hooks),
    next_step: "It takes effect when Gemini CLI next starts, in a folder that you trust.",
    plugin: Some(Plugin {
        name: PLUGIN,
        manifest: "gemini-extension.json",
        own_hooks: None,
        is_in_marketplace: false,
        is_installed: |_, environment| {
            user_dir(environment).is_some_and(|dir| dir.join("extensions").join(PLUGIN).exists())
        },
    }),
    trial_payloads: |dir, command| {
        late_hook::trial_payloads(["BeforeTool", "AfterTool"], "run_shell_command", dir, command)
    },
    obstacle: |project, environment| Settings::read(project, environment).obstacle(),
    reach: Reach { lookup: Lookup::StartDir, skips, consent: Some("trusts the folder") },
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("run_shell_command", Tool::ShellIn("dir_path")),
        ("read_file", Tool::Read("file_path")),
        ("write_file", Tool::Write("file_path")),
        ("replace", Tool::Write("file_path")),
        ("list_directory", Tool::Search("dir_path")),
        ("grep_search", Tool::Search("dir_path")),
        ("glob", Tool::Glob("dir_path")),
    ],
    path_prefixes: &[],
};

/// The plugin cannot lie at the top of the repository, where it would hide the marketplace from another host.
const PLUGIN: &str = "whither-gemini";

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    Some(environment.dir_or_default("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

/// The path of each instruction file that it shows in this text.
fn shown_files(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("--- Context from: ")?.strip_suffix(" ---"))
}

fn hooks(scope: Scope, project: &Path, environment: &Environment) -> Result<Hooks> {
    let file = scope.shared_dir(&HOST, user_dir(environment), project.join(".gemini"))?.join("settings.json");
    let matcher = format!("^({})$", TOOLS.matcher());
    Ok(Hooks {
        file,
        groups: vec![
            HookGroup::named("SessionStart", None),
            HookGroup::named("BeforeTool", Some(matcher.clone())),
            HookGroup::named("AfterTool", Some(matcher)),
        ],
        layout: Layout::Groups,
        comments: Comments::Allowed,
        byte_order_mark: ByteOrderMark::Fatal,
        blocked_by: BlockedBy::StatusOrMessage,
        on_windows: OnWindows::PowerShell,
        show: command_hook::show,
    })
}

/// In a folder that it does not trust it skips the user's hooks too, but not an extension's.
fn skips(start: Start, installation: Installation) -> Option<Skip> {
    if matches!(installation, Installation::Plugin) {
        return None;
    }
    let cure = "Start Gemini CLI here and trust the folder, or type /permissions there.";
    Skip::unless_trusted(&HOST, settings::is_trusted(start.dir, start.environment), cure)
}

fn unaided(view: ProjectView, environment: &Environment) -> Unaided {
    let settings = Settings::read(&view.disk.dialect.native(&view.project.start), environment);
    Unaided { at_start: AtStart::Named(settings.file_names()), on_read: settings.own_kinds() }
}
