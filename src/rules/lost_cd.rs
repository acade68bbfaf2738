use super::{Definition, Evidence, Finding};
use crate::analysis::{Cd, Outcome};
use crate::api::{Level, Rule, ShellModel};

pub(super) static RULE: Definition = Definition {
    rule: Rule::LostCd,
    name: "lost-cd",
    level: Level::Warn,
    check,
    page: "\
The host starts a new shell for each command, and nothing follows the cd, so it has no effect: the
next command starts where this one did. The directory's instructions still load. The rule fires only
under `--shell-model fresh`, and not where a test or an `||` goes on after a failure. A mere
`|| exit` does not silence it.

    cd packages/web

There is no fix. Put the cd before each command that needs it.
",
};

fn check(evidence: &Evidence) -> Vec<Finding> {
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
        let start = evidence.machine.dialect.export(evidence.cwd);
        let returns = cd.attempts.iter().all(|attempt| matches!(&attempt.outcome, Outcome::Moves(Some(to)) if to == evidence.cwd));
        let advice = match cd.operand {
            _ if returns => "Such a cd can be left out.".to_owned(),
            Some(_) if cd.attempts.iter().all(|attempt| attempt.from.as_ref() == Some(evidence.cwd)) => {
                format!("To work there, run: {} && YOUR_COMMAND", &evidence.source[cd.span.range()])
            }
            _ => "Put it before the command that needs it, in the same call.".to_owned(),
        };
        let message = format!("Each command starts a new shell in {start}, and nothing follows this cd, so it has no effect. {advice}");
        Finding { span: cd.span, message, fix: None }
    });
    findings.collect()
}
