//! From a file on disk to clean text.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// Windows-1252 from 0x80 to 0x9F. Above that it is Latin-1. NUL stands for a byte with no meaning.
const WINDOWS_1252: [char; 32] = [
    '€', '\0', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\0', 'Ž', '\0', //
    '\0', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\0', 'ž', 'Ÿ',
];

/// The bytes of a regular file of at most `limit` bytes. Opening a FIFO would hang, so it looks first.
pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("larger than {limit} bytes")));
    }
    read_up_to(&File::open(path)?, metadata.len())
}

/// The next `len` bytes of a file, in one system call.
pub(super) fn read_up_to(file: &File, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len as usize);
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Text as any editor may have saved it, with LF line ends and no BOM or NUL.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = match bytes {
        [0xFF, 0xFE, ..] => from_utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] => from_utf16(bytes, u16::from_be_bytes),
        _ if has_high_zeros(bytes, 1) => from_utf16(bytes, u16::from_le_bytes),
        _ if has_high_zeros(bytes, 0) => from_utf16(bytes, u16::from_be_bytes),
        _ => from_mixed_utf8(bytes),
    };
    // 0x1A is the end-of-file mark that DOS tools append.
    text.retain(|letter| !matches!(letter, '\0' | '\u{1A}' | '\u{FEFF}'));
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Whether this is UTF-16 with no BOM: ASCII leaves zeros on one side of each pair.
fn has_high_zeros(bytes: &[u8], high: usize) -> bool {
    let pairs = bytes.as_chunks::<2>().0.iter().take(512);
    let ascii = pairs.clone().filter(|pair| pair[high] == 0 && pair[1 - high] != 0).count();
    ascii * 4 > pairs.len()
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).flatten().collect()
}

/// UTF-8, in which any other byte is taken as Windows-1252: that is where such bytes come from.
fn from_mixed_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        let stray = |&byte: &u8| WINDOWS_1252.get(usize::from(byte & 0x7F)).copied().unwrap_or(byte.into());
        text.extend(chunk.invalid().iter().map(stray));
    }
    text
}

/// Text without terminal colour codes, other control characters, or blank lines around it.
pub(super) fn tidy(text: &str) -> String {
    let mut pieces = text.split("\u{1B}[");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    plain.extend(pieces.map(|piece| {
        let after_numbers = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        after_numbers.strip_prefix(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(piece)
    }));
    plain.retain(|letter| !letter.is_control() || matches!(letter, '\n' | '\t'));
    let blank = &plain[..plain.len() - plain.trim_start().len()];
    plain[blank.rfind('\n').map_or(0, |end| end + 1)..].trim_end().into()
}

/// FNV-1a in hexadecimal. It is stored, so it must not change with the compiler as std's hash may.
pub(super) fn digest(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    format!("{:016x}", bytes.iter().fold(0xCBF2_9CE4_8422_2325, step))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "# Café\nUse “pnpm” – always.\n";

    #[test]
    fn every_encoding_gives_the_clean_text() {
        let windows = format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"));
        let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        let saved: [Vec<u8>; 8] = [
            windows.clone().into(),
            CLEAN.replace('\n', "\r").into(),
            wide(&windows, u16::to_le_bytes),
            wide(&windows, u16::to_be_bytes),
            wide(CLEAN, u16::to_le_bytes),
            wide(CLEAN, u16::to_be_bytes),
            b"# Caf\xE9\nUse \x93pnpm\x94 \x96 always.\n".into(),
            b"# Caf\xC3\xA9\nUse \x93pnpm\x94 \x96 always.\x81\n\0\0\x1A".into(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), CLEAN, "{bytes:x?}");
        }
    }

    #[test]
    fn text_pasted_from_a_terminal_loses_its_colours() {
        assert_eq!(tidy(" \n\n  \u{1B}[1;32mRun\u{1B}[0m\ttests[0m\u{7}\n\n"), "  Run\ttests[0m");
    }

    #[test]
    fn the_digest_is_standard_fnv() {
        assert_eq!(digest(b"a"), "af63dc4c8601ec8c");
    }
}
