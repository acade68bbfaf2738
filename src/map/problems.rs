//! What `map --check` fails on.

use std::collections::HashSet;

use serde::Serialize;

use super::{Files, from_root};
use crate::base::Environment;
use crate::base::path_text::below;
use crate::base::text::size;
use crate::config::RuleFormat;
use crate::context::{Format, Origin, ProjectView, Reach, Scope, Selector};
use crate::hosts::Host;
use crate::hosts::unaided::AtStart;

#[derive(Serialize)]
pub(crate) struct Problem {
    pub kind: &'static str,
    /// The file to mend.
    pub path: String,
    pub message: String,
}

/// The globs, imports and `include` patterns that match nothing.
pub(super) fn dead_patterns(view: ProjectView, scopes: &[Scope], files: &Files) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (scope, entry) in
        scopes.iter().flat_map(|scope| scope.entries.iter().map(move |entry| (scope, entry)))
    {
        let mut add =
            |kind, message| problems.push(Problem { kind, path: from_root(view, &entry.path), message });
        for path in &entry.missing {
            add("dead-import", format!("it imports {path}, which does not exist"));
        }
        let (Origin::Rule(format, reach @ Reach::Paths(globs)), Some(_)) = (&entry.origin, &entry.real)
        else {
            continue;
        };
        if globs.is_empty() {
            add("dead-glob", "its own tool cannot read its list of globs; put each in quotes".into());
        }
        let dir = scope.dir.below(&view.project.root.spelled).unwrap_or_default();
        for glob in
            reach.globs().filter(|glob| !glob.starts_with('!') && !has_match(*format, glob, dir, files))
        {
            add("dead-glob", format!("the glob {glob} matches no file"));
        }
    }
    let config = &view.project.config.instructions;
    let paths: Vec<_> =
        scopes.iter().flat_map(|scope| &scope.entries).map(|it| from_root(view, &it.path)).collect();
    for glob in config.include.0.iter().skip(config.users_includes) {
        if !paths.iter().any(|path| glob.covers(path)) {
            let message = format!("`include` has {}, which matches no instruction file", glob.as_str());
            problems.push(Problem { kind: "dead-include", path: "whither.toml".into(), message });
        }
    }
    problems
}

fn has_match(format: RuleFormat, glob: &str, dir: &str, files: &Files) -> bool {
    let selector = Selector::new(Format::of(format), glob);
    let is_match = |path: &str| {
        if dir.is_empty() { Some(path) } else { below(path, dir) }.is_some_and(|it| selector.matches(it))
    };
    files.any_with(&selector.plain_part(), is_match)
}

/// The files that a host would cut short if it were started in one of the scopes.
pub(super) fn cut_chains(
    view: ProjectView,
    scopes: &[Scope],
    host: &dyn Host,
    environment: &Environment,
) -> Vec<Problem> {
    let AtStart::FirstOf(chain) = host.unaided(view, environment).at_start else { return Vec::new() };
    // A limit of nothing is somebody's choice, and no fault of the files.
    let in_use = scopes
        .iter()
        .filter(|scope| chain.limit > 0 && scope.entries.iter().any(|it| it.is_for_the_project()));
    let mut reported = HashSet::new();
    let cuts = in_use
        .filter_map(|scope| chain.startup(view, &scope.dir).cut)
        .filter(|(file, _)| reported.insert(file.clone()));
    let problem = |(file, kept)| {
        let (host, limit) = (host.title(), size(chain.limit as usize));
        let message = format!(
            "{host}, started here, loads only its first {}: with the files above, it is over {limit}",
            size(kept)
        );
        Problem { kind: "cut-chain", path: from_root(view, &file), message }
    };
    cuts.map(problem).collect()
}
