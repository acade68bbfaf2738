//! Reads the source into tokens, following Bash's rules for quoting, comments and reserved words.

mod commands;
mod condition;
mod dollar;
mod old_bash;
mod redirects;
mod words;

use super::{Doubt, Reads, Script};
use crate::api::Shell;
use crate::base::{Span, limits, stack};

type Scan<T> = Result<T, Doubt>;

const INVALID: &str = "this is not valid Bash, or is syntax that is not modelled";
const ZSH_ONLY: &str = "zsh reads this in a way that is not modelled";

pub(super) struct Scanner<'a> {
    /// The text up to the end of what is being read, so that offsets are those of the whole.
    source: &'a str,
    at: usize,
    zsh: bool,
    pin: Option<Span>,
    depth: usize,
    tokens: usize,
    /// Heredocs whose bodies start after the next newline.
    heredocs: Vec<redirects::Pending>,
    /// Set inside `$(...)`: whether a heredoc from outside it is still waiting for its body.
    substitution: Option<bool>,
    open_ended: bool,
    reads: Reads,
    needs_new_bash: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str, shell: Shell, pin: Option<Span>) -> Self {
        Self {
            source,
            at: 0,
            zsh: shell == Shell::Zsh,
            pin,
            depth: 0,
            tokens: 0,
            heredocs: Vec::new(),
            substitution: None,
            open_ended: false,
            reads: Reads::default(),
            needs_new_bash: false,
        }
    }

    pub fn script(mut self) -> Scan<Script> {
        let body = self.block()?;
        Ok(Script {
            body,
            open_ended: self.open_ended,
            reads: self.reads,
            needs_new_bash: self.needs_new_bash,
        })
    }

    /// Reads `source` from `at` with a scanner of its own, within the same limits.
    fn aside<'b, T>(
        &mut self,
        source: &'b str,
        at: usize,
        pin: Option<Span>,
        read: impl FnOnce(&mut Scanner<'b>) -> Scan<T>,
    ) -> Scan<T> {
        let mut inner = Scanner {
            at,
            depth: self.depth,
            tokens: self.tokens,
            zsh: self.zsh,
            ..Scanner::new(source, Shell::Bash, pin)
        };
        let result = inner.nested(read);
        self.tokens = inner.tokens;
        self.reads.add(inner.reads);
        self.needs_new_bash |= inner.needs_new_bash;
        result
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Scan<T>) -> Scan<T> {
        self.descend()?;
        let result = stack::with_room(self.depth, || read(self));
        self.depth -= 1;
        result
    }

    fn descend(&mut self) -> Scan<()> {
        self.depth += 1;
        if self.depth > limits::DEPTH {
            self.doubt("the command is nested too deeply to analyze")
        } else {
            Ok(())
        }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Scan<()> {
        if self.eat(text) { Ok(()) } else { self.doubt(INVALID) }
    }

    /// Takes the text up to the first byte that `ends` accepts, which must be ASCII or start a character.
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(ends).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips blanks, line continuations and a comment, but no newline.
    fn skip_blanks(&mut self) {
        loop {
            self.take_until(|byte| byte != b' ' && byte != b'\t');
            if !self.eat("\\\n") {
                break;
            }
            self.open_ended |= self.peek().is_none();
        }
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    /// Skips blanks and newlines, and reads the heredoc bodies that follow those.
    fn skip_lines(&mut self) -> Scan<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Takes `word` if it comes next, whole.
    fn eat_word(&mut self, word: &str) -> bool {
        let whole =
            self.rest().strip_prefix(word).is_some_and(|rest| rest.bytes().next().is_none_or(ends_word));
        whole && self.eat(word)
    }

    fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        self.pin.unwrap_or(Span(start, end))
    }

    fn doubt<T>(&self, why: &'static str) -> Scan<T> {
        let line = self.source[..self.at].trim_end().rfind('\n').map_or(0, |newline| newline + 1);
        let end = self.at + self.rest().find('\n').unwrap_or(self.rest().len());
        Err(Doubt { span: self.span(line, end), why })
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `text` can name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}
