//! Ruby: strings, symbols, keywords and hashes.

use kg_model::facts::{Expr, ExprIx, Literal, Word};

use super::Ruby;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// A longer string is prose or data.
const MAX_NAME_BYTES: usize = 160;

impl Extractor<'_, Ruby> {
    /// A symbol is a constant text. That tells `get :new` from `get "new"`.
    pub(super) fn symbol(&mut self, node: Node<'_>) -> ExprIx {
        let name = node.text().trim_start_matches(':');
        self.word(name, node, false);
        let text = self.text(name, node.end() - name.len() as u32);
        self.add(Expr::Constant(text))
    }

    pub(super) fn string(&mut self, node: Node<'_>) -> ExprIx {
        self.name_in_string(node);
        let parts = node.children().map(|part| match part.kind() {
            "interpolation" => self.values(part.children()).last().copied(),
            _ => Some(self.text(part.text(), part.start())),
        });
        let parts: Box<[_]> = parts.flatten().collect();
        match *parts {
            [] => self.text("", node.start()),
            [only] if node.child("interpolation").is_none() => only,
            _ => self.add(Expr::Template(parts)),
        }
    }

    /// `name: value` and `:name => value` among arguments are keywords. Any other pair is a tuple.
    pub(super) fn pair(&mut self, node: Node<'_>) -> ExprIx {
        let Some(key) = node.field("key") else { return self.walk_children(node) };
        let is_name = matches!(key.kind(), "hash_key_symbol" | "simple_symbol");
        let written = match key.kind() {
            "hash_key_symbol" => self.text(key.text(), key.start()),
            _ => self.value(key),
        };
        let value = match node.field("value") {
            // `{ name: }` is short for `{ name: name }`.
            None => self.identifier(key),
            // An option is off whether it is `false` or `nil`.
            Some(value) if matches!(value.kind(), "false" | "nil") => self.literal(Literal::Null),
            Some(value) if value.is("true") => self.literal(Literal::Boolean),
            Some(value) => self.value(value),
        };
        self.heredocs_within(node);
        if !is_name || node.parent().is_some_and(|it| it.is("hash")) {
            return self.add(Expr::Tuple([written, value].into()));
        }
        let name = key.text().trim_start_matches(':');
        let position = self.lines.position(key.end() - name.len() as u32);
        self.add(Expr::Keyword { name: name.into(), value, position })
    }

    /// The values of a hash are seldom alike, so its entries do not give it its type.
    pub(super) fn hash(&mut self, node: Node<'_>) -> ExprIx {
        let pairs = self.values(node.children());
        let (entries, ty) =
            (self.collection("Hash", &pairs), self.builtin("Hash", &[ExprIx::UNKNOWN; 2]));
        let hash = self.add(Expr::Instance(ty));
        self.note_initialiser(hash, entries);
        hash
    }

    /// `"valid?"`, and the start of `"visit_#{kind}"`. Plainer names are words in every language.
    fn name_in_string(&mut self, node: Node<'_>) {
        let Some(start) = node.first().filter(|it| it.is("string_content")) else { return };
        let (text, is_prefix) = (start.text(), node.child("interpolation").is_some());
        let stem = if is_prefix { Some(text) } else { text.strip_suffix(['?', '!', '=']) };
        let is_name = |stem: &str| stem.chars().all(|c| c.is_alphanumeric() || c == '_');
        if (2..=MAX_NAME_BYTES).contains(&text.len()) && stem.is_some_and(is_name) {
            self.word(text, node, is_prefix);
        }
    }

    fn word(&mut self, text: &str, at: Node<'_>, is_prefix: bool) {
        let line = self.lines.line(at.start());
        self.facts.words.push(Word { text: text.into(), line, is_prefix });
    }
}
