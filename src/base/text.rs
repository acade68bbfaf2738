//! From a file's bytes to its text.

use std::hash::Hasher;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

pub(crate) const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// The text of a payload or of a line of JSON, which can only be UTF-8. PowerShell puts a mark before what it pipes.
#[cfg(feature = "cli")]
pub(crate) fn exact(bytes: &[u8]) -> Result<&str, std::str::Utf8Error> {
    Ok(str::from_utf8(bytes)?.trim_start_matches(BYTE_ORDER_MARK))
}

/// The text of a file that a person saved, with LF line ends. Commands and payloads never come here.
pub(crate) fn decode(bytes: &[u8]) -> String {
    decode_start(bytes, true)
}

/// Like `decode`, for a file's first bytes, which may end inside a character unless they are all of it.
pub(super) fn decode_start(bytes: &[u8], is_whole: bool) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, is_whole);
    // The hint is a web domain. This one settles a close call for Windows-1252.
    let (text, _, _) = detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(bytes);
    let mut text = text.into_owned();
    // Joined files hold stray byte order marks, and DOS tools append 0x1A.
    for (stray, clean) in [(BYTE_ORDER_MARK, ""), ("\0", ""), ("\u{1A}", ""), ("\r\n", "\n"), ("\r", "\n")] {
        // Looking is much faster than replacing, and most files have none of these.
        if text.contains(stray) {
            text = text.replace(stray, clean);
        }
    }
    text
}

/// The text of a file of git's. Git guesses no encoding, so a stray byte in a comment spoils nothing else.
pub(super) fn decode_as_git(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether `decode` can only guess, because the bytes are neither UTF-8 nor UTF-16 with a byte order mark.
pub(crate) fn is_guessed(bytes: &[u8]) -> bool {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 with no mark can pass for UTF-8 with NULs in it.
    is_malformed || text.trim_end_matches(['\0', '\u{1A}']).contains('\0')
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A size for a person, in units of 1,000 bytes.
pub(crate) fn size(bytes: usize) -> String {
    if bytes < 1000 { format!("{bytes} B") } else { format!("{:.1} KB", bytes as f64 / 1000.0) }
}

/// FNV-1a in hexadecimal. It is stored, so it must not change with the compiler as std's hash may.
pub(crate) fn digest(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_usual_encoding_gives_the_clean_text() {
        let clean = "# Café\nUse “pnpm” – always.\n";
        let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let saved: [Vec<u8>; 6] = [
            windows.clone().into(),
            clean.replace('\n', "\r").into(),
            utf16(&windows, u16::to_le_bytes),
            utf16(&windows, u16::to_be_bytes),
            b"# Caf\xE9\nUse \x93pnpm\x94 \x96 always.\n".into(),
            [clean.as_bytes(), b"\0\0\x1A"].concat(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes), clean, "{bytes:x?}");
        }
    }

    #[test]
    fn utf16_with_no_byte_order_mark_gives_its_western_letters() {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(decode(&utf16("# Café\r\nUse pnpm.\r\n", unit)), "# Café\nUse pnpm.\n");
        }
    }

    #[test]
    fn legacy_encodings_are_told_apart() {
        for (encoding, text) in [
            (encoding_rs::WINDOWS_1252, "Don’t push – ask first."),
            (encoding_rs::WINDOWS_1252, "Änderungen müssen geprüft werden."),
            (encoding_rs::WINDOWS_1252, "Lancez les tests après chaque étape."),
            (encoding_rs::WINDOWS_1252, "Añade una prueba. ¿Está bien?"),
            (encoding_rs::WINDOWS_1252, "© Example Ltd, 5 € a seat"),
            (encoding_rs::WINDOWS_1252, "Avoid naïve retries: each costs £5."),
            (encoding_rs::SHIFT_JIS, "変更の前にテストを実行すること。"),
            (encoding_rs::WINDOWS_1251, "Запускайте тесты перед коммитом."),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), text);
        }
    }

    #[test]
    fn the_digest_is_standard_fnv() {
        assert_eq!(digest(b"a"), "af63dc4c8601ec8c");
    }
}
