//! `whither stats`, and the tally that hooks keep for it.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::hooks::{HOSTS, Talk, feed, project, whither};
use crate::support::{Scratch, USER_CONFIG, succeeded};

const MISTAKE: &str = "cd web && cd nowhere";

fn stats_in(scratch: &Scratch, dir: &str, args: &str) -> Value {
    let mut command = whither(scratch, &format!("stats --format json {args}"));
    serde_json::from_str(&succeeded(command.current_dir(scratch.path(dir)).output().unwrap())).unwrap()
}

fn stats(scratch: &Scratch) -> Value {
    stats_in(scratch, ".", "")
}

fn tally(scratch: &Scratch) -> PathBuf {
    let files = fs::read_dir(scratch.path("../state/whither/tallies")).unwrap();
    let mut files = files.map(|file| file.unwrap().path());
    files.find(|file| file.extension().is_some_and(|extension| extension == "jsonl")).unwrap()
}

fn error(scratch: &Scratch, args: &str) -> String {
    let output = whither(scratch, &format!("stats {args}")).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_page_in_the_docs_is_what_a_few_conversations_give() {
    let scratch = project();
    scratch.write("web/AGENTS.md", "Use pnpm, and never npm.\n".repeat(60));
    scratch.write("api/AGENTS.md", "Run the migrations first.\n".repeat(20));
    for (host, id) in [("claude", "a"), ("claude", "b"), ("claude", "c"), ("codex", "d")] {
        let mut talk = Talk::new(&scratch, host).with(json!({"session_id": id}));
        talk.flags = "--mode fix";
        talk.start("startup");
        talk.shell("touch web/src/b.ts");
        talk.shell("cd wbe && ls");
        if host == "codex" {
            talk.shell("cd $(pwd) && touch api/a");
            talk.shell("cd biuld; rm -rf src");
        }
    }
    let docs = include_str!("../../docs/stats.md").replace('\r', "");
    let page = succeeded(whither(&scratch, "stats").output().unwrap());
    assert!(docs.contains(&format!("$ whither stats\n{page}```")), "{page}");
    assert_eq!(
        stats(&scratch),
        json!({
            "version": 1, "conversations": 4, "hosts": {"claude": 3, "codex": 1},
            "files": {
                "api/AGENTS.md": {"sent": 1, "bytes": 520},
                "web/AGENTS.md": {"sent": 4, "bytes": 6000},
            },
            "unnamed_files": {"sent": 0, "bytes": 0},
            "findings": {"missing-dir": 5, "redundant-cd": 1, "unchecked-cd": 1}, "refusals": 1, "fixes": 1,
        })
    );
}

#[test]
fn counts_outlast_a_compaction_a_resume_and_the_ledgers() {
    let scratch = project();
    let talk = Talk::started(&scratch, "codex");
    for source in ["compact", "resume", "clear"] {
        talk.shell(MISTAKE);
        talk.start(source);
    }
    fs::remove_dir_all(scratch.path("../state/whither/conversations")).unwrap();
    talk.start("resume");
    talk.with(json!({"agent_id": "helper"})).shell(MISTAKE);
    let stats = stats(&scratch);
    assert_eq!((&stats["conversations"], &stats["findings"]), (&json!(1), &json!({"missing-dir": 4})));
    let listing = succeeded(whither(&scratch, "loaded codex").output().unwrap());
    assert!(listing.ends_with("\nFindings told to the model\n  missing-dir: 4 times\n"), "{listing}");
    let listing = succeeded(whither(&scratch, "loaded --format json").output().unwrap());
    assert!(listing.contains(r#""findings":{"missing-dir":4}"#) && !listing.contains("nowhere"), "{listing}");
}

#[test]
fn only_what_the_model_is_told_is_written() {
    for host in HOSTS {
        let scratch = project();
        scratch.write("web/AGENTS.md", "whither[wrong-dir]: This is only text.\n");
        let mut talk = Talk::started(&scratch, host);
        assert_eq!(stats(&scratch)["hosts"], json!({host: 1}));
        talk.shell("cd . && touch web/a");
        let before = fs::read(tally(&scratch)).unwrap();
        // A matter of style is told once.
        assert_eq!(talk.shell("cd . && touch web/a").context, "");
        if host == "codex" {
            talk.setup = Some("exec >/dev/full 2>/dev/null");
            talk.shell("cd api && cd nowhere");
        }
        assert_eq!(fs::read(tally(&scratch)).unwrap(), before, "{host}");
        assert_eq!(stats(&scratch)["findings"], json!({"redundant-cd": 1}), "{host}");
    }
}

#[test]
fn a_finding_that_waits_for_the_result_counts_when_it_is_told() {
    let scratch = project();
    for (event, findings) in [("BeforeTool", json!({})), ("AfterTool", json!({"missing-dir": 1}))] {
        let payload = json!({
            "hook_event_name": event, "session_id": "a", "cwd": scratch.path("."),
            "tool_name": "run_shell_command", "tool_input": {"command": MISTAKE},
        });
        succeeded(feed(whither(&scratch, "hook gemini"), payload.to_string().as_bytes()));
        assert_eq!(stats(&scratch)["findings"], findings);
    }
}

#[test]
fn a_file_in_parts_is_sent_once() {
    let scratch = project();
    let text: String = (0..1500).map(|number| format!("This is line {number}.\n")).collect();
    scratch.write("web/AGENTS.md", &text);
    let talk = Talk::started(&scratch, "claude");
    let replies = [(); 6].map(|()| talk.shell("touch web/a").context);
    assert!(replies[2].contains("part="));
    assert_eq!(stats(&scratch)["files"]["web/AGENTS.md"], json!({"sent": 1, "bytes": text.len()}));
}

#[test]
fn an_event_that_two_installations_answer_counts_once() {
    let [warn, block] = ["--mode warn", "--mode block"];
    for (flags, refusals) in [(["", ""], 0), ([warn, warn], 0), ([warn, block], 1), ([block, block], 1)] {
        let scratch = project();
        for (flags, installation) in flags.into_iter().zip(["project", "plugin"]) {
            let mut talk = Talk::new(&scratch, "codex");
            (talk.flags, talk.env) = (flags, vec![("WHITHER_INSTALLATION", installation.into())]);
            talk.shell(MISTAKE);
        }
        let stats = stats(&scratch);
        let counts = [&stats["conversations"], &stats["findings"]["missing-dir"], &stats["refusals"]];
        assert_eq!(counts, [1, 1, refusals], "{flags:?}");
    }
}

#[test]
fn racing_hooks_lose_no_count_while_the_tally_is_condensed() {
    let scratch = project();
    Talk::started(&scratch, "codex").shell(MISTAKE);
    let stored = fs::read_to_string(tally(&scratch)).unwrap();
    let line = format!("\n{}", stored.lines().last().unwrap());
    let copies = (1 << 20) / line.len() - 5;
    fs::write(tally(&scratch), line.repeat(copies) + "\n{\"time\":1,\"torn").unwrap();
    std::thread::scope(|scope| {
        for id in 0..12 {
            let scratch = &scratch;
            scope.spawn(move || {
                Talk::new(scratch, "codex").with(json!({"session_id": id.to_string()})).shell(MISTAKE)
            });
        }
    });
    assert!(fs::metadata(tally(&scratch)).unwrap().len() < 10_000);
    let stats = stats(&scratch);
    assert_eq!([&stats["conversations"], &stats["findings"]["missing-dir"]], [13, copies + 12]);
}

#[test]
fn since_leaves_out_what_is_older() {
    let scratch = project();
    Talk::started(&scratch, "codex").shell(MISTAKE);
    let aged = |line: &str| {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        entry["time"] = json!(entry["time"].as_u64().unwrap() - 3 * 24 * 3600);
        format!("\n{entry}")
    };
    let stored = fs::read_to_string(tally(&scratch)).unwrap();
    fs::write(tally(&scratch), stored.trim().lines().map(aged).collect::<String>()).unwrap();
    Talk::started(&scratch, "claude").shell(MISTAKE);
    for (since, count) in [("1h", 1), ("2days", 1), ("1week", 2), ("9999years", 2)] {
        let stats = stats_in(&scratch, ".", &format!("--since {since}"));
        assert_eq!([&stats["conversations"], &stats["findings"]["missing-dir"]], [count, count], "{since}");
    }
    assert!(error(&scratch, "--since soon").contains("such as 12h or 7d"));
    assert!(error(&scratch, "--since 1d a.json").contains("cannot be used with"));
}

#[test]
fn worktrees_and_subdirectories_count_as_their_project() {
    let scratch = project();
    scratch.commit();
    scratch.git("worktree add -q ../beside");
    scratch.git("worktree add -q .trees/inside");
    scratch.repository("../other");
    for (dir, command) in
        [("api", "touch ../web/a"), ("../beside", "touch web/a"), (".", "touch .trees/inside/web/a")]
    {
        let talk = Talk::new(&scratch, "codex").with(json!({"session_id": dir, "cwd": scratch.path(dir)}));
        assert!(talk.shell(command).rules().contains(&"web/AGENTS.md"), "{dir}");
    }
    for dir in ["web/src", "../beside", ".trees/inside"] {
        let stats = stats_in(&scratch, dir, "");
        assert_eq!([&stats["conversations"], &stats["files"]["web/AGENTS.md"]["sent"]], [3, 3], "{stats}");
    }
    scratch.git("worktree remove ../beside");
    assert_eq!(stats(&scratch)["conversations"], 3);
    assert_eq!(stats_in(&scratch, "../other", "")["conversations"], 0);
}

#[test]
fn nothing_from_outside_the_project_or_from_a_command_is_kept() {
    let scratch = project();
    scratch.write("../home/.claude/rules/private.md", "---\npaths: ['**/*.ts']\n---\nMine.\n");
    scratch.write(USER_CONFIG, "[hooks]\nmode = 'fix'\n");
    let talk = Talk::new(&scratch, "codex").with(json!({"session_id": "s3cret-id"}));
    assert!(talk.shell("cd . && TOKEN=s3cret touch web/src/a.ts").context.contains("Mine."));
    let stats = stats(&scratch);
    assert_eq!([&stats["unnamed_files"]["sent"], &stats["fixes"]], [1, 1]);
    for text in [stats.to_string(), fs::read_to_string(tally(&scratch)).unwrap()] {
        assert!(!["s3cret", "private", "touch", "\"/", ".."].iter().any(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn outputs_add_up_however_they_were_saved() {
    let scratch = project();
    Talk::started(&scratch, "codex").shell(MISTAKE);
    let mine = stats(&scratch);
    let windows = format!("\u{FEFF}{mine:#}\n").replace('\n', "\r\n");
    scratch.write("bom", &windows);
    scratch.write("utf16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.write("joined", format!("{mine}\n{windows}"));
    assert_eq!(stats_in(&scratch, ".", "utf16"), mine);
    let sum = feed(whither(&scratch, "stats --format json bom utf16 joined -"), mine.to_string().as_bytes());
    let sum: Value = serde_json::from_str(&succeeded(sum)).unwrap();
    assert_eq!([&sum["conversations"], &sum["hosts"]["codex"], &sum["findings"]["missing-dir"]], [5, 5, 5]);
    assert_eq!(sum["files"]["web/AGENTS.md"], json!({"sent": 5, "bytes": 115}));
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let scratch = project();
    for (text, cause) in [
        ("", "it is empty"),
        ("3 conversations", "is not an output of `whither stats --format json`"),
        (r#"{"version": 1, "conversations": 1, "findings": []}"#, "is not an output of"),
        (r#"{"version": 1, "conversations": 1, "findings": {"a": -1}}"#, "integer `-1`"),
        (r#"{"version": 1, "conversations": 1, "#, "EOF"),
        (r#"{"version": 2}"#, "of version 2, and this whither reads version 1; upgrade"),
    ] {
        scratch.write("a.json", text);
        let error = error(&scratch, "a.json");
        assert!(error.contains("cannot add up a.json") && error.contains(cause), "{error}");
    }
    assert!(error(&scratch, "b.json").contains("No such file"));
}

#[test]
fn a_strangers_file_cannot_drive_the_terminal_or_overflow_it() {
    let scratch = project();
    let names = || (0..100).map(|number| format!("\u{1b}[2J\u{9b}\n{}{number}", "x".repeat(number)));
    let counts: Value = names().map(|name| (name, u64::MAX)).collect();
    let files: Value = names().map(|name| (name, json!({"sent": u64::MAX, "bytes": 0}))).collect();
    let theirs = json!({"version": 1, "conversations": u64::MAX, "hosts": counts, "findings": counts, "files": files, "later": 1});
    scratch.write("a.json", theirs.to_string());
    for format in ["human", "json"] {
        let page =
            succeeded(whither(&scratch, &format!("stats a.json a.json --format {format}")).output().unwrap());
        assert!(!page.contains(['\u{1b}', '\u{9b}']) && page.lines().count() <= 34, "{page}");
    }
}

#[test]
fn a_tally_is_pruned_long_after_the_ledgers() {
    for (days, conversations) in [(390, 1), (410, 0)] {
        let scratch = project();
        Talk::started(&scratch, "codex");
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        fs::File::open(tally(&scratch)).unwrap().set_modified(then).unwrap();
        fs::remove_file(scratch.path("../state/whither/conversations/pruned")).unwrap();
        scratch.repository("../other");
        Talk::new(&scratch, "claude").with(json!({"cwd": scratch.path("../other")})).start("startup");
        assert_eq!(stats(&scratch)["conversations"], conversations);
    }
}
