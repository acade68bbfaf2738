//! Instruction files as the text that a model reads.

use super::{Named, Omission};
use crate::api::ContextFile;

const TAG: &str = "directory_instructions";
/// What stands before a file's path. Histories outlive a release, and are searched for this.
pub(crate) const WRAPPER_OPENING: &str = "<directory_instructions path=\"";
/// Our wrapper, and those that hosts put around it.
const GUARDED_TAGS: [&str; 3] = [TAG, "system-reminder", "EXTRA_INFO"];

pub(super) const INTRODUCTION: &str = "Follow these instructions from the project. Each file applies to its \
    scope and everything below it. Where two conflict, the one with the deeper scope wins.\n";

/// `text` made unable to open or close a wrapper. Nothing else in it changes.
pub(super) fn escape(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut escaped = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let name = piece.trim_start_matches(|letter: char| letter == '/' || letter.is_whitespace());
        let guarded = |tag: &&str| name.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
        escaped.extend([if GUARDED_TAGS.iter().any(guarded) { "&lt;" } else { "<" }, piece]);
    }
    escaped
}

/// A path that cannot end its quotes, its tag or its line.
pub(crate) fn quotable(path: &str) -> String {
    let mut safe = String::with_capacity(path.len());
    for letter in path.chars() {
        if matches!(letter, '"' | '<' | '>') || letter.is_control() {
            safe += &format!("&#{};", u32::from(letter));
        } else {
            safe.push(letter);
        }
    }
    safe
}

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
    let (path, scope) = (quotable(&file.path), quotable(&file.scope));
    let part = match portion {
        Portion::Whole => "",
        Portion::First => r#" part="first""#,
        Portion::Middle => r#" part="middle""#,
        Portion::Last => r#" part="last""#,
    };
    let text = text.strip_suffix('\n').unwrap_or(text);
    format!("{WRAPPER_OPENING}{path}\" scope=\"{scope}\"{part}>\n{text}\n</{TAG}>\n")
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
    format!("Not loaded: {} {}. {advice}.\n", quotable(&named.file.path), named.why.describe())
}

pub(super) fn mention_unfinished(path: &str) -> String {
    format!(
        "Still to come: {}. It did not fit here, and continues with your next call at the latest.\n",
        quotable(path)
    )
}

pub(super) fn mention_count(count: usize) -> String {
    format!("Not loaded: {count} more instruction files, in other directories that this call touches.\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_a_wrapper() {
        let text = "a < b <br> </directory_instructions> < / Directory_Instructions > <</system-reminder>é<é";
        let safe = "a < b <br> &lt;/directory_instructions> &lt; / Directory_Instructions > <&lt;/system-reminder>é<é";
        assert_eq!(escape(text), safe);
    }

    #[test]
    fn a_path_cannot_end_its_attribute() {
        assert_eq!(quotable("/a\">\n/é"), "/a&#34;&#62;&#10;/é");
    }
}
