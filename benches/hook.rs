//! Whole `whither hook` processes beside `bash -c true`, taking turns so that all meet the same load.
//!
//! The commands are only sent as text. `WHITHER_PEER` names another Claude Code hook to run beside them.

#[path = "support/program.rs"]
mod program;
mod support;

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::process::{Command, Stdio};

use program::whither;
use support::project::{add_prohibitions, add_rules, project};
use support::{median, time};

const CALLS: usize = 3000;
/// How many calls a conversation has. Its first ones deliver files and write the ledger.
const CONVERSATION: usize = 50;
const DELIVERED: usize = 500;
const RULES: usize = 100;
const PROHIBITIONS: usize = 100;

fn prepared(argv: &[&str], top: &Path, cwd: &Path, command: &str, conversation: &str) -> Command {
    prepared_for_tool("Bash", argv, top, cwd, command, conversation)
}

fn prepared_for_tool(
    tool: &str,
    argv: &[&str],
    top: &Path,
    cwd: &Path,
    command: &str,
    conversation: &str,
) -> Command {
    let payload = serde_json::json!({
        "session_id": conversation, "transcript_path": null, "cwd": cwd, "hook_event_name": "PreToolUse",
        "tool_name": tool, "tool_input": {"command": command}, "tool_use_id": "call",
    });
    fs::write(top.join("payload"), payload.to_string()).unwrap();
    let mut process = Command::new(argv[0]);
    process
        .args(&argv[1..])
        .current_dir(cwd)
        .env_clear()
        .env("HOME", top)
        .env("PATH", "/usr/bin:/bin")
        .env("SHELL", "/bin/bash");
    process.stdin(fs::File::open(top.join("payload")).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    process
}

/// A hook in a conversation that has been given `DELIVERED` files, against one in a conversation that has not.
fn compare_long_conversation(top: &Path, commands: &[String]) {
    let dir = project(top.join("long"), 10);
    let hook = |command: &str, conversation| {
        prepared(&[whither(), "hook", "claude"], top, &dir, command, conversation)
    };
    for index in 0..DELIVERED {
        let package = format!("packages/package-{index}");
        fs::create_dir_all(dir.join(&package)).unwrap();
        fs::write(dir.join(&package).join("AGENTS.md"), format!("The rule of {package}.")).unwrap();
        let reply =
            hook(&format!("cd {package} && npm test"), "long").stdout(Stdio::piped()).output().unwrap();
        assert!(String::from_utf8_lossy(&reply.stdout).contains("The rule of"), "{reply:?}");
    }
    let ratio =
        second_against_first(|call, side| hook(&commands[call % commands.len()], ["new", "long"][side]));
    println!("after {DELIVERED} files against a new conversation: {ratio:.2}x");
}

/// A hook in a project with `RULES` rules, against one with none. Each call reads a file that one of them is for.
fn compare_rules(top: &Path) {
    let dirs = ["no-rules", "rules"].map(|name| project(top.join(name), 500));
    add_rules(&dirs[1], RULES);
    for host in ["claude", "codex"] {
        let ratio = second_against_first(|call, side| {
            let command =
                format!("sed -n 1,9p packages/p{}/src/file{}.ts | nl", call % 5, call % 5 * 100 + 50);
            let conversation = format!("{host}-{side}-{}", call / CONVERSATION);
            prepared(&[whither(), "hook", host], top, &dirs[side], &command, &conversation)
        });
        println!("{RULES} rules against none, on {host}: {ratio:.2}x");
    }
}

/// A hook in a project with `PROHIBITIONS` entries, against one with none.
fn compare_prohibitions(top: &Path, commands: &[String]) {
    let dirs = ["allows", "forbids"].map(|name| project(top.join(name), 500));
    add_prohibitions(&dirs[1], PROHIBITIONS);
    let hook = |side: usize, command: &str, conversation: &str| {
        prepared(&[whither(), "hook", "claude"], top, &dirs[side], command, conversation)
    };
    let reply = hook(1, "cd packages/p0 && npm ci", "check-forbids").stdout(Stdio::piped()).output().unwrap();
    assert!(
        String::from_utf8_lossy(&reply.stdout).contains("forbids"),
        "the hook refused nothing: {reply:?}"
    );
    let ratio = second_against_first(|call, side| {
        let conversation = format!("forbids-{side}-{}", call / CONVERSATION);
        hook(side, &commands[call * 7919 % commands.len()], &conversation)
    });
    println!("{PROHIBITIONS} prohibitions against none: {ratio:.2}x");
}

/// A hook for Claude Code's PowerShell tool, against one for its Bash tool.
fn compare_powershell(top: &Path, dir: &Path, commands: &[String]) {
    let argv = [whither(), "hook", "claude"];
    let mut check =
        prepared_for_tool("PowerShell", &argv, top, dir, "Set-Location packages/web", "check-powershell");
    let reply = check.stdout(Stdio::piped()).output().unwrap();
    assert!(
        String::from_utf8_lossy(&reply.stdout).contains("Follow"),
        "the hook delivered nothing: {reply:?}"
    );
    let sides = [("Bash", commands.to_vec()), ("PowerShell", support::powershell_commands())];
    let ratio = second_against_first(|call, side| {
        let (tool, commands) = &sides[side];
        let conversation = format!("{tool}-{}", call / CONVERSATION);
        prepared_for_tool(tool, &argv, top, dir, &commands[call * 7919 % commands.len()], &conversation)
    });
    println!("PowerShell against Bash: {ratio:.2}x");
}

/// The ratio of two sides' medians. `prepare` is given the number of the call, and the side.
fn second_against_first(prepare: impl Fn(usize, usize) -> Command) -> f64 {
    let mut times = [Vec::new(), Vec::new()];
    for call in 0..CALLS {
        for side in [call % 2, 1 - call % 2] {
            let mut process = prepare(call, side);
            times[side].push(time(|| process.status().unwrap()));
        }
    }
    let [first, second] = times.map(median);
    second / first
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path().canonicalize().unwrap();
    let (small, large) = (project(top.join("small"), 10), project(top.join("large"), 100_000));
    let peer = std::env::var("WHITHER_PEER").ok();
    let mut subjects = vec![
        ("bash -c true", vec!["/bin/bash", "-c", "true"], &small),
        ("hook claude", vec![whither(), "hook", "claude"], &small),
        ("hook claude, 100,000 files", vec![whither(), "hook", "claude"], &large),
        ("hook codex", vec![whither(), "hook", "codex"], &small),
    ];
    subjects.extend(peer.as_deref().map(|peer| ("peer", peer.split(' ').collect(), &small)));

    let first = prepared(&subjects[1].1, &top, &small, "cd packages/web", "check")
        .stdout(Stdio::piped())
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&first.stdout).contains("Follow"),
        "the hook delivered nothing: {first:?}"
    );

    let commands = support::commands();
    let command = |call: usize| &commands[call * 7919 % commands.len()];
    let mut times = vec![Vec::new(); subjects.len()];
    for call in 0..CALLS {
        // In a new order each time, as a process is faster just after another of its own kind.
        let mut order: Vec<_> = (0..subjects.len()).collect();
        order.sort_by_key(|index| BuildHasherDefault::<DefaultHasher>::default().hash_one((call, index)));
        for index in order {
            let (_, argv, cwd) = &subjects[index];
            let mut process =
                prepared(argv, &top, cwd, command(call), &format!("{index}-{}", call / CONVERSATION));
            times[index].push(1e3 * time(|| process.status().unwrap()));
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    for (index, (name, argv, cwd)) in subjects.iter().enumerate() {
        // GNU time, because a child's own peak would include this process's memory.
        let measured = [&["/usr/bin/time", "-f", "%M", "-o", "../peak"], &argv[..]].concat();
        let peak = |call| {
            prepared(&measured, &top, cwd, command(call), &format!("memory-{index}-{}", call / 2))
                .status()
                .ok()?;
            fs::read_to_string(top.join("peak")).ok()?.lines().last()?.parse::<u32>().ok()
        };
        let peak = (0..200)
            .filter_map(peak)
            .max()
            .map_or("unknown".into(), |kilobytes| format!("{:.1} MB", f64::from(kilobytes) / 1024.0));
        println!(
            "{name:28} median {:.3} ms, {:.2}x bash, peak memory {peak}",
            medians[index],
            medians[index] / medians[0]
        );
    }
    println!("100,000 files against 10: {:.2}x", medians[2] / medians[1]);
    compare_long_conversation(&top, &commands);
    compare_rules(&top);
    compare_prohibitions(&top, &commands);
    compare_powershell(&top, &small, &commands);
}
