//! The manual: its commands print what it shows, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::hooks::feed;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
/// All that a page may run besides whither. No host of this machine is among them.
const TOOLS: [&str; 6] = ["bash", "cp", "git", "mkdir", "mv", "tail"];

/// Someone who types a page's commands, with a new home, starting in the checkout.
struct Reader {
    scratch: Scratch,
    dir: PathBuf,
}

impl Reader {
    fn new() -> Self {
        let scratch = Scratch::new(&["../home/.keep"]);
        scratch.link("../bin/whither", env!("CARGO_BIN_EXE_whither"));
        let path = std::env::var_os("PATH").unwrap();
        for tool in TOOLS {
            let found = std::env::split_paths(&path).map(|dir| dir.join(tool)).find(|file| file.exists());
            scratch.link(&format!("../bin/{tool}"), found.unwrap());
        }
        Self { scratch, dir: CHECKOUT.into() }
    }

    fn run(&mut self, command: &str, input: &str) -> String {
        let record = self.scratch.path("../dir");
        let mut bash = self.scratch.program("bash", ".");
        bash.current_dir(&self.dir).env("PATH", self.scratch.path("../bin")).env("SHELL", "/bin/bash");
        bash.args(["-c", &format!("exec 2>&1; {command}; printf %s \"$PWD\" > \"$0\"")]).arg(&record);
        let printed = String::from_utf8(feed(bash, input.as_bytes()).stdout).unwrap();
        self.dir = fs::read_to_string(record).unwrap().into();
        printed.replace(self.scratch.path("../home").to_str().unwrap(), "/home/you")
    }

    /// What a model in Claude Code is told, when its shell is in `dir` below the reader's own directory.
    fn hook(&mut self, dir: &str, command: &str) -> String {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "1", "cwd": self.dir.join(dir),
            "tool_name": "Bash", "tool_input": {"command": command},
        });
        let reply = self.run("CLAUDE_PROJECT_DIR=$PWD whither hook claude", &payload.to_string());
        let reply = &serde_json::from_str::<Value>(&reply).unwrap_or_default()["hookSpecificOutput"];
        ["additionalContext", "permissionDecisionReason"]
            .map(|key| reply[key].as_str().unwrap_or_default())
            .concat()
    }

    /// The page with what each `$` line of its console blocks prints. A block that starts with the comment
    /// `# whither.toml` is added to that file.
    fn follow(&mut self, page: &str) -> String {
        let (mut followed, mut block) = (String::new(), "");
        for line in page.split_inclusive('\n') {
            match (block, line.trim_end()) {
                (_, fence) if fence.starts_with("```") => block = &fence[3..],
                ("toml", "# whither.toml") => block = "whither.toml",
                ("whither.toml", _) => {
                    let file = self.dir.join(block);
                    fs::write(&file, fs::read_to_string(&file).unwrap_or_default() + line).unwrap();
                }
                ("console", typed) => {
                    if let Some(command) = typed.strip_prefix("$ ") {
                        followed += &format!("{line}{}", self.run(command, ""));
                    }
                    continue;
                }
                (_, text) => {
                    if let Some(command) = text.strip_prefix("<!-- The agent runs: ") {
                        self.hook("", command.trim_end_matches(" -->"));
                    }
                }
            }
            followed += line;
        }
        followed
    }
}

#[test]
fn the_walk_throughs_show_real_output() {
    for page in ["docs/tutorial.md", "docs/team.md"].map(|page| Path::new(CHECKOUT).join(page)) {
        let written = fs::read_to_string(&page).unwrap();
        let followed = Reader::new().follow(&written);
        if std::env::var_os("WHITHER_UPDATE").is_some() {
            fs::write(&page, &followed).unwrap();
        } else {
            assert_eq!(followed, written, "run: WHITHER_UPDATE=1 cargo test --test integration docs");
        }
    }
}

#[test]
fn the_readme_shows_what_a_model_is_told() {
    let mut reader = Reader::new();
    reader.run("cp -r examples/shop ~/shop && cd ~/shop && git init -q", "");
    let entry = "[[forbid]]\ncommand = 'npm'\nunder = 'web'\nreason = 'Use pnpm here.'";
    fs::write(reader.dir.join("whither.toml"), entry).unwrap();
    let calls = [("", "cd web && ls src"), ("web", "git diff -- web/src"), ("web", "npm install")];
    let told = calls.map(|(dir, command)| format!("$ {command}\n{}", reader.hook(dir, command)));
    let shown = told.join("\n").replace("/home/you", "");
    assert!(include_str!("../../README.md").contains(&shown), "{shown}");
}

/// Whether a page has a heading that GitHub would give this anchor.
fn has_anchor(page: &str, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    page.lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let link = regex::bytes::RegexBuilder::new(r"\]\(([a-zA-Z0-9_./-]*)(?:#([a-z0-9_-]+))?\)")
        .unicode(false)
        .build()
        .unwrap();
    let mut dead = Vec::new();
    for page in ["*.md", "docs/**/*.md"].iter().flat_map(|pages| glob::glob(pages).unwrap()).flatten() {
        for found in link.captures_iter(&fs::read(&page).unwrap()) {
            let part = |index| found.get(index).map(|part| str::from_utf8(part.as_bytes()).unwrap());
            let target = part(1)
                .filter(|path| !path.is_empty())
                .map_or(page.clone(), |path| page.with_file_name(path));
            let has_it = |anchor| has_anchor(&fs::read_to_string(&target).unwrap(), anchor);
            if !target.exists() || !part(2).is_none_or(has_it) {
                dead.push(format!("{}: {}", page.display(), part(0).unwrap()));
            }
        }
    }
    assert_eq!(dead, [""; 0]);
}
