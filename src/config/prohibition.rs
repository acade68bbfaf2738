//! `[[forbid]]`: the commands and the writes that a project forbids.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file::{Mistake, at};
use super::values::{dir_pattern, pattern};
use crate::base::globs::Glob;
use crate::base::path_text::{file_name, with_dirs_above};

/// With the rest of its finding, a reason of this length still fits in one message.
const MAX_REASON_CHARS: usize = 240;
const ENTRIES_AT_A_TIME: usize = 6;
const KEYS: [&str; 5] = ["command", "under", "at", "write", "reason"];

#[derive(Debug, Clone)]
pub(crate) struct Prohibition {
    pub act: Act,
    pub is_from_project: bool,
    /// The plain name of the program, if it forbids a command.
    program: Option<String>,
    reason_as_written: String,
}

#[derive(Debug, Clone)]
pub(crate) enum Act {
    /// A program, then its subcommands and any flags, with one space between them.
    Run(String, Region),
    Write(Pattern),
}

/// Where a command is forbidden.
#[derive(Debug, Clone)]
pub(crate) enum Region {
    Anywhere,
    /// In the directories that match, and below them.
    Under(Pattern),
    At(Pattern),
}

/// A glob for paths from the root. The root itself is the empty path.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub written: String,
    pub glob: Glob,
}

impl Region {
    /// Whether it holds this directory, which is given from the root.
    pub fn holds(&self, dir: &str) -> bool {
        match self {
            Self::Anywhere => true,
            Self::Under(dirs) => with_dirs_above(dir).chain([""]).any(|dir| dirs.matches_dir(dir)),
            Self::At(dirs) => dirs.matches_dir(dir),
        }
    }
}

impl Pattern {
    /// Only a pattern that spells the root out is for it, although `*` matches an empty name.
    pub fn matches_dir(&self, dir: &str) -> bool {
        if dir.is_empty() { matches!(self.glob.as_str(), "" | "**") } else { self.glob.matches(dir) }
    }
}

impl Prohibition {
    /// The entries that are about the program which is started by this name or path.
    pub fn about<'e>(entries: &'e [Self], program: &str) -> impl Iterator<Item = &'e Self> {
        let name = plain_name(program);
        entries.iter().filter(move |entry| entry.program.as_deref() == Some(name))
    }

    /// On one line, and cut if it is long. It is a stranger's text.
    pub fn reason(&self) -> String {
        let mut reason = one_line(&self.reason_as_written);
        if let Some((end, _)) = reason.char_indices().nth(MAX_REASON_CHARS) {
            reason.replace_range(end.., "…");
        }
        reason
    }

    /// One entry. Serde is not used, because a hook reads every entry at every call.
    pub(super) fn read(entry: &Spanned<DeValue>, is_from_project: bool) -> Result<Self, Mistake> {
        let DeValue::Table(table) = entry.get_ref() else {
            return Err(at(entry, "each prohibition is a table that starts with [[forbid]]".into()));
        };
        if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.get_ref().as_ref())) {
            let known = KEYS.map(|key| format!("`{key}`")).join(", ");
            return Err(at(key, format!("unknown field `{}`, expected one of {known}", key.get_ref())));
        }
        let glob = |key, check: fn(&str) -> Result<Glob, &'static str>| {
            let Some(written) = text_of(table, key)? else { return Ok(None) };
            match check(written.get_ref()) {
                Ok(glob) => Ok(Some(Pattern { written: written.into_inner().into(), glob })),
                Err(why) => Err(at(&written, format!("{:?} {why}", written.get_ref()))),
            }
        };
        let region = match (glob("under", dir_pattern)?, glob("at", dir_pattern)?) {
            (None, None) => Region::Anywhere,
            (Some(dirs), None) => Region::Under(dirs),
            (None, Some(dir)) => Region::At(dir),
            _ => return Err(at(entry, "a [[forbid]] takes `under` or `at`, but not both".into())),
        };
        let act = match (text_of(table, "command")?, glob("write", pattern)?, region) {
            (Some(command), None, region) => Act::Run(words_of(&command)?, region),
            (None, Some(paths), Region::Anywhere) => Act::Write(paths),
            (None, Some(_), _) => {
                return Err(at(
                    entry,
                    "`under` and `at` are for a `command`; put the directory into `write`".into(),
                ));
            }
            _ => return Err(at(entry, "a [[forbid]] needs either `command` or `write`".into())),
        };
        let reason = text_of(table, "reason")?.filter(|reason| !reason.get_ref().is_empty());
        let reason = reason.ok_or_else(|| at(entry, "a [[forbid]] needs a `reason`".into()))?;
        let program = match &act {
            Act::Run(command, _) => command.split(' ').next().map(|name| plain_name(name).into()),
            Act::Write(_) => None,
        };
        Ok(Self { act, is_from_project, program, reason_as_written: reason.into_inner().into() })
    }
}

/// Reads the entries at the end of a long file, and gives the text before them.
///
/// Parsing a few at a time reuses the same memory, and fresh memory is the larger part of what a hook pays
/// for a long file. It stops at anything but a good entry, which is left for the parse of the rest.
pub(super) fn split_off_entries(mut text: &str, is_from_project: bool) -> (&str, Vec<Prohibition>) {
    let mut entries = Vec::new();
    while let Some((newline, _)) = text.rmatch_indices("\n[[forbid]]").nth(ENTRIES_AT_A_TIME - 1)
        && let (before, end) = text.split_at(newline + 1)
        && let Some(last) = only_entries(end, is_from_project)
    {
        entries.extend(last.into_iter().rev());
        text = before;
    }
    entries.reverse();
    (text, entries)
}

fn only_entries(text: &str, is_from_project: bool) -> Option<Vec<Prohibition>> {
    let document = DeTable::parse(text).ok().filter(|document| document.get_ref().len() == 1)?;
    let entries = document.get_ref().get("forbid")?.get_ref().as_array()?;
    entries.iter().map(|entry| Prohibition::read(entry, is_from_project).ok()).collect()
}

/// `npm` for `/usr/bin/npm`, `npm.cmd` and `npm@10`.
fn plain_name(program: &str) -> &str {
    let name = file_name(program).rsplit('\\').next().unwrap_or_default();
    let name = name.split('@').next().unwrap_or_default();
    [".exe", ".cmd"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

fn text_of<'t>(table: &'t DeTable, key: &str) -> Result<Option<Spanned<&'t str>>, Mistake> {
    let Some(value) = table.get(key) else { return Ok(None) };
    let text = value.get_ref().as_str().ok_or_else(|| at(value, format!("`{key}` must be one string")))?;
    Ok(Some(Spanned::new(value.span(), text.trim())))
}

fn words_of(command: &Spanned<&str>) -> Result<String, Mistake> {
    let words = one_line(command.get_ref());
    if words.is_empty()
        || words.starts_with('-')
        || words.contains(['*', '|', '&', ';', '"', '\'', '<', '>', '$'])
    {
        let why =
            "must be a program and its subcommands, such as \"cargo test\", with no wildcard or shell syntax";
        return Err(at(command, format!("{words:?} {why}")));
    }
    Ok(words)
}

fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}
