//! One configuration file: its syntax, and what each owner may say in it.

use std::collections::BTreeMap;
use std::path::Path;

use globset::Glob;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{Config, Instructions, MAX_BUDGET, Mode};
use crate::api::{Level, Rule};
use crate::base::path_text::is_prose;
use crate::base::{HostPath, globs};

/// Each name costs a system call in every directory.
const MAX_NAMES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner<'a> {
    User {
        home: Option<&'a Path>,
    },
    /// Whoever wrote the repository, who may be a stranger.
    Project,
}

pub(super) struct Mistake {
    pub offset: usize,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    instructions: InstructionsTable,
    rules: BTreeMap<Rule, Choice<Level>>,
    dir_flags: BTreeMap<String, Vec<Spanned<String>>>,
    hooks: HooksTable,
}

type List = Option<Spanned<Vec<Spanned<String>>>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct InstructionsTable {
    names: List,
    exclude: List,
    include: List,
    budget: Option<Spanned<i64>>,
    max_files: Option<Spanned<i64>>,
    root_markers: List,
    allow_dirs: List,
    allow_dependencies: List,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct HooksTable {
    mode: Option<Choice<Mode>>,
    before_write: Option<bool>,
}

/// One of a few words. Any other value, such as `false`, is answered with the list of them.
struct Choice<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        let word = String::deserialize(value).unwrap_or_else(|_| "(not a string)".into());
        T::deserialize(word.trim().to_ascii_lowercase().into_deserializer()).map(Self)
    }
}

/// Lays the file `text` over `config`.
pub(super) fn apply(text: &str, owner: Owner, config: &mut Config) -> Result<(), Mistake> {
    let file: File = toml::from_str(text).map_err(|error| Mistake {
        offset: error.span().map_or(0, |span| span.start),
        message: error.message().replace("a sequence", "a list in [ ]").replace("i64", "a whole number"),
    })?;
    config.rules.extend(file.rules.into_iter().map(|(rule, level)| (rule, level.0)));
    for (program, flags) in file.dir_flags {
        config.dir_flags.insert(program, each(flags, flag)?);
    }
    config.hooks.mode = file.hooks.mode.map_or(config.hooks.mode, |mode| mode.0);
    config.hooks.before_write = file.hooks.before_write.unwrap_or(config.hooks.before_write);
    file.instructions.apply(owner, &mut config.instructions)
}

impl InstructionsTable {
    fn apply(self, owner: Owner, config: &mut Instructions) -> Result<(), Mistake> {
        let users_own = |key: &str, list: List| match list {
            Some(list) if owner == Owner::Project => Err(at(
                &list,
                format!("a project cannot set `{key}`; move it to your own ~/.config/whither/whither.toml"),
            )),
            list => Ok(list.map(Spanned::into_inner)),
        };
        if let Some(markers) = users_own("root-markers", self.root_markers)? {
            config.root_markers = each(markers, inner_path)?;
        }
        if let Some(dirs) = users_own("allow-dirs", self.allow_dirs)? {
            let home = if let Owner::User { home } = owner { home } else { None };
            config.allow_dirs = each(dirs, |dir| absolute_dir(dir, home))?;
        }
        if let Some(names) = users_own("allow-dependencies", self.allow_dependencies)? {
            config.allow_dependencies = each(names, directory_name)?;
        }
        if let Some(names) = self.names {
            if names.get_ref().len() > MAX_NAMES {
                return Err(at(&names, format!("`names` takes at most {MAX_NAMES} names")));
            }
            config.names = each(names.into_inner(), |name| instruction_name(name, owner))?;
        }
        for (patterns, globs) in [(self.exclude, &mut config.exclude), (self.include, &mut config.include)] {
            if let Some(patterns) = patterns {
                let offset = patterns.span().start;
                globs
                    .add(each(patterns.into_inner(), pattern)?)
                    .map_err(|error| Mistake { offset, message: error.to_string() })?;
            }
        }
        config.budget = count("budget", self.budget, MAX_BUDGET)?.unwrap_or(config.budget);
        config.max_files = count("max-files", self.max_files, 1000)?.unwrap_or(config.max_files);
        Ok(())
    }
}

fn at<T>(value: &Spanned<T>, message: String) -> Mistake {
    Mistake { offset: value.span().start, message }
}

fn each<T>(
    values: Vec<Spanned<String>>,
    check: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>, Mistake> {
    let checked = values.iter().map(|value| {
        check(value.get_ref().trim()).map_err(|why| at(value, format!("{:?} {why}", value.get_ref())))
    });
    checked.collect()
}

fn count(key: &str, value: Option<Spanned<i64>>, most: usize) -> Result<Option<usize>, Mistake> {
    let Some(value) = value else { return Ok(None) };
    match usize::try_from(*value.get_ref()) {
        Ok(count) if count <= most => Ok(Some(count)),
        _ => Err(at(&value, format!("`{key}` must be from 0 to {most}"))),
    }
}

fn pattern(written: &str) -> Result<Glob, &'static str> {
    let slashed = written.replace('\\', "/");
    let pattern = slashed.trim_end_matches('/');
    if pattern.is_empty() || pattern.starts_with('!') || pattern.split('/').any(|name| name == "..") {
        return Err("must be a pattern for paths below the root, with no `!`");
    }
    globs::as_in_gitignore(pattern)
}

fn flag(text: &str) -> Result<String, &'static str> {
    let is_flag = text.len() > 1 && text.starts_with('-') && !text.contains([' ', '=']);
    is_flag.then(|| text.into()).ok_or("must be a flag alone, such as \"-C\" or \"--cwd\"")
}

fn inner_path(text: &str) -> Result<String, &'static str> {
    let slashed = text.replace('\\', "/");
    let path = slashed.trim_start_matches("./").trim_end_matches('/');
    if path.split('/').any(|name| matches!(name, "" | "." | "..")) || path.contains([':', '\0']) {
        return Err("must be a name, or a relative path with no `..`");
    }
    if path.contains(['*', '?']) { Err("must be a name, not a glob") } else { Ok(path.into()) }
}

fn instruction_name(text: &str, owner: Owner) -> Result<String, &'static str> {
    let name = inner_path(text)?;
    if owner == Owner::Project && !is_prose(&name) {
        return Err("is not a Markdown, text or rules file; only your own configuration can name it");
    }
    Ok(name)
}

fn directory_name(text: &str) -> Result<String, &'static str> {
    let name = inner_path(text).ok().filter(|name| !name.contains('/'));
    name.ok_or("must be one directory's name, such as \"vendor\"; for a path, use `allow-dirs`")
}

fn absolute_dir(text: &str, home: Option<&Path>) -> Result<HostPath, &'static str> {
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
