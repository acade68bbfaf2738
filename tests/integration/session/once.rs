//! Instructions that always arrive, and arrive once.

use serde_json::json;

use crate::support::hooks::{Reply, Talk, project, whither};
use crate::support::{Scratch, succeeded};

const EDIT: &str = "sed -i s/a/b/ web/src/a.ts";
const NONE: [&str; 0] = [];

/// A rule for `file`, and then about 20 bytes in each further line.
fn lengthen(scratch: &Scratch, file: &str, lines: usize) {
    let filler: String = (0..lines).map(|line| format!("Line {line:04} of filler\n")).collect();
    scratch.write(file, format!("Rule of {file}.\n{filler}"));
}

/// All that is said about a command, which Bash runs between the two hooks.
fn really(talk: &Talk, command: &str) -> Reply {
    let before = talk.shell(command);
    let output = talk.scratch.program("bash", ".").args(["-c", command]).output().unwrap();
    let after = talk.after(command, &String::from_utf8_lossy(&output.stdout), json!({}));
    Reply { context: before.context + &after.context, ..after }
}

fn loaded(scratch: &Scratch) -> String {
    succeeded(whither(scratch, "loaded").output().unwrap())
}

#[test]
fn the_output_decides_whether_a_file_was_printed() {
    for (command, is_printed) in [
        ("cat web/AGENTS.md", true),
        ("tail -n +1 web/AGENTS.md web/src/a.ts", true),
        ("cd web && sed -n 1,900p AGENTS.md | nl", true),
        ("cat web/AGENTS.md && sed -i s/a/b/ web/src/a.ts", true),
        ("find . -name AGENTS.md -exec cat {} +", true),
        ("find . -name AGENTS.md", false),
        ("head -3 web/AGENTS.md", false),
        ("cat web/AGENTS.md | wc", false),
    ] {
        let scratch = project();
        lengthen(&scratch, "web/AGENTS.md", 650);
        scratch.commit();
        let talk = Talk::started(&scratch, "codex");
        let said = really(&talk, command).context + &talk.shell(EDIT).context;
        assert_eq!(said.matches("Line 0649").count(), usize::from(!is_printed), "{command}");
    }
}

#[test]
fn a_file_that_may_be_printed_waits_for_that_call_but_not_past_a_write() {
    let scratch = project();
    let talk = Talk::started(&scratch, "codex");
    assert_eq!(talk.shell("head -50 web/AGENTS.md").rules(), NONE);
    assert_eq!(talk.shell("ls web").rules(), NONE);
    assert_eq!(talk.shell(EDIT).rules(), ["web/AGENTS.md"]);
}

fn claude_with_long_file() -> Scratch {
    let scratch = Scratch::new(&["CLAUDE.md", "web/src/a.ts"]);
    lengthen(&scratch, "web/CLAUDE.md", 200);
    scratch
}

#[test]
fn a_hosts_long_file_waits_for_a_read_and_is_then_asked_for() {
    let scratch = claude_with_long_file();
    let talk = Talk::started(&scratch, "claude");
    assert_eq!(talk.shell("cd web && make").context + &talk.shell("git -C web status").context, "");
    let asked = talk.shell("cd web && tac src/a.ts");
    assert!(asked.context.contains("web/CLAUDE.md is long") && asked.rules().is_empty());
    assert_eq!(talk.shell("tac web/src/a.ts").context, "");
    assert_eq!(talk.tool("Read", json!({"file_path": scratch.path("web/CLAUDE.md")})).context, "");
    assert_eq!(talk.shell(EDIT).context, "");
    talk.tool("Read", json!({"file_path": scratch.path("web/src/a.ts")}));
    assert!(!loaded(&scratch).contains("duplicate"));
}

#[test]
fn a_long_file_that_was_asked_for_in_vain_is_sent_and_its_second_copy_counted() {
    let scratch = claude_with_long_file();
    let talk = Talk::started(&scratch, "claude");
    assert_eq!(talk.shell(EDIT).rules(), NONE);
    assert_eq!(talk.shell(EDIT).rules(), ["web/CLAUDE.md"]);
    talk.tool("Read", json!({"file_path": scratch.path("web/src/a.ts")}));
    assert!(loaded(&scratch).contains("of which 4.0 KB is duplicate"), "{}", loaded(&scratch));
}

/// Claude Code never loads a file of which its model has seen a part.
#[test]
fn claude_gets_the_file_that_it_has_seen_only_the_start_of() {
    let scratch = claude_with_long_file();
    let talk = Talk::started(&scratch, "claude");
    assert!(really(&talk, "head -3 web/CLAUDE.md").context.contains("Line 0199"));
    talk.tool("Read", json!({"file_path": scratch.path("web/src/a.ts")}));
    assert!(!loaded(&scratch).contains("duplicate"));
}

#[test]
fn a_codemod_brings_the_instructions_of_what_it_changed() {
    for (command, expected) in [
        ("grep -rl old . --include=*.ts | xargs sed -i s/old/new/", &["web/AGENTS.md"][..]),
        ("find . -name '*.ts' -exec sed -i s/old/new/ {} +", &["api/AGENTS.md", "web/AGENTS.md"]),
        ("sed -i s/old/new/ $(git grep -l old -- '*.ts')", &["web/AGENTS.md"]),
        ("git ls-files '*b.ts' | xargs rm", &["api/AGENTS.md"]),
        ("sh tools/format", &["web/AGENTS.md"]),
        ("git checkout -q other", &[]),
    ] {
        let scratch = project();
        scratch.write("web/src/a.ts", "older");
        scratch.write("api/b.ts", "fine");
        scratch.write("tools/format", "echo new > web/src/a.ts");
        scratch.commit();
        scratch.git("branch other");
        scratch.write("web/src/a.ts", "old");
        scratch.git("commit -qam second");
        // A file's date is exact only to a tick of the clock.
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert_eq!(really(&Talk::started(&scratch, "codex"), command).rules(), expected, "{command}");
    }
}

#[test]
fn staging_and_committing_only_name() {
    for command in ["git add web/src/a.ts", "git commit -m x web/src/a.ts"] {
        let reply = Talk::started(&project(), "codex").shell(command);
        assert!(reply.rules().is_empty() && reply.context.contains("web/AGENTS.md"), "{command}");
    }
}

#[test]
fn the_instructions_in_use_outlast_a_compaction_within_a_budget() {
    let scratch = project();
    scratch.write(".cursor/rules/ts.mdc", "---\nglobs: web/**/*.ts\n---\nRule of ts.");
    lengthen(&scratch, "db/AGENTS.md", 500);
    let talk = Talk::started(&scratch, "codex");
    for command in ["cat api/x", EDIT, "touch db/x"] {
        talk.shell(command);
    }
    assert_eq!(talk.start("compact").rules(), ["web/AGENTS.md", "ts"]);
    assert_eq!(talk.shell(EDIT).context, "");
    assert_eq!(talk.shell("touch api/x db/x").rules(), ["api/AGENTS.md", "db/AGENTS.md"]);
}

#[test]
fn only_the_latest_scopes_are_in_use() {
    let names = ["a", "b", "c", "d", "e", "f"].map(|dir| format!("{dir}/AGENTS.md"));
    let scratch = Scratch::new(&names.each_ref().map(String::as_str));
    let talk = Talk::started(&scratch, "codex");
    for name in &names {
        talk.shell(&format!("touch {}", name.replace("AGENTS.md", "x")));
    }
    assert_eq!(talk.start("compact").rules(), ["f/AGENTS.md", "e/AGENTS.md", "d/AGENTS.md", "c/AGENTS.md"]);
}

#[test]
fn the_start_says_how_instructions_come_unless_none_will() {
    let scratch = project();
    let says_so =
        || Talk::new(&scratch, "codex").start("startup").context.contains("directory_instructions tags");
    assert!(says_so());
    scratch.write("../home/.codex/config.toml", "project_doc_max_bytes = 0");
    assert!(!says_so());
}

#[test]
fn a_long_file_costs_one_refusal_and_its_parts_are_numbered() {
    let scratch = project();
    lengthen(&scratch, "web/AGENTS.md", 1200);
    let talk = Talk { flags: "--before-write", ..Talk::started(&scratch, "claude") };
    for part in 1..=3 {
        let reply = talk.tool("Write", json!({"file_path": scratch.path("web/new.ts")}));
        assert_eq!(reply.refusal.is_some(), part == 1);
        assert!(reply.summary()[0].contains(&format!("web/AGENTS.md (part {part} of 3, ")), "{reply:?}");
    }
}

#[test]
fn a_move_is_not_told_where_the_host_tells_it() {
    for (version, is_told) in [("2-1-200", true), ("2-1-358", false)] {
        let scratch = project();
        let mut talk = Talk::started(&scratch, "claude");
        talk.env.push(("AI_AGENT", format!("claude-code_{version}_harness")));
        talk.shell("cd web");
        let reply = talk.after("cd web", "", json!({"cwd": scratch.path("web")}));
        assert_eq!(reply.context.contains("The shell is now in"), is_told, "{version}");
    }
}

#[test]
fn what_is_always_on_in_a_package_reaches_every_host() {
    let scratch = Scratch::new(&[
        ".claude/CLAUDE.md",
        ".claude/rules/all.md",
        "web/.claude/CLAUDE.md",
        "web/.claude/rules/all.md",
        "web/.cursor/rules/on-request.mdc",
    ]);
    scratch.write("web/.cursor/rules/all.mdc", "---\n\"alwaysApply\": true\n---\nRule of cursor.");
    let talk = Talk::started(&scratch, "codex");
    assert_eq!(talk.shell("touch api/x").rules(), NONE);
    assert_eq!(talk.shell(EDIT).rules(), ["web/.claude/CLAUDE.md", "web/.claude/rules/all.md", "cursor"]);
}

#[test]
fn codexs_fallback_names_count_where_there_is_no_agents_md() {
    let scratch = Scratch::new(&["web/AGENTS.md", "web/TEAM.md", "api/TEAM.md", "api/.env"]);
    scratch.write("../home/.codex/config.toml", "project_doc_fallback_filenames = ['.env', 'TEAM.md']");
    assert_eq!(
        Talk::started(&scratch, "codex").shell("touch web/x api/x").rules(),
        ["web/AGENTS.md", "api/TEAM.md"]
    );
}

#[test]
fn a_linked_folder_among_the_users_own_opens_nothing_else() {
    let scratch = Scratch::new(&["../home/dotfiles/private.md"]);
    scratch.write("../home/dotfiles/rules/ts.md", "---\npaths: '*.ts'\n---\nRule of mine.\n@../private.md");
    scratch.link("../home/.claude/rules/more", scratch.path("../home/dotfiles/rules"));
    assert_eq!(Talk::started(&scratch, "codex").shell(EDIT).rules(), ["mine"]);
}

#[test]
fn pnpm_finds_a_member_by_its_package_yaml() {
    let scratch = project();
    scratch.write("pnpm-workspace.yaml", "packages: [web, api]");
    scratch.write("web/package.yaml", "name: site\nscripts:\n  migrate: touch ../api/x");
    for command in ["pnpm migrate -F site", "pnpm -r migrate"] {
        let talk = Talk::new(&scratch, "codex").with(json!({"session_id": command}));
        talk.start("startup");
        assert_eq!(talk.shell(command).rules(), ["api/AGENTS.md", "web/AGENTS.md"], "{command}");
    }
}
