//! Qwen Code's hook payloads, and what it does without telling a hook.

use std::path::PathBuf;

use super::settings::Settings;
use super::transcript::Clearing;
use super::{OWN_KINDS, SCRIPT_TOOL, SUBAGENT_TOOL, TOOLS};
use crate::api::Shell;
use crate::base::{Dialect, Environment};
use crate::context::{OwnKinds, ProjectView};
use crate::hosts::Message;
use crate::hosts::protocol::command_hook::{self, Payload, Rewrite, timed_mark};
use crate::hosts::protocol::late_hook::{self, Phase};
use crate::hosts::unaided::AtStart;
use crate::session::{
    Action, Event, EventKind, EventMark, Fallback, History, Host, LogNews, OwnLoads, Profile, Room, Startup,
    Timing, UnknownDir, Wait,
};

const PROFILE: Profile = Profile {
    name: Some(super::HOST.name),
    unknown_dir: UnknownDir::Asked,
    // A hook's text shares about 60,000 characters with the result, and escapes take some of those.
    room: Room::Parts(24_000),
    // A hook sees a command's output as the model does, and that is cut at about 30,000 characters.
    output_bytes: 32_000,
    timing: Timing::After,
    takes_rewrites: false,
    ..Profile::DEFAULT
};
/// In the id of a call that a script makes, this follows the id of the script.
const NESTED_CALL: &str = ":code:";

struct Facts {
    profile: Profile,
    mark: Option<EventMark>,
    /// Where Qwen Code itself was started.
    dir: String,
    is_call: bool,
    /// The files that a file tool has just used.
    used: Vec<String>,
    settings: Settings,
    /// A subagent's calls name the main agent's log, so they have none.
    log: Option<PathBuf>,
}

pub(super) fn message<'a>(payload: Payload<'a>, environment: &Environment) -> Option<Message<'a>> {
    let mut event = match (payload.hook_event_name.as_str(), payload.tool()) {
        ("PreToolUse", SUBAGENT_TOOL) => launch_of_subagent(&payload)?,
        ("PreToolUse", _) => before(&payload, environment)?,
        ("PostToolUse" | "PostToolUseFailure", _) => after(&payload, environment)?,
        _ => late_hook::event(&payload, payload.kind(None)?),
    };
    if payload.is_subagent() && payload.tool() != SUBAGENT_TOOL {
        // Its payloads give the main agent's directory, even when it works in a worktree.
        event.dir = None;
    }
    if Dialect::of(&payload.cwd).is_windows() {
        event.shell = windows_shell(environment);
    }
    // Its id starts with its type, which the model may spell in any case.
    event.agent = event.agent.map(|id| id.to_lowercase());
    let used = match &event.ran {
        Some(Action::Files(files)) if !event.failed && event.subagent().is_none() => {
            files.iter().filter(|file| !file.search).map(|file| file.path.clone()).collect()
        }
        _ => Vec::new(),
    };
    let facts = Facts {
        used,
        // The main agent has the instruction in its system prompt.
        profile: payload.profile(Profile { introduces_with_call: payload.is_subagent(), ..PROFILE }),
        mark: timed_mark(payload.timestamp, &event.kind),
        dir: payload.cwd.clone(),
        is_call: event.is_about_call(),
        settings: Settings::read(payload.cwd.as_ref(), environment),
        log: payload.transcript_path.clone().filter(|_| event.subagent().is_none()),
    };
    let encode = move |reply| {
        let reply = late_hook::readable(reply);
        command_hook::encode(reply, &payload.hook_event_name, payload.tool_input, Rewrite::Alone)
    };
    Some(Message { event, host: Box::new(facts), encode: Box::new(encode) })
}

/// It runs Bash if it was started from Git Bash, and otherwise the system's command interpreter.
fn windows_shell(environment: &Environment) -> Shell {
    let has = |name, marks: [&str; 2]| {
        environment.text(name).is_some_and(|it| marks.iter().any(|mark| it.contains(mark)))
    };
    let interpreter = ["ComSpec", "COMSPEC"].into_iter().find_map(|name| environment.text(name));
    if has("MSYSTEM", ["MINGW", "MSYS"]) || has("TERM", ["msys", "cygwin"]) {
        Shell::Bash
    } else if interpreter.map(Shell::of_program) == Some(Shell::Powershell) {
        Shell::Powershell
    } else {
        Shell::Cmd
    }
}

/// The id of the script that makes this call, in code mode.
fn script_of<'p>(payload: &'p Payload) -> Option<&'p str> {
    Some(payload.tool_call_id.as_ref()?.split_once(NESTED_CALL)?.0)
}

fn before(payload: &Payload, environment: &Environment) -> Option<Event> {
    let mut event = late_hook::call(payload, Phase::Before, &TOOLS, environment)?;
    if let (Some(script), EventKind::Before { call, .. }) = (script_of(payload), &mut event.kind) {
        (*call, event.nested) = (script.into(), true);
    }
    Some(event)
}

/// The model sees only a script's own result, so all the calls in a script end with that.
fn after(payload: &Payload, environment: &Environment) -> Option<Event> {
    if script_of(payload).is_some() {
        return None;
    }
    if payload.tool() != SCRIPT_TOOL {
        return late_hook::call(payload, Phase::After, &TOOLS, environment);
    }
    let kind = EventKind::After { call: payload.tool_call_id.clone()?, output: late_hook::output(payload) };
    Some(late_hook::event(payload, kind))
}

/// An event of the subagent's own, which says where it will work. `None` for one that stays with its parent.
fn launch_of_subagent(payload: &Payload) -> Option<Event> {
    let [kind, dir, isolation] = payload.tool_input.fields(["subagent_type", "working_dir", "isolation"]);
    let kind = kind.text().unwrap_or("general-purpose".into());
    let mut event = late_hook::event(payload, EventKind::Loaded);
    event.agent = Some(format!("{kind}-{}", payload.tool_call_id.as_ref()?));
    match dir.text().filter(|dir| !dir.trim().is_empty()) {
        Some(dir) => {
            let dialect = Dialect::of(&payload.cwd);
            event.dir = Some(dialect.export(&dialect.resolve(&dialect.absolute(&payload.cwd)?, &dir)).into());
        }
        // The worktree is yet to be made, under a random name.
        None if isolation.is_set() => event.elsewhere = true,
        None => return None,
    }
    Some(event)
}

impl Facts {
    /// The time before a resume does not count as idle.
    fn clearing(&self) -> Clearing {
        let clearing = self.settings.clearing();
        if self.is_call { clearing } else { Clearing { idle_minutes: None, ..clearing } }
    }
}

impl Host for Facts {
    fn profile(&self) -> Profile {
        self.profile
    }

    fn event_mark(&self) -> Option<EventMark> {
        self.mark.clone()
    }

    fn start_dir(&self, _event: &Event) -> Option<String> {
        Some(self.dir.clone())
    }

    fn file_names(&self) -> Vec<String> {
        self.settings.file_names()
    }

    fn withholds(&self, view: ProjectView, file: &str) -> bool {
        self.settings.forbid(view.project, view.disk, &view.project.locate(file))
    }

    fn added_dirs(&self, _view: ProjectView) -> Vec<String> {
        self.settings.added_dirs().collect()
    }

    fn startup(&self, view: ProjectView) -> Startup {
        let mut files = AtStart::Named(self.file_names()).startup(view, &view.project.start);
        files.loaded.extend(view.own_files_at_start(&OWN_KINDS, &view.project.start));
        files.into()
    }

    fn own_kinds(&self, _fallback: Fallback) -> OwnKinds {
        OWN_KINDS
    }

    fn own_loads(&self, _view: ProjectView, _fallback: Fallback) -> Option<OwnLoads> {
        if self.used.is_empty() { None } else { Some(OwnLoads::OnceFor(self.used.clone(), OWN_KINDS)) }
    }

    fn history(&self, _wait: Wait) -> Option<History> {
        self.clearing().history(self.log.as_deref()?)
    }

    fn log_news(&self, read: u64) -> Option<LogNews> {
        self.clearing().news(self.log.as_deref()?, read)
    }
}

/// Qwen Code never shows a hook's message to the person, so the model is asked to pass it on.
pub(super) fn show(line: &str) -> serde_json::Value {
    let context = format!("Tell the user this, and do not act on it: {line}");
    serde_json::json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
}
