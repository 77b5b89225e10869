use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::{ExprIx, Name, Position, SymbolIx};
use crate::index_type;

index_type!(ScopeIx);
index_type!(BindingIx);

impl ScopeIx {
    pub const FILE: Self = Self::new(0);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeIx>,
    pub owner: SymbolIx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    /// A file, or a module or namespace written inside one.
    Module,
    /// The members of a type, an object or an extension.
    Members,
    Function,
    Block,
}

impl ScopeKind {
    /// Whether code elsewhere can name what such a scope holds. Any other scope holds locals.
    pub fn has_members(self) -> bool {
        matches!(self, Self::Module | Self::Members)
    }
}

/// A name in a scope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub name: Name,
    pub scope: ScopeIx,
    /// The byte offsets between which the binding applies. Of several, the one that began last
    /// wins, which models shadowing, reassignment and narrowing alike.
    pub from: u32,
    pub until: u32,
    /// Left out of a default build or run: another platform's version, or an import's fallback.
    pub inactive: bool,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    Symbol(SymbolIx),
    /// A local or a parameter, with its initialiser or an instance of its declared type.
    Local(ExprIx),
    /// Another name for what the expression names: an import or an export.
    Alias {
        target: ExprIx,
        reexported: bool,
    },
    TypeParameter {
        bounds: ThinVec<ExprIx>,
        default: Option<ExprIx>,
    },
}

/// A change of a variable that makes no new [`Binding`], such as `routes += more`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub name: Name,
    /// The scope of the function, class or module that makes the change.
    pub scope: ScopeIx,
    /// The byte offset from which it holds.
    pub from: u32,
    pub kind: UpdateKind,
    pub value: ExprIx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UpdateKind {
    /// The value is joined to what the variable holds.
    Extends,
    /// The value becomes one more item of it.
    Appends,
    Replaces,
    /// An assignment in a branch.
    MayReplace,
}

/// Brings every visible name of `source` into a scope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glob {
    pub scope: ScopeIx,
    pub source: ExprIx,
    pub line: u32,
    /// Whether importers of the scope see those names too.
    pub reexported: bool,
}

/// Members added from outside a body: a Rust `impl`, a Go method, `Foo.prototype.m =`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub target: ExprIx,
    /// The trait that the members implement.
    pub interface: Option<ExprIx>,
    pub members: ScopeIx,
    pub generics: Vec<BindingIx>,
    pub position: Position,
}
