//! `whither map`.

use crate::support::hooks::whither;
use crate::support::{Scratch, succeeded};
use serde_json::Value;

fn monorepo() -> Scratch {
    let scratch = Scratch::new(&[
        "api/AGENTS.md",
        "api/AGENTS.override.md",
        "api/main.py",
        "dist/AGENTS.md",
        "docs/style.md",
        "legacy/AGENTS.md",
        "vendor/x/AGENTS.md",
        "web/examples/a/AGENTS.md",
        "web/src/CLAUDE.md",
        "web/src/a.ts",
    ]);
    scratch.write(".gitignore", "dist");
    scratch.write("whither.toml", "instructions.exclude = ['legacy']");
    scratch.write("AGENTS.md", "A rule for all.\n".repeat(100));
    scratch.link("CLAUDE.md", "AGENTS.md");
    scratch.write("web/AGENTS.md", "A rule for the web.\n".repeat(200) + "@../docs/style.md");
    scratch.write(".claude/rules/py.md", "---\npaths: '*.PY'\n---\nUse ruff.");
    scratch.write(".cursor/rules/py.mdc", "---\nglobs: api/*.py\n---\nUse ruff.");
    scratch.write(".cursor/rules/tone.mdc", "---\nalwaysApply: true\n---\nBe brief.");
    scratch.write("web/.cursor/rules/ts.mdc", "---\nglobs: src/*.ts\n---\nUse strict mode.");
    scratch
}

fn run(scratch: &Scratch, args: &str) -> String {
    succeeded(whither(scratch, args).output().unwrap()).replace(scratch.top.to_str().unwrap(), "")
}

/// The exit status of `--check`, and each problem.
fn check(scratch: &Scratch, args: &str) -> (i32, Vec<String>) {
    let output = whither(scratch, &format!("map --check --format json {args}")).output().unwrap();
    let map: Value = serde_json::from_slice(&output.stdout).unwrap();
    let describe = |problem: &Value| ["kind", "path"].map(|key| problem[key].as_str().unwrap()).join(" ");
    (output.status.code().unwrap(), map["problems"].as_array().unwrap().iter().map(describe).collect())
}

#[test]
fn the_tree_shows_each_cost_and_what_is_left_out() {
    let scratch = monorepo();
    let pages = ["map", "map --host claude"].map(|args| run(&scratch, args)).join("\n");
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false}, { insta::assert_snapshot!("map", pages) });
    assert_eq!(check(&scratch, ""), (0, vec![]));
    assert!(run(&Scratch::new(&[]), "map --check").ends_with("There are no instruction files here.\n"));
}

#[test]
fn the_json_says_what_each_host_loads_by_itself() {
    let scratch = monorepo();
    for (host, expected) in [
        ("pi", ["at-start", "never", "never", "never"]),
        ("codex", ["at-start", "never", "never", "never"]),
        ("claude", ["at-start", "on-read", "never", "on-read"]),
        ("openhands", ["at-start", "never", "on-read", "on-read"]),
    ] {
        let map: Value =
            serde_json::from_str(&run(&scratch, &format!("map --format json --host {host}"))).unwrap();
        let scopes = map["scopes"].as_array().unwrap();
        let files: Vec<_> = scopes.iter().flat_map(|scope| scope["files"].as_array().unwrap()).collect();
        let loads =
            |path| files.iter().find(|file| file["path"] == path).unwrap()["host_loads"].as_str().unwrap();
        assert_eq!(
            ["AGENTS.md", ".claude/rules/py.md", "web/AGENTS.md", "web/src/CLAUDE.md"].map(loads),
            expected,
            "{host}"
        );
        let web = scopes.iter().find(|scope| scope["dir"] == "web").unwrap();
        assert_eq!(web["chain_bytes"], 1599 + 4017 + 22);
    }
}

#[test]
fn check_fails_on_what_matches_nothing() {
    for (file, text, problem) in [
        (".cursor/rules/a.mdc", "---\nglobs: web/**, nowhere/**\n---\nx", "dead-glob .cursor/rules/a.mdc"),
        (".cursor/rules/a.mdc", "---\nglobs: *.ts\n---\nx", "dead-glob .cursor/rules/a.mdc"),
        (".cursor/rules/a.mdc", "---\nglobs: dist/**\n---\nx", "dead-glob .cursor/rules/a.mdc"),
        (".claude/rules/a.md", "---\npaths: [**/*.ts]\n---\nx", "dead-glob .claude/rules/a.md"),
        ("docs/style.md", "Ask @OWNERS, and see @~/mine.md and @gone.md.", "dead-import docs/style.md"),
        ("whither.toml", "instructions.include = ['web/examples', 'samples']", "dead-include whither.toml"),
    ] {
        let scratch = monorepo();
        scratch.write(file, text);
        assert_eq!(check(&scratch, ""), (1, vec![problem.into()]), "{text}");
        assert!(run(&scratch, "map").contains(&problem.replace(' ', ": ")));
    }
}

#[test]
fn check_fails_on_what_can_never_load() {
    for (file, front_matter, problem) in [
        (".claude/rules/a.md", "path: web/**", Some("misspelt-key")),
        (".claude/rules/a.md", "globs: web/**", Some("misspelt-key")),
        (".claude/rules/a.md", "globs: web/**\npaths: web/**", None),
        (".claude/rules/a.md", "description: web\nglobs:", None),
        (".cursor/rules/a.mdc", "always_apply: true", Some("misspelt-key")),
        (".github/instructions/a.instructions.md", "applyto: web/**", Some("misspelt-key")),
        (".cursor/rules/a.md", "globs: web/**", Some("wrong-extension")),
        ("web/.claude/rules/a.mdc", "paths: src/**", Some("wrong-extension")),
        (".github/instructions/a.md", "applyTo: web/**", Some("wrong-extension")),
        (".cursor/rules/README.md", "title: Rules", None),
    ] {
        let scratch = monorepo();
        scratch.write(file, format!("---\n{front_matter}\n---\nx"));
        let expected = Vec::from_iter(problem.map(|kind| format!("{kind} {file}")));
        assert_eq!(check(&scratch, "").1, expected, "{file}: {front_matter}");
    }
}

#[test]
fn check_fails_on_a_chain_over_the_teams_ceiling() {
    let scratch = monorepo();
    scratch.write("whither.toml", "team.max-chain-bytes = 4000");
    assert_eq!(check(&scratch, ""), (1, vec!["long-chain web".into()]));
}

#[test]
fn check_fails_on_a_prohibition_whose_directory_does_not_exist() {
    for (target, is_dead) in [
        ("command = 'npm', under = 'web/**'", false),
        ("command = 'npm', under = 'wbe'", true),
        ("command = 'npm', at = '.'", false),
        ("command = 'npm', at = '*/src'", false),
        ("command = 'npm', at = 'web/*/gone'", true),
        ("command = 'npm', at = 'api/main.py'", true),
        ("write = 'web/generated/**'", true),
        ("write = 'web/dist/**'", false),
        ("write = 'web/secrets.json'", false),
        ("write = '**/generated/**'", false),
    ] {
        let scratch = monorepo();
        scratch.write("whither.toml", format!("forbid = [{{ {target}, reason = 'No.' }}]"));
        assert_eq!(check(&scratch, "").1 == ["dead-forbid whither.toml"], is_dead, "{target}");
        assert_eq!(run(&scratch, "map").matches("forbids").count(), 1, "{target}");
    }
}

#[test]
fn check_fails_on_a_chain_that_a_host_would_cut() {
    let scratch = monorepo();
    scratch.write("AGENTS.md", "A rule for all.\n".repeat(2000));
    assert_eq!(check(&scratch, ""), (1, vec!["cut-chain web/AGENTS.md".into()]));
    assert_eq!(check(&scratch, "--host pi"), (0, vec![]));
    scratch.write(".codex/config.toml", "project_doc_max_bytes = 65536");
    assert_eq!(check(&scratch, ""), (0, vec![]));
}

#[test]
fn a_strangers_name_cannot_reach_the_terminal_as_an_escape() {
    let scratch = Scratch::new(&["a\u{1b}[2J/AGENTS.md"]);
    scratch.write(".cursor/rules/a.mdc", "---\nglobs: b\u{1b}[2J]\n---\nx");
    let page = run(&scratch, "map");
    assert!(!page.contains('\u{1b}') && page.matches(r"\u{1b}").count() == 3, "{page}");
}
