//! An answer, for a person to read. Colour is written always, and stripped where it is not wanted.

mod findings;
mod overview;

use crate::base::text::is_unprintable;
pub(crate) use findings::findings;
pub(crate) use overview::overview;

/// `text` on one line, and harmless to a terminal.
fn printable(text: &str) -> String {
    text.replace('\n', "⏎").replace('\t', " ").replace(is_unprintable, "\u{fffd}")
}
