//! One instruction file on disk: confined before it is looked at, and read only when it must be.

use std::cell::{Cell, OnceCell};
use std::fs::{self, File, Metadata};

use std::time::{Duration, SystemTime};

use super::text::{decode, digest, read_up_to, tidy};
use super::tree::{DirId, Standing, Tree};
use super::{Omission, Project};
use crate::ContextFile;
use crate::config::MAX_BUDGET;
use crate::path::{file_name, join, parent};

/// All that one call reads, however many files it meets.
pub(super) const MAX_BYTES_READ: u64 = 16 << 20;

/// Whether a file's name says that it holds writing, rather than keys or settings.
pub(crate) fn is_prose(path: &str) -> bool {
    const ENDINGS: [&str; 9] =
        [".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc", ".txt", "rules", ".goosehints"];
    let name = file_name(path);
    let is_like_readme = name.bytes().all(|letter| letter.is_ascii_uppercase());
    is_like_readme || ENDINGS.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

pub(super) struct Source {
    /// Its path and scope, as answers spell them.
    pub file: ContextFile,
    /// Its path with the links in its directory resolved, but not a link at the end.
    pub place: String,
    pub real: String,
    /// Its path from its own root, which is the same in every worktree.
    pub relative: String,
    /// Why it may be named but not loaded.
    pub withheld: Option<Omission>,
    metadata: Metadata,
    content: OnceCell<Result<Content, Omission>>,
}

pub(super) struct Content {
    pub text: String,
    pub digest: String,
}

impl Source {
    /// The regular file at `path`, governing `scope`, if it may be loaded or at least named.
    pub fn find(project: &Project, tree: &mut Tree, path: &str, scope: DirId) -> Option<Self> {
        let mut metadata = fs::symlink_metadata(project.native(path)).ok()?;
        let dir = if tree[scope].real == parent(path) { scope } else { tree.exactly(parent(path))? };
        let (dir, name) = (&tree[dir], file_name(path));
        let config = &project.config.instructions;
        let relative = [&dir.prefix, name].concat();
        let withheld = match dir.standing {
            Standing::Hidden | Standing::Outside => return None,
            _ if config.exclude.cover(&relative) => return None,
            // Such as an `@.env` import. Only the user's own `names` can hold such a name.
            _ if name.starts_with('.')
                && !is_prose(name)
                && !config.names.iter().any(|it| file_name(it) == name) =>
            {
                return None;
            }
            Standing::Foreign => Some(Omission::OtherRepository),
            Standing::Sample if !config.include.cover(&relative) => Some(Omission::Sample),
            Standing::Sample | Standing::Inside => None,
        };
        let file = ContextFile {
            path: project.dialect.export(&join(&dir.spelled, name)),
            scope: project.dialect.export(&tree[scope].spelled),
        };
        let (place, standing) = (join(&dir.real, name), dir.standing);
        let mut real = place.clone();
        if metadata.is_symlink() {
            real = project.real(&project.native(&place))?;
            let target = tree.exactly(parent(&real))?;
            let target = tree[target].standing;
            // A repository can hold a link to `.env`, which its author has never seen.
            let harmless = is_prose(&real) || file_name(&real) == name;
            if !(target.is_confined() || target == standing) || !harmless {
                return None;
            }
            metadata = fs::metadata(project.native(&real)).ok()?;
        }
        let content = OnceCell::new();
        metadata.is_file().then_some(Self { file, place, real, relative, withheld, metadata, content })
    }

    /// Its text, read at most once and charged to `allowance`, or why it is not read.
    pub fn content(&self, project: &Project, allowance: &Cell<u64>) -> Result<&Content, Omission> {
        let read = || {
            if let Some(why) = self.withheld {
                return Err(why);
            }
            let len = self.metadata.len();
            if len > MAX_BUDGET as u64 {
                return Err(Omission::TooLarge);
            }
            allowance.set(allowance.get().checked_sub(len).ok_or(Omission::Deferred)?);
            let bytes = File::open(project.native(&self.real)).and_then(|file| read_up_to(&file, len));
            let text = tidy(&decode(&bytes.map_err(|_| Omission::Unreadable)?));
            Ok(Content { digest: digest(text.as_bytes()), text })
        };
        self.content.get_or_init(read).as_ref().map_err(|why| *why)
    }

    /// A digest of what the file system says of it, which any write changes.
    pub fn stamp(&self) -> String {
        let metadata = &self.metadata;
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        digest(format!("{} {modified:?} {identity:?}", metadata.len()).as_bytes())
    }

    /// Whether it was written so lately that another write could fall in the same tick of the clock.
    pub fn is_fresh(&self) -> bool {
        let Ok(modified) = self.metadata.modified() else { return true };
        let whole_seconds =
            modified.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0);
        let tick = Duration::from_millis(if whole_seconds { 2000 } else { 50 });
        modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) < tick
    }
}
