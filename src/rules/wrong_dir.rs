use std::collections::BTreeMap;

use super::evidence::MOST_QUOTED_BYTES;
use super::{Definition, Evidence, Finding, Moment, apply};
use crate::analysis::{Miss, Sought};
use crate::api::{Edit, Fix, Level, Rule};
use crate::base::escape::is_unprintable;
use crate::base::path_text::dirname;
use crate::base::{Checkout, Disk, Root, ShellPath, Span};
use crate::programs::{Runner, Task};

pub(super) static RULE: Definition = Definition {
    rule: Rule::WrongDir,
    name: "wrong-dir",
    level: Level::Error,
    check,
    page: "\
A relative path, a script or a target is missing where its program runs, and is there from a directory
above. Or a write repeats the end of the directory that it runs in. The command was written for another
directory: it fails, or worse, quietly finds nothing.

    git diff -- cli/package.json    # in /repo/cli
    mkdir -p cli/src/new            # in /repo/cli
    npm run verify                  # in a package, where only the root has that script

Scripts and targets are looked for as npm, pnpm, yarn, bun, make and just look for them. The rule is
silent where the path is missing everywhere, or where an earlier program could have made it. So it is
where the command only looks: in a test, before an `||`, or with its errors sent to `/dev/null`. A path
to remove, and a word of unknown use, count only if they repeat the directory.

The suggested fix is the path that works from here, or for a script a cd.
",
};

/// Each costs a few system calls for every directory above.
const MOST_MISSES: usize = 32;

/// A word that is right from another directory.
struct Stray<'e> {
    text: &'e str,
    miss: &'e Miss,
    /// The directory that it is right from.
    home: ShellPath,
    /// What would work from where the program runs, unless that cannot be shown.
    mended: Option<String>,
    edits: Vec<Edit>,
}

fn check(evidence: &Evidence) -> Vec<Finding> {
    let Some(disk) = evidence.machine.disk else { return Vec::new() };
    let misses = evidence
        .trace
        .misses
        .iter()
        .filter_map(|((word, text), miss)| Some((*word, &**text, miss.as_ref()?)));
    let misses = misses.filter(|(_, _, miss)| !miss.guarded || evidence.gives_up(miss.command));
    let mut by_command: BTreeMap<Span, Vec<Stray>> = BTreeMap::new();
    for (word, text, miss) in misses.take(MOST_MISSES) {
        let stray = match miss.sought {
            Sought::Task(runner) => stray_task(evidence, disk, runner, text, miss),
            _ => stray_path(evidence, disk, word, text, miss),
        };
        by_command.entry(miss.command).or_default().extend(stray);
    }
    by_command.retain(|_, strays| !strays.is_empty());
    let all_edits = edits_of(by_command.values().flatten());
    by_command.iter().map(|(span, strays)| finding(evidence, *span, strays, all_edits.as_deref())).collect()
}

/// The highest directory that a command in `dir` may have been written for.
fn top_above(evidence: &Evidence, disk: &Disk, dir: &ShellPath) -> ShellPath {
    let checkout = Root::of_checkout(disk, dir);
    // What a worktree lacks is not to be taken from the checkout around it.
    let is_linked =
        checkout.as_ref().and_then(|top| Checkout::at(disk, &top.real)).is_some_and(|it| it.linked);
    let tops =
        checkout.map(|top| top.spelled).into_iter().chain(evidence.root.filter(|_| !is_linked).cloned());
    tops.filter(|top| dir.is_in(top)).min_by_key(|top| top.as_str().len()).unwrap_or_else(|| dir.clone())
}

fn stray_path<'e>(
    evidence: &Evidence,
    disk: &Disk,
    word: Span,
    text: &'e str,
    miss: &'e Miss,
) -> Option<Stray<'e>> {
    let (dialect, base) = (evidence.machine.dialect, &miss.base);
    let path = text.trim_start_matches("./");
    let top = top_above(evidence, disk, base);
    // The directory from which the path leads through `base`, so that from `base` it goes that way twice.
    let doubled = base
        .ancestors()
        .skip(1)
        .find(|above| dialect.resolve(above, path).is_in(base) && !path.starts_with(".."));
    let first_name = path.split('/').next().unwrap_or_default();
    let doubled = doubled.filter(|_| miss.is_firm || !evidence.may_have_made(first_name, miss.command));
    let exists_from =
        |dir: &ShellPath, path: &str| evidence.machine.find(&dialect.resolve(dir, path)).exists();
    let above = |path: &str| {
        let mut dirs = base.ancestors().skip(1).take_while(|dir| dir.is_in(&top) && miss.is_firm);
        dirs.find(|dir| dialect.resolve(dir, path).is_in(&top) && exists_from(dir, path))
    };
    let home = match miss.sought {
        Sought::Path => doubled.filter(|dir| exists_from(dir, path)).or_else(|| above(path)),
        // A word such as `cli` or `web` may well be a branch or a package.
        Sought::Perhaps => {
            doubled.filter(|dir| path.trim_end_matches('/').contains('/') && exists_from(dir, path))
        }
        Sought::NewFile => doubled.or_else(|| above(dirname(path))),
        // A project often has a package of its own name.
        _ => doubled.filter(|dir| {
            path.trim_end_matches('/').contains('/') && (dir.is_in(&top) || *dir != base.parent())
        }),
    }?;
    let mut mended = spelled_like(text, base.way_to(&dialect.resolve(&home, path)));
    // Without a slash, a program's name would be looked for on PATH.
    if word.0 == miss.command.0 && !mended.contains('/') {
        mended.insert_str(0, "./");
    }
    let written =
        evidence.place(miss.command).filter(|_| word != miss.command).map(|_| &evidence.source[word.range()]);
    let start = written.and_then(|written| written.find(text)).map(|at| word.0 + at);
    let edits = start.map(|start| Edit { span: Span(start, start + text.len()), text: mended.clone() });
    let mended = Some(mended).filter(|_| evidence.quote_target(text) == text);
    Some(Stray { text, miss, home, mended, edits: edits.into_iter().collect() })
}

/// `path` with the `./` and the last slash of `original`, which matter to programs such as go and rsync.
fn spelled_like(original: &str, path: String) -> String {
    let needs_dot = (original.starts_with("./") || path.starts_with('-')) && !path.starts_with('.');
    let slash = if original.ends_with('/') { "/" } else { "" };
    format!("{}{path}{slash}", if needs_dot { "./" } else { "" })
}

fn stray_task<'e>(
    evidence: &Evidence,
    disk: &Disk,
    runner: Runner,
    text: &'e str,
    miss: &'e Miss,
) -> Option<Stray<'e>> {
    // A makefile is often generated, and a `package.json` seldom.
    if !miss.is_firm && (runner == Runner::Make || evidence.may_have_made(text, miss.command)) {
        return None;
    }
    let top = Some(top_above(evidence, disk, &miss.base)).filter(|top| *top != miss.base)?;
    let task = Task { runner, name: Some(text).filter(|name| !name.is_empty()) };
    let home = task.home_above(disk, &miss.base, &top)?;
    let (way, Span(start, end)) = (miss.base.way_to(&home), miss.command);
    let is_plain = miss.is_shells_dir
        && evidence.place(miss.command).is_some()
        && evidence.trace.runs_at(miss.command).count() == 1;
    let insertions = [(start, format!("(cd {way} && ")), (end, ")".to_owned())];
    let edits =
        insertions.into_iter().filter(|_| is_plain).map(|(at, text)| Edit { span: Span(at, at), text });
    Some(Stray { text, miss, home, mended: None, edits: edits.collect() })
}

/// The edits that mend them all, in order. `None` if one has none, or if two overlap.
fn edits_of<'s>(strays: impl Iterator<Item = &'s Stray<'s>>) -> Option<Vec<Edit>> {
    let each: Option<Vec<_>> =
        strays.map(|stray| Some(stray.edits.clone()).filter(|edits| !edits.is_empty())).collect();
    let mut edits = each?.concat();
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    edits.is_sorted_by(|earlier, later| earlier.span.1 <= later.span.0).then_some(edits)
}

fn finding(evidence: &Evidence, span: Span, strays: &[Stray], all_edits: Option<&[Edit]>) -> Finding {
    let Stray { text, miss, home, mended, .. } = &strays[0];
    let (here, there, text) = (evidence.name(&miss.base), evidence.name(home), evidence.quote_target(text));
    let place = match (miss.is_shells_dir, evidence.moment) {
        (true, Moment::BeforeRun) => "The shell is in",
        (true, Moment::AfterRun) => "The shell was in",
        (false, Moment::BeforeRun) => "This runs in",
        (false, Moment::AfterRun) => "That ran in",
    };
    let problem = match miss.sought {
        Sought::Task(Runner::Make) if text.is_empty() => {
            format!("which has no makefile. There is one in {there}.")
        }
        Sought::Task(runner) => format!("which has no {} {text}. That is in {there}.", runner.noun()),
        Sought::NewDir => format!("so {text} repeats a part of that path. It is right from {there}."),
        Sought::NewFile => format!("which has no directory for {text}. That path is right from {there}."),
        _ => format!("where {text} is missing. That path is right from {there}."),
    };
    let edits = edits_of(strays.iter());
    let otherwise = match mended {
        Some(path) => format!("From {here}, it is {path}."),
        None => format!("Run it in {there}."),
    };
    let advice = match evidence.moment {
        Moment::BeforeRun => evidence.advice_with(all_edits, &otherwise),
        Moment::AfterRun if miss.sought == Sought::NewDir => {
            format!("{otherwise} Check what was made under the wrong path.")
        }
        // The rest of the command may have run, so only this part is to be run again.
        Moment::AfterRun => {
            edits.as_deref().and_then(|edits| mended_part(evidence, &here, span, edits)).unwrap_or(otherwise)
        }
    };
    let fix = edits.map(|edits| Fix { safe: false, edits });
    Finding { span, message: format!("{place} {here}, {problem} {advice}"), fix }
}

fn mended_part(evidence: &Evidence, here: &str, span: Span, edits: &[Edit]) -> Option<String> {
    let shifted = edits
        .iter()
        .map(|edit| Edit { span: Span(edit.span.0 - span.0, edit.span.1 - span.0), ..edit.clone() });
    let is_inside = edits.iter().all(|edit| span.contains(edit.span));
    let part = is_inside.then(|| apply(&evidence.source[span.range()], &shifted.collect::<Vec<_>>()))?;
    (part.len() <= MOST_QUOTED_BYTES && !part.contains(is_unprintable))
        .then(|| format!("What works from {here}: {part}"))
}
