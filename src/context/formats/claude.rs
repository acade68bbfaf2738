//! Claude Code's `.claude/rules`.

use super::front_matter::{FrontMatter, ListStyle};
use super::{Format, Matching, Reach};
use crate::base::globs;

pub(super) static FORMAT: Format = Format {
    folder: ".claude/rules",
    ending: ".md",
    key: "paths",
    nests: true,
    users_folder: |environment| {
        Some(environment.dir_or_default("CLAUDE_CONFIG_DIR", ".claude")?.join("rules"))
    },
    reach,
    glob: |glob| globs::as_in_gitignore(glob.strip_suffix("/**").unwrap_or(glob)),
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
