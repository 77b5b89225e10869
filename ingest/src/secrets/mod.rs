//! What kg never shows: files that are named as secrets, and keys and tokens in any other file.

mod keys;
mod names;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub use names::is_secret;

/// Letters are valid wherever a key or a token can stand, so masked code parses as before.
const MASK: &str = "REDACTED";
const PADDING: char = 'X';

/// One pass finds every token and the start of every key.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [keys::STARTS, tokens::FORMS].concat().join("|");
    Regex::new(&format!("(?-u){forms}")).expect("the forms are valid patterns")
});

/// The bytes of `text` that are private keys or tokens.
///
/// The ranges are sorted, do not overlap, and hold only ASCII and no line end.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut secrets, mut at) = (Vec::new(), 0);
    while let Some(found) = CANDIDATE.captures_at(text, at) {
        let whole = found.get_match().range();
        if found.name(keys::HEADER).is_some() {
            secrets.extend(keys::after_header(text, whole.clone()));
        } else if found.name(keys::BODY).is_some() {
            secrets.extend(keys::without_header(text, whole.start));
        } else {
            secrets.extend(tokens::secret_in(text, &found));
        }
        at = secrets.last().map_or(0, |last: &Range<usize>| last.end).max(whole.end);
    }
    secrets
}

/// `text` with each secret overwritten at the same length, so that no position moves.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    for secret in secrets {
        masked.push_str(&text[masked.len()..secret.start]);
        masked.push_str(&placeholder(secret.len()));
    }
    masked.push_str(&text[masked.len()..]);
    Cow::Owned(masked)
}

/// What stands for a secret of `length` characters.
pub fn placeholder(length: usize) -> String {
    let word = if length >= MASK.len() { MASK } else { "" };
    word.chars().chain(std::iter::repeat(PADDING)).take(length).collect()
}
