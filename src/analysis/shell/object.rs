//! A value in PowerShell.

use std::rc::Rc;

use super::Text;
use crate::base::limits;
use crate::syntax::powershell;

/// Text may have a hole, `\0`, for each part that is not known. No list or table holds another table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Object {
    /// Anything, a list included.
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    /// The exit code of a program that failed.
    Nonzero,
    Text(Text),
    /// What `$PWD` and `Resolve-Path` give, with its full path.
    Location(Text),
    /// What `Get-Item` gives, with its full path.
    Item(Text),
    List(Rc<[Object]>),
    /// Any number of objects like this one.
    Many(Rc<Object>),
    Table(Rc<[(String, Object)]>),
    Code(Code),
}

#[derive(Debug, Clone)]
pub(crate) struct Code(pub Rc<powershell::Code>);

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Code {}

impl Object {
    /// The output of a command that writes none.
    pub fn nothing() -> Self {
        Self::List(Rc::default())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(if text.len() > limits::VALUE_BYTES { "\0" } else { text }.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let flat = |item: Self| if item.is_collection() { Self::Unknown } else { item };
        let items: Rc<[Self]> = items.into_iter().take(limits::FIELDS + 1).map(flat).collect();
        if items.len() > limits::FIELDS { Self::Unknown } else { Self::List(items) }
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Many(_) | Self::Table(_))
    }

    /// The objects that a loop or a pipeline takes from it, if their number is known.
    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            // `$null` is one object in some places, and none in others.
            Self::Unknown | Self::Many(_) | Self::Null => None,
            Self::Text(text) if text.starts_with('\0') => None,
            _ => Some(std::slice::from_ref(self)),
        }
    }

    /// What holds of each of its objects, where their number is not known.
    pub fn each(&self) -> Self {
        if let Self::Many(each) = self { (**each).clone() } else { Self::Unknown }
    }

    /// What it gives inside a string, with holes.
    pub fn sketch(&self) -> Text {
        match self {
            Self::Text(text) | Self::Location(text) | Self::Item(text) => Rc::clone(text),
            Self::Null => "".into(),
            Self::Bool(truth) => if *truth { "True" } else { "False" }.into(),
            Self::Number(number) => number.to_string().into(),
            _ => "\0".into(),
        }
    }

    /// Its text, if all of that is known.
    pub fn known(&self) -> Option<Text> {
        Some(self.sketch()).filter(|text| !text.contains('\0'))
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Many(_) => None,
            Self::Null => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            Self::Text(_) => self.known().map(|text| !text.is_empty()),
            Self::List(items) => match &items[..] {
                [only] => only.truth(),
                items => Some(!items.is_empty()),
            },
            Self::Nonzero | Self::Location(_) | Self::Item(_) | Self::Table(_) | Self::Code(_) => Some(true),
        }
    }

    /// This output, and then `more`.
    pub fn followed_by(&self, more: &Self) -> Self {
        match (self.items(), more.items()) {
            (Some([]), None) if matches!(more, Self::Many(_)) => more.clone(),
            (Some(first), Some(second)) => Self::list(first.iter().chain(second).cloned()),
            _ => Self::Unknown,
        }
    }

    /// Output as a variable gets it: a list of one is that object.
    pub fn unwrapped(self) -> Self {
        match self.items() {
            Some([]) => Self::Null,
            Some([only]) => only.clone(),
            _ => self,
        }
    }
}
