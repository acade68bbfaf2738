//! The parts of a payload that can be large, read only as far as they are needed.

use std::collections::BTreeMap;

use serde::de::{Deserializer, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A tool's arguments.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Arguments<'a>(#[serde(borrow)] pub BTreeMap<String, &'a RawValue>);

impl<'a> Arguments<'a> {
    /// The fields of an object. Anything else has none.
    pub fn of(json: Option<&'a RawValue>) -> Self {
        json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
    }

    pub fn text(&self, field: &str) -> Option<String> {
        string(self.0.get(field)?.get())
    }

    /// Whether the field is there, and neither null nor false.
    pub fn has(&self, field: &str) -> bool {
        self.0.get(field).is_some_and(|value| !matches!(value.get(), "null" | "false"))
    }
}

/// Every string in a JSON text, keys included.
pub(super) fn strings(json: &str) -> impl Iterator<Item = String> {
    let mut rest = json;
    std::iter::from_fn(move || {
        rest = &rest[rest.find('"')?..];
        let mut escaped = false;
        let closes = |byte: u8| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        };
        let literal;
        (literal, rest) = rest.split_at(rest.bytes().skip(1).position(closes)? + 2);
        Some(string(literal).unwrap_or_default())
    })
}

/// A string literal's value. It is read as bytes, because JavaScript can cut a character in half.
fn string(literal: &str) -> Option<String> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    serde_json::Deserializer::from_str(literal).deserialize_bytes(Lossy).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_strings_with_escapes_and_half_characters() {
        let found: Vec<_> = super::strings(r#"{"a": ["x\\", 1, "\"\n", "cut \ud83d"]}"#).collect();
        assert_eq!(found[..3], ["a", "x\\", "\"\n"]);
        assert!(found[3].starts_with("cut \u{fffd}"));
    }
}
