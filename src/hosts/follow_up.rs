//! What is learnt only after a command has run: where it went, and what is in the directories it made.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::conversation::Conversation;
use super::json::strings;
use super::profile::Truth;
use super::{Reply, notes};
use crate::analyzer::predict;
use crate::answer::Touch;
use crate::context::{Ledger, read_regular};
use crate::path::Dialect;
use crate::probe::{self, Record};
use crate::{Answer, Request, Segment, Via};

const PENDING: &str = "pending";
/// A host may never report that a call has ended, so older ones are dropped.
const MAX_PENDING: usize = 16;
/// For one call: the directories, and the commands, that are looked at again.
const MAX_REVISITS: usize = 16;
const MAX_SEGMENT_BYTES: usize = 2000;
const MAX_PROBE_BYTES: u64 = 4 << 20;
const MAX_OUTPUT_LINES: usize = 200;

/// What is still open about a call that has not ended.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Pending {
    call: String,
    why: String,
    start: String,
    /// Directories that it reaches, and that were not there before it.
    missing: Vec<String>,
    /// Its commands that run in an unknown directory.
    unplaced: Vec<Unplaced>,
    /// Its last cd, and where that runs. The target may be known once the command has made it.
    last_cd: Option<(String, String)>,
    /// Its output has a `pwd` from an unknown directory.
    prints_dir: bool,
    probe: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Unplaced {
    offset: usize,
    text: String,
    /// No cd comes after it, so it ran where the shell ended.
    at_end: bool,
}

fn pending(ledger: &Ledger) -> Vec<Pending> {
    ledger.note(PENDING).and_then(|calls| serde_json::from_str(calls).ok()).unwrap_or_default()
}

fn store(ledger: &mut Ledger, calls: &[Pending]) {
    let json = serde_json::to_string(calls).ok().filter(|_| !calls.is_empty());
    ledger.set_note(PENDING, json.as_deref());
}

pub(super) fn is_pending(ledger: &Ledger, call: &str) -> bool {
    pending(ledger).iter().any(|pending| pending.call == call)
}

fn moves(segment: &Segment) -> bool {
    matches!(segment.program.as_deref(), Some("cd" | "pushd" | "popd"))
}

fn prints_dir(answer: &Answer) -> bool {
    answer.segments.iter().any(|segment| segment.dirs.is_none() && segment.program.as_deref() == Some("pwd"))
}

impl Conversation<'_> {
    /// Where nothing else will tell where a cd goes, asks the model, once, to print it.
    pub fn ask_for_pwd(&mut self, answer: &Answer, reply: &mut Reply) {
        let unplaced = |segment: &Segment| segment.dirs.is_none();
        let mut after_cd = answer.segments.iter().skip_while(|segment| !moves(segment)).peekable();
        let lost = after_cd.peek().is_some() && (answer.end.possible.is_none() || after_cd.any(unplaced));
        if self.payload.profile.truth == Truth::Asked
            && lost
            && !prints_dir(answer)
            && self.first_time(notes::UNKNOWN_DIR)
        {
            reply.context += &notes::ask_for_pwd();
        }
    }

    /// Remembers what `after` will need, if anything, and probes the command where that is allowed.
    pub fn plan_follow_up(&mut self, call: &str, request: &Request, answer: &Answer, reply: &mut Reply) {
        if request.no_fs || !self.ledger.is_stored() {
            return;
        }
        let dialect = Dialect::of(&request.cwd);
        let dirs =
            answer.load.iter().map(|load| &load.dir).filter(|dir| answer.may_create && **dir != request.cwd);
        let missing: Vec<_> =
            dirs.take(MAX_REVISITS).filter(|dir| !dialect.native(dir).exists()).cloned().collect();
        if missing.is_empty() && answer.probe.is_none() {
            return;
        }
        let last_cd = answer.segments.iter().rposition(moves);
        let text = |segment: &Segment| {
            request
                .command
                .get(segment.span.range())
                .filter(|it| it.len() <= MAX_SEGMENT_BYTES)
                .map(String::from)
        };
        let placed = |segment: &Segment| match segment.dirs.as_deref()? {
            [dir] => Some((text(segment)?, dir.clone())),
            _ => None,
        };
        let unplaced = answer.segments.iter().enumerate().filter(|(_, segment)| segment.dirs.is_none());
        let unplaced = unplaced.filter_map(|(index, segment)| {
            Some(Unplaced { offset: segment.span.0, text: text(segment)?, at_end: last_cd < Some(index) })
        });
        let probed = answer.probe.is_some() && self.payload.profile.truth == Truth::Probed;
        let mut calls = pending(self.ledger);
        calls.retain(|pending| pending.call != call);
        calls.push(Pending {
            call: call.into(),
            why: request.command.chars().take(200).collect(),
            start: request.cwd.clone(),
            missing,
            unplaced: unplaced.take(MAX_REVISITS).collect(),
            last_cd: last_cd.and_then(|index| placed(&answer.segments[index])),
            prints_dir: prints_dir(answer),
            probe: probed.then(|| self.probe(request, reply)).flatten(),
        });
        for dropped in calls.drain(..calls.len().saturating_sub(MAX_PENDING)) {
            dropped.records();
        }
        store(self.ledger, &calls);
        reply.follow_up = true;
    }

    /// Puts the probed command in the reply, and returns the file that it will write.
    fn probe(&self, request: &Request, reply: &mut Reply) -> Option<PathBuf> {
        // Only the name is kept, so that a command that never runs leaves nothing behind.
        let path =
            tempfile::Builder::new().prefix("probe-").tempfile_in(self.state_dir?).ok()?.path().to_owned();
        let out = path.to_str()?;
        reply.command = Some(probe::wrap(request, &Dialect::of(out).import(out)).ok()?);
        Some(path)
    }

    pub fn after(&mut self, call: &str, output: &str, reply: &mut Reply) {
        let mut calls = pending(self.ledger);
        let index = calls.iter().position(|pending| pending.call == call);
        let pending = index.map(|index| calls.remove(index)).unwrap_or_default();
        store(self.ledger, &calls);

        let cwd = &self.payload.cwd;
        let dialect = Dialect::of(cwd);
        let mut places = pending.records();
        if places.is_empty() {
            let reported = self.payload.profile.truth == Truth::Reported && *cwd != pending.start;
            let printed = if pending.prints_dir { printed_dirs(output, &dialect) } else { Vec::new() };
            let target = || {
                let (cd, dir) = pending.last_cd.as_ref()?;
                predict(&self.request(cd, dir), self.config).ok()?.end.dir.filter(|end| end != dir)
            };
            let end = match &printed[..] {
                _ if reported => Some(cwd.clone()),
                [only] => Some(only.clone()),
                _ => target(),
            };
            if let Some(end) = &end {
                let last = pending.unplaced.iter().filter(|segment| segment.at_end);
                places.extend(last.map(|segment| (Some(segment.offset), end.clone())));
            }
            places.extend(end.into_iter().chain(printed).map(|dir| (None, dir)));
        }
        let dirs = places.iter().map(|(_, dir)| dir).chain(&pending.missing);
        let mut touches: Vec<_> = dirs.map(|dir| Touch::direct(dir, Via::Cd)).collect();
        // Now that its directory is known, a command's relative paths are too.
        for (offset, dir) in places.iter().take(MAX_REVISITS) {
            if let Some(segment) = pending.unplaced.iter().find(|segment| Some(segment.offset) == *offset)
                && let Ok(answer) = predict(&self.request(&segment.text, &dialect.export(dir)), self.config)
            {
                touches.extend(answer.touches.into_iter().map(|touch| Touch { shown: false, ..touch }));
            }
        }
        self.deliver(&touches, Some(pending.why.as_str()).filter(|why| !why.is_empty()), reply);
    }
}

impl Pending {
    /// Takes the probe's file away, and returns each directory in it with its command's offset.
    fn records(&self) -> Vec<(Option<usize>, String)> {
        let Some(file) = &self.probe else {
            return Vec::new();
        };
        let content = read_regular(file, MAX_PROBE_BYTES).unwrap_or_default();
        let _ = fs::remove_file(file);
        let place = |record| match record {
            Record::At { offset, dir } => (offset, dir),
            Record::End { dir } => (None, dir),
        };
        let mut places: Vec<_> = probe::read(&content).into_iter().map(place).collect();
        places.dedup();
        places
    }
}

/// The lines near either end of a command's output that name a directory.
fn printed_dirs(output: &str, dialect: &Dialect) -> Vec<String> {
    let mut dirs: Vec<String> = Vec::new();
    let is_path = |line: &&str| line.len() <= super::MAX_PATH_BYTES && dialect.absolute(line).is_some();
    for text in strings(output).take(MAX_OUTPUT_LINES) {
        let absolute = || text.lines().map(str::trim).filter(is_path);
        for line in absolute().take(MAX_OUTPUT_LINES).chain(absolute().next_back()) {
            // What is under a directory that was printed first is likely a listing.
            let listed = dirs.iter().any(|dir| crate::path::below(line, dir).is_some());
            if !listed && dirs.len() < MAX_REVISITS && dialect.native(line).is_dir() {
                dirs.push(line.into());
            }
        }
    }
    dirs
}
