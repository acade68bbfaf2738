//! What is known of a shell at one moment, as plain data.

mod overlay;
mod scope;
mod state;
mod variables;

pub(super) use overlay::{Change, Overlay};
pub(super) use scope::{Flavor, Scope, Sink};
pub(super) use state::{Dir, Flow, Function, Options, Stack, State, States, Status};
pub(super) use variables::{Text, Value, Variable, is_volatile};
