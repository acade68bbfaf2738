//! What is decided before a tool runs.

use super::conversation::{Conversation, Start};
use super::store::Retention;
use super::{Action, FileUse, Reply, notes};
use crate::analysis::Access;
use crate::analyzer::Study;
use crate::api::{Diagnostic, Error, Rule, Shell, Via};
use crate::base::path_text::is_prose;
use crate::config::Mode;
use crate::context::Omission;
use crate::rules::Moment;

impl Conversation<'_> {
    pub(super) fn before(&mut self, call: &str, action: &Action, reply: &mut Reply) -> Result<(), Error> {
        match action {
            Action::Files(files) => {
                let touches: Vec<_> = files.iter().map(|file| self.access(file)).collect();
                self.guard_writes(&touches, None, Notes::default(), reply);
                if reply.refusal.is_none() {
                    self.admit(touches, None, reply);
                }
                Ok(())
            }
            Action::Command(_) if matches!(self.event.shell, Shell::Powershell | Shell::Cmd) => Ok(()),
            Action::Command(command) => self.before_command(call, command, reply),
        }
    }

    fn access(&self, file: &FileUse) -> Access {
        // Discovery stops at the last directory on the way, so it need not be told which this is.
        let path = self.place.dialect().resolve(&self.place.cwd, &file.path);
        Access { printed: file.whole, ..Access::to(path, file.via) }
    }

    fn before_command(&mut self, call: &str, command: &str, reply: &mut Reply) -> Result<(), Error> {
        let start = self.start_from(&self.place.cwd);
        let study = match self.study(command, start.dir.clone()) {
            Ok(study) => study,
            // The host itself will tell the model of these.
            Err(Error::MissingDir(_) | Error::Nul(_)) => return Ok(()),
            Err(error) => return Err(error),
        };
        let mode = self.session.mode.unwrap_or(self.config().hooks.mode);
        let findings = self.findings(&study, &start, Moment::BeforeRun);
        let fixed =
            if mode == Mode::Fix && self.may_rewrite(command) { study.fixed(&findings) } else { None };
        let due = self.due(&findings, mode);
        if mode == Mode::Block && !findings.is_empty() {
            reply.context = report(&findings, &due, Applied::Nothing) + notes::BLOCKED;
            reply.findings = findings;
            reply.refuse();
            return Ok(());
        }
        let outline = study.outline();
        let applied = if fixed.is_some() { Applied::SafeFixes } else { Applied::Nothing };
        let afterwards =
            if due.is_empty() { Vec::new() } else { self.findings(&study, &start, Moment::AfterRun) };
        let notes = Notes {
            if_refused: report(&findings, &due, Applied::Nothing),
            if_run: report(&afterwards, &due, applied),
        };
        self.guard_writes(&study.trace.touches, Some(command), notes, reply);
        if reply.refusal.is_none() {
            self.ask_for_pwd(&outline, reply);
            self.admit(study.trace.touches.clone(), Some(command), reply);
        }
        reply.findings = findings;
        match fixed {
            _ if reply.refusal.is_some() => {}
            Some(fixed) => {
                reply.command = Some(fixed.clone());
                let study = self.study(&fixed, start.dir)?;
                self.plan_follow_up(call, &study, &study.outline(), reply);
            }
            None => self.plan_follow_up(call, &study, &outline, reply),
        }
        Ok(())
    }

    /// U+FFFD may stand for something that could not reach us as text, and that a rewrite would lose.
    pub(super) fn may_rewrite(&self, command: &str) -> bool {
        self.event.shell.is_understood() && !command.contains(char::REPLACEMENT_CHARACTER)
    }

    fn findings(&self, study: &Study, start: &Start, moment: Moment) -> Vec<Diagnostic> {
        let mut findings =
            if self.event.shell.is_understood() { study.findings_worded_for(moment) } else { Vec::new() };
        if !findings.is_empty() && (!start.is_certain || self.host.hides_cwd()) {
            // Every other rule rests on where the shell starts.
            findings.retain(|finding| finding.rule == Rule::LostCd);
        }
        findings
    }

    /// The positions of the findings to note: a matter of style once, anything else every time.
    fn due(&mut self, findings: &[Diagnostic], mode: Mode) -> Vec<usize> {
        let mut positions: Vec<_> = (0..findings.len()).collect();
        positions.sort_by_key(|&position| findings[position].rule.is_style());
        let due = positions.into_iter().filter(|&position| {
            let rule = findings[position].rule;
            // A refusal always needs its reason.
            !rule.is_style() || self.is_first_time(rule.name()) || mode == Mode::Block
        });
        due.take(notes::MAX_FINDINGS).collect()
    }

    /// Starts the reply with the notes. Under `before-write` it delivers the instructions for the call's writes,
    /// and refuses the call if they are new.
    fn guard_writes(&mut self, touches: &[Access], why: Option<&str>, notes: Notes, reply: &mut Reply) {
        let is_on = self.session.before_write || self.config().hooks.before_write;
        let writes: Vec<_> =
            touches.iter().filter(|touch| is_on && touch.via == Via::Write).cloned().collect();
        if writes.is_empty() {
            reply.context = notes.if_run;
            return;
        }
        let (if_refused, if_run) = (notes::BEFORE_WRITE.to_owned() + &notes.if_refused, notes.if_run);
        // Which of the two opens the reply is not known yet, so room is kept for the longer.
        let kept = if_refused.len().max(if_run.len());
        reply.context = " ".repeat(kept);
        let delivery = self.deliver(&writes, why, reply);
        let brings_rules = delivery.has_needed_file && !delivery.files.is_empty();
        let is_due = brings_rules || delivery.named.iter().any(|it| it.why == Omission::TooLarge);
        // If this is not remembered, as on a full disk, every attempt would be the first.
        if is_due && self.retention == Retention::Kept && self.ledger.can_commit() {
            reply.context.replace_range(..kept, &if_refused);
            reply.refuse();
        } else {
            reply.context.replace_range(..kept, &if_run);
        }
    }

    /// Delivers the instructions for a call that goes ahead.
    fn admit(&mut self, mut touches: Vec<Access>, why: Option<&str>, reply: &mut Reply) {
        if self.output_is_cut(&touches) {
            touches.iter_mut().for_each(|touch| touch.printed = false);
        }
        if let Some(view) = self.place.view() {
            self.mark_loaded(self.host.loads_for_call(view, self.state.fallback), "loaded by the host");
        }
        self.deliver(&touches, why, reply);
    }

    /// Whether a call prints what may be instructions, among more than the host will pass on.
    fn output_is_cut(&self, touches: &[Access]) -> bool {
        let printed = || touches.iter().filter(|touch| touch.printed);
        let size = |touch: &Access| self.place.disk.metadata(&touch.path).map_or(0, |file| file.len());
        printed().any(|touch| is_prose(touch.path.as_str()))
            && printed().map(size).fold(0, u64::saturating_add) > self.session.profile.output_bytes
    }
}

/// The findings in words. A refusal is read in place of the command's result, and anything else with it.
#[derive(Default)]
struct Notes {
    if_refused: String,
    if_run: String,
}

/// What is done to the command before it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Applied {
    Nothing,
    SafeFixes,
}

fn report(findings: &[Diagnostic], due: &[usize], applied: Applied) -> String {
    let mut text = String::new();
    for finding in due.iter().filter_map(|&position| findings.get(position)) {
        text += &notes::finding(finding);
        if applied == Applied::SafeFixes && finding.fix.as_ref().is_some_and(|fix| fix.safe) {
            text += notes::CORRECTED;
        }
    }
    text
}
