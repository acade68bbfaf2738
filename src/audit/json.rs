//! JSON read in place.
//!
//! A tree of values can take fifty times the room of its text, and hosts change a field's type between
//! releases. So a value stays text until it is asked for, and one of the wrong type is merely absent.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The text of one value. It is empty for one that is absent.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Json<'a>(pub &'a str);

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Json<'a> {
    /// The values of `keys`. `None` unless this is a well-formed object.
    pub fn object<const N: usize>(self, keys: [&str; N]) -> Option<[Self; N]> {
        let mut values = [Self::default(); N];
        let well_formed = self.0.starts_with('{')
            && self.each(|key, value| {
                if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                    values[index] = value;
                }
            });
        well_formed.then_some(values)
    }

    pub fn fields<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        self.object(keys).unwrap_or([Self::default(); N])
    }

    pub fn get(self, key: &str) -> Self {
        self.fields([key])[0]
    }

    /// Visits an object's members, or an array's items under empty keys. Says whether it is well formed.
    pub fn each(self, visit: impl FnMut(&str, Self)) -> bool {
        if !self.0.starts_with(['{', '[']) {
            return false;
        }
        let mut parser = serde_json::Deserializer::from_str(self.0);
        parser.deserialize_any(Children(visit)).is_ok() && parser.end().is_ok()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.0.starts_with('"').then(|| Some(serde_json::from_str::<Text>(self.0).ok()?.0))?
    }

    /// A string that needs no escapes, such as a record's type. Empty for anything else.
    pub fn tag(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }
}

struct Children<F>(F);

impl<'a, F: FnMut(&str, Json<'a>)> Visitor<'a> for Children<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry::<Text, &RawValue>()? {
            self.0(&key.0, Json(value.get()));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element::<&RawValue>()? {
            self.0("", Json(item.get()));
        }
        Ok(())
    }
}

/// What follows each `marker` in the strings of some JSON text, up to the next quote or line break.
pub(super) fn after_each<'a>(json: &'a str, marker: &'a str) -> impl Iterator<Item = String> + 'a {
    const LONGEST: usize = 1024;
    // `contains` is the faster search, and nearly always says no.
    let searched = if json.contains(marker) { json } else { "" };
    searched.split(marker).skip(1).filter_map(|rest| {
        let (bytes, mut end) = (rest.as_bytes(), 0);
        while end < LONGEST {
            match bytes[end.min(bytes.len())..] {
                [] | [b'"', ..] | [b'\\', b'"' | b'n' | b'r', ..] => break,
                [b'\\', ..] => end += 2,
                _ => end += 1,
            }
        }
        serde_json::from_str(&format!("\"{}\"", rest.get(..end)?)).ok()
    })
}
