//! What a call's end shows: where it went, what it made, and which files the model has seen.

use std::fs;

use super::MAX_FILES;
use super::event::MAX_NAME_BYTES;
use super::open_call::{MAX_REVISITS, OpenCall};
use super::place::Place;
use crate::analysis::Touch;
use crate::api::{Diagnostic, Via};
use crate::base::path_text::{file_name, is_prose};
use crate::base::{ShellPath, git_index, read_regular};
use crate::context::{Ledger, ProjectView};
use crate::probe::{self, Record};
use crate::programs::Intent;
use crate::rules::suspicions::{self, Outcome};

const MAX_PROBE_BYTES: u64 = 4 << 20;
const MAX_OUTPUT_LINES: usize = 200;

/// A call, with its result.
pub(super) struct Ending<'a> {
    pub place: &'a Place<'a>,
    pub call: &'a OpenCall,
    pub output: &'a str,
}

/// A directory that a call was in.
#[derive(PartialEq)]
struct Sighting {
    dir: ShellPath,
    /// The first byte of the command that ran there, where that is known.
    offset: Option<usize>,
}

impl Ending<'_> {
    /// The touches whose instructions could not be sent before the call.
    pub fn touches(&self) -> Vec<Touch> {
        let (call, disk) = (self.call, &self.place.disk);
        let mut touches = Vec::new();
        for kept in call.touches.iter().flatten() {
            let touch = kept.placed_in(&self.place.cwd, disk);
            let may_print = touch.via != Via::Write && touch.intent != Intent::Glance;
            touches.push(Touch { printed: may_print && self.shows(&touch.path), ..touch });
        }
        touches.extend(call.unknown_writes.iter().flat_map(|writes| writes.touches(self.place)));
        let mut sightings = self.probed_dirs();
        if sightings.is_empty() {
            sightings = self.inferred_dirs();
        }
        let made = call.missing.iter().filter_map(|dir| disk.dialect.absolute(dir.as_str()));
        let dirs = sightings.iter().map(|sighting| sighting.dir.clone()).chain(made);
        touches.extend(dirs.map(|dir| Touch::to(dir, Via::Cd)));
        // Now that its directory is known, a command's relative paths are too.
        for Sighting { dir, offset } in sightings.iter().take(MAX_REVISITS) {
            for command in call.unplaced.iter().filter(|command| Some(command.offset) == *offset) {
                touches.extend(command.touches.iter().map(|kept| kept.placed_in(dir, disk)));
            }
        }
        touches
    }

    /// The findings that the result confirms.
    pub fn findings(&self) -> Vec<Diagnostic> {
        let Some(view) = self.place.view() else { return Vec::new() };
        let outcome = Outcome {
            output: self.output,
            failed: self.place.event.failed,
            disk: view.disk,
            root: &view.project.root.spelled,
            levels: &view.project.config.rules,
            is_withheld: &|path| view.withholds(path),
        };
        suspicions::confirm(&self.call.suspicions, &outcome)
    }

    /// The instruction files that the call may have printed, each marked with whether it has. The ledger
    /// forgets the others, so that these touches bring them.
    pub fn prints(&self, ledger: &mut Ledger) -> Vec<Touch> {
        let Some(view) = self.place.view() else { return Vec::new() };
        // A call that succeeds in printing a file has output, so here the host has just not reported it.
        let is_unreported = self.output.trim().is_empty() && !self.place.event.failed;
        let mut touches = Vec::new();
        for kept in &self.call.prints {
            let touch = kept.placed_in(&self.place.cwd, view.disk);
            let printed = (is_unreported && touch.printed) || self.shows(&touch.path);
            if !printed {
                view.mark_not_printed(&touch.path, ledger);
            }
            touches.push(Touch { printed, ..touch });
        }
        if self.call.seeks_instructions {
            touches.extend(self.printed_unnamed(view));
        }
        touches
    }

    /// The project's instruction files that stand in the output.
    fn printed_unnamed(&self, view: ProjectView) -> Vec<Touch> {
        let (root, mut files) = (&view.project.root.spelled, Vec::new());
        git_index::for_each_path_in(view.disk, root, |path| {
            if files.len() < MAX_FILES && view.is_usual_name(file_name(path)) {
                files.push(root.child(path));
            }
        });
        files.retain(|file| self.shows(file));
        let touch = |file| Touch { printed: true, intent: Intent::Glance, ..Touch::to(file, Via::Read) };
        files.into_iter().map(touch).collect()
    }

    /// Whether the model gets the whole of a file as a part of the output.
    fn shows(&self, file: &ShellPath) -> bool {
        is_prose(file.as_str())
            && !self.output.is_empty()
            && self.output.len() as u64 <= self.place.profile.output_bytes
            && self.place.view().is_some_and(|view| view.is_held(file, |text| has_lines(self.output, text)))
    }

    /// Reads the probe's file, and removes it.
    fn probed_dirs(&self) -> Vec<Sighting> {
        let Some(file) = &self.call.probe else { return Vec::new() };
        let records = probe::read(&read_regular(file, MAX_PROBE_BYTES).unwrap_or_default());
        let _ = fs::remove_file(file);
        let sighting = |record| {
            let (offset, dir) = match record {
                Record::At { offset, dir } => (offset, dir),
                Record::End { dir } => (None, dir),
            };
            Some(Sighting { dir: self.place.dialect().absolute(&dir)?, offset })
        };
        let mut sightings: Vec<_> = records.into_iter().filter_map(sighting).collect();
        sightings.dedup();
        sightings
    }

    /// Where the call was, by the host's report, by a `pwd` in its output, or by its last cd, tried again.
    fn inferred_dirs(&self) -> Vec<Sighting> {
        let Self { place, call, .. } = self;
        let has_moved = place.dialect().absolute(call.start.as_str()).as_ref() != Some(&place.cwd);
        let printed = if call.prints_dir { self.printed_dirs() } else { Vec::new() };
        let end = match &printed[..] {
            _ if place.event.cwd.is_some() && has_moved => Some(place.cwd.clone()),
            [only] => Some(only.clone()),
            _ => self.target_of_last_cd(),
        };
        let mut sightings = Vec::new();
        if let Some(end) = &end {
            let last = call.unplaced.iter().filter(|command| command.at_end);
            sightings.extend(last.map(|command| Sighting { dir: end.clone(), offset: Some(command.offset) }));
        }
        sightings.extend(end.into_iter().chain(printed).map(|dir| Sighting { dir, offset: None }));
        sightings
    }

    fn target_of_last_cd(&self) -> Option<ShellPath> {
        let ((cd, dir), dialect) = (self.call.last_cd.as_ref()?, self.place.dialect());
        let end =
            self.place.analyzer().analyze(cd, dialect.absolute(dir.as_str())?).ok()?.outline().end.dir?;
        if end == dir.as_str() { None } else { dialect.absolute(&end) }
    }

    /// The lines near either end of the output that name a directory.
    fn printed_dirs(&self) -> Vec<ShellPath> {
        let disk = &self.place.disk;
        let lines = self.output.lines().map(str::trim).filter(|line| line.len() <= MAX_NAME_BYTES);
        let paths = lines.filter_map(|line| disk.dialect.absolute(line));
        let mut dirs: Vec<ShellPath> = Vec::new();
        for path in paths.clone().take(MAX_OUTPUT_LINES).chain(paths.rev().take(1)) {
            // What is under a directory that was printed first is likely a listing.
            let is_listed = dirs.iter().any(|dir| path.is_in(dir));
            if !is_listed && dirs.len() < MAX_REVISITS && disk.is_dir(&path) {
                dirs.push(path);
            }
        }
        dirs
    }
}

/// Whether `output` has each line of `text` in order, as `cat -n` too would print them.
fn has_lines(output: &str, text: &str) -> bool {
    text.lines().try_fold(output, |rest, line| Some(rest.split_once(line.trim())?.1)).is_some()
}
