//! What an agent's past logs show.
//!
//! `logs` finds them and `lines` streams them. `formats` turns each host's records into calls, a
//! `conversation` judges those, and the `report` adds up the verdicts. Every collection is bounded.

mod conversation;
mod evidence;
mod formats;
pub(crate) mod human;
mod instructions;
mod json;
mod lines;
pub(crate) mod logs;
mod predictions;
mod report;
mod tally;

use std::io::{self, BufRead};

use conversation::Conversation;
use formats::Record;
use lines::{Line, Lines};
use logs::Log;
pub(crate) use report::Report;

/// Reads logs, one after another, into a report.
pub(crate) struct Auditor {
    report: Report,
    conversation: Option<Conversation>,
    /// Whether to look for the instruction files and configuration of the logs' projects.
    reads_projects: bool,
}

impl Auditor {
    pub fn new() -> Self {
        Self { report: Report::default(), conversation: None, reads_projects: true }
    }

    /// Reads one log, telling `progress` of the bytes as they go by. Says whether a host wrote it.
    pub fn read(&mut self, log: &Log, progress: &mut dyn FnMut(usize)) -> io::Result<bool> {
        let damaged = self.report.damaged_lines;
        let outcome = log
            .files
            .iter()
            .try_for_each(|file| self.stream(logs::open(file)?, &file.to_string_lossy(), progress));
        let recognized = self.close();
        if recognized {
            self.report.logs += 1;
        } else {
            self.report.damaged_lines = damaged;
        }
        outcome.map(|()| recognized)
    }

    pub fn finish(self) -> Report {
        self.report
    }

    fn stream(&mut self, input: impl BufRead, name: &str, progress: &mut dyn FnMut(usize)) -> io::Result<()> {
        let mut lines = Lines::new(input);
        let mut number = 0;
        while let Some(line) = lines.next(progress)? {
            number += 1;
            match line {
                Line::Text("") => {}
                Line::Text(text) => match Record::parse(text) {
                    Some(record) => self.record(&record, name, number),
                    None => self.report.damaged_lines += 1,
                },
                Line::NotUtf8 => self.report.damaged_lines += 1,
                Line::TooLong => self.report.oversized_lines += 1,
            }
        }
        Ok(())
    }

    fn record(&mut self, record: &Record, log: &str, line: u64) {
        // Logs that were joined, as by `cat`, hold one conversation after another.
        if let Some(host) = record.host()
            && self.conversation.as_ref().is_none_or(|open| open.host != host || record.begins_after(open))
        {
            self.close();
            self.conversation = Some(Conversation::new(host, self.reads_projects));
        }
        if let Some(conversation) = &mut self.conversation {
            conversation.now_at(log, line);
            record.read_into(conversation, &mut self.report);
        }
    }

    /// Ends the open conversation, and says whether there was one.
    fn close(&mut self) -> bool {
        self.conversation.take().map(|conversation| conversation.finish(&mut self.report)).is_some()
    }
}

/// Audits `bytes` as a log, without touching the disk, and renders the report both ways. For fuzzing.
#[cfg(any(test, fuzzing))]
pub(crate) fn audit_bytes(bytes: &[u8]) -> [String; 2] {
    let mut auditor = Auditor { reads_projects: false, ..Auditor::new() };
    auditor.stream(bytes, "-", &mut |_| {}).expect("a slice can always be read");
    auditor.close();
    [human::render(&auditor.report), auditor.report.to_json()]
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_cut_of_a_real_log_gives_a_report() {
        for log in [include_str!("../../tests/audit/pi.jsonl"), include_str!("../../tests/audit/codex.jsonl")]
        {
            for cut in (0..log.len()).step_by(97) {
                let [_, json] = super::audit_bytes(&log.as_bytes()[cut..]);
                let report: serde_json::Value = serde_json::from_str(&json).unwrap();
                assert!(report["damaged_lines"].as_u64().unwrap() <= 1, "cut at {cut}");
            }
        }
    }
}
