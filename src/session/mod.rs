//! All that an agent's host needs from whither: a conversation's events in, and replies out.
//!
//! The hooks and `whither serve` are clients of this module, and do nothing that it cannot.
//!
//! ```
//! use whither::session::{Action, Event, EventKind, Session, Store};
//! use whither::{Config, Environment};
//!
//! # let scratch = tempfile::tempdir()?;
//! # std::fs::create_dir(scratch.path().join("web"))?;
//! # std::fs::write(scratch.path().join("web/AGENTS.md"), "Use pnpm.")?;
//! # let dir = scratch.path().to_str().unwrap();
//! let session = Session::new(Config::default(), Environment::current(), Store::in_memory());
//! let action = Action::Command("cd web && npm test".into());
//! let event = Event::new("conversation-1", dir, EventKind::Before { call: "call-1".into(), action });
//!
//! assert!(session.handle(&event)?.context.contains("Use pnpm."));
//! assert_eq!(session.handle(&event)?.context, ""); // each file comes once
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod before;
mod carry;
mod conversation;
mod event;
mod findings;
mod follow_up;
mod history;
mod host_facts;
mod late;
pub(crate) mod listing;
mod notes;
mod place;
mod profile;
mod recall;
mod reply;
mod state;
mod store;
mod summary;
mod whereabouts;

use crate::api::{Error, ShellState};
use crate::base::{Checkout, Dialect, Disk, Environment, HostPath};
use crate::config::{Config, Mode};
use crate::context::Ledger;
use conversation::Conversation;
pub use event::{Action, Event, EventKind, FileUse};
pub(crate) use history::{History, MAX_FILES};
pub(crate) use host_facts::{
    EventMark, Fallback, HostFacts, LogNews, Manner, OwnLoads, Startup, UnknownHost, Wait,
};
use place::Place;
pub use profile::{Profile, UnknownDir};
pub use reply::Reply;
pub(crate) use state::State;
use store::Retention;
pub use store::Store;

pub use crate::context::room::Room;

/// Answers the events of any number of conversations.
///
/// It holds no lock between events, so threads and processes can share its [`Store`]. The project's
/// `whither.toml` and its instruction files are read as they are at each event.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Session {
    /// What the host can carry and report.
    pub profile: Profile,
    /// What to do about a finding, whatever the configuration says.
    pub mode: Option<Mode>,
    /// Refuse, once, the first write under instructions that the model has not seen, even if the
    /// configuration does not ask for that.
    pub before_write: bool,
    config: Config,
    environment: Environment,
    store: Store,
}

impl Session {
    /// A session under the user's `config`, for commands that run in `environment`.
    pub fn new(config: Config, environment: Environment, store: Store) -> Self {
        Self { profile: Profile::default(), mode: None, before_write: false, config, environment, store }
    }

    /// The reply to an event. What it holds counts as given to the model from now on.
    ///
    /// On an error, let the tool call go ahead. A mistake in the project's `whither.toml` is none: the rest
    /// of it applies, and a reply has a `notice`.
    pub fn handle(&self, event: &Event) -> Result<Reply, Error> {
        self.handle_and_send(event, Ok)
    }

    /// Like [`handle`](Self::handle), but the reply counts as given only if `send` succeeds.
    /// Other events of the conversation wait until it returns.
    pub fn handle_and_send<T, E: From<Error>>(
        &self,
        event: &Event,
        send: impl FnOnce(Reply) -> Result<T, E>,
    ) -> Result<T, E> {
        self.handle_from(&UnknownHost, event, send)
    }

    /// The same, for a host of which more is known than its event says.
    pub(crate) fn handle_from<T, E: From<Error>>(
        &self,
        host: &dyn HostFacts,
        event: &Event,
        send: impl FnOnce(Reply) -> Result<T, E>,
    ) -> Result<T, E> {
        event.check()?;
        let (conversation, agent) = (&event.conversation, event.subagent());
        // An event that changes nothing need not wait for the lock.
        if self.store.is_locked(conversation, agent) {
            let mut copy = self.store.copy(conversation, agent);
            if !ends_pending_call(event, &State::stored_in(&copy))
                && event.kind != EventKind::Lost
                && let Ok(reply) = self.decide(host, event, &mut copy, Retention::Kept)
                && !copy.has_changes()
            {
                return send(reply);
            }
        }
        self.store.with_ledger(conversation, agent, |ledger, retention| {
            let sent = send(self.decide(host, event, ledger, retention)?)?;
            ledger.commit();
            Ok(sent)
        })
    }

    /// The reply, with the ledger changed as if it had been sent.
    fn decide(
        &self,
        host: &dyn HostFacts,
        event: &Event,
        ledger: &mut Ledger,
        retention: Retention,
    ) -> Result<Reply, Error> {
        let mut state = State::stored_in(ledger);
        let Manner { event_mark, late_call, .. } = host.manner();
        // A hook with a mode of its own may be stricter than the one that has answered.
        let has_own_say = self.mode.is_some() && matches!(event.kind, EventKind::Before { .. });
        if event_mark.as_ref().is_some_and(|mark| state.has_answer_to(mark)) && !has_own_say {
            return Ok(Reply::default());
        }
        if event.kind == EventKind::Lost {
            state = State {
                dir: Some(self.start_dir(host, event, &state)?),
                told: state.told,
                shell: state.shell,
                worktree: state.worktree,
                ..State::default()
            };
            ledger.reset();
            ledger.set_session(&state);
            // What is lost stays lost, even if the rest of this event fails.
            ledger.commit();
        }
        if late_call.is_none() && has_nothing_to_do(event, &state, ledger) {
            return Ok(Reply::default());
        }
        let stored = state.clone();
        if event.new_shell && self.profile.keeps_shell {
            state.shell = Some(ShellState::new());
        }
        let place = Place::open(self, host, self.start_dir(host, event, &state)?, event, &state)?;
        let reply =
            Conversation { session: self, host, event, place: &place, state: &mut state, ledger, retention }
                .reply()?;
        if let Some(mark) = event_mark.as_ref().filter(|_| state != stored || reply != Reply::default()) {
            state.note_answer(mark);
        }
        if state != stored {
            ledger.set_session(&state);
        }
        Ok(reply)
    }

    /// Where the conversation began, or where its host has moved it. Its project is found from there,
    /// wherever the shell goes.
    fn start_dir(&self, host: &dyn HostFacts, event: &Event, state: &State) -> Result<HostPath, Error> {
        if let Some(dir) = &event.dir {
            return Ok(HostPath::new(dir));
        }
        if let Some(dir) = &state.dir {
            let moved = if event.subagent().is_none() { host.moved_from(dir, event) } else { None };
            return Ok(moved.unwrap_or_else(|| dir.clone()));
        }
        let cwd =
            HostPath::new(event.cwd.as_ref().ok_or_else(|| Error::Event("missing field `dir`".into()))?);
        let disk = Disk::new(Dialect::of(cwd.as_str()));
        let checkout = || Checkout::of(&disk, &disk.dialect.absolute(cwd.as_str())?);
        let inferred = match event.subagent() {
            None => host.start_dir(&disk, checkout()).map(|dir| host.moved_from(&dir, event).unwrap_or(dir)),
            // A subagent shares the conversation's project, unless it has a worktree.
            Some(_) if checkout().is_some_and(|checkout| checkout.linked) => None,
            Some(_) => State::stored_in(&self.store.copy(&event.conversation, None)).dir,
        };
        Ok(inferred.unwrap_or(cwd))
    }
}

/// Most events after a tool call end here, before the project is opened.
fn has_nothing_to_do(event: &Event, state: &State, ledger: &Ledger) -> bool {
    let EventKind::After { .. } = &event.kind else { return false };
    let is_away = event.cwd.is_some() && event.cwd.as_deref() != state.dir.as_ref().map(HostPath::as_str);
    let has_news = event.history.is_some() || !event.loaded.is_empty() || event.new_shell;
    let was_away = state.whereabouts.is_some();
    !is_away && !was_away && !has_news && !ends_pending_call(event, state) && ledger.unfinished().is_empty()
}

fn ends_pending_call(event: &Event, state: &State) -> bool {
    let EventKind::After { call, .. } = &event.kind else { return false };
    state.pending.iter().any(|pending| pending.call == *call)
}
