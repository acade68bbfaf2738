//! The files of a project that its ignore lists leave. This is the only walk of a whole tree.

use std::path::Path;
use std::sync::mpsc::{Sender, channel};

use ignore::{DirEntry, ParallelVisitor, ParallelVisitorBuilder, WalkBuilder, WalkState};
use memchr::memmem;

/// No name holds it.
const SEPARATOR: char = '\0';

/// Relative paths with forward slashes, in one text, so that a search of all is one pass.
pub(super) struct Files {
    text: String,
    lowercase: String,
}

impl Files {
    pub fn below(root: &Path) -> Self {
        let (sender, batches) = channel();
        let mut walk = WalkBuilder::new(root);
        // In a repository the ignore lists above its top have no say, and outside one they still have.
        walk.hidden(false)
            .require_git(root.join(".git").exists())
            .filter_entry(|entry| entry.file_name() != ".git");
        // The static binary's allocator has one lock, so more threads would only wait for each other.
        if cfg!(target_env = "musl") {
            walk.threads(1);
        }
        walk.build_parallel().visit(&mut Batch { root, text: String::new(), sender });
        let text: String = batches.into_iter().collect();
        Self { lowercase: text.to_ascii_lowercase(), text }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator(SEPARATOR)
    }

    /// Whether a path that holds `part`, in any case, passes `test`.
    pub fn any_with(&self, part: &str, test: impl Fn(&str) -> bool) -> bool {
        let part = part.to_ascii_lowercase();
        let (finder, mut done) = (memmem::Finder::new(&part), 0);
        while done < self.text.len()
            && let Some(found) = finder.find(&self.lowercase.as_bytes()[done..]).map(|found| done + found)
        {
            let start = self.text[..found].rfind(SEPARATOR).map_or(0, |separator| separator + 1);
            let path = self.text[start..].split(SEPARATOR).next().unwrap_or_default();
            if test(path) {
                return true;
            }
            done = start + path.len() + 1;
        }
        false
    }
}

/// What one thread of the walk finds. It is sent when the thread ends.
struct Batch<'r> {
    root: &'r Path,
    text: String,
    sender: Sender<String>,
}

impl<'r> ParallelVisitorBuilder<'r> for Batch<'r> {
    fn build(&mut self) -> Box<dyn ParallelVisitor + 'r> {
        Box::new(Batch { root: self.root, text: String::new(), sender: self.sender.clone() })
    }
}

impl ParallelVisitor for Batch<'_> {
    fn visit(&mut self, entry: Result<DirEntry, ignore::Error>) -> WalkState {
        let file = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
        let relative =
            file.as_ref().and_then(|file| file.path().to_str()?.get(self.root.as_os_str().len()..));
        if let Some(path) = relative.map(|path| path.trim_start_matches(std::path::is_separator)) {
            self.text += &path.replace(std::path::MAIN_SEPARATOR, "/");
            self.text.push(SEPARATOR);
        }
        WalkState::Continue
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        let _ = self.sender.send(std::mem::take(&mut self.text));
    }
}
