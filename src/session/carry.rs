//! What a call that goes ahead leaves for the analysis of later ones.

use super::conversation::Conversation;
use crate::analyzer::Study;

use crate::base::Checkout;

/// Each costs a few system calls.
const MAX_CHANGES: usize = 8;

impl Conversation<'_> {
    pub(super) fn remember_shell(&mut self, study: &Study) {
        let (Some(earlier), Some(left)) = (study.analyzer.machine.shell_state, &study.trace.shell_state)
        else {
            return;
        };
        if self.session.profile.keeps_shell {
            // Another shell may take the command, and a terminal may refuse one of several lines.
            let is_sure_to_run = !self.event.elsewhere && !study.command.trim().contains('\n');
            self.state.shell = Some(if is_sure_to_run { left.clone() } else { left.clone().or(earlier) });
        }
    }

    /// Notes a linked worktree that the call changes or starts in, while the project is the main checkout.
    pub(super) fn remember_worktree(&mut self, study: &Study) {
        let (Some(project), disk) = (&self.place.project, &self.place.disk) else { return };
        let repository = project.root.real.child(".git");
        if !disk.is_dir(&repository.child("worktrees")) {
            return;
        }
        let changed = study.trace.changes.iter().take(MAX_CHANGES).map(|(_, path)| path);
        let mut checkouts = changed.chain([&study.cwd]).filter_map(|path| Checkout::of(disk, path));
        if let Some(worktree) = checkouts.find(|it| it.linked && *it.common == repository) {
            self.state.worktree = Some(disk.dialect.export(&worktree.top));
        }
    }
}
