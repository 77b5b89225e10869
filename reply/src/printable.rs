//! Keeps the control characters of a checkout away from terminals.

use std::borrow::Cow;
use std::fmt::Write;

/// `text` with control characters spelled out, line ends and tabs excepted.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            // This is JSON's own escape, so text that is JSON keeps its meaning.
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Escapes a cell, so that no spreadsheet takes text such as `=1+1` for a formula.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(text))
}

/// Bidirectional overrides count: they make a line read differently from how it runs.
fn is_unsafe(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_and_json_keeps_its_meaning() {
        let text = "a\u{1b}[2J\u{9b}\u{202e}\té\n";
        assert_eq!(printable(text), "a\\u001b[2J\\u009b\\u202e\té\n");
        let json = serde_json::to_string(text).unwrap();
        assert_eq!(serde_json::from_str::<String>(&printable(&json)).unwrap(), text);
    }
}
