//! Which instruction files applied to a conversation, and which of them the model was shown.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::json::after_each;
use super::report::Report;
use super::tally::Tally;
use crate::context::Project;
use crate::path::{Dialect, below};

/// What hosts, and whither itself, put before the path of a file that they show. Escaped as in JSON.
const MARKERS: [&str; 3] = [r#"_instructions path=\""#, "Contents of ", "Rule location: "];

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

    /// Notes each file that the text of a record says is being shown.
    pub fn scan(&mut self, record: &str) {
        for found in MARKERS.iter().flat_map(|marker| after_each(record, marker)) {
            let path = found.trim_end_matches(':');
            let remark = path.rsplit_once(" (").filter(|_| path.ends_with(')'));
            self.see(remark.map_or(path, |(path, _)| path));
        }
    }

    pub fn report(&self, project: &Project, start: &str, report: &mut Report) {
        report.truncated |= self.touched.overflowed || self.seen.overflowed;
        let dialect = Dialect::of(start);
        let hasher = RandomState::new();
        // By content, so that a link, a copy or the same file in another worktree counts.
        let content = |path: &str| project.read(path).map(|text| hasher.hash_one(text));
        let names = &project.config.instructions.names;
        let is_instructions = |path: &&str| {
            let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default();
            name.ends_with("override.md") || names.iter().any(|known| name.ends_with(known.as_str()))
        };
        let seen: HashSet<_> = self.seen.names().filter(is_instructions).filter_map(content).collect();
        let start_dir = dialect.import(start);
        for file in project.discover([start].into_iter().chain(self.touched.names())).files {
            let assumed =
                !self.start_is_recorded && below(&start_dir, &dialect.import(&file.scope)).is_some();
            let was_seen = assumed || content(&file.path).is_some_and(|text| seen.contains(&text));
            if let Some(applied) = report.instructions.entry(&file.path) {
                applied.conversations += 1;
                applied.unseen += u64::from(!was_seen);
            }
        }
    }
}
