//! What our own adapters send. It is a session's event, except that a call is given as the host's `tool` and
//! `input`, and that `history` and `output` are the host's own JSON, of which every string counts.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::hosts::Message;
use crate::hosts::json::Json;
use crate::hosts::tools::Tools;
use crate::session::{Event, EventKind, Host, MAX_FILES};

#[derive(Deserialize)]
pub(in crate::hosts) struct Payload<'a> {
    event: Kind,
    conversation: String,
    agent: Option<String>,
    pub dir: String,
    cwd: Option<String>,
    shell: Option<String>,
    prefix: Option<String>,
    #[serde(default)]
    elsewhere: bool,
    #[serde(default)]
    no_instructions: bool,
    #[serde(default)]
    nested: bool,
    #[serde(default)]
    failed: bool,
    #[serde(default)]
    call: String,
    #[serde(default)]
    tool: String,
    #[serde(default, borrow)]
    input: Json<'a>,
    #[serde(default, borrow)]
    output: Json<'a>,
    #[serde(default, borrow)]
    loaded: Json<'a>,
    #[serde(default, borrow)]
    history: Json<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Start,
    Prompt,
    Restored,
    Before,
    After,
    List,
}

impl Payload<'_> {
    /// `usual_shell` is for a payload that names none.
    pub fn into_event(
        self,
        tools: &Tools,
        usual_shell: Shell,
        model: ShellModel,
        environment: &Environment,
    ) -> Event {
        let call = self.call;
        let named_shell = self.shell.filter(|path| !path.is_empty()).map(|path| Shell::of_program(&path));
        // A terminal's description is built when the terminal is made.
        let new_shell = matches!(self.event, Kind::Start | Kind::Prompt) || self.input.get("reset").is_set();
        let kind = match self.event {
            Kind::Start => EventKind::Start,
            Kind::Prompt => EventKind::Prompt,
            Kind::Restored => EventKind::Restored,
            Kind::Before => match tools.action(&self.tool, self.input, environment.home()) {
                Some(action) => EventKind::Before { call, action },
                None => EventKind::Loaded,
            },
            Kind::After => EventKind::After { call, output: self.output.all_text() },
            Kind::List => EventKind::List,
        };
        Event {
            agent: self.agent,
            cwd: tools.cwd(&self.tool, self.input, &self.dir).or(self.cwd),
            shell: tools.own_shell(&self.tool).or(named_shell).unwrap_or(usual_shell),
            shell_model: Some(model),
            prefix: self.prefix,
            elsewhere: self.elsewhere,
            new_shell,
            nested: self.nested,
            failed: self.failed,
            no_instructions: self.no_instructions,
            loaded: self.loaded.strings().take(MAX_FILES).collect(),
            history: if self.history.is_present() { Some(self.history.strings().collect()) } else { None },
            ..Event::new(self.conversation, self.dir, kind)
        }
    }
}

pub(in crate::hosts) fn message<'a>(event: Event, host: impl Host + 'a) -> Message<'a> {
    Message { event, host: Box::new(host), encode: Box::new(|reply| format!("{}\n", json!(reply))) }
}

pub(in crate::hosts) fn trial_payload(tool: &str, dir: &Path, command: &str) -> Value {
    json!({"event": "before", "conversation": "trial", "dir": dir, "tool": tool, "input": {"command": command}})
}
