//! One logged conversation as far as it has been read: where its shell is, and which calls await a result.

use std::collections::VecDeque;
use std::rc::Rc;

use super::{LogFormat, LogLine};
use crate::api::{Shell, ShellModel, Via};
use crate::base::{Dialect, HostPath, ShellPath, limits};
use crate::hosts::json::Json;
use crate::hosts::tools::{Tool, Tools};
use crate::session::Action;

/// Four times the longest command seen in real use.
pub(crate) const MAX_COMMAND_BYTES: usize = 64 << 10;
/// How many calls may wait for their results, and how many finished ones are remembered.
const MAX_CALLS: usize = 128;
const MAX_ID_BYTES: usize = 256;
/// Some models only number their calls, from the start in each conversation. Ids this long are random.
const UNIQUE_ID_BYTES: usize = 20;

/// What a log shows, whichever host wrote it.
pub(crate) enum Fact<'a> {
    /// The conversation began in this directory.
    Started(HostPath),
    /// The log says which files the host loaded at the start. Older releases' logs do not.
    StartIsRecorded,
    /// The model was shown the instruction file at this path.
    Shown(&'a str),
    /// The log lacks a part of the conversation.
    HasGap,
    /// A file tool read or wrote this file.
    Opened(ShellPath, Mark),
    /// The file that was just `Opened` is written, by the call on this line of this log.
    Wrote {
        file: ShellPath,
        mark: Mark,
        log: &'a str,
        line: u64,
    },
    /// A file tool looked under this directory.
    Searched(ShellPath, Mark),
    /// The result of a call that has `Opened` this file.
    FileToolEnded {
        file: ShellPath,
        result: Json<'a>,
    },
    Told(ToldText<'a>),
    Ran {
        call: Call,
        output: Json<'a>,
        /// The shell's directory afterwards, where the host kept the one that the command ended in.
        end: Option<ShellPath>,
    },
}

/// Text for the model in which whither's findings may stand: what a hook added, or a call's result.
pub(crate) struct ToldText<'a> {
    pub text: Json<'a>,
    pub mark: Mark,
    pub cwd: Option<&'a ShellPath>,
    pub log: &'a str,
    pub line: u64,
}

/// A key that identifies a call across copies of a log. `None` for a call that has no id.
pub(crate) type Mark = Option<String>;

/// Where facts go.
pub(crate) type Report<'r> = &'r mut dyn FnMut(Fact);

/// A shell command that the model asked for.
pub(crate) struct Call {
    id: String,
    pub mark: Mark,
    /// `None` for one that is too long to judge.
    pub command: Option<String>,
    pub cwd: Option<ShellPath>,
    pub shell: Shell,
    pub model: ShellModel,
    pub log: Rc<str>,
    pub line: u64,
}

pub(crate) struct Replay {
    /// The host's id for the conversation.
    pub id: String,
    pub(in crate::hosts) lines_read: u64,
    /// The time and the ids of the line that is being read.
    line_mark: String,
    /// The shell of the calls that name none.
    pub(in crate::hosts) shell: Shell,
    /// The same on Windows, for `any_tool`.
    pub(in crate::hosts) windows_shell: Shell,
    start: Option<ShellPath>,
    cwd: Option<ShellPath>,
    dialect: Dialect,
    waiting: VecDeque<Call>,
    /// The ids of file tools' calls that await a result, each with its file.
    opening: VecDeque<(String, ShellPath)>,
    finished: VecDeque<String>,
    log: Rc<str>,
    line: u64,
}

impl Replay {
    pub fn new() -> Self {
        let (id, lines_read, line_mark, start, cwd, waiting, finished, log, line) = Default::default();
        Self {
            id,
            lines_read,
            line_mark,
            shell: Shell::Bash,
            windows_shell: Shell::Powershell,
            start,
            cwd,
            dialect: Dialect::Posix,
            waiting,
            opening: VecDeque::new(),
            finished,
            log,
            line,
        }
    }

    /// Reads line number `number` of the log at `log`.
    pub fn read(
        &mut self,
        format: &dyn LogFormat,
        line: &LogLine,
        log: &Rc<str>,
        number: u64,
        report: Report,
    ) {
        (self.log, self.line) = (Rc::clone(log), number);
        self.lines_read += 1;
        self.line_mark = ["timestamp", "uuid", "id"].map(|key| Self::key(line.get(key))).concat();
        if format.recognizes(line)
            && let Some(cwd) = format.cwd(line)
        {
            self.set_cwd(&cwd, report);
        }
        format.read(line, self, report);
    }

    /// Reports the calls that never got a result.
    pub fn finish(self, report: Report) {
        self.waiting
            .into_iter()
            .for_each(|call| report(Fact::Ran { call, output: Json::default(), end: None }));
    }
}

/// For the hosts' formats.
impl Replay {
    pub(in crate::hosts) fn is_on_windows(&self) -> bool {
        self.dialect.is_windows()
    }

    /// Sets the directory that the next call starts in. The first is the conversation's start.
    fn set_cwd(&mut self, dir: &str, report: Report) {
        if self.start.is_none() && dir.len() <= limits::PATH_BYTES {
            self.dialect = Dialect::of(dir);
        }
        self.cwd = self.resolve(dir);
        if let (None, Some(start)) = (&self.start, &self.cwd) {
            report(Fact::Started(self.dialect.export(start)));
            self.start = Some(start.clone());
        }
    }

    pub(in crate::hosts) fn return_to_start(&mut self) {
        self.cwd.clone_from(&self.start);
    }

    /// The shell is now in `dir`, so calls that were asked for but have not run yet start there.
    pub(in crate::hosts) fn shell_moved(&mut self, dir: &str, report: Report) {
        self.set_cwd(dir, report);
        for call in self.waiting.iter_mut().filter(|call| call.model == ShellModel::Persistent) {
            call.cwd.clone_from(&self.cwd);
        }
    }

    /// `path` from the current directory.
    pub(in crate::hosts) fn resolve(&self, path: &str) -> Option<ShellPath> {
        if path.len() > limits::PATH_BYTES {
            return None;
        }
        let from_cwd = || Some(self.dialect.resolve(self.cwd.as_ref()?, path));
        self.dialect.absolute(path).or_else(from_cwd).filter(|path| path.as_str().len() <= limits::PATH_BYTES)
    }

    /// A call in the current directory and shell.
    pub(in crate::hosts) fn call(&self, id: Json, command: &str, model: ShellModel) -> Call {
        Call {
            id: Self::key(id).to_owned(),
            mark: self.mark(id),
            command: if command.len() <= MAX_COMMAND_BYTES { Some(command.to_owned()) } else { None },
            cwd: self.cwd.clone(),
            shell: self.shell,
            model,
            log: Rc::clone(&self.log),
            line: self.line,
        }
    }

    fn mark(&self, id: Json) -> Mark {
        let rest = match self.line_mark.as_str() {
            _ if id.0.len() >= UNIQUE_ID_BYTES => String::new(),
            "" => format!(" on line {}", self.lines_read),
            line_mark => line_mark.into(),
        };
        if id.is_present() { Some(Self::key(id).to_owned() + &rest) } else { None }
    }

    pub(in crate::hosts) fn await_result(&mut self, call: Call, report: Report) {
        self.waiting.push_back(call);
        if self.waiting.len() > MAX_CALLS
            && let Some(call) = self.waiting.pop_front()
        {
            report(Fact::Ran { call, output: Json::default(), end: None });
        }
    }

    /// The call that was waiting for the result `id`.
    pub(in crate::hosts) fn answered(&mut self, id: Json) -> Option<Call> {
        let index = self.waiting.iter().position(|call| call.id == Self::key(id))?;
        self.waiting.remove(index)
    }

    /// Whether the call `id` is met for the first time, for a host that logs one call in several ways.
    pub(in crate::hosts) fn is_new(&mut self, id: Json) -> bool {
        let is_new = !self.finished.iter().any(|known| known == Self::key(id));
        if is_new && id.is_present() {
            self.finished.truncate(MAX_CALLS);
            self.finished.push_front(Self::key(id).to_owned());
        }
        is_new
    }

    /// Reads a call of any of `tools`, on a host that starts a shell for each command. One waits for its result.
    pub(in crate::hosts) fn any_tool(
        &mut self,
        tools: &Tools,
        id: Json,
        name: &str,
        input: Json,
        report: Report,
    ) {
        let Some(Action::Command(command)) = tools.action(name, input, None) else {
            return self.file_tool(tools, id, name, input, report);
        };
        let mut call = self.call(id, &command, ShellModel::Fresh);
        if let Some(dir) = tools.own_dir(name, input) {
            call.cwd = self.resolve(&dir);
        }
        let usual = if self.is_on_windows() { self.windows_shell } else { call.shell };
        call.shell = tools.own_shell(name).unwrap_or(usual);
        self.await_result(call, report);
    }

    /// Reports text that may be whither's. `id` is that of its call or its message.
    pub(in crate::hosts) fn told(&self, id: Json, text: Json, report: Report) {
        let mark = self.mark(id).or_else(|| Some(self.line_mark.clone()).filter(|mark| !mark.is_empty()));
        report(Fact::Told(ToldText { text, mark, cwd: self.cwd.as_ref(), log: &self.log, line: self.line }));
    }

    /// Reports the files that were waiting for the result `id`.
    pub(in crate::hosts) fn file_result(&mut self, id: Json, result: Json, report: Report) {
        self.opening.retain(|(call, file)| {
            let is_answered = call == Self::key(id);
            if is_answered {
                report(Fact::FileToolEnded { file: file.clone(), result });
            }
            !is_answered
        });
    }

    /// Reports the command or the files that were waiting for the result `id`.
    pub(in crate::hosts) fn result(&mut self, id: Json, output: Json, report: Report) {
        self.file_result(id, output, report);
        if let Some(call) = self.answered(id) {
            report(Fact::Ran { call, output, end: None });
        }
    }

    /// Reports the paths in a call of one of `tools`, if that is a file tool.
    pub(in crate::hosts) fn file_tool(
        &mut self,
        tools: &Tools,
        id: Json,
        name: &str,
        input: Json,
        report: Report,
    ) {
        let searched = tools.get(name).and_then(Tool::searched_field);
        let is_search = searched.is_some();
        // A search of everything is no work in one directory.
        if searched.is_some_and(|field| !input.get(field).is_present()) {
            return;
        }
        let Some(Action::Files(files)) = tools.action(name, input, None) else { return };
        // No log says where `~` was.
        for file in files.iter().filter(|file| !file.path.starts_with('~')) {
            if !is_search {
                self.opened(id, &file.path, file.via, report);
            } else if let Some(dir) = self.resolve(&file.path) {
                report(Fact::Searched(dir, self.mark(id)));
            }
        }
    }

    pub(in crate::hosts) fn opened(&mut self, id: Json, path: &str, via: Via, report: Report) {
        let Some(file) = self.resolve(path) else { return };
        self.opening.truncate(MAX_CALLS);
        self.opening.push_front((Self::key(id).to_owned(), file.clone()));
        report(Fact::Opened(file.clone(), self.mark(id)));
        if via == Via::Write {
            report(Fact::Wrote { file, mark: self.mark(id), log: &self.log, line: self.line });
        }
    }

    /// As much of an id as is kept. Real ones are far shorter.
    pub(in crate::hosts) fn key(id: Json<'_>) -> &str {
        id.0.get(..id.0.len().min(MAX_ID_BYTES)).unwrap_or_default()
    }
}
