//! Past conversations, as each host logs them.
//!
//! A [`LogFormat`] reads lines into a [`Replay`], which pairs calls with their results and reports [`Fact`]s.

mod replay;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::json::Json;
use crate::api::Answer;
use crate::base::{Environment, HostPath};
use crate::context::OwnKinds;
pub(crate) use replay::{Call, Fact, MAX_COMMAND_BYTES, Mark, Replay, Report, ToldText};

/// Real lines have a few dozen.
const MAX_FIELDS: usize = 256;

pub(crate) trait LogFormat: Sync {
    /// The directories where the host keeps its logs, for a project at `root`.
    fn places(&self, root: &Path, environment: &Environment) -> Vec<PathBuf>;

    /// For a host whose log is a directory: the one that `path` is, or is a part of.
    fn log_directory(&self, _path: &Path) -> Option<LogDirectory> {
        None
    }

    /// Whether only this host writes such a line.
    fn recognizes(&self, line: &LogLine) -> bool;

    /// The directory that a line of its own says the conversation is in.
    fn cwd<'a>(&self, line: &LogLine<'a>) -> Option<Cow<'a, str>>;

    /// Whether a line of its own belongs to a later conversation than the one that is `open`.
    fn begins_conversation(&self, line: &LogLine, open: &Replay) -> bool;

    fn read(&self, line: &LogLine, replay: &mut Replay, report: Report);

    /// What it puts before the path of an instruction file that it shows, escaped as in JSON.
    fn shown_file_marker(&self) -> Option<&'static str> {
        None
    }

    /// What it loads on a read with no record of that, in a log that does not record the start either.
    fn unrecorded_kinds(&self) -> OwnKinds {
        OwnKinds::NONE
    }

    /// Whether the shell is at `end` because the host undid the command's move.
    fn took_back(&self, _answer: &Answer, _start: &HostPath, _end: &HostPath) -> bool {
        false
    }
}

pub(crate) struct LogDirectory {
    pub path: PathBuf,
    /// In the order to read them.
    pub files: Vec<PathBuf>,
}

/// One line of a log, split once into its top-level fields.
pub(crate) struct LogLine<'a> {
    pub whole: Json<'a>,
    fields: Vec<(Cow<'a, str>, Json<'a>)>,
}

impl<'a> LogLine<'a> {
    /// `None` for a line that is not a JSON object.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (whole, mut fields) = (Json(text), Vec::new());
        let is_object = text.starts_with('{')
            && whole.each(|key, value| {
                if fields.len() < MAX_FIELDS {
                    fields.push((key, value));
                }
            });
        if is_object { Some(Self { whole, fields }) } else { None }
    }

    pub fn get(&self, key: &str) -> Json<'a> {
        self.fields.iter().rfind(|(name, _)| name == key).map_or_else(Json::default, |(_, value)| *value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_present()
    }

    /// The field `type`.
    pub fn kind(&self) -> &'a str {
        self.get("type").tag()
    }
}
