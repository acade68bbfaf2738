//! Findings and their advice.

mod advice;
mod below;
mod forbidden;
mod git;
mod made_earlier;
mod wording;
mod worktree_mistakes;
mod worktrees;
mod zsh;

use whither::Diagnostic;

use crate::support::Scratch;

/// The findings on a command in `dir`.
fn findings(scratch: &Scratch, dir: &str, command: &str) -> Vec<Diagnostic> {
    let mut analyze = scratch.program(env!("CARGO_BIN_EXE_whither"), dir);
    let output = analyze.args(["analyze", "--format", "json", "--", command]).output().unwrap();
    let mut answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    serde_json::from_value(answer["diagnostics"].take()).unwrap()
}

/// The command with every fix of its findings, if they have any.
fn suggestion(command: &str, findings: &[Diagnostic]) -> Option<String> {
    let mut edits: Vec<_> = findings.iter().flat_map(|it| &it.fix).flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| edit.span);
    let mut mended = command.to_owned();
    edits.iter().rev().for_each(|edit| mended.replace_range(edit.span.range(), &edit.text));
    if edits.is_empty() { None } else { Some(mended) }
}

/// What the real Bash prints for a command. It fails the test if the command fails.
fn bash(scratch: &Scratch, dir: &str, command: &str) -> String {
    let mut bash = scratch.program("bash", dir);
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    let output = bash.args(["--norc", "-c", command]).output().unwrap();
    assert!(output.status.success(), "in {dir}: {command}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[track_caller]
fn assert_silent(scratch: &Scratch, dir: &str, command: &str) {
    let found = findings(scratch, dir, command);
    assert!(found.is_empty(), "in {dir}: {command}\n{found:#?}");
}

/// The first finding, which must be one of `rule`.
#[track_caller]
fn assert_finds(scratch: &Scratch, dir: &str, command: &str, rule: &str) -> Diagnostic {
    let found = findings(scratch, dir, command);
    assert_eq!(found.first().map(|it| it.rule.name()), Some(rule), "in {dir}: {command}");
    found[0].clone()
}
