//! Paths as PowerShell reads and prints them.

use super::arguments::Bound;
use super::variables;
use crate::analysis::expand::HOLE;
use crate::analysis::shell::{Object, State, Text};
use crate::analysis::tracker::{Tracker, bulk};
use crate::base::path_text::{dirname, file_name};
use crate::base::{ShellPath, limits};

/// What a cmdlet takes a word for.
pub(super) enum Path {
    /// With forward slashes, and on Windows with its drive if it is absolute. It may have holes.
    File(String),
    /// A path on another kind of drive, as `Env:HOME` and `HKLM:\Software` are. The drive is in lower case.
    Drive(String),
}

pub(super) fn shown(tracker: &Tracker, path: &ShellPath) -> Text {
    let dialect = tracker.machine.dialect;
    let path = dialect.export(path);
    if dialect.is_windows() { path.as_str().replace('/', "\\").into() } else { path.as_str().into() }
}

/// `$PWD`.
pub(super) fn location(tracker: &mut Tracker, state: &State) -> Object {
    tracker.note_cwd_read();
    Object::Location(state.dir().map_or_else(|| "\0".into(), |dir| shown(tracker, dir)))
}

pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '`'])
}

pub(super) fn read(tracker: &mut Tracker, state: &State, written: &str) -> Path {
    let is_windows = tracker.machine.dialect.is_windows();
    if written.len() > limits::PATH_BYTES || !tracker.spend(bulk(written)) {
        return Path::File(HOLE.into());
    }
    let mut text = written.replace('\\', "/");
    if text == "~" || text.starts_with("~/") {
        text.replace_range(..1, &variables::stored(state, "home").sketch().replace('\\', "/"));
    }
    let first_name = text.split(['/', HOLE]).next().unwrap_or_default();
    match first_name.split_once(':') {
        Some((drive, "")) if is_windows && has_drive(&text) && drive.len() == 1 => {}
        // `C:src` starts from wherever the shell last was on that drive.
        Some((drive, _)) if is_windows && drive.len() == 1 => return Path::File(HOLE.into()),
        Some((drive, _)) => return Path::Drive(drive.to_lowercase()),
        None if text.contains("::") => return Path::Drive(String::new()),
        None => {}
    }
    Path::File(if is_windows { on_windows(tracker, state, text) } else { lexical(tracker, state, text) })
}

fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic())
}

/// How many names of a path in the shell's form are its drive, or its server and share.
fn root_names(path: &str) -> usize {
    if path.starts_with("//") { 2 } else { 1 }
}

fn on_windows(tracker: &mut Tracker, state: &State, mut text: String) -> String {
    let dialect = tracker.machine.dialect;
    let here = state.dir().map(|dir| shown(tracker, dir).replace('\\', "/"));
    if text.starts_with('/') && !text.starts_with("//") {
        // `\src` is on the current drive.
        let drive = here.as_deref().filter(|here| has_drive(here)).map_or("\0", |here| &here[..2]);
        text.insert_str(0, drive);
    }
    let (whole, is_known) = match (dialect.absolute(&text), state.dir()) {
        (Some(_), _) => (dialect.shell_spelling(&text).into_owned(), true),
        (None, Some(dir)) => (format!("{}/{text}", dir.as_str()), true),
        (None, None) => (text.clone(), false),
    };
    let mut depth = 0;
    let mut is_plain = !text.starts_with("//?") && !text.starts_with("//.");
    for name in whole.split('/').filter(|name| !matches!(*name, "" | ".")) {
        depth = if name == ".." { depth.max(1) - 1 } else { depth + 1 };
        // Windows drops a last dot or space, and has nothing above a drive or a share.
        is_plain &=
            if name == ".." { !is_known || depth >= root_names(&whole) } else { !name.ends_with(['.', ' ']) };
    }
    if is_plain { lexical(tracker, state, text) } else { HOLE.into() }
}

/// PowerShell takes `..` off the text of a path, where a program follows the disk.
fn lexical(tracker: &mut Tracker, state: &State, text: String) -> String {
    let dialect = tracker.machine.dialect;
    let text = if dialect.is_windows() || !text.starts_with("//") {
        text
    } else {
        format!("/{}", text.trim_start_matches('/'))
    };
    let is_up = |name: &&str| *name == "..";
    let has_link = state.dir() != state.physical_dir().map(|dir| &**dir);
    let mut later_names = text.split('/').skip_while(|name| !has_link && matches!(*name, "." | ".."));
    if !later_names.any(|name| is_up(&name)) || text.contains(HOLE) {
        return text;
    }
    let whole = dialect.absolute(&text).or_else(|| Some(dialect.resolve(state.dir()?, &text)));
    whole.map_or(text, |whole| shown(tracker, &whole).replace('\\', "/"))
}

/// The full path of a known file.
pub(super) fn full(tracker: &Tracker, state: &State, path: &str) -> Option<ShellPath> {
    let dialect = tracker.machine.dialect;
    dialect.absolute(path).or_else(|| Some(dialect.resolve(state.dir()?, path)))
}

pub(super) fn separator(tracker: &Tracker) -> &'static str {
    if tracker.machine.dialect.is_windows() { "\\" } else { "/" }
}

/// `None` where the result is not one string.
pub(super) fn join_path(tracker: &mut Tracker, bound: &Bound) -> Option<Object> {
    // Windows PowerShell 5.1 takes only two parts.
    let is_portable = bound.extra.is_empty() || !tracker.machine.dialect.is_windows();
    if !bound.is_sure || !bound.has_only("Path ChildPath") || !is_portable {
        return None;
    }
    let mut path = Some(bound.single("Path")?.sketch().to_string()).filter(|path| !path.is_empty())?;
    for word in
        bound.get("ChildPath").filter(|words| words.len() == 1)?.iter().chain(bound.extra.iter().flatten())
    {
        let child = word.object.sketch();
        let (head, tail) = (path.strip_suffix(['/', '\\']), child.strip_prefix(['/', '\\']));
        path = [head.unwrap_or(&path), "/", tail.unwrap_or(&child)].concat();
        if path.len() > limits::PATH_BYTES {
            return None;
        }
    }
    // It fails on a drive that is not there.
    if path.contains(':') && !(tracker.machine.dialect.is_windows() && has_drive(&path.replace('\\', "/"))) {
        return None;
    }
    Some(Object::text(&path.replace(['/', '\\'], separator(tracker))))
}

pub(super) fn split_path(tracker: &mut Tracker, bound: &Bound) -> Option<Object> {
    let path = bound.single("Path")?.known()?.replace('\\', "/");
    let (parent, name) = (dirname(&path), file_name(&path));
    let is_plain = bound.is_sure
        && bound.extra.is_empty()
        && !matches!(name, "" | "." | ".." | "~")
        && !matches!(file_name(parent), "" | "." | "..")
        && !path.contains("//")
        && !parent.ends_with(':')
        && path.len() <= limits::PATH_BYTES;
    let part = match (bound.switch("Leaf")?, bound.has_only("Path Leaf"), bound.has_only("Path Parent")) {
        (true, true, _) => name,
        (false, _, true) => parent,
        _ => return None,
    };
    if is_plain { Some(Object::text(&part.replace('/', separator(tracker)))) } else { None }
}
