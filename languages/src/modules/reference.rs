//! Pointing at a module, or at a part of a file's facts.

use kg_model::facts::{BindingIx, ExprIx, ScopeIx, ScopeKind};
use kg_model::{FileFacts, FileIx};
use serde::{Deserialize, Serialize};

/// Something in one file's facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct In<T>(pub FileIx, pub T);

pub type ExprRef = In<ExprIx>;

pub type ScopeRef = In<ScopeIx>;

pub type BindingRef = In<BindingIx>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Module {
    File(FileIx),
    /// A module or namespace written inside a file.
    Inline(ScopeRef),
    /// Several files, or a folder. Its language gives the number a meaning.
    Package(usize),
}

/// The module that a scope lies in.
pub fn module_around(facts: &FileFacts, In(file, scope): ScopeRef) -> Module {
    let mut scopes = std::iter::successors(Some(scope), |&scope| facts[scope].parent);
    match scopes.find(|&scope| facts[scope].kind == ScopeKind::Module) {
        Some(inline) if facts[inline].parent.is_some() => Module::Inline(In(file, inline)),
        _ => Module::File(file),
    }
}
