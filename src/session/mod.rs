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

mod access_rules;
mod call;
mod conversation;
mod damage;
mod draft;
mod ending;
mod event;
mod history;
mod host;
pub(crate) mod listing;
mod open_call;
mod place;
mod profile;
mod recall;
mod reply;
mod state;
mod store;
pub(crate) mod tally;
mod trail;
mod verdict;
mod whereabouts;
mod wording;
mod worktrees;
mod zsh_setup;

use crate::api::{Error, ShellState};
use crate::base::{Checkout, Dialect, Disk, Environment, HostPath};
use crate::config::{Config, Mode};
use crate::context::Ledger;
use conversation::Conversation;
pub use event::{Action, Event, EventKind, FileUse};
pub use history::History;
pub(crate) use history::MAX_FILES;
pub use host::{EventMark, Fallback, Host, LogNews, OwnLoads, Startup, Wait};
use place::Place;
pub use profile::{Profile, SecondCopy, Timing, UnknownDir};
pub use reply::Reply;
pub(crate) use state::State;
use store::Retention;
pub use store::Store;
use tally::{Occasion, Pending};
use verdict::Strictness;

pub use crate::context::budget::Room;

/// Answers the events of any number of conversations.
///
/// It holds no lock between events, so threads and processes can share its [`Store`]. The project's
/// `whither.toml` and its instruction files are read as they are at each event.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Session {
    /// The host, unless an event comes with a description of its own.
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
        self.handle_for(&self.profile, event, send)
    }

    /// The same for a host of which more is known than its profile and its events say.
    pub fn handle_for<T, E: From<Error>>(
        &self,
        host: &dyn Host,
        event: &Event,
        send: impl FnOnce(Reply) -> Result<T, E>,
    ) -> Result<T, E> {
        event.check()?;
        let (conversation, agent) = (&event.conversation, event.subagent());
        // An event that changes nothing need not wait for the lock.
        if self.store.is_locked(conversation, agent) {
            let mut copy = self.store.copy(conversation, agent);
            if !ends_open_call(event, &State::stored_in(&copy))
                && event.kind != EventKind::Lost
                && let Ok((reply, entry)) = self.decide(host, event, &mut copy, Retention::Kept)
                && !copy.has_changes()
            {
                return send(reply).inspect(|_| self.store.count(entry));
            }
        }
        self.store.with_ledger(conversation, agent, |ledger, retention| {
            let (reply, entry) = self.decide(host, event, ledger, retention)?;
            let sent = send(reply)?;
            ledger.commit();
            self.store.count(entry);
            Ok(sent)
        })
    }

    /// The reply and its entry for the tally, with the ledger changed as if the reply had been sent.
    fn decide(
        &self,
        host: &dyn Host,
        event: &Event,
        ledger: &mut Ledger,
        retention: Retention,
    ) -> Result<(Reply, Option<Pending>), Error> {
        let (mut state, mark) = (State::stored_in(ledger), host.event_mark());
        // A hook with a mode of its own may be stricter than the one that has answered.
        let may_be_stricter = self.mode.is_some() && matches!(event.kind, EventKind::Before { .. });
        let is_answered = mark.as_ref().is_some_and(|mark| state.answers.covers(mark));
        if (is_answered && !may_be_stricter) || has_nothing_to_do(event, &state, ledger) {
            return Ok((Reply::default(), None));
        }
        let occasion = if is_answered {
            Occasion::Repeat
        } else if state.dir.is_none() && event.subagent().is_none() && retention == Retention::Kept {
            Occasion::First
        } else {
            Occasion::Later
        };
        let dir = self.conversation_dir(host, event, &state)?;
        if event.kind == EventKind::Lost {
            state = State { has_lost_history: !event.starts_afresh, ..state.after_loss(dir.clone()) };
            if event.starts_afresh {
                ledger.reset()
            } else {
                ledger.lose(|_| false)
            }
            ledger.set_session(&state);
            // What is lost stays lost, even if the rest of this event fails.
            ledger.commit();
        }
        let stored = state.clone();
        if event.dir.is_some() {
            state.starts_elsewhere = event.elsewhere && !event.is_about_call();
        }
        if event.new_shell && host.profile().keeps_shell {
            state.shell = Some(ShellState::new());
        }
        let place = &Place::open(self, host, dir, event, &state)?;
        let (strictness, store) = (self.strictness(place.config()), &self.store);
        let reply =
            Conversation { place, strictness, store, state: &mut state, ledger, retention }.reply()?;
        let entry = Pending::of(&reply, place, mark.as_ref(), occasion);
        if let Some(mark) = mark.filter(|_| state != stored || reply != Reply::default()) {
            state.answers.add(mark);
        }
        if state != stored {
            ledger.set_session(&state);
        }
        Ok((reply, entry))
    }

    fn strictness(&self, config: &Config) -> Strictness {
        Strictness {
            mode: self.mode.unwrap_or(config.hooks.mode),
            block_errors: config.hooks.block_errors,
            before_write: self.before_write || config.hooks.before_write,
        }
    }

    /// Where the conversation began, or where its host has moved it. Its project is found from there,
    /// wherever the shell goes.
    fn conversation_dir(&self, host: &dyn Host, event: &Event, state: &State) -> Result<HostPath, Error> {
        let known = state.dir.clone().map(String::from);
        let dir = match (&event.dir, event.subagent()) {
            (Some(dir), _) => Some(dir.clone()),
            (None, None) => {
                let dir = known.or_else(|| host.start_dir(event));
                dir.map(|dir| host.moved_from(&dir, event).unwrap_or(dir))
            }
            (None, Some(_)) if known.is_some() || event.cwd.as_deref().is_some_and(is_in_worktree) => known,
            // A subagent with no worktree shares the conversation's project.
            (None, Some(_)) => {
                let main = State::stored_in(&self.store.copy(&event.conversation, None));
                main.dir.map(String::from).or_else(|| host.start_dir(event))
            }
        };
        let dir = dir.or_else(|| event.cwd.clone());
        dir.map(HostPath::new).ok_or_else(|| Error::Event("missing field `dir`".into()))
    }
}

fn is_in_worktree(dir: &str) -> bool {
    let disk = Disk::new(Dialect::of(dir));
    disk.dialect
        .absolute(dir)
        .and_then(|dir| Checkout::of(&disk, &dir))
        .is_some_and(|checkout| checkout.linked)
}

/// Most events after a tool call end here, before the project is opened.
fn has_nothing_to_do(event: &Event, state: &State, ledger: &Ledger) -> bool {
    let EventKind::After { .. } = &event.kind else { return false };
    let is_away = event.cwd.is_some() && event.cwd.as_deref() != state.dir.as_ref().map(HostPath::as_str);
    let has_news =
        event.history.is_some() || !event.loaded.is_empty() || event.new_shell || event.ran.is_some();
    let was_away = state.whereabouts.is_some();
    !is_away && !was_away && !has_news && !ends_open_call(event, state) && ledger.unfinished().is_empty()
}

fn ends_open_call(event: &Event, state: &State) -> bool {
    matches!(&event.kind, EventKind::After { call, .. } if state.open_calls.has(call))
}
