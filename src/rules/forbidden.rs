use super::finding::Problem;
use super::wording::Moment;
use super::{Definition, Draft, Evidence};
use crate::analysis::{WatchedRun, WatchedWrite};
use crate::api::{Level, Rule};
use crate::base::{Checkout, ShellPath};
use crate::config::{Act, Prohibition, Region};

pub(super) static RULE: Definition = Definition {
    rule: Rule::Forbidden,
    name: "forbidden",
    level: Level::Error,
    check,
    page: "\
A command or a write matches one of the `[[forbid]]` entries in `whither.toml`. With `command = \"npm\"`
and `under = \"web\"`, each of these is reported:

    cd web && npm install
    npm --prefix web test

A command is judged by where it really runs. Text that only mentions it never matches. A script or a
recipe of the project's own may do what the agent may not.

At the level `error`, a hook refuses the call, in any mode. Your own level for this rule wins over the
project's. The rule guides an agent that cooperates. It is no security boundary.

There is no fix. The message gives the project's reason.
",
};

/// What is forbidden. Directories and paths are spelled as a message shows them.
#[derive(Debug, Clone)]
pub(super) struct Breach {
    deed: Deed,
    reason: String,
    is_from_project: bool,
}

#[derive(Debug, Clone)]
enum Deed {
    RunAnywhere { command: String },
    RunIn { command: String, dir: String, allowed: Allowed },
    Write { path: String },
}

/// Where a command would not be forbidden.
#[derive(Debug, Clone)]
enum Allowed {
    In(String),
    Below,
    Nowhere,
}

fn check(evidence: &Evidence) -> Vec<Draft> {
    let (trace, mut drafts) = (evidence.trace, Vec::<Draft>::new());
    let mut add = |span, deed, entry: &Prohibition| {
        if !drafts.iter().any(|draft| draft.span == span) {
            let breach = Breach { deed, reason: entry.reason(), is_from_project: entry.is_from_project };
            drafts.push(Draft { span, problem: Problem::Forbidden(breach), proposal: None });
        }
    };
    // In `make && cd api; cargo test`, the model means cargo to run in `api`.
    let is_meant = |run: &&WatchedRun| {
        run.is_expected || !trace.watched_runs.iter().any(|it| it.command == run.command && it.is_expected)
    };
    for run in trace.watched_runs.iter().filter(is_meant) {
        if let Some((deed, entry)) = forbidden_run(evidence, run) {
            add(run.command, deed, entry);
        }
    }
    for write in &trace.watched_writes {
        if let Some((deed, entry)) = forbidden_write(evidence, write) {
            add(write.command, deed, entry);
        }
    }
    drafts
}

fn forbidden_run<'e>(evidence: &Evidence<'e>, run: &WatchedRun) -> Option<(Deed, &'e Prohibition)> {
    let matching = |entry: &'e Prohibition| match &entry.act {
        Act::Run(command, region) if has_words(run, command) => Some((entry, command, region)),
        _ => None,
    };
    let entries: Vec<_> =
        Prohibition::about(evidence.machine.prohibitions, &run.program).filter_map(matching).collect();
    if let Some(&(entry, command, _)) = entries.iter().find(|(.., region)| matches!(region, Region::Anywhere))
    {
        return Some((Deed::RunAnywhere { command: command.clone() }, entry));
    }
    let entry_for = |dir: &str| entries.iter().find(|(.., region)| region.holds(dir));
    run.dirs.iter().find_map(|dir| {
        let real =
            evidence.machine.disk.map_or_else(|| dir.clone(), |disk| disk.real_so_far(dir).to_shell_path());
        let relative = from_root(evidence, &real)?;
        let &(entry, command, _) = entry_for(&relative)?;
        let is_allowed =
            |dir: &ShellPath| from_root(evidence, dir).is_some_and(|dir| entry_for(&dir).is_none());
        let allowed = match real.ancestors().find(is_allowed) {
            Some(above) => Allowed::In(evidence.name(&above)),
            None if is_allowed(&real.child("any")) => Allowed::Below,
            None => Allowed::Nowhere,
        };
        Some((Deed::RunIn { command: command.clone(), dir: evidence.name(dir), allowed }, entry))
    })
}

/// Whether a run starts with the subcommands of `command`, and has its flags anywhere.
fn has_words(run: &WatchedRun, command: &str) -> bool {
    let (flags, subcommands): (Vec<_>, Vec<_>) =
        command.split(' ').skip(1).partition(|word| word.starts_with('-'));
    let has_flag =
        |flag: &&str| run.flags.iter().any(|own| &**own == *flag || own.split('=').next() == Some(flag));
    let mut operands = run.operands.iter();
    let comes_next = |subcommand: &&str| {
        // The `+nightly` of `cargo +nightly test` is no subcommand either.
        let mut candidates = operands.by_ref().filter(|(text, may_be_value)| {
            text.as_deref() == Some(subcommand)
                || !(*may_be_value || text.as_ref().is_some_and(|it| it.starts_with('+')))
        });
        candidates.next().is_some_and(|(text, _)| text.as_deref() == Some(subcommand))
    };
    flags.iter().all(has_flag) && subcommands.iter().all(comes_next)
}

fn forbidden_write<'e>(evidence: &Evidence<'e>, write: &WatchedWrite) -> Option<(Deed, &'e Prohibition)> {
    let relative = from_root(evidence, &write.path).filter(|relative| !relative.is_empty())?;
    // `web/**` is for the directory `web` too.
    let inside = if write.is_dir { Some(format!("{relative}/")) } else { None };
    let is_covered = |entry: &&Prohibition| {
        let Act::Write(paths) = &entry.act else { return false };
        let is_for_all_inside =
            |dir: &String| paths.glob.as_str().ends_with("/**") && paths.glob.matches(dir);
        paths.glob.covers(&relative) || inside.as_ref().is_some_and(is_for_all_inside)
    };
    let entry = evidence.machine.prohibitions.iter().find(is_covered)?;
    let path = if evidence.may_name(&write.path) { evidence.name(&write.path) } else { "that path".into() };
    Some((Deed::Write { path }, entry))
}

/// The way to `path` from the project's root, or from the same place in the worktree that holds it.
fn from_root(evidence: &Evidence, path: &ShellPath) -> Option<String> {
    let root = evidence.root?;
    let Some(disk) = evidence.machine.disk else { return path.below(root).map(String::from) };
    let real_root = disk.real_so_far(root);
    let root_of_worktree = || {
        let own = Checkout::of(disk, &real_root)?;
        let made = evidence.trace.new_worktrees.iter().find(|top| path.is_in(top)).cloned();
        let top =
            made.or_else(|| Checkout::of(disk, path).filter(|it| it.common == own.common).map(|it| it.top))?;
        Some(disk.dialect.resolve(&top, real_root.below(&own.top)?))
    };
    let roots = [root_of_worktree(), Some(real_root.to_shell_path()), Some(root.clone())];
    roots.iter().flatten().find_map(|root| path.below(root)).map(String::from)
}

impl Breach {
    /// Whether it holds wherever the shell is.
    pub fn is_anywhere(&self) -> bool {
        matches!(self.deed, Deed::RunAnywhere { .. })
    }

    /// The reason comes last, so that nothing in it can pass for our own words.
    pub fn sentences(&self, moment: Moment) -> Vec<String> {
        let (owner, possessive) =
            if self.is_from_project { ("This project", "Its") } else { ("The user", "Their") };
        let (what, allowed) = match &self.deed {
            Deed::RunAnywhere { command } => (format!("`{command}`"), &Allowed::Nowhere),
            Deed::RunIn { command, dir, allowed } => (format!("`{command}` in {dir}"), allowed),
            Deed::Write { path } => (format!("writing to {path}"), &Allowed::Nowhere),
        };
        let allowed = match allowed {
            Allowed::In(dir) => format!("It is allowed in {dir}."),
            Allowed::Below => "It is allowed in the directories below.".into(),
            Allowed::Nowhere => String::new(),
        };
        let outcome = moment.choose("", ", but the call was let through");
        vec![
            format!("{owner} forbids {what}{outcome}."),
            allowed,
            format!("{possessive} reason: \"{}\"", self.reason),
        ]
    }
}
