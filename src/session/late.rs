//! Calls on a host that passes text on only once they have ended.
//!
//! Such a call is judged before it runs, while the disk is as it will find it, and the notes are held. Instructions
//! are chosen afterwards, so none counts as given with a call that never ran.

use super::conversation::Conversation;
use super::state::MAX_PENDING;
use super::{Action, Reply};
use crate::analysis::Access;
use crate::api::Shell;
use crate::base::path_text::is_prose;

impl<'a> Conversation<'a> {
    pub(super) fn is_late(&self) -> bool {
        self.host.manner().late_call.is_some()
    }

    /// Keeps what the reply was to tell the model until the call has ended.
    pub(super) fn hold(&mut self, call: &str, reply: &mut Reply) {
        let held = &mut self.state.held;
        held.retain(|(other, _)| other != call);
        if !reply.context.is_empty() {
            held.push((call.into(), std::mem::take(&mut reply.context)));
            held.drain(..held.len().saturating_sub(MAX_PENDING));
        }
    }

    /// Starts the reply with what was held for a late call. Returns its touches, and its command if it has one.
    pub(super) fn catch_up_with_call(
        &mut self,
        call: &str,
        output: &str,
        reply: &mut Reply,
    ) -> (Vec<Access>, Option<&'a str>) {
        let Some(action) = &self.host.manner().late_call else { return (Vec::new(), None) };
        if let Some(index) = self.state.held.iter().position(|(other, _)| other == call) {
            reply.context += &self.state.held.remove(index).1;
        }
        self.introduce_with_call(reply);
        self.mark_own_loads();
        let (mut touches, command) = match action {
            Action::Files(files) => (files.iter().map(|file| self.access(file)).collect(), None),
            Action::Command(_) if matches!(self.event.shell, Shell::Powershell | Shell::Cmd) => {
                Default::default()
            }
            Action::Command(command) => {
                let study = self.study(command, self.place.cwd.clone());
                (study.map_or_else(|_| Vec::new(), |study| study.trace.touches), Some(command.as_str()))
            }
        };
        for touch in touches.iter_mut().filter(|touch| touch.printed) {
            touch.printed = is_prose(touch.path.as_str()) && self.was_shown(&touch.path, output);
        }
        (touches, command)
    }
}
