//! What is decided before a tool runs.

use anyhow::Result;

use super::conversation::Conversation;
use super::message::HostRead;
use super::tools::{Action, FileUse};
use super::{Host, Reply, codex, notes};
use crate::analyzer::predict;
use crate::answer::Touch;
use crate::config::Mode;
use crate::context::{Omission, is_prose};
use crate::path::Dialect;
use crate::{Answer, Error, Request, Rule, Shell, Via};

impl Conversation<'_> {
    pub fn before(&mut self, call: &str, action: &Action, host_reads: &[HostRead]) -> Result<Reply> {
        let mut reply = Reply::default();
        match action {
            Action::Files(files) => {
                let touches = files.iter().map(|file| self.touch(file)).collect();
                self.admit(touches, None, host_reads, &mut reply);
            }
            Action::Shell(_) if !matches!(self.payload.shell, Shell::Bash | Shell::Zsh) => {}
            Action::Shell(command) => self.before_command(call, command, host_reads, &mut reply)?,
        }
        Ok(reply)
    }

    fn touch(&self, file: &FileUse) -> Touch {
        let dialect = Dialect::of(&self.payload.cwd);
        let path = dialect.export(&dialect.resolve(&dialect.import(&self.payload.cwd), &file.path));
        Touch { shown: file.whole, ..Touch::direct(&path, file.via) }
    }

    fn before_command(
        &mut self,
        call: &str,
        command: &str,
        reads: &[HostRead],
        reply: &mut Reply,
    ) -> Result<()> {
        let (cwd, certain) = self.start_from(&self.payload.cwd);
        let mut request = self.request(command, &cwd);
        let mut answer = match predict(&request, self.config) {
            Ok(answer) => answer,
            // The host itself will tell the model of these.
            Err(Error::MissingDir(_) | Error::Nul(_)) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        let old_codex = || {
            self.host == Host::Codex && self.payload.transcript.as_deref().is_some_and(codex::hides_workdir)
        };
        if !answer.diagnostics.is_empty() && (!certain || old_codex()) {
            // Every other rule rests on where the shell starts.
            answer.diagnostics.retain(|finding| finding.rule == Rule::LostCd);
            answer.fixed = None;
        }
        let mode = self.flags.mode.unwrap_or(self.config.hooks.mode);
        self.report(&answer, mode, reply);
        if mode == Mode::Block && !answer.diagnostics.is_empty() {
            reply.context += notes::BLOCKED;
            reply.refusal = Some(std::mem::take(&mut reply.context));
            return Ok(());
        }
        self.ask_for_pwd(&answer, reply);
        self.admit(answer.all_touches(), Some(command), reads, reply);
        if reply.refusal.is_some() {
            return Ok(());
        }
        if let Some(fixed) = answer.fixed.take().filter(|_| mode == Mode::Fix) {
            request.command.clone_from(&fixed);
            reply.command = Some(fixed);
            answer = predict(&request, self.config)?;
        }
        self.plan_follow_up(call, &request, &answer, reply);
        Ok(())
    }

    pub fn request(&self, command: &str, cwd: &str) -> Request {
        Request {
            root: self.project.map(|project| project.root()),
            env: Request::inherited_env().collect(),
            shell: self.payload.shell,
            shell_model: Some(self.payload.profile.model),
            no_fs: self.project.is_none(),
            ..Request::new(command, cwd)
        }
    }

    /// Where a command starts if the host starts its shell in `cwd`, and whether that is certain.
    pub fn start_from(&self, cwd: &str) -> (String, bool) {
        let Some(prefix) = &self.payload.prefix else {
            return (cwd.into(), !self.payload.elsewhere);
        };
        let end = predict(&self.request(prefix, cwd), self.config).ok().map(|answer| answer.end);
        let only = end.as_ref().and_then(|end| end.possible.as_ref()).is_some_and(|dirs| dirs.len() == 1);
        let dir = end.and_then(|end| end.dir);
        let certain = only && dir.is_some() && !self.payload.elsewhere;
        (dir.unwrap_or_else(|| cwd.into()), certain)
    }

    /// Notes the findings: a matter of style once, anything else every time.
    fn report(&mut self, answer: &Answer, mode: Mode, reply: &mut Reply) {
        let mut findings: Vec<_> = answer.diagnostics.iter().collect();
        findings.sort_by_key(|finding| finding.rule.is_style());
        let due = findings.into_iter().filter(|finding| {
            // A refusal always needs its reason.
            !finding.rule.is_style() || self.first_time(finding.rule.name()) || mode == Mode::Block
        });
        for finding in due.take(notes::MAX_FINDINGS) {
            let safe = answer.fixed.is_some() && finding.fix.as_ref().is_some_and(|fix| fix.safe);
            reply.context += &notes::finding(finding, safe && mode == Mode::Fix);
        }
    }

    /// Delivers the instructions for a call, and under `before-write` may refuse it.
    fn admit(&mut self, mut touches: Vec<Touch>, why: Option<&str>, reads: &[HostRead], reply: &mut Reply) {
        // Without a ledger, every attempt would be the first.
        if (self.flags.before_write || self.config.hooks.before_write) && self.ledger.is_stored() {
            let writes: Vec<_> = touches.iter().filter(|touch| touch.via == Via::Write).cloned().collect();
            if !writes.is_empty() {
                reply.context.insert_str(0, notes::BEFORE_WRITE);
                let delivery = self.deliver(&writes, why, reply);
                if !delivery.files.is_empty() || delivery.named.iter().any(|it| it.why == Omission::TooLarge)
                {
                    reply.refusal = Some(std::mem::take(&mut reply.context));
                    return;
                }
                reply.context.drain(..notes::BEFORE_WRITE.len());
            }
        }
        if self.output_is_cut(&touches) {
            touches.iter_mut().for_each(|touch| touch.shown = false);
        }
        self.leave_to_host(reads);
        self.deliver(&touches, why, reply);
    }

    /// Whether a call prints what may be instructions, among more than the host will pass on.
    fn output_is_cut(&self, touches: &[Touch]) -> bool {
        let dialect = Dialect::of(&self.payload.cwd);
        let shown = || touches.iter().filter(|touch| touch.shown);
        let size = |touch: &Touch| dialect.native(&touch.path).metadata().map_or(0, |file| file.len());
        shown().any(|touch| is_prose(&touch.path))
            && shown().map(size).fold(0, u64::saturating_add) > self.payload.profile.output_bytes
    }
}
