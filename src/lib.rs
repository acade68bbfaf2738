//! Tells a coding agent's host where a Bash command will run, before it runs.

#![warn(missing_docs)]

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
#[cfg(feature = "cli")]
mod hosts;
mod path;
pub mod probe;
mod programs;
mod request;
mod rules;

pub use analyzer::analyze;
pub use answer::{
    Answer, ContextFile, Diagnostic, Edit, End, Fix, Load, Probe, Reason, Segment, Severity, Span, Via,
};
pub use error::Error;
pub use request::{Request, Shell, ShellModel};
pub use rules::Rule;
