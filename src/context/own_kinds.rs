//! The instruction files that a host loads by itself.

use super::bookkeeper::Bookkeeper;
use super::content::Content;
use super::finder::{Finder, Loader, SourceId};
use super::{FileStatus, Ledger, ProjectView};
use crate::analysis::Touch;
use crate::api::Via;
use crate::base::escape::for_model;
use crate::base::{RealPath, ShellPath};
use crate::config::{MAX_BUDGET, RuleFormat};

/// The kinds of file that a host loads from a directory.
#[derive(Debug, Clone, Copy)]
pub struct OwnKinds {
    /// It takes the files of the first of these groups that the directory has any of.
    pub names: &'static [&'static [&'static str]],
    /// Of these it also loads the files that are always on.
    pub formats: &'static [RuleFormat],
    /// It loads the user's files of those formats too, and not only the project's.
    pub has_users_folder: bool,
    /// It loads what those files import with `@path`.
    pub follows_imports: bool,
}

impl OwnKinds {
    /// It loads nothing.
    pub const NONE: Self = Self { names: &[], formats: &[], has_users_folder: false, follows_imports: false };
}

impl ProjectView<'_> {
    /// The files of these kinds that a host loads when it starts in `dir`.
    pub(crate) fn own_files_at_start(self, kinds: &OwnKinds, dir: &ShellPath) -> Vec<ShellPath> {
        let mut finder = Finder::new(self, kinds, &[]);
        let found = finder.visit_dir(dir, &mut Ledger::default());
        own_places(&finder, found)
    }

    /// These files, and all that they import.
    pub(crate) fn with_imports(self, files: impl IntoIterator<Item = ShellPath>) -> Vec<ShellPath> {
        let kinds = OwnKinds { follows_imports: true, ..OwnKinds::NONE };
        let (mut finder, mut found) = (Finder::new(self, &kinds, &[]), Vec::new());
        for file in files {
            if let Some(id) = finder.single(&file) {
                finder.push_with_references(id, Loader::Host, &Ledger::default(), &mut found);
            }
        }
        own_places(&finder, found)
    }

    /// Records the files of these kinds that a host loads for `paths`, as far as `is_loaded` agrees.
    /// Returns those that the model had in another way.
    pub(crate) fn mark_own(
        self,
        kinds: &OwnKinds,
        paths: Vec<ShellPath>,
        why: &str,
        ledger: &mut Ledger,
        mut is_loaded: impl FnMut(&ShellPath) -> bool,
    ) -> Vec<RealPath> {
        let mut books = Bookkeeper::new(Finder::new(self, kinds, &[]), ledger);
        books.set_reason(why);
        let mut repeated = Vec::new();
        for path in paths {
            for id in books.visit(&Touch::to(path, Via::Read)) {
                if books.finder.is_own(id) && is_loaded(&books.finder.source(id).place) {
                    repeated.extend(books.mark_loaded(id));
                }
            }
        }
        repeated
    }

    /// Records files that the host gives the model. Those that would never be sent are passed over.
    /// Returns those that the model had in another way.
    pub(crate) fn mark_loaded(
        self,
        paths: impl IntoIterator<Item = ShellPath>,
        why: &str,
        ledger: &mut Ledger,
    ) -> Vec<RealPath> {
        let mut books = Bookkeeper::new(Finder::new(self, &OwnKinds::NONE, &[]), ledger);
        books.set_reason(why);
        let mark = |path| books.finder.single(&path).and_then(|id| books.mark_loaded(id));
        paths.into_iter().filter_map(mark).collect()
    }

    /// Records that the host gives the model only the first `bytes` of a file, so that the rest is sent.
    pub(crate) fn mark_cut(
        self,
        path: &ShellPath,
        bytes: usize,
        why: &str,
        ledger: &mut Ledger,
    ) -> Option<()> {
        let mut books = Bookkeeper::new(Finder::new(self, &OwnKinds::NONE, &[]), ledger);
        let id = books.finder.single(path).filter(|&id| books.last_status(id).is_none())?;
        let text = for_model::block(&books.finder.content(id).ok()?.text);
        let file = self.disk.bytes(&books.finder.source(id).real, MAX_BUDGET as u64)?;
        let whole_lines = &file[..memchr::memrchr(b'\n', file.get(..bytes)?)?];
        let had = for_model::block(&Content::parse(whole_lines).ok()?.text) + "\n";
        let lines = text.split_inclusive('\n').zip(had.split_inclusive('\n'));
        let offset =
            lines.take_while(|(ours, its)| ours.trim_end() == its.trim_end()).map(|it| it.0.len()).sum();
        books.set_reason(why);
        match text.len() - offset {
            0 => books.record(id, FileStatus::Seen),
            rest if rest <= self.project.config.instructions.budget => {
                books.record(id, FileStatus::Sending(offset))
            }
            _ => {}
        }
        Some(())
    }
}

fn own_places(finder: &Finder, found: Vec<SourceId>) -> Vec<ShellPath> {
    found.into_iter().filter(|&id| finder.is_own(id)).map(|id| finder.source(id).place.clone()).collect()
}
