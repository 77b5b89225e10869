//! The strategies by which a language finds what a name means.
//!
//! Each language chooses among them in its own `semantics.rs`, and `kg_resolvers` implements them.
//! A list holds steps, which are tried in order. There is no `bool` and no default here: a choice
//! has a name that says what it does, and a resolved language makes every one of them.

mod expressions;
mod imports;
mod members;
mod names;
pub(crate) mod outlined;
mod overloads;
mod overrides;
mod standard;
mod uses;

use kg_model::facts::Expr;
use kg_model::{Family, Layout, SourceFile, SymbolKind};

pub use self::{
    expressions::*, imports::*, members::*, names::*, overloads::*, overrides::*, standard::*,
    uses::*,
};
use crate::modules::Modules;

/// All that the linker needs to know of a language.
#[derive(Clone, Copy)]
pub struct Rules {
    pub(crate) modules: for<'a> fn(Family, &'a [SourceFile], &'a Layout) -> Box<dyn Modules + 'a>,
    pub standard_types: &'static str,
    /// The namespace of a name that is read, or with `true` called.
    pub want: fn(&Expr, bool) -> Want,
    /// Whether a symbol of this kind can be found as a type.
    pub is_type: fn(SymbolKind) -> bool,
    /// Whether a symbol of this kind can be found as a value.
    pub is_value: fn(SymbolKind) -> bool,
    pub semantics: Semantics,
}

#[derive(Clone, Copy)]
pub struct Semantics {
    pub names: NameLookup,
    pub imports: ImportRules,
    pub members: MemberLookup,
    pub overloads: OverloadRules,
    pub overrides: OverrideRules,
    pub expressions: ExpressionRules,
    pub uses: HiddenUses,
    pub standard: StandardNames,
}

/// The namespace that a name is looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Want {
    Type,
    Value,
    /// Where a method and a field may share a name.
    Method,
    Data,
    /// Anything that can be called: a function, or else a type or a value.
    Callable,
}

/// For [`Rules::is_type`], where a path through a namespace or to a variant is read as a type.
pub(crate) fn is_type_or_path(kind: SymbolKind) -> bool {
    kind.is_type() || matches!(kind, SymbolKind::Namespace | SymbolKind::Variant)
}
