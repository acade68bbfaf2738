//! Ways into the hooks and the log readers for the targets in `fuzz/`. Only cargo-fuzz builds this.

use std::path::Path;

use crate::hosts::{Flags, Host, respond};

/// Answers a payload as a hook would, but lets a panic through. `choice` picks the host and flags.
pub fn hook(choice: u8, payload: &[u8], state_dir: &Path) -> Vec<u8> {
    use crate::config::Mode;
    let host = [Host::Pi, Host::Codex, Host::Openhands, Host::Claude][usize::from(choice % 4)];
    let mode = [Mode::Warn, Mode::Fix, Mode::Block][usize::from(choice / 4 % 3)];
    let mut reply = Vec::new();
    let _ = respond(
        host,
        payload,
        Flags { mode: Some(mode), before_write: choice / 12 % 2 == 1 },
        Some(state_dir),
        &mut reply,
    );
    reply
}

/// The human and the JSON report on a log.
pub fn audit(log: &[u8]) -> [String; 2] {
    crate::audit::audit_bytes(log)
}

/// The human view of an answer.
pub fn overview(command: &str, answer: &crate::Answer) -> String {
    crate::report::overview(command, answer)
}
