//! The words that a model reads beside instruction files, and those for its user.

use crate::api::{Diagnostic, Rule, Shell, ShellModel};
use crate::base::HostPath;
use crate::base::escape::{for_model, for_terminal};
use crate::base::text::size;
use crate::config::Config;
use crate::context::Share;
use crate::rules::{Finding, MAX_MESSAGE_CHARS, Moment};

/// What opens a finding, before its rule's name.
pub(super) const OPENING: &str = "whither[";
pub(super) const UNKNOWN_DIR: &str = "unknown-dir";
/// What opens each line on where the shell is. A `;` ends the directory.
pub(super) const WHEREABOUTS: &str = "whither: The shell is now in ";
pub(super) const MAX_FINDINGS: usize = 4;
/// The files that one line names to the person.
const MAX_NAMES: usize = 6;

/// What follows the instruction against needless cds in zsh.
pub(super) const ZSH: &str = " The shell is zsh, so quote a word that starts with `=`, or whose `*`, `?` or `[` is no \
    glob (`'--include=*.ts'`), and name no variable `status` or `path`.";
/// What ends the opening instruction. A model that knows this stops searching for the files itself.
pub(super) const HOW_FILES_COME: &str = " The user has installed whither, which adds the project's own instruction \
    files, in directory_instructions tags, as you touch their directories.";
const CORRECTED: &str = "(It was corrected for you this time.)\n";
pub(super) const BLOCKED: &str = "The command was not run. Correct it and run it again.\n";
pub(super) const FORBIDDEN: &str = "The call was not run, and will be refused again as it is.\n";
pub(super) const BEFORE_WRITE: &str = "This call was not run, because it writes under instructions that you had \
    not seen. They follow here. The call will run when you make it again, with any changes that they require.\n";

/// The instruction against needless cds.
pub(super) fn no_cd(dir: &HostPath, shell: Shell, model: Option<ShellModel>) -> String {
    let dir = for_model::path(dir.as_str());
    let prefixes = match shell {
        Shell::Powershell => "never start a command with a `Set-Location` or a `cd` to that directory".into(),
        _ => format!("never prefix a command with `cd {dir} &&` or `cd $(pwd) &&`"),
    };
    match model {
        None => format!("Shell commands already run in {dir}. While the shell is there, {prefixes}."),
        Some(ShellModel::Fresh) => format!(
            "Shell commands already run in {dir}, so {prefixes}. Each command gets a new shell: \
             a cd lasts only for the command that it is in."
        ),
        Some(ShellModel::Persistent) => format!(
            "Shell commands already run in {dir}. While the shell is there, {prefixes}. \
             The shell keeps its directory between commands, so once you have moved away, a cd back is fine."
        ),
    }
}

pub(super) fn whereabouts(dir: &str) -> String {
    format!("{WHEREABOUTS}{dir}; relative paths start there.\n")
}

pub(super) fn move_taken_back(dir: &str) -> String {
    format!("{WHEREABOUTS}{dir}; the cd in that command did not last.\n")
}

pub(super) fn removed_dir(gone: &str, left: &str) -> String {
    format!(
        "whither: The shell's directory, {gone}, no longer exists; cd by a full path to one that does, such as {left}.\n"
    )
}

/// What became of a command's safe fixes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fixes {
    Suggested,
    Applied,
}

/// These are read in place of the call's result.
pub(super) fn findings_of_refused_call(findings: &[&Finding]) -> String {
    findings.iter().map(|finding| finding_for_model(&finding.worded_for(Moment::BeforeRun))).collect()
}

/// These are read with the call's result.
pub(super) fn findings_of_call_that_ran(findings: &[&Finding], fixes: Fixes) -> String {
    let mut text = String::new();
    for finding in findings {
        text += &finding_for_model(&finding.worded_for(Moment::AfterRun));
        if fixes == Fixes::Applied && finding.fix.as_ref().is_some_and(|fix| fix.safe) {
            text += CORRECTED;
        }
    }
    text
}

/// Whether whither has a remark of this name that the model gets only once.
pub(super) fn is_name_of_remark(name: &str) -> bool {
    name == UNKNOWN_DIR || [Rule::RedundantCd, Rule::RedundantDirFlag].iter().any(|rule| rule.name() == name)
}

pub(super) fn finding_for_model(finding: &Diagnostic) -> String {
    format!("{OPENING}{}]: {}\n", finding.rule.name(), for_model::line(&short_message(finding)))
}

/// A log holds this line too, so it must not look like one that the model has had.
pub(super) fn finding_for_person(finding: &Diagnostic) -> String {
    format!("whither: {}", for_model::block(&short_message(finding)))
}

fn short_message(finding: &Diagnostic) -> String {
    let mut message: String = finding.message.chars().take(MAX_MESSAGE_CHARS).collect();
    if message.len() < finding.message.len() {
        message.push('…');
    }
    message
}

pub(super) fn ask_for_pwd(shell: Shell) -> String {
    let pwd = if shell == Shell::Powershell { "; pwd" } else { "&& pwd" };
    format!(
        "{OPENING}{UNKNOWN_DIR}]: The target of this cd is not known before it runs, so the instructions for \
         that directory could not be loaded. From now on, add `{pwd}` after such a cd.\n"
    )
}

/// For the person: each file's name, with how much was sent of it.
pub(super) fn loaded(files: &[(String, Share)]) -> String {
    let describe = |(name, Share { bytes, part, parts }): &(String, Share)| match parts {
        1 => format!("{name} ({})", size(*bytes)),
        _ => format!("{name} (part {part} of {parts}, {})", size(*bytes)),
    };
    let (named, rest) = files.split_at(files.len().min(MAX_NAMES));
    let mut parts: Vec<_> = named.iter().map(describe).collect();
    if !rest.is_empty() {
        parts.push(format!(
            "and {} more ({})",
            rest.len(),
            size(rest.iter().map(|(_, share)| share.bytes).sum())
        ));
    }
    format!("whither loaded {}", parts.join(", "))
}

/// For the person.
pub(super) fn guessed_encoding(path: &str) -> String {
    let path = for_terminal::line(path);
    format!("whither had to guess the encoding of {path}, so some letters may be wrong. Save it as UTF-8.")
}

/// For the person.
pub(super) fn what_is_amiss(config: &Config) -> Option<String> {
    let mut lines = Vec::from_iter(config.team.if_too_old());
    if !config.mistakes.is_empty() {
        lines.push(mistakes(config));
    }
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}

fn mistakes(config: &Config) -> String {
    let outcome = if config.instructions.excludes_all {
        "sends no instruction files until it can read what to exclude"
    } else {
        "goes on without a part of its configuration"
    };
    format!("whither {outcome}. {}", config.mistakes.join("; "))
}
