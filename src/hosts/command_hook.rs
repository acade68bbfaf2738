//! The JSON of the command hooks that Claude Code and Codex share.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::json::Arguments;
use super::message::{Event, Memory};
use super::{Host, Payload, Reply, claude, codex};

#[derive(Deserialize)]
pub(super) struct Input<'a> {
    hook_event_name: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: String,
    transcript_path: Option<PathBuf>,
    source: Option<String>,
    file_path: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    tool_target_is_remote: Option<bool>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

// Codex drops the whole output if it has one key too many.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    hook_specific_output: Specific<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "String::is_empty")]
    additional_context: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Arguments<'a>>,
}

impl Input<'_> {
    /// `None` for an event or a tool that is of no interest.
    pub fn payload(&self, host: Host) -> Option<Payload<'_>> {
        let agent = self.agent_id.as_deref().filter(|agent| !agent.is_empty());
        let arguments = Arguments::of(self.tool_input);
        let (event, memory) = match (self.hook_event_name.as_str(), self.source.as_deref()) {
            ("SessionStart", Some("resume" | "fork")) => (Event::Start, Memory::Restored),
            ("SessionStart", _) => (Event::Start, Memory::Lost),
            // A subagent that is resumed starts again, with its history.
            ("SubagentStart", _) if agent.is_some() => (Event::Start, Memory::Kept),
            // The main agent's compaction comes as a SessionStart.
            ("PostCompact", _) if agent.is_some() => (Event::Update, Memory::Lost),
            ("InstructionsLoaded", _) => (Event::Update, Memory::Kept),
            ("PostToolBatch", _) => (Event::More, Memory::Kept),
            ("PreToolUse" | "PostToolUse" | "PostToolUseFailure", _) => {
                (self.tool_event(host, &arguments)?, Memory::Kept)
            }
            _ => return None,
        };
        // After a compaction the shell may be anywhere.
        let begins = self.hook_event_name == "SessionStart" && self.source.as_deref() != Some("compact");
        let (profile, shell) = match host {
            Host::Claude => (claude::profile(agent.is_some(), &arguments), claude::shell(&self.cwd)),
            _ => (host.profile(), codex::shell(&self.cwd)),
        };
        Some(Payload {
            conversation: self.session_id.as_deref().unwrap_or_default(),
            agent,
            dir: begins.then(|| self.cwd.clone()),
            cwd: self.cwd.clone(),
            profile,
            shell,
            prefix: None,
            elsewhere: false,
            transcript: self.transcript_path.clone(),
            memory,
            loaded: self.file_path.iter().cloned().collect(),
            event,
        })
    }

    fn tool_event(&self, host: Host, arguments: &Arguments) -> Option<Event<'_>> {
        let tool = self.tool_name.as_deref().filter(|_| self.tool_target_is_remote != Some(true))?;
        let call = self.tool_use_id.as_deref().unwrap_or_default();
        let action = host.action(tool, arguments)?;
        let reads = (host == Host::Claude).then(|| claude::Reads::of(tool, &action, &self.cwd));
        let before = |host_reads| Event::Before { call, action, host_reads };
        Some(match (self.hook_event_name == "PreToolUse", reads) {
            // A lone search has nothing to refuse or fix, so it can wait until its outcome is known.
            (true, Some(reads)) if reads.only_on_match => return None,
            (false, Some(reads)) if reads.only_on_match => {
                let matched =
                    Arguments::of(self.tool_response).text("stdout").is_some_and(|it| !it.is_empty());
                before(if matched { reads.files } else { Vec::new() })
            }
            (true, reads) => before(reads.map(|reads| reads.files).unwrap_or_default()),
            (false, _) => {
                Event::After { call, output: self.tool_response.or(self.error).map_or("", RawValue::get) }
            }
        })
    }

    pub fn encode(&self, host: Host, reply: Reply) -> String {
        let command = reply.command.and_then(|command| to_raw_value(&command).ok());
        if reply.context.is_empty() && reply.refusal.is_none() && command.is_none() {
            return String::new();
        }
        let updated_input = command.as_deref().map(|command| {
            let mut arguments = Arguments::of(self.tool_input);
            arguments.0.insert("command".into(), command);
            arguments
        });
        // Codex takes a rewrite only with "allow", and still asks for approval. Claude Code would not ask.
        let rewrite = (host == Host::Codex && updated_input.is_some()).then_some("allow");
        let hook_specific_output = Specific {
            hook_event_name: &self.hook_event_name,
            additional_context: reply.context,
            permission_decision: reply.refusal.as_ref().map(|_| "deny").or(rewrite),
            permission_decision_reason: reply.refusal,
            updated_input,
        };
        serde_json::to_string(&Output { hook_specific_output }).map(|line| line + "\n").unwrap_or_default()
    }
}
