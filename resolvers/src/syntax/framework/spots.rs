//! Where an expression stands.

use kg_languages::modules::{ExprRef, In};
use kg_model::facts::{Expr, ExprIx};
use kg_model::{FileFacts, FileIx, Position, SymbolIx, SymbolRef};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Code;
use crate::liveness::innermost_by_line;

/// A position, and the symbol whose text holds it. An edge starts at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    pub from: SymbolRef,
    pub position: Position,
}

pub(in crate::syntax) struct SiteIndex {
    /// For each expression that is a use of a name, its position in the file's references.
    references: FxHashMap<ExprIx, usize>,
    holders: Vec<SymbolIx>,
}

impl SiteIndex {
    pub fn of(facts: &FileFacts) -> Self {
        let references = facts.references.iter().enumerate().map(|(at, it)| (it.expr, at));
        Self { references: references.collect(), holders: innermost_by_line(facts) }
    }
}

impl Spot {
    /// So many characters further along the line.
    pub fn shifted(mut self, characters: usize) -> Self {
        self.position.col += characters as u32;
        self
    }
}

impl Code<'_, '_> {
    /// Where a name, a call, a string or a keyword stands. Any other expression has the spot of its
    /// first part that has one, or else that of the start of its file.
    pub fn spot(&self, In(file, mut expr): ExprRef) -> Spot {
        let (facts, index) = (self.facts_of(file), self.engine.world.sites(file));
        loop {
            if let Some(&at) = index.references.get(&expr) {
                let (symbol, position) = (facts.references[at].from, facts.references[at].position);
                return Spot { from: SymbolRef { file, symbol }, position };
            }
            expr = match &facts[expr] {
                Expr::Text { position, .. } | Expr::Keyword { position, .. } => {
                    return self.spot_at(file, *position);
                }
                Expr::Symbol(symbol) => return self.spot_of(SymbolRef { file, symbol: *symbol }),
                Expr::Call { callee: part, .. }
                | Expr::New { class: part, .. }
                | Expr::Apply { base: part, .. }
                | Expr::Label { name: part, .. }
                | Expr::Narrow { subject: part, .. }
                | Expr::Project { of: part, .. }
                | Expr::Constant(part)
                | Expr::Instance(part)
                | Expr::TypeOf(part) => *part,
                // The `plus` of Kotlin's `a + b` is spelled nowhere.
                Expr::Member { object, .. } => *object,
                Expr::Template(parts)
                | Expr::Operation(parts)
                | Expr::Either(parts)
                | Expr::First(parts)
                | Expr::Tuple(parts)
                | Expr::Collection { items: parts, .. }
                    if !parts.is_empty() =>
                {
                    parts[0]
                }
                _ => return self.spot_at(file, Position::START),
            };
        }
    }

    pub fn spot_at(&self, file: FileIx, position: Position) -> Spot {
        let holder = self.engine.world.sites(file).holders.get(position.line as usize);
        let symbol = holder.copied().unwrap_or(SymbolIx::MODULE);
        Spot { from: SymbolRef { file, symbol }, position }
    }

    /// Where the symbol's own name stands.
    pub fn spot_of(&self, symbol: SymbolRef) -> Spot {
        self.engine.world.note_exactly(symbol.file);
        Spot { from: symbol, position: self.symbol(symbol).position }
    }
}
