//! Patterns for paths below a project's root.

use globset::{Glob, GlobBuilder, GlobSet};

/// Nested braces are parsed by recursion.
const MAX_PATTERN_BYTES: usize = 256;

/// A pattern as in `.gitignore`: one with no slash matches at any depth.
pub(super) fn pattern(written: &str) -> Result<Glob, &'static str> {
    let slashed = written.replace('\\', "/");
    let pattern = slashed.trim_end_matches('/');
    if pattern.is_empty() || pattern.starts_with('!') || pattern.split('/').any(|name| name == "..") {
        return Err("must be a pattern for paths below the root, with no `!`");
    }
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err("is too long for a glob");
    }
    let anchored = if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    };
    let glob = GlobBuilder::new(&anchored).literal_separator(true).build();
    glob.map_err(|_| "is not a glob: check its [ ] and { }")
}

/// The patterns of each configuration file that has any.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(Vec<GlobSet>);

impl Globs {
    pub(super) fn add(&mut self, patterns: Vec<Glob>) -> Result<(), globset::Error> {
        self.0.push(GlobSet::new(patterns)?);
        Ok(())
    }

    /// Whether a pattern matches this path from the root, or a directory above it.
    pub fn cover(&self, path: &str) -> bool {
        self.0.iter().any(|set| {
            set.is_match(path) || path.match_indices('/').any(|(end, _)| set.is_match(&path[..end]))
        })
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
            (r"apps\{a,b}\**", "apps/b/AGENTS.md", true),
            ("CLAUDE.md", "CLAUDE.md", true),
            ("leg", "legacy/AGENTS.md", false),
        ] {
            let mut globs = Globs::default();
            globs.add(vec![super::pattern(pattern).unwrap()]).unwrap();
            assert_eq!(globs.cover(path), covered, "{pattern} on {path}");
        }
    }
}
