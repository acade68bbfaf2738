//! The instruction files that Claude Code itself reads in a directory.

use std::cell::Cell;

use crate::base::path_text::is_prose;
use crate::base::{Disk, Environment, Globs, ShellPath, globs};
use crate::context::{ProjectView, front_matter};
use crate::session::Fallback;

const NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const FALLBACK_NAMES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const MAX_IMPORT_HOPS: usize = 4;
/// For one directory: the files that are listed, and the entries that are looked at for rules.
const MAX_FILES: usize = 200;
/// The touched paths in one directory that its rules are tried on.
const MAX_PATHS: usize = 64;
/// The files that one call reads, in units of 4 KB.
const MAX_READS: usize = 1000;
const MAX_PATTERNS: usize = 64;
const MAX_FILE_BYTES: u64 = 256 << 10;

/// Claude Code reads `AGENTS.md` if it finds none of its own files where it starts, or above.
pub(super) fn fallback(view: ProjectView, environment: &Environment) -> Fallback {
    let personal = environment
        .home()
        .and_then(|home| view.disk.dialect.absolute(home.join(".claude/CLAUDE.md").to_str()?));
    let mut files = view.project.start.ancestors().flat_map(|dir| NAMES.map(|name| dir.child(name)));
    let has_own = files
        .any(|file| view.disk.is_file(&file) && Some(&file) != personal.as_ref() && !view.withholds(&file));
    if has_own { Fallback::Off } else { Fallback::On }
}

/// Lists Claude Code's files for one call.
pub(super) struct Catalog<'a> {
    view: ProjectView<'a>,
    /// The paths that are touched, which decide the rules that apply.
    paths: Vec<&'a ShellPath>,
    fallback: Fallback,
    reads: Cell<usize>,
}

impl<'a> Catalog<'a> {
    pub fn new(view: ProjectView<'a>, paths: Vec<&'a ShellPath>, fallback: Fallback) -> Self {
        Self { view, paths, fallback, reads: Cell::new(0) }
    }

    /// The files of each directory from the root down to `dir`.
    pub fn down_to(&self, dir: &ShellPath) -> Vec<ShellPath> {
        self.view.dirs_down_to(dir).iter().flat_map(|dir| self.of(dir)).collect()
    }

    /// The files of `dir`, each followed by what it imports.
    pub fn of(&self, dir: &ShellPath) -> Vec<ShellPath> {
        let disk = self.view.disk;
        let read = |path: ShellPath| {
            let text = self.counted(|| disk.text(&path, MAX_FILE_BYTES))?;
            // What a withheld file imports is withheld with it.
            let is_withheld = self.view.withholds(&path)
                || (disk.is_link(&path) && disk.real(&path).is_some_and(|real| self.view.withholds(&real)));
            (!is_withheld).then_some((text, path))
        };
        let has_folder = disk.is_dir(&dir.child(".claude"));
        let named =
            |name: &&str| (has_folder || !name.starts_with(".claude/")).then(|| read(dir.child(name)))?;
        let mut sources: Vec<_> = NAMES.iter().filter_map(named).collect();
        if self.fallback == Fallback::On && sources.is_empty() {
            let ProjectView { project, host, .. } = self.view;
            let wanted = FALLBACK_NAMES.iter().filter(|name| !host.withholds_name(project, disk, name));
            sources.extend(wanted.filter_map(named));
        }
        if has_folder {
            let inside = self.paths.iter().filter_map(|path| path.below(dir)).filter(|path| !path.is_empty());
            let paths: Vec<_> = inside.take(MAX_PATHS).collect();
            let rules = rule_files(disk, dir.child(".claude/rules")).into_iter().filter_map(read);
            sources.extend(rules.filter(|(text, _)| rule_applies(text, &paths)));
        }
        let mut files = Vec::new();
        for (text, path) in sources {
            self.add(path, &text, MAX_IMPORT_HOPS, &mut files);
        }
        files
    }

    fn counted(&self, read: impl FnOnce() -> Option<String>) -> Option<String> {
        let text = (self.reads.get() < MAX_READS).then(read)?;
        self.reads.update(|reads| reads + 1 + text.as_ref().map_or(0, |text| text.len() >> 12));
        text
    }

    fn add(&self, path: ShellPath, text: &str, hops: usize, files: &mut Vec<ShellPath>) {
        if files.len() >= MAX_FILES || files.contains(&path) {
            return;
        }
        files.push(path.clone());
        for target in imports(text).take(if hops > 0 { MAX_FILES } else { 0 }) {
            let target = self.view.disk.dialect.resolve(&path.parent(), target);
            // The project reads only what is inside it.
            if is_prose(target.as_str())
                && !files.contains(&target)
                && let Some(text) = self.counted(|| self.view.read(&target))
            {
                self.add(target, &text, hops - 1, files);
            }
        }
    }
}

/// The Markdown files under `top`, in order.
fn rule_files(disk: &Disk, top: ShellPath) -> Vec<ShellPath> {
    let (mut files, mut dirs, mut room) = (Vec::new(), vec![top], MAX_FILES);
    while let Some(dir) = dirs.pop() {
        for name in disk.list(&dir).into_iter().flatten().flatten().take(room) {
            room -= 1;
            if name.ends_with(".md") { files.push(dir.child(&name)) } else { dirs.push(dir.child(&name)) }
        }
    }
    files.sort();
    files
}

/// Whether a rule's `paths` match one of these, which are from the directory that holds `.claude`.
fn rule_applies(rule: &str, paths: &[&str]) -> bool {
    let patterns = front_matter::globs_under("paths", rule);
    if patterns.iter().all(|pattern| pattern == "**") {
        return true;
    }
    // Compiling is the costly part, so a pattern that plainly fits no path is left out.
    let patterns =
        patterns.iter().take(MAX_PATTERNS).map(|pattern| pattern.strip_suffix("/**").unwrap_or(pattern));
    let may_match = |pattern: &&str| paths.iter().any(|path| globs::may_cover(pattern, path));
    let patterns = Globs::of_valid(patterns.filter(may_match).map(globs::as_in_gitignore));
    paths.iter().any(|path| patterns.cover(path))
}

/// The target of each `@path` that starts a word outside code.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let mut fenced = false;
    let prose = text.lines().filter(move |line| {
        let fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        fenced ^= fence;
        !fence && !fenced && line.contains('@')
    });
    let words = prose.flat_map(|line| line.split('`').step_by(2)).flat_map(str::split_whitespace);
    let targets = words.filter_map(|word| word.strip_prefix('@')?.split('#').next());
    targets.map(|target| target.trim_end_matches([',', '.', ';', ':', ')', '!', '?']))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_match_as_in_gitignore() {
        let applies = |paths: &str| {
            super::rule_applies(&format!("---\npaths:{paths}\nname: x\n---\nRule"), &["a/s/f.ts"])
        };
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
        assert!(super::rule_applies("No front matter", &[]));
        assert!(!super::rule_applies("---\npaths: a\n---\n", &[]));
    }
}
