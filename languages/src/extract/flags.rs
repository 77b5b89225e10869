//! Setting a symbol's flags: first from the tokens of its declaration, then from its name.

use kg_model::occurrence::is_in_word;
use kg_model::{FileFacts, Flag, Flags, Symbol, SymbolKind};

use super::closure::is_closure;
use super::declaration::Declaration;
use super::tree::Node;
use crate::HasSpec;
use crate::conventions::{last_part, lists};

/// Modifiers stand close to the name. The bound keeps `int a, b, c, …` from taking quadratic time.
const MAX_HEAD_NODES: usize = 400;

impl<'t> Declaration<'t> {
    /// The flags of the keywords in `table` that stand before the name.
    pub fn modifiers(self, table: &[(&str, Flag)]) -> Flags {
        let places = (0..self.name_node.places().start).rev();
        let before = self.tokens(places).take_while(|it| it.start() >= self.signature_start);
        let keywords = before.filter(|it| !it.kind().ends_with("identifier"));
        let flags = keywords
            .filter_map(|it| table.iter().find(|(word, _)| self.has_word_at(it.start(), word)));
        flags.map(|(_, flag)| *flag).collect()
    }

    /// Reads the source, since the token of a repaired keyword is shorter than its word.
    fn has_word_at(self, at: u32, word: &str) -> bool {
        let rest = self.node.tree.source.get(at as usize..).and_then(|it| it.strip_prefix(word));
        rest.is_some_and(|rest| !rest.starts_with(is_in_word))
    }

    /// The tokens between the name and the body.
    pub fn tokens_after_name(self) -> impl Iterator<Item = Node<'t>> {
        let after = self.tokens(self.name_node.places().end..);
        after.take_while(move |it| it.start() < self.signature_end)
    }

    fn tokens(self, places: impl Iterator<Item = u32>) -> impl Iterator<Item = Node<'t>> {
        let nodes = places.take(MAX_HEAD_NODES).map_while(move |at| self.name_node.tree.nth(at));
        nodes.filter(|node| node.places().len() == 1)
    }
}

/// Adds the flags that follow from names and decorators, once the walk has seen the whole file.
pub(super) fn complete(facts: &mut FileFacts) {
    let family = facts.language.family().spec();
    (family.mark)(facts);
    for symbol in &mut facts.symbols {
        let is_override =
            symbol.decorators.iter().any(|it| last_part(it).eq_ignore_ascii_case("override"));
        symbol.flags.add_if(Flag::Override, is_override);
        // A closure's name, such as `<it adds>`, is kg's own and says nothing of who calls it.
        if symbol.kind.is_function() && !is_closure(symbol) {
            symbol.flags.add_if(Flag::Operator, (family.runtime.is_operator)(&symbol.name));
            symbol
                .flags
                .add_if(Flag::RuntimeCalled, is_called_by_runtime(symbol, family.runtime.methods));
            symbol.flags.add_if(Flag::TestCase, (family.tests.is_case)(symbol));
        }
    }
}

/// A computed name such as `[Symbol.iterator]` is never spelled by a call, nor is a protocol's `@call`.
fn is_called_by_runtime(symbol: &Symbol, methods: &str) -> bool {
    symbol.flags.has(Flag::Operator)
        || symbol.name.starts_with(['[', '@'])
        || symbol.kind != SymbolKind::Function && lists(methods, &symbol.name)
}
