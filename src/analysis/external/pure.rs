//! Programs whose output can be told without running them.

use crate::analysis::disk::Entry;
use crate::analysis::simple::Invocation;
use crate::analysis::state::{State, Status};
use crate::analysis::{Interpreter, Odds, Paths};
use crate::path::{dirname, file_name};

impl Interpreter<'_> {
    /// Finishes a call whose result is certain. False for any other.
    pub(super) fn pure(&mut self, name: &str, call: Invocation, state: &mut State, out: &mut Paths) -> bool {
        match name {
            "true" | "false" => out.push(state.clone().with(Status::of(name == "true"))),
            // No such program moves the shell, and most systems have none.
            "cd" | "pushd" | "popd" => self.conclude(Odds::Unsure, state.clone(), out),
            "test" | "[" => self.test(name, call, state.clone(), out),
            "dirname" | "basename" | "realpath" | "readlink" => {
                let Some(line) = call.known_args().and_then(|args| self.path_utility(name, &args, state))
                else {
                    return false;
                };
                self.print_line(Some(line), state, out);
            }
            _ => return false,
        }
        true
    }

    /// Finishes a call that prints one line, or else fails.
    pub(super) fn print_line(&mut self, line: Option<String>, state: &mut State, out: &mut Paths) {
        let status = if line.is_some() { Status::SUCCESS } else { Status::Failure };
        self.side_effects += usize::from(line.is_none());
        self.print(state, Some(&line.map_or(String::new(), |line| line + "\n")));
        out.push(state.clone().with(status));
    }

    /// The line that is printed, if that is known.
    fn path_utility(&mut self, name: &str, args: &[&str], state: &State) -> Option<String> {
        let args = match (name, args) {
            ("readlink", ["-f" | "-e" | "-m", rest @ ..]) | ("realpath", ["-e" | "-m", rest @ ..]) => rest,
            ("readlink", _) => return None,
            _ => args,
        };
        let operands =
            args.strip_prefix(&["--"]).or(args.iter().all(|arg| !arg.starts_with('-')).then_some(args))?;
        Some(match (name, operands) {
            (_, [path, ..]) if self.machine.dialect.is_windows() && path.contains(['\\', ':']) => {
                return None;
            }
            ("dirname", [path]) => dirname(path).to_owned(),
            ("basename", [path]) if !file_name(path).is_empty() => file_name(path).to_owned(),
            ("basename", [path, suffix]) if !file_name(path).is_empty() => file_name(path)
                .strip_suffix(suffix)
                .filter(|stem| !stem.is_empty())
                .unwrap_or(file_name(path))
                .to_owned(),
            ("realpath" | "readlink", [path]) if self.machine.disk.is_none() => {
                self.place(state, state.dir().map(|dir| &**dir), path)?
            }
            // For a path that is missing, the GNU and BSD programs differ.
            ("realpath" | "readlink", [path]) => {
                Some(self.find(state, path)).filter(|found| found.firm && found.entry != Entry::Missing)?.path
            }
            _ => return None,
        })
    }
}
