//! Making a tally smaller. Every total stays the same, and older entries only lose detail.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::{Counts, Entry};
use crate::context::TallyFile;

const HOUR: u64 = 60 * 60;
const DAY: u64 = 24 * HOUR;
/// For each of the three ages of entry. Together they leave a quarter of the file free.
const BYTES_FOR_EACH_AGE: usize = TallyFile::MAX_BYTES / 4;
/// More than a file's counts take beside its name.
const BYTES_BESIDE_NAME: usize = 64;

/// The latest entries are joined by conversation and hour, earlier ones by day, and the earliest into one.
pub(super) fn condensed(entries: Vec<Entry>) -> Vec<Entry> {
    let mut recent = joined(entries, HOUR);
    let earlier = take_overflow(&mut recent);
    // A conversation that goes on in a recent entry is counted there.
    let mut counted: HashSet<_> = recent.iter().filter_map(|entry| entry.conversation.clone()).collect();
    let as_numbers = |entry: Entry| {
        let time = entry.time;
        Entry { time, conversation: None, event: None, counts: entry.into_counts(&mut counted) }
    };
    let mut daily = joined(earlier.into_iter().map(as_numbers).collect(), DAY);
    let mut earliest = joined(take_overflow(&mut daily), u64::MAX);
    for entry in &mut earliest {
        drop_rare_names(&mut entry.counts);
    }
    recent.into_iter().chain(daily).chain(earliest).rev().collect()
}

/// One entry for each conversation in each period of so many seconds, the latest first.
fn joined(entries: Vec<Entry>, period: u64) -> Vec<Entry> {
    let mut groups: BTreeMap<_, Entry> = BTreeMap::new();
    for entry in entries {
        let key = (Reverse(entry.time / period), entry.conversation.clone());
        if let Some(group) = groups.get_mut(&key) {
            group.time = group.time.min(entry.time);
            group.counts.add(entry.counts);
        } else {
            groups.insert(key, Entry { event: None, ..entry });
        }
    }
    groups.into_values().collect()
}

/// Takes away the entries after those that fit.
fn take_overflow(entries: &mut Vec<Entry>) -> Vec<Entry> {
    entries.split_off(count_that_fit(entries.iter().map(|entry| entry.to_line().len() + 1)))
}

fn drop_rare_names(counts: &mut Counts) {
    let mut files: Vec<_> = std::mem::take(&mut counts.files).into_iter().collect();
    files.sort_by_key(|(_, file)| Reverse(file.sent));
    let kept = count_that_fit(files.iter().map(|(name, _)| name.len() + BYTES_BESIDE_NAME));
    for (_, file) in files.split_off(kept) {
        counts.unnamed_files.add(file);
    }
    counts.files.extend(files);
}

fn count_that_fit(sizes: impl Iterator<Item = usize>) -> usize {
    let mut total = 0;
    sizes
        .take_while(|size| {
            total += size;
            total <= BYTES_FOR_EACH_AGE
        })
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::tally::{Conversation, FileCount, total};

    #[test]
    fn years_of_entries_keep_their_totals_in_bounded_space() {
        let entry = |number: u64| Entry {
            time: number * 3000,
            conversation: Some(Conversation { id: (number / 3).to_string(), host: "a".into() }),
            event: None,
            counts: Counts {
                files: [(format!("packages/{number:0>40}/AGENTS.md"), FileCount { sent: 1, bytes: 7 })]
                    .into(),
                findings: [("wrong-dir".into(), 2)].into(),
                ..Counts::default()
            },
        };
        let mut tally = Vec::new();
        for round in 0..4 {
            tally.extend((round * 5000..(round + 1) * 5000).map(entry));
            tally = condensed(tally);
            assert!(
                tally.iter().map(|entry| entry.to_line().len()).sum::<usize>() < TallyFile::MAX_BYTES * 3 / 4
            );
        }
        assert_eq!(tally.last().unwrap().conversation, entry(19_999).conversation);
        let all = total(tally.into_iter());
        let mut files = all.unnamed_files;
        assert!(files.sent > 0);
        all.files.into_values().for_each(|file| files.add(file));
        assert_eq!(files, FileCount { sent: 20_000, bytes: 140_000 });
        assert_eq!((all.conversations, all.hosts["a"], all.findings["wrong-dir"]), (6667, 6667, 40_000));
    }
}
