//! What a team asks of its members' copies of whither, and what those who fall short are told.

use std::fmt;

#[derive(Debug, Clone, Default)]
pub(crate) struct Team {
    pub least_version: Option<Release>,
    /// A command or an address.
    pub get_with: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release([u32; 3]);

impl Team {
    /// The line for a person who has no whither. It holds no quote, and nothing that a shell expands.
    pub fn if_missing(&self) -> String {
        format!(
            "whither, which gives your agent the rules of each directory, is set up here but not installed. {}",
            self.source()
        )
    }

    /// The line for a person whose whither is too old, if this one is.
    pub fn if_too_old(&self) -> Option<String> {
        let own = Release::parse(env!("CARGO_PKG_VERSION")).ok()?;
        let least = self.least_version.filter(|least| own < *least)?;
        Some(format!(
            "whither is at {own}, and goes on working, but whither.toml asks for {least} or later. \
             Upgrade it, and then run `whither install`. {}",
            self.source()
        ))
    }

    /// The sentence on how to get whither.
    pub fn source(&self) -> String {
        match &self.get_with {
            Some(source) => format!("The project says to get it with: {source}"),
            None => "Get it as the npm package, the wheel or the archive of a whither release.".into(),
        }
    }
}

impl Release {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers = text.trim_start_matches(">=").trim_start().trim_start_matches('v').split('.');
        match numbers.map(str::parse).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[major]) => Ok(Self([major, 0, 0])),
            Ok(&[major, minor]) => Ok(Self([major, minor, 0])),
            Ok(&[major, minor, patch]) => Ok(Self([major, minor, patch])),
            _ => Err("must be a version, such as \"0.2.0\""),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// This text is written into hook commands and adapters, where it must stay text.
pub(super) fn source(text: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -_./:@=+,~#".contains(letter);
    let is_fit = (1..=200).contains(&text.len()) && text.chars().all(is_plain);
    is_fit.then(|| text.into()).ok_or("must be up to 200 letters, digits, spaces and -_./:@=+,~#")
}
