//! The places where a name stands as a word and no edge says what it means.

use serde::{Deserialize, Serialize};

use crate::facts::Visibility;
use crate::{Family, Position, RepoPath, Role, SourceFile, Symbol, SymbolKind, node_key};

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

/// What surrounds a word. The earlier ones are likelier to be a use.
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
    pub occurrences: Vec<Occurrence>,
}

/// What decides whether a word in some setting could mean a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reach {
    family: Family,
    is_data: bool,
    is_type: bool,
    is_exported: bool,
    is_member: bool,
    /// Its name has several parts, so it is unlikely to stand anywhere by chance.
    is_compound: bool,
    /// The word is `title`, and the symbol `getTitle`.
    is_accessor: bool,
}

impl WordHash {
    pub fn of(word: &str) -> Self {
        Self(node_key(word).to_le_bytes())
    }

    /// Without marks such as `@`, `$` and `?`. `None` for an operator, or a name of several words.
    pub fn of_name(name: &str) -> Option<Self> {
        word_of(name).map(Self::of)
    }
}

impl Reach {
    /// The words that could stand for `symbol`.
    pub fn of(
        file: &SourceFile,
        symbol: &Symbol,
    ) -> impl Iterator<Item = (WordHash, Self)> + use<> {
        let family = file.facts.language.family();
        let name = match symbol.kind {
            SymbolKind::Module | SymbolKind::Namespace | SymbolKind::Section => None,
            SymbolKind::Constructor => symbol.qualified_name.rsplit('.').nth(1),
            _ => Some(symbol.name.as_str()),
        };
        let word = name.and_then(word_of);
        let reach = Self {
            family,
            is_data: symbol.kind.is_data()
                || symbol.is_property
                || family == Family::Ruby && symbol.name.ends_with('=')
                || matches!(symbol.kind, SymbolKind::Variant | SymbolKind::Column),
            is_type: symbol.kind.is_type(),
            is_exported: symbol.is_exported(),
            is_member: symbol.qualified_name.contains('.'),
            is_compound: word.is_some_and(is_compound),
            is_accessor: false,
        };
        let has_accessors = symbol.kind == SymbolKind::Method
            && symbol.visibility != Visibility::Private
            && matches!(family, Family::Java | Family::Php);
        let property = word.filter(|_| has_accessors).and_then(property_of);
        let property = property.map(|it| (WordHash::of(&it), Self { is_accessor: true, ..reach }));
        word.map(|word| (WordHash::of(word), reach)).into_iter().chain(property)
    }

    pub fn family(self) -> Family {
        self.family
    }

    /// `family` is that of the word's file, if kg resolves its language.
    pub fn admits(self, setting: Setting, family: Option<Family>) -> bool {
        use Family::{C, CSharp, Go, Java, Rust, Swift};
        let is_static = matches!(self.family, C | CSharp | Go | Java | Rust | Swift);
        let can_be_looked_up = match self.family {
            Go => self.is_exported && self.is_member,
            C => self.is_exported && !self.is_member,
            // Only what is serialised keeps its name at run time.
            Rust => self.is_data && self.is_member,
            _ => true,
        };
        let by_name = can_be_looked_up || self.is_compound;
        let is_own = family == Some(self.family);
        match setting {
            _ if self.is_accessor => setting == Setting::Template,
            Setting::Call | Setting::Code => {
                // Another language may share a function or a field, but hardly a method with a plain name.
                let is_shared = self.is_compound || by_name && (self.is_data || !self.is_member);
                is_own || family.is_none() || self.is_exported && is_shared
            }
            Setting::Template => self.family != Go || by_name,
            Setting::Name => by_name,
            Setting::Key if self.is_data => is_own || by_name,
            Setting::Key if self.is_type && family.is_none() => by_name,
            Setting::Key => self.is_compound && (!is_own || !is_static),
            Setting::Text => !is_static || self.is_compound || self.is_data && can_be_looked_up,
            Setting::Path => self.is_compound,
            Setting::Echo => false,
        }
    }
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// As `send_mail`, `sendMail` and `_send` are, and `send` and `Send` are not.
pub fn is_compound(word: &str) -> bool {
    word.contains('_')
        || word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase)
}

/// The one word in a name such as `@title` or `valid?`.
pub fn word_of(name: &str) -> Option<&str> {
    let word = name.trim_matches(|it| !is_in_word(it));
    (!word.is_empty() && word.chars().all(is_in_word)).then_some(word)
}

fn property_of(accessor: &str) -> Option<String> {
    let rest = ["get", "set", "is", "has"].iter().find_map(|it| accessor.strip_prefix(it))?;
    let mut rest = rest.chars();
    let first = rest.next().filter(|it| it.is_uppercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}
