//! Lists of patterns in the form of `.gitignore`, and what git itself ignores.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::checkout::values;
use super::{Checkout, Disk, Environment, RealPath, ShellPath, globs};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Matters,
    Ignored,
}

/// Whether lists of patterns match a file, or a directory above it. Each list is for the paths below its own
/// directory, and the last pattern that matches decides. Lists that are too much to try cover everything.
pub(crate) fn cover<'l, Lines: Iterator<Item = &'l str>>(
    disk: &Disk,
    lists: impl IntoIterator<Item = (&'l ShellPath, Lines)>,
    case: Case,
    file: &ShellPath,
) -> bool {
    let mut compiled = Vec::new();
    for (dir, lines) in lists {
        let Some(relative) = file.below(dir) else { continue };
        let Some(lines) = globs::likely(disk, lines.filter(|line| !line.is_empty()), relative) else {
            return true;
        };
        compiled.extend(compile(&lines, case).map(|list| (dir, list)));
    }
    file.ancestors().any(|path| {
        let mut verdicts = compiled.iter().rev().filter_map(|(dir, list)| {
            let relative = path.below(dir).filter(|relative| !relative.is_empty())?;
            Some(list.matched(relative, path != *file))
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    })
}

/// A line that is no pattern matches nothing.
fn compile(lines: &[&str], case: Case) -> Option<Gitignore> {
    if lines.is_empty() {
        return None;
    }
    let mut builder = GitignoreBuilder::new("");
    let _ = builder.case_insensitive(case == Case::Ignored);
    for line in lines {
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}

/// Where the user's own git settings are.
#[derive(Debug, Clone, Default)]
pub(crate) struct GitUser {
    pub home: Option<ShellPath>,
    /// `$XDG_CONFIG_HOME/git`.
    dir: Option<ShellPath>,
}

impl GitUser {
    pub fn new(disk: &Disk, environment: &Environment) -> Self {
        let dir = environment.config_dir().and_then(|own| disk.dialect.locate(&own.with_file_name("git")));
        Self { home: environment.home().and_then(|home| disk.dialect.locate(home)), dir }
    }

    /// Whether git ignores a file, or would if it were not tracked.
    pub fn ignores(&self, disk: &Disk, file: &RealPath) -> bool {
        if globs::is_overworked(disk) {
            return true;
        }
        let checkout = Checkout::of(disk, &file.parent());
        let top = checkout.as_ref().map_or_else(ShellPath::root, |checkout| checkout.top.to_shell_path());
        let git_dir = checkout.map(|checkout| checkout.common);
        let general = self.excludes_file(disk, &top, git_dir.as_ref()).into_iter();
        let general =
            general.chain(git_dir.map(|dir| dir.child("info/exclude"))).map(|list| (top.clone(), list));
        let mut dirs: Vec<_> =
            file.to_shell_path().parent().ancestors().filter(|dir| dir.is_in(&top)).collect();
        dirs.reverse();

        let mut lists = Vec::new();
        for (dir, list) in general.chain(dirs.into_iter().map(|dir| (dir.clone(), dir.child(".gitignore")))) {
            match disk.text(&list, MAX_FILE_BYTES) {
                Some(text) => lists.push((dir, text)),
                // A list that cannot be read may name anything.
                None if disk.is_file(&list) => return true,
                None => {}
            }
        }
        // On a disk that ignores case, a link may spell its target in any way.
        let case = if cfg!(any(windows, target_os = "macos")) { Case::Ignored } else { Case::Matters };
        cover(disk, lists.iter().map(|(dir, text)| (dir, text.lines())), case, file)
    }

    fn excludes_file(&self, disk: &Disk, top: &ShellPath, git_dir: Option<&RealPath>) -> Option<ShellPath> {
        let configs = [
            git_dir.map(|dir| dir.child("config")),
            self.home.as_ref().map(|home| home.child(".gitconfig")),
            self.dir.as_ref().map(|dir| dir.child("config")),
        ];
        let Some(named) =
            configs.iter().flatten().find_map(|config| values(disk, config, "excludesFile").pop())
        else {
            return Some(self.dir.as_ref()?.child("ignore"));
        };
        Some(match named.strip_prefix("~/") {
            Some(rest) => disk.dialect.resolve(self.home.as_ref()?, rest),
            None => disk.dialect.resolve(top, &named),
        })
    }
}
