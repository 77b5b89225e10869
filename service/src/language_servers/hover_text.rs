//! What may be shown of a server's hover. A server reads every file, also those that kg leaves alone.

use std::borrow::Cow;
use std::ops::Range;

use kg_model::{FileIx, Place, RepoPath};
use kg_project::{Analysis, is_secret, secrets};
use kg_resolvers::lsp::{Definition, Hover};

/// Shorter strings are not masked, since they cannot be secrets.
const MIN_STRING_BYTES: usize = 4;

/// The hover's text with secrets masked, or `None` if the name is declared in an ignored or secret
/// file.
///
/// Dependencies are usually ignored too, but they are shown, since that is what a hover is for.
pub(super) fn shown(hover: &Hover, asked: Place, analysis: &Analysis) -> Option<String> {
    let is_hidden = |Definition { file, is_external, place, .. }: &Definition| {
        let is_secret_name = file.rsplit('/').next().and_then(RepoPath::new);
        place.is_none() && !is_external || is_secret_name.is_some_and(|name| is_secret(&name))
    };
    if hover.definitions.iter().any(is_hidden) {
        return None;
    }
    let mut text = secrets::mask(&hover.text);
    if !hover.definitions.iter().any(|it| it.is_external) {
        let near = hover.definitions.iter().filter_map(|it| it.place).chain([asked]);
        let files = near.map(|place| place.file).chain((0..analysis.files.len()).map(FileIx::new));
        mask_unknown_strings(&mut text, files.filter_map(|file| analysis.text(file)));
    }
    Some(text.into_owned())
}

/// Masks the strings that no indexed file contains. A type such as `Literal['…']` can hold a value
/// from an ignored file.
fn mask_unknown_strings(text: &mut Cow<'_, str>, mut sources: impl Iterator<Item = String>) {
    let mut unknown = strings_in(text);
    while !unknown.is_empty()
        && let Some(source) = sources.next()
    {
        // A server cuts a long string short.
        unknown.retain(|it| !source.contains(text[it.clone()].trim_end_matches(['.', '…'])));
    }
    for string in unknown {
        text.to_mut().replace_range(string.clone(), &secrets::placeholder(string.len()));
    }
}

/// What stands between quotes on one line. An apostrophe within a word opens nothing.
fn strings_in(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut strings, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let (quote, before) = (bytes[at], &bytes[..at]);
        let word = before.iter().rev().take(2).take_while(|it| it.is_ascii_alphanumeric()).count();
        at += 1;
        if quote == b'"' || quote == b'\'' && (word == 0 || word == 1 && before.ends_with(b"b")) {
            let start = at;
            while at < bytes.len() && bytes[at] != quote && bytes[at] != b'\n' {
                at += 1 + usize::from(bytes[at] == b'\\');
            }
            if bytes.get(at) == Some(&quote) && at - start >= MIN_STRING_BYTES {
                strings.push(start..at);
            }
            at += 1;
        }
    }
    strings
}
