//! Rust: macro invocations, whose arguments the grammar leaves as bare tokens.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, ScopeKind};

use super::Rust;
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, Tree};

/// Each level parses its tokens again, so deeper ones are only scanned.
const MAX_MACRO_NESTING: u32 = 8;

impl Extractor<'_, Rust> {
    pub(super) fn macro_invocation(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(path), Some(tokens)) = (node.field("macro"), node.child("token_tree")) else {
            return ExprIx::UNKNOWN;
        };
        let last = path.field("name").unwrap_or(path);
        let name = compact_str::format_compact!("{}!", last.text());
        let callee = match path.field("path") {
            Some(qualifier) => Expr::Path { qualifier: self.ty(qualifier), name },
            None => Expr::Name { name, scope: self.here.scope, at: last.start() },
        };
        let callee = self.add(callee);
        self.refer(callee, ReferenceKind::Value, last);
        let call = self.call(callee, std::iter::empty());

        self.state.macro_depth += 1;
        let parsed = self.state.macro_depth <= MAX_MACRO_NESTING;
        let arguments = if parsed { self.parse_arguments(tokens) } else { None };
        self.state.macro_depth -= 1;
        match arguments {
            Some(arguments) => {
                self.facts[call] = Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN }
            }
            None => self.loose_tokens(tokens),
        }
        call
    }

    /// Finds the calls in tokens that are no ordinary code: a path or a method before a bracket.
    pub(super) fn loose_tokens(&mut self, tokens: Node<'_>) {
        let mut chain = None;
        let mut before = "";
        for token in tokens.all_children().filter(|token| !token.is_comment()) {
            chain = match (token.kind(), before, chain) {
                ("token_tree" | "token_repetition", ..) => {
                    let is_call = token.text().starts_with('(') && !matches!(before, "." | "::");
                    let callee = chain.filter(|_| is_call);
                    let call = callee.map(|callee| self.call(callee, std::iter::empty()));
                    self.descend(token, |this| this.loose_tokens(token));
                    call
                }
                ("identifier", "fn" | "$" | "#" | "'", _) => None,
                ("identifier", ".", object) => Some(self.use_member(
                    object.unwrap_or(ExprIx::UNKNOWN),
                    Some(token),
                    ReferenceKind::Value,
                )),
                ("identifier", "::", qualifier) => {
                    let qualifier = qualifier.unwrap_or(ExprIx::UNKNOWN);
                    let path = self.add(Expr::Path { qualifier, name: token.text().into() });
                    Some(self.refer(path, ReferenceKind::Value, token))
                }
                ("identifier", ..) if token.text() == "Self" => Some(self.here.this),
                ("identifier" | "self" | "super" | "crate", ..) => {
                    Some(self.use_name(token, ReferenceKind::Value))
                }
                ("metavariable", ..) if token.text() == "$crate" => {
                    Some(self.name_at("crate", token.start()))
                }
                _ if matches!(token.text(), "." | "::") => chain,
                _ => None,
            };
            before = token.text();
        }
    }

    /// Walks the tokens as items, statements or a list of expressions, if they parse as one.
    fn parse_arguments(&mut self, tokens: Node<'_>) -> Option<Box<[ExprIx]>> {
        if !tokens.descendants().any(|token| token.is("identifier")) {
            return Some([].into());
        }
        let parse = |before, after| {
            let tree = tokens.tree.reparse(before, tokens.start() + 1..tokens.end() - 1, after);
            tree.filter(|tree| tree.first_error.is_none())
        };
        let in_function = matches!(self.scope_kind(), ScopeKind::Function | ScopeKind::Block);
        let (before, after) = if in_function { ("{", "\n}") } else { ("", "") };
        if (tokens.text().starts_with('{') || !in_function)
            && let Some(tree) = parse(before, after)
        {
            self.walk_children(tree.root());
            return Some([].into());
        }
        let tree = parse("[", "\n];")?;
        Some(self.values(list_items(&tree)?.children()))
    }
}

fn list_items<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    tree.root().first()?.first()
}
