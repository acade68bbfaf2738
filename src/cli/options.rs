//! The flags that several commands share.

use anyhow::{Context, Result, anyhow};

use crate::path::Dialect;
use crate::{Request, Shell, ShellModel};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Human,
    Json,
}

/// The shell that a command starts in.
#[derive(clap::Args)]
pub(super) struct Setting {
    /// The directory that the shell starts in [default: this one]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<String>,
    /// The project's root [default: found from the cwd]
    #[arg(long, value_name = "DIR")]
    pub root: Option<String>,
    /// A variable whose value is known
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    pub env: Vec<(String, String)>,
    /// Never read the disk: the command is from another machine
    #[arg(long)]
    pub no_fs: bool,
    /// The shell that will run the command
    #[arg(long, value_enum, default_value_t)]
    pub shell: Shell,
    /// Whether the host keeps its shell between commands
    #[arg(long, value_enum)]
    pub shell_model: Option<ShellModel>,
}

impl Setting {
    /// The request for `command`, with this process's HOME and CDPATH, and absolute directories.
    pub fn request(&self, command: String) -> Result<Request> {
        let cwd = match &self.cwd {
            Some(dir) => absolute(dir)?,
            None => current_dir()?,
        };
        let inherited = ["HOME", "CDPATH"].map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
        Ok(Request {
            command,
            cwd,
            root: self.root.as_deref().map(absolute).transpose()?,
            env: inherited.into_iter().flatten().chain(self.env.iter().cloned()).collect(),
            shell: self.shell,
            shell_model: self.shell_model,
            no_fs: self.no_fs,
        })
    }
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE"),
    }
}

/// `path` from this process's directory.
pub(super) fn absolute(path: &str) -> Result<String> {
    if Dialect::of(path).absolute(path).is_some() {
        return Ok(path.to_owned());
    }
    let here = current_dir()?;
    let dialect = Dialect::of(&here);
    Ok(dialect.export(&dialect.resolve(&dialect.import(&here), path)))
}

/// This process's directory, as the shell that started it spells it: through links, if PWD says so.
pub(super) fn current_dir() -> Result<String> {
    let real = std::env::current_dir().context("the current directory is gone; give --cwd")?;
    let logical = std::env::var("PWD").ok().filter(|pwd| pwd.starts_with('/'));
    match logical.filter(|pwd| std::fs::canonicalize(pwd).is_ok_and(|target| target == real)) {
        Some(pwd) => Ok(pwd),
        None => real
            .into_os_string()
            .into_string()
            .map_err(|dir| anyhow!("the current directory {dir:?} is not UTF-8")),
    }
}
