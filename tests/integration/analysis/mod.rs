//! Following a command.

mod long_lists;
mod powershell;
mod real_shell;
mod rebuilt;
mod set_up;
