//! How a whole process grows with an ordinary command, and its worst cases, under a 512 MB cap.

#[path = "support/program.rs"]
mod program;
mod support;

use std::path::Path;
use std::process::{Command, Stdio};

use program::whither;
use support::{extremes, median, time};

/// The seconds and the peak megabytes of one run.
fn measure(top: &Path, subcommand: &str, command: &str) -> (f64, f64) {
    std::fs::write(top.join("input"), command).unwrap();
    let script =
        format!(r#"ulimit -v 524288; exec /usr/bin/time -f %M -o ../peak "$0" {subcommand} <../input"#);
    let mut process = Command::new("bash");
    process
        .args(["-c", &script, whither()])
        .current_dir(top.join("repo"))
        .env("HOME", top)
        .stdout(Stdio::null());
    let mut once = || time(|| assert!(process.status().unwrap().success(), "{subcommand}: {:.60}", command));
    let seconds = median(vec![once(), once(), once()]);
    (seconds, std::fs::read_to_string(top.join("peak")).unwrap().trim().parse::<f64>().unwrap() / 1024.0)
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path();
    std::fs::create_dir_all(top.join("repo/packages/web")).unwrap();
    #[cfg(unix)]
    extremes::plant_link_loops(&top.join("repo"));
    for (name, unit) in extremes::ORDINARY {
        let [short, long] = [15_000, 150_000]
            .map(|bytes| measure(top, "analyze --format json", &extremes::ordinary(unit, bytes)));
        println!(
            "{name:20} 150 KB against 15 KB: time {:4.1}x ({:3.0} ms), memory {:3.1}x",
            long.0 / short.0,
            1e3 * long.0,
            long.1 / short.1
        );
    }
    for (name, command) in extremes::hostile() {
        let runs = ["analyze --format json", "analyze", "probe --out records"]
            .map(|subcommand| measure(top, subcommand, &command));
        let (seconds, megabytes) = runs.into_iter().fold((0.0, 0.0), |(a, b), (c, d)| (c.max(a), d.max(b)));
        println!("{name:20} {:4.0} ms, {megabytes:3.0} MB", 1e3 * seconds);
    }
    for (name, command) in extremes::hostile_powershell() {
        let (seconds, megabytes) = measure(top, "analyze --format json --shell powershell", &command);
        println!("PowerShell, {name:20} {:4.0} ms, {megabytes:3.0} MB", 1e3 * seconds);
    }
}
