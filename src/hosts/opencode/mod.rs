//! opencode, versions 1 and 2. Its adapter is the plugin `plugin.ts`.

mod log;
mod protocol;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::install::{
    Adapter, Attach, CLIENT, CLIENT_IN_CHECKOUT, Installation, Lookup, PROTOCOL, Reach, Scope, Skip, Start,
};
use super::protocol::adapter;
use super::tools::{Tool, Tools};
use super::unaided::{AtStart, Unaided};
use super::{Integration, Oldest};
use crate::base::Environment;
use crate::context::{OwnKinds, ProjectView};

pub(super) static HOST: Integration = Integration {
    name: "opencode",
    title: "opencode",
    aliases: &[],
    oldest: Oldest {
        version: semver::Version::new(1, 14, 34),
        reason: "may not load the plugin",
        command: &["opencode", "--version"],
    },
    decode: |payload, environment| protocol::message(payload, environment).map(Some),
    lends_hooks_to: &[],
    claims: |_, _| false,
    attach: Attach::Adapter(adapter),
    next_step: "It takes effect when opencode next starts.",
    plugin: None,
    trial_payloads: |dir, command| vec![adapter::trial_payload("bash", dir, command)],
    obstacle: |_, _| None,
    reach: Reach { skips, ..Reach::of(Lookup::Checkout) },
    unaided,
    log_format: &log::Format,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Generation {
    #[default]
    V1,
    V2,
}

static V1_TOOLS: Tools = Tools {
    by_name: &[
        ("bash", Tool::ShellIn("workdir")),
        ("read", Tool::Read("filePath")),
        ("write", Tool::Write("filePath")),
        ("edit", Tool::Write("filePath")),
        ("apply_patch", Tool::Patch("patchText")),
        ("grep", Tool::Search("path")),
        ("glob", Tool::Glob("path")),
    ],
    path_prefixes: &[],
};

static V2_TOOLS: Tools = Tools {
    by_name: &[
        ("shell", Tool::ShellIn("workdir")),
        ("read", Tool::Read("path")),
        ("write", Tool::Write("path")),
        ("edit", Tool::Write("path")),
        ("patch", Tool::Patch("patchText")),
        ("grep", Tool::Search("path")),
        ("glob", Tool::Glob("path")),
    ],
    path_prefixes: &[],
};

/// What it puts before the path of an instruction file that it shows.
const BEFORE_SHOWN_FILE: &str = "Instructions from: ";

impl Generation {
    fn tools(self) -> &'static Tools {
        match self {
            Self::V1 => &V1_TOOLS,
            Self::V2 => &V2_TOOLS,
        }
    }

    /// What it loads when its model reads.
    fn own_kinds(self) -> OwnKinds {
        let names: &[&[&str]] = match self {
            Self::V1 => &[&["AGENTS.md"], &["CLAUDE.md"], &["CONTEXT.md"]],
            Self::V2 => &[&["AGENTS.md"]],
        };
        OwnKinds { names, ..OwnKinds::NONE }
    }
}

fn user_dir(environment: &Environment) -> Option<PathBuf> {
    Some(environment.config_dir()?.with_file_name("opencode"))
}

fn adapter(scope: Scope, project: &Path, environment: &Environment) -> Result<Adapter> {
    let dir = scope.shared_dir(&HOST, user_dir(environment), project.join(".opencode"))?;
    // Each file in `plugins` is taken for a plugin, so the others lie beside that directory.
    Ok(Adapter {
        file: dir.join("plugins/whither.ts"),
        source: include_str!("plugin.ts").replace(CLIENT_IN_CHECKOUT, "../whither/"),
        dir: dir.join("whither"),
        companions: &[CLIENT, PROTOCOL],
        listing: None,
    })
}

fn skips(start: Start, installation: Installation) -> Option<Skip> {
    let is_on = |name: &&str| {
        start.environment.text(name).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    };
    let switch =
        ["OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE"].into_iter().find(is_on);
    let switch = switch.filter(|_| installation.is_projects())?;
    let explanation =
        format!("opencode loads none of the project's plugins while {switch} is set. Unset it.");
    Some(Skip { explanation, is_undecided: false })
}

/// As far as both versions agree.
fn unaided(_view: ProjectView, _environment: &Environment) -> Unaided {
    let kinds = Generation::V2.own_kinds();
    Unaided { at_start: AtStart::Kinds(kinds), on_read: kinds }
}
