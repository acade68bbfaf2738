//! Where conversations are remembered. Both kinds hold the same ledgers, and so behave alike.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tempfile::TempDir;

use super::tally::Pending;
use crate::base::Environment;
use crate::context::Ledger;

/// Where a [`Session`](super::Session) remembers its conversations. Clones share one store.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Store(Backing);

#[derive(Debug, Clone)]
enum Backing {
    Disk(PathBuf),
    Memory(Arc<Memory>),
    /// There is nowhere to write, and the process ends with the event.
    Nowhere,
}

#[derive(Debug, Default)]
struct Memory {
    /// The lines of each ledger, by conversation and subagent.
    ledgers: Mutex<HashMap<(String, Option<String>), SharedLines>>,
    /// A probed command runs in another process, so its records need a file even here.
    probes: OnceLock<Option<TempDir>>,
}

type SharedLines = Arc<Mutex<Vec<u8>>>;

/// Whether what is committed to a ledger will be there at the next event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retention {
    Kept,
    Forgotten,
}

impl Store {
    /// A store that lasts until its last clone is dropped.
    pub fn in_memory() -> Self {
        Self(Backing::Memory(Arc::default()))
    }

    /// A store under `dir`, which is made when it is first needed. Several processes can share it.
    /// What cannot be written there is sent again, and is no error.
    pub fn on_disk(dir: impl Into<PathBuf>) -> Self {
        Self(Backing::Disk(dir.into()))
    }

    /// The store under `$XDG_STATE_HOME/whither`, which `whither loaded` and `whither stats` read.
    /// `None` without a home directory.
    pub fn of_user(environment: &Environment) -> Option<Self> {
        environment.state_dir().map(Self::on_disk)
    }

    pub(crate) fn nowhere() -> Self {
        Self(Backing::Nowhere)
    }

    /// Runs `work` on a ledger, which is locked until that returns.
    pub(super) fn with_ledger<T>(
        &self,
        conversation: &str,
        agent: Option<&str>,
        work: impl FnOnce(&mut Ledger, Retention) -> T,
    ) -> T {
        match &self.0 {
            Backing::Disk(dir) if !conversation.is_empty() => {
                let mut ledger = Ledger::open_in(dir, conversation, agent);
                let retention = if ledger.has_file() { Retention::Kept } else { Retention::Forgotten };
                work(&mut ledger, retention)
            }
            Backing::Memory(memory) if !conversation.is_empty() => {
                let shared = memory.lines_of(conversation, agent);
                let mut lines = lock(&shared);
                let mut ledger = Ledger::from_text(lines.clone(), conversation, agent);
                let result = work(&mut ledger, Retention::Kept);
                *lines = ledger.into_committed_text();
                result
            }
            _ => work(&mut Ledger::default(), Retention::Forgotten),
        }
    }

    /// A copy of a ledger as it was last committed. This never waits for another process.
    pub(super) fn copy(&self, conversation: &str, agent: Option<&str>) -> Ledger {
        match &self.0 {
            Backing::Disk(dir) => Ledger::copy_from(dir, conversation, agent),
            Backing::Memory(memory) => {
                let lines = lock(&memory.lines_of(conversation, agent)).clone();
                Ledger::from_text(lines, conversation, agent)
            }
            Backing::Nowhere => Ledger::default(),
        }
    }

    /// Whether another process, which may be stuck, holds a ledger.
    pub(super) fn is_locked(&self, conversation: &str, agent: Option<&str>) -> bool {
        matches!(&self.0, Backing::Disk(dir) if Ledger::is_locked_in(dir, conversation, agent))
    }

    /// Adds to a project's tally, which only a store on disk keeps. A count that cannot be written is lost.
    pub(super) fn count(&self, entry: Option<Pending>) {
        if let (Backing::Disk(dir), Some(entry)) = (&self.0, entry) {
            let _ = entry.record(dir);
        }
    }

    /// A private name for a probe to write to. No file is left there, in case the command never runs.
    pub(super) fn new_probe_file(&self) -> Option<PathBuf> {
        let file = tempfile::Builder::new().prefix("probe-").tempfile_in(self.probe_dir()?).ok()?;
        Some(file.path().to_owned())
    }

    fn probe_dir(&self) -> Option<&Path> {
        match &self.0 {
            Backing::Disk(dir) => Some(dir),
            Backing::Memory(memory) => {
                memory.probes.get_or_init(private_temp_dir).as_ref().map(TempDir::path)
            }
            Backing::Nowhere => None,
        }
    }
}

impl Memory {
    fn lines_of(&self, conversation: &str, agent: Option<&str>) -> SharedLines {
        let key = (conversation.to_owned(), agent.map(str::to_owned));
        Arc::clone(lock(&self.ledgers).entry(key).or_default())
    }
}

fn private_temp_dir() -> Option<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("whither-").tempdir().ok()
}

/// The lines are replaced whole, so a panic leaves them as they were.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
