//! What the rules may look at, and the phrases that their messages share.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::edits::{apply, gives_up};
use crate::analysis::{Cd, Machine, Trace};
use crate::api::Edit;
use crate::base::{ShellPath, Span};
use crate::syntax::{Place, Script, walk};

/// A longer command is described rather than repeated.
const MOST_QUOTED_BYTES: usize = 200;

pub(crate) struct Evidence<'a> {
    pub source: &'a str,
    pub trace: &'a Trace,
    pub machine: Machine<'a>,
    pub cwd: &'a ShellPath,
    /// The project's root, where it is known.
    pub root: Option<&'a ShellPath>,
    script: &'a Script,
    places: OnceCell<BTreeMap<Span, Place<'a>>>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        source: &'a str,
        script: &'a Script,
        trace: &'a Trace,
        machine: Machine<'a>,
        cwd: &'a ShellPath,
        root: Option<&'a ShellPath>,
    ) -> Self {
        Self { source, trace, machine, cwd, root, script, places: OnceCell::new() }
    }

    /// Where the command with this span stands.
    pub(super) fn place(&self, span: Span) -> Option<Place<'a>> {
        let places = self.places.get_or_init(|| {
            let mut places = BTreeMap::new();
            walk(&self.script.body, &mut |place| {
                if !place.command.pinned {
                    places.insert(place.command.span, place);
                }
            });
            places
        });
        places.get(&span).copied()
    }

    /// Where a cd stands, unless it is in a string or a file that the command runs.
    pub(super) fn place_of(&self, cd: &Cd) -> Option<Place<'a>> {
        if cd.pinned { None } else { self.place(cd.span) }
    }

    /// Whether the command goes on in some way of its own if the cd fails, rather than just giving up.
    pub(super) fn has_fallback(&self, cd: &Cd) -> bool {
        cd.guarded && !self.place(cd.span).is_some_and(gives_up)
    }

    /// A directory for a message: from the project's root if it is below that, else in full.
    pub(super) fn name(&self, dir: &ShellPath) -> String {
        match self.root.and_then(|root| dir.below(root)) {
            Some("") | None => self.machine.dialect.export(dir).into(),
            Some(inside) => inside.to_owned(),
        }
    }

    /// The last sentence of a message: the mended command if it is short, else `otherwise`.
    pub(super) fn advice(&self, edit: Option<&Edit>, otherwise: &str) -> String {
        let mended = if self.source.len() <= MOST_QUOTED_BYTES {
            edit.map(|edit| apply(self.source, [edit]))
        } else {
            None
        };
        match mended
            .as_deref()
            .map(str::trim)
            .filter(|command| !command.is_empty() && !command.contains('\n'))
        {
            Some(command) => format!("Run: {command}"),
            None => otherwise.to_owned(),
        }
    }
}
