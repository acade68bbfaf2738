//! One instruction file on disk: confined before it is looked at, and read only when it must be.

use std::cell::{Cell, OnceCell};
use std::fs::Metadata;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use super::tree::{DirId, Standing, Tree};
use super::{Omission, ProjectView};
use crate::api::ContextFile;
use crate::base::path_text::{file_name, is_markdown, is_prose};
use crate::base::text::digest;
use crate::base::{Disk, RealPath, ShellPath};
use crate::config::MAX_BUDGET;

/// All that one call reads, however many files it meets.
pub(super) const MAX_BYTES_READ: u64 = 16 << 20;

pub(super) struct Source {
    /// Its path and scope, as answers spell them.
    pub file: ContextFile,
    /// Its path with the links in its directory resolved, but not a link at the end.
    pub place: ShellPath,
    pub real: RealPath,
    /// Its path from its own root, which is the same in every worktree.
    pub relative: String,
    /// Why it may be named but not loaded.
    pub withheld: Option<Omission>,
    metadata: Rc<Metadata>,
    content: OnceCell<Result<Content, Omission>>,
}

pub(super) struct Content {
    pub text: String,
    pub digest: String,
}

impl Source {
    /// The regular file at `path`, governing `scope`, if it may be loaded or at least named.
    pub fn find(view: ProjectView, tree: &mut Tree, path: &ShellPath, scope: DirId) -> Option<Self> {
        let ProjectView { project, disk, .. } = view;
        if !disk.has(path) {
            return None;
        }
        let dir = if *tree[scope].real == path.parent() { scope } else { tree.exactly(&path.parent())? };
        let (dir, name) = (&tree[dir], path.file_name());
        let config = &project.config.instructions;
        let relative = [&dir.prefix, name].concat();
        let withheld = match dir.standing {
            Standing::Hidden | Standing::Outside => return None,
            _ if config.excludes_all || config.exclude.cover(&relative) => return None,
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
        let spelled = dir.spelled.child(name);
        let file = ContextFile {
            path: disk.dialect.export(&spelled).into(),
            scope: disk.dialect.export(&tree[scope].spelled).into(),
        };
        let (place, standing) = (dir.real.child(name), dir.standing);
        let mut real = RealPath::without_links(place.clone());
        if disk.is_link(&place) {
            real = disk.real(&place)?;
            let target = tree.exactly(&real.parent())?;
            let (target, way_there) =
                (tree[target].standing, [&tree[target].prefix, real.file_name()].concat());
            // A repository can hold a link to `.env`, which its author has never seen.
            let is_harmless = is_prose(real.as_str()) || real.file_name() == name;
            if !(target.is_confined() || target == standing)
                || !is_harmless
                || config.exclude.cover(&way_there)
            {
                return None;
            }
        }
        // What git ignores was never published, and may be a secret under any name.
        let is_private = !is_markdown(real.as_str()) && project.user.ignores(disk, &real);
        let mut spellings = vec![path, &spelled, &place, &*real];
        spellings.dedup();
        if is_private || spellings.into_iter().any(|file| view.withholds(file)) {
            return None;
        }
        let metadata = disk.metadata(&real)?;
        let content = OnceCell::new();
        metadata.is_file().then_some(Self { file, place, real, relative, withheld, metadata, content })
    }

    /// Its text, read at most once and charged to `allowance`, or why it is not read.
    pub fn content(&self, disk: &Disk, allowance: &Cell<u64>) -> Result<&Content, Omission> {
        let read = || {
            if let Some(why) = self.withheld {
                return Err(why);
            }
            let len = self.metadata.len();
            if len > MAX_BUDGET as u64 {
                return Err(Omission::TooLarge);
            }
            allowance.set(allowance.get().checked_sub(len).ok_or(Omission::Deferred)?);
            let text = tidy(&disk.text(&self.real, len).ok_or(Omission::Unreadable)?);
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

/// Text without terminal colour codes, other control characters, or blank lines around it.
fn tidy(text: &str) -> String {
    let mut pieces = text.split("\u{1B}[");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    plain.extend(pieces.map(|piece| {
        let after_numbers = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        after_numbers.strip_prefix(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(piece)
    }));
    plain.retain(|letter| !letter.is_control() || matches!(letter, '\n' | '\t'));
    let blank = &plain[..plain.len() - plain.trim_start().len()];
    plain[blank.rfind('\n').map_or(0, |end| end + 1)..].trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_pasted_from_a_terminal_loses_its_colours() {
        assert_eq!(tidy(" \n\n  \u{1B}[1;32mRun\u{1B}[0m\ttests[0m\u{7}\n\n"), "  Run\ttests[0m");
    }
}
