//! The lines that an edit changes, without the secrets that may share those lines.

use kg_queries::secrets;
use similar::TextDiff;

pub(super) fn of(before: &str, after: &str) -> String {
    let diff = TextDiff::from_lines(before, after).unified_diff().context_radius(0).to_string();
    secrets::mask(&diff).into_owned()
}

/// `diff` with each quoted value left out, unless the edit wrote it.
pub(super) fn without_values(diff: &str, before: &str, after: &str) -> String {
    let (mut shown, mut rest) = (String::new(), diff);
    while let Some(start) = rest.find(['"', '\'']) {
        let (head, tail) = rest.split_at(start);
        let (string, tail) = tail.split_at(length_of_string(tail));
        let is_key = tail.trim_start_matches(' ').starts_with([':', '=']);
        let is_written = after.matches(string).count() > before.matches(string).count();
        shown.extend([head, if is_key || is_written { string } else { "\"…\"" }]);
        rest = tail;
    }
    shown + rest
}

/// With its quotes. One that is not closed ends with its line.
fn length_of_string(text: &str) -> usize {
    let (quote, mut bytes) = (text.as_bytes()[0], text.bytes().enumerate().skip(1));
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\n' => return at,
            b'\\' if quote == b'"' => _ = bytes.next(),
            _ if byte == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}
