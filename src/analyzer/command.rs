//! One command, parsed and followed. Each thing that can be asked of it is worked out only when asked.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{scripts, summary};
use crate::analysis::{self, Machine, Trace, WatchedWrite};
use crate::api::{Answer, Diagnostic, Error, Level, Rule, Shell, ShellState};
use crate::base::{FileKind, ShellPath, Span, limits};
use crate::rules::damage::{self, Damage};
use crate::rules::suspicions::{self, RecentDirs, Suspicion};
use crate::rules::{self, Evidence, Finding, Followed, Moment, Worktrees};
use crate::syntax::Tree;

/// How often fixes are applied and looked for again: taking out one cd can make another safe to take out.
const MAX_FIX_ROUNDS: usize = 64;

/// The machine and the settings that a command is analysed with.
#[derive(Clone)]
pub(crate) struct Analyzer<'a> {
    pub machine: Machine<'a>,
    /// The rules that are not at their default level.
    pub levels: &'a BTreeMap<Rule, Level>,
    pub root: Option<ShellPath>,
    pub worktrees: Worktrees,
}

pub(crate) struct Analysis<'a> {
    pub analyzer: Analyzer<'a>,
    pub command: &'a str,
    pub cwd: ShellPath,
    /// Absent where the command could not be parsed.
    pub script: Option<Tree>,
    pub trace: Trace,
    findings: OnceCell<Vec<Finding>>,
}

impl<'a> Analyzer<'a> {
    pub fn analyze(self, command: &'a str, cwd: ShellPath) -> Result<Analysis<'a>, Error> {
        if let Some(offset) = command.find('\0') {
            return Err(Error::Nul(offset));
        }
        let machine = self.machine;
        let is_possible = cwd.as_str().len() <= limits::PATH_BYTES && !cwd.as_str().contains('\0');
        let is_there = || matches!(machine.find(&cwd).kind, FileKind::Dir | FileKind::Unknown);
        if !is_possible || !(machine.shell_state.is_some_and(|state| state.is_dir_removed) || is_there()) {
            return Err(Error::MissingDir(machine.dialect.export(&cwd).into()));
        }
        let script = Tree::parse(command, machine.shell);
        let mut trace = match &script {
            Ok(script) => analysis::follow(script, command, &cwd, machine),
            Err(doubt) => {
                let mut trace = Trace::unfollowed(&cwd, doubt.span, doubt.why);
                trace.shell_state = machine.shell_state.map(ShellState::after_unknown_code);
                trace
            }
        };
        scripts::add_touches(&mut trace, machine);
        Ok(Analysis { analyzer: self, command, cwd, script: script.ok(), trace, findings: OnceCell::new() })
    }

    /// A file tool's call, as a command that has no text and writes `paths`.
    pub fn analyze_writes(self, paths: impl Iterator<Item = ShellPath>, cwd: ShellPath) -> Analysis<'a> {
        let script = Tree::parse("", Shell::Bash).ok();
        let (spelled, machine): (Vec<_>, _) = (paths.collect(), self.machine);
        let found = spelled.iter().map(|path| machine.find(path)).filter(|it| it.kind != FileKind::Unknown);
        let mut trace = Trace::of_writes(found.map(|found| found.path.to_shell_path()));
        let paths = spelled.into_iter().chain(trace.changes.iter().map(|(_, path)| path.clone()));
        let write = |path| WatchedWrite { command: Span::default(), path, is_dir: false };
        trace.watched_writes = paths.map(write).collect();
        Analysis { analyzer: self, command: "", cwd, script, trace, findings: OnceCell::new() }
    }
}

impl Analysis<'_> {
    /// The answer's directories, with no findings and no instruction files.
    pub fn outline(&self) -> Answer {
        summary::outline(self)
    }

    /// The answer, except for its instruction files.
    pub fn answer_with_fixes(&self) -> Answer {
        let diagnostics = self.diagnostics();
        Answer { fixed: self.fixed(&diagnostics), diagnostics, ..self.outline() }
    }

    /// The findings as the answer gives them, worded for a command that has not run yet.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.findings().iter().map(|finding| finding.worded_for(Moment::BeforeRun)).collect()
    }

    /// The findings as data. The rules run once, however often this is asked.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| self.run_rules())
    }

    /// The mistakes that only the command's result can confirm.
    pub fn suspicions(&self, recent: &RecentDirs) -> Vec<Suspicion> {
        let Some(script) = self.script.as_ref().filter(|_| !self.trace.exhausted) else { return Vec::new() };
        let Analyzer { machine, root, .. } = &self.analyzer;
        let evidence = Evidence::new(self.command, script, &self.trace, *machine, &self.cwd, root.as_ref());
        suspicions::gather(&evidence, self.findings(), recent)
    }

    fn run_rules(&self) -> Vec<Finding> {
        let Analyzer { machine, levels, root, worktrees } = &self.analyzer;
        let Some(script) = &self.script else {
            return self.unquoted_cd().or_else(|| self.unquoted_path()).into_iter().collect();
        };
        if self.trace.exhausted {
            return Vec::new();
        }
        let mut evidence =
            Evidence::new(self.command, script, &self.trace, *machine, &self.cwd, root.as_ref());
        evidence.worktrees = worktrees.clone();
        rules::lint(&evidence, levels, |fixed| self.follow_other(fixed))
    }

    /// Follows another command from the same start.
    fn follow_other(&self, command: &str) -> Option<Followed> {
        let Analysis { script, trace, .. } = self.analyzer.clone().analyze(command, self.cwd.clone()).ok()?;
        Some(Followed { script: script?, trace })
    }

    /// For a command that cannot be parsed: the finding, if quotes around a cd's target are all that it lacks.
    fn unquoted_cd(&self) -> Option<Finding> {
        self.analyzer.machine.disk.filter(|_| self.analyzer.machine.shell != Shell::Powershell)?;
        let edit = rules::unquoted::quoting(self.command)?;
        let fixed = self.follow_other(&rules::apply(self.command, [&edit]))?;
        rules::unquoted::finding(self.command, edit, &fixed.trace, self.analyzer.levels)
    }

    /// The same for any other path with a name in parentheses, in zsh.
    fn unquoted_path(&self) -> Option<Finding> {
        let Analyzer { machine, levels, .. } = &self.analyzer;
        rules::zsh_parentheses::finding(self.command, *machine, levels, |fixed| self.follow_other(fixed))
    }

    /// The destructive command that is certain to run in the wrong directory, if there is one.
    pub fn damage(&self) -> Option<Damage> {
        let script = self.script.as_ref().filter(|_| !self.trace.exhausted)?;
        let Analyzer { machine, root, .. } = &self.analyzer;
        damage::find(&Evidence::new(self.command, script, &self.trace, *machine, &self.cwd, root.as_ref()))
    }

    /// The command with the safe fixes of its `findings`, and with those that they make safe in turn.
    pub fn fixed(&self, findings: &[Diagnostic]) -> Option<String> {
        let mut fixed = rules::apply_safe(self.command, findings)?;
        // A word that stops zsh hides whatever follows it.
        let may_hide_more =
            |all: &[Diagnostic]| all.len() > 1 || all.iter().any(|it| it.rule == Rule::ZshWord);
        let mut may_have_more = may_hide_more(findings);
        // One budget covers all the rounds, each of which also parses the command again.
        let rounds = MAX_FIX_ROUNDS.min(limits::STEPS / (self.trace.steps + 4 * self.command.len() + 1));
        for _ in 0..rounds {
            if !may_have_more {
                break;
            }
            let Ok(again) = self.analyzer.clone().analyze(&fixed, self.cwd.clone()) else { break };
            let findings = again.diagnostics();
            let Some(further) = rules::apply_safe(&fixed, &findings) else { break };
            (fixed, may_have_more) = (further, may_hide_more(&findings));
        }
        Some(fixed)
    }
}
