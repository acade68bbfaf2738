//! `whither audit`, on trimmed logs that the real hosts wrote, and on made-up ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

/// A scratch home, with the project that the hosts ran in.
struct World {
    home: tempfile::TempDir,
    project: String,
}

impl World {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let project = home.path().canonicalize().unwrap().join("project").to_str().unwrap().to_owned();
        let world = Self { home, project };
        crate::support::make_repository(world.project.as_ref());
        for dir in ["", "packages/web/", "packages/api/", "packages/cli/", "packages/db/"] {
            world.write(&format!("project/{dir}AGENTS.md"), format!("The rule of {dir}"));
        }
        world
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Copies a real log to `name`, as if it had been written in `project`.
    fn copy(&self, fixture: &str, name: &str, project: &str) -> PathBuf {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/audit").join(fixture);
        if source.is_file() {
            return self.write(name, fs::read_to_string(source).unwrap().replace("/project", project));
        }
        for child in fs::read_dir(source).unwrap() {
            let child = child.unwrap().file_name().into_string().unwrap();
            self.copy(&format!("{fixture}/{child}"), &format!("{name}/{child}"), project);
        }
        self.home.path().join(name)
    }

    fn run(&self, logs: &[&Path], format: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_whither"));
        command.env_clear().env("HOME", self.home.path()).current_dir(&self.project);
        command.args(["audit", "--format", format]).args(logs).output().unwrap()
    }

    fn audit(&self, logs: &[&Path]) -> Value {
        let output = self.run(logs, "json");
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn log(&self, records: &[Value]) -> PathBuf {
        self.write("log", records.iter().map(|record| format!("{record}\n")).collect::<String>())
    }

    fn audit_records(&self, records: &[Value]) -> Value {
        self.audit(&[&self.log(records)])
    }

    /// The directories, from the project, whose instructions went unseen.
    fn unseen(&self, report: &Value) -> Vec<String> {
        let unseen = report["instructions"].as_array().unwrap().iter().filter(|file| file["unseen"] != 0);
        unseen
            .map(|file| file["path"].as_str().unwrap()[self.project.len()..].replace("/AGENTS.md", ""))
            .collect()
    }
}

fn findings(report: &Value) -> Vec<(&str, u64)> {
    let findings = report["findings"].as_array().unwrap().iter();
    let mut counts: Vec<_> =
        findings.map(|it| (it["rule"].as_str().unwrap(), it["count"].as_u64().unwrap())).collect();
    counts.sort();
    counts
}

fn directories(report: &Value) -> Vec<&str> {
    report["directories"].as_array().unwrap().iter().map(|entry| entry["dir"].as_str().unwrap()).collect()
}

fn pi(cwd: &str, calls: &[(&str, &str)]) -> Vec<Value> {
    let message = |message| json!({"type": "message", "parentId": null, "message": message});
    let calls = calls.iter().flat_map(|(command, output)| {
        let call = json!({"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": command}});
        let content = json!([{"type": "text", "text": output}]);
        [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "toolResult", "toolCallId": "c", "content": content}),
        ]
    });
    [json!({"type": "session", "cwd": cwd})].into_iter().chain(calls.map(message)).collect()
}

fn claude_call(id: &str, cwd: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    json!({"type": "assistant", "sessionId": "s", "cwd": cwd, "message": {"content": [call]}})
}

fn claude_result(id: &str, cwd: &str, is_error: bool) -> Value {
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": "", "is_error": is_error});
    json!({"type": "user", "sessionId": "s", "cwd": cwd, "message": {"content": [result]}})
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

#[test]
fn reads_what_each_real_host_wrote() {
    let all = ["/packages/api", "/packages/cli", "/packages/db", "/packages/web"].as_slice();
    for (fixture, host, commands, compared, unseen) in [
        ("pi.jsonl", "pi", 3, 0, all),
        ("codex.jsonl", "codex", 4, 0, all),
        ("claude.jsonl", "claude", 3, 2, &["/packages/api", "/packages/cli", "/packages/web"]),
        ("openhands", "openhands", 3, 2, &["/packages/api", "/packages/web"]),
    ] {
        let world = World::new();
        let report = world.audit(&[&world.copy(fixture, "unnamed", &world.project)]);
        assert_eq!(report["hosts"], json!({host: 1}));
        assert_eq!((&report["commands"], &report["damaged_lines"]), (&json!(commands), &json!(0)), "{host}");
        assert_eq!(findings(&report), [("missing-dir", 1), ("redundant-cd", 1)], "{host}");
        assert_eq!(world.unseen(&report), unseen, "{host}");
        assert_eq!(report["predictions"]["compared"], compared, "{host}");
        assert_eq!(report["predictions"]["matched"], compared, "{host}");
    }
}

#[test]
fn finds_the_logs_of_this_project_and_no_other() {
    let world = World::new();
    let other = format!("{}-other", world.project);
    for (fixture, place) in [
        ("pi.jsonl", ".pi/agent/sessions/x/@.jsonl"),
        ("codex.jsonl", ".codex/sessions/2026/01/02/@.jsonl"),
        ("claude.jsonl", ".claude/projects/x/y/subagents/@.jsonl"),
        ("openhands", ".openhands/conversations/@"),
    ] {
        world.copy(fixture, &place.replace('@', "ours"), &world.project);
        world.copy(fixture, &place.replace('@', "theirs"), &other);
    }
    assert_eq!(world.audit(&[])["hosts"], json!({"pi": 1, "codex": 1, "claude": 1, "openhands": 1}));
    let page = String::from_utf8(world.run(&[], "human").stdout).unwrap().replace(&world.project, "/project");
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false}, { insta::assert_snapshot!("audit", page) });
}

#[test]
fn joined_logs_and_repeated_names_count_each_conversation_once() {
    let world = World::new();
    let joined = [
        pi("/a", &[("cd /a && ls", "")]),
        pi("/b", &[("cd /a && ls", "")]),
        vec![claude_call("1", "/c", "ls")],
    ];
    let log = world.log(&joined.concat());
    let conversation = world.copy("openhands", "c", "/d");
    let report =
        world.audit(&[&log, &log, &conversation.join("base_state.json"), &conversation.join("events")]);
    assert_eq!(report["hosts"], json!({"pi": 2, "claude": 1, "openhands": 1}));
    assert_eq!(findings(&report), [("missing-dir", 1), ("redundant-cd", 2)]);
    assert_eq!(report["unchecked_projects"].as_array().unwrap().len(), 4);
}

#[test]
fn a_cd_is_judged_by_its_output_and_never_by_the_disk() {
    let world = World::new();
    let calls = [
        ("cd since-removed && ls", "a b"),
        ("cd web && ls", "bash: line 1: cd: web: No such file or directory\n"),
        ("cd ../api && ls", "zsh:cd:1: no such file or directory: ../api\n"),
        ("cd x || true", "bash: cd: x: No such file or directory\n"),
        ("cd .. && cat build.log", "sh: cd: out: No such file or directory\n"),
    ];
    let report = world.audit_records(&pi(&format!("{}/packages/web", world.project), &calls));
    assert_eq!(findings(&report), [("missing-dir", 1), ("repeated-cd", 1)]);
    assert_eq!(world.unseen(&report), [""; 0]);
}

#[test]
fn a_missing_path_counts_if_its_near_match_is_used_later() {
    let world = World::new();
    let calls = [
        ("cat web/lib/button.ts", "cat: web/lib/button.ts: No such file or directory\n"),
        ("cat web/src/button.ts", "export {}"),
        ("cat notes.txt", "cat: notes.txt: No such file or directory\n"),
        ("cat web/src/button.ts", "export {}"),
    ];
    assert_eq!(findings(&world.audit_records(&pi(&world.project, &calls))), [("missing-path", 1)]);
}

#[test]
fn a_worktree_inside_another_is_counted_by_its_name() {
    let world = World::new();
    let calls = [("git worktree add .worktrees/b", ""), ("git worktree add ../c", "")];
    let report = world.audit_records(&pi(&format!("{}/.worktrees/a", world.project), &calls));
    assert_eq!(findings(&report), [("wrong-dir", 1)]);
}

#[test]
fn a_file_that_was_delivered_read_or_copied_was_seen() {
    let world = World::new();
    world.write("project/packages/cli/CLAUDE.md", "The rule of packages/cli/");
    let delivered =
        format!("<directory_instructions path=\"{0}/packages/web/AGENTS.md\" scope=\"{0}\">", world.project);
    let calls = [
        ("ls packages/web", delivered.as_str()),
        ("cat packages/api/AGENTS.md packages/cli/CLAUDE.md", ""),
        ("ls packages/db", "AGENTS.md"),
    ];
    let report = world.audit_records(&pi(&world.project, &calls));
    assert_eq!(world.unseen(&report), ["/packages/db"]);
    assert_eq!(report["instructions"].as_array().unwrap().len(), 5);
}

#[test]
fn claude_is_compared_only_where_it_keeps_the_directory() {
    let steps = [
        ("/p", "cd a", "/p/a", false),
        ("/p/a", "cd b && make", "/p/a", true),
        ("/p/a", "cd /elsewhere", "/p", false),
        ("/p", "cd a; exit 0", "/p", false),
        ("/p", "cd \"$X\"", "/p/x", false),
        ("/p/x", "make && cd y; true", "/p/x", false),
        ("/p/x", "cd link", "/p/target", false),
    ];
    let mut records: Vec<_> = steps
        .iter()
        .flat_map(|&(cwd, command, end, failed)| {
            [claude_call("1", cwd, command), claude_result("1", end, failed)]
        })
        .collect();
    let mut subagent = claude_call("1", "/p", "cd a");
    subagent["isSidechain"] = true.into();
    records.extend([subagent, claude_result("1", "/p", false)]);
    let report = World::new().audit_records(&records);
    let counts = ["compared", "matched", "possible", "unknown", "wrong", "moved", "moved_matched"];
    assert_eq!(counts.map(|count| report["predictions"][count].as_u64().unwrap()), [4, 1, 1, 1, 1, 3, 1]);
    assert_eq!(report["predictions"]["examples"][0]["line"], 13);
    assert_eq!(findings(&report), [("lost-cd", 1)]);
}

#[test]
fn a_queued_call_starts_where_the_one_before_it_ended() {
    let report = World::new().audit_records(&[
        claude_call("1", r"C:\Work", "cd /c/work/App"),
        claude_call("2", r"C:\Work", "cd C:/Work && ls"),
        claude_result("1", r"C:\Work\App", false),
        claude_result("2", r"c:\work", false),
    ]);
    assert_eq!(findings(&report), []);
    assert_eq!(report["predictions"]["moved_matched"], 2);
    assert_eq!(directories(&report), [r"C:\Work", r"C:\Work\App"]);
}

#[test]
fn codex_calls_count_once_in_their_own_directory_and_shell() {
    let call = |id, name, arguments: Value| {
        codex(
            "response_item",
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string()}),
        )
    };
    let output =
        |id| codex("response_item", json!({"type": "function_call_output", "call_id": id, "output": ""}));
    let ran = |id, argv: &[&str], cwd| {
        let item = json!({"type": "CommandExecution", "id": id, "command": argv, "cwd": cwd});
        codex("event_msg", json!({"type": "item_completed", "item": item}))
    };
    let report = World::new().audit_records(&[
        codex("session_meta", json!({"cwd": "/p"})),
        call("old", "shell", json!({"command": ["bash", "-lc", "cd /p/a && ls"], "workdir": "a"})),
        output("old"),
        call("slow", "exec_command", json!({"cmd": "make"})),
        output("slow"),
        ran("slow", &["/bin/zsh", "-lc", "make"], "file:///p"),
        ran("code", &["/bin/zsh", "-lc", "make"], "file:///p/my%20dir"),
        codex("session_meta", json!({"cwd": r"C:\w"})),
        call("ps", "shell_command", json!({"command": "cd .; dir"})),
        ran("ps2", &[r"C:\bin\pwsh.exe", "-Command", "cd .; dir"], "file:///C:/w"),
        ran("cmd", &["cmd.exe", "/c", "cd ."], "file:///C:/w"),
        ran("git", &[r"C:\Git\bash.exe", "-lc", "make"], "file:///C:/w/b"),
    ]);
    assert_eq!((&report["commands"], &report["passed_over"]), (&json!(6), &json!(1)));
    assert_eq!(findings(&report), [("redundant-cd", 3)]);
    assert_eq!(directories(&report), [r"C:\w", "/p", "/p/a", "/p/my dir", r"C:\w\b"]);
}

#[test]
fn an_exported_document_is_read_however_it_was_saved() {
    let world = World::new();
    let state = json!({"input": {"command": "cd . && ls", "workdir": "packages/web"}, "output": ""});
    let part = json!({"type": "tool", "callID": "1", "tool": "bash", "state": state});
    let info = json!({"id": "s", "projectID": "p", "directory": world.project});
    let export = format!("{:#}\n", json!({"info": info, "messages": [{"parts": [part]}]}));
    for text in [export.clone(), format!("\u{feff}{}", export.replace('\n', "\r\n"))] {
        let report = world.audit(&[&world.write("export.json", text)]);
        assert_eq!((&report["hosts"], &report["damaged_lines"]), (&json!({"opencode": 1}), &json!(0)));
        assert_eq!(findings(&report), [("redundant-cd", 1)]);
        assert_eq!(world.unseen(&report), ["/packages/web"]);
    }
    let cut = world.audit(&[&world.write("export.json", &export[..export.len() - 5])]);
    assert_eq!((&cut["commands"], &cut["damaged_lines"]), (&json!(1), &json!(1)));
}

#[test]
fn damaged_lines_are_counted_and_the_rest_is_read() {
    let world = World::new();
    let [header, call, result] = pi("/p", &[("cd /p && ls", "")]).try_into().unwrap();
    let mut log = format!("\u{feff}{header}\r\n\r\n{{\"cut\": \n[1]\n{}\n", "[".repeat(9 << 20)).into_bytes();
    log.extend(b"\xff\0\n");
    log.extend(format!("{call}\r\n{result}\r\n{{\"type\":").bytes());
    let report = world.audit(&[&world.write("log", log)]);
    assert_eq!((&report["damaged_lines"], &report["oversized_lines"]), (&json!(4), &json!(1)));
    assert_eq!(findings(&report), [("redundant-cd", 1)]);
}

#[test]
fn a_bad_argument_is_named_and_the_others_are_still_reported() {
    let world = World::new();
    let (good, notes) = (world.log(&pi("/p", &[("ls", "")])), world.write("notes", "hello\n"));
    let output = world.run(&[Path::new("absent"), &notes, &good], "json");
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(errors.contains("absent: No such file") && errors.contains("notes: not a log of"), "{errors}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["commands"], &report["damaged_lines"]), (&json!(1), &json!(0)));
}

#[test]
fn text_from_a_log_cannot_reach_the_terminal_as_an_escape() {
    let world = World::new();
    let nasty = "\u{1b}]0;x\u{7}\u{9b}2J\r\u{202e}";
    let log = world.log(&pi(&format!("/p{nasty}"), &[(&format!("cd . && cat '{nasty}/a'"), "")]));
    for format in ["human", "json"] {
        let text = String::from_utf8(world.run(&[&log], format).stdout).unwrap();
        assert!(
            text.contains("]0;x") && !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}']),
            "{text}"
        );
    }
    assert_eq!(world.audit(&[&log])["findings"][0]["examples"][0]["cwd"], format!("/p{nasty}"));
}

#[test]
fn a_wrong_directory_is_known_by_the_logs_own_errors() {
    let world = World::new();
    let web = format!("{}/packages/web", world.project);
    let count = |cwd: &str, command: &str, output: &str| {
        let mut result = claude_result("2", cwd, true);
        result["message"]["content"][0]["content"] = output.into();
        let first = [claude_call("1", &world.project, "cd packages/web"), claude_result("1", cwd, false)];
        let report = world.audit_records(&[&first[..], &[claude_call("2", cwd, command), result]].concat());
        findings(&report).into_iter().find(|(rule, _)| *rule == "wrong-dir").map_or(0, |(_, count)| count)
    };
    let no_match = "fatal: pathspec 'packages/web/a.ts' did not match any files";
    assert_eq!(count(&web, "git add packages/web/a.ts", no_match), 1);
    assert_eq!(count(&web, "cat web/a.ts", "cat: web/a.ts: No such file or directory"), 1);
    assert_eq!(count(&web, "npm run verify", "npm error Missing script: \"verify\""), 1);
    for (command, output) in [
        ("node --run verify", "Missing script: \"verify\" for /p/package.json"),
        ("cargo test", "error: could not find `Cargo.toml` in `/p` or any parent directory"),
        ("go vet ./...", "pattern ./...: directory prefix . does not contain main module"),
        ("pnpm --filter web test", "No projects matched the filters in \"/p\""),
        ("git show HEAD:a.ts", "fatal: path 'packages/web/a.ts' exists, but not 'a.ts'"),
    ] {
        assert_eq!(count(&web, command, output), 1, "{command}");
        assert_eq!(count(&web, "cat build.log", output), 0, "{output}");
    }

    assert_eq!(count(&web, "git add packages/web/a.ts", ""), 0);
    assert_eq!(count(&web, "cat typo.ts", "cat: typo.ts: No such file or directory"), 0);
    assert_eq!(count(&web, "cat web/a.ts || true", "cat: web/a.ts: No such file or directory"), 0);
    assert_eq!(count(&world.project, "npm run verify", "npm error Missing script: \"verify\""), 0);
}

#[test]
fn a_log_that_would_not_show_a_load_cannot_tell() {
    let world = World::new();
    world.write("project/packages/web/CLAUDE.md", "@AGENTS.md");
    let verdicts = |first: Value| {
        let mut read = claude_call("1", &world.project, "");
        read["message"]["content"][0] = json!({"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "packages/web/a.ts"}});
        let report =
            world.audit_records(&[first, read, claude_call("2", &world.project, "cat packages/db/a.ts")]);
        let files = report["instructions"].as_array().unwrap();
        ["", "/packages/web", "/packages/db"].map(|dir| {
            let file = files
                .iter()
                .find(|file| file["path"] == format!("{}{dir}/AGENTS.md", world.project))
                .unwrap();
            ["unseen", "cannot_tell"].into_iter().find(|count| file[count] == 1).unwrap_or("seen")
        })
    };
    let old = json!({"type": "user", "sessionId": "s", "cwd": world.project});
    assert_eq!(verdicts(old.clone()), ["cannot_tell", "cannot_tell", "unseen"]);
    let mut recent = old.clone();
    recent["type"] = "attachment".into();
    recent["attachment"] =
        json!({"type": "instructions", "files": [{"path": format!("{}/AGENTS.md", world.project)}]});
    assert_eq!(verdicts(recent), ["seen", "unseen", "unseen"]);
    let mut continued = old;
    continued["parentUuid"] = "earlier".into();
    assert_eq!(verdicts(continued), ["cannot_tell"; 3]);
}

#[test]
fn a_call_counts_once_across_checkpoints_and_forks() {
    let world = World::new();
    for fixture in ["pi.jsonl", "codex.jsonl", "claude.jsonl"] {
        let whole = world.copy(fixture, "whole", &world.project);
        let (text, alone) = (fs::read_to_string(&whole).unwrap(), world.audit(&[&whole]));
        let checkpoint = world.write("checkpoint", text.lines().take(12).collect::<Vec<_>>().join("\n"));
        let mut with_copies = world.audit(&[&checkpoint, &whole, &world.write("copy", &text)]);
        with_copies["logs"] = 1.into();
        assert_eq!(with_copies, alone, "{fixture}");
    }
    let call = |session: &str, number: u8| {
        let mut call = claude_call(&format!("toolu_{number:024}"), "/p", "cd . && ls");
        call["sessionId"] = session.into();
        call
    };
    let report =
        world.audit_records(&[call("parent", 1), call("parent", 2), call("fork", 1), call("fork", 3)]);
    assert_eq!((&report["conversations"], findings(&report)), (&json!(2), vec![("redundant-cd", 3)]));
}

#[test]
fn a_colleagues_logs_are_mapped_onto_this_checkout() {
    let world = World::new();
    for theirs in ["/Users/dev/work/repo", r"C:\work\repo"] {
        let log = world.log(&pi(theirs, &[("cat packages/api/AGENTS.md; ls packages/db", "")]));
        assert_eq!(world.audit(&[&log])["unchecked_projects"][0]["dir"], theirs);
        let report = world.audit(&[&log, "--map".as_ref(), theirs.as_ref()]);
        assert_eq!(world.unseen(&report), ["/packages/db"]);
        assert_eq!(directories(&report)[0], format!("{}/packages/api", world.project));
    }
}

#[test]
fn a_word_counts_only_if_the_output_shows_that_zsh_refused_it() {
    let world = World::new();
    let calls = [
        ("grep -r a --include=*.ts .", "(eval):1: no matches found: --include=*.ts"),
        ("cat app/[id]/a.ts", "zsh:1: no matches found: app/[id]/a.ts"),
        ("echo ===", "(eval):1: == not found"),
        ("status=1", "zsh: read-only variable: status"),
        ("ls *.none", "(eval):1: no matches found: *.none"),
        ("grep -r a --include=*.go .", "main.go:a"),
    ];
    assert_eq!(findings(&world.audit_records(&pi(&world.project, &calls))), [("zsh-word", 4)]);
}

#[test]
fn a_glob_maps_the_logs_of_many_checkouts() {
    let world = World::new();
    let checkouts = ["/home/a/repo", "/home/b/repo", "/ci/1/2/repo", r"C:\Users\c\Repo", "/odd/[x]"];
    let logs = checkouts.map(|theirs| pi(theirs, &[(&format!("touch packages/db/repo # in {theirs}"), "")]));
    let log = world.log(&logs.concat());
    let globs = ["/home/*/repo", "/ci/**/repo", r"c:\users\*\repo", "/odd/[x]"]
        .map(|glob| ["--map", glob].map(Path::new));
    let report = world.audit(&[&[&*log], globs.as_flattened()].concat());
    assert_eq!(report["directories"], json!([{"dir": format!("{}/packages/db", world.project), "calls": 5}]));
    assert_eq!(report["unchecked_projects"], json!([]));
    let output = world.run(&[&log, "--map".as_ref(), "/home/*/{repo".as_ref()], "json");
    assert!(String::from_utf8(output.stderr).unwrap().contains("not a valid glob"));
}

#[test]
fn no_directory_is_listed_that_never_existed() {
    let world = World::new();
    let calls = [
        ("cat packages/wbe/a.ts", "cat: packages/wbe/a.ts: No such file or directory"),
        ("cd packages/web && git diff -- packages/web/src/a.ts", ""),
        ("cd maybe 2>/dev/null; ls", "a"),
        ("test -d perhaps && cd perhaps", ""),
        ("rm -f stale/a.txt", ""),
        ("cd biuld; rm -r a.txt", "whither[unchecked-cd]: It will fail.\nThe command was not run."),
        ("cat removed/a.ts", "text"),
        ("cat packages/api/none.ts", "cat: packages/api/none.ts: No such file or directory"),
        ("cd packages/web && ls", "a"),
    ];
    let reads = [("guessed/a.ts", "ENOENT: no such file or directory"), ("moved/a.ts", "text")].map(
        |(path, text)| {
            let call = json!({"type": "toolCall", "id": "r", "name": "read", "arguments": {"path": path}});
            [
                json!({"role": "assistant", "content": [call]}),
                json!({"role": "toolResult", "toolCallId": "r", "content": text}),
            ]
            .map(|message| json!({"type": "message", "parentId": null, "message": message}))
        },
    );
    // Only the disk shows that packages/api is there.
    for (project, expected) in [
        (world.project.as_str(), &["/moved", "/packages/api", "/packages/web", "/removed"][..]),
        ("/elsewhere", &["/moved", "/packages/web", "/removed"]),
    ] {
        let report = world.audit_records(&[pi(project, &calls), reads.concat()].concat());
        let mut listed: Vec<_> = directories(&report).iter().map(|dir| &dir[project.len()..]).collect();
        listed.sort();
        assert_eq!(listed, expected);
    }
}

#[test]
fn whithers_own_findings_count_once_and_only_where_it_told_them() {
    let world = World::new();
    let cwd = world.project.as_str();
    let attachment = |uuid: &str, attachment| json!({"type": "attachment", "sessionId": "s", "cwd": cwd, "uuid": uuid, "attachment": attachment});
    let added =
        |uuid, text: &str| attachment(uuid, json!({"type": "hook_additional_context", "content": [text]}));
    let result = |id, text: &str, is_error| {
        let mut result = claude_result(id, cwd, is_error);
        result["message"]["content"][0]["content"] = text.into();
        result
    };
    let wrong_dir = "whither[wrong-dir]: The path was wrong.\n";
    let file = format!("<directory_instructions path=\"/a\">\n{wrong_dir}</directory_instructions>\n");
    let records = [
        claude_call("1", cwd, "cd $(pwd) && git diff -- a"),
        attachment("a", json!({"type": "hook_success", "stdout": wrong_dir})),
        added("b", &format!("{file}whither[redundant-cd]: It did nothing.\n{wrong_dir}")),
        result("1", "", false),
        claude_call("2", cwd, "cd $(pwd) && cat notes"),
        result("2", wrong_dir, false),
        claude_call("3", cwd, "cat notes; false"),
        result("3", &format!("Exit code 1\n{wrong_dir}"), true),
        claude_call("4", cwd, "touch ../main/a"),
        result(
            "4",
            "PreToolUse:Bash hook error: whither[leaves-worktree]: It leaves.\nThe command was not run.",
            true,
        ),
    ];
    let (log, copy) = (world.log(&records), world.home.path().join("copy"));
    fs::copy(&log, &copy).unwrap();
    let report = world.audit(&[&log, &copy]);
    assert_eq!(findings(&report), [("leaves-worktree", 1), ("redundant-cd", 2), ("wrong-dir", 1)]);
    assert!(report["findings"].as_array().unwrap().iter().all(|finding| finding["told"] == 1), "{report}");
    let page = String::from_utf8(world.run(&[&log], "human").stdout).unwrap();
    assert!(page.contains("wrong-dir  1 time, 1 told by whither\n      The path was wrong.\n"), "{page}");
}

#[test]
fn todays_prohibitions_are_tried_on_past_calls() {
    let world = World::new();
    let entries =
        "{ command = 'npm', under = 'packages/web', reason = 'x' }, { write = '*.lock', reason = 'x' }";
    world.write("project/whither.toml", format!("forbid = [{entries}]"));
    let calls = [("cd web && npm ci", ""), ("npm ci", ""), ("npm --prefix api ci", "")];
    let mut records = pi(&format!("{}/packages", world.project), &calls);
    let write = json!({"type": "toolCall", "id": "w", "name": "write", "arguments": {"path": "a.lock"}});
    records.push(
        json!({"type": "message", "parentId": null, "message": {"role": "assistant", "content": [write]}}),
    );
    assert_eq!(findings(&world.audit_records(&records)), [("forbidden", 2)]);
}

#[test]
fn powershell_commands_are_audited() {
    let world = World::new();
    let command = format!(r"Set-Location '{}'; Get-Content packages\web\a.ts", world.project);
    let mut call = claude_call("1", &world.project, &command);
    call["message"]["content"][0]["name"] = "PowerShell".into();
    let report = world.audit_records(&[call, claude_result("1", &world.project, false)]);
    assert_eq!((findings(&report), &report["passed_over"]), (vec![("redundant-cd", 1)], &json!(0)));
    assert!(directories(&report).iter().any(|dir| dir.ends_with("packages/web")), "{report}");
}
