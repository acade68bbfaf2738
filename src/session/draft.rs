//! A reply as it is put together, within what the host can carry.

use super::place::Place;
use super::{Reply, Room, wording};
use crate::api::Severity;
use crate::base::escape::for_terminal;
use crate::context::Delivery;

pub(super) struct Draft<'a> {
    pub reply: Reply,
    place: &'a Place<'a>,
}

impl<'a> Draft<'a> {
    pub fn new(place: &'a Place<'a>) -> Self {
        Self { reply: Reply::default(), place }
    }

    pub fn budget_left(&self) -> Room {
        self.place.profile.room.after(&self.reply.context)
    }

    pub fn fits(&self, text: &str) -> bool {
        let budget = self.budget_left();
        budget.measure(text) <= budget.size()
    }

    pub fn tell_model(&mut self, text: &str) {
        self.reply.context += text;
    }

    fn show_person(&mut self, line: &str) {
        if !self.place.config().hooks.quiet {
            self.reply.summary.push(for_terminal::line(line));
        }
    }

    pub fn add_notice(&mut self, line: &str) {
        self.reply.notice = Some(match self.reply.notice.take() {
            Some(earlier) => format!("{earlier}\n{line}"),
            None => line.into(),
        });
    }

    pub fn add_delivery(&mut self, delivery: &Delivery) {
        self.tell_model(&delivery.text);
        self.reply.delivered.extend(delivery.files.iter().map(|file| file.path.clone()));
        let root = self.place.project.as_ref().map(|project| &project.root.spelled);
        let from_root = |path: &str| Some(self.place.dialect().absolute(path)?.below(root?)?.to_owned());
        let names = delivery.files.iter().map(|file| from_root(&file.path).unwrap_or(file.path.clone()));
        let files: Vec<_> = names.zip(delivery.shares.iter().copied()).collect();
        if !files.is_empty() {
            self.show_person(&wording::loaded(&files));
        }
        for path in &delivery.guessed {
            self.add_notice(&wording::guessed_encoding(path));
        }
    }

    /// Makes what the model was to be told the reason for not running the call.
    pub fn refuse(&mut self) {
        self.reply.refusal = Some(std::mem::take(&mut self.reply.context));
    }

    pub fn finish(mut self) -> Reply {
        let errors = self.reply.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let lines: Vec<_> = errors.take(wording::MAX_FINDINGS).map(wording::finding_for_person).collect();
        for line in lines {
            self.show_person(&line);
        }
        self.reply
    }
}
