//! What differs between hosts, as far as a session's decisions go.

use super::Room;

/// What a host can carry and report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// How a directory that analysis cannot resolve is learnt.
    pub unknown_dir: UnknownDir,
    /// The most that one reply can add to the model's context.
    pub room: Room,
    /// The bytes of a tool's output that are sure to reach the model uncut. An instruction file that a
    /// call prints among more than this is sent all the same. The default is 10,000.
    pub output_bytes: u64,
    /// One shell runs all the commands of a conversation, and keeps its variables, functions and options. They
    /// are then remembered from each command that is not refused.
    pub keeps_shell: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            unknown_dir: UnknownDir::default(),
            room: Room::default(),
            output_bytes: 10_000,
            keeps_shell: false,
        }
    }
}

/// How a directory that analysis cannot resolve is learnt. A `pwd` in a command's output always counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum UnknownDir {
    /// The host gives the shell's `cwd` after the call.
    #[default]
    Reported,
    /// The command is rewritten to record it. This suits a host whose permission rules do not read commands.
    Probed,
    /// The model is asked, once, to add a `pwd` after such a cd.
    Asked,
}
