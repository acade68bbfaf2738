//! The tables, and look-up in them. docs/contributing/extending.md gives their format.

use super::vocabulary::{Meaning, Role, Traits};

/// Each name's entry: the first of its names on a line, and then its indented lines. `build.rs` writes it.
static ENTRIES: phf::Map<&str, &str> = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// What the tables say of a program or a subcommand.
#[derive(Debug, Clone, Copy)]
pub(super) struct Program {
    /// The first of its names, under which its subcommands are listed.
    name: &'static str,
    pub traits: Traits,
    /// The role of the first operand, and that of each one after it.
    pub operands: [Role; 2],
    /// The role of the last operand of two or more.
    pub last: Option<Role>,
    /// The role of the operands after `--`.
    pub after: Option<Role>,
    /// Lines of `meaning: -f --flag`.
    flags: &'static str,
}

impl Program {
    /// The entry of a program that the tables do not know.
    pub fn unknown() -> Self {
        let traits = Traits::default();
        Self { name: "", traits, operands: [Role::Path; 2], last: None, after: None, flags: "" }
    }

    pub fn is_unknown(&self) -> bool {
        self.name.is_empty()
    }

    /// `test` for `npm/test`, under any of its names.
    pub fn own_name(&self) -> &'static str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn of(program: &str) -> Option<Self> {
        ENTRIES.get(program).copied().map(Self::parse)
    }

    pub fn subcommand(&self, word: &str) -> Option<Self> {
        Self::of(&[self.name, "/", word].concat())
    }

    pub fn flag(&self, name: &str) -> Option<Meaning> {
        let mut lines = self.flags.lines().filter_map(key_and_words);
        let (key, _) = lines.find(|(_, flags)| flags.split_ascii_whitespace().any(|flag| flag == name))?;
        Meaning::named(key)
    }

    /// Whether some flag makes it create a file.
    pub fn may_write(&self) -> bool {
        let mut meanings = self.flags.lines().filter_map(key_and_words).flat_map(|(key, _)| key.split(' '));
        meanings
            .any(|word| matches!(word, "write" | "write-dir" | "target" | "unlisted" | "in-place" | "backup"))
    }

    fn parse(text: &'static str) -> Self {
        let (name, flags) = text.split_once('\n').unwrap_or((text, ""));
        let mut entry = Self { name, operands: [Role::Text; 2], flags, ..Self::unknown() };
        while let Some((key @ ("is" | "operands" | "last" | "after"), rest)) = key_and_words(entry.flags) {
            let (words, flags) = rest.split_once('\n').unwrap_or((rest, ""));
            let mut words = words.split_ascii_whitespace();
            let mut role = || words.next().and_then(Role::named);
            match key {
                "operands" => {
                    let first = role().unwrap_or(Role::Text);
                    entry.operands = [first, role().unwrap_or(first)];
                }
                "last" => entry.last = role(),
                "after" => entry.after = role(),
                _ => entry.traits.extend(words.filter_map(Traits::named)),
            }
            entry.flags = flags;
        }
        entry
    }
}

fn key_and_words(line: &str) -> Option<(&str, &str)> {
    line.trim_ascii_start().split_once(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_under_a_known_parent() {
        for name in ENTRIES.keys() {
            if let Some((parent, _)) = name.rsplit_once('/') {
                let parent_entry = Program::of(parent).unwrap_or_else(|| panic!("{name} has no parent"));
                assert_eq!(parent_entry.name, parent, "{name} must be under its parent's first name");
                assert!(matches!(parent_entry.operands[0], Role::Subcommand | Role::Task), "{name}");
            }
        }
    }

    #[test]
    fn every_word_is_in_the_vocabulary() {
        for line in ENTRIES.values().flat_map(|entry| entry.lines().skip(1)) {
            let (key, words) = key_and_words(line).unwrap_or_else(|| panic!("no key: {line}"));
            let known = |word: &str| match key {
                "is" => Traits::named(word).is_some(),
                "operands" | "last" | "after" => Role::named(word).is_some(),
                _ => Meaning::named(key).is_some() && word.starts_with('-'),
            };
            assert!(words.split_whitespace().all(known), "{line}");
            assert!(key != "operands" || words.split_whitespace().count() <= 2, "{line}");
        }
    }

    #[test]
    fn flags_come_last_and_have_one_meaning() {
        for entry in ENTRIES.values().copied().map(Program::parse) {
            for (key, flags) in entry.flags.lines().filter_map(key_and_words) {
                for flag in flags.split_whitespace() {
                    assert!(flag.starts_with('-'), "{}: `{key}` must come before the flags", entry.name);
                    assert_eq!(entry.flag(flag), Meaning::named(key), "{} {flag}", entry.name);
                }
            }
        }
    }
}
