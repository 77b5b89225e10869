//! The parameters of functions, and the functions that are written in several clauses.

use kg_model::SymbolIx;
use kg_model::facts::{ParameterKind, ScopeKind};

use super::definitions::MAX_LIST_ITEMS;
use super::query::Mark;
use super::sweep::Outliner;
use crate::extract::declaration::Declaration;
use crate::extract::text;

impl Outliner<'_> {
    /// Notes a type signature or a prototype, whose first clause is still to come.
    pub(super) fn await_clauses(&mut self, symbol: SymbolIx, mark: &Mark<'_>) {
        let key = (self.here.scope, self.facts[symbol].name.clone(), distinction(mark));
        self.state.heads.insert(key, symbol);
    }

    /// Whether this is one more assignment of a variable, or the next clause of a function.
    pub(super) fn continues(&mut self, clause: Declaration<'_>, mark: &Mark<'_>) -> bool {
        let key = (self.here.scope, clause.name.into(), distinction(mark));
        let head = self.state.heads.remove(&key);
        let Some(earlier) = head.or_else(|| self.symbol_in(key.0, clause.name)) else {
            return false;
        };
        if self.facts[earlier].kind.is_data() {
            return true;
        }
        let is_latest = earlier.index() + 1 == self.facts.symbols.len();
        if head.is_none() && (!is_latest || self.facts[earlier].distinction != key.2) {
            return false;
        }
        let mut other_name = self.position(clause.name_node);
        let symbol = &mut self.facts[earlier];
        if head.is_some() {
            std::mem::swap(&mut symbol.position, &mut other_name);
            symbol.is_declaration = false;
        } else if !mark.is("head") {
            symbol.complexity += 1;
        }
        // The lines of a function must not take in what stands between its head and its body.
        if !is_latest {
            symbol.start_line = self.lines.line(mark.node.start());
        }
        symbol.end_line = self.lines.last_line(mark.node);
        let doc = &mut self.facts.description_mut(earlier).doc;
        if doc.is_empty() && head.is_some() {
            *doc = self.lines.doc_above(mark.node);
        }
        self.facts.redeclarations.push((other_name, earlier));
        self.state.doc = None;
        self.function_spans.push((mark.node.start()..mark.node.end(), earlier));
        self.enter(mark.node);
        self.here.symbol = earlier;
        self.open(ScopeKind::Block);
        true
    }

    pub(super) fn parameters(&mut self, mark: &Mark<'_>) {
        let has_list = mark.get("parameters").is_some() || mark.is("once");
        if has_list {
            self.distinguish(&distinction(mark));
        }
        if !has_list || mark.is("any_arity") {
            return self.add_parameter("", None, ParameterKind::Variadic);
        }
        for parameter in mark.items("parameters").take(MAX_LIST_ITEMS) {
            let kind = match self.state.traits.get(&parameter.places().start) {
                Some(&"optional") => ParameterKind::Optional,
                Some(&"variadic") => ParameterKind::Variadic,
                _ => ParameterKind::Required,
            };
            self.add_parameter("", None, kind);
        }
    }
}

/// What tells a function from its overloads: its arity if it is written in clauses, else its types.
pub(super) fn distinction(mark: &Mark<'_>) -> String {
    let parameters = mark.items("parameters");
    if mark.is("once") {
        return format!("/{}", parameters.count());
    }
    let types = parameters
        .take(MAX_LIST_ITEMS)
        .map(|it| it.field("type").map_or("_".into(), |ty| text::signature(ty.text())));
    format!("({})", types.collect::<Vec<_>>().join(",").replace(' ', ""))
}
