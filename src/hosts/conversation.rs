//! The host-neutral core: what a conversation has, and how it gets more.

use std::path::Path;

use anyhow::Result;

use super::history::History;
use super::listing::{self, DIR, HOST};
use super::message::{Event, HostRead, Memory};
use super::profile::Truth;
use super::{Flags, Host, Payload, Reply, claude, codex, follow_up, notes};
use crate::answer::Touch;
use crate::config::Config;
use crate::context::{Checkout, Delivery, Ledger, Limit, Order, Project, State};
use crate::path::{Dialect, below, parent};
use crate::{Error, Shell};

// The ledger's other notes.
const INTRODUCED: &str = "introduced";
const SAID: &str = "said";
const UNREAD_TRANSCRIPT: &str = "unread-transcript";
const HOST_READS_AGENTS: &str = "host-reads-agents";

pub(super) struct Conversation<'a> {
    pub host: Host,
    pub payload: &'a Payload<'a>,
    pub flags: Flags,
    pub state_dir: Option<&'a Path>,
    pub ledger: &'a mut Ledger,
    /// Where the conversation started. Its project is found from here, wherever the shell goes.
    dir: String,
    /// `None` where that directory is on another machine.
    pub project: Option<&'a Project>,
    pub config: &'a Config,
}

/// The payload's ledger, and the directory that its conversation started in.
pub(super) fn open(host: Host, payload: &Payload, state_dir: Option<&Path>) -> (Ledger, String) {
    let ledger = super::ledger(state_dir, payload.conversation, payload.agent);
    let told = payload.dir.clone().or_else(|| ledger.note(DIR).map(Into::into));
    let cwd = || Dialect::of(&payload.cwd).native(&payload.cwd);
    let dir = told.or_else(|| match (host, payload.agent) {
        // A subagent shares the conversation's project, unless it has a worktree.
        (_, Some(_)) if Checkout::of(&cwd()).is_some_and(|checkout| checkout.linked) => None,
        (_, Some(_)) => super::ledger(state_dir, payload.conversation, None).note(DIR).map(Into::into),
        // The conversation's start was missed. Codex runs its hooks in the directory that it began in.
        (Host::Claude, None) => claude::project_dir(),
        (_, None) => {
            let own = std::env::current_dir().ok().filter(|own| Checkout::of(own).is_some())?;
            (Checkout::of(&own) == Checkout::of(&cwd())).then(|| own.to_str().map(Into::into))?
        }
    });
    (ledger, dir.unwrap_or_else(|| payload.cwd.clone()))
}

/// The project's root, and each directory from there to `path`.
pub(super) fn dirs_down_to(project: &Project, path: &str) -> Vec<String> {
    let root = project.root();
    let dialect = Dialect::of(&root);
    let (root, path) = (dialect.resolve("/", &root), dialect.resolve("/", path));
    let upwards = std::iter::successors(Some(path.as_str()), |dir| (*dir != "/").then(|| parent(dir)));
    let inside = upwards.take_while(|dir| below(dir, &root).is_some());
    let mut dirs: Vec<_> = inside.map(|dir| dialect.export(dir)).collect();
    dirs.reverse();
    dirs
}

/// Brings the ledger up to date with a payload, and decides the reply.
pub(super) fn answer(
    host: Host,
    payload: &Payload,
    flags: Flags,
    mut dir: String,
    state_dir: Option<&Path>,
    ledger: &mut Ledger,
) -> Result<Reply> {
    if let Memory::Lost = payload.memory {
        ledger.reset();
        ledger.set_note(DIR, Some(&dir));
        // What is lost stays lost, even if the rest of this call fails.
        ledger.commit();
    }
    if has_nothing_to_do(payload, ledger) {
        return Ok(Reply::default());
    }
    let mut opened = Project::open(&dir, None);
    if matches!(opened, Err(Error::MissingDir(_))) && dir != payload.cwd {
        dir.clone_from(&payload.cwd);
        opened = Project::open(&dir, None);
    }
    let user_config;
    let (project, config) = match &opened {
        Ok(project) => (Some(project), &project.config),
        Err(Error::MissingDir(_)) if Dialect::of(&dir).is_windows() => {
            user_config = Config::user()?;
            (None, &user_config)
        }
        Err(error) => anyhow::bail!("{error}"),
    };
    let mut conversation = Conversation { host, payload, flags, state_dir, ledger, dir, project, config };
    conversation.catch_up();
    conversation.reply()
}

/// Most calls after a tool end here, before the project is opened.
fn has_nothing_to_do(payload: &Payload, ledger: &Ledger) -> bool {
    let unfinished = || ledger.entries().iter().any(|entry| matches!(entry.state, State::Sending(_)));
    match payload.event {
        Event::More => !unfinished(),
        Event::After { call, .. } => {
            let moved = payload.profile.truth == Truth::Reported && ledger.note(DIR) != Some(&payload.cwd);
            !moved && !unfinished() && !follow_up::is_pending(ledger, call)
        }
        _ => false,
    }
}

impl Conversation<'_> {
    fn reply(&mut self) -> Result<Reply> {
        let mut reply = Reply::default();
        match &self.payload.event {
            Event::Start => {
                let new = self.nocd().filter(|text| self.ledger.set_note(INTRODUCED, Some(text)));
                reply.context = new.unwrap_or_default();
            }
            Event::Prompt => reply.instruction = self.nocd(),
            Event::Update => {}
            Event::Before { call, action, host_reads } => return self.before(call, action, host_reads),
            Event::After { call, output } => self.after(call, output, &mut reply),
            Event::More => drop(self.deliver(&[], None, &mut reply)),
            Event::List => reply.context = listing::text(self.ledger),
        }
        Ok(reply)
    }

    /// The nocd instruction, if it is certain where commands start.
    fn nocd(&self) -> Option<String> {
        let own = if self.payload.agent.is_some() { &self.payload.cwd } else { &self.dir };
        let (dir, certain) = self.start_from(own);
        let understood = matches!(self.payload.shell, Shell::Bash | Shell::Zsh);
        (certain && understood).then(|| notes::nocd(&dir, self.payload.profile.model))
    }

    /// Records what the model has lost, and what it has had from its host.
    fn catch_up(&mut self) {
        let payload = self.payload;
        let mut begins = self.ledger.set_note(HOST, Some(self.host.name()));
        begins |= self.ledger.set_note(DIR, Some(&self.dir));
        let restored = matches!(payload.memory, Memory::Restored);
        let overdue =
            matches!(payload.event, Event::Before { .. }) && self.ledger.note(UNREAD_TRANSCRIPT).is_some();
        if restored || overdue {
            let history = payload.transcript.as_deref().and_then(|transcript| match self.host {
                Host::Claude => claude::history(transcript, overdue),
                _ => codex::history(transcript),
            });
            // Only a conversation that is new to us has anything to gain by trying again.
            let retry = history.is_none() && restored && begins;
            self.ledger.set_note(UNREAD_TRANSCRIPT, retry.then_some(""));
            if let Some(history) = history {
                self.recall(&history);
                begins = true;
            }
        }
        match &payload.memory {
            Memory::Holds(history) => self.recall(history),
            _ => self.mark_seen(payload.loaded.clone(), "loaded by the host"),
        }
        if begins && let Some(project) = self.project {
            let files = match self.host {
                Host::Codex => codex::loaded_at_start(project, &self.dir),
                Host::Claude => {
                    let agents = claude::falls_back_to_agents(&self.dir);
                    self.ledger.set_note(HOST_READS_AGENTS, agents.then_some(""));
                    let own = claude::OwnFiles::new(project, Vec::new(), agents);
                    dirs_down_to(project, &self.dir).iter().flat_map(|dir| own.of(dir)).collect()
                }
                // Their adapters send the system prompt with the history.
                Host::Pi | Host::Openhands => Vec::new(),
            };
            self.mark_seen(files, "loaded by the host at the start");
        }
    }

    /// Makes the ledger hold just what the history does.
    fn recall(&mut self, history: &History) {
        let introduced = self.nocd().filter(|text| history.holds(text));
        let said = history.between(notes::OPENING, ']').join(" ");
        for (key, value) in [(INTRODUCED, introduced), (SAID, Some(said).filter(|said| !said.is_empty()))] {
            if value.is_some() || !history.partial {
                self.ledger.set_note(key, value.as_deref());
            }
        }
        let Some(project) = self.project else { return };
        let held = |path: &str| project.read(path).is_some_and(|text| history.holds(&text));
        if !history.partial {
            self.ledger.retain(|entry| matches!(entry.state, State::Sent | State::Seen) && held(&entry.path));
        }
        let at_start = project.discover([&self.dir]).files.into_iter().map(|file| file.path);
        let ours = history.between("<directory_instructions path=\"", '"').into_iter().map(Into::into);
        let files = at_start.chain(ours).chain(self.payload.loaded.iter().cloned());
        self.mark_seen(files.filter(|path| held(path)).collect(), "in the system prompt or the history");
    }

    /// Hosts do not load a file again when it changes, so one that the model has had keeps its entry.
    fn mark_seen(&mut self, mut files: Vec<String>, why: &str) {
        let entries = self.ledger.entries().iter().filter(|it| matches!(it.state, State::Sent | State::Seen));
        files.retain(|path| !entries.clone().any(|entry| entry.path == *path));
        if let Some(project) = self.project.filter(|_| !files.is_empty()) {
            project.mark_seen(files, why, self.ledger);
        }
    }

    /// Records the files that Claude Code is about to load for a call.
    pub fn leave_to_host(&mut self, reads: &[HostRead]) {
        let Some(project) = self.project else { return };
        let dialect = Dialect::of(&self.dir);
        let start = dialect.resolve("/", &self.dir);
        for read in reads.iter().filter(|read| below(&dialect.resolve("/", &read.path), &start).is_some()) {
            let agents = read.by_read_tool && self.ledger.note(HOST_READS_AGENTS).is_some();
            let own = claude::OwnFiles::new(project, vec![&read.path], agents);
            let dirs = dirs_down_to(project, &format!("{}/..", read.path));
            self.mark_seen(dirs.iter().flat_map(|dir| own.of(dir)).collect(), "loaded by the host");
        }
    }

    /// Whether the note of this name is yet to be given. From now on it counts as given.
    pub fn first_time(&mut self, name: &str) -> bool {
        let said = self.ledger.note(SAID).unwrap_or_default();
        let new = !said.split(' ').any(|said| said == name);
        new && self.ledger.set_note(SAID, Some(format!("{said} {name}").trim_start()))
    }

    /// Adds the instructions that `touches` need to the reply's context, as far as the host has room.
    pub fn deliver(&mut self, touches: &[Touch], why: Option<&str>, reply: &mut Reply) -> Delivery {
        let Some(project) = self.project else {
            return Delivery::default();
        };
        let limit = match self.payload.profile.limit {
            Limit::None => Limit::None,
            Limit::Bytes(room) => Limit::Bytes(room.saturating_sub(reply.context.len())),
            Limit::Parts(room) => Limit::Parts(room.saturating_sub(reply.context.encode_utf16().count())),
        };
        let paths = touches.iter().map(|touch| touch.path.as_str()).collect();
        let own = claude::OwnFiles::new(project, paths, self.ledger.note(HOST_READS_AGENTS).is_some());
        let extras: &dyn Fn(&str) -> Vec<String> = &|dir| own.of(dir);
        let order = Order { touches, why, limit, extras: (self.host == Host::Claude).then_some(extras) };
        let delivery = project.fulfil(&order, self.ledger);
        reply.context += &delivery.text;
        reply.delivered.extend(delivery.files.iter().map(|file| file.path.clone()));
        delivery
    }
}
