//! Bytes → text that is the same however the file was saved.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file without a byte order mark is searched for the zeros of UTF-16.
const SNIFFED_BYTES: usize = 8192;
/// Source may hold the odd control character in a string. More than this share is binary.
const MAX_CONTROL_PERCENT: usize = 1;
/// Without a NUL among them, this many control characters pass in a file of any size.
const TOLERATED_CONTROLS: usize = 16;

/// `None` when the bytes are not text.
pub(super) fn decode(bytes: Vec<u8>) -> Option<String> {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let text = match marked.or_else(|| unmarked_utf16(&bytes)) {
        Some(encoding) => encoding.decode(&bytes).0.trim_start_matches('\u{feff}').to_owned(),
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    };
    if is_binary(&text) {
        return None;
    }
    Some(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// Code is mostly ASCII, which UTF-16 writes as a printable byte beside a zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if !sample.contains(&0) {
        return None;
    }
    let units = sample.as_chunks::<2>().0;
    let is_ascii_text = |low: usize| {
        let is_plain = |unit: &&[u8; 2]| {
            unit[1 - low] == 0 && (unit[low].is_ascii_graphic() || unit[low].is_ascii_whitespace())
        };
        units.iter().filter(is_plain).count() * 3 > units.len()
    };
    [(0, UTF_16LE), (1, UTF_16BE)].into_iter().find(|(low, _)| is_ascii_text(*low)).map(|it| it.1)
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
            WINDOWS_1252.encode(&windows).0.into_owned(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&windows, u16::to_le_bytes),
            utf16(TEXT, u16::to_be_bytes),
        ];
        for form in forms {
            assert_eq!(decode(form.clone()).as_deref(), Some(TEXT), "{form:?}");
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        let every_byte: Vec<u8> = (0..=255).cycle().take(4096).collect();
        let small_numbers = (0..500u16).flat_map(|n| (n % 7).to_le_bytes()).collect();
        for bytes in [every_byte, small_numbers, vec![0; 64], b"\x7fELF\x02\x01\x01\0".to_vec()] {
            assert_eq!(decode(bytes), None);
        }
    }

    #[test]
    fn one_nul_in_a_string_does_not_make_source_binary() {
        let text = format!("const separator = '\0';\n{}", "call(separator);\n".repeat(20));
        assert_eq!(decode(text.clone().into()), Some(text));
        assert_eq!(decode(Vec::new()).as_deref(), Some(""));
    }
}
