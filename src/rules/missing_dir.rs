use super::advice::{FixKind, Proposal};
use super::finding::{Cause, FailingCd, Problem, Way};
use super::repeated_cd::is_repeated;
use super::{Definition, Draft, Evidence, words, wrong_dir};
use crate::analysis::{Attempt, Cd, Failure, Outcome};
use crate::api::{Edit, Level, Rule};
use crate::base::path_text::dirname;
use crate::base::{FileKind, Root, ShellPath, limits};

pub(super) static RULE: Definition = Definition {
    rule: Rule::MissingDir,
    name: "missing-dir",
    level: Level::Error,
    check,
    page: "\
A cd is certain to fail. Its target is missing, is a file, or may not be entered. Or the cd has several
targets, or lacks the quotes around a name such as `app/(shop)`.

    cd packages/wbe && npm test     # a slip for packages/web
    cd packages/api && npm test     # in packages/web, where the way is ../api
    cd web && npm test              # in the root, where the package is packages/web

The rule is silent where a test or an `||` expects the failure, and where the cd depends on a test whose
result is not known. It is also silent if the directory may have been made in the meantime, by an earlier
program or during a `sleep`.

The suggested fix is the path that works from where the shell is. A similar name is only a guess, and the
message says so. If there are several candidates, the message lists them, and there is no fix.
",
};

/// A suggestion reads the disk, so only the first few findings get one.
const MAX_SUGGESTIONS: usize = 8;

/// More guesses would make the message too long.
const MAX_GUESSES: usize = 4;
/// Comparing two names takes quadratic time.
const MAX_NAME_BYTES: usize = 64;

fn check(evidence: &Evidence) -> Vec<Draft> {
    let failing = evidence.trace.cds.iter().filter(|cd| always_fails(cd) && !is_repeated(evidence, cd));
    failing.enumerate().filter_map(|(index, cd)| draft(evidence, cd, index)).collect()
}

pub(super) fn always_fails(cd: &Cd) -> bool {
    !cd.guarded
        && !cd.conditional
        && cd.attempts.iter().all(|attempt| matches!(attempt.outcome, Outcome::Fails(_)))
}

fn draft(evidence: &Evidence, cd: &Cd, index: usize) -> Option<Draft> {
    let Attempt { from, target, outcome: Outcome::Fails(failure) } = cd.attempts.first()? else {
        return None;
    };
    let target = target.as_deref().unwrap_or_default();
    let written = cd.operand.map(|span| &evidence.source[span.range()]).unwrap_or_default();
    let is_windows = evidence.machine.dialect.is_windows();
    let after_cmd_flag =
        if is_windows { written.strip_prefix("/d ").or(written.strip_prefix("/D ")) } else { None };
    let cause = match failure {
        Failure::Missing if evidence.is_powershell() => Cause::Missing,
        Failure::Missing if target.starts_with('~') => Cause::QuotedTilde,
        _ if after_cmd_flag.is_some() => {
            Cause::FlagOfCmd(if evidence.is_powershell() { "PowerShell" } else { "Bash" })
        }
        Failure::Missing if is_windows && written.contains('\\') && !target.contains('\\') => {
            Cause::LostBackslashes
        }
        Failure::Missing => Cause::Missing,
        Failure::NotADirectory => Cause::NotADirectory,
        Failure::Forbidden => Cause::Forbidden,
        Failure::TooManyArguments => Cause::TooManyArguments,
    };
    let (kind, paths) = match (from, cause) {
        _ if index >= MAX_SUGGESTIONS || cd.attempts.len() > 1 => (FixKind::Guess, Vec::new()),
        (_, Cause::FlagOfCmd(_) | Cause::LostBackslashes) if !written.contains(['$', '`', '%', '*']) => {
            let path = after_cmd_flag.unwrap_or(written).replace('\\', "/").replace(['"', '\''], "");
            (FixKind::Spelling, vec![path])
        }
        (Some(from), _) => candidates(evidence, from, target, cause),
        (None, _) => (FixKind::Guess, Vec::new()),
    };
    let mut words = as_operands(evidence, &paths);
    let proposal = match (cd.operand, &words[..]) {
        (Some(span), [word]) if paths.len() == 1 => {
            Some(Proposal { kind, edits: vec![Edit { span, text: word.clone() }] })
        }
        _ => None,
    };
    let way = match kind {
        _ if words.is_empty() => Way::Unknown,
        FixKind::Guess => Way::Guesses(words),
        _ => Way::Known(words.remove(0)),
    };
    let problem = FailingCd {
        from: from.as_ref().map(|from| evidence.name(from)),
        target: evidence.quote_target(target).to_owned(),
        cause,
        way,
        ran_alone: evidence.runs_alone(cd),
    };
    Some(Draft { span: cd.span, problem: Problem::FailingCd(problem), proposal })
}

/// The paths that the target may stand for, and how sure that is.
fn candidates(evidence: &Evidence, from: &ShellPath, target: &str, cause: Cause) -> (FixKind, Vec<String>) {
    let if_dir = |path: &str| {
        if path != "." && is_dir(evidence, from, path) { vec![path.to_owned()] } else { Vec::new() }
    };
    match cause {
        Cause::TooManyArguments => (FixKind::Spelling, if_dir(target)),
        Cause::NotADirectory => (FixKind::OtherPath, if_dir(dirname(target))),
        Cause::Missing => {
            let mut paths = from_above(evidence, from, target);
            if paths.is_empty() {
                let places = wrong_dir::through_package(evidence, from, target);
                paths.extend(places.iter().map(|place| from.way_to(place)));
                paths.retain(|path| is_dir(evidence, from, path));
            }
            let has_one_reading = paths.len() == 1 && !target.starts_with('/');
            let near = near_names(evidence, from, target);
            paths.extend(near.into_iter().filter(|path| !paths.contains(path)).collect::<Vec<_>>());
            let is_certain = has_one_reading && paths.len() == 1;
            (if is_certain { FixKind::OtherPath } else { FixKind::Guess }, paths)
        }
        _ => (FixKind::Guess, Vec::new()),
    }
}

/// The first few paths, quoted so that cd and pushd cannot mistake one for a flag.
pub(super) fn as_operands(evidence: &Evidence, paths: &[String]) -> Vec<String> {
    let as_operand = |path: &String| {
        // `Set-Location` would take it for a wildcard, even in quotes.
        if evidence.is_powershell() && path.contains(['*', '?', '[', '`']) {
            return None;
        }
        words::quoted(
            evidence,
            &if path.starts_with(['-', '+']) { format!("./{path}") } else { path.clone() },
        )
    };
    paths.iter().filter_map(as_operand).take(MAX_GUESSES).collect()
}

fn is_dir(evidence: &Evidence, from: &ShellPath, path: &str) -> bool {
    evidence.machine.find(&evidence.machine.dialect.resolve(from, path)).kind == FileKind::Dir
}

/// The ways to a target that was meant from a directory above, no higher than the checkout's top.
pub(super) fn from_above(evidence: &Evidence, from: &ShellPath, target: &str) -> Vec<String> {
    let machine = evidence.machine;
    let Some(disk) = machine.disk else { return Vec::new() };
    let top = Root::of_checkout(disk, from);
    let levels = top.and_then(|top| from.ancestors().position(|dir| dir == top.spelled)).unwrap_or(2);
    let target = target.trim_start_matches('/');
    let bases = from.ancestors().take(levels + 1).filter(|dir| is_dir(evidence, dir, target));
    bases.map(|base| from.way_to(&machine.dialect.resolve(&base, target))).collect()
}

/// The target with its first missing name replaced by each near one that leads to a directory, the nearest first.
fn near_names(evidence: &Evidence, from: &ShellPath, target: &str) -> Vec<String> {
    let machine = evidence.machine;
    let whole = machine.dialect.resolve(from, target);
    let Some(dir) = whole.ancestors().find(|dir| machine.find(dir).exists()) else { return Vec::new() };
    let rest = whole.below(&dir).unwrap_or_default();
    let (name, tail) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let name = name.to_lowercase();
    if name.len() > MAX_NAME_BYTES {
        return Vec::new();
    }
    let Some(names) = machine.disk.and_then(|disk| disk.list(&dir)) else { return Vec::new() };
    let mut near = Vec::new();
    for other in names.take(limits::FIELDS).flatten() {
        let lower = other.to_lowercase();
        let distance = strsim::osa_distance(&name, &lower);
        let is_slip = distance <= (name.len() / 3).min(2);
        let is_longer = lower.strip_prefix(&name).is_some_and(|rest| rest.starts_with(['-', '_', '.']));
        if (is_slip || is_longer) && is_dir(evidence, &dir, &format!("{other}{tail}")) {
            near.push((distance, dir.child(&format!("{other}{tail}"))));
        }
    }
    near.sort();
    let is_absolute = machine.dialect.absolute(target).is_some();
    let spelled = |path: ShellPath| match is_absolute {
        true if evidence.is_powershell() => machine.dialect.export(&path).into(),
        true => path.as_str().to_owned(),
        false => from.way_to(&path),
    };
    near.into_iter().map(|(_, path)| spelled(path)).collect()
}
