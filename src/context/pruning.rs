//! Clearing the state directory of what nobody will read again. Failing to costs only a little disk.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::ledger_file::{DIRECTORY, dated, open_private, tally};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LEDGER_DAYS: u32 = 30;
/// A tally goes when its project has had no conversation for more than a year.
const TALLY_DAYS: u32 = 400;
/// How the names of probes' files, and of files that are being written, start.
const TEMPORARY: [&str; 2] = ["probe-", ".tmp"];
/// A host waits for a hook to end, so one turn does only this much, and the next goes on.
const MAX_REMOVALS: usize = 200;
const MAX_TIME: Duration = Duration::from_millis(50);

/// Removes old ledgers and tallies of any version, and stray files, unless that was done within a day.
pub(super) fn prune(state_dir: &Path) {
    let (ledgers, tallies) = (state_dir.join(DIRECTORY), state_dir.join(tally::DIRECTORY));
    let mark = ledgers.join("pruned");
    if fs::metadata(&mark).and_then(|mark| mark.modified()).is_ok_and(|time| !is_older(time, DAY)) {
        return;
    }
    let (began, mut removals) = (Instant::now(), 0);
    for (modified, path) in
        [state_dir, &state_dir.join("installs"), &tallies, &ledgers].into_iter().flat_map(dated)
    {
        if removals == MAX_REMOVALS || began.elapsed() > MAX_TIME {
            return;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_stray = TEMPORARY.iter().any(|start| name.starts_with(start)) && is_older(modified, DAY);
        let is_old = name.ends_with(".jsonl")
            && [(&ledgers, LEDGER_DAYS), (&tallies, TALLY_DAYS)]
                .iter()
                .any(|(dir, days)| path.starts_with(dir) && is_older(modified, DAY * *days));
        if is_stray || is_old {
            removals += usize::from(fs::remove_file(&path).is_ok());
        }
    }
    let _ = open_private(&mark).and_then(|mark| mark.set_modified(SystemTime::now()));
}

fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}
