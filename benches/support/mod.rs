//! What the benchmarks share.

// Each benchmark uses a part of this.
#![allow(dead_code)]

pub mod extremes;
pub mod project;

/// The `command` of each line in the file that `WHITHER_COMMANDS` names, or else in the sample.
pub fn commands() -> Vec<String> {
    let text = match std::env::var_os("WHITHER_COMMANDS") {
        Some(path) => std::fs::read_to_string(path).expect("WHITHER_COMMANDS names no readable file"),
        None => include_str!("../commands.jsonl").to_owned(),
    };
    let command =
        |line| Some(serde_json::from_str::<serde_json::Value>(line).ok()?["command"].as_str()?.to_owned());
    text.lines().map(|line| command(line).expect("each line must be a JSON object with a command")).collect()
}

/// Commands of the kinds that agents write in PowerShell, for the project in `project.rs`.
pub fn powershell_commands() -> Vec<String> {
    include_str!("../powershell.txt").lines().map(String::from).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that `work` takes.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = std::time::Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// Prints how `subject` compares with a bare tree-sitter parse, taking turns on each command.
pub fn compare_with_parse<T>(name: &str, commands: &[String], mut subject: impl FnMut(usize) -> T) {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).unwrap();
    let rounds = (50_000 / commands.len()).max(5);
    let mut times = vec![[Vec::new(), Vec::new()]; commands.len()];
    for _ in 0..rounds {
        for (index, command) in commands.iter().enumerate() {
            times[index][0].push(time(|| drop(parser.parse(command, None))));
            times[index][1].push(time(|| drop(subject(index))));
        }
    }
    let [parse, ours] =
        [0, 1].map(|side| Vec::from_iter(times.iter().map(|pair| 1e6 * median(pair[side].clone()))));
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    for (measure, parse, ours) in
        [("mean", mean(&parse), mean(&ours)), ("median", median(parse), median(ours))]
    {
        println!(
            "{name}, {measure} of {} commands: {ours:.1} us, bare parse {parse:.1} us, {:.2}x",
            commands.len(),
            ours / parse
        );
    }
}
