//! The check of each kind of value. An error completes a sentence that starts with the value.

use std::path::Path;

use crate::base::HostPath;
use crate::base::globs::{self, Glob, Invalid};
use crate::base::path_text::is_prose;

pub(super) fn pattern(written: &str) -> Result<Glob, &'static str> {
    let slashed = written.replace('\\', "/");
    let pattern = slashed.trim_end_matches('/');
    if pattern.is_empty() || pattern.starts_with('!') || pattern.split('/').any(|name| name == "..") {
        return Err("must be a pattern for paths below the root, with no `!`");
    }
    let glob = match pattern.strip_prefix("./") {
        Some(from_root) => globs::for_path(from_root),
        None => globs::as_in_gitignore(pattern),
    };
    glob.map_err(describe)
}

/// A pattern for directories. It always starts from the root, which is `.`.
pub(super) fn dir_pattern(written: &str) -> Result<Glob, &'static str> {
    let slashed = written.replace('\\', "/");
    let names: Vec<_> = slashed.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    if written.is_empty() || written.starts_with('!') || names.contains(&"..") {
        return Err("must be \".\", or a pattern for directories below the root, with no `!`");
    }
    let pattern = names.join("/");
    // `web/**` is for `web` too.
    match pattern.strip_suffix("/**") {
        Some(top) => globs::for_path(&format!("{top}{{,/**}}")),
        None => globs::for_path(&pattern),
    }
    .map_err(describe)
}

fn describe(why: Invalid) -> &'static str {
    match why {
        Invalid::TooLarge => "is too long for a glob",
        Invalid::Malformed => "is not a glob: check its [ ] and { }",
    }
}

pub(super) fn flag(text: &str) -> Result<String, &'static str> {
    let is_flag = text.len() > 1 && text.starts_with('-') && !text.contains([' ', '=']);
    if is_flag { Ok(text.into()) } else { Err("must be a flag alone, such as \"-C\" or \"--cwd\"") }
}

pub(super) fn inner_path(text: &str) -> Result<String, &'static str> {
    let slashed = text.replace('\\', "/");
    let path = slashed.trim_start_matches("./").trim_end_matches('/');
    if path.split('/').any(|name| matches!(name, "" | "." | "..")) || path.contains([':', '\0']) {
        return Err("must be a name, or a relative path with no `..`");
    }
    if path.contains(['*', '?']) { Err("must be a name, not a glob") } else { Ok(path.into()) }
}

pub(super) fn prose_path(text: &str) -> Result<String, &'static str> {
    let name = Some(inner_path(text)?).filter(|name| is_prose(name));
    name.ok_or("is not a Markdown, text or rules file; only your own configuration can name it")
}

pub(super) fn directory_name(text: &str) -> Result<String, &'static str> {
    let name = inner_path(text).ok().filter(|name| !name.contains('/'));
    name.ok_or("must be one directory's name, such as \"vendor\"; for a path, use `allow-dirs`")
}

pub(super) fn absolute_dir(text: &str, home: Option<&Path>) -> Result<HostPath, &'static str> {
    let dir = match text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => home
            .ok_or("needs a home directory, and there is none")?
            .join(rest.trim_start_matches(['/', '\\'])),
        None => text.into(),
    };
    if dir.is_absolute() {
        Ok(HostPath::new(dir.to_string_lossy()))
    } else {
        Err("must be an absolute path, or start with `~/`")
    }
}

pub(super) fn command_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && !text.contains([' ', '/']);
    if is_name { Ok(text.into()) } else { Err("must be the name of a function or an alias, such as \"cd\"") }
}
