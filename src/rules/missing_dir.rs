use super::repeated_cd::is_repeated;
use super::{Definition, Evidence, Finding, Moment};
use crate::analysis::{Attempt, Cd, Failure, Outcome};
use crate::api::{Edit, Fix, Level, Rule};
use crate::base::escape::is_unprintable;
use crate::base::path_text::dirname;
use crate::base::{FileKind, Root, ShellPath, limits};

pub(super) static RULE: Definition = Definition {
    rule: Rule::MissingDir,
    name: "missing-dir",
    level: Level::Error,
    check,
    page: "\
A cd is certain to fail: its target is missing, is a file or may not be entered, or it has several.
It also fails for want of quotes around a name such as `app/(shop)`, or in zsh `app/[id]`. The rule is
silent where a test or an `||` expects the failure, where the cd runs only after a test whose result is
not known, and where an earlier program, or anything during a `sleep`, could have made the directory.

    cd packages/wbe && npm test     # a slip for packages/web
    cd packages/api && npm test     # in packages/web, where the way is ../api

The suggested fix is the path that works from where the shell is, or the nearest name.
",
};

/// A suggestion reads the disk, so only the first few findings get one.
const MOST_SUGGESTIONS: usize = 8;

fn check(evidence: &Evidence) -> Vec<Finding> {
    let fails = |cd: &&Cd| cd.attempts.iter().all(|attempt| matches!(attempt.outcome, Outcome::Fails(_)));
    let doomed = evidence
        .trace
        .cds
        .iter()
        .filter(fails)
        .filter(|cd| !cd.guarded && !cd.hedged && !is_repeated(evidence, cd));
    doomed.enumerate().filter_map(|(index, cd)| finding(evidence, cd, index)).collect()
}

fn finding(evidence: &Evidence, cd: &Cd, index: usize) -> Option<Finding> {
    let Attempt { from, target, outcome: Outcome::Fails(failure) } = cd.attempts.first()? else {
        return None;
    };
    let target = target.as_deref().unwrap_or_default();
    let written = cd.operand.map(|span| &evidence.source[span.range()]).unwrap_or_default();
    let is_windows = evidence.machine.dialect.is_windows();
    let after_cmd_flag =
        if is_windows { written.strip_prefix("/d ").or(written.strip_prefix("/D ")) } else { None };
    let lost_backslashes = is_windows && written.contains('\\') && !target.contains('\\');
    let shown = evidence.quote_target(target);
    let (problem, otherwise) = match failure {
        Failure::Missing if target.starts_with('~') => {
            ("a ~ in quotes is not the home directory".to_owned(), "Write $HOME for it.")
        }
        _ if after_cmd_flag.is_some() => ("it is Bash, whose cd has no /d".to_owned(), "Leave that out."),
        Failure::Missing if lost_backslashes => {
            (format!("Bash drops unquoted backslashes, which leaves {shown}"), "Use forward slashes.")
        }
        Failure::Missing => (
            format!("{shown} does not exist"),
            "List the directory to find the right name, or make it first.",
        ),
        Failure::NotADirectory => {
            (format!("{shown} is not a directory"), "Name the directory that holds it.")
        }
        Failure::Forbidden => (format!("{shown} may not be entered"), "Check its permissions."),
        Failure::TakenForPattern => (format!("zsh takes {shown} for a pattern"), "Put it in quotes."),
        Failure::TooManyArguments => {
            ("cd is given several arguments".to_owned(), "Give it one path, in quotes if that has spaces.")
        }
    };
    let better = match (from, failure) {
        _ if index >= MOST_SUGGESTIONS || cd.attempts.len() > 1 => None,
        _ if lost_backslashes || after_cmd_flag.is_some() => {
            Some(after_cmd_flag.unwrap_or(written).replace('\\', "/").replace(['"', '\''], ""))
        }
        (Some(from), Failure::Missing) => {
            from_above(evidence, from, target).or_else(|| near_name(evidence, from, target))
        }
        (Some(from), Failure::NotADirectory) => {
            Some(dirname(target).to_owned()).filter(|dir| dir != "." && is_dir(evidence, from, dir))
        }
        (Some(from), Failure::TooManyArguments | Failure::TakenForPattern) => {
            Some(target.to_owned()).filter(|dir| is_dir(evidence, from, dir))
        }
        _ => None,
    };
    let quoted = better.as_deref().and_then(as_operand);
    let edit = cd.operand.zip(quoted.as_ref()).map(|(span, text)| Edit { span, text: text.clone() });
    let otherwise = quoted.map_or_else(|| otherwise.to_owned(), |path| format!("Use: cd {path}"));
    let advice = evidence.advice_on_failure(cd, edit.as_ref(), &otherwise);
    let is = if evidence.moment == Moment::BeforeRun { "is" } else { "was" };
    let whereabouts = from.as_ref().map_or_else(
        || format!("Wherever the shell {is},"),
        |from| format!("The shell {is} in {}, and", evidence.name(from)),
    );
    let fix = edit.map(|edit| Fix { safe: false, edits: vec![edit] });
    Some(Finding {
        span: cd.span,
        message: format!("{whereabouts} {problem}, so {}. {advice}", evidence.moment.cd_fails()),
        fix,
    })
}

/// A path as a word that cd and pushd take for nothing else. `None` for one that a message cannot show.
fn as_operand(path: &str) -> Option<String> {
    let path = if path.starts_with(['-', '+']) { format!("./{path}") } else { path.to_owned() };
    shlex::try_quote(&path).ok().filter(|word| !word.contains(is_unprintable)).map(String::from)
}

fn is_dir(evidence: &Evidence, from: &ShellPath, path: &str) -> bool {
    evidence.machine.find(&evidence.machine.dialect.resolve(from, path)).kind == FileKind::Dir
}

/// The way to a target that was meant from a directory above, no higher than the checkout's top.
fn from_above(evidence: &Evidence, from: &ShellPath, target: &str) -> Option<String> {
    let machine = evidence.machine;
    let top = Root::of_checkout(machine.disk?, from);
    let levels = top.and_then(|top| from.ancestors().position(|dir| dir == top.spelled)).unwrap_or(2);
    let target = target.trim_start_matches('/');
    let base = from.ancestors().take(levels + 1).find(|dir| is_dir(evidence, dir, target))?;
    Some(from.way_to(&machine.dialect.resolve(&base, target)))
}

/// The target with its first missing name replaced by the nearest that leads to a directory.
fn near_name(evidence: &Evidence, from: &ShellPath, target: &str) -> Option<String> {
    let machine = evidence.machine;
    let whole = machine.dialect.resolve(from, target);
    let dir = whole.ancestors().find(|dir| machine.find(dir).exists())?;
    let rest = whole.below(&dir)?;
    let (name, tail) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let name = Some(name.to_lowercase()).filter(|name| name.len() <= 64)?;
    let names = machine.disk?.list(&dir)?.take(limits::FIELDS).flatten();
    let distances = names.map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), other));
    let near = distances.filter(|(distance, other)| {
        *distance <= (name.len() / 3).min(2) && is_dir(evidence, &dir, &format!("{other}{tail}"))
    });
    let mended = dir.child(&format!("{}{tail}", near.min()?.1));
    Some(if machine.dialect.absolute(target).is_some() {
        mended.as_str().to_owned()
    } else {
        from.way_to(&mended)
    })
}
