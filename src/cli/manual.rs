//! The commands that print documentation: `explain`, `completions` and `man`.

use anyhow::Result;
use clap::CommandFactory;

use super::options::rule;
use crate::api::{Level, Rule};
use crate::rules::{Definition, RULES};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say what a rule finds, and why
    Explain {
        /// The rule's name [default: all of them]
        #[arg(value_parser = rule())]
        rule: Option<Rule>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

const INTRODUCTION: &str = "\
# Rules

A rule is one of whither's checks on a command. Its level is `off`, `warn` or `error`. Set the level
under `[rules]` in `whither.toml`, or with `--rule NAME=LEVEL`. `whither lint` exits 1 on any finding.

A finding may come with a fix. A safe fix changes nothing about what the command prints, returns or does.
`whither lint --fix` applies only safe fixes. Any other fix is shown as a suggestion.

whither suggests a command only if that corrects every mistake in it, and cannot remove, overwrite or
discard anything. So for `rm -rf web/dist` in `web`, it says what is wrong and suggests nothing. It
judges that risk by its tables of programs, by the scripts and recipes that the command runs, and by
words such as `destroy` or `--fix`. A suggestion that rests on a guess may only read, test, compile or
make new files.

`whither explain` prints this page, and `whither explain RULE` one section of it.
";

pub(super) fn run(command: Command) -> Result<u8> {
    let mut text = Vec::new();
    match command {
        Command::Explain { rule: Some(rule) } => text = section(rule.definition()).into(),
        Command::Explain { rule: None } => {
            text =
                RULES.iter().fold(INTRODUCTION.to_owned(), |page, rule| page + "\n" + &section(rule)).into()
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut super::Cli::command(), "whither", &mut text)
        }
        Command::Man => man(&mut text)?,
    }
    super::print(&String::from_utf8(text)?)?;
    Ok(0)
}

fn section(rule: &Definition) -> String {
    let level = if rule.level == Level::Error { "error" } else { "warn" };
    format!("## {}\n\n{}\nDefault level: `{level}`.\n", rule.name, rule.page)
}

/// One page, with a section for each subcommand.
fn man(text: &mut Vec<u8>) -> Result<()> {
    let mut cli = super::Cli::command().disable_help_subcommand(true);
    cli.build();
    let page = clap_mangen::Man::new(cli.clone());
    page.render_title(text)?;
    page.render_name_section(text)?;
    page.render_synopsis_section(text)?;
    page.render_options_section(text)?;
    for command in cli.get_subcommands() {
        let (page, mut sections) = (clap_mangen::Man::new(command.clone()), Vec::new());
        page.render_description_section(&mut sections)?;
        page.render_synopsis_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        let heading = format!(".SH \"WHITHER {}\"", command.get_name().to_uppercase());
        let sections =
            String::from_utf8(sections)?.replace(".SH ", ".SS ").replace(".SS DESCRIPTION", &heading);
        text.extend(sections.bytes());
    }
    Ok(page.render_extra_section(text)?)
}
