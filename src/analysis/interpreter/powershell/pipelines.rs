//! Pipelines, and the cmdlets that run a script block for each object.

use super::arguments::Bound;
use super::statements::{block, each, run_with_input, settle};
use super::values::{captured, emit};
use super::{calls, loops, variables};
use crate::analysis::shell::{Code, Flow, Object, State, States, Status};
use crate::analysis::tracker::Tracker;
use crate::syntax::powershell::{Kind, Node};

const TANGLED: &str = "the stages of this pipeline take turns, and one of them moves the shell";

/// All stages run in the shell itself, an object at a time. They are followed one after the other, which
/// gives the same directories unless one moves the shell while another is at work.
pub(super) fn pipeline(tracker: &mut Tracker, stages: &[Node], mut state: State, out: &mut States) {
    let (mut ends, is_tangled) = in_order(tracker, stages, state.clone());
    if is_tangled && !state.lost && !tracker.pass.presumes {
        tracker.lose(&mut state, TANGLED);
        ends = in_order(tracker, stages, state).0;
    }
    out.extend(ends);
}

fn in_order(tracker: &mut Tracker, stages: &[Node], state: State) -> (States, bool) {
    let (mut is_tangled, mut is_busy) = (false, false);
    let (start, outer) = (state.variables.clone(), state.emitted.clone());
    let mut states = vec![state];
    // Between stages, a state has the objects in the pipe as its output, and has failed if any stage has.
    for (index, stage) in stages.iter().enumerate() {
        let (before, later) = (tracker.activity(), &stages[index + 1..]);
        let ways = states.len();
        states = each(states, |mut state, out| {
            let input = std::mem::replace(&mut state.emitted, outer.clone());
            let (input, so_far) =
                if index == 0 { (None, Status::SUCCESS) } else { (Some(&input), state.status) };
            let follow = |tracker: &mut Tracker, state, out: &mut States| {
                run_with_input(tracker, stage, input, state, out)
            };
            let first = out.len();
            if later.is_empty() {
                follow(tracker, state, out);
            } else {
                for (mut end, output) in captured(tracker, state, follow) {
                    // A later stage may stop this one early.
                    if end.variables != start && !end.lost {
                        end.variables_mut().join(&start);
                    }
                    out.push(if end.is_running() { State { emitted: output, ..end } } else { end });
                }
            }
            for end in out[first..].iter_mut().filter(|end| end.is_running() && end.status.is_success()) {
                end.status = so_far;
            }
        });
        settle(tracker, &mut states);
        let after = tracker.activity();
        is_tangled |= after.moves != before.moves && (is_busy || !later.iter().all(only_discards));
        is_busy |=
            after.commands > before.commands + ways || (index > 0 && after.cwd_reads != before.cwd_reads);
    }
    (states, is_tangled)
}

fn only_discards(stage: &Node) -> bool {
    let Kind::Command(command) = &stage.kind else { return false };
    let name = command.name.literal().unwrap_or_default().to_ascii_lowercase();
    matches!(&*name, "out-null" | "out-host" | "out-string") && command.redirects.is_empty()
}

/// `ForEach-Object`, whose blocks share the variables of their caller.
pub(super) fn for_each_object(
    tracker: &mut Tracker,
    bound: &Bound,
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    if let Some(Object::Code(code)) = bound.single("Parallel") {
        calls::job(tracker, &mut state, |tracker, state| block(tracker, &code.0.body, state));
        return out.push(state.with(Status::Any));
    }
    let is_plain = bound.is_sure && bound.extra.is_empty() && bound.has_only("Process Begin End");
    let code = |name| match bound.single(name) {
        Some(Object::Code(code)) if code.0.parameters.is_empty() => Some(Some(code)),
        _ => {
            if bound.has(name) {
                None
            } else {
                Some(None)
            }
        }
    };
    let (true, Some(begin), Some(Some(process)), Some(end)) =
        (is_plain, code("Begin"), code("Process"), code("End"))
    else {
        // As in `% Name`. A variable that is not known may hold a script block.
        if bound.words().any(|word| word.object == Object::Unknown) {
            tracker.lose(&mut state, "the script block is not known");
        }
        calls::hand_over(tracker, bound.words().map(|word| &word.object), &mut state);
        emit(tracker, &mut state, &Object::Unknown);
        return out.push(state.with(Status::Any));
    };
    let outer = variables::replace_current(&mut state, Object::Unknown);
    let once = |tracker: &mut Tracker, code: Option<&Code>, states| match code {
        Some(code) => {
            each(states, |state, out| out.extend(calls::returned(block(tracker, &code.0.body, state))))
        }
        None => states,
    };
    let items = input.cloned().unwrap_or_else(|| Object::list([Object::Unknown]));
    tracker.scope.inevitable = false;
    let begun = once(tracker, begin, vec![state]);
    let ends = each(begun, |state, out| {
        out.extend(loops::over(tracker, &items, state, |tracker, mut state, item, left| {
            variables::replace_current(&mut state, item.clone());
            let ends = once(tracker, Some(process), vec![state]).into_iter();
            let (again, leaving): (States, States) = ends.partition(|end| end.flow == Flow::Onward);
            left.extend(leaving);
            again
        }))
    });
    let ends = variables::with_current(once(tracker, end, ends), &outer);
    out.extend(each(ends, |end, out| out.push(end.with(Status::Any))));
}
