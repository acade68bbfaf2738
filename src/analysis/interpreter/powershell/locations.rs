//! `Set-Location`, `Push-Location` and `Pop-Location`.

use super::arguments::{Bound, Word};
use super::paths::{self, Path};
use super::values::emit;
use super::{NOT_MODELLED, errors, variables};
use crate::analysis::builtins::{Links, Target, go, note_cd};
use crate::analysis::expand::{Arg, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Object, State, States, Status, Value};
use crate::analysis::tracker::Tracker;
use crate::programs::cmdlets::Action;

const VERSIONS_DIFFER: &str = "Windows PowerShell 5.1 and later ones differ on this";

/// Where a function such as `cd..` or `D:` goes.
pub(super) fn shortcut(name: &str) -> Option<&str> {
    match name.as_bytes() {
        [b'c' | b'C', b'd' | b'D', b'.', b'.'] | [b'c' | b'C', b'd' | b'D', b'\\' | b'~'] => Some(&name[2..]),
        [drive, b':'] if drive.is_ascii_alphabetic() => Some(name),
        _ => None,
    }
}

pub(super) fn change(
    tracker: &mut Tracker,
    action: Action,
    bound: &Bound,
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    tracker.note_move();
    if bound.has("PassThru") {
        emit(tracker, &mut state, &Object::Unknown);
    }
    let is_modelled = bound.is_sure
        && !bound.has_any("StackName WhatIf Confirm")
        && !(bound.has("Path") && bound.has("LiteralPath"))
        && (action != Action::PopLocation || bound.extra.is_empty())
        && input.is_none_or(|input| {
            action == Action::SetLocation && input.items().is_some_and(|items| items.len() == 1)
        });
    if !is_modelled {
        return tracker.unmodelled(state, NOT_MODELLED, out);
    }
    if action == Action::PopLocation {
        return pop(tracker, state, out);
    }
    let span = tracker.scope.span;
    let piped = input
        .and_then(Object::items)
        .map(|items| vec![Word { object: items[0].clone(), span, is_quoted: true }]);
    let written = bound.get("Path").or(bound.get("LiteralPath"));
    if piped.is_some() && written.is_some() {
        return tracker.unmodelled(state, NOT_MODELLED, out);
    }
    let words: Vec<_> = written
        .or(piped.as_deref())
        .into_iter()
        .chain(bound.extra.iter().map(|it| &it[..]))
        .flatten()
        .collect();
    // It pushes even if the move then fails.
    if action == Action::PushLocation && words.len() <= 1 {
        let here = state.dir_text();
        state.stack.entries.insert(0, here);
        if words.first().is_none_or(|word| word.object.sketch().is_empty()) {
            state.oldpwd = Value::Unknown;
            return out.push(state.with(Status::SUCCESS));
        }
    }
    let goes_back = matches!(words[..], [word] if &*word.object.sketch() == "-");
    let Some(target) = target(tracker, &words, bound.has("LiteralPath"), &state) else {
        return tracker.unmodelled(state, "this leaves the file system for another kind of drive", out);
    };
    if matches!(target, Target::Unknown(_)) {
        tracker.trace.has_gap = true;
        if tracker.pass.presumes {
            return out.push(state.with(Status::SUCCESS));
        }
    }
    let operands: Vec<_> = words.iter().map(|word| Arg::exact("", word.span)).collect();
    let pinned = tracker.scope.is_pinned;
    let call =
        Invocation { argv: &[Arg::exact("", span)], stdin: None, pinned, activity: tracker.activity() };
    tracker.scope.guarded |= tracker.scope.errors_discarded;
    let id = note_cd(tracker, call, if piped.is_some() { &[] } else { &operands }, &state);
    tracker.trace.cd(id).pushes |= action == Action::PushLocation;
    let (first, is_refused) = (out.len(), matches!(target, Target::Several(_) | Target::Refused));
    let may_be_refused = matches!(target, Target::Unknown(_));
    go(tracker, target, Links::Kept, Some(id), state, out);
    if may_be_refused {
        let ends = out[first..].to_vec();
        errors::add_abandoned(tracker, &ends, false, out);
    }
    for end in &mut out[first..] {
        if is_refused {
            *end = errors::abandoned(end.clone());
        }
        // `-` goes back through a history, of which only the last entry is kept. A failure adds one too.
        if goes_back || may_be_refused || !end.status.is_success() {
            end.oldpwd = Value::Unknown;
        }
    }
}

/// `None` for a drive such as `Env:`.
fn target(tracker: &mut Tracker, words: &[&Word], is_literal: bool, state: &State) -> Option<Target> {
    let is_windows = tracker.machine.dialect.is_windows();
    let texts: Vec<_> = words.iter().take(8).map(|word| word.object.sketch()).collect();
    let unknown = Target::Unknown("the target is not known until the command runs");
    let written = match &texts[..] {
        [] => "",
        [text] => text,
        _ if texts.iter().any(|text| text.contains(HOLE)) => return Some(Target::Refused),
        _ => return Some(Target::Several(texts.join(" ").into())),
    };
    Some(match written {
        "" | "-" | "+" if is_windows => Target::Unknown(VERSIONS_DIFFER),
        "" if !is_literal => variables::stored(state, "home").known().map_or(unknown, Target::Direct),
        "-" if !is_literal => state.oldpwd.text().cloned().map_or(unknown, Target::Direct),
        "" | "-" | "+" => unknown,
        _ => match paths::read(tracker, state, written) {
            Path::Drive(_) => return None,
            Path::File(path) if path.contains(HOLE) => unknown,
            Path::File(path) if !is_literal && paths::has_wildcard(&path) => {
                Target::Unknown("what this wildcard matches is not known until it runs")
            }
            Path::File(path) => Target::Direct(path.into()),
        },
    })
}

fn pop(tracker: &mut Tracker, mut state: State, out: &mut States) {
    state.failed_cd = None;
    if state.stack.entries.is_empty() && !state.stack.bottomless {
        return out.push(state.with(Status::SUCCESS));
    }
    let entry = if state.stack.entries.is_empty() { None } else { state.stack.entries.remove(0) };
    tracker.trace.has_gap |= entry.is_none();
    match entry {
        None if tracker.pass.presumes => out.push(state.with(Status::SUCCESS)),
        None => {
            go(tracker, Target::Unknown("the stack of locations is not known"), Links::Kept, None, state, out)
        }
        Some(dir) => go(tracker, Target::Direct(dir), Links::Kept, None, state, out),
    }
}
