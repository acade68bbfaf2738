//! Huge and hostile commands get an answer within a memory cap. `benches/limits.rs` times them.

#[path = "../../../benches/support/extremes.rs"]
mod extremes;

use serde_json::json;
use whither::Shell;

use super::*;

fn capped(scratch: &Scratch, shell: &str, command: &str) -> Value {
    let mut bash = scratch.program("bash", ".");
    bash.args(["-c", r#"ulimit -v 524288; exec "$0" analyze --format json --shell "$1""#, WHITHER, shell]);
    let reply = feed(bash, command.as_bytes());
    assert_eq!(reply.status, Some(0), "{}: {}", &command[..40.min(command.len())], reply.stderr);
    serde_json::from_str(&reply.stdout).unwrap()
}

#[test]
fn ordinary_commands_of_150_kb_are_resolved() {
    let scratch = monorepo();
    for (name, unit) in extremes::ORDINARY {
        let answer = capped(&scratch, "bash", &extremes::ordinary(unit, 150_000));
        assert_eq!(
            (&answer["end"]["dir"], &answer["probe"]),
            (&json!(scratch.path("packages")), &json!(null)),
            "{name}"
        );
    }
}

#[test]
fn hostile_commands_get_an_answer_or_an_unknown() {
    let scratch = monorepo();
    extremes::plant_link_loops(&scratch.path("."));
    let in_bash = extremes::hostile().into_iter().map(|case| ("bash", case));
    let in_powershell = extremes::hostile_powershell().into_iter().map(|case| ("powershell", case));
    for (shell, (name, command)) in in_bash.chain(in_powershell) {
        let answer = capped(&scratch, shell, &command);
        assert!(
            answer["end"]["dir"].is_string() || answer["probe"]["reasons"][0]["why"].is_string(),
            "{name}"
        );
    }
}

#[test]
fn the_deepest_nesting_fits_a_stack_of_one_megabyte() {
    let nested = format!("{}f{}", "{ echo \"$(".repeat(30), ")\"; }".repeat(30));
    let endless = [
        format!("f() {{ eval '{nested}'; }}; f"),
        "f() { f; }; f".into(),
        r#"export a='bash -c "$a"'; bash -c "$a""#.into(),
        format!("a=; f() {{ echo {}$(f){}; }}; f", "${a:-".repeat(55), "}".repeat(55)),
        "env ".repeat(500) + "ls",
    ];
    let in_powershell = [
        format!("function f {{ {}f{} }}; f", "& { echo \"$(".repeat(15), ")\" }".repeat(15)),
        format!("{}1{}", "(".repeat(500), ")".repeat(500)),
    ];
    let shells = endless
        .map(|it| (Shell::Bash, it))
        .into_iter()
        .chain(in_powershell.map(|it| (Shell::Powershell, it)));
    for (shell, command) in shells {
        let mut request = whither::Request::new(&command, "/repo");
        (request.no_fs, request.shell) = (true, shell);
        let thread =
            std::thread::Builder::new().stack_size(1 << 20).spawn(move || whither::analyze(&request));
        let answer = thread.unwrap().join().unwrap().unwrap();
        assert_eq!(answer.probe.unwrap().reasons[0].why, "the command is too complex to follow", "{command}");
    }
}
