//! Sums up a trace as the answer's directories.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::analysis::{Trace, program_of};
use crate::answer::Touch;
use crate::path::Dialect;
use crate::syntax::{Kind, Script, walk};
use crate::{Answer, End, Load, Probe, Reason, Request, Segment, Span};

const VERSION: u32 = 1;
const MOST_REASONS: usize = 8;

/// The answer, without what the rules and discovery add to it.
pub(crate) fn answer(
    request: &Request,
    script: Option<&Script>,
    mut trace: Trace,
    dialect: &Dialect,
) -> Answer {
    let end = end(&trace, dialect);
    let segments = script.map_or_else(Vec::new, |script| segments(script, &trace, dialect));
    let has_hole = end.possible.is_none() || segments.iter().any(|segment| segment.dirs.is_none());
    let probe = (has_hole || end.dir.is_none())
        .then(|| Probe { reasons: reasons(&trace, has_hole, request.command.len()) });
    if dialect.is_windows() {
        for touch in &mut trace.touches {
            (touch.path, touch.dir) = (dialect.export(&touch.path), dialect.export(&touch.dir));
        }
    }
    Answer {
        version: VERSION,
        cwd: trace.touches.first().map_or_else(String::new, |start| start.dir.clone()),
        end,
        segments,
        load: load(&trace.touches, dialect),
        context: None,
        diagnostics: Vec::new(),
        fixed: None,
        probe,
        may_create: trace.may_create || trace.exhausted,
        touches: trace.touches,
    }
}

fn end(trace: &Trace, dialect: &Dialect) -> End {
    if trace.exhausted || trace.ends.is_empty() {
        return End { dir: None, possible: None };
    }
    let dirs = |expected_only: bool| {
        let ends = trace.ends.iter().filter(|(_, expected)| *expected || !expected_only);
        ends.map(|(dir, _)| dir.as_ref()).collect::<Option<Vec<_>>>().map(|dirs| spell(dirs, dialect))
    };
    let possible = dirs(false);
    let only =
        |dirs: &Option<Vec<String>>| dirs.as_ref().filter(|dirs| dirs.len() == 1).map(|dirs| dirs[0].clone());
    End { dir: only(&possible).or_else(|| only(&dirs(true))), possible }
}

/// Directories once each, as the cwd is spelled.
fn spell<'a>(dirs: impl IntoIterator<Item = &'a Rc<str>>, dialect: &Dialect) -> Vec<String> {
    let mut spelled: Vec<String> = Vec::new();
    for dir in dirs {
        let dir = dialect.export(dir);
        if !spelled.iter().any(|other| dialect.same(other, &dir)) {
            spelled.push(dir);
        }
    }
    spelled
}

fn segments(script: &Script, trace: &Trace, dialect: &Dialect) -> Vec<Segment> {
    let ran = trace.runs.iter().filter(|_| !trace.exhausted).map(|((span, program), run)| Segment {
        span: *span,
        program: program.as_deref().map(str::to_owned),
        dirs: (!run.open).then(|| spell(&run.dirs, dialect)),
    });
    let mut segments: Vec<_> = ran.collect();
    let followed = segments.len();
    walk(&script.body, &mut |place| {
        let (Kind::Simple(simple), span) = (&place.command.kind, place.command.span) else { return };
        let is_open = trace.exhausted || (place.in_function && trace.functions_escape);
        let first = segments[..followed].partition_point(|segment| segment.span < span);
        let count = segments[first..followed].iter().take_while(|segment| segment.span == span).count();
        if count == 0 {
            segments.push(Segment {
                span,
                program: program_of(&simple.words),
                dirs: (!is_open).then(Vec::new),
            });
        } else if is_open {
            segments[first..first + count].iter_mut().for_each(|segment| segment.dirs = None);
        }
    });
    if segments.len() > followed {
        segments.sort_by_key(|segment| segment.span);
    }
    segments
}

fn reasons(trace: &Trace, has_hole: bool, length: usize) -> Vec<Reason> {
    let whole = |why: &str| vec![Reason { span: Span(0, length), why: why.to_owned() }];
    let causes = if has_hole { &trace.doubts } else { &trace.forks };
    match causes.is_empty() {
        _ if trace.exhausted => whole("the command is too complex to follow"),
        true if has_hole => whole("a part of the command can run in directories that cannot be listed"),
        true => whole("the shell can end in more than one directory"),
        false => causes
            .iter()
            .take(MOST_REASONS)
            .map(|(span, why)| Reason { span: *span, why: (*why).to_owned() })
            .collect(),
    }
}

pub(crate) fn load(touches: &[Touch], dialect: &Dialect) -> Vec<Load> {
    let mut load: Vec<Load> = Vec::new();
    let mut indexes = BTreeMap::new();
    for touch in touches {
        let key = if dialect.is_windows() {
            touch.dir.to_lowercase().into()
        } else {
            std::borrow::Cow::from(&touch.dir)
        };
        let index = *indexes.entry(key).or_insert_with(|| {
            load.push(Load { dir: touch.dir.clone(), via: Vec::new() });
            load.len() - 1
        });
        if !load[index].via.contains(&touch.via) {
            load[index].via.push(touch.via);
        }
    }
    load
}
