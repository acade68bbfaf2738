//! What follows an error.
//!
//! A cmdlet's usual error only sets the status. One that ends its statement is `Flow::AbandonLine`, and one
//! that ends the script is `Flow::Throw`. A `catch` takes either of those.

use super::variables;
use crate::analysis::shell::{Flow, Object, State, States, Status};
use crate::analysis::tracker::{Odds, Tracker};

/// The value of `-ErrorAction` or `$ErrorActionPreference`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnError {
    Continue,
    Hide,
    Stop,
    Unknown,
}

impl OnError {
    pub fn of(value: &Object) -> Self {
        match value.known().map(|text| text.to_ascii_lowercase()).as_deref() {
            Some("continue" | "2") => Self::Continue,
            Some("silentlycontinue" | "ignore" | "0" | "4") => Self::Hide,
            Some("stop" | "1") => Self::Stop,
            _ => Self::Unknown,
        }
    }

    pub fn preferred(state: &State) -> Self {
        Self::of(&variables::stored(state, variables::PREFERENCE))
    }

    /// Ends the script in those of `ends` that have failed, if it says to.
    pub fn apply(self, tracker: &mut Tracker, ends: States, out: &mut States) {
        for end in ends {
            match self {
                _ if end.status.is_success() || !end.is_running() => out.push(end),
                Self::Continue | Self::Hide => out.push(end),
                Self::Stop => throw(tracker, end, out),
                Self::Unknown => out.extend([end.clone().leaving(Flow::Throw), end]),
            }
        }
    }
}

/// Outside a `try`, a preference for silence can make even a `throw` go on.
pub(super) fn throw(tracker: &Tracker, state: State, out: &mut States) {
    let state = state.with(Status::Failure);
    if !tracker.scope.is_tried && matches!(OnError::preferred(&state), OnError::Hide | OnError::Unknown) {
        out.push(state.clone().leaving(Flow::AbandonLine));
    }
    out.push(state.leaving(Flow::Throw));
}

pub(super) fn abandoned(state: State) -> State {
    state.with(Status::Failure).leaving(Flow::AbandonLine)
}

/// Goes on after a statement that an error has ended, unless that reaches a `try` or stops the script.
pub(super) fn resume(tracker: &mut Tracker, states: &mut States) {
    for index in 0..states.len() {
        if states[index].flow == Flow::AbandonLine && !tracker.scope.is_tried {
            let preference = OnError::preferred(&states[index]);
            if preference == OnError::Unknown {
                states.push(states[index].clone().leaving(Flow::Throw));
            }
            states[index].flow = if preference == OnError::Stop { Flow::Throw } else { Flow::Onward };
        }
    }
}

/// The odds of something that is not modelled. A `catch` shows that its author does not count on it.
pub(super) fn usual_odds(tracker: &Tracker) -> Odds {
    if tracker.scope.is_caught { Odds::Unsure } else { Odds::CanFail }
}

/// Notes that an expression may end its statement.
pub(super) fn may_abandon(tracker: &mut Tracker, odds: Odds, state: &mut State) {
    match odds {
        _ if !state.is_running() => {}
        Odds::Succeeds => {}
        Odds::CanFail => tracker.abandoned.push(abandoned(state.clone().unexpected())),
        Odds::Unsure => {
            tracker.fork("whether this succeeds cannot be known before it runs");
            tracker.abandoned.push(abandoned(state.clone()));
        }
        Odds::Fails => (state.status, state.flow) = (Status::Failure, Flow::AbandonLine),
    }
}

/// A command that fails may instead end its statement, as one that is not installed does. With `is_usual`,
/// that is as likely as its going on.
pub(super) fn add_abandoned(tracker: &mut Tracker, ends: &States, is_usual: bool, out: &mut States) {
    let matters = |end: &&State| tracker.scope.is_tried || OnError::preferred(end) != OnError::Continue;
    let failed = ends.iter().filter(|end| end.is_running() && !end.status.is_success()).filter(matters);
    let failed: States =
        failed.map(|end| State { expected: end.expected && is_usual, ..end.clone() }).collect();
    if failed.iter().any(|end| end.expected) {
        tracker.fork("whether this error ends its statement is not known");
    }
    out.extend(failed.into_iter().map(abandoned));
}
