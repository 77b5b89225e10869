//! The text of a file, as kg may show it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use kg_model::{FileFacts, SymbolIx};

use crate::{extract_isolated, secrets};

/// The text has `\n` line ends and no byte order mark, and its keys and tokens are masked.
#[derive(Clone)]
pub struct Text {
    shown: String,
    /// The original text, kept only if something was masked.
    unmasked: Option<String>,
    is_valid: bool,
}

impl Text {
    pub(super) fn new(text: String, is_valid: bool) -> Self {
        match secrets::mask(&text) {
            Cow::Owned(shown) => Self { shown, unmasked: Some(text), is_valid },
            Cow::Borrowed(_) => Self { shown: text, unmasked: None, is_valid },
        }
    }

    /// Whether it was decoded without replacing any byte.
    pub fn is_valid(&self) -> bool {
        self.is_valid
    }

    /// The text with its secrets, or `None` if it has none. It is only for hashing and comparing,
    /// and must never be shown.
    pub fn unmasked(&self) -> Option<&str> {
        self.unmasked.as_deref()
    }

    /// Like [`FileFacts::line_hashes`].
    pub fn line_hashes(&self) -> impl Iterator<Item = u32> {
        self.as_written().lines().map(FileFacts::hash_line)
    }

    /// Replaces the hashes in `facts` with those of the unmasked text.
    ///
    /// Stored evidence is tied to these hashes, so it stays valid even if another version of kg
    /// masks other secrets.
    pub fn restore_hashes(&self, facts: &mut FileFacts) {
        let Some(unmasked) = self.unmasked() else { return };
        *facts.line_hashes = self.line_hashes().collect();
        let Ok(written) = extract_isolated(facts.language, unmasked) else { return };
        let both = (0..facts.symbols.len().min(written.symbols.len())).map(SymbolIx::new);
        let masked = both.filter(|&at| {
            facts.description(at).signature != written.description(at).signature
                || facts[at].decorators != written[at].decorators
        });
        facts.masked_heads = masked.map(|at| (at, written.head_hash(at))).collect();
    }

    pub(crate) fn as_written(&self) -> &str {
        self.unmasked().unwrap_or(&self.shown)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text.to_owned(), true)
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.shown
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.shown
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown.fmt(f)
    }
}
