//! A tool call, analysed before it runs. Everything that is decided about it rests on this.

use super::place::Place;
use super::trail::Trail;
use super::worktrees::WorktreeUse;
use super::zsh_setup::ZshSetup;
use super::{Action, FileUse};
use crate::analysis::Touch;
use crate::analyzer::Analysis;
use crate::api::{Diagnostic, Error, Rule, Shell, ShellState, Via};
use crate::base::FileKind;
use crate::base::path_text::is_prose;
use crate::programs::Intent;
use crate::rules::suspicions::Suspicion;
use crate::rules::{Finding, Refused, ZshCause};

#[derive(Default)]
pub(super) struct Call<'a> {
    pub touches: Vec<Touch>,
    pub findings: Vec<Finding>,
    pub suspicions: Vec<Suspicion>,
    pub worktrees: WorktreeUse,
    /// `None` for a file tool, and for a command that is passed over.
    pub command: Option<Analysis<'a>>,
}

impl<'a> Call<'a> {
    pub fn analyze(place: &'a Place, action: &'a Action, trail: &Trail) -> Result<Self, Error> {
        let mut call = match action {
            Action::Files(files) => Self::of_files(place, files),
            Action::Command(_) if place.event.shell == Shell::Cmd => Self::default(),
            Action::Command(command) => Self::of_command(place, command, trail)?,
        };
        if !call.may_show_what_it_prints(place) {
            call.touches.iter_mut().for_each(|touch| touch.printed = false);
        }
        Ok(call)
    }

    fn of_files(place: &'a Place, files: &[FileUse]) -> Self {
        let touch = |file: &FileUse| {
            let path = place.dialect().resolve(&place.cwd, &file.path);
            let intent = if file.search && file.via != Via::Write { Intent::Search } else { Intent::Work };
            Touch { printed: file.whole, intent, ..Touch::to(path, file.via) }
        };
        let touches: Vec<_> = files.iter().map(touch).collect();
        let suspicions = match &touches[..] {
            [only] if place.disk.kind(&only.path) == FileKind::Missing => {
                vec![Suspicion::of_file(&only.path, &place.cwd, &place.disk)]
            }
            _ => Vec::new(),
        };
        let writes = touches.iter().filter(|touch| touch.via == Via::Write);
        let written: Vec<_> = writes.map(|touch| touch.path.clone()).collect();
        if written.is_empty() {
            return Self { touches, suspicions, ..Self::default() };
        }
        let mut analyzer = place.analyzer();
        analyzer.machine.shell = Shell::Bash;
        let analysis = analyzer.analyze_writes(written.into_iter(), place.cwd.clone());
        Self {
            touches,
            findings: analysis.findings().to_vec(),
            worktrees: WorktreeUse::of(&analysis, place),
            suspicions,
            command: None,
        }
    }

    fn of_command(place: &'a Place, command: &'a str, trail: &Trail) -> Result<Self, Error> {
        let analysis = match place.analyzer().analyze(command, place.start().dir.clone()) {
            Ok(analysis) => analysis,
            // The host itself will tell the model of these.
            Err(Error::MissingDir(_) | Error::Nul(_)) => return Ok(Self::default()),
            Err(error) => return Err(error),
        };
        let findings = certain_findings(&analysis, place)?;
        Ok(Self {
            touches: analysis.trace.touches.clone(),
            suspicions: suspicions(&analysis, &findings, place, trail),
            findings,
            worktrees: WorktreeUse::of(&analysis, place),
            command: Some(analysis),
        })
    }

    /// Whether the model can get all of the instruction files that the call prints.
    fn may_show_what_it_prints(&self, place: &Place) -> bool {
        let printed = || self.touches.iter().filter(|touch| touch.printed);
        let size = |touch: &Touch| place.disk.metadata(&touch.path).map_or(0, |file| file.len());
        !place.event.nested
            && printed().any(|touch| is_prose(touch.path.as_str()))
            && printed().map(size).fold(0, u64::saturating_add) <= place.profile.output_bytes
    }

    /// The command with the safe fixes of `findings`, if it has any and the host can run that.
    pub fn fixed(&self, findings: &[Diagnostic], place: &Place) -> Option<String> {
        let analysis = self.command.as_ref().filter(|analysis| may_rewrite(analysis.command, place))?;
        analysis.fixed(findings)
    }
}

/// U+FFFD may stand for something that could not reach us as text, and that a rewrite would lose.
pub(super) fn may_rewrite(command: &str, place: &Place) -> bool {
    place.profile.takes_rewrites
        && place.event.shell.may_be_rewritten()
        && !command.contains(char::REPLACEMENT_CHARACTER)
}

/// The findings that hold wherever the shell may start, and however the user has set it up.
fn certain_findings(analysis: &Analysis, place: &Place) -> Result<Vec<Finding>, Error> {
    let mut findings =
        if place.event.shell.is_followed() { analysis.findings().to_vec() } else { Vec::new() };
    if findings.is_empty() {
        return Ok(findings);
    }
    // The user's set-up takes time to read, and can only withdraw a finding, so it is read last.
    if let Some(setup) = place.view().and_then(|view| place.host.shell_setup(view, place.event.shell)) {
        let setup = ShellState { is_dir_removed: place.is_cwd_removed, ..setup };
        let mut analyzer = analysis.analyzer.clone();
        analyzer.machine.shell_state = Some(&setup);
        findings = analyzer.analyze(analysis.command, analysis.cwd.clone())?.findings().to_vec();
    }
    if findings.iter().any(|finding| finding.rule == Rule::ZshWord) {
        let setup = ZshSetup::read(place);
        // A search has no fix, and a file may yet appear for it, so it waits for the result.
        let is_certain = |word: &Refused| word.cause != ZshCause::Search && !setup.lets_pass(word);
        findings.retain(|finding| finding.refused_by_zsh().is_none_or(is_certain));
    }
    if !place.start().is_certain || place.host.hides_cwd() {
        findings.retain(Finding::is_anywhere);
    }
    Ok(findings)
}

/// What is likely wrong with a command, besides the findings that are `certain`.
fn suspicions(analysis: &Analysis, certain: &[Finding], place: &Place, trail: &Trail) -> Vec<Suspicion> {
    if !place.event.shell.is_followed() {
        return Vec::new();
    }
    let is_withdrawn =
        |finding: &&Finding| !certain.iter().any(|it| (it.rule, it.span) == (finding.rule, finding.span));
    let withdrawn = || analysis.findings().iter().filter(is_withdrawn);
    if place.start().is_certain {
        let likely = analysis.suspicions(&trail.recent_dirs(place));
        let all: Vec<_> = withdrawn().filter_map(Suspicion::of_withdrawn).chain(likely).collect();
        if all.is_empty() || !place.host.hides_cwd() {
            return all;
        }
    }
    // zsh's own complaint is proof enough, wherever the shell started.
    withdrawn().filter(|finding| finding.rule == Rule::ZshWord).filter_map(Suspicion::of_withdrawn).collect()
}
