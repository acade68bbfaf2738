//! Programs that run another: `env`, `timeout`, `sudo`, `xargs` and their like.

use std::rc::Rc;

use super::Interpreter;
use super::programs::well_known_name;
use crate::analysis::effects;
use crate::analysis::expand::{Arg, Certainty, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Dir, Sink, State, States, Status, Value, Variable};
use crate::analysis::trace::Opening;
use crate::analysis::tracker::{Odds, Tracker};
use crate::api::Via;
use crate::base::{FileKind, RealPath, Span};
use crate::programs::{Flag, Grammar, Order};
use crate::syntax::{Word, is_name};

/// How a wrapper reads its arguments.
#[derive(Default)]
struct Syntax {
    flags: Grammar,
    /// The flags whose value is the directory to run in.
    chdir: &'static str,
    /// How many operands come before the command.
    operands: usize,
    /// It takes `NAME=VALUE` before the command.
    assigns: bool,
    /// It can fail, or stop the command, by itself.
    interferes: bool,
}

fn syntax(name: &str) -> Option<Syntax> {
    let plain = |switches, valued| Syntax {
        flags: Grammar { switches, valued, order: Order::FlagsFirst },
        ..Syntax::default()
    };
    let interfering =
        |switches, valued, operands| Syntax { operands, interferes: true, ..plain(switches, valued) };
    Some(match name {
        "env" => Syntax {
            chdir: "-C --chdir",
            assigns: true,
            ..plain("- -i --ignore-environment -v", "-u --unset -C --chdir")
        },
        "sudo" | "doas" => Syntax {
            chdir: "-D --chdir",
            assigns: true,
            ..interfering("-E -H -n -S -A -k -P --preserve-env", "-u -g -p --user --group -D --chdir", 0)
        },
        "timeout" | "gtimeout" => {
            interfering("-v --verbose --foreground --preserve-status", "-k -s --kill-after --signal", 1)
        }
        "flock" => interfering("-x -s -n -o --nonblock", "-w --timeout", 1),
        "taskset" => interfering("-c", "", 1),
        "nice" => plain("", "-n --adjustment"),
        "ionice" => plain("-t", "-c -n"),
        "stdbuf" => plain("", "-i -o -e --input --output --error"),
        "time" => plain("-p -v -l -q", "-f --format"),
        "nohup" | "chronic" | "unbuffer" | "caffeinate" => plain("-i", ""),
        "setsid" => plain("-w -f --wait --fork", ""),
        "xargs" => plain(
            "-0 -r -t -x --null --no-run-if-empty --verbose",
            "-I -n -P -L -d -s -a -E --max-args --max-procs --delimiter",
        ),
        _ => return None,
    })
}

/// What a wrapper's arguments say.
struct Wrapping<'c> {
    /// The index of the wrapped command's name.
    start: usize,
    flags: Vec<(Flag<'c>, Option<Arg<'c>>)>,
    /// Each `NAME=VALUE`.
    assignments: &'c [Arg<'c>],
}

/// `None` where a flag is not in the table, so that the command's place cannot be told.
fn unwrap<'c>(syntax: &Syntax, argv: &'c [Arg<'c>]) -> Option<Wrapping<'c>> {
    let args = &argv[1..];
    let parsed = syntax.flags.parse(args.iter().map(|arg| &*arg.text))?;
    let mut flags = Vec::new();
    for (flag, value) in parsed.flags {
        let value = value.and_then(|word| Some(Arg { text: word.text?.into(), ..args[word.arg].clone() }));
        if value.as_ref().is_some_and(|value| !value.is_single()) {
            return None;
        }
        flags.push((flag, value));
    }
    let operands = &args[parsed.operands.first().map_or(args.len(), |first| first.arg)..];
    let is_assignment =
        |arg: &&Arg| syntax.assigns && arg.text.split(HOLE).next().is_some_and(|head| head.contains('='));
    let (assignments, rest) = operands.split_at(operands.iter().take_while(is_assignment).count());
    let fits = rest.iter().take(syntax.operands).all(Arg::is_single)
        && rest.get(syntax.operands).is_none_or(|name| !name.text.starts_with('-'));
    let start = argv.len() - rest.len() + syntax.operands;
    if fits { Some(Wrapping { start, flags, assignments }) } else { None }
}

/// The programs that `rtk` runs with their arguments as they are. Others, such as `grep`, it does itself.
const PASSED_BY_RTK: &str =
    "git gh npm npx pnpm yarn bun cargo go make pytest prettier uv sed rm mv cp mkdir touch";

/// The index of the program that `rtk` runs in order to shorten its output.
fn behind_rtk(argv: &[Arg]) -> Option<usize> {
    if well_known_name(argv[0].known()?) != "rtk" {
        return None;
    }
    let word = |index: usize| argv.get(index)?.known();
    let is_flag =
        |text: &str| matches!(text, "-v" | "-vv" | "-u" | "--verbose" | "--ultra-compact" | "--skip-env");
    let start = (1..argv.len()).find(|index| !word(*index).is_some_and(is_flag))?;
    let start = start + usize::from(matches!(word(start)?, "proxy" | "err" | "test" | "summary"));
    // `rtk pnpm typecheck` runs tsc, and no script.
    let is_passed = PASSED_BY_RTK.split(' ').any(|name| word(start) == Some(name))
        && word(start + 1) != Some("typecheck");
    if is_passed { Some(start) } else { None }
}

/// The program of a command that is never reached, judged from its text alone.
pub(crate) fn program_of(words: &[Word]) -> Option<String> {
    let arg = |word: &Word| match (word.literal(), word.assignment()) {
        (Some(text), _) => Arg::exact(text, word.span),
        (None, Some(assignment)) => Arg::exact(assignment.name + "=", word.span),
        (None, None) => Arg::unknown(Certainty::Single, word.span),
    };
    let argv: Vec<_> = words.iter().map(arg).collect();
    let mut rest = &argv[..];
    loop {
        let name = rest.first()?.known()?;
        if let Some(start) = behind_rtk(rest) {
            rest = &rest[start..];
            continue;
        }
        let is_prefix = matches!(name, "command" | "builtin" | "exec");
        let syntax = if is_prefix {
            let flags = Grammar { order: Order::FlagsFirst, ..Grammar::default() };
            Some(Syntax { flags, ..Syntax::default() })
        } else {
            syntax(well_known_name(name))
        };
        match syntax.and_then(|syntax| unwrap(&syntax, rest)).filter(|wrapping| wrapping.start < rest.len()) {
            Some(wrapping) => rest = &rest[wrapping.start..],
            None => return Some(name.to_owned()),
        }
    }
}

impl Interpreter<'_, '_> {
    /// Follows the command inside a wrapper. False if `call` is not a wrapper, or wraps nothing.
    pub(super) fn wrapper(&mut self, name: &str, call: Invocation, state: &State, out: &mut States) -> bool {
        if let Some(inner) = behind_rtk(call.argv).and_then(|start| call.from(start)) {
            let mut state = state.clone();
            self.tracker.note_side_effect();
            self.tracker.print(&mut state, None);
            self.within(|scope| scope.stdout = Sink::Elsewhere, |this| this.external(inner, state, out));
            return true;
        }
        let Some(syntax) = syntax(name) else { return false };
        let Some(wrapping) = unwrap(&syntax, call.argv) else {
            let is_query = call
                .args()
                .iter()
                .all(|arg| arg.text.starts_with('-') && arg.known().is_some_and(|text| !text.contains(' ')));
            if !is_query {
                let why = "a flag of this wrapper is not modelled, and could run the program elsewhere";
                self.tracker.trace.run_unseen(self.tracker.scope.span, why);
            }
            return false;
        };
        let Some(inner) = call.from(wrapping.start) else { return false };
        self.tracker.note_side_effect();
        let mut state = state.clone();
        if matches!(name, "xargs" | "setsid") {
            let argv = if name == "xargs" {
                with_input(inner.argv, &wrapping, self.tracker.scope.span)
            } else {
                inner.argv.to_vec()
            };
            let inner = Invocation { argv: &argv, stdin: None, pinned: true, ..inner };
            if name == "xargs" && !wrapping.flags.iter().any(|(flag, _)| flag.name() == "-a") {
                effects::note_piped_writes(self.tracker, &state, inner, call.stdin);
            }
            self.concurrently(&mut state, |this, job| this.externals(inner, job));
            self.tracker.conclude(Odds::CanFail, state, out);
            return true;
        }
        let first = out.len();
        self.apart(state.clone(), out, |this, mut child| {
            let mut ends = States::new();
            if matches!(name, "sudo" | "doas") {
                clear_environment(&mut child);
            }

            if let Some((_, Some(dir))) = wrapping.flags.iter().rfind(|(flag, _)| flag.is_among(syntax.chdir))
            {
                if dir.is_inert && !call.pinned {
                    this.tracker.trace.openings.insert((this.tracker.scope.span, Opening::Dir(dir.span)));
                }
                let odds = displace(this.tracker, dir, &mut child);
                if odds != Odds::Succeeds {
                    ends.push(child.clone().with(Status::Failure));
                }
                if odds == Odds::Fails {
                    this.tracker.trace.run(this.tracker.scope.span, call.name(), state.dir());
                    return ends;
                }
            }
            if name == "env" {
                for (flag, value) in &wrapping.flags {
                    match value {
                        Some(variable) if flag.is_among("-u --unset") => pass(variable, &mut child),
                        None if flag.name() != "-v" => clear_environment(&mut child),
                        _ => {}
                    }
                }
            }
            for assignment in wrapping.assignments {
                pass(assignment, &mut child);
            }
            this.external(inner, child, &mut ends);
            ends
        });
        if syntax.interferes
            && out[first..].iter().all(|end| end.status.is_success() || !end.disk.shares_edits(&state.disk))
        {
            for end in &out[first..] {
                state.disk.join(&end.disk);
            }
            state.output = None;
            out.push(state.unexpected().with(Status::Failure));
        }
        true
    }
}

/// Moves a child process to `dir`.
pub(super) fn displace(tracker: &mut Tracker, dir: &Arg, child: &mut State) -> Odds {
    tracker.scope.displaced = true;
    let Some(logical) = dir.known().and_then(|text| tracker.place(child, child.dir(), text)) else {
        tracker.doubt("the directory that this runs in is not known until it does");
        child.forget_directory();
        return Odds::Unsure;
    };
    let found = tracker.find(child, &dir.text);
    let odds = match found.is_dir() {
        _ if tracker.machine.disk.is_none() => Odds::Succeeds,
        Some(true) => Odds::Succeeds,
        Some(false) => return Odds::Fails,
        None => Odds::Unsure,
    };
    tracker.trace.enter(&logical, Via::Flag);
    let physical = match tracker.machine.disk {
        Some(_) if found.kind == FileKind::Unknown => None,
        Some(_) => Some(found.path),
        None => Some(RealPath::without_links(logical.clone())),
    };
    // A shell there trusts PWD only if that still names its directory.
    if physical.as_ref() != child.physical_dir() {
        child.cwd = Some(Dir { logical, physical });
        child.pwd = Value::Unset;
    }
    odds
}

fn clear_environment(child: &mut State) {
    (child.variables, child.pwd, child.oldpwd) = (Rc::default(), Value::Unset, Value::Unknown);
}

/// Sets `NAME=VALUE` for a child process, or unsets `NAME`.
fn pass(setting: &Arg, child: &mut State) {
    let (name, value) = match setting.text.split_once('=') {
        Some((name, text)) => (name, Value::of(setting.known().map(|_| text))),
        None => (&*setting.text, Value::Unset),
    };
    if is_name(name) && !matches!(name, "PWD" | "OLDPWD") && setting.is_single() {
        *child.variables_mut().entry(name) = Variable { value, exported: true, ..Variable::default() };
    } else {
        child.forget_variables();
    }
}

/// The command that `xargs` runs, with holes for what it reads.
fn with_input<'c>(argv: &[Arg<'c>], wrapping: &Wrapping, span: Span) -> Vec<Arg<'c>> {
    match wrapping.flags.iter().find(|(flag, _)| flag.name() == "-I").and_then(|(_, value)| value.as_ref()) {
        Some(placeholder) if placeholder.known().is_some() => {
            argv.iter().map(|arg| arg.with_holes(&placeholder.text)).collect()
        }
        Some(_) => vec![argv[0].clone(), Arg::unknown(Certainty::Several, span)],
        // What it reads is, as a rule, paths from here.
        None => argv
            .iter()
            .cloned()
            .chain([Arg { follows_cwd: true, ..Arg::unknown(Certainty::Several, span) }])
            .collect(),
    }
}
