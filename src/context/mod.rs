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

// Parts of the ledger and of delivery serve only the hooks.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod checkout;
mod delivery;
mod discovery;
mod journal;
mod ledger;
mod news;
mod project;
mod render;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub(crate) use checkout::Checkout;
pub use delivery::Delivery;
pub(crate) use delivery::{Limit, Order};
pub use discovery::{Discovery, Named, Omission};
pub(crate) use journal::state_dir;
pub use ledger::Ledger;
pub(crate) use ledger::State;
pub use project::Project;
pub(crate) use render::quotable;
pub(crate) use source::is_prose;
pub(crate) use text::{decode, read_regular};
