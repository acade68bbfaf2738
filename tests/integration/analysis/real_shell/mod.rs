//! Answers, fixes and probes, judged by the real Bash, zsh and PowerShell.

mod commands;
mod grammar;
mod judge;
mod powershell;
mod powershell_commands;
mod probe;
mod properties;
mod sandbox;
mod traps;
