//! `whither doctor`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::child::{self, output_of};
use super::{Version, hook, is_disabled, last_error, version};
use crate::api::{Rule, Shell};
use crate::base::Environment;
use crate::cli::options::current_dir;
use crate::cli::say;
use crate::context::Project;
use crate::hosts::install::{
    Condition, Installation, PORTABLE, Registration, Scope, Setup, Skip, Start, is_own, kept_path,
};
use crate::hosts::{self, HOSTS, Integration};

const INSTRUCTIONS: &str = "The instructions of the trial package.";
/// About what a conversation's ledger takes.
const TRIAL_BYTES: usize = 32 << 10;

/// Returns 1 if anything is found that keeps a hook from working.
pub(super) fn run() -> Result<u8> {
    let (root, dir) = (super::project_root()?, std::env::current_dir()?);
    let environment = Environment::current();
    let mut healthy = true;
    for &host in HOSTS {
        healthy &= report_on(host, Start { dir: &dir, root: &root, environment: &environment })?;
    }
    if is_disabled(&environment) {
        say("WHITHER_DISABLE is set, so hooks started from here do nothing. Unset it to turn whither on.")?;
    }
    if let Some(line) = super::team(&root).if_too_old() {
        say(&line)?;
    }
    let checks = [
        ("Configuration", Project::open(&current_dir()?, None).map(drop).map_err(Into::into)),
        ("State", check_state(&environment)),
    ];
    for (name, outcome) in checks {
        healthy &= outcome.is_ok();
        say(&format!("{name}: {}", if outcome.is_ok() { "ok" } else { "BROKEN" }))?;
        if let Err(error) = outcome {
            say(&format!("  {error:#}"))?;
        }
    }
    match last_error::describe(&environment) {
        Some((age, error)) => say(&format!("Last error: {age} ago")).and(say(&format!("  {error}")))?,
        None => say("Last error: none")?,
    }
    Ok(u8::from(!healthy))
}

/// What is found out about one installation.
struct Checked {
    /// As in "in FILE".
    place: String,
    /// Its remarks for the user, or what is broken.
    outcome: Result<Vec<String>>,
    skip: Option<Skip>,
    /// A user's own installation serves every project, so it has not failed while the host has yet to ask.
    may_wait: bool,
}

/// Reports on each of a host's installations. False if one is broken, or if the host would run none from here.
fn report_on(host: &'static Integration, start: Start) -> Result<bool> {
    let all = check_each(host, start);
    if all.is_empty() {
        say(&format!("{}: not installed", host.title))?;
    }
    let one_runs = all.iter().any(|checked| checked.outcome.is_ok() && checked.skip.is_none());
    let mut healthy = true;
    for Checked { place, outcome, skip, may_wait } in all {
        let (verdict, is_healthy) = match &skip {
            _ if outcome.is_err() => ("BROKEN", false),
            None => ("ok", true),
            Some(skip) if skip.is_undecided && may_wait => ("ok", true),
            Some(_) if one_runs => ("another installation runs in its place", true),
            Some(_) => ("DOES NOT RUN HERE", false),
        };
        healthy &= is_healthy;
        say(&format!("{}: {verdict}, {place}", host.title))?;
        let remarks = outcome.unwrap_or_else(|error| vec![format!("{error:#}")]);
        let skip = skip.filter(|skip| !one_runs || (skip.is_undecided && may_wait));
        for remark in remarks.into_iter().chain(skip.map(|skip| skip.explanation)) {
            say(&format!("  {remark}"))?;
        }
    }
    Ok(healthy)
}

fn check_each(host: &'static Integration, start: Start) -> Vec<Checked> {
    let (Start { root, environment, .. }, settings_dir) = (start, host.settings_dir(start));
    let (mut all, mut files) = (Vec::new(), Vec::new());
    for &scope in Scope::value_variants() {
        let dirs = host.looks_in(scope, start);
        let installed = |dir: &Path| {
            let setup = host.setup(scope, dir, environment).ok()?;
            Some((setup.registered().transpose()?, setup))
        };
        let found = dirs.iter().find_map(|dir| installed(dir));
        let is_overlooked = found.is_none();
        let Some((registered, setup)) = found.or_else(|| installed(root)) else { continue };
        // In a home directory, a project's settings may be the user's own.
        if files.contains(&setup.file().to_owned()) {
            continue;
        }
        files.push(setup.file().to_owned());
        let outcome = registered.and_then(|argv| {
            let registration = Registration { argv: &argv, team: &super::team(root) };
            let remarks = check_host(host, settings_dir, environment)?;
            Ok([remarks, check(host, &setup, scope, registration, environment)?].concat())
        });
        let skip = if is_overlooked {
            Some(host.overlooks_root(start))
        } else {
            (host.reach.skips)(start, Installation::Own(scope, &setup))
        };
        let place = format!("in {}", setup.file().display());
        all.push(Checked { place, outcome, skip, may_wait: scope == Scope::User });
    }
    let Some(plugin) = &host.plugin else { return all };
    let is_found = (plugin.is_installed)(settings_dir, environment);
    if is_found || (plugin.is_installed)(root, environment) {
        let argv = [PORTABLE, "hook", host.name].map(String::from);
        let outcome = check_host(host, settings_dir, environment).and_then(|remarks| {
            Ok([remarks, try_out(host, &argv, &reinstall(host, Scope::User), environment)?].concat())
        });
        let skip = if is_found {
            (host.reach.skips)(start, Installation::Plugin)
        } else {
            Some(host.overlooks_root(start))
        };
        all.push(Checked { place: "as a plugin".into(), outcome, skip, may_wait: true });
    }
    all
}

/// Fails if the host would not run an installation rightly. Otherwise returns remarks for the user.
fn check_host(host: &'static Integration, dir: &Path, environment: &Environment) -> Result<Vec<String>> {
    if let Some(obstacle) = (host.obstacle)(dir, environment) {
        bail!("{} will not run whither, because {obstacle}", host.title);
    }
    Ok(match version::check(host)? {
        Version::Supported => Vec::new(),
        Version::Unknown(remark) => vec![remark],
    })
}

fn reinstall(host: &'static Integration, scope: Scope) -> String {
    let scope = scope.to_possible_value().map(|scope| scope.get_name().to_owned()).unwrap_or_default();
    format!("run `whither install {} --scope {scope}`", host.name)
}

/// Fails if an installation does not work. Otherwise returns remarks for the user.
fn check(
    host: &'static Integration,
    setup: &Setup,
    scope: Scope,
    registration: Registration,
    environment: &Environment,
) -> Result<Vec<String>> {
    let (argv, again) = (registration.argv, reinstall(host, scope));
    let program = argv.first().with_context(|| format!("its command is empty; {again}"))?;
    // A repository can put any program in its own settings.
    let is_kept = kept_path(environment).is_some_and(|kept| kept == Path::new(program));
    let trusted = scope == Scope::User || program == PORTABLE || is_kept || is_own(Path::new(program));
    ensure!(trusted, "it names {program:?}, which is not this program and was not run; {again}");
    let runs_hook = argv.get(1).is_some_and(|subcommand| subcommand == "hook");
    ensure!(!(host.has_adapter() && runs_hook), "its adapter is outdated, and no longer works; {again}");
    ensure!(
        answers_events(host, &argv[1..]),
        "its arguments are not those of a hook, so it was not run; {again}"
    );
    let mut remarks = try_out(host, argv, &again, environment)?;
    let condition = setup.condition(registration, environment)?;
    ensure!(condition != Condition::Incomplete, "it is incomplete; {again}");
    if condition == Condition::Outdated {
        remarks.insert(0, format!("It is from another release; {again}."));
    }
    Ok(remarks)
}

/// Fails if a hook's command line does not work. Otherwise returns remarks for the user.
fn try_out(
    host: &'static Integration,
    argv: &[String],
    again: &str,
    environment: &Environment,
) -> Result<Vec<String>> {
    let mut argv = argv.to_vec();
    // A committed hook looks for the kept copy first.
    if let Some(kept) = kept_path(environment).filter(|kept| argv[0] == PORTABLE && kept.exists()) {
        argv[0] = kept.to_string_lossy().into();
    }
    let withheld = call(host, &argv).with_context(|| format!("a trial call of {:?} failed", argv[0]))?;
    let other_release = version::compare_with_own(&argv[0]).map(|remark| format!("{remark}; {again}."));
    Ok(other_release.into_iter().chain(withheld).collect())
}

/// Whether these arguments make whither answer the host's events, and do nothing else.
fn answers_events(host: &'static Integration, arguments: &[String]) -> bool {
    let rest = match arguments {
        [subcommand, rest @ ..] if subcommand == "hook" => rest,
        [subcommand, flag, rest @ ..] if subcommand == "serve" && flag == "--host" => rest,
        _ => return false,
    };
    hook::parse(rest).is_ok_and(|(named, _)| named.name == host.name)
}

/// Runs the registered command on a cd into a package, in a scratch project with its own state.
/// Returns remarks for the user.
fn call(host: &'static Integration, argv: &[String]) -> Result<Option<String>> {
    let scratch = tempfile::tempdir()?;
    let dir = scratch.path().join("project");
    for name in ["objects", "refs"] {
        fs::create_dir_all(dir.join(".git").join(name))?;
    }
    fs::write(dir.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    fs::create_dir(dir.join("package"))?;
    fs::write(dir.join("package/AGENTS.md"), INSTRUCTIONS)?;
    let payloads = (host.trial_payloads)(&dir, "cd package && cd nowhere");
    let mut command = child::command(&argv[0]);
    command
        .args(&argv[1..])
        .current_dir(&dir)
        // A host that this runs in would pass on its own project.
        .env_clear()
        .envs(["PATH", "HOME", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, scratch.path())))
        .env("SHELL", "bash");
    let (mut reply, mut passed_over) = (String::new(), false);
    for payload in payloads.iter().map(ToString::to_string) {
        let (status, printed) = match output_of(&mut command, &payload) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!("the program is not found; put it back, or run `whither install`")
            }
            output => output?,
        };
        ensure!(status.success(), "it ended with {status}: {:?}", printed.trim());
        reply += &printed;
        // On Windows a host may run cmd, whose commands are passed over.
        let unset = Environment::default();
        let message = hosts::read_payload(host, payload.as_bytes(), &unset)?;
        passed_over = message.is_some_and(|message| message.event.shell == Shell::Cmd);
    }
    let delivers = passed_over || reply.contains(INSTRUCTIONS);
    let is_working = delivers || reply.contains(Rule::MissingDir.name());
    ensure!(is_working, "it did not deliver the trial project's instruction file: {:?}", reply.trim());
    if delivers {
        return Ok(None);
    }
    Ok(Some(format!("The settings of {} withhold instruction files, so whither sends none.", host.title)))
}

fn check_state(environment: &Environment) -> Result<()> {
    let dir = environment.state_dir().context("the home directory is unknown; set HOME")?;
    let nearest = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    // On a full disk a file can still be made.
    let trial = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(&[0; TRIAL_BYTES]));
    trial.with_context(|| format!("{} cannot be written, so instruction files are sent with every call; free some space, or correct its permissions", dir.display()))
}
