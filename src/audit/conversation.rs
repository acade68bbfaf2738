//! One conversation's calls, judged as its host ran them.

use std::collections::{BTreeMap, VecDeque};

use super::evidence::failed_cd;
use super::formats::Host;
use super::instructions::Instructions;
use super::json::Json;
use super::predictions::claude_took_back;
use super::report::{Example, Report, keep};
use crate::analyzer::predict;
use crate::config::Config;
use crate::context::Project;
use crate::path::{Dialect, below, parent};
use crate::rules::Level;
use crate::{Answer, Error, Request, Rule, Shell, ShellModel, Span, Via};

/// Four times the longest command seen in real use.
pub(super) const MAX_COMMAND: usize = 64 << 10;
const MAX_PATH: usize = 4096;
/// How many calls may wait for their results, and how many finished ones are remembered.
const MAX_CALLS: usize = 128;

pub(super) struct Conversation {
    pub host: Host,
    /// The host's name for it, where each record repeats that.
    pub id: String,
    /// The shell of the calls that name none.
    pub shell: Shell,
    pub instructions: Instructions,
    start: Option<String>,
    cwd: Option<String>,
    dialect: Dialect,
    reads_project: bool,
    project: Option<Result<Project, Error>>,
    /// Stands in for the configuration of a project that is not here.
    defaults: Config,
    waiting: VecDeque<Call>,
    finished: VecDeque<String>,
    log: String,
    line: u64,
}

/// A shell command that the model asked for.
pub(super) struct Call {
    id: String,
    /// `None` for one that is too long to judge.
    command: Option<String>,
    pub cwd: Option<String>,
    pub shell: Shell,
    pub model: ShellModel,
    log: String,
    line: u64,
}

/// What the log says came of a call.
#[derive(Default)]
pub(super) struct Outcome<'a> {
    pub output: Json<'a>,
    /// The shell's directory afterwards, where the host kept the one that the command ended in.
    pub end: Option<&'a str>,
}

impl Conversation {
    pub fn new(host: Host, reads_project: bool) -> Self {
        Self {
            host,
            id: String::new(),
            shell: Shell::Bash,
            instructions: Instructions::default(),
            start: None,
            cwd: None,
            dialect: Dialect::Posix,
            reads_project,
            project: None,
            defaults: Config::default(),
            waiting: VecDeque::new(),
            finished: VecDeque::new(),
            log: String::new(),
            line: 0,
        }
    }

    pub fn now_at(&mut self, log: &str, line: u64) {
        log.clone_into(&mut self.log);
        self.line = line;
    }

    pub fn start(&self) -> Option<&str> {
        self.start.as_deref()
    }

    /// Sets the directory that the next call starts in. The first is the conversation's start.
    pub fn set_cwd(&mut self, dir: &str) {
        if self.cwd.as_deref() == Some(dir) {
            return;
        }
        if self.start.is_none() && dir.len() <= MAX_PATH {
            self.dialect = Dialect::of(dir);
        }
        self.cwd = self.resolve(dir);
        if let (None, Some(start)) = (&self.start, &self.cwd) {
            self.project = self.reads_project.then(|| Project::open(start, None));
            self.start = Some(start.clone());
        }
    }

    /// The shell is now in `dir`, so calls that were asked for but have not run yet start there.
    pub fn shell_moved(&mut self, dir: &str) {
        self.set_cwd(dir);
        for call in self.waiting.iter_mut().filter(|call| call.model == ShellModel::Persistent) {
            call.cwd.clone_from(&self.cwd);
        }
    }

    /// `path` from the current directory, spelled as the start was.
    pub fn resolve(&self, path: &str) -> Option<String> {
        if path.len() > MAX_PATH {
            return None;
        }
        let from_cwd = || Some(self.dialect.resolve(&self.dialect.import(self.cwd.as_deref()?), path));
        let resolved = self.dialect.absolute(path).or_else(from_cwd)?;
        (resolved.len() <= MAX_PATH).then(|| self.dialect.export(&resolved))
    }

    /// A call in the current directory and shell.
    pub fn call(&self, id: Json, command: &str, model: ShellModel) -> Call {
        Call {
            id: key(id).to_owned(),
            command: (command.len() <= MAX_COMMAND).then(|| command.to_owned()),
            cwd: self.cwd.clone(),
            shell: self.shell,
            model,
            log: self.log.clone(),
            line: self.line,
        }
    }

    pub fn await_result(&mut self, call: Call, report: &mut Report) {
        self.waiting.push_back(call);
        if self.waiting.len() > MAX_CALLS
            && let Some(abandoned) = self.waiting.pop_front()
        {
            self.judge(abandoned, &Outcome::default(), report);
        }
    }

    /// The call that was waiting for the result `id`.
    pub fn answered(&mut self, id: Json) -> Option<Call> {
        let index = self.waiting.iter().position(|call| call.id == key(id))?;
        self.waiting.remove(index)
    }

    /// Whether the call `id` is met for the first time. Codex records one call in up to three ways.
    pub fn is_new(&mut self, id: Json) -> bool {
        let new = !self.finished.iter().any(|known| known == key(id));
        if new && id.is_present() {
            self.finished.truncate(MAX_CALLS);
            self.finished.push_front(key(id).to_owned());
        }
        new
    }

    /// A file tool was given `path`, which `is_file` or else is a directory to search.
    pub fn file_tool(&mut self, path: &str, is_file: bool, report: &mut Report) {
        let Some(path) = self.resolve(path) else { return };
        let imported = self.dialect.import(&path);
        count_dir(&self.dialect.export(if is_file { parent(&imported) } else { &imported }), report);
        self.touched(&path, is_file);
    }

    fn touched(&mut self, path: &str, opened: bool) {
        self.instructions.touch(path);
        let names = &self.config().instructions.names;
        if opened && (path.ends_with(".md") || names.iter().any(|name| path.ends_with(name.as_str()))) {
            self.instructions.see(path);
        }
    }

    fn config(&self) -> &Config {
        self.project
            .as_ref()
            .and_then(|project| project.as_ref().ok())
            .map_or(&self.defaults, |it| &it.config)
    }

    pub fn judge(&mut self, call: Call, outcome: &Outcome, report: &mut Report) {
        let answered =
            self.request(&call).and_then(|request| Some((predict(&request, self.config()).ok()?, request)));
        let Some((answer, request)) = answered else {
            report.passed_over += 1;
            return;
        };
        report.commands += 1;
        let example = |span: Span, message: &str| Example {
            command: excerpt(&request.command, span),
            cwd: request.cwd.clone(),
            message: excerpt(message, Span::default()),
            log: call.log.clone(),
            line: call.line,
        };
        let mut found = |rule: Rule, span: Span, message: &str| {
            let findings = report.findings.entry(rule).or_default();
            findings.count += 1;
            keep(&mut findings.examples, || example(span, message));
        };
        // The analysis takes each cd to succeed, so it is no guide past one that did not.
        let failed = failed_cd(&request.command, &answer, outcome.output);
        let reached = failed.as_ref().map_or(usize::MAX, |cd| cd.span.0);
        for diagnostic in answer.diagnostics.iter().filter(|diagnostic| diagnostic.span.0 < reached) {
            found(diagnostic.rule, diagnostic.span, &diagnostic.message);
        }
        if let Some(cd) = failed {
            if let Some((rule, message)) = cd.finding
                && self.config().rules.get(&rule) != Some(&Level::Off)
            {
                found(rule, cd.span, &message);
            }
            count_dir(&request.cwd, report);
            return self.touches_spelled_out(&request, &answer);
        }
        self.worked_in(&answer, report);
        let Some(end) = outcome.end.and_then(|end| self.resolve(end)) else { return };
        let taken_back = |start| self.host == Host::Claude && claude_took_back(&answer, start, &end);
        if !self.start().is_some_and(taken_back)
            && let Some(mistake) = report.predictions.score(&answer, &end)
        {
            keep(&mut report.predictions.examples, || example(Span::default(), &mistake));
        }
    }

    fn request(&self, call: &Call) -> Option<Request> {
        let cwd = call.cwd.clone().filter(|_| matches!(call.shell, Shell::Bash | Shell::Zsh))?;
        // No log records HOME. Ours is right for a conversation that started below it.
        let is_ours =
            |home: &String| home.len() > 1 && self.start().is_some_and(|start| below(start, home).is_some());
        let home = std::env::var("HOME").ok().filter(is_ours);
        Some(Request {
            env: BTreeMap::from_iter(home.map(|home| ("HOME".to_owned(), home))),
            shell: call.shell,
            shell_model: Some(call.model),
            no_fs: true,
            ..Request::new(call.command.clone()?, cwd)
        })
    }

    fn worked_in(&mut self, answer: &Answer, report: &mut Report) {
        let elsewhere = answer.load.iter().any(|load| load.via != [Via::Cwd]);
        for load in &answer.load {
            self.instructions.touch(&load.dir);
            if load.via != [Via::Cwd] || !elsewhere {
                count_dir(&load.dir, report);
            }
        }
        for touch in &answer.touches {
            self.touched(&touch.path, matches!(touch.via, Via::Read | Via::Write));
        }
    }

    /// Keeps the absolute paths of a command whose cd failed. They do not depend on it.
    fn touches_spelled_out(&mut self, request: &Request, answer: &Answer) {
        self.instructions.touch(&request.cwd);
        for touch in answer.touches.iter().filter(|touch| matches!(touch.via, Via::Read | Via::Write)) {
            if request.command.contains(&touch.path) {
                self.touched(&touch.path, true);
            }
        }
    }

    pub fn finish(mut self, report: &mut Report) {
        while let Some(call) = self.waiting.pop_front() {
            self.judge(call, &Outcome::default(), report);
        }
        *report.hosts.entry(self.host).or_default() += 1;
        let Some(start) = &self.start else { return };
        report.starts.entry(start);
        let why = match &self.project {
            Some(Ok(project)) => return self.instructions.report(project, start, report),
            Some(Err(Error::MissingDir(_))) | None => "it is not on this disk".to_owned(),
            Some(Err(error)) => excerpt(&error.to_string(), Span::default()),
        };
        if let Some(reason) = report.unchecked.entry(start) {
            *reason = why;
        }
    }
}

fn count_dir(dir: &str, report: &mut Report) {
    if let Some(calls) = report.directories.entry(dir) {
        *calls += 1;
    }
}

/// As much of an id as is kept. Real ones are far shorter.
pub(super) fn key(id: Json<'_>) -> &str {
    id.0.get(..256).unwrap_or(if id.0.len() < 256 { id.0 } else { "" })
}

/// The start of `text`, or else the part from `span` on, in a length that fits a report.
fn excerpt(text: &str, span: Span) -> String {
    const LONGEST: usize = 200;
    let from = if span.1 > LONGEST { span.0 } else { 0 };
    let rest = text.get(from..).unwrap_or(text);
    let end = rest.char_indices().nth(LONGEST).map_or(rest.len(), |(end, _)| end);
    [if from > 0 { "…" } else { "" }, &rest[..end], if end < rest.len() { "…" } else { "" }].concat()
}
