//! What the hosts' logs show about past conversations.
//!
//! `logs` finds them and `lines` streams them. Each host's `LogFormat` turns its lines into facts, a
//! `conversation` judges those, and the `report` adds up the verdicts. Every collection is bounded.

pub(crate) mod bars;
mod conversation;
mod document;
mod evidence;
mod existence;
pub(crate) mod human;
mod instructions;
mod lines;
pub(crate) mod logs;
mod misplaced;
mod predictions;
mod relocation;
mod repeats;
mod report;
mod slips;
mod tally;
mod told;
mod zsh_words;

use std::io::{self, BufRead};
use std::rc::Rc;

use crate::base::Environment;
use crate::hosts::log::{LogLine, Replay};
use crate::hosts::{HOSTS, Integration};
use conversation::{Conversation, Projects};
use lines::{Line, Lines};
use logs::Log;
pub(crate) use relocation::{Relocation, TheirCheckout};
use repeats::Repeats;
pub(crate) use report::Report;

/// Reads logs, one after another, into a report.
pub(crate) struct Auditor<'e> {
    environment: &'e Environment,
    relocation: &'e Relocation,
    projects: Projects,
    repeats: Repeats,
    report: Report,
    open: Option<OpenConversation<'e>>,
}

struct OpenConversation<'e> {
    host: &'static Integration,
    replay: Replay,
    conversation: Conversation<'e>,
}

/// The host that wrote a line, if the line shows that.
fn author(line: &LogLine) -> Option<&'static Integration> {
    HOSTS.iter().copied().find(|host| host.log_format.recognizes(line))
}

impl<'e> Auditor<'e> {
    pub fn new(environment: &'e Environment, relocation: &'e Relocation) -> Self {
        let (repeats, report) = Default::default();
        Self { environment, relocation, projects: Projects::Read, repeats, report, open: None }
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

    fn stream(
        &mut self,
        mut input: impl BufRead,
        name: &str,
        progress: &mut dyn FnMut(usize),
    ) -> io::Result<()> {
        let name = Rc::from(name);
        if document::starts(&mut input)? {
            return self.stream_document(input, &name, progress);
        }
        let (mut lines, mut number) = (Lines::new(input), 0);
        while let Some(line) = lines.next(progress)? {
            number += 1;
            match line {
                Line::Text("") => {}
                Line::Text(text) => match LogLine::parse(text) {
                    Some(line) => self.read_line(&line, &name, number),
                    None => self.skip(|report| &mut report.damaged_lines),
                },
                Line::NotUtf8 => self.skip(|report| &mut report.damaged_lines),
                Line::TooLong => self.skip(|report| &mut report.oversized_lines),
            }
        }
        Ok(())
    }

    fn stream_document(
        &mut self,
        input: impl BufRead,
        name: &Rc<str>,
        progress: &mut dyn FnMut(usize),
    ) -> io::Result<()> {
        // The first piece starts on line 3, after the lines that open the document and its list.
        let mut number = 3;
        let is_well_formed = document::split(input, &mut |piece| {
            progress(piece.len());
            if let Some(line) = LogLine::parse(piece) {
                self.read_line(&line, name, number);
            }
            number += piece.lines().count() as u64;
        })?;
        if !is_well_formed {
            self.skip(|report| &mut report.damaged_lines);
        }
        Ok(())
    }

    /// Counts a line that cannot be read, and that may have shown the model anything.
    fn skip(&mut self, count: fn(&mut Report) -> &mut u64) {
        *count(&mut self.report) += 1;
        if let Some(open) = &mut self.open {
            open.conversation.instructions.has_gap = true;
        }
    }

    fn read_line(&mut self, line: &LogLine, log: &Rc<str>, number: u64) {
        // Logs that were joined, as by `cat`, hold one conversation after another.
        if let Some(host) = author(line)
            && self.open.as_ref().is_none_or(|open| {
                open.host.name != host.name || host.log_format.begins_conversation(line, &open.replay)
            })
        {
            self.close();
            let conversation = Conversation::new(
                host.log_format,
                self.environment,
                self.relocation,
                self.projects,
                &self.report,
            );
            self.open = Some(OpenConversation { host, replay: Replay::new(), conversation });
        }
        if let Some(OpenConversation { host, replay, conversation }) = &mut self.open {
            let format = host.log_format;
            conversation.scan(line.whole);
            replay.read(format, line, log, number, &mut |fact| {
                conversation.learn(fact, &mut self.repeats, &mut self.report)
            });
        }
    }

    /// Ends the open conversation, and says whether there was one.
    fn close(&mut self) -> bool {
        let Some(OpenConversation { host, replay, mut conversation }) = self.open.take() else {
            return false;
        };
        let is_first_copy = replay.id.is_empty() || self.repeats.is_new((host.name, &replay.id));
        replay.finish(&mut |fact| conversation.learn(fact, &mut self.repeats, &mut self.report));
        if is_first_copy || conversation.has_new_calls {
            conversation.finish(&mut self.report);
            *self.report.hosts.entry(host.name).or_default() += 1;
        }
        true
    }
}

/// Audits `bytes` as a log, without touching the disk, and renders the report both ways. For fuzzing.
#[cfg(any(test, fuzzing))]
pub(crate) fn audit_bytes(bytes: &[u8]) -> [String; 2] {
    let (environment, relocation) = Default::default();
    let mut auditor = Auditor { projects: Projects::Ignored, ..Auditor::new(&environment, &relocation) };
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
