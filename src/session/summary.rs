//! What the person is shown of a reply that is for the model.

use super::Reply;
use super::conversation::Conversation;
use super::notes;
use crate::api::Severity;
use crate::base::escape::for_terminal;
use crate::base::text::size;
use crate::context::Delivery;

/// The files that one line names.
const MAX_NAMES: usize = 6;

impl Conversation<'_> {
    pub(super) fn show_delivery(&self, delivery: &Delivery, reply: &mut Reply) {
        let (Some(project), dialect) = (&self.place.project, self.place.dialect()) else { return };
        let describe = |(path, bytes): (&String, &usize)| {
            let from_root =
                dialect.absolute(path).and_then(|it| it.below(&project.root.spelled).map(String::from));
            format!("{} ({})", from_root.as_ref().unwrap_or(path), size(*bytes))
        };
        let files = delivery.files.iter().map(|file| &file.path).zip(&delivery.sizes);
        let mut parts: Vec<_> = files.take(MAX_NAMES).map(describe).collect();
        if let Some(rest @ [_, ..]) = delivery.sizes.get(MAX_NAMES..) {
            parts.push(format!("and {} more ({})", rest.len(), size(rest.iter().sum())));
        }
        if !parts.is_empty() {
            self.show(&format!("whither loaded {}", parts.join(", ")), reply);
        }
    }

    pub(super) fn show_errors(&self, reply: &mut Reply) {
        let errors = reply.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let lines: Vec<_> = errors.take(notes::MAX_FINDINGS).map(notes::finding_for_person).collect();
        lines.iter().for_each(|line| self.show(line, reply));
    }

    fn show(&self, line: &str, reply: &mut Reply) {
        if !self.config().hooks.quiet {
            reply.summary.push(for_terminal::line(line));
        }
    }
}
