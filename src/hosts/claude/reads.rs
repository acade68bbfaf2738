//! The calls after which Claude Code loads nested instructions by itself.
//!
//! Claude Code reports such a load only after the next request is built, so the triggers are predicted.
//! In doubt the answer is no: a file that comes twice does less harm than one that never comes.

use crate::base::{Dialect, Disk, ShellPath};
use crate::hosts::protocol::command_hook::Payload;
use crate::session::Action;

const MAX_COMMAND_BYTES: usize = 1000;
/// The Read tool fails on a larger file, unless the call has a `limit`.
pub(super) const MAX_READ_BYTES: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct Reads {
    /// Paths as the call spells them, relative to `cwd`.
    paths: Vec<String>,
    cwd: String,
    reader: Reader,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reader {
    ReadTool {
        has_limit: bool,
    },
    #[default]
    WritingTool,
    Printer,
    /// A lone search, which counts as a read only if it prints something.
    Search,
}

impl Reads {
    pub fn of(payload: &Payload, action: &Action) -> Self {
        let tool = payload.tool();
        let (paths, reader) = match action {
            Action::Files(files) if matches!(tool, "Read" | "Write" | "Edit") => {
                let has_limit = payload.tool_input.get("limit").is_set();
                let reader =
                    if tool == "Read" { Reader::ReadTool { has_limit } } else { Reader::WritingTool };
                (files.iter().map(|file| file.path.clone()).collect(), reader)
            }
            Action::Command(command) if tool == "Bash" => printed_files(command).unwrap_or_default(),
            _ => return Self::default(),
        };
        Self { paths, cwd: payload.cwd.clone(), reader }
    }

    /// A search of a directory, or of a file that is missing, loads nothing whatever it prints.
    pub fn only_on_match(&self) -> bool {
        self.reader == Reader::Search && !self.files(&Disk::new(Dialect::of(&self.cwd))).is_empty()
    }

    /// Whether the call is the Read tool's, and will succeed.
    pub fn is_successful_read(&self, disk: &Disk) -> bool {
        let Reader::ReadTool { has_limit } = self.reader else { return false };
        self.files(disk).iter().all(|file| {
            disk.metadata(file).is_some_and(|it| it.is_file() && (has_limit || it.len() <= MAX_READ_BYTES))
        })
    }

    pub fn files(&self, disk: &Disk) -> Vec<ShellPath> {
        let Some(cwd) = disk.dialect.absolute(&self.cwd) else { return Vec::new() };
        let files: Vec<_> = self.paths.iter().map(|path| disk.dialect.resolve(&cwd, path)).collect();
        // A missing file fails a command, and then nothing is loaded.
        let is_command = matches!(self.reader, Reader::Printer | Reader::Search);
        if is_command && !files.iter().all(|file| disk.is_file(file)) { Vec::new() } else { files }
    }
}

/// The files of a command that does nothing but print them or search one.
fn printed_files(command: &str) -> Option<(Vec<String>, Reader)> {
    if command.len() > MAX_COMMAND_BYTES
        || command.contains(['|', '<', '>', '$', '`', '(', '*', '?', '[', '{', '~'])
    {
        return None;
    }
    let steps: Vec<_> = command.split("&&").flat_map(|step| step.split([';', '\n'])).collect();
    let mut files = Vec::new();
    for step in &steps {
        let words = shlex::split(step)?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let file = match words[..] {
            [] | ["echo" | "printf" | "true" | ":", ..] => continue,
            ["cat" | "nl" | "head" | "tail", file] | ["cat", "-n", file] => file,
            ["head" | "tail", "-n", count, file] if is_number(count) => file,
            ["head" | "tail", count, file] if count.strip_prefix('-').is_some_and(is_number) => file,
            ["sed", "-n", lines, file] if lines.strip_suffix('p')?.splitn(2, ',').all(is_number) => file,
            ["grep" | "egrep" | "rg", ref flags @ .., pattern, file] if steps.len() == 1 => {
                let plain = |flag: &&str| ["-n", "-i", "-A", "-B", "-C"].contains(flag) || is_number(flag);
                let is_read = flags.iter().all(plain) && !pattern.starts_with('-');
                return if is_read { Some((vec![file.to_owned()], Reader::Search)) } else { None };
            }
            _ => return None,
        };
        files.push(file.to_owned());
    }
    Some((files, Reader::Printer))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
