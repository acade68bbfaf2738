//! Word expansion. What cannot be known stays as a hole in the result.

mod arg;
mod arithmetic;
mod braces;
mod fields;
mod globs;
mod parameters;
mod patterns;
mod samples;
mod zsh_words;

use std::borrow::Cow;
use std::rc::Rc;

use super::shell::{Flow, State, Status, Text, Value};
use super::trace::Flavor;
use super::tracker::Tracker;
use crate::base::limits;
use crate::syntax::{Assignment, Block, Operation, Part, Quotes, Word};
pub(super) use arg::{Arg, Certainty};
pub(super) use arithmetic::evaluate;
use arithmetic::forget_assigned;
pub(super) use fields::refuse_unmatched;
pub(super) use globs::{dictionary_order, matches};
pub(super) use samples::keep_samples;

/// Stands for text that is not known. No real word can hold it.
pub(super) const HOLE: char = '\0';

/// Expands words. It knows nothing of control flow: `commands` follows the commands inside a word.
pub(super) struct Expander<'t, 'm> {
    pub tracker: &'t mut Tracker<'m>,
    pub commands: &'t dyn InnerCommands,
}

pub(super) trait InnerCommands {
    /// Follows `$(...)`, and returns its output if that is known.
    fn output(&self, tracker: &mut Tracker, body: &Block, state: &mut State) -> Option<Text>;
    /// Follows `<(...)` or `>(...)`.
    fn start(&self, tracker: &mut Tracker, body: &Block, state: &mut State);
}

/// A piece of a word, after substitution and before splitting.
enum Chunk<'w> {
    Text(Cow<'w, str>, Quoting),
    Hole(Quoting),
    /// The gap between two elements of `"$@"`.
    Break,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Quoted,
    /// Written without quotes: it can be a glob.
    Bare,
    /// The result of an unquoted expansion: it is split, and can be a glob.
    Loose,
}

/// How likely an expansion is to fail.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chance {
    /// Only a surprising value would do it.
    Remote,
    /// It can go either way.
    Real,
}

/// Where a tilde is special, besides the start of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tildes {
    AtStart,
    /// After each `:` too.
    InValue,
}

impl<'m> Expander<'_, 'm> {
    /// Expands something that is nested in a word, unless it is nested too deeply.
    fn nested<T: Default>(&mut self, inner: impl FnOnce(&mut Expander<'_, 'm>) -> T) -> T {
        let commands = self.commands;
        self.tracker.within(|_| {}, |tracker| inner(&mut Expander { tracker, commands }))
    }

    /// A word that is neither split nor globbed, if all of it is known.
    pub fn string(&mut self, word: &Word, state: &mut State) -> Option<String> {
        Some(self.sketch(word, state)).filter(|text| !text.contains(HOLE))
    }

    /// A word that is neither split nor globbed, with a [`HOLE`] for each part that is not known.
    pub fn sketch(&mut self, word: &Word, state: &mut State) -> String {
        let chunks = self.chunks(&word.parts, Tildes::AtStart, state);
        concat(&chunks)
    }

    pub fn assigned_value(&mut self, assignment: &Assignment, state: &mut State) -> Value {
        if let [Part::Array(words)] = &assignment.value.parts[..] {
            let items = self.fields(words, state);
            let is_keyed = words
                .iter()
                .any(|word| matches!(word.parts.first(), Some(Part::Bare(text)) if text.starts_with('[')));
            if is_keyed {
                for item in &items {
                    self.tracker.trace.note_zsh_word(item.span, None);
                    forget_assigned(self.tracker, &item.text[..item.text.find("]=").unwrap_or(0)], state);
                }
                return Value::SomeArray;
            }
            refuse_unmatched(self.tracker, &items, state);
            let texts = items.iter().map(Arg::known_in_place);
            return texts.collect::<Option<_>>().map_or(Value::SomeArray, Value::Array);
        }
        let text = concat(&self.chunks(&assignment.value.parts, Tildes::InValue, state));
        if assignment.element {
            forget_assigned(self.tracker, &text[..text.rfind("]=").unwrap_or(text.len())], state);
        }
        Value::of(Some(text).filter(|text| !text.contains(HOLE)))
    }

    fn chunks<'w>(&mut self, parts: &'w [Part], tildes: Tildes, state: &mut State) -> Vec<Chunk<'w>> {
        let mut chunks = Vec::with_capacity(parts.len());
        let mut bytes = 0;
        for (index, part) in parts.iter().enumerate() {
            let first = chunks.len();
            match part {
                _ if !state.is_running() => break,
                Part::Bare(text) if text.contains('~') => {
                    self.tildes(text, tildes, (index == 0, index + 1 == parts.len()), state, &mut chunks);
                }
                _ => self.part(part, state, &mut chunks),
            }
            let added: usize = chunks[first..]
                .iter()
                .map(|chunk| if let Chunk::Text(text, _) = chunk { text.len() } else { 0 })
                .sum();
            bytes += added;
            if !self.tracker.spend(1 + added / 64 + (chunks.len() - first) / 4) || bytes > limits::VALUE_BYTES
            {
                chunks = vec![Chunk::Hole(Quoting::Loose)];
            }
        }
        chunks
    }

    fn part<'w>(&mut self, part: &'w Part, state: &mut State, chunks: &mut Vec<Chunk<'w>>) {
        match part {
            Part::Bare(text) => chunks.push(Chunk::Text(text.into(), Quoting::Bare)),
            Part::Quoted(text) => chunks.push(Chunk::Text(text.into(), Quoting::Quoted)),
            Part::Parameter { parameter, quotes } => {
                if matches!(parameter.operation, Operation::Value) {
                    self.tracker.note_read(state, &parameter.name);
                }
                self.nested(|this| this.parameter(parameter, *quotes, state, chunks));
            }
            Part::Substitution { body, quotes } => {
                let output = self.commands.output(self.tracker, body, state);
                let is_quoted = *quotes == Quotes::Inside;
                let quoting = if is_quoted { Quoting::Quoted } else { Quoting::Loose };
                // zsh splits the output, and does not glob it.
                let output = output
                    .filter(|text| is_quoted || !self.tracker.is_zsh() || !text.contains(['*', '?', '[']));
                chunks.push(Chunk::of(output.as_deref().map(|text| text.trim_end_matches('\n')), quoting));
            }
            Part::Process(body) => {
                self.commands.start(self.tracker, body, state);
                chunks
                    .extend([Chunk::Text("/dev/fd/".into(), Quoting::Quoted), Chunk::Hole(Quoting::Quoted)]);
            }
            Part::Arithmetic(expression) => {
                let value = self.nested(|this| this.arithmetic(expression, state));
                chunks.push(Chunk::of(value.map(|value| value.to_string()).as_deref(), Quoting::Quoted));
            }
            Part::Array(words) => {
                self.fields(words, state);
                chunks.push(Chunk::Hole(Quoting::Quoted));
            }
            Part::Opaque => chunks.push(Chunk::Hole(Quoting::Quoted)),
            Part::Invalid => {
                const WHY: &str = "an expansion is not valid, or is not modelled";
                self.tracker.trace.run_unseen(self.tracker.scope.span, WHY);
                self.tracker.lose(state, WHY);
                chunks.push(Chunk::Hole(Quoting::Loose));
            }
        }
    }

    /// Expands the tildes in unquoted text, which may start and end its word.
    fn tildes<'w>(
        &mut self,
        text: &'w str,
        tildes: Tildes,
        (starts, ends): (bool, bool),
        state: &mut State,
        chunks: &mut Vec<Chunk<'w>>,
    ) {
        let mut pieces =
            text.split_inclusive(|letter| letter == ':' && tildes == Tildes::InValue).enumerate().peekable();
        while let Some((index, piece)) = pieces.next() {
            let ends_word = ends && pieces.peek().is_none();
            let end = piece.find(['/', ':']).or(if ends_word { Some(piece.len()) } else { None });
            let is_prefix = piece.starts_with('~') && (starts || index > 0);
            let (true, Some(end)) = (is_prefix, end) else {
                // Quotes after the tilde make it plain text in Bash, but not in zsh.
                chunks.push(if is_prefix && self.tracker.is_zsh() {
                    Chunk::Hole(Quoting::Quoted)
                } else {
                    Chunk::Text(piece.into(), Quoting::Bare)
                });
                continue;
            };
            let dir = match &piece[1..end] {
                "" => self.tracker.get(state, "HOME"),
                "+" if self.tracker.scope.shell != Flavor::Sh => self.tracker.get(state, "PWD"),
                "-" if self.tracker.scope.shell != Flavor::Sh => self.tracker.get(state, "OLDPWD"),
                digits
                    if self.tracker.scope.shell == Flavor::Bash
                        && digits.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    let mut stack =
                        std::iter::once(state.dir_text()).chain(state.stack.entries.iter().cloned());
                    Value::of(digits.parse().ok().and_then(|position| stack.nth(position)?))
                }
                _ if self.tracker.is_zsh() => {
                    may_leave(self.tracker, state, Flow::Exit, Chance::Real);
                    Value::Unknown
                }
                _ => Value::Unknown,
            };
            chunks.push(Chunk::of(dir.text().map(|dir| &**dir), Quoting::Quoted));
            chunks.push(Chunk::Text(piece[end..].into(), Quoting::Bare));
        }
    }

    /// Follows an expansion that may or may not happen.
    pub fn perhaps<T>(&mut self, state: &mut State, expand: impl FnOnce(&mut Self, &mut State) -> T) -> T {
        let mut other = state.clone();
        let result = expand(self, &mut other);
        if !other.is_running() {
            self.tracker.fork("an expansion here can fail");
            self.tracker.abandoned.push(other);
        } else if !other.is_like(state) {
            if other.status != state.status {
                (state.status, other.status) = (Status::Any, Status::Any);
                self.tracker.substitution_ends.push((Status::SUCCESS, state.expected));
            }
            if other.cwd != state.cwd {
                other.lost = true;
            }
            self.tracker.join(state, &other);
            if other.lost {
                state.lose();
            }
        }
        result
    }

    /// Follows an expansion that a program's own process may do, so that what it assigns may be lost.
    pub fn perhaps_in_child<T>(
        &mut self,
        state: &mut State,
        expand: impl FnOnce(&mut Self, &mut State) -> T,
    ) -> T {
        let before = Rc::clone(&state.variables);
        let result = expand(self, state);
        if !Rc::ptr_eq(&before, &state.variables) && self.tracker.spend(before.size()) {
            state.variables_mut().join(&before);
        }
        result
    }
}

/// Notes that an expansion can fail, and that the shell then leaves by `flow`.
fn may_leave(tracker: &mut Tracker, state: &State, flow: Flow, chance: Chance) {
    let mut failed = state.clone();
    if chance == Chance::Remote {
        failed.expected = false;
    } else {
        tracker.fork("an expansion here can fail, which stops the command");
    }
    leave(tracker, &mut failed, flow);
    tracker.abandoned.push(failed);
}

/// Fails an expansion.
fn leave(tracker: &mut Tracker, state: &mut State, flow: Flow) {
    tracker.note_side_effect();
    state.status = Status::Failure;
    state.flow = match tracker.scope.shell {
        Flavor::Bash if !state.options.errexit => flow,
        Flavor::Zsh => Flow::AbandonLine,
        _ => Flow::Exit,
    };
    // With errexit, whether Bash goes on at the next line depends on the kind of error.
    if state.flow != flow && tracker.scope.shell == Flavor::Bash {
        tracker.abandoned.push(state.clone().leaving(flow));
    }
}

impl Chunk<'_> {
    fn of(text: Option<&str>, quoting: Quoting) -> Self {
        text.map_or(Self::Hole(quoting), |text| Self::Text(text.to_owned().into(), quoting))
    }
}

fn concat(chunks: &[Chunk]) -> String {
    let texts = chunks.iter().map(|chunk| match chunk {
        Chunk::Text(text, _) => text,
        Chunk::Hole(_) => "\0",
        Chunk::Break => " ",
    });
    texts.collect()
}
