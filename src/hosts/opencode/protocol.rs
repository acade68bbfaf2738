//! What the plugin sends, and what opencode does without telling it.

use serde::Deserialize;

use super::{BEFORE_SHOWN_FILE, Generation, Opencode};
use crate::api::{Shell, ShellModel};
use crate::base::{Dialect, Disk, Environment, ShellPath};
use crate::context::{HostSettings, OwnKinds, Project, ProjectView};
use crate::hosts::protocol::adapter::{Payload, Traits};
use crate::hosts::{Host, Message};
use crate::session::{Action, EventKind, Fallback, HostFacts, MAX_FILES, OwnLoads, Profile, UnknownDir};

/// What the plugin adds to an adapter's payload.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Additions {
    generation: Generation,
    tool: String,
    /// The agent's permissions for the tool `read`. The last that matches decides.
    reads: Vec<Permission>,
}

#[derive(Deserialize)]
struct Permission {
    pattern: String,
    /// `allow`, `ask` or `deny`.
    effect: String,
}

struct Facts<'a> {
    environment: &'a Environment,
    additions: Additions,
    /// The path that the call reads.
    read: Option<String>,
}

pub(super) fn message<'a>(text: &str, environment: &'a Environment) -> serde_json::Result<Message<'a>> {
    let (payload, additions): (Payload, Additions) =
        (serde_json::from_str(text)?, serde_json::from_str(text)?);
    let traits = Traits {
        name: Opencode.name(),
        tools: additions.generation.tools(),
        // Its permissions read the command, so that is not probed.
        profile: Profile { unknown_dir: UnknownDir::Asked, output_bytes: 40_000, ..Profile::default() },
        shell_model: ShellModel::Fresh,
        shell: usual_shell(&payload.dir, environment),
    };
    let Message { mut event, profile, encode, .. } = payload.into_message(traits, environment);
    let lines = event.history.iter().flatten().flat_map(|text| text.lines());
    event.loaded = lines
        .filter_map(|line| line.strip_prefix(BEFORE_SHOWN_FILE))
        .take(MAX_FILES)
        .map(String::from)
        .collect();
    event.loaded.retain(|path| path.len() <= crate::base::limits::PATH_BYTES);
    let read = match &event.kind {
        EventKind::Before { action: Action::Files(files), .. } if additions.tool == "read" => {
            files.first().map(|file| file.path.clone())
        }
        _ => None,
    };
    Ok(Message { event, profile, facts: Box::new(Facts { environment, additions, read }), encode })
}

/// It runs the user's shell, unless that is one such as fish.
fn usual_shell(dir: &str, environment: &Environment) -> Shell {
    match environment.text("SHELL").map(Shell::of_program) {
        Some(shell) if shell != Shell::Other => shell,
        _ if Dialect::of(dir).is_windows() => Shell::Powershell,
        _ if cfg!(target_os = "macos") => Shell::Zsh,
        _ => Shell::Bash,
    }
}

impl Permission {
    /// Only `*` and `?` are special, and both match a slash.
    fn matches(&self, path: &str, project: &Project) -> bool {
        let is_from_home = self.pattern.starts_with("~/");
        let written = if is_from_home {
            project.locate(&self.pattern).as_str().into()
        } else {
            self.pattern.replace('\\', "/")
        };
        let mut letters: Vec<_> = written.chars().collect();
        letters.dedup_by(|later, earlier| *later == '*' && *earlier == '*');
        let pattern = String::from_iter(letters).replace('[', "[[]");
        glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(path))
    }
}

impl Facts<'_> {
    fn is_set(&self, variable: &str) -> bool {
        self.environment
            .text(variable)
            .is_some_and(|value| !["0", "false"].contains(&value.to_lowercase().as_str()))
    }

    /// A rule to ask counts as one to deny, because nobody is asked about a plugin's text.
    fn may_read(&self, project: &Project, file: &ShellPath) -> bool {
        let spellings = [project.root.spelled.way_to(file), project.start.way_to(file), file.as_str().into()];
        let matches = |rule: &&Permission| spellings.iter().any(|path| rule.matches(path, project));
        self.additions.reads.iter().rfind(matches).is_none_or(|rule| rule.effect == "allow")
    }
}

impl HostSettings for Facts<'_> {
    fn withholds(&self, project: &Project, _disk: &Disk, file: &ShellPath) -> bool {
        let is_borrowed = file.file_name() == "CLAUDE.md" || file.as_str().contains("/.claude/");
        ["OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE"]
            .iter()
            .any(|name| self.is_set(name))
            || (is_borrowed
                && ["OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"]
                    .iter()
                    .any(|name| self.is_set(name)))
            || !self.may_read(project, file)
    }
}

impl HostFacts for Facts<'_> {
    fn name(&self) -> Option<&'static str> {
        Some(Opencode.name())
    }

    fn loads_for_call(&self, view: ProjectView, fallback: Fallback) -> Option<OwnLoads> {
        let path = view.project.locate(self.read.as_ref()?);
        let is_read = view.disk.is_file(&path)
            || (self.additions.generation == Generation::V2 && view.disk.is_dir(&path));
        (is_read && path.is_in(&view.project.start))
            .then(|| OwnLoads::For(vec![path], self.own_kinds(fallback)))
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        self.additions.generation.own_kinds()
    }
}
