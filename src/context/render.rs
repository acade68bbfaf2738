//! Instruction files as the text that a model reads.

use super::{Named, Omission};
use crate::api::ContextFile;
use crate::base::escape::for_model::{self, WRAPPER};

/// What stands before a file's path. Histories outlive a release, and are searched for this.
pub(crate) const BEFORE_PATH: &str = "directory_instructions path=\"";

pub(super) const INTRODUCTION: &str = "These are the project's own instruction files for where you are working. \
    Each applies to its scope and everything below it. Where two conflict, the deeper scope wins.\n";

const MAX_GLOB_CHARS: usize = 1000;

/// How much of a file a wrapper holds.
#[derive(Clone, Copy)]
pub(super) enum Portion {
    Whole,
    First,
    Middle,
    Last,
}

/// Escaped text in its wrapper. That of path instructions gives their `globs`.
pub(super) fn block(file: &ContextFile, globs: &[String], text: &str, portion: Portion) -> String {
    let (path, scope) = (for_model::path(&file.path), for_model::path(&file.scope));
    let only_for = if globs.is_empty() { String::new() } else { format!(r#" only_for="{}""#, listed(globs)) };
    let part = match portion {
        Portion::Whole => "",
        Portion::First => r#" part="first""#,
        Portion::Middle => r#" part="middle""#,
        Portion::Last => r#" part="last""#,
    };
    let text = text.strip_suffix('\n').unwrap_or(text);
    format!("<{BEFORE_PATH}{path}\" scope=\"{scope}\"{only_for}{part}>\n{text}\n</{WRAPPER}>\n")
}

fn listed(globs: &[String]) -> String {
    let mut globs = globs.join(", ");
    if let Some((end, _)) = globs.char_indices().nth(MAX_GLOB_CHARS) {
        globs.replace_range(end.., "… and more, as its front matter lists");
    }
    for_model::path(&globs)
}

impl Omission {
    /// As JSON spells it.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// The reason in a few words.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::OtherRepository => "belongs to another repository",
            Self::Sample => "is under a directory of fixtures, templates or examples",
            Self::TooLarge => "is too long to include",
            Self::Unreadable => "could not be read",
            Self::Deferred => "did not fit this time",
            Self::OnlySearched => "was only searched",
            Self::Ignored => "is in a directory that git ignores",
            Self::NotFetched => "is a pointer to content that git has not fetched",
            Self::Encrypted => "is encrypted",
            Self::Page => "is among documentation",
            Self::LeftToHost => "is long, and is left for you to read whole with your file-reading tool",
        }
    }
}

pub(super) fn mention(named: &Named) -> String {
    let advice = match named.why {
        Omission::OtherRepository | Omission::Sample | Omission::Page => "It may not be meant for you",
        Omission::Ignored => "It may be a build's copy",
        Omission::NotFetched | Omission::Encrypted => "The user may be able to give it to you",
        _ => "The project expects it to be read before anything in its directory is changed",
    };
    format!("Not loaded: {} {}. {advice}.\n", for_model::path(&named.file.path), named.why.describe())
}

pub(super) fn mention_unfinished(path: &str) -> String {
    format!(
        "Still to come: {}. It did not fit here, and continues with your next call at the latest.\n",
        for_model::path(path)
    )
}

pub(super) fn mention_count(count: usize) -> String {
    format!("Not loaded: {count} more instruction files, in other directories that this call touches.\n")
}

pub(super) fn mention_twin(path: &str, globs: &[String], twin: &str) -> String {
    let (path, twin) = (for_model::path(path), for_model::path(twin));
    let only_for = if globs.is_empty() { String::new() } else { format!(" for {}", listed(globs)) };
    format!("The project also has {path}{only_for}: it says the same as {twin}.\n")
}

pub(super) fn mention_removed(path: &str) -> String {
    format!("Removed: {} no longer exists, so it no longer applies.\n", for_model::path(path))
}

/// One line for the files of a wide search, of which `more` go unnamed.
pub(super) fn mention_searched(paths: &[&str], more: usize) -> String {
    let paths: Vec<_> = paths.iter().map(|path| for_model::path(path)).collect();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    format!("Instructions that come when you work in their directories: {}{more}.\n", paths.join(", "))
}
