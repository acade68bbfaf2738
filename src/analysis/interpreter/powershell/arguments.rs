//! A command's arguments, and the parameters that they go to.

use super::values::value;
use crate::analysis::shell::{Object, State};
use crate::analysis::tracker::Tracker;
use crate::base::Span;
use crate::programs::cmdlets::{Cmdlet, Parameter};
use crate::syntax::powershell::{Argument, Kind, Node};

/// A value, or one item of a list.
#[derive(Clone)]
pub(super) struct Word {
    pub object: Object,
    pub span: Span,
    pub is_quoted: bool,
}

pub(super) enum Given {
    Parameter {
        name: String,
        span: Span,
        value: Option<Vec<Word>>,
    },
    /// With `has_commas`, it is written as a list.
    Value {
        words: Vec<Word>,
        has_commas: bool,
    },
    /// Any parameters and values.
    Unknown(Span),
}

pub(super) fn evaluate(tracker: &mut Tracker, arguments: &[Argument], state: &mut State) -> Vec<Given> {
    let mut given = Vec::with_capacity(arguments.len());
    for argument in arguments {
        if tracker.trace.exhausted {
            break;
        }
        match argument {
            Argument::Parameter { name, span, value } => {
                let value = value.as_ref().map(|node| words(tracker, node, state));
                given.push(Given::Parameter { name: name.clone(), span: *span, value });
            }
            Argument::Value(node) => {
                let has_commas = matches!(node.kind, Kind::List(_));
                given.push(Given::Value { words: words(tracker, node, state), has_commas });
            }
            Argument::Splat(node) => splat(tracker, node, state, &mut given),
        }
    }
    // Binding compares each parameter with those before it.
    let parameters = given.iter().filter(|it| matches!(it, Given::Parameter { .. })).count();
    if tracker.spend(parameters * parameters / 64) { given } else { Vec::new() }
}

fn splat(tracker: &mut Tracker, node: &Node, state: &mut State, given: &mut Vec<Given>) {
    let span = node.span;
    match &value(tracker, node, state) {
        Object::Table(entries) => given.extend(entries.iter().map(|(name, object)| Given::Parameter {
            name: name.clone(),
            span,
            value: Some(spread(tracker, object, span, false)),
        })),
        list @ Object::List(_) => {
            let words = spread(tracker, list, span, false).into_iter();
            given.extend(words.map(|word| Given::Value { words: vec![word], has_commas: false }))
        }
        _ => given.push(Given::Unknown(span)),
    }
}

fn words(tracker: &mut Tracker, node: &Node, state: &mut State) -> Vec<Word> {
    let is_quoted = |node: &Node| matches!(node.kind, Kind::Text(_) | Kind::Joined(_));
    if let Kind::List(items) = &node.kind {
        let word =
            |item| Word { object: value(tracker, item, state), span: item.span, is_quoted: is_quoted(item) };
        return items.iter().map(word).collect();
    }
    let object = value(tracker, node, state);
    spread(tracker, &object, node.span, is_quoted(node))
}

pub(super) fn spread(tracker: &mut Tracker, object: &Object, span: Span, is_quoted: bool) -> Vec<Word> {
    let items = if let Object::List(items) = object { items } else { std::slice::from_ref(object) };
    tracker.spend(1 + items.len() / 4);
    items.iter().map(|object| Word { object: object.clone(), span, is_quoted }).collect()
}

pub(super) fn object_of(words: &[Word]) -> Object {
    match words {
        [only] => only.object.clone(),
        _ => Object::list(words.iter().map(|word| word.object.clone())),
    }
}

/// Arguments by their parameter.
pub(super) struct Bound<'n> {
    named: Vec<(&'n str, Vec<Word>)>,
    /// The values that no parameter takes.
    pub extra: Vec<Vec<Word>>,
    /// Every parameter is known, and has its value.
    pub is_sure: bool,
}

impl<'n> Bound<'n> {
    pub fn for_cmdlet(given: &[Given], cmdlet: Cmdlet) -> Self {
        let has_names = given.iter().any(|it| matches!(it, Given::Parameter { .. }));
        let (own, common) =
            if has_names { (cmdlet.parameters(), Parameter::common()) } else { Default::default() };
        Self::new(given, &own, &common, cmdlet.positions().map(|name| -> &str { name }))
    }

    pub fn new(
        given: &[Given],
        own: &[Parameter<'n>],
        common: &[Parameter<'n>],
        positions: impl Iterator<Item = &'n str>,
    ) -> Self {
        let mut bound = Self { named: Vec::new(), extra: Vec::new(), is_sure: true };
        let mut given = given.iter().peekable();
        while let Some(next) = given.next() {
            match next {
                Given::Value { words, .. } => {
                    // `--` ends the parameters.
                    let is_dashes =
                        matches!(&words[..], [word] if !word.is_quoted && word.object == Object::text("--"));
                    if is_dashes { bound.is_sure = false } else { bound.extra.push(words.clone()) }
                }
                Given::Unknown(_) => bound.is_sure = false,
                Given::Parameter { name, span, value } => {
                    let parameter = Parameter::find(name, own, common).filter(|it| !bound.has(it.name()));
                    let words = value.clone().or_else(|| match parameter?.is_switch {
                        true => {
                            Some(vec![Word { object: Object::Bool(true), span: *span, is_quoted: false }])
                        }
                        false => match given.next_if(|it| matches!(it, Given::Value { .. }))? {
                            Given::Value { words, .. } => Some(words.clone()),
                            _ => None,
                        },
                    });
                    bound.is_sure &= parameter.is_some() && words.is_some();
                    bound.named.extend(words.map(|words| (parameter.map_or("", Parameter::name), words)));
                }
            }
        }
        for name in positions {
            let is_taken = bound.has(name) || (name == "Path" && bound.has("LiteralPath"));
            if !is_taken && !bound.extra.is_empty() {
                bound.named.push((name, bound.extra.remove(0)));
            }
        }
        bound
    }

    pub fn get(&self, name: &str) -> Option<&[Word]> {
        self.named.iter().find(|(own, _)| *own == name).map(|(_, words)| &words[..])
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn has_any(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.has(name))
    }

    /// Whether it has no other parameters than these, and those that say what to report.
    pub fn has_only(&self, names: &str) -> bool {
        let is_listed =
            |own: &str| names.split(' ').chain(["ErrorAction", "Verbose"]).any(|name| name == own);
        self.named.iter().all(|(own, _)| is_listed(own))
    }

    pub fn single(&self, name: &str) -> Option<&Object> {
        if let [only] = self.get(name)? { Some(&only.object) } else { None }
    }

    /// Whether a switch is on, if that is known.
    pub fn switch(&self, name: &str) -> Option<bool> {
        if self.has(name) { self.single(name)?.truth() } else { Some(false) }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.named.iter().map(|(_, words)| words).chain(&self.extra).flatten()
    }
}
