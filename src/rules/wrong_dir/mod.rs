//! The rule, and the finding and the fix for all of a command's words. Each kind of word has a file of its own.

mod blobs;
mod members;
mod nested_worktree;
mod paths;
mod tasks;

use std::collections::BTreeMap;

use super::advice::{FixKind, Proposal, shown};
use super::finding::{Problem, WrongDir};
use super::{Definition, Draft, Evidence, words};
use crate::analysis::{Matching, Miss, Sought};
use crate::api::{Edit, Level, Rule};
use crate::base::{Checkout, Disk, Root, ShellPath, Span};
pub(super) use members::through_package;

pub(super) static RULE: Definition = Definition {
    rule: Rule::WrongDir,
    name: "wrong-dir",
    level: Level::Error,
    check,
    page: "\
The command was written for another directory, so it fails or quietly does the wrong thing. That is so in
these cases:

- A relative path is missing where its program runs, and exists from a directory above.
- A write repeats the end of the directory that it runs in.
- A script, a target, a `Cargo.toml` or a `go.mod` is missing here. It is above, or in exactly one
  directory below or beside.
- A package is named in a way that the program does not take.

For example:

    git diff -- cli/package.json    # in /repo/cli
    mkdir -p cli/src/new            # in /repo/cli
    npm run verify                  # in a package, where only the root has that script
    cargo test                      # in /repo, where only api has a Cargo.toml
    git -C web status               # in /repo, where the package is packages/web
    pnpm --filter web test          # where web is the directory of the package @co/site
    git show HEAD:src/main.rs       # in /repo/cli, since git starts that path from /repo

Scripts and targets are looked for in the way that npm, pnpm, yarn, bun, `node --run`, make and just do
it. The rule is silent if the path is missing everywhere, or if an earlier program could have made it. It
is also silent where the command only checks for the path: in a test, before an `||`, or with its errors
sent to `/dev/null`. A path to remove, or one that the program can do without, is reported only if it
repeats the directory.

Git also knows paths that are not on the disk. So the rule is silent on a path that is in the index, or
that names a branch or a tag. whither does not read the history, and some git commands accept a path that
matches nothing. So after `git log --` or `git diff --`, a path is reported only if it repeats the
directory. A `REV:path` is judged only for the index, or for the current commit while nothing is staged.

The suggested fix is the path or the filter that works from here. For a script, it is a cd. There is no
fix if the path exists from several directories, or if another argument could be meant from either
directory. A script below or beside is a guess, so it is suggested only if it tests, checks or builds.

The rule also fires on a `git worktree add` in a linked worktree that puts the new one inside it, as
`git worktree add .worktrees/b` does in `.worktrees/a`. A worktree in a scratch directory such as `tmp`,
or one that the command removes again, is fine.
",
};

/// Checking a missing path costs a few system calls for every directory above it.
const MAX_MISSES: usize = 32;

/// A word that finds nothing where its program runs, and was meant for another directory.
struct Misplaced<'e> {
    text: &'e str,
    miss: &'e Miss,
    /// What the word turned out to be.
    sought: Sought,
    /// The directories that it is right from, the nearest first, or the package that it means. There is at least one.
    homes: Vec<ShellPath>,
    /// The path repeats the directory that it is used in, as `cli/src` does in `/repo/cli`.
    is_doubled: bool,
    /// What would work from where the program runs, unless that cannot be shown.
    fixed: Option<String>,
    edits: Vec<Edit>,
    kind: FixKind,
}

impl<'e> Misplaced<'e> {
    /// One with no fix.
    fn new(text: &'e str, miss: &'e Miss, homes: Vec<ShellPath>) -> Self {
        let (sought, kind) = (miss.sought, FixKind::OtherPath);
        Self { text, miss, sought, homes, is_doubled: false, fixed: None, edits: Vec::new(), kind }
    }

    /// With the fix that puts `new` in the place of `old`, which is its text or a part of that.
    fn replacing(self, evidence: &Evidence, word: Span, old: &str, new: &str) -> Self {
        let fixed = self.text.replacen(old, new, 1);
        let edit = words::replacement(evidence, self.miss.command, word, self.text, &fixed);
        let may_show = evidence.quote_target(self.text) == self.text;
        Self {
            fixed: if may_show { words::quoted(evidence, &fixed) } else { None },
            edits: Vec::from_iter(edit),
            ..self
        }
    }
}

fn check(evidence: &Evidence) -> Vec<Draft> {
    let mut drafts: Vec<_> =
        misplaced(evidence).iter().map(|(span, misplaced)| draft(evidence, *span, misplaced)).collect();
    drafts.extend(nested_worktree::check(evidence));
    drafts
}

/// Whether a command needs a path that is certain to be missing, or one that is right from elsewhere.
pub(super) fn lacks_a_path(evidence: &Evidence) -> bool {
    let is_needed = |miss: &Miss| {
        miss.is_firm
            && miss.matching == Matching::Disk
            && matches!(miss.sought, Sought::Path | Sought::NewFile)
    };
    misses(evidence).any(|(_, _, miss)| is_needed(miss)) || !misplaced(evidence).is_empty()
}

/// The words that find nothing and that the command does not test for, each with its word and its text.
fn misses<'e>(evidence: &'e Evidence) -> impl Iterator<Item = (Span, &'e str, &'e Miss)> {
    let all = evidence.trace.misses.iter().chain(&evidence.trace.unmatched);
    let all = all.filter_map(|((word, text), miss)| Some((*word, &**text, miss.as_ref()?)));
    all.filter(|(_, _, miss)| !miss.guarded || evidence.trace.gives_up.contains(&miss.command))
}

fn misplaced<'e>(evidence: &'e Evidence) -> BTreeMap<Span, Vec<Misplaced<'e>>> {
    let mut by_command: BTreeMap<Span, Vec<Misplaced>> = BTreeMap::new();
    let Some(disk) = evidence.machine.disk else { return by_command };
    for (word, text, miss) in misses(evidence).take(MAX_MISSES) {
        let item = match miss.sought {
            Sought::Task(runner) => tasks::misplaced(evidence, disk, runner, text, miss),
            Sought::Filter(reader) => members::misplaced_filter(evidence, disk, reader, word, text, miss),
            Sought::Blob => blobs::misplaced(evidence, disk, word, text, miss),
            _ => paths::misplaced(evidence, disk, word, text, miss)
                .or_else(|| members::misplaced_dir(evidence, disk, word, text, miss)),
        };
        by_command.entry(miss.command).or_default().extend(item);
    }
    // Git's history may hold any path, so there only a path that repeats the directory is evidence.
    let is_telling = |item: &Misplaced| item.is_doubled || item.miss.matching != Matching::History;
    by_command.retain(|_, misplaced| misplaced.iter().any(is_telling));
    by_command
}

/// The highest directory that a command in `dir` may have been written for.
fn top_above(evidence: &Evidence, disk: &Disk, dir: &ShellPath) -> ShellPath {
    let checkout = Root::of_checkout(disk, dir);
    // Stop at a linked worktree's top: a path in the checkout around it belongs to another branch.
    let is_linked =
        checkout.as_ref().and_then(|top| Checkout::at(disk, &top.real)).is_some_and(|it| it.linked);
    let root = if is_linked { None } else { evidence.root.cloned() };
    let tops = checkout.map(|top| top.spelled).into_iter().chain(root);
    tops.filter(|top| dir.is_in(top)).min_by_key(|top| top.as_str().len()).unwrap_or_else(|| dir.clone())
}

/// The relative paths of a command, each with the directory that it starts from.
fn operands<'e>(evidence: &'e Evidence, command: Span) -> impl Iterator<Item = (&'e ShellPath, &'e str)> {
    let own = evidence.trace.operands.iter().filter(move |(span, ..)| *span == command);
    own.map(|(_, base, text)| (base, &**text))
}

/// The fix for all of a command's operands. `None` unless it is clear where each one was meant.
fn proposal(evidence: &Evidence, span: Span, misplaced: &[Misplaced]) -> Option<Proposal> {
    let is_whole = match misplaced[0].sought {
        // A task's fix has looked at the operands itself. That of a filter or a blob changes no other word's meaning.
        Sought::Task(_) => misplaced.iter().all(|item| item.edits == misplaced[0].edits),
        Sought::Filter(_) | Sought::Blob => true,
        _ => share_one_home(evidence, span, misplaced),
    };
    if !is_whole || misplaced.iter().any(|item| item.edits.is_empty()) {
        return None;
    }
    let mut edits: Vec<_> = misplaced.iter().flat_map(|item| item.edits.clone()).collect();
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    if !edits.is_sorted_by(|earlier, later| earlier.span.1 <= later.span.0)
        || misplaced.iter().any(|item| is_repeated_in_rest(evidence, span, item, &edits))
    {
        return None;
    }
    Some(Proposal { kind: misplaced.iter().map(|item| item.kind).max()?, edits })
}

/// Whether the paths were all meant from one directory, and every other operand can only be meant from here.
fn share_one_home(evidence: &Evidence, span: Span, misplaced: &[Misplaced]) -> bool {
    let Misplaced { miss, homes, .. } = &misplaced[0];
    let [home] = &homes[..] else { return false };
    let exists_from =
        |dir, path| evidence.machine.find(&evidence.machine.dialect.resolve(dir, path)).exists();
    let is_clear = |(base, text): (&ShellPath, &str)| {
        *base != miss.base || misplaced.iter().any(|item| item.text == text)
    };
    let is_only_here = |text| exists_from(&miss.base, text) && !exists_from(home, text);
    misplaced.iter().all(|item| item.homes == *homes)
        && operands(evidence, span).all(|operand| is_clear(operand) || is_only_here(operand.1))
}

/// Whether a word that no edit fixes starts as the misplaced path does. An exclusion such as `:!web/dist` may.
fn is_repeated_in_rest(evidence: &Evidence, command: Span, item: &Misplaced, edits: &[Edit]) -> bool {
    let first_name = item.text.trim_start_matches("./").split('/').next().unwrap_or_default();
    if matches!(item.sought, Sought::Task(_) | Sought::Filter(_)) || first_name == ".." {
        return false;
    }
    let start = format!("{first_name}/");
    let text = evidence.source[command.range()].replace('\\', "/");
    let mut found = text.match_indices(&start).map(|(at, _)| command.0 + at);
    found.any(|at| !edits.iter().any(|edit| edit.span.range().contains(&at)))
}

fn draft(evidence: &Evidence, span: Span, misplaced: &[Misplaced]) -> Draft {
    let Misplaced { text, miss, sought, homes, fixed, .. } = &misplaced[0];
    let proposal = proposal(evidence, span, misplaced);
    let problem = WrongDir {
        text: evidence.quote_target(text).to_owned(),
        sought: *sought,
        here: evidence.name(&miss.base),
        is_shells_dir: miss.is_shells_dir,
        homes: homes.iter().map(|home| evidence.name(home)).collect(),
        word: if misplaced.len() == 1 { fixed.clone() } else { None },
        part: proposal.as_ref().and_then(|proposal| fixed_part(evidence, span, &proposal.edits)),
    };
    Draft { span, problem: Problem::WrongDir(problem), proposal }
}

/// The command at `span` with its edits, unless it needs input or variables from the rest.
fn fixed_part(evidence: &Evidence, span: Span, edits: &[Edit]) -> Option<String> {
    let part = &evidence.source[span.range()];
    let is_first_stage = match evidence.site(span) {
        Some(site) => site.statement.is_some(),
        None => evidence.place(span)?.pipeline().stages[0].span == span,
    };
    if !is_first_stage
        || part.contains("<<")
        || part.contains('$')
        || !edits.iter().all(|it| span.contains(it.span))
    {
        return None;
    }
    let shifted =
        |edit: &Edit| Edit { span: Span(edit.span.0 - span.0, edit.span.1 - span.0), ..edit.clone() };
    shown(part, &edits.iter().map(shifted).collect::<Vec<_>>())
}
