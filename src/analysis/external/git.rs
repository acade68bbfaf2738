//! The git commands that name or make a checkout.

use super::lists;
use crate::analysis::disk::{Change, Entry};
use crate::analysis::expand::Arg;
use crate::analysis::simple::Invocation;
use crate::analysis::state::{State, Status};
use crate::analysis::{Interpreter, Odds, Paths};
use crate::path::{file_name, join, parent};

const SWITCHES: &str = "-q --quiet -f --force -d --detach --no-checkout --track --single-branch --no-tags --recursive --recurse-submodules --progress --sparse --local --lock";
const VALUED: &str =
    "-b -B --branch --depth -o --origin -c --config --filter -j --jobs --initial-branch --template";
/// Variables that make git look for its repository elsewhere.
const REDIRECTING: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_CEILING_DIRECTORIES"];

impl Interpreter<'_> {
    /// Finishes a call of git, which runs in `dir`, if it is modelled.
    pub(super) fn git(
        &mut self,
        call: Invocation,
        dir: Option<&str>,
        state: &mut State,
        out: &mut Paths,
    ) -> bool {
        let takes_untracked = |arg: &Arg| {
            matches!(&*arg.text, "--include-untracked" | "--all")
                || (arg.text.starts_with('-') && !arg.text.starts_with("--") && arg.text.contains(['u', 'a']))
        };
        if call.args().iter().any(|arg| arg.text == "stash") && call.args().iter().any(takes_untracked) {
            state.disk.erode("/", true);
        }
        let is_modelled = |arg: &Arg| matches!(&*arg.text, "rev-parse" | "init" | "clone" | "worktree");
        if self.machine.disk.is_none() || !call.args().iter().any(is_modelled) {
            return false;
        }
        let done = self.git_command(call, dir, state, out);
        self.checkouts_unseen |=
            !done && call.args().iter().any(|arg| matches!(&*arg.text, "init" | "clone" | "add"));
        done
    }

    fn git_command(
        &mut self,
        call: Invocation,
        dir: Option<&str>,
        state: &mut State,
        out: &mut Paths,
    ) -> bool {
        let is_redirected =
            state.variables.forgotten || REDIRECTING.iter().any(|name| state.variables.get(name).is_some());
        let (Some(args), Some(dir)) = (call.known_args(), dir.filter(|_| !is_redirected)) else {
            return false;
        };
        if self.find(state, dir).is_dir() != Some(true) {
            return false;
        }
        let mut args = &args[..];
        while let ["-C", _, rest @ ..] | ["--no-pager", rest @ ..] = args {
            args = rest;
        }
        let done = match args {
            ["rev-parse", "--show-toplevel"] => {
                let top = self.checkout_of(state, dir);
                let spell = |top: String| self.machine.dialect.export(&top).replace('\\', "/");
                let top = if self.machine.dialect.is_windows() { top.map(|top| top.map(spell)) } else { top };
                return top.map(|top| self.print_line(top, state, out)).is_some();
            }
            ["init", rest @ ..] => operands(rest)
                .and_then(|operands| self.init(&join(dir, operands.first().unwrap_or(&".")), state, out)),
            ["clone", rest @ ..] => {
                operands(rest).and_then(|operands| self.clone_into(&operands, dir, state, out))
            }
            ["worktree", "add", rest @ ..] => operands(rest)
                .and_then(|operands| self.check_out(&self.under(dir, operands.first()?), state, out)),
            _ => None,
        };
        self.side_effects += 1;
        done.is_some()
    }

    /// The top of the checkout that holds `dir`, or that there is none. `None` if that is not known.
    pub(in crate::analysis) fn checkout_of(&mut self, state: &State, dir: &str) -> Option<Option<String>> {
        let start = Some(self.find(state, dir)).filter(|found| found.entry == Entry::Dir)?.path;
        let mut dir = start.as_str();
        while file_name(dir) != ".git" {
            let marker = self.find(state, &join(dir, ".git"));
            match marker.entry {
                Entry::Missing if dir == "/" => return (!state.disk.unsettled).then_some(None),
                // A program that made the directory may have made it a repository.
                Entry::Missing
                    if !marker.firm && (self.checkouts_unseen || !self.machine.find(dir).exists()) =>
                {
                    break;
                }
                Entry::Missing => dir = parent(dir),
                Entry::Dir if self.find(state, &join(dir, ".git/HEAD")).entry == Entry::Missing => break,
                _ => return marker.firm.then(|| Some(dir.to_owned())),
            }
        }
        None
    }

    fn under(&self, dir: &str, path: &str) -> String {
        join(dir, &self.machine.dialect.import(path))
    }

    fn init(&mut self, path: &str, state: &mut State, out: &mut Paths) -> Option<()> {
        let odds = self.make_dirs(path, state)?;
        let marker = self.find(state, &join(path, ".git"));
        if odds == Odds::Succeeds && marker.entry == Entry::Missing {
            self.change(state, &marker.path, Change::FilledDir, true);
        }
        self.print(state, None);
        self.conclude(odds, state.clone(), out);
        Some(())
    }

    fn clone_into(&mut self, operands: &[&str], dir: &str, state: &mut State, out: &mut Paths) -> Option<()> {
        let (source, name) = match *operands {
            [source, name] => (source, name),
            [source] => {
                let name =
                    source.trim_end_matches('/').trim_end_matches("/.git").rsplit(['/', ':']).next()?;
                (
                    source,
                    Some(name.strip_suffix(".git").unwrap_or(name))
                        .filter(|name| !matches!(*name, "" | "." | ".."))?,
                )
            }
            _ => return None,
        };
        if !source.contains(':') {
            let source = self.under(dir, source);
            let signs = ["/.git", "/HEAD", ".git", ".bundle"]
                .map(|ending| self.find(state, &format!("{source}{ending}")));
            if self.find(state, &source).entry != Entry::File && !signs.iter().any(|sign| sign.exists()) {
                let odds = if signs.iter().all(|sign| sign.firm) { Odds::Fails } else { Odds::Unsure };
                if odds == Odds::Unsure {
                    state.disk.unsettle();
                }
                self.conclude(odds, state.clone(), out);
                return Some(());
            }
        }
        self.check_out(&self.under(dir, name), state, out)
    }

    /// Fills a new directory with a checkout, which can always fail.
    fn check_out(&mut self, path: &str, state: &mut State, out: &mut Paths) -> Option<()> {
        self.print(state, None);
        let found = self.find(state, path);
        if found.exists() && !(found.is_dir()? && self.is_empty_dir(&found, state)?) {
            self.conclude(Odds::Fails, state.clone(), out);
            return Some(());
        }
        let mut made = state.clone();
        (self.make_dirs(path, &mut made)? == Odds::Succeeds).then_some(())?;
        let top = self.find(&made, path).path;
        self.change(&mut made, &top, Change::FilledDir, true);
        self.change(&mut made, &join(&top, ".git"), Change::FilledDir, true);
        // A failure can leave a part of the work behind.
        state.disk.unsettle();
        out.extend([made.with(Status::SUCCESS), state.clone().unexpected().with(Status::Failure)]);
        Some(())
    }
}

/// `None` where a flag is not known, so that the operands cannot be told from values.
fn operands<'a>(args: &[&'a str]) -> Option<Vec<&'a str>> {
    let (mut operands, mut args) = (Vec::new(), args.iter());
    while let Some(arg) = args.next() {
        match arg.split_once('=') {
            _ if !arg.starts_with('-') => operands.push(*arg),
            Some((flag, _)) if lists(VALUED, flag) => {}
            None if lists(VALUED, arg) => drop(args.next()),
            None if lists(SWITCHES, arg) => {}
            _ => return None,
        }
    }
    Some(operands)
}
