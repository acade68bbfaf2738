//! The cmdlets that read, list, write, copy, move and remove. Each is described as a program would be, and
//! then goes through the same effects.

use super::arguments::{self, Bound, Word};
use super::paths::{self, Path};
use super::{NOT_MODELLED, errors, variables};
use crate::analysis::effects;
use crate::analysis::expand::{self, Arg, Certainty, HOLE};
use crate::analysis::invocation::Invocation;
use crate::analysis::shell::{Found, LastLink, Object, State};
use crate::analysis::tracker::{Odds, Tracker};
use crate::api::Via;
use crate::base::FileKind;
use crate::base::path_text::{dirname, file_name, join};
use crate::programs::cmdlets::{Action, Cmdlet};
use crate::programs::{Base, Effect, Expects, Intent, PathUse, Usage};

/// One call, with its paths.
pub(super) struct Operation<'b> {
    pub action: Action,
    pub bound: &'b Bound<'b>,
    pub paths: Vec<Arg<'static>>,
    pub destination: Vec<Arg<'static>>,
    /// It acts on just these paths, in the usual way.
    pub is_plain: bool,
}

/// The output and the odds of a cmdlet that takes paths.
pub(super) fn cmdlet(
    tracker: &mut Tracker,
    cmdlet: Cmdlet,
    bound: &Bound,
    input: Option<&Object>,
    state: &mut State,
) -> (Object, Odds) {
    let operation = Operation::new(tracker, cmdlet.action, bound, input, state);
    operation.touch(tracker, state);
    let found = operation.only_path(tracker, state);
    let output = operation.output(tracker, found.as_ref(), state);
    let odds = if operation.writes() {
        operation.change_disk(tracker, state)
    } else {
        operation.odds_of_reading(tracker, state)
    };
    (if odds == Odds::Fails && found.is_some() { Object::nothing() } else { output }, odds)
}

/// Opens the file of a redirection.
pub(super) fn redirect(tracker: &mut Tracker, file: &Word, state: &mut State) -> Odds {
    match &operands(tracker, std::slice::from_ref(file), false, state)[..] {
        [file] if file.known() == Some("/dev/null") => Odds::Succeeds,
        [file] => {
            effects::touch_word(tracker, state, file, Via::Write);
            effects::write_file(tracker, file, state)
        }
        _ => Odds::Unsure,
    }
}

/// The files that `words` name. Those on other kinds of drive are left out.
fn operands(tracker: &mut Tracker, words: &[Word], is_literal: bool, state: &State) -> Vec<Arg<'static>> {
    let mut args = Vec::new();
    for word in words {
        let object = if let Object::Many(each) = &word.object { each } else { &word.object };
        let Path::File(text) = paths::read(tracker, state, &object.sketch()) else { continue };
        if text.contains(HOLE) || text.is_empty() {
            args.push(Arg { text: text.into(), ..Arg::unknown(Certainty::Single, word.span) });
        } else if !is_literal && paths::has_wildcard(&text) {
            // PowerShell's wildcards ignore case, so Bash's matches are only a guess.
            let matches = expand::matches(tracker, &text, word.span, state).into_iter();
            args.extend(matches.map(|arg| Arg { certainty: Certainty::Guess, ..arg }));
        } else {
            let text = if text.starts_with('-') { format!("./{text}") } else { text };
            args.push(Arg {
                follows_cwd: matches!(object, Object::Location(_)),
                ..Arg::exact(text, word.span)
            });
        }
    }
    args
}

impl<'b> Operation<'b> {
    fn new(
        tracker: &mut Tracker,
        action: Action,
        bound: &'b Bound,
        input: Option<&Object>,
        state: &mut State,
    ) -> Self {
        let span = tracker.scope.span;
        let written = bound.get("Path").or(bound.get("LiteralPath"));
        let takes_input = !matches!(action, Action::Search | Action::Write | Action::Convert);
        let implied = match input {
            _ if written.is_some() => None,
            Some(input) if takes_input => Some(input.clone()),
            None if action == Action::List || bound.has("Name") => Some(Object::text(".")),
            _ => None,
        };
        let implied = implied.map(|object| arguments::spread(tracker, &object, span, true));
        let mut words = written.map(<[Word]>::to_vec).or(implied).unwrap_or_default();
        let mut destination = bound.get("Destination").unwrap_or_default().to_vec();
        let makes = matches!(action, Action::NewItem | Action::MakeDir);
        let with_name = |word: &Word, dir: &str, name: &[Word]| {
            let path = join(dir, &arguments::object_of(name).sketch());
            Word {
                object: Object::text(&path),
                span: name.first().map_or(word.span, |it| it.span),
                ..word.clone()
            }
        };
        if let Some(name) = bound.get("Name").filter(|_| makes) {
            words = words.iter().map(|word| with_name(word, &word.object.sketch(), name)).collect();
        }
        if let (Some(name), [word]) = (bound.get("NewName"), &words[..]) {
            destination = vec![with_name(word, dirname(&word.object.sketch().replace('\\', "/")), name)];
        }
        if matches!(action, Action::Copy | Action::Move) && destination.is_empty() {
            destination.push(Word { object: Object::text("."), span, is_quoted: true });
        }
        let paths = operands(tracker, &words, bound.has("LiteralPath") || makes, state);
        let is_plain = bound.is_sure
            && bound.extra.is_empty()
            && !bound.has_any("Filter Include Exclude Stream WhatIf Credential FromSession ToSession")
            && bound.switch("Confirm") == Some(false)
            && paths.len() == words.len()
            && (input.is_none() || !takes_input || written.is_none());
        let operation = Self {
            action,
            bound,
            paths,
            destination: operands(tracker, &destination, true, state),
            is_plain,
        };
        if operation.writes() {
            words.iter().chain(&destination).for_each(|word| change_drive(tracker, word, state));
        }
        operation
    }

    fn writes(&self) -> bool {
        use Action::*;
        matches!(self.action, Write | NewItem | MakeDir | Copy | Move | Remove | Convert)
            && self.bound.switch("WhatIf") != Some(true)
    }

    fn is_on(&self, switch: &str) -> bool {
        self.bound.switch(switch) == Some(true)
    }

    /// The type of a new item: a file, a directory, or `None` for a link or one that is not known.
    pub(super) fn new_kind(&self) -> Option<FileKind> {
        let written =
            self.bound.get("ItemType").map(|words| arguments::object_of(words).sketch().to_lowercase());
        match written {
            _ if self.action == Action::MakeDir => Some(FileKind::Dir),
            Some(name) if "directory".starts_with(&name) && !name.is_empty() => Some(FileKind::Dir),
            Some(name) if !"file".starts_with(&name) => None,
            _ => Some(FileKind::File),
        }
    }

    /// The program that treats its paths most like it.
    pub(super) fn program(&self) -> &'static str {
        match self.action {
            Action::NewItem | Action::MakeDir if self.new_kind() == Some(FileKind::Dir) => "mkdir",
            Action::Copy => "cp",
            Action::Move => "mv",
            Action::Remove => "rmdir",
            _ => "tee",
        }
    }

    /// Calls `effect` with the call as that program would get it.
    pub(super) fn as_program<T>(
        &self,
        tracker: &mut Tracker,
        effect: impl FnOnce(&mut Tracker, Invocation, &Usage) -> T,
    ) -> T {
        let name = Arg::exact(self.program(), tracker.scope.span);
        let argv: Vec<_> =
            [name].into_iter().chain(self.paths.iter().chain(&self.destination).cloned()).collect();
        let paths = argv.iter().enumerate().skip(1).map(|(index, arg)| self.usage_of(arg, index));
        let usage = Usage { paths: paths.collect(), effect: Effect::Listed, ..Usage::default() };
        let call = Invocation { argv: &argv, stdin: None, pinned: true, activity: tracker.activity() };
        effect(tracker, call, &usage)
    }

    fn usage_of<'a>(&self, arg: &'a Arg, index: usize) -> PathUse<'a> {
        use Action::*;
        let is_destination = index > self.paths.len();
        let is_written = self.writes() && (is_destination || !matches!(self.action, Copy | Convert));
        let mut usage = PathUse::new(
            arg.guess(),
            Some(index),
            if is_written { Via::Write } else { Via::Read },
            Base::Moved(0),
        );
        usage.removes = is_written && !is_destination && matches!(self.action, Move | Remove);
        usage.is_dir = self.action == List || self.program() == "mkdir";
        usage.prints_whole = self.action == Read
            && self.is_plain
            && self.bound.has_only("Path LiteralPath Raw Encoding Force");
        usage.intent = match self.action {
            List | Search => Intent::Search,
            Test | Resolve | GetItem | Glance => Intent::Glance,
            _ => Intent::Work,
        };
        usage.expects = match self.action {
            _ if !self.bound.is_sure || self.bound.has_any("WhatIf FromSession ToSession") => {
                Expects::Unknown
            }
            _ if usage.removes => Expects::Itself,
            Test => Expects::Unknown,
            // Each may make the directories on the way.
            Copy | Convert if is_destination => Expects::Unknown,
            // It takes a last name that is missing for a filter.
            List if self.bound.has_any("Recurse Depth") => Expects::Something,
            NewItem | MakeDir if usage.is_dir || self.bound.has("Force") => Expects::Nothing,
            _ => usage.expects,
        };
        usage
    }

    fn touch(&self, tracker: &mut Tracker, state: &State) {
        self.as_program(tracker, |tracker, call, usage| effects::touch_all(tracker, call, usage, state));
    }

    /// What is at its path, if it has just one.
    fn only_path(&self, tracker: &mut Tracker, state: &State) -> Option<Found> {
        let [path] = &self.paths[..] else { return None };
        if self.is_plain { Some(tracker.look(state, path.known()?, LastLink::Keep)) } else { None }
    }

    fn output(&self, tracker: &mut Tracker, found: Option<&Found>, state: &State) -> Object {
        let path = self.paths.first().filter(|_| self.paths.len() == 1).and_then(Arg::guess);
        let full =
            path.and_then(|path| paths::full(tracker, state, path)).map(|full| paths::shown(tracker, &full));
        let is_there =
            found.is_some_and(|found| found.firm && found.exists() || tracker.machine.disk.is_none());
        let is_bare = self.bound.has_only("Path LiteralPath Force");
        match (self.action, full) {
            (Action::Test, _) => {
                found.and_then(|found| self.test(found, state)).map_or(Object::Unknown, Object::Bool)
            }
            (Action::Resolve, Some(full)) if is_there && is_bare => Object::Location(full),
            (Action::GetItem, Some(full)) if is_there && is_bare && !self.is_hidden() => Object::Item(full),
            (Action::List, Some(full)) if !self.bound.has("Name") && !paths::has_wildcard(&full) => {
                Object::Many(Object::Item(format!("{full}{}{HOLE}", paths::separator(tracker)).into()).into())
            }
            _ => Object::Unknown,
        }
    }

    fn test(&self, found: &Found, state: &State) -> Option<bool> {
        let kind =
            self.bound.get("PathType").map(|words| arguments::object_of(words).sketch().to_lowercase());
        let is_plain = self.bound.has_only("Path LiteralPath PathType") && !self.paths[0].text.ends_with('/');
        match (&found.kind, kind.as_deref()) {
            _ if !found.firm || !is_plain => None,
            (FileKind::Missing, _) => Some(false),
            (FileKind::File, _) if state.disk.unsettled => None,
            (FileKind::File | FileKind::Dir, None | Some("any")) => Some(true),
            (FileKind::File | FileKind::Dir, Some(kind @ ("leaf" | "container"))) => {
                Some((found.kind == FileKind::Dir) == (kind == "container"))
            }
            _ => None,
        }
    }

    /// Without `-Force`, some cmdlets do not see a hidden item.
    pub(super) fn is_hidden(&self) -> bool {
        let is_hidden = |path: &Arg| {
            file_name(&path.text).starts_with('.') && !matches!(file_name(&path.text), "." | "..")
        };
        !self.is_on("Force") && self.paths.iter().any(is_hidden)
    }

    fn odds_of_reading(&self, tracker: &mut Tracker, state: &State) -> Odds {
        let is_on_disk =
            self.is_plain || (self.bound.has_any("Filter Include Exclude") && !self.paths.is_empty());
        let is_usual = is_on_disk && self.bound.is_sure && !self.is_hidden();
        let mut worst = if is_usual { Odds::Succeeds } else { Odds::Unsure };
        for path in &self.paths {
            let found =
                path.known().filter(|_| tracker.machine.disk.is_some()).map(|path| tracker.find(state, path));
            worst = worst.max(match found {
                Some(_) if self.action == Action::Test => Odds::Succeeds,
                None if path.is_pattern => Odds::Unsure,
                None => errors::usual_odds(tracker),
                Some(found) if !found.firm || (!self.is_plain && !found.exists()) => Odds::Unsure,
                Some(found) => match (found.kind, self.action) {
                    (FileKind::Missing, Action::List) if self.bound.has_any("Recurse Depth") => Odds::Unsure,
                    (FileKind::Dir, Action::Read | Action::Load) if !self.is_plain => Odds::Unsure,
                    (FileKind::Missing, _) | (FileKind::Dir, Action::Read | Action::Load) => Odds::Fails,
                    (_, Action::Resolve | Action::GetItem) => Odds::Succeeds,
                    (FileKind::Dir, Action::Search | Action::Glance) => Odds::Unsure,
                    _ => Odds::CanFail,
                },
            });
        }
        worst
    }
}

/// Follows a write to a drive that holds the shell's own variables, functions or aliases.
fn change_drive(tracker: &mut Tracker, word: &Word, state: &mut State) {
    let written = word.object.sketch();
    let Path::Drive(drive) = paths::read(tracker, state, &written) else { return };
    let name = written.rsplit([':', '/', '\\']).next().unwrap_or_default();
    match &*drive {
        "env" if !name.contains(HOLE) => {
            variables::set(tracker, state, &format!("env:{name}"), Object::Unknown)
        }
        "env" | "variable" | "function" | "alias" => tracker.lose(state, NOT_MODELLED),
        _ => state.disk.unsettle(),
    }
}
