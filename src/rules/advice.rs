//! Decides whether the fix that a rule proposes is offered, in the message and in the answer.
//!
//! A fix that sends the command to another path is tried first: the fixed command is followed as the
//! original was. It is offered only if nothing in it is certain to fail, and it can destroy nothing.

use super::edits::apply;
use super::evidence::{Evidence, Followed, MAX_QUOTED_BYTES, can_show};
use super::finding::{Advice, Counterpart};
use super::{Draft, missing_dir, repeated_cd, scripts, wrong_dir};
use crate::analysis::{Attempt, Risk, Trace};
use crate::api::{Edit, Fix};
use crate::base::{FileKind, RealPath, Span};

/// A rule's edits, and how far they depart from what was written.
pub(super) struct Proposal {
    pub edits: Vec<Edit>,
    pub kind: FixKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FixKind {
    /// The command does just what it did.
    Safe,
    /// It only does less, by stopping at a failure.
    Guard,
    /// A needless part is taken out, which a later one may notice, as `cd -` does.
    Tidying,
    /// A word is quoted, so that zsh does with it just what Bash does.
    Quoting,
    /// The path is the one that was written, in a spelling that the shell takes.
    Spelling,
    /// The path is another one, which is right from a known directory.
    OtherPath,
    /// The path is a guess, or what is done with it is not known.
    Guess,
}

impl FixKind {
    /// The worst that a command with such a fix may do.
    fn allows(self) -> Risk {
        match self {
            Self::Safe | Self::Guard | Self::Quoting | Self::Spelling => Risk::Removes,
            Self::Tidying | Self::OtherPath => Risk::Unknown,
            Self::Guess => Risk::None,
        }
    }

    /// Whether it makes a command work that would fail.
    fn is_repair(self) -> bool {
        self >= Self::Quoting
    }
}

/// The advice and the fix for each draft. `follow` follows another command from the same start.
pub(super) fn decide(
    evidence: &Evidence,
    drafts: &[&Draft],
    follow: impl Fn(&str) -> Option<Followed>,
) -> Vec<(Advice, Option<Fix>)> {
    let proposals = drafts.iter().filter_map(|draft| draft.proposal.as_ref());
    let repairs: Vec<_> = proposals.filter(|proposal| proposal.kind.is_repair()).collect();
    let on_repairs = try_together(evidence, &repairs, follow);
    let fails = drafts.iter().any(|draft| draft.is_failure());
    let risk = evidence.trace.risk();
    // Quotes are applied by themselves, so they are safe only where they are the whole repair.
    let only_quotes = repairs.iter().all(|proposal| proposal.kind == FixKind::Quoting);
    let is_safe = |kind| kind == FixKind::Safe || (kind == FixKind::Quoting && only_quotes);
    let advice_on = |draft: &Draft| match &draft.proposal {
        None if risk > FixKind::OtherPath.allows() => Advice::Withheld,
        None => Advice::Absent,
        Some(proposal) if proposal.kind.is_repair() => on_repairs.clone(),
        Some(proposal) if risk > proposal.kind.allows() => Advice::Withheld,
        // With only this fix, the command would still fail.
        Some(_) if fails => Advice::Offered(None),
        Some(proposal) => Advice::Offered(shown(evidence.source, &proposal.edits)),
    };
    let decision = |draft: &&Draft| {
        let mut advice = advice_on(draft);
        // Windows PowerShell 5.1 has neither operator, so a command that uses one is not repeated.
        if let Advice::Offered(command) = &mut advice {
            command.take_if(|it| evidence.is_powershell() && (it.contains("&&") || it.contains("||")));
        }
        let fix = match (&advice, &draft.proposal) {
            (Advice::Offered(_), Some(proposal)) => {
                Some(Fix { safe: is_safe(proposal.kind), edits: proposal.edits.clone() })
            }
            _ => None,
        };
        (advice, fix)
    };
    drafts.iter().map(decision).collect()
}

/// Tries all the repairs at once, because a command is suggested only if it has no failure left.
fn try_together(
    evidence: &Evidence,
    repairs: &[&Proposal],
    follow: impl Fn(&str) -> Option<Followed>,
) -> Advice {
    let Some(kind) = repairs.iter().map(|proposal| proposal.kind).max() else { return Advice::Absent };
    let mut edits: Vec<_> = repairs.iter().flat_map(|proposal| &proposal.edits).cloned().collect();
    edits.sort_by_key(|edit| edit.span);
    if !edits.is_sorted_by(|earlier, later| earlier.span.1 <= later.span.0) {
        return Advice::Absent;
    }
    let fixed = apply(evidence.source, &edits);
    let Some(followed) = follow(&fixed) else { return Advice::Absent };
    let in_scripts = evidence.machine.disk.map_or(Risk::None, |disk| scripts::risk(disk, &followed.trace));
    // Quotes let the rest of a command run, which zsh would have stopped.
    let exposes_damage = kind == FixKind::Quoting && may_destroy_elsewhere(&followed.trace);
    if exposes_damage || followed.trace.risk().max(in_scripts) > kind.allows() {
        Advice::Withheld
    } else if still_fails(&evidence.of_other(&fixed, &followed)) {
        Advice::Absent
    } else {
        Advice::Offered(shown(evidence.source, &edits))
    }
}

/// Whether something is destroyed after a cd that is not sure to reach a known directory.
fn may_destroy_elsewhere(trace: &Trace) -> bool {
    let mut ways = trace.hazards.values().flat_map(|hazard| &hazard.after);
    let is_known = |attempt: &Attempt| attempt.target.is_some();
    ways.any(|(failed_cd, dir)| failed_cd.is_some() || dir.is_none())
        || (!trace.hazards.is_empty() && !trace.cds.iter().flat_map(|cd| &cd.attempts).all(is_known))
}

fn still_fails(fixed: &Evidence) -> bool {
    let has_failing_cd =
        fixed.trace.cds.iter().any(|cd| missing_dir::always_fails(cd) || repeated_cd::is_repeated(fixed, cd));
    has_failing_cd || wrong_dir::lacks_a_path(fixed)
}

/// The fixed command, unless it is too long or would not stay on its line.
pub(super) fn shown(source: &str, edits: &[Edit]) -> Option<String> {
    if source.len() > MAX_QUOTED_BYTES {
        return None;
    }
    let fixed = apply(source, edits);
    Some(fixed.trim().to_owned()).filter(|command| !command.is_empty() && can_show(command))
}

/// `command` changes the relative path `inside` in another checkout. Finds it in our worktree at `top`.
pub(super) fn counterpart(evidence: &Evidence, command: Span, top: &RealPath, inside: &str) -> Counterpart {
    let place = top.child(inside);
    let (found, spelled) = (evidence.machine.find(&place), evidence.machine.dialect.export(&place).into());
    let removes = evidence.trace.risks.get(&command) == Some(&Risk::Removes);
    match found.kind {
        FileKind::Unknown => Counterpart::Unnamed,
        _ if !found.path.is_in(top) => Counterpart::Link(spelled),
        _ if removes => Counterpart::Unnamed,
        FileKind::Missing => Counterpart::Free(spelled),
        FileKind::File => Counterpart::File(spelled),
        _ => Counterpart::Unnamed,
    }
}
