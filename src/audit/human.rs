//! The report for a terminal. All text from a log passes through `for_terminal`.

use std::fmt::{Result, Write};

use anstyle::{AnsiColor, Style};

use super::bars::{self, FAINT, HEADING, Row};
use super::report::{Example, Report};
use crate::base::escape::for_terminal;
use crate::base::text::counted;
use crate::hosts::HOSTS;

const ALERT: Style = AnsiColor::Yellow.on_default().bold();
const MAX_ROWS: usize = 10;

pub(crate) fn render(report: &Report) -> String {
    let mut page = Page { report, out: String::new() };
    // Writing to a string cannot fail.
    _ = page.write();
    page.out
}

struct Page<'r> {
    report: &'r Report,
    out: String,
}

impl Page<'_> {
    fn write(&mut self) -> Result {
        let report = self.report;
        if report.hosts.is_empty() {
            return Ok(());
        }
        let hosts: Vec<_> =
            HOSTS.iter().filter(|host| report.hosts.contains_key(host.name)).map(|host| host.title).collect();
        let (commands, conversations) =
            (counted(report.commands, "command"), counted(report.conversations(), "conversation"));
        writeln!(self.out, "{HEADING}{commands} in {conversations}{HEADING:#} ({})", hosts.join(", "))?;
        if let Some(start) = self.common_start() {
            writeln!(self.out, "{FAINT}from {}{FAINT:#}", for_terminal::line(start))?;
        }
        self.findings()?;
        self.directories()?;
        self.instructions()?;
        self.predictions()?;
        self.left_out()
    }

    fn heading(&mut self, title: &str) -> Result {
        writeln!(self.out, "\n{HEADING}{title}{HEADING:#}")
    }

    fn findings(&mut self) -> Result {
        self.heading("Findings")?;
        if self.report.findings.is_empty() {
            writeln!(self.out, "  none")?;
        }
        for (rule, found) in self.report.findings() {
            let told =
                if found.told > 0 { format!(", {} told by whither", found.told) } else { String::new() };
            writeln!(self.out, "  {ALERT}{}{ALERT:#}  {}{told}", rule.name(), counted(found.count, "time"))?;
            self.examples(&found.examples)?;
        }
        Ok(())
    }

    fn examples(&mut self, examples: &[Example]) -> Result {
        examples.iter().try_for_each(|example| {
            if !example.command.is_empty() {
                writeln!(self.out, "    $ {}", for_terminal::line(&example.command))?;
            }
            writeln!(self.out, "      {FAINT}{}{FAINT:#}", for_terminal::line(&example.message))
        })
    }

    fn directories(&mut self) -> Result {
        let ranked = self.report.directories();
        if ranked.is_empty() {
            return Ok(());
        }
        self.heading("Directories worked in, by calls")?;
        let row = |&(dir, &calls): &(_, &u64)| Row {
            label: self.relative(dir),
            length: calls,
            figure: calls.to_string(),
        };
        let rows: Vec<_> = ranked.iter().map(row).collect();
        bars::draw(&mut self.out, &rows, MAX_ROWS)
    }

    fn instructions(&mut self) -> Result {
        self.heading("Instruction files that applied, with no sign that the model saw them")?;
        let applied = self.report.instructions();
        let unseen: Vec<_> = applied.iter().filter(|(_, file)| file.unseen > 0).collect();
        for (path, file) in unseen.iter().take(MAX_ROWS) {
            let (path, of) = (self.short(path), counted(file.conversations, "conversation"));
            writeln!(self.out, "  {ALERT}{path}{ALERT:#}  in {} of {of}", file.unseen)?;
        }
        self.more(unseen.len())?;
        let untold: Vec<_> = applied.iter().filter(|(_, file)| file.cannot_tell > 0).collect();
        for (path, file) in untold.iter().take(MAX_ROWS) {
            let (path, of) = (self.short(path), counted(file.conversations, "conversation"));
            let count = file.cannot_tell;
            writeln!(
                self.out,
                "  {FAINT}cannot tell for {path} in {count} of {of}: the log would not show it{FAINT:#}"
            )?;
        }
        self.more(untold.len())?;
        if !applied.is_empty() {
            let (unseen, files) = (unseen.len(), counted(applied.len() as u64, "file"));
            writeln!(self.out, "  {FAINT}{unseen} of {files}, going by those on disk today{FAINT:#}")?;
        } else if self.report.unchecked.names().next().is_none() {
            writeln!(self.out, "  none applied")?;
        }
        for (dir, why) in self.report.unchecked.iter().take(MAX_ROWS) {
            writeln!(
                self.out,
                "  {FAINT}not checked for {}: {}{FAINT:#}",
                for_terminal::line(dir),
                for_terminal::line(why)
            )?;
        }
        self.more(self.report.unchecked.names().count())
    }

    fn predictions(&mut self) -> Result {
        self.heading("Predictions, against the directory that the host recorded")?;
        let tally = &self.report.predictions;
        if tally.compared == 0 {
            return writeln!(self.out, "  none to compare: these logs do not record it");
        }
        let tenths = tally.matched * 1000 / tally.compared;
        write!(
            self.out,
            "  {} of {} matched ({}.{}%)",
            tally.matched,
            tally.compared,
            tenths / 10,
            tenths % 10
        )?;
        writeln!(self.out, "; {} of {} where the shell moved", tally.moved_matched, tally.moved)?;
        let (possible, unknown, wrong) = (tally.possible, tally.unknown, tally.wrong);
        writeln!(
            self.out,
            "  {possible} ended in another predicted directory, {unknown} unknown, {wrong} wrong"
        )?;
        self.examples(&tally.examples)
    }

    fn left_out(&mut self) -> Result {
        let report = self.report;
        let counts = [
            (report.damaged_lines, "damaged line", ""),
            (report.oversized_lines, "line", " over 8 MiB"),
            (report.passed_over, "command", " in another shell, too long or with no directory"),
        ];
        let mut notes: Vec<_> = counts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, noun, rest)| counted(*count, noun) + rest)
            .collect();
        if report.is_truncated() {
            notes.push("some paths, because there were too many".to_owned());
        }
        if notes.is_empty() {
            Ok(())
        } else {
            writeln!(self.out, "\n{FAINT}Left out: {}.{FAINT:#}", notes.join("; "))
        }
    }

    fn more(&mut self, rows: usize) -> Result {
        bars::more(&mut self.out, rows, MAX_ROWS)
    }

    /// The start that all the others are at or below.
    fn common_start(&self) -> Option<&str> {
        let first = self.report.starts.names().next()?;
        let holds_all = self.report.starts.names().all(|start| inside(start, first).is_some());
        if holds_all { Some(first) } else { None }
    }

    /// A path from the common start, if there is one.
    fn relative<'p>(&self, path: &'p str) -> &'p str {
        self.common_start().and_then(|start| inside(path, start)).unwrap_or(path)
    }

    fn short(&self, path: &str) -> String {
        bars::shortened(self.relative(path))
    }
}

/// `path` from `dir`, in either dialect's spelling.
fn inside<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if rest.is_empty() { Some(".") } else { rest.strip_prefix(['/', '\\']) }
}
