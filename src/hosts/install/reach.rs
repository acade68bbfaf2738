//! Whether a host runs an installation that is sound. That depends on where it starts, and on what it trusts.

use std::path::{Path, PathBuf};

use super::{Scope, Setup};
use crate::base::{Checkout, Environment};
use crate::hosts::Integration;
use crate::hosts::settings_files::locate;

/// When a host runs what is installed for it.
pub(crate) struct Reach {
    pub(in crate::hosts) lookup: Lookup,
    /// Why it would pass over an installation that it has found.
    pub skips: fn(Start, Installation) -> Option<Skip>,
    /// What each teammate must do before it runs a project's set-up. This completes "only once each teammate ...".
    pub(in crate::hosts) consent: Option<&'static str>,
}

/// Where a host looks for a project's settings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::hosts) enum Lookup {
    /// Only in the directory that it starts in.
    StartDir,
    /// At the top of the checkout, wherever in that it starts.
    Checkout,
    /// The same, but for a worktree at the top of the main checkout.
    MainCheckout,
}

/// Where a host would be started.
#[derive(Clone, Copy)]
pub(crate) struct Start<'a> {
    pub dir: &'a Path,
    /// The top of the checkout that holds `dir`.
    pub root: &'a Path,
    pub environment: &'a Environment,
}

#[derive(Clone, Copy)]
pub(crate) enum Installation<'a> {
    Own(Scope, &'a Setup),
    Plugin,
}

/// Why a host would not run an installation.
pub(crate) struct Skip {
    /// What the host does, and what the user can do about it, in whole sentences.
    pub explanation: String,
    /// The host has yet to ask the user, who has not said no.
    pub is_undecided: bool,
}

impl Reach {
    /// That of a host that asks for no trust.
    pub(in crate::hosts) const fn of(lookup: Lookup) -> Self {
        Self { lookup, skips: |_, _| None, consent: None }
    }
}

impl Start<'_> {
    /// The top of the repository's main checkout, which is `root` unless that is a worktree.
    pub(in crate::hosts) fn main_checkout(self) -> PathBuf {
        let main = locate(self.root).and_then(|(disk, root)| {
            let top = Checkout::of(&disk, &root).filter(|checkout| checkout.linked)?.main(&disk)?;
            Some(disk.dialect.native(&top))
        });
        main.unwrap_or_else(|| self.root.into())
    }
}

impl Installation<'_> {
    /// Whether it lies in the project, and so may be a stranger's.
    pub fn is_projects(self) -> bool {
        matches!(self, Self::Own(Scope::Project | Scope::Local, _))
    }
}

impl Skip {
    /// For a project that the user has distrusted (`Some(false)`), or has not been asked about (`None`).
    pub(in crate::hosts) fn unless_trusted(
        host: &Integration,
        is_trusted: Option<bool>,
        cure: &str,
    ) -> Option<Self> {
        if is_trusted == Some(true) {
            return None;
        }
        let explanation = format!("{} does not trust this project, and so skips whither. {cure}", host.title);
        Some(Self { explanation, is_undecided: is_trusted.is_none() })
    }
}

impl Integration {
    /// The directory whose project settings it reads.
    pub fn settings_dir<'a>(&self, start: Start<'a>) -> &'a Path {
        if self.reach.lookup == Lookup::StartDir { start.dir } else { start.root }
    }

    /// The directories in which it finds an installation of this scope.
    pub fn looks_in(&self, scope: Scope, start: Start) -> Vec<PathBuf> {
        let own = self.settings_dir(start).to_owned();
        match scope {
            // All of a repository shares the local settings in its main checkout.
            Scope::Local => vec![own, start.main_checkout()],
            Scope::Project if self.reach.lookup == Lookup::MainCheckout => vec![start.main_checkout()],
            _ => vec![own],
        }
    }

    /// For an installation at the root, where that is not among the directories that it looks in.
    pub fn overlooks_root(&self, start: Start) -> Skip {
        let (title, name) = (self.title, self.name);
        let (fact, dir) = if self.reach.lookup == Lookup::MainCheckout {
            ("takes a worktree's hooks from the main checkout. Install them", start.main_checkout())
        } else {
            ("reads a project's settings only in the directory where it starts. Start it", start.root.into())
        };
        let explanation = format!(
            "{title} {fact} in {}, or run `whither install {name}`, which works in every directory.",
            dir.display()
        );
        Skip { explanation, is_undecided: false }
    }

    /// The conditions under which it runs a project's set-up, a sentence each.
    pub fn conditions_for_team(&self) -> Vec<String> {
        let (title, name) = (self.title, self.name);
        let mut conditions = Vec::new();
        if self.reach.lookup == Lookup::StartDir {
            conditions.push(format!(
                "{title} runs it only when started at the project's root. \
                 Whoever starts it in a subdirectory also needs `whither install {name}`."
            ));
        }
        conditions.extend(
            self.reach.consent.map(|consent| format!("{title} runs it only once each teammate {consent}.")),
        );
        conditions
    }
}
