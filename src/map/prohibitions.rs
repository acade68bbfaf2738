//! The project's `[[forbid]]` entries, each beside the directory that it is about.

use serde::Serialize;

use super::Scope;
use super::files::Files;
use super::problems::Problem;
use crate::base::RealPath;
use crate::base::globs::WILDCARDS;
use crate::base::ignored::Ignored;
use crate::base::path_text::{below, dirname, with_dirs_above};
use crate::config::{Act, Pattern, Prohibition, Region};
use crate::context::ProjectView;

/// An entry as `whither.toml` has it.
#[derive(Default, Serialize)]
pub(super) struct Forbid {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write: Option<String>,
    pub reason: String,
}

impl Forbid {
    fn of(entry: &Prohibition) -> Self {
        let mut forbid = Self { reason: entry.reason(), ..Self::default() };
        match &entry.act {
            Act::Write(paths) => forbid.write = Some(paths.written.clone()),
            Act::Run(command, region) => {
                forbid.command = Some(command.clone());
                match region {
                    Region::Anywhere => {}
                    Region::Under(dirs) => forbid.under = Some(dirs.written.clone()),
                    Region::At(dirs) => forbid.at = Some(dirs.written.clone()),
                }
            }
        }
        forbid
    }
}

/// Adds each entry to its directory's scope, and returns a problem for each whose directory does not exist.
pub(super) fn place(view: ProjectView, files: &Files, scopes: &mut Vec<Scope>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for entry in view.project.config.prohibitions.iter().filter(|entry| entry.is_from_project) {
        let (dir, dead) = match &entry.act {
            Act::Run(_, Region::Anywhere) => ("", None),
            Act::Run(_, Region::Under(dirs) | Region::At(dirs)) => {
                let dir = plain_start(dirs.glob.as_str().trim_end_matches("{,/**}"));
                let is_plain = dirs.matches_dir(dir);
                let is_alive = if is_plain { may_exist(view, dir) } else { has_match(dirs, files) };
                (dir, if is_alive { None } else { Some(dirs) })
            }
            Act::Write(paths) => {
                let dir = plain_start(dirname(paths.glob.as_str()));
                (dir, if may_exist(view, dir) { None } else { Some(paths) })
            }
        };
        if let Some(Pattern { written, .. }) = dead {
            let message = format!(
                "a [[forbid]] is for {written}, but there is no such directory; correct it, or take it out"
            );
            problems.push(Problem { kind: "dead-forbid", path: "whither.toml".into(), message });
        }
        scope_of(if dead.is_some() || dir.is_empty() { "." } else { dir }, scopes)
            .forbids
            .push(Forbid::of(entry));
    }
    problems
}

/// The names of a glob before the first that has a wildcard.
fn plain_start(glob: &str) -> &str {
    glob.find(WILDCARDS).map_or(glob, |wildcard| &glob[..glob[..wildcard].rfind('/').unwrap_or(0)])
}

/// A directory that git ignores, such as a build's, is missing from a fresh checkout.
fn may_exist(view: ProjectView, dir: &str) -> bool {
    let dir = view.disk.dialect.resolve(&view.project.root.real, dir);
    let is_ignored =
        || Ignored::new(view.disk, &view.project.user).has(&RealPath::without_links(dir.child("any")));
    view.disk.is_dir(&dir) || is_ignored() == Some(true)
}

fn has_match(dirs: &Pattern, files: &Files) -> bool {
    let mut paths = files.with(dirs.glob.plain_part());
    paths.any(|path| {
        path.rsplit_once('/').is_some_and(|(dir, _)| with_dirs_above(dir).any(|it| dirs.matches_dir(it)))
    })
}

/// The scope of `dir`. One is made if it has no instruction files.
fn scope_of<'s>(dir: &str, scopes: &'s mut Vec<Scope>) -> &'s mut Scope {
    let names = |dir: &str| dir.split('/').filter(|name| *name != ".").map(String::from).collect::<Vec<_>>();
    let place = scopes.binary_search_by_key(&names(dir), |scope| names(&scope.dir)).unwrap_or_else(|place| {
        let above =
            scopes[..place].iter().rfind(|scope| scope.dir == "." || below(dir, &scope.dir).is_some());
        let chain_bytes = above.map_or(0, |scope| scope.chain_bytes);
        scopes.insert(place, Scope { dir: dir.into(), chain_bytes, files: Vec::new(), forbids: Vec::new() });
        place
    });
    &mut scopes[place]
}
