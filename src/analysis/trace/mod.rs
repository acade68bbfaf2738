//! What following a command showed: the evidence that the answer and the rules are made from.

mod misses;
mod moves;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::api::{ShellState, Via};
use crate::base::{RealPath, ShellPath, Span, limits};
use crate::programs::{Intent, PlacedTask};
pub(crate) use misses::{Absence, Matching, Miss, Need, Sought};
pub(crate) use moves::{Attempt, Cd, CdId, DirFlag, Failure, Hazard, Outcome};

type Text = Rc<str>;

#[derive(Debug, Default)]
pub(crate) struct Trace {
    /// Where each simple command runs, by its span and program.
    pub runs: BTreeMap<(Span, Option<Text>), Run>,
    /// Where the shell can end, and whether it does so when every program succeeds.
    pub ends: Vec<(Option<ShellPath>, bool)>,
    pub touches: Vec<Touch>,
    pub absences: Vec<Absence>,
    /// What it touches from directories that are not known.
    pub unplaced: Vec<Unplaced>,
    /// The scripts and recipes that it runs.
    pub tasks: BTreeSet<PlacedTask>,
    /// The targets that make is given, by where it runs. `None` is its first target.
    pub make_targets: BTreeSet<(ShellPath, Option<Text>)>,
    /// Where a directory was lost, and why.
    pub doubts: BTreeMap<Span, &'static str>,
    /// Where the command can go two ways although every program succeeds.
    pub forks: BTreeMap<Span, &'static str>,
    /// Code that is not modelled may call the command's functions from anywhere.
    pub functions_escape: bool,
    /// The commands in the body of a function.
    pub(super) in_function: BTreeSet<Span>,
    /// The commands whose failure leads only to an `exit` or a `return`, as in `cd web || exit 1`.
    pub gives_up: BTreeSet<Span>,
    /// `$_` is read, so which argument of a command comes last matters.
    pub reads_last_argument: bool,
    pub reads_line_number: bool,
    /// By the span of the command: what the probe can change to see inside it.
    pub openings: BTreeSet<(Span, Opening)>,
    /// On some path, something may be made on the disk.
    pub may_create: bool,
    /// A sourced file was followed, so any value may be one of its secrets.
    pub has_read_file: bool,
    /// A limit was reached, so none of the evidence is complete.
    pub exhausted: bool,
    /// The outermost pipeline in which the limit was reached.
    pub(super) costly: Option<Span>,
    /// A pipeline that was too costly, and that was taken for unknown code so that the rest could be followed.
    pub(super) skipped: Option<Span>,
    /// Something ran that could not be followed, so the touches after it are yet to be found.
    pub(super) has_gap: bool,
    /// What the command leaves in the shell, where that is asked for.
    pub shell_state: Option<ShellState>,
    /// Relative paths and tasks, by their word. `None` for one that is found on some way through the command.
    pub misses: BTreeMap<(Span, Text), Option<Miss>>,
    /// The same for the filters that select no package, and each `REV:path` that is not on the disk.
    pub unmatched: BTreeMap<(Span, Text), Option<Miss>>,
    /// The steps that the analysis took.
    pub steps: usize,
    pub cds: Vec<Cd>,
    /// What zsh refuses, by its span. `None` for a word that it takes on some way through the command.
    pub zsh_words: BTreeMap<Span, Option<ZshWord>>,
    /// The names of the variables that the command sets.
    pub assigned: BTreeSet<Text>,
    /// Directory flags, by the span of the flag and its value.
    pub flags: BTreeMap<Span, DirFlag>,
    /// The commands that destroy something in the directory they run in.
    pub hazards: BTreeMap<Span, Hazard>,
    /// Each path that is written, or checkout that is changed, and the command that does it. Links are
    /// followed as far as that command follows them.
    pub changes: BTreeSet<(Span, ShellPath)>,
    /// Where `git worktree add` makes a worktree.
    pub new_worktrees: Vec<RealPath>,
    /// What each call of git does, with a directory of the checkout that it does that to.
    pub git_acts: BTreeSet<(Span, ShellPath, GitAct)>,
    /// The stashes, or the branch that is checked out, may no longer be what the disk shows.
    pub(super) has_shifted_stashes: bool,
    /// A file that defines scripts, targets or recipes is written.
    pub(super) edits_manifest: bool,
    /// What each command may destroy, where that is anything.
    pub risks: BTreeMap<Span, Risk>,
    /// The worst that the scripts and recipes which the command runs may destroy.
    pub(super) risk_in_scripts: Risk,
    /// What the commands may make besides the paths that they are known to write.
    pub(super) makers: BTreeMap<Span, Maker>,
    /// The relative paths that each command is given, with the directory that they start from.
    pub operands: BTreeSet<(Span, ShellPath, Text)>,
    /// What a prohibition may be about. Scripts and recipes add nothing here: they are the project's own.
    pub watched_runs: BTreeSet<WatchedRun>,
    pub watched_writes: BTreeSet<WatchedWrite>,
    pub(super) cd_ids: BTreeMap<Span, CdId>,
    pub(super) touch_ids: BTreeMap<ShellPath, Vec<usize>>,
}

/// One path that a command or a tool reaches. An answer gives it as a [`Touch`](crate::Touch).
#[derive(Debug, Clone)]
pub(crate) struct Touch {
    pub path: ShellPath,
    /// `path` if that may be a directory, else its parent.
    pub dir: ShellPath,
    pub via: Via,
    pub intent: Intent,
    /// It is one of several matches of a glob.
    pub from_glob: bool,
    /// The whole file is certain to be printed to the command's own output.
    pub printed: bool,
}

/// One run of a program that a prohibition is about.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WatchedRun {
    pub command: Span,
    pub program: Text,
    /// Each with whether it may be the value of the flag before it. `None` is one that is not known.
    pub operands: Vec<(Option<Text>, bool)>,
    pub flags: Vec<Text>,
    /// Where it does its work. Empty if that is not known.
    pub dirs: Vec<ShellPath>,
    /// Every program before it has succeeded.
    pub is_expected: bool,
}

/// A path that is written, where there are prohibitions. It is here as it is spelled, and with its links followed.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WatchedWrite {
    pub command: Span,
    pub path: ShellPath,
    pub is_dir: bool,
}

/// A path that starts from wherever its command turns out to run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Unplaced {
    pub command: Span,
    pub path: String,
    pub via: Via,
    pub intent: Intent,
}

impl Touch {
    /// A touch of a path that the command names directly, and not by a glob.
    pub fn to(path: ShellPath, via: Via) -> Self {
        Self { dir: path.clone(), path, via, intent: Intent::Work, from_glob: false, printed: false }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GitAct {
    /// It changes the branch, the index or the files.
    Changes,
    /// It applies or drops the stash with this number.
    TakesStash(usize),
    ClearsStashes,
    AddsWorktree(ShellPath),
    MakesRepository,
}

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub dirs: Vec<ShellPath>,
    /// It can also run in a directory that is not known.
    pub open: bool,
    /// The unknown directory is not the one that the shell is in as the command starts.
    pub elsewhere: bool,
    /// On some path its name means a function, or may mean anything.
    pub redefined: bool,
}

/// What a command may do to work that is on the disk, from the least to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Risk {
    /// It reads, tests, compiles or makes new files.
    #[default]
    None,
    /// Nothing shows what it does.
    Unknown,
    Overwrites,
    /// It removes files or discards work.
    Removes,
}

#[derive(Debug)]
pub(super) enum Maker {
    /// A scaffolder, an archive or a script may make any path.
    Anything,
    /// A test, a build or a new branch makes only what these arguments name.
    Named(Vec<Text>),
}

/// A word of the command's own text that leads into another shell or directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Opening {
    /// The script of `eval`.
    Eval(Span),
    /// The script of a child shell, which is a heredoc if there is no span.
    Shell { script: Option<Span>, flavor: Flavor },
    /// A wrapper's directory, which can be expanded twice with no harm.
    Dir(Span),
}

/// Which shell reads a script.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Flavor {
    #[default]
    Bash,
    Zsh,
    /// Dash or Bash: only what they agree on is known.
    Sh,
    Powershell,
}

/// A word that Bash passes on and zsh does not, or a command that sets one of zsh's own variables.
#[derive(Debug)]
pub(crate) struct ZshWord {
    pub command: Span,
    pub stumble: Stumble,
}

#[derive(Debug)]
pub(crate) enum Stumble {
    /// Text that is taken for a glob, and that matches in no directory: `--include=*.ts`.
    Text,
    /// A name that is taken for a glob, and that has no match here: `app/[id]`.
    Name,
    /// A glob that finds no files. With `stops_work`, other paths or the rest of an `&&` list are passed over.
    Search {
        stops_work: bool,
        ends_script: bool,
    },
    /// `===`.
    Equals,
    Variable(Text),
    /// `path` is set, and a program is then not found.
    Path,
}

impl Trace {
    /// The trace of a command that could not be parsed.
    pub fn unfollowed(cwd: &ShellPath, span: Span, why: &'static str) -> Self {
        let mut trace = Self { ends: vec![(None, true)], may_create: true, ..Self::default() };
        trace.enter(cwd, Via::Cwd);
        trace.doubt(span, why);
        trace
    }

    /// Where the command starts.
    pub(super) fn start(&self) -> Option<&ShellPath> {
        self.touches.iter().find(|touch| touch.via == Via::Cwd).map(|touch| &touch.dir)
    }

    /// Whether the command at `span` is in a function that code which is not modelled may call.
    pub fn may_be_called_unseen(&self, span: Span) -> bool {
        self.functions_escape && self.in_function.contains(&span)
    }

    /// Whether the command at `span` was not followed, because the limit on steps was reached.
    pub fn has_skipped(&self, span: Span) -> bool {
        self.exhausted || self.skipped.is_some_and(|skipped| skipped.contains(span))
    }

    /// Adds what another pass touched. That pass made assumptions, so no file of it is certainly printed.
    pub fn add_touches_of(&mut self, other: Self) {
        self.steps += other.steps;
        // Nearly every script runs unknown programs, so only a worse risk counts. Its name decides the rest.
        if other.risk() > Risk::Unknown {
            self.risk_in_scripts = self.risk_in_scripts.max(other.risk());
        }
        self.tasks.extend(other.tasks);
        for touch in other.touches {
            self.touch(Touch { printed: false, ..touch });
        }
    }

    /// The trace of a tool that only writes these paths.
    pub fn of_writes(paths: impl Iterator<Item = ShellPath>) -> Self {
        Self { changes: paths.map(|path| (Span::default(), path)).collect(), ..Self::default() }
    }

    /// The worst that any part of the command may do.
    pub fn risk(&self) -> Risk {
        let unseen = if self.exhausted || self.skipped.is_some() {
            Risk::Removes
        } else if self.has_gap || !self.doubts.is_empty() {
            Risk::Unknown
        } else {
            Risk::None
        };
        self.risks.values().copied().fold(unseen.max(self.risk_in_scripts), Risk::max)
    }

    pub(super) fn note_zsh_word(&mut self, span: Span, word: Option<ZshWord>) {
        if word.is_none() || !self.zsh_words.contains_key(&span) {
            self.zsh_words.insert(span, word);
        }
    }

    pub(super) fn note_risk(&mut self, command: Span, risk: Risk) {
        if risk != Risk::None {
            let worst = self.risks.entry(command).or_default();
            *worst = risk.max(*worst);
        }
    }

    /// Whether a program that runs before `command` may have made `name`, which is relative.
    pub fn may_have_made(&self, name: &str, command: Span) -> bool {
        self.makers_before(command).any(|maker| matches!(maker, Maker::Anything))
            || self.was_given(name, command)
    }

    /// Whether a program that runs before `command` was given `name`, or a path below it.
    pub fn was_given(&self, name: &str, command: Span) -> bool {
        let is_it = |word: &Text| {
            let value = word.rsplit('=').next().unwrap_or_default().trim_start_matches("./");
            value.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.makers_before(command)
            .any(|maker| matches!(maker, Maker::Named(words) if words.iter().any(is_it)))
    }

    fn makers_before(&self, command: Span) -> impl Iterator<Item = &Maker> {
        // All the commands of a string or a file have the span of the one that runs it.
        let has_several = self.runs_at(command).count() > 1;
        let is_before = move |span: Span| span.0 < command.1 && (span != command || has_several);
        self.makers.iter().filter(move |(span, _)| is_before(**span)).map(|(_, maker)| maker)
    }

    pub(super) fn note_maker(&mut self, command: Span, maker: Maker) {
        match (self.makers.get_mut(&command), maker) {
            (Some(Maker::Anything), _) => {}
            (Some(Maker::Named(earlier)), Maker::Named(words)) if earlier.len() < limits::FIELDS => {
                earlier.extend(words)
            }
            (Some(earlier), _) => *earlier = Maker::Anything,
            (None, maker) => _ = self.makers.insert(command, maker),
        }
    }

    /// The runs of the command at `span`: one for each program that it can be.
    pub fn runs_at(&self, span: Span) -> impl Iterator<Item = &Run> {
        self.runs.range((span, None)..).take_while(move |((other, _), _)| *other == span).map(|(_, run)| run)
    }

    /// Notes that each program which the command at `span` has been seen to run may also run anywhere.
    pub(super) fn open_runs_at(&mut self, span: Span) {
        let runs = self.runs.range_mut((span, None)..).take_while(|((other, _), _)| *other == span);
        runs.for_each(|(_, run)| run.open = true);
    }

    /// Drops what was shown of a cd or a flag whose command is something else on another path.
    pub(super) fn discount_ambiguous(&mut self) {
        let is_ambiguous = |trace: &Self, span, pinned: bool| {
            trace.runs_at(span).enumerate().any(|(index, run)| run.redefined || (index > 0 && !pinned))
        };
        for index in 0..self.cds.len() {
            if is_ambiguous(self, self.cds[index].span, self.cds[index].pinned) {
                self.cds[index].attempts.push(Attempt { from: None, target: None, outcome: Outcome::Unsure });
            }
        }
        let mut flags = std::mem::take(&mut self.flags);
        flags.retain(|span, flag| !is_ambiguous(self, flag.command, *span == flag.command));
        self.flags = flags;
    }

    pub(super) fn run(&mut self, span: Span, program: Option<&str>, dir: Option<&ShellPath>) -> &mut Run {
        let run = self.runs.entry((span, program.map(Text::from))).or_default();
        match dir {
            Some(dir) if run.dirs.contains(dir) => {}
            Some(dir) if run.dirs.len() < limits::DIRS => run.dirs.push(dir.clone()),
            _ => run.open = true,
        }
        run
    }

    /// Notes that the command at `span` runs code that cannot be seen, in directories of its own.
    pub(super) fn run_unseen(&mut self, span: Span, why: &'static str) {
        self.run(span, None, None).elsewhere = true;
        self.doubt(span, why);
    }

    pub(super) fn doubt(&mut self, span: Span, why: &'static str) {
        self.doubts.entry(span).or_insert(why);
    }

    pub(super) fn enter(&mut self, dir: &ShellPath, via: Via) {
        if !self.touch_ids.get(dir).is_some_and(|ids| ids.iter().any(|id| self.touches[*id].via == via)) {
            self.touch(Touch::to(dir.clone(), via));
        }
    }

    pub fn touch(&mut self, touch: Touch) {
        let ids = self.touch_ids.entry(touch.path.clone()).or_default();
        match ids.iter().find(|id| self.touches[**id].via == touch.via && self.touches[**id].dir == touch.dir)
        {
            Some(id) => {
                self.touches[*id].intent = touch.intent.min(self.touches[*id].intent);
                self.touches[*id].from_glob &= touch.from_glob;
                self.touches[*id].printed |= touch.printed;
            }
            None => {
                ids.push(self.touches.len());
                self.touches.push(touch);
            }
        }
    }

    pub(super) fn cd_at(&mut self, span: Span) -> CdId {
        *self.cd_ids.entry(span).or_insert_with(|| {
            self.cds.push(Cd { span, ..Cd::default() });
            self.cds.len() as CdId - 1
        })
    }

    pub(super) fn cd(&mut self, id: CdId) -> &mut Cd {
        &mut self.cds[id as usize]
    }

    pub(super) fn observe(&mut self, id: Option<CdId>) {
        if let Some(id) = id {
            self.cd(id).observed = true;
        }
    }
}
