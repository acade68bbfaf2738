//! One conversation's facts, judged as its host ran them.

use std::collections::BTreeMap;

use super::evidence::failed_cd;
use super::existence::{Outcome, has_file_tool_succeeded};
use super::instructions::{Instructions, shown_in};
use super::misplaced;
use super::report::{Example, Report, keep};
use super::slips::Slip;
use super::told::{self, Told};
use super::{Relocation, Repeats, zsh_words};
use crate::analysis::Machine;
use crate::analyzer::Analyzer;
use crate::api::{Answer, Error, Level, Rule, Shell, ShellModel, Via};
use crate::base::path_text::{below, is_prose};
use crate::base::{Dialect, Environment, HostPath, ShellPath, Span};
use crate::config::Config;
use crate::context::Project;
use crate::hosts::json::Json;
use crate::hosts::log::{Call, Fact, LogFormat, Mark, ToldText};

/// Whether the projects that logs name are looked for on this disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Projects {
    Read,
    #[cfg(any(test, fuzzing))]
    Ignored,
}

pub(super) struct Conversation<'e> {
    format: &'static dyn LogFormat,
    environment: &'e Environment,
    relocation: &'e Relocation,
    projects: Projects,
    pub instructions: Instructions,
    /// It has a call that no earlier log had.
    pub has_new_calls: bool,
    start: Option<HostPath>,
    dialect: Dialect,
    /// The variables of its shell whose values are known.
    variables: BTreeMap<String, String>,
    project: Option<Result<Project, Error>>,
    /// Stands in for the configuration of a project that is not here.
    defaults: Config,
    slip: Slip,
    told: Told,
}

impl<'e> Conversation<'e> {
    pub fn new(
        format: &'static dyn LogFormat,
        environment: &'e Environment,
        relocation: &'e Relocation,
        projects: Projects,
        report: &Report,
    ) -> Self {
        let (instructions, has_new_calls, start, variables, project, defaults) = Default::default();
        let dialect = Dialect::Posix;
        Self {
            slip: Slip::default(),
            told: Told::new(report),
            format,
            environment,
            relocation,
            projects,
            instructions,
            has_new_calls,
            start,
            dialect,
            variables,
            project,
            defaults,
        }
    }

    /// Notes each file that the text of a line says is being shown.
    pub fn scan(&mut self, line: Json) {
        for path in shown_in(line, self.format.shown_file_marker()) {
            self.instructions.see(&self.relocation.apply(&path));
        }
    }

    pub fn learn(&mut self, fact: Fact, repeats: &mut Repeats, report: &mut Report) {
        // A copy of a call still tells what this conversation's model had, but adds to no count.
        let mut uncounted = Report::default();
        let is_new = match &fact {
            Fact::Opened(path, mark) | Fact::Searched(path, mark) => {
                self.is_new(mark, path.as_str(), repeats)
            }
            Fact::Wrote { file, mark, .. } => self.is_new(mark, &format!("wrote {}", file.as_str()), repeats),
            Fact::Ran { call, .. } => {
                self.is_new(&call.mark, call.command.as_deref().unwrap_or_default(), repeats)
            }
            _ => true,
        };
        let report = if is_new { report } else { &mut uncounted };
        match fact {
            Fact::Started(start) => self.begin(start),
            Fact::StartIsRecorded => self.instructions.start_is_recorded = true,
            Fact::HasGap => self.instructions.has_gap = true,
            Fact::Shown(path) => self.instructions.see(&self.relocation.apply(path)),
            Fact::Opened(file, _) => {
                self.count_dir(self.dialect.export(&file.parent()).as_str(), || false, report);
                self.count_slip(self.dialect.export(&file).as_str(), report);
                self.opened(self.dialect.export(&file).as_str());
            }
            Fact::Wrote { file, log, line, .. } => self.judge_write(file, log, line, report),
            Fact::Searched(dir, _) => {
                let dir = self.dialect.export(&dir);
                self.count_dir(dir.as_str(), || false, report);
                self.touch(dir.as_str());
            }
            Fact::FileToolEnded { file, result } if has_file_tool_succeeded(result) => {
                self.note_existence(&file.parent(), report);
            }
            Fact::FileToolEnded { .. } => {}
            Fact::Told(text) => self.note_told(&text, repeats),
            Fact::Ran { call, output, end } => self.judge(&call, output, end, report),
        }
    }

    fn is_new(&mut self, mark: &Mark, subject: &str, repeats: &mut Repeats) -> bool {
        let is_new = mark.as_ref().is_none_or(|mark| repeats.is_new((mark, subject)));
        self.has_new_calls |= is_new;
        is_new
    }

    fn touch(&mut self, path: &str) {
        self.instructions.touch(&self.relocation.apply(path));
    }

    /// `is_proven` says whether the log shows that the directory existed at this call.
    fn count_dir(&self, dir: &str, is_proven: impl FnOnce() -> bool, report: &mut Report) {
        let dir = self.relocation.apply(dir);
        if let Some(visits) = report.directories.entry(&dir) {
            visits.calls += 1;
            visits.has_existed = visits.has_existed || self.is_in_project_today(&dir) || is_proven();
        }
    }

    fn note_existence(&self, dir: &ShellPath, report: &mut Report) {
        if let Some(visits) =
            report.directories.get_mut(&self.relocation.apply(self.dialect.export(dir).as_str()))
        {
            visits.has_existed = true;
        }
    }

    fn is_in_project_today(&self, dir: &str) -> bool {
        let Some(Ok(project)) = &self.project else { return false };
        let dir = project.locate(dir);
        dir.is_in(&project.root.spelled) && project.new_disk().is_dir(&dir)
    }

    fn note_told(&mut self, told: &ToldText, repeats: &mut Repeats) {
        let mut findings = told::findings_in(told.text);
        if findings.is_empty() {
            return;
        }
        let is_new = self.is_new(&told.mark, "told", repeats);
        findings.retain(|(rule, _)| is_new && self.config().rules.get(rule) != Some(&Level::Off));
        let example = |message: String| Example {
            command: String::new(),
            cwd: told.cwd.map(|cwd| self.dialect.export(cwd).into()).unwrap_or_default(),
            message: excerpt(&message, Span::default()),
            log: told.log.to_string(),
            line: told.line,
        };
        self.told.add(told.text, findings.into_iter().map(|(rule, message)| (rule, example(message))));
    }

    fn begin(&mut self, start: HostPath) {
        self.dialect = Dialect::of(start.as_str());
        // No log records HOME. Ours is right for a conversation that started below it.
        let is_ours = |home: &&str| home.len() > 1 && below(start.as_str(), home).is_some();
        self.variables
            .extend(self.environment.text("HOME").filter(is_ours).map(|home| ("HOME".into(), home.into())));
        if self.projects == Projects::Read {
            self.project = Some(Project::open(&self.relocation.apply(start.as_str()), None));
        }
        self.start = Some(start);
    }

    fn opened(&mut self, path: &str) {
        let names = &self.config().instructions.names;
        let may_be_instructions = is_prose(path) || names.iter().any(|name| path.ends_with(name.as_str()));
        let path = self.relocation.apply(path);
        self.instructions.open(&path);
        if may_be_instructions {
            self.instructions.see(&path);
        }
    }

    fn config(&self) -> &Config {
        match &self.project {
            Some(Ok(project)) => &project.config,
            _ => &self.defaults,
        }
    }

    /// An analyzer for the log's machine, which knows nothing of today's disk.
    fn analyzer(&self, shell: Shell, shell_model: Option<ShellModel>) -> Analyzer<'_> {
        let config = self.config();
        let machine = Machine {
            dialect: &self.dialect,
            disk: None,
            shell,
            shell_model,
            variables: &self.variables,
            dir_flags: &config.dir_flags,
            moving_commands: &config.moving_commands,
            prohibitions: &config.prohibitions,
            old_bash: config.may_have_old_bash(),
            shell_state: None,
        };
        let root = if config.prohibitions.is_empty() { None } else { self.root_in_log() };
        Analyzer { machine, levels: &config.rules, root, worktrees: Default::default() }
    }

    /// The project's root, as the log's machine spells it.
    fn root_in_log(&self) -> Option<ShellPath> {
        let project = self.project.as_ref()?.as_ref().ok()?;
        let depth = project.start.below(&project.root.spelled)?.split_terminator('/').count();
        self.dialect.absolute(self.start.as_ref()?.as_str())?.ancestors().nth(depth)
    }

    /// The answer for a call. `None` for one that is passed over.
    fn answer(&self, call: &Call) -> Option<Answer> {
        if !call.shell.is_followed() {
            return None;
        }
        let analyzer = self.analyzer(call.shell, Some(call.model));
        let analysis = analyzer.analyze(call.command.as_deref()?, call.cwd.clone()?).ok()?;
        Some(Answer { diagnostics: analysis.diagnostics(), ..analysis.outline() })
    }

    /// Counts a file tool's write if one of today's prohibitions is against it.
    fn judge_write(&self, file: ShellPath, log: &str, line: u64, report: &mut Report) {
        if self.config().prohibitions.is_empty() {
            return;
        }
        let dir = file.parent();
        let analysis = self.analyzer(Shell::Bash, None).analyze_writes([file].into_iter(), dir.clone());
        for finding in analysis.diagnostics() {
            let findings = report.findings.entry(finding.rule).or_default();
            findings.count += 1;
            let (cwd, message) =
                (self.dialect.export(&dir).into(), excerpt(&finding.message, Span::default()));
            keep(&mut findings.examples, || Example {
                command: String::new(),
                cwd,
                message,
                log: log.into(),
                line,
            });
        }
    }

    fn judge(&mut self, call: &Call, output: Json, end: Option<ShellPath>, report: &mut Report) {
        let (Some(answer), Some(command)) = (self.answer(call), &call.command) else {
            report.passed_over += 1;
            return;
        };
        report.commands += 1;
        if self.told.is_refusal(output) {
            return;
        }
        let example = |span: Span, message: &str| Example {
            command: excerpt(command, span),
            cwd: answer.cwd.clone(),
            message: excerpt(message, Span::default()),
            log: call.log.to_string(),
            line: call.line,
        };
        let mut found = |rule: Rule, span: Span, message: &str| {
            let findings = report.findings.entry(rule).or_default();
            findings.count += 1;
            keep(&mut findings.examples, || example(span, message));
        };
        // The analysis assumed that each cd succeeds, so its findings after a failed cd are dropped.
        let failed = failed_cd(command, &answer, output, &self.dialect);
        let reached = failed.as_ref().map_or(usize::MAX, |cd| cd.span.0);
        for diagnostic in
            answer.diagnostics.iter().filter(|it| it.span.0 < reached && it.rule != Rule::ZshWord)
        {
            found(diagnostic.rule, diagnostic.span, &diagnostic.message);
        }
        if self.config().rules.get(&Rule::ZshWord) != Some(&Level::Off)
            && let Some((span, message)) = zsh_words::find(command, output)
        {
            found(Rule::ZshWord, span, &message);
        }
        if let Some(cd) = failed {
            if let Some((rule, message)) = cd.finding
                && self.config().rules.get(&rule) != Some(&Level::Off)
            {
                found(rule, cd.span, &message);
            }
            self.count_dir(&answer.cwd, || true, report);
            return self.touches_spelled_out(command, &answer);
        }
        let start = self.start.as_ref().map_or(answer.cwd.as_str(), HostPath::as_str);
        if self.config().rules.get(&Rule::WrongDir) != Some(&Level::Off)
            && let Some((span, message)) = misplaced::find(command, &answer, start, output, &self.dialect)
        {
            found(Rule::WrongDir, span, &message);
        } else {
            for touch in &answer.touches {
                self.count_slip(&touch.path, report);
            }
            self.slip.note(&answer, output, || example(Span::default(), ""));
        }
        self.worked_in(&answer, &Outcome::of(command, &answer, output), report);
        let Some(end) = end else { return };
        self.note_existence(&end, report);
        let end = self.dialect.export(&end);
        if !self.start.as_ref().is_some_and(|start| self.format.took_back(&answer, start, &end))
            && let Some(mistake) = report.predictions.score(&answer, end.as_str(), &self.dialect)
        {
            keep(&mut report.predictions.examples, || example(Span::default(), &mistake));
        }
    }

    fn count_slip(&mut self, path: &str, report: &mut Report) {
        if let Some(example) = self.slip.corrected_by(path)
            && self.config().rules.get(&Rule::MissingPath) != Some(&Level::Off)
        {
            let findings = report.findings.entry(Rule::MissingPath).or_default();
            findings.count += 1;
            keep(&mut findings.examples, || example);
        }
    }

    fn worked_in(&mut self, answer: &Answer, outcome: &Outcome, report: &mut Report) {
        let elsewhere = answer.load.iter().any(|load| load.via != [Via::Cwd]);
        for load in &answer.load {
            self.touch(&load.dir);
            if load.via != [Via::Cwd] || !elsewhere {
                let is_start = self.start.as_ref().is_some_and(|start| start.as_str() == load.dir);
                self.count_dir(
                    &load.dir,
                    || is_start || load.via.iter().any(|via| outcome.proves(*via)),
                    report,
                );
            }
        }
        for touch in &answer.touches {
            match touch.via {
                Via::Read | Via::Write => self.opened(&touch.path),
                _ => self.touch(&touch.path),
            }
        }
    }

    /// Keeps the absolute paths of a command whose cd failed. They do not depend on it.
    fn touches_spelled_out(&mut self, command: &str, answer: &Answer) {
        self.touch(&answer.cwd);
        for touch in answer.touches.iter().filter(|touch| matches!(touch.via, Via::Read | Via::Write)) {
            if command.contains(&touch.path) {
                self.opened(&touch.path);
            }
        }
    }

    pub fn finish(self, report: &mut Report) {
        self.told.add_to(report);
        let Some(start) = &self.start.as_ref().map(|start| self.relocation.apply(start.as_str())) else {
            return;
        };
        report.starts.entry(start);
        let why = match &self.project {
            Some(Ok(project)) => {
                return self.instructions.report(project, &self.format.unrecorded_kinds(), report);
            }
            Some(Err(Error::MissingDir(_))) | None => {
                "it is not on this disk; if it is a checkout of this project, give it to --map".to_owned()
            }
            Some(Err(error)) => excerpt(&error.to_string(), Span::default()),
        };
        if let Some(reason) = report.unchecked.entry(start) {
            *reason = why;
        }
    }
}

/// The start of `text`, or else the part from `span` on, in a length that fits a report.
pub(super) fn excerpt(text: &str, span: Span) -> String {
    const MAX_CHARS: usize = 200;
    let from = if span.1 > MAX_CHARS { span.0 } else { 0 };
    let rest = text.get(from..).unwrap_or(text);
    let end = rest.char_indices().nth(MAX_CHARS).map_or(rest.len(), |(end, _)| end);
    [if from > 0 { "…" } else { "" }, &rest[..end], if end < rest.len() { "…" } else { "" }].concat()
}
