//! The front matter of a rule file, between two lines of `---`.
//!
//! People write globs there without quotes, which is not YAML. So each key is read by itself, and a
//! value on one line that YAML rejects is taken as it stands.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::globs;

#[derive(Deserialize)]
#[serde(untagged)]
enum Items {
    Joined(String),
    Listed(Vec<String>),
}

/// The globs under `key`: a list, or one string with commas. Empty where there are none.
pub(crate) fn globs_under(key: &str, text: &str) -> Vec<String> {
    let Some(field) = field(key, text) else { return Vec::new() };
    let values = match serde_saphyr::from_str::<BTreeMap<String, Items>>(&field) {
        Ok(mut fields) => match fields.remove(key) {
            Some(Items::Joined(value)) => vec![value],
            Some(Items::Listed(values)) => values,
            None => Vec::new(),
        },
        Err(_) => field[key.len() + 1..].lines().take(1).map(str::to_owned).collect(),
    };
    let items = values.iter().flat_map(|value| globs::split_outside(value, ['{', '}'], &[',']));
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// The line that starts with `key`, and those that continue it.
fn field(key: &str, text: &str) -> Option<String> {
    let lines = text.trim_start().strip_prefix("---")?.lines().skip(1);
    let is_key = |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
    let mut lines = lines.take_while(|line| line.trim_end() != "---").skip_while(|line| !is_key(line));
    let first = lines.next()?;
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']', '#']));
    Some(std::iter::once(first).chain(more).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn globs_are_read_however_they_are_written() {
        let cases: [(&str, &[&str]); 8] = [
            ("\n  - \"*.ts\"\n  - 'a, b'", &["*.ts", "a", "b"]),
            ("\n- b\n- a/** # all", &["b", "a/**"]),
            (" b/**, a/*.{js,ts}", &["b/**", "a/*.{js,ts}"]),
            (" **/*.py, *.ts", &["**/*.py", "*.ts"]),
            (" [\n  \"b\",\n  \"a/[ef].ts\"\n]", &["b", "a/[ef].ts"]),
            (r#" "app/\\[id\\]/**""#, &[r"app/\[id\]/**"]),
            (" []", &[]),
            ("", &[]),
        ];
        for (value, expected) in cases {
            let text = format!("---\ntitle: a: b\npaths:{value}\nname: x\n---\npaths: no");
            assert_eq!(super::globs_under("paths", &text), expected, "{value}");
        }
        assert!(super::globs_under("paths", "paths: a").is_empty());
    }
}
