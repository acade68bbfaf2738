//! The `[team]` settings, and the messages for a teammate whose whither is missing or too old.

use semver::Version;

use crate::base::version;

#[derive(Debug, Clone, Default)]
pub(crate) struct Team {
    pub least_version: Option<Version>,
    /// A command or an address.
    pub get_with: Option<String>,
    /// The most that `map --check` lets the instructions for one directory come to, with those from above.
    pub max_chain_bytes: Option<usize>,
}

impl Team {
    /// The line for a person who has no whither. It holds no quote, and nothing that a shell expands.
    pub fn if_missing(&self) -> String {
        format!(
            "whither, which gives your agent the instructions for each directory, is set up here but not installed. {}",
            self.source()
        )
    }

    /// The line for a person whose whither is too old, if this one is.
    pub fn if_too_old(&self) -> Option<String> {
        let own = version::own();
        let least = self.least_version.as_ref().filter(|least| own < **least)?;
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

pub(super) fn least_version(text: &str) -> Result<Version, &'static str> {
    version::parse(text).ok_or("must be a version, such as \"0.3.0\"")
}

/// This text is written into hook commands and adapters, where it must stay text.
pub(super) fn source(text: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -_./:@=+,~#".contains(letter);
    let is_fit = (1..=200).contains(&text.len()) && text.chars().all(is_plain);
    if is_fit { Ok(text.into()) } else { Err("must be up to 200 letters, digits, spaces and -_./:@=+,~#") }
}
