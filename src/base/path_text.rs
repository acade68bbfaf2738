//! Paths as plain text, for what a command has written and nothing has resolved yet.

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

/// The directories above a relative path, from the top, and then the path.
pub(crate) fn with_dirs_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

pub(crate) fn is_markdown(path: &str) -> bool {
    has_ending(path, &[".md", ".mdc", ".mdx", ".markdown"])
}

/// Whether a file's name says that it holds writing, rather than keys or settings.
pub(crate) fn is_prose(path: &str) -> bool {
    let is_like_readme = file_name(path).bytes().all(|letter| letter.is_ascii_uppercase());
    is_like_readme
        || is_markdown(path)
        || has_ending(path, &[".rst", ".adoc", ".txt", "rules", ".goosehints"])
}

fn has_ending(path: &str, endings: &[&str]) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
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
}
