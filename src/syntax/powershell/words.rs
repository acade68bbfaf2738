//! The values of strings and bare words.

use super::tree::*;
use super::{Lowering, Parsed};

/// PowerShell takes these for quotes and dashes too, and the grammar does not.
const SINGLE_QUOTES: [char; 4] = ['‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 3] = ['“', '”', '„'];
const DASHES: [char; 3] = ['–', '—', '―'];

impl Lowering<'_> {
    pub(super) fn verbatim(&mut self, node: Parsed) -> Kind {
        let text = self.text(node);
        let value = match text.strip_prefix("@'") {
            Some(rest) => {
                let lines = rest.strip_suffix("\n'@").and_then(|lines| Some(lines.split_once('\n')?.1));
                lines
                    .filter(|lines| !lines.contains("\n'@"))
                    .map(|it| it.strip_suffix('\r').unwrap_or(it).into())
            }
            None if text.contains(SINGLE_QUOTES) => None,
            None => text.get(1..text.len().saturating_sub(1)).map(|inside| inside.replace("''", "'")),
        };
        value.map_or_else(|| self.misread(node), Kind::Text)
    }

    pub(super) fn expandable(&mut self, node: Parsed) -> Kind {
        self.expandable_parts(node).map_or_else(|| self.misread(node), joined)
    }

    fn expandable_parts(&mut self, node: Parsed) -> Option<Vec<Node>> {
        let text = self.text(node);
        let is_here = text.starts_with('@');
        let (opening, closing) = match is_here {
            true => (text.find('\n')? + 1, if text.ends_with("\r\n\"@") { 4 } else { 3 }),
            false => (1, 1),
        };
        let start = node.end_byte() - text.len();
        let (mut parts, mut done) = (Vec::new(), start + opening);
        for inner in node.named_children(&mut node.walk()) {
            let written = self.text(inner);
            if written.starts_with('$') {
                let before = self.source.get(done..inner.end_byte() - written.len())?;
                parts.extend([self.at(node, Kind::Text(unescaped(before, is_here)?)), self.node(inner)]);
                done = inner.end_byte();
            }
        }
        let rest = self.source.get(done..node.end_byte().checked_sub(closing)?)?;
        parts.push(self.at(node, Kind::Text(unescaped(rest, is_here)?)));
        Some(parts)
    }

    /// A word that the grammar gives as one token, though it may hold variables and quotes.
    pub(super) fn bare(&mut self, node: Parsed, text: &str) -> Node {
        let is_odd = |letter: char| {
            letter == '`' || SINGLE_QUOTES.contains(&letter) || DOUBLE_QUOTES.contains(&letter)
        };
        let kind = if text.contains(is_odd) || text.starts_with(DASHES) || text.starts_with(['<', '#']) {
            None
        } else if text.contains(['$', '"', '\'']) {
            self.bare_parts(node, text).map(joined)
        } else if text.contains(char::is_whitespace) || text.contains(['{', '(']) {
            None
        } else {
            Some(Kind::Bare(text.to_owned()))
        };
        let kind = kind.unwrap_or_else(|| self.misread(node));
        self.at(node, kind)
    }

    /// `None` if a quote is left open, so that the word goes on after the token.
    fn bare_parts(&mut self, node: Parsed, mut text: &str) -> Option<Vec<Node>> {
        let (mut parts, mut in_quotes) = (Vec::new(), false);
        while let Some(at) = text.find(|sign| matches!(sign, '$' | '"') || (sign == '\'' && !in_quotes)) {
            parts.push(self.at(node, Kind::Text(text[..at].to_owned())));
            let (sign, rest) = text[at..].split_at(1);
            let (kind, after) = match sign {
                "'" => rest.split_once('\'').map(|(quoted, after)| (Kind::Text(quoted.to_owned()), after))?,
                "\"" => {
                    in_quotes = !in_quotes;
                    (Kind::Text(String::new()), rest)
                }
                _ => {
                    let is_of_name = |letter: char| letter.is_alphanumeric() || "_:?".contains(letter);
                    let (name, after) = rest.split_at(rest.find(|it| !is_of_name(it)).unwrap_or(rest.len()));
                    (
                        if name.is_empty() { Kind::Other(Vec::new()) } else { Kind::Variable(name.into()) },
                        after,
                    )
                }
            };
            // Two quotes in a row may stand for one.
            if after.starts_with(sign) || text.contains('{') {
                return None;
            }
            parts.push(self.at(node, kind));
            text = after;
        }
        parts.push(self.at(node, Kind::Text(text.to_owned())));
        if in_quotes { None } else { Some(parts) }
    }
}

fn joined(parts: Vec<Node>) -> Kind {
    let text: Option<String> = parts.iter().map(Node::literal).collect();
    text.map_or(Kind::Joined(parts), Kind::Text)
}

/// The value of plain text in double quotes. `None` if it holds what the grammar should have found in it.
fn unescaped(text: &str, is_here: bool) -> Option<String> {
    let (mut value, mut letters) = (String::with_capacity(text.len()), text.chars());
    while let Some(letter) = letters.next() {
        let rest = letters.as_str();
        value.push(match letter {
            '`' => match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                // Control characters name no path, and versions differ on the last two.
                '0' | 'a' | 'b' | 'f' | 'v' | 'e' | 'u' => '\0',
                other => other,
            },
            '$' if rest.starts_with(|next: char| next.is_alphanumeric() || "_({?^$".contains(next)) => {
                return None;
            }
            '\n' if is_here && rest.starts_with("\"@") => return None,
            '"' if !is_here => letters.next().filter(|next| *next == '"')?,
            _ if !is_here && DOUBLE_QUOTES.contains(&letter) => return None,
            _ => letter,
        });
    }
    Some(value)
}
