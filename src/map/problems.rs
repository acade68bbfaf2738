//! What `map --check` fails on.

use std::collections::HashSet;

use serde::Serialize;

use super::{Files, from_root};
use crate::base::globs::{Glob, Invalid, Work};
use crate::base::path_text::{below, file_name, is_prose};
use crate::base::text::size;
use crate::base::{Environment, ShellPath};
use crate::context::{Format, LeftOut, Omission, Origin, ProjectView, Reach, Scope, Selector};
use crate::hosts::Integration;
use crate::hosts::unaided::AtStart;

const DEAD_GLOB: &str = "dead-glob";
const LIMIT: &str = "limit";
/// What is read of a file for the keys of its front matter.
const HEAD_BYTES: u64 = 8 << 10;

#[derive(Serialize)]
pub(crate) struct Problem {
    pub kind: &'static str,
    /// The file to fix.
    pub path: String,
    pub message: String,
}

impl Problem {
    pub(super) fn limit(view: ProjectView, path: &ShellPath, message: String) -> Self {
        Self { kind: LIMIT, path: from_root(view, path), message }
    }
}

/// What is wrong in each file by itself.
pub(super) fn of_entries(view: ProjectView, scopes: &[Scope], files: &Files, work: &Work) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (scope, entry) in
        scopes.iter().flat_map(|scope| scope.entries.iter().map(move |entry| (scope, entry)))
    {
        let mut add =
            |kind, message| problems.push(Problem { kind, path: from_root(view, &entry.path), message });
        for path in &entry.missing {
            add(
                "dead-import",
                format!("it imports {path}, which does not exist; correct the path, or take the import out"),
            );
        }
        if entry.is_encoding_guessed {
            let message = "it is not valid Unicode, so its encoding was guessed; save it as UTF-8";
            add("guessed-encoding", message.into());
        }
        match entry.left_out {
            Some(LeftOut::Named(Omission::TooLarge)) => {
                let budget = size(view.project.config.instructions.budget);
                add(
                    LIMIT,
                    format!(
                        "it is never sent, because one call may send only {budget}; shorten it, or raise `budget`"
                    ),
                );
            }
            Some(LeftOut::Named(Omission::Deferred)) => {
                add(LIMIT, "it was not checked, because the files before it are too much to read".into());
            }
            _ => {}
        }
        if let (Origin::Rule(format, _), Some(real)) = (&entry.origin, &entry.real) {
            let head = view.disk.head(real, HEAD_BYTES).unwrap_or_default();
            for (written, meant) in Format::of(*format).misspelt_keys(&head) {
                add("misspelt-key", format!("its own tool ignores the key `{written}`; write `{meant}`"));
            }
        }
        let (Origin::Rule(format, reach @ Reach::Paths(globs)), Some(_)) = (&entry.origin, &entry.real)
        else {
            continue;
        };
        if globs.is_empty() {
            add(DEAD_GLOB, "its own tool cannot read its list of globs; put each in quotes".into());
        }
        let (format, dir) =
            (Format::of(*format), scope.dir.below(&view.project.root.spelled).unwrap_or_default());
        for written in reach.globs() {
            let selector = Selector::new(format, [written].into_iter());
            let selects = |path| {
                let relative = if dir.is_empty() { Some(path) } else { below(path, dir) };
                relative.is_some_and(|relative| selector.matches(relative, work) != Some(false))
            };
            match format.parse(written) {
                Err(Invalid::TooLarge) => {
                    let message =
                        format!("the glob {written} is too long, or has too many choices, to be tried");
                    add(LIMIT, message);
                }
                _ if written.starts_with('!') => {}
                Ok(glob)
                    if work.spend(files.search_cost()).is_none()
                        || files.with(glob.plain_part()).any(selects) => {}
                _ => {
                    add(DEAD_GLOB, format!("the glob {written} matches no file; correct it, or take it out"))
                }
            }
        }
    }
    problems
}

/// The files in a folder of path instructions that its tool passes over for their extension.
pub(super) fn wrong_extensions(view: ProjectView, scopes: &[Scope], files: &Files) -> Vec<Problem> {
    let config = &view.project.config.instructions;
    let is_listed =
        |path: &str| scopes.iter().flat_map(|it| &it.entries).any(|it| from_root(view, &it.path) == path);
    let mut problems = Vec::new();
    for format in config.rule_formats.iter().map(|&format| Format::of(format)) {
        for path in files.with(format.folder) {
            let dir = path.split_once(&format!("{}/", format.folder)).map(|(dir, _)| dir);
            let is_in_folder = dir.is_some_and(|dir| dir.is_empty() || (format.nests && dir.ends_with('/')));
            let is_readme = file_name(path).to_ascii_lowercase().starts_with("readme");
            if is_in_folder
                && is_prose(path)
                && !path.ends_with(format.ending)
                && !is_readme
                && !config.exclude.cover(path)
                && !is_listed(path)
            {
                let message =
                    format!("it is never loaded, because its name does not end in {}", format.ending);
                problems.push(Problem { kind: "wrong-extension", path: path.into(), message });
            }
        }
    }
    problems
}

/// The directories whose instructions are over the team's ceiling. Those below one of them are not repeated.
pub(super) fn long_chains(view: ProjectView, scopes: &[Scope]) -> Vec<Problem> {
    let Some(ceiling) = view.project.config.team.max_chain_bytes else { return Vec::new() };
    let mut long: Vec<_> = scopes.iter().filter(|scope| scope.chain_bytes > ceiling).collect();
    long.dedup_by(|scope, above| scope.dir.is_in(&above.dir));
    let problem = |scope: &Scope| {
        let message = format!(
            "its instructions, with those from above, are {} bytes, and `max-chain-bytes` is {ceiling}; shorten them",
            scope.chain_bytes
        );
        Problem { kind: "long-chain", path: from_root(view, &scope.dir), message }
    };
    long.into_iter().map(problem).collect()
}

/// The patterns under the project's `include` that match nothing.
pub(super) fn dead_includes(view: ProjectView, scopes: &[Scope]) -> Vec<Problem> {
    let config = &view.project.config.instructions;
    let paths: Vec<_> =
        scopes.iter().flat_map(|scope| &scope.entries).map(|it| from_root(view, &it.path)).collect();
    let includes = config.include.0.iter().skip(config.users_includes);
    let problem = |glob: &Glob| {
        let message = format!(
            "`include` has {}, which matches no instruction file; correct it, or take it out",
            glob.as_str()
        );
        Problem { kind: "dead-include", path: "whither.toml".into(), message }
    };
    includes.filter(|glob| !paths.iter().any(|path| glob.covers(path))).map(problem).collect()
}

/// What kept the map itself from being complete.
pub(super) fn of_walk(view: ProjectView, files: &Files, work: &Work) -> Vec<Problem> {
    let unread = "it is unreadable or too large, so what git ignores is not known";
    let mut problems: Vec<_> =
        files.unread_lists.iter().map(|list| Problem::limit(view, list, unread.into())).collect();
    if work.spend(0).is_none() {
        let message = "its ignore lists and globs are too many to try on every file";
        problems.push(Problem::limit(view, &view.project.root.spelled, message.into()));
    }
    problems
}

/// The files that a host would cut short if it were started in one of the scopes.
pub(super) fn cut_chains(
    view: ProjectView,
    scopes: &[Scope],
    host: &Integration,
    environment: &Environment,
) -> Vec<Problem> {
    let AtStart::FirstOf(chain) = (host.unaided)(view, environment).at_start else { return Vec::new() };
    // A limit of 0 means that the user has turned loading off, which is no problem of the files.
    let in_use = scopes
        .iter()
        .filter(|scope| chain.limit > 0 && scope.entries.iter().any(|it| it.is_for_the_project()));
    let mut reported = HashSet::new();
    let cuts = in_use
        .filter_map(|scope| chain.startup(view, &scope.dir).cut)
        .filter(|(file, _)| reported.insert(file.clone()));
    let problem = |(file, kept)| {
        let (host, limit) = (host.title, size(chain.limit as usize));
        let message = format!(
            "{host}, started here, loads only its first {}: with the files above, it is over {limit}; shorten them",
            size(kept)
        );
        Problem { kind: "cut-chain", path: from_root(view, &file), message }
    };
    cuts.map(problem).collect()
}
