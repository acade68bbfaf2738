//! `whither map` beside `rg --files`, which must be on PATH, in a project of 100,000 files.

#[path = "support/program.rs"]
mod program;
mod support;

use std::process::Command;

use program::whither;
use support::project::{add_rules, project};
use support::{median, time};

const ROUNDS: usize = 30;
const PACKAGES_WITH_A_FILE: usize = 200;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let dir = project(scratch.path().join("project"), 100_000);
    add_rules(&dir, 100);
    for index in 0..PACKAGES_WITH_A_FILE {
        let text = format!("A rule of package {index}.\n").repeat(100);
        std::fs::write(dir.join(format!("packages/p{index}/AGENTS.md")), text).unwrap();
    }
    let run = |program: &str, argument: &str| {
        let mut command = Command::new(program);
        command.arg(argument).current_dir(&dir).env("HOME", scratch.path());
        time(|| assert!(command.output().expect(program).stdout.len() > 10_000))
    };
    let rounds = (0..ROUNDS).map(|_| (run("rg", "--files"), run(whither(), "map")));
    let (listing, map): (Vec<_>, Vec<_>) = rounds.unzip();
    let [listing, map] = [listing, map].map(median);
    println!("map {:.0} ms, rg --files {:.0} ms: {:.2}x", 1e3 * map, 1e3 * listing, map / listing);
}
