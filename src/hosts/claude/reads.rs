//! The calls after which Claude Code loads nested instructions by itself.
//!
//! It tells of such a load only after the next request is built, so the triggers are predicted.
//! In doubt the answer is no: a file that comes twice does less harm than one that never comes.

use crate::hosts::message::HostRead;
use crate::hosts::tools::Action;
use crate::path::Dialect;

const MAX_COMMAND_BYTES: usize = 1000;

#[derive(Default)]
pub(in crate::hosts) struct Reads {
    pub files: Vec<HostRead>,
    /// The command is a lone search, which counts as a read only if it prints something.
    pub only_on_match: bool,
}

impl Reads {
    pub fn of(tool: &str, action: &Action, cwd: &str) -> Self {
        let dialect = Dialect::of(cwd);
        let absolute = |path: &str| dialect.export(&dialect.resolve(&dialect.import(cwd), path));
        let read = |path: &str| HostRead { path: absolute(path), by_read_tool: tool == "Read" };
        match action {
            Action::Files(files) if matches!(tool, "Read" | "Write" | "Edit") => {
                Self { files: files.iter().map(|file| read(&file.path)).collect(), only_on_match: false }
            }
            Action::Files(_) => Self::default(),
            Action::Shell(command) => {
                let (paths, only_on_match) = printed_files(command).unwrap_or_default();
                let files: Vec<_> = paths.iter().map(|path| read(path)).collect();
                // A missing file fails the command, and then nothing is loaded.
                let succeeds = files.iter().all(|file| dialect.native(&file.path).is_file());
                if succeeds { Self { files, only_on_match } } else { Self::default() }
            }
        }
    }
}

/// The files of a command that does nothing but print them, and whether it is a search.
fn printed_files(command: &str) -> Option<(Vec<String>, bool)> {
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
                return is_read.then(|| (vec![file.to_owned()], true));
            }
            _ => return None,
        };
        files.push(file.to_owned());
    }
    Some((files, false))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
