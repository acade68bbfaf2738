//! What is decided before a tool runs.

use std::ops::ControlFlow;

use super::conversation::{Conversation, Start};
use super::findings::{Applied, Notes};
use super::store::Retention;
use super::{Action, FileUse, Reply, notes};
use crate::analysis::Access;
use crate::analyzer::Study;
use crate::api::{Diagnostic, Error, Rule, Shell, ShellState, Via};
use crate::base::HostPath;
use crate::base::path_text::is_prose;
use crate::config::Mode;
use crate::context::Omission;
use crate::programs::Intent;
use crate::rules::Moment;

impl Conversation<'_> {
    pub(super) fn before(&mut self, call: &str, action: &Action, reply: &mut Reply) -> Result<(), Error> {
        match action {
            Action::Files(files) => self.before_files(files, reply),
            Action::Command(_) if matches!(self.event.shell, Shell::Powershell | Shell::Cmd) => {}
            Action::Command(command) => self.before_command(call, command, reply)?,
        }
        if reply.refusal.is_some() {
            return Ok(());
        }
        if self.is_late() {
            self.hold(&id_afterwards(call, action, reply), reply);
        } else {
            self.introduce_with_call(reply);
        }
        Ok(())
    }

    fn before_files(&mut self, files: &[FileUse], reply: &mut Reply) {
        let touches: Vec<_> = files.iter().map(|file| self.access(file)).collect();
        let writes = touches.iter().filter(|touch| touch.via == Via::Write);
        let mut paths = writes.map(|touch| touch.path.clone()).peekable();
        if paths.peek().is_none() {
            self.admit(touches, None, reply);
            return;
        }
        let study = self.analyzer(Shell::Bash).study_writes(paths, self.place.cwd.clone());
        reply.findings = study.findings();
        let worded_for = |_: &Self, moment| study.findings_worded_for(moment);
        let ControlFlow::Continue(notes) = self.judge(worded_for, Applied::Nothing, reply) else { return };
        self.guard_writes(&touches, None, notes, reply);
        if reply.refusal.is_none() {
            self.admit(touches, None, reply);
            self.remember_worktree(&study);
        }
    }

    pub(super) fn access(&self, file: &FileUse) -> Access {
        // Discovery stops at the last directory on the way, so it need not be told which this is.
        let path = self.place.dialect().resolve(&self.place.cwd, &file.path);
        let intent = if file.search && file.via != Via::Write { Intent::Search } else { Intent::Work };
        Access { printed: file.whole, intent, ..Access::to(path, file.via) }
    }

    fn before_command(&mut self, call: &str, command: &str, reply: &mut Reply) -> Result<(), Error> {
        let start = self.start_from(&self.place.cwd);
        let mut study = match self.study(command, start.dir.clone()) {
            Ok(study) => study,
            // The host itself will tell the model of these.
            Err(Error::MissingDir(_) | Error::Nul(_)) => return Ok(()),
            Err(error) => return Err(error),
        };
        reply.findings = self.findings(&study, &start, Moment::BeforeRun);
        // The user's set-up takes time to read, and can only withdraw a finding.
        let setup = if reply.findings.is_empty() { None } else { self.users_setup() };
        if let Some(setup) = &setup {
            let mut analyzer = study.analyzer;
            analyzer.machine.shell_state = Some(setup);
            study = analyzer.study(command, start.dir.clone())?;
            reply.findings = self.findings(&study, &start, Moment::BeforeRun);
        }
        let may_fix = self.mode() == Mode::Fix && self.may_rewrite(command);
        let fixed = if may_fix { study.fixed(&reply.findings) } else { None };
        let applied = if fixed.is_some() { Applied::SafeFixes } else { Applied::Nothing };
        let worded_for = |this: &Self, moment| this.findings(&study, &start, moment);
        let ControlFlow::Continue(notes) = self.judge(worded_for, applied, reply) else { return Ok(()) };
        self.guard_writes(&study.trace.touches, Some(command), notes, reply);
        if reply.refusal.is_some() {
            return Ok(());
        }
        let mut outline = study.outline();
        self.ask_for_pwd(&outline, reply);
        let printed = self.admit(study.trace.touches.clone(), Some(command), reply);
        self.remember_worktree(&study);
        reply.follow_up = self.has_stale_whereabouts();
        if let Some(fixed) = &fixed {
            reply.command = Some(fixed.clone());
            study = study.analyzer.study(fixed, start.dir)?;
            outline = study.outline();
        }
        self.remember_shell(&study);
        let call = id_afterwards(call, &Action::Command(command.into()), reply);
        self.plan_follow_up(&call, &study, &outline, printed, reply);
        Ok(())
    }

    /// The shell as the host sets it up from the user's files, if they bear on a cd.
    fn users_setup(&self) -> Option<ShellState> {
        let setup = self.host.users_setup(self.event.shell, &self.place.disk)?;
        Some(ShellState { is_dir_removed: self.place.is_cwd_removed, ..setup })
    }

    /// U+FFFD may stand for something that could not reach us as text, and that a rewrite would lose.
    pub(super) fn may_rewrite(&self, command: &str) -> bool {
        self.host.manner().takes_rewrites
            && self.event.shell.is_understood()
            && !command.contains(char::REPLACEMENT_CHARACTER)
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

    /// Delivers the instructions for a call that goes ahead, and returns those that it is left to print itself.
    fn admit(&mut self, mut touches: Vec<Access>, why: Option<&str>, reply: &mut Reply) -> Vec<HostPath> {
        if self.is_late() {
            return Vec::new();
        }
        if self.output_is_cut(&touches) {
            touches.iter_mut().for_each(|touch| touch.printed = false);
        }
        self.mark_own_loads();
        self.deliver(&touches, why, reply).printed
    }

    /// Whether a call prints what may be instructions, among more than the host will pass on.
    fn output_is_cut(&self, touches: &[Access]) -> bool {
        let printed = || touches.iter().filter(|touch| touch.printed);
        let size = |touch: &Access| self.place.disk.metadata(&touch.path).map_or(0, |file| file.len());
        printed().any(|touch| is_prose(touch.path.as_str()))
            && printed().map(size).fold(0, u64::saturating_add) > self.session.profile.output_bytes
    }
}

/// The id by which a call's end will be told. One that stands in for a real id changes with the command.
fn id_afterwards(call: &str, action: &Action, reply: &Reply) -> String {
    match &reply.command {
        Some(rewritten) if call == action.stand_in_id() => Action::Command(rewritten.clone()).stand_in_id(),
        _ => call.into(),
    }
}
