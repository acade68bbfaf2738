//! The text that tree-sitter is given: the script's keywords and operators, and `x` for the rest.
//!
//! The mask is ASCII, as the parser's scanner crashes on some code points. It has no pipes, whose
//! precedence the parser gets wrong and whose cost is quadratic: they stand as `&&` and are regrouped.
//! So does a function's head, after which the parser rejects a loop or a `case`.

use super::tree::*;
use crate::base::Span;

pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// The `!` and `time` before a token that starts a command.
    pub prefix: Option<Prefix>,
    /// What follows a token that ends a command.
    pub tail: Option<Tail>,
}

#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub start: usize,
    pub negated: bool,
}

pub(super) struct Tail {
    pub redirects: Vec<Redirect>,
    /// Where the command ends, its redirections included.
    pub end: usize,
    pub next: Separator,
}

pub(super) enum TokenKind {
    /// A command with no other command directly inside.
    Leaf(Kind),
    /// A reserved word or a parenthesis.
    Keyword(&'static str),
    For(ForHead),
    Case(Word),
    Patterns(Vec<Word>),
    ArmEnd(ArmEnd),
    Function(String),
}

/// The mask, and the offset of each token in it.
pub(super) fn mask(tokens: &[Token]) -> (String, Vec<usize>) {
    let mut text = String::with_capacity(tokens.len() * 5);
    let offsets = tokens.iter().map(|token| {
        let offset = text.len();
        text.push_str(match token.kind {
            TokenKind::Leaf(_) => "x",
            TokenKind::Keyword(keyword) => keyword,
            TokenKind::For(_) => "for x;",
            TokenKind::Case(_) => "case x in",
            TokenKind::Patterns(_) => "x)",
            TokenKind::ArmEnd(_) => ";;",
            TokenKind::Function(_) => "x &&",
        });
        text.push_str(match token.tail.as_ref().map(|tail| tail.next.kind) {
            None => " ",
            Some(Operator::Sequence | Operator::Background) => "; ",
            Some(Operator::And | Operator::Pipe) => " && ",
            Some(Operator::Or) => " || ",
        });
        offset
    });
    let offsets = offsets.collect();
    (text, offsets)
}
