//! The vocabulary of kg: paths, ids, facts, edges and evidence. Nothing here does I/O.

mod checkout;
pub mod coverage;
mod evidence;
pub mod facts;
mod file_ids;
pub mod history;
mod id;
mod language;
mod layout;
mod link_parts;
mod links;
pub mod liveness;
pub mod occurrence;
mod path;
pub mod preprocessor;
pub mod routes;
mod rule;

pub use checkout::{Checkout, Place, Role, SkipReason, Skipped, SourceFile, SymbolRef};
pub use evidence::{DEFAULT_MIN_CONFIDENCE, Evidence, Rung};
pub use facts::{
    Description, FileFacts, Flag, Flags, Name, Position, ReferenceKind, Symbol, SymbolIx,
    SymbolKind,
};
pub use file_ids::{FileIds, FileIx, HasherOfIds};
pub use id::{MODULE_NAME, module_id, module_key, node_key, plain_id, symbol_ids};
pub use language::{Family, FamilyIdentity, Language, LanguageIdentity, LanguageList};
pub use layout::Layout;
pub use link_parts::{HasLinks, LinkPart, LinkParts};
pub use links::{
    CallCounts, Edge, EdgeKind, ImportEdge, ImportTarget, Links, Ownership, UnresolvedCall,
    UnresolvedReason,
};
pub use path::RepoPath;
pub use rule::{FrameworkId, FrameworkList, Rule};

/// Declares an enum whose variants each have one spelling in the graph and in answers.
#[macro_export]
macro_rules! spelled_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)+
        }

        /// The schema gives examples and no closed list, since a later release may add values.
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "examples": [$($text),+]})
            }
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            pub fn parse(text: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

/// Declares a typed position in a list.
macro_rules! index_type {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        // It counts from 1, so that an `Option` of it takes no more room.
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            pub const fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.index()).finish()
            }
        }
    };
}

pub(crate) use index_type;
