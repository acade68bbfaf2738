//! Calls of `whither hook` and `whither serve --host`, in the form that each host makes them.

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
    // `install` and `doctor` ask the hosts on PATH for their versions, and must meet none of this machine's.
    command.args(args.split_whitespace()).env("SHELL", "/bin/bash").env("PATH", scratch.path("../bin"));
    command
}

/// The same, after Bash has run `setup`, such as a `ulimit`.
pub fn whither_after(scratch: &Scratch, setup: &str, args: &str) -> Command {
    let mut bash = scratch.program("bash", ".");
    bash.args(["-c", &format!(r#"{setup}; PATH= exec "$0" {args}"#), env!("CARGO_BIN_EXE_whither")]);
    bash.env("SHELL", "/bin/bash");
    bash
}

pub fn feed(mut command: Command, input: &[u8]) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// Whether the host speaks through our adapter, rather than through command hooks.
pub fn has_adapter(host: &str) -> bool {
    ["pi", "openhands"].contains(&host)
}

/// The arguments with which a host calls whither.
pub fn call_of(host: &str) -> String {
    if has_adapter(host) { format!("serve --host {host}") } else { format!("hook {host}") }
}

/// The fields that a host's own payloads can have.
fn own_fields(host: &str) -> &'static str {
    if has_adapter(host) {
        "event conversation dir cwd shell prefix elsewhere no_instructions nested failed call tool input output loaded history"
    } else {
        "hook_event_name session_id agent_id cwd transcript_path source file_path tool_name tool_use_id tool_input tool_response"
    }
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
    /// What Bash does before it starts each process.
    pub setup: Option<&'a str>,
}

impl<'a> Talk<'a> {
    /// A conversation that the hook has not heard of.
    pub fn new(scratch: &'a Scratch, host: &'a str) -> Self {
        let dir = scratch.top.join("repo");
        let fields = if has_adapter(host) {
            json!({"conversation": host, "dir": dir})
        } else {
            json!({"session_id": host, "cwd": dir})
        };
        Self { scratch, host, flags: "", fields, env: Vec::new(), setup: None }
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
        self.send(match has_adapter(self.host) {
            true => json!({"event": "start", "history": [ROOT]}),
            false => json!({"hook_event_name": "SessionStart", "source": source}),
        })
    }

    pub fn shell(&self, command: &str) -> Reply {
        self.tool(self.shell_tool(), json!({"command": command}))
    }

    pub fn tool(&self, tool: &str, input: Value) -> Reply {
        self.send(match has_adapter(self.host) {
            true => json!({"event": "before", "call": "1", "tool": tool, "input": input}),
            false => json!({"hook_event_name": "PreToolUse", "tool_use_id": "1", "tool_name": tool, "tool_input": input}),
        })
    }

    /// The end of the last call, which printed `output`. `more` can say where the shell is.
    pub fn after(&self, command: &str, output: &str, more: Value) -> Reply {
        let event = match has_adapter(self.host) {
            true => json!({"event": "after", "call": "1", "output": output}),
            false => json!({
                "hook_event_name": "PostToolUse",
                "tool_use_id": "1",
                "tool_name": "Bash",
                "tool_input": {"command": command},
                "tool_response": if self.host == "claude" { json!({"stdout": output}) } else { json!(output) },
            }),
        };
        self.send(merged(event, more))
    }

    pub fn send(&self, fields: Value) -> Reply {
        let payload = merged(self.fields.clone(), fields);
        for field in payload.as_object().unwrap().keys() {
            assert!(
                own_fields(self.host).split(' ').any(|own| own == field),
                "{} sends no {field}",
                self.host
            );
        }
        let args = format!("{} {}", call_of(self.host), self.flags);
        let mut command = match self.setup {
            Some(setup) => whither_after(self.scratch, setup, &args),
            None => whither(self.scratch, &args),
        };
        command.envs(self.env.clone());
        let output = feed(command, payload.to_string().as_bytes());
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let text = succeeded(output);
        let json: Value = if text.is_empty() { json!({}) } else { serde_json::from_str(&text).unwrap() };
        let field = |ours: &str, theirs: &str| {
            let value = if has_adapter(self.host) {
                json.get(ours)
            } else {
                json.pointer(&format!("/hookSpecificOutput/{theirs}"))
            };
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

    /// What the person is told.
    pub fn notice(&self) -> Option<&str> {
        let text = self.json.get("notice").or(self.json.get("systemMessage"))?.as_str()?;
        text.lines().find(|line| !self.summary().contains(line))
    }

    /// What the person is shown of what the model is told.
    pub fn summary(&self) -> Vec<&str> {
        let own = self.json["summary"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let lines = self.json["systemMessage"].as_str().unwrap_or_default().lines();
        own.chain(lines.filter(|line| line.starts_with("whither loaded") || line.starts_with("whither: ")))
            .collect()
    }

    /// The names of its notes.
    pub fn notes(&self) -> Vec<&str> {
        let text = self.refusal.as_ref().unwrap_or(&self.context);
        text.lines().filter_map(|line| Some(line.strip_prefix("whither[")?.split_once(']')?.0)).collect()
    }
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    base
}
