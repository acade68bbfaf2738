//! The front matter of path instructions, between two lines of `---`.
//!
//! People write globs there without quotes, which is not YAML. So it is read line by line, one key at a time.

pub(super) struct FrontMatter<'t> {
    fields: &'t str,
    /// The text after it.
    pub body: &'t str,
}

/// The globs under one key.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct List {
    pub items: Vec<String>,
    /// How the list is written, if an item in it starts with a star and has no quotes. YAML rejects that.
    pub broken: Option<ListStyle>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ListStyle {
    Dashes,
    Brackets,
}

impl<'t> FrontMatter<'t> {
    /// A text with none is all body.
    pub fn of(text: &'t str) -> Self {
        let is_fence = |line: &str| line.trim_end() == "---";
        let split = || {
            let (_, rest) = text.trim_start().split_once('\n').filter(|(first, _)| is_fence(first))?;
            let mut lines = rest.split_inclusive('\n');
            let end = lines.by_ref().take_while(|line| !is_fence(line)).map(str::len).sum();
            let fence = rest[end..].split_inclusive('\n').next()?;
            Some(Self { fields: &rest[..end], body: &rest[end + fence.len()..] })
        };
        split().unwrap_or(Self { fields: "", body: text })
    }

    pub fn has(&self, key: &str) -> bool {
        self.lines_of(key).is_some()
    }

    #[cfg(feature = "cli")]
    pub fn keys(&self) -> impl Iterator<Item = &'t str> {
        self.fields.lines().filter_map(|line| Some(key_and_value(line)?.0))
    }

    /// The values under `key`: a list, or one string with commas.
    pub fn list(&self, key: &str) -> List {
        self.list_split_by(key, split_at_commas)
    }

    /// The values under `key`: a list, or one string.
    pub fn unsplit_list(&self, key: &str) -> List {
        self.list_split_by(key, |text| Vec::from_iter(Some(text).filter(|text| !text.is_empty())))
    }

    fn list_split_by(&self, key: &str, split: fn(&str) -> Vec<&str>) -> List {
        let lines = self.lines_of(key).unwrap_or_default();
        let joined = lines.join(" ");
        let (values, style): (Vec<_>, _) = match joined.strip_prefix('[').and_then(|it| it.strip_suffix(']'))
        {
            Some(inside) => (split_at_commas(inside), Some(ListStyle::Brackets)),
            None if joined.starts_with("- ") => (
                lines.iter().map(|line| line.trim_start_matches("- ").trim()).collect(),
                Some(ListStyle::Dashes),
            ),
            None => (split(&joined), None),
        };
        let mut list = List::default();
        for value in values {
            if value.starts_with('*') {
                list.broken = style;
            }
            let value = unquoted(value);
            list.items.extend(split(&value).into_iter().map(String::from));
        }
        list
    }

    /// What follows `key:`, and the lines that continue it, without comments and blank lines.
    fn lines_of(&self, key: &str) -> Option<Vec<&'t str>> {
        let mut lines = self.fields.lines();
        let (_, first) = lines.by_ref().filter_map(key_and_value).find(|(own, _)| *own == key)?;
        let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']', '#']));
        let says_something = |line: &&str| !["", "|", "|-", ">", ">-", "null", "~"].contains(line);
        Some(std::iter::once(first).chain(more).map(without_comment).filter(says_something).collect())
    }
}

/// The key may be in quotes. One that is indented belongs to another.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#']))?;
    Some((key.trim_end().trim_matches(['"', '\'']), value))
}

fn without_comment(line: &str) -> &str {
    let is_comment = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
    let start = outside_quotes(line).filter(|(_, letter)| *letter == '#').map(|(at, _)| at).find(is_comment);
    line[..start.unwrap_or(line.len())].trim()
}

/// The pieces between the commas that stand outside quotes and braces.
fn split_at_commas(text: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in outside_quotes(text).chain([(text.len(), ',')]) {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if letter == ',' && (depth <= 0 || at == text.len()) {
            pieces.push(text[start..at].trim());
            start = at + 1;
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut open = None;
    text.char_indices().filter(move |&(_, letter)| {
        match open {
            None if matches!(letter, '"' | '\'') => open = Some(letter),
            Some(quote) if quote == letter => open = None,
            _ => {}
        }
        open.is_none()
    })
}

/// Text pasted from a word processor has curly quotes.
fn unquoted(value: &str) -> String {
    // YAML's escapes in double quotes include JSON's.
    serde_json::from_str(value)
        .unwrap_or_else(|_| value.trim_matches(['"', '\'', '“', '”', '‘', '’']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_are_read_however_they_are_written() {
        let cases: [(&str, &[&str], Option<ListStyle>); 12] = [
            ("\n  - \"*.ts\"\n  - 'a, b'", &["*.ts", "a", "b"], None),
            ("\n- b\n# none\n- a/** # all", &["b", "a/**"], None),
            ("\n  - **/*.ts", &["**/*.ts"], Some(ListStyle::Dashes)),
            (" b/**, a/*.{js,ts}", &["b/**", "a/*.{js,ts}"], None),
            (" **/*.py, *.ts", &["**/*.py", "*.ts"], None),
            (r#" "a/#b", "c""#, &["a/#b", "c"], None),
            (" [\n  \"b\",\n  \"a/[ef].ts\",\n]", &["b", "a/[ef].ts"], None),
            (" [**/*.py, b]", &["**/*.py", "b"], Some(ListStyle::Brackets)),
            (r#" "app/\\[id\\]/**""#, &[r"app/\[id\]/**"], None),
            (" >-\n  a/**,\n  b/**", &["a/**", "b/**"], None),
            (" []", &[], None),
            ("", &[], None),
        ];
        for (value, items, broken) in cases {
            let text = format!("---\ntitle: a: b\npaths:{value}\nname: x\n---\npaths: no");
            let front = FrontMatter::of(&text);
            let expected = List { items: items.iter().map(ToString::to_string).collect(), broken };
            assert_eq!((front.list("paths"), front.body), (expected, "paths: no"), "{value}");
        }
    }

    #[test]
    fn a_key_may_be_quoted() {
        for key in ["paths ", "\"paths\"", "'paths' "] {
            assert_eq!(FrontMatter::of(&format!("---\n{key}: a/**\n---\n")).list("paths").items, ["a/**"]);
        }
    }

    #[test]
    fn a_text_without_both_fences_is_all_body() {
        for text in ["paths: a", "---\npaths: a\n", "Title\n---\npaths: a\n---\n"] {
            let front = FrontMatter::of(text);
            assert_eq!((front.has("paths"), front.body), (false, text));
        }
    }
}
