//! `whither hook`: what is particular to one host.

use std::fs;

use crate::support::hooks::{ROOT, Talk, WEB, has_adapter, project};
use crate::support::{NOTHING, Scratch, succeeded};
use serde_json::{Value, json};

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn claude_gets_what_its_read_tool_would_load() {
    let files = [
        "CLAUDE.md",
        "web/CLAUDE.local.md",
        "web/.claude/CLAUDE.md",
        "web/docs/a.md",
        "web/code.md",
        "../out.md",
    ];
    let scratch = Scratch::new(&files);
    scratch.write("web/CLAUDE.md", "Rule of web.\nSee @docs/a.md, @../../out.md and `@code.md`.");
    scratch.write(".claude/rules/ts.md", "---\npaths: ['**/*.ts']\n---\nRule of ts.");
    scratch.write(".claude/rules/all.md", "Rule of all.");
    let talk = Talk::started(&scratch, "claude");
    assert_eq!(talk.shell("git diff web").rules(), ["web", "web/docs/a.md", files[2], files[1]]);
    assert_eq!(talk.shell("touch web/a.ts").rules(), ["ts"]);
}

#[test]
fn claude_is_not_sent_what_it_loads_itself() {
    let check = |root: &str, tool: &str, input: Value, expected: &[&str]| {
        let scratch = Scratch::new(&[root, "web/AGENTS.md", "web/src/CLAUDE.md", "web/src/a.ts"]);
        scratch.write("web/src/large.ts", "line\n".repeat(60_000));
        let talk = Talk::started(&scratch, "claude");
        assert_eq!(talk.tool(tool, input.clone()).rules(), expected, "{root} {input}");
        assert_eq!(talk.shell("git diff web/src").context, "");
    };
    let file = json!({"file_path": "web/src/a.ts"});
    check("AGENTS.md", "Read", file.clone(), &[]);
    check("AGENTS.md", "Write", file.clone(), &["web/AGENTS.md"]);
    check("CLAUDE.md", "Read", file, &["web/AGENTS.md"]);
    check("AGENTS.md", "Read", json!({"file_path": "web/src/large.ts", "limit": 5}), &[]);
    check("AGENTS.md", "Read", json!({"file_path": "web/src/large.ts", "offset": 5}), &["web/AGENTS.md"]);
    for unreadable in ["web/src/gone.ts", "web/src/large.ts"] {
        check("AGENTS.md", "Read", json!({"file_path": unreadable}), &["web/AGENTS.md"]);
    }
    check("AGENTS.md", "Bash", json!({"command": "head -3 web/src/a.ts"}), &["web/AGENTS.md"]);
    for command in ["cat web/src/a.ts | wc", "cat web/src/gone.ts"] {
        check("AGENTS.md", "Bash", json!({"command": command}), &["web/AGENTS.md", "web/src/CLAUDE.md"]);
    }
}

#[test]
fn claude_tells_of_other_loads() {
    let scratch = project();
    let talk = Talk::started(&scratch, "claude");
    let event = json!({"hook_event_name": "InstructionsLoaded", "file_path": scratch.path("web/AGENTS.md")});
    assert_eq!(talk.send(event).json, json!({}));
    assert_eq!(talk.shell("git diff web").context, "");
}

#[test]
fn claude_gets_a_long_file_in_parts_under_its_cap() {
    let scratch = project();
    // With this, Claude Code loads no `AGENTS.md` by itself.
    scratch.write("CLAUDE.md", "@AGENTS.md");
    let names: Vec<_> = (0..1500).map(|number| format!("😀😀 {number}")).collect();
    scratch.write("web/AGENTS.md", names.iter().map(|name| format!("Rule of {name}.\n")).collect::<String>());
    let talk = Talk::started(&scratch, "claude");
    let mut replies = vec![talk.shell("cd . && git diff web"), talk.after("git diff web", "", Value::Null)];
    replies.extend((0..3).map(|_| talk.shell("true")));
    assert!(replies.iter().all(|reply| reply.context.encode_utf16().count() < 10_000));
    assert_eq!(replies.iter().flat_map(|reply| reply.rules()).collect::<Vec<_>>(), names);
}

#[test]
fn a_rewrite_keeps_the_other_arguments() {
    let scratch = project();
    let talk = Talk { flags: "--mode fix", ..Talk::started(&scratch, "claude") };
    let reply = talk.tool("Bash", json!({"command": "cd . && ls", "timeout": 5, "description": "List"}));
    let input = &reply.json["hookSpecificOutput"]["updatedInput"];
    assert_eq!(*input, json!({"command": "ls", "timeout": 5, "description": "List"}));
}

#[test]
fn a_subagent_counts_separately_in_a_new_shell_each_time() {
    let scratch = project();
    let main = Talk::started(&scratch, "claude");
    main.shell("git diff web");
    let sub = Talk::new(&scratch, "claude").with(json!({"agent_id": "a", "cwd": scratch.path("api")}));
    let instruction = sub.send(json!({"hook_event_name": "SubagentStart"})).context;
    assert!(instruction.contains("/repo/api &&`") && instruction.contains("new shell"), "{instruction}");
    let reply = sub.shell("cd ../web");
    assert_eq!((reply.notes(), reply.rules()), (vec!["lost-cd"], vec!["api/AGENTS.md", "web/AGENTS.md"]));
    sub.send(json!({"hook_event_name": "PostCompact"}));
    assert_eq!(sub.shell("ls").rules(), ["api/AGENTS.md"]);
    assert_eq!(main.shell("git diff web").context, "");
}

#[test]
fn a_restored_claude_conversation_follows_its_transcript() {
    let scratch = project();
    let transcript = scratch.path("../log.jsonl");
    let talk = Talk::started(&scratch, "claude").with(json!({"transcript_path": transcript}));
    let sent = ["git diff web", "git diff api"]
        .map(|command| json!({"type": "attachment", "content": talk.shell(command).context}));
    talk.start("resume");
    assert_eq!(talk.shell("git diff web api").context, "", "with no transcript, the ledger stands");
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    fs::write(&transcript, lines(&[sent[0].clone(), boundary, sent[1].clone()])).unwrap();
    talk.start("resume");
    assert_eq!(talk.shell("git diff web api").rules(), ["web/AGENTS.md"]);
}

#[test]
fn a_codex_fork_has_what_its_parent_had_at_that_point() {
    let scratch = project();
    let parent = Talk::started(&scratch, "codex");
    let item = |ordinal, command| json!({"type": "response_item", "ordinal": ordinal, "text": parent.shell(command).context});
    let header = |payload| json!({"type": "session_meta", "payload": payload});
    let records = [header(json!({})), item(1, "cd . && git diff web"), item(2, "git diff api")];
    scratch.write("../sessions/2026/01/01/rollout-1-abc.jsonl", lines(&records));
    let own = "../sessions/2026/01/02/rollout-2-def.jsonl";
    scratch
        .write(own, lines(&[header(json!({"forked_from_id": "abc", "forked_from_ordinal_exclusive": 2}))]));
    let fork =
        Talk::new(&scratch, "codex").with(json!({"session_id": "def", "transcript_path": scratch.path(own)}));
    fork.start("fork");
    let reply = fork.shell("cd . && git diff web api");
    assert_eq!((reply.notes(), reply.rules()), (vec![], vec!["api/AGENTS.md"]));
}

#[test]
fn codex_is_sent_only_what_it_did_not_load() {
    let scratch = Scratch::new(&["AGENTS.md", "CLAUDE.md"]);
    scratch
        .write("web/AGENTS.md", format!("{WEB}\n<!-- Note -->\n{}Rule of the end.", "text\n".repeat(6600)));
    let talk = Talk::new(&scratch, "codex").with(json!({"cwd": scratch.path("web")}));
    talk.start("startup");
    let reply = talk.shell("ls");
    assert_eq!(reply.rules(), ["the end", "CLAUDE.md"]);
    let lines_in_its_limit =
        ((32 << 10) - ROOT.len() - WEB.len() - "\n\n<!-- Note -->\n".len()) / "text\n".len();
    assert_eq!(reply.context.lines().filter(|line| *line == "text").count(), 6600 - lines_in_its_limit);
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&reply.json), ["hookSpecificOutput", "systemMessage"]);
    assert_eq!(keys(&reply.json["hookSpecificOutput"]), ["hookEventName", "additionalContext"]);
}

#[test]
fn codex_is_asked_once_for_a_pwd() {
    let scratch = project();
    let talk = Talk::started(&scratch, "codex");
    assert_eq!(talk.shell("source ./env.sh && make").context, "");
    let reply = talk.shell("cd $X && make");
    assert_eq!(
        (reply.notes(), reply.context.contains("`&& pwd`"), &reply.command),
        (vec!["unknown-dir"], true, &None)
    );
    assert_eq!(talk.shell("cd $Y && make").context, "");
}

#[test]
fn no_cd_is_called_redundant_where_the_shell_may_start_elsewhere() {
    let scratch = project();
    scratch.write("../old.jsonl", lines(&[json!({"payload": {"cli_version": "0.165.0"}})]));
    let cases = [
        ("codex", json!({"transcript_path": scratch.path("../old.jsonl")})),
        ("pi", json!({"elsewhere": true})),
        ("pi", json!({"prefix": "cd $X"})),
        ("pi", json!({"prefix": "cd web"})),
        ("openhands", json!({"elsewhere": true})),
    ];
    let command = format!("cd {} && ls", scratch.path(".").display());
    for (host, fields) in cases {
        let reply =
            Talk { flags: "--mode fix", ..Talk::new(&scratch, host) }.with(fields.clone()).shell(&command);
        assert_eq!((reply.notes(), &reply.command), (vec![], &None), "{fields}");
    }
    let harmless = Talk::new(&scratch, "pi").with(json!({"prefix": "export A=1"}));
    assert_eq!(harmless.shell(&command).notes(), ["redundant-cd"]);
    let instruction =
        |prefix| harmless.send(json!({"event": "prompt", "prefix": prefix})).json["instruction"].take();
    assert!(instruction("cd web").as_str().unwrap().contains("/repo/web &&`"));
    assert_eq!(instruction("cd $X"), Value::Null);
}

#[test]
fn pi_probes_an_unknown_directory_and_leaves_no_file() {
    let scratch = project();
    scratch.write("web/src/AGENTS.md", "Rule of src.");
    let talk = Talk::started(&scratch, "pi");
    let command = "(cd \"$X\" && ls src/a.ts); echo done";
    let probed = talk.shell(command).command.unwrap();
    let output = scratch.program("bash", ".").args(["-c", &probed]).env("X", "web").output().unwrap();
    assert_eq!(succeeded(output), "src/a.ts\ndone\n");
    assert_eq!(talk.after(command, "", Value::Null).rules(), ["web/AGENTS.md", "src"]);
    let mut left = fs::read_dir(scratch.path("../state/whither")).unwrap();
    assert!(left.all(|entry| entry.unwrap().path().is_dir()));
}

#[test]
fn an_adapters_history_decides_what_is_held() {
    let scratch = project();
    let talk = Talk::started(&scratch, "pi");
    let web = talk.shell("git diff web").context;
    talk.shell("git diff api");
    for conversation in ["pi", "fork"] {
        let talk = Talk::new(&scratch, "pi").with(json!({"conversation": conversation}));
        talk.send(json!({"event": "prompt", "history": [ROOT, {"content": web}]}));
        assert_eq!(talk.shell("git diff web api").rules(), ["api/AGENTS.md"]);
    }
}

#[test]
fn hooks_follow_zsh_where_the_host_runs_it() {
    // Only in zsh does the last stage of a pipeline move the shell, and so make the second cd redundant.
    let notes = |host, variable, shell: &str| {
        let scratch = project();
        let talk = Talk { env: vec![(variable, shell.into())], ..Talk::started(&scratch, host) };
        let command = format!("true | cd web && cd {} && ls", scratch.path("web").display());
        talk.shell(&command).notes().contains(&"redundant-cd")
    };
    assert!(notes("claude", "SHELL", "/bin/zsh"));
    assert!(notes("claude", "CLAUDE_CODE_SHELL", "/opt/zsh-5.9"));
    assert!(notes("codex", "SHELL", "/bin/zsh"));
    assert!(!notes("codex", "SHELL", "/bin/bash"));
    assert!(!notes("pi", "SHELL", "/bin/zsh"));
}

#[test]
fn windows_directories_and_powershell_are_followed() {
    let scratch = project();
    let on_windows = |host| {
        Talk::new(&scratch, host).with(json!({if has_adapter(host) { "dir" } else { "cwd" }: r"Q:\Work\App"}))
    };
    for host in ["claude", "pi"] {
        assert!(on_windows(host).start("startup").context.contains(r"Q:\Work\App"));
        assert_eq!(on_windows(host).shell("cd /q/work/app && ls").notes(), ["redundant-cd"]);
    }
    for host in ["codex", "openhands"] {
        assert!(on_windows(host).start("startup").context.contains("`Set-Location`"));
        let reply = Talk { flags: "--mode fix", ..on_windows(host) }.shell(r"Set-Location q:\work\app; ls");
        assert_eq!((reply.notes(), &reply.command), (vec!["redundant-cd"], &None), "{host}");
    }
    for (host, tool) in [("claude", "PowerShell"), ("pi", "powershell")] {
        let reply =
            Talk::started(&scratch, host).tool(tool, json!({"command": r"gc -Lit web\src\a.ts; cd $X"}));
        assert_eq!((reply.rules(), &reply.command), (vec!["web/AGENTS.md"], &None), "{host}");
    }
    let keys = json!({"command": "cd web", "is_input": true});
    assert_eq!(Talk::started(&scratch, "openhands").tool("terminal", keys).rules(), NOTHING);
}

/// On Windows it runs cmd, unless it was started from another shell.
#[test]
fn qwen_is_followed_in_the_shell_that_it_runs_on_windows() {
    let scratch = project();
    for (variable, value, opening) in [
        ("ComSpec", r"C:\Windows\System32\cmd.exe", None),
        ("ComSpec", r"C:\Program Files\PowerShell\7\pwsh.exe", Some("`Set-Location`")),
        ("MSYSTEM", "MINGW64", Some("`cd $(pwd) &&`")),
    ] {
        let talk = Talk { env: vec![(variable, value.into())], ..Talk::new(&scratch, "qwen") };
        let context = talk.with(json!({"cwd": r"Q:\Work"})).start("startup").context;
        assert!(opening.map_or(context.is_empty(), |text| context.contains(text)), "{value}: {context}");
    }
}
