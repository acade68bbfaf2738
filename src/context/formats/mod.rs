//! Path instructions, which apply to the paths that their front matter names. Each tool's format has a file here.

mod claude;
mod copilot;
mod cursor;
mod front_matter;
mod qwen;
mod selector;

use std::borrow::Cow;
use std::path::PathBuf;

use crate::base::Environment;
use crate::base::globs::{Glob, Invalid};
use crate::config::RuleFormat;
use front_matter::FrontMatter;
pub(crate) use selector::Selector;

/// In a package, this counts as its `CLAUDE.md`. At a root it is for Claude Code alone.
pub(super) const FILE_IN_TOOL_FOLDER: &str = ".claude/CLAUDE.md";
pub(super) const SEPARATOR: char = '\t';

pub(crate) struct Format {
    /// Where its files are, at any depth, from the directory that their globs start at.
    pub folder: &'static str,
    /// How their names end.
    pub ending: &'static str,
    /// The key of their globs.
    key: &'static str,
    /// The other keys that decide when a file is loaded.
    other_keys: &'static [&'static str],
    /// Any directory can have the folder, and not only the top of a repository.
    pub nests: bool,
    /// Where the user's own files are, which are for every project.
    pub users_folder: fn(&Environment) -> Option<PathBuf>,
    reach: fn(&FrontMatter) -> Reach<'static>,
    /// A glob as it is written, without a `!`.
    glob: fn(&str) -> Result<Glob, Invalid>,
    matching: Matching,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Matching {
    /// A glob is for the whole path, letter for letter.
    Exact,
    /// A glob that matches a directory takes in all that is below it, and case is ignored.
    AsInGitignore,
}

/// When a file's own tool loads it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reach<'t> {
    Always,
    /// When a person or the model asks for it.
    Manual,
    /// For the paths that these globs match, which `SEPARATOR` parts.
    Paths(Cow<'t, str>),
}

impl Reach<'_> {
    fn of_globs(globs: &[String]) -> Reach<'static> {
        let globs: Vec<_> = globs.iter().map(|glob| glob.replace([SEPARATOR, '\n'], " ")).collect();
        Reach::Paths(globs.join(&SEPARATOR.to_string()).into())
    }

    pub fn globs(&self) -> impl Iterator<Item = &str> {
        if let Self::Paths(globs) = self { globs } else { "" }.split_terminator(SEPARATOR)
    }

    pub fn into_owned(self) -> Reach<'static> {
        match self {
            Self::Always => Reach::Always,
            Self::Manual => Reach::Manual,
            Self::Paths(globs) => Reach::Paths(globs.into_owned().into()),
        }
    }
}

impl Format {
    pub fn of(format: RuleFormat) -> &'static Self {
        match format {
            RuleFormat::Claude => &claude::FORMAT,
            RuleFormat::Cursor => &cursor::FORMAT,
            RuleFormat::Copilot => &copilot::FORMAT,
            RuleFormat::Qwen => &qwen::FORMAT,
        }
    }

    /// Whether more of a file that starts with `head` may still be front matter.
    pub fn needs_more(head: &str) -> bool {
        let (start, front) = (head.trim_start(), FrontMatter::of(head));
        front.body.is_empty()
            || "---".starts_with(start)
            || (start.starts_with("---") && front.body.len() == head.len())
    }

    /// The reach of a file whose text starts with `head`.
    pub fn reach(&self, head: &str) -> Reach<'static> {
        (self.reach)(&FrontMatter::of(head))
    }

    /// Each key of a file's front matter that its tool ignores, with the missing key that was likely meant.
    #[cfg(feature = "cli")]
    pub fn misspelt_keys<'t>(&self, head: &'t str) -> Vec<(&'t str, &'static str)> {
        let front = FrontMatter::of(head);
        let plain = |key: &str| key.to_ascii_lowercase().replace(['-', '_'], "");
        let is_near = |one: &str, other: &str| strsim::damerau_levenshtein(&plain(one), &plain(other)) <= 1;
        let is_for_globs = |key: &str| RuleFormat::ALL.iter().any(|&any| is_near(key, Self::of(any).key));
        let meant = |key: &str| {
            let mut missing = self.other_keys.iter().copied().chain([self.key]).filter(|own| !front.has(own));
            missing.find(|own| is_near(key, own) || (*own == self.key && is_for_globs(key)))
        };
        let with_values = front.keys().filter(|key| !front.list(key).items.is_empty());
        with_values.filter_map(|key| Some((key, meant(key)?))).collect()
    }
}

/// The globs of path instructions, and their text without the front matter. Any other text has none, and is left whole.
pub(super) fn globs_and_body(text: &str) -> (Vec<String>, &str) {
    let front = FrontMatter::of(text);
    let mut keys = RuleFormat::ALL.into_iter().map(|format| Format::of(format).key);
    keys.find(|key| front.has(key)).map_or((Vec::new(), text), |key| (front.list(key).items, front.body))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a file with this value of its key is for `pkg/a/src/i.ts`. `None` if it is always on.
    fn applies(format: RuleFormat, value: &str) -> Option<bool> {
        let format = Format::of(format);
        match format.reach(&format!("---\n{}:{value}\n---\nRule", format.key)) {
            Reach::Always => None,
            Reach::Manual => Some(false),
            reach => Selector::new(format, reach.globs()).matches("pkg/a/src/i.ts", &Default::default()),
        }
    }

    #[test]
    fn each_format_matches_as_its_own_tool_does() {
        let (yes, no, always) = (Some(true), Some(false), None);
        for (value, expected) in [
            (" **/*.ts", [yes, yes, yes, yes]),
            (r#" "**/*.{py,ts}""#, [yes, yes, yes, yes]),
            (r#" "**/*.{py, ts}""#, [yes, no, no, no]),
            (r#" "**/*.{ts ,{py,js}}""#, [yes, no, no, no]),
            (r#" "**/*.{py,{ts,js}}""#, [yes, yes, yes, yes]),
            (r#" "**/*.{ts}""#, [yes, yes, yes, no]),
            ("\n  - \"b/**\"\n  - \"pkg/**\"", [yes, yes, yes, yes]),
            (" *.py,*.ts", [yes, no, yes, no]),
            (" b/**, pkg/**", [yes, yes, yes, no]),
            (" pkg/a", [yes, no, no, no]),
            (" pkg/a/", [yes, no, no, no]),
            (" /pkg/a/**", [yes, yes, no, no]),
            (" **/*.TS", [yes, no, no, no]),
            (" ./pkg/a/**", [no, yes, yes, yes]),
            (" src/*.ts", [no, no, no, no]),
            (" pkg/a/src/**.ts", [yes, yes, yes, yes]),
            (" pkg/**.ts", [no, no, no, no]),
            (" [**/*.py, **/*.ts]", [no, yes, no, no]),
            ("\n  - **/*.ts", [always, yes, always, yes]),
            (r#" ["pkg/**/*.ts", "!**/i.ts"]"#, [no, no, no, no]),
            (r#" ["pkg/**/*.ts", "!pkg/a/**"]"#, [yes, no, no, no]),
            (r#" "**""#, [always, yes, yes, yes]),
            ("", [always, no, always, always]),
        ] {
            assert_eq!(RuleFormat::ALL.map(|format| applies(format, value)), expected, "{value}");
        }
    }

    #[test]
    fn other_keys_have_their_say() {
        assert_eq!(applies(RuleFormat::Cursor, " pkg/**\nalwaysApply: true"), None);
        assert_eq!(applies(RuleFormat::Copilot, " pkg/**\nexcludeAgent: \"coding-agent\""), Some(false));
        assert_eq!(applies(RuleFormat::Copilot, " pkg/**\nexcludeAgent: code-review"), Some(true));
    }
}
