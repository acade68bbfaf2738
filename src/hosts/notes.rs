//! The words that a model reads, beside instruction files.

use crate::context::quotable;
use crate::{Diagnostic, ShellModel};

/// What opens the name of a note.
pub(super) const OPENING: &str = "whither[";
pub(super) const UNKNOWN_DIR: &str = "unknown-dir";
pub(super) const MAX_FINDINGS: usize = 4;
const MAX_MESSAGE_CHARS: usize = 500;

pub(super) const BLOCKED: &str = "The command was not run. Correct it and run it again.\n";
pub(super) const BEFORE_WRITE: &str = "This call was not run, because it writes under instructions that you had \
    not seen. Read them, then make the call again, changed as they require.\n";

/// The instruction against needless cds.
pub(super) fn nocd(dir: &str, model: ShellModel) -> String {
    let dir = quotable(dir);
    let prefixes = format!("never prefix a command with `cd {dir} &&` or `cd $(pwd) &&`");
    match model {
        ShellModel::Fresh => format!(
            "Shell commands already run in {dir}, so {prefixes}. Each command gets a new shell: \
             a cd lasts only for the command that it is in."
        ),
        ShellModel::Persistent => format!(
            "Shell commands already run in {dir}. While the shell is there, {prefixes}. \
             The shell keeps its directory between commands, so once you have moved away, a cd back is fine."
        ),
    }
}

pub(super) fn finding(finding: &Diagnostic, fixed: bool) -> String {
    let mut message: String = finding.message.chars().take(MAX_MESSAGE_CHARS).collect();
    if message.len() < finding.message.len() {
        message.push('…');
    }
    let outcome = if fixed { "(It was corrected for you this time.)\n" } else { "" };
    format!("{OPENING}{}]: {message}\n{outcome}", finding.rule.name())
}

pub(super) fn ask_for_pwd() -> String {
    format!(
        "{OPENING}{UNKNOWN_DIR}]: The target of this cd is not known before it runs, so the instructions for \
         that directory could not be loaded. From now on, add `&& pwd` after such a cd.\n"
    )
}
