use super::edits::removal;
use super::{Definition, Evidence, Finding, Level, Rule};
use crate::Fix;
use crate::analysis::{Attempt, Cd, Failure, Outcome};

pub(super) static RULE: Definition = Definition {
    rule: Rule::RepeatedCd,
    name: "repeated-cd",
    level: Level::Error,
    check,
    page: "\
A cd's relative target is missing, and the shell is already in a directory of that name. The cd was
right once, and now fails on every retry. The rule fires even after programs that could have made the
directory, and takes the place of `missing-dir`. It is silent where a test or an `||` goes on after
the failure, as in `cd web || true`.

    cd web && npm test          # in /repo/packages/web

The suggested fix takes the cd out.
",
};

fn check(evidence: &Evidence) -> Vec<Finding> {
    let findings = evidence.trace.cds.iter().filter(|cd| is_repeated(evidence, cd)).filter_map(|cd| {
        let dir = evidence.name(cd.attempts.first()?.from.as_deref()?);
        let place = evidence.place(cd.span).filter(|_| !cd.pinned);
        let edit = place.and_then(|place| removal(evidence.source(), place)).map(|removal| removal.edit);
        let advice = evidence.advice(edit.as_ref(), "Leave the cd out.");
        let fix = edit.map(|edit| Fix { safe: false, edits: vec![edit] });
        Some(Finding {
            span: cd.span,
            message: format!("Already in {dir}, so this cd will fail. {advice}"),
            fix,
        })
    });
    findings.collect()
}

pub(super) fn is_repeated(evidence: &Evidence, cd: &Cd) -> bool {
    let dialect = evidence.machine.dialect;
    let repeats = |attempt: &Attempt| {
        let (Some(from), Some(target)) = (&attempt.from, &attempt.target) else { return false };
        let is_plain = dialect.absolute(target).is_none() && !target.split('/').any(|name| name == "..");
        let tail = dialect.resolve("/", &format!("x/{target}"));
        let end = from.len().checked_sub(tail.len().saturating_sub(2)).and_then(|start| from.get(start..));
        is_plain && end.is_some_and(|end| !end.is_empty() && dialect.same(end, &tail[2..]))
    };
    let is_missing = |attempt: &Attempt| {
        matches!(attempt.outcome, Outcome::Fails(Failure::Missing) | Outcome::MissingSoFar)
    };
    cd.attempts.iter().all(|attempt| is_missing(attempt) && repeats(attempt)) && !evidence.has_fallback(cd)
}
