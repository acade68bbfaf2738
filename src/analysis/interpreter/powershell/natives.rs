//! Programs and script files. A program goes through the same code as under Bash.

use super::arguments::{Bound, Given, Word};
use super::commands::error_action;
use super::errors::{self, OnError};
use super::paths::{self, Path};
use super::values::emit;
use super::{calls, child, statements, variables};
use crate::analysis::effects;
use crate::analysis::expand::{self, Arg, Certainty, HOLE};
use crate::analysis::interpreter::Interpreter;
use crate::analysis::interpreter::shells::flavor_of;
use crate::analysis::interpreter::wrappers::displace;
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Object, Sink, State, States, Status, Value};
use crate::analysis::tracker::{Odds, Tracker, bulk};
use crate::api::Via;
use crate::base::path_text::file_name;
use crate::programs::cmdlets::Parameter;

const EXTENSIONS: [&str; 4] = [".exe", ".cmd", ".bat", ".com"];
/// After `&&` or `||`, these are no keywords, and no program has their names.
const NO_PROGRAMS: [&str; 5] = ["exit", "throw", "return", "break", "continue"];

pub(super) fn program(
    tracker: &mut Tracker,
    word: &Word,
    given: &[Given],
    input: Option<&Object>,
    mut state: State,
    out: &mut States,
) {
    let span = tracker.scope.span;
    let name = program_name(tracker, word, &state);
    if NO_PROGRAMS.iter().any(|keyword| keyword.eq_ignore_ascii_case(&name.text)) {
        tracker.trace.run(span, name.known(), state.dir());
        return out.push(errors::abandoned(state));
    }
    if may_be_script(tracker, &name, &state) {
        tracker.trace.run(span, name.known(), state.dir());
        if name.text.contains('/') {
            effects::touch_word(tracker, &state, &name, Via::Read);
        }
        tracker.lose(&mut state, "this may be a script, which can move the shell");
    }
    let bound = Bound::new(given, &[], &Parameter::common(), [].into_iter());
    if child::is_powershell(&name.text) {
        for word in bound.words() {
            if let Object::Code(code) = &word.object {
                calls::job(tracker, &mut state, |tracker, state| {
                    statements::block(tracker, &code.0.body, state)
                });
            }
        }
    } else {
        calls::hand_over(tracker, bound.words().map(|word| &word.object), &mut state);
    }
    if !state.is_running() {
        return out.push(state);
    }
    // A cmdlet that the table lacks is like a program, except in how it fails.
    let is_cmdlet = name.text.split_once('-').is_some_and(|(verb, _)| verb.starts_with(char::is_uppercase));
    let on_error = if is_cmdlet { error_action(given, &bound, &state) } else { OnError::Continue };
    let argv = command_line(tracker, name, given, &state);
    let stdin = input
        .and_then(Object::items)
        .and_then(|items| if let [only] = items { Some(only.sketch()) } else { None });
    let call = Invocation {
        argv: &argv,
        stdin: stdin.as_deref(),
        pinned: tracker.scope.is_pinned,
        activity: tracker.activity(),
    };
    let mut ends = external(tracker, call, state);
    if tracker.reads.status && !is_cmdlet {
        for end in &mut ends {
            let code = match end.status {
                Status::Code(0) => Object::Number(0),
                Status::Any => Object::Unknown,
                _ => Object::Nonzero,
            };
            variables::define(end, "lastexitcode", code);
        }
    }
    errors::add_abandoned(tracker, &ends, is_cmdlet, out);
    on_error.apply(tracker, ends, out);
}

/// Runs a program, and takes each line that it prints for an object.
fn external(tracker: &mut Tracker, call: Invocation, mut state: State) -> States {
    // PowerShell keeps no `PWD` for a shell that it starts.
    let has_link = state.dir() != state.physical_dir().map(|dir| &**dir);
    let pwd = if has_link { std::mem::take(&mut state.pwd) } else { state.pwd.clone() };
    let (oldpwd, output) = (std::mem::take(&mut state.oldpwd), state.output.replace("".into()));
    let mut ends = Interpreter { tracker }.externals(call, state);
    for end in &mut ends {
        let printed = std::mem::replace(&mut end.output, output.clone());
        let lines = printed.map_or(Object::Unknown, |text| Object::list(text.lines().map(Object::text)));
        emit(tracker, end, if end.lost { &Object::Unknown } else { &lines });
        if !end.lost {
            (end.pwd, end.oldpwd) = (pwd.clone(), oldpwd.clone());
        }
    }
    ends
}

/// The name by which the tables know a program, or the path of its file.
fn program_name(tracker: &mut Tracker, word: &Word, state: &State) -> Arg<'static> {
    let mut text = match paths::read(tracker, state, &word.object.sketch()) {
        Path::File(text) => text,
        Path::Drive(_) => HOLE.into(),
    };
    if tracker.machine.dialect.is_windows() {
        let file = file_name(&text).to_ascii_lowercase();
        let stem = EXTENSIONS.iter().find_map(|extension| file.strip_suffix(extension));
        let is_shell = stem.is_some_and(|stem| flavor_of(stem).is_some() || child::is_powershell(stem));
        let is_cmdlet = stem.is_none() && text.contains('-');
        if is_shell || !(text.contains('/') || is_cmdlet) {
            text = stem.unwrap_or(&file).to_owned();
            // Windows has a program of its own by this name, which wraps nothing.
            if text == "timeout" {
                text.push_str(".exe");
            }
        } else if text.contains('/') && !tracker.find(state, &text).exists() {
            let is_there = |extension: &&&str| tracker.find(state, &format!("{text}{extension}")).exists();
            text = format!("{text}{}", EXTENSIONS.iter().find(is_there).unwrap_or(&""));
        }
    }
    arg_of(text, word)
}

fn may_be_script(tracker: &mut Tracker, name: &Arg, state: &State) -> bool {
    let file = file_name(&name.text).to_ascii_lowercase();
    let extension = file.rsplit_once('.').map(|(_, extension)| extension);
    match extension {
        Some(extension) if !extension.contains(HOLE) => extension == "ps1",
        _ if file.contains(HOLE) || file.is_empty() => true,
        // The extension may be left out. The scripts that npm makes only start a program.
        _ => {
            let is_local = name.text.contains('/') && !name.text.contains("node_modules/.bin/");
            is_local && tracker.find(state, &format!("{}.ps1", name.text)).exists()
        }
    }
}

fn arg_of(text: String, word: &Word) -> Arg<'static> {
    let certainty = match &word.object {
        Object::Unknown | Object::Many(_) | Object::List(_) => Certainty::Several,
        _ if text.contains(HOLE) => Certainty::Single,
        _ => Certainty::Exact,
    };
    Arg { certainty, follows_cwd: matches!(word.object, Object::Location(_)), ..Arg::exact(text, word.span) }
}

fn command_line(
    tracker: &mut Tracker,
    name: Arg<'static>,
    given: &[Given],
    state: &State,
) -> Vec<Arg<'static>> {
    let takes_script = flavor_of(&name.text).is_some() || child::is_powershell(&name.text);
    let mut argv = vec![name];
    let joined = |head: String, words: &[Word], span| {
        let texts: Vec<_> = words.iter().take(64).map(|word| word.object.sketch()).collect();
        Word { object: Object::text(&(head + &texts.join(","))), span, is_quoted: true }
    };
    for next in given {
        let words = match next {
            Given::Parameter { name, span, value: None } => vec![joined(format!("-{name}"), &[], *span)],
            Given::Parameter { name, span, value: Some(words) } => {
                vec![joined(format!("-{name}:"), words, *span)]
            }
            Given::Value { words, has_commas: true } => vec![joined(String::new(), words, words[0].span)],
            Given::Value { words, .. } => words.clone(),
            Given::Unknown(span) => vec![Word { object: Object::Unknown, span: *span, is_quoted: true }],
        };
        for word in words.iter().filter(|word| word.object != Object::Null) {
            add_argument(tracker, word, takes_script, state, &mut argv);
        }
    }
    argv
}

fn add_argument(
    tracker: &mut Tracker,
    word: &Word,
    takes_script: bool,
    state: &State,
    argv: &mut Vec<Arg<'static>>,
) {
    let object = if let Object::Many(each) = &word.object { each } else { &word.object };
    let mut text = object.sketch().to_string();
    tracker.spend(1 + bulk(&text));
    let is_pattern = !word.is_quoted && text.contains(['*', '?', '[']) && !text.starts_with('-');
    let is_in_home = !word.is_quoted && (text == "~" || text.starts_with("~/") || text.starts_with("~\\"));
    if is_in_home {
        text.replace_range(..1, &variables::stored(state, "home").sketch());
    }
    if !tracker.machine.dialect.is_windows() {
        if is_pattern && !text.contains(HOLE) {
            let matches = expand::matches(tracker, &text, word.span, state).into_iter();
            return argv.extend(matches.map(|arg| Arg { certainty: Certainty::Guess, ..arg }));
        }
        return argv.push(arg_of(text, word));
    }
    if takes_script && text.contains('"') && !tracker.pass.presumes {
        // Windows PowerShell 5.1 drops such quotes on the way, and later ones do not.
        tracker.trace.has_gap = true;
        text = HOLE.into();
    } else if !takes_script {
        text = text.replace('\\', "/");
        // `/c/src` is a path from the top of the current drive, and `/c` is a flag.
        if text.starts_with('/')
            && text[1..].contains('/')
            && let Path::File(path) = paths::read(tracker, state, &text)
        {
            text = path;
        }
    }
    argv.push(Arg { is_pattern, ..arg_of(text, word) });
}

/// `Start-Process`, whose program runs beside the shell.
pub(super) fn start_process(tracker: &mut Tracker, bound: &Bound, mut state: State, out: &mut States) {
    emit(tracker, &mut state, &Object::Unknown);
    let span = tracker.scope.span;
    let unknown = [Word { object: Object::Unknown, span, is_quoted: true }];
    let name = bound.get("FilePath").and_then(<[Word]>::first).unwrap_or(&unknown[0]);
    let mut argv = vec![program_name(tracker, name, &state)];
    // The program gets one line, and splits that itself.
    for word in bound.get("ArgumentList").unwrap_or_default() {
        let text = word.object.sketch();
        let parts = shlex::split(&text.replace('\\', "/")).unwrap_or_else(|| vec![HOLE.into()]);
        tracker.spend(parts.len());
        argv.extend(parts.into_iter().map(|part| arg_of(part, word)));
    }
    let dir = bound.get("WorkingDirectory").and_then(<[Word]>::first).map(|word| {
        match paths::read(tracker, &state, &word.object.sketch()) {
            Path::File(text) => arg_of(text, word),
            Path::Drive(_) => Arg::unknown(Certainty::Single, span),
        }
    });
    let call = Invocation { argv: &argv, stdin: None, pinned: true, activity: tracker.activity() };
    Interpreter { tracker }.concurrently(&mut state, |this, mut child| {
        this.tracker.scope.stdout = Sink::Elsewhere;
        child.oldpwd = Value::Unknown;
        match dir.map(|dir| displace(this.tracker, &dir, &mut child)) {
            Some(Odds::Fails) => States::new(),
            _ => this.externals(call, child),
        }
    });
    state.disk.unsettle();
    tracker.conclude(errors::usual_odds(tracker), state, out);
}
