use std::collections::BTreeMap;

use super::advice::{FixKind, Proposal};
use super::evidence::{MAX_QUOTED_BYTES, can_show};
use super::finding::{Finding, Problem};
use super::{Definition, Draft, Evidence};
use crate::analysis::{Stumble, ZshWord};
use crate::api::{Edit, Level, Rule, Shell};
use crate::base::Span;

pub(super) static RULE: Definition = Definition {
    rule: Rule::ZshWord,
    name: "zsh-word",
    level: Level::Error,
    check,
    page: "\
zsh fails on a word that works in Bash. It takes `*`, `?` and `[` for a glob, and refuses a glob that
matches nothing. It takes a word that starts with `=` for a program's name. It also reserves `status` and
some other variables, and ties `path` to `PATH`.

    grep -rn TODO --include=*.ts .
    gh api repos/o/r/contents?ref=main
    cat app/[id]/page.ts
    echo === web ===
    status=$?

A glob that is meant to find files, and finds none, is reported only if that stops other work, as in
`rm -f *.o && make`. In a conversation, this finding waits until the call's result confirms it. So does a
finding that your own zsh options, such as `nonomatch`, may make wrong.

The fix quotes the word. It is safe if the command then does just what it does in Bash, and nothing else
in it is certain to fail. There is no fix for a variable, or for a glob that is meant to find files.
",
};

/// The words of a command that zsh refuses for one reason.
#[derive(Debug, Clone)]
pub(crate) struct Refused {
    pub cause: ZshCause,
    /// The first word as it is written, or the variable's name.
    pub(super) word: String,
    /// The words in quotes, where that is the fix.
    pub(super) quoted: Vec<String>,
    /// The first word of each command that has one of them.
    pub programs: Vec<String>,
    /// zsh refuses them in any directory.
    pub is_anywhere: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ZshCause {
    /// The word was not meant as a glob.
    Glob,
    /// The word is a glob that finds no files.
    Search,
    Equals,
    Variable,
    Path,
}

impl Finding {
    /// What zsh refuses, if this is a finding of `zsh-word`.
    pub fn refused_by_zsh(&self) -> Option<&Refused> {
        if let Problem::ZshWord(refused) = &self.problem { Some(refused) } else { None }
    }
}

/// One finding for each cause, since a model that makes such a mistake often makes it several times.
fn check(evidence: &Evidence) -> Vec<Draft> {
    let mut groups: BTreeMap<ZshCause, Vec<(Span, &ZshWord)>> = BTreeMap::new();
    for (span, word) in evidence.trace.zsh_words.iter().filter(|_| evidence.machine.shell == Shell::Zsh) {
        if let Some(word) = word
            && let Some(cause) = cause(evidence.source, word)
        {
            groups.entry(cause).or_default().push((*span, word));
        }
    }
    groups.into_iter().map(|(cause, words)| draft(evidence.source, cause, &words)).collect()
}

/// `None` for a word that is not reported.
fn cause(source: &str, word: &ZshWord) -> Option<ZshCause> {
    let is_followed = || source[word.command.1..].contains(char::is_alphanumeric);
    // A variable may be set in a file that the command sources.
    let is_written = |name: &str| source[word.command.range()].contains(name);
    match &word.stumble {
        Stumble::Text | Stumble::Name => Some(ZshCause::Glob),
        Stumble::Search { stops_work, ends_script } if *stops_work || (*ends_script && is_followed()) => {
            Some(ZshCause::Search)
        }
        Stumble::Equals => Some(ZshCause::Equals),
        Stumble::Variable(name) if is_written(name) => Some(ZshCause::Variable),
        Stumble::Path if is_written("path") => Some(ZshCause::Path),
        _ => None,
    }
}

fn draft(source: &str, cause: ZshCause, words: &[(Span, &ZshWord)]) -> Draft {
    let (span, first) = words[0];
    let edit = |(span, _): &(Span, _)| {
        // Such an `&` was meant as a part of the word, and Bash too would cut an address short there.
        let is_cut_short =
            source[span.1..].strip_prefix('&').is_some_and(|it| it.starts_with(char::is_alphabetic));
        let text = match split_at_glob(&source[span.range()]) {
            _ if is_cut_short => return None,
            Some((dir, glob)) => quoted(dir)? + glob,
            None => quoted(&source[span.range()])?,
        };
        Some(Edit { span: *span, text })
    };
    let edits: Option<Vec<_>> = match cause {
        ZshCause::Glob | ZshCause::Equals => words.iter().map(edit).collect(),
        _ => None,
    };
    let program = |word: &ZshWord| source[word.command.range()].split_whitespace().next().map(String::from);
    let refused = Refused {
        cause,
        word: match &first.stumble {
            Stumble::Variable(name) => name.to_string(),
            Stumble::Path => "path".to_owned(),
            _ => shown(&source[span.range()]).unwrap_or_else(|| "a word".to_owned()),
        },
        quoted: edits.iter().flatten().filter_map(|edit| shown(&edit.text)).collect(),
        programs: words.iter().filter_map(|(_, word)| program(word)).collect(),
        is_anywhere: !words
            .iter()
            .any(|(_, it)| matches!(it.stumble, Stumble::Name | Stumble::Search { .. })),
    };
    // Such a word finds nothing in Bash either, so its fix does more than Bash would.
    let keeps_a_glob = words.iter().any(|(span, _)| split_at_glob(&source[span.range()]).is_some());
    let kind = if keeps_a_glob { FixKind::Spelling } else { FixKind::Quoting };
    let proposal = edits.map(|edits| Proposal { kind, edits });
    Draft { span, problem: Problem::ZshWord(refused), proposal }
}

/// A directory with a name in brackets, and the real glob below it, as in `app/[id]/*.ts`.
fn split_at_glob(written: &str) -> Option<(&str, &str)> {
    let (dir, glob) = written.split_at(written.rfind("]/")? + 1);
    let is_plain = !dir.contains(['*', '?', '=', '\'', '"', '{']);
    if is_plain && glob.contains('*') { Some((dir, glob)) } else { None }
}

pub(super) fn shown(word: &str) -> Option<String> {
    if word.len() <= MAX_QUOTED_BYTES && can_show(word) { Some(word.to_owned()) } else { None }
}

/// The word with its globs and its leading `=` made plain text. Braces, tildes and variables still expand.
fn quoted(written: &str) -> Option<String> {
    if !written.contains(['\'', '"', '\\', '$', '`', '{', '~', '(']) {
        return Some(format!("'{written}'"));
    }
    // These hold text with quotes and globs of its own.
    if written.contains(['`', '(']) || written.contains("$'") || written.contains("$[") {
        return None;
    }
    let (mut text, mut letters, mut closer) = (String::new(), written.chars(), None);
    while let Some(letter) = letters.next() {
        if closer.is_none() && (matches!(letter, '*' | '?' | '[' | ']') || (letter == '=' && text.is_empty()))
        {
            text.push('\\');
        }
        text.push(letter);
        match (letter, closer) {
            _ if closer == Some(letter) => closer = None,
            ('\\', None | Some('"')) => text.extend(letters.next()),
            ('\'' | '"', None) => closer = Some(letter),
            ('\'' | '"' | '{', Some('}')) => return None,
            ('$', None) if letters.as_str().starts_with(['{', '*', '?']) => {
                text.extend(letters.next());
                closer = if text.ends_with('{') { Some('}') } else { None };
            }
            _ => {}
        }
    }
    Some(text)
}
