//! The disk as one state sees it: the real one, under the changes that the command has made so far.

use super::Tracker;
use crate::analysis::Entry;
use crate::analysis::disk::Found;
use crate::analysis::shell::{Change, State};
use crate::limits;
use crate::path::join;

/// The names in a path up to which following it costs little.
const ORDINARY_DEPTH: usize = 24;

impl Tracker<'_> {
    /// `path` as a program in `base` finds it. Links stay in it, unless `..` would then mislead.
    pub fn place(&mut self, state: &State, base: Option<&str>, path: &str) -> Option<String> {
        let dialect = self.machine.dialect;
        // No name on Windows holds a colon.
        let is_mangled = dialect.is_windows() && dialect.import(path).contains(':');
        if is_mangled || path.len() + base.map_or(0, str::len) > limits::PATH_BYTES {
            return None;
        }
        let Some(base) = base else { return dialect.absolute(path) };
        let spelled = dialect.resolve(base, path);
        self.spend(1 + spelled.len() / 32);
        if self.machine.disk.is_some() && path.contains("..") {
            let real = self.look(state, &join(base, &dialect.import(path)), false);
            let lexical = self.look(state, &spelled, false);
            if real.entry == Entry::Missing && lexical.exists() && real.path == lexical.path {
                return None;
            }
            if real.entry != Entry::Unknown && real.path != lexical.path {
                return Some(real.path);
            }
        }
        Some(spelled)
    }

    /// Where `path` leads for a program in this state's directory.
    pub fn find(&mut self, state: &State, path: &str) -> Found {
        self.look(state, path, true)
    }

    pub fn look(&mut self, state: &State, path: &str, follow_link: bool) -> Found {
        let Some(disk) = self.machine.disk.filter(|_| path.len() <= limits::PATH_BYTES) else {
            return Found::unknown();
        };
        if path.is_empty() {
            return Found { entry: Entry::Missing, path: String::new(), firm: true };
        }
        let path = self.machine.dialect.import(path);
        let Some(base) = state.physical_dir().map(|dir| &**dir).or(path.starts_with('/').then_some("/"))
        else {
            return Found::unknown();
        };
        let path = join(base, &path);
        // The system looks each name up from the root again, so the cost grows with the square of the depth.
        let excess = path.bytes().filter(|byte| *byte == b'/').count().saturating_sub(ORDINARY_DEPTH);
        if self.spend(2 + path.len() / 16 + excess * excess * (1 + path.len() / 512) / 4) {
            state.disk.find(disk, &path, follow_link)
        } else {
            Found::unknown()
        }
    }

    /// Records a change in the overlay.
    pub fn change(&mut self, state: &mut State, path: &str, change: Change, exact: bool) {
        self.note_side_effect();
        self.spend(2 + state.disk.cost_to_edit());
        state.disk.set(path, change, exact);
    }

    /// Forgets the working directory if its path no longer leads to it.
    pub fn check_cwd(&mut self, state: &mut State) {
        let Some(dir) = state.cwd.clone().filter(|_| self.machine.disk.is_some()) else { return };
        let found = self.find(state, &dir.logical);
        let was_replaced = dir
            .physical
            .as_deref()
            .is_some_and(|physical| found.entry != Entry::Dir || found.path != physical);
        if was_replaced {
            self.trace.doubt(self.scope.span, "this moves or removes the directory that the shell is in");
            state.cwd = None;
        }
    }
}
