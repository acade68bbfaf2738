//! What a reply counts for. It is read from the text that the model gets, so a finding that is held back
//! until a call's result counts then, and one that is never told does not count.

use super::{Counts, FileCount};
use crate::api::Rule;
use crate::base::escape::for_model::{self, WRAPPER};
use crate::base::{Checkout, ShellPath};
use crate::config::Mode;
use crate::context::{BEFORE_PATH, ProjectView};
use crate::session::{Reply, wording};

pub(crate) const FINDING_OPENING: &str = wording::OPENING;

pub(super) fn counts(reply: &Reply, view: ProjectView) -> Counts {
    // In another mode, or with no fix, a new command only has a probe in it.
    let is_fixed = reply.command.is_some()
        && view.project.config.hooks.mode == Mode::Fix
        && reply.findings.iter().any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe));
    let mut counts =
        Counts { refusals: reply.refusal.is_some().into(), fixes: is_fixed.into(), ..Counts::default() };
    let mut lines = reply.refusal.iter().chain([&reply.context]).flat_map(|text| text.split('\n'));
    while let Some(line) = lines.next() {
        if let Some((rule, _)) = finding_in_line(line) {
            *counts.findings.entry(rule.name().into()).or_default() += 1;
        } else if let Some((path, attributes)) = opened_wrapper(line) {
            // A file's own text is escaped, so it cannot close its wrapper.
            let end = format!("</{WRAPPER}>");
            let text = lines.by_ref().take_while(|line| *line != end);
            let goes_on =
                ["middle", "last"].iter().any(|part| attributes.contains(&format!(" part=\"{part}\"")));
            let sent =
                FileCount { sent: (!goes_on).into(), bytes: text.map(|line| line.len() as u64 + 1).sum() };
            let file = reply.delivered.iter().find(|file| for_model::path(file) == path);
            match file.and_then(|file| name_in_project(view, &view.disk.dialect.absolute(file)?)) {
                Some(name) => counts.files.entry(name).or_default().add(sent),
                None => counts.unnamed_files.add(sent),
            }
        }
    }
    counts
}

/// The rule and the message, if this line tells the model of a finding.
pub(crate) fn finding_in_line(line: &str) -> Option<(Rule, &str)> {
    let (name, message) = line.strip_prefix(FINDING_OPENING)?.split_once("]: ")?;
    Some((serde_json::from_value(name.into()).ok()?, message))
}

/// The escaped path and the other attributes, if this line opens an instruction file.
fn opened_wrapper(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix('<')?.strip_prefix(BEFORE_PATH)?.split_once('"')
}

/// A file's path from the root, or from the root's place in another worktree. `None` outside the project.
fn name_in_project(view: ProjectView, file: &ShellPath) -> Option<String> {
    let (project, disk) = (view.project, view.disk);
    if project.is_in_users_folder(file) {
        return None;
    }
    let (root, real) = (&project.root, disk.real_so_far(&file.parent()).child(file.file_name()));
    if let Some((ours, theirs)) = Checkout::of(disk, &root.real).zip(Checkout::of(disk, &file.parent()))
        && ours.common == theirs.common
        && let Some(name) = real.below(&disk.dialect.resolve(&theirs.top, &ours.top.way_to(&root.real)))
    {
        return Some(name.into());
    }
    file.below(&root.spelled).or(real.below(&root.real)).map(String::from)
}
