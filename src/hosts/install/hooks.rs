//! The `hooks` setting that Claude Code and Codex share.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use crate::hosts::{Host, claude};

const TIMEOUT_SECONDS: u32 = 10;

/// Our group of handlers for each event that needs one.
pub(super) fn groups(host: Host, argv: &[String]) -> Result<Vec<(&'static str, Value)>> {
    let command = shlex::try_join(argv.iter().map(String::as_str))?;
    // Exit status 2 would block the tool call, and a teammate may not have whither.
    let quiet = if argv[0] == super::PORTABLE { " 2>/dev/null" } else { "" };
    let plain = |flags: &str| {
        let command = format!("{command}{flags}{quiet} || true");
        json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS})
    };
    let handler = |flags: &str| {
        let mut handler = plain(flags);
        if host == Host::Codex {
            // No limit: the default one would cut a long file in the middle.
            handler["additionalContextLimit"] = 0.into();
        }
        handler
    };
    let always = json!({"hooks": [handler("")]});
    let on = |tools: &str| json!({"matcher": tools, "hooks": [handler("")]});
    let tools = host.tools().iter().map(|tool| tool.name).collect::<Vec<_>>().join("|");
    let mut groups = vec![
        ("SessionStart", always.clone()),
        ("SubagentStart", always.clone()),
        ("PostCompact", json!({"hooks": [plain("")]})),
        ("PreToolUse", on(&tools)),
        ("PostToolUse", on("Bash")),
    ];
    if host == Host::Codex {
        return Ok(groups);
    }
    // Claude Code runs identical commands only once, so each has a number.
    let parts: Vec<_> = (1..=claude::SPARE_PARTS).map(|part| handler(&format!(" --part {part}"))).collect();
    groups.extend([
        ("PostToolUseFailure", on("Bash")),
        ("PostToolBatch", json!({"hooks": parts})),
        ("InstructionsLoaded", always),
    ]);
    Ok(groups)
}

/// The command line of a handler, if the handler is ours.
fn our_argv(host: Host, handler: &Value) -> Option<Vec<String>> {
    let mut argv = shlex::split(handler["command"].as_str()?)?;
    let ours = matches!(&argv[..], [program, hook, name, ..]
        if hook == "hook" && name == host.name() && super::is_whither(program));
    let end = argv.iter().position(|word| ["--part", "2>/dev/null", "||"].contains(&word.as_str()));
    argv.truncate(end.unwrap_or(argv.len()));
    ours.then_some(argv)
}

/// The command line that is registered.
pub(super) fn registered(host: Host, hooks: &Value) -> Option<Vec<String>> {
    let groups = hooks.as_object()?.values().filter_map(Value::as_array).flatten();
    groups.filter_map(|group| group["hooks"].as_array()).flatten().find_map(|handler| our_argv(host, handler))
}

/// `hooks` with `ours` in place of whatever handlers of ours it had.
pub(super) fn replace(host: Host, hooks: Value, ours: Vec<(&str, Value)>) -> Result<Value> {
    let mut events = match hooks {
        Value::Null => Map::new(),
        Value::Object(events) => events,
        _ => bail!("its \"hooks\" is not an object"),
    };
    let mut places = Vec::new();
    for (event, groups) in &mut events {
        if let Some(place) = groups.as_array_mut().and_then(|groups| remove_ours(host, groups)) {
            places.push((event.clone(), place));
        }
    }
    let place = |event: &str| places.iter().find(|(name, _)| name == event).map(|(_, place)| *place);
    for (event, group) in ours {
        let Some(groups) = events.entry(event).or_insert_with(|| json!([])).as_array_mut() else {
            bail!("its \"hooks.{event}\" is not a list");
        };
        // Codex trusts a hook by its place in the list, so no group may move.
        groups.insert(place(event).unwrap_or(groups.len()), group);
    }
    events.retain(|event, groups| place(event).is_none() || *groups != json!([]));
    Ok(events.into())
}

/// Removes our handlers, and the groups that held nothing else. Returns where the first one was.
fn remove_ours(host: Host, groups: &mut Vec<Value>) -> Option<usize> {
    let (mut first, mut kept) = (None, 0);
    groups.retain_mut(|group| {
        let mut keep = true;
        if let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut)
            && handlers.extract_if(.., |handler| our_argv(host, handler).is_some()).count() > 0
        {
            keep = !handlers.is_empty();
            first.get_or_insert(kept + usize::from(keep));
        }
        kept += usize::from(keep);
        keep
    });
    first
}
