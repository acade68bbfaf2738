//! Scripts inside the command: `eval`, sourced files and traps.

use std::rc::Rc;

use super::disk::Entry;
use super::expand::Arg;
use super::simple::Invocation;
use super::state::{Flow, State, Status};
use super::trace::Opening;
use super::variables::{Text, Value};
use super::{Flavor, Interpreter, Odds, Paths, Scope, Sink, bulk};
use crate::path::{dirname, file_name};
use crate::syntax::{self, Kind, Redirect, Script, Word, walk};
use crate::{Shell, Via};

impl Interpreter<'_> {
    fn parse(&mut self, text: &str) -> Result<Rc<Script>, &'static str> {
        let span = self.scope.span;
        let shell = if self.is_zsh() { Shell::Zsh } else { Shell::Bash };
        let key = (span, Text::from(text));
        // Parsing is the costliest work there is, byte for byte.
        if !self.spend(if self.scripts.contains_key(&key) { bulk(text) } else { 8 + 2 * text.len() }) {
            return Err("the command is too complex to follow");
        }
        let script =
            self.scripts.entry(key).or_insert_with(|| syntax::parse(text, shell, Some(span)).map(Rc::new));
        script.clone().map_err(|doubt| doubt.why)
    }

    /// Follows `text` in the current shell.
    pub(super) fn inline(
        &mut self,
        text: Option<&str>,
        unknown: &'static str,
        state: State,
        out: &mut Paths,
    ) {
        match text.ok_or(unknown).and_then(|text| self.parse(text)) {
            Ok(script) => {
                self.reads.add(script.reads);
                out.extend(self.within(|_| {}, |this| this.script(&script.body, state)));
            }
            Err(why) => {
                self.trace.run_unseen(self.scope.span, why);
                self.unmodelled(state, why, out);
            }
        }
    }

    /// Whether `text` is a script that does nothing but echo.
    pub(super) fn only_echoes(&mut self, text: &str, state: &State) -> bool {
        let Ok(script) = self.parse(text) else { return false };
        let mut echoes = !state.definitions.functions.contains_key("echo") && !text.contains(['=', '(', '{']);
        walk(&script.body, &mut |place| {
            echoes &= matches!(&place.command.kind, Kind::Simple(simple) if simple.words.first().and_then(Word::bare) == Some("echo"))
                && place.command.redirects.iter().all(Redirect::is_plain);
        });
        echoes && self.scope.stdout != Sink::Substitution
    }

    pub(super) fn eval(&mut self, call: Invocation, state: State, out: &mut Paths) {
        if let ([script], false) = (call.args(), call.pinned) {
            self.trace.openings.insert((self.scope.span, Opening::Eval(script.span)));
        }
        let args = call.known_args().filter(|args| args.first().is_none_or(|first| !first.starts_with('-')));
        self.inline(
            args.map(|args| args.join(" ")).as_deref(),
            "the text given to eval is not known",
            state,
            out,
        );
    }

    pub(super) fn source(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        const UNSEEN: &str = "the sourced file cannot be followed";
        let [file] = call.args() else { return self.unmodelled(state, UNSEEN, out) };
        self.touch_word(&state, file, Via::Read);
        let found = file.known().map(|path| self.find(&state, path));
        if self.is_activate(file, &state) {
            for name in ["PATH", "PS1", "VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "PYTHONHOME"] {
                self.set(&mut state, name, Value::Unknown);
            }
            return match found.is_some_and(|found| found.is_missing()) {
                true => out.push(state.with(Status::Code(1))),
                false => self.conclude(Odds::CanFail, state, out),
            };
        }
        // A name with no slash is looked for on PATH first.
        let found = found.filter(|found| file.text.contains('/') && found.firm);
        if found.as_ref().is_some_and(|found| found.is_missing()) && self.scope.shell != Flavor::Sh {
            return out.push(state.with(Status::Failure));
        }
        let readable = found.filter(|found| {
            found.entry == Entry::File && !state.disk.unsettled && state.disk.is_original(&found.path)
        });
        let text = readable
            .and_then(|found| self.machine.disk?.read(&found.path))
            .filter(|text| !text.contains('\0'));
        let Some(text) = text else { return self.unmodelled(state, UNSEEN, out) };
        let first = out.len();
        self.within(|scope| scope.can_return = true, |this| this.inline(Some(&text), UNSEEN, state, out));
        for state in out[first..].iter_mut().filter(|state| state.flow == Flow::Return) {
            state.flow = Flow::Onward;
        }
    }

    /// Whether `file` is the script that activates a Python virtualenv.
    fn is_activate(&mut self, file: &Arg, state: &State) -> bool {
        let scripts = dirname(&file.text);
        if file_name(&file.text) != "activate" || !matches!(file_name(scripts), "bin" | "Scripts") {
            return false;
        }
        let home = dirname(scripts);
        let is_named_so = file_name(home).to_ascii_lowercase().contains("env");
        is_named_so || (file.known().is_some() && self.find(state, &format!("{home}/pyvenv.cfg")).exists())
    }

    /// The states after the EXIT trap, if there is one, has run.
    pub(super) fn exit_trap(&mut self, mut state: State) -> Paths {
        let Some((text, span)) = state.definitions.exit_trap.clone() else { return vec![state] };
        Rc::make_mut(&mut state.definitions).exit_trap = None;
        let (status, mut ends) = (state.status, Paths::new());
        self.within(
            |scope| *scope = Scope::new(scope.shell, span, scope.stdout),
            |this| {
                this.inline(
                    text.as_deref(),
                    "the EXIT trap is not known",
                    state.leaving(Flow::Onward),
                    &mut ends,
                )
            },
        );
        ends.into_iter().map(|end| if end.is_running() { end.with(status) } else { end }).collect()
    }
}
