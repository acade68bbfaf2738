//! From PowerShell to a small tree of our own. tree-sitter-powershell parses the command's real text.
//!
//! The grammar misreads some words with no error, such as ``a`;b``, and accepts some that PowerShell refuses.
//! Lowering notes those as errors too.

mod commands;
mod expressions;
mod statements;
mod tree;
mod words;

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::Doubt;
use crate::base::{Span, limits, stack};
pub(crate) use tree::*;

/// A node of the grammar's tree.
type Parsed<'t> = tree_sitter::Node<'t>;

/// The parser is handed this much at a time, so that what it reads again can be counted.
const CHUNK_BYTES: usize = 256;
const MAX_CHUNKS: usize = 8 * limits::COMMAND_BYTES / CHUNK_BYTES;
/// The parser reports its progress after every hundred operations.
const MAX_REPORTS: usize = limits::TOKENS / 5;
/// Recovery from an error can be quadratic, so a report counts for this many during it.
const RECOVERY_COST: usize = 20;

/// Parses a script. With a `pin`, the text is not part of the command, and every span is the pin.
pub(crate) fn parse(source: &str, pin: Option<Span>) -> Result<Script, Doubt> {
    let doubt = |why| Doubt { span: pin.unwrap_or(Span(0, source.len())), why };
    if source.len() > limits::COMMAND_BYTES {
        return Err(doubt("the command is too long to analyze"));
    }
    let too_complex = doubt("the command is too complex to follow");
    let tree = parse_within_limits(source).ok_or(too_complex)?;
    let script = Script { body: Vec::new(), sites: Vec::new(), error: None, reads_status: false };
    let mut lowering =
        Lowering { source, pin, script, depth: 0, nodes: 0, in_function: false, in_finally: false };
    let root = tree.root_node();
    let body = lowering.block(root);
    // PowerShell ends a line at a lone carriage return, and the grammar does not.
    let has_lone_return = source.split('\r').skip(1).any(|rest| !rest.starts_with('\n'));
    if root.has_error() || has_lone_return {
        lowering.misread(root);
    }
    if lowering.nodes > limits::TOKENS { Err(too_complex) } else { Ok(Script { body, ..lowering.script }) }
}

fn parse_within_limits(source: &str) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_powershell::LANGUAGE.into()).ok()?;
    let (chunks, mut reports) = (Cell::new(0), 0);
    let mut read = |offset: usize, _| {
        chunks.set(chunks.get() + 1);
        let rest = source.as_bytes().get(offset..).filter(|_| chunks.get() <= MAX_CHUNKS).unwrap_or_default();
        &rest[..rest.len().min(CHUNK_BYTES)]
    };
    let mut progress = |state: &ParseState| {
        reports += if state.has_error() { RECOVERY_COST } else { 1 };
        if reports > MAX_REPORTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut progress)),
    );
    tree.filter(|_| chunks.get() <= MAX_CHUNKS)
}

struct Lowering<'s> {
    source: &'s str,
    pin: Option<Span>,
    script: Script,
    depth: usize,
    nodes: usize,
    in_function: bool,
    in_finally: bool,
}

impl<'s> Lowering<'s> {
    fn text(&self, node: Parsed) -> &'s str {
        self.between(node.start_byte(), node.end_byte()).trim_ascii()
    }

    fn between(&self, start: usize, end: usize) -> &'s str {
        self.source.get(start..end).unwrap_or_default()
    }

    /// Without the blanks that the grammar counts into some nodes.
    fn span(&self, node: Parsed) -> Span {
        let start =
            node.end_byte() - self.between(node.start_byte(), node.end_byte()).trim_ascii_start().len();
        self.pin.unwrap_or(Span(start, start + self.text(node).len()))
    }

    fn at(&self, node: Parsed, kind: Kind) -> Node {
        Node { span: self.span(node), kind }
    }

    /// Notes that the grammar's tree cannot be trusted, and gives a value that is not known.
    fn misread(&mut self, node: Parsed) -> Kind {
        self.script.error = self.script.error.or(Some(self.span(node)));
        Kind::Other(Vec::new())
    }

    /// Lowers one level of nesting. Past a limit it gives up, and so will the whole parse.
    fn nested<T: Default>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        // One level of syntax is a statement, a command and an expression.
        self.nodes += if self.depth > 3 * limits::DEPTH { limits::TOKENS } else { 1 };
        if self.nodes > limits::TOKENS {
            return T::default();
        }
        self.depth += 1;
        let lowered = stack::with_room(self.depth, || lower(self));
        self.depth -= 1;
        lowered
    }

    /// Lowers a statement or an expression.
    fn node(&mut self, node: Parsed) -> Node {
        let node = unwrapped(node);
        let kind = self.nested(|this| Some(this.statement(node).unwrap_or_else(|| this.expression(node))));
        self.at(node, kind.unwrap_or(Kind::Unmodelled))
    }

    fn boxed(&mut self, node: Parsed) -> Box<Node> {
        Box::new(self.node(node))
    }
}

/// The grammar wraps each value in a node for every level of precedence.
fn unwrapped(mut node: Parsed) -> Parsed {
    while node.child_count() == 1
        && is_wrapper(node.kind())
        && let Some(only) = node.child(0)
    {
        node = only;
    }
    node
}

fn is_wrapper(kind: &str) -> bool {
    kind.ends_with("_expression")
        || matches!(
            kind,
            "pipeline"
                | "pipeline_chain"
                | "expression_with_unary_operator"
                | "string_literal"
                | "integer_literal"
                | "while_condition"
                | "for_initializer"
                | "for_condition"
                | "for_iterator"
                | "command_name_expr"
                | "member_name"
                | "switch_clause_condition"
        )
}

/// The children of a node, without comments.
fn children(node: Parsed) -> Vec<Parsed> {
    node.children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn child<'t>(node: Parsed<'t>, kind: &str) -> Option<Parsed<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The named children of the child of this kind.
fn inside<'t>(node: Parsed<'t>, kind: &str) -> Vec<Parsed<'t>> {
    child(node, kind).map(children).unwrap_or_default().into_iter().filter(Parsed::is_named).collect()
}
