//! What the rules may look at.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::worktrees::Worktrees;
use crate::analysis::{Cd, Machine, Trace};
use crate::base::escape::is_unprintable;
use crate::base::{ShellPath, Span};
use crate::syntax::powershell::Site;
use crate::syntax::{Place, Tree, walk};

/// A longer command is described rather than repeated.
pub(super) const MAX_QUOTED_BYTES: usize = 200;

/// A command that has been parsed and followed.
pub(crate) struct Followed {
    pub script: Tree,
    pub trace: Trace,
}

pub(crate) struct Evidence<'a> {
    pub source: &'a str,
    pub trace: &'a Trace,
    pub machine: Machine<'a>,
    pub cwd: &'a ShellPath,
    /// The project's root, where it is known.
    pub root: Option<&'a ShellPath>,
    pub worktrees: Worktrees,
    script: &'a Tree,
    places: OnceCell<BTreeMap<Span, Place<'a>>>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        source: &'a str,
        script: &'a Tree,
        trace: &'a Trace,
        machine: Machine<'a>,
        cwd: &'a ShellPath,
        root: Option<&'a ShellPath>,
    ) -> Self {
        Self {
            source,
            trace,
            machine,
            cwd,
            root,
            worktrees: Worktrees::default(),
            script,
            places: OnceCell::new(),
        }
    }

    /// The evidence on another command from the same start.
    pub(super) fn of_other<'o>(&'o self, source: &'o str, followed: &'o Followed) -> Evidence<'o> {
        Evidence::new(source, &followed.script, &followed.trace, self.machine, self.cwd, self.root)
    }

    /// Where the command with this span stands in Bash's tree. Use it only to make an edit: the trace
    /// alone decides whether there is a finding.
    pub(super) fn place(&self, span: Span) -> Option<Place<'a>> {
        let script = self.script.bash()?;
        let places = self.places.get_or_init(|| {
            let mut places = BTreeMap::new();
            walk(&script.body, &mut |place| {
                if !place.command.pinned {
                    places.insert(place.command.span, place);
                }
            });
            places
        });
        places.get(&span).copied()
    }

    pub(super) fn is_powershell(&self) -> bool {
        self.script.powershell().is_some()
    }

    /// Like `place`, in PowerShell's tree.
    pub(super) fn site(&self, span: Span) -> Option<&'a Site> {
        self.script.powershell()?.site(span)
    }

    /// Where a cd stands, unless it is in a string or a file that the command runs.
    pub(super) fn place_of(&self, cd: &Cd) -> Option<Place<'a>> {
        if cd.pinned { None } else { self.place(cd.span) }
    }

    /// Whether the command goes on in some way of its own if the cd fails, rather than just giving up.
    pub(super) fn has_fallback(&self, cd: &Cd) -> bool {
        cd.guarded && !self.trace.gives_up.contains(&cd.span)
    }

    /// A directory for a message: from the project's root if it is below that, else in full.
    pub(super) fn name(&self, dir: &ShellPath) -> String {
        match self.root.and_then(|root| dir.below(root)) {
            _ if !self.may_name(dir) => "another directory".to_owned(),
            Some("") | None => self.machine.dialect.export(dir).into(),
            Some(inside) => inside.to_owned(),
        }
    }

    /// Whether a message may show `path`. After a sourced file, a missing path could hold one of its secrets.
    pub(super) fn may_name(&self, path: &ShellPath) -> bool {
        !self.trace.has_read_file || self.machine.find(path).exists()
    }

    /// A cd's target for a message, unless it may come from a sourced file.
    pub(super) fn quote_target<'t>(&self, target: &'t str) -> &'t str {
        if self.trace.has_read_file && !self.source.contains(target) { "its target" } else { target }
    }

    /// Whether no other part of the command runs than this cd.
    pub(super) fn runs_alone(&self, cd: &Cd) -> bool {
        !cd.pinned && self.trace.runs.keys().all(|(span, _)| *span == cd.span)
    }
}

/// Whether a message can repeat a command or a word as it is.
pub(super) fn can_show(text: &str) -> bool {
    !text.contains(is_unprintable)
}
