//! The class that a compiler makes of a Razor or XAML file.

use std::ops::Range;

use kg_model::facts::{Annotation, Expr, ExprIx, Reference, Usage, Visibility};
use kg_model::{FileFacts, ReferenceKind, Symbol, SymbolIx, SymbolKind};

use super::CSharp;
use crate::extract::extractor::Extractor;
use crate::extract::occurrences::of_markup;
use crate::extract::tree::Tree;

impl Extractor<'_, CSharp> {
    /// Adds a public symbol that no C# declaration stands for. It is not bound.
    pub(super) fn generate(&mut self, kind: SymbolKind, name: &str, at: usize) -> SymbolIx {
        let mut symbol = Symbol::new(name, kind, self.lines.position(at as u32));
        (symbol.qualified_name, symbol.parent) = (self.qualified(name), Some(self.here.symbol));
        (symbol.start_line, symbol.end_line) = (symbol.position.line, symbol.position.line);
        symbol.visibility = Visibility::Public;
        if kind.is_type() {
            (symbol.start_line, symbol.end_line) = (1, self.lines.count().max(1));
            symbol.is_partial = true;
        }
        let symbol = self.facts.add_symbol(symbol);
        if kind.is_type() {
            self.facts.description_mut(symbol).signature = format!("partial class {name}");
        }
        symbol
    }

    /// Gives the current symbol one of the annotations of [`markup`](crate::csharp::markup).
    pub(super) fn note(&mut self, name: &str, at: usize, arguments: Vec<ExprIx>) {
        let class = self.name_at(name, at as u32);
        let expr = self.add(Expr::New { class, arguments: arguments.into() });
        let (on, position) = (self.here.symbol, self.lines.position(at as u32));
        self.facts.annotations.push(Annotation { on, parameter: None, expr, position });
    }

    pub(super) fn text_in(&mut self, source: &str, range: Range<usize>) -> ExprIx {
        self.text(source.get(range.clone()).unwrap_or_default(), range.start as u32)
    }

    pub(super) fn keyword_at(&mut self, name: &str, at: usize, value: ExprIx) -> ExprIx {
        let position = self.lines.position(at as u32);
        self.add(Expr::Keyword { name: name.into(), value, position })
    }

    pub(super) fn refer_at(&mut self, expr: ExprIx, kind: ReferenceKind, at: usize) -> ExprIx {
        let (from, position) = (self.here.symbol, self.lines.position(at as u32));
        self.facts.references.push(Reference { expr, usage: Usage::Other(kind), from, position });
        expr
    }

    pub(super) fn finish_markup(self, tree: &Tree<'_>, is_xml: bool) -> FileFacts {
        let mut facts = self.finish(tree);
        *facts.statements = vec![1..=facts.lines.max(1)];
        *facts.occurrences = of_markup(&facts, tree.source, is_xml);
        facts
    }
}
