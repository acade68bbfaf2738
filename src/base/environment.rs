//! The process's surroundings, as a value.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

/// The variables that make git look for its repository elsewhere.
pub(crate) const GIT_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_CEILING_DIRECTORIES"];

/// The environment variables of the process that runs an agent's commands.
///
/// `HOME`, `CDPATH` and `GIT_DIR` decide where a cd goes. `XDG_CONFIG_HOME` and `XDG_STATE_HOME` say where whither's
/// own files are. The default one is empty, and one can be collected from pairs of names and values.
#[derive(Clone, Default)]
pub struct Environment {
    variables: BTreeMap<OsString, OsString>,
    home: Option<PathBuf>,
    current_dir: Option<PathBuf>,
}

impl Environment {
    /// That of this process.
    pub fn current() -> Self {
        let variables = std::env::vars_os().collect();
        Self { variables, home: std::env::home_dir(), current_dir: std::env::current_dir().ok() }
    }

    /// A variable's value, unless it is unset, empty or not UTF-8.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.variables.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.variables.contains_key(OsStr::new(name))
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    pub(crate) fn current_dir(&self) -> Option<&Path> {
        self.current_dir.as_deref()
    }

    /// Each place on `PATH` where a program of this name may be, in order.
    pub(super) fn places_of(&self, program: &str) -> Vec<PathBuf> {
        let name = Path::new(program).with_extension(std::env::consts::EXE_EXTENSION);
        std::env::split_paths(self.text("PATH").unwrap_or_default()).map(|dir| dir.join(&name)).collect()
    }

    /// The directory that a variable names, or else `default` in the home directory.
    pub(crate) fn dir_or_default(&self, name: &str, default: &str) -> Option<PathBuf> {
        match self.variables.get(OsStr::new(name)).filter(|dir| !dir.is_empty()) {
            Some(dir) => Some(self.current_dir().unwrap_or(Path::new("")).join(dir)),
            None => Some(self.home()?.join(default)),
        }
    }

    /// `$XDG_CONFIG_HOME/whither`.
    pub(crate) fn config_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_CONFIG_HOME", ".config")
    }

    /// `$XDG_STATE_HOME/whither`. It may not exist yet.
    pub(crate) fn state_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_STATE_HOME", ".local/state")
    }

    fn xdg_dir(&self, name: &str, default: &str) -> Option<PathBuf> {
        // The XDG specification has a relative path ignored.
        let given = self.variables.get(OsStr::new(name)).map(PathBuf::from).filter(|dir| dir.is_absolute());
        Some(given.or_else(|| Some(self.home()?.join(default)))?.join("whither"))
    }

    /// The variables that decide where a cd goes. Analysis is told of no others.
    pub(crate) fn cd_variables(&self) -> BTreeMap<String, String> {
        let value = |name: &str| Some((name.into(), self.variables.get(OsStr::new(name))?.to_str()?.into()));
        ["HOME", "USERPROFILE", "CDPATH"].into_iter().chain(GIT_VARIABLES).filter_map(value).collect()
    }
}

impl<Name: Into<OsString>, Value: Into<OsString>> FromIterator<(Name, Value)> for Environment {
    fn from_iter<Pairs: IntoIterator<Item = (Name, Value)>>(pairs: Pairs) -> Self {
        let variables: BTreeMap<OsString, OsString> =
            pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let home = variables.get(OsStr::new("HOME")).filter(|home| !home.is_empty()).map(PathBuf::from);
        Self { variables, home, current_dir: None }
    }
}

/// Values are left out, because they hold secrets.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.variables.keys()).finish()
    }
}
