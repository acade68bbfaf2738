//! agent-shell-parser's `effective_cwd`, beside a bare tree-sitter parse.

#[path = "../support/mod.rs"]
mod support;

use agent_shell_parser::{parse::parse_with_substitutions, path::effective_cwd};

fn main() {
    let commands = support::commands();
    support::compare_with_parse("agent-shell-parser", &commands, |index| {
        parse_with_substitutions(&commands[index]).map(|pipeline| effective_cwd(&pipeline, "/home/user/repo"))
    });
}
