//! Makes a command report, out of band, the directories that analysis could not resolve.
//!
//! Run what [`wrap`] returns in place of the command, [`read`] the file that it wrote, and [`merge`]
//! the records into the answer.

mod instrument;
mod records;

pub use records::{Record, merge, read};

use crate::analysis::{Flavor, Machine};
use crate::analyzer::{Analysis, OpenRequest};
use crate::api::{Error, Request, Shell, ShellModel};
use crate::config::Config;
use crate::syntax::Tree;
use instrument::{Recorder, quote};

/// A command to run in place of the request's, in the same shell, with the same output, status and
/// effects. It appends its records to the file `out`, which should be an absolute path.
///
/// A command for a shell other than Bash and zsh comes back as it is, and reports nothing.
pub fn wrap(request: &Request, out: &str) -> Result<String, Error> {
    if !request.shell.may_be_rewritten() {
        return Ok(request.command.clone());
    }
    Ok(wrap_analyzed(&OpenRequest::without_project(request, Config::default()).analyze()?, out))
}

/// Like [`wrap`], for a command that has been analysed already.
pub(crate) fn wrap_analyzed(analysis: &Analysis, out: &str) -> String {
    let Machine { shell, shell_model, .. } = analysis.analyzer.machine;
    if shell == Shell::Powershell {
        return analysis.command.to_owned();
    }
    let recorder = Recorder { out, shell };
    let (body, outlives) = match analysis.script.as_ref().and_then(Tree::bash) {
        Some(script) => {
            let (text, outlives) = recorder.instrument(analysis.command, script, &analysis.trace);
            // After an `eval` whose text ends in a backslash, Bash misreads the next line unless it is empty.
            (if script.open_ended { format!("eval {};", quote(&text)) } else { text + "\n\n" }, outlives)
        }
        // What may be a syntax error must not swallow the lines that follow it.
        None => (format!("eval {};", quote(analysis.command)), false),
    };
    let end = Recorder::quietly("__whither end");
    let (arm, disarm) = match (shell, shell_model) {
        (Shell::Zsh, _) => (
            format!("__whither_exit() {end}; zshexit_functions+=(__whither_exit)"),
            "zshexit_functions=(${zshexit_functions:#__whither_exit}); unset -f __whither_exit".to_owned(),
        ),
        (_, model) => {
            // A shell that is not new may have an EXIT trap of its own, which must still run.
            let earlier = if model == Some(ShellModel::Fresh) {
                ""
            } else {
                r#"$(eval "set -- $(trap -p EXIT)"; printf %s "${3-}")"#
            };
            (
                format!("__whither_trap={earlier}; trap {} EXIT", quote(&format!(r#"{end}; eval "$__whither_trap""#))),
                r#"case $(trap -p EXIT) in *__whither*) trap -- "${__whither_trap:--}" EXIT;; esac; unset __whither_trap"#.to_owned(),
            )
        }
    };
    // A function that the command defines can be called after it, and must then record nothing.
    let forget = if outlives { "__whither() { return; }" } else { "unset -f __whither" };
    let (save, restore) = if analysis.command.contains("$?") {
        ("__whither_status=$?; ", r#"eval "unset __whither_status; (exit $__whither_status) && :" && :; "#)
    } else {
        ("", "")
    };
    let define = recorder.definition(Flavor::Bash);
    let done = format!(
        r#"__whither_done() {{ __whither end; set -- "$?"; {disarm}; {forget}; unset -f __whither_done; return "$1"; }}"#
    );
    // zsh leaves its last command's redirections in place for the EXIT trap. An empty group keeps `$?` and `$_`.
    let last = if shell == Shell::Zsh { " && { }" } else { "" };
    // All of this is on the command's first line, so that line numbers stay as they were.
    format!("{save}{define}; {done}; {arm}; {restore}{body}{}{last}", Recorder::quietly("__whither_done"))
}
