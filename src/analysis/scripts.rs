//! Scripts inside the command: `eval`, sourced files, traps and child shells.

use std::rc::Rc;

use super::disk::Entry;
use super::expand::{Arg, HOLE};
use super::redirects::Stdin;
use super::simple::Invocation;
use super::state::{Dir, Flow, Options, State, Status};
use super::trace::Opening;
use super::variables::{Text, Value};
use super::{Flavor, Interpreter, Odds, Paths, Scope, Sink, bulk};
use crate::path::{dirname, file_name};
use crate::syntax::{self, Kind, Redirect, Script, Word, walk};
use crate::{Shell, Via};

/// Words and signs that Dash and Bash read differently, or that only Bash has.
const BASH_WORDS: &str = "pushd popd dirs source shopt declare typeset function select pipefail time let";
const BASH_SIGNS: &str = "[[ [^ =( &> <<< $' |& += ..}";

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
    fn inline(&mut self, text: Option<&str>, unknown: &'static str, state: State, out: &mut Paths) {
        match text.ok_or(unknown).and_then(|text| self.parse(text)) {
            Ok(script) => out.extend(self.within(|_| {}, |this| this.script(&script.body, state))),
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

    /// Follows `bash -c`, or a shell that reads a heredoc. False for one that runs a file.
    pub(super) fn child_shell(
        &mut self,
        shell: Flavor,
        call: Invocation,
        state: &State,
        out: &mut Paths,
    ) -> bool {
        let mut options = Options::default();
        let (mut is_inline, mut reads_stdin, mut modelled) = (false, false, true);
        let mut args = call.args();
        while let Some((flag, rest)) =
            args.split_first().filter(|(first, _)| first.text.starts_with(['-', '+']))
        {
            args = rest;
            match &*flag.text {
                "--" | "-" => break,
                "--version" | "--help" | "-n" => return false,
                "--login" | "--norc" | "--noprofile" => {}
                flags if flags.starts_with("--") => modelled = false,
                flags => {
                    for letter in flags[1..].chars() {
                        is_inline |= letter == 'c';
                        reads_stdin |= letter == 's';
                        let name =
                            (letter == 'o').then(|| args.split_off_first()).flatten().and_then(Arg::known);
                        modelled &= "csl".contains(letter)
                            || options.set(shell, letter, name, flags.starts_with('-'));
                    }
                }
            }
        }
        let (text, arguments) = match (args, call.stdin) {
            ([text, rest @ ..], _) if is_inline => (
                text.known(),
                rest.get(1..).filter(|_| rest.iter().all(Arg::is_single)).or(rest.is_empty().then_some(rest)),
            ),
            ([file, ..], _) if !reads_stdin && modelled && !file.text.starts_with("/dev/") => return false,
            ([_, ..], _) if !reads_stdin => (None, None),
            (rest, Stdin::Text(text)) => {
                // These would read the script's own next lines.
                let reads_itself = has_word(text, "read mapfile readarray");
                (Some(text).filter(|text| !text.contains(HOLE) && !reads_itself), Some(rest))
            }
            (_, Stdin::Unknown) => (None, None),
        };
        if !call.pinned
            && modelled
            && (is_inline || args.is_empty())
            && args.first().is_none_or(Arg::is_single)
        {
            let opening = Opening::Shell {
                script: args.first().map(|script| script.span),
                has_builtin: shell != Flavor::Sh,
            };
            self.trace.openings.insert((self.scope.span, opening));
        }
        let starts_clean = ["BASH_ENV", "ENV", "SHELLOPTS", "BASHOPTS", "ZDOTDIR"]
            .iter()
            .all(|name| state.variables.get(name).is_none())
            && !(self.trace.functions_escape && !state.definitions.functions.is_empty());
        let text =
            text.filter(|text| shell != Flavor::Sh || is_portable(text)).filter(|_| modelled && starts_clean);
        
        self.apart(state.clone(), out, |this, parent| {
            let mut child = this.inherit(parent);
            (child.options, child.arguments) = (options, arguments.and_then(Arg::values));
            let mut ends = Paths::new();
            this.within(
                |scope| {
                    *scope = Scope {
                        guarded: scope.guarded,
                        displaced: scope.displaced,
                        ..Scope::new(shell, scope.span, scope.stdout)
                    }
                },
                |this| {
                    this.inline(text, "the script given to this shell cannot be followed", child, &mut ends);
                    ends =
                        std::mem::take(&mut ends).into_iter().flat_map(|end| this.exit_trap(end)).collect();
                },
            );
            // With nothing to say otherwise, the shell is a program like any other.
            if text.is_none() {
                ends.truncate(1);
                ends.iter_mut().for_each(|end| end.lost = false);
                ends.extend(ends.first().map(|end| end.clone().unexpected().with(Status::Failure)));
            }
            ends
        });
        true
    }

    /// The state in which a child shell starts.
    fn inherit(&mut self, parent: State) -> State {
        self.spend(parent.variables.size());
        let mut cwd = parent.cwd.clone();
        // It keeps the logical path only if PWD still holds that.
        if parent.pwd.text() != parent.dir() {
            let physical = parent.physical_dir().filter(|_| parent.pwd == Value::Unset);
            cwd = physical.map(|dir| Dir::physical(dir));
            if cwd.is_none() && parent.cwd.is_some() {
                self.trace
                    .doubt(self.scope.span, "PWD has been changed, so the child shell's path is not known");
            }
        }
        let is_dir = |this: &mut Self, dir: &Text| {
            this.machine.disk.is_none() || this.find(&parent, dir).is_dir() == Some(true)
        };
        let oldpwd = parent.oldpwd.text().filter(|dir| !self.is_zsh() && is_dir(self, dir)).cloned();
        State {
            expected: parent.expected,
            failed_cd: parent.failed_cd, idle_cd: parent.idle_cd,
            status: Status::SUCCESS,
            pwd: Value::of(cwd.as_ref().map(|dir| Rc::clone(&dir.logical))),
            oldpwd: oldpwd.map_or(Value::Unknown, Value::Text),
            cwd,
            variables: Rc::new(parent.variables.exported()),
            disk: parent.disk,
            output: parent.output,
            ..State::default()
        }
    }
}

/// Whether Dash and Bash read a script alike.
fn is_portable(text: &str) -> bool {
    let has_braces = text.contains('{') && text.contains(',');
    let has_arithmetic = text.replace("$((", "").contains("((");
    !(has_braces
        || has_arithmetic
        || has_word(text, BASH_WORDS)
        || BASH_SIGNS.split(' ').any(|sign| text.contains(sign)))
}

fn has_word(text: &str, words: &str) -> bool {
    let mut found = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_/.".contains(letter));
    found.any(|found| words.split(' ').any(|word| word == found))
}
