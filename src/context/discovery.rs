//! The instruction files that apply to some paths, as a list.

use serde::{Deserialize, Serialize};

use super::bookkeeper::{Bookkeeper, Due};
use super::finder::{Finder, Kind, SourceId};
use super::{FileStatus, Ledger, OwnKinds, ProjectView};
use crate::analysis::Touch;
use crate::api::ContextFile;
use crate::base::ShellPath;
use crate::base::path_text::file_name;

/// The instruction files for some paths.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// Those to load, each once, parents first.
    pub files: Vec<ContextFile>,
    /// Those to mention without loading.
    pub named: Vec<Named>,
}

/// An instruction file that is mentioned, and not loaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// The file.
    #[serde(flatten)]
    pub file: ContextFile,
    /// Why it is not loaded.
    pub why: Omission,
}

/// Why a file is only named.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Omission {
    /// It belongs to another repository.
    OtherRepository,
    /// It is under `fixtures`, `examples` or the like. A write there sends it.
    Sample,
    /// It is larger than the whole budget.
    TooLarge,
    /// It cannot be read.
    Unreadable,
    /// Other files took this call's budget. It is sent when its directory is next worked in.
    Deferred,
    /// The call only searched several scopes, or looked at sizes and dates. It is sent when work begins there.
    OnlySearched,
    /// It is in a directory that git ignores, and so is likely a copy that a build made.
    Ignored,
    /// It is a pointer of Git LFS or git-annex, whose content has not been fetched.
    NotFetched,
    /// It is encrypted.
    Encrypted,
    /// It is an `agents.md` among documentation, and so is likely a page about agents.
    Page,
    /// It is long, and the host loads it when the model reads it. It is sent with a later write, if that has not happened.
    LeftToHost,
}

impl ProjectView<'_> {
    /// The instruction files for `touches`, whose paths need not exist.
    pub(crate) fn discover(self, touches: &[Touch]) -> Discovery {
        let mut ledger = Ledger::default();
        let mut books = Bookkeeper::new(Finder::new(self, &OwnKinds::NONE, touches), &mut ledger);
        let mut discovery = Discovery::default();
        for touch in touches {
            for id in books.visit(touch) {
                let is_generated_twice =
                    books.finder.kind(id) == Kind::PathInstructions && books.is_covered(id);
                if !is_generated_twice && !books.finder.is_repeat(id) {
                    let omission = discovery.add(&books.finder, id);
                    books.record(id, omission.map_or(FileStatus::Sent, FileStatus::Named));
                }
            }
        }
        discovery
    }

    /// The files for `touches` that `ledger` lacks, which it then holds.
    pub(crate) fn claim(self, touches: &[Touch], ledger: &mut Ledger) -> Discovery {
        let mut books = Bookkeeper::new(Finder::new(self, &OwnKinds::NONE, touches), ledger);
        let mut discovery = Discovery::default();
        for touch in touches {
            books.set_reason_to(touch);
            for id in books.visit(touch) {
                if books.due(id) != Due::Nothing {
                    let omission = discovery.add(&books.finder, id);
                    books.record(id, omission.map_or(FileStatus::Sent, FileStatus::Named));
                }
            }
        }
        discovery
    }

    /// The text of a file that may be loaded, as it is sent.
    pub(crate) fn read(self, path: &ShellPath) -> Option<String> {
        let mut finder = Finder::new(self, &OwnKinds::NONE, &[]);
        let id = finder.single(path)?;
        finder.content(id).ok().map(|content| content.text.clone())
    }

    /// Whether a file of this name may hold a directory's instructions.
    pub(crate) fn is_usual_name(self, name: &str) -> bool {
        self.project.config.instructions.names.iter().any(|usual| file_name(usual) == name)
    }

    /// Whether `holds` is true of a file's text, as it is sent or as it is written.
    pub(crate) fn is_held(self, path: &ShellPath, holds: impl Fn(&str) -> bool) -> bool {
        let mut finder = Finder::new(self, &OwnKinds::NONE, &[]);
        let content = finder.single(path).and_then(|id| finder.content(id).ok());
        content.is_some_and(|content| holds(&content.text) || holds(&content.whole))
    }
}

impl Discovery {
    /// Adds a file to one of the lists, and says why if it is only named.
    fn add(&mut self, finder: &Finder, id: SourceId) -> Option<Omission> {
        let (file, omission) = (finder.source(id).file.clone(), finder.objection(id));
        match omission {
            Some(why) => self.named.push(Named { file, why }),
            None => self.files.push(file),
        }
        omission
    }
}
