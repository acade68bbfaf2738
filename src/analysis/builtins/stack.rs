//! `pushd`, `popd` and `dirs`.

use super::NOT_MODELLED;
use super::cd::Target;
use crate::analysis::expand::Arg;
use crate::analysis::simple::Invocation;
use crate::analysis::state::{Stack, State, Status};
use crate::analysis::trace::CdId;
use crate::analysis::variables::Text;
use crate::analysis::{Interpreter, Odds, Paths};

const UNKNOWN_STACK: &str = "the directory stack is not known";

impl Interpreter<'_> {
    pub(super) fn pushd(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        self.print(&mut state, None);
        let Some((stays, operands)) = self.stack_args(call) else {
            return self.unmodelled(state, NOT_MODELLED, out);
        };
        let (mut stack, here) = (state.stack.clone(), state.dir().cloned());
        let position = operands.first().and_then(Arg::known).filter(|text| is_position(text));
        match (operands, position) {
            ([], _) if stays => self.conclude(Odds::Succeeds, state, out),
            ([], _) if !stack.entries.is_empty() => {
                let target = std::mem::replace(&mut stack.entries[0], here);
                self.go_to_entry(target, stack, true, state, out);
            }
            ([], _) if stack.bottomless => self.go_to_entry(None, Stack::UNKNOWN, true, state, out),
            ([], _) if !self.is_zsh() => self.conclude(Odds::Fails, state, out),
            (_, Some(_)) if stays => self.unmodelled(state, NOT_MODELLED, out),
            (_, Some(_)) if stack.bottomless => self.go_to_entry(None, Stack::UNKNOWN, true, state, out),
            (_, Some(position)) => {
                let Some(index) = index(position, &stack) else {
                    return self.conclude(Odds::Fails, state, out);
                };
                stack.entries.insert(0, here);
                stack.entries.rotate_left(index);
                let target = stack.entries.remove(0);
                self.go_to_entry(target, stack, true, state, out);
            }
            ([operand], _) if stays && operand.known().is_some() => {
                state.stack.entries.insert(0, operand.known().map(Text::from));
                self.conclude(Odds::Succeeds, state, out);
            }
            _ => {
                let target = self.target(operands, &state);
                stack.entries.insert(0, here);
                // An unknown operand that is not plainly a path could be a position, or a flag.
                if operands.iter().any(|operand| operand.known().is_none() && !operand.is_single()) {
                    stack = Stack::UNKNOWN;
                }
                let id = self.note_cd(call, operands, &state);
                self.trace.cd(id).pushes = true;
                self.go_with_stack(target, Some(id), stack, false, state, out);
            }
        }
    }

    pub(super) fn popd(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        self.print(&mut state, None);
        state.failed_cd = None;
        let position = self.stack_args(call).and_then(|(stays, operands)| match operands {
            [] => Some((stays, "+0")),
            operands => Some((stays, operands[0].known().filter(|text| is_position(text))?)),
        });
        let Some((stays, position)) = position else { return self.unmodelled(state, NOT_MODELLED, out) };
        let mut stack = state.stack.clone();
        let is_known = !stack.bottomless || position.starts_with('+');
        match index(position, &stack).filter(|_| is_known && !stack.entries.is_empty()) {
            None if stack.bottomless => self.go_to_entry(None, Stack::UNKNOWN, true, state, out),
            None => self.conclude(Odds::Fails, state, out),
            Some(0) if !stays => {
                let target = stack.entries.remove(0);
                self.go_to_entry(target, stack, false, state, out);
            }
            Some(index) => {
                state.stack.entries.remove(index.saturating_sub(1));
                self.conclude(Odds::Succeeds, state, out);
            }
        }
    }

    pub(super) fn dirs(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        self.print(&mut state, None);
        match call.known_args().as_deref() {
            Some(["-c"]) => state.stack = Stack::default(),
            Some(flags) if flags.iter().all(|flag| matches!(*flag, "-l" | "-p" | "-v")) => {}
            Some([position]) if is_position(position) && !self.is_zsh() => {
                return self.conclude(Odds::Unsure, state, out);
            }
            _ => {
                state.stack = Stack::UNKNOWN;
                return self.conclude(Odds::Unsure, state, out);
            }
        }
        self.conclude(Odds::Succeeds, state, out);
    }

    /// Whether `-n` is given, and the operand if there is one. `None` for any other form.
    fn stack_args<'c>(&self, call: Invocation<'c>) -> Option<(bool, &'c [Arg<'c>])> {
        let stays = call.args().first().and_then(Arg::known) == Some("-n") && !self.is_zsh();
        let is_flag = |text: &str| text.starts_with(['-', '+']) && text != "-" && !is_position(text);
        match &call.args()[usize::from(stays)..] {
            [dashes, operand] if dashes.known() == Some("--") && !operand.text.starts_with(['-', '+']) => {
                Some((stays, std::slice::from_ref(operand)))
            }
            [operand] if stays && operand.known().is_none() => None,
            operands @ ([] | [_]) if !operands.iter().any(|operand| is_flag(&operand.text)) => {
                Some((stays, operands))
            }
            _ => None,
        }
    }

    fn go_to_entry(
        &mut self,
        entry: Option<Text>,
        stack: Stack,
        failure_shuffles: bool,
        state: State,
        out: &mut Paths,
    ) {
        let target =
            entry.map_or(Target::Unknown(UNKNOWN_STACK), |text| Target::Path { text, searches_cdpath: true });
        self.go_with_stack(target, None, stack, failure_shuffles || self.is_zsh(), state, out);
    }

    /// Moves the shell, which then has `stack`. A rotation changes the stack even if the move fails.
    fn go_with_stack(
        &mut self,
        target: Target,
        id: Option<CdId>,
        stack: Stack,
        failure_shuffles: bool,
        state: State,
        out: &mut Paths,
    ) {
        let first = out.len();
        self.go(target, state.options.physical, id, state, out);
        for state in &mut out[first..] {
            if state.status == Status::SUCCESS {
                state.stack = stack.clone();
            } else if failure_shuffles {
                state.stack = Stack::UNKNOWN;
            }
        }
    }
}

fn is_position(text: &str) -> bool {
    text.strip_prefix(['+', '-'])
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What `+N` or `-N` counts to, where the working directory is 0.
fn index(position: &str, stack: &Stack) -> Option<usize> {
    let count = position[1..].parse().ok().filter(|count| *count <= stack.entries.len())?;
    Some(if position.starts_with('+') { count } else { stack.entries.len() - count })
}
