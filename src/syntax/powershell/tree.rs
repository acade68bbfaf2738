//! The tree of a PowerShell script. A statement has a value there, so one kind of node serves for both.

use std::rc::Rc;

use crate::base::Span;

#[derive(Debug)]
pub(crate) struct Script {
    pub body: Vec<Node>,
    /// Every command, whether or not it would run.
    pub sites: Vec<Site>,
    /// Where the grammar first failed or misread the text. `body` then holds only what it did parse.
    pub error: Option<Span>,
    /// It reads `$?` or `$LASTEXITCODE`.
    pub reads_status: bool,
}

/// Where a command stands.
#[derive(Debug, Default)]
pub(crate) struct Site {
    pub span: Span,
    pub program: Option<String>,
    /// It is in a function or a stored script block, which may be called from anywhere.
    pub in_function: bool,
    /// The statement, if that is one pipeline which starts with this command.
    pub statement: Option<Span>,
    /// What to take out in order to leave the command out, if it would succeed.
    pub removal: Option<Span>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Text(String),
    /// An argument with no quotes, in which a program's wildcards and `~` are live.
    Bare(String),
    Number(i64),
    /// Its name, with any scope or drive, as in `env:HOME`.
    Variable(String),
    /// The parts of a string that has variables or commands in it.
    Joined(Vec<Node>),
    List(Vec<Node>),
    /// A key is `None` if it is computed.
    Table(Vec<(Option<String>, Node)>),
    Code(Rc<Code>),
    /// `( )`.
    Parentheses(Box<Node>),
    /// `$( )`, or with `is_list`, `@( )`.
    Output {
        body: Vec<Node>,
        is_list: bool,
    },
    /// A type's name, in lower case and without `System.`.
    Type(String),
    Cast(String, Box<Node>),
    Not(Box<Node>),
    /// The operator is in lower case.
    Binary(Box<Node>, String, Box<Node>),
    /// A property, or with arguments a method. The name is in lower case, and `None` if it is computed.
    Member {
        of: Box<Node>,
        name: Option<String>,
        arguments: Option<Vec<Node>>,
    },
    Index(Box<Node>, Box<Node>),
    /// An expression whose value is not modelled, with its operands.
    Other(Vec<Node>),

    /// With the operator of `+=` and its kin.
    Assignment {
        target: Box<Node>,
        operator: Option<String>,
        value: Box<Node>,
    },
    Command(Command),
    Redirected(Box<Node>, Vec<Redirect>),
    Pipeline(Vec<Node>),
    /// Pipelines, each with the status after which it runs: `true` for `&&`.
    Chain(Box<Node>, Vec<(bool, Node)>),
    Background(Box<Node>),
    If {
        branches: Vec<(Node, Vec<Node>)>,
        otherwise: Vec<Node>,
    },
    Loop(Box<Loop>),
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Vec<Node>,
    },
    Try {
        body: Vec<Node>,
        catches: Vec<Catch>,
        finally: Vec<Node>,
    },
    Function(String, Rc<Code>),
    Leave(Leave, Option<Box<Node>>),
    /// Code that may do anything to the shell, such as a `trap` or a `class`.
    Unmodelled,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub name: Box<Node>,
    /// It is called with `.`, and so shares its caller's variables.
    pub is_dotted: bool,
    pub arguments: Vec<Argument>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(crate) enum Argument {
    /// `-Name`, or `-Name:value`. The name is without its dash.
    Parameter {
        name: String,
        span: Span,
        value: Option<Node>,
    },
    Value(Node),
    /// `@name`.
    Splat(Node),
}

#[derive(Debug)]
pub(crate) struct Redirect {
    pub takes_output: bool,
    pub takes_errors: bool,
    pub file: Node,
}

/// A script block, or the body of a function.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub parameters: Vec<Parameter>,
    /// It has attributes such as `[Parameter()]`, which change how arguments are bound.
    pub is_advanced: bool,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub type_name: Option<String>,
    pub default: Option<Node>,
}

/// `while`, `do` or `for`.
#[derive(Debug, Default)]
pub(crate) struct Loop {
    pub start: Option<Node>,
    /// It goes on while this is true.
    pub test: Option<Node>,
    pub step: Option<Node>,
    pub body: Vec<Node>,
    pub skips_first_test: bool,
}

#[derive(Debug)]
pub(crate) struct Catch {
    /// It takes only some types of error.
    pub is_typed: bool,
    pub body: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leave {
    Break,
    Continue,
    Return,
    Exit,
    Throw,
}

impl Node {
    /// The text of a word or a string that needs no expansion.
    pub fn literal(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) | Kind::Bare(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it gives a value by itself. Anything else gives what it writes to its output.
    pub fn is_expression(&self) -> bool {
        use Kind::*;
        !matches!(
            self.kind,
            Assignment { .. }
                | Command(_)
                | Redirected(..)
                | Pipeline(_)
                | Chain(..)
                | Background(_)
                | If { .. }
                | Loop(_)
                | ForEach { .. }
                | Try { .. }
                | Function(..)
                | Leave(..)
                | Unmodelled
        )
    }
}

impl Script {
    pub fn site(&self, command: Span) -> Option<&Site> {
        self.sites.iter().find(|site| site.span == command)
    }
}
