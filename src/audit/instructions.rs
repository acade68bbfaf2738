//! Which instruction files applied to a conversation, and which of them the model was shown.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::report::Report;
use super::tally::Tally;
use crate::context::Project;
use crate::hosts::json::{Json, after_each};

/// The end of the tag that whither, and some hosts, put before the path of a file. Escaped as in JSON.
const TAG_MARKER: &str = r#"_instructions path=\""#;

#[derive(Default)]
pub(super) struct Instructions {
    touched: Tally<()>,
    seen: Tally<()>,
    /// The log says which files the host loaded at the start. Older releases do not.
    pub start_is_recorded: bool,
}

impl Instructions {
    pub fn touch(&mut self, path: &str) {
        self.touched.entry(path);
    }

    pub fn see(&mut self, path: &str) {
        self.seen.entry(path);
    }

    /// Notes each file that the text of a line says is being shown.
    pub fn scan(&mut self, line: Json, host_marker: Option<&str>) {
        for found in host_marker.into_iter().chain([TAG_MARKER]).flat_map(|marker| after_each(line.0, marker))
        {
            let path = found.trim_end_matches(':');
            let remark = path.strip_suffix(')').and_then(|path| path.rsplit_once(" ("));
            self.see(remark.map_or(path, |(path, _)| path));
        }
    }

    pub fn report(&self, project: &Project, report: &mut Report) {
        report.truncated |= self.touched.overflowed || self.seen.overflowed;
        let disk = project.new_disk();
        let (view, locate) = (project.view(&disk), |path: &str| disk.dialect.resolve(&project.start, path));
        let hasher = RandomState::new();
        // By content, so that a link, a copy or the same file in another worktree counts.
        let content = |path: &str| view.read(&locate(path)).map(|text| hasher.hash_one(text));
        let names = &project.config.instructions.names;
        let is_instructions = |path: &&str| {
            let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default();
            name.ends_with("override.md") || names.iter().any(|known| name.ends_with(known.as_str()))
        };
        let seen: HashSet<_> = self.seen.names().filter(is_instructions).filter_map(content).collect();
        for file in
            view.discover([project.start.clone()].into_iter().chain(self.touched.names().map(locate))).files
        {
            let assumed = !self.start_is_recorded && project.start.is_in(&locate(&file.scope));
            let was_seen = assumed || content(&file.path).is_some_and(|text| seen.contains(&text));
            if let Some(applied) = report.instructions.entry(&file.path) {
                applied.conversations += 1;
                applied.unseen += u64::from(!was_seen);
            }
        }
    }
}
