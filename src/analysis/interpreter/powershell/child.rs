//! `pwsh -Command` and `powershell -Command`, from any shell.

use std::rc::Rc;

use crate::analysis::expand::{Arg, HOLE};
use crate::analysis::interpreter::Interpreter;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Flow, Scope, Sink, State, States, Status};
use crate::analysis::trace::Flavor;
use crate::analysis::tracker::Tracker;
use crate::api::Shell;
use crate::base::path_text::file_name;
use crate::syntax::powershell;

/// The flags that change nothing that is followed, each with the shortest form that is taken here.
const SWITCHES: [(&str, usize); 5] =
    [("noprofile", 3), ("noninteractive", 4), ("nologo", 3), ("sta", 3), ("mta", 3)];
const WITH_VALUES: [(&str, usize); 5] =
    [("executionpolicy", 2), ("ep", 2), ("windowstyle", 3), ("inputformat", 3), ("outputformat", 3)];

pub(super) fn is_powershell(program: &str) -> bool {
    let is_plain = !file_name(program).contains('.') || program.to_ascii_lowercase().ends_with(".exe");
    program.contains(['w', 'W']) && Shell::of_program(program) == Shell::Powershell && is_plain
}

/// The script, if it is known and every flag before it is modelled.
fn script_of(call: Invocation) -> Option<String> {
    let mut args = call.args();
    loop {
        let flag = args.split_off_first()?.known()?.strip_prefix('-')?.to_ascii_lowercase();
        let is = |(name, shortest): &(&str, usize)| flag.len() >= *shortest && name.starts_with(&flag);
        if is(&("command", 1)) {
            break;
        } else if WITH_VALUES.iter().any(is) {
            args.split_off_first()?;
        } else if !SWITCHES.iter().any(is) {
            return None;
        }
    }
    let text = args.iter().map(Arg::known).collect::<Option<Vec<_>>>()?.join(" ");
    if text == "-" { call.stdin.filter(|text| !text.contains(HOLE)).map(String::from) } else { Some(text) }
}

/// Follows the script of a child PowerShell. False for any other call, which is a program like any other.
pub(in crate::analysis::interpreter) fn child_shell(
    tracker: &mut Tracker,
    call: Invocation,
    state: &State,
    out: &mut States,
) -> bool {
    let Some(text) = call.name().filter(|name| is_powershell(name)).and_then(|_| script_of(call)) else {
        return false;
    };
    let span = tracker.scope.span;
    let script =
        if tracker.spend(8 + 2 * text.len()) { powershell::parse(&text, Some(span)).ok() } else { None };
    let Some(script) = script else { return false };
    tracker.note_side_effect();
    tracker.reads.status |= script.reads_status;
    // No probe can see inside, and what was lost there is none of the outer shell's.
    let functions_escape = tracker.trace.functions_escape;
    let first = out.len();
    Interpreter { tracker }.apart(state.clone(), out, |this, parent| {
        let Scope { guarded, conditional, errors_discarded, displaced, .. } = this.tracker.scope;
        let scope = Scope::new(Flavor::Powershell, span, Sink::Elsewhere);
        this.tracker.scope =
            Scope { guarded, conditional, errors_discarded, displaced, is_pinned: true, ..scope };
        this.tracker.spend(parent.variables.size());
        let child = State {
            expected: parent.expected,
            failed_cd: parent.failed_cd,
            status: Status::SUCCESS,
            variables: Rc::new(parent.variables.exported()),
            cwd: parent.cwd,
            disk: parent.disk,
            ..State::default()
        };
        let ends = super::script(this.tracker, &script, child).into_iter();
        ends.map(|end| if end.flow == Flow::Throw { end.with(Status::Failure) } else { end }).collect()
    });
    out[first..].iter_mut().for_each(|end| {
        end.output = if tracker.scope.stdout == Sink::Substitution { None } else { state.output.clone() }
    });
    tracker.trace.functions_escape = functions_escape;
    if script.error.is_some() {
        tracker.trace.run_unseen(span, "the grammar cannot parse this");
    }
    true
}
