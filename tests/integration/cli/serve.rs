//! `whither serve`.

use serde_json::{Value, json};

use super::{WHITHER, feed, monorepo, whither};
use crate::support::{Scratch, USER_CONFIG};

/// A line for the conversation `c`, which began in the scratch project.
fn line(scratch: &Scratch, mut event: Value) -> String {
    event["conversation"] = "c".into();
    event["dir"] = json!(scratch.top.join("repo"));
    format!("{event}\n")
}

fn before(scratch: &Scratch, command: &str) -> String {
    line(scratch, json!({"event": "before", "call": "1", "command": command}))
}

fn parsed(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn serve(scratch: &Scratch, flags: &[&str], input: impl AsRef<[u8]>) -> Vec<Value> {
    let reply = whither(scratch, ".", &[&["serve"], flags].concat(), input);
    assert_eq!((reply.status, reply.stderr.as_str()), (Some(0), ""));
    parsed(&reply.stdout)
}

#[test]
fn each_event_gets_one_line_with_its_id() {
    let scratch = monorepo();
    let events = [
        json!({"id": 1, "event": "start", "loaded": ["AGENTS.md"]}),
        json!({"id": "two", "event": "before", "call": "a", "command": "cd $X && ls"}),
        json!({"id": null, "event": "after", "call": "a", "cwd": scratch.path("packages/web")}),
        json!({"event": "before", "call": "b", "files": [{"path": "packages/api/a.py", "via": "write"}]}),
    ];
    let replies = serve(&scratch, &[], events.map(|event| line(&scratch, event)).concat());
    let ids: Vec<_> = replies.iter().map(|reply| reply.get("id").cloned()).collect();
    assert_eq!(ids, [Some(json!(1)), Some(json!("two")), Some(Value::Null), None]);
    assert!(replies[0]["context"].as_str().unwrap().contains("`cd /repo &&`"));
    assert_eq!(replies[1], json!({"id": "two", "follow_up": true}));
    assert_eq!(replies[2]["delivered"], json!(["/repo/packages/web/AGENTS.md"]));
    assert_eq!(replies[3]["delivered"], json!(["/repo/packages/api/CLAUDE.md"]));
}

#[test]
fn a_bad_line_gets_its_cause_and_the_rest_go_on() {
    let scratch = monorepo();
    let event = |event| line(&scratch, event).into_bytes();
    let bad = [
        (b"\n".to_vec(), "expected a JSON object"),
        (b"{\"event\": \n".to_vec(), "EOF"),
        (b"{\"event\": \"\xff\"}\n".to_vec(), "not UTF-8"),
        ([&[b'{'; 17 << 20][..], b"\n"].concat(), "longer than"),
        (b"{\"event\": \"start\"}\n".to_vec(), "`conversation`"),
        (event(json!({"event": "dance"})), "unknown variant `dance`"),
        (event(json!({"event": "before"})), "either `command` or `files`"),
        (event(json!({"event": "before", "command": "ls", "cwd": "web"})), "not an absolute path"),
    ];
    for (bytes, cause) in bad {
        let replies = serve(&scratch, &["--memory"], [bytes, before(&scratch, "ls").into()].concat());
        assert!(replies[0]["error"].as_str().unwrap().contains(cause), "{}", replies[0]);
        assert_eq!(replies[1]["delivered"], json!(["/repo/AGENTS.md"]));
    }
    assert_eq!(serve(&scratch, &[], line(&scratch, json!({"id": 7})))[0]["id"], 7);
}

#[test]
fn lines_from_a_windows_editor_read_the_same() {
    let scratch = monorepo();
    let plain = before(&scratch, "ls").repeat(2);
    let saved = format!("\u{feff}{}", plain.replace('\n', "\r\n").trim_end());
    assert_eq!(serve(&scratch, &["--memory"], saved), serve(&scratch, &["--memory"], plain));
}

#[test]
fn a_conversation_outlasts_the_process_unless_it_is_kept_in_memory() {
    let scratch = monorepo();
    let is_sent = |flags: &[&str]| serve(&scratch, flags, before(&scratch, "ls"))[0] != json!({});
    assert!(is_sent(&["--memory"]));
    assert!(!scratch.path("../state").exists());
    assert!(is_sent(&[]));
    assert!(!is_sent(&[]));
}

#[test]
fn flags_set_the_mode_and_the_hosts_limits() {
    let scratch = monorepo();
    scratch.write("packages/web/AGENTS.md", "A rule.\n".repeat(500));
    let reply = |flag, command| serve(&scratch, &["--memory", flag], before(&scratch, command)).remove(0);
    assert_eq!(reply("--mode=fix", "cd . && ls")["command"], "ls");
    assert!(reply("--mode=block", "cd . && ls")["refusal"].is_string());
    assert!(reply("--before-write", "touch a")["refusal"].is_string());
    assert!(reply("--unknown-dir=probed", "cd $X && ls")["command"].is_string());
    assert!(reply("--unknown-dir=asked", "cd $X && ls")["context"].as_str().unwrap().contains("&& pwd"));
    assert_eq!(reply("--max-context=2000", "ls packages/web")["delivered"], json!(["/repo/AGENTS.md"]));
    let after = line(&scratch, json!({"event": "after", "call": "1", "output": "A rule.\n".repeat(500)}));
    let call = before(&scratch, "cat packages/web/AGENTS.md") + &after;
    let is_sent = |flag| serve(&scratch, &["--memory", flag], &call)[1]["delivered"].is_array();
    assert_eq!([is_sent("--max-output=5000"), is_sent("--max-output=100")], [false, true]);
}

#[test]
fn a_mistake_in_the_configuration_is_a_notice_once() {
    let scratch = monorepo();
    scratch.write(USER_CONFIG, "\nhooks = 1");
    let replies = serve(&scratch, &[], before(&scratch, "ls").repeat(2));
    assert!(replies[0]["notice"].as_str().unwrap().contains("whither.toml: line 2"), "{replies:?}");
    assert_eq!((&replies[0]["delivered"], &replies[1]), (&json!(["/repo/AGENTS.md"]), &json!({})));
}

#[test]
fn it_needs_no_home_and_can_be_disabled() {
    let scratch = monorepo();
    let replies_under = |variables: &[(&str, &str)]| {
        let mut command = scratch.program(WHITHER, ".");
        command.args(["serve", "--memory"]).env_clear().envs(variables.iter().copied());
        parsed(&feed(command, before(&scratch, "ls").as_bytes()).stdout)
    };
    assert_eq!(replies_under(&[])[0]["delivered"], json!([scratch.path("AGENTS.md")]));
    assert_eq!(replies_under(&[("WHITHER_DISABLE", "1")]), [json!({})]);
}

#[test]
fn files_are_withheld_and_text_waits_for_the_end_of_the_call() {
    let common = r#""conversation": "c", "dir": "DIR", "withheld": ["AGENTS.md", "packages/api"]"#;
    let events = [
        r#""event": "before", "call": "1", "command": "touch packages/web/a packages/api/a""#,
        r#""event": "after", "call": "1", "failed": true"#,
        r#""event": "after", "conversation": "other", "ran": {"command": "touch packages/web/a"}"#,
    ];
    let scratch = monorepo();
    let line = |fields: &str| {
        let event: Value = serde_json::from_str(&format!("{{{common}, {fields}}}")).unwrap();
        format!("{event}\n").replace("DIR", scratch.top.join("repo").to_str().unwrap())
    };
    let output = whither(&scratch, ".", &["serve", "--timing", "after"], events.map(line).concat()).stdout;
    let delivered = |line| serde_json::from_str::<Value>(line).unwrap()["delivered"].clone();
    let web = json!(["/repo/packages/web/AGENTS.md"]);
    assert_eq!(output.lines().map(delivered).collect::<Vec<_>>(), [Value::Null, web.clone(), web]);
}
