//! From a request to its answer: parse, follow, lint, then find the instruction files.

use crate::analysis::{self, Entry, Machine, RealDisk, Trace};
use crate::config::{Config, ConfigError};
use crate::context::Project;
use crate::path::Dialect;
use crate::rules::{self, Evidence};
use crate::syntax::{self, Script};
use crate::{Answer, Diagnostic, Error, Request, limits, summary};

/// How often fixes are applied and looked for again: taking out one cd can make another safe to take out.
const FIX_ROUNDS: usize = 64;

/// Predicts where a command will run. Nothing is executed and nothing is written.
///
/// Unless [`Request::no_fs`] is set, it reads the disk, the instruction files and `whither.toml`.
/// A command that cannot be resolved is no error: its answer has a [`probe`](Answer::probe).
pub fn analyze(request: &Request) -> Result<Answer, Error> {
    let Some(project) = open_project(request, Config::user)? else {
        return predict(request, &Config::default());
    };
    let mut answer = predict(request, &project.config)?;
    answer.context = Some(project.discover(answer.load.iter().map(|load| &load.dir)).files);
    Ok(answer)
}

/// The request's project, if its disk can be read.
pub(crate) fn open_project(
    request: &Request,
    user: impl FnOnce() -> Result<Config, ConfigError>,
) -> Result<Option<Project>, Error> {
    let is_here = reads_disk(request, &Dialect::of(&request.cwd));
    is_here.then(|| Project::open_as(user()?, &request.cwd, request.root.as_deref())).transpose()
}

/// A Windows cwd is from another machine where this one has no such drive.
fn reads_disk(request: &Request, dialect: &Dialect) -> bool {
    let has_drive =
        || request.cwd.get(..2).is_some_and(|drive| drive.ends_with(':') && dialect.native(drive).is_dir());
    !request.no_fs && (cfg!(windows) || !dialect.is_windows() || has_drive())
}

/// The answer without `context`, under a configuration that the caller has loaded.
pub(crate) fn predict(request: &Request, config: &Config) -> Result<Answer, Error> {
    let (mut answer, steps) = study(request, config, |study| {
        let diagnostics = study.lint(request, config);
        let steps = study.trace.steps;
        (
            Answer {
                diagnostics,
                ..summary::answer(request, study.script, study.trace, study.machine.dialect)
            },
            steps,
        )
    })?;
    let (mut fixed, mut is_complete) = rules::apply_safe(&request.command, &answer.diagnostics);
    // One budget covers all the rounds, each of which also parses the command again.
    let rounds = FIX_ROUNDS.min(limits::STEPS / (steps + 4 * request.command.len() + 1));
    for _ in 0..rounds {
        let Some(command) = fixed.clone().filter(|_| !is_complete) else { break };
        let again = Request { command, ..request.clone() };
        let diagnostics = study(&again, config, |study| study.lint(&again, config))?;
        let further;
        (further, is_complete) = rules::apply_safe(&again.command, &diagnostics);
        fixed = further.or(Some(again.command));
    }
    answer.fixed = fixed;
    Ok(answer)
}

/// A command that has been parsed and followed.
pub(crate) struct Study<'a> {
    /// Absent where the command could not be parsed.
    pub script: Option<&'a Script>,
    pub trace: Trace,
    machine: Machine<'a>,
    cwd: &'a str,
}

pub(crate) fn study<T>(
    request: &Request,
    config: &Config,
    read: impl FnOnce(Study) -> T,
) -> Result<T, Error> {
    if let Some(offset) = request.command.find('\0') {
        return Err(Error::Nul(offset));
    }
    let dialect = Dialect::of(&request.cwd);
    let cwd = dialect.absolute(&request.cwd).ok_or_else(|| Error::RelativeDir(request.cwd.clone()))?;
    let real = RealDisk::new(&dialect);
    let disk = reads_disk(request, &dialect).then_some(&real);
    let machine = Machine {
        dialect: &dialect,
        disk: disk.map(|disk| disk as _),
        manifests: disk.map(|disk| disk as _),
        dir_flags: &config.dir_flags,
    };
    let is_there = matches!(machine.find(&cwd).entry, Entry::Dir | Entry::Unknown);
    if !is_there || cwd.len() > limits::PATH_BYTES || cwd.contains('\0') {
        return Err(Error::MissingDir(request.cwd.clone()));
    }
    let script = syntax::parse(&request.command, request.shell, None);
    let trace = match &script {
        Ok(script) => analysis::follow(script, request, &cwd, machine),
        Err(doubt) => Trace::unfollowed(&cwd, doubt.span, doubt.why),
    };
    Ok(read(Study { script: script.as_ref().ok(), trace, machine, cwd: &cwd }))
}

impl Study<'_> {
    fn lint(&self, request: &Request, config: &Config) -> Vec<Diagnostic> {
        match self.script {
            Some(script) if !self.trace.exhausted => rules::lint(
                &Evidence::new(request, script, &self.trace, self.machine, self.cwd),
                &config.rules,
            ),
            _ => Vec::new(),
        }
    }
}
