//! Qwen Code's `.qwen/rules`.

use super::front_matter::{FrontMatter, ListStyle};
use super::{Format, Matching, Reach};
use crate::base::globs;

pub(super) static FORMAT: Format = Format {
    folder: ".qwen/rules",
    ending: ".md",
    key: "paths",
    other_keys: &[],
    nests: false,
    users_folder: |environment| Some(environment.dir_or_default("QWEN_HOME", ".qwen")?.join("rules")),
    reach,
    glob: |glob| globs::for_path(&with_lone_choices_as_text(glob.trim_start_matches("./"))),
    matching: Matching::Exact,
};

fn reach(front: &FrontMatter) -> Reach<'static> {
    // It does not split a string at its commas.
    let paths = front.unsplit_list(FORMAT.key);
    match paths.broken {
        Some(ListStyle::Brackets) => Reach::of_globs(&[]),
        _ if paths.items.is_empty() => Reach::Always,
        _ => Reach::of_globs(&paths.items),
    }
}

/// To its matcher, braces with no comma between them are plain characters.
fn with_lone_choices_as_text(glob: &str) -> String {
    let mut groups = glob.split('{');
    let start = groups.next().unwrap_or_default().to_owned();
    groups.fold(start, |glob, group| match group.split_once('}') {
        Some((choice, rest)) if !choice.contains(',') => format!("{glob}\\{{{choice}\\}}{rest}"),
        _ => format!("{glob}{{{group}"),
    })
}
