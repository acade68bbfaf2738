//! Qwen Code.

mod log;
mod protocol;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::install::{
    Attach, BlockedBy, ByteOrderMark, Comments, HookGroup, Hooks, Installation, Layout, Lookup, OnWindows,
    Plugin, Reach, Scope, Skip, Start,
};
use super::protocol::late_hook;
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Integration, Oldest};
use crate::base::Environment;
use crate::config::RuleFormat;
use crate::context::{OwnKinds, ProjectView};
use settings::Settings;

pub(super) static HOST: Integration = Integration {
    name: "qwen",
    title: "Qwen Code",
    aliases: &["qwen-code"],
    oldest: Oldest {
        version: semver::Version::new(0, 24, 0),
        reason: "may not mark a subagent's calls, so that the subagent misses its instruction files",
        command: &["qwen", "--version"],
    },
    decode: |payload, environment| Ok(protocol::message(serde_json::from_str(payload)?, environment)),
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Hooks(hooks),
    next_step: "It takes effect when Qwen Code next starts.",
    plugin: Some(Plugin {
        name: PLUGIN,
        manifest: ".claude-plugin/plugin.json",
        own_hooks: Some("hooks/qwen.json"),
        is_in_marketplace: true,
        is_installed: |_, environment| {
            user_dir(environment).is_some_and(|dir| dir.join("extensions").join(PLUGIN).exists())
        },
    }),
    trial_payloads: |dir, command| {
        late_hook::trial_payloads(["PreToolUse", "PostToolUse"], "run_shell_command", dir, command)
    },
    obstacle: |project, environment| Settings::read(project, environment).obstacle(),
    reach: Reach {
        lookup: Lookup::StartDir,
        skips,
        consent: Some("who has turned folder trust on trusts the folder"),
    },
    unaided,
    log_format: &log::Format,
};

static TOOLS: Tools = Tools {
    by_name: &[
        ("run_shell_command", Tool::ShellIn("directory")),
        ("monitor", Tool::ShellIn("directory")),
        ("read_file", Tool::Read("file_path")),
        ("write_file", Tool::Write("file_path")),
        ("edit", Tool::Write("file_path")),
        ("notebook_edit", Tool::Write("notebook_path")),
        ("list_directory", Tool::Search("path")),
        ("grep_search", Tool::Search("path")),
        ("glob", Tool::Glob("path")),
    ],
    path_prefixes: &[],
};

/// What it loads when one of its file tools meets a path.
const OWN_KINDS: OwnKinds =
    OwnKinds { formats: &[RuleFormat::Qwen], has_users_folder: true, ..OwnKinds::NONE };

/// The tool that starts a subagent.
const SUBAGENT_TOOL: &str = "agent";
/// The tool that runs a script in code mode.
const SCRIPT_TOOL: &str = "exec";

/// From a marketplace it reads another host's manifest, so it needs a plugin to itself.
const PLUGIN: &str = "whither-qwen";

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    environment.dir_or_default("QWEN_HOME", ".qwen")
}

fn hooks(scope: Scope, project: &Path, environment: &Environment) -> Result<Hooks> {
    let file = scope.shared_dir(&HOST, user_dir(environment), project.join(".qwen"))?.join("settings.json");
    let always = ["SessionStart", "PostCompact"].map(|event| HookGroup::named(event, None));
    // Only one of the last two fires.
    let for_tools =
        [("PreToolUse", SUBAGENT_TOOL), ("PostToolUse", SCRIPT_TOOL), ("PostToolUseFailure", SCRIPT_TOOL)];
    let for_tools = for_tools
        .map(|(event, tool)| HookGroup::named(event, Some(format!("^({}|{tool})$", TOOLS.matcher()))));
    Ok(Hooks {
        file,
        groups: always.into_iter().chain(for_tools).collect(),
        layout: Layout::Groups,
        comments: Comments::Allowed,
        byte_order_mark: ByteOrderMark::Fatal,
        blocked_by: BlockedBy::StatusOrMessage,
        on_windows: OnWindows::NamedShell,
        show: protocol::show,
    })
}

fn skips(start: Start, installation: Installation) -> Option<Skip> {
    if !installation.is_projects() {
        return None;
    }
    let cure = "Start Qwen Code here and trust the folder, or run `whither install qwen`.";
    Skip::unless_trusted(&HOST, settings::is_trusted(start.dir, start.environment), cure)
}

fn unaided(view: ProjectView, environment: &Environment) -> Unaided {
    let settings = Settings::read(&view.disk.dialect.native(&view.project.start), environment);
    Unaided { at_start: AtStart::Named(settings.file_names()), on_read: OWN_KINDS }
}
