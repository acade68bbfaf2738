//! Puts a call that records the directory before each command whose directory is unknown.

use std::collections::BTreeSet;

use crate::analysis::Trace;
use crate::path::file_name;
use crate::rules::apply;
use crate::syntax::{self, Kind, Part, Place, Script, Word, walk};
use crate::{Edit, Shell, Span};

#[derive(Clone, Copy)]
pub(super) struct Recorder<'a> {
    pub out: &'a str,
    pub shell: Shell,
}

impl Recorder<'_> {
    /// A function that appends one record and keeps `$?`. `bypass` is how it avoids other functions.
    pub fn definition(self, bypass: &str) -> String {
        let dir = format!("$({bypass} pwd; {bypass} printf x)");
        format!(
            r#"__whither() {{ set -- "$?" "$1" "{dir}"; {bypass} printf '%s %s\0' "$2" "${{3%?x}}" >>{}; return "$1"; }}"#,
            quote(self.out)
        )
    }

    /// `call`, so that it keeps `$?` and `$_`, and neither prints nor sets off `set -e` or an ERR trap.
    pub fn quietly(call: &str) -> String {
        format!(r#"{{ {call} "${{_-}}" && : "${{_-}}"; }} >/dev/null 2>&1"#)
    }

    /// The command with its calls, and whether one of them is in a function.
    pub fn instrument(self, source: &str, script: &Script, trace: &Trace) -> (String, bool) {
        let open = trace.runs.iter().filter(|(_, run)| run.open);
        let unknown: BTreeSet<_> = open.map(|((span, _), _)| *span).collect();
        let (mut edits, mut in_function) = (Vec::new(), false);
        walk(&script.body, &mut |place| {
            let span = place.command.span;
            if !(trace.exhausted || unknown.contains(&span) || (place.in_function && trace.functions_escape))
            {
                return;
            }
            let mut runs = trace.runs.range((span, None)..).take_while(|((other, _), _)| *other == span);
            let is_shells_own = !runs.any(|(_, run)| run.elsewhere);
            let label = if is_shells_own { span.0.to_string() } else { "-".to_owned() };
            self.record(source, place, &label, true, &mut edits);
            in_function |= place.in_function;
        });
        (spliced(source, edits), in_function)
    }

    /// Adds the edits that record where the command at `place` runs, and what it runs in its turn.
    fn record(self, source: &str, place: Place, label: &str, looks_inside: bool, edits: &mut Vec<Edit>) {
        let (Kind::Simple(simple), span) = (&place.command.kind, place.pipeline().span) else { return };
        let reads_statuses = |name| source[place.command.span.range()].contains(name);
        // `$(< file)` must stay as it is, and any call resets PIPESTATUS.
        let is_fragile = (simple.words.is_empty() && simple.assignments.is_empty())
            || reads_statuses("PIPESTATUS")
            || reads_statuses("pipestatus");
        if place.command.pinned || is_fragile {
            return;
        }
        let mut calls = format!("{}; ", Self::quietly(&format!("__whither 'at {label}'")));
        if let Some(dir) = chdir_operand(&simple.words) {
            let visit = format!(
                r#"__whither_status=$?; CDPATH= builtin cd -P -- {} && __whither 'at -'; exit "$__whither_status""#,
                &source[dir.span.range()]
            );
            calls.push_str(&format!("{{ ({visit}) && :; }} >/dev/null 2>&1; "));
        }
        let insert = |at, text| Edit { span: Span(at, at), text };
        // With no braces at the head of a statement, `$!` stays the job's own process.
        match place.link {
            0 => edits.push(insert(span.0, calls)),
            _ => edits.extend([insert(span.0, format!("{{ {calls}")), insert(span.1, "; }".to_owned())]),
        }
        edits.extend(looks_inside.then(|| self.inner_script(&simple.words)).flatten());
    }

    /// An edit that makes the script given to `eval` or to a shell record too.
    fn inner_script(self, words: &[Word]) -> Option<Edit> {
        let (word, prelude) = match words {
            [eval, word] if eval.bare() == Some("eval") => (word, String::new()),
            _ => {
                let shell = words.iter().position(|word| {
                    matches!(word.bare().map(file_name), Some("bash" | "sh" | "dash" | "zsh"))
                })?;
                let is_inline = |flag: &Word| {
                    flag.bare().is_some_and(|text| {
                        text.starts_with('-') && !text.starts_with("--") && text.ends_with('c')
                    })
                };
                let word = words[shell..].windows(2).find(|pair| is_inline(&pair[0])).map(|pair| &pair[1])?;
                let bypass = if matches!(words[shell].bare().map(file_name), Some("bash" | "zsh")) {
                    "builtin"
                } else {
                    "command"
                };
                (word, format!("{}; ", self.definition(bypass)))
            }
        };
        let text = word.literal();
        match text.as_deref().and_then(|text| Some((text, syntax::parse(text, self.shell, None).ok()?))) {
            Some((text, script)) => {
                let mut edits = Vec::new();
                walk(&script.body, &mut |place| self.record(text, place, "-", false, &mut edits));
                Some(Edit { span: word.span, text: quote(&(prelude + &spliced(text, edits))) })
            }
            // A script that is known only as it runs can still say where it ends.
            None if text.is_none() && !prelude.is_empty() && word.parts.iter().all(is_quoted) => {
                let trap = format!("{prelude}trap {} EXIT; ", quote(&Self::quietly("__whither 'at -'")));
                Some(Edit { span: Span(word.span.0, word.span.0), text: quote(&trap) })
            }
            None => None,
        }
    }
}

/// The `DIR` of `env -C DIR`, if expanding it twice does no harm.
fn chdir_operand(words: &[Word]) -> Option<&Word> {
    let [env, flag, dir, ..] = words else { return None };
    let is_plain = |part: &Part| match part {
        Part::Parameter { parameter, .. } => {
            parameter.index.is_none() && matches!(parameter.operation, syntax::Operation::Value)
        }
        other => matches!(other, Part::Bare(_) | Part::Quoted(_)),
    };
    (env.bare() == Some("env")
        && matches!(flag.bare(), Some("-C" | "--chdir"))
        && dir.parts.iter().all(is_plain))
    .then_some(dir)
}

fn is_quoted(part: &Part) -> bool {
    matches!(
        part,
        Part::Quoted(_) | Part::Parameter { quoted: true, .. } | Part::Substitution { quoted: true, .. }
    )
}

fn spliced(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.span);
    apply(source, &edits)
}

/// `text` as one word, in a form that every POSIX shell reads, inside backticks too.
pub(super) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}
