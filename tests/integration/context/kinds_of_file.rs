//! Rules with globs, imports, other spellings, and files that only stand in for instructions.

use std::thread::sleep;
use std::time::Duration;

use crate::support::hooks::{HOSTS, Talk, project, whither};
use crate::support::{NOTHING, Scratch, USER_CONFIG, succeeded};
use serde_json::Value;

const EDIT: &str = "sed -i s/a/b/ web/src/a.ts";
const RULES: [&str; 3] =
    [".claude/rules/a.md", ".cursor/rules/deep/b.mdc", ".github/instructions/c.instructions.md"];

fn with_rules() -> Scratch {
    let scratch = Scratch::new(&["web/src/a.ts"]);
    scratch.write(RULES[0], "---\npaths: ['web/**/*.ts']\n---\nRule of a.");
    scratch.write(RULES[1], "---\ndescription: Web: style\nglobs: *.py,web/**/*.{ts,tsx}\n---\nRule of b.");
    scratch.write(RULES[2], "\u{feff}---\r\napplyTo: \"**/*.ts\"\r\n---\r\nRule of c.\r\n");
    scratch
}

#[test]
fn each_format_reaches_every_host_once_and_says_what_it_is_for() {
    for host in HOSTS {
        let scratch = with_rules();
        let talk = Talk::started(&scratch, host);
        assert_eq!(talk.shell("touch web/a.css").context, "");
        let reply = talk.shell(EDIT);
        assert_eq!(reply.rules(), ["a", "b", "c"], "{host}");
        assert!(reply.context.contains(" only_for=\"*.py, web/**/*.{ts,tsx}\">\nRule of b.\n"), "{reply:?}");
        assert_eq!(talk.shell(EDIT).context, "");
    }
}

#[test]
fn rules_show_in_analyze_and_context_as_the_setting_chooses() {
    let scratch = with_rules();
    let answer = succeeded(whither(&scratch, "analyze --format json").arg(EDIT).output().unwrap());
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!(answer["context"][1]["path"], scratch.path(RULES[1]).to_str().unwrap());
    assert_eq!(scratch.found("web/src/new.ts"), RULES);
    scratch.write(USER_CONFIG, "instructions.rule-formats = ['cursor', 'copilot']");
    scratch.write("whither.toml", "instructions.rule-formats = ['claude', 'cursor']");
    assert_eq!(scratch.found("web/src/new.ts"), [RULES[1]]);
}

#[test]
fn a_rule_matches_the_written_and_the_real_path_and_a_directory_that_it_covers() {
    let scratch = Scratch::new(&["web/src/a.ts", "../elsewhere/x"]);
    for (link, target) in [("link", "web/src"), ("file.js", "web/src/a.ts"), ("out", "../elsewhere")] {
        scratch.link(link, target);
    }
    scratch.write(".cursor/rules/real.mdc", "---\nglobs: web/src/**\n---\nReal");
    scratch.write(".cursor/rules/written.mdc", "---\nglobs: link/*.ts, out/**\n---\nWritten");
    scratch.write("web/.claude/rules/nested.md", "---\npaths: src/*.ts\n---\nNested");
    let [real, written, nested] =
        [".cursor/rules/real.mdc", ".cursor/rules/written.mdc", "web/.claude/rules/nested.md"];
    assert_eq!(scratch.found("link/a.ts"), [real, nested, written]);
    assert_eq!(scratch.found("file.js"), [real, nested]);
    assert_eq!(scratch.found("out/x"), [written]);
    assert_eq!(scratch.found("web/src"), [real]);
    assert_eq!(scratch.found("web"), NOTHING);
}

#[test]
fn another_tools_always_on_rules_at_the_root_are_not_sent() {
    let scratch = Scratch::new(&[".claude/rules/a.md", ".github/instructions/b.instructions.md"]);
    scratch.write(".cursor/rules/c.mdc", "---\nglobs: web/**\nalwaysApply: true\n---\nRule of c.");
    scratch.write(".cursor/rules/d.mdc", "---\nglobs: **/*\n---\nRule of d.");
    scratch.write(".cursor/rules/e.md", "---\nglobs: web/**\n---\nRule of e.");
    assert_eq!(Talk::started(&scratch, "codex").shell(EDIT).context, "");
}

#[test]
fn a_rule_that_was_generated_into_several_formats_is_sent_once() {
    let scratch = Scratch::new(&[]);
    for (file, key) in RULES.iter().zip(["paths", "globs", "applyTo"]) {
        scratch.write(file, format!("---\n{key}: '**/*.ts'\n---\n<!-- From {file} -->\n\nRule of all.\n"));
    }
    assert_eq!(scratch.found("a.ts"), [RULES[0]]);
    let reply = Talk::started(&scratch, "codex").shell(EDIT);
    assert!(reply.rules() == ["all"] && reply.context.ends_with(">\n"), "{reply:?}");
    let read = Talk::started(&scratch, "claude").tool("Read", serde_json::json!({"file_path": "a.ts"}));
    assert_eq!(read.context, "");
}

#[test]
fn the_users_own_rules_apply_in_every_project() {
    let scratch = Scratch::new(&["../home/.claude/rules/always.md"]);
    scratch.write("../home/dotfiles/ts.md", "---\npaths: 'web/**'\n---\nRule of mine.");
    scratch.link("../home/.claude/rules/ts.md", "../../dotfiles/ts.md");
    for host in HOSTS {
        assert_eq!(Talk::started(&scratch, host).shell(EDIT).rules(), ["mine"], "{host}");
    }
}

#[test]
fn what_a_conversation_remembers_of_rules_and_imports_follows_the_files() {
    let scratch = with_rules();
    scratch.write("web/AGENTS.md", "Rule of web.\n@style.md");
    // Only a file that has been still for a moment is remembered by its stamp.
    sleep(Duration::from_millis(100));
    let talk = Talk::started(&scratch, "codex");
    assert_eq!(talk.shell("touch web/a.css").rules(), ["web"]);
    scratch.write(RULES[1], "---\nglobs: **/*.css\n---\nRule of b.");
    scratch.write("web/style.md", "Rule of style.");
    assert_eq!(talk.shell("touch web/a.css").rules(), ["style", "b"]);
}

#[test]
fn imports_are_followed_on_every_host_even_from_a_file_that_it_loaded() {
    for host in ["pi", "codex", "openhands"] {
        let scratch = Scratch::new(&["docs/a b.md", "docs/old.md", "docs/code.md"]);
        scratch.write("AGENTS.md", "Rule of AGENTS.md.");
        let talk = Talk::started(&scratch, host);
        scratch.write("web/AGENTS.md", "Rule of web.\n\n**@../docs/1.md** `@../docs/code.md`\n\n<!--\nRule of none.\n@../docs/old.md\n-->");
        scratch.write("docs/1.md", "@a\\ b.md @../web/AGENTS.md @2.md");
        (2..7).for_each(|hop| {
            scratch.write(&format!("docs/{hop}.md"), format!("Rule of {hop}.\n@{}.md", hop + 1))
        });
        assert_eq!(talk.shell("cat web/x").rules(), ["web", "docs/a b.md", "2", "3", "4"], "{host}");
    }
    let scratch = Scratch::new(&["style.md"]);
    scratch.write("AGENTS.md", "Rule of the root.\n@style.md");
    assert_eq!(Talk::started(&scratch, "codex").shell("make").rules(), ["style.md"]);
    assert_eq!(Talk::started(&scratch, "claude").shell("make").rules(), NOTHING);
}

#[test]
fn other_spellings_are_found_where_the_usual_one_is_missing() {
    let files = [
        "a/agents.md",
        "b/Agents.md",
        "c/AGENTS.MD",
        "d/AGENT.md",
        "e/AGENTS.md",
        "docs/agents.md",
        "e/agents.md",
    ];
    let scratch = Scratch::new(&files);
    assert_eq!(scratch.found("a b c d e docs"), [&files[..5], &["docs/agents.md: page"]].concat());
}

#[test]
fn a_link_that_was_checked_out_as_text_is_followed_like_a_link() {
    let scratch = Scratch::new(&["web/.agents/rules.md", "../secret.md"]);
    scratch.write("web/AGENTS.md", ".agents/rules.md");
    scratch.write("web/CLAUDE.md", "AGENTS.md");
    assert_eq!(scratch.found("web"), ["web/.agents/rules.md"]);
    // Claude Code would load only the word.
    assert_eq!(Talk::started(&scratch, "claude").shell("ls web").rules(), ["web/.agents/rules.md"]);
    scratch.write("web/AGENTS.md", "../../secret.md");
    assert!(!scratch.run("--print web").contains("Rule of"));
}

#[test]
fn a_pointer_or_ciphertext_is_named_and_not_sent() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n", "a".repeat(64));
    for (bytes, why) in [
        (pointer.as_bytes(), "not-fetched"),
        (b"\0GITCRYPT\0\x9c\xfe\x01\x88 random", "encrypted"),
        (b"-----BEGIN AGE ENCRYPTED FILE-----\nYWdl\n", "encrypted"),
    ] {
        let scratch = project();
        scratch.write("web/AGENTS.md", bytes);
        assert_eq!(scratch.found("web"), ["AGENTS.md".into(), format!("web/AGENTS.md: {why}")]);
        let context = Talk::started(&scratch, "codex").shell(EDIT).context;
        assert!(context.starts_with("Not loaded: ") && context.lines().count() == 1, "{context}");
    }
}

#[test]
fn a_rule_for_a_whole_directory_is_a_scope_to_a_search() {
    let scratch = with_rules();
    scratch.write(".cursor/rules/api.mdc", "---\nglobs: api/**\n---\nRule of api.");
    scratch.write("api/main.py", "");
    let talk = Talk::started(&scratch, "codex");
    assert_eq!(talk.shell("rg x api web").rules(), NOTHING);
    assert_eq!(talk.shell("rg x api api/main.py").rules(), ["api"]);
    assert_eq!(talk.shell("rg x web/src/a.ts web/b.css").rules(), ["a", "b", "c"]);
}

#[test]
fn a_script_brings_no_rule_for_the_names_of_its_files() {
    let scratch = with_rules();
    scratch.write("web/AGENTS.md", "Rule of web.");
    scratch.write("package.json", r#"{"scripts": {"seed": "tsx web/src/a.ts"}}"#);
    assert_eq!(Talk::started(&scratch, "codex").shell("npm run seed").rules(), ["web"]);
}
