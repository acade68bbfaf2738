//! Builtins that print: `echo`, `printf` and `pwd`. Their output matters only in a substitution.

use crate::analysis::simple::Invocation;
use crate::analysis::state::State;
use crate::analysis::variables::Value;
use crate::analysis::{Flavor, Interpreter, Odds, Paths, Sink};
use crate::limits;

impl Interpreter<'_> {
    pub(super) fn echo(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        if self.scope.stdout == Sink::Substitution {
            let text = call.known_args().and_then(|args| {
                let flags =
                    args.first().filter(|first| matches!(**first, "-n" | "-e" | "-ne" | "-en")).copied();
                let newline = if flags.is_some_and(|flags| flags.contains('n')) { "" } else { "\n" };
                let text = args[usize::from(flags.is_some())..].join(" ") + newline;
                let escapes = text.contains('\\') && (flags.is_some() || self.scope.shell != Flavor::Bash);
                let is_portable = flags.is_none() || self.scope.shell != Flavor::Sh;
                (!text.starts_with('-') && !escapes && is_portable).then_some(text)
            });
            self.print(&mut state, text.as_deref());
        }
        self.conclude(Odds::Succeeds, state, out);
    }

    pub(super) fn printf(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        let (name, args) = match call.args() {
            [flag, name, args @ ..] if flag.known() == Some("-v") => (Some(name), args),
            [flag, args @ ..] if flag.known() == Some("--") => (None, args),
            args => (None, args),
        };
        let Some((format, values)) = args.split_first() else {
            return self.conclude(Odds::Fails, state, out);
        };
        // `-vNAME` and `%n` assign too, and a format that is not known could be either.
        let may_be_flag = format.text.starts_with("-v")
            || (format.text.starts_with('\0') && (!values.is_empty() || !format.is_single()));
        if may_be_flag || format.text.contains("%n") {
            state.forget_variables();
        }
        let values: Option<Vec<_>> = values.iter().map(|value| value.known()).collect();
        let text = format.known().zip(values).and_then(|(format, values)| render(format, &values));
        self.spend(text.as_ref().map_or(limits::FIELDS / 64, |text| text.len() / 8));
        let is_plain = format
            .known()
            .is_some_and(|format| !format.starts_with('-') && !format.replace("%s", "").contains('%'));
        let odds = if text.is_some() || is_plain { Odds::Succeeds } else { Odds::CanFail };
        match name {
            Some(name) => {
                self.side_effects += 1;
                self.forget(&mut state, name, Value::of(text));
            }
            None => self.print(&mut state, text.as_deref()),
        }
        self.conclude(odds, state, out);
    }

    pub(super) fn pwd(&mut self, call: Invocation, mut state: State, out: &mut Paths) {
        let physical = match call.known_args().as_deref() {
            Some([]) => state.options.physical,
            Some([flag @ ("-P" | "-L")]) => *flag == "-P",
            _ => return self.harmless(state, out),
        };
        self.cwd_reads += 1;
        let dir = if physical { state.physical_dir() } else { state.dir() };
        let line = dir.filter(|_| self.scope.stdout == Sink::Substitution).map(|dir| format!("{dir}\n"));
        self.print(&mut state, line.as_deref());
        self.conclude(Odds::Succeeds, state, out);
    }
}

/// What `printf` prints, if the format has nothing but `%s`, `%%` and `\n`.
fn render(format: &str, mut values: &[&str]) -> Option<String> {
    let mut text = String::new();
    loop {
        let (mut letters, left) = (format.chars(), values.len());
        while let Some(letter) = letters.next() {
            match (letter, matches!(letter, '%' | '\\').then(|| letters.next())) {
                ('%', Some(Some('s'))) => text.push_str(values.split_off_first().unwrap_or(&"")),
                ('%', Some(Some('%'))) => text.push('%'),
                ('\\', Some(Some('n'))) => text.push('\n'),
                (_, Some(_)) => return None,
                (letter, None) => text.push(letter),
            }
        }
        if text.len() > limits::PATH_BYTES || format.starts_with('-') {
            return None;
        }
        if values.is_empty() || values.len() == left {
            return Some(text);
        }
    }
}
