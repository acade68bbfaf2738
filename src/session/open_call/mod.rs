//! What is kept of a call between its two events. It leaves the ledger when the call ends.

mod unknown_writes;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::place::Place;
use super::state::is_default;
use crate::analysis::Touch;
use crate::analyzer::Analysis;
use crate::api::{Answer, Segment, Via};
use crate::base::path_text::file_name;
use crate::base::{Disk, HostPath, ShellPath};
use crate::programs::Intent;
use crate::rules::suspicions::Suspicion;
use unknown_writes::UnknownWrites;

/// A host does not report the end of every call, so one is dropped when another starts this much later.
const MAX_AGE: Duration = Duration::from_secs(60 * 60);
const MAX_OPEN_CALLS: usize = 256;
/// For one call: the directories, and the commands, that are looked at afterwards.
pub(super) const MAX_REVISITS: usize = 16;
const MAX_CD_BYTES: usize = 2000;

/// The calls that have not ended, oldest first. A script's calls may share an id, and then end together.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OpenCalls(Vec<OpenCall>);

impl OpenCalls {
    pub fn has(&self, id: &str) -> bool {
        self.0.iter().any(|open| open.call == id)
    }

    pub fn add(&mut self, call: OpenCall) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let is_stale = |open: &OpenCall| open.began.is_some_and(|began| began + MAX_AGE.as_secs() < now);
        self.0.retain(|open| !is_stale(open));
        self.0.push(OpenCall { began: Some(now), ..call });
        self.0.drain(..self.0.len().saturating_sub(MAX_OPEN_CALLS));
    }

    pub fn take(&mut self, id: &str) -> Vec<OpenCall> {
        self.0.extract_if(.., |open| open.call == id).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct OpenCall {
    /// Its id.
    pub call: String,
    /// In seconds since 1970.
    pub began: Option<u64>,
    /// What the model is to read with the call's result.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// The mistakes that its result may confirm.
    #[serde(skip_serializing_if = "is_default")]
    pub suspicions: Vec<Suspicion>,
    /// All that it touches, where instructions are sent only afterwards.
    #[serde(skip_serializing_if = "is_default")]
    pub touches: Option<Vec<KeptTouch>>,
    /// The instruction files that it may print, and that were not sent for that reason.
    #[serde(skip_serializing_if = "is_default")]
    pub prints: Vec<KeptTouch>,
    /// It has the name of an instruction file as a pattern, as `find -name` does, so it may print any of them.
    #[serde(skip_serializing_if = "is_default")]
    pub seeks_instructions: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub unknown_writes: Option<UnknownWrites>,
    pub start: HostPath,
    /// Where it may leave a shell that keeps its directory. `None` if that stays, and empty if unknown.
    #[serde(skip_serializing_if = "is_default")]
    pub ends: Option<Vec<HostPath>>,
    /// Directories that it reaches, and that were not there before it.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Vec<HostPath>,
    /// Some directory of it could not be resolved.
    #[serde(skip_serializing_if = "is_default")]
    pub has_unknown_dir: bool,
    /// Its commands that run in an unknown directory.
    #[serde(skip_serializing_if = "is_default")]
    pub unplaced: Vec<UnplacedCommand>,
    /// Its last cd, and where that runs. Its target may be known once the command has made it.
    #[serde(skip_serializing_if = "is_default")]
    pub last_cd: Option<(String, HostPath)>,
    /// Its output has a `pwd` from an unknown directory.
    #[serde(skip_serializing_if = "is_default")]
    pub prints_dir: bool,
    /// The file that its probe writes.
    #[serde(skip_serializing_if = "is_default")]
    pub probe: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct UnplacedCommand {
    /// Its first byte in the whole command.
    pub offset: usize,
    /// Their paths start from the directory that it runs in.
    #[serde(default)]
    pub touches: Vec<KeptTouch>,
    /// No cd comes after it, so it ran where the shell ended.
    pub at_end: bool,
}

/// A [`Touch`] as it is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct KeptTouch {
    path: String,
    via: Via,
    #[serde(default, skip_serializing_if = "is_default")]
    is_file: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    intent: Intent,
    #[serde(default, skip_serializing_if = "is_default")]
    from_glob: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    printed: bool,
}

impl KeptTouch {
    pub fn of(touch: &Touch) -> Self {
        let Touch { via, intent, from_glob, printed, .. } = *touch;
        Self {
            path: touch.path.as_str().into(),
            via,
            is_file: touch.dir != touch.path,
            intent,
            from_glob,
            printed,
        }
    }

    /// The touch, for a program that ran in `dir`.
    pub fn placed_in(&self, dir: &ShellPath, disk: &Disk) -> Touch {
        let Self { via, intent, from_glob, printed, .. } = *self;
        let path = disk.dialect.resolve(dir, &self.path);
        let dir = if self.is_file { path.parent() } else { path.clone() };
        Touch { path, dir, via, intent, from_glob, printed }
    }
}

impl OpenCall {
    /// What can be learnt of a command only once it has run. `outline` is that of `analysis`.
    pub fn of_command(analysis: &Analysis, outline: &Answer, place: &Place) -> Self {
        let missing = dirs_to_be_made(analysis, outline, &place.disk);
        let has_unknown_dir = outline.probe.is_some();
        let last_cd = outline.segments.iter().rposition(moves);
        let mut unplaced = Vec::new();
        for (index, segment) in outline.segments.iter().enumerate() {
            let touches = unplaced_touches(analysis, segment);
            if !touches.is_empty() && unplaced.len() < MAX_REVISITS {
                unplaced.push(UnplacedCommand {
                    offset: segment.span.0,
                    touches,
                    at_end: last_cd < Some(index),
                });
            }
        }
        let cd_to_retry = if has_unknown_dir || !missing.is_empty() { last_cd } else { None };
        Self {
            start: HostPath::new(&outline.cwd),
            ends: ends_of_move(outline, place),
            missing,
            has_unknown_dir,
            unplaced,
            last_cd: cd_to_retry.and_then(|index| plain_cd(analysis.command, &outline.segments[index])),
            prints_dir: prints_dir(outline),
            seeks_instructions: seeks_instructions(analysis, place),
            unknown_writes: UnknownWrites::of(analysis, place),
            ..Self::default()
        }
    }

    /// Whether the call's end has nothing to add.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
            && self.suspicions.is_empty()
            && self.touches.is_none()
            && self.prints.is_empty()
            && !self.seeks_instructions
            && self.unknown_writes.is_none()
            && self.ends.is_none()
            && self.missing.is_empty()
            && !self.has_unknown_dir
    }
}

/// Whether a cd goes somewhere unknown, and no `pwd` follows it.
pub(super) fn lacks_pwd(outline: &Answer) -> bool {
    let Some(first_cd) = outline.segments.iter().position(moves) else { return false };
    let is_lost = outline.end.possible.is_none()
        || outline.segments[first_cd..].iter().any(|segment| segment.dirs.is_none());
    is_lost && !prints_dir(outline)
}

fn seeks_instructions(analysis: &Analysis, place: &Place) -> bool {
    let is_touched = |name: &str| analysis.trace.touches.iter().any(|touch| touch.path.file_name() == name);
    let mut names = place.config().instructions.names.iter().map(|name| file_name(name));
    !place.event.nested && names.any(|name| analysis.command.contains(name) && !is_touched(name))
}

fn moves(segment: &Segment) -> bool {
    is_one_of(
        segment,
        &["cd", "pushd", "popd", "sl", "chdir", "Set-Location", "Push-Location", "Pop-Location"],
    )
}

/// PowerShell ignores the case of a name.
fn is_one_of(segment: &Segment, names: &[&str]) -> bool {
    segment
        .program
        .as_ref()
        .is_some_and(|program| names.iter().any(|name| name.eq_ignore_ascii_case(program)))
}

fn prints_dir(outline: &Answer) -> bool {
    outline
        .segments
        .iter()
        .any(|segment| segment.dirs.is_none() && is_one_of(segment, &["pwd", "gl", "Get-Location"]))
}

fn ends_of_move(outline: &Answer, place: &Place) -> Option<Vec<HostPath>> {
    let ends = outline.end.possible.as_deref().unwrap_or_default();
    let stays = matches!(ends, [only] if *only == outline.cwd);
    if stays || !place.keeps_dir() {
        return None;
    }
    Some(ends.iter().map(HostPath::new).collect())
}

/// The directories that a command reaches, and that it would have to make first.
fn dirs_to_be_made(analysis: &Analysis, outline: &Answer, disk: &Disk) -> Vec<HostPath> {
    if !analysis.trace.may_create && !analysis.trace.exhausted {
        return Vec::new();
    }
    let is_missing =
        |dir: &&String| disk.dialect.absolute(dir).is_some_and(|dir| disk.metadata(&dir).is_none());
    let dirs = outline.load.iter().map(|load| &load.dir).skip(1).take(MAX_REVISITS);
    dirs.filter(is_missing).map(HostPath::new).collect()
}

fn unplaced_touches(analysis: &Analysis, segment: &Segment) -> Vec<KeptTouch> {
    let own = analysis.trace.unplaced.iter().filter(|touch| touch.command == segment.span);
    let kept = own.map(|touch| KeptTouch {
        path: touch.path.clone(),
        via: touch.via,
        is_file: false,
        intent: touch.intent,
        from_glob: false,
        printed: false,
    });
    kept.collect()
}

/// A cd's text and where it runs, if its target is a plain path or a glob. Anything else may hold a secret.
fn plain_cd(command: &str, cd: &Segment) -> Option<(String, HostPath)> {
    let text = command.get(cd.span.range())?;
    let is_plain = text.len() <= MAX_CD_BYTES && !text.contains(['$', '`', '=']);
    match cd.dirs.as_deref()? {
        [dir] if is_plain => Some((text.into(), HostPath::new(dir))),
        _ => None,
    }
}
