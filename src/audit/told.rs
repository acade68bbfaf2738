//! The findings that whither itself told the model, as they stand in a log.

use std::collections::BTreeMap;

use super::report::{Example, Findings, Report, keep};
use crate::api::Rule;
use crate::base::escape::for_model::WRAPPER;
use crate::base::text::digest;
use crate::context::BEFORE_PATH;
use crate::hosts::json::Json;
use crate::session::tally::{FINDING_OPENING, finding_in_line};

/// Each of whither's refusals says this of its call.
const NOT_RUN: &str = "was not run";

/// Those of one conversation.
pub(super) struct Told {
    /// About calls that ran, in which the audit may find the same mistakes.
    remarks: BTreeMap<Rule, Findings>,
    /// About calls that whither refused, which the audit does not judge.
    reasons: BTreeMap<Rule, Findings>,
    /// The digest of the latest refusal's text.
    refusal: Option<String>,
    /// The report's counts when the conversation began.
    earlier: BTreeMap<Rule, u64>,
}

impl Told {
    pub fn new(report: &Report) -> Self {
        let earlier = report.findings.iter().map(|(rule, found)| (*rule, found.count)).collect();
        Self { remarks: BTreeMap::new(), reasons: BTreeMap::new(), refusal: None, earlier }
    }

    /// Adds the findings that stand in `text`, each with its example.
    pub fn add(&mut self, text: Json, findings: impl Iterator<Item = (Rule, Example)>) {
        let mut kind = &mut self.remarks;
        if text.0.contains(NOT_RUN) {
            self.refusal = Some(digest(text.0.as_bytes()));
            kind = &mut self.reasons;
        }
        for (rule, example) in findings {
            let told = kind.entry(rule).or_default();
            told.count += 1;
            keep(&mut told.examples, || example);
        }
    }

    /// Whether a call's result is the refusal that was added last.
    pub fn is_refusal(&mut self, result: Json) -> bool {
        self.refusal.take().is_some_and(|refusal| refusal == digest(result.0.as_bytes()))
    }

    /// A log does not always say which call a remark was about. So for each rule, the calls that ran count for
    /// what the audit found or what whither told, whichever is more, and no mistake counts twice.
    pub fn add_to(self, report: &mut Report) {
        for (rule, told) in self.remarks {
            let all = report.findings.entry(rule).or_default();
            let found_here = all.count - self.earlier.get(&rule).copied().unwrap_or_default();
            merge(all, told, found_here);
        }
        for (rule, told) in self.reasons {
            merge(report.findings.entry(rule).or_default(), told, 0);
        }
    }
}

fn merge(all: &mut Findings, told: Findings, already_counted: u64) {
    all.told += told.count;
    all.count += told.count.saturating_sub(already_counted);
    if already_counted == 0 {
        for example in told.examples {
            keep(&mut all.examples, || example);
        }
    }
}

/// Each finding in the strings of `text`, with its message. What an instruction file says is none.
pub(super) fn findings_in(text: Json) -> Vec<(Rule, String)> {
    let mut findings = Vec::new();
    if !text.0.contains(FINDING_OPENING) {
        return findings;
    }
    let end_of_file = format!("/{WRAPPER}");
    for text in text.strings() {
        let mut is_in_file = false;
        for (number, line) in text.lines().enumerate() {
            is_in_file = (is_in_file || line.contains(BEFORE_PATH)) && !line.contains(&end_of_file);
            let Some((before, rest)) = line.find(FINDING_OPENING).map(|start| line.split_at(start)) else {
                continue;
            };
            // A host may put a tag before a hook's text, and words of its own before a refusal.
            let is_tag = before.starts_with('<') && before.ends_with('>');
            if !is_in_file && (before.is_empty() || is_tag || (number == 0 && before.ends_with(": "))) {
                findings.extend(finding_in_line(rest).map(|(rule, message)| (rule, message.to_owned())));
            }
        }
    }
    findings
}
