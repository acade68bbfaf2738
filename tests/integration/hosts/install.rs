//! `whither install`, `uninstall` and `doctor`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::hooks::{WEB, feed, project, whither};
use crate::support::{Scratch, succeeded};
use serde_json::{Value, json};

const HOSTS: [&str; 8] = ["pi", "codex", "claude", "openhands", "opencode", "copilot", "gemini", "qwen"];
const CLAUDE: &str = "../home/.claude/settings.json";
const CODEX: &str = "../home/.codex/hooks.json";
const PI: &str = "../home/.pi/agent/settings.json";

fn run(scratch: &Scratch, args: &str) -> String {
    succeeded(whither(scratch, args).output().unwrap())
}

fn read(scratch: &Scratch, path: &str) -> String {
    fs::read_to_string(scratch.path(path)).unwrap()
}

fn settings(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_str(read(scratch, path).trim_start_matches('\u{feff}')).unwrap()
}

/// Every file under the scratch directory.
fn files(scratch: &Scratch) -> String {
    succeeded(scratch.program("find", "../.").args([".", "-type", "f"]).output().unwrap())
}

#[test]
fn installing_is_idempotent_and_uninstalling_leaves_no_file() {
    for target in
        HOSTS.iter().flat_map(|host| ["user", "project"].map(|scope| format!("{host} --scope {scope}")))
    {
        let scratch = project();
        let before = files(&scratch);
        assert!(run(&scratch, &format!("install {target} --dry-run")).starts_with("Would write"));
        assert_eq!(files(&scratch), before);
        assert!(run(&scratch, &format!("install {target}")).starts_with("Wrote"));
        assert!(run(&scratch, &format!("install {target}")).starts_with("whither is already installed"));
        assert!(run(&scratch, &format!("uninstall {target} --dry-run")).starts_with("Would remove"));
        assert!(run(&scratch, &format!("uninstall {target}")).starts_with("Removed"));
        assert!(run(&scratch, &format!("uninstall {target}")).starts_with("whither is not installed"));
        assert_eq!(files(&scratch), before);
    }
}

#[test]
fn every_other_byte_is_kept() {
    let originals = [
        "{\n    \"z\": 1e3,\n    \"a\": [12345678901234567890123, \"\\u00e9\"]\n}",
        "\u{feff}{\r\n\t\"model\": \"}\"\r\n}\r\n",
        r#"{"model":"x"}"#,
        "{}\n",
        " ",
        r#"{"hooks": {}, "packages": []}"#,
        r#"{"hooks": null, "packages": null}"#,
        "{\n  \"hooks\": { \"PreToolUse\": [], \"Stop\": [{ \"hooks\": [] }] },\n  \"packages\": [ \"é\" ]\n}\n",
        "{\n  \"hooks\": {\n    \"PreToolUse\": [{ \"hooks\": [{ \"command\": \"x\" }] }]\n  }\n}\n",
    ];
    for (host, path, key) in [("claude", CLAUDE, "hooks"), ("codex", CODEX, "hooks"), ("pi", PI, "packages")]
    {
        for original in originals {
            let scratch = project();
            scratch.write(path, original);
            run(&scratch, &format!("install {host}"));
            assert!(!settings(&scratch, path)[key].is_null());
            let text = read(&scratch, path);
            assert!(!original.contains('\r') || !text.replace("\r\n", "").contains('\n'), "{text:?}");
            run(&scratch, &format!("install {host} --mode fix"));
            run(&scratch, &format!("uninstall {host}"));
            assert_eq!(read(&scratch, path), original);
            assert!(!files(&scratch).contains("/state/"));
        }
    }
}

#[test]
fn comments_stay_where_the_host_allows_them() {
    let original = "// Mine.\r\n{\r\n  /* why */ \"model\": \"x\" // this\r\n}\r\n";
    for host in ["gemini", "qwen"] {
        let (scratch, path) = (project(), format!("../home/.{host}/settings.json"));
        scratch.write(&path, original);
        run(&scratch, &format!("install {host}"));
        let installed = read(&scratch, &path);
        assert!(["// Mine.", "/* why */", "// this", " hook "].iter().all(|text| installed.contains(text)));
        run(&scratch, &format!("uninstall {host}"));
        assert_eq!(read(&scratch, &path), original);
    }
}

#[test]
fn with_no_host_each_one_on_the_path_is_set_up() {
    let scratch = project();
    assert!(failure(&scratch, "install").contains("no host was found on PATH"));
    for (program, version) in
        [("claude", "2.1.358"), ("qwen", "0.24.4"), ("pi", "0.1.0"), ("codex", "0.177.3")]
    {
        with_host(&scratch, program, version);
    }
    scratch.write(CODEX, "{");
    let before = files(&scratch);

    let said = failure(&scratch, "install");

    assert!(said.contains("Found Pi, to be left as it is: Pi 0.1.0 is too old"), "{said}");
    assert!(said.find("Found Qwen Code, to be set up in") < said.find("Wrote"), "{said}");
    assert!(said.contains("it failed for Codex"), "{said}");
    assert!(read(&scratch, CLAUDE).contains("hook claude"));
    assert!(read(&scratch, "../home/.qwen/settings.json").contains("hook qwen"));
    scratch.write(CODEX, "{}");
    run(&scratch, "uninstall");
    assert_eq!(files(&scratch), before);
}

#[test]
fn an_edit_that_is_made_after_installing_outlasts_uninstalling() {
    let scratch = project();
    scratch.write(CLAUDE, r#"{"model":"old"}"#);
    run(&scratch, "install claude");
    scratch.write(CLAUDE, read(&scratch, CLAUDE).replace("old", "new"));
    run(&scratch, "uninstall claude");
    assert_eq!(settings(&scratch, CLAUDE), json!({"model": "new"}));
}

#[test]
fn claude_starts_at_most_two_processes_for_a_call() {
    let scratch = project();
    run(&scratch, "install claude");
    let hooks = settings(&scratch, CLAUDE)["hooks"].take();
    let count = |event: &str| hooks[event].to_string().matches(" hook claude").count();
    assert_eq!(["PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"].map(count), [1, 1, 1, 0]);
}

#[test]
fn other_hooks_keep_their_places() {
    let scratch = project();
    let group =
        |command: &str| json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]});
    let hooks = |groups: &[Value]| json!({"hooks": {"PreToolUse": groups, "Stop": []}, "model": "x"});
    let (first, last) = (group("echo whither hook codex"), group("other hook codex"));
    scratch.write(CODEX, hooks(&[first.clone(), group("/old/whither hook codex"), last.clone()]).to_string());
    assert!(run(&scratch, "install codex --mode fix").contains("/hooks"));
    let groups = settings(&scratch, CODEX)["hooks"]["PreToolUse"].take();
    assert_eq!((&groups[0], &groups[2], &groups[3]), (&first, &last, &Value::Null));
    let ours = &groups[1]["hooks"][0];
    let command = format!("{} hook codex --mode fix ", env!("CARGO_BIN_EXE_whither"));
    assert!(ours["command"].as_str().unwrap().contains(&command), "{ours}");
    assert_eq!(ours["additionalContextLimit"], 0);
    run(&scratch, "uninstall codex");
    assert_eq!(settings(&scratch, CODEX), hooks(&[first, last]));
}

#[test]
fn a_file_that_cannot_be_understood_is_refused_and_kept() {
    let cases: [(&str, &str, &[u8], &str); 7] = [
        ("claude", CLAUDE, b"{\n\"a\": 1,\n}", "line 3"),
        ("claude", CLAUDE, b"{\n// note\n}", "no comments"),
        ("claude", CLAUDE, b"[]", "not hold a JSON object"),
        ("claude", CLAUDE, b"\xff\xfe{\0}\0", "UTF-8"),
        ("codex", CODEX, br#"{"hooks": []}"#, "not an object"),
        ("codex", CODEX, br#"{"hooks": {"PreToolUse": {}}}"#, "not a list"),
        ("pi", PI, br#"{"packages": "x"}"#, "not a list"),
    ];
    for (host, path, content, cause) in cases {
        let scratch = project();
        scratch.write(path, content);
        let before = files(&scratch);
        let output = whither(&scratch, &format!("install {host}")).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && error.contains(cause) && error.contains(&path[2..]),
            "{error}"
        );
        assert_eq!((fs::read(scratch.path(path)).unwrap(), files(&scratch)), (content.to_vec(), before));
    }
}

#[test]
fn a_link_and_a_files_mode_are_kept() {
    let scratch = project();
    scratch.write("../dotfiles/claude.json", "");
    fs::set_permissions(scratch.path("../dotfiles/claude.json"), fs::Permissions::from_mode(0o600)).unwrap();
    scratch.link(CLAUDE, scratch.path("../dotfiles/claude.json"));
    for command in ["install claude", "uninstall claude"] {
        run(&scratch, command);
        assert!(scratch.path(CLAUDE).is_symlink());
        assert_eq!(scratch.path(CLAUDE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert_eq!(read(&scratch, CLAUDE), "");
}

#[test]
fn the_hosts_own_variables_choose_the_directory() {
    let scratch = project();
    let cases = [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("pi", "PI_CODING_AGENT_DIR", "whither/index.ts"),
    ];
    for (host, variable, file) in cases {
        let dir = scratch.top.join(host);
        succeeded(whither(&scratch, &format!("install {host}")).env(variable, &dir).output().unwrap());
        assert!(dir.join(file).is_file());
    }
    succeeded(
        whither(&scratch, "install claude --scope local").current_dir(scratch.path("web")).output().unwrap(),
    );
    assert!(read(&scratch, ".claude/settings.local.json").contains(env!("CARGO_BIN_EXE_whither")));
}

#[test]
fn the_registered_command_works_from_any_path_and_is_harmless_without_the_binary() {
    let targets = [
        ("claude --scope user", CLAUDE),
        ("claude --scope project", ".claude/settings.json"),
        ("codex --scope user", CODEX),
        ("codex --scope project", ".codex/hooks.json"),
    ];
    for (target, path) in targets {
        let scratch = project();
        let dir = scratch.path("../it's $odd");
        scratch.link("../it's $odd/whither", env!("CARGO_BIN_EXE_whither"));
        succeeded(whither(&scratch, &format!("install {target}")).env("PATH", &dir).output().unwrap());
        let command = settings(&scratch, path)["hooks"]["PreToolUse"][0]["hooks"][0]["command"].take();
        assert_eq!(command.as_str().unwrap().contains("odd"), target.ends_with("user"));
        let call = || {
            let mut shell = scratch.program("/bin/sh", ".");
            shell.args(["-c", command.as_str().unwrap()]).env("PATH", &dir);
            shell
        };
        let input = json!({"command": "git diff web"});
        let payload = json!({"hook_event_name": "PreToolUse", "cwd": scratch.path("."), "tool_name": "Bash", "tool_input": input});
        assert!(succeeded(feed(call(), payload.to_string().as_bytes())).contains(WEB));

        fs::remove_file(dir.join("whither")).unwrap();
        let absent = call().output().unwrap();
        assert_eq!((absent.status.code(), absent.stdout.len()), (Some(0), 0), "{target}");
        assert!(absent.stderr.is_empty() || target == "claude --scope user", "{absent:?}");
    }
}

#[test]
fn doctor_calls_each_installation() {
    let scratch = project();
    assert_eq!(run(&scratch, "doctor").matches("not installed").count(), HOSTS.len());
    for host in HOSTS {
        run(&scratch, &format!("install {host}"));
    }
    let report = run(&scratch, "doctor");
    assert_eq!(report.matches(": ok, in").count(), HOSTS.len(), "{report}");
    assert!(report.contains("until you trust them") && report.contains("Last error: none"));
    assert!(!scratch.path("../state").exists());

    let broken = |cause: &str| {
        let output = whither(&scratch, "doctor").output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.code() == Some(1) && report.contains(cause), "{report}");
    };
    scratch.write(CLAUDE, read(&scratch, CLAUDE).replace(env!("CARGO_BIN_EXE_whither"), "/gone/whither"));
    broken("\"/gone/whither\" failed: the program is not found");
    scratch.write(CODEX, read(&scratch, CODEX).replace("PreToolUse", "Stop"));
    broken("run `whither install codex --scope user`");
    scratch.write(PI, "{}");
    broken("run `whither install pi --scope user`");
    scratch.write(".claude/settings.json", read(&scratch, CLAUDE).replace("/gone", "."));
    broken("was not run");
}

/// Puts a program on the scratch PATH that prints `text`, as a host prints its version.
fn with_host(scratch: &Scratch, program: &str, text: &str) {
    scratch.write("../script", format!("#!/bin/sh\necho '{text}'\n"));
    scratch.put_program("../script", &format!("../bin/{program}"));
}

fn failure(scratch: &Scratch, args: &str) -> String {
    let output = whither(scratch, args).output().unwrap();
    assert!(!output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_host_that_is_too_old_is_refused_and_called_broken() {
    for (host, program, old, oldest) in [
        ("claude", "claude", "2.1.97 (Claude Code)", "2.1.110"),
        ("codex", "codex", "WARNING: 9.9.9\ncodex-cli 0.144.6", "0.145.0"),
        ("pi", "pi", "0.87.1", "0.99.1"),
        ("openhands", "python3", "1.50.1", "1.51.0"),
        ("opencode", "opencode", "1.3.2", "1.14.34"),
        ("copilot", "copilot", "GitHub Copilot CLI 1.0.80.\nRun copilot update to check.", "1.0.89"),
        ("gemini", "gemini", "0.61.0", "0.72.0"),
        ("qwen", "qwen", "0.23.0", "0.24.0"),
    ] {
        let scratch = project();
        assert!(run(&scratch, &format!("install {host}")).contains(&format!("it is {oldest} or later")));
        with_host(&scratch, program, old);
        assert!(failure(&scratch, "doctor").contains("is too old"), "{host}");
        run(&scratch, &format!("uninstall {host}"));

        let before = files(&scratch);
        assert!(
            failure(&scratch, &format!("install {host}"))
                .contains(&format!("needs {oldest} or later. An older"))
        );
        assert_eq!(files(&scratch), before);
        assert!(run(&scratch, &format!("install {host} --any-version")).starts_with("Wrote"));

        with_host(&scratch, program, oldest);
        assert!(!run(&scratch, "doctor").contains(oldest));
    }
}

#[test]
fn a_repositorys_program_is_not_asked_for_a_version() {
    let scratch = project();
    with_host(&scratch, "claude", "1.0.0");
    fs::rename(scratch.path("../bin"), scratch.path("bin")).unwrap();
    succeeded(whither(&scratch, "install claude").env("PATH", "bin").output().unwrap());
}

#[test]
fn a_committed_file_has_only_events_that_an_old_claude_code_knows() {
    let scratch = project();
    run(&scratch, "install claude --scope project");
    let hooks = settings(&scratch, ".claude/settings.json")["hooks"].take();
    assert_eq!(
        Vec::from_iter(hooks.as_object().unwrap().keys()),
        ["SessionStart", "PreToolUse", "PostToolUse"]
    );
}

#[test]
fn doctor_sees_settings_that_turn_hooks_or_instructions_off() {
    let scratch = project();
    scratch.write(CLAUDE, r#"{"disableAllHooks": true, "env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}"#);
    assert!(run(&scratch, "install claude").contains("`disableAllHooks`"));
    assert!(
        failure(&scratch, "doctor").contains("will not run whither, because `disableAllHooks` is set in")
    );
    scratch.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert!(run(&scratch, "doctor").contains("withhold instruction files"));

    run(&scratch, "install codex");
    scratch.write("../home/.codex/config.toml", "[features]\nhooks = false");
    assert!(failure(&scratch, "doctor").contains("features.hooks"));
}

#[test]
fn a_projects_links_cannot_lead_a_change_to_another_file() {
    for (host, link, target) in [
        ("openhands", ".openhands/whither_openhands.py", "../../home/.bashrc"),
        ("openhands", ".openhands/whither_client.py", "../src/main.py"),
        ("openhands", ".openhands", "../home"),
        ("pi", ".pi/whither", "../.git"),
        ("pi", ".pi/settings.json", "../../home/settings.json"),
        ("codex", ".codex/hooks.json", "../package.json"),
        ("claude", ".claude", "../home"),
        ("claude", ".claude/settings.json", "../../home/new/settings.json"),
    ] {
        let scratch = project();
        let victims = ["../home/.bashrc", "../home/settings.json", "src/main.py", "package.json"];
        victims.iter().for_each(|victim| scratch.write(victim, r#"{"name": "whither"}"#));
        scratch.link(link, target);
        let before = files(&scratch);
        for verb in ["install", "uninstall"] {
            assert!(
                failure(&scratch, &format!("{verb} {host} --scope project")).contains("is a link"),
                "{link}"
            );
        }
        assert_eq!(files(&scratch), before);
        assert!(victims.iter().all(|victim| read(&scratch, victim) == r#"{"name": "whither"}"#));
    }
    let scratch = project();
    scratch.write("tools/claude/settings.json", "{}");
    scratch.link(".claude", "tools/claude");
    run(&scratch, "install claude --scope project");
    assert!(read(&scratch, "tools/claude/settings.json").contains("whither hook claude"));
}

#[test]
fn a_file_that_is_not_ours_is_neither_replaced_nor_removed() {
    let scratch = project();
    scratch.write(".pi/whither/client.ts", "export const mine = 1;");
    assert!(failure(&scratch, "install pi --scope project").contains("client.ts is not whither's file"));
    run(&scratch, "uninstall pi --scope project");
    assert_eq!(read(&scratch, ".pi/whither/client.ts"), "export const mine = 1;");
}

#[test]
fn doctor_runs_only_what_answers_an_event() {
    let scratch = project();
    scratch.link("../bin/whither", env!("CARGO_BIN_EXE_whither"));
    run(&scratch, "install claude");
    for arguments in [
        r#""uninstall", "claude""#,
        r#""serve", "--host", "openhands", "--help""#,
        r#""serve", "--host", "pi""#,
    ] {
        scratch
            .write(".openhands/whither_openhands.py", format!(r#"COMMAND: list = ["whither", {arguments}]"#));
        assert!(failure(&scratch, "doctor").contains("not those of a hook"), "{arguments}");
    }
    assert!(scratch.path(CLAUDE).exists());
    scratch.fifo(".codex/hooks.json");
    assert!(failure(&scratch, "doctor").contains("not a regular file"));
}
