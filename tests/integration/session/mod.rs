//! What a conversation is told, and what is remembered of it.

mod damage;
mod delivery;
mod embedding;
mod losses;
mod once;
mod results;
mod secrets;
mod shell;
mod trouble;
mod worktrees;
