//! The formats of path instructions, each by the tool that it is from.

use serde::{Deserialize, Serialize};

/// A format of path instructions, as `rule-formats` names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RuleFormat {
    /// `.claude/rules`
    Claude,
    /// `.cursor/rules`
    Cursor,
    /// `.github/instructions`
    Copilot,
    /// `.qwen/rules`
    Qwen,
}

impl RuleFormat {
    pub(crate) const ALL: [Self; 4] = [Self::Claude, Self::Cursor, Self::Copilot, Self::Qwen];
}
