//! Calls of `whither hook`, in the form that each host makes them.

// Each test binary uses a part of this.
#![allow(dead_code)]

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::{Scratch, succeeded};

pub const HOSTS: [&str; 4] = ["pi", "codex", "openhands", "claude"];
pub const WEB: &str = "Rule of web/AGENTS.md.";
pub const API: &str = "Rule of api/AGENTS.md.";
pub const ROOT: &str = "Rule of AGENTS.md.";

pub fn project() -> Scratch {
    Scratch::new(&["AGENTS.md", "web/AGENTS.md", "web/src/a.ts", "api/AGENTS.md"])
}

pub fn whither(scratch: &Scratch, args: &str) -> Command {
    let mut command = scratch.program(env!("CARGO_BIN_EXE_whither"), ".");
    command.args(args.split_whitespace()).env("SHELL", "/bin/bash");
    command
}

pub fn feed(mut command: Command, input: &[u8]) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// A reply, whatever the host.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub context: String,
    pub refusal: Option<String>,
    pub command: Option<String>,
    pub json: Value,
}

/// One conversation. `fields` go into every payload, and `env` to every process.
pub struct Talk<'a> {
    pub scratch: &'a Scratch,
    pub host: &'a str,
    pub flags: &'a str,
    pub fields: Value,
    pub env: Vec<(&'a str, String)>,
}

impl<'a> Talk<'a> {
    /// A conversation that the hook has not heard of.
    pub fn new(scratch: &'a Scratch, host: &'a str) -> Self {
        let dir = scratch.top.join("repo");
        let fields = json!({"session_id": host, "conversation": host, "dir": dir, "cwd": dir});
        Self { scratch, host, flags: "", fields, env: Vec::new() }
    }

    /// A conversation whose host has loaded the root's file.
    pub fn started(scratch: &'a Scratch, host: &'a str) -> Self {
        let talk = Self::new(scratch, host);
        talk.start("startup");
        talk
    }

    pub fn with(mut self, fields: Value) -> Self {
        self.fields = merged(self.fields, fields);
        self
    }

    pub fn start(&self, source: &str) -> Reply {
        self.send(
            json!({"hook_event_name": "SessionStart", "source": source, "event": "start", "history": [ROOT]}),
        )
    }

    pub fn shell(&self, command: &str) -> Reply {
        self.tool(self.shell_tool(), json!({"command": command}))
    }

    pub fn tool(&self, tool: &str, input: Value) -> Reply {
        self.send(merged(json!({"hook_event_name": "PreToolUse", "event": "before"}), call(tool, input)))
    }

    /// The end of the last call, which printed `output`. `more` can say where the shell is.
    pub fn after(&self, command: &str, output: &str, more: Value) -> Reply {
        let response = if self.host == "claude" { json!({"stdout": output}) } else { json!(output) };
        let event = json!({"hook_event_name": "PostToolUse", "event": "after", "tool_response": response, "output": output});
        self.send(merged(merged(event, call(self.shell_tool(), json!({"command": command}))), more))
    }

    pub fn send(&self, fields: Value) -> Reply {
        let mut command = whither(self.scratch, &format!("hook {} {}", self.host, self.flags));
        command.envs(self.env.clone());
        let output = feed(command, merged(self.fields.clone(), fields).to_string().as_bytes());
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let text = succeeded(output);
        let json: Value = if text.is_empty() { json!({}) } else { serde_json::from_str(&text).unwrap() };
        let field = |ours: &str, theirs: &str| {
            let value = json.get(ours).or(json.pointer(&format!("/hookSpecificOutput/{theirs}")));
            value.map(|value| value.as_str().unwrap().to_owned())
        };
        Reply {
            context: field("context", "additionalContext").unwrap_or_default(),
            refusal: field("refusal", "permissionDecisionReason"),
            command: field("command", "updatedInput/command"),
            json,
        }
    }

    fn shell_tool(&self) -> &'static str {
        match self.host {
            "pi" => "bash",
            "openhands" => "terminal",
            _ => "Bash",
        }
    }
}

impl Reply {
    /// The files whose rules it holds, in order.
    pub fn rules(&self) -> Vec<&str> {
        let text = self.refusal.as_ref().unwrap_or(&self.context);
        text.lines().filter_map(|line| line.strip_prefix("Rule of ")?.strip_suffix('.')).collect()
    }

    /// The names of its notes.
    pub fn notes(&self) -> Vec<&str> {
        let text = self.refusal.as_ref().unwrap_or(&self.context);
        text.lines().filter_map(|line| Some(line.strip_prefix("whither[")?.split_once(']')?.0)).collect()
    }
}

fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool": tool, "tool_input": input, "input": input, "tool_use_id": "1", "call": "1"})
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    base
}
