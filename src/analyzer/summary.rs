//! Sums up a trace as the answer's directories.

use std::collections::BTreeMap;

use super::Analysis;
use crate::analysis::{Touch, Trace, program_of};
use crate::api::{self, Answer, End, Load, Probe, Reason, Segment};
use crate::base::{Dialect, ShellPath, Span};
use crate::syntax::{Kind, Tree, walk};

const VERSION: u32 = 1;
const MAX_REASONS: usize = 8;

pub(super) fn outline(analysis: &Analysis) -> Answer {
    let (trace, dialect) = (&analysis.trace, analysis.analyzer.machine.dialect);
    let end = end(trace, dialect);
    let segments = analysis.script.as_ref().map_or_else(Vec::new, |script| segments(script, trace, dialect));
    let whole = Span(0, analysis.command.len());
    let reasons = if trace.exhausted {
        vec![reason(whole, "the command is too complex to follow")]
    } else if end.possible.is_none() || segments.iter().any(|segment| segment.dirs.is_none()) {
        reasons(
            &trace.doubts,
            reason(whole, "a part of the command can run in directories that cannot be listed"),
        )
    } else if end.dir.is_none() {
        reasons(&trace.forks, reason(whole, "the shell can end in more than one directory"))
    } else {
        Vec::new()
    };
    Answer {
        version: VERSION,
        cwd: dialect.export(&analysis.cwd).into(),
        end,
        segments,
        load: load(&trace.touches, dialect),
        context: None,
        diagnostics: Vec::new(),
        fixed: None,
        probe: if reasons.is_empty() { None } else { Some(Probe { reasons }) },
        touches: trace.touches.iter().map(|touch| exported(touch, dialect)).collect(),
        shell_state: trace.shell_state.clone(),
    }
}

fn end(trace: &Trace, dialect: &Dialect) -> End {
    if trace.exhausted || trace.ends.is_empty() {
        return End { dir: None, possible: None };
    }
    let dirs = |ends: &mut dyn Iterator<Item = &(Option<ShellPath>, bool)>| {
        ends.map(|(dir, _)| dir.as_ref()).collect::<Option<Vec<_>>>().map(|dirs| spell(dirs, dialect))
    };
    let possible = dirs(&mut trace.ends.iter());
    let expected = || dirs(&mut trace.ends.iter().filter(|(_, is_expected)| *is_expected));
    let only =
        |dirs: &Option<Vec<String>>| dirs.as_ref().filter(|dirs| dirs.len() == 1).map(|dirs| dirs[0].clone());
    End { dir: only(&possible).or_else(|| only(&expected())), possible }
}

/// The distinct directories, spelled in the same form as the cwd.
fn spell<'a>(dirs: impl IntoIterator<Item = &'a ShellPath>, dialect: &Dialect) -> Vec<String> {
    let mut distinct: Vec<&ShellPath> = Vec::new();
    for dir in dirs {
        if !distinct.iter().any(|other| dialect.same(other, dir)) {
            distinct.push(dir);
        }
    }
    distinct.into_iter().map(|dir| dialect.export(dir).into()).collect()
}

fn segments(script: &Tree, trace: &Trace, dialect: &Dialect) -> Vec<Segment> {
    let ran = trace.runs.iter().map(|((span, program), run)| Segment {
        span: *span,
        program: program.as_deref().map(str::to_owned),
        dirs: if run.open { None } else { Some(spell(&run.dirs, dialect)) },
    });
    let mut segments: Vec<_> = if trace.exhausted { Vec::new() } else { ran.collect() };
    let followed = segments.len();
    let mut add = |span: Span, in_function: bool, program: &dyn Fn() -> Option<String>| {
        let is_open = trace.has_skipped(span) || (in_function && trace.functions_escape);
        let first = segments[..followed].partition_point(|segment| segment.span < span);
        let count = segments[first..followed].iter().take_while(|segment| segment.span == span).count();
        if count == 0 {
            let dirs = if is_open { None } else { Some(Vec::new()) };
            segments.push(Segment { span, program: program(), dirs });
        } else if is_open {
            for segment in &mut segments[first..first + count] {
                segment.dirs = None;
            }
        }
    };
    match script {
        Tree::Bash(script) => walk(&script.body, &mut |place| {
            if let Kind::Simple(simple) = &place.command.kind {
                add(place.command.span, place.in_function, &|| program_of(&simple.words));
            }
        }),
        Tree::Powershell(script) => {
            // After an error, any command may be one that the grammar has put in the wrong place.
            for site in &script.sites {
                add(site.span, site.in_function || script.error.is_some(), &|| site.program.clone());
            }
        }
    }
    segments.sort_by_key(|segment| segment.span);
    segments
}

fn reason(span: Span, why: &str) -> Reason {
    Reason { span, why: why.to_owned() }
}

fn reasons(causes: &BTreeMap<Span, &str>, otherwise: Reason) -> Vec<Reason> {
    if causes.is_empty() {
        return vec![otherwise];
    }
    causes.iter().take(MAX_REASONS).map(|(span, why)| reason(*span, why)).collect()
}

fn exported(touch: &Touch, dialect: &Dialect) -> api::Touch {
    let (path, dir) = (dialect.export(&touch.path).into(), dialect.export(&touch.dir).into());
    api::Touch { path, dir, via: touch.via, from_glob: touch.from_glob, printed: touch.printed }
}

fn load(touches: &[Touch], dialect: &Dialect) -> Vec<Load> {
    let mut load: Vec<Load> = Vec::new();
    let mut indexes = BTreeMap::new();
    for touch in touches {
        let index = *indexes.entry(dialect.identity(&touch.dir)).or_insert_with(|| {
            load.push(Load { dir: dialect.export(&touch.dir).into(), via: Vec::new() });
            load.len() - 1
        });
        if !load[index].via.contains(&touch.via) {
            load[index].via.push(touch.via);
        }
    }
    load
}

/// Adds to an answer what was learnt only as its command ran.
pub(crate) fn add_touch(answer: &mut Answer, touch: &Touch, dialect: &Dialect) {
    let is_there = |dir: &str| dialect.absolute(dir).is_some_and(|dir| dialect.same(&dir, &touch.dir));
    let exported = exported(touch, dialect);
    match answer.load.iter_mut().find(|load| is_there(&load.dir)) {
        Some(load) if load.via.contains(&touch.via) => return,
        Some(load) => load.via.push(touch.via),
        None => answer.load.push(Load { dir: exported.dir.clone(), via: vec![touch.via] }),
    }
    answer.touches.push(exported);
}
