//! The files that a directory holds under the configured names, and under its host's.

use super::references::Loader;
use super::{Finder, Kind, SourceId};
use crate::base::path_text::file_name;
use crate::context::formats::FILE_IN_TOOL_FOLDER;
use crate::context::tree::{DirId, Standing};
use crate::context::{Ledger, Omission, ProjectView};

const AGENTS: &str = "AGENTS.md";
const OVERRIDE: &str = "AGENTS.override.md";
/// Looked for where there is no `AGENTS.md`.
const OTHER_SPELLINGS: [&str; 4] = ["agents.md", "Agents.md", "AGENTS.MD", "AGENT.md"];
/// Below one of these, an `agents.md` is likely a page of the manual.
const DOCUMENTATION: [&str; 6] = ["content", "doc", "docs", "documentation", "pages", "wiki"];

/// Whether a file of this name may stand for one of the configured `names`.
pub(super) fn is_other_spelling(name: &str, names: &[String]) -> bool {
    (name == OVERRIDE || OTHER_SPELLINGS.contains(&name)) && names.iter().any(|name| name == AGENTS)
}

impl Finder<'_> {
    /// Each of them followed by what it imports. A real file may be there more than once.
    pub(super) fn named_files(&mut self, dir: DirId, ledger: &Ledger) -> Vec<SourceId> {
        let standing = self.tree[dir].standing;
        if matches!(standing, Standing::Outside | Standing::Hidden) {
            return Vec::new();
        }
        let own_names = if standing.is_confined() { self.own_names(dir) } else { &[] };
        let loader = |name: &str| if own_names.contains(&name) { Loader::Host } else { Loader::OnlyUs };
        let names = &self.view.project.config.instructions.names;
        let (mut files, mut replaced) = (Vec::new(), None);
        for (index, name) in names.iter().enumerate() {
            let kind = if index == 0 { Kind::FirstName } else { Kind::LaterName };
            let file = self.add_named(dir, name, kind);
            let stand_in = if name == AGENTS { self.stand_in_for_agents(dir, kind) } else { None };
            match (stand_in, file) {
                (Some(stand_in), file) => {
                    replaced = file.map(|id| self.source(id).real.clone());
                    self.push_with_references(stand_in, Loader::OnlyUs, ledger, &mut files);
                    // A link to it, or an import, must not bring it back.
                    replaced.take_if(|old| files.iter().any(|&id| self.source(id).real == *old));
                }
                (None, Some(id)) => self.push_with_references(id, loader(name), ledger, &mut files),
                (None, None) => {}
            }
        }
        let is_named = |wanted: &str| names.iter().any(|name| name == wanted);
        let mut further = own_names.to_vec();
        if self.tree[dir].parent.is_some()
            && is_named(file_name(FILE_IN_TOOL_FOLDER))
            && !further.contains(&FILE_IN_TOOL_FOLDER)
        {
            further.push(FILE_IN_TOOL_FOLDER);
        }
        for name in further.into_iter().filter(|name| !is_named(name)) {
            if let Some(id) = self.add_named(dir, name, Kind::LaterName) {
                self.push_with_references(id, loader(name), ledger, &mut files);
            }
        }
        files.retain(|&id| Some(&self.source(id).real) != replaced.as_ref());
        files
    }

    fn own_names(&self, dir: DirId) -> &'static [&'static str] {
        let is_loaded =
            |name: &&str| self.has(dir, name) && !self.view.withholds(&self.tree[dir].spelled.child(name));
        self.own_kinds.names.iter().find(|group| group.iter().any(is_loaded)).unwrap_or(&&[][..])
    }

    /// The override. Where there is no `AGENTS.md`, another spelling, or the name that the host falls back on.
    fn stand_in_for_agents(&mut self, dir: DirId, kind: Kind) -> Option<SourceId> {
        if let Some(id) = self.add_named(dir, OVERRIDE, kind) {
            return Some(id);
        }
        let is_stored = |name: &str| {
            let (disk, path) = (self.view.disk, self.tree[dir].real.child(name));
            disk.has(&path) && (disk.is_link(&path) || disk.respelled(&path).is_none())
        };
        if is_stored(AGENTS) {
            return None;
        }
        let Some(name) = OTHER_SPELLINGS.iter().find(|name| self.has(dir, name) && is_stored(name)) else {
            let ProjectView { project, disk, access } = self.view;
            let mut names = access.fallback_names(project, disk).into_iter();
            return names.find_map(|name| self.add_named(dir, &name, kind));
        };
        let id = self.add_named(dir, name, kind)?;
        let is_in_manual = self.tree[dir].prefix.split('/').any(|name| DOCUMENTATION.contains(&name));
        if is_in_manual && !name.starts_with("AGENT") {
            self.found[id].source.withheld.get_or_insert(Omission::Page);
        }
        Some(id)
    }

    fn add_named(&mut self, dir: DirId, name: &str, kind: Kind) -> Option<SourceId> {
        let path = self.tree[dir].real.child(name);
        if self.has(dir, name) { self.add(&path, dir, kind).ok() } else { None }
    }

    /// Whether `dir` has something by this name, and the host lets it be looked for.
    fn has(&self, dir: DirId, name: &str) -> bool {
        let ProjectView { project, disk, access } = self.view;
        disk.has_inside(&self.tree[dir].real, name) && !access.withholds_name(project, disk, name)
    }
}
