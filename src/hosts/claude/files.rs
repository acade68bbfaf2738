//! The instruction files that Claude Code itself reads in a directory.

use std::cell::Cell;
use std::fs;

use super::rules;
use crate::context::{Project, decode, is_prose, read_regular};
use crate::path::{Dialect, below, join, parent};

const NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const FALLBACK_NAMES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const MAX_IMPORT_HOPS: usize = 4;
/// For one directory: the files that are listed, and the entries that are looked at for rules.
const MAX_FILES: usize = 200;
/// The touched paths in one directory that its rules are tried on.
const MAX_PATHS: usize = 64;
/// The files that one call reads, in units of 4 KB.
const MAX_READS: usize = 1000;
const MAX_FILE_BYTES: u64 = 256 << 10;

/// Whether Claude Code, started in `dir`, finds none of its own files and so reads `AGENTS.md`.
pub(in crate::hosts) fn falls_back_to_agents(dir: &str) -> bool {
    let personal = std::env::home_dir().map(|home| home.join(".claude/CLAUDE.md"));
    let dir = Dialect::of(dir).native(dir);
    let mut files = dir.ancestors().flat_map(|dir| NAMES.map(|name| dir.join(name)));
    !files.any(|file| file.is_file() && Some(&file) != personal.as_ref())
}

pub(in crate::hosts) struct OwnFiles<'a> {
    project: &'a Project,
    /// The paths that are touched, which decide the rules that apply.
    paths: Vec<&'a str>,
    /// `AGENTS.md` stands in where a directory has none of Claude Code's own names.
    agents: bool,
    reads: Cell<usize>,
}

impl<'a> OwnFiles<'a> {
    pub fn new(project: &'a Project, paths: Vec<&'a str>, agents: bool) -> Self {
        Self { project, paths, agents, reads: Cell::new(0) }
    }

    fn counted(&self, read: impl FnOnce() -> Option<String>) -> Option<String> {
        let text = (self.reads.get() < MAX_READS).then(read)?;
        self.reads.update(|reads| reads + 1 + text.as_ref().map_or(0, |text| text.len() >> 12));
        text
    }

    /// The files of `dir`, each followed by what it imports.
    pub fn of(&self, dir: &str) -> Vec<String> {
        let dialect = Dialect::of(dir);
        let dir = dialect.resolve("/", dir);
        let read = |path: String| {
            let bytes = || read_regular(&dialect.native(&path), MAX_FILE_BYTES).ok();
            let text = self.counted(|| Some(decode(&bytes()?)))?;
            Some((path, text))
        };
        let has_folder = dialect.native(&join(&dir, ".claude")).is_dir();
        let named =
            |name: &&str| (has_folder || !name.starts_with(".claude/")).then(|| read(join(&dir, name)))?;
        let mut sources: Vec<_> = NAMES.iter().filter_map(named).collect();
        if self.agents && sources.is_empty() {
            sources.extend(FALLBACK_NAMES.iter().filter_map(named));
        }
        let rules = if has_folder { rule_files(&dialect, join(&dir, ".claude/rules")) } else { Vec::new() };
        if !rules.is_empty() {
            let inside = |path: &&str| below(&dialect.resolve(&dir, path), &dir).map(String::from);
            let paths: Vec<_> =
                self.paths.iter().filter_map(inside).filter(|it| !it.is_empty()).take(MAX_PATHS).collect();
            let paths: Vec<_> = paths.iter().map(String::as_str).collect();
            sources
                .extend(rules.into_iter().filter_map(read).filter(|(_, text)| rules::applies(text, &paths)));
        }
        let mut files = Vec::new();
        for (path, text) in sources {
            self.add(&dialect, path, &text, MAX_IMPORT_HOPS, &mut files);
        }
        files.iter().map(|path| dialect.export(path)).collect()
    }

    fn add(&self, dialect: &Dialect, path: String, text: &str, hops: usize, files: &mut Vec<String>) {
        if files.len() >= MAX_FILES || files.contains(&path) {
            return;
        }
        files.push(path.clone());
        for target in imports(text).take(if hops > 0 { MAX_FILES } else { 0 }) {
            let target = dialect.resolve(parent(&path), target);
            // The project reads only what is inside it.
            if is_prose(&target)
                && !files.contains(&target)
                && let Some(text) = self.counted(|| self.project.read(&target))
            {
                self.add(dialect, target, &text, hops - 1, files);
            }
        }
    }
}

/// The Markdown files under `top`, in order.
fn rule_files(dialect: &Dialect, top: String) -> Vec<String> {
    let (mut files, mut dirs, mut room) = (Vec::new(), vec![top], MAX_FILES);
    while let Some(dir) = dirs.pop() {
        for entry in fs::read_dir(dialect.native(&dir)).into_iter().flatten().flatten().take(room) {
            room -= 1;
            let path = join(&dir, &entry.file_name().to_string_lossy());
            if path.ends_with(".md") { files.push(path) } else { dirs.push(path) }
        }
    }
    files.sort();
    files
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
