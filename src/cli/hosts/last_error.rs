//! The latest error of a hook or an adapter. Hosts show nothing of one, so it is kept for `whither doctor`.

use std::fs;
use std::io::{self, Write};

use crate::base::Environment;
use crate::context::create_private_dir;

const FILE_NAME: &str = "last-error";

pub(super) fn record(call: &str, error: &str) {
    let line = format!("whither {call}: {error}\n");
    let _ = io::stderr().write_all(line.as_bytes());
    if let Some(dir) = Environment::current().state_dir() {
        let _ = create_private_dir(&dir).and_then(|()| fs::write(dir.join(FILE_NAME), line));
    }
}

/// Its age and its text.
pub(super) fn describe(environment: &Environment) -> Option<String> {
    let file = environment.state_dir()?.join(FILE_NAME);
    let minutes = fs::metadata(&file).ok()?.modified().ok()?.elapsed().unwrap_or_default().as_secs() / 60;
    let age = match minutes {
        0..120 => format!("{minutes} min"),
        120..2880 => format!("{} hours", minutes / 60),
        _ => format!("{} days", minutes / 1440),
    };
    let text = fs::read_to_string(&file)
        .ok()?
        .trim()
        .replace(|letter: char| letter.is_control() && letter != '\n', " ");
    Some(format!("{age} ago\n  {}", text.replace('\n', "\n  ")))
}
