//! Reads a call's arguments by the tables, through subcommands and runners.

mod settle;

use std::iter::Copied;
use std::ops::Range;
use std::slice;

use super::flags::{self, Arguments, Style, Word};
use super::table::Program;
use super::vocabulary::{Meaning, Role, Traits};
use super::{
    Base, Call, Effect, Expects, Flag, Launch, Move, Operand, Runner, Stage, Usage, Venue, find, patch, tar,
};
use crate::api::Via;
use crate::base::path_text::file_name;
use crate::config::DirFlags;

const SYSTEM_DIRS: &str = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin";

/// What a call does, as far as its arguments tell.
pub(crate) fn describe<'a>(call: &Call<'a>) -> Usage<'a> {
    let mut walk = Walk {
        call,
        arguments: Arguments::new(0, call.argv.iter().copied()),
        usage: Usage::default(),
        run: Run::default(),
    };
    let mut next = walk.arguments.take();
    while let Some(name) = next {
        // Of a program that the tables lack, any argument may start a command.
        let is_unknown = name.text.is_none_or(|text| known(file_name(text)).is_none());
        walk.usage.inner = match name.arg {
            0 if is_unknown => Some(1),
            0 => None,
            arg => Some(arg),
        };
        next = walk.program(name);
    }
    walk.usage.paths.sort_by_key(|path| path.arg);
    walk.usage
}

pub(super) struct Walk<'a, 'c> {
    pub call: &'c Call<'a>,
    pub arguments: Arguments<Copied<slice::Iter<'a, Option<&'a str>>>>,
    pub usage: Usage<'a>,
    pub run: Run<'a>,
}

/// The program being read: a runner and the program that it runs each have their own.
#[derive(Default)]
pub(super) struct Run<'a> {
    pub traits: Traits,
    /// A runner started it in directories that are not known.
    pub in_unknown_dir: bool,
    /// A directory flag has moved it on from such a directory.
    pub is_lost: bool,
    /// The argument that names the checkout it works on.
    pub checkout: Option<usize>,
    pub runner: Option<Runner>,
    /// It is given a script or a target, which need not be known.
    pub has_task: bool,
    /// The scripts or targets whose names are known.
    pub task_names: Vec<&'a str>,
    /// It has a flag that the tables lack. That may take operands for its values, or say where tasks are.
    pub has_unknown_flag: bool,
    /// It has an argument of its own whose value is not known, and which could be any flag or filter.
    pub has_unknown_word: bool,
    /// The arguments that are being read are a script's, and not its own.
    is_in_script: bool,
    /// A flag gives it a file to read, as `make -f` does.
    names_its_file: bool,
    /// It is a package manager, and starts another program in this way.
    launch: Option<Launch<'a>>,
    own_dir_flags: Option<&'a DirFlags>,
    /// It is named directly, and is the program that the tables describe.
    is_direct: bool,
    first_move: usize,
    first_path: usize,
    first_member: usize,
    operands: Vec<Operand<'a>>,
    /// The place in `argv` of the last flag that the tables lack.
    unknown_flag: Option<usize>,
}

/// What describes the remaining arguments.
enum Next<'a> {
    Nothing,
    Subcommand(Program),
    /// They go to a script, to which the program's own flags mean nothing.
    Script(Program),
    Command(Word<'a>),
}

impl<'a> Walk<'a, '_> {
    pub fn base(&self) -> Base {
        Base::Moved(self.usage.moves.len())
    }

    /// Reads one program's arguments, and returns the program that it runs.
    fn program(&mut self, name: Word<'a>) -> Option<Word<'a>> {
        let mut entry = self.start(name);
        let mut outer = None;
        let inner = loop {
            self.run.traits = self.run.traits.inherited() | entry.traits;
            if entry.traits.has(Traits::OWN_SCRIPT) {
                self.name_task(Some(entry.own_name()));
            }
            let first_move = self.usage.moves.len();
            let next = self.read_arguments(&entry, outer.as_ref());
            let plain = self.run.is_direct && self.run.traits.has(Traits::PLAIN_MOVE);
            for flag in self.usage.moves.iter_mut().skip(first_move) {
                flag.removable &= plain;
            }
            match next {
                Next::Nothing => break None,
                Next::Command(name) => break Some(name),
                Next::Script(script) => (outer, entry, self.run.is_in_script) = (None, script, true),
                Next::Subcommand(subcommand) => {
                    if outer.is_none() && entry.traits.has(Traits::GLOBAL) {
                        outer = Some(entry);
                    }
                    entry = subcommand;
                }
            }
        };
        if inner.is_none()
            && self.run.is_direct
            && self.run.traits.has(Traits::LISTED)
            && !self.run.traits.has(Traits::UNLISTED | Traits::WAITS)
        {
            self.usage.effect = Effect::Listed;
        }
        if self.run.traits.has(Traits::AT_MEMBER) {
            self.start_at_member();
        } else if self.run.traits.has(Traits::AT_ROOT) && !self.run.in_unknown_dir {
            self.usage.moves.push(Launch::PnpmRoot.as_move());
        }
        self.finish();
        self.add_stage(name.arg..inner.map_or(self.call.argv.len(), |inner| inner.arg));
        if let Some(launch) = self.run.launch
            && !self.is_in_unknown_dir()
        {
            self.usage.moves.push(launch.as_move());
        }
        inner
    }

    fn add_stage(&mut self, args: Range<usize>) {
        let Run { first_path, first_member, .. } = self.run;
        let project = self.usage.paths[first_path..].iter().find(|path| path.via == Via::Flag);
        let venue = match self.usage.stages.last().map(|runner| &runner.venue) {
            _ if self.run.is_lost => Venue::Unknown,
            Some(Venue::There) if self.run.in_unknown_dir => Venue::Unknown,
            Some(runners) if self.run.in_unknown_dir => runners.clone(),
            _ if self.usage.members.len() > first_member => {
                Venue::Members(first_member..self.usage.members.len())
            }
            _ if self.run.traits.has(Traits::EVERYWHERE) => Venue::EveryPackage,
            _ => project.map_or(Venue::There, |project| project.path.map_or(Venue::Unknown, Venue::Project)),
        };
        let (operands, moves) = (std::mem::take(&mut self.run.operands), self.usage.moves.len());
        self.usage.stages.push(Stage { args, operands, moves, venue });
    }

    pub fn is_in_unknown_dir(&self) -> bool {
        self.run.in_unknown_dir || self.run.traits.hides_dir()
    }

    /// With `--prefix`, npm takes the binary from there, and starts it where the shell is.
    fn start_at_member(&mut self) {
        let prefix = self.usage.moves.drain(self.run.first_move..).next();
        match prefix {
            Some(prefix) => {
                self.run.traits |= Traits::LENIENT;
                self.operand(Role::Project, Word { text: prefix.dir, arg: prefix.args.end - 1 });
            }
            None => self.run.launch = Some(Launch::Npx),
        }
    }

    fn start(&mut self, name: Word<'a>) -> Program {
        let text = name.text.unwrap_or_default();
        let (dir, file) = match text.rsplit_once('/') {
            // A package, as in `npx @scope/tool`.
            Some((_, file)) if text.starts_with('@') => (None, file),
            Some((dir, file)) => (Some(dir), file),
            None => (None, text),
        };
        let local = dir.filter(|dir| !SYSTEM_DIRS.split(' ').any(|system| system == *dir));
        self.run =
            Run { in_unknown_dir: self.is_in_unknown_dir(), is_lost: self.run.is_lost, ..Run::default() };
        if local.is_some() {
            self.operand(Role::Read, name);
        }
        let file =
            [".exe", ".cmd", ".bat"].iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file);
        self.run.runner = if local.is_none() { Runner::named(file) } else { None };
        let configured = self.call.dir_flags.get(file);
        self.run.own_dir_flags = configured.filter(|flags| !flags.is_from_project || known(file).is_none());
        self.run.is_direct = name.arg == 0 && local.is_none();
        self.run.first_move = self.usage.moves.len();
        self.run.first_path = self.usage.paths.len();
        self.run.first_member = self.usage.members.len();
        // A project's `bin/test` is not the system's, but `.venv/bin/pytest` is pytest.
        let installed = |dir: &str| dir.ends_with("bin") || dir.ends_with("Scripts");
        known(file)
            .filter(|entry| {
                local.is_none_or(|dir| {
                    matches!(file, "gradlew" | "mvnw") || installed(dir) && !entry.traits.has(Traits::LISTED)
                })
            })
            .unwrap_or_else(Program::unknown)
    }

    /// Reads the flags, and then the operands, whose roles a later flag can change.
    fn read_arguments(&mut self, entry: &Program, outer: Option<&Program>) -> Next<'a> {
        if entry.traits.has(Traits::FIND | Traits::TAR | Traits::PATCH) {
            match entry.traits {
                traits if traits.has(Traits::FIND) => find::read(self, entry),
                traits if traits.has(Traits::TAR) => tar::read(self, entry),
                _ => patch::read(self),
            }
            return Next::Nothing;
        }
        let mut operands = Vec::new();
        // How many operands came before `--`.
        let mut dashes = None;
        let next = loop {
            let Some(word) = self.arguments.take() else { break Next::Nothing };
            let takes_flags = dashes.is_none() || entry.traits.has(Traits::FORWARDS);
            match word.text {
                Some("--") if dashes.is_none() => dashes = Some(operands.len()),
                Some(flag) if takes_flags && flag.len() > 1 && flag.starts_with('-') => {
                    if let Some(command) = self.flags(flag, entry, outer) {
                        break Next::Command(command);
                    }
                    if self.run.runner == Some(Runner::Node) && !self.run.is_in_script {
                        break script_arguments();
                    }
                }
                _ => {
                    let may_be_value = self.run.unknown_flag.is_some_and(|flag| flag + 1 == word.arg);
                    self.run.operands.push(Operand { text: word.text, may_be_value });
                    // It could be any flag.
                    if word.text.is_none() && takes_flags {
                        self.run.has_unknown_word |= !self.run.is_in_script;
                        self.run.has_unknown_flag |= self.run.runner.is_some() && !self.run.is_in_script;
                        if entry.may_write() {
                            self.run.traits |= Traits::UNLISTED;
                        }
                    }
                    let first = operands.is_empty() && !self.run.traits.has(Traits::NO_FIRST);
                    match dashes.and(entry.after).unwrap_or(entry.operands[usize::from(!first)]) {
                        Role::Subcommand => break Next::Subcommand(subcommand(entry, word)),
                        Role::Task => break self.task(entry, word),
                        Role::Command if word.text.is_some_and(|text| text.contains('=')) => continue,
                        Role::Command => break Next::Command(word),
                        _ => operands.push(word),
                    }
                    if first && entry.traits.has(Traits::STOPS) {
                        break Next::Script(Program::unknown());
                    }
                }
            }
        };
        self.operands(entry, &operands, dashes);
        if entry.traits.has(Traits::DIFF) && operands.is_empty() {
            patch::read_diff(self);
        }
        next
    }

    fn task(&mut self, entry: &Program, word: Word<'a>) -> Next<'a> {
        let name = word.text.unwrap_or_default();
        match entry.subcommand(name) {
            Some(own) if own.traits.has(Traits::YIELDS) => self.run.traits |= Traits::LENIENT,
            Some(own) => return Next::Subcommand(own),
            None => {}
        }
        match Program::of(name).map(|program| program.traits) {
            Some(traits) if traits.has(Traits::BIN) => {
                self.run.launch = self.run.runner.map(|runner| Launch::Task { runner, name });
                // A script of that name comes first.
                self.run.task_names.push(name);
                return Next::Command(word);
            }
            // Without such a script, pnpm and Bun run a program from PATH. Nobody means the system's `test`.
            Some(traits) if !traits.has(Traits::LISTED) => self.run.traits |= Traits::LENIENT,
            _ => {}
        }
        if name.contains(['/', '.']) && !name.contains(':') {
            // Only Bun runs files. To the others, it is more likely a script's name.
            let role = if self.run.runner == Some(Runner::Bun) { Role::Module } else { Role::Pattern };
            self.operand(role, word);
            return Next::Script(Program::unknown());
        }
        self.name_task(word.text);
        script_arguments()
    }

    /// Reads the flags in the argument just taken, and returns a command that one of them names.
    fn flags(&mut self, text: &'a str, entry: &Program, outer: Option<&Program>) -> Option<Word<'a>> {
        let arg = self.arguments.position - 1;
        let own_dir_flags = self.run.own_dir_flags;
        let is_own = |name: &str| own_dir_flags.is_some_and(|own| own.flags.iter().any(|flag| flag == name));
        let meaning = |name: &str| match name {
            _ if is_own(name) => Some(Meaning::Value(Role::Move)),
            "--help" | "--version" => Some(Meaning::Switch(Traits::DRY | Traits::LENIENT)),
            _ => entry.flag(name).or_else(|| outer?.flag(name)),
        };
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let is_one_word = text.starts_with("--") || self.run.traits.has(Traits::WORDS);
        let style = if is_one_word || is_own(name) { Style::Words } else { Style::Letters };
        for mut flag in flags::split(text, style) {
            match meaning(flag.name()) {
                Some(Meaning::Switch(traits)) if flag.is_letter() && traits != Traits::BACKUP => {
                    self.run.traits |= traits;
                }
                Some(meaning) => {
                    // Programs differ on whether `-C=x` means `x` or `=x`, so such a flag is never taken out.
                    let is_ambiguous = flag.name().len() == 2 && value.is_some();
                    if flag.is_letter() {
                        flag.attached = flag.attached.map(|rest| rest.strip_prefix('=').unwrap_or(rest));
                    }
                    flag.is_first &= !is_ambiguous;
                    return self.apply(meaning, &flag);
                }
                // Digits are a count, as in `-20` and `-j4`.
                None if flag.name().parse::<i32>().is_ok() => {}
                None if self.run.traits.has(Traits::COMPLETE) => {}
                None => {
                    self.run.has_unknown_flag |= !self.run.is_in_script;
                    self.run.unknown_flag = Some(arg).filter(|_| value.is_none());
                }
            }
        }
        // The value of a flag that the tables lack: `--config=x`, `-Ix/y`.
        if entry.operands[1].is_guess() {
            let role = if entry.operands[1] == Role::Argument { Role::Argument } else { Role::Path };
            let glued = text.get(2..).filter(|rest| !is_one_word && rest.contains('/'));
            if let Some(value) = value.or(glued) {
                self.operand(role, Word { text: Some(value), arg });
            }
        }
        None
    }

    fn apply(&mut self, meaning: Meaning, flag: &Flag<'a>) -> Option<Word<'a>> {
        let arg = self.arguments.position - 1;
        let role = match meaning {
            Meaning::Value(role) => role,
            Meaning::Switch(traits) => {
                self.run.traits |= traits;
                if traits == Traits::BACKUP
                    && flag.attached.or_else(|| self.detached_suffix()).is_some_and(|s| !s.is_empty())
                {
                    self.run.traits |= Traits::UNLISTED;
                }
                return None;
            }
        };
        let value = self.arguments.value_of(flag)?;
        match role {
            Role::Command => return Some(value),
            Role::Move => self.move_to(value.text, arg, flag),
            Role::NamedText | Role::NamedFile => {
                let second = self.arguments.take()?;
                self.operand(if role == Role::NamedFile { Role::Read } else { Role::Text }, second);
            }
            _ => self.operand(role, value),
        }
        match role {
            Role::Inline | Role::InlineFile => self.run.traits |= Traits::NO_FIRST,
            Role::Target => self.run.traits |= Traits::NO_LAST,
            Role::Lines => self.run.traits |= Traits::CONTENT,
            Role::Read | Role::Project => self.run.names_its_file = true,
            _ => {}
        }
        None
    }

    /// The value of `-i` as an argument of its own: BSD's `sed -i ''`, and `gawk -i inplace`.
    fn detached_suffix(&mut self) -> Option<&'a str> {
        let next = self.arguments.peek()?.text?;
        let traits = self.run.traits;
        let detached =
            traits.has(Traits::AWK) || traits.has(Traits::SED) && matches!(next, "" | ".bak" | ".orig");
        if detached { self.arguments.take()?.text } else { None }
    }

    /// Records the directory flag that starts at `arg` and ends with the argument just taken.
    pub fn move_to(&mut self, dir: Option<&'a str>, arg: usize, flag: &Flag) {
        if self.run.in_unknown_dir {
            self.run.is_lost = true;
            return;
        }
        let moves = &mut self.usage.moves;
        let replaces = moves.len() > self.run.first_move && !self.run.traits.has(Traits::CHAINS);
        if replaces {
            moves.pop();
        }
        let dir = dir.map(|dir| if dir.is_empty() { "." } else { dir });
        moves.push(Move {
            dir,
            launch: None,
            expects: Expects::Itself,
            args: arg..self.arguments.position,
            removable: flag.is_first && !replaces,
            needless_in_place: !replaces,
        });
    }
}

/// The remaining arguments go to a script of `package.json`.
fn script_arguments<'a>() -> Next<'a> {
    Next::Script(Program::of("(script)").unwrap_or_else(Program::unknown))
}

/// The entry for a program, whose name may carry a version: `python3.12`, `prettier@latest`.
fn known(name: &str) -> Option<Program> {
    Program::of(name).or_else(|| {
        let bare =
            name.split('@').next()?.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        Program::of(bare).filter(|entry| !entry.traits.has(Traits::LISTED))
    })
}

fn subcommand(entry: &Program, word: Word) -> Program {
    match word.text {
        // A toolchain, as in `cargo +nightly test`: the subcommand is still to come.
        Some(text) if text.starts_with('+') => *entry,
        text => text
            .and_then(|text| entry.subcommand(text))
            .or_else(|| entry.subcommand("*"))
            .unwrap_or_else(Program::unknown),
    }
}
