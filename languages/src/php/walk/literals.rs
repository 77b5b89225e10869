//! PHP: strings, and the entries of arrays.

use kg_model::facts::{Expr, ExprIx, Literal, Projection};

use super::{Php, plain_string};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Php> {
    pub(super) fn string(&mut self, node: Node<'_>) -> ExprIx {
        if matches!(node.kind(), "heredoc" | "nowdoc") {
            self.walk_children(node);
            return self.literal(Literal::String);
        }
        let is_text = |it: &Node<'_>| matches!(it.kind(), "string_content" | "escape_sequence");
        if node.children().all(|it| is_text(&it)) {
            return self.quoted(node, "");
        }
        let part = |it: Node<'_>| match is_text(&it) {
            true => self.text(it.text(), it.start()),
            false => self.value(it),
        };
        let parts = node.children().map(part).collect();
        self.add(Expr::Template(parts))
    }

    /// `'key' => $value` is a keyword. With any other key, it is the second item of a pair.
    pub(super) fn array_entry(&mut self, node: Node<'_>) -> ExprIx {
        let parts = self.values(node.children());
        let [_, value] = parts[..] else { return parts.last().copied().unwrap_or(ExprIx::UNKNOWN) };
        match node.first().and_then(|key| Some((plain_string(key)?, key.first()?))) {
            Some((key, at)) => self.keyword(key, at, value),
            None => {
                let pair = self.add(Expr::Tuple(parts));
                self.project(pair, Projection::Item(1))
            }
        }
    }

    /// `compact('post')` is `['post' => $post]`.
    pub(super) fn compact(&mut self, call: Node<'_>) -> ExprIx {
        let arguments = call.items("arguments").filter_map(Node::first);
        let names = arguments.flat_map(|it| {
            let listed = it.children().filter(|it| it.is("array_element_initializer"));
            listed.filter_map(Node::first).chain([it])
        });
        let mut entries = Vec::new();
        for (name, at) in names.filter_map(|it| Some((plain_string(it)?, it.first()?))) {
            let value = self.local_since(self.state.frame, &format!("${name}"));
            entries.push(self.keyword(name, at, value.unwrap_or(ExprIx::UNKNOWN)));
        }
        self.collection("array", &entries)
    }
}
