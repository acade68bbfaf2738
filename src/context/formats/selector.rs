//! A rule's globs, tried on a path.

use std::borrow::Cow;
use std::cell::Cell;

use super::{Format, Matching, SEPARATOR};
use crate::base::globs::{Glob, may_cover};
use crate::base::path_text::with_dirs_above;

const MAX_GLOBS: usize = 64;

pub(crate) struct Selector<'g> {
    format: &'static Format,
    /// As `Reach::Paths` holds them. The last that matches decides, and one that is not valid matches nothing.
    globs: &'g str,
}

impl<'g> Selector<'g> {
    pub fn new(format: &'static Format, globs: &'g str) -> Self {
        Self { format, globs }
    }

    /// Whether it selects a relative path. That of a directory ends in a slash.
    pub fn matches(&self, path: &str) -> bool {
        self.matches_within(path, &Cell::new(usize::MAX))
    }

    /// The same, charged to `work_left`. Once that is spent, nothing matches.
    pub fn matches_within(&self, path: &str, work_left: &Cell<usize>) -> bool {
        let spend = |cost: usize| {
            work_left.update(|left| left.saturating_sub(cost * (1 + path.len() / 32)));
            work_left.get() > 0
        };
        let path = self.format.matching.fold(path);
        let mut likely = Vec::new();
        for written in self.globs() {
            let (text, is_exception) =
                written.strip_prefix('!').map_or((written, false), |rest| (rest, true));
            if spend(1) && may_cover(&self.format.matching.fold(text), &path) {
                likely.extend(
                    self.glob(text).filter(|glob| spend(glob.cost())).map(|glob| (glob, is_exception)),
                );
            }
        }
        let is_selected = |path: &str| {
            likely.iter().rfind(|(glob, _)| glob.matches(path)).is_some_and(|(_, is_exception)| !is_exception)
        };
        match self.format.matching {
            _ if likely.is_empty() => false,
            Matching::Exact => is_selected(&path),
            Matching::AsInGitignore => with_dirs_above(path.trim_end_matches('/')).any(is_selected),
        }
    }

    /// Whether it selects every file, so that its rule is in effect always on.
    pub fn matches_everything(&self) -> bool {
        let is_for_all = |glob: Glob| ["**", "**/*", "**/**", "**/*.*"].contains(&glob.as_str());
        let only_stars = self.globs().filter(|glob| glob.bytes().all(|byte| b"*/.".contains(&byte)));
        only_stars.filter_map(|glob| self.glob(glob)).any(is_for_all)
            && !self.globs().any(|glob| glob.starts_with('!'))
    }

    /// Text that each path which its first glob matches holds, but for case.
    pub fn plain_part(&self) -> String {
        self.globs()
            .next()
            .and_then(|first| self.glob(first))
            .map_or_else(String::new, |glob| glob.plain_part().into())
    }

    fn globs(&self) -> impl Iterator<Item = &'g str> {
        self.globs.split_terminator(SEPARATOR).take(MAX_GLOBS)
    }

    fn glob(&self, text: &str) -> Option<Glob> {
        (self.format.glob)(&self.format.matching.fold(text)).ok()
    }
}

impl Matching {
    fn fold(self, text: &str) -> Cow<'_, str> {
        if self == Self::AsInGitignore && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            text.to_ascii_lowercase().into()
        } else {
            text.into()
        }
    }
}
