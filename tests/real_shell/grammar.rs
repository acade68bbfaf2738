//! Runs the cases in `grammar-tests/`.

use std::collections::BTreeMap;

use whither::Shell;

use crate::judge::{self, Verdict};
use crate::sandbox::{Luck, Sandbox};

/// Groups of cases by name. Each is a command, and where it ends.
type Cases = BTreeMap<String, Vec<(String, String)>>;

fn check(file: &str, shell: Shell) {
    let Some(sandbox) = Sandbox::new(shell) else { return };
    let text =
        std::fs::read_to_string(format!("{}/grammar-tests/{file}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let groups: Cases = toml::from_str(&text).unwrap();
    assert!(!groups.is_empty());
    let cases = groups
        .iter()
        .flat_map(|(group, cases)| cases.iter().map(move |(command, end)| (group, command, end)));
    let faults: Vec<_> = cases
        .filter_map(|(group, command, end)| {
            Some(format!("{group}: {command:?}\n    {}", case(&sandbox, command, end).err()?))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn case(sandbox: &Sandbox, command: &str, end: &str) -> Verdict {
    judge::is_right_or_unknown(sandbox, command)?;
    judge::fixes_are_safe(sandbox, command)?;
    judge::probe_is_faithful(sandbox, command)?;
    let answer = sandbox.analyze(command);
    if end == "?" {
        return answer.probe.map(drop).ok_or(format!("expected a probe, got {:?}", answer.end));
    }
    let expected = Some(sandbox.path(end));
    let real = sandbox.run(command, &Luck::default()).end;
    if real.is_some() && real != expected {
        return Err(format!("the case is wrong: the shell ends in {real:?}"));
    }
    if answer.end.dir != expected || answer.probe.is_some() {
        return Err(format!("expected {end}, got {:?} and {:?}", answer.end, answer.probe));
    }
    Ok(())
}

#[test]
fn parser_traps() {
    check("parser-traps", Shell::Bash);
}

#[test]
fn words() {
    check("words", Shell::Bash);
}

#[test]
fn control_flow() {
    check("control-flow", Shell::Bash);
}

#[test]
fn directories() {
    check("directories", Shell::Bash);
}

#[test]
fn unknowns() {
    check("unknowns", Shell::Bash);
}

#[test]
fn zsh() {
    check("zsh", Shell::Zsh);
}
