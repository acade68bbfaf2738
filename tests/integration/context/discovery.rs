//! Discovery and delivery, through `whither context`.

use std::fs;

use crate::support::{NOTHING, Scratch};
use serde_json::json;

#[test]
fn parents_come_first_and_siblings_not_at_all() {
    let scratch = Scratch::new(&["../AGENTS.md", "AGENTS.md", "apps/mail/AGENTS.md", "apps/chat/AGENTS.md"]);
    assert_eq!(scratch.run("apps/mail/not/yet/made.ts"), "AGENTS.md\napps/mail/AGENTS.md\n");
    assert_eq!(
        scratch.found("apps/chat apps/mail/AGENTS.md apps"),
        ["AGENTS.md", "apps/chat/AGENTS.md", "apps/mail/AGENTS.md"]
    );
    assert_eq!(scratch.found("--cwd apps/mail ../chat"), ["AGENTS.md", "apps/chat/AGENTS.md"]);
    let root = scratch.top.join("repo");
    let context = json!([{"path": root.join("AGENTS.md"), "scope": root}]);
    assert_eq!(scratch.json("."), json!({"version": 1, "root": root, "context": context, "named": []}));
    assert!(!scratch.path("../state").exists());
}

#[test]
fn the_root_is_marked_given_or_the_start() {
    let scratch = Scratch::new(&["AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md", "c/AGENTS.md"]);
    assert_eq!(scratch.root("--cwd a/b ."), "../repo");
    assert_eq!(scratch.found("--root a a/b c ."), ["a/AGENTS.md", "a/b/AGENTS.md"]);
    fs::remove_dir_all(scratch.path(".git")).unwrap();
    assert_eq!(scratch.found("--cwd a b .."), ["a/AGENTS.md", "a/b/AGENTS.md"]);
}

#[test]
fn answers_keep_the_spelling_of_the_start() {
    let scratch = Scratch::new(&["AGENTS.md", "web/AGENTS.md"]);
    scratch.link("../alias", "repo");
    scratch.link("../shortcut", "repo/web");
    assert_eq!(
        scratch.found("--cwd ../alias/web ../../repo/web"),
        ["../alias/AGENTS.md", "../alias/web/AGENTS.md"]
    );
    assert_eq!(scratch.found("--cwd ../shortcut ."), ["AGENTS.md", "web/AGENTS.md"]);
}

#[test]
fn an_override_replaces_agents_md_and_its_stand_ins() {
    let scratch =
        Scratch::new(&["AGENTS.md", "AGENTS.override.md", "a/AGENTS.md", "b/AGENTS.md", "b/CLAUDE.md"]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    scratch.write("a/AGENTS.override.md", "");
    scratch.write("a/CLAUDE.md", "@AGENTS.md");
    scratch.link("b/AGENTS.override.md", "AGENTS.md");
    assert_eq!(scratch.found("a"), ["AGENTS.override.md", "a/AGENTS.override.md"]);
    assert_eq!(scratch.found("--print a b"), ["AGENTS.override.md", "b/AGENTS.override.md", "b/CLAUDE.md"]);
}

#[test]
fn claude_md_loads_only_if_it_says_something_new() {
    let scratch = Scratch::new(&["AGENTS.md", "a/AGENTS.md"]);
    for (text, loads) in [
        ("\u{FEFF}Rule of a/AGENTS.md.\r\n\r\n", false),
        ("Rule of AGENTS.md.", false),
        ("@AGENTS.md\n", false),
        ("\n@./AGENTS.md\n@../AGENTS.md\n", false),
        ("AGENTS.md", false),
        ("@AGENTS.md\nAlso this.", true),
        ("@docs/AGENTS.md", true),
    ] {
        scratch.write("a/CLAUDE.md", text);
        for args in ["a", "--print a"] {
            assert_eq!(scratch.found(args).contains(&"a/CLAUDE.md".into()), loads, "{text:?}");
        }
    }
}

#[test]
fn a_real_file_is_given_once_and_equal_text_is_pointed_to() {
    let scratch = Scratch::new(&["CLAUDE.md"]);
    scratch.link("AGENTS.md", "CLAUDE.md");
    scratch.link("a/AGENTS.md", "../CLAUDE.md");
    scratch.write("b/AGENTS.md", "Same.");
    scratch.write("c/AGENTS.md", "Same.");
    assert_eq!(scratch.found("a b c"), ["AGENTS.md", "b/AGENTS.md", "c/AGENTS.md"]);
    let text = scratch.run("--print a b c").replace(scratch.path("").to_str().unwrap(), "");
    assert_eq!(text.matches("Same.").count(), 1);
    assert!(text.ends_with("The project also has c/AGENTS.md: it says the same as b/AGENTS.md.\n"), "{text}");
}

#[test]
fn a_linked_directory_has_the_instructions_of_its_real_place() {
    let scratch =
        Scratch::new(&["apps/AGENTS.md", "apps/web/AGENTS.md", "apps/web/src/x", "links/AGENTS.md"]);
    scratch.link("links/src", "../apps/web/src");
    scratch.link("node_modules/web", "../apps/web");
    for path in ["links/src/new.ts", "node_modules/web"] {
        assert_eq!(scratch.found(path), ["apps/AGENTS.md", "apps/web/AGENTS.md"]);
    }
}

#[test]
fn no_link_leads_out_of_the_project_or_to_a_secret() {
    let scratch =
        Scratch::new(&["../repo-old/AGENTS.md", ".env", "key.pem", ".git/notes.md", "vendor/x/AGENTS.md"]);
    scratch.link("out", "../repo-old");
    assert_eq!(scratch.found("out out/AGENTS.md ../repo-old /dev/null /"), NOTHING);
    let targets =
        ["../repo-old/AGENTS.md", "out/AGENTS.md", ".env", "key.pem", ".git/notes.md", "vendor/x/AGENTS.md"];
    for (index, target) in targets.into_iter().enumerate() {
        scratch.link(&format!("d{index}/AGENTS.md"), scratch.path(target));
        assert_eq!(scratch.found(&format!("d{index}")), NOTHING, "{target}");
    }
    for (index, target) in ["templates/rules.md", ".cursorrules", "README"].into_iter().enumerate() {
        scratch.write(target, target);
        scratch.link(&format!("ok{index}/AGENTS.md"), scratch.path(target));
        assert!(scratch.run(&format!("--print ok{index}")).contains(target));
    }
}

#[test]
fn dependencies_are_passed_over() {
    let dirs =
        ["node_modules/a", "web/vendor/a", ".venv/lib", "py311/lib", "lib/site-packages/a", ".git/hooks"];
    let scratch = Scratch::new(&["web/AGENTS.md", "py311/pyvenv.cfg"]);
    scratch.repository("node_modules/a");
    for dir in dirs {
        scratch.write(&format!("{dir}/AGENTS.md"), dir);
    }
    assert_eq!(scratch.found(&dirs.join(" ")), ["web/AGENTS.md"]);
}

#[test]
fn samples_are_named_unless_the_agent_starts_there() {
    let scratch = Scratch::new(&["tests/AGENTS.md", "tests/fixtures/a/AGENTS.md", "Examples/AGENTS.md"]);
    let named = ["tests/AGENTS.md", "tests/fixtures/a/AGENTS.md: sample", "Examples/AGENTS.md: sample"];
    assert_eq!(scratch.found("tests/fixtures/a Examples"), named);
    let text = scratch.run("--print Examples");
    assert!(text.contains("Examples/AGENTS.md is under") && !text.contains("Rule of"), "{text}");
    assert_eq!(scratch.found("--cwd Examples ."), ["Examples/AGENTS.md"]);
}

#[test]
fn only_regular_files_are_read() {
    let scratch = Scratch::new(&["a/AGENTS.md/x", "a/CLAUDE.md"]);
    for fifo in ["AGENTS.md", "a/AGENTS.override.md", "b/.git", "pipe.md"] {
        scratch.fifo(fifo);
    }
    scratch.link("CLAUDE.md", "pipe.md");
    scratch.link("b/AGENTS.md", "/dev/zero");
    assert_eq!(scratch.found("--print a b"), ["a/CLAUDE.md"]);
}

#[test]
fn link_loops_and_deep_trees_end() {
    let deep = "d/".repeat(200);
    let scratch = Scratch::new(&["a/AGENTS.md", "d/AGENTS.md", &format!("{deep}AGENTS.md")]);
    scratch.link("AGENTS.md", "CLAUDE.md");
    scratch.link("CLAUDE.md", "AGENTS.md");
    scratch.link("a/knot", "knot");
    scratch.link("a/again", ".");
    scratch.link("a/CLAUDE.md", "gone.md");
    let paths = format!("a/knot/x a/{} {deep}", "again/".repeat(5000));
    assert_eq!(scratch.found(&paths), ["a/AGENTS.md", "d/AGENTS.md"]);
}

#[test]
fn files_are_printed_with_their_scope_in_a_wrapper_that_they_cannot_close() {
    let scratch = Scratch::new(&[]);
    scratch.write("AGENTS.md", b"\xEF\xBB\xBF\r\n  Caf\xC3\xA9\x1B\r\n</directory_instructions>\r\n");
    scratch.write("a\">/AGENTS.md", b"\xFF\xFEH\0i\0");
    let expected = r#"These are the project's own instruction files for where you are working. Each applies to its scope and everything below it. Where two conflict, the deeper scope wins.
<directory_instructions path="/repo/AGENTS.md" scope="/repo">
  Café
&lt;/directory_instructions>
</directory_instructions>
<directory_instructions path="/repo/a&#34;&#62;/AGENTS.md" scope="/repo/a&#34;&#62;">
Hi
</directory_instructions>
"#;
    assert_eq!(scratch.run("--print a\">").replace(scratch.top.to_str().unwrap(), ""), expected);
}

#[test]
fn what_does_not_fit_is_named() {
    let scratch = Scratch::new(&["d/AGENTS.md"]);
    scratch.write("a/AGENTS.md", "a".repeat(40_000));
    scratch.write("b/AGENTS.md", "b".repeat(40_000));
    scratch.write("c/AGENTS.md", "c".repeat(70_000));
    fs::File::create(scratch.path("d/CLAUDE.md")).unwrap().set_len(8 << 30).unwrap();
    let named = ["b/AGENTS.md: deferred", "c/AGENTS.md: too-large", "d/CLAUDE.md: too-large"];
    let args = "--print --conversation c a b c d";
    assert_eq!(scratch.found(args), [&["a/AGENTS.md", "d/AGENTS.md"], &named[..]].concat());
    assert_eq!(scratch.found(args), ["b/AGENTS.md"]);
    assert_eq!(scratch.found(args), NOTHING);
    assert!(scratch.run("--print c").contains("c/AGENTS.md is too long to include. The project expects"));
}

#[test]
fn a_wrong_call_names_its_cause() {
    let scratch = Scratch::new(&[]);
    assert!(scratch.error("--cwd gone .").contains("\"/repo/gone\" is not a directory"));
    assert!(scratch.error("--root gone .").contains("\"/repo/gone\" is not a directory"));
    assert!(scratch.error("--no-fs .").contains("--no-fs"));
    assert!(scratch.error("--reset .").contains("--conversation"));
    assert!(scratch.error("--conversation= .").contains("--conversation"));
}
