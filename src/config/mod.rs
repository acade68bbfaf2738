//! `whither.toml`: the project's, over the user's.

mod file;
mod prohibition;
mod rule_format;
mod team;
mod values;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::api::{Error, Level, Rule};
use crate::base::escape::for_terminal;
use crate::base::{Environment, Globs, HostPath, read_regular, text};
use file::{Mistake, Owner};
pub(crate) use prohibition::{Act, Pattern, Prohibition, Region};
pub use rule_format::RuleFormat;
pub(crate) use team::Team;

const FILE_NAME: &str = "whither.toml";
const MAX_FILE_BYTES: u64 = 64 << 10;
/// How many of one file's mistakes are reported.
const MAX_MISTAKES: usize = 3;
/// What text from a web page or a word processor has in place of quotes and spaces.
const PASTED: [char; 7] = ['“', '”', '‘', '’', '\u{A0}', '\u{200B}', '\u{3000}'];
/// The highest `budget`. A larger instruction file is never read.
pub(crate) const MAX_BUDGET: usize = 1 << 20;

/// The settings of `whither.toml`. The default is what no file gives.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Config {
    /// Rules that are not at their default level.
    pub(crate) rules: BTreeMap<Rule, Level>,
    /// Directory flags beyond those of the tables, by program.
    pub(crate) dir_flags: BTreeMap<String, DirFlags>,
    /// Functions and aliases of the user's shell that may move it.
    pub(crate) moving_commands: Vec<String>,
    old_bash: Option<bool>,
    pub(crate) prohibitions: Vec<Prohibition>,
    pub(crate) hooks: Hooks,
    pub(crate) instructions: Instructions,
    pub(crate) team: Team,
    /// What was wrong in the files, each with its place. The rest of them applies.
    pub(crate) mistakes: Vec<String>,
    /// Where the user's own settings are from.
    user_file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DirFlags {
    pub flags: Vec<String>,
    /// A repository may name any flag, such as that for a dry run. So its flags only say what to load.
    pub is_from_project: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Hooks {
    pub mode: Mode,
    /// Refuse, once, the first write under instructions that the model has not seen.
    pub before_write: bool,
    /// Refuse a call with a finding at the level `error`, whatever the mode.
    pub block_errors: bool,
    /// Refuse, once, a call that is certain to destroy something in another directory than its cd asked for.
    pub block_damage: bool,
    /// Show the person neither what is loaded nor the errors that are found.
    pub quiet: bool,
}

impl Default for Hooks {
    fn default() -> Self {
        Self { mode: Mode::Warn, before_write: false, block_errors: false, block_damage: true, quiet: false }
    }
}

/// What is done about a finding, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// The model is told, and the command runs as it is.
    #[default]
    Warn,
    /// The model is told, and safe fixes are applied.
    Fix,
    /// The command is refused.
    Block,
}

#[derive(Debug, Clone)]
pub(crate) struct Instructions {
    /// What to look for in each directory, in order.
    pub names: Vec<String>,
    /// The formats of path instructions to look for.
    pub rule_formats: Vec<RuleFormat>,
    pub searches: Searches,
    pub root_markers: Vec<String>,
    /// Files that are neither loaded nor named.
    pub exclude: Globs,
    /// Files that load although they are under `examples` or the like.
    pub include: Globs,
    /// How many of `include`, from the first, are the user's and so need not fit this project.
    pub users_includes: usize,
    /// Bytes of instructions for one call.
    pub budget: usize,
    /// Files sent for one call, if that is set.
    pub max_files: Option<usize>,
    /// Directories that count as inside the project.
    pub allow_dirs: Vec<HostPath>,
    /// Names such as `vendor` that do not hide what is under them.
    pub allow_dependencies: Vec<String>,
    /// The user's own `budget` and `max-files`, which a project cannot raise.
    pub ceilings: Ceilings,
    /// An `exclude` could not be read, so any file may be one that was to be withheld.
    pub excludes_all: bool,
}

/// What a search or a listing of one scope does with its instruction files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Searches {
    #[default]
    Send,
    Name,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ceilings {
    budget: Option<usize>,
    max_files: Option<usize>,
}

impl Default for Instructions {
    fn default() -> Self {
        Self {
            names: vec!["AGENTS.md".into(), "CLAUDE.md".into()],
            rule_formats: RuleFormat::ALL.into(),
            searches: Searches::default(),
            root_markers: vec![".git".into()],
            exclude: Globs::default(),
            include: Globs::default(),
            users_includes: 0,
            budget: 64 << 10,
            max_files: None,
            allow_dirs: Vec::new(),
            allow_dependencies: Vec::new(),
            ceilings: Ceilings::default(),
            excludes_all: false,
        }
    }
}

impl Config {
    /// The user's own settings, from `$XDG_CONFIG_HOME/whither/whither.toml` if that exists.
    pub fn load(environment: &Environment) -> Result<Self, Error> {
        let config = Self::load_despite_mistakes(environment);
        config.check().map(|()| config)
    }

    /// Settings from the text of a `whither.toml`, which is trusted as the user's own file is.
    pub fn parse(text: &str, environment: &Environment) -> Result<Self, Error> {
        let config =
            Self::default().with_text(text, FILE_NAME.as_ref(), Owner::User { home: environment.home() });
        config.check().map(|()| config)
    }

    pub(crate) fn load_despite_mistakes(environment: &Environment) -> Self {
        let Some(path) = environment.config_dir().map(|dir| dir.join(FILE_NAME)) else {
            return Self::default();
        };
        let config = Self::default().with_file(&path, Owner::User { home: environment.home() });
        Self { user_file: Some(path), ..config }
    }

    /// macOS has Bash 3.2, and a host may run that one although a later one is installed.
    pub(crate) fn may_have_old_bash(&self) -> bool {
        self.old_bash.unwrap_or(cfg!(target_os = "macos"))
    }

    /// Fails with the first mistake. That may only be a key from the later release that the team asks for.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Some(mistake) = self.mistakes.first() else { return Ok(()) };
        Err(Error::Config(match self.team.if_too_old() {
            Some(too_old) => format!("{mistake}. {too_old}"),
            None => mistake.clone(),
        }))
    }

    /// These settings, which are the user's, with those of the project at `root` laid over them.
    pub(crate) fn with_project(&self, root: &Path) -> Self {
        let path = root.join(FILE_NAME);
        if self.user_file.as_ref() == Some(&path) {
            return self.clone();
        }
        self.clone().with_file(&path, Owner::Project { user: self })
    }

    fn with_file(mut self, path: &Path, owner: Owner) -> Self {
        match read_regular(path, MAX_FILE_BYTES) {
            Ok(bytes) => return self.with_text(&text::decode(&bytes), path, owner),
            Err(error) if is_absent(&error, path) => {}
            Err(error) => {
                self.instructions.excludes_all |= matches!(owner, Owner::User { .. }) || path.is_file();
                self.mistakes.push(for_terminal::line(&format!("{}: {error}", path.display())));
            }
        }
        self
    }

    fn with_text(mut self, text: &str, path: &Path, owner: Owner) -> Self {
        for Mistake { offset, message } in file::apply(text, owner, &mut self).into_iter().take(MAX_MISTAKES)
        {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            let hint = if text.lines().nth(line - 1).is_some_and(|line| line.contains(PASTED)) {
                " (the line holds a curly quote or an invisible character)"
            } else {
                ""
            };
            let described = format!("{}: line {line}: {}{hint}", path.display(), message.trim());
            self.mistakes.push(for_terminal::line(&described));
        }
        self
    }
}

/// Whether there is no file to read. A HOME that belongs to someone else, as under `sudo`, has none.
fn is_absent(error: &std::io::Error, path: &Path) -> bool {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => true,
        ErrorKind::PermissionDenied => !path.exists(),
        _ => false,
    }
}
