//! Whether a log shows that a directory existed. A call can name one that never did, by a wrong path or a failed cd.

use std::cell::OnceCell;

use crate::api::{Answer, Via};
use crate::hosts::json::Json;

/// Words with which programs, hosts and whither say that something went wrong, or was not run.
/// A false match is harmless: it only leaves the question to another call, or to the disk.
const TROUBLE: [&str; 18] = [
    "no such",
    "not exist",
    "n't exist",
    "not found",
    "not a directory",
    "no matches",
    "cannot",
    "can't",
    "enoent",
    "error",
    "fail",
    "fatal",
    "invalid",
    "denied",
    "rejected",
    "approval",
    "not run",
    "whither[",
];
/// After one of these, a part of the command may not have run.
const TESTS: [&str; 3] = ["test", "[", "[["];
/// These may say nothing of a path that is missing, as in `rm -f a/b` and `git diff -- a/b`.
const SILENT_PROGRAMS: [&str; 2] = ["rm", "git"];
/// A file tool's complaint is at the start of its result. What follows is the file.
const MAX_COMPLAINT_CHARS: usize = 300;

/// A command, with what it printed.
pub(super) struct Outcome<'a> {
    output: Json<'a>,
    may_hide_trouble: bool,
    may_ignore_missing_path: bool,
    has_trouble: OnceCell<bool>,
}

impl<'a> Outcome<'a> {
    pub fn of(command: &str, answer: &Answer, output: Json<'a>) -> Self {
        let runs_any = |names: &[&str]| {
            answer
                .segments
                .iter()
                .any(|segment| segment.program.as_deref().is_some_and(|it| names.contains(&it)))
        };
        Self {
            output,
            may_hide_trouble: !output.is_present() || command.contains("/dev/null") || runs_any(&TESTS),
            may_ignore_missing_path: runs_any(&SILENT_PROGRAMS),
            has_trouble: OnceCell::new(),
        }
    }

    /// Whether a directory that the command used in this way must have been there.
    pub fn proves(&self, via: Via) -> bool {
        let would_complain = match via {
            Via::Cwd => true,
            Via::Path => false,
            Via::Cd | Via::Flag => !self.may_hide_trouble,
            Via::Read | Via::Write => !self.may_hide_trouble && !self.may_ignore_missing_path,
        };
        would_complain && !self.has_trouble.get_or_init(|| tells_of_trouble(self.output.0))
    }
}

pub(super) fn has_file_tool_succeeded(result: Json) -> bool {
    result.is_present() && !tells_of_trouble(&result.0.chars().take(MAX_COMPLAINT_CHARS).collect::<String>())
}

fn tells_of_trouble(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    TROUBLE.iter().any(|words| text.contains(words))
}
