//! Python: expressions.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, protocol};

use super::{Assigned, Python, last_name};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Python> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" => self.use_name(node, ReferenceKind::Value),
            "attribute" => {
                let object = self.value(node.field("object"));
                let member = self.use_member(object, node.field("attribute"), ReferenceKind::Value);
                self.narrowed(node, member)
            }
            "call" => self.call_expression(node),
            "string" => self.quoted(node, "interpolation"),
            "concatenated_string" => {
                let parts = self.values(node.children());
                self.add(Expr::Template(parts))
            }
            "integer" => self.literal(Literal::Integer),
            "float" => self.literal(Literal::Double),
            "none" => self.literal(Literal::Null),
            "true" => {
                let literal = self.add(Expr::Literal(Literal::Boolean));
                self.facts.true_literals.push(literal);
                literal
            }
            "list_splat" => {
                let spread = self.value(node.first());
                self.project(spread, Projection::Element)
            }
            "false" | "not_operator" | "comparison_operator" => {
                self.walk_children(node);
                self.literal(Literal::Boolean)
            }
            "keyword_argument" | "lambda" => self.visit_as(node, ExprIx::UNKNOWN),
            "assignment" => self.assignment(node),
            "parenthesized_expression" | "unary_operator" => self.value(node.first()),
            "subscript" if Self::is_typing_form(node) => self.annotation(node),
            "subscript" => {
                let base = self.value(node.field("value"));
                let arguments = self.values(node.fields("subscript"));
                let is_slice = node.child("slice").is_some();
                if is_slice { base } else { self.add(Expr::Apply { base, arguments }) }
            }
            "dictionary_splat" => {
                let (entries, unpacked) = (self.value(node.first()), self.add(Expr::Unknown));
                self.note_initialiser(unpacked, entries);
                unpacked
            }
            "await" => {
                let awaited = self.value(node.first());
                self.project(awaited, Projection::Await)
            }
            "binary_operator" => {
                let operands = self.values(node.children());
                if node.field_text("operator") == "%"
                    && let Some(text) = self.percent_formatted(&operands)
                {
                    return text;
                }
                let may_be_union = node.field_text("operator") == "|";
                self.add(if may_be_union {
                    Expr::Either(operands)
                } else {
                    Expr::Operation(operands)
                })
            }
            "boolean_operator" => self.short_circuit(node),
            "conditional_expression" => self.conditional(node),
            "tuple" | "expression_list" => {
                let items = self.values(node.children());
                self.add(Expr::Tuple(items))
            }
            "list" | "set" | "dictionary" => self.display(node, node.children()),
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                let outer = self.state.around_comprehension;
                self.state.around_comprehension = outer.or(Some(self.here.scope));
                let value = self.in_block(|this| this.comprehension(node));
                self.state.around_comprehension = outer;
                value
            }
            "named_expression" => {
                let value = self.value(node.field("value"));
                self.restoring(|this| {
                    // In `[last := pet for pet in pets]`, `last` outlives the comprehension.
                    let outside = this.state.around_comprehension;
                    this.here.scope =
                        outside.filter(|&it| it >= this.frame()).unwrap_or(this.here.scope);
                    this.bind_local(node.field_text("name"), node.end(), value);
                });
                value
            }
            "yield" => {
                let mut value = self.value(node.first());
                if node.has_token("from") {
                    value = self.project(value, Projection::Element);
                }
                self.state.yielded.push(value);
                let declared = self.here.callable.and_then(|callable| self.facts[callable].returns);
                let generator = self.add(Expr::Instance(declared.unwrap_or(ExprIx::UNKNOWN)));
                self.member(generator, protocol::SENT)
            }
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        if node.is("lambda") {
            return self.lambda(node, expected);
        }
        let value = self.value_as(node.field("value"), expected);
        self.keyword(node.field_text("name"), node, value)
    }

    fn is_contextual(node: Node<'_>) -> bool {
        let value = if node.is("keyword_argument") { node.field("value") } else { Some(node) };
        value.is_some_and(|value| value.is("lambda"))
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.annotation(node)
    }
}

impl Extractor<'_, Python> {
    fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.walk_children(node);
        };
        let generator = Some(list).filter(|list| list.is("generator_expression"));
        let arguments =
            || generator.into_iter().chain(list.children().filter(|_| generator.is_none()));
        match (function.text(), arguments().count()) {
            ("super", _) => {
                let callee = self.value(function);
                self.call(callee, arguments());
                self.super_value()
            }
            ("type", 1) => {
                let value = self.value(arguments().next());
                self.add(Expr::TypeOf(value))
            }
            ("cast" | "typing.cast" | "t.cast", 2)
                if self.symbol_in(self.here.scope, "cast").is_none() =>
            {
                let callee = self.value(function);
                self.call(callee, arguments().skip(1));
                self.instance(arguments().next())
            }
            ("__all__.extend" | "__all__.append", _) => {
                self.list_exports(list);
                ExprIx::UNKNOWN
            }
            _ => {
                let callee = self.value(function);
                let call = self.call(callee, arguments());
                self.note_insertion(call, "list");
                self.note_storing_call(call, "list", "dict");
                self.note_growth(call, node);
                if let ("import_module", Some(name)) = (last_name(function), arguments().next())
                    && name.is("string")
                    && name.child("interpolation").is_none()
                    && let Some(name) = name.child("string_content")
                {
                    let module = self.module(name.text());
                    self.import(module, name, false, true);
                    return module;
                }
                self.brace_formatted(call).unwrap_or(call)
            }
        }
    }

    /// A list, set, dictionary or generator with these items.
    fn display<'t>(&mut self, node: Node<'t>, items: impl Iterator<Item = Node<'t>>) -> ExprIx {
        let values: Vec<_> = items
            .map(|item| match item.kind() {
                "pair" => {
                    let pair = self.values(item.children());
                    self.add(Expr::Tuple(pair))
                }
                _ => self.value(item),
            })
            .collect();
        let ty = match node.kind().split('_').next() {
            Some("dictionary") => "dict",
            Some("generator") => "Iterator",
            Some("set") => "set",
            _ => "list",
        };
        self.collection(ty, &values)
    }

    fn comprehension(&mut self, node: Node<'_>) -> ExprIx {
        let body = node.field("body");
        for clause in node.children().filter(|&child| Some(child) != body) {
            if let Some(target) = clause.field("left") {
                let over = self.values(clause.fields("right")).first().copied();
                let value = self.project(over.unwrap_or(ExprIx::UNKNOWN), Projection::Element);
                // In `[pet.name for pet in pets]`, the body uses `pet` before the clause binds it.
                let first = self.facts.bindings.len();
                self.assign(target, Assigned { value, is_annotated: false }, clause);
                for index in first..self.facts.bindings.len() {
                    let mut early = self.facts.bindings[index].clone();
                    (early.from, early.until) = (0, clause.start());
                    self.facts.add_binding(early);
                }
            } else {
                self.walk_children(clause);
                if let (Some(condition), Some(body)) = (clause.first(), body) {
                    self.assume((condition, true), body.start()..body.end());
                }
            }
        }
        self.display(node, body.into_iter())
    }

    fn short_circuit(&mut self, node: Node<'_>) -> ExprIx {
        let is_and = node.field_text("operator") == "and";
        if let (Some(left), Some(right)) = (node.field("left"), node.field("right")) {
            self.assume((left, is_and), right.start()..right.end());
        }
        let operands = self.values(node.children());
        if is_and {
            operands.last().copied().unwrap_or(ExprIx::UNKNOWN)
        } else {
            self.add(Expr::Either(operands))
        }
    }

    fn conditional(&mut self, node: Node<'_>) -> ExprIx {
        let [then, condition, otherwise] = node.children().collect::<Vec<_>>()[..] else {
            return self.walk_children(node);
        };
        self.value(condition);
        self.assume((condition, true), then.start()..then.end());
        self.assume((condition, false), otherwise.start()..otherwise.end());
        let branches = self.values([then, otherwise].into_iter());
        self.add(Expr::Either(branches))
    }
}
