use super::finding::{LostCd, Problem};
use super::{Definition, Draft, Evidence};
use crate::analysis::{Attempt, Cd, Outcome};
use crate::api::{Level, Rule, ShellModel};

pub(super) static RULE: Definition = Definition {
    rule: Rule::LostCd,
    name: "lost-cd",
    level: Level::Warn,
    check,
    page: "\
A cd is the last thing that a command does, and the host starts a new shell for each command. So the cd
has no effect: the next command starts where this one did. The directory's instructions are still sent.

    cd packages/web

The rule applies only under `--shell-model fresh`. It is silent where the cd serves as a test, as in
`cd web || echo missing`, but not for a mere `|| exit`.

There is no fix. Put the cd before each command that needs it.
",
};

fn check(evidence: &Evidence) -> Vec<Draft> {
    if evidence.machine.shell_model != Some(ShellModel::Fresh) {
        return Vec::new();
    }
    let is_lost = |cd: &&Cd| {
        cd.ends_shell
            && !cd.followed
            && !evidence.has_fallback(cd)
            && cd.attempts.iter().any(|attempt| matches!(attempt.outcome, Outcome::Moves(_)))
    };
    let findings = evidence.trace.cds.iter().filter(is_lost).map(|cd| {
        let start = evidence.machine.dialect.export(evidence.cwd).into();
        let returns =
            |attempt: &Attempt| matches!(&attempt.outcome, Outcome::Moves(Some(to)) if to == evidence.cwd);
        let leads = |attempt: &Attempt| attempt.from.as_ref() == Some(evidence.cwd);
        let kind = if cd.attempts.iter().all(returns) {
            LostCd::Returns
        } else if cd.operand.is_some() && cd.attempts.iter().all(leads) {
            let joint = if evidence.is_powershell() { ";" } else { " &&" };
            LostCd::Leads(format!("{}{joint}", &evidence.source[cd.span.range()]))
        } else {
            LostCd::Other
        };
        Draft { span: cd.span, problem: Problem::LostCd { start, cd: kind }, proposal: None }
    });
    findings.collect()
}
