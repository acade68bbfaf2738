//! `doctor` knows where a host would not run a sound installation. tests/hosts/test_installation.py asks the real hosts.

use serde_json::json;

use crate::support::hooks::{project, whither};
use crate::support::{Scratch, succeeded};

const SKIPPED: &str = "DOES NOT RUN HERE";

fn team_project(host: &str) -> (Scratch, String) {
    let scratch = project();
    scratch.link("../bin/whither", env!("CARGO_BIN_EXE_whither"));
    let said = run(&scratch, &format!("install {host} --scope project"));
    (scratch, said)
}

fn run(scratch: &Scratch, args: &str) -> String {
    succeeded(whither(scratch, args).output().unwrap())
}

/// Whether it passes, and its report.
fn doctor(scratch: &Scratch, dir: &str) -> (bool, String) {
    let output = whither(scratch, "doctor").current_dir(scratch.path(dir)).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(report.contains(SKIPPED).into()), "{report}");
    (output.status.success(), report)
}

/// Stores the user's answer for `dir`, as the host does.
fn answer(scratch: &Scratch, host: &str, dir: &str, is_trusted: bool) {
    let dir = scratch.path(dir).canonicalize().unwrap().to_str().unwrap().to_owned();
    let level = if is_trusted { "TRUST_FOLDER" } else { "DO_NOT_TRUST" };
    let (file, text) = match host {
        "pi" => (".pi/agent/trust.json", json!({dir: is_trusted}).to_string()),
        "gemini" => (".gemini/trustedFolders.json", json!({dir: level}).to_string()),
        "qwen" => (".qwen/trustedFolders.json", json!({dir: level}).to_string()),
        "copilot" => {
            let folders = if is_trusted { vec![dir] } else { Vec::new() };
            (".copilot/config.json", format!("// Managed.\n{}", json!({"trustedFolders": folders})))
        }
        "codex" => {
            let level = if is_trusted { "trusted" } else { "untrusted" };
            let hook =
                format!("[hooks.state.'{dir}/.codex/hooks.json:pre_tool_use:0:0']\ntrusted_hash = 'x'\n");
            (".codex/config.toml", format!("[projects.'{dir}']\ntrust_level = '{level}'\n{hook}"))
        }
        _ => return,
    };
    scratch.write(&format!("../home/{file}"), text);
}

#[test]
fn a_host_that_reads_only_where_it_starts_needs_the_users_installation_in_a_package() {
    for host in ["claude", "pi", "gemini", "qwen", "codex", "copilot", "opencode", "openhands"] {
        let looks_above = !["claude", "pi", "gemini", "qwen"].contains(&host);
        let (scratch, said) = team_project(host);
        assert_eq!(said.contains("only when started at the project's root"), !looks_above, "{said}");
        answer(&scratch, host, ".", true);
        assert!(doctor(&scratch, ".").0, "{host}");
        let (passes, report) = doctor(&scratch, "web");
        assert_eq!(
            (passes, report.contains(&format!("or run `whither install {host}`"))),
            (looks_above, !looks_above)
        );
        run(&scratch, &format!("install {host}"));
        assert!(doctor(&scratch, "web").0, "{host}");
    }
}

#[test]
fn local_settings_and_a_packages_own_settings_are_found() {
    let (scratch, _) = team_project("claude");
    scratch.link("api/.claude", "../.claude");
    assert_eq!([doctor(&scratch, "api").0, doctor(&scratch, "web").0], [true, false]);
    run(&scratch, "install claude --scope local");
    assert!(doctor(&scratch, "web").0);
}

#[test]
fn a_project_that_is_not_trusted_fails() {
    for host in ["pi", "gemini", "qwen", "codex", "copilot"] {
        let (scratch, said) = team_project(host);
        assert!(said.contains("only once each teammate"), "{said}");
        if host == "qwen" {
            assert!(doctor(&scratch, ".").0);
            scratch
                .write("../home/.qwen/settings.json", r#"{"security": {"folderTrust": {"enabled": true}}}"#);
        }
        assert!(doctor(&scratch, ".").1.contains("does not trust this project"), "{host}");
        for is_trusted in [true, false] {
            answer(&scratch, host, ".", is_trusted);
            assert_eq!(doctor(&scratch, ".").0, is_trusted, "{host}");
        }
        // Gemini CLI then skips the user's hooks too, and Codex has yet to trust them.
        run(&scratch, &format!("install {host}"));
        assert_eq!(doctor(&scratch, ".").0, !["gemini", "codex"].contains(&host), "{host}");
    }
}

#[test]
fn the_nearest_folders_trust_counts() {
    let (scratch, _) = team_project("gemini");
    let [top, root, web] =
        [&scratch.top, &scratch.top.join("repo"), &scratch.path("web")].map(|dir| dir.display().to_string());
    for (folders, passes) in [
        (json!({&top: "TRUST_FOLDER"}), true),
        (json!({&top: "TRUST_FOLDER", &root: "DO_NOT_TRUST"}), false),
        (json!({&top: "DO_NOT_TRUST", &web: "TRUST_PARENT"}), true),
        (json!({&web: "TRUST_FOLDER"}), false),
    ] {
        scratch.write("../home/.gemini/trustedFolders.json", folders.to_string());
        assert_eq!(doctor(&scratch, ".").0, passes, "{folders}");
    }
}

#[test]
fn a_worktree_has_the_trust_of_its_main_checkout() {
    for host in ["copilot", "codex"] {
        let (scratch, _) = team_project(host);
        scratch.commit();
        scratch.git("worktree add -q ../tree");
        answer(&scratch, host, ".", true);
        let (passes, report) = doctor(&scratch, "../tree/web");
        assert!(passes && !report.contains("trust"), "{report}");
        run(&scratch, &format!("uninstall {host} --scope project"));
        assert_eq!(doctor(&scratch, "../tree").1.contains("from the main checkout"), host == "codex");
    }
}

#[test]
fn an_editor_is_told_what_is_supported() {
    let scratch = project();
    for (args, status) in
        [("install cursor", 2), ("uninstall cursor", 2), ("map --host cursor", 0), ("install vscode", 2)]
    {
        let output = whither(&scratch, args).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        assert!(
            said.contains("`whither install claude`") && said.contains("Not supported: findings"),
            "{said}"
        );
        assert_eq!(said.contains("install copilot"), args.contains("vscode"));
    }
    assert_eq!(run(&scratch, "map --host cursor --format json"), run(&scratch, "map --format json"));
    assert!(!scratch.path("../home").exists());
}
