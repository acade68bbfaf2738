//! Paths in a colleague's logs, moved onto a checkout here.

use std::borrow::Cow;

use crate::base::{Dialect, ShellPath};

#[derive(Default)]
pub(crate) struct Relocation {
    /// Their checkouts, as their machines spell them.
    pub theirs: Vec<String>,
    pub ours: String,
}

impl Relocation {
    /// `path` in our checkout if it is in one of theirs, and otherwise as it is.
    pub(super) fn apply<'p>(&self, path: &'p str) -> Cow<'p, str> {
        let way_from = |top: &String| {
            let dialect = Dialect::of(top);
            dialect.absolute(path)?.below(&dialect.absolute(top)?).map(String::from)
        };
        let Some(way) = self.theirs.iter().filter_map(way_from).min_by_key(String::len) else {
            return path.into();
        };
        let dialect = Dialect::of(&self.ours);
        String::from(dialect.export(&dialect.resolve(&dialect.resolve(&ShellPath::root(), &self.ours), &way)))
            .into()
    }
}
