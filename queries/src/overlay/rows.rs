//! The columns that several queries share.

use kg_graph::Overlay;
use kg_model::{Edge, Evidence, Position, SymbolRef, UnresolvedCall};
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;

/// Its columns by name. A walk reads a hundred thousand rows, so they are not hashed as a JSON object's.
pub struct Row(Vec<(&'static str, Value)>);

#[derive(Clone, Copy)]
pub(super) struct Rows<'a>(pub &'a Overlay);

impl Row {
    pub(super) fn and(mut self, column: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((column, value.into()));
        self
    }

    pub fn decode<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        T::deserialize(MapDeserializer::new(self.0.into_iter()))
    }
}

impl Default for Row {
    fn default() -> Self {
        const MOST_COLUMNS: usize = 14;
        Self(Vec::with_capacity(MOST_COLUMNS))
    }
}

impl Rows<'_> {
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
