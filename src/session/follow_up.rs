//! What is learnt only after a command has run: where it went, and what is in the directories it made.

use std::fs;
use std::path::PathBuf;

use super::conversation::Conversation;
use super::event::MAX_NAME_BYTES;
use super::state::{MAX_PENDING, PendingCall, UnplacedCommand};
use super::store::Retention;
use super::{Reply, UnknownDir, notes};
use crate::analysis::Access;
use crate::analyzer::Study;
use crate::api::{Answer, Segment, Via};
use crate::base::{Dialect, Disk, HostPath, ShellPath, read_regular};
use crate::context::MAX_REASON_CHARS;
use crate::probe::{self, Record};

/// For one call: the directories, and the commands, that are looked at again.
const MAX_REVISITS: usize = 16;
const MAX_SEGMENT_BYTES: usize = 2000;
const MAX_PROBE_BYTES: u64 = 4 << 20;
const MAX_OUTPUT_LINES: usize = 200;

/// A directory that a call was in.
#[derive(PartialEq)]
struct Sighting {
    dir: ShellPath,
    /// The first byte of the command that ran there, where that is known.
    offset: Option<usize>,
}

fn moves(segment: &Segment) -> bool {
    matches!(segment.program.as_deref(), Some("cd" | "pushd" | "popd"))
}

fn prints_dir(answer: &Answer) -> bool {
    answer.segments.iter().any(|segment| segment.dirs.is_none() && segment.program.as_deref() == Some("pwd"))
}

impl Conversation<'_> {
    /// Where nothing else will tell where a cd goes, asks the model, once, to print it.
    pub(super) fn ask_for_pwd(&mut self, answer: &Answer, reply: &mut Reply) {
        let is_unplaced = |segment: &Segment| segment.dirs.is_none();
        let mut after_cd = answer.segments.iter().skip_while(|segment| !moves(segment)).peekable();
        let is_lost =
            after_cd.peek().is_some() && (answer.end.possible.is_none() || after_cd.any(is_unplaced));
        if self.session.profile.unknown_dir == UnknownDir::Asked
            && is_lost
            && !prints_dir(answer)
            && self.is_first_time(notes::UNKNOWN_DIR)
        {
            reply.context += &notes::ask_for_pwd();
        }
    }

    /// Remembers what `after` will need, if anything, and probes the command where that is allowed.
    pub(super) fn plan_follow_up(
        &mut self,
        call: &str,
        study: &Study,
        answer: &Answer,
        printed: Vec<HostPath>,
        reply: &mut Reply,
    ) {
        if self.place.project.is_none() || self.retention == Retention::Forgotten {
            return;
        }
        let missing = self.dirs_to_be_made(study, answer);
        let ends = self.ends_of_move(answer);
        let has_unknowns = !missing.is_empty() || answer.probe.is_some();
        if !has_unknowns && ends.is_none() && printed.is_empty() {
            return;
        }
        let last_cd = answer.segments.iter().rposition(moves);
        let text = |segment: &Segment| {
            study
                .command
                .get(segment.span.range())
                .filter(|it| it.len() <= MAX_SEGMENT_BYTES)
                .map(String::from)
        };
        let placed = |segment: &Segment| match segment.dirs.as_deref()? {
            [dir] => Some((text(segment)?, HostPath::new(dir))),
            _ => None,
        };
        let unplaced = answer.segments.iter().enumerate().filter(|(_, segment)| segment.dirs.is_none());
        let unplaced = unplaced.filter_map(|(index, segment)| {
            Some(UnplacedCommand {
                offset: segment.span.0,
                text: text(segment)?,
                at_end: last_cd < Some(index),
            })
        });
        let is_probed = answer.probe.is_some()
            && self.session.profile.unknown_dir == UnknownDir::Probed
            && self.may_rewrite(study.command);
        let planned = PendingCall {
            call: call.into(),
            why: study.command.chars().take(MAX_REASON_CHARS).collect(),
            start: HostPath::new(&answer.cwd),
            ends,
            missing,
            unplaced: unplaced.take(MAX_REVISITS).collect(),
            last_cd: last_cd.filter(|_| has_unknowns).and_then(|index| placed(&answer.segments[index])),
            prints_dir: prints_dir(answer),
            printed,
            probe: if is_probed { self.probe(study, reply) } else { None },
        };
        let pending = &mut self.state.pending;
        pending.retain(|other| other.call != call);
        pending.push(planned);
        for dropped in pending.drain(..pending.len().saturating_sub(MAX_PENDING)) {
            dropped.take_probe_records();
        }
        reply.follow_up = true;
    }

    /// The directories that a command reaches, and that it would have to make first.
    fn dirs_to_be_made(&self, study: &Study, answer: &Answer) -> Vec<HostPath> {
        if !study.trace.may_create && !study.trace.exhausted {
            return Vec::new();
        }
        let disk = &self.place.disk;
        let is_missing =
            |dir: &&String| disk.dialect.absolute(dir).is_some_and(|dir| disk.metadata(&dir).is_none());
        answer
            .load
            .iter()
            .map(|load| &load.dir)
            .skip(1)
            .take(MAX_REVISITS)
            .filter(is_missing)
            .map(HostPath::new)
            .collect()
    }

    /// Puts the probed command in the reply, and returns the file that it will write.
    fn probe(&self, study: &Study, reply: &mut Reply) -> Option<PathBuf> {
        // Only the name is kept, so that a command that never runs leaves nothing behind.
        let file =
            tempfile::Builder::new().prefix("probe-").tempfile_in(self.session.store.probe_dir()?).ok()?;
        let out = file.path().to_str()?;
        reply.command = Some(probe::wrap_studied(study, &Dialect::of(out).shell_spelling(out)));
        Some(file.path().to_owned())
    }

    pub(super) fn after(&mut self, call: &str, output: &str, reply: &mut Reply) {
        let index = self.state.pending.iter().position(|pending| pending.call == call);
        let pending = index.map(|index| self.state.pending.remove(index)).unwrap_or_default();
        let dialect = self.place.dialect();
        let (mut touches, command) = self.catch_up_with_call(call, output, reply);
        self.tell_after_call(&pending, output, reply);

        let mut sightings = self.probed_dirs(&pending);
        if sightings.is_empty() {
            sightings = self.inferred_dirs(&pending, output);
        }
        let made = pending.missing.iter().filter_map(|dir| dialect.absolute(dir.as_str()));
        let dirs = sightings.iter().map(|sighting| sighting.dir.clone()).chain(made);
        touches.extend(dirs.map(|dir| Access::to(dir, Via::Cd)));
        touches.extend(self.take_back_unseen(&pending.printed, output));
        // Now that its directory is known, a command's relative paths are too.
        for Sighting { dir, offset } in sightings.into_iter().take(MAX_REVISITS) {
            if let Some(command) = pending.unplaced.iter().find(|command| Some(command.offset) == offset)
                && let Ok(study) = self.study(&command.text, dir)
            {
                touches
                    .extend(study.trace.touches.into_iter().map(|touch| Access { printed: false, ..touch }));
            }
        }
        self.deliver(&touches, command.or(Some(pending.why.as_str()).filter(|why| !why.is_empty())), reply);
    }

    /// Forgets those of the `printed` files that the host cut from the output, and returns touches that bring them.
    fn take_back_unseen(&mut self, printed: &[HostPath], output: &str) -> Vec<Access> {
        // With no output at all, the host has not reported it.
        if output.is_empty() {
            return Vec::new();
        }
        let mut touches = Vec::new();
        for file in printed {
            let Some(path) = self.place.dialect().absolute(file.as_str()) else { continue };
            if !self.was_shown(&path, output) {
                self.ledger.retain(|record| record.path != *file);
                touches.push(Access::to(path, Via::Read));
            }
        }
        touches
    }

    /// Whether the model gets the whole of a file as a part of this output.
    pub(super) fn was_shown(&self, file: &ShellPath, output: &str) -> bool {
        output.len() as u64 <= self.session.profile.output_bytes
            && self.place.view().is_some_and(|view| view.is_held(file, |text| shows(output, text)))
    }

    fn probed_dirs(&self, pending: &PendingCall) -> Vec<Sighting> {
        let sighting = |record| {
            let (offset, dir) = match record {
                Record::At { offset, dir } => (offset, dir),
                Record::End { dir } => (None, dir),
            };
            Some(Sighting { dir: self.place.dialect().absolute(&dir)?, offset })
        };
        let mut sightings: Vec<_> = pending.take_probe_records().into_iter().filter_map(sighting).collect();
        sightings.dedup();
        sightings
    }

    /// Where a call was, by the host's report, by a `pwd` in its output, or by its last cd tried again.
    fn inferred_dirs(&self, pending: &PendingCall, output: &str) -> Vec<Sighting> {
        let dialect = self.place.dialect();
        let has_moved = dialect.absolute(pending.start.as_str()).as_ref() != Some(&self.place.cwd);
        let printed = if pending.prints_dir { printed_dirs(output, &self.place.disk) } else { Vec::new() };
        let last_target = || {
            let (cd, dir) = pending.last_cd.as_ref()?;
            let end = self.study(cd, dialect.absolute(dir.as_str())?).ok()?.outline().end.dir?;
            if end == dir.as_str() { None } else { dialect.absolute(&end) }
        };
        let end = match &printed[..] {
            _ if self.event.cwd.is_some() && has_moved => Some(self.place.cwd.clone()),
            [only] => Some(only.clone()),
            _ => last_target(),
        };
        let mut sightings = Vec::new();
        if let Some(end) = &end {
            let last = pending.unplaced.iter().filter(|command| command.at_end);
            sightings.extend(last.map(|command| Sighting { dir: end.clone(), offset: Some(command.offset) }));
        }
        sightings.extend(end.into_iter().chain(printed).map(|dir| Sighting { dir, offset: None }));
        sightings
    }
}

impl PendingCall {
    /// Reads the probe's file, and removes it.
    fn take_probe_records(&self) -> Vec<Record> {
        let Some(file) = &self.probe else { return Vec::new() };
        let content = read_regular(file, MAX_PROBE_BYTES).unwrap_or_default();
        let _ = fs::remove_file(file);
        probe::read(&content)
    }
}

/// Whether `output` has each line of `text` in order, as `cat -n` too would print them.
fn shows(output: &str, text: &str) -> bool {
    text.lines().try_fold(output, |rest, line| Some(rest.split_once(line.trim())?.1)).is_some()
}

/// The lines near either end of a command's output that name a directory.
fn printed_dirs(output: &str, disk: &Disk) -> Vec<ShellPath> {
    let lines = output.lines().map(str::trim).filter(|line| line.len() <= MAX_NAME_BYTES);
    let paths = lines.filter_map(|line| disk.dialect.absolute(line));
    let mut dirs: Vec<ShellPath> = Vec::new();
    for path in paths.clone().take(MAX_OUTPUT_LINES).chain({ paths }.next_back()) {
        // What is under a directory that was printed first is likely a listing.
        let is_listed = dirs.iter().any(|dir| path.is_in(dir));
        if !is_listed && dirs.len() < MAX_REVISITS && disk.is_dir(&path) {
            dirs.push(path);
        }
    }
    dirs
}
