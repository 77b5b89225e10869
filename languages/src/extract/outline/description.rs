//! The documentation and the visibility of a symbol.

use kg_model::SymbolIx;
use kg_model::facts::Visibility;

use super::clauses::distinction;
use super::query::Mark;
use super::sweep::Outliner;
use crate::extract::text;
use crate::extract::tree::Node;

impl Outliner<'_> {
    pub(super) fn document(&mut self, mark: &Mark<'_>) {
        let doc = doc_in(mark.node);
        if mark.is("inner") {
            self.facts.description_mut(self.here.symbol).doc = doc;
        } else if mark.is("adjacent") {
            self.state.doc = Some((doc, self.lines.last_line(mark.node) + 1));
        } else {
            self.state.doc = Some((doc, u32::MAX));
        }
    }

    pub(super) fn describe(&mut self, at: SymbolIx, mark: &Mark<'_>) {
        let is_private = self.is_private(at, mark);
        // The members of a type that a function returns are seen outside it.
        let is_inner = self.facts[self.here.symbol].kind.is_function()
            && mark.get("owner").is_none()
            && self.here.members != Some(self.here.scope);
        let doc = self.doc_for(at, mark);
        let is_data_file = !self.facts.language.is_code();
        let symbol = &mut self.facts[at];
        if !is_private && !is_inner {
            symbol.visibility = Visibility::Public;
        }
        symbol.is_file_local = is_private && mark.is("once")
            || mark.is("script") && self.here.symbol == SymbolIx::MODULE;
        symbol.is_declaration = mark.is("declaration");
        symbol.is_test |= mark.is("test");
        let name = symbol.name.clone();
        let description = self.facts.description_mut(at);
        if !doc.is_empty() {
            description.doc = doc;
        }
        // A value may be a secret, and so may one that was commented out above its key.
        if is_data_file || mark.is("bare") {
            description.signature = name.into();
        }
        if is_data_file {
            description.doc.clear();
        }
    }

    fn is_private(&self, at: SymbolIx, mark: &Mark<'_>) -> bool {
        let name = &self.facts[at].name;
        let is_marked =
            |node: Node<'_>| self.state.traits.get(&node.places().start) == Some(&"private");
        // Erlang lists a function with its arity, as in `-export([total/1]).`
        let is_unlisted = || {
            self.state.public.as_ref().is_some_and(|public| {
                let around = &self.facts[self.here.symbol];
                (self.here.symbol == SymbolIx::MODULE || around.visibility == Visibility::Private)
                    && !public.contains(name)
                    && !public.contains(format!("{name}{}", distinction(mark)).as_str())
            })
        };
        let name_start = mark.get("name").map_or(0, Node::start);
        let mut modifiers =
            mark.node.children().take(4).flat_map(|it| it.children().take(4).chain([it]));
        mark.is("private")
            || mark.is("underscore") && name.starts_with('_')
            || mark.is("listed") && is_unlisted()
            || mark.setting("public_by").is_some_and(|keyword| !mark.node.has_token(keyword))
            || is_marked(mark.node)
            || modifiers.any(|it| it.start() < name_start && is_marked(it))
    }

    /// Empty if the comment directly above the symbol is all that there is.
    fn doc_for(&mut self, at: SymbolIx, mark: &Mark<'_>) -> String {
        let line = self.lines.line(mark.node.start());
        let earlier = self.state.doc.take().filter(|(_, last)| line <= *last).map(|it| it.0);
        let mut doc = mark.get("description").map(doc_in).or(earlier).unwrap_or_default();
        // A comment stands above the outermost node that starts with the definition.
        let around = std::iter::successors(mark.node.parent(), |it| it.parent()).take(3);
        for node in around.take_while(|it| self.lines.line(it.start()) == line) {
            let is_first =
                self.facts.symbols.iter().rev().nth(1).is_none_or(|it| it.start_line < line);
            if doc.is_empty() && self.facts.description(at).doc.is_empty() && is_first {
                doc = self.lines.doc_above(node);
            }
        }
        doc
    }
}

/// The text of a string, of its parts, or of a comment.
fn doc_in(node: Node<'_>) -> String {
    match node.first() {
        _ if node.text().starts_with('"') => text::doc(node.text().trim_matches('"').lines()),
        Some(_) => text::doc(node.children().flat_map(|part| part.text().lines())),
        None => text::doc(text::comment_lines(node.text())),
    }
}
