//! Turns a symbol into the text that a model reads.

use kg_model::{FileFacts, RepoPath, Symbol};

use crate::symbols::entry;
use crate::words;

/// Raise this when the same symbol would give another passage.
pub(super) const VERSION: u32 = 1;
const MAX_DOC_WORDS: usize = 40;
const MAX_WORDS: usize = 80;
/// These words are left out, because all code has them and they would make all vectors similar.
const KEYWORDS: &str = "and const def else err false final fn for func function if in int is let match mut new \
    nil none not null ok or override private pub public return self some static str string this throws true var void";

#[derive(Clone)]
pub struct Passage {
    pub text: String,
    pub(super) content: [u8; 16],
}

impl Passage {
    pub(super) fn all_in(path: &RepoPath, facts: &FileFacts, text: &str) -> Vec<Self> {
        let bodies = entry::bodies(&facts.symbols, &Vec::from_iter(text.lines()));
        let passages = facts.described_symbols().zip(bodies).map(|((symbol, shown), body)| Self {
            text: prose(path, symbol, &shown.doc, &body),
            content: entry::content(path, symbol, &shown.doc, &body),
        });
        passages.collect()
    }
}

/// Sentence models know words, not punctuation, and read only the start of a text. So the name and
/// the first paragraph of the documentation come first, and then the words of the code.
fn prose(path: &RepoPath, symbol: &Symbol, doc: &str, body: &[&str]) -> String {
    let spaced = |text: &str| Vec::from_iter(words::split(text)).join(" ").to_lowercase();
    let owner =
        symbol.qualified_name.strip_suffix(symbol.name.as_str()).filter(|it| !it.is_empty());
    let doc = doc.trim_start().lines().take_while(|line| !line.trim().is_empty());
    let doc = Vec::from_iter(doc.flat_map(str::split_whitespace).take(MAX_DOC_WORDS)).join(" ");
    let mut text =
        format!("{} ({}): {doc}", spaced(&symbol.name), spaced(owner.unwrap_or(path.stem())));
    let room = MAX_WORDS.saturating_sub(words::split(&text).count());
    let code = body.iter().flat_map(|line| words::split(line)).map(str::to_lowercase);
    for word in code
        .filter(|word| word.chars().nth(1).is_some() && !KEYWORDS.split(' ').any(|it| it == word))
        .take(room)
    {
        text.extend([" ", &word]);
    }
    text
}
