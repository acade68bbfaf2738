//! The counts on one screen.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use crate::audit::bars::{self, FAINT, HEADING, Row};
use crate::base::escape::for_terminal;
use crate::base::text::{counted, size};
use crate::hosts;
use crate::session::tally::{ByName, Counts, FileCount};

/// In each of the three charts.
const MAX_ROWS: usize = 8;

/// `subject` says which conversations these are, as in "in this project".
pub(super) fn render(counts: &Counts, subject: &str) -> Result<String, fmt::Error> {
    let (mut out, conversations) = (String::new(), counted(counts.conversations, "conversation"));
    writeln!(out, "{HEADING}{conversations}{HEADING:#} {}", for_terminal::line(subject))?;
    if *counts == Counts::default() {
        writeln!(
            out,
            "{FAINT}Nothing is on record. `whither doctor` checks that your hosts call whither.{FAINT:#}"
        )?;
        return Ok(out);
    }
    chart(&mut out, rows(&counts.hosts, |name| hosts::named(name).map_or(name, |host| host.title)))?;
    files(&mut out, counts)?;
    let findings = counts.findings.values().copied().fold(0, u64::saturating_add);
    writeln!(out, "\n{HEADING}{}{HEADING:#} told to the model", counted(findings, "finding"))?;
    chart(&mut out, rows(&counts.findings, |rule| rule))?;
    let (refused, fixed) = (counted(counts.refusals, "call"), counted(counts.fixes, "command"));
    writeln!(out, "\n{HEADING}{refused}{HEADING:#} refused, {HEADING}{fixed}{HEADING:#} fixed")?;
    Ok(out)
}

fn files(out: &mut String, counts: &Counts) -> fmt::Result {
    let named = counts.files.iter().map(|(name, file)| (name.as_str(), file));
    let unnamed = Some(("(not named)", &counts.unnamed_files)).filter(|(_, file)| file.bytes > 0);
    let bytes = |file: &FileCount| size(file.bytes.try_into().unwrap_or(usize::MAX));
    let (mut total, mut rows) = (FileCount::default(), Vec::new());
    for (label, file) in named.chain(unnamed) {
        total.add(*file);
        let figure = format!("{}, sent {}", bytes(file), counted(file.sent, "time"));
        rows.push(Row { label, length: file.bytes, figure });
    }
    let sent = counted(total.sent, "instruction file");
    writeln!(out, "\n{HEADING}{sent}{HEADING:#} sent, {} in all", bytes(&total))?;
    chart(out, rows)
}

fn rows<'a>(counts: &'a ByName, label: fn(&str) -> &str) -> Vec<Row<'a>> {
    let row = |(name, count): (&'a String, &u64)| Row {
        label: label(name),
        length: *count,
        figure: count.to_string(),
    };
    counts.iter().map(row).collect()
}

fn chart(out: &mut String, mut rows: Vec<Row>) -> fmt::Result {
    rows.sort_by_key(|row| Reverse(row.length));
    bars::draw(out, &rows, MAX_ROWS)
}
