//! An answer, for a person to read. Colour is written always, and stripped where it is not wanted.

mod findings;
mod overview;

pub(crate) use findings::findings;
pub(crate) use overview::overview;
