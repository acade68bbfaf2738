//! A hook's command, written for the shell that will run it, and read back.

use anyhow::Result;

use super::program::{KEPT_DIR, PORTABLE, is_whither};

/// Under the home directory. It has a folder for each host whose user has been told to get whither.
const TOLD_DIR: &str = ".local/share/whither/told";
/// To `sh` this prints a quoted text. To PowerShell it prints a backslash, and opens a comment.
const ONLY_FOR_SH: &str = r#"echo "\" <#" >/dev/null; "#;
/// To `sh` this opens a comment. To PowerShell it closes that one, and drops the backslash.
const ONLY_FOR_POWERSHELL: &str = " #> >$null; ";

/// What a broken hook must not do, because the host would then block the tool call.
#[derive(Clone, Copy)]
pub(in crate::hosts) enum BlockedBy {
    ExitStatus,
    /// Without a message on standard error, no exit status blocks.
    StatusWithMessage,
    /// The status blocks, and a message is taken for the reply.
    StatusOrMessage,
}

pub(super) struct HookCommand<'a> {
    pub argv: &'a [String],
    pub host: &'a str,
    pub blocked_by: BlockedBy,
    /// What to print the first time that the program is missing. It holds no `'` and no `\`.
    pub if_missing: Option<String>,
}

impl HookCommand<'_> {
    /// Whether it is for other people's machines too, where whither may be anywhere or missing.
    pub fn is_shared(&self) -> bool {
        self.argv[0] == PORTABLE
    }

    /// For Bash, and for any login shell that a host may use in its place: sh, zsh or fish.
    pub fn for_sh(&self) -> Result<String> {
        let command = shlex::try_join(self.argv.iter().map(String::as_str))?;
        if self.is_shared() {
            let command = format!("{}{command} 2>/dev/null", sh_search());
            let Some(line) = &self.if_missing else { return Ok(format!("{command} || true")) };
            let (told, host) = (format!("~/{TOLD_DIR}"), self.host);
            return Ok(format!(
                "{command} && exit; mkdir -p {told} 2>/dev/null; mkdir {told}/{host} 2>/dev/null && echo '{line}'; true"
            ));
        }
        Ok(match self.blocked_by {
            BlockedBy::StatusOrMessage => format!("{command} 2>/dev/null || true"),
            BlockedBy::ExitStatus => format!("{command} || true"),
            // The status need not be hidden, so `exec` can save the shell a process.
            BlockedBy::StatusWithMessage => {
                format!("test -x {} && exec {command} 2>/dev/null || true", shlex::try_quote(&self.argv[0])?)
            }
        })
    }

    /// This keeps to what Windows PowerShell 5.1 has, which lacks `||`.
    pub fn for_powershell(&self) -> String {
        let search = if self.is_shared() { powershell_search() } else { String::new() };
        let (program, arguments) = (for_single_quotes(&self.argv[0]), self.argv[1..].join(" "));
        let if_missing = self.if_missing.as_ref().map_or_else(String::new, |line| {
            let told = format!("~/{TOLD_DIR}/{}", self.host);
            format!(" if (New-Item -ItemType Directory {told} -ErrorAction Ignore) {{ '{line}' }} ")
        });
        format!("{search}try {{ & '{program}' {arguments} 2>$null }} catch {{{if_missing}}}; exit 0")
    }

    /// For a host that has one command for all systems, and no way to choose its shell.
    pub fn for_sh_and_powershell(&self) -> Result<String> {
        Ok(format!("{ONLY_FOR_SH}{}{ONLY_FOR_POWERSHELL}{}", self.for_sh()?, self.for_powershell()))
    }
}

/// The kept binary comes first, because `whither` on PATH may be the launcher of the npm package.
fn sh_search() -> String {
    format!("PATH=\"$HOME/{KEPT_DIR}:$PATH\" ")
}

fn powershell_search() -> String {
    format!("$env:PATH = \"$HOME/{KEPT_DIR};$env:PATH\"; ")
}

/// PowerShell takes each of these for a single quote, and two in a row for one as text.
const SINGLE_QUOTES: [&str; 5] = ["'", "‘", "’", "‚", "‛"];

fn for_single_quotes(text: &str) -> String {
    SINGLE_QUOTES.iter().fold(text.into(), |text: String, quote| text.replace(quote, &quote.repeat(2)))
}

/// The words of a command that this release or an earlier one wrote for `host`. `None` for any other command.
pub(super) fn argv_in(command: &str, host: &str) -> Option<Vec<String>> {
    let mut argv = powershell_words(command).or_else(|| sh_words(command))?;
    let is_ours = matches!(&argv[..], [program, hook, name, ..] if hook == "hook" && name == host && is_whither(program));
    let end =
        argv.iter().position(|word| ["--part", "2>/dev/null", "2>$null", "||"].contains(&word.as_str()));
    argv.truncate(end.unwrap_or(argv.len()));
    is_ours.then_some(argv)
}

fn sh_words(command: &str) -> Option<Vec<String>> {
    let command = command.trim_start_matches(ONLY_FOR_SH).trim_start_matches(&sh_search());
    let mut words = shlex::split(command)?;
    if let Some(program) = words.get(5)
        && words[..5] == ["test", "-x", program, "&&", "exec"]
    {
        words.drain(..5);
    }
    Some(words)
}

fn powershell_words(command: &str) -> Option<Vec<String>> {
    let call = command.strip_prefix("try { & '")?;
    let (program, arguments) = call.split_at(call.rfind("' hook ")?);
    let program = SINGLE_QUOTES
        .iter()
        .fold(program.into(), |text: String, quote| text.replace(&quote.repeat(2), quote));
    Some([program].into_iter().chain(arguments.split(' ').skip(1).map(String::from)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_back() {
        for program in ["whither", "/opt/it's $odd/whither", "C:/Users/O'Neil’s ' hook /whither.exe"] {
            let argv = [program, "hook", "host", "--mode", "fix"].map(String::from);
            let if_missing = (program == PORTABLE).then(|| r#"{"line":"Get it #1"}"#.into());
            let command = HookCommand {
                argv: &argv,
                host: "host",
                blocked_by: BlockedBy::StatusWithMessage,
                if_missing,
            };
            let other = if command.is_shared() {
                command.for_sh_and_powershell().unwrap()
            } else {
                command.for_powershell()
            };
            for text in [command.for_sh().unwrap(), other] {
                assert_eq!(argv_in(&text, "host"), Some(argv.to_vec()), "{text}");
                assert_eq!(argv_in(&text, "other"), None);
            }
        }
    }
}
