//! `whither hook`: what holds on every host.

use crate::support::hooks::{API, HOSTS, ROOT, Talk, WEB, feed, project, whither};
use crate::support::{NOTHING, Scratch, succeeded};
use serde_json::{Value, json};

fn on_each_host(check: impl Fn(&Scratch, Talk)) {
    for host in HOSTS {
        println!("on {host}");
        let scratch = project();
        check(&scratch, Talk::started(&scratch, host));
    }
}

#[test]
fn a_file_comes_once_and_again_after_a_change_or_a_compaction() {
    on_each_host(|scratch, talk| {
        assert_eq!(talk.shell("ls").context, "");
        assert_eq!(talk.shell("cd web && ls").rules(), ["web/AGENTS.md"]);
        assert_eq!(talk.shell("sed -i s/a/b/ web/src/a.ts").context, "");
        scratch.write("web/AGENTS.md", "Rule of today.");
        assert_eq!(talk.shell("git diff web").rules(), ["today"]);
        let said = talk.start("compact").context + &talk.shell("git diff web").context;
        assert_eq!(said.matches("Rule of today.").count(), 1);
    });
}

#[test]
fn what_a_command_prints_whole_is_not_sent_unless_the_host_cuts_it() {
    on_each_host(|scratch, talk| {
        assert_eq!(talk.shell("cat web/AGENTS.md").context, "");
        assert_eq!(talk.shell("git diff web").context, "");
        scratch.write("api/big.txt", "line\n".repeat(20_000));
        let command = "cat api/AGENTS.md api/big.txt";
        assert_eq!(talk.shell(command).context, "");
        assert_eq!(talk.after(command, "[cut]\nline\n", json!({})).rules(), ["api/AGENTS.md"]);
    });
}

#[test]
fn file_tools_bring_instructions() {
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: web/new/b\n*** End Patch";
    let calls = [
        ("pi", "read", json!({"path": "@web/src/a.ts"})),
        ("pi", "read", json!({"path": "web/src/a.ts", "limit": 1})),
        ("pi", "edit", json!({"path": "~/../repo/web/src/a.ts"})),
        ("pi", "write", json!({"path": "web/new/b.ts"})),
        ("pi", "grep", json!({"pattern": "api/x", "path": "web"})),
        ("pi", "ls", json!({"path": "web/"})),
        ("pi", "find", json!({"pattern": "web/**/*.ts"})),
        ("codex", "apply_patch", json!({"command": patch})),
        ("openhands", "apply_patch", json!({"patch": patch})),
        ("openhands", "file_editor", json!({"command": "view", "path": "web"})),
        ("openhands", "glob", json!({"pattern": "*.ts", "path": "web"})),
        ("claude", "Write", json!({"file_path": "web/b.ts"})),
        ("claude", "NotebookEdit", json!({"notebook_path": "web/b.ipynb"})),
    ];
    for (host, tool, input) in calls {
        let scratch = project();
        let reply = Talk::started(&scratch, host).tool(tool, input.clone());
        assert_eq!(reply.rules(), ["web/AGENTS.md"], "{host} {tool} {input}");
    }
}

#[test]
fn the_root_stays_when_the_shell_leaves_it() {
    on_each_host(|scratch, talk| {
        scratch.repository("../other");
        scratch.write("../other/AGENTS.md", "Rule of another project.");
        let talk = talk.with(json!({"cwd": scratch.path("../other")}));
        assert_eq!(talk.shell("ls").rules(), NOTHING);
        assert_eq!(talk.shell("git diff ../repo/web").rules(), ["web/AGENTS.md"]);
    });
}

#[test]
fn nocd_names_the_directory_and_allows_the_way_back_where_the_shell_persists() {
    for host in HOSTS {
        let scratch = project();
        let talk = Talk::new(&scratch, host);
        let text = talk.start("startup").context;
        assert!(text.contains(&format!("`cd {} &&` or `cd $(pwd) &&`", scratch.top.join("repo").display())));
        assert_eq!(text.contains("a cd back is fine"), ["claude", "openhands"].contains(&host), "{text}");
    }
}

#[test]
fn style_is_noted_once_and_doom_every_time() {
    on_each_host(|_, talk| {
        let first = talk.shell("cd $(pwd) && ls");
        assert_eq!((first.notes(), &first.command, &first.refusal), (vec!["redundant-cd"], &None, &None));
        assert_eq!(talk.shell("cd . && ls").context, "");
        assert_eq!(talk.shell("git -C . status").notes(), ["redundant-dir-flag"]);
        for _ in 0..2 {
            assert_eq!(talk.shell("cd wbe && ls").notes(), ["missing-dir"]);
        }
        let lost = if ["pi", "codex"].contains(&talk.host) { vec!["lost-cd"] } else { vec![] };
        let reply = talk.shell("cd web");
        assert_eq!((reply.notes(), reply.rules()), (lost, vec!["web/AGENTS.md"]));
    });
}

#[test]
fn fix_mode_rewrites_and_never_allows_on_claude_code() {
    on_each_host(|scratch, talk| {
        scratch.write("whither.toml", "hooks.mode = 'fix'");
        for _ in 0..2 {
            let reply = talk.shell("cd $(pwd) && ls  -l");
            assert_eq!(reply.command.as_deref(), Some("ls  -l"));
            assert_eq!(reply.json.to_string().contains("allow"), talk.host == "codex");
        }
        assert_eq!(talk.shell("cd wbe && ls").command, None);
    });
}

#[test]
fn a_rewrite_keeps_every_character_or_is_not_made() {
    on_each_host(|_, talk| {
        let talk = Talk { flags: "--mode=fix", ..talk };
        for text in ["\u{feff}", "\u{1b}[31m", "\r", "\u{7}é😀"] {
            let command = format!("sed 's/^{text}//'");
            assert_eq!(talk.shell(&format!("cd . && {command}")).command, Some(command));
        }
        // This may stand for half a character that the host has, and that we cannot give back.
        assert_eq!(talk.shell("cd . && echo \u{fffd}").command, None);
    });
}

#[test]
fn block_mode_always_gives_its_reason() {
    on_each_host(|scratch, talk| {
        scratch.write("whither.toml", "hooks.mode = 'fix'");
        let talk = Talk { flags: "--mode=block", ..talk };
        for _ in 0..2 {
            let reply = talk.shell("cd . && cat web/AGENTS.md");
            assert!(reply.refusal.is_some());
            assert_eq!(reply.notes(), ["redundant-cd"]);
        }
        let reply = talk.shell("git diff web");
        assert_eq!((reply.rules(), &reply.refusal), (vec!["web/AGENTS.md"], &None));
    });
}

#[test]
fn before_write_refuses_once_and_only_writes() {
    on_each_host(|_, talk| {
        let talk = Talk { flags: "--before-write", ..talk };
        assert!(talk.shell("echo x > web/b.ts").refusal.unwrap().contains(WEB));
        assert_eq!(talk.shell("echo x > web/b.ts").json, json!({}));
        let read = talk.shell("git diff api > listing");
        assert_eq!((read.rules(), &read.refusal), (vec!["api/AGENTS.md"], &None));
        assert!(!read.context.contains("not run"));
    });
}

#[test]
fn without_a_ledger_nothing_is_refused_and_files_come_again() {
    for host in HOSTS {
        let scratch = project();
        scratch.write("../state", "not a directory");
        let talk = Talk { flags: "--before-write", ..Talk::new(&scratch, host) };
        for _ in 0..2 {
            assert!(talk.shell("echo x > web/b.ts").context.contains(WEB));
        }
    }
}

#[test]
fn a_directory_that_the_command_makes_is_read_afterwards() {
    on_each_host(|scratch, talk| {
        let command = "scaffold && cd app && ls";
        assert_eq!(talk.shell(command).rules(), NOTHING);
        scratch.write("app/AGENTS.md", "Rule of app.");
        assert_eq!(talk.after(command, "", Value::Null).rules(), ["app"]);
    });
}

#[test]
fn a_cd_into_a_new_checkout_is_followed_afterwards() {
    on_each_host(|scratch, talk| {
        let command = "git worktree add trees/new && cd trees/new/app && touch src/a";
        assert_eq!(talk.shell(command).rules(), NOTHING);
        scratch.write("trees/new/app/src/AGENTS.md", "Rule of src.");
        assert_eq!(talk.after(command, "", Value::Null).rules(), ["src"]);
    });
}

#[test]
fn a_pwd_in_the_output_tells_an_unknown_directory() {
    on_each_host(|scratch, talk| {
        let output = format!("{}\n", scratch.path("web").display());
        assert_eq!(talk.shell("echo $X").context, "");
        assert_eq!(talk.after("echo $X", &output, Value::Null).context, "");
        let reply = talk.shell("cd $X && pwd");
        assert_eq!((reply.context.as_str(), reply.command.is_some()), ("", talk.host == "pi"));
        assert_eq!(talk.after("cd $X && pwd", &output, Value::Null).rules(), ["web/AGENTS.md"]);
    });
}

#[test]
fn a_reported_directory_also_places_the_paths_after_the_cd() {
    for host in ["claude", "openhands"] {
        let scratch = project();
        scratch.write("web/src/AGENTS.md", "Rule of src.");
        let talk = Talk::started(&scratch, host);
        let command = "cd $X && touch src/b.ts";
        assert_eq!(talk.shell(command).context, "");
        assert_eq!(
            talk.after(command, "", json!({"cwd": scratch.path("web")})).rules(),
            ["web/AGENTS.md", "src"]
        );
    }
}

#[test]
fn racing_calls_deliver_once() {
    let scratch = project();
    let talk = Talk::started(&scratch, "claude");
    let holders = std::thread::scope(|scope| {
        let calls: Vec<_> = (0..8).map(|_| scope.spawn(|| talk.shell("git diff web"))).collect();
        calls.into_iter().filter_map(|call| call.join().unwrap().context.find(WEB)).count()
    });
    assert_eq!(holders, 1);
}

#[test]
fn whatever_goes_wrong_the_call_goes_ahead_and_doctor_tells() {
    let scratch = project();
    let good = json!({"hook_event_name": "SessionStart", "cwd": scratch.path(".")}).to_string();
    let fails = |args: &str, payload: &[u8], cause: &str| {
        assert_eq!(succeeded(feed(whither(&scratch, args), payload)), "", "{args}");
        let report = String::from_utf8(whither(&scratch, "doctor").output().unwrap().stdout).unwrap();
        assert!(report.split_once("Last error").unwrap().1.contains(cause), "{report}");
    };
    fails("hook", good.as_bytes(), "name the host");
    fails("hook cursor", good.as_bytes(), "\"cursor\"");
    fails("hook claude --loud", good.as_bytes(), "\"--loud\"");
    fails("hook claude --mode strict", good.as_bytes(), "warn, fix or block");
    fails("hook codex", br#"{"hook_event_name": "SessionStart", "cwd": "here"}"#, "not an absolute path");
    let deep = json!({"hook_event_name": "SessionStart", "cwd": "/a".repeat(100_000)}).to_string();
    fails("hook codex", deep.as_bytes(), "over 4096 bytes");
    for host in ["pi", "openhands", "opencode"] {
        fails(&format!("hook {host}"), b"{}", &format!("run `whither install {host}`"));
        let reply = succeeded(feed(whither(&scratch, &format!("serve --host {host}")), br#"{"cwd": 1}"#));
        assert!(reply.starts_with(r#"{"error":"the payload is not one of"#), "{reply}");
    }
    for host in ["codex", "claude"] {
        for payload in [&b""[..], b"{", b"[]", b"\xff\x00\xfe", br#"{"cwd": 1}"#] {
            fails(&format!("hook {host}"), payload, "the payload is not one of");
        }
    }
}

#[test]
fn half_a_character_or_a_byte_order_mark_does_not_lose_a_call() {
    let scratch = project();
    let payload = format!(
        "\u{feff}{{\"hook_event_name\": \"PreToolUse\", \"cwd\": {},\r\n\"tool_name\": \"Bash\", {}}}",
        json!(scratch.path(".")),
        r#""tool_input": {"command": "git diff api # \ud83d"}"#
    );
    let reply = succeeded(feed(whither(&scratch, "hook codex"), payload.as_bytes()));
    assert!(reply.contains(API) && !reply.contains(ROOT), "{reply}");
}

#[test]
fn it_can_be_disabled() {
    for host in HOSTS {
        let scratch = project();
        let talk = Talk { env: vec![("WHITHER_DISABLE", "1".into())], ..Talk::new(&scratch, host) };
        assert_eq!(talk.start("startup").json, json!({}));
        assert_eq!(talk.shell("cd . && git diff web").json, json!({}));
        assert!(!scratch.path("../state").exists());
    }
}

#[test]
fn loaded_lists_each_file_with_its_reason() {
    let scratch = project();
    assert_eq!(whither(&scratch, "loaded").output().unwrap().status.code(), Some(2));
    let talk = Talk::started(&scratch, "codex");
    talk.shell("cd web && ls");
    talk.with(json!({"agent_id": "helper"})).shell("git diff api");
    let list = |args| {
        succeeded(whither(&scratch, args).output().unwrap()).replace(scratch.top.to_str().unwrap(), "")
    };
    let start = "/repo/AGENTS.md\n  already seen: loaded by the host at the start (18 B)\n";
    let expected = format!(
        "Conversation codex (codex, in /repo)\n{start}/repo/web/AGENTS.md\n  sent: a cd to web (22 B)\nTotal: 40 B\n\n\
         Subagent helper (codex, in /repo)\n{start}/repo/api/AGENTS.md\n  sent: a read of api (22 B)\nTotal: 40 B\n"
    );
    assert_eq!(list("loaded"), expected);
    let json: Value = serde_json::from_str(&list("loaded cod --format json")).unwrap();
    assert_eq!(json["agents"][1]["files"][1]["why"], "a read of api");
}
