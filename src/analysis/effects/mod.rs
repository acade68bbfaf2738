//! What programs touch, print and change on the disk.

mod absences;
mod changes;
mod checkouts;
mod files;
mod git;
mod git_call;
mod installs;
mod misses;
mod other;
mod piped;
mod pure;
mod risk;
mod sweeps;
mod touches;
mod unplaced;
mod watched;
mod workspace;

pub(super) use files::{file_operation, is_file_operation, write_file};
pub(super) use git::git;
pub(super) use other::other_program;
pub(super) use piped::note_piped_writes;
pub(super) use pure::pure;
pub(crate) use risk::has_destructive_word;
pub(super) use sweeps::sweep;
pub(super) use touches::{touch_all, touch_word};
pub(super) use watched::note_plain_run;
