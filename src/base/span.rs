//! Places in a command.

use serde::{Deserialize, Serialize};

/// A range of bytes in the command: the first, and the one after the last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Span(pub usize, pub usize);

impl Span {
    /// The span as a range, for slicing the command.
    pub fn range(self) -> std::ops::Range<usize> {
        self.0..self.1
    }

    pub(crate) fn contains(self, inner: Self) -> bool {
        self.0 <= inner.0 && inner.1 <= self.1
    }
}
