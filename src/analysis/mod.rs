//! Follows every way through a command, and runs none of it.
//!
//! Success and failure each get a state of their own. Whatever is not modelled and could move the
//! shell or set a variable makes that unknown.
//!
//! Each part knows only those before it: `trace`, `shell`, `machine`, `tracker`, `expand`, `invocation`,
//! `builtins`, `effects`, `interpreter`.

mod builtins;
mod effects;
mod expand;
mod interpreter;
mod invocation;
mod machine;
mod shell;
mod trace;
mod tracker;

pub(crate) use effects::has_destructive_word;
pub(crate) use interpreter::{follow, program_of};
pub(crate) use machine::Machine;
pub(crate) use trace::{
    Absence, Attempt, Cd, Failure, Flavor, GitAct, Matching, Miss, Need, Opening, Outcome, Risk, Sought,
    Stumble, Touch, Trace, WatchedRun, WatchedWrite, ZshWord,
};
