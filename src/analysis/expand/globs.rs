//! Pathname expansion, on the disk as the command has left it.

use glob::MatchOptions;

use super::patterns::{Piece, compile};
use super::{Arg, Certainty, keep_samples};
use crate::analysis::shell::{LastLink, State, Value};
use crate::analysis::tracker::Tracker;
use crate::base::{FileKind, Span, limits};

/// A pass that takes samples may read this many times `limits::GLOB_ENTRIES`.
const SAMPLED_ENTRIES: usize = 10;

/// What a pattern with no quotes in it expands to.
pub(crate) fn matches(tracker: &mut Tracker, pattern: &str, span: Span, state: &State) -> Vec<Arg<'static>> {
    let mut args = Vec::new();
    glob(tracker, &[Piece { text: pattern.to_owned(), quoted: false }], span, state, &mut args);
    args
}

pub(super) fn glob(tracker: &mut Tracker, pieces: &[Piece], span: Span, state: &State, args: &mut Vec<Arg>) {
    let unmatched =
        |certainty| Arg { certainty, is_pattern: true, ..Arg::exact(Piece::concat(pieces), span) };
    if tracker.machine.disk.is_none() {
        return args.push(unmatched(Certainty::Guess));
    }
    tracker.has_list = true;
    let mut firm = true;
    let Some(mut paths) = walk_glob(tracker, pieces, state, &mut firm) else {
        return args.push(unmatched(Certainty::Several));
    };
    let certainty = if firm { Certainty::Exact } else { Certainty::Guess };
    if paths.is_empty() && !(firm && state.options.nullglob) {
        args.push(unmatched(certainty));
    }
    paths.sort();
    let (from_glob, unordered) = (paths.len() > 1, !paths.is_sorted_by_key(|path| dictionary_order(path)));
    let (from_glob, unordered) = if tracker.pass.samples { (true, false) } else { (from_glob, unordered) };
    tracker.spend(4 * paths.len());
    for path in paths {
        args.push(Arg { certainty, from_glob, unordered, ..Arg::exact(path, span) });
    }
}

/// The matches, if they are known. It clears `firm` if a program may have changed them.
fn walk_glob(tracker: &mut Tracker, pieces: &[Piece], state: &State, firm: &mut bool) -> Option<Vec<String>> {
    let is_recursive = (state.options.globstar || tracker.is_zsh())
        && pieces.iter().any(|piece| !piece.quoted && piece.text.contains("**"));
    if is_recursive || state.variables.value("GLOBIGNORE") != Value::Unset {
        return None;
    }
    let names = split_names(pieces);
    let (mut paths, mut globbed) = (vec![String::new()], false);
    for (index, name) in names.iter().enumerate() {
        let slash = if index + 1 < names.len() { "/" } else { "" };
        if Piece::is_glob(name) {
            globbed = true;
            let mut matches = Vec::new();
            for dir in &paths {
                for name in matching_names(tracker, dir, name, state, firm)? {
                    matches.push([dir, &name, slash].concat());
                }
            }
            paths = matches;
        } else {
            let name = Piece::concat(name);
            // Bash tidies doubled slashes after a glob, and reads a backslash from a variable as an escape.
            if name.contains('\\') || (globbed && name.is_empty() && !slash.is_empty()) {
                return None;
            }
            for path in &mut paths {
                path.extend([&name, slash]);
            }
        }
        if paths.len() > limits::FIELDS && !tracker.pass.samples {
            tracker.has_long_list = true;
            return None;
        }
    }
    if tracker.pass.samples {
        keep_samples(&mut paths, |path| tracker.find(state, path).kind != FileKind::File);
    }
    let mut existing = Vec::new();
    for path in paths {
        let found = tracker.look(state, &path, LastLink::Keep);
        *firm &= found.firm;
        match found.kind {
            FileKind::Unknown => return None,
            FileKind::Missing => {}
            _ => existing.push(path),
        }
    }
    Some(existing)
}

fn matching_names(
    tracker: &mut Tracker,
    dir: &str,
    name: &[Piece],
    state: &State,
    firm: &mut bool,
) -> Option<Vec<String>> {
    let pattern = compile(name)?;
    let found = tracker.find(state, if dir.is_empty() { "." } else { dir });
    *firm &= found.firm;
    match found.kind {
        FileKind::Unknown => return None,
        FileKind::Dir => *firm &= !state.disk.may_differ(&found.path),
        _ => return Some(Vec::new()),
    }
    let max_entries = limits::GLOB_ENTRIES * if tracker.pass.samples { SAMPLED_ENTRIES } else { 1 };
    let Some(entries_left) = max_entries.checked_sub(tracker.glob_entries) else {
        tracker.has_long_list = true;
        return None;
    };
    let names = state.disk.list(tracker.machine.disk?, &found.path, entries_left);
    tracker.glob_entries += names.as_ref().map_or(entries_left, Vec::len) + 8;
    tracker.has_long_list |= names.is_none() && state.disk.origin(&found.path).is_some();
    let shows_hidden = state.options.dotglob || pattern.as_str().starts_with('.');
    let mut names = names?;
    names.retain(|name| {
        (shows_hidden || !name.starts_with('.')) && pattern.matches_with(name, MatchOptions::new())
    });
    Some(names)
}

/// The pieces of each name between slashes.
fn split_names(pieces: &[Piece]) -> Vec<Vec<Piece>> {
    let mut names = vec![Vec::new()];
    for piece in pieces {
        for (index, text) in piece.text.split('/').enumerate() {
            if index > 0 {
                names.push(Vec::new());
            }
            if let Some(name) = names.last_mut() {
                name.push(Piece { text: text.to_owned(), quoted: piece.quoted });
            }
        }
    }
    names
}

/// A key that sorts as locales other than C do: by letters and digits, whatever their case.
pub(crate) fn dictionary_order(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
