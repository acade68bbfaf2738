//! Cursor's `.cursor/rules`.

use super::front_matter::FrontMatter;
use super::{Format, Matching, Reach};
use crate::base::globs;

pub(super) static FORMAT: Format = Format {
    folder: ".cursor/rules",
    ending: ".mdc",
    key: "globs",
    other_keys: &["alwaysApply"],
    nests: true,
    users_folder: |_| None,
    reach,
    // So `*.ts` is for the top directory alone.
    glob: |glob| globs::for_path(glob.trim_start_matches("./").trim_start_matches('/')),
    matching: Matching::Exact,
};

fn reach(front: &FrontMatter) -> Reach<'static> {
    let globs = front.list(FORMAT.key).items;
    if front.list("alwaysApply").items.concat().eq_ignore_ascii_case("true") {
        Reach::Always
    } else if globs.is_empty() {
        Reach::Manual
    } else {
        Reach::of_globs(&globs)
    }
}
