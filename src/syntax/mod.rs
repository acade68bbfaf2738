//! From text to a small tree of our own. Nothing outside this module sees tree-sitter.
//!
//! PowerShell has a tree of its own, in `powershell`. The rest is for Bash and zsh.
//!
//! tree-sitter-bash nests compound commands well, but misreads words, heredocs and redirections,
//! often with no error. So `scan` reads those from the source, `mask` hides them from the parser,
//! and `lower` regroups the parser's tree, checking that it accounts for every token.

mod lower;
mod mask;
pub(crate) mod powershell;
mod scan;
mod tree;
mod walk;

use crate::api::Shell;
use crate::base::{Span, limits};
pub(crate) use scan::is_name;
pub(crate) use tree::*;
pub(crate) use walk::{Place, walk, walk_command};

/// Why the text could not be parsed with certainty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Doubt {
    pub span: Span,
    pub why: &'static str,
}

/// A whole command, in the syntax of its shell.
pub(crate) enum Tree {
    Bash(Script),
    Powershell(powershell::Script),
}

impl Tree {
    pub fn parse(source: &str, shell: Shell) -> Result<Self, Doubt> {
        match shell {
            Shell::Powershell => powershell::parse(source, None).map(Self::Powershell),
            _ => parse(source, shell, None).map(Self::Bash),
        }
    }

    pub fn bash(&self) -> Option<&Script> {
        if let Self::Bash(script) = self { Some(script) } else { None }
    }

    pub fn powershell(&self) -> Option<&powershell::Script> {
        if let Self::Powershell(script) = self { Some(script) } else { None }
    }
}

/// Parses a script of Bash or zsh. With a `pin`, the text is not part of the command, and every span is the pin.
pub(crate) fn parse(source: &str, shell: Shell, pin: Option<Span>) -> Result<Script, Doubt> {
    let doubt = |why| Err(Doubt { span: pin.unwrap_or(Span(0, source.len())), why });
    match shell {
        Shell::Cmd => doubt("cmd's commands are not analyzed"),
        Shell::Powershell | Shell::Other => doubt("this shell's commands are not analyzed"),
        _ if source.len() > limits::COMMAND_BYTES => doubt("the command is too long to analyze"),
        Shell::Bash | Shell::Zsh => scan::Scanner::new(source, shell, pin).script(),
    }
}
