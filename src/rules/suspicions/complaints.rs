//! How programs and shells say that something is not there.

const NO_PATH: [&str; 17] = [
    "no such file",
    "no such directory",
    "does not exist",
    "doesn't exist",
    "not found",
    "did not match any",
    "not in the working tree",
    "cannot find",
    "can't find",
    "could not find",
    "couldn't find",
    "no files matching",
    "no test files found",
    "no matches found",
    "can't open file",
    "can't read",
    "enoent",
];

const NO_TASK: [&str; 14] = [
    "missing script",
    "find a script named",
    "script not found",
    "\" not found",
    "no rule to make target",
    "no makefile found",
    "does not contain recipe",
    "err_pnpm_no_",
    "could not read package.json",
    "find a package.json",
    "no justfile found",
    "could not find `cargo.toml`",
    "go.mod file not found",
    "does not contain main module",
];

/// What hosts put in place of no output.
const PLACEHOLDERS: [&str; 3] = ["", "(no output)", "(empty)"];
/// A complaint is short. A longer line is more likely the contents of a file.
const MAX_LINE_BYTES: usize = 2000;

/// Whether a line of `output` says that `path` is not there.
pub(crate) fn says_path_is_missing(output: &str, path: &str) -> bool {
    let path = path.trim_start_matches("./").trim_end_matches('/');
    // Windows prints a path with backslashes, however it was written.
    let names_it = |line: &str| has_word(line, path) || has_word(&line.replace('\\', "/"), path);
    !path.is_empty() && output.lines().any(|line| has_any(line, &NO_PATH) && names_it(line))
}

/// Whether `output` says that a script, a target or their manifest is not there.
pub(crate) fn says_task_is_missing(output: &str) -> bool {
    output.lines().any(|line| has_any(line, &NO_TASK))
}

/// Whether `output` has a complaint from `cd`, or from a program that users put in its place.
pub(super) fn says_cd_failed(output: &str) -> bool {
    let names_cd =
        |line: &str| ["cd", "Set-Location", "Push-Location"].iter().any(|name| has_word(line, name));
    let is_from_cd = |line: &str| line.starts_with("zoxide:") || (names_cd(line) && has_any(line, &NO_PATH));
    output.lines().any(is_from_cd)
}

/// Whether `output` has zsh's complaint of a glob, or of a word that starts with `=`.
pub(super) fn says_zsh_refused(output: &str) -> bool {
    output.lines().any(|line| has_any(line, &[": no matches found: ", ": bad pattern: ", "= not found"]))
}

pub(super) fn is_blank(output: &str) -> bool {
    PLACEHOLDERS.contains(&output.trim())
}

fn has_any(line: &str, phrases: &[&str]) -> bool {
    line.len() <= MAX_LINE_BYTES && {
        let line = line.to_ascii_lowercase();
        phrases.iter().any(|phrase| line.contains(phrase))
    }
}

/// Whether `word` stands in `line`, and not as a part of a longer name.
fn has_word(line: &str, word: &str) -> bool {
    let is_of_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    line.match_indices(word).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + word.len()..]);
        !before.ends_with(is_of_name) && !after.trim_start_matches('.').starts_with(is_of_name)
    })
}
