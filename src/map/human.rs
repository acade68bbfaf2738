//! The map for a terminal: a tree of scopes, each with its files and a bar for its whole chain.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::{File, Forbid, HostLoads, Map, Scope};
use crate::base::escape::for_terminal;
use crate::base::path_text::below;
use crate::base::text::{counted, size};
use crate::base::{Dialect, ShellPath};

const HEADING: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const ALERT: Style = AnsiColor::Yellow.on_default().bold();
const BAR: Style = AnsiColor::Cyan.on_default();
const BAR_WIDTH: usize = 24;
/// The widest that the column of names grows. A longer name shifts only its own line.
const MAX_COLUMNS: usize = 56;

struct Row {
    /// The tree's lines, and a name.
    label: String,
    style: Style,
    bytes: Option<usize>,
    remark: String,
}

pub(crate) fn render(map: &Map) -> String {
    let mut text = format!("{HEADING}{}{HEADING:#}\n", for_terminal::line(&map.root));
    let mut rows = Vec::new();
    let longest = map.scopes.iter().map(|scope| scope.chain_bytes).max().unwrap_or_default();
    add_rows(None, &map.scopes, "", longest.max(1), &mut rows);
    let width = rows
        .iter()
        .map(|row| row.label.width())
        .filter(|width| *width <= MAX_COLUMNS)
        .max()
        .unwrap_or_default();
    for Row { label, style, bytes, remark } in rows {
        let gap = " ".repeat(width.saturating_sub(label.width()));
        text += format!("{style}{label}{gap}  {:>8}{style:#}  {remark}", bytes.map(size).unwrap_or_default())
            .trim_end();
        text.push('\n');
    }
    text += &totals(map);
    for problem in &map.problems {
        let [path, message] = [&problem.path, &problem.message].map(|text| for_terminal::line(text));
        text += &format!("{ALERT}{}{ALERT:#}: {path}: {message}\n", problem.kind);
    }
    text
}

/// The rows of the files and the prohibitions of `own`, and then of the scopes below it. Each scope is followed by those below it.
fn add_rows(own: Option<&Scope>, mut scopes: &[Scope], indent: &str, longest: usize, rows: &mut Vec<Row>) {
    let (dir, files, forbids) = own.map_or(("", &[][..], &[][..]), |it| (&it.dir, &it.files, &it.forbids));
    let branch = |is_last| format!("{indent}{}", if is_last { "└─" } else { "├─" });
    let label = |path: &str, is_last| {
        let locate = |path| Dialect::Posix.resolve(&ShellPath::root(), path);
        let name = for_terminal::line(&locate(dir).way_to(&locate(path)));
        format!("{} {name}", branch(is_last))
    };
    for (index, file) in files.iter().enumerate() {
        let style = if file.left_out.is_some() { FAINT } else { Style::new() };
        let is_last = scopes.is_empty() && forbids.is_empty() && index + 1 == files.len();
        rows.push(Row {
            label: label(&file.path, is_last),
            style,
            bytes: Some(file.bytes),
            remark: remark(file),
        });
    }
    for (index, forbid) in forbids.iter().enumerate() {
        let branch = branch(scopes.is_empty() && index + 1 == forbids.len());
        let [what, remark] = describe(forbid).map(|text| for_terminal::line(&text));
        rows.push(Row {
            label: format!("{branch} forbids {what}"),
            style: Style::new(),
            bytes: None,
            remark,
        });
    }
    while let Some((scope, rest)) = scopes.split_first() {
        let is_inside = |other: &&Scope| scope.dir == "." || below(&other.dir, &scope.dir).is_some();
        let (inside, after) = rest.split_at(rest.iter().take_while(is_inside).count());
        let bar = format!("{BAR}{}{BAR:#}", "█".repeat((scope.chain_bytes * BAR_WIDTH).div_ceil(longest)));
        let (label, indent) = match scope.dir.as_str() {
            "." => (".".into(), String::new()),
            dir => (
                label(dir, after.is_empty()),
                indent.to_owned() + if after.is_empty() { "   " } else { "│  " },
            ),
        };
        rows.push(Row { label: label + "/", style: HEADING, bytes: Some(scope.chain_bytes), remark: bar });
        add_rows(Some(scope), inside, &indent, longest, rows);
        scopes = after;
    }
}

/// What is forbidden, and then where and why.
fn describe(Forbid { command, under, at, write, reason }: &Forbid) -> [String; 2] {
    let place = match (under, at, write) {
        (Some(dirs), ..) => format!("under {dirs}"),
        (_, Some(dirs), _) => format!("only at {dirs}"),
        (.., Some(paths)) => format!("to {paths}"),
        _ => "anywhere".into(),
    };
    [command.as_ref().map_or("writes".into(), |command| format!("`{command}`")), format!("{place}: {reason}")]
}

fn remark(file: &File) -> String {
    if let Some(reason) = &file.left_out {
        return format!("{FAINT}left out: {}{FAINT:#}", reason.message);
    }
    let origin = match file.kind {
        "import" => Some("imported".into()),
        _ if file.globs.is_empty() => None,
        _ => Some(format!("for {}", for_terminal::line(&file.globs.join(", ")))),
    };
    let unaided = match file.host_loads {
        Some(HostLoads::Never) => Some(format!("{ALERT}missed{ALERT:#}")),
        Some(HostLoads::Cut) => Some(format!("{ALERT}cut short{ALERT:#}")),
        Some(HostLoads::OnRead) => Some("only on a read".into()),
        Some(HostLoads::AtStart) | None => None,
    };
    unaided.into_iter().chain(origin).collect::<Vec<_>>().join("; ")
}

fn totals(map: &Map) -> String {
    if map.scopes.iter().all(|scope| scope.files.is_empty()) {
        return "There are no instruction files here.\n".into();
    }
    let describe = |is_counted: &dyn Fn(&File) -> bool| {
        let files = map.scopes.iter().flat_map(|scope| &scope.files);
        let sizes: Vec<_> =
            files.filter(|file| file.left_out.is_none() && is_counted(file)).map(|file| file.bytes).collect();
        format!("{} ({})", counted(sizes.len() as u64, "file"), size(sizes.iter().sum()))
    };
    let mut text = format!(
        "\n{} can be sent. A directory's size includes the files above it, but not those that apply by a glob.\n",
        describe(&|_| true)
    );
    if let Some(host) = map.host.and_then(crate::hosts::named) {
        let [never, on_read] =
            [HostLoads::Never, HostLoads::OnRead].map(|when| describe(&|file| file.host_loads == Some(when)));
        text += &format!(
            "By itself, {} misses {never}, and loads {on_read} only when it reads a file.\n",
            host.title
        );
    }
    text
}
