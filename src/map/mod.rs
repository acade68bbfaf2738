//! `whither map`: every instruction file of a project, for whoever maintains them.

mod files;
pub(crate) mod human;
mod problems;
mod prohibitions;

use std::collections::HashSet;

use serde::Serialize;

use crate::base::globs::Work;
use crate::base::{Environment, RealPath, ShellPath};
use crate::config::RuleFormat;
use crate::context::{Entry, LeftOut, Omission, Origin, OwnKinds, PassedOver, ProjectView};
use crate::hosts::{HOSTS, Integration};
use files::Files;
use problems::Problem;
use prohibitions::Forbid;

/// docs/map.md describes each field. Paths are from the root, with forward slashes.
#[derive(Serialize)]
pub(crate) struct Map {
    version: u32,
    root: String,
    host: Option<&'static str>,
    scopes: Vec<Scope>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Scope {
    dir: String,
    chain_bytes: usize,
    files: Vec<File>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forbids: Vec<Forbid>,
}

#[derive(Serialize)]
struct File {
    path: String,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<RuleFormat>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    globs: Vec<String>,
    bytes: usize,
    left_out: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host_loads: Option<HostLoads>,
}

#[derive(Serialize)]
struct Reason {
    why: String,
    message: &'static str,
}

/// When the host would load a file without whither.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum HostLoads {
    AtStart,
    /// Only the file's beginning.
    Cut,
    OnRead,
    Never,
}

/// The real files that a host loads where it starts.
struct AtStart {
    whole: HashSet<RealPath>,
    cut: Option<RealPath>,
}

impl Map {
    pub fn draw(view: ProjectView, host: Option<&'static Integration>, environment: &Environment) -> Self {
        let ProjectView { project, disk, .. } = view;
        let work = Work::new(files::MAX_WORK);
        let files = Files::of(view, &work);
        let unaided = host.map(|host| (host.unaided)(view, environment));
        let inventory =
            view.inventory(files.iter(), unaided.as_ref().map_or(&OwnKinds::NONE, |it| &it.on_read));
        let scopes = inventory.scopes;
        let at_start = unaided.map(|unaided| {
            let startup = unaided.at_start.startup(view, &project.start);
            let whole = startup.loaded.iter().filter_map(|file| disk.real(file)).collect();
            AtStart { whole, cut: startup.cut.and_then(|(file, _)| disk.real(&file)) }
        });

        let mut problems = problems::of_entries(view, &scopes, &files, &work);
        problems.extend(problems::wrong_extensions(view, &scopes, &files));
        problems.extend(problems::long_chains(view, &scopes));
        problems.extend(problems::dead_includes(view, &scopes));
        let dropped =
            inventory.dropped.iter().map(|(path, limit)| Problem::limit(view, path, limit.describe()));
        problems.extend(dropped.chain(problems::of_walk(view, &files, &work)));
        for host in HOSTS.iter().filter(|other| host.is_none_or(|host| host.name == other.name)) {
            problems.extend(problems::cut_chains(view, &scopes, host, environment));
        }
        let scopes = scopes.into_iter().map(|scope| Scope {
            dir: from_root(view, &scope.dir),
            chain_bytes: scope.chain_bytes,
            files: scope.entries.into_iter().map(|entry| File::of(entry, view, at_start.as_ref())).collect(),
            forbids: Vec::new(),
        });
        let mut scopes = scopes.collect();
        problems.extend(prohibitions::place(view, &files, &mut scopes));
        Self { version: 1, root: project.root(), host: host.map(|host| host.name), scopes, problems }
    }
}

fn from_root(view: ProjectView, path: &ShellPath) -> String {
    let root = &view.project.root;
    if path.is_in(&root.real) && !path.is_in(&root.spelled) {
        root.real.way_to(path)
    } else {
        root.spelled.way_to(path)
    }
}

impl File {
    fn of(entry: Entry, view: ProjectView, at_start: Option<&AtStart>) -> Self {
        let at_start = if entry.left_out.is_none() { at_start } else { None };
        let host_loads = at_start.map(|at_start| match &entry.real {
            Some(real) if at_start.whole.contains(real) => HostLoads::AtStart,
            real if *real == at_start.cut => HostLoads::Cut,
            _ if entry.is_hosts_own => HostLoads::OnRead,
            _ => HostLoads::Never,
        });
        let (kind, format, globs) = match entry.origin {
            Origin::Name => ("file", None, Vec::new()),
            Origin::Import => ("import", None, Vec::new()),
            Origin::Rule(format, reach) => ("rule", Some(format), reach.globs().map(String::from).collect()),
        };
        let (path, left_out) = (from_root(view, &entry.path), entry.left_out.map(Reason::of));
        Self { path, kind, format, globs, bytes: entry.bytes, left_out, host_loads }
    }
}

impl Reason {
    fn of(left_out: LeftOut) -> Self {
        let (why, message) = match left_out {
            LeftOut::Named(Omission::Sample) => {
                ("sample", "is among fixtures or examples, so only a write brings it")
            }
            LeftOut::Named(why) => return Self { why: why.name(), message: why.describe() },
            LeftOut::PassedOver(PassedOver::NoFile) => {
                ("no-file", "is not a regular file, or a link that leads to one")
            }
            LeftOut::PassedOver(PassedOver::Dependency) => ("dependency", "is in a dependency"),
            LeftOut::PassedOver(PassedOver::Outside) => ("outside", "lies or leads outside the project"),
            LeftOut::PassedOver(PassedOver::Excluded | PassedOver::WithheldByHost) => {
                ("excluded", "is excluded")
            }
            LeftOut::PassedOver(PassedOver::NotProse | PassedOver::PerhapsIgnored) => {
                ("not-prose", "leads to a file that may hold secrets")
            }
            LeftOut::Empty => ("empty", "is empty"),
            LeftOut::Repeat => ("repeat", "repeats another file"),
            LeftOut::Replaced => ("replaced", "is replaced by another file here"),
            LeftOut::AlwaysOn => ("always-on", "is always on, so it is for its own tool to load"),
            LeftOut::Manual => ("manual", "is loaded only on request"),
        };
        Self { why: why.into(), message }
    }
}
