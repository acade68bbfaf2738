//! The path from one event to its reply.

use std::path::PathBuf;

use super::call::{Call, may_rewrite};
use super::draft::Draft;
use super::ending::Ending;
use super::open_call::{KeptTouch, OpenCall, lacks_pwd};
use super::place::Place;
use super::profile::SecondCopy;
use super::recall::Recall;
use super::store::Retention;
use super::verdict::{Strictness, Verdict};
use super::whereabouts::{Whereabouts, remark_on_removed_dir};
use super::wording::{self, Fixes};
use super::{Action, EventKind, Reply, State, Store, Timing, UnknownDir, listing};
use crate::analyzer::{self, Analysis};
use crate::api::{Answer, Error, Rule, Via};
use crate::base::Dialect;
use crate::base::text::digest;
use crate::config::Mode;
use crate::context::{Delivery, FileStatus, Ledger, Need, Omission};
use crate::probe;
use crate::rules::Moment;

pub(super) struct Conversation<'a> {
    pub place: &'a Place<'a>,
    pub strictness: Strictness,
    pub store: &'a Store,
    pub state: &'a mut State,
    pub ledger: &'a mut Ledger,
    pub retention: Retention,
}

impl Conversation<'_> {
    pub fn reply(mut self) -> Result<Reply, Error> {
        let place = self.place;
        self.recall().catch_up();
        self.state.worktrees.note_home(place);
        let mut draft = Draft::new(place);
        match &place.event.kind {
            EventKind::Start => self.introduce(&mut draft),
            EventKind::Lost => {
                self.introduce(&mut draft);
                self.resend_files_in_use(&mut draft);
            }
            EventKind::Restored => {
                self.introduce(&mut draft);
                self.whereabouts().tell_after_resume(&mut draft);
                self.resend_files_in_use(&mut draft);
            }
            EventKind::Prompt => draft.reply.instruction = place.introduction(),
            EventKind::Loaded => {}
            EventKind::Before { call, action } => self.before(call, action, &mut draft)?,
            EventKind::After { call, output } => self.after(call, output, &mut draft)?,
            EventKind::List => draft.reply.context = listing::text(self.ledger),
            EventKind::Analyze { command } => draft.reply.answer = Some(answer(command, place)?),
        }
        self.add_notice(&mut draft);
        Ok(draft.finish())
    }

    /// Analyses a call, decides whether and how it runs, and words that for the model.
    fn before(&mut self, id: &str, action: &Action, draft: &mut Draft) -> Result<(), Error> {
        let place = self.place;
        let call = Call::analyze(place, action, &self.state.trail)?;
        draft.reply.findings =
            call.findings.iter().map(|finding| finding.worded_for(Moment::BeforeRun)).collect();
        if draft.reply.findings.iter().any(|finding| finding.rule == Rule::LeavesWorktree) {
            self.state.worktrees.forget_last();
        }
        let verdict = Verdict::on(&call.findings, self.strictness, &mut self.state.remarks);
        let removed_dir = remark_on_removed_dir(place, &mut self.state.remarks);
        let reasons = removed_dir.clone() + &wording::findings_of_refused_call(&verdict.reported);
        if verdict.refuses {
            let is_forbidden = verdict.reported.first().is_some_and(|first| first.rule == Rule::Forbidden);
            draft.tell_model(&(reasons + if is_forbidden { wording::FORBIDDEN } else { wording::BLOCKED }));
            draft.refuse();
            return Ok(());
        }
        let can_remember = || self.retention == Retention::Kept && self.ledger.can_commit();
        if let Some(analysis) = &call.command
            && let Some(damage) = self.state.damage.refusal(analysis, place, can_remember)
        {
            let others = verdict.reported.iter().copied().filter(|finding| finding.rule != Rule::UncheckedCd);
            let others = wording::findings_of_refused_call(&others.collect::<Vec<_>>());
            draft.tell_model(&(removed_dir + &others + &damage));
            draft.refuse();
            return Ok(());
        }
        let opening = wording::BEFORE_WRITE.to_owned() + &reasons;
        if let Some(unseen) = self.unseen_instructions_for_writes(&call, &opening) {
            draft.tell_model(&opening);
            draft.add_delivery(&unseen);
            draft.refuse();
            return Ok(());
        }

        let fixed =
            if self.strictness.mode == Mode::Fix { call.fixed(&draft.reply.findings, place) } else { None };
        let fixes = if fixed.is_some() { Fixes::Applied } else { Fixes::Suggested };
        let findings = removed_dir + &wording::findings_of_call_that_ran(&verdict.reported, fixes);
        draft.reply.command.clone_from(&fixed);
        let mut open = match (&call.command, &fixed) {
            // A fixed command is another command: it is the one that is probed, and that changes the shell.
            (Some(analysis), Some(fixed)) => {
                self.follow(&analysis.analyzer.clone().analyze(fixed, analysis.cwd.clone())?, draft)
            }
            (Some(analysis), None) => self.follow(analysis, draft),
            (None, _) => OpenCall::default(),
        };
        open.text.insert_str(0, &findings);
        open.suspicions = call.suspicions;
        match place.profile.timing {
            Timing::Before => {
                self.introduce_with_call(draft);
                draft.tell_model(&std::mem::take(&mut open.text));
                self.recall().mark_own_loads();
                let need = Need {
                    asks_for_reads: call.command.is_some()
                        && place.profile.second_copy == SecondCopy::UnlessRead,
                    awaits_output: !place.event.nested && self.retention == Retention::Kept,
                    ..Need::of(&call.touches)
                };
                let printed = self.deliver(need, draft).printed;
                open.prints = printed.into_iter().map(|place| KeptTouch::of(&call.touches[place])).collect();
            }
            Timing::After => open.touches = Some(call.touches.iter().map(KeptTouch::of).collect()),
        }
        self.state.worktrees.note_use(call.worktrees);
        let call = action.id_afterwards(id, draft.reply.command.as_deref());
        if !place.event.nested {
            // An id comes again when an earlier call was never run.
            self.state.open_calls.take(&call);
        }
        if !open.is_empty() && place.project.is_some() && self.retention == Retention::Kept {
            self.state.open_calls.add(OpenCall { call, ..open });
            draft.reply.follow_up = true;
        }
        Ok(())
    }

    /// Under `before-write`: the instructions for a call's writes, if the model has yet to see them.
    fn unseen_instructions_for_writes(&mut self, call: &Call, opening: &str) -> Option<Delivery> {
        // If a refusal is not remembered, as on a full disk, every attempt would be refused.
        if !self.strictness.before_write || self.retention == Retention::Forgotten {
            return None;
        }
        let writes: Vec<_> = call.touches.iter().filter(|touch| touch.via == Via::Write).cloned().collect();
        let (view, budget) = (self.place.view()?, self.place.profile.room.after(opening));
        let need =
            Need { budget, own_kinds: self.place.host.own_kinds(self.state.fallback), ..Need::of(&writes) };
        let remarks = &mut self.state.remarks;
        let delivery = self.ledger.attempt(|ledger| {
            let delivery = view.deliver(&need, ledger);
            // A file that comes in parts costs one refusal.
            let has_unseen = (delivery.needed.iter().any(|file| !remarks.has(file))
                && !delivery.files.is_empty())
                || delivery.named.iter().any(|named| named.why == Omission::TooLarge);
            if has_unseen && ledger.can_commit() { Some(delivery) } else { None }
        })?;
        for file in &delivery.needed {
            remarks.insert(file);
        }
        Some(delivery)
    }

    /// For a command that goes ahead: remembers what it leaves in the shell, and sees to it that its unknown
    /// directories will be learnt.
    fn follow(&mut self, analysis: &Analysis, draft: &mut Draft) -> OpenCall {
        let (place, outline) = (self.place, analysis.outline());
        if place.profile.keeps_shell
            && let (Some(earlier), Some(left)) = (analysis.analyzer.machine.shell_state, &outline.shell_state)
        {
            // Another shell may take the command, and a terminal may refuse one of several lines.
            let is_sure_to_run = !place.event.elsewhere && !analysis.command.trim().contains('\n');
            self.state.shell = Some(if is_sure_to_run { left.clone() } else { left.clone().or(earlier) });
        }
        self.state.trail.follow(&outline, place);
        self.state.damage.note_variables(&analysis.trace, place);
        draft.reply.follow_up = self.whereabouts().is_stale();
        let mut open = OpenCall::of_command(analysis, &outline, place);
        match place.profile.unknown_dir {
            UnknownDir::Asked if lacks_pwd(&outline) && self.state.remarks.insert(wording::UNKNOWN_DIR) => {
                open.text = wording::ask_for_pwd(place.event.shell);
            }
            UnknownDir::Probed if open.has_unknown_dir && may_rewrite(analysis.command, place) => {
                open.probe = self.probe(analysis, draft);
            }
            _ => {}
        }
        open
    }

    /// Puts the probed command in the reply, and returns the file that it will write.
    fn probe(&self, analysis: &Analysis, draft: &mut Draft) -> Option<PathBuf> {
        if self.place.project.is_none() || self.retention == Retention::Forgotten {
            return None;
        }
        let file = self.store.new_probe_file()?;
        let out = file.to_str()?;
        draft.reply.command = Some(probe::wrap_analyzed(analysis, &Dialect::of(out).shell_spelling(out)));
        Some(file)
    }

    /// Says what waited for the call's result, and sends the instructions for what only its end shows.
    fn after(&mut self, id: &str, output: &str, draft: &mut Draft) -> Result<(), Error> {
        let place = self.place;
        let mut calls = self.state.open_calls.take(id);
        if calls.is_empty() {
            calls.push(OpenCall::default());
        }
        if place.profile.timing == Timing::After {
            self.introduce_with_call(draft);
            self.recall().mark_own_loads();
            if let Some(action) = &place.event.ran
                && calls.iter().all(|call| call.touches.is_none())
            {
                // No `before` was heard, so this is the call's only analysis.
                calls[0].touches = Some(
                    Call::analyze(place, action, &self.state.trail)?
                        .touches
                        .iter()
                        .map(KeptTouch::of)
                        .collect(),
                );
            }
        }
        draft.tell_model(&remark_on_removed_dir(place, &mut self.state.remarks));
        let mut touches = Vec::new();
        for call in &calls {
            draft.tell_model(&call.text);
            let ending = Ending { place, call, output };
            for finding in ending.findings() {
                draft.tell_model(&wording::finding_for_model(&finding));
                draft.reply.findings.push(finding);
            }
            self.whereabouts().tell_after_call(call, output, draft);
            touches.extend(ending.touches());
            touches.extend(ending.prints(self.ledger));
        }
        let asks_for_reads = place.profile.second_copy == SecondCopy::UnlessRead;
        self.deliver(Need { asks_for_reads, ..Need::of(&touches) }, draft);
        Ok(())
    }

    /// After a loss of history, the instructions under which the model has written lately do not wait for a touch.
    fn resend_files_in_use(&mut self, draft: &mut Draft) {
        let is_waiting = self.ledger.unfinished().iter().any(|file| file.status == FileStatus::Sending(0));
        if is_waiting && draft.budget_left().size() > 0 {
            self.deliver(Need::of(&[]), draft);
        }
    }

    /// Adds the instructions that a call needs, as far as the budget goes.
    fn deliver(&mut self, need: Need, draft: &mut Draft) -> Delivery {
        let Some(view) = self.place.view() else { return Delivery::default() };
        let own_kinds = self.place.host.own_kinds(self.state.fallback);
        let delivery = view.deliver(&Need { budget: draft.budget_left(), own_kinds, ..need }, self.ledger);
        draft.add_delivery(&delivery);
        delivery
    }

    /// Gives the instruction against needless cds, unless the model has it.
    fn introduce(&mut self, draft: &mut Draft) {
        let Some(text) = self.place.introduction() else { return };
        if draft.fits(&text) && self.state.introduction.as_ref() != Some(&text) {
            draft.tell_model(&text);
            self.state.introduction = Some(text);
            if self.place.event.kind == EventKind::Lost {
                self.whereabouts().settle();
            }
        }
    }

    fn introduce_with_call(&mut self, draft: &mut Draft) {
        // If nothing is remembered, every call would be the first.
        if self.place.profile.introduces_with_call
            && self.state.introduction.is_none()
            && self.retention == Retention::Kept
            && let Some(text) = self.place.introduction()
        {
            draft.tell_model(&format!("{text}\n"));
            self.state.introduction = Some(text);
        }
    }

    /// Tells the person, once, what is amiss with the set-up.
    fn add_notice(&mut self, draft: &mut Draft) {
        let can_tell = match self.place.event.kind {
            EventKind::Start | EventKind::Prompt | EventKind::Lost | EventKind::Restored => true,
            EventKind::Before { .. } => self.retention == Retention::Kept,
            _ => false,
        };
        if can_tell
            && self.place.event.subagent().is_none()
            && let Some(notice) = wording::what_is_amiss(self.place.config())
            && let key = Some(digest(notice.as_bytes()))
            && self.state.notice != key
            && self.ledger.can_commit()
        {
            self.state.notice = key;
            draft.add_notice(&notice);
        }
    }

    fn recall(&mut self) -> Recall<'_> {
        Recall { place: self.place, state: self.state, ledger: self.ledger }
    }

    fn whereabouts(&mut self) -> Whereabouts<'_> {
        Whereabouts { place: self.place, last_read: &mut self.state.whereabouts }
    }
}

fn answer(command: &str, place: &Place) -> Result<Answer, Error> {
    let start = place.start();
    if !start.is_certain {
        return Err(Error::Event("the command's starting directory is not certain".into()));
    }
    let mut analyzer = place.analyzer();
    analyzer.machine.shell = place.event.shell;
    let mut answer = analyzer.analyze(command, start.dir.clone())?.answer_with_fixes();
    answer.context = place.view().map(|view| analyzer::context_of(&answer, view, None));
    Ok(answer)
}
