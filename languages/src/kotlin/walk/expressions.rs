//! Kotlin: the walk, with literals and operators.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, Reference, Usage};

use super::tokens::leading_word;
use super::types::{is_type, type_in};
use super::{Kotlin, name_of};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Kotlin> {
    const HAS_EXTENSION_FUNCTIONS: bool = true;

    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" => match node.text() {
                "true" | "false" => self.literal(Literal::Boolean),
                "null" | "break" | "continue" => self.literal(Literal::Null),
                _ => self.plain_name(node),
            },
            "this_expression" => self.this(node),
            "super_expression" => match type_in(node) {
                Some(base) => self.instance(base),
                None => self.super_value(),
            },
            "navigation_expression" => self.navigation(node),
            "call_expression" => self.call_expression(node),
            "infix_expression" => self.infix_call(node),
            "callable_reference" => self.callable_reference(node),
            "value_argument" | "annotated_lambda" => self.argument(node, ExprIx::UNKNOWN),
            "lambda_literal" => self.lambda(node, ExprIx::UNKNOWN),
            "anonymous_function" => self.anonymous_function(node),
            "object_literal" => self.object_literal(node),
            "labeled_expression" if Self::exit_of(Some(node)).is_some() => {
                self.literal(Literal::Null)
            }
            "parenthesized_expression" | "annotated_expression" | "labeled_expression" => {
                self.values(node.children()).last().copied().unwrap_or(ExprIx::UNKNOWN)
            }
            "block" => self.in_block(|this| this.statements(node, ExprIx::UNKNOWN)),
            "if_expression" => self.if_expression(node),
            "when_expression" => self.when_expression(node),
            "try_expression" => {
                let outcomes = self.values(node.children());
                self.add(Expr::Either(outcomes))
            }
            "catch_block" => self.catch_block(node),
            "return_expression" | "throw_expression" => self.jump(node),
            "binary_expression" => self.binary(node),
            "unary_expression" => {
                // The grammar reads `!a.b` as `(!a).b`, so the operand's type has to pass through.
                let operand = self.value(node.first());
                if matches!(node.field_text("operator"), "++" | "--") {
                    self.reclassify(operand, ReferenceKind::Write);
                }
                operand
            }
            "as_expression" => self.as_expression(node),
            "is_expression" | "in_expression" => {
                self.walk_children(node);
                self.literal(Literal::Boolean)
            }
            "range_expression" => {
                let ends = self.values(node.children());
                self.collection("ClosedRange", ends.get(..1).unwrap_or_default())
            }
            "index_expression" => self.index(node),
            "spread_expression" => {
                let array = self.value(node.first());
                self.project(array, Projection::Element)
            }
            "collection_literal" => {
                let items = self.values(node.children());
                self.collection("[]", &items)
            }
            "string_literal" | "multiline_string_literal" => self.string(node),
            "character_literal" => self.literal(Literal::Character),
            "number_literal" if node.text().ends_with('L') => self.literal(Literal::Long),
            "number_literal" if node.text().ends_with(['u', 'U']) => ExprIx::UNKNOWN,
            "number_literal" => self.literal(Literal::Integer),
            "float_literal" if node.text().ends_with(['f', 'F']) => self.literal(Literal::Float),
            "float_literal" => self.literal(Literal::Double),
            _ if is_type(node) => self.type_of(node),
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        match node.kind() {
            "lambda_literal" => self.lambda(node, expected),
            _ => self.argument(node, expected),
        }
    }

    fn is_contextual(node: Node<'_>) -> bool {
        match node.kind() {
            "value_argument" => node.child("lambda_literal").is_some(),
            kind => matches!(kind, "lambda_literal" | "annotated_lambda"),
        }
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Kotlin> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_header" => self.package_header(node),
            "import" => self.import_header(node),
            "file_annotation" => self.file_annotation(node),
            "annotation" => _ = self.annotation(node),
            "class_declaration" => self.class(node),
            "object_declaration" | "companion_object" => self.object(node),
            "enum_entry" => self.enum_entry(node),
            "type_alias" => self.type_alias(node),
            "secondary_constructor" => self.secondary_constructor(node),
            "anonymous_initializer" => self.init_block(node),
            "function_declaration" => self.function(node),
            "property_declaration" => self.property(node),
            "for_statement" => self.for_statement(node),
            "while_statement" | "do_while_statement" => self.while_statement(node),
            "assignment" => {
                let target = self.value(node.field("left"));
                self.reclassify(target, ReferenceKind::Write);
                let is_plain = node.field_text("operator") == "=";
                self.value_as(node.field("right"), if is_plain { target } else { ExprIx::UNKNOWN });
            }
            _ => _ = self.walk_children(node),
        }
    }

    fn this(&mut self, node: Node<'_>) -> ExprIx {
        let Some(label) = node.first().map(name_of) else { return self.here.this };
        let found = self.state.receivers.iter().rfind(|(name, _)| name == label);
        found.map_or(ExprIx::UNKNOWN, |&(_, receiver)| receiver)
    }

    fn binary(&mut self, node: Node<'_>) -> ExprIx {
        let (condition, operator) = (node.field("left"), node.field_text("operator"));
        let left = self.value(condition);
        let Some(operand) = node.field("right") else { return left };
        let right = match operator {
            "&&" | "||" => self.given(condition, operator == "&&", operand),
            "?:" => self.given(None, true, operand),
            _ => self.value(operand),
        };
        let method = match operator {
            "?:" => return self.add(Expr::Either([left, right].into())),
            "+" => "plus",
            "-" => "minus",
            "*" => "times",
            "/" => "div",
            "%" => "rem",
            _ => return self.literal(Literal::Boolean),
        };
        let overloaded = self.implied_call(left, method, &[right]);
        let built_in = self.add(Expr::Operation([left, right].into()));
        self.add(Expr::First([overloaded, built_in].into()))
    }

    fn as_expression(&mut self, node: Node<'_>) -> ExprIx {
        let (subject, ty) = (node.field("left"), node.field("right"));
        self.value(subject);
        let value = self.instance(ty);
        if let Some((subject, ty)) = subject.zip(ty).filter(|_| node.has_token("as")) {
            self.cast(subject, ty, node.end()..self.state.block_end);
        }
        value
    }

    fn index(&mut self, node: Node<'_>) -> ExprIx {
        let parts = self.values(node.children());
        let Some((&container, keys)) = parts.split_first() else { return ExprIx::UNKNOWN };
        self.implied_call(container, "get", keys)
    }

    fn string(&mut self, node: Node<'_>) -> ExprIx {
        let quotes = if node.is("string_literal") { 1 } else { 3 };
        let (mut at, end) = (node.start() + quotes, node.end().saturating_sub(quotes));
        let between = |from: u32, to: u32| node.tree.source.get(from as usize..to as usize);
        let (mut parts, mut follows_dollar) = (Vec::new(), false);
        for part in node.children() {
            // The grammar takes `$name` for text.
            let name = leading_word(part.text());
            let is_name = follows_dollar && part.is("string_content") && !name.is_empty();
            follows_dollar = part.text() == "$";
            if !is_name && !part.is("interpolation") {
                continue;
            }
            let before = between(at, part.start() - u32::from(is_name)).filter(|it| !it.is_empty());
            parts.extend(before.map(|text| self.text(text, at)));
            if is_name {
                let expr = self.name_at(name, part.start());
                let (from, position) = (self.here.symbol, self.position(part));
                let usage = Usage::Other(ReferenceKind::Value);
                self.facts.references.push(Reference { expr, usage, from, position });
                parts.push(expr);
                at = part.start() + name.len() as u32;
            } else {
                parts
                    .push(self.values(part.children()).first().copied().unwrap_or(ExprIx::UNKNOWN));
                at = part.end();
            }
        }
        let rest = between(at, end).unwrap_or_default();
        if parts.is_empty() {
            return self.text(rest, at);
        }
        parts.extend((!rest.is_empty()).then(|| self.text(rest, at)));
        self.add(Expr::Template(parts.into()))
    }
}
