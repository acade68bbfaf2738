//! The totals, and their JSON. docs/audit.md describes each field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::predictions::Predictions;
use super::tally::Tally;
use crate::api::Rule;
use crate::base::escape::for_terminal;

const MAX_EXAMPLES: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Report {
    pub(super) logs: u64,
    /// Conversations, by their host's name.
    pub(super) hosts: BTreeMap<&'static str, u64>,
    pub(super) commands: u64,
    pub(super) passed_over: u64,
    pub(super) damaged_lines: u64,
    pub(super) oversized_lines: u64,
    pub(super) findings: BTreeMap<Rule, Findings>,
    pub(super) directories: Tally<Visits>,
    pub(super) instructions: Tally<Applied>,
    /// The projects whose instruction files could not be looked for, and why.
    pub(super) unchecked: Tally<String>,
    /// The directories that conversations started in.
    pub(super) starts: Tally<()>,
    pub(super) predictions: Predictions,
    /// A conversation touched more paths than are kept.
    pub(super) truncated: bool,
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub count: u64,
    /// How many of them whither told the model at the time.
    pub told: u64,
    pub examples: Vec<Example>,
}

#[derive(Debug, Default)]
pub(super) struct Visits {
    pub calls: u64,
    /// A log or the disk shows that the directory has existed. Otherwise it is not listed.
    pub has_existed: bool,
}

#[derive(Debug, Serialize)]
pub(super) struct Example {
    /// Empty for a file tool's call, and for a finding that is known only from whither's own words.
    pub command: String,
    pub cwd: String,
    pub message: String,
    pub log: String,
    pub line: u64,
}

/// In how many conversations an instruction file applied, and in how many of those it went unseen.
#[derive(Debug, Default)]
pub(super) struct Applied {
    pub conversations: u64,
    pub unseen: u64,
    /// The log would not show it if the model had seen it.
    pub cannot_tell: u64,
}

impl Example {
    fn subject(&self) -> &str {
        if self.command.is_empty() { &self.message } else { &self.command }
    }
}

/// Keeps the first few examples that differ.
pub(super) fn keep(examples: &mut Vec<Example>, example: impl FnOnce() -> Example) {
    if examples.len() < MAX_EXAMPLES {
        let example = example();
        if examples.iter().all(|kept| kept.subject() != example.subject()) {
            examples.push(example);
        }
    }
}

impl Report {
    pub(super) fn conversations(&self) -> u64 {
        self.hosts.values().sum()
    }

    /// The commonest first.
    pub(super) fn findings(&self) -> Vec<(Rule, &Findings)> {
        ranked(self.findings.iter().map(|(rule, found)| (*rule, found)), |found| found.count)
    }

    pub(super) fn directories(&self) -> Vec<(&str, &u64)> {
        let real = self.directories.iter().filter(|(_, visits)| visits.has_existed);
        ranked(real.map(|(dir, visits)| (dir, &visits.calls)), |calls| **calls)
    }

    pub(super) fn instructions(&self) -> Vec<(&str, &Applied)> {
        ranked(self.instructions.iter(), |applied| applied.unseen)
    }

    pub(super) fn is_truncated(&self) -> bool {
        self.truncated || self.directories.overflowed || self.instructions.overflowed
    }

    pub fn to_json(&self) -> String {
        let findings = self.findings().into_iter();
        let instructions = self.instructions().into_iter();
        let report = json!({
            "version": 1,
            "logs": self.logs,
            "conversations": self.conversations(),
            "hosts": self.hosts,
            "commands": self.commands,
            "passed_over": self.passed_over,
            "damaged_lines": self.damaged_lines,
            "oversized_lines": self.oversized_lines,
            "findings": Vec::from_iter(findings.map(|(rule, found)| {
                json!({"rule": rule, "count": found.count, "told": found.told, "examples": found.examples})
            })),
            "directories": Vec::from_iter(self.directories().iter().map(|(dir, calls)| {
                json!({"dir": dir, "calls": calls})
            })),
            "instructions": Vec::from_iter(instructions.map(|(path, applied)| {
                let Applied { conversations, unseen, cannot_tell } = applied;
                json!({"path": path, "applied": conversations, "unseen": unseen, "cannot_tell": cannot_tell})
            })),
            "unchecked_projects": Vec::from_iter(self.unchecked.iter().map(|(dir, why)| {
                json!({"dir": dir, "why": why})
            })),
            "predictions": self.predictions,
            "truncated": self.is_truncated(),
        });
        for_terminal::json(&format!("{report:#}\n"))
    }
}

fn ranked<K, V>(entries: impl Iterator<Item = (K, V)>, count: impl Fn(&V) -> u64) -> Vec<(K, V)> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|(_, value)| Reverse(count(value)));
    entries
}
