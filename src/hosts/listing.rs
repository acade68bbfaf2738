//! What a conversation has loaded, and why.

use serde::Serialize;

use crate::context::{Ledger, State, quotable};

/// The notes in which a ledger keeps its host and its conversation's directory.
pub(crate) const HOST: &str = "host";
pub(crate) const DIR: &str = "dir";

#[derive(Serialize)]
pub(crate) struct Item<'a> {
    path: &'a str,
    scope: &'a str,
    state: &'static str,
    why: &'a str,
}

pub(crate) fn items(ledger: &Ledger) -> Vec<Item<'_>> {
    let items = ledger.entries().iter().filter_map(|entry| {
        let state = match entry.state {
            State::Sent => "sent",
            State::Sending(_) => "partly sent",
            State::Seen => "already seen",
            State::Named(_) => "only named",
            State::Redundant => return None,
        };
        Some(Item { path: &entry.path, scope: &entry.scope, state, why: &entry.why })
    });
    items.collect()
}

pub(crate) fn text(ledger: &Ledger) -> String {
    let describe = |item: &Item| {
        let why = item.why.replace(char::is_control, " ");
        format!("{}\n  {}: {why}\n", quotable(item.path), item.state)
    };
    let lines: String = items(ledger).iter().map(describe).collect();
    if lines.is_empty() { "No instruction file has been loaded yet.\n".into() } else { lines }
}
