//! The program on Windows: analysis on a real drive, the ledger's locks, and the installers.
//!
//! `.ci/windows` runs these under Wine.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const HOSTS: [&str; 8] = ["pi", "codex", "claude", "openhands", "opencode", "copilot", "gemini", "qwen"];

/// A project and a home, with a space and an apostrophe in their path, as a user's name may have.
struct Scratch {
    dir: tempfile::TempDir,
    program: PathBuf,
}

impl Scratch {
    fn new() -> Self {
        let dir = tempfile::Builder::new().prefix("it's mine").tempdir().unwrap();
        let scratch = Self { dir, program: std::path::absolute(env!("CARGO_BIN_EXE_whither")).unwrap() };
        scratch.write(r"Repo\.git\HEAD", "ref: refs/heads/main\r\n");
        scratch.write(r"Repo\.git\objects\.keep", "");
        scratch.write(r"Repo\.git\refs\.keep", "");
        scratch.write(r"Repo\AGENTS.md", "ROOT-RULE\r\n");
        scratch.write(r"Repo\Web\AGENTS.md", "WEB-RULE\r\n");
        scratch
    }

    fn path(&self, path: &str) -> String {
        self.dir.path().join(path).to_str().unwrap().into()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(Path::new(&self.path(path)).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn settings(&self, path: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(path)).unwrap()).unwrap()
    }

    fn spawn(&self, args: &[&str]) -> Child {
        let mut command = Command::new(&self.program);
        command.args(args).current_dir(self.path("Repo")).env_clear().env("USERPROFILE", self.path("Home"));
        command.envs(["SYSTEMROOT", "TMP"].map(|name| (name, std::env::var_os(name).unwrap_or_default())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, args: &[&str]) -> String {
        printed(self.spawn(args))
    }

    fn analyze(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(&["analyze", "--format", "json", command])).unwrap()
    }

    /// A hook that has been sent a call of Claude Code's, whose shell is Git Bash.
    fn hook(&self, call: usize, command: &str) -> Child {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "talk", "cwd": self.path("Repo"),
            "tool_use_id": call.to_string(), "tool_name": "Bash", "tool_input": {"command": command},
        });
        let mut child = self.spawn(&["hook", "claude"]);
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        child
    }
}

fn printed(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{text}{errors}");
    text
}

#[test]
fn each_spelling_of_a_directory_on_the_drive_has_its_rule() {
    let scratch = Scratch::new();
    let web = scratch.path(r"Repo\Web");
    let in_git_bash = format!("/{}{}", web[..1].to_lowercase(), web[2..].replace('\\', "/"));
    for spelling in ["Web", "web", &web, &web.replace('\\', "/"), &web.to_uppercase(), &in_git_bash] {
        let answer = scratch.analyze(&format!("cd \"{spelling}\" && npm test"));
        assert!(answer["end"]["dir"].as_str().unwrap().eq_ignore_ascii_case(&web), "{answer}");
        assert_eq!(answer["diagnostics"], json!([]), "{spelling}");
        assert_eq!(answer["context"].as_array().unwrap().len(), 2, "{answer}");
    }
}

#[test]
fn the_drive_decides_which_cd_is_doomed_or_needless() {
    let scratch = Scratch::new();
    let rule = |command: &str| scratch.analyze(command)["diagnostics"][0]["rule"].take();
    assert_eq!(rule("cd Wbe && ls"), "missing-dir");
    assert_eq!(rule("cd Web && cd Web && ls"), "repeated-cd");
    assert_eq!(rule(&format!("cd \"{}\" && ls", scratch.path("REPO"))), "redundant-cd");
}

#[test]
fn the_map_has_the_projects_files() {
    assert!(Scratch::new().run(&["map", "--check"]).contains("Web"));
}

#[test]
fn a_rule_comes_once_in_whatever_case_it_is_reached() {
    let scratch = Scratch::new();
    let first = printed(scratch.hook(1, &format!("touch \"{}\"", scratch.path(r"REPO\WEB\new"))));
    assert!(first.contains("WEB-RULE") && !first.contains("whither["), "{first}");
    assert_eq!(printed(scratch.hook(2, "touch web/new Web/other")), "");
    assert!(scratch.run(&["loaded"]).contains("AGENTS.md"));
}

#[test]
fn a_locked_ledger_stops_no_call_and_is_not_written() {
    let scratch = Scratch::new();
    printed(scratch.hook(1, "touch new"));
    let mut ledgers = fs::read_dir(scratch.path(r"Home\.local\state\whither\conversations")).unwrap();
    let is_ledger = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jsonl");
    let path = ledgers.find_map(|entry| Some(entry.unwrap().path()).filter(is_ledger)).unwrap();
    let ledger = fs::File::options().read(true).write(true).open(path).unwrap();
    let has_rule = |call| printed(scratch.hook(call, "touch Web/new")).contains("WEB-RULE");

    ledger.lock().unwrap();
    assert!(has_rule(2));
    drop(ledger);
    assert_eq!([has_rule(3), has_rule(4)], [true, false]);
}

#[test]
fn racing_calls_deliver_once() {
    let scratch = Scratch::new();
    let hooks: Vec<_> = (0..4).map(|call| scratch.hook(call, "touch Web/new")).collect();
    assert_eq!(hooks.into_iter().map(printed).filter(|reply| reply.contains("WEB-RULE")).count(), 1);
}

#[test]
fn each_host_is_installed_works_and_is_taken_out() {
    let scratch = Scratch::new();
    let original = "{\r\n  \"model\": \"x\"\r\n}\r\n";
    scratch.write(r"Home\.claude\settings.json", original);
    for host in HOSTS {
        assert!(scratch.run(&["install", host]).starts_with("Wrote"));
        assert!(scratch.run(&["install", host]).starts_with("whither is already installed"));
    }
    let report = scratch.run(&["doctor"]);
    assert_eq!(report.matches(": ok, in").count(), HOSTS.len(), "{report}");
    for host in HOSTS {
        assert!(scratch.run(&["install", host, "--scope", "project"]).starts_with("Wrote"));
    }
    scratch.run(&["uninstall", "--scope", "project"]);
    scratch.run(&["uninstall"]);
    assert_eq!(scratch.run(&["doctor"]).matches("not installed").count(), HOSTS.len());
    assert_eq!(fs::read_to_string(scratch.path(r"Home\.claude\settings.json")).unwrap(), original);
}

#[test]
fn each_command_is_for_the_shell_that_runs_it() {
    let scratch = Scratch::new();
    let program = scratch.program.to_str().unwrap().replace('\\', "/");
    for (host, file, pointer) in [
        ("codex", r".codex\hooks.json", "/hooks/PreToolUse/0/hooks/0/commandWindows"),
        ("copilot", r".copilot\hooks\whither.json", "/hooks/preToolUse/0/powershell"),
        ("gemini", r".gemini\settings.json", "/hooks/BeforeTool/0/hooks/0/command"),
        ("qwen", r".qwen\settings.json", "/hooks/PreToolUse/0/hooks/0/command"),
    ] {
        scratch.run(&["install", host]);
        let expected = format!("try {{ & '{program}' hook {host} 2>$null }} catch {{}}; exit 0");
        assert_eq!(scratch.settings(&format!(r"Home\{file}")).pointer(pointer).unwrap(), &expected);
    }
    scratch.run(&["install", "claude"]);
    let for_git_bash = &scratch.settings(r"Home\.claude\settings.json")["hooks"]["PreToolUse"][0]["hooks"][0];
    let words = shlex::split(for_git_bash["command"].as_str().unwrap()).unwrap();
    assert_eq!(words, [&program, "hook", "claude", "||", "true"]);
}

#[test]
fn the_kept_copy_is_renewed_while_it_runs() {
    let mut scratch = Scratch::new();
    let (packaged, kept) = (r"node_modules\whither.exe", r"Home\.local\share\whither\bin\whither.exe");
    let binary = fs::read(&scratch.program).unwrap();
    scratch.write(packaged, &binary);
    scratch.write(kept, [&binary[..], b"another release"].concat());
    scratch.program = scratch.path(kept).into();
    let running = scratch.spawn(&["serve"]);

    scratch.program = scratch.path(packaged).into();
    assert!(scratch.run(&["install", "pi"]).contains("Copied this program"));
    assert!(fs::read(scratch.path(kept)).unwrap() == binary);
    printed(running);
}

#[test]
fn codex_gets_instructions_and_findings_for_powershell() {
    let scratch = Scratch::new();
    scratch.write(r"Repo\Web\src\a.ts", "");
    let told = |dir: &str, command: &str| {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "talk", "cwd": scratch.path(dir),
            "tool_use_id": command, "tool_name": "Bash", "tool_input": {"command": command},
        });
        let mut child = scratch.spawn(&["hook", "codex"]);
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        printed(child)
    };
    let first = told("Repo", r"Get-Content -LiteralPath 'web\src\a.ts' | Select-Object -First 20");
    assert!(first.contains("WEB-RULE") && !first.contains("whither["), "{first}");
    let second = told(r"Repo\Web", r"Get-Content Web\src\a.ts");
    assert!(second.contains("whither[wrong-dir]") && !second.contains("WEB-RULE"), "{second}");
}
