//! The part of `zsh-word` for a command that cannot be parsed, as `cat app/(shop)/page.ts` cannot.

use std::collections::BTreeMap;

use super::advice::shown;
use super::edits::apply;
use super::evidence::Followed;
use super::finding::{Advice, Finding, Problem};
use super::severity;
use super::zsh_word::{self, Refused, ZshCause};
use crate::analysis::Machine;
use crate::api::{Edit, Fix, Level, Rule, Shell};
use crate::base::{FileKind, ShellPath, Span};
use crate::syntax::{Kind, walk};

/// The finding, if quotes around paths with a name in parentheses are all that `source` lacks.
pub(crate) fn finding(
    source: &str,
    machine: Machine,
    levels: &BTreeMap<Rule, Level>,
    follow: impl Fn(&str) -> Option<Followed>,
) -> Option<Finding> {
    let edits = quoting(source);
    if machine.shell != Shell::Zsh || edits.is_empty() {
        return None;
    }
    let fixed = apply(source, &edits);
    let followed = follow(&fixed)?;
    let mut commands = BTreeMap::new();
    walk(&followed.script.bash()?.body, &mut |place| {
        if let Kind::Simple(simple) = &place.command.kind {
            commands.extend(simple.words.iter().map(|word| (word.span, place.command.span)));
        }
    });
    // Text that only looks like such a path, inside quotes or a heredoc, is no word of the fixed command.
    let (mut kept, mut programs, mut old_end, mut new_end) = (Vec::new(), Vec::new(), 0, 0);
    for edit in edits {
        let start = new_end + edit.span.0 - old_end;
        (old_end, new_end) = (edit.span.1, start + edit.text.len());
        let Some(&command) = commands.get(&Span(start, new_end)) else { continue };
        let program = fixed[command.range()].split_whitespace().next()?;
        let mut runs = followed.trace.runs_at(command).peekable();
        // To zsh, parentheses only group, so it looks for the path without them.
        let matched = source[edit.span.range()].replace(['(', ')'], "");
        let is_missing =
            |dir: &ShellPath| machine.find(&machine.dialect.resolve(dir, &matched)).kind == FileKind::Missing;
        if program != "noglob"
            && runs.peek().is_some()
            && runs.all(|run| !run.open && !run.redefined && run.dirs.iter().all(is_missing))
        {
            programs.push(program.to_owned());
            kept.push(edit);
        }
    }
    let span = kept.first()?.span;
    let refused = Refused {
        cause: ZshCause::Glob,
        word: zsh_word::shown(&source[span.range()])?,
        quoted: kept.iter().filter_map(|edit| zsh_word::shown(&edit.text)).collect(),
        programs,
        is_anywhere: false,
    };
    Some(Finding {
        rule: Rule::ZshWord,
        severity: severity(Rule::ZshWord, levels)?,
        span,
        problem: Problem::ZshWord(refused),
        advice: Advice::Offered(shown(source, &kept)),
        // Bash cannot parse the command either, so there is nothing that the fix is the same as.
        fix: Some(Fix { safe: false, edits: kept }),
    })
}

/// The edits that put quotes around each such path.
fn quoting(source: &str) -> Vec<Edit> {
    let (mut edits, mut start) = (Vec::new(), 0);
    for word in source.split([' ', '\t', '\n', ';', '&', '|']) {
        if is_path_with_group(word) {
            let text = format!("'{}'", word.replace('\\', ""));
            edits.push(Edit { span: Span(start, start + word.len()), text });
        }
        start += word.len() + 1;
    }
    edits
}

fn is_path_with_group(word: &str) -> bool {
    // A doubled backslash quotes only itself, and leaves the parenthesis bare.
    let word = word.replace("\\\\", "");
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "/._-@+()[]".contains(letter));
    // A short group may be one of zsh's qualifiers, such as `(N)`.
    let is_group = |name: &str| {
        let inside = name.strip_prefix('(').and_then(|name| name.strip_suffix(')'));
        inside.is_some_and(|inside| inside.len() > 2 && inside.starts_with(char::is_lowercase))
    };
    is_plain && word.contains('/') && word.split('/').any(is_group)
}
