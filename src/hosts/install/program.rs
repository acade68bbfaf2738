//! The path by which a host finds this program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::owner;
use crate::base::path_text::file_name;
use crate::base::{Environment, read_regular};

/// The program in a file that a team shares, where no one path is right.
pub(crate) const PORTABLE: &str = "whither";
/// Under the home directory: the place for a binary that may not last where it is. Shared hooks and the
/// clients look there, so no variable moves it.
pub(super) const KEPT_DIR: &str = ".local/share/whither/bin";

/// This binary, as a user's own hooks call it.
pub(crate) struct OwnProgram {
    path: PathBuf,
    /// Where to put a copy of it, if one is missing or outdated.
    pub copy: Option<PathBuf>,
}

impl OwnProgram {
    pub fn find(environment: &Environment) -> Result<Self> {
        let own = env::current_exe().context("cannot find this program's own path")?;
        // A link on PATH outlives an upgrade, which may change where it leads.
        let path = on_path().find(|file| is_own(file)).unwrap_or(own);
        let kept = kept_path(environment);
        let path = if may_vanish(&path) {
            kept.clone().context("the home directory is unknown; set HOME")?
        } else {
            path
        };
        // A copy from before is renewed in any case, as hooks may be calling it.
        let is_due = |kept: &PathBuf| (*kept == path || kept.exists()) && !is_copy_of_own(kept);
        Ok(Self { copy: kept.filter(is_due), path })
    }

    pub fn path(&self) -> Result<String> {
        let text = self
            .path
            .to_str()
            .with_context(|| format!("this program's path, {:?}, is not UTF-8", self.path))?;
        Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
    }

    pub fn keep_copy(&self) -> Result<()> {
        let Some(copy) = &self.copy else { return Ok(()) };
        put_copy(copy).with_context(|| format!("cannot write {}", copy.display()))
    }
}

/// The copy takes the old one's place in one step, since a hook may start at any moment.
fn put_copy(place: &Path) -> io::Result<()> {
    let dir = place.parent().unwrap_or(place);
    owner::create_dirs(dir, |dir| fs::create_dir_all(dir))?;
    let fresh = tempfile::NamedTempFile::new_in(dir)?.into_temp_path();
    fs::copy(env::current_exe()?, &fresh)?;
    owner::inherit(&fresh);
    if cfg!(windows) {
        // Windows lets a running program be renamed, but not replaced.
        let _ = fs::rename(place, place.with_extension("old"));
    }
    Ok(fresh.persist(place)?)
}

/// A `node_modules` or a Python environment may be a project's, one version's, or in the cache of `npx` or `uvx`.
fn may_vanish(program: &Path) -> bool {
    program.ancestors().any(|dir| dir.ends_with("node_modules") || dir.join("pyvenv.cfg").exists())
}

pub(crate) fn kept_path(environment: &Environment) -> Option<PathBuf> {
    Some(environment.home()?.join(KEPT_DIR).join(own_name()))
}

/// Each place where a shell would look for `whither`. A relative one could be a repository's, and is left out.
pub(crate) fn on_path() -> impl Iterator<Item = PathBuf> {
    let dirs: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    dirs.into_iter().filter(|dir| dir.is_absolute()).map(|dir| dir.join(own_name()))
}

fn own_name() -> String {
    format!("{PORTABLE}{}", env::consts::EXE_SUFFIX)
}

/// A link does not count as a copy, because its target may be removed.
fn is_copy_of_own(path: &Path) -> bool {
    let Ok(own) = env::current_exe().and_then(fs::read) else { return false };
    !path.is_symlink() && read_regular(path, own.len() as u64).is_ok_and(|bytes| bytes == own)
}

/// Whether a path leads to the binary that is running.
pub(crate) fn is_own(path: &Path) -> bool {
    fs::canonicalize(path)
        .is_ok_and(|path| env::current_exe().and_then(fs::canonicalize).is_ok_and(|own| own == path))
}

pub(super) fn is_whither(program: &str) -> bool {
    file_name(program).starts_with(PORTABLE) || is_own(Path::new(program))
}
