//! Room to recurse, whatever the caller's stack: Windows gives a program only 1 MB.

/// Ordinary commands nest less than this, and so never pay for asking how much stack is left.
const SHALLOW: usize = 12;
/// Enough for one more level, and for what recurses by itself within one, such as arithmetic.
const RESERVE_BYTES: usize = 768 << 10;
const SEGMENT_BYTES: usize = 8 << 20;

/// Runs one level of a recursion that is `depth` deep, on a new stack if this one runs low.
pub(crate) fn with_room<T>(depth: usize, level: impl FnOnce() -> T) -> T {
    if depth < SHALLOW { level() } else { stacker::maybe_grow(RESERVE_BYTES, SEGMENT_BYTES, level) }
}
