//! The properties and methods of .NET objects and types.

use super::arguments::{Bound, Given, Word};
use super::commands::LOOK_UP_STEPS;
use super::values::{value, values};
use super::{calls, errors, files, operators, paths, variables};
use crate::analysis::shell::{Loss, Object, State};
use crate::analysis::trace::{Maker, Risk};
use crate::analysis::tracker::Tracker;
use crate::base::limits;
use crate::programs::cmdlets::Cmdlet;
use crate::syntax::powershell::{Kind, Node};

/// The types and the methods that only compute a value.
const PURE_TYPES: &str = "string math regex convert datetime timespan guid int char array console io.path uri \
    text.encoding text.utf8encoding text.regularexpressions.regex text.stringbuilder";
const PURE_METHODS: &str = "replace split trim trimstart trimend substring contains containskey startswith endswith \
    indexof lastindexof tolower toupper tolowerinvariant toupperinvariant tostring padleft padright insert equals \
    getbytes getstring gettype getenumerator match matches ismatch";

pub(super) fn member(
    tracker: &mut Tracker,
    of: &Node,
    name: Option<&str>,
    arguments: Option<&[Node]>,
    state: &mut State,
) -> Object {
    let object = value(tracker, of, state);
    let Some(nodes) = arguments else { return property(tracker, &object, name.unwrap_or_default()) };
    tracker.spend(LOOK_UP_STEPS);
    let arguments = values(tracker, nodes, state);
    calls::hand_over(tracker, &arguments, state);
    let is_among = |list: &str, name: &str| list.split_ascii_whitespace().any(|own| own == name);
    let type_name = if let Kind::Type(name) = &of.kind { name } else { "" };
    let runs_code = |name: &str| name.contains("invoke") || name.ends_with("location");
    let Some(name) = name.filter(|name| !runs_code(name) && !matches!(object, Object::Code(_))) else {
        tracker.lose(state, "this method can run any code in the shell");
        return Object::Unknown;
    };
    match (type_name, name, &object) {
        _ if !state.is_running() => return Object::Unknown,
        ("io.path", "combine", _) => return combine(tracker, &arguments),
        (_, "tostring", Object::Text(text) | Object::Location(text)) if arguments.is_empty() => {
            return Object::Text(text.clone());
        }
        ("array", ..) => variables::forget_collections(tracker, state),
        _ if is_among(PURE_TYPES, type_name) || (type_name.is_empty() && is_among(PURE_METHODS, name)) => {}
        (_, "setcurrentdirectory", _) => variables::define(state, variables::PROCESS_DIR, Object::Unknown),
        (_, "setenvironmentvariable", _) => {
            let name = arguments.first().map(Object::sketch).unwrap_or_default();
            variables::set(tracker, state, &format!("env:{name}"), Object::Unknown)
        }
        _ => match Cmdlet::named(&format!("[{type_name}]::{name}"), false) {
            Some(method) => return file_method(tracker, method, nodes, arguments, state),
            None => unknown_method(tracker, name, state),
        },
    }
    operators::unknown(tracker, state)
}

fn property(tracker: &mut Tracker, object: &Object, name: &str) -> Object {
    match (object, name) {
        (Object::Location(path), "path" | "providerpath") | (Object::Item(path), "fullname") => {
            Object::Text(path.clone())
        }
        (Object::Many(each), _) => Object::Many(property(tracker, each, name).into()),
        (Object::List(items), "count" | "length") => Object::Number(items.len() as i64),
        (Object::Table(entries), _) => {
            tracker.spend(entries.len() / 8);
            entries
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, it)| it.clone())
                .unwrap_or_default()
        }
        _ => Object::Unknown,
    }
}

fn is_rooted(tracker: &Tracker, path: &str) -> bool {
    path.starts_with('/')
        || (tracker.machine.dialect.is_windows() && (path.starts_with('\\') || path.contains(':')))
}

fn combine(tracker: &mut Tracker, parts: &[Object]) -> Object {
    let mut path = String::new();
    for part in parts.iter().map(Object::sketch).filter(|part| !part.is_empty()) {
        if is_rooted(tracker, &part) || part.starts_with('\0') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with(['/']) && !path.ends_with(paths::separator(tracker)) {
            path.push_str(paths::separator(tracker));
        }
        path.push_str(&part);
        if path.len() > limits::PATH_BYTES {
            return Object::Unknown;
        }
    }
    Object::text(&path)
}

/// .NET starts a relative path from where the shell started, and not from its location.
fn file_method(
    tracker: &mut Tracker,
    method: Cmdlet,
    nodes: &[Node],
    arguments: Vec<Object>,
    state: &mut State,
) -> Object {
    let start = variables::stored(state, variables::PROCESS_DIR).sketch();
    let has_moved = paths::location(tracker, state).known().is_none_or(|here| here != start);
    let is_windows = tracker.machine.dialect.is_windows();
    let given = nodes.iter().zip(arguments).enumerate().map(|(index, (node, object))| {
        let (text, position) = (object.sketch(), method.positions().nth(index));
        let object = match position {
            Some("LiteralPath" | "Destination")
                if text.starts_with('~') || (text.contains('\\') && !is_windows) =>
            {
                Object::Unknown
            }
            Some("LiteralPath" | "Destination")
                if has_moved && !is_rooted(tracker, &text) && !text.starts_with('\0') =>
            {
                Object::text(&format!("{start}/{text}"))
            }
            _ => object,
        };
        Given::Value { words: vec![Word { object, span: node.span, is_quoted: true }], has_commas: false }
    });
    let bound = Bound::for_cmdlet(&given.collect::<Vec<_>>(), method);
    let (output, odds) = files::cmdlet(tracker, method, &bound, None, state);
    errors::may_abandon(tracker, odds, state);
    if matches!(output, Object::Bool(false)) { output } else { Object::Unknown }
}

/// It may change its object, or like an unknown program make anything.
fn unknown_method(tracker: &mut Tracker, name: &str, state: &mut State) {
    variables::forget_collections(tracker, state);
    state.disk.unsettle();
    let removes = name.starts_with("delete") || name.starts_with("move");
    if removes {
        state.disk.doubt_everywhere(Loss::FilesAndDirs);
    }
    tracker.trace.note_maker(tracker.scope.span, Maker::Anything);
    tracker.trace.note_risk(tracker.scope.span, if removes { Risk::Removes } else { Risk::Unknown });
}
