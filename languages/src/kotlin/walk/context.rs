//! Kotlin: `context(name: Type)` before a declaration, which the grammar never sees.

use std::ops::Range;

use kg_model::facts::{ScopeKind, Word, protocol};

use super::tokens::is_name_part;
use super::types::type_in;
use super::{Kotlin, name_of};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// A list of context parameters that was blanked.
pub(super) struct ContextList {
    /// With its parentheses.
    pub range: Range<u32>,
    /// Where the `fun`, `val` or `var` of its declaration stands. A type's list has none.
    pub keyword: Option<u32>,
}

impl Extractor<'_, Kotlin> {
    /// Moves into a scope with the context parameters of `declaration`, if it has any.
    pub(super) fn open_context(&mut self, declaration: Node<'_>) -> Option<()> {
        let is_keyword = |it: &Node<'_>| matches!(it.text(), "fun" | "val" | "var");
        let keyword = declaration.all_children().find(is_keyword)?.start();
        let next = self.state.contexts.partition_point(|it| it.range.start < keyword);
        let list = self.state.contexts.get(next.checked_sub(1)?)?;
        let range = Some(list.range.clone()).filter(|_| list.keyword == Some(keyword))?;
        // A function type takes both named parameters and the bare types of context receivers.
        let tree = declaration.tree.reparse("val v: ", range, "->U\n")?;
        let list = tree.root().descendants().find(|it| it.is("function_type_parameters"))?;
        for parameter in list.children() {
            self.open(ScopeKind::Block);
            let name = parameter.child("identifier").filter(|_| parameter.is("parameter"));
            let value = self.instance(name.and(type_in(parameter)).unwrap_or(parameter));
            self.bind_local(name.map_or(protocol::RECEIVER, name_of), 0, value);
        }
        Some(())
    }

    /// Notes the names in the lists that belong to no function or property.
    pub(super) fn note_other_contexts(&mut self, source: &str) {
        for list in self.state.contexts.iter().filter(|it| it.keyword.is_none()) {
            let line = self.lines.line(list.range.start);
            let text = source.get(list.range.start as usize..list.range.end as usize);
            let names = text.unwrap_or_default().split(|it| !is_name_part(it));
            let word = |name: &str| Word { text: name.into(), line, is_prefix: false };
            self.facts.words.extend(names.filter(|name| !name.is_empty()).map(word));
        }
    }
}
