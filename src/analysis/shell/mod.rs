//! What is known of a shell at one moment, as plain data.

mod found;
mod object;
mod overlay;
mod scope;
mod state;
mod variables;

pub(super) use found::{Found, LastLink};
pub(super) use object::{Code, Object};
pub(super) use overlay::{Change, Doubts, Loss, Overlay};
pub(super) use scope::{Scope, Sink};
pub(super) use state::{Definitions, Dir, Flow, Function, Options, Stack, State, States, Status};
pub(super) use variables::{STEERING, Text, Value, Variable, is_volatile};
