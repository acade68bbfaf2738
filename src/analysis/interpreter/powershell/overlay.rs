//! What the cmdlets that write, copy, move and remove do to the disk.

use super::errors;
use super::files::Operation;
use crate::analysis::effects;
use crate::analysis::expand::Arg;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Change, Doubts, LastLink, State, States};
use crate::analysis::tracker::{Odds, Tracker};
use crate::base::FileKind;
use crate::base::path_text::dirname;
use crate::programs::cmdlets::Action;

impl Operation<'_> {
    /// Puts its changes into the overlay, and gives the odds that it succeeds.
    pub(super) fn change_disk(&self, tracker: &mut Tracker, state: &mut State) -> Odds {
        let is_known = self.paths.iter().chain(&self.destination).all(|path| path.known().is_some());
        if tracker.machine.disk.is_none() {
            tracker.may_have_rebuilt |= matches!(self.action, Action::Move | Action::Remove);
            return errors::usual_odds(tracker);
        }
        if self.is_plain && is_known && !self.paths.is_empty() {
            let mut after = state.clone();
            let each = self.paths.iter().map(|path| self.change_path(tracker, &path.text, &mut after));
            if let Some(worst) = each.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max()) {
                *state = after;
                return worst;
            }
        }
        // It may have done any part of its work.
        let mut ends = States::new();
        let dirs = [state.dir().cloned()];
        self.as_program(tracker, |tracker, call, usage| {
            effects::other_program(tracker, self.program(), call, usage, &dirs, state.clone(), &mut ends)
        });
        state.disk = ends.swap_remove(0).disk;
        if self.action != Action::Remove {
            state.disk.unsettle();
        }
        if self.action == Action::NewItem && self.new_kind().is_none() {
            for path in self.paths.iter().filter_map(Arg::known) {
                let found = tracker.look(state, path, LastLink::Keep);
                tracker.change(state, &found.path, Change::Unknown, Doubts::Kept);
            }
        }
        if is_known { Odds::Unsure } else { errors::usual_odds(tracker) }
    }

    /// Applies it to one path. `None` unless a program is known to do just the same.
    fn change_path(&self, tracker: &mut Tracker, path: &str, state: &mut State) -> Option<Odds> {
        let found = tracker.look(state, path, LastLink::Keep);
        let (is_forced, is_recursive) = (self.bound.switch("Force")?, self.bound.switch("Recurse")?);
        let span = tracker.scope.span;
        let mut like = |words: &[&str], state: &mut State| {
            let argv: Vec<_> = words.iter().map(|word| Arg::exact(*word, span)).collect();
            let call = Invocation { argv: &argv, stdin: None, pinned: true, activity: tracker.activity() };
            effects::file_operation(tracker, words[0], call, state).filter(|odds| *odds <= Odds::CanFail)
        };
        let destination = if let [only] = &self.destination[..] { only.known() } else { None };
        match (self.action, &found.kind) {
            (Action::Copy | Action::Move | Action::Remove, _) if found.is_missing() => {
                // .NET is content with a file that is gone already.
                if self.bound.has("LiteralPath") { None } else { Some(Odds::Fails) }
            }
            (Action::NewItem | Action::MakeDir, FileKind::Dir) if is_forced && self.program() == "mkdir" => {
                like(&["mkdir", "-p", path], state)
            }
            (Action::NewItem | Action::MakeDir, FileKind::Missing) => match self.new_kind()? {
                FileKind::Dir => like(&["mkdir", "-p", path], state)
                    .map(|odds| if found.firm || is_forced { odds } else { Odds::CanFail }),
                _ if is_forced => {
                    like(&["mkdir", "-p", dirname(path)], state).and(like(&["touch", path], state))
                }
                _ => like(&["touch", path], state),
            },
            (Action::Write, FileKind::Missing | FileKind::File) if !self.bound.has("NoClobber") => {
                like(&["touch", path], state).map(|_| Odds::CanFail)
            }
            (Action::Copy, FileKind::File) => like(&["cp", path, destination?], state),
            (Action::Copy, FileKind::Dir) if is_recursive && is_forced && !self.bound.has("Container") => {
                like(&["cp", "-r", path, destination?], state)
            }
            (Action::Move, FileKind::File | FileKind::Dir)
                if !self.is_hidden() && !self.bound.has("NewName") =>
            {
                like(&["mv", "-n", path, destination?], state)
            }
            (Action::Remove, FileKind::File) if !self.is_hidden() => like(&["rm", path], state),
            // It refuses to remove the directory that the shell is in.
            (Action::Remove, FileKind::Dir)
                if is_recursive && is_forced && !state.physical_dir()?.is_in(&found.path) =>
            {
                like(&["rm", "-r", path], state)
            }
            _ => None,
        }
    }
}
