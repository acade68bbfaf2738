//! What a conversation has loaded, and why.

use serde::Serialize;

use crate::base::HostPath;
use crate::base::escape::for_terminal;
use crate::context::{FileStatus, Ledger};

#[derive(Serialize)]
pub(crate) struct Item {
    path: HostPath,
    scope: HostPath,
    state: &'static str,
    why: String,
}

pub(crate) fn items(ledger: &Ledger) -> Vec<Item> {
    let items = ledger.records().into_iter().filter_map(|record| {
        let state = match record.status {
            FileStatus::Sent => "sent",
            FileStatus::Sending(_) => "partly sent",
            FileStatus::Seen => "already seen",
            FileStatus::Named(_) => "only named",
            FileStatus::Redundant => return None,
        };
        Some(Item { path: record.path, scope: record.scope, state, why: record.why })
    });
    items.collect()
}

pub(crate) fn text(ledger: &Ledger) -> String {
    let describe = |item: &Item| {
        let [path, why] = [item.path.as_str(), &item.why].map(for_terminal::line);
        format!("{path}\n  {}: {why}\n", item.state)
    };
    let lines: String = items(ledger).iter().map(describe).collect();
    if lines.is_empty() { "No instruction file has been loaded yet.\n".into() } else { lines }
}
