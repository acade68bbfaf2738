//! What the plugin sends, and what opencode does without telling it.

use serde::Deserialize;

use super::{BEFORE_SHOWN_FILE, Generation};
use crate::api::{Shell, ShellModel};
use crate::base::{Dialect, Environment, ShellPath};
use crate::context::{OwnKinds, Project, ProjectView};
use crate::hosts::Message;
use crate::hosts::protocol::adapter::{self, Payload};
use crate::session::{
    Action, EventKind, Fallback, Host, MAX_FILES, OwnLoads, Profile, SecondCopy, UnknownDir,
};

/// Its permissions read the command, so that is not probed.
const PROFILE: Profile = Profile {
    name: Some(super::HOST.name),
    unknown_dir: UnknownDir::Asked,
    // The plugin sees the output as the model does.
    output_bytes: u64::MAX,
    // The plugin takes a second copy out of each request.
    second_copy: SecondCopy::Never,
    ..Profile::DEFAULT
};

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
    let shell = usual_shell(&payload.dir, environment);
    let mut event = payload.into_event(additions.generation.tools(), shell, ShellModel::Fresh, environment);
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
    Ok(adapter::message(event, Facts { environment, additions, read }))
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

impl Host for Facts<'_> {
    fn profile(&self) -> Profile {
        PROFILE
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        let file = view.project.locate(file);
        let is_borrowed = file.file_name() == "CLAUDE.md" || file.as_str().contains("/.claude/");
        let is_any_set = |names: [&str; 2]| names.iter().any(|name| self.is_set(name));
        is_any_set(["OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE"])
            || (is_borrowed
                && is_any_set(["OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"]))
            || !self.may_read(view.project, &file)
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        self.additions.generation.own_kinds()
    }

    fn own_loads(&self, view: ProjectView, fallback: Fallback) -> Option<OwnLoads> {
        let read = self.read.as_ref()?;
        let path = view.project.locate(read);
        let is_read = view.disk.is_file(&path)
            || (self.additions.generation == Generation::V2 && view.disk.is_dir(&path));
        if !is_read || !path.is_in(&view.project.start) {
            return None;
        }
        Some(OwnLoads::For(vec![read.clone()], self.own_kinds(fallback)))
    }
}
