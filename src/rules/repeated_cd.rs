use super::edits::removal;
use super::{Definition, Evidence, Finding};
use crate::analysis::{Attempt, Cd, Failure, Outcome};
use crate::api::{Fix, Level, Rule};

pub(super) static RULE: Definition = Definition {
    rule: Rule::RepeatedCd,
    name: "repeated-cd",
    level: Level::Error,
    check,
    page: "\
A cd's relative target is missing, and the shell is already in a directory of that name. The cd was
right once, and now fails on every retry. The rule fires even after programs that could have made the
directory, unless one was given its name, as in `cargo new web`. It takes the place of `missing-dir`.
It is silent where a test or an `||` goes on after the failure, as in `cd web || true`.

    cd web && npm test          # in /repo/packages/web

The suggested fix takes the cd out.
",
};

fn check(evidence: &Evidence) -> Vec<Finding> {
    let findings = evidence.trace.cds.iter().filter(|cd| is_repeated(evidence, cd)).filter_map(|cd| {
        let dir = evidence.name(cd.attempts.first()?.from.as_ref()?);
        let place = evidence.place_of(cd);
        let edit = place.and_then(|place| removal(evidence.source, place)).map(|removal| removal.edit);
        let advice = evidence.advice_on_failure(cd, edit.as_ref(), "Leave the cd out.");
        let fix = edit.map(|edit| Fix { safe: false, edits: vec![edit] });
        Some(Finding {
            span: cd.span,
            message: format!("Already in {dir}, so {}. {advice}", evidence.moment.cd_fails()),
            fix,
        })
    });
    findings.collect()
}

pub(super) fn is_repeated(evidence: &Evidence, cd: &Cd) -> bool {
    let dialect = evidence.machine.dialect;
    let repeats = |attempt: &Attempt| {
        let (Some(from), Some(target)) = (&attempt.from, &attempt.target) else { return false };
        dialect.ends_in(from, target)
    };
    let is_missing = |attempt: &Attempt| {
        let name =
            attempt.target.as_deref().unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
        attempt.outcome == Outcome::Fails(Failure::Missing)
            || (attempt.outcome == Outcome::MissingSoFar && !evidence.may_have_made(name, cd.span))
    };
    cd.attempts.iter().all(|attempt| repeats(attempt) && is_missing(attempt)) && !evidence.has_fallback(cd)
}
