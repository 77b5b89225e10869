//! Ruby: expressions.

use kg_model::facts::{Expr, ExprIx, Literal, Projection};
use kg_model::{ReferenceKind, SymbolKind};

use super::{Ruby, is_constant};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Ruby> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" => self.identifier(node),
            "constant" | "scope_resolution" => self.constant(node, ReferenceKind::Value),
            "self" => self.here.this,
            "super" => {
                let overridden = self.super_method(node);
                self.call(overridden, std::iter::empty())
            }
            "instance_variable" | "class_variable" => match self.variable(node.text()) {
                Some((variable, _)) => self.refer(variable, ReferenceKind::Value, node),
                // Whoever runs a template gives it its variables.
                None if self.here.members.is_none() => self.use_name(node, ReferenceKind::Value),
                None => ExprIx::UNKNOWN,
            },
            "call" => self.method_call(node),
            "block" | "do_block" | "lambda" => self.given_block(node, ExprIx::UNKNOWN),
            "assignment" | "operator_assignment" => self.assignment(node),
            "if" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => {
                self.conditional(node)
            }
            "case" | "case_match" => self.case(node),
            "while" | "until" | "for" => {
                self.in_loop(self.state.body.frame, node, |this| this.statement(node));
                ExprIx::UNKNOWN
            }
            "binary" => match node.field_text("operator") {
                "&&" | "and" => self.short_circuit(node, true),
                "||" | "or" => self.short_circuit(node, false),
                _ => self.walk_children(node),
            },
            "body_statement"
            | "block_body"
            | "begin"
            | "then"
            | "else"
            | "parenthesized_statements" => {
                let mut last = ExprIx::UNKNOWN;
                for statement in node.children() {
                    let value = self.value(statement);
                    if !matches!(statement.kind(), "rescue" | "ensure" | "heredoc_body") {
                        last = value;
                    }
                }
                last
            }
            "element_reference" => {
                let parts = self.values(node.children());
                let is_one = parts.len() == 2 && node.child("range").is_none();
                // A framework may know what `Rake::Task["db:seed"]` means.
                if let [base, key] = parts[..]
                    && matches!(self.facts[base], Expr::Path { .. })
                    && matches!(
                        self.facts[key],
                        Expr::Text { .. } | Expr::Name { .. } | Expr::Label { .. }
                    )
                {
                    self.add(Expr::Apply { base, arguments: [key].into() });
                }
                let container = parts.first().copied().filter(|_| is_one);
                self.project(container.unwrap_or(ExprIx::UNKNOWN), Projection::Index)
            }
            "array" | "string_array" | "symbol_array" => {
                let items = self.values(node.children());
                self.collection("Array", &items)
            }
            "right_assignment_list" => {
                let items = self.values(node.children());
                let is_spread = node.child("splat_argument").is_some();
                if is_spread { ExprIx::UNKNOWN } else { self.add(Expr::Tuple(items)) }
            }
            "hash" => self.hash(node),
            "pair" => self.pair(node),
            "simple_symbol" => self.symbol(node),
            "string" | "bare_string" => self.string(node),
            "bare_symbol" | "delimited_symbol" => {
                let text = self.string(node);
                self.add(Expr::Constant(text))
            }
            "block_argument" if node.child("simple_symbol").is_some() => self.value(node.first()),
            "regex" => {
                self.walk_children(node);
                self.builtin_instance("Regexp", &[])
            }
            "heredoc_beginning" => self.literal(Literal::String),
            "integer" => self.literal(Literal::Integer),
            "float" => self.literal(Literal::Float),
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, block: Node<'_>, expected: ExprIx) -> ExprIx {
        self.given_block(block, expected)
    }

    fn is_contextual(node: Node<'_>) -> bool {
        matches!(node.kind(), "block" | "do_block")
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        if is_constant(node) {
            return self.constant(node, ReferenceKind::Type);
        }
        let class = self.value(node);
        self.add(Expr::First([class].into()))
    }
}

impl Extractor<'_, Ruby> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "class" => _ = self.class(node, SymbolKind::Class),
            "module" => _ = self.class(node, SymbolKind::Trait),
            "singleton_class" => self.singleton_class(node),
            "method" | "singleton_method" => _ = self.method(node),
            "alias" => _ = self.method_alias(node.field("name"), node.field("alias"), node),
            "rescue" => self.rescue(node),
            "match_pattern" | "test_pattern" => {
                self.value(node.field("value"));
                self.pattern(node.field("pattern"));
            }
            "for" => {
                let items = self.value(node.items("value").next());
                let item = self.project(items, Projection::Element);
                if let Some(target) = node.field("pattern") {
                    self.assign(target, item, target.end());
                }
                self.value(node.field("body"));
            }
            "return" => match node.first().filter(|list| list.children().nth(1).is_none()) {
                Some(list) => _ = self.returned(list.first()),
                None => _ = self.walk_children(node),
            },
            "undef" => {}
            _ => _ = self.walk_children(node),
        }
    }

    /// A heredoc's text stands wherever its line ends, which may be between the parts of `node`.
    pub(super) fn heredocs_within(&mut self, node: Node<'_>) {
        self.values(node.children().filter(|it| it.is("heredoc_body")));
    }
}
