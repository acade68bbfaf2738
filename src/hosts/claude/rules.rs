//! The `paths` that a file in `.claude/rules` limits itself to.

use glob::{MatchOptions, Pattern};

const MAX_PATTERNS: usize = 64;

/// Whether a rule applies to one of `paths`, which are relative to the directory that holds `.claude`.
pub(super) fn applies(rule: &str, paths: &[&str]) -> bool {
    let patterns = patterns(rule);
    if patterns.iter().all(|pattern| pattern == "**") {
        return true;
    }
    let patterns: Vec<_> =
        patterns.iter().filter(|_| !paths.is_empty()).filter_map(|it| compile(it)).collect();
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    // As in .gitignore, a directory that matches brings all that is under it.
    let with_parents = paths
        .iter()
        .flat_map(|path| std::iter::successors(Some(*path), |path| Some(path.rsplit_once('/')?.0)));
    { with_parents }.any(|path| patterns.iter().any(|pattern| pattern.matches_with(path, options)))
}

fn compile(pattern: &str) -> Option<Pattern> {
    // Matching backtracks over each star.
    if pattern.matches('*').count() > 8 {
        return None;
    }
    let pattern = pattern.strip_suffix("/**").unwrap_or(pattern).trim_end_matches('/');
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    Pattern::new(&[anywhere, pattern.trim_start_matches("./").trim_start_matches('/')].concat()).ok()
}

/// The value of `paths` in the front matter: a YAML list in either form, or a string with commas.
fn patterns(rule: &str) -> Vec<String> {
    let Some(rest) = rule.trim_start().strip_prefix("---") else {
        return Vec::new();
    };
    let front = rest.lines().skip(1).take_while(|line| line.trim_end() != "---");
    let mut lines = front.skip_while(|line| !line.starts_with("paths:"));
    let first = lines.next().map(|line| &line["paths:".len()..]);
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', ']', '#']));
    let mut patterns = Vec::new();
    for line in first.into_iter().chain(more).filter(|line| !line.trim_start().starts_with('#')) {
        let line = line.split(" #").next().unwrap_or_default().trim().trim_start_matches("- ");
        let line = line.strip_prefix('[').unwrap_or(line);
        let unclosed = line.matches('[').count() < line.matches(']').count();
        for item in split_commas(if unclosed { line.trim_end_matches(']') } else { line }) {
            expand_braces(item.trim().trim_matches(['"', '\'']), &mut patterns, 0);
        }
    }
    patterns
}

/// The pieces between the commas that are outside braces.
fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth <= 0
    })
}

fn expand_braces(pattern: &str, into: &mut Vec<String>, depth: u32) {
    if pattern.is_empty() || into.len() >= MAX_PATTERNS {
        return;
    }
    let group = pattern.split_once('}').and_then(|(left, tail)| Some((left.rsplit_once('{')?, tail)));
    match group.filter(|_| depth < 4 && pattern.len() < 1000) {
        Some(((head, choices), tail)) => {
            for choice in choices.split(',') {
                expand_braces(&[head, choice.trim(), tail].concat(), into, depth + 1);
            }
        }
        None => into.push(pattern.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_match_as_in_gitignore() {
        let applies =
            |paths: &str| super::applies(&format!("---\npaths:{paths}\nname: x\n---\nRule"), &["a/s/f.ts"]);
        let matching = [
            "\n  - \"*.ts\"",
            "\n- b\n- a/** # all",
            " s",
            " /a/s/*.ts",
            " b/**, a/**/*.ts",
            " ['**/*.{js,ts}']",
            " [\n  \"b\",\n  \"a/s/[ef].ts\"\n]",
            " []",
        ];
        for paths in matching {
            assert!(applies(paths), "{paths}");
        }
        for paths in [" a/*.ts", " s/*.ts", " [\"**/*.{js,py}\"]", "\n  - name"] {
            assert!(!applies(paths), "{paths}");
        }
        assert!(super::applies("No front matter", &[]));
        assert!(!super::applies("---\npaths: a\n---\n", &[]));
    }
}
