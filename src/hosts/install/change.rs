//! One change to one file, planned first and then made whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::owner;
use super::undo::Undo;
use crate::base::read_regular;
use crate::context::create_private_dir;

const MAX_FILE_BYTES: u64 = 16 << 20;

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
        // If the record cannot be written, uninstalling still restores the settings' values, though not their layout.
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
            Err(_) if self.path.is_symlink() => {
                bail!("it is a link to a file that does not exist; create that file, or remove the link")
            }
            Err(_) => self.path.clone(),
        };
        let dir = path.parent().context("it has no directory")?;
        owner::create_dirs(dir, |dir| fs::create_dir_all(dir))?;
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(dir)?;
        if let Ok(metadata) = fs::metadata(&path) {
            if owner::give(file.path(), &metadata).is_err() {
                // Only root can give a file away. Writing in place keeps the owner, but is not one step.
                return Ok(fs::write(path, text)?);
            }
            file.as_file().set_permissions(metadata.permissions())?;
        } else {
            owner::inherit(file.path());
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

/// Replaces a file in the state directory. It is never opened, so a FIFO in its place does no harm.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    owner::create_dirs(dir, create_private_dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    owner::inherit(file.path());
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    let bytes = match read_regular(path, MAX_FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        _ => bail!("{} is not UTF-8 text; save it as UTF-8 first", path.display()),
    }
}

/// Fails if a repository's links would make a change at `path` land on some other file.
pub(super) fn ensure_inside(project: &Path, path: &Path) -> Result<()> {
    let top = fs::canonicalize(project)?;
    for link in path.ancestors().take_while(|above| *above != project).filter(|above| above.is_symlink()) {
        let is_harmless = |target: &PathBuf| {
            let is_in_git = target
                .strip_prefix(&top)
                .map(|inside| inside.iter().any(|name| name.eq_ignore_ascii_case(".git")));
            is_in_git == Ok(false) && (link != path || target.file_name() == path.file_name())
        };
        ensure!(
            fs::canonicalize(link).is_ok_and(|target| is_harmless(&target)),
            "{} is a link that leads out of the project, or to some other file; nothing was changed",
            link.display()
        );
    }
    Ok(())
}
