//! The public types of a request and its answer, as plain data.

mod answer;
mod error;
mod request;
mod rule;
mod shell_state;

pub use answer::{
    Answer, ContextFile, Diagnostic, Edit, End, Fix, Load, Probe, Reason, Segment, Severity, Touch, Via,
};
pub use error::Error;
pub use request::{Request, Shell, ShellModel};
pub(crate) use rule::Level;
pub use rule::Rule;
pub use shell_state::ShellState;
