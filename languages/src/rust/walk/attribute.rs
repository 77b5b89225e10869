//! Rust: the attributes above an item.

use kg_model::SymbolIx;
use kg_model::facts::{Expr, ExprIx};

use super::Rust;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// The options of the build that is taken as the default, besides every feature. It is fixed, so
/// that every machine agrees.
const DEFAULT_FLAGS: &[&str] = &["unix", "test", "debug_assertions", "true"];
const DEFAULT_VALUES: &[&str] = &["linux", "unix", "x86_64", "gnu", "little", "64", "unwind"];
const MAX_NESTING: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Attributes<'t> {
    item: Node<'t>,
}

impl<'t> Attributes<'t> {
    pub fn of(item: Node<'t>) -> Self {
        Self { item }
    }

    /// Where the item's text begins.
    pub fn first(self) -> Node<'t> {
        self.nodes().last().unwrap_or(self.item)
    }

    pub fn names(self) -> impl Iterator<Item = &'t str> {
        let names: Vec<_> = self.attributes().map(name).collect();
        names.into_iter().rev()
    }

    pub fn has(self, wanted: &str) -> bool {
        self.attributes().any(|attribute| name(attribute) == wanted)
    }

    pub fn is_hidden(self) -> bool {
        self.attributes().any(|attribute| attribute.text() == "doc(hidden)")
    }

    pub fn is_test(self) -> bool {
        let marks_test =
            |name: &str| matches!(name.rsplit("::").next(), Some("test" | "bench" | "rstest"));
        let needs_test = |condition: Node<'_>| {
            condition.text() == "(test)" || condition.text().starts_with("(all(test,")
        };
        self.attributes().map(name).any(marks_test) || self.conditions().any(needs_test)
    }

    /// Whether a `cfg` leaves the item out of the default build.
    pub fn is_left_out(self) -> bool {
        self.conditions().any(|condition| terms(condition, 0).contains(&false))
    }

    pub fn path(self) -> Option<&'t str> {
        let attribute = self.attributes().find(|&attribute| name(attribute) == "path")?;
        Some(attribute.field("value")?.first()?.text())
    }

    fn conditions(self) -> impl Iterator<Item = Node<'t>> {
        let conditions = self.attributes().filter(|&attribute| name(attribute) == "cfg");
        conditions.filter_map(|attribute| attribute.field("arguments"))
    }

    fn attributes(self) -> impl Iterator<Item = Node<'t>> {
        self.nodes().filter_map(Node::first)
    }

    fn nodes(self) -> impl Iterator<Item = Node<'t>> {
        let above = self.item.preceding().filter(|node| !node.is_comment());
        above.take_while(|node| node.is("attribute_item"))
    }
}

impl Extractor<'_, Rust> {
    /// Records the attributes that start with a string, such as `#[route("/carts", method = "GET")]`,
    /// with the strings among their arguments.
    pub(super) fn annotate_with_attributes(&mut self, on: SymbolIx, item: Node<'_>) {
        let is_string = |token: &Node<'_>| token.kind().ends_with("string_literal");
        for attribute in Attributes::of(item).attributes() {
            let (Some(path), Some(tokens)) = (attribute.first(), attribute.field("arguments"))
            else {
                continue;
            };
            if !tokens.first().as_ref().is_some_and(is_string) {
                continue;
            }
            let (mut arguments, mut key) = (Vec::new(), None);
            for token in tokens.children() {
                if is_string(&token) {
                    let text = self.quoted(token, "");
                    arguments.push(
                        key.map_or(text, |key: Node<'_>| self.keyword(key.text(), key, text)),
                    );
                }
                key = Some(token).filter(|it| it.is("identifier"));
            }
            let name = path.field("name").unwrap_or(path);
            let (callee, arguments) = (self.name(name), arguments.into());
            let call = self.add(Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN });
            self.annotate(on, None, call, name);
        }
    }
}

/// Whether a `#![cfg(…)]` leaves the whole file out of the default build.
pub(super) fn is_file_left_out(root: Node<'_>) -> bool {
    let attributes =
        root.children().filter(|item| item.is("inner_attribute_item")).filter_map(Node::first);
    let mut conditions = attributes
        .filter(|&attribute| name(attribute) == "cfg")
        .filter_map(|cfg| cfg.field("arguments"));
    conditions.any(|condition| terms(condition, 0).contains(&false))
}

/// Whether the tokens `[cfg(…)]` hold in the default build. `None` for any other tokens.
pub(super) fn cfg_holds(tokens: Node<'_>) -> Option<bool> {
    let is_cfg = tokens.text().starts_with('[') && tokens.first()?.text() == "cfg";
    let condition =
        tokens.child("token_tree").filter(|condition| is_cfg && !condition.text().contains('$'))?;
    Some(!terms(condition, 0).contains(&false))
}

fn name(attribute: Node<'_>) -> &str {
    attribute.first().map_or("", Node::text)
}

/// Whether each predicate in the brackets holds.
fn terms(list: Node<'_>, depth: usize) -> Vec<bool> {
    let mut results = Vec::new();
    let mut tokens = list.children().peekable();
    while let Some(word) = tokens.next().filter(|_| depth < MAX_NESTING) {
        let operand = tokens.next_if(|next| next.is("token_tree") || next.is("string_literal"));
        results.push(match (word.text(), operand) {
            ("not", Some(inner)) => terms(inner, depth + 1).contains(&false),
            ("all", Some(inner)) => !terms(inner, depth + 1).contains(&false),
            ("any", Some(inner)) => terms(inner, depth + 1).contains(&true),
            ("feature" | "target_has_atomic", _) => true,
            (_, Some(value)) => DEFAULT_VALUES.contains(&value.text().trim_matches('"')),
            (flag, None) => DEFAULT_FLAGS.contains(&flag),
        });
    }
    results
}
