//! The words for each finding, before its command has run and after.

use super::finding::{Advice, Cause, Counterpart, FailingCd, LostCd, OtherCheckout, Problem, Way, WrongDir};
use super::zsh_word::{Refused, ZshCause};
use crate::analysis::Sought;

/// A model is shown no more of a message than this.
pub(crate) const MAX_MESSAGE_CHARS: usize = 500;
const WITHHELD: &str = "No command is suggested, as it could remove or overwrite something at another path. Check which you meant.";

/// When the agent reads a message: before the run if the command is refused, else with its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    BeforeRun,
    AfterRun,
}

impl Moment {
    pub(super) fn choose<'t>(self, before: &'t str, after: &'t str) -> &'t str {
        match self {
            Self::BeforeRun => before,
            Self::AfterRun => after,
        }
    }

    fn cd_fails(self) -> &'static str {
        self.choose("this cd will fail", "that cd failed")
    }
}

pub(super) fn message(problem: &Problem, advice: &Advice, moment: Moment) -> String {
    let message = sentences(problem, advice, moment);
    // A suggested command that is cut short would do something else, so leave it out.
    if message.chars().count() > MAX_MESSAGE_CHARS && matches!(advice, Advice::Offered(_)) {
        sentences(problem, &Advice::Absent, moment)
    } else {
        message
    }
}

fn sentences(problem: &Problem, advice: &Advice, moment: Moment) -> String {
    let sentences = match problem {
        Problem::RedundantCd { dir, is_safe } => {
            let effect = moment.choose("this cd does nothing", "that cd did nothing");
            // Suggest the command without its cd only if it then does exactly the same.
            let advice = if *is_safe || *advice == Advice::Withheld { advice } else { &Advice::Absent };
            redundant(dir.as_deref().unwrap_or("that directory"), effect, "Leave the cd out.", advice, moment)
        }
        Problem::RedundantFlag { dir } => {
            let effect = moment.choose("this flag is not needed", "that flag was not needed");
            redundant(dir, effect, "Leave the flag out.", advice, moment)
        }
        Problem::RepeatedCd { dir, others, ran_alone } => {
            repeated_cd(dir, others, *ran_alone, advice, moment)
        }
        Problem::FailingCd(cd) => failing_cd(cd, advice, moment),
        // The shell runs nothing of a line that it cannot parse.
        Problem::UnquotedCd { word } => vec![
            format!("A name with parentheses needs quotes, so {}.", moment.cd_fails()),
            run_or(advice, &format!("Use: cd {word}")),
        ],
        Problem::UncheckedCd { command, dir, always_fails } => {
            unchecked_cd(command.as_deref(), dir.as_deref(), *always_fails, advice, moment)
        }
        Problem::OtherCheckout(change) => other_checkout(change, moment),
        Problem::Worktree(mishap) => mishap.sentences(moment),
        Problem::LostCd { start, cd } => lost_cd(start, cd),
        Problem::WrongDir(wrong) => wrong_dir(wrong, advice, moment),
        Problem::ZshWord(refused) => zsh_word(refused, moment),
        Problem::Forbidden(breach) => breach.sentences(moment),
    };
    let sentences: Vec<_> = sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect();
    sentences.join(" ")
}

/// The fixed command if there is one to show, else `otherwise`.
fn run_or(advice: &Advice, otherwise: &str) -> String {
    match advice {
        Advice::Offered(Some(command)) => format!("Run: {command}"),
        _ => otherwise.to_owned(),
    }
}

fn redundant(dir: &str, effect: &str, remedy: &str, advice: &Advice, moment: Moment) -> Vec<String> {
    let remedy = match (moment, advice) {
        (Moment::AfterRun, _) => "Leave it out of later commands.".to_owned(),
        (Moment::BeforeRun, Advice::Withheld) => String::new(),
        (Moment::BeforeRun, _) => run_or(advice, remedy),
    };
    vec![format!("Already in {dir}, so {effect}."), remedy]
}

/// What became of the rest of a command whose cd fails, and whether the whole command may be run again.
fn rest_of_command(ran_alone: bool, moment: Moment) -> (String, bool) {
    match moment {
        Moment::BeforeRun => (String::new(), true),
        Moment::AfterRun if ran_alone => ("Nothing else ran.".to_owned(), true),
        Moment::AfterRun => {
            ("Other parts of the command did run, so repeat only the rest.".to_owned(), false)
        }
    }
}

fn repeated_cd(
    dir: &str,
    others: &[String],
    ran_alone: bool,
    advice: &Advice,
    moment: Moment,
) -> Vec<String> {
    let (rest, may_repeat) = rest_of_command(ran_alone, moment);
    let remedy = match advice {
        _ if !others.is_empty() => format!("You may have meant this directory, or {}.", others.join(" or ")),
        Advice::Offered(_) if may_repeat => run_or(advice, "Leave the cd out."),
        Advice::Offered(_) => "Leave the cd out.".to_owned(),
        Advice::Absent => String::new(),
        Advice::Withheld => WITHHELD.to_owned(),
    };
    vec![format!("Already in {dir}, so {}.", moment.cd_fails()), rest, remedy]
}

fn failing_cd(cd: &FailingCd, advice: &Advice, moment: Moment) -> Vec<String> {
    let target = &cd.target;
    let (cause, hint) = match cd.cause {
        Cause::Missing => (
            format!("{target} does not exist"),
            "List the directory to find the right name, or make it first.",
        ),
        Cause::QuotedTilde => ("a ~ in quotes is not the home directory".to_owned(), "Write $HOME for it."),
        Cause::FlagOfCmd(shell) => (format!("it is {shell}, whose cd has no /d"), "Leave that out."),
        Cause::LostBackslashes => {
            (format!("Bash drops unquoted backslashes, which leaves {target}"), "Use forward slashes.")
        }
        Cause::NotADirectory => (format!("{target} is not a directory"), "Check which directory you meant."),
        Cause::Forbidden => (format!("{target} may not be entered"), "Check its permissions."),
        Cause::TooManyArguments => {
            ("cd is given several arguments".to_owned(), "Give it one path, in quotes if that has spaces.")
        }
    };
    let is = moment.choose("is", "was");
    let place = match &cd.from {
        Some(from) => format!("The shell {is} in {from}, and"),
        None => format!("Wherever the shell {is},"),
    };
    let (rest, may_repeat) = rest_of_command(cd.ran_alone, moment);
    let command = match advice {
        Advice::Offered(command) if may_repeat => command.as_deref(),
        _ => None,
    };
    let remedy = match (&cd.way, advice, command) {
        (Way::Unknown, ..) => hint.to_owned(),
        (Way::Known(_), _, Some(command)) => format!("Run: {command}"),
        (Way::Known(word), Advice::Offered(_), None) => format!("Use: cd {word}"),
        (Way::Known(word), Advice::Absent, None) => format!("There is a directory {word}."),
        (Way::Known(word), Advice::Withheld, None) => format!("There is a directory {word}. {WITHHELD}"),
        (Way::Guesses(words), Advice::Withheld, _) => {
            format!("Perhaps you meant {}. {WITHHELD}", words.join(" or "))
        }
        (Way::Guesses(words), _, Some(command)) => {
            format!("Perhaps you meant {}. If so, run: {command}", words.join(" or "))
        }
        (Way::Guesses(words), _, None) => format!("Perhaps you meant {}.", words.join(" or ")),
    };
    vec![format!("{place} {cause}, so {}.", moment.cd_fails()), rest, remedy]
}

fn unchecked_cd(
    command: Option<&str>,
    dir: Option<&str>,
    always_fails: bool,
    advice: &Advice,
    moment: Moment,
) -> Vec<String> {
    let command = command.map_or_else(|| "a destructive command".to_owned(), |text| format!("`{text}`"));
    let dir = dir.unwrap_or("the wrong directory");
    let (facts, remedy) = match moment {
        Moment::BeforeRun if always_fails => {
            (format!("This cd will fail, and {command} then runs in {dir}."), "Fix the cd first.".to_owned())
        }
        Moment::BeforeRun => (
            format!("If this cd fails, {command} still runs, in {dir}."),
            run_or(advice, "Make a failure stop it, as in: cd DIR && { ...; }"),
        ),
        Moment::AfterRun if always_fails => (
            format!("That cd failed, and {command} then ran in {dir}."),
            "Check what it did there.".to_owned(),
        ),
        Moment::AfterRun => (
            format!("If that cd failed, {command} still ran, in {dir}."),
            "In later commands, put && after such a cd.".to_owned(),
        ),
    };
    vec![facts, remedy]
}

fn other_checkout(change: &OtherCheckout, moment: Moment) -> Vec<String> {
    let OtherCheckout { ours, theirs, .. } = change;
    let shell = if change.has_drifted { " The shell was left there." } else { "" };
    let facts = format!(
        "You {} in the worktree {ours}, but {} {}, {theirs}.{shell}",
        if change.is_away { "last worked" } else { "are working" },
        moment.choose("this changes", "that was aimed at"),
        if change.is_main { "the main checkout" } else { "another worktree" },
    );
    let counterpart = match &change.counterpart {
        Counterpart::Link(path) => format!("{path} leads there through a link."),
        // In the worktree, a merge of its own branch would do something else.
        _ if change.is_git => String::new(),
        Counterpart::Free(path) if moment == Moment::BeforeRun => format!("Use {path} instead."),
        Counterpart::Free(path) => format!("Your own work belongs in {path}."),
        Counterpart::File(path) => format!("The worktree has its own {path}, which may differ."),
        Counterpart::Unnamed => String::new(),
    };
    let remedy = match (moment, &change.counterpart) {
        (Moment::AfterRun, _) => "Unless the user asked for that, tell them what it changed there.",
        _ if change.is_git => {
            "If that is meant, as for merging your branch, ask the user first. \
             Your own branch is changed from the worktree."
        }
        _ if change.is_away => "If the change is meant, make the call again.",
        (_, Counterpart::Free(_) | Counterpart::File(_)) => "",
        _ => "If that is meant, ask the user first.",
    };
    match moment {
        Moment::BeforeRun => vec![facts, counterpart, remedy.to_owned()],
        Moment::AfterRun => vec![facts, remedy.to_owned(), counterpart],
    }
}

/// Only the quoted words are shown, since other parts of the command may have run.
fn zsh_word(refused: &Refused, moment: Moment) -> Vec<String> {
    const MAX_WORDS: usize = 3;
    let word = &refused.word;
    let (fails, stops) = (moment.choose("will fail", "failed"), moment.choose("will stop", "stopped"));
    let facts = match refused.cause {
        ZshCause::Glob => {
            format!("zsh takes {word} for a glob that matches nothing, so its command {fails}.")
        }
        ZshCause::Search => format!("No file matches {word}, and in zsh that {stops} other work too."),
        ZshCause::Equals => format!("zsh takes {word} for the name of a program, so it {stops} there."),
        ZshCause::Variable => format!("zsh keeps the variable {word} for itself, so setting it {fails}."),
        ZshCause::Path => format!("In zsh, setting {word} replaces PATH, so the programs after it {fails}."),
    };
    let mut quoted: Vec<_> = refused.quoted.iter().map(String::as_str).collect();
    quoted.dedup();
    quoted.truncate(MAX_WORDS);
    while quoted.len() > 1 && facts.len() + quoted.concat().len() > MAX_MESSAGE_CHARS * 4 / 5 {
        quoted.pop();
    }
    let remedy = match refused.cause {
        ZshCause::Search => "Leave that glob out, or look with find.".to_owned(),
        ZshCause::Variable | ZshCause::Path => "Give the variable another name.".to_owned(),
        _ if quoted.is_empty() => "Quote such words.".to_owned(),
        _ => format!("Quote such words: {}", quoted.join(" ")),
    };
    vec![facts, remedy]
}

fn lost_cd(start: &str, cd: &LostCd) -> Vec<String> {
    let remedy = match cd {
        LostCd::Returns => "Such a cd can be left out.".to_owned(),
        LostCd::Leads(cd) => format!("To work there, run: {cd} YOUR_COMMAND"),
        LostCd::Other => "Put it before the command that needs it, in the same call.".to_owned(),
    };
    let facts = format!(
        "Each command starts a new shell in {start}, and nothing follows this cd, so it has no effect."
    );
    vec![facts, remedy]
}

fn wrong_dir(wrong: &WrongDir, advice: &Advice, moment: Moment) -> Vec<String> {
    let WrongDir { text, here, .. } = wrong;
    let place = if wrong.is_shells_dir {
        moment.choose("The shell is in", "The shell was in")
    } else {
        moment.choose("This runs in", "That ran in")
    };
    let lack = match wrong.sought {
        Sought::Task(runner) if text.is_empty() => format!("which has no {}", runner.manifest()),
        Sought::Task(runner) => format!("which has no {} {text}", runner.noun()),
        Sought::NewDir => format!("so {text} repeats the end of that directory"),
        Sought::NewFile => format!("which has no directory for {text}"),
        Sought::Filter(_) => format!("where the filter {text} selects no package"),
        Sought::Blob => format!("but git takes the path in {text} from the top of the checkout"),
        Sought::Path | Sought::Perhaps | Sought::Package => format!("where {text} is missing"),
    };
    let homes = wrong.homes.join(" or ");
    let home = match wrong.sought {
        Sought::Task(_) => format!("There is one in {homes}."),
        Sought::Filter(_) | Sought::Package => format!("It seems to mean {homes}."),
        _ if wrong.homes.len() > 1 || *advice == Advice::Withheld => {
            format!("Perhaps it was written for {homes}.")
        }
        _ => format!("That path is right from {homes}."),
    };
    let by_word = wrong.word.as_ref().map(|word| format!("From {here}, it is {word}.")).unwrap_or_default();
    let was_made = moment == Moment::AfterRun && wrong.sought == Sought::NewDir;
    // After the run, only this part is to be run again.
    let remedy = match (advice, moment, &wrong.part) {
        (Advice::Absent, ..) => String::new(),
        (Advice::Withheld, ..) => WITHHELD.to_owned(),
        (Advice::Offered(_), Moment::BeforeRun, _) => run_or(advice, &by_word),
        (Advice::Offered(_), _, Some(part)) if !was_made && wrong.is_shells_dir => {
            format!("What works from {here}: {part}")
        }
        (Advice::Offered(_), ..) => by_word,
    };
    let check = if was_made { "Check what was made under the wrong path." } else { "" };
    vec![format!("{place} {here}, {lack}."), home, remedy, check.to_owned()]
}

/// What a call's result has shown to be in the wrong directory.
pub(super) enum Confirmed {
    Path,
    /// The call has made it there.
    NewPath,
    /// A script, a target, a recipe or a manifest.
    Task,
}

/// No command is suggested, since a part of the call may have run. `is_recent` if an earlier call went to `home`.
pub(super) fn confirmed_wrong_dir(
    what: Confirmed,
    text: &str,
    here: &str,
    home: &str,
    is_recent: bool,
) -> String {
    let facts = match what {
        Confirmed::Path => {
            format!("That ran in {here}, where {text} is missing. That path is right from {home}.")
        }
        Confirmed::NewPath => format!("That made {text} in {here}. Perhaps it was meant for {home}."),
        Confirmed::Task => {
            format!("That ran in {here}, which has no {text}. There is one in {home}.")
        }
    };
    if is_recent { format!("{facts} An earlier call went there, but this one did not.") } else { facts }
}

pub(super) fn near_match(missing: &str, found: &str) -> String {
    format!("{missing} does not exist. Perhaps you meant {found}.")
}
