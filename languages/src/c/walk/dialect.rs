//! Whether a `.h` or `.c` file is C or C++, by its text alone.

use kg_model::Name;
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token, looks_like_macro};
use super::preprocess::Preprocessed;

/// Words that C++ reserves and that C programs seldom use as names.
const CPP_WORDS: &[&str] =
    &["class", "explicit", "friend", "noexcept", "operator", "this", "using", "virtual"];

/// Notices two functions of one name that take different parameters, which C does not allow.
#[derive(Default)]
pub(super) struct Overloads {
    /// By name, and by whether it has a body: C may spell a prototype and its definition differently.
    latest: FxHashMap<(Name, bool), (u32, String)>,
    pub are_found: bool,
}

impl Overloads {
    pub fn note(&mut self, code: &Preprocessed<'_>, key: (Name, bool), at: u32, spelling: &str) {
        // In C, an empty list leaves the parameters open.
        if spelling == "()" || looks_like_macro(&key.0) {
            return;
        }
        if let Some((before, other)) = self.latest.insert(key, (at, spelling.to_owned())) {
            self.are_found |= other != spelling && !code.branches_within(before..at);
        }
    }
}

/// Whether the file has what only C++ allows, outside any test of `__cplusplus`.
pub(crate) fn is_cpp(source: &str) -> bool {
    if !source.starts_with("using ")
        && !["::", "class ", "namespace", "template", "\nusing "]
            .iter()
            .any(|sign| source.contains(sign))
    {
        return false;
    }
    let shows_cpp = |tokens: &[Token<'_>]| match (tokens[0].text, tokens[1].text, tokens[2].text) {
        ("template", "<", "typename" | "class" | ">") | ("using", "namespace", _) => true,
        ("namespace", "{", _) => tokens[0].starts_line,
        ("namespace" | "class", _, "{" | ":" | ";" | "final") => {
            tokens[0].starts_line && tokens[1].is_name()
        }
        ("class", _, _) => tokens[0].starts_line && tokens[1..].iter().all(Token::is_name),
        ("using", _, "=") => tokens[0].starts_line && tokens[1].is_name(),
        ("enum", "class", _) => tokens[2].is_name(),
        ("public" | "protected", ":", _) => tokens[0].starts_line,
        (_, "::", _) => {
            tokens[0].is_name() && tokens[2].is_name() && tokens[0].end() + 2 == tokens[2].start
        }
        _ => false,
    };
    Preprocessed::of(source, false).tokens.windows(3).any(shows_cpp)
}

/// Whether the declaration in which C's grammar failed looks like C++. C can spell each of these
/// signs too, so they count only there.
pub(super) fn hints_at_cpp(tokens: &[Token<'_>], error: u32) -> bool {
    let ends = |token: &Token<'_>| matches!(token.text, ";" | "{" | "}");
    let (before, after) = tokens.split_at(tokens.partition_point(|it| it.start < error));
    let start = before.iter().rposition(ends).map_or(0, |at| at + 1);
    let end = after.iter().position(ends).map_or(tokens.len(), |at| before.len() + at + 1);
    let declaration = &tokens[start..end];
    let is_word = |token: &Token<'_>| token.kind == Kind::Word;
    declaration.iter().any(|it| CPP_WORDS.contains(&it.text))
        || declaration.windows(2).any(|pair| [pair[0].text, pair[1].text] == [")", "const"])
        || declaration.windows(4).any(|four| match [0, 1, 2, 3].map(|at| four[at].text) {
            // A parameter that is a reference, or that has a default.
            ["(" | "," | "const", _, "&", _] => is_word(&four[1]),
            ["(" | ",", _, _, "="] => is_word(&four[1]) && is_word(&four[2]),
            _ => false,
        })
}
