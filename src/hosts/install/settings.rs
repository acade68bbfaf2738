//! Changes one top-level key of a JSON settings file, and keeps every other byte.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::{RawValue, Value};

pub(super) struct Settings<'a> {
    text: &'a str,
    /// Where each key's value stands in the text.
    values: BTreeMap<String, Range<usize>>,
}

impl<'a> Settings<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        if body.trim().is_empty() {
            return Self::parse("{}\n");
        }
        let values: BTreeMap<String, &RawValue> = match serde_json::from_str(body) {
            Ok(values) => values,
            Err(error) if error.is_data() => bail!("it does not hold a JSON object"),
            Err(error) if body.lines().any(|line| line.trim_start().starts_with("//")) => {
                bail!("it is not valid JSON, which has no comments: {error}")
            }
            Err(error) => bail!("it is not valid JSON: {error}"),
        };
        let place = |value: &RawValue| {
            let start = value.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + value.get().len()
        };
        Ok(Self { text, values: values.into_iter().map(|(key, value)| (key, place(value))).collect() })
    }

    pub fn get(&self, key: &str) -> Result<Value> {
        let text = self.values.get(key).map_or("null", |place| &self.text[place.clone()]);
        Ok(serde_json::from_str(text)?)
    }

    /// The text with `key` set to `value`.
    pub fn with(&self, key: &str, value: &Value) -> Result<String> {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let indent = self.indent();
        let margin = [newline, indent].concat();
        let mut pretty = Vec::new();
        let formatter = PrettyFormatter::with_indent(indent.as_bytes());
        value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter))?;
        let pretty = String::from_utf8(pretty)?.replace('\n', &margin);
        Ok(match (self.values.get(key), self.end_before(self.text.len())) {
            (Some(place), _) => self.splice(place.clone(), &pretty),
            (None, Some(end)) => self.splice(end..end, &format!(",{margin}\"{key}\": {pretty}")),
            (None, None) => self.splice(self.inside(), &format!("{margin}\"{key}\": {pretty}{newline}")),
        })
    }

    /// The text without `key`.
    pub fn without(&self, key: &str) -> String {
        let Some(place) = self.values.get(key) else {
            return self.text.to_owned();
        };
        let inside = self.inside();
        let gone = match (self.end_before(place.start), self.text[place.end..inside.end].find(',')) {
            (Some(previous), _) => previous..place.end,
            (None, Some(comma)) => inside.start..place.end + comma + 1,
            (None, None) => inside,
        };
        self.splice(gone, "")
    }

    fn splice(&self, range: Range<usize>, text: &str) -> String {
        [&self.text[..range.start], text, &self.text[range.end..]].concat()
    }

    /// The end of the last value before `offset`.
    fn end_before(&self, offset: usize) -> Option<usize> {
        self.values.values().map(|place| place.end).filter(|&end| end <= offset).max()
    }

    /// What stands between the outer braces.
    fn inside(&self) -> Range<usize> {
        self.text.find('{').map_or(0, |brace| brace + 1)..self.text.rfind('}').unwrap_or(0)
    }

    fn indent(&self) -> &str {
        let margins = self.text.lines().filter_map(|line| Some(line.split_once('"')?.0));
        margins.take(1).find(|margin| !margin.is_empty() && margin.trim().is_empty()).unwrap_or("  ")
    }
}
