//! Decodes bytes into text that is the same whatever encoding and line ends the file was saved
//! with.

use std::borrow::Cow;

use encoding_rs::UTF_8;

/// Source may hold the odd control character in a string. More than this share is binary.
const MAX_CONTROL_PERCENT: usize = 1;
/// Without a NUL among them, this many control characters pass in a file of any size.
const TOLERATED_CONTROLS: usize = 16;

/// The text in the encoding that a byte order mark names, else in UTF-8, and whether the bytes were
/// valid in it. Those that were not become U+FFFD.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, has_errors) = UTF_8.decode(bytes);
    (text, !has_errors)
}

/// Like [`decode`], with `\n` line ends. `None` when the bytes are not text.
pub(super) fn decode_lines(bytes: &[u8]) -> Option<(String, bool)> {
    let (text, is_valid) = decode(bytes);
    if is_binary(&text) {
        return None;
    }
    let has_returns = text.contains('\r');
    let text = if has_returns {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    };
    Some((text, is_valid))
}

fn is_binary(text: &str) -> bool {
    let is_control = |byte: &u8| *byte < b' ' && !matches!(byte, b'\t'..=b'\r' | 0x1b);
    let controls = text.bytes().filter(is_control).count();
    controls * 100 > text.len() * MAX_CONTROL_PERCENT
        && (controls > TOLERATED_CONTROLS || text.contains('\0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "def café():\n    return '€ ß'\n";

    fn text_of(bytes: &[u8]) -> Option<String> {
        decode_lines(bytes).map(|(text, _)| text)
    }

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let windows = TEXT.replace('\n', "\r\n");
        let forms = [
            TEXT.into(),
            marked.clone().into(),
            windows.clone().into(),
            TEXT.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
        ];
        for form in forms {
            assert_eq!(decode_lines(&form), Some((TEXT.into(), true)), "{form:?}");
        }
    }

    #[test]
    fn an_invalid_byte_costs_only_itself() {
        let bytes = ["größe # it".as_bytes(), b"\x92s"].concat();
        assert_eq!(decode(&bytes), ("größe # it\u{fffd}s".into(), false));
    }

    #[test]
    fn binary_data_is_not_text() {
        let every_byte: Vec<u8> = (0..=255).cycle().take(4096).collect();
        let small_numbers = (0..500u16).flat_map(|n| (n % 7).to_le_bytes()).collect();
        for bytes in [every_byte, small_numbers, vec![0; 64], b"\x7fELF\x02\x01\x01\0".to_vec()] {
            assert_eq!(text_of(&bytes), None);
        }
    }

    #[test]
    fn one_nul_in_a_string_does_not_make_source_binary() {
        let text = format!("const separator = '\0';\n{}", "call(separator);\n".repeat(20));
        assert_eq!(text_of(text.as_bytes()), Some(text));
        assert_eq!(text_of(&[]).as_deref(), Some(""));
    }
}
