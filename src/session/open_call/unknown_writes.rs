//! A command that rewrites files which it does not name, as a formatter or `xargs sed -i` does. Once it has
//! run, the dates of the tracked files show which those were.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::analysis::{Risk, Touch};
use crate::analyzer::Analysis;
use crate::api::Via;
use crate::base::path_text::file_name;
use crate::base::{HostPath, ShellPath, Span, git_index};
use crate::programs::Intent;
use crate::session::place::Place;

/// The files whose dates are looked at after one call. Each costs a system call.
const MAX_FILES: usize = 20_000;
/// The changed files whose instructions are looked for.
const MAX_CHANGED: usize = 2000;
const MAX_DIRS: usize = 8;
/// What these change is not of the model's making, or is not in the project.
const NO_CODEMODS: [&str; 8] = ["git", "gh", "glab", "curl", "docker", "kubectl", "psql", "sqlite3"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::session) struct UnknownWrites {
    /// The files are somewhere below these.
    dirs: Vec<HostPath>,
    /// When the call began.
    since: SystemTime,
}

impl UnknownWrites {
    pub(super) fn of(analysis: &Analysis, place: &Place) -> Option<Self> {
        let trace = &analysis.trace;
        let mut dirs = Vec::new();
        for ((span, program), run) in &trace.runs {
            let is_codemod = trace.risks.get(span).is_some_and(|risk| *risk >= Risk::Overwrites)
                && !program.as_deref().is_some_and(|name| NO_CODEMODS.contains(&file_name(name)));
            if is_codemod {
                dirs.extend(dirs_written_by(*span, &run.dirs, analysis, place));
            }
        }
        if trace.risk() >= Risk::Overwrites {
            dirs.extend(trace.tasks.iter().map(|task| task.dir.clone()));
        }
        dirs.sort();
        dirs.dedup_by(|dir, earlier| dir.is_in(earlier));
        let dirs: Vec<_> = dirs.iter().take(MAX_DIRS).map(|dir| place.dialect().export(dir)).collect();
        if dirs.is_empty() { None } else { Some(Self { dirs, since: SystemTime::now() }) }
    }

    /// A write of each file that the call has changed. Where there are too many files to look at, the
    /// instruction files among the rest are only named.
    pub fn touches(&self, place: &Place) -> Vec<Touch> {
        let dirs: Vec<_> =
            self.dirs.iter().filter_map(|dir| place.dialect().absolute(dir.as_str())).collect();
        let (mut touches, mut looks_left) = (Vec::new(), MAX_FILES);
        let Some(view) = place.view() else { return touches };
        for dir in dirs {
            git_index::for_each_path_in(&place.disk, &dir, |relative| {
                let touch = |via| {
                    let path = dir.child(relative);
                    Touch { dir: path.parent(), from_glob: true, ..Touch::to(path, via) }
                };
                if looks_left > 0 && touches.len() < MAX_CHANGED {
                    looks_left -= 1;
                    if place.disk.has_changed_since(&dir.child(relative), self.since) {
                        touches.push(touch(Via::Write));
                    }
                } else if view.is_usual_name(file_name(relative)) && touches.len() < 2 * MAX_CHANGED {
                    touches.push(Touch { intent: Intent::Glance, ..touch(Via::Path) });
                }
            });
        }
        touches
    }
}

/// The directories that one program is given to write in. If it names nothing, those that it runs in.
fn dirs_written_by(span: Span, runs_in: &[ShellPath], analysis: &Analysis, place: &Place) -> Vec<ShellPath> {
    let named = analysis.trace.changes.iter().filter(|(command, _)| *command == span).map(|(_, path)| path);
    if named.clone().next().is_none() {
        return runs_in.to_vec();
    }
    named.filter(|path| place.disk.is_dir(path)).cloned().collect()
}
