//! Handles for languages. The model names none: `kg-languages` describes them and registers the list.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What a file is parsed as.
#[derive(Clone, Copy)]
pub struct Language(&'static LanguageIdentity);

/// Languages whose files can name each other's symbols. Only a framework's edges leave a family.
#[derive(Clone, Copy)]
pub struct Family(&'static FamilyIdentity);

/// The little that every layer knows of a language.
#[derive(Clone, Copy)]
pub struct LanguageIdentity {
    /// Its position in the list of languages.
    pub index: u8,
    /// As options and stored data spell it.
    pub key: &'static str,
    /// As the graph spells it.
    pub name: &'static str,
    pub is_code: bool,
    pub family: FamilyIdentity,
}

#[derive(Clone, Copy)]
pub struct FamilyIdentity {
    /// The position of the language that it is named after.
    pub index: u8,
    pub key: &'static str,
    pub is_resolved: bool,
}

/// The list of languages, submitted once at link time so that stored handles can be read back.
pub struct LanguageList(pub &'static [LanguageIdentity]);

inventory::collect!(LanguageList);

impl Language {
    pub const fn new(identity: &'static LanguageIdentity) -> Self {
        Self(identity)
    }

    pub const fn family(self) -> Family {
        Family(&self.0.family)
    }

    /// The `language` property in the graph, where a dialect counts as its language.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Whether it is for programs, rather than for documents or data.
    pub fn is_code(self) -> bool {
        self.0.is_code
    }

    fn all() -> impl Iterator<Item = Self> {
        listed().iter().map(Self)
    }

    fn at(index: usize) -> Option<Self> {
        listed().get(index).map(Self)
    }
}

impl Family {
    /// Whether kg follows scopes and types in it. Of any other it has outlines and simple references,
    /// which can never show that something is unused.
    pub fn is_resolved(self) -> bool {
        self.0.is_resolved
    }

    fn all() -> impl Iterator<Item = Self> {
        Language::all().filter(|it| it.index() == it.family().index()).map(Language::family)
    }

    fn at(index: usize) -> Option<Self> {
        Language::at(index).map(Language::family)
    }
}

fn listed() -> &'static [LanguageIdentity] {
    inventory::iter::<LanguageList>.into_iter().next().map_or(&[], |list| list.0)
}

/// Implements the traits of a handle. Handles compare by index. Text formats store the name, and
/// binary caches, which no other build reads, store the index.
macro_rules! handle {
    ($name:ident) => {
        impl $name {
            pub const fn index(self) -> usize {
                self.0.index as usize
            }

            pub fn as_str(self) -> &'static str {
                self.0.key
            }

            pub fn parse(text: &str) -> Option<Self> {
                Self::all().find(|it| it.as_str() == text)
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.0.index == other.0.index
            }
        }

        impl Eq for $name {}

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                self.0.index.cmp(&other.0.index)
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.index.hash(state);
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match serializer.is_human_readable() {
                    true => serializer.serialize_str(self.as_str()),
                    false => serializer.serialize_u8(self.0.index),
                }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if !deserializer.is_human_readable() {
                    let found = Self::at(u8::deserialize(deserializer)?.into());
                    return found.ok_or_else(|| D::Error::custom("unknown language"));
                }
                let name = crate::Name::deserialize(deserializer)?;
                Self::parse(&name).ok_or_else(|| D::Error::custom(format!("unknown language `{name}`")))
            }
        }

        /// The schema gives examples and no closed list, since a later release may add values.
        impl schemars::JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let names = Vec::from_iter(Self::all().map(Self::as_str));
                schemars::json_schema!({"type": "string", "examples": names})
            }
        }
    };
}

handle!(Language);
handle!(Family);
