//! Paths as text, in the shell's own form, whatever machine this is.
//!
//! Under Windows the shell's form of `C:\p` is `/c/p`. Answers are spelled back as the cwd was.

use std::borrow::Cow;
use std::path::PathBuf;

/// How paths are spelled and compared. It follows the cwd's form, not the machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Dialect {
    Posix,
    Windows {
        separator: char,
        lower_drive: bool,
        /// The cwd in the shell's form. Paths that share a prefix with it take its case.
        cwd: String,
    },
}

impl Dialect {
    pub fn of(cwd: &str) -> Self {
        if drive_path(cwd).is_none() && !cwd.starts_with(r"\\") {
            return Self::Posix;
        }
        let separator = if cwd.contains('\\') { '\\' } else { '/' };
        let lower_drive = cwd.starts_with(|first: char| first.is_ascii_lowercase());
        Self::Windows { separator, lower_drive, cwd: normalize(&from_windows(cwd)) }
    }

    pub fn is_windows(&self) -> bool {
        *self != Self::Posix
    }

    /// A path as the shell understands it.
    pub fn import<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match self {
            Self::Posix => path.into(),
            Self::Windows { .. } => from_windows(path).into(),
        }
    }

    /// `path` from the directory `base`, with `.` and `..` resolved as text.
    pub fn resolve(&self, base: &str, path: &str) -> String {
        self.recase(normalize(&join(base, &self.import(path))))
    }

    /// An absolute path of any spelling in the shell's form. `None` for a relative one.
    pub fn absolute(&self, path: &str) -> Option<String> {
        let path = self.import(path);
        path.starts_with('/').then(|| self.recase(normalize(&path)))
    }

    /// A path in the shell's form, spelled as the cwd was.
    pub fn export(&self, path: &str) -> String {
        let Self::Windows { separator, lower_drive, .. } = self else {
            return path.to_owned();
        };
        let spelled = match mounted_drive(path) {
            Some((drive, rest)) => {
                let drive = if *lower_drive { drive } else { drive.to_ascii_uppercase() };
                format!("{drive}:/{}", rest.trim_start_matches('/'))
            }
            None if path.starts_with("//") => path.to_owned(),
            // Such as /tmp: only the shell knows where that is.
            None => return path.to_owned(),
        };
        spelled.replace('/', separator.encode_utf8(&mut [0; 4]))
    }

    /// A path of any spelling as this machine's file system takes it.
    pub fn native(&self, path: &str) -> PathBuf {
        let path = self.import(path);
        match mounted_drive(&path).filter(|_| self.is_windows()) {
            Some((drive, rest)) if cfg!(windows) => format!(
                "{}:\\{}",
                drive.to_ascii_uppercase(),
                rest.trim_start_matches('/').replace('/', "\\")
            )
            .into(),
            Some((drive, rest)) => format!("/mnt/{drive}{rest}").into(),
            None => path.into_owned().into(),
        }
    }

    /// Whether two paths in one form name one directory by their text.
    pub fn same(&self, a: &str, b: &str) -> bool {
        a == b || (self.is_windows() && a.to_lowercase() == b.to_lowercase())
    }

    fn recase(&self, path: String) -> String {
        let Self::Windows { cwd, .. } = self else {
            return path;
        };
        let mut known = cwd.split('/');
        let mut shared = true;
        let names = path.split('/').map(|name| {
            let twin = known.next().filter(|twin| shared && self.same(twin, name));
            shared = twin.is_some();
            twin.unwrap_or(name)
        });
        names.collect::<Vec<_>>().join("/")
    }
}

/// `C:\rest` or `C:/rest` as its drive and rest.
fn drive_path(path: &str) -> Option<(char, &str)> {
    match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            Some((drive.to_ascii_lowercase().into(), &path[2..]))
        }
        _ => None,
    }
}

/// `/c/rest` as its drive and rest.
fn mounted_drive(path: &str) -> Option<(char, &str)> {
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((drive.to_ascii_lowercase().into(), &path[2..]))
        }
        _ => None,
    }
}

fn from_windows(path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path).replace('\\', "/");
    let below = |mount| path.strip_prefix(mount).and_then(mounted_drive);
    let drive = drive_path(&path).or_else(|| ["", "/mnt", "/cygdrive"].into_iter().find_map(below));
    match drive {
        Some((drive, rest)) => format!("/{drive}{rest}"),
        None => path,
    }
}

/// `path` appended to `base`, unless it is absolute. Nothing is resolved.
pub(crate) fn join(base: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    [base, if base.ends_with('/') { "" } else { "/" }, path].concat()
}

/// An absolute path without `.`, `..` or empty names. Like Bash, it keeps a leading `//`.
pub(crate) fn normalize(path: &str) -> String {
    let mut normal = String::with_capacity(path.len());
    let top = usize::from(path.starts_with("//") && !path.starts_with("///"));
    normal.push_str(&"/"[..top]);
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0).max(top)),
            _ => normal.extend(["/", name]),
        }
    }
    if normal.len() == top {
        normal.push('/');
    }
    normal
}

/// The directory above a normalized path. The root is its own parent.
pub(crate) fn parent(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or(0).max(1).min(path.len())]
}

/// A normalized path, then each directory above it.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (path.len() > 1).then(|| parent(path)))
}

/// What `dirname` prints for any path.
pub(crate) fn dirname(path: &str) -> &str {
    let dir = path.trim_end_matches('/').rsplit_once('/').map(|(dir, _)| dir.trim_end_matches('/'));
    match dir {
        None | Some("") if path.starts_with('/') => "/",
        dir => dir.unwrap_or("."),
    }
}

/// The last name in a path.
pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The rest of `path` below `dir`, which is empty for `dir` itself. Both are normalized.
pub(crate) fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if rest.is_empty() || dir.ends_with('/') { Some(rest) } else { rest.strip_prefix('/') }
}

/// The way from the directory `from` to `to`. Both are normalized.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let (mut shared, mut way) = (from, String::new());
    while below(to, shared).is_none() && shared != "/" {
        shared = parent(shared);
        way.push_str("../");
    }
    way.push_str(below(to, shared).unwrap_or(to));
    if way.is_empty() { ".".into() } else { way.trim_end_matches('/').into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_as_bash_does() {
        for (path, normal) in
            [("/a/./b//../c/", "/a/c"), ("/..", "/"), ("//a/..", "//"), ("///a", "/a"), ("//a", "//a")]
        {
            assert_eq!(normalize(path), normal);
        }
    }

    #[test]
    fn finds_the_way_between_directories() {
        for (from, to, way) in
            [("/a/b", "/a/c/d", "../c/d"), ("/a", "/a", "."), ("/a/b", "/", "../.."), ("/a", "/ab", "../ab")]
        {
            assert_eq!(relative(from, to), way);
        }
    }

    #[test]
    fn every_windows_spelling_is_one_directory() {
        let dialect = Dialect::of(r"C:\Work\App");
        for spelling in [r"c:\work\app\Src", "C:/WORK/App/Src", "/c/work/app/Src/", "/mnt/c/Work/app/Src"] {
            assert_eq!(dialect.export(&dialect.resolve("/d", spelling)), r"C:\Work\App\Src");
        }
        assert_eq!(dialect.export("/c"), r"C:\");
        assert_eq!(dialect.export("/tmp/x"), "/tmp/x");
    }

    #[test]
    fn a_posix_cwd_keeps_drive_like_paths() {
        let dialect = Dialect::of("/c/Work");
        assert_eq!(dialect.export(&dialect.resolve("/c/Work", "/c/work")), "/c/work");
        assert_eq!(dialect.resolve("/c/Work", "C:/p"), "/c/Work/C:/p");
    }
}
