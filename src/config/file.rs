//! One configuration file: its syntax, and what each owner may say in it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::prohibition::split_off_entries;
use super::team;
use super::values::{absolute_dir, command_name, directory_name, flag, inner_path, pattern, prose_path};
use super::{Config, DirFlags, Instructions, MAX_BUDGET, Mode, Prohibition, RuleFormat, Searches};
use crate::api::{Level, Rule};

/// Each name costs a system call in every directory.
const MAX_NAMES: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    User {
        home: Option<&'a Path>,
    },
    /// Whoever wrote the repository, who may be a stranger. They cannot loosen what the user has set.
    Project {
        user: &'a Config,
    },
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
    shell: ShellTable,
    team: TeamTable,
}

type List = Option<Spanned<Vec<Spanned<String>>>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct InstructionsTable {
    names: List,
    rule_formats: Option<Vec<Choice<RuleFormat>>>,
    searches: Option<Choice<Searches>>,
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
    block_errors: Option<bool>,
    block_damage: Option<bool>,
    quiet: Option<Spanned<bool>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct ShellTable {
    moves: List,
    old_bash: Option<Spanned<bool>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct TeamTable {
    least_version: Option<Spanned<String>>,
    get_with: Option<Spanned<String>>,
    max_chain_bytes: Option<Spanned<i64>>,
}

/// One of a few words. Any other value, such as `false`, is answered with the list of them.
struct Choice<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        let word = String::deserialize(value).unwrap_or_else(|_| "(not a string)".into());
        T::deserialize(word.trim().to_ascii_lowercase().into_deserializer()).map(Self)
    }
}

/// Lays the file `text` over `config`. Each setting stands or falls by itself, so that a key from a later
/// release costs only that key.
pub(super) fn apply(text: &str, owner: Owner, config: &mut Config) -> Vec<Mistake> {
    let (start, last_entries) = split_off_entries(text, owner.over().is_some());
    let mut document = match DeTable::parse(start) {
        Ok(document) => document.into_inner(),
        Err(error) => {
            config.instructions.excludes_all |= may_exclude(text);
            return vec![error.into()];
        }
    };
    let mut mistakes = Vec::new();
    if let Some(entries) = document.remove("forbid") {
        mistakes.extend(add_prohibitions(&entries, owner, config));
    }
    config.prohibitions.extend(last_entries);
    for (key, setting) in settings(document) {
        let file = File::deserialize(toml::de::Deserializer::from(Spanned::new(0..text.len(), setting)));
        if let Err(mistake) = file.map_err(Mistake::from).and_then(|file| file.apply(owner, config)) {
            // Such as `excludes`, or an `exclude` under `[[instructions]]`.
            let holder = if key == "instructions" { text } else { &key };
            config.instructions.excludes_all |= may_exclude(holder);
            mistakes.push(mistake);
        }
    }
    mistakes.sort_by_key(|mistake| mistake.offset);
    mistakes.dedup_by_key(|mistake| mistake.offset);
    mistakes
}

fn add_prohibitions(entries: &Spanned<DeValue>, owner: Owner, config: &mut Config) -> Vec<Mistake> {
    let DeValue::Array(entries) = entries.get_ref() else {
        return vec![at(
            entries,
            "write [[forbid]], with two pairs of brackets, before each prohibition".into(),
        )];
    };
    let mut mistakes = Vec::new();
    for entry in entries.iter() {
        match Prohibition::read(entry, owner.over().is_some()) {
            Ok(prohibition) => config.prohibitions.push(prohibition),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    mistakes
}

fn may_exclude(text: &str) -> bool {
    text.to_ascii_lowercase().contains("exclude")
}

/// Each setting's own key, and a document that holds that setting alone.
fn settings(document: DeTable) -> Vec<(String, DeTable)> {
    let mut settings = Vec::new();
    for (name, value) in document {
        let DeValue::Table(table) = value.get_ref().clone() else {
            settings.push((name.get_ref().to_string(), DeTable::from_iter([(name, value)])));
            continue;
        };
        let within =
            |table| DeTable::from_iter([(name.clone(), Spanned::new(value.span(), DeValue::Table(table)))]);
        if table.is_empty() {
            settings.push((name.get_ref().to_string(), within(DeTable::new())));
        }
        for (key, value) in table {
            settings.push((key.get_ref().to_string(), within(DeTable::from_iter([(key, value)]))));
        }
    }
    settings
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self {
            offset: error.span().map_or(0, |span| span.start),
            message: error.message().replace("a sequence", "a list in [ ]").replace("i64", "a whole number"),
        }
    }
}

impl<'a> Owner<'a> {
    /// The user's settings, if this file lies over them.
    fn over(self) -> Option<&'a Config> {
        match self {
            Self::User { .. } => None,
            Self::Project { user } => Some(user),
        }
    }
}

impl File {
    fn apply(self, owner: Owner, config: &mut Config) -> Result<(), Mistake> {
        let user = owner.over();
        for (rule, Choice(level)) in self.rules {
            // A project must neither refuse what the user wants to run, nor turn off the user's own prohibitions.
            let has_say = |user: &Config| user.rules.contains_key(&rule) || !user.prohibitions.is_empty();
            if rule == Rule::Forbidden && user.is_some_and(has_say) {
                continue;
            }
            config.rules.insert(rule, level.max(user.map_or(Level::Off, |user| lowest_level(user, rule))));
        }
        for (program, flags) in self.dir_flags {
            let flags = DirFlags { flags: each(flags, flag)?, is_from_project: user.is_some() };
            config.dir_flags.entry(program).or_insert(flags);
        }
        config.hooks.mode = config.hooks.mode.max(self.hooks.mode.map_or(Mode::Warn, |mode| mode.0));
        config.hooks.before_write |= self.hooks.before_write == Some(true);
        config.hooks.block_errors |= self.hooks.block_errors == Some(true);
        if let Some(block_damage) = self.hooks.block_damage.filter(|is_on| *is_on || user.is_none()) {
            config.hooks.block_damage = block_damage;
        }
        if let Some(quiet) = users_own("quiet", self.hooks.quiet, owner)? {
            config.hooks.quiet = quiet;
        }
        if let Some(names) = users_own("moves", self.shell.moves, owner)? {
            config.moving_commands = each(names, command_name)?;
        }
        if let Some(old_bash) = users_own("old-bash", self.shell.old_bash, owner)? {
            config.old_bash = Some(old_bash);
        }
        if let Some(version) = self.team.least_version {
            config.team.least_version = Some(checked(&version, team::least_version)?);
        }
        if let Some(source) = self.team.get_with {
            config.team.get_with = Some(checked(&source, team::source)?);
        }
        if let Some(bytes) = count("max-chain-bytes", self.team.max_chain_bytes, MAX_BUDGET)? {
            config.team.max_chain_bytes = Some(bytes);
        }
        self.instructions.apply(owner, &mut config.instructions)
    }
}

/// How far a project may turn a rule down. With its rules off, the user's `block` would refuse nothing.
fn lowest_level(user: &Config, rule: Rule) -> Level {
    let is_needed = user.hooks.mode == Mode::Block && !rule.is_style();
    let unset = if user.hooks.block_errors && rule.is_failure() {
        Level::Error
    } else if is_needed {
        Level::Warn
    } else {
        Level::Off
    };
    user.rules.get(&rule).copied().unwrap_or(unset)
}

impl InstructionsTable {
    fn apply(self, owner: Owner, config: &mut Instructions) -> Result<(), Mistake> {
        if let Some(markers) = users_own("root-markers", self.root_markers, owner)? {
            config.root_markers = each(markers, inner_path)?;
        }
        if let Some(dirs) = users_own("allow-dirs", self.allow_dirs, owner)? {
            let home = if let Owner::User { home } = owner { home } else { None };
            config.allow_dirs = each(dirs, |dir| absolute_dir(dir, home))?;
        }
        if let Some(names) = users_own("allow-dependencies", self.allow_dependencies, owner)? {
            config.allow_dependencies = each(names, directory_name)?;
        }
        if let Some(names) = self.names {
            if names.get_ref().len() > MAX_NAMES {
                return Err(at(&names, format!("`names` takes at most {MAX_NAMES} names")));
            }
            config.names =
                each(names.into_inner(), if owner.over().is_some() { prose_path } else { inner_path })?;
            config
                .names
                .retain(|name| !owner.over().is_some_and(|user| has_withdrawn(&user.instructions, name)));
        }
        if let Some(formats) = self.rule_formats {
            // A project can only take some away.
            config.rule_formats.retain(|format| formats.iter().any(|Choice(chosen)| chosen == format));
        }
        config.searches = config.searches.max(self.searches.map_or(Searches::Send, |choice| choice.0));
        for (patterns, globs) in [(self.exclude, &mut config.exclude), (self.include, &mut config.include)] {
            if let Some(patterns) = patterns {
                globs.0.extend(each(patterns.into_inner(), pattern)?);
            }
        }
        if owner.over().is_none() {
            config.users_includes = config.include.0.len();
        }
        if let Some(given) = count("budget", self.budget, MAX_BUDGET)? {
            config.budget = within(&mut config.ceilings.budget, given, owner);
        }
        if let Some(given) = count("max-files", self.max_files, 1000)? {
            config.max_files = Some(within(&mut config.ceilings.max_files, given, owner));
        }
        Ok(())
    }
}

/// A count that the user gives is the ceiling for the project's.
fn within(ceiling: &mut Option<usize>, given: usize, owner: Owner) -> usize {
    if owner.over().is_none() {
        *ceiling = Some(given);
    }
    ceiling.map_or(given, |ceiling| given.min(ceiling))
}

fn users_own<T>(key: &str, value: Option<Spanned<T>>, owner: Owner) -> Result<Option<T>, Mistake> {
    match value {
        Some(value) if owner.over().is_some() => Err(at(
            &value,
            format!("a project cannot set `{key}`; move it to your own ~/.config/whither/whither.toml"),
        )),
        value => Ok(value.map(Spanned::into_inner)),
    }
}

/// Whether the user's own `names` leave out a usual name on purpose, or leave out all.
fn has_withdrawn(user: &Instructions, name: &String) -> bool {
    user.names.is_empty() || (Instructions::default().names.contains(name) && !user.names.contains(name))
}

pub(super) fn at<T>(value: &Spanned<T>, message: String) -> Mistake {
    Mistake { offset: value.span().start, message }
}

fn each<T>(
    values: Vec<Spanned<String>>,
    check: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Vec<T>, Mistake> {
    values.iter().map(|value| checked(value, &check)).collect()
}

fn checked<T>(
    value: &Spanned<String>,
    check: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<T, Mistake> {
    check(value.get_ref().trim()).map_err(|why| at(value, format!("{:?} {why}", value.get_ref())))
}

fn count(key: &str, value: Option<Spanned<i64>>, max: usize) -> Result<Option<usize>, Mistake> {
    let Some(value) = value else { return Ok(None) };
    match usize::try_from(*value.get_ref()) {
        Ok(count) if count <= max => Ok(Some(count)),
        _ => Err(at(&value, format!("`{key}` must be from 0 to {max}"))),
    }
}
