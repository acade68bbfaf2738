//! Patterns for paths below a project's root.

use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;

/// A pattern as in `.gitignore`: one with no slash matches at any depth.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(Glob);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let slashed = written.replace('\\', "/");
        let pattern = slashed.trim_end_matches('/');
        if pattern.is_empty() || pattern.starts_with('!') || pattern.split('/').any(|name| name == "..") {
            return Err(format!("{written:?} must be a pattern for paths below the root, with no `!`"));
        }
        let anchored = match pattern.contains('/') {
            true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{pattern}"),
        };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).build();
        glob.map(Self).map_err(|error| format!("{written:?} is not a glob: {}", error.kind()))
    }
}

/// The patterns of each configuration file that has any.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(Vec<GlobSet>);

impl Globs {
    pub(super) fn add(&mut self, patterns: Vec<Pattern>) -> Result<(), globset::Error> {
        self.0.push(GlobSet::new(patterns.into_iter().map(|pattern| pattern.0))?);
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
            globs.add(vec![pattern.to_owned().try_into().unwrap()]).unwrap();
            assert_eq!(globs.cover(path), covered, "{pattern} on {path}");
        }
    }
}
