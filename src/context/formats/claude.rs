//! Claude Code's `.claude/rules`.

use super::front_matter::{FrontMatter, ListStyle};
use super::{Format, Matching, Reach};
use crate::base::globs;

pub(super) static FORMAT: Format = Format {
    folder: ".claude/rules",
    ending: ".md",
    key: "paths",
    other_keys: &[],
    nests: true,
    users_folder: |environment| {
        Some(environment.dir_or_default("CLAUDE_CONFIG_DIR", ".claude")?.join("rules"))
    },
    reach,
    glob: |glob| globs::as_in_gitignore(&with_choices_trimmed(glob.strip_suffix("/**").unwrap_or(glob))),
    matching: Matching::AsInGitignore,
};

fn reach(front: &FrontMatter) -> Reach<'static> {
    let paths = front.list(FORMAT.key);
    match paths.broken {
        // It then sees no front matter at all.
        Some(ListStyle::Dashes) => Reach::Always,
        // It then takes the brackets for a part of the globs.
        Some(ListStyle::Brackets) => Reach::of_globs(&[]),
        None if paths.items.iter().all(|glob| glob == "**") => Reach::Always,
        None => Reach::of_globs(&paths.items),
    }
}

/// Claude Code reads `*.{js, ts}` as `*.{js,ts}`. The other tools keep the space.
fn with_choices_trimmed(glob: &str) -> String {
    let (mut trimmed, mut depth) = (String::new(), 0);
    for piece in glob.split_inclusive(['{', ',', '}']) {
        let text = piece.trim_end_matches(['{', ',', '}']);
        trimmed += if depth > 0 { text.trim() } else { text };
        trimmed += &piece[text.len()..];
        depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
    }
    trimmed
}
