//! What the rules may look at, and the phrases that their messages share.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::edits::{apply, gives_up};
use crate::analysis::{Cd, Machine, Trace};
use crate::path::below;
use crate::syntax::{Place, Script, walk};
use crate::{Edit, Request, Span};

/// A longer command is described rather than repeated.
const MOST_QUOTED_BYTES: usize = 200;

pub(crate) struct Evidence<'a> {
    pub request: &'a Request,
    pub trace: &'a Trace,
    pub machine: Machine<'a>,
    /// In the shell's form.
    pub cwd: &'a str,
    script: &'a Script,
    places: OnceCell<BTreeMap<Span, Place<'a>>>,
    root: OnceCell<Option<String>>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        request: &'a Request,
        script: &'a Script,
        trace: &'a Trace,
        machine: Machine<'a>,
        cwd: &'a str,
    ) -> Self {
        Self { request, trace, machine, cwd, script, places: OnceCell::new(), root: OnceCell::new() }
    }

    pub(super) fn source(&self) -> &'a str {
        &self.request.command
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

    /// Whether the command goes on in some way of its own if the cd fails, rather than just giving up.
    pub(super) fn has_fallback(&self, cd: &Cd) -> bool {
        cd.guarded && !self.place(cd.span).is_some_and(gives_up)
    }

    /// A directory for a message: from the project's root if it is below that, else in full.
    pub(super) fn name(&self, dir: &str) -> String {
        let root = self.root.get_or_init(|| match &self.request.root {
            Some(root) => self.machine.dialect.absolute(root),
            None => {
                let is_top = |dir: &&str| self.machine.find(&crate::path::join(dir, ".git")).exists();
                crate::path::ancestors(self.cwd).find(is_top).map(str::to_owned)
            }
        });
        let inside = root.as_deref().and_then(|root| below(dir, root)).filter(|rest| !rest.is_empty());
        inside.map_or_else(|| self.machine.dialect.export(dir), str::to_owned)
    }

    /// The last sentence of a message: the mended command if it is short, else `otherwise`.
    pub(super) fn advice(&self, edit: Option<&Edit>, otherwise: &str) -> String {
        let mended = edit
            .filter(|_| self.source().len() <= MOST_QUOTED_BYTES)
            .map(|edit| apply(self.source(), [edit]));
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
