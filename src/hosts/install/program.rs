//! The path by which a host finds this program.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::base::path_text::file_name;

/// The program in a file that a team shares, where no one path is right.
pub(crate) const PORTABLE: &str = "whither";

/// This binary's absolute path. Its entry in PATH is preferred, since such a link outlives an upgrade.
pub(crate) fn own_path() -> Result<String> {
    let own = env::current_exe().context("cannot find this program's own path")?;
    let name = format!("{PORTABLE}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let listed =
        env::split_paths(&path).map(|dir| dir.join(&name)).find(|file| file.is_absolute() && is_own(file));
    let own = listed.unwrap_or(own);
    let text = own.to_str().with_context(|| format!("this program's path, {own:?}, is not UTF-8"))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// Whether a path leads to the binary that is running.
pub(crate) fn is_own(path: &Path) -> bool {
    let own = env::current_exe().and_then(fs::canonicalize);
    matches!((fs::canonicalize(path), own), (Ok(path), Ok(own)) if path == own)
}

pub(super) fn is_whither(program: &str) -> bool {
    file_name(program).starts_with(PORTABLE) || is_own(Path::new(program))
}
