//! A host's constants.

use super::Room;

/// What a host can carry and report. It is the simplest [`Host`](super::Host).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The name that `whither loaded` shows.
    pub name: Option<&'static str>,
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
    /// Which of a call's two replies has the text for the model.
    pub timing: Timing,
    /// It can run a reply's `command` in place of the model's. By default it can.
    pub takes_rewrites: bool,
    /// A conversation may have no `start` event, so its first call brings the instruction against needless cds.
    pub introduces_with_call: bool,
    /// Whether it loads an instruction file by itself although the model has had that in another way.
    pub second_copy: SecondCopy,
}

impl Profile {
    pub(crate) const DEFAULT: Self = Self {
        name: None,
        unknown_dir: UnknownDir::Reported,
        room: Room::Unlimited,
        output_bytes: 10_000,
        keeps_shell: false,
        timing: Timing::Before,
        takes_rewrites: true,
        introduces_with_call: false,
        second_copy: SecondCopy::Always,
    };
}

impl Default for Profile {
    fn default() -> Self {
        Self::DEFAULT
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

/// Which of a call's two replies has the text for the model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Timing {
    /// The reply to `before` has all that is known by then.
    #[default]
    Before,
    /// The reply to `after` has it all, so nothing counts as given with a call that never ran.
    After,
}

/// Whether a host loads an instruction file by itself although the model has had that in another way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SecondCopy {
    /// It does.
    #[default]
    Always,
    /// It does, unless the model has read that very file with the host's tool, even in part. So the model is
    /// asked to read a long one.
    UnlessRead,
    /// It does not.
    Never,
}
