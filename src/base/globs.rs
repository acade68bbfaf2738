//! Globs in configuration, rules and manifests. The shell's own patterns have other rules, and are not these.

use super::Disk;
use super::path_text::with_dirs_above;

const MAX_PATTERN_BYTES: usize = 256;
/// The ways to choose from a pattern's braces. Each may have to be tried.
const MAX_ALTERNATIVES: usize = 1000;

/// For one call, in units of looking at one short pattern.
pub(crate) const MAX_WORK: usize = 2_000_000;
const WORK_TO_TRY: usize = 500;

/// What makes a name a pattern.
pub(crate) const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A valid pattern. It is matched as it stands, because a hook has no time to compile one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Glob(String);

impl Glob {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, path: &str) -> bool {
        fast_glob::glob_match(&self.0, path)
    }

    /// Whether it matches this relative path, or a directory above it.
    pub fn covers(&self, path: &str) -> bool {
        with_dirs_above(path).any(|path| self.matches(path))
    }

    /// The work of one match, in the units of `MAX_WORK`.
    pub fn cost(&self) -> usize {
        alternatives(&self.0) * (1 + self.0.len() / 16)
    }

    /// The longest piece of text that every matching path holds.
    pub fn plain_part(&self) -> &str {
        let before_choices = self.0.split(['{', '[', '\\']).next().unwrap_or_default();
        let after_choices = self.0.rsplit(['}', ']', '\\']).next().unwrap_or_default();
        let pieces = before_choices.split(['*', '?']).chain(after_choices.split(['*', '?']));
        pieces.map(|piece| piece.trim_matches('/')).max_by_key(|piece| piece.len()).unwrap_or_default()
    }
}

/// A pattern for a whole relative path: `*` stays within a name, and `**` crosses directories.
pub(crate) fn for_path(pattern: &str) -> Result<Glob, &'static str> {
    build("", pattern)
}

/// The same, except that one with no slash matches at any depth.
pub(crate) fn for_path_or_name(pattern: &str) -> Result<Glob, &'static str> {
    build(if pattern.contains('/') { "" } else { "**/" }, pattern)
}

/// A pattern as in `.gitignore`, where a slash at the start only ties it to the top.
pub(crate) fn as_in_gitignore(pattern: &str) -> Result<Glob, &'static str> {
    let pattern = pattern.trim_end_matches('/');
    match pattern.strip_prefix('/') {
        Some(from_top) => for_path(from_top),
        None => for_path_or_name(pattern),
    }
}

/// Whether a pattern matches a name such as `@scope/package`, in which a slash is a character like any other.
pub(crate) fn matches_name(pattern: &str, name: &str) -> bool {
    for_path(&pattern.replace('/', " ")).is_ok_and(|glob| glob.matches(&name.replace('/', " ")))
}

/// A quick test that every path which the pattern covers passes: it holds the pattern's plain ends.
pub(crate) fn may_cover(pattern: &str, path: &str) -> bool {
    let is_special = |byte: u8| matches!(byte, b'*' | b'?' | b'[' | b']' | b'{' | b'}' | b'\\');
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
    let start = &pattern[..pattern.bytes().position(is_special).unwrap_or(pattern.len())];
    let end = &pattern[pattern.bytes().rposition(is_special).map_or(0, |last| last + 1)..];
    [start, end].iter().all(|plain| path.contains(plain.trim_matches('/')))
}

/// Those of a long list of patterns that may match `path`, in any case, and so are worth trying.
/// `None` if one is too long, or once this call has spent more on such lists than real ones need.
pub(crate) fn likely<'p>(
    disk: &Disk,
    patterns: impl Iterator<Item = &'p str>,
    path: &str,
) -> Option<Vec<&'p str>> {
    let (path, mut likely) = (path.to_lowercase(), Vec::new());
    for pattern in patterns {
        let fits = may_cover(&pattern.trim_end().trim_start_matches('!').to_lowercase(), &path);
        disk.pattern_work.update(|work| work + 1 + pattern.len() / 16 + usize::from(fits) * WORK_TO_TRY);
        if is_overworked(disk) || (fits && is_too_large(pattern)) {
            return None;
        }
        likely.extend(fits.then_some(pattern));
    }
    Some(likely)
}

pub(super) fn is_overworked(disk: &Disk) -> bool {
    disk.pattern_work.get() > MAX_WORK
}

fn build(prefix: &str, pattern: &str) -> Result<Glob, &'static str> {
    if is_too_large(pattern) {
        return Err("is too long for a glob");
    }
    // The matcher would take this for a negation.
    let escape = if prefix.is_empty() && pattern.starts_with('!') { "\\" } else { "" };
    let whole = [prefix, escape, pattern].concat();
    fast_glob::validate(&whole).map_err(|_| "is not a glob: check its [ ] and { }")?;
    Ok(Glob(whole))
}

fn is_too_large(pattern: &str) -> bool {
    pattern.len() > MAX_PATTERN_BYTES || alternatives(pattern) > MAX_ALTERNATIVES
}

/// At least as many as there are ways to choose from the braces.
fn alternatives(pattern: &str) -> usize {
    let groups = pattern.split('{').skip(1).map(|group| 1 + group.matches(',').count().max(1));
    groups.fold(1, usize::saturating_mul)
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

/// Patterns of which any may match.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(pub Vec<Glob>);

impl Globs {
    /// The patterns that are valid. Others match nothing.
    pub fn of_valid(patterns: impl IntoIterator<Item = Result<Glob, &'static str>>) -> Self {
        Self(patterns.into_iter().flatten().collect())
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(path))
    }

    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.covers(path))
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
            ("/!a", "b/AGENTS.md", false),
            ("**/a/*/{b,c}*.md", "x/a/y/a/z/cc.md", true),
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
            assert!(!covered || path.contains(as_in_gitignore(pattern).unwrap().plain_part()), "{pattern}");
        }
    }

    #[test]
    fn a_pattern_with_endless_choices_is_refused() {
        assert!(for_path(&"{a,b}".repeat(9)).is_ok());
        assert_eq!(for_path(&"{a,b,c,d}".repeat(9)), Err("is too long for a glob"));
    }
}
