//! The places where a name stands as a word and no edge says what it means.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Position, RepoPath, Role, node_key};

/// A hash of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WordHash([u8; 8]);

/// A word that is neither a declaration nor a use that the resolver will judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    pub word: WordHash,
    pub position: Position,
    pub setting: Setting,
}

/// What surrounds a word. Earlier variants are more likely to be a real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Setting {
    /// A call with no known target.
    Call,
    Code,
    Template,
    /// A string or a symbol that spells a name: `"app.tasks.send"`, `:send`.
    Name,
    /// A keyword argument, or a key of an object or of configuration.
    Key,
    /// Any other string that is not prose, such as SQL or a command.
    Text,
    /// A part of a path or a URL.
    Path,
    /// It only repeats a name that is explained nearby, as `__all__` and a closing tag do.
    Echo,
}

/// A file that kg searches for names and does not parse.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub path: RepoPath,
    pub role: Role,
    pub occurrences: Arc<[Occurrence]>,
}

impl WordHash {
    pub fn of(word: &str) -> Self {
        Self(node_key(word).to_le_bytes())
    }

    /// Hashes a name without marks such as `@`, `$` and `?`. Returns `None` for an operator, or a
    /// name of several words.
    pub fn of_name(name: &str) -> Option<Self> {
        word_of(name).map(Self::of)
    }
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a word has several parts. `send_mail`, `sendMail` and `_send` do, while `send` and
/// `Send` do not.
pub fn is_compound(word: &str) -> bool {
    word.contains('_')
        || word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase)
}

/// The one word in a name such as `@title` or `valid?`.
pub fn word_of(name: &str) -> Option<&str> {
    let word = name.trim_matches(|it| !is_in_word(it));
    (!word.is_empty() && word.chars().all(is_in_word)).then_some(word)
}
