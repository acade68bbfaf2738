//! Which files make a host call whither, and what they hold.

mod hooks;
mod settings;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Host;
use settings::Settings;

/// The program in a file that a team shares, where no one path is right.
pub(crate) const PORTABLE: &str = "whither";
/// The Pi package's directory, beside the settings that name it.
const PI_PACKAGE: &str = "whither";

/// Whose settings are changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Scope {
    /// Yours, for every project
    #[default]
    User,
    /// This project's, to commit and share
    Project,
    /// Yours, for this project (Claude Code only)
    Local,
}

/// A file's content before and after. `None` is no file.
pub(crate) struct Change {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// One place where whither can be installed.
pub(crate) struct Site {
    pub host: Host,
    /// The host's configuration directory.
    pub dir: PathBuf,
    scope: Scope,
}

impl Site {
    pub fn new(host: Host, scope: Scope, project: &Path) -> Result<Self> {
        let (variable, user, shared) = match host {
            Host::Pi => (Some("PI_CODING_AGENT_DIR"), ".pi/agent", ".pi"),
            Host::Codex => (Some("CODEX_HOME"), ".codex", ".codex"),
            Host::Openhands => (None, ".openhands", ".openhands"),
            Host::Claude => (Some("CLAUDE_CONFIG_DIR"), ".claude", ".claude"),
        };
        let dir = match (scope, variable.and_then(env::var_os).filter(|dir| !dir.is_empty())) {
            (Scope::User, Some(dir)) => std::path::absolute(dir)?,
            (Scope::User, None) => env::home_dir().context("the home directory is unknown")?.join(user),
            (Scope::Local, _) if host != Host::Claude => {
                bail!("{} has no local settings; use --scope user or --scope project", host.title())
            }
            (Scope::Project | Scope::Local, _) => project.join(shared),
        };
        Ok(Self { host, dir, scope })
    }

    /// The file that holds our command line.
    pub fn file(&self) -> PathBuf {
        match (self.host, self.scope) {
            (Host::Pi, _) => self.dir.join(PI_PACKAGE).join("index.ts"),
            (Host::Codex, _) => self.dir.join("hooks.json"),
            (Host::Openhands, _) => self.dir.join("whither_openhands.py"),
            (Host::Claude, Scope::Local) => self.dir.join("settings.local.json"),
            (Host::Claude, _) => self.dir.join("settings.json"),
        }
    }

    /// The changes that register the command line `argv`, or with none that take whither out.
    pub fn plan(&self, argv: Option<&[String]>) -> Result<Vec<Change>> {
        let adapter = |source| Change::to(self.file(), argv.map(|argv| with_command(source, argv)));
        let mut changes = match self.host {
            Host::Claude | Host::Codex => {
                let ours = argv.map(|argv| hooks::groups(self.host, argv)).transpose()?.unwrap_or_default();
                let mut change =
                    Change::of_key(self.file(), "hooks", |old| hooks::replace(self.host, old, ours))?;
                if let Some(text) = change.new.as_mut().filter(|text| argv.is_some() && self.is_ignored(text))
                {
                    text.remove(0);
                }
                vec![change]
            }
            Host::Openhands => vec![adapter(include_str!("../openhands/whither_openhands.py"))?],
            Host::Pi => {
                let manifest = argv.map(|_| include_str!("../pi/package.json").to_owned());
                vec![
                    adapter(include_str!("../pi/index.ts"))?,
                    Change::to(self.file().with_file_name("package.json"), manifest)?,
                    Change::of_key(self.dir.join("settings.json"), "packages", |old| {
                        self.pi_packages(old, argv.is_some())
                    })?,
                ]
            }
        };
        changes.retain(|change| change.old != change.new);
        if argv.is_none() {
            // Settings must never name a file that is not there.
            changes.reverse();
        }
        Ok(changes)
    }

    /// The command line that is registered here.
    pub fn registered(&self) -> Result<Option<Vec<String>>> {
        let file = self.file();
        let Some(text) = read(&file)? else {
            return Ok(None);
        };
        if self.host.has_adapter() {
            let argv = command_in(&text).and_then(|list| serde_json::from_str(&text[list]).ok());
            return argv.map(Some).with_context(|| format!("{} has no COMMAND line", file.display()));
        }
        let hooks = Settings::parse(&text).and_then(|settings| settings.get("hooks"));
        Ok(hooks::registered(self.host, &hooks.with_context(|| format!("cannot use {}", file.display()))?))
    }

    /// Whether all that this version registers is here. A user may have changed a timeout or the like.
    pub fn is_complete(&self, argv: &[String]) -> Result<bool> {
        if self.host.has_adapter() {
            let lines = |text: &Option<String>| text.as_ref().map(|text| text.replace("\r\n", "\n"));
            return Ok(self.plan(Some(argv))?.iter().all(|change| lines(&change.old) == lines(&change.new)));
        }
        let text = read(&self.file())?.unwrap_or_default();
        let hooks = Settings::parse(&text)?.get("hooks")?;
        let has = |event: &str| hooks::registered(self.host, &json!({event: hooks[event]})).is_some();
        Ok(!self.is_ignored(&text) && hooks::groups(self.host, argv)?.iter().all(|(event, _)| has(event)))
    }

    /// Codex silently skips a file that starts with a byte order mark.
    fn is_ignored(&self, text: &str) -> bool {
        self.host == Host::Codex && text.starts_with('\u{feff}')
    }

    /// Makes the changes, in order.
    pub fn apply(&self, changes: &[Change]) -> Result<()> {
        for change in changes {
            change.apply().with_context(|| format!("cannot write {}", change.path.display()))?;
        }
        if self.host == Host::Pi {
            // This fails, as it should, unless the package is gone.
            let _ = fs::remove_dir(self.dir.join(PI_PACKAGE));
        }
        Ok(())
    }

    fn pi_packages(&self, packages: Value, wanted: bool) -> Result<Value> {
        let mut packages = match packages {
            Value::Null => Vec::new(),
            Value::Array(packages) => packages,
            _ => bail!("its \"packages\" is not a list"),
        };
        let ours = |package: &Value| {
            let source = package.get("source").unwrap_or(package).as_str();
            source.is_some_and(|source| self.dir.join(source) == self.dir.join(PI_PACKAGE))
        };
        if !wanted {
            packages.retain(|package| !ours(package));
        } else if !packages.iter().any(ours) {
            packages.push(PI_PACKAGE.into());
        }
        Ok(packages.into())
    }
}

impl Change {
    fn to(path: PathBuf, new: Option<String>) -> Result<Self> {
        Ok(Self { old: read(&path)?, path, new })
    }

    /// A change to one key of a settings file. A key or a file that it leaves empty goes.
    fn of_key(path: PathBuf, key: &str, edit: impl FnOnce(Value) -> Result<Value>) -> Result<Self> {
        let old = read(&path)?;
        let rewrite = || {
            let settings = Settings::parse(old.as_deref().unwrap_or_default())?;
            let before = settings.get(key)?;
            let after = edit(before.clone())?;
            let empty = after == json!({}) || after == json!([]);
            anyhow::Ok(if after == before || (empty && before.is_null()) {
                old.clone()
            } else if empty {
                Some(settings.without(key)).filter(|rest| rest.trim() != "{}" || path.is_symlink())
            } else {
                Some(settings.with(key, &after)?)
            })
        };
        let new = rewrite().with_context(|| format!("left {} as it is", path.display()))?;
        Ok(Self { path, old, new })
    }

    fn apply(&self) -> Result<()> {
        let Some(text) = &self.new else {
            return Ok(fs::remove_file(&self.path)?);
        };
        // Settings are often a link into a repository of dotfiles, and the link must stay.
        let path = match fs::canonicalize(&self.path) {
            Ok(real) => real,
            Err(_) if self.path.is_symlink() => bail!("it is a link to a file that does not exist"),
            Err(_) => self.path.clone(),
        };
        let dir = path.parent().context("it has no directory")?;
        fs::create_dir_all(dir)?;
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(dir)?;
        if let Ok(metadata) = fs::metadata(&path) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) if !text.contains('\0') => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() != ErrorKind::InvalidData => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => bail!("{} is not UTF-8 text; save it as UTF-8 first", path.display()),
    }
}

/// Where an adapter's source has the list that it assigns to `COMMAND`.
fn command_in(source: &str) -> Option<std::ops::Range<usize>> {
    let line = source.find("COMMAND: ")?;
    let start = line + source[line..].find("= [")? + 2;
    Some(start..start + source[start..].lines().next()?.rfind(']')? + 1)
}

fn with_command(source: &str, argv: &[String]) -> String {
    let list = command_in(source).expect("each adapter assigns to COMMAND");
    let words: Vec<_> = argv.iter().map(|word| json!(word).to_string()).collect();
    format!("{}[{}]{}", &source[..list.start], words.join(", "), &source[list.end..])
}

/// This binary's absolute path. Its entry in PATH is preferred, since such a link outlives an upgrade.
pub(crate) fn own_path() -> Result<String> {
    let own = env::current_exe().context("cannot find this program's own path")?;
    let name = format!("{PORTABLE}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let listed =
        env::split_paths(&path).map(|dir| dir.join(&name)).find(|file| file.is_absolute() && is_own(file));
    let own = listed.unwrap_or(own);
    let text = own.to_str().with_context(|| format!("this program's path, {own:?}, is not UTF-8"))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// Whether a path leads to the binary that is running.
pub(crate) fn is_own(path: &Path) -> bool {
    let own = env::current_exe().and_then(fs::canonicalize);
    matches!((fs::canonicalize(path), own), (Ok(path), Ok(own)) if path == own)
}

fn is_whither(program: &str) -> bool {
    crate::path::file_name(program).starts_with(PORTABLE) || is_own(Path::new(program))
}
