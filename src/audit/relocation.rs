//! Paths in a colleague's logs, moved onto a checkout here.

use std::borrow::Cow;

use crate::base::globs::{self, Glob, WILDCARDS};
use crate::base::{Dialect, ShellPath};

#[derive(Default)]
pub(crate) struct Relocation {
    pub theirs: Vec<TheirCheckout>,
    pub ours: String,
}

/// A checkout as its machine spells it, or a glob for many.
#[derive(Clone)]
pub(crate) struct TheirCheckout {
    dialect: Dialect,
    top: ShellPath,
    glob: Option<Glob>,
}

impl TheirCheckout {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let dialect = Dialect::of(text);
        let top = dialect.absolute(text).ok_or("expected an absolute path or glob, as the logs spell it")?;
        let glob = match globs::for_path(&dialect.identity(&top)) {
            Ok(glob) if text.contains(WILDCARDS) => Some(glob),
            // A directory's own name may have a lone bracket.
            Err(_) if text.contains('*') => return Err("this is not a valid glob"),
            _ => None,
        };
        Ok(Self { dialect, top, glob })
    }

    /// The rest of `path`, below the checkout. For a glob, that is the highest directory that matches.
    fn way_to(&self, path: &str) -> Option<String> {
        let path = self.dialect.absolute(path)?;
        let matched = || {
            let glob = self.glob.as_ref()?;
            path.below(&path.ancestors().filter(|dir| glob.matches(&self.dialect.identity(dir))).last()?)
        };
        path.below(&self.top).or_else(matched).map(String::from)
    }
}

impl Relocation {
    /// `path` in our checkout if it is in one of theirs, and otherwise as it is.
    pub(super) fn apply<'p>(&self, path: &'p str) -> Cow<'p, str> {
        let Some(way) = self.theirs.iter().filter_map(|theirs| theirs.way_to(path)).min_by_key(String::len)
        else {
            return path.into();
        };
        let dialect = Dialect::of(&self.ours);
        String::from(dialect.export(&dialect.resolve(&dialect.resolve(&ShellPath::root(), &self.ours), &way)))
            .into()
    }
}
