//! How likely a symbol is to be the one wanted, whatever the query.

use kg_model::{Role, SourceFile, Symbol, SymbolKind};
use serde::{Deserialize, Serialize};

const BRANCHES_WEIGHT: f32 = 0.25;
const IMPORTANCE_WEIGHT: f32 = 0.08;
const MAX_BRANCHES: u16 = 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Traits {
    pub kind: SymbolKind,
    /// The role of the symbol's file, or `Test` if the symbol itself is a test.
    pub role: Role,
    /// Declared inside a function.
    is_local: bool,
    complexity: u16,
    pub importance: f32,
}

impl Traits {
    pub fn of(file: &SourceFile, symbol: &Symbol, importance: f64) -> Self {
        Self {
            kind: symbol.kind,
            role: if symbol.is_test { Role::Test } else { file.role },
            is_local: symbol.parent.is_some_and(|parent| file.facts[parent].kind.is_function()),
            complexity: symbol.complexity.try_into().unwrap_or(u16::MAX),
            importance: importance as f32,
        }
    }

    pub fn prior(self) -> f32 {
        let kind = match self.kind {
            kind if kind.is_function() => 1.0,
            kind if kind.is_type() => 0.95,
            SymbolKind::Macro => 0.9,
            SymbolKind::Module | SymbolKind::Namespace | SymbolKind::Section => 0.5,
            _ => 0.8,
        };
        let place = if self.is_local { 0.8 } else { 1.0 };
        // Functions with branches rank higher, since a question is usually about logic and not
        // about a getter with the same words.
        let branches =
            if self.kind.is_function() { self.complexity.clamp(1, MAX_BRANCHES) } else { 1 };
        let substance = 1.0 + BRANCHES_WEIGHT * f32::from(branches).ln();
        let centrality = 1.0 + IMPORTANCE_WEIGHT * self.importance.ln_1p();
        role_prior(self.role) * kind * place * substance * centrality
    }
}

pub(crate) fn role_prior(role: Role) -> f32 {
    match role {
        Role::Src => 1.0,
        Role::Config | Role::Generated | Role::Vendored => 0.6,
        Role::Doc | Role::Test => 0.45,
    }
}
