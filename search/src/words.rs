//! Splits text and identifiers into the words that are searched.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{RawTokenizer, Stemmer, TextAnalyzer, Token, TokenStream, Tokenizer};

/// A longer run of letters is data, such as a hash.
const MAX_WORD_BYTES: usize = 40;
const MAX_REMEMBERED_STEMS: usize = 50_000;

/// `parseHTTPHeader_v2` gives `parse`, `HTTP`, `Header`, `v` and `2`.
pub(crate) fn split(text: &str) -> Words<'_> {
    Words(text)
}

/// An identifier without its case and its separators, as people half remember it.
pub(crate) fn folded(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) fn stem(word: &str) -> String {
    let mut stem = String::new();
    STEMS.with_borrow_mut(|stems| stems.write(word, &mut stem));
    stem
}

pub(crate) struct Words<'a>(&'a str);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Upper,
    Lower,
    Digit,
    /// A character of a script with neither case nor spaces. Each one counts as a word.
    Ideograph,
    Separator,
}

impl Class {
    fn of(character: char) -> Self {
        match character {
            'a'..='z' => Self::Lower,
            'A'..='Z' => Self::Upper,
            '0'..='9' => Self::Digit,
            '\0'..='\x7f' => Self::Separator,
            '\u{3040}'..='\u{9fff}' => Self::Ideograph,
            _ if character.is_uppercase() => Self::Upper,
            _ if character.is_alphanumeric() => Self::Lower,
            _ => Self::Separator,
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(|it| Class::of(it) == Class::Separator);
        let mut characters = text.char_indices().map(|(at, it)| (at, Class::of(it)));
        let (mut last_at, mut last) = characters.next()?;
        let mut end = text.len();
        for (at, class) in characters {
            let boundary = match (last, class) {
                // The `s` of `URLs` is a plural, where the `H` of `HTTPHeader` starts a word.
                (Class::Upper, Class::Lower) if last_at > 0 && !is_plural(&text[at..]) => last_at,
                (Class::Upper, Class::Lower) => 0,
                _ if class != last || class == Class::Ideograph => at,
                _ => 0,
            };
            if boundary > 0 {
                end = boundary;
                break;
            }
            (last_at, last) = (at, class);
        }
        self.0 = &text[end..];
        Some(&text[..end])
    }
}

fn is_plural(rest: &str) -> bool {
    rest.strip_prefix('s').is_some_and(|after| !after.starts_with(char::is_lowercase))
}

thread_local! {
    static STEMS: RefCell<Stems> = RefCell::new(Stems {
        stemmer: TextAnalyzer::builder(RawTokenizer::default()).filter(Stemmer::default()).build(),
        known: FxHashMap::default(),
    });
}

/// Code repeats few words many times, and stemming costs far more than a look-up.
struct Stems {
    stemmer: TextAnalyzer,
    known: FxHashMap<Box<str>, Box<str>>,
}

impl Stems {
    fn write(&mut self, word: &str, stem: &mut String) {
        stem.clear();
        if let Some(known) = self.known.get(word) {
            return stem.push_str(known);
        }
        self.stemmer.token_stream(&word.to_lowercase()).process(&mut |it| stem.push_str(&it.text));
        if self.known.len() == MAX_REMEMBERED_STEMS {
            self.known.clear();
        }
        self.known.insert(word.into(), stem.as_str().into());
    }
}

/// [`split`] and [`stem`], for the index.
#[derive(Clone, Default)]
pub(crate) struct StemmedWords(Token);

pub(crate) struct Stream<'a> {
    words: Words<'a>,
    token: &'a mut Token,
}

impl Tokenizer for StemmedWords {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        self.0.reset();
        Stream { words: split(text), token: &mut self.0 }
    }
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        let Some(word) = self.words.find(|word| word.len() <= MAX_WORD_BYTES) else { return false };
        self.token.position = self.token.position.wrapping_add(1);
        STEMS.with_borrow_mut(|stems| stems.write(word, &mut self.token.text));
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_in_every_style() {
        for (text, words) in [
            ("parseHTTPHeader_v2", "parse HTTP Header v 2"),
            ("__MAX_SIZE__, kebab-case", "MAX SIZE kebab case"),
            ("allURLs IDsOf HTTPServer IOstream", "all URLs IDs Of HTTP Server I Ostream"),
            ("größeÄndern 解析x", "größe Ändern 解 析 x"),
            ("(*)", ""),
        ] {
            assert_eq!(Vec::from_iter(split(text)).join(" "), words);
        }
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        assert_eq!(["Parsing", "parses", "PARSE"].map(stem), ["pars"; 3]);
    }
}
