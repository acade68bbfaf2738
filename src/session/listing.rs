//! What a conversation has loaded, and why.

use serde::Serialize;

use crate::base::HostPath;
use crate::base::escape::for_terminal;
use crate::base::text::size;
use crate::context::{FileStatus, Ledger};

#[derive(Serialize)]
pub(crate) struct Item {
    path: HostPath,
    scope: HostPath,
    state: &'static str,
    why: String,
    /// How much of it is in the model's context. `None` where the ledger does not say.
    bytes: Option<usize>,
    /// The host has loaded it although the model had it.
    duplicate: bool,
}

pub(crate) fn items(ledger: &Ledger) -> Vec<Item> {
    let items = ledger.records().iter().cloned().filter_map(|record| {
        let (state, bytes) = match record.status {
            FileStatus::Sent => ("sent", record.bytes),
            FileStatus::Sending(bytes) => ("partly sent", record.bytes.and(Some(bytes))),
            FileStatus::Seen | FileStatus::Printed => ("already seen", record.bytes),
            FileStatus::Removed => ("since removed", record.bytes),
            FileStatus::Named(_) => ("only named", Some(0)),
            FileStatus::Redundant | FileStatus::Left | FileStatus::Awaited => return None,
        };
        let duplicate = record.usage.is_duplicate;
        Some(Item { path: record.path, scope: record.scope, state, why: record.why, bytes, duplicate })
    });
    items.collect()
}

/// With the second copies.
pub(crate) fn total_bytes(items: &[Item]) -> usize {
    items.iter().filter_map(|item| item.bytes).sum::<usize>() + duplicate_bytes(items)
}

pub(crate) fn duplicate_bytes(items: &[Item]) -> usize {
    items.iter().filter(|item| item.duplicate).filter_map(|item| item.bytes).sum()
}

pub(crate) fn text(ledger: &Ledger) -> String {
    let items = items(ledger);
    if items.is_empty() {
        return "No instruction file has been loaded yet.\n".into();
    }
    let describe = |item: &Item| {
        let [path, why] = [item.path.as_str(), &item.why].map(for_terminal::line);
        let size = item.bytes.filter(|bytes| *bytes > 0).map(|bytes| format!(" ({})", size(bytes)));
        let again = if item.duplicate { "\n  duplicate: the host loaded it again" } else { "" };
        format!("{path}\n  {}: {why}{}{again}\n", item.state, size.unwrap_or_default())
    };
    let lines: String = items.iter().map(describe).collect();
    // The oldest ledgers have no sizes.
    let has_sizes = items.iter().any(|item| item.bytes.is_some_and(|bytes| bytes > 0));
    let total = size(total_bytes(&items));
    match duplicate_bytes(&items) {
        _ if !has_sizes => lines,
        0 => format!("{lines}Total: {total}\n"),
        bytes => format!("{lines}Total: {total}, of which {} is duplicate\n", size(bytes)),
    }
}
