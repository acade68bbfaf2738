//! What our own adapters send. It is a session's event, except that a call is given as the host's `tool` and
//! `input`, and that `history` and `output` are the host's own JSON, of which every string counts.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Shell, ShellModel};
use crate::base::Environment;
use crate::context::HostSettings;
use crate::hosts::Message;
use crate::hosts::json::Json;
use crate::hosts::tools::Tools;
use crate::session::{Event, EventKind, HostFacts, MAX_FILES, Profile};

#[derive(Deserialize)]
pub(in crate::hosts) struct Payload<'a> {
    event: Kind,
    conversation: String,
    pub dir: String,
    cwd: Option<String>,
    shell: Option<String>,
    prefix: Option<String>,
    #[serde(default)]
    elsewhere: bool,
    #[serde(default)]
    no_instructions: bool,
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
    Before,
    After,
    List,
}

/// What is the same in every payload of one adapter.
pub(in crate::hosts) struct Traits {
    pub name: &'static str,
    pub tools: &'static Tools,
    pub profile: Profile,
    pub shell_model: ShellModel,
    /// The shell where a payload names none.
    pub shell: Shell,
}

/// An adapter says in its payload what is withheld.
impl HostSettings for Traits {}

impl HostFacts for Traits {
    fn name(&self) -> Option<&'static str> {
        Some(self.name)
    }
}

impl Payload<'_> {
    pub fn into_message(self, traits: Traits, environment: &Environment) -> Message<'static> {
        let call = self.call;
        // A terminal's description is built when the terminal is made.
        let new_shell = matches!(self.event, Kind::Start | Kind::Prompt) || self.input.get("reset").is_set();
        let kind = match self.event {
            Kind::Start => EventKind::Start,
            Kind::Prompt => EventKind::Prompt,
            Kind::Before => match traits.tools.action(&self.tool, self.input, environment.home()) {
                Some(action) => EventKind::Before { call, action },
                None => EventKind::Loaded,
            },
            Kind::After => EventKind::After { call, output: self.output.all_text() },
            Kind::List => EventKind::List,
        };
        let event = Event {
            cwd: traits.tools.cwd(&self.tool, self.input, &self.dir).or(self.cwd),
            shell: self
                .shell
                .filter(|path| !path.is_empty())
                .map_or(traits.shell, |path| Shell::of_program(&path)),
            shell_model: Some(traits.shell_model),
            prefix: self.prefix,
            elsewhere: self.elsewhere,
            new_shell,
            no_instructions: self.no_instructions,
            loaded: self.loaded.strings().take(MAX_FILES).collect(),
            history: self.history.is_present().then(|| self.history.strings().collect()),
            ..Event::new(self.conversation, self.dir, kind)
        };
        let encode = Box::new(|reply| format!("{}\n", json!(reply)));
        Message { event, profile: traits.profile, facts: Box::new(traits), encode }
    }
}

pub(in crate::hosts) fn trial_payload(tool: &str, dir: &Path, command: &str) -> Value {
    json!({"event": "before", "conversation": "trial", "dir": dir, "tool": tool, "input": {"command": command}})
}
