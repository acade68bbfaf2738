//! The shell's variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Object;

pub(crate) type Text = Rc<str>;

/// The variables that change what a cd or a word means, and of which the analysis assumes something.
pub(crate) const STEERING: [&str; 4] = ["HOME", "CDPATH", "IFS", "GLOBIGNORE"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Value {
    /// Nothing is known, not even whether it is set.
    #[default]
    Unknown,
    /// Set, to something that is not known.
    SomeText,
    Unset,
    Text(Text),
    Array(Rc<[Text]>),
    /// An array whose elements are not known.
    SomeArray,
    /// The value of one of PowerShell's own variables.
    Object(Object),
}

impl Value {
    pub fn of(text: Option<impl Into<Text>>) -> Self {
        text.map_or(Self::SomeText, |text| Self::Text(text.into()))
    }

    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_) | Self::SomeArray)
    }

    /// Keeps only what also holds of `other`.
    pub fn join(&mut self, other: &Self) {
        let is_set = |value: &Self| matches!(value, Self::SomeText | Self::Text(_));
        if self != other {
            *self = match (&*self, other) {
                (a, b) if a.is_array() || b.is_array() => Self::SomeArray,
                (a, b) if is_set(a) && is_set(b) => Self::SomeText,
                _ => Self::Unknown,
            };
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Variable {
    pub value: Value,
    /// Certainly exported. Any other may be too, if the shell inherited it.
    pub exported: bool,
    pub readonly: bool,
    /// It has an attribute, such as `-i` or `-A`, that changes what is assigned to it.
    pub converts: bool,
    /// It is set for one command, which has not changed it.
    pub temporary: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Variables {
    named: BTreeMap<Text, Variable>,
    /// A variable of unknown name was set, so even CDPATH and IFS have lost their defaults.
    pub forgotten: bool,
    /// What the locals of the running functions hide, innermost last.
    pub shadowed: Vec<(Text, Option<Variable>)>,
}

impl Variables {
    pub fn size(&self) -> usize {
        self.named.len() + self.shadowed.len()
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.named.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Text, &Variable)> {
        self.named.iter()
    }

    /// Forgets the values that set-up may replace: all but those that steer the shell.
    pub fn forget_ordinary(&mut self) {
        for (_, variable) in
            self.named.iter_mut().filter(|(name, it)| !it.readonly && !STEERING.contains(&&***name))
        {
            variable.value.join(&Value::Unknown);
        }
    }

    pub fn value(&self, name: &str) -> Value {
        match (self.get(name), name) {
            (Some(variable), _) => variable.value.clone(),
            _ if self.forgotten => Value::Unknown,
            (_, "CDPATH" | "GLOBIGNORE") => Value::Unset,
            (_, "IFS") => Value::Text(" \t\n".into()),
            (_, "PATH" | "SHELL" | "UID" | "EUID" | "PPID" | "SHLVL" | "OSTYPE" | "OPTIND") => {
                Value::SomeText
            }
            _ => Value::Unknown,
        }
    }

    pub fn entry(&mut self, name: &str) -> &mut Variable {
        let value = self.value(name);
        let variable = self.named.entry(name.into()).or_insert(Variable { value, ..Variable::default() });
        variable.temporary = false;
        variable
    }

    /// Puts back what `get` gave earlier.
    pub fn restore(&mut self, name: Text, variable: Option<Variable>) {
        match variable {
            Some(variable) => self.named.insert(name, variable),
            None => self.named.remove(&name),
        };
    }

    /// Drops the locals beyond the first `kept`.
    pub fn unshadow(&mut self, kept: usize) {
        for (name, variable) in self.shadowed.split_off(kept.min(self.shadowed.len())).into_iter().rev() {
            self.restore(name, variable);
        }
    }

    pub fn forget_all(&mut self) {
        self.forgotten = true;
        for variable in self.named.values_mut().filter(|variable| !variable.readonly) {
            variable.value.join(&Value::Unknown);
        }
    }

    pub fn forget_if(&mut self, is_stale: impl Fn(&Value) -> bool) {
        let hidden = self.shadowed.iter_mut().filter_map(|(_, variable)| variable.as_mut());
        for variable in self.named.values_mut().chain(hidden).filter(|variable| is_stale(&variable.value)) {
            variable.value = Value::Unknown;
        }
    }

    /// What a child process is certain to inherit.
    pub fn exported(&self) -> Self {
        let passed = self.named.iter().filter(|(name, variable)| variable.exported && &***name != "IFS");
        let named = passed.map(|(name, variable)| {
            let value = if variable.value.is_array() { Value::Unknown } else { variable.value.clone() };
            (Rc::clone(name), Variable { value, exported: true, ..Variable::default() })
        });
        Self { named: named.collect(), forgotten: self.forgotten, shadowed: Vec::new() }
    }

    /// Keeps only what also holds in `other`. False if what is left cannot be described.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut describable = self.shadowed == other.shadowed;
        for name in other.named.keys() {
            self.entry(name);
        }
        for (name, ours) in &mut self.named {
            let theirs = other.get(name).cloned().unwrap_or_default();
            describable &= ours.readonly == theirs.readonly;
            ours.value.join(&other.value(name));
            if ours.exported != theirs.exported && &**name == "CDPATH" {
                describable = false;
            }
            ours.exported &= theirs.exported;
            ours.converts |= theirs.converts;
        }
        self.forgotten |= other.forgotten;
        describable
    }
}

/// Whether the shell itself keeps changing the variable.
pub(crate) fn is_volatile(name: &str) -> bool {
    let names = "_ RANDOM SRANDOM SECONDS LINENO FUNCNAME DIRSTACK PIPESTATUS HISTCMD GROUPS EPOCHSECONDS \
        EPOCHREALTIME BASH BASHPID BASHOPTS";
    let of_bash = "ALIASES ARGC ARGV ARGV0 CMDS COMMAND COMPAT EXECUTION_STRING LINENO LOADABLES_PATH MONOSECONDS \
        REMATCH SOURCE SUBSHELL TRAPSIG VERSINFO VERSION XTRACEFD";
    match name.strip_prefix("BASH_") {
        Some(rest) => of_bash.split(' ').any(|own| own == rest),
        None => names.split(' ').any(|own| own == name),
    }
}
