//! Tells a coding agent's host where a Bash command will run, before it runs.
//!
//! [`analyze`] follows the working directory through a command without executing any of it. Each
//! directory in its [`Answer`] is right, or is absent; [`probe`] then finds it out as the command
//! runs. [`context`] finds the instruction files for a directory, and delivers each once.
//!
//! ```
//! use whither::{Request, Rule, analyze};
//!
//! let mut request = Request::new("cd $(pwd) && cd packages/web && npm test", "/repo");
//! request.no_fs = true; // as there is no /repo on this machine
//! let answer = analyze(&request)?;
//!
//! assert_eq!(answer.end.dir.as_deref(), Some("/repo/packages/web"));
//! assert_eq!(answer.diagnostics[0].rule, Rule::RedundantCd);
//! assert_eq!(answer.fixed.as_deref(), Some("cd packages/web && npm test"));
//! # Ok::<(), whither::Error>(())
//! ```

#![warn(missing_docs)]

mod analysis;
mod analyzer;
mod answer;
#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
pub mod context;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod hosts;
mod limits;
mod path;
pub mod probe;
mod programs;
#[cfg(feature = "cli")]
mod report;
mod request;
mod rules;
mod summary;
mod syntax;

pub use analyzer::analyze;
pub use answer::{
    Answer, ContextFile, Diagnostic, Edit, End, Fix, Load, Probe, Reason, Segment, Severity, Span, Via,
};
pub use error::Error;
pub use request::{Request, Shell, ShellModel};
pub use rules::Rule;
