//! Edits to a PowerShell command. Each is valid in Windows PowerShell 5.1 too, and none is ever a safe fix.

use super::Evidence;
use crate::analysis::Cd;
use crate::api::Edit;
use crate::base::Span;

/// `text` as one argument.
pub(super) fn quoted(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./\\:".contains(letter);
    if !text.is_empty() && !text.starts_with('-') && text.chars().all(is_plain) {
        return text.to_owned();
    }
    // PowerShell takes each of these for a single quote.
    let inside = text
        .split_inclusive(['\'', '‘', '’', '‚', '‛'])
        .flat_map(|part| [part, part.matches(['\'', '‘', '’', '‚', '‛']).next().unwrap_or_default()]);
    format!("'{}'", inside.collect::<String>())
}

/// The edit that takes out a `Set-Location`.
pub(super) fn removal(evidence: &Evidence, cd: &Cd) -> Option<Edit> {
    // Without a `Push-Location`, a later `Pop-Location` would go elsewhere.
    let site = evidence.site(cd.span).filter(|site| !cd.pinned && !cd.pushes && !site.in_function)?;
    Some(Edit { span: site.removal?, text: String::new() })
}

/// The edit that puts `new` in the place of `old`, which is the path in a word and has forward slashes.
pub(super) fn replacement(
    evidence: &Evidence,
    command: Span,
    word: Span,
    old: &str,
    new: &str,
) -> Option<Edit> {
    let written = &evidence.source[word.range()];
    let new = if written.contains('\\') && word != command { new.replace('/', "\\") } else { new.to_owned() };
    let with_slashes = written.replace('\\', "/");
    let (head, tail) = with_slashes.split_once(old).filter(|(_, tail)| !tail.contains(old))?;
    if quoted(&new) == new && !head.contains(['$', '`', '(']) {
        let start = word.0 + head.len();
        return Some(Edit { span: Span(start, start + old.len()), text: new });
    }
    // A program's name in quotes would be only a string.
    let is_whole = matches!((head, tail), ("", "") | ("'", "'") | ("\"", "\"")) && word.0 != command.0;
    if is_whole { Some(Edit { span: word, text: quoted(&new) }) } else { None }
}

/// The edits that run the statement which starts with `command` in the directory `way`.
pub(super) fn move_around(evidence: &Evidence, command: Span, way: &str) -> Option<Vec<Edit>> {
    let statement = evidence.site(command)?.statement?;
    let is_other_stage = |span: &Span| *span != command && statement.contains(*span);
    if evidence.trace.operands.iter().any(|(span, ..)| is_other_stage(span)) {
        return None;
    }
    let insert = |at, text| Edit { span: Span(at, at), text };
    // At the end of a command, `Pop-Location` would hide the program's exit code.
    Some(if evidence.source[statement.1..].trim_matches([';', ' ', '\r', '\n']).is_empty() {
        vec![insert(statement.0, format!("Set-Location {way}; "))]
    } else {
        vec![
            insert(statement.0, format!("Push-Location {way}; ")),
            insert(statement.1, "; Pop-Location".into()),
        ]
    })
}
