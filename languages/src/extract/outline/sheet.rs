//! Collects facts by byte offset, for the readers that have no syntax tree to follow.

use std::ops::Range;

use ecow::eco_format;
use kg_model::facts::{
    Binding, Expr, ExprIx, Import, Meaning, Reference, ScopeIx, Usage, Visibility,
};
use kg_model::{FileFacts, Language, Symbol, SymbolIx, SymbolKind};

use crate::extract::text::{self, Lines};

/// How many headings, keys or rules of a file become symbols.
pub(crate) const MAX_SECTIONS: usize = 500;

pub(crate) struct Sheet<'s> {
    pub facts: FileFacts,
    pub lines: Lines<'s>,
}

impl<'s> Sheet<'s> {
    pub fn new(language: Language, source: &'s str) -> Self {
        let lines = Lines::new(source);
        let mut facts = FileFacts::new(language, lines.count());
        facts.line_hashes = source.lines().map(FileFacts::hash_line).collect();
        Self { facts, lines }
    }

    pub fn declare(
        &mut self,
        kind: SymbolKind,
        (name, at): (&str, usize),
        span: Range<usize>,
        parent: SymbolIx,
    ) -> SymbolIx {
        let name = text::signature(name);
        let mut symbol = Symbol::new(&name, kind, self.lines.position(at as u32));
        if parent != SymbolIx::MODULE && self.facts[parent].kind == SymbolKind::Table {
            symbol.qualified_name = eco_format!("{}.{name}", self.facts[parent].qualified_name);
        }
        symbol.parent = Some(parent);
        symbol.start_line = self.lines.line(span.start as u32);
        symbol.end_line = self.lines.line(span.end.saturating_sub(1).max(at) as u32);
        symbol.visibility = Visibility::Public;
        let symbol = self.facts.add_symbol(symbol);
        self.facts.description_mut(symbol).signature = name;
        symbol
    }

    /// Offers a symbol to all files of the family. Each `space` has its own names.
    pub fn publish(&mut self, space: &str, name: &str, symbol: SymbolIx) {
        self.facts.add_binding(Binding {
            name: eco_format!("{space}:{name}"),
            scope: ScopeIx::FILE,
            from: 0,
            until: u32::MAX,
            inactive: false,
            meaning: Meaning::Symbol(symbol),
        });
    }

    /// What any file [publishes](Self::publish) under this name.
    pub fn published(&mut self, space: &str, name: &str) -> ExprIx {
        let object = self.facts.add_expr(Expr::Module(space.into()));
        self.facts.add_expr(Expr::Member { object, name: name.into(), scope: None })
    }

    pub fn refer(&mut self, mut expr: ExprIx, usage: Usage, from: SymbolIx, at: usize) {
        if usage == Usage::Call {
            let call = Expr::Call { callee: expr, arguments: [].into(), expected: ExprIx::UNKNOWN };
            expr = self.facts.add_expr(call);
        }
        let position = self.lines.position(at as u32);
        self.facts.references.push(Reference { expr, usage, from, position });
    }

    /// A mere mention neither loads its target nor closes a cycle.
    pub fn import(&mut self, source: ExprIx, at: usize, is_mention: bool) {
        let position = self.lines.position(at as u32);
        let import = Import { source, position, type_only: is_mention, deferred: is_mention };
        self.facts.imports.push(import);
    }
}
