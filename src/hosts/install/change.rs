//! One change to one file, planned first and then made whole or not at all.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::undo::Undo;

/// A file's content before and after. `None` is no file.
pub(crate) struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
    pub(super) undo: Undo,
}

impl Change {
    pub(super) fn to(path: PathBuf, new: Option<String>) -> Result<Self> {
        Ok(Self { old: read(&path)?, path, new, undo: Undo::Keep })
    }

    pub(super) fn apply(&self) -> Result<()> {
        self.write()?;
        // Without its record, uninstalling still gives back all that the settings mean.
        let _ = self.undo.apply();
        Ok(())
    }

    fn write(&self) -> Result<()> {
        let Some(text) = &self.new else {
            return Ok(fs::remove_file(&self.path)?);
        };
        // Settings are often a link into a repository of dotfiles, and the link must stay.
        let path = match fs::canonicalize(&self.path) {
            Ok(real) => real,
            Err(_) if self.path.is_symlink() => bail!("it is a link to a file that does not exist"),
            Err(_) => self.path.clone(),
        };
        let dir = path.parent().context("it has no directory")?;
        fs::create_dir_all(dir)?;
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(dir)?;
        if let Ok(metadata) = fs::metadata(&path) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() != ErrorKind::InvalidData => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => bail!("{} is not UTF-8 text; save it as UTF-8 first", path.display()),
    }
}
