//! What can be told from program text that is given inline.

use super::operand::looks_like_path;
use crate::base::path_text::file_name;

/// The quoted names of files in subdirectories, if `code` opens any file at all.
pub(super) fn quoted_files(code: &str) -> impl Iterator<Item = &str> {
    const MOST: usize = 16;
    let opens = "open( Path( File( FileSync( File. file( require(".split(' ').any(|call| code.contains(call));
    let is_file = |text: &&str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) || !byte.is_ascii())
            && file_name(text).contains('.')
            && looks_like_path(text)
    };
    if opens { code } else { "" }.split(['"', '\'']).filter(is_file).take(MOST)
}

/// Whether it holds no `w`, `W` or `e`, as a command or as a flag of `s`. In doubt, it may.
pub(super) fn sed_is_plain(script: &str) -> bool {
    let mut rest = script.as_bytes();
    while let [command, tail @ ..] = rest {
        let after = match command {
            b'/' => past(tail, b'/'),
            b's' | b'y' => tail.split_first().and_then(|(&mark, tail)| {
                let flags = past(past(tail, mark)?, mark)?;
                Some(&flags[flags.iter().take_while(|flag| b"gpiImM0123456789".contains(flag)).count()..])
            }),
            b'a' | b'i' | b'c' | b'#' => Some(past(tail, b'\n').unwrap_or_default()),
            _ if b"0123456789$,~+!;{} \t\npPdDnNgGhHxlqQz=I".contains(command) => Some(tail),
            _ => None,
        };
        let Some(after) = after else {
            return !script.contains(['w', 'W', 'e']);
        };
        rest = after;
    }
    true
}

/// What follows the first `mark` that has no backslash before it and is outside brackets.
fn past(mut text: &[u8], mark: u8) -> Option<&[u8]> {
    let mut bracket = false;
    loop {
        text = match text {
            // Seds differ on whether this ends the pattern.
            [byte, ..] if *byte == mark && bracket && mark != b'\n' => return None,
            [byte, rest @ ..] if *byte == mark => return Some(rest),
            [b'\\', _, rest @ ..] => rest,
            [byte, rest @ ..] => {
                bracket = *byte == b'[' || bracket && *byte != b']';
                rest
            }
            [] => return None,
        };
    }
}

/// Whether it runs no command, loads no other source and redirects no output.
pub(super) fn awk_is_plain(program: &str) -> bool {
    let piped = program.contains('|') && (program.contains("getline") || program.contains("print"));
    let redirected = program.find("print").is_some_and(|print| program[print..].contains('>'));
    !(piped || redirected || program.contains("system") || program.contains('@'))
}
