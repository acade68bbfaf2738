use super::advice::{FixKind, Proposal};
use super::edits::removal;
use super::{Definition, Draft, Evidence, Problem, powershell};
use crate::analysis::{Cd, Outcome};
use crate::api::{Level, Rule};
use crate::syntax::Target;

pub(super) static RULE: Definition = Definition {
    rule: Rule::RedundantCd,
    name: "redundant-cd",
    level: Level::Warn,
    check,
    page: "\
A cd goes to the directory that the shell is already in, however that is spelled. Such a cd does nothing,
and it can set off a permission prompt that the bare command would not.

    cd $(pwd) && npm test       # in any directory
    cd /repo; npm test          # in /repo

The fix takes the cd out. There is none if that would change the command's control flow. The fix is not
safe if the cd prints, writes or runs something, if it stands in a function or a string, or if the
command may later read the `OLDPWD`, `$?` or `$_` that it sets. In PowerShell it is never safe.

The rule is silent after a program that may have removed the directory and made it again, because the cd
then enters the new one. At the top of a checkout it still reports the cd, but the fix is not safe.
",
};

fn check(evidence: &Evidence) -> Vec<Draft> {
    let stays = |cd: &&Cd| !cd.pushes && cd.attempts.iter().all(|attempt| attempt.outcome == Outcome::Stays);
    evidence.trace.cds.iter().filter(stays).filter_map(|cd| finding(evidence, cd)).collect()
}

fn finding(evidence: &Evidence, cd: &Cd) -> Option<Draft> {
    // Code that is not modelled may call the function from elsewhere.
    if !cd.pinned && evidence.trace.may_be_called_unseen(cd.span) {
        return None;
    }
    let proposal = evidence.place_of(cd).and_then(|place| {
        let removal = removal(evidence.source, place)?;
        let is_inert = !cd.has_side_effects
            && !place.command.redirects.iter().any(|redirect| matches!(redirect.target, Target::Heredoc(_)));
        let is_noticed =
            cd.observed || evidence.trace.reads_line_number || (removal.exposes_previous && cd.under_errexit);
        let kind =
            if is_inert && !is_noticed && !place.in_function { FixKind::Safe } else { FixKind::Tidying };
        Some(Proposal { kind, edits: vec![removal.edit] })
    });
    let proposal = proposal.or_else(|| {
        Some(Proposal { kind: FixKind::Tidying, edits: vec![powershell::removal(evidence, cd)?] })
    });
    let dir = match &cd.attempts[..] {
        [only] => Some(evidence.name(only.from.as_ref()?)),
        _ => None,
    };
    let is_safe = proposal.as_ref().is_some_and(|proposal| proposal.kind == FixKind::Safe);
    Some(Draft { span: cd.span, problem: Problem::RedundantCd { dir, is_safe }, proposal })
}
