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

impl Conversation<'_> {
    pub(super) fn before(&mut self, call: &str, action: &Action, reply: &mut Reply) -> Result<(), Error> {
        match action {
            Action::Files(files) => {
                let touches = files.iter().map(|file| self.access(file)).collect();
                self.admit(touches, None, reply);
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
        let findings = self.findings(&study, &start);
        let fixed =
            if mode == Mode::Fix && self.may_rewrite(command) { study.fixed(&findings) } else { None };
        self.report(&findings, mode, fixed.as_deref(), reply);
        reply.findings = findings;
        if mode == Mode::Block && !reply.findings.is_empty() {
            reply.context += notes::BLOCKED;
            reply.refuse();
            return Ok(());
        }
        let outline = study.outline();
        self.ask_for_pwd(&outline, reply);
        self.admit(study.trace.touches.clone(), Some(command), reply);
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

    fn findings(&self, study: &Study, start: &Start) -> Vec<Diagnostic> {
        let mut findings = if self.event.shell.is_understood() { study.findings() } else { Vec::new() };
        if !findings.is_empty() && (!start.is_certain || self.host.hides_cwd()) {
            // Every other rule rests on where the shell starts.
            findings.retain(|finding| finding.rule == Rule::LostCd);
        }
        findings
    }

    /// Notes the findings: a matter of style once, anything else every time.
    fn report(&mut self, findings: &[Diagnostic], mode: Mode, fixed: Option<&str>, reply: &mut Reply) {
        let mut findings: Vec<_> = findings.iter().collect();
        findings.sort_by_key(|finding| finding.rule.is_style());
        let due = findings.into_iter().filter(|finding| {
            // A refusal always needs its reason.
            !finding.rule.is_style() || self.is_first_time(finding.rule.name()) || mode == Mode::Block
        });
        for finding in due.take(notes::MAX_FINDINGS) {
            reply.context += &notes::finding(finding);
            if fixed.is_some() && finding.fix.as_ref().is_some_and(|fix| fix.safe) {
                reply.context += notes::CORRECTED;
            }
        }
    }

    /// Delivers the instructions for a call, and under `before-write` may refuse it.
    fn admit(&mut self, mut touches: Vec<Access>, why: Option<&str>, reply: &mut Reply) {
        let guards_writes = self.session.before_write || self.config().hooks.before_write;
        // If nothing is remembered, every attempt would be the first.
        if guards_writes && self.retention == Retention::Kept {
            let writes: Vec<_> = touches.iter().filter(|touch| touch.via == Via::Write).cloned().collect();
            if !writes.is_empty() {
                reply.context.insert_str(0, notes::BEFORE_WRITE);
                let delivery = self.deliver(&writes, why, reply);
                let brings_rules = delivery.has_needed_file && !delivery.files.is_empty();
                if brings_rules || delivery.named.iter().any(|it| it.why == Omission::TooLarge) {
                    return reply.refuse();
                }
                reply.context.drain(..notes::BEFORE_WRITE.len());
            }
        }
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
