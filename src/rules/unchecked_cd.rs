use std::collections::BTreeMap;

use super::advice::{FixKind, Proposal};
use super::{Definition, Draft, Evidence, Problem};
use crate::analysis::{Cd, Outcome};
use crate::api::{Edit, Level, Rule};
use crate::base::Span;
use crate::syntax::{Operator, Place};

pub(super) static RULE: Definition = Definition {
    rule: Rule::UncheckedCd,
    name: "unchecked-cd",
    level: Level::Warn,
    check,
    page: "\
A cd can fail, and a destructive command after it would then run in the wrong directory. A command is
destructive if it removes or moves relative paths, or if it discards work, as `git clean` and
`git reset --hard` do.

    cd \"$BUILD_DIR\"; rm -rf dist

The rule is silent if `[ -d ]` guards the cd. It is also silent if the directory exists, unless an
earlier part of the command may have removed it.

The suggested fix joins the two with `&&`, or adds `|| exit 1` where more than one command depends on the
cd.

Where the damage is certain, as in `cd wbe; rm -rf docs`, a hook refuses the call once, whatever this
rule's level. Only your own `hooks.block-damage = false` turns that off.

The rule does not apply to PowerShell.
",
};

const MAX_QUOTED_BYTES: usize = 60;

fn check(evidence: &Evidence) -> Vec<Draft> {
    // In a shell that lives on, `exit` would close the terminal.
    let may_exit = evidence.machine.shell_state.is_none();
    let mut findings = BTreeMap::new();
    for (&span, hazard) in &evidence.trace.hazards {
        for (id, dir) in hazard.after.iter().filter_map(|(id, dir)| Some(((*id)?, dir))) {
            let cd = &evidence.trace.cds[id as usize];
            // In `cd x || rm y`, it runs only because the cd fails.
            let runs_anyway = !cd.guarded || hazard.after.iter().any(|(other, _)| *other != Some(id));
            if !runs_anyway || is_tested(evidence, cd) || findings.contains_key(&id) {
                continue;
            }
            let text = &evidence.source[span.range()];
            let is_short = text.len() <= MAX_QUOTED_BYTES && !text.contains('\n') && span != cd.span;
            let command = if is_short { Some(text.to_owned()) } else { None };
            let dir = dir.as_ref().map(|dir| evidence.name(dir));
            let always_fails = cd.attempts.iter().all(|attempt| matches!(attempt.outcome, Outcome::Fails(_)));
            let edit = if always_fails {
                None
            } else {
                evidence.place_of(cd).and_then(|place| guard(place, span, may_exit))
            };
            let proposal = edit.map(|edit| Proposal { kind: FixKind::Guard, edits: vec![edit] });
            let problem = Problem::UncheckedCd { command, dir, always_fails };
            findings.insert(id, Draft { span: cd.span, problem, proposal });
        }
    }
    findings.into_values().collect()
}

/// Whether, on every way to the cd, a test has found its very target, as in `[ -d "$out" ] && { cd "$out"; ...`.
fn is_tested(evidence: &Evidence, cd: &Cd) -> bool {
    let word = |span: &Span| evidence.source[span.range()].replace(['"', '{', '}'], "");
    let is_among = |tested: &Vec<Span>| {
        cd.operand.is_some_and(|target| tested.iter().any(|it| word(it) == word(&target)))
    };
    cd.tested_dirs.iter().all(is_among)
}

/// An edit that keeps the command at `hazard` from running after the cd at `place` fails.
fn guard(place: Place, hazard: Span, may_exit: bool) -> Option<Edit> {
    let pipeline = place.pipeline();
    if pipeline.next.kind != Operator::Sequence || pipeline.negated {
        return None;
    }
    let end = pipeline.span.1;
    let is_all_that_follows = match &place.block[place.line + 1..] {
        [next] => {
            let has_no_way_round = next
                .pipelines
                .iter()
                .all(|pipeline| matches!(pipeline.next.kind, Operator::And | Operator::Sequence));
            has_no_way_round && next.pipelines.iter().any(|pipeline| pipeline.span.contains(hazard))
        }
        _ => false,
    };
    if is_all_that_follows {
        Some(Edit { span: Span(end, pipeline.next.span.1), text: " &&".to_owned() })
    } else if may_exit {
        Some(Edit { span: Span(end, end), text: " || exit 1".to_owned() })
    } else {
        None
    }
}
