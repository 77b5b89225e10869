//! Closures that get a symbol of their own.

use kg_model::facts::{Expr, ExprIx};
use kg_model::{ReferenceKind, SymbolKind};

use super::declaration::Declaration;
use super::extractor::{Extractor, Walk};
use super::tree::Node;

const MAX_NAME_CHARACTERS: usize = 80;

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// Runs `walk`, which gives the closure, inside a function called `<name>`. The code around it
    /// refers to that function.
    pub fn named_closure(
        &mut self,
        name: &str,
        node: Node<'_>,
        walk: impl FnOnce(&mut Self) -> ExprIx,
    ) -> ExprIx {
        let Some(declaration) = Declaration::named(node, node) else { return walk(self) };
        let plain = name.chars().filter(|it| !it.is_control() && !"\"`#".contains(*it));
        let name = format!("<{}>", String::from_iter(plain.take(MAX_NAME_CHARACTERS)).trim());
        let declaration = Declaration { name: &name, ..declaration };
        let symbol = self.declare_unbound(SymbolKind::Function, declaration);
        let itself = self.add(Expr::Symbol(symbol));
        self.refer(itself, ReferenceKind::Value, node);
        let closure = self.inside(symbol, walk);
        if let Expr::Function(callable) = self.facts[closure] {
            self.facts[symbol].callables.push(callable);
        }
        closure
    }
}
