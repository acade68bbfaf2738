//! A rule's globs, tried on a path.

use std::borrow::Cow;

use super::{Format, Matching};
use crate::base::globs::Glob;
use crate::base::path_text::with_dirs_above;

const MAX_GLOBS: usize = 64;

pub(crate) struct Selector {
    /// In order: the last that matches decides.
    globs: Vec<(Glob, Verdict)>,
    matching: Matching,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Selected,
    /// By a glob with a `!`.
    Excepted,
}

impl Selector {
    /// A glob that is not valid matches nothing.
    pub fn new(format: &Format, written: &[String]) -> Self {
        let parse = |written: &String| {
            let (text, verdict) = match written.strip_prefix('!') {
                Some(rest) => (rest, Verdict::Excepted),
                None => (written.as_str(), Verdict::Selected),
            };
            Some(((format.glob)(&format.matching.fold(text)).ok()?, verdict))
        };
        Self { globs: written.iter().take(MAX_GLOBS).filter_map(parse).collect(), matching: format.matching }
    }

    /// Whether it selects a relative path. That of a directory ends in a slash.
    pub fn matches(&self, path: &str) -> bool {
        let is_selected = |path: &str| {
            let last = self.globs.iter().rfind(|(glob, _)| glob.matches(path));
            last.is_some_and(|(_, verdict)| *verdict == Verdict::Selected)
        };
        let path = self.matching.fold(path);
        match self.matching {
            Matching::Exact => is_selected(&path),
            Matching::AsInGitignore => with_dirs_above(path.trim_end_matches('/')).any(is_selected),
        }
    }

    /// Whether it selects every file, so that its rule is in effect always on.
    pub fn matches_everything(&self) -> bool {
        let is_for_all = |glob: &Glob| ["**", "**/*", "**/**", "**/*.*"].contains(&glob.as_str());
        self.globs.iter().all(|(_, verdict)| *verdict == Verdict::Selected)
            && self.globs.iter().any(|(glob, _)| is_for_all(glob))
    }

    /// The work of trying it on one name.
    pub fn cost(&self) -> usize {
        self.globs.iter().map(|(glob, _)| glob.cost()).sum()
    }

    /// Text that each path which its first glob matches holds, but for case.
    pub fn plain_part(&self) -> &str {
        self.globs.first().map_or("", |(glob, _)| glob.plain_part())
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
