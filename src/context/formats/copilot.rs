//! GitHub Copilot's `.github/instructions`, as its CLI reads them.

use super::front_matter::{FrontMatter, ListStyle};
use super::{Format, Matching, Reach};
use crate::base::globs;

pub(super) static FORMAT: Format = Format {
    folder: ".github/instructions",
    ending: ".instructions.md",
    key: "applyTo",
    other_keys: &["excludeAgent"],
    nests: false,
    users_folder: |_| None,
    reach,
    glob: |glob| glob.strip_prefix("./").map_or_else(|| globs::for_path_or_name(glob), globs::for_path),
    matching: Matching::Exact,
};

/// What `excludeAgent` has called the agent that writes code.
const CODING_AGENT: [&str; 2] = ["coding-agent", "cloud-agent"];

fn reach(front: &FrontMatter) -> Reach<'static> {
    if front.list("excludeAgent").items.iter().any(|agent| CODING_AGENT.contains(&agent.as_str())) {
        return Reach::Manual;
    }
    let globs = front.list(FORMAT.key);
    match globs.broken {
        Some(ListStyle::Dashes) => Reach::Always,
        Some(ListStyle::Brackets) => Reach::of_globs(&[]),
        None if globs.items.is_empty() => Reach::Always,
        None => Reach::of_globs(&globs.items),
    }
}
