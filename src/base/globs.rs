//! Globs in configuration, rules and manifests. The shell's own patterns have other rules, and are not these.

use globset::{Glob, GlobBuilder, GlobSet};

use super::Disk;

/// Nested braces are parsed by recursion.
const MAX_PATTERN_BYTES: usize = 256;

/// For one call, in units of looking at one short pattern.
const MAX_WORK: usize = 2_000_000;
const WORK_TO_COMPILE: usize = 500;

/// What makes a name a pattern.
pub(crate) const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A pattern for a whole relative path: `*` stays within a name, and `**` crosses directories.
pub(crate) fn for_path(pattern: &str) -> Result<Glob, &'static str> {
    build(pattern, GlobBuilder::new(pattern).literal_separator(true))
}

/// A pattern as in `.gitignore`: one with no slash matches at any depth.
pub(crate) fn as_in_gitignore(pattern: &str) -> Result<Glob, &'static str> {
    let pattern = pattern.trim_end_matches('/');
    let anchored = if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    };
    build(pattern, GlobBuilder::new(&anchored).literal_separator(true))
}

/// A pattern for a name such as `@scope/package`, in which a slash is a character like any other.
pub(crate) fn for_name(pattern: &str) -> Result<Glob, &'static str> {
    build(pattern, &GlobBuilder::new(pattern))
}

/// A quick test that every path which the pattern covers passes: it holds the pattern's plain ends.
pub(crate) fn may_cover(pattern: &str, path: &str) -> bool {
    let is_special = |letter: char| WILDCARDS.contains(&letter) || matches!(letter, ']' | '}' | '\\');
    let pattern = pattern.trim_start_matches("./");
    let ends = [pattern.split(is_special).next(), pattern.rsplit(is_special).next()];
    ends.into_iter().flatten().all(|plain| path.contains(plain.trim_matches('/')))
}

/// Those of a long list of patterns that may match `path`, in any case, and so are worth compiling.
/// `None` if one is too long, or once this call has spent more on such lists than real ones need.
pub(crate) fn likely<'p>(
    disk: &Disk,
    patterns: impl Iterator<Item = &'p str>,
    path: &str,
) -> Option<Vec<&'p str>> {
    let (path, mut likely) = (path.to_lowercase(), Vec::new());
    for pattern in patterns {
        let fits = may_cover(&pattern.trim_end().trim_start_matches('!').to_lowercase(), &path);
        disk.pattern_work.update(|work| work + 1 + pattern.len() / 16 + usize::from(fits) * WORK_TO_COMPILE);
        if is_overworked(disk) || (fits && pattern.len() > MAX_PATTERN_BYTES) {
            return None;
        }
        likely.extend(fits.then_some(pattern));
    }
    Some(likely)
}

pub(super) fn is_overworked(disk: &Disk) -> bool {
    disk.pattern_work.get() > MAX_WORK
}

fn build(written: &str, builder: &GlobBuilder) -> Result<Glob, &'static str> {
    if written.len() > MAX_PATTERN_BYTES {
        return Err("is too long for a glob");
    }
    builder.build().map_err(|_| "is not a glob: check its [ ] and { }")
}

/// The pieces of `text` between the separators that stand outside a pair of brackets.
pub(crate) fn split_outside<'t>(
    text: &'t str,
    [open, close]: [char; 2],
    separators: &'t [char],
) -> impl Iterator<Item = &'t str> {
    let mut depth = 0;
    text.split(move |letter| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        separators.contains(&letter) && depth <= 0
    })
}

/// Compiled patterns. The default has none, and costs nothing to make.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(Vec<GlobSet>);

impl Globs {
    /// The patterns that are valid. Others match nothing.
    pub fn of_valid(patterns: impl IntoIterator<Item = Result<Glob, &'static str>>) -> Self {
        Self(GlobSet::new(patterns.into_iter().flatten()).into_iter().collect())
    }

    pub fn add(&mut self, patterns: Vec<Glob>) -> Result<(), globset::Error> {
        self.0.push(GlobSet::new(patterns)?);
        Ok(())
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|set| set.is_match(path))
    }

    /// Whether a pattern matches this relative path, or a directory above it.
    pub fn cover(&self, path: &str) -> bool {
        self.matches(path) || path.match_indices('/').any(|(end, _)| self.matches(&path[..end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        for (pattern, path, covered) in [
            ("legacy", "apps/legacy/x/AGENTS.md", true),
            ("legacy/", "apps/legacy/AGENTS.md", true),
            ("/legacy", "apps/legacy/AGENTS.md", false),
            ("./legacy", "legacy/AGENTS.md", true),
            ("apps/*", "apps/a/b/AGENTS.md", true),
            ("apps/*.md", "apps/a/AGENTS.md", false),
            ("apps/{a,b}/**", "apps/b/AGENTS.md", true),
            ("CLAUDE.md", "CLAUDE.md", true),
            ("leg", "legacy/AGENTS.md", false),
        ] {
            assert_eq!(
                Globs::of_valid([as_in_gitignore(pattern)]).cover(path),
                covered,
                "{pattern} on {path}"
            );
            assert!(!covered || may_cover(pattern, path), "{pattern} on {path}");
        }
    }
}
