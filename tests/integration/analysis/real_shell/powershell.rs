//! PowerShell's answers, judged by the real `pwsh`: on the cases in `grammar-tests/`, and on seeded random commands.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::Deserialize;
use serde_json::json;
use whither::{Answer, Diagnostic, Severity, Shell};

use super::grammar::{Cases, read};
use super::judge::Verdict;
use super::powershell_commands::command;
use super::sandbox::{Sandbox, physical};

/// The stand-ins that fail in each run of a command. The first run is the expected one.
const FAILING: [&str; 2] = ["", "p1"];

#[derive(Debug, Deserialize)]
struct Run {
    end: String,
    /// A line for each stand-in that ran, with its physical directory.
    ran: String,
    complained: bool,
}

/// The runs of each command. `None` where pwsh is not installed, which only `.ci/run` insists on.
fn run_all(sandbox: &Sandbox, commands: &[String]) -> Option<Vec<Vec<Run>>> {
    let lucks = |command: &str| &FAILING[..1 + usize::from(command.contains(FAILING[1]))];
    let cases = commands.iter().flat_map(|command| {
        let text = sandbox.request(command).command;
        lucks(command).iter().map(move |failing| json!({"command": text, "failing": failing}))
    });
    let [script, cases_file, results] = ["run.ps1", "cases", "results"].map(|name| sandbox.top.join(name));
    fs::write(&script, include_str!("powershell.ps1")).unwrap();
    fs::write(&cases_file, json!(cases.collect::<Vec<_>>()).to_string()).unwrap();
    let output = Command::new("pwsh")
        .args(["-NoProfile", "-NonInteractive", "-File"])
        .args([&script, &cases_file, &results, Path::new(&sandbox.path("."))])
        .current_dir(&sandbox.top)
        .env_clear()
        .env("PATH", format!("{}/bin:{}", sandbox.top.display(), std::env::var("PATH").unwrap()))
        .env("SANDBOX", &sandbox.top)
        .envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, &sandbox.top)))
        .envs([("HOME", sandbox.path("../home")), ("UNTOLD", sandbox.path("api"))])
        .envs([
            ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
            ("POWERSHELL_UPDATECHECK", "Off"),
            ("LC_ALL", "C.UTF-8"),
        ])
        .stdin(Stdio::null())
        .output();
    let Ok(output) = output else {
        assert!(std::env::var_os("WHITHER_ALL_SHELLS").is_none(), "pwsh is not installed");
        eprintln!("skipped: pwsh is not installed");
        return None;
    };
    assert!(output.status.success(), "{output:?}");
    let mut runs = serde_json::from_slice::<Vec<Run>>(&fs::read(results).unwrap()).unwrap().into_iter();
    Some(commands.iter().map(|command| runs.by_ref().take(lucks(command).len()).collect()).collect())
}

/// No directory contradicts the shell, no error is on a command that works, and nothing is rewritten.
fn is_right_or_unknown(answer: &Answer, runs: &[Run]) -> Verdict {
    // As in Bash, making `web/src` in `web` is a mistake although it succeeds.
    let is_failure =
        |it: &Diagnostic| it.severity == Severity::Error && !it.message.contains("repeats the end");
    let has_error = answer.diagnostics.iter().any(is_failure);
    if (has_error && !runs[0].complained) || answer.fixed.is_some() {
        return Err(format!("it works, but has {:?}", answer.diagnostics));
    }
    for (run, failing) in runs.iter().zip(FAILING) {
        let misses = answer.end.possible.as_ref().is_some_and(|possible| !possible.contains(&run.end));
        if misses || (failing.is_empty() && answer.end.dir.as_ref().is_some_and(|dir| *dir != run.end)) {
            return Err(format!(
                "{:?}, but the shell ends in {} when {failing:?} fails",
                answer.end, run.end
            ));
        }
        for (program, dir) in run.ran.lines().filter_map(|line| line.split_once(' ')) {
            let own =
                answer.segments.iter().filter(|it| it.program.as_ref().is_none_or(|name| name == program));
            let Some(claims) = own.map(|it| it.dirs.clone()).collect::<Option<Vec<_>>>() else { continue };
            let is_unseen = claims.is_empty() && answer.probe.is_some();
            if !is_unseen && !claims.concat().iter().any(|claim| physical(claim) == Path::new(dir)) {
                return Err(format!(
                    "{program} is said to run in {claims:?}, but runs in {dir} when {failing:?} fails"
                ));
            }
        }
    }
    Ok(())
}

/// Judges each command, and then checks its answer by its index.
fn judge(sandbox: &Sandbox, commands: &[String], check: impl Fn(usize, &Answer) -> Verdict) -> Vec<Answer> {
    let answers: Vec<_> = commands.iter().map(|command| sandbox.analyze(command)).collect();
    let runs = run_all(sandbox, commands);
    let fault = |(index, answer): (usize, &Answer)| {
        let real = runs.as_ref().map_or(Ok(()), |runs| is_right_or_unknown(answer, &runs[index]));
        Some(format!("{:?}\n    {}", commands[index], real.and(check(index, answer)).err()?))
    };
    let faults: Vec<_> = answers.iter().enumerate().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n").replace(&sandbox.path("."), "@"));
    answers
}

#[test]
fn cases() {
    let sandbox = Sandbox::new(Shell::Powershell).unwrap();
    let (commands, ends): (Vec<_>, Vec<_>) = read::<Cases>("powershell").into_values().flatten().unzip();
    assert!(!commands.is_empty());
    judge(&sandbox, &commands, |index, answer| {
        let expected = if ends[index] == "?" { None } else { Some(sandbox.path(&ends[index])) };
        let is_right = answer.end.dir == expected && answer.probe.is_some() == expected.is_none();
        if is_right {
            Ok(())
        } else {
            Err(format!("expected {}, got {:?} and {:?}", ends[index], answer.end, answer.probe))
        }
    });
}

#[test]
fn pwsh_never_contradicts_an_answer() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let config = Config { rng_seed: RngSeed::Fixed(setting("WHITHER_SEED", 1)), ..Config::default() };
    let (mut runner, strategy) = (TestRunner::new(config), command());
    let commands: Vec<_> = (0..setting("WHITHER_CASES", 200))
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect();
    let answers = judge(&Sandbox::new(Shell::Powershell).unwrap(), &commands, |_, _| Ok(()));
    let resolved = answers.iter().filter(|answer| answer.end.dir.is_some()).count();
    eprintln!("{resolved} of {} commands have a known end", commands.len());
    assert!(resolved * 2 >= commands.len());
}
