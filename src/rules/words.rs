//! Writes a path back into a command, so that the shell and the program take it for that path alone.

use super::evidence::{Evidence, can_show};
use super::powershell;
use crate::api::Edit;
use crate::base::Span;
use crate::syntax::Kind;

/// `path` in a form that no program takes for a flag, a home directory, a host or a setting.
pub(super) fn as_path(path: &str) -> String {
    let first_name = path.split('/').next().unwrap_or_default();
    if first_name.starts_with(['-', '+', '~', '@', '!', '^']) || first_name.contains([':', '=']) {
        format!("./{path}")
    } else {
        path.to_owned()
    }
}

/// `text` as one word for the shell. `None` for one that a message cannot show.
pub(super) fn quoted(evidence: &Evidence, text: &str) -> Option<String> {
    let word =
        if evidence.is_powershell() { powershell::quoted(text) } else { shlex::try_quote(text).ok()?.into() };
    Some(word).filter(|word| can_show(word))
}

/// The edit that puts `new` in the place of `old`, which is a part of the value of a word of `command`.
pub(super) fn replacement(
    evidence: &Evidence,
    command: Span,
    word: Span,
    old: &str,
    new: &str,
) -> Option<Edit> {
    if evidence.is_powershell() {
        return powershell::replacement(evidence, command, word, old, new);
    }
    let written = &evidence.source[word.range()];
    let is_plain = |text: &str| quoted(evidence, text).is_some_and(|word| word == text);
    let at = |start: usize, text| Some(Edit { span: Span(word.0 + start, word.0 + start + old.len()), text });
    if let Some((head, tail)) = written.split_once(old)
        && !tail.contains(old)
        && !head.contains(['$', '`', '{', '\\'])
        && !old.contains(['\'', '"', '\\', '$', '`'])
    {
        // Plain text means the same inside any quotes, and outside them.
        if is_plain(new) {
            return at(head.len(), new.to_owned());
        }
        if !head.contains(['\'', '"']) {
            return at(head.len(), quoted(evidence, new)?);
        }
    }
    let value = literal_value(evidence, command, word)?;
    let (head, tail) = value.split_once(old).filter(|(_, tail)| !tail.contains(old))?;
    Some(Edit { span: word, text: quoted(evidence, &format!("{head}{new}{tail}"))? })
}

fn literal_value(evidence: &Evidence, command: Span, span: Span) -> Option<String> {
    let command = evidence.place(command)?.command;
    let Kind::Simple(simple) = &command.kind else { return None };
    let targets = command.redirects.iter().filter_map(|redirect| redirect.target.word());
    simple.words.iter().chain(targets).find(|word| word.span == span)?.literal()
}
