//! The JSON that our own adapters, for Pi and OpenHands, exchange with the hook.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::history::{History, MAX_FILES};
use super::json::{Arguments, strings};
use super::message::{Event, Memory};
use super::profile::shell_at;
use super::{Host, Payload, Reply};
use crate::Shell;
use crate::path::Dialect;

#[derive(Deserialize)]
pub(super) struct Input<'a> {
    event: Kind,
    conversation: String,
    dir: String,
    cwd: Option<String>,
    shell: Option<String>,
    prefix: Option<String>,
    #[serde(default)]
    elsewhere: bool,
    #[serde(default)]
    call: String,
    #[serde(default)]
    tool: String,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    output: Option<&'a RawValue>,
    #[serde(borrow)]
    loaded: Option<&'a RawValue>,
    #[serde(borrow)]
    history: Option<&'a RawValue>,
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

impl Input<'_> {
    pub fn payload(&self, host: Host) -> Payload<'_> {
        let call = &self.call;
        let event = match self.event {
            Kind::Start => Event::Start,
            Kind::Prompt => Event::Prompt,
            Kind::Before => match host.action(&self.tool, &Arguments::of(self.input)) {
                Some(action) => Event::Before { call, action, host_reads: Vec::new() },
                None => Event::Update,
            },
            Kind::After => Event::After { call, output: self.output.map_or("", RawValue::get) },
            Kind::List => Event::List,
        };
        let powershell = host == Host::Openhands && Dialect::of(&self.dir).is_windows();
        let usual = if powershell { Shell::Powershell } else { Shell::Bash };
        Payload {
            conversation: &self.conversation,
            agent: None,
            dir: Some(self.dir.clone()),
            cwd: self.cwd.as_ref().unwrap_or(&self.dir).clone(),
            profile: host.profile(),
            shell: self.shell.as_deref().and_then(shell_at).unwrap_or(usual),
            prefix: self.prefix.clone().filter(|prefix| !prefix.trim().is_empty()),
            elsewhere: self.elsewhere,
            transcript: None,
            memory: self.history.map_or(Memory::Kept, |json| Memory::Holds(History::of(json.get()))),
            loaded: strings(self.loaded.map_or("", RawValue::get)).take(MAX_FILES).collect(),
            event,
        }
    }
}

pub(super) fn encode(reply: Reply) -> String {
    format!("{}\n", serde_json::json!(reply))
}
