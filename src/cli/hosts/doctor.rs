//! `whither doctor`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde_json::json;

use super::hook::{error_file, is_disabled};
use crate::cli::options::current_dir;
use crate::context::{Project, state_dir};
use crate::hosts::Host;
use crate::hosts::install::{PORTABLE, Scope, Site, is_own};

const PATIENCE: Duration = Duration::from_secs(10);
const RULE: &str = "The rule of the trial package.";

/// Returns 1 if anything is found that keeps a hook from working.
pub(super) fn run() -> Result<u8> {
    let root = super::project_root()?;
    let mut out = io::stdout().lock();
    let mut healthy = true;
    for &host in Host::value_variants() {
        let mut files = Vec::new();
        for &scope in Scope::value_variants() {
            let Some(site) = Site::new(host, scope, &root).ok().filter(|site| !files.contains(&site.file()))
            else {
                continue;
            };
            let Some(outcome) = site.registered().transpose() else { continue };
            let (title, file) = (host.title(), site.file());
            match outcome.and_then(|argv| check(&site, scope, &argv)) {
                Ok(()) => writeln!(out, "{title}: ok, in {}", file.display())?,
                Err(error) => {
                    healthy = false;
                    writeln!(out, "{title}: BROKEN, in {}\n  {error:#}", file.display())?;
                }
            }
            if host == Host::Codex && !codex_trusts(&file, &root) {
                writeln!(out, "  Codex skips it until you trust it: start Codex and type /hooks.")?;
            }
            files.push(file);
        }
        match files.len() {
            0 => writeln!(out, "{}: not installed", host.title())?,
            1 => {}
            _ => writeln!(out, "  Installed more than once: files still come once, but a warning may not.")?,
        }
    }
    if is_disabled() {
        writeln!(out, "WHITHER_DISABLE is set, so hooks started from here do nothing.")?;
    }
    let checks = [
        ("Configuration", Project::open(&current_dir()?, None).map(drop).map_err(Into::into)),
        ("State", check_state()),
    ];
    for (name, outcome) in checks {
        healthy &= outcome.is_ok();
        writeln!(
            out,
            "{name}: {}",
            outcome.map_or_else(|error| format!("BROKEN\n  {error:#}"), |()| "ok".into())
        )?;
    }
    writeln!(out, "Last error: {}", last_error().unwrap_or_else(|| "none".into()))?;
    Ok(u8::from(!healthy))
}

fn check(site: &Site, scope: Scope, argv: &[String]) -> Result<()> {
    let name = scope.to_possible_value().context("a scope has a name")?;
    let again = format!("run `whither install {} --scope {}`", site.host.name(), name.get_name());
    let program = argv.first().with_context(|| format!("its command is empty; {again}"))?;
    // A repository can put any program in its own settings.
    let trusted = scope == Scope::User || program == PORTABLE || is_own(Path::new(program));
    ensure!(trusted, "it names {program:?}, which is not this program and was not run; {again}");
    call(site.host, argv).with_context(|| format!("a trial call of {program:?} failed"))?;
    ensure!(site.is_complete(argv)?, "it is incomplete, or from another version; {again}");
    Ok(())
}

/// Runs the registered command on a cd into a package, in a scratch project with its own state.
fn call(host: Host, argv: &[String]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let dir = scratch.path().join("project");
    fs::create_dir_all(dir.join(".git"))?;
    fs::create_dir(dir.join("package"))?;
    fs::write(dir.join("package/AGENTS.md"), RULE)?;
    let input = json!({"command": "cd package && pwd"});
    let payload = match host {
        Host::Pi | Host::Openhands => {
            let tool = if host == Host::Pi { "bash" } else { "terminal" };
            json!({"event": "before", "conversation": "trial", "dir": dir, "tool": tool, "input": input})
        }
        Host::Codex | Host::Claude => {
            json!({"hook_event_name": "PreToolUse", "session_id": "trial", "cwd": dir, "tool_name": "Bash", "tool_input": input})
        }
    };
    let [payload_file, reply_file] = ["payload", "reply"].map(|name| scratch.path().join(name));
    fs::write(&payload_file, payload.to_string())?;
    let reply = fs::File::create(&reply_file)?;
    let started = Command::new(&argv[0])
        .args(&argv[1..])
        .current_dir(&dir)
        .envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, scratch.path())))
        .env("SHELL", "bash")
        .env_remove("WHITHER_DISABLE")
        .env_remove("CLAUDE_PROJECT_DIR")
        .stdin(Stdio::from(fs::File::open(&payload_file)?))
        .stderr(reply.try_clone()?)
        .stdout(reply)
        .spawn();
    let mut child = match started {
        Err(error) if error.kind() == io::ErrorKind::NotFound => bail!("the program is not found"),
        started => started?,
    };
    let start = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if start.elapsed() > PATIENCE => child.kill()?,
            None => thread::sleep(Duration::from_millis(2)),
        }
    };
    let reply = String::from_utf8_lossy(&fs::read(reply_file)?).into_owned();
    // Codex and OpenHands use PowerShell on Windows, so there the trial command is passed over.
    let passed_over = cfg!(windows) && matches!(host, Host::Codex | Host::Openhands);
    ensure!(status.success(), "it ended with {status}: {:?}", reply.trim());
    ensure!(passed_over || reply.contains(RULE), "it did not deliver the package's rule: {:?}", reply.trim());
    Ok(())
}

/// Whether the user has ever trusted a hook in this file. Only Codex can tell whether that still holds.
fn codex_trusts(file: &Path, root: &Path) -> bool {
    let config = Site::new(Host::Codex, Scope::User, root).map(|user| user.dir.join("config.toml"));
    let config = config.ok().and_then(|config| fs::read_to_string(config).ok());
    config.is_some_and(|config| config.contains(&format!("{}:pre_tool_use:", file.display())))
}

fn check_state() -> Result<()> {
    let dir = state_dir().context("the home directory is unknown")?;
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    let trial = tempfile::tempfile_in(nearest).map(drop);
    trial.with_context(|| format!("{} cannot be written, so files are sent again and again", dir.display()))
}

fn last_error() -> Option<String> {
    let file = error_file(&state_dir()?);
    let minutes = fs::metadata(&file).ok()?.modified().ok()?.elapsed().unwrap_or_default().as_secs() / 60;
    let age = match minutes {
        0..120 => format!("{minutes} min"),
        120..2880 => format!("{} hours", minutes / 60),
        _ => format!("{} days", minutes / 1440),
    };
    let text = fs::read_to_string(&file)
        .ok()?
        .trim()
        .replace(|letter: char| letter.is_control() && letter != '\n', " ");
    Some(format!("{age} ago\n  {}", text.replace('\n', "\n  ")))
}
