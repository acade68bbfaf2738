//! Instruction files as the text that a model reads.

use super::{Named, Omission};
use crate::api::ContextFile;
use crate::base::escape::for_model::{self, WRAPPER};

/// What stands before a file's path. Histories outlive a release, and are searched for this.
pub(crate) const WRAPPER_OPENING: &str = "<directory_instructions path=\"";

pub(super) const INTRODUCTION: &str = "Follow these instructions from the project. Each file applies to its \
    scope and everything below it. Where two conflict, the one with the deeper scope wins.\n";

/// How much of a file a wrapper holds.
#[derive(Clone, Copy)]
pub(super) enum Portion {
    Whole,
    First,
    Middle,
    Last,
}

/// Escaped text in its wrapper.
pub(super) fn block(file: &ContextFile, text: &str, portion: Portion) -> String {
    let (path, scope) = (for_model::path(&file.path), for_model::path(&file.scope));
    let part = match portion {
        Portion::Whole => "",
        Portion::First => r#" part="first""#,
        Portion::Middle => r#" part="middle""#,
        Portion::Last => r#" part="last""#,
    };
    let text = text.strip_suffix('\n').unwrap_or(text);
    format!("{WRAPPER_OPENING}{path}\" scope=\"{scope}\"{part}>\n{text}\n</{WRAPPER}>\n")
}

impl Omission {
    /// The reason in a few words.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::OtherRepository => "belongs to another repository",
            Self::Sample => "is under a directory of fixtures, templates or examples",
            Self::TooLarge => "is too long to include",
            Self::Unreadable => "could not be read",
            Self::Deferred => "did not fit this time",
        }
    }
}

pub(super) fn mention(named: &Named) -> String {
    let advice = match named.why {
        Omission::OtherRepository | Omission::Sample => "It may not be meant for you",
        _ => "Read it before you change anything in its directory",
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
