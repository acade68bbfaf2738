//! Follows PowerShell, and leaves the same trace as Bash does. docs/powershell.md says what is followed.
//!
//! A program goes through the same code as under Bash. Each function here takes one state, and either gives
//! the states that it can end in, or for an expression joins those into one.

mod arguments;
mod calls;
mod child;
mod commands;
mod dotnet;
mod errors;
mod files;
mod locations;
mod loops;
mod natives;
mod operators;
mod overlay;
mod paths;
mod pipelines;
mod statements;
mod values;
mod variables;

use crate::analysis::shell::{Dir, Object, Stack, State, States, Value};
use crate::analysis::tracker::Tracker;
use crate::base::Span;
use crate::syntax::powershell::Script;
pub(super) use child::child_shell;

const NOT_MODELLED: &str = "this part of PowerShell is not modelled";

/// Follows a whole script in a new shell.
pub(super) fn script(tracker: &mut Tracker, script: &Script, mut state: State) -> States {
    start(tracker, &mut state);
    if let Some(span) = script.error {
        // PowerShell runs nothing of a script with a syntax error, but the error may be the grammar's alone.
        let lose = |tracker: &mut Tracker| tracker.lose(&mut state, "the grammar cannot parse this");
        at(tracker, span, lose);
    }
    statements::block(tracker, &script.body, state)
}

fn start(tracker: &mut Tracker, state: &mut State) {
    let dialect = tracker.machine.dialect;
    // Unlike Bash, it asks the system where it is.
    if !dialect.is_windows()
        && let Some(real) = state.physical_dir()
    {
        state.cwd = Some(Dir::physical(real.clone()));
    }
    (state.pwd, state.oldpwd) = (Value::of(state.dir_text()), Value::Unknown);
    state.stack = if tracker.is_persistent() { Stack::UNKNOWN } else { Stack::default() };
    let home = |name| variables::get(tracker, state, name).known().and_then(|home| dialect.absolute(&home));
    let names: &[&str] = if dialect.is_windows() { &["env:USERPROFILE", "env:HOME"] } else { &["env:HOME"] };
    let home = names.iter().copied().find_map(home);
    for (name, dir) in [("home", home), (variables::PROCESS_DIR, state.dir().cloned())] {
        variables::define(
            state,
            name,
            dir.map_or(Object::Unknown, |dir| Object::Text(paths::shown(tracker, &dir))),
        );
    }
    variables::define(state, variables::PREFERENCE, Object::text("Continue"));
}

/// Runs `inner` as the command at `span`.
fn at<T: Default>(tracker: &mut Tracker, span: Span, inner: impl FnOnce(&mut Tracker) -> T) -> T {
    tracker.within(|scope| scope.span = span, |tracker| inner(tracker))
}
