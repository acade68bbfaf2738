use super::advice::{FixKind, Proposal};
use super::edits::blank_length;
use super::{Definition, Draft, Evidence, Problem};
use crate::api::{Edit, Level, Rule};
use crate::base::Span;

pub(super) static RULE: Definition = Definition {
    rule: Rule::RedundantDirFlag,
    name: "redundant-dir-flag",
    level: Level::Warn,
    check,
    page: "\
A flag such as `git -C DIR` or `make -C DIR` names the directory that the program runs in anyway.
Hosts match permission rules against a command's first words, so `git -C /repo status` can set off a
prompt that `git status` would not.

    git -C /repo status         # in /repo

The fix takes the flag out. It is safe where the flag does nothing else. `make -C .`, for one, also
prints the directory, so there the fix is only suggested. The rule does not apply to PowerShell.
",
};

fn check(evidence: &Evidence) -> Vec<Draft> {
    let source = evidence.source;
    let findings = evidence.trace.flags.iter().filter_map(|(&span, flag)| {
        let dir = evidence.name(flag.redundant_in.as_ref()?);
        // A flag in a string or a file has the span of the whole command that runs it.
        let is_pinned = span == flag.command;
        if !is_pinned && evidence.trace.may_be_called_unseen(flag.command) {
            return None;
        }
        let place = if is_pinned { None } else { evidence.place(flag.command) };
        let proposal = place.map(|place| {
            let is_last = span.1 == flag.command.1;
            let removed = if is_last {
                Span(source[..span.0].trim_end_matches([' ', '\t']).len(), span.1)
            } else {
                Span(span.0, span.1 + blank_length(&source[span.1..], false))
            };
            // A redirection can stand between the flag and its value, and `$_` is the last argument.
            let is_plain = !source[span.range()].contains(['<', '>'])
                && !source[span.1..flag.command.1].starts_with(['<', '>', '&']);
            // A variable that holds the flag may hold something else on another path.
            let is_written_out = source[span.range()].starts_with('-');
            let safe = flag.removable
                && is_written_out
                && is_plain
                && !place.in_function
                && !evidence.trace.reads_last_argument;
            let kind = if safe { FixKind::Safe } else { FixKind::Tidying };
            Proposal { kind, edits: vec![Edit { span: removed, text: String::new() }] }
        });
        Some(Draft { span, problem: Problem::RedundantFlag { dir }, proposal })
    });
    findings.collect()
}
