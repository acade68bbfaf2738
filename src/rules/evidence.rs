//! What the rules may look at, and the phrases that their messages share.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::edits::{apply, gives_up};
use crate::analysis::{Cd, Machine, Trace};
use crate::api::Edit;
use crate::base::escape::is_unprintable;
use crate::base::{ShellPath, Span};
use crate::syntax::{Kind, Place, Script, Word, walk};

/// A longer command is described rather than repeated.
pub(super) const MOST_QUOTED_BYTES: usize = 200;

/// When a message is read. A host passes a note on with the command's result, and a refusal in its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    BeforeRun,
    AfterRun,
}

impl Moment {
    pub(super) fn cd_fails(self) -> &'static str {
        match self {
            Self::BeforeRun => "this cd will fail",
            Self::AfterRun => "that cd failed",
        }
    }
}

pub(crate) struct Evidence<'a> {
    pub source: &'a str,
    pub trace: &'a Trace,
    pub machine: Machine<'a>,
    pub cwd: &'a ShellPath,
    /// The project's root, where it is known.
    pub root: Option<&'a ShellPath>,
    pub moment: Moment,
    /// The linked worktree that the conversation last worked in.
    pub worktree: Option<&'a ShellPath>,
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
        moment: Moment,
    ) -> Self {
        Self { source, trace, machine, cwd, root, moment, worktree: None, script, places: OnceCell::new() }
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
        cd.guarded && !self.gives_up(cd.span)
    }

    /// Whether all that a command's failure leads to is an `exit` or a `return`.
    pub(super) fn gives_up(&self, command: Span) -> bool {
        self.place(command).is_some_and(gives_up)
    }

    /// Whether a program before `command` that may make anything was given this name, as a scaffolder is.
    pub(super) fn may_have_made(&self, name: &str, command: Span) -> bool {
        let is_it = |word: String| {
            let value =
                word.rsplit('=').next().unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
            let is_remote =
                value.contains(':') && value.trim_end_matches(".git").ends_with(&format!("/{name}"));
            value == name || is_remote
        };
        let makers = self.trace.runs.iter().filter(|((span, _), run)| run.may_create && span.0 < command.0);
        makers.filter_map(|((span, _), _)| self.place(*span)).any(|place| match &place.command.kind {
            Kind::Simple(simple) => simple.words.iter().skip(1).filter_map(Word::literal).any(is_it),
            _ => false,
        })
    }

    /// A directory for a message: from the project's root if it is below that, else in full.
    pub(super) fn name(&self, dir: &ShellPath) -> String {
        match self.root.and_then(|root| dir.below(root)) {
            _ if !self.may_name(dir) => "another directory".to_owned(),
            Some("") | None => self.machine.dialect.export(dir).into(),
            Some(inside) => inside.to_owned(),
        }
    }

    /// Whether a path is known without what a sourced file holds.
    pub(super) fn may_name(&self, path: &ShellPath) -> bool {
        !self.trace.has_read_file || self.machine.find(path).exists()
    }

    /// A cd's target for a message, unless it may come from a sourced file.
    pub(super) fn quote_target<'t>(&self, target: &'t str) -> &'t str {
        if self.trace.has_read_file && !self.source.contains(target) { "its target" } else { target }
    }

    /// The advice for a cd that is certain to fail. What has run besides it must not be ordered again.
    pub(super) fn advice_on_failure(&self, cd: &Cd, edit: Option<&Edit>, otherwise: &str) -> String {
        let ran_alone = !cd.pinned && self.trace.runs.keys().all(|(span, _)| *span == cd.span);
        match self.moment {
            Moment::BeforeRun => self.advice(edit, otherwise),
            Moment::AfterRun if ran_alone => format!("Nothing else ran. {}", self.advice(edit, otherwise)),
            Moment::AfterRun => {
                format!("Other parts of the command did run, so repeat only the rest. {otherwise}")
            }
        }
    }

    /// The last sentence of a message: the mended command if it is short, else `otherwise`.
    pub(super) fn advice(&self, edit: Option<&Edit>, otherwise: &str) -> String {
        self.advice_with(edit.map(std::slice::from_ref), otherwise)
    }

    pub(super) fn advice_with(&self, edits: Option<&[Edit]>, otherwise: &str) -> String {
        let mended = if self.source.len() <= MOST_QUOTED_BYTES {
            edits.map(|edits| apply(self.source, edits))
        } else {
            None
        };
        match mended
            .as_deref()
            .map(str::trim)
            .filter(|command| !command.is_empty() && !command.contains(is_unprintable))
        {
            Some(command) => format!("Run: {command}"),
            None => otherwise.to_owned(),
        }
    }
}
