//! `whither doctor`.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::{is_disabled, last_error};
use crate::api::Shell;
use crate::base::Environment;
use crate::cli::options::current_dir;
use crate::context::Project;
use crate::hosts::install::{Condition, PORTABLE, Scope, Setup, is_own};
use crate::hosts::{self, HOSTS, Host};

const PATIENCE: Duration = Duration::from_secs(10);
const RULE: &str = "The rule of the trial package.";

/// Returns 1 if anything is found that keeps a hook from working.
pub(super) fn run() -> Result<u8> {
    let root = super::project_root()?;
    let environment = Environment::current();
    let mut out = io::stdout().lock();
    let mut healthy = true;
    for &host in HOSTS {
        let mut files = Vec::new();
        for &scope in Scope::value_variants() {
            let Ok(setup) = host.setup(scope, &root, &environment) else { continue };
            let (title, file) = (host.title(), setup.file().to_owned());
            let Some(registered) = setup.registered().transpose() else { continue };
            if files.contains(&file) {
                continue;
            }
            match registered.and_then(|argv| check(host, &setup, scope, &argv, &environment)) {
                Ok(condition) => {
                    writeln!(out, "{title}: ok, in {}", file.display())?;
                    if condition == Condition::Outdated {
                        writeln!(
                            out,
                            "  It is from an earlier version, and slower; {}.",
                            reinstall(host, scope)
                        )?;
                    }
                }
                Err(error) => {
                    healthy = false;
                    writeln!(out, "{title}: BROKEN, in {}\n  {error:#}", file.display())?;
                }
            }
            if let Some(caveat) = host.caveat(&setup, &environment) {
                writeln!(out, "  {caveat}")?;
            }
            files.push(file);
        }
        match files.len() {
            0 => writeln!(out, "{}: not installed", host.title())?,
            1 => {}
            _ => writeln!(out, "  Installed more than once: files still come once, but a warning may not.")?,
        }
    }
    if is_disabled(&environment) {
        writeln!(out, "WHITHER_DISABLE is set, so hooks started from here do nothing.")?;
    }
    let checks = [
        ("Configuration", Project::open(&current_dir()?, None).map(drop).map_err(Into::into)),
        ("State", check_state(&environment)),
    ];
    for (name, outcome) in checks {
        healthy &= outcome.is_ok();
        writeln!(
            out,
            "{name}: {}",
            outcome.map_or_else(|error| format!("BROKEN\n  {error:#}"), |()| "ok".into())
        )?;
    }
    writeln!(out, "Last error: {}", last_error::describe(&environment).unwrap_or_else(|| "none".into()))?;
    Ok(u8::from(!healthy))
}

fn reinstall(host: &dyn Host, scope: Scope) -> String {
    let scope = scope.to_possible_value().map(|scope| scope.get_name().to_owned()).unwrap_or_default();
    format!("run `whither install {} --scope {scope}`", host.name())
}

fn check(
    host: &dyn Host,
    setup: &Setup,
    scope: Scope,
    argv: &[String],
    environment: &Environment,
) -> Result<Condition> {
    let again = reinstall(host, scope);
    let program = argv.first().with_context(|| format!("its command is empty; {again}"))?;
    // A repository can put any program in its own settings.
    let trusted = scope == Scope::User || program == PORTABLE || is_own(Path::new(program));
    ensure!(trusted, "it names {program:?}, which is not this program and was not run; {again}");
    call(host, argv, environment).with_context(|| format!("a trial call of {program:?} failed"))?;
    let condition = setup.condition(argv, environment)?;
    ensure!(condition != Condition::Incomplete, "it is incomplete, or from another version; {again}");
    Ok(condition)
}

/// Runs the registered command on a cd into a package, in a scratch project with its own state.
fn call(host: &dyn Host, argv: &[String], environment: &Environment) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let dir = scratch.path().join("project");
    fs::create_dir_all(dir.join(".git"))?;
    fs::create_dir(dir.join("package"))?;
    fs::write(dir.join("package/AGENTS.md"), RULE)?;
    let payload = host.trial_payload(&dir, "cd package && pwd").to_string();
    let [payload_file, reply_file] = ["payload", "reply"].map(|name| scratch.path().join(name));
    fs::write(&payload_file, &payload)?;
    let reply = fs::File::create(&reply_file)?;
    let started = Command::new(&argv[0])
        .args(&argv[1..])
        .current_dir(&dir)
        // A host that this runs in would pass on its own project.
        .env_clear()
        .envs(["PATH", "HOME", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, scratch.path())))
        .env("SHELL", "bash")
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
    // On Windows a host may run PowerShell, whose commands are passed over.
    let message = hosts::read_payload(host, payload.as_bytes(), environment)?;
    let passed_over =
        cfg!(windows) && message.is_some_and(|message| message.event.shell == Shell::Powershell);
    ensure!(status.success(), "it ended with {status}: {:?}", reply.trim());
    ensure!(passed_over || reply.contains(RULE), "it did not deliver the package's rule: {:?}", reply.trim());
    Ok(())
}

fn check_state(environment: &Environment) -> Result<()> {
    let dir = environment.state_dir().context("the home directory is unknown")?;
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    let trial = tempfile::tempfile_in(nearest).map(drop);
    trial.with_context(|| format!("{} cannot be written, so files are sent again and again", dir.display()))
}
