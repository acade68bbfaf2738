//! Tells a coding agent's host where a Bash or PowerShell command will run, before it runs.
//!
//! [`analyze`] follows the working directory through a command without executing any of it. Each
//! directory in its [`Answer`] is right, or is absent; [`probe`] then finds it out as the command
//! runs. [`context`] finds the instruction files for a directory, and delivers each once. [`session`] joins
//! the three into all that an agent's host needs for one conversation.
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
// Those macros panic where the stream cannot be written, and escape nothing.
#![cfg_attr(not(test), warn(clippy::print_stdout, clippy::print_stderr))]
// The hosts use parts of the lower layers that nothing else does.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod analyzer;
mod api;
#[cfg(feature = "cli")]
mod audit;
mod base;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
pub mod context;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod hosts;
#[cfg(feature = "cli")]
mod map;
pub mod probe;
mod programs;
mod rules;
#[cfg(test)]
mod schemas;
pub mod session;
mod syntax;

pub use analyzer::analyze;
pub use api::{
    Answer, ContextFile, Diagnostic, Edit, End, Error, Fix, Load, Probe, Reason, Request, Rule, Segment,
    Severity, Shell, ShellModel, ShellState, Touch, Via,
};
pub use base::{Environment, Span};
pub use config::{Config, Mode, RuleFormat};
