use super::advice::{FixKind, Proposal};
use super::edits::removal;
use super::missing_dir::{as_operands, from_above};
use super::{Definition, Draft, Evidence, Problem, powershell};
use crate::analysis::{Attempt, Cd, Failure, Outcome};
use crate::api::{Level, Rule};

pub(super) static RULE: Definition = Definition {
    rule: Rule::RepeatedCd,
    name: "repeated-cd",
    level: Level::Error,
    check,
    page: "\
A cd fails because the shell is already in the directory that it names. The cd was right once, and now
fails on every retry. This is reported in place of `missing-dir`.

    cd web && npm test          # in /repo/packages/web

The rule is silent where the command expects the failure, as in `cd web || true`. It is also silent after
a program that could have made the directory, such as a scaffolder, a clone or `tar`. A test, a build, an
install or a commit is not such a program, unless it was given the directory's name.

The suggested fix takes the cd out. If a directory above has another `web`, the message names both, and
there is no fix.
",
};

fn check(evidence: &Evidence) -> Vec<Draft> {
    let findings = evidence.trace.cds.iter().filter(|cd| is_repeated(evidence, cd)).filter_map(|cd| {
        let Attempt { from: Some(from), target: Some(target), .. } = cd.attempts.first()? else {
            return None;
        };
        let mut others = from_above(evidence, from, target);
        others.retain(|way| way != ".");
        let edit = match evidence.place_of(cd) {
            Some(place) => removal(evidence.source, place).map(|removal| removal.edit),
            None => powershell::removal(evidence, cd),
        };
        let edit = edit.filter(|_| others.is_empty());
        let proposal = edit.map(|edit| Proposal { kind: FixKind::OtherPath, edits: vec![edit] });
        let (dir, others, ran_alone) =
            (evidence.name(from), as_operands(evidence, &others), evidence.runs_alone(cd));
        Some(Draft { span: cd.span, problem: Problem::RepeatedCd { dir, others, ran_alone }, proposal })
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
            || (attempt.outcome == Outcome::MissingSoFar && !evidence.trace.may_have_made(name, cd.span))
    };
    let may_not_run = evidence.is_powershell() && cd.conditional;
    !may_not_run
        && cd.attempts.iter().all(|attempt| repeats(attempt) && is_missing(attempt))
        && !evidence.has_fallback(cd)
}
