//! One command, parsed and followed. Each thing that can be asked of it is worked out only when asked.

use std::collections::BTreeMap;

use super::summary;
use crate::analysis::{self, Machine, Trace};
use crate::api::{Answer, Diagnostic, Error, Level, Rule};
use crate::base::{FileKind, ShellPath, Span, limits};
use crate::rules::{self, Evidence, Moment};
use crate::syntax::{self, Script};

/// How often fixes are applied and looked for again: taking out one cd can make another safe to take out.
const FIX_ROUNDS: usize = 64;

/// What commands are studied under.
#[derive(Clone)]
pub(crate) struct Analyzer<'a> {
    pub machine: Machine<'a>,
    /// The rules that are not at their default level.
    pub levels: &'a BTreeMap<Rule, Level>,
    pub root: Option<ShellPath>,
}

pub(crate) struct Study<'a> {
    pub analyzer: Analyzer<'a>,
    pub command: &'a str,
    pub cwd: ShellPath,
    /// Absent where the command could not be parsed.
    pub script: Option<Script>,
    pub trace: Trace,
}

impl<'a> Analyzer<'a> {
    pub fn study(self, command: &'a str, cwd: ShellPath) -> Result<Study<'a>, Error> {
        if let Some(offset) = command.find('\0') {
            return Err(Error::Nul(offset));
        }
        let machine = self.machine;
        let is_possible = cwd.as_str().len() <= limits::PATH_BYTES && !cwd.as_str().contains('\0');
        if !is_possible || !matches!(machine.find(&cwd).kind, FileKind::Dir | FileKind::Unknown) {
            return Err(Error::MissingDir(machine.dialect.export(&cwd).into()));
        }
        let script = syntax::parse(command, machine.shell, None);
        let trace = match &script {
            Ok(script) => analysis::follow(script, Span(0, command.len()), &cwd, machine),
            Err(doubt) => Trace::unfollowed(&cwd, doubt.span, doubt.why),
        };
        Ok(Study { analyzer: self, command, cwd, script: script.ok(), trace })
    }
}

impl Study<'_> {
    /// The answer's directories, with no findings and no instruction files.
    pub fn outline(&self) -> Answer {
        summary::outline(self)
    }

    /// The answer, except for its instruction files.
    pub fn answer_with_fixes(&self) -> Answer {
        let diagnostics = self.findings();
        Answer { fixed: self.fixed(&diagnostics), diagnostics, ..self.outline() }
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        self.findings_worded_for(Moment::BeforeRun)
    }

    pub fn findings_worded_for(&self, moment: Moment) -> Vec<Diagnostic> {
        let Analyzer { machine, levels, root } = &self.analyzer;
        match &self.script {
            Some(script) if !self.trace.exhausted => {
                let evidence = Evidence::new(
                    self.command,
                    script,
                    &self.trace,
                    *machine,
                    &self.cwd,
                    root.as_ref(),
                    moment,
                );
                rules::lint(&evidence, levels)
            }
            _ => Vec::new(),
        }
    }

    /// The command with the safe fixes of its `findings`, and with those that they make safe in turn.
    pub fn fixed(&self, findings: &[Diagnostic]) -> Option<String> {
        let mut fixed = rules::apply_safe(self.command, findings)?;
        let mut count = findings.len();
        // One budget covers all the rounds, each of which also parses the command again.
        let rounds = FIX_ROUNDS.min(limits::STEPS / (self.trace.steps + 4 * self.command.len() + 1));
        for _ in 0..rounds {
            // A lone finding leaves none to become safe.
            if count == 1 {
                break;
            }
            let Ok(again) = self.analyzer.clone().study(&fixed, self.cwd.clone()) else { break };
            let findings = again.findings();
            let Some(further) = rules::apply_safe(&fixed, &findings) else { break };
            (fixed, count) = (further, findings.len());
        }
        Some(fixed)
    }
}
