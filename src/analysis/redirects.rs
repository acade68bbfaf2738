//! Redirections: the files they touch, whether they can fail, and where output then goes.

use super::disk::{Change, Entry};
use super::expand::Arg;
use super::state::{Flow, State, Status};
use super::variables::Value;
use super::{Interpreter, Odds, Paths, Sink};
use crate::Via;
use crate::path::dirname;
use crate::syntax::{Descriptor, Redirect, Target, Word};

/// What a command reads as its standard input.
#[derive(Clone, Copy, Default)]
pub(super) enum Stdin<'a> {
    #[default]
    Unknown,
    /// A heredoc or a here-string, with [`super::expand::HOLE`] for each part that is not known.
    Text(&'a str),
}

impl Interpreter<'_> {
    /// Follows `body` under the redirections, where they succeed.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        out: &mut Paths,
        body: impl FnOnce(&mut Self, State, Stdin, &mut Paths),
    ) {
        let (outer, mut stdin) = (self.scope.stdout, None);
        let mut stdout = outer;
        for redirect in redirects {
            let odds = self.perhaps_in_child(&mut state, |this, state| {
                this.open(redirect, state, &mut stdout, &mut stdin)
            });
            if !state.is_running() {
                // It ends the shell for a builtin, and only the command for a program.
                state.flow = Flow::Onward;
                self.lose(&mut state, "a redirection cannot be expanded");
            }
            if odds != Odds::Succeeds {
                let mut failed = state.clone().with(Status::Failure);
                failed.expected &= odds != Odds::CanFail;
                self.side_effects += 1;
                self.errexit(&mut failed);
                out.push(failed);
            }
            match odds {
                Odds::Fails => return,
                Odds::Unsure => {
                    self.fork("whether this redirection works cannot be known before it is tried")
                }
                _ => {}
            }
        }
        self.scope.stdout = stdout;
        body(self, state, stdin.as_deref().map_or(Stdin::Unknown, Stdin::Text), out);
        self.scope.stdout = outer;
    }

    fn open(
        &mut self,
        redirect: &Redirect,
        state: &mut State,
        stdout: &mut Sink,
        stdin: &mut Option<String>,
    ) -> Odds {
        let Some(word) = redirect.target.word() else { return Odds::Succeeds };
        let is_stdout = matches!(redirect.fd, Descriptor::Number(1) | Descriptor::Outputs);
        if let Descriptor::Named(name) = &redirect.fd {
            self.set(state, name, Value::Unknown);
            self.side_effects += 1;
        }
        if redirect.fd == Descriptor::Number(0) {
            *stdin = None;
        }
        let file = match redirect.target {
            Target::Heredoc(_) | Target::HereString(_) => {
                let text = self.sketch(word, state);
                if redirect.fd == Descriptor::Number(0) {
                    *stdin = Some(text);
                }
                return Odds::Succeeds;
            }
            _ => self.file(word, state),
        };
        let Some(file) = file else { return if self.is_zsh() { Odds::Unsure } else { Odds::Fails } };
        let is_duplicate = matches!(redirect.target, Target::Duplicate(_));
        let descriptor = match file.known() {
            Some("/dev/stdout") => Some("1"),
            Some("/dev/stderr") => Some("2"),
            known => known.filter(|text| {
                is_duplicate && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit())
            }),
        };
        // The file may be the substitution's own pipe, by another descriptor or an unknown name.
        if *stdout == Sink::Substitution
            && (file.known().is_none() || (descriptor == Some("1") && !is_stdout))
        {
            state.output = None;
        }
        // zsh sends the output to each of several targets.
        if is_stdout && descriptor == Some("1") && self.is_zsh() {
            state.output = None;
        }
        if is_stdout && descriptor != Some("1") {
            *stdout = Sink::Elsewhere;
        }
        match (descriptor, &redirect.target) {
            (Some("0" | "1" | "2"), _) => Odds::Succeeds,
            (Some("-"), _) if !is_stdout => Odds::Succeeds,
            (Some(_), _) => Odds::Unsure,
            _ if file
                .known()
                .is_some_and(|path| ["/dev/null", "/dev/stdin", "/dev/zero"].contains(&path)) =>
            {
                Odds::Succeeds
            }
            (_, Target::Read(_)) => self.open_to_read(&file, state),
            _ => self.open_to_write(&file, state),
        }
    }

    /// The one word that a redirection's target must expand to.
    fn file<'w>(&mut self, word: &'w Word, state: &mut State) -> Option<Arg<'w>> {
        let mut fields = self.fields(std::slice::from_ref(word), state);
        fields.pop().filter(|_| fields.is_empty())
    }

    fn open_to_read(&mut self, file: &Arg, state: &mut State) -> Odds {
        self.touch_word(state, file, Via::Read);
        let Some(path) = file.known() else { return Odds::CanFail };
        let found = self.find(state, path);
        match (&found.entry, found.firm) {
            _ if self.machine.disk.is_none() => Odds::CanFail,
            (Entry::Missing, true) => Odds::Fails,
            (Entry::Missing | Entry::Unknown, _) | (_, false) => Odds::Unsure,
            (Entry::File, _) if state.disk.unsettled => Odds::CanFail,
            _ => Odds::Succeeds,
        }
    }

    fn open_to_write(&mut self, file: &Arg, state: &mut State) -> Odds {
        self.side_effects += 1;
        self.touch_word(state, file, Via::Write);
        self.write_file(file, state)
    }

    /// Makes or overwrites a file in the overlay.
    pub(super) fn write_file(&mut self, file: &Arg, state: &mut State) -> Odds {
        let Some(path) = file.known().filter(|_| self.machine.disk.is_some()) else {
            state.disk.unsettle();
            return Odds::CanFail;
        };
        let found = self.find(state, path);
        let odds = match found.entry {
            Entry::Dir if found.firm => Odds::Fails,
            _ if path.is_empty() || path.ends_with('/') => Odds::Fails,
            Entry::Unknown => return Odds::CanFail,
            Entry::Special => return Odds::Unsure,
            Entry::Dir | Entry::Link(_) => Odds::Unsure,
            Entry::File if state.options.noclobber => Odds::Unsure,
            Entry::File => Odds::Succeeds,
            Entry::Missing => match self.find(state, dirname(path)).is_dir() {
                Some(true) => Odds::Succeeds,
                Some(false) => Odds::Fails,
                None => Odds::Unsure,
            },
        };
        match odds {
            Odds::Succeeds => self.change(state, &found.path, Change::File, true),
            Odds::Fails => {}
            _ => state.disk.unsettle(),
        }
        odds
    }
}
