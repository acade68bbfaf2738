//! PowerShell's own commands, and their parameters. docs/powershell.md gives the format of the table.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

const TABLE: &str = include_str!("table.txt");
const COMMON_VALUES: &str = "ErrorAction=ea WarningAction=wa InformationAction=infa ProgressAction=proga \
    ErrorVariable=ev WarningVariable=wv InformationVariable=iv OutVariable=ov PipelineVariable=pv OutBuffer=ob";
const COMMON_SWITCHES: &str = "Verbose=vb Debug=db WhatIf=wi Confirm=cf";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    SetLocation,
    PushLocation,
    PopLocation,
    GetLocation,
    JoinPath,
    SplitPath,
    /// It prints the files in `Path`.
    Read,
    /// It reads them, and gives something else.
    Load,
    List,
    Search,
    Glance,
    Test,
    Resolve,
    GetItem,
    Write,
    NewItem,
    MakeDir,
    Copy,
    Move,
    Remove,
    /// It reads `Path`, and may make anything at `Destination`.
    Convert,
    ForEach,
    /// It passes on some of its input.
    Filter,
    /// It passes on its arguments.
    Output,
    /// It has no output, and cannot fail.
    Show,
    Fail,
    /// It changes nothing, and its output is not known.
    Inspect,
    StartProcess,
    /// It runs a script block in another shell.
    Job,
    /// It may do anything to the shell.
    Anything,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cmdlet {
    /// Its full name. It is empty for `mkdir`, which is a function.
    pub name: &'static str,
    pub action: Action,
    /// Its indented lines, and the rest of the table.
    lines: &'static str,
}

/// A parameter of a cmdlet or a function.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter<'a> {
    /// Its name and its aliases, joined by `=`.
    pub names: &'a str,
    pub is_switch: bool,
}

impl Cmdlet {
    /// The entry for a name or an alias, in any case. Off Windows, `ls` and its kin are programs.
    pub fn named(written: &str, is_windows: bool) -> Option<Self> {
        let module =
            written.split_once('\\').filter(|(it, _)| it.to_lowercase().starts_with("microsoft.powershell."));
        let written = module.map_or(written, |(_, name)| name);
        let is_verb = |verb| written.starts_with(verb) && !written.contains(['/', '\\', '.']);
        let is_it = |listed: &'static str| {
            let name = if is_windows { listed.strip_prefix('+').unwrap_or(listed) } else { listed };
            name.eq_ignore_ascii_case(written) || name.strip_suffix('*').is_some_and(is_verb)
        };
        let mut rest = TABLE;
        let (line, position) = loop {
            let (line, after) = rest.split_once('\n')?;
            rest = after;
            let line = line.trim_ascii_end();
            if !line.starts_with([' ', '#'])
                && let Some(position) = line.split(' ').position(is_it)
            {
                break (line, position);
            }
        };
        let name = line.split(' ').take(position + 1).filter(|name| name.contains(['-', ':'])).last();
        let lines = &rest[if rest.starts_with(' ') { 0 } else { rest.find("\n ")? + 1 }..];
        let action = Action::deserialize(StrDeserializer::<Error>::new(value(lines, "does"))).ok()?;
        Some(Self { name: name.unwrap_or_default(), action, lines })
    }

    /// The parameters that arguments without a name go to, in order.
    pub fn positions(self) -> impl Iterator<Item = &'static str> {
        value(self.lines, "positions").split_ascii_whitespace()
    }

    pub fn parameters(self) -> Vec<Parameter<'static>> {
        Parameter::listed(value(self.lines, "values"), value(self.lines, "switches"))
    }
}

impl<'a> Parameter<'a> {
    pub fn name(self) -> &'a str {
        self.names.split('=').next().unwrap_or_default()
    }

    /// Those that every cmdlet has.
    pub fn common() -> Vec<Self> {
        Self::listed(COMMON_VALUES, COMMON_SWITCHES)
    }

    fn listed(values: &'a str, switches: &'a str) -> Vec<Self> {
        let each = |list: &'a str, is_switch| {
            list.split_ascii_whitespace().map(move |names| Self { names, is_switch })
        };
        each(values, false).chain(each(switches, true)).collect()
    }

    /// The parameter that has this name, or else the only one that starts so. One of `own` wins over a common one.
    pub fn find(written: &str, own: &[Self], common: &[Self]) -> Option<Self> {
        let is_exact = |it: &&Self| it.names.split('=').any(|name| name.eq_ignore_ascii_case(written));
        let starts_so = |it: &&Self| {
            it.names
                .split('=')
                .any(|name| name.get(..written.len()).is_some_and(|it| it.eq_ignore_ascii_case(written)))
        };
        own.iter().chain(common).find(is_exact).copied().or_else(|| {
            let list = if own.iter().any(|it| starts_so(&it)) { own } else { common };
            let mut matches = list.iter().filter(starts_so);
            matches.next().filter(|_| matches.next().is_none()).copied()
        })
    }
}

/// The words after `key:` in the first entry of `lines`.
fn value(lines: &'static str, key: &str) -> &'static str {
    let mut entry = lines.lines().map_while(|line| line.strip_prefix("  "));
    entry.find_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_listed_once_and_has_an_action() {
        let lines = TABLE.lines().filter(|line| !line.starts_with([' ', '#']));
        let mut seen = std::collections::BTreeSet::new();
        for name in lines.flat_map(str::split_whitespace).map(|name| name.trim_start_matches('+')) {
            assert!(Cmdlet::named(name, true).is_some(), "{name}");
            assert!(seen.insert(name.to_lowercase()), "{name}");
        }
    }

    #[test]
    fn some_aliases_are_only_on_windows() {
        assert_eq!(Cmdlet::named("LS", true).map(|it| it.name), Some("Get-ChildItem"));
        assert!(Cmdlet::named("ls", false).is_none());
    }

    #[test]
    fn a_parameter_may_be_shortened_while_it_is_the_only_match() {
        let own = Cmdlet::named("cd", false).unwrap().parameters();
        let find = |written| Parameter::find(written, &own, &Parameter::common()).map(Parameter::name);
        let found = ["lit", "PAT", "pa", "ea", "errora", "x"].map(find);
        assert_eq!(
            found,
            [Some("LiteralPath"), Some("Path"), None, Some("ErrorAction"), Some("ErrorAction"), None]
        );
    }
}
