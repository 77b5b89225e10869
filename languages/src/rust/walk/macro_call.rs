//! Rust: macros, whose bodies and arguments the grammar leaves as bare tokens. None is expanded.

use kg_model::facts::{Expr, ExprIx, ParameterKind, ScopeKind, protocol};
use kg_model::{ReferenceKind, SymbolKind};

use super::Rust;
use super::attribute::cfg_holds;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, Tree};

/// Each level parses its tokens again, so deeper ones are only scanned.
const MAX_MACRO_NESTING: u32 = 8;

/// Their arguments are data about code, and do not run here.
const QUOTING_MACROS: &[&str] = &["stringify", "quote", "quote_spanned", "parse_quote"];

impl Extractor<'_, Rust> {
    pub(super) fn macro_definition(&mut self, node: Node<'_>) -> Option<()> {
        let declaration = Declaration::of(node)?;
        let signature_end = declaration.name_node.end();
        let symbol =
            self.declare_rust(SymbolKind::Macro, Declaration { signature_end, ..declaration });
        let expansions: Vec<_> = node.children().filter_map(|rule| rule.field("right")).collect();
        self.inside(symbol, |this| {
            expansions.iter().for_each(|&expansion| this.loose_tokens(expansion));
            if let Some(member) = expansions.first().and_then(|&only| unwrapped_member(only)) {
                let callable = this.open_own_function();
                this.bind_generic("T");
                let ty = this.name_at("T", node.end());
                this.add_parameter("", Some(ty), ParameterKind::Required);
                this.facts[callable].returns =
                    Some(this.add(Expr::Lookup { ty, name: member.into() }));
            }
        });
        let conditions: Vec<_> =
            expansions.iter().flat_map(|body| body.descendants()).filter_map(cfg_holds).collect();
        if node.text().contains(":item") && conditions.contains(&false) {
            self.facts.excluding_macros.push(declaration.name.into());
        }
        Some(())
    }

    pub(super) fn macro_invocation(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(path), Some(tokens)) = (node.field("macro"), node.child("token_tree")) else {
            return ExprIx::UNKNOWN;
        };
        let last = path.field("name").unwrap_or(path);
        let name = ecow::eco_format!("{}!", last.text());
        let callee = match path.field("path") {
            Some(qualifier) => Expr::Path { qualifier: self.ty(qualifier), name },
            None => Expr::Name { name, scope: self.here.scope, at: last.start() },
        };
        let callee = self.add(callee);
        self.refer(callee, ReferenceKind::Value, last);
        let call = self.call(callee, std::iter::empty());

        if QUOTING_MACROS.contains(&last.text()) {
            return call;
        }
        self.state.macro_depth += 1;
        let arguments = match tokens.text().starts_with('{') {
            true => self
                .conditional(node, Some(last.text().into()), |this| this.macro_arguments(tokens)),
            // A framework may know the variable, as in `env!("CARGO_BIN_EXE_shop")`.
            false
                if last.text() == "env" && tokens.children().all(|it| it.is("string_literal")) =>
            {
                self.values(tokens.children())
            }
            false => self.macro_arguments(tokens),
        };
        self.state.macro_depth -= 1;
        self.facts[call] = Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN };
        call
    }

    fn macro_arguments(&mut self, tokens: Node<'_>) -> Box<[ExprIx]> {
        if self.state.macro_depth > MAX_MACRO_NESTING {
            self.loose_tokens(tokens);
        } else if let Some(arguments) = self.parse_arguments(tokens) {
            return arguments;
        } else if !self.parse_branches(tokens) {
            self.loose_tokens(tokens);
        }
        [].into()
    }

    /// Walks `if #[cfg(a)] { … } else { … }`, `a => { … }` or `name: { … }`, if that is all there is.
    fn parse_branches(&mut self, tokens: Node<'_>) -> bool {
        let is_body = |token: &Node<'_>| token.is("token_tree") && token.text().starts_with('{');
        let has_conditions = tokens.children().any(|token| cfg_holds(token).is_some());
        let is_labelled = |body: Node<'_>| {
            body.preceding().next().is_some_and(|mark| matches!(mark.text(), ":" | "=>"))
        };
        let bodies: Vec<_> = tokens.children().filter(is_body).collect();
        if bodies.is_empty()
            || !has_conditions && (self.in_function() || !bodies.iter().copied().all(is_labelled))
        {
            return false;
        }
        let mut is_taken = false;
        for body in bodies {
            let holds = !is_taken && body.preceding().next().and_then(cfg_holds).unwrap_or(true);
            is_taken |= holds;
            self.state.macro_depth += 1;
            if holds {
                self.macro_arguments(body);
            } else {
                self.conditional(body, None, |this| this.macro_arguments(body));
            }
            self.state.macro_depth -= 1;
        }
        true
    }

    fn in_function(&self) -> bool {
        matches!(self.scope_kind(), ScopeKind::Function | ScopeKind::Block)
    }

    /// Finds the calls in tokens that are no ordinary code: a path or a method before a bracket.
    fn loose_tokens(&mut self, tokens: Node<'_>) {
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
        let in_function = self.in_function();
        let (before, after) = if in_function { ("{", "\n}") } else { ("", "\n;") };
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

/// For a macro like `match $value { Ok(inner) => inner, … }`, the member that it takes out.
fn unwrapped_member(expansion: Node<'_>) -> Option<&'static str> {
    let words: String = expansion.text().split_whitespace().collect();
    let (_, arms) = words.split_once("match$")?;
    let shapes = [("Ok(", protocol::TRY), ("Some(", protocol::TRY), ("Ready(", protocol::READY)];
    shapes.into_iter().find_map(|(shape, member)| {
        let (name, rest) = arms.split_once(shape)?.1.split_once(")=>")?;
        rest.strip_prefix(name)?.starts_with([',', '}']).then_some(member)
    })
}
