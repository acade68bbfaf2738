//! The forms of payload that more than one host uses.

pub(super) mod adapter;
pub(super) mod command_hook;
pub(super) mod late_hook;
