//! `hooks.block-damage`: a call is refused once if a destructive command in it is certain to run in another
//! directory than its cd asked for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::EventMark;
use super::place::Place;
use super::state::is_default;
use crate::analysis::{Outcome, Trace};
use crate::analyzer::Analysis;
use crate::api::{Rule, ShellState};
use crate::base::escape::for_model;
use crate::base::text::digest;
use crate::rules::damage::{Damage, Detour};

/// Of the refused calls, and of the variables. The oldest are dropped first.
const MAX_KEPT: usize = 64;

/// What a conversation remembers for this. It is all digests, so it holds no text of a command.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DamageGuard {
    #[serde(skip_serializing_if = "is_default")]
    refusals: Vec<Refusal>,
    /// The names of the variables that earlier calls set, and that ended with their shells.
    #[serde(skip_serializing_if = "is_default")]
    variables: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Refusal {
    /// The command, with the directory that it starts in.
    call: String,
    /// The refused event, until the call is made again. A hook of another installation refuses that event too.
    event: Option<EventMark>,
}

impl DamageGuard {
    /// The reason to refuse a command, unless it has been refused before. `can_remember` is asked last.
    pub fn refusal(
        &mut self,
        analysis: &Analysis,
        place: &Place,
        can_remember: impl FnOnce() -> bool,
    ) -> Option<String> {
        let damage = self.damage_of(analysis, place)?;
        let call = digest(format!("{}\0{}", analysis.cwd.as_str(), analysis.command).as_bytes());
        let event = place.host.event_mark();
        match self.refusals.iter_mut().find(|refusal| refusal.call == call) {
            Some(earlier)
                if earlier.event.as_ref().zip(event.as_ref()).is_some_and(|(a, b)| a.is_twin(b)) => {}
            Some(earlier) => {
                earlier.event = None;
                return None;
            }
            // If a refusal is not remembered, as on a full disk, every attempt would be refused.
            None if !can_remember() => return None,
            None => push(&mut self.refusals, Refusal { call, event }),
        }
        Some(reason(&damage, place))
    }

    /// Remembers the variables of a command that goes ahead, on a host that gives each command a new shell.
    pub fn note_variables(&mut self, trace: &Trace, place: &Place) {
        if !place.config().hooks.block_damage || place.profile.keeps_shell {
            return;
        }
        for name in trace.assigned.iter().take(MAX_KEPT).map(|name| digest(name.as_bytes())) {
            if !self.variables.contains(&name) {
                push(&mut self.variables, name);
            }
        }
    }

    fn damage_of(&self, analysis: &Analysis, place: &Place) -> Option<Damage> {
        let trace = &analysis.trace;
        let is_possible = !trace.hazards.is_empty() && !trace.cds.is_empty();
        if !is_possible || !place.config().hooks.block_damage || !place.event.shell.is_followed() {
            return None;
        }
        let unset = self.lost_variables(analysis.command, place);
        let mut attempts = trace.cds.iter().flat_map(|cd| &cd.attempts);
        if unset.is_empty() && !attempts.any(|attempt| matches!(attempt.outcome, Outcome::Fails(_))) {
            return None;
        }
        let mut analyzer = analysis.analyzer.clone();
        let setup = place.host.shell_setup(place.view()?, place.event.shell);
        let known = setup.or_else(|| analyzer.machine.shell_state.cloned()).unwrap_or_default();
        let state =
            ShellState { unset, is_dir_removed: known.is_dir_removed || place.is_cwd_removed, ..known };
        analyzer.machine.shell_state = Some(&state);
        let damage = analyzer.analyze(analysis.command, analysis.cwd.clone()).ok()?.damage()?;
        if damage.is_anywhere || knows_start(place) { Some(damage) } else { None }
    }

    /// The variables that `command` may read, that an earlier call set, and that its own shell lacks.
    fn lost_variables(&self, command: &str, place: &Place) -> BTreeSet<String> {
        // A prefix may set any variable, and a shell of an unknown kind may keep them all.
        let has_prefix = place.event.prefix.as_ref().is_some_and(|prefix| !prefix.trim().is_empty());
        if has_prefix || place.event.shell_model.is_none() || place.profile.keeps_shell {
            return BTreeSet::new();
        }
        let ends_name = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
        let names =
            command.split('$').skip(1).filter_map(|it| it.trim_start_matches('{').split(ends_name).next());
        let is_lost =
            |name: &&str| self.variables.contains(&digest(name.as_bytes())) && !place.environment.has(name);
        names.filter(is_lost).map(String::from).collect()
    }
}

fn push<T>(list: &mut Vec<T>, item: T) {
    list.push(item);
    list.drain(..list.len().saturating_sub(MAX_KEPT));
}

fn knows_start(place: &Place) -> bool {
    place.start().is_certain && !place.host.hides_cwd()
}

fn reason(damage: &Damage, place: &Place) -> String {
    let cause = match &damage.detour {
        Detour::Fails(target) => format!("The cd to {target} will fail"),
        Detour::LostVariable(name) => {
            format!("${name} is empty, because a variable lasts only for the call that sets it")
        }
    };
    let command = damage.command.as_ref().map_or("a destructive command".into(), |text| format!("`{text}`"));
    let dir = if knows_start(place) { &damage.dir } else { "the wrong directory" };
    let facts = for_model::line(&format!("{cause}, so {command} would run in {dir}."));
    format!(
        "{}{}]: {facts}\nThe command was not run. Correct its cd. If you do mean it as it is, make the same call again.\n",
        super::wording::OPENING,
        Rule::UncheckedCd.name()
    )
}
