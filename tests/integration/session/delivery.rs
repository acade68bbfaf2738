//! The right files, once, at the least cost, and in sight of the person.

use std::fs;

use crate::support::hooks::{HOSTS, Talk, WEB, project, whither};
use crate::support::{NOTHING, Scratch, USER_CONFIG, succeeded};
use serde_json::{Value, json};

const EDIT: &str = "sed -i s/a/b/ web/src/a.ts";

fn codex(scratch: &Scratch) -> Talk<'_> {
    Talk::started(scratch, "codex")
}

/// A reply's context, with paths from the root.
fn said(scratch: &Scratch, talk: &Talk, command: &str) -> String {
    talk.shell(command).context.replace(scratch.path("").to_str().unwrap(), "")
}

#[test]
fn work_and_a_search_of_one_scope_send() {
    let commands =
        "cat web/src/a.ts; cd web; git diff web; git log -p web; grep -r a web web/src; ls web; head web/*/*";
    for command in commands.split("; ") {
        assert_eq!(codex(&project()).shell(command).rules(), ["web/AGENTS.md"], "{command}");
    }
}

#[test]
fn a_wide_search_and_a_look_at_metadata_only_name_and_only_once() {
    for (command, named) in [
        ("rg a web api", "web/AGENTS.md, api/AGENTS.md"),
        ("ls api && find web", "api/AGENTS.md, web/AGENTS.md"),
        ("head -1 */a.ts", "api/AGENTS.md, web/AGENTS.md"),
        ("grep -r a . web", "web/AGENTS.md"),
        ("wc -l web/src/a.ts", "web/AGENTS.md"),
        ("git log --stat -- web", "web/AGENTS.md"),
        ("git diff --name-only web", "web/AGENTS.md"),
    ] {
        let scratch = project();
        for file in ["api/a.ts", "web/a.ts"] {
            scratch.write(file, "");
        }
        let talk = codex(&scratch);
        let line = format!("Instructions that come when you work in their directories: {named}.\n");
        assert_eq!(said(&scratch, &talk, command), line, "{command}");
        assert_eq!(talk.shell(command).context, "");
        assert_eq!(talk.shell("grep -r a web").rules(), ["web/AGENTS.md"]);
    }
}

#[test]
fn a_setting_makes_every_search_only_name() {
    let scratch = project();
    scratch.write(USER_CONFIG, "instructions.searches = 'name'");
    scratch.write("whither.toml", "instructions.searches = 'send'");
    let talk = Talk::started(&scratch, "pi");
    let reply = talk.tool("grep", json!({"pattern": "a", "path": "web"}));
    assert!(reply.rules().is_empty() && reply.context.contains("web/AGENTS.md"));
    assert_eq!(talk.shell(EDIT).rules(), ["web/AGENTS.md"]);
}

#[test]
fn a_search_leaves_claude_its_own_files_by_any_name() {
    let scratch = Scratch::new(&["CLAUDE.md", "a/AGENTS.md", "b/AGENTS.md", "c/AGENTS.md", "d/AGENTS.md"]);
    scratch.link("a/CLAUDE.md", "AGENTS.md");
    scratch.write("b/CLAUDE.md", "@AGENTS.md");
    scratch.write("c/CLAUDE.md", "Rule of c/AGENTS.md.");
    let talk = Talk::started(&scratch, "claude");
    for dir in ["a", "b", "c"] {
        assert_eq!(talk.tool("Grep", json!({"pattern": "x", "path": dir})).context, "");
        assert_eq!(talk.shell(&format!("ls {dir}")).context, "");
        assert_eq!(talk.shell(&format!("touch {dir}/x")).rules(), [format!("{dir}/AGENTS.md")]);
    }
    assert_eq!(talk.shell("ls d").rules(), ["d/AGENTS.md"]);
}

#[test]
fn what_claude_loads_follows_its_version_and_settings() {
    let logged = |version: &str| {
        let scratch = project();
        let talk =
            Talk::new(&scratch, "claude").with(json!({"transcript_path": scratch.path("../log.jsonl")}));
        talk.start("startup");
        scratch.write("../log.jsonl", json!({"type": "user", "version": version}).to_string());
        talk.tool("Read", json!({"file_path": "web/src/a.ts"})).rules().join(" ")
    };
    assert_eq!([logged("2.1.280"), logged("2.1.281")], ["AGENTS.md web/AGENTS.md", ""]);

    let scratch = project();
    let old = Talk {
        env: vec![("AI_AGENT", "claude-code_2-1-268_harness".into())],
        ..Talk::new(&scratch, "claude")
    };
    old.start("startup");
    assert_eq!(old.shell("ls web").rules(), ["AGENTS.md", "web/AGENTS.md"]);

    scratch.write("CLAUDE.md", "Rule of CLAUDE.md.");
    let options = json!({"options": {"instructionFiles": "claude-md-and-agents-md"}});
    let settings = json!({"pluginConfigs": {"cc-plugin-agents-md@builtin": options}});
    scratch.write("../home/.claude/settings.json", settings.to_string());
    assert_eq!(
        Talk::started(&scratch, "claude").tool("Read", json!({"file_path": "web/src/a.ts"})).context,
        ""
    );
}

#[test]
fn what_codex_loads_follows_its_settings() {
    let scratch = Scratch::new(&["CLAUDE.md", "web/AGENTS.md"]);
    for (settings, sent) in [
        ("", &["CLAUDE.md"][..]),
        ("project_doc_fallback_filenames = ['CLAUDE.md']", &[]),
        ("project_doc_fallback_filenames = ['CLAUDE.md']\nproject_root_markers = []", &["CLAUDE.md"]),
        ("project_doc_fallback_filenames = ['CLAUDE.md']\nproject_doc_max_bytes = 25", &["web/AGENTS.md"]),
    ] {
        scratch.write("../home/.codex/config.toml", settings);
        let talk = Talk::new(&scratch, "codex").with(json!({"cwd": scratch.path("web")}));
        talk.start("startup");
        assert_eq!(talk.shell("make").rules(), sent, "{settings}");
    }
}

#[test]
fn a_printed_file_that_the_host_cut_from_the_output_is_sent_after_all() {
    for host in HOSTS {
        let scratch = project();
        let talk = Talk::started(&scratch, host);
        for (command, output, sent) in [
            ("cat -n api/AGENTS.md", "     1\tRule of api/AGENTS.md.", &[][..]),
            ("cat web/AGENTS.md; make", "Rule of … 900 tokens truncated …", &["web/AGENTS.md"]),
        ] {
            assert_eq!(talk.shell(command).context, "");
            assert_eq!(talk.after(command, output, Value::Null).rules(), sent, "{host} {command}");
        }
        assert_eq!(talk.shell("touch web/x api/x").context, "");
    }
}

#[test]
fn a_write_always_gets_its_rules() {
    let packages: Vec<_> = (0..8).map(|number| format!("p/{number}/AGENTS.md")).collect();
    let mut files: Vec<_> = packages.iter().map(String::as_str).collect();
    files.extend(["tests/fixtures/AGENTS.md", "p/7/x.py", "p/7/y.py"]);
    let scratch = Scratch::new(&files);
    let talk = Talk { flags: "--before-write", ..codex(&scratch) };
    assert_eq!(talk.shell("cat p/{0..7}/x tests/fixtures/x").rules(), files[..5]);
    for (command, rules) in [("rm p/7/*.py", &files[7..8]), ("touch tests/fixtures/x", &files[8..9])] {
        let reply = talk.shell(command);
        assert_eq!((reply.rules(), reply.refusal.is_some()), (rules.to_vec(), true), "{command}");
    }
    assert_eq!(codex(&scratch).shell("touch p/*/AGENTS.md").rules(), files[..8]);
    scratch.write("whither.toml", "instructions.max-files = 2");
    assert_eq!(codex(&scratch).shell("touch p/*/AGENTS.md").rules(), files[..2]);
}

#[test]
fn an_ignored_build_copy_is_only_named() {
    let scratch = Scratch::new(&["web/dist/AGENTS.md", "scratch/AGENTS.md", "api/AGENTS.md"]);
    scratch.write(".gitignore", "dist\n/scratch/*\n/api/AGENTS.md\n");
    let talk = codex(&scratch);
    let named =
        |file| format!("Not loaded: {file} is in a directory that git ignores. It may be a build's copy.\n");
    assert_eq!(said(&scratch, &talk, "touch web/dist/x"), named("web/dist/AGENTS.md"));
    assert_eq!(said(&scratch, &talk, "cat scratch/x web/dist/x"), named("scratch/AGENTS.md"));
    assert_eq!(
        talk.shell("touch scratch/x web/dist/x; cat api/x").rules(),
        ["scratch/AGENTS.md", "api/AGENTS.md"]
    );
}

#[test]
fn a_text_that_the_model_has_is_pointed_to_once() {
    let scratch = project();
    scratch.write("api/AGENTS.md", format!("<!-- Generated -->\n{WEB}"));
    let talk = codex(&scratch);
    talk.shell(EDIT);
    assert_eq!(
        said(&scratch, &talk, "cd api && make"),
        "The project also has api/AGENTS.md: it says the same as web/AGENTS.md.\n"
    );
    assert_eq!(talk.shell("touch api/x").context, "");
}

#[test]
fn a_removed_file_is_told_of_once_and_comes_again_if_it_returns() {
    for gone in ["web/AGENTS.md", "web"] {
        let scratch = project();
        let talk = codex(&scratch);
        talk.shell(EDIT);
        fs::rename(scratch.path(gone), scratch.path("../away")).unwrap();
        assert_eq!(talk.shell("make").context, "");
        assert_eq!(
            said(&scratch, &talk, EDIT),
            "Removed: web/AGENTS.md no longer exists, so it no longer applies.\n"
        );
        assert_eq!(talk.shell(EDIT).context, "");
        fs::rename(scratch.path("../away"), scratch.path(gone)).unwrap();
        assert_eq!(talk.shell(EDIT).rules(), ["web/AGENTS.md"]);
    }
}

#[test]
fn a_plain_folder_of_repositories_is_a_workspace() {
    let scratch = Scratch::new(&["../all/AGENTS.md", "../all/a/AGENTS.md", "../all/a/clone/AGENTS.md"]);
    scratch.repository("../all/a");
    scratch.repository("../all/a/clone");
    let expected = ["../all/AGENTS.md", "../all/a/AGENTS.md", "../all/a/clone/AGENTS.md: other-repository"];
    assert_eq!(scratch.found("--cwd ../all a/clone"), expected);
}

#[test]
fn a_directory_that_the_user_added_to_the_host_is_inside() {
    let added = json!({"permissions": {"additionalDirectories": ["../lib"]}}).to_string();
    let snapshot =
        |dir| json!({"attachment": {"snapshot": {"additionalWorkingDirectories": [dir]}}}).to_string();
    for (host, file, text, is_inside) in [
        ("claude", "../home/.claude/settings.json", added.clone(), true),
        ("claude", ".claude/settings.local.json", added.clone(), true),
        ("claude", ".claude/settings.json", added, false),
        ("claude", "../log.jsonl", snapshot("../lib"), true),
        (
            "codex",
            "../home/.codex/config.toml",
            "sandbox_workspace_write.writable_roots = ['../lib']".into(),
            true,
        ),
    ] {
        let scratch = Scratch::new(&["../lib/src/AGENTS.md", "../lib/notes.md", "../lib/AGENTS.md"]);
        scratch.write("web/AGENTS.md", "Rule of web.\n@../../lib/notes.md");
        scratch.write(file, text);
        let talk = Talk::new(&scratch, host).with(json!({"transcript_path": scratch.path("../log.jsonl")}));
        talk.start("startup");
        assert_eq!(talk.shell("touch web/x").rules(), ["web"], "the project cannot read from there");
        let expected = if is_inside { &["../lib/AGENTS.md", "../lib/src/AGENTS.md"][..] } else { &[] };
        assert_eq!(talk.shell("touch ../lib/src/x").rules(), expected, "{file}");
    }
}

#[test]
fn the_person_sees_what_is_loaded_and_each_error_unless_they_ask_for_quiet() {
    for host in HOSTS {
        let scratch = project();
        let talk = Talk::started(&scratch, host);
        assert_eq!(talk.shell(EDIT).summary(), ["whither loaded web/AGENTS.md (22 B)"]);
        assert_eq!(talk.shell("cd . && make").summary(), NOTHING);
        let reply = talk.shell("cd wbe && make");
        assert!(
            matches!(reply.summary()[..], [line] if line.starts_with("whither: ") && line.contains("wbe"))
        );
        scratch.write(USER_CONFIG, "hooks.quiet = true");
        let reply = talk.shell("touch api/x; cd wbe && make");
        assert_eq!((reply.rules(), reply.summary()), (vec!["api/AGENTS.md"], vec![]));
    }
}

#[test]
fn a_project_cannot_hide_what_is_loaded() {
    let scratch = project();
    scratch.write("whither.toml", "hooks.quiet = true");
    assert!(scratch.error("web").contains("a project cannot set `quiet`"));
    assert_eq!(codex(&scratch).shell(EDIT).summary().len(), 1);
    let listed: Value =
        serde_json::from_str(&succeeded(whither(&scratch, "loaded --format json").output().unwrap()))
            .unwrap();
    assert_eq!(
        (&listed["agents"][0]["files"][1]["bytes"], &listed["agents"][0]["bytes"]),
        (&json!(22), &json!(40))
    );
}
