//! Finding instruction files, fitting them to a budget, and remembering what was delivered.
//!
//! ```
//! use whither::context::{Ledger, Project};
//!
//! # let scratch = tempfile::tempdir()?;
//! # std::fs::create_dir(scratch.path().join("web"))?;
//! # std::fs::write(scratch.path().join("web/AGENTS.md"), "Use pnpm.")?;
//! # let start = scratch.path().to_str().unwrap();
//! let project = Project::open(start, None)?;
//! assert!(project.discover(["web/src/new.ts"]).files[0].path.ends_with("AGENTS.md"));
//!
//! let mut ledger = Ledger::default(); // or `Ledger::open(id, None)`, which other processes share
//! let delivery = project.deliver(["web/src/new.ts"], &mut ledger);
//! assert!(delivery.text.contains("Use pnpm."));
//! ledger.commit(); // once the text has reached the model
//! assert_eq!(project.deliver(["web"], &mut ledger).text, "");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bookkeeper;
pub(crate) mod budget;
mod content;
mod delivery;
mod discovery;
mod finder;
mod folder_index;
mod formats;
mod ledger;
mod ledger_file;
mod markdown;
mod mentions;
mod own_kinds;
mod project;
mod pruning;
mod records;
mod render;
mod selection;
mod source;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use budget::Room;
pub use delivery::Delivery;
pub(crate) use delivery::{Need, Share};
pub use discovery::{Discovery, Named, Omission};
pub(crate) use finder::inventory::{Entry, LeftOut, Origin, Scope};
pub(crate) use formats::{Format, Reach, Selector};
pub use ledger::Ledger;
pub(crate) use ledger_file::create_private_dir;
pub(crate) use ledger_file::tally::TallyFile;
pub use own_kinds::OwnKinds;
pub(crate) use project::FileAccess;
pub use project::{Project, ProjectView};
pub(crate) use records::{FileRecord, FileStatus};
pub(crate) use render::BEFORE_PATH;
pub(crate) use source::PassedOver;
