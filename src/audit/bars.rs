//! A bar chart for a terminal, and the styles of the reports that have one.

use std::fmt::{Result, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::base::escape::for_terminal;

pub(crate) const HEADING: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
const BAR: Style = AnsiColor::Cyan.on_default();
const BAR_WIDTH: u128 = 24;

pub(crate) struct Row<'a> {
    /// It may be a stranger's text.
    pub label: &'a str,
    pub length: u64,
    /// What follows the bar.
    pub figure: String,
}

/// Draws the first `max_rows` rows, and says how many more there are.
pub(crate) fn draw(out: &mut String, rows: &[Row], max_rows: usize) -> Result {
    let labels: Vec<_> = rows.iter().take(max_rows).map(|row| shortened(row.label)).collect();
    let width = labels.iter().map(|label| label.width()).max().unwrap_or_default();
    let longest = rows.iter().map(|row| row.length).max().unwrap_or_default().max(1);
    for (label, Row { length, figure, .. }) in labels.iter().zip(rows) {
        let gap = " ".repeat(width - label.width());
        let bar = "█".repeat((u128::from(*length) * BAR_WIDTH).div_ceil(longest.into()) as usize);
        writeln!(out, "  {label}{gap}  {BAR}{bar}{BAR:#} {figure}")?;
    }
    more(out, rows.len(), max_rows)
}

pub(super) fn more(out: &mut String, rows: usize, max_rows: usize) -> Result {
    if rows > max_rows { writeln!(out, "  {FAINT}and {} more{FAINT:#}", rows - max_rows) } else { Ok(()) }
}

/// A stranger's text on one line, with its end kept if it is long.
pub(super) fn shortened(text: &str) -> String {
    const MAX_CHARS: usize = 64;
    let text = for_terminal::line(text);
    match text.char_indices().nth_back(MAX_CHARS) {
        Some((cut, _)) => format!("…{}", &text[cut..]),
        None => text,
    }
}
