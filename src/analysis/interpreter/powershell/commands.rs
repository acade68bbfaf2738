//! A command: its redirections, and the function, cmdlet or program that it names.

use super::arguments::{self, Bound, Given, Word};
use super::errors::{self, OnError};
use super::statements::block;
use super::values::{emit, value};
use super::{NOT_MODELLED, calls, files, locations, natives, paths, pipelines, variables};
use crate::analysis::shell::{Object, Sink, State, States, Status};
use crate::analysis::tracker::{Odds, Tracker};
use crate::programs::cmdlets::{Action, Cmdlet};
use crate::syntax::powershell::{Command, Redirect};

/// What it costs to look a name up in the table of cmdlets.
pub(super) const LOOK_UP_STEPS: usize = 16;
/// The parameters whose value names a variable to set.
const SETTERS: &str =
    "OutVariable ErrorVariable WarningVariable InformationVariable PipelineVariable Variable";

pub(super) fn command(
    tracker: &mut Tracker,
    command: &Command,
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    let name = value(tracker, &command.name, &mut state);
    let given = arguments::evaluate(tracker, &command.arguments, &mut state);
    tracker.note_command();
    redirected(tracker, &command.redirects, state, out, |tracker, state, out| match &name {
        Object::Code(code) => calls::call(tracker, code, &given, command.is_dotted, state, out),
        _ => {
            let name = Word { object: name.clone(), span: command.name.span, is_quoted: true };
            named(tracker, &name, command.is_dotted, given, input, state, out)
        }
    });
}

/// Follows `body` under the redirections, where they succeed.
pub(super) fn redirected(
    tracker: &mut Tracker,
    redirects: &[Redirect],
    mut state: State,
    out: &mut States,
    body: impl FnOnce(&mut Tracker, State, &mut States),
) {
    for redirect in redirects {
        let file = Word {
            object: value(tracker, &redirect.file, &mut state),
            span: redirect.file.span,
            is_quoted: true,
        };
        if file.object == Object::Null {
            tracker.scope.errors_discarded |= redirect.takes_errors;
        } else if state.is_running() {
            let odds = files::redirect(tracker, &file, &mut state);
            errors::may_abandon(tracker, odds, &mut state);
        }
        if redirect.takes_output {
            tracker.scope.stdout = Sink::Elsewhere;
        }
    }
    if state.is_running() { body(tracker, state, out) } else { out.push(state) }
}

fn named(
    tracker: &mut Tracker,
    word: &Word,
    is_dotted: bool,
    mut given: Vec<Given>,
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    let (span, written) = (tracker.scope.span, word.object.sketch());
    let mut name = &*written;
    if let Some(target) = locations::shortcut(name) {
        let words = vec![Word { object: Object::text(target), ..word.clone() }];
        (name, given) = ("Set-Location", vec![Given::Value { words, has_commas: false }]);
    }
    tracker.spend(LOOK_UP_STEPS);
    let cmdlet = Cmdlet::named(name, tracker.machine.dialect.is_windows());
    let function = variables::function(&state, name);
    // An alias comes before a function, and a function before a cmdlet.
    let is_contested = cmdlet.is_some_and(|cmdlet| {
        (function.is_some() && !name.contains('-'))
            || (function.is_none() && variables::function(&state, cmdlet.name).is_some())
    });
    let is_opaque = tracker.machine.moving_commands.iter().any(|own| own.eq_ignore_ascii_case(name));
    let why = match (&function, cmdlet) {
        _ if state.lost => "",
        _ if is_contested => "a function has the name of an alias, or of its cmdlet",
        (Some(Object::Code(code)), _) => {
            tracker.trace.run(span, Some(name), state.dir()).redefined = true;
            return calls::call(tracker, code, &given, is_dotted, state, out);
        }
        (Some(_), _) => "which function this is cannot be known before it runs",
        _ if is_opaque && !tracker.pass.presumes => "this is a function or an alias that can move the shell",
        (None, Some(cmdlet)) => {
            tracker.trace.run(span, Some(name), state.dir());
            return run_cmdlet(tracker, cmdlet, &given, input, state, out);
        }
        (None, None) => return natives::program(tracker, word, &given, input, state, out),
    };
    tracker.trace.run(span, word.object.known().as_deref(), state.dir()).redefined = true;
    if state.lost {
        tracker.trace.open_runs_at(span);
    }
    tracker.lose(&mut state, why);
    let bound = Bound::new(&given, &[], &[], [].into_iter());
    calls::hand_over(tracker, bound.words().map(|word| &word.object), &mut state);
    emit(tracker, &mut state, &Object::Unknown);
    let ends = vec![state.clone().with(Status::SUCCESS), state.with(Status::Failure)];
    OnError::Unknown.apply(tracker, ends, out);
}

fn run_cmdlet(
    tracker: &mut Tracker,
    cmdlet: Cmdlet,
    given: &[Given],
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    let bound = Bound::for_cmdlet(given, cmdlet);
    let on_error = error_action(given, &bound, &state);
    if matches!(on_error, OnError::Hide | OnError::Unknown) {
        tracker.scope.errors_discarded = true;
    }
    for name in SETTERS.split(' ').filter_map(|setter| bound.get(setter)) {
        match arguments::object_of(name).known() {
            Some(name) => variables::set(tracker, &mut state, name.trim_start_matches('+'), Object::Unknown),
            None => tracker.lose(&mut state, NOT_MODELLED),
        }
    }
    match cmdlet.action {
        // It gives its preference to its blocks.
        Action::ForEach if bound.has("ErrorAction") => tracker.lose(&mut state, NOT_MODELLED),
        Action::ForEach | Action::Job => {}
        _ => calls::hand_over(tracker, bound.words().map(|word| &word.object), &mut state),
    }
    if !state.is_running() {
        return out.push(state);
    }
    let mut paths = ["Path", "LiteralPath"].into_iter().filter_map(|name| bound.get(name)).flatten();
    let has_empty_path = paths.any(|path| path.object.sketch().is_empty());
    let mut ends = States::new();
    match cmdlet.action {
        Action::ForEach => return pipelines::for_each_object(tracker, &bound, input, state, out),
        Action::SetLocation | Action::PushLocation | Action::PopLocation => {
            locations::change(tracker, cmdlet.action, &bound, input, state, &mut ends)
        }
        Action::StartProcess => natives::start_process(tracker, &bound, state, &mut ends),
        Action::Anything => {
            emit(tracker, &mut state, &Object::Unknown);
            tracker.trace.run_unseen(tracker.scope.span, "this can run any code in the shell");
            tracker.unmodelled(state, "this can run any code in the shell", &mut ends)
        }
        _ => {
            let (output, odds) = plain_cmdlet(tracker, cmdlet, &bound, input, &mut state);
            emit(tracker, &mut state, &output);
            tracker.conclude(if has_empty_path { Odds::Unsure } else { odds }, state, &mut ends);
        }
    }
    if !matches!(cmdlet.action, Action::SetLocation | Action::PushLocation | Action::Fail) || !bound.is_sure {
        let may_be_refused = !bound.is_sure || !bound.extra.is_empty() || has_empty_path;
        errors::add_abandoned(tracker, &ends, may_be_refused || !goes_on_after_errors(cmdlet.action), out);
    }
    on_error.apply(tracker, ends, out);
}

/// Whether a missing path is known not to end the statement. It does for `Select-String` and `Out-File`.
fn goes_on_after_errors(action: Action) -> bool {
    use Action::*;
    matches!(action, Read | List | GetItem | Resolve | NewItem | MakeDir | Copy | Move | Remove | PopLocation)
}

pub(super) fn error_action(given: &[Given], bound: &Bound, state: &State) -> OnError {
    match bound.get("ErrorAction") {
        Some(words) => OnError::of(&arguments::object_of(words)),
        None if given.iter().any(|it| matches!(it, Given::Unknown(_))) => OnError::Unknown,
        None => OnError::preferred(state),
    }
}

/// The output and the odds of a cmdlet that leaves the shell where it is.
fn plain_cmdlet(
    tracker: &mut Tracker,
    cmdlet: Cmdlet,
    bound: &Bound,
    input: Option<&Object>,
    state: &mut State,
) -> (Object, Odds) {
    let usual = errors::usual_odds(tracker);
    match cmdlet.action {
        Action::GetLocation if bound.has_only("") && bound.is_sure => {
            (paths::location(tracker, state), Odds::Succeeds)
        }
        Action::JoinPath => paths::join_path(tracker, bound).map_or((Object::Unknown, usual), |path| {
            let odds = if path.known().is_some() { Odds::Succeeds } else { Odds::CanFail };
            (path, odds)
        }),
        Action::SplitPath => {
            paths::split_path(tracker, bound).map_or((Object::Unknown, usual), |path| (path, Odds::Succeeds))
        }
        Action::Output => match &bound.extra[..] {
            [words] if bound.is_sure && bound.has_only("") && input.is_none() => {
                (arguments::object_of(words), Odds::Succeeds)
            }
            _ => (Object::Unknown, Odds::Succeeds),
        },
        Action::Show => (Object::nothing(), Odds::Succeeds),
        Action::Fail => (Object::nothing(), Odds::Fails),
        Action::Filter => (Object::Many(input.map(Object::each).unwrap_or_default().into()), Odds::CanFail),
        Action::Job => {
            for word in bound.words() {
                if let Object::Code(code) = &word.object {
                    calls::job(tracker, state, |tracker, state| block(tracker, &code.0.body, state));
                }
            }
            state.disk.unsettle();
            (Object::Unknown, usual)
        }
        Action::GetLocation | Action::Inspect => (Object::Unknown, usual),
        _ => files::cmdlet(tracker, cmdlet, bound, input, state),
    }
}
