//! The columns that several queries share.

use kg_graph::{Overlay, Params};
use kg_model::{Edge, Evidence, Position, SymbolRef, UnresolvedCall, node_key};
use serde_json::Value;

#[derive(Default)]
pub(super) struct Row(pub Params);

#[derive(Clone, Copy)]
pub(super) struct Rows<'a>(pub &'a Overlay);

impl Row {
    pub fn and(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.0.insert(column.into(), value.into());
        self
    }
}

impl Rows<'_> {
    pub fn key(self, at: SymbolRef) -> i64 {
        node_key(&self.0.id(at))
    }

    pub fn symbol(self, at: SymbolRef) -> Row {
        let (file, symbol) = (&self.0.files[at.file.index()], at.get(&self.0.files));
        (Row::default().and("id", self.0.id(at)))
            .and("name", symbol.name.as_str())
            .and("qualified_name", symbol.qualified_name.as_str())
            .and("kind", symbol.kind.as_str())
            .and("language", file.facts.language.name())
            .and("file", file.path.as_str())
            .and("line", symbol.position.line)
    }

    /// Its site and its evidence.
    pub fn edge(self, edge: &Edge) -> Row {
        let Evidence { position, resolver, rule, confidence, measured } = edge.evidence;
        (self.site(edge.from, position).and("resolver", resolver.as_str()))
            .and("rule", rule.as_str())
            .and("confidence", confidence)
            .and("measured", measured)
    }

    pub fn call(self, edge: &Edge, callee: SymbolRef) -> Row {
        let symbol = callee.get(&self.0.files);
        (self.edge(edge).and("callee", self.0.id(callee)))
            .and("callee_name", symbol.qualified_name.as_str())
            .and("callee_file", self.0.files[callee.file.index()].path.as_str())
            .and("callee_line", symbol.position.line)
    }

    pub fn unresolved(self, call: &UnresolvedCall) -> Row {
        (self.site(call.from, call.position))
            .and("language", self.0.files[call.from.file.index()].facts.language.name())
            .and("called", call.name.as_str())
            .and("reason", call.reason.as_str())
    }

    fn site(self, from: SymbolRef, position: Position) -> Row {
        let symbol = from.get(&self.0.files);
        (Row::default().and("id", self.0.id(from)))
            .and("name", symbol.qualified_name.as_str())
            .and("declared_line", symbol.position.line)
            .and("file", self.0.files[from.file.index()].path.as_str())
            .and("line", position.line)
            .and("col", position.col)
    }
}
