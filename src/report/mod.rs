//! An answer, for a person to read. Colour is written always, and stripped where it is not wanted.

mod findings;
mod overview;

pub(crate) use findings::findings;
pub(crate) use overview::overview;

/// Whether a character can drive a terminal, or reorder what it shows.
pub(crate) fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, and harmless to a terminal.
fn printable(text: &str) -> String {
    text.replace('\n', "⏎").replace('\t', " ").replace(is_unprintable, "\u{fffd}")
}
