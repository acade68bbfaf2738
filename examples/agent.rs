//! An agent with one tool, a new Bash for each command. You play the model: type a command, or `/compact`.

use std::error::Error;
use std::io::stdin;
use std::process::{Command, Stdio};

use whither::session::{Action, Event, EventKind, Session, Store, UnknownDir};
use whither::{Config, Environment, Mode, ShellModel};

fn main() -> Result<(), Box<dyn Error>> {
    let dir = std::env::current_dir()?;
    let environment = Environment::current();
    let mut session = Session::new(Config::load(&environment)?, environment, Store::in_memory());
    session.mode = Some(Mode::Fix);
    session.profile.unknown_dir = UnknownDir::Probed;
    let ask_whither = |kind| {
        let mut event = Event::new("conversation-1", dir.to_string_lossy(), kind);
        event.shell_model = Some(ShellModel::Fresh);
        // An empty reply lets the call go ahead.
        session.handle(&event).unwrap_or_default()
    };

    tell_model(&ask_whither(EventKind::Start).context);
    for (number, line) in stdin().lines().enumerate() {
        let (call, command) = (number.to_string(), line?);
        if command == "/compact" {
            tell_model(&ask_whither(EventKind::Lost).context);
            continue;
        }
        let action = Action::Command(command.clone());
        let before = ask_whither(EventKind::Before { call: call.clone(), action });
        if let Some(refusal) = before.refusal {
            tell_model(&refusal);
            continue;
        }
        let output = run(&before.command.unwrap_or(command))?;
        let after = ask_whither(EventKind::After { call, output: output.clone() });
        for text in [output, before.context, after.context] {
            tell_model(&text);
        }
    }
    Ok(())
}

fn run(command: &str) -> std::io::Result<String> {
    let done = Command::new("bash").args(["-c", command]).stdin(Stdio::null()).output()?;
    Ok(String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned())
}

fn tell_model(text: &str) {
    if !text.is_empty() {
        println!("{}", text.trim_end());
    }
}
