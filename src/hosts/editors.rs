//! Editors that run the hooks of other hosts. All of this is from their documentation, and is untested.
//!
//! That does not say where their shells are, or what a refusal or a rewrite does. So they get instruction files
//! after a call, and nothing else.

use std::path::PathBuf;

use serde_json::json;

use super::json::Json;
use super::protocol::command_hook::{self, Rewrite, line};
use super::settings_files::{SettingsFiles, is_ignored};
use super::tools::{Tool, Tools};
use super::{HOSTS, Message};
use crate::api::Shell;
use crate::base::{Dialect, Environment};
use crate::config::RuleFormat;
use crate::context::{OwnKinds, ProjectView};
use crate::session::{
    Action, Event, EventKind, Fallback, Host, OwnLoads, Profile, Reply, Room, Startup, Timing,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Editor {
    Cursor,
    VsCode,
}

/// Cursor's file tools load nested files by themselves.
static CURSOR_TOOLS: Tools =
    Tools { by_name: &[("Shell", Tool::ShellIn("working_directory"))], path_prefixes: &[] };

static VS_CODE_TOOLS: Tools = Tools {
    by_name: &[
        ("read_file", Tool::Read("filePath")),
        ("create_file", Tool::Write("filePath")),
        ("replace_string_in_file", Tool::Write("filePath")),
    ],
    path_prefixes: &[],
};
const VS_CODE_RULES: OwnKinds = OwnKinds {
    formats: &[RuleFormat::Copilot, RuleFormat::Claude],
    has_users_folder: true,
    ..OwnKinds::NONE
};
const VS_CODE_USER_DIR: &str = if cfg!(windows) {
    "AppData/Roaming/Code/User"
} else if cfg!(target_os = "macos") {
    "Library/Application Support/Code/User"
} else {
    ".config/Code/User"
};

/// Neither editor documents a limit, so this is the smallest budget of any host.
const PROFILE: Profile = Profile { room: Room::Parts(9_900), timing: Timing::After, ..Profile::DEFAULT };

/// The editor that a payload is from. No host that lends its hooks sends these fields.
pub(super) fn sender(payload: Json) -> Option<Editor> {
    let [version, name, other_name, timestamp] =
        payload.fields(["cursor_version", "hookEventName", "hook_event_name", "timestamp"]);
    if version.is_present() {
        return Some(Editor::Cursor);
    }
    let is_vs_code = name.is_present() || (other_name.is_present() && timestamp.is_present());
    if is_vs_code { Some(Editor::VsCode) } else { None }
}

struct Facts {
    editor: Editor,
    action: Action,
    settings: SettingsFiles,
}

impl Editor {
    pub const ALL: [Self; 2] = [Self::Cursor, Self::VsCode];

    /// Its name on the command line and in ledgers.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
        }
    }

    /// What whither does and does not do there, as lines for a person.
    pub fn support(self) -> [String; 4] {
        let lenders = || HOSTS.iter().filter(|host| host.lends_hooks_to.contains(&self));
        let titles: Vec<_> = lenders().map(|host| host.title).collect();
        let commands: Vec<_> = lenders().map(|host| format!("`whither install {}`", host.name)).collect();
        let (condition, calls) = match self {
            Self::Cursor => (", if its setting for third-party hooks is on", "a shell command"),
            Self::VsCode => ("", "a call of a file tool"),
        };
        [
            format!(
                "{}'s documentation says that it runs the hooks of {}{condition}. To set those up, run {}.",
                self.title(),
                titles.join(" and "),
                commands.join(" or ")
            ),
            format!("  Supported: instruction files, which arrive after {calls}."),
            "  Not supported: findings, refusals, fixes, sending files again after a compaction, and `whither audit`.".into(),
            format!("  None of this has been tested in {} itself.", self.title()),
        ]
    }

    /// A payload that is not as documented is of no interest, and no error.
    pub(super) fn message<'a>(self, payload: Json<'a>, environment: &Environment) -> Option<Message<'a>> {
        let first_text = |keys: &[&str]| {
            keys.iter().find_map(|key| payload.get(key).strings().next().filter(|it| !it.is_empty()))
        };
        if !first_text(&["hook_event_name", "hookEventName"])?.eq_ignore_ascii_case("PostToolUse") {
            return None;
        }
        let (tools, tool, input) = (self.tools(), first_text(&["tool_name"])?, payload.get("tool_input"));
        let action = tools.action(&tool, input, environment.home())?;
        let dir =
            first_text(&["workspace_roots", "cwd"]).filter(|dir| Dialect::of(dir).absolute(dir).is_some())?;
        let kind = EventKind::After {
            call: String::new(),
            output: first_text(&["tool_output", "tool_response"]).unwrap_or_default(),
        };
        let event = Event {
            cwd: tools.cwd(&tool, input, &dir).or_else(|| first_text(&["cwd"])),
            shell: if Dialect::of(&dir).is_windows() { Shell::Powershell } else { Shell::Other },
            ran: Some(action.clone()),
            ..Event::new(first_text(&["conversation_id", "session_id", "sessionId"])?, &dir, kind)
        };
        let users = environment.home().map(|home| home.join(VS_CODE_USER_DIR));
        let dirs =
            users.into_iter().chain([PathBuf::from(dir).join(".vscode")]).filter(|_| self == Self::VsCode);
        let settings = SettingsFiles::read(dirs.map(|dir| dir.join("settings.json")));
        let host = Box::new(Facts { editor: self, action, settings });
        Some(Message { event, host, encode: Box::new(move |reply| self.encode(reply)) })
    }

    fn tools(self) -> &'static Tools {
        match self {
            Self::Cursor => &CURSOR_TOOLS,
            Self::VsCode => &VS_CODE_TOOLS,
        }
    }

    fn encode(self, reply: Reply) -> String {
        match self {
            _ if reply.context.is_empty() => String::new(),
            Self::Cursor => line(&json!({"additional_context": reply.context})),
            Self::VsCode => command_hook::encode(reply, "PostToolUse", Json::default(), Rewrite::Alone),
        }
    }
}

impl Host for Facts {
    fn profile(&self) -> Profile {
        Profile { name: Some(self.editor.name()), ..PROFILE }
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        let file = view.project.locate(file);
        let switches: &[&str] = match file.file_name() {
            _ if self.editor == Editor::Cursor => {
                return is_ignored(view.disk, &view.project.start, &[".cursorignore".into()], &file);
            }
            "CLAUDE.md" => &["/chat.useClaudeMdFile"],
            _ => &["/chat.useAgentsMdFile", "/chat.useNestedAgentsMdFiles"],
        };
        switches.iter().any(|switch| self.settings.is_false(switch))
    }

    fn startup(&self, _view: ProjectView) -> Startup {
        Startup::of(["AGENTS.md", "CLAUDE.md"])
    }

    fn own_loads(&self, _view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        let Action::Files(files) = &self.action else { return None };
        Some(OwnLoads::For(files.iter().map(|file| file.path.clone()).collect(), VS_CODE_RULES))
    }
}
