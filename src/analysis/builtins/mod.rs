//! The builtins that run no other command. Each takes one state, and gives the states that it can end in.

mod assign;
mod cd;
mod control;
mod old_bash;
mod options;
mod stack;
mod test;
mod text;

pub(super) use assign::{declare, let_builtin, read, unset};
pub(super) use cd::{Links, Target, cd, go, note_cd};
pub(super) use control::{exec, exit, kill, leave_loop, trap, wait};
pub(super) use old_bash::is_newer;
pub(super) use options::{set_builtin, shift, shopt};
pub(super) use stack::{dirs, popd, pushd};
pub(super) use test::{condition, decide, note_tested_dir, test, tested_dir};
pub(super) use text::{echo, printf, pwd};
