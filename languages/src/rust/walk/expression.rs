//! Rust: expressions and statements.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, ParameterKind, Projection};

use super::Rust;
use super::handler::handler_name;
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Rust> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "self" => self.name(node),
            "identifier" | "scoped_identifier" => self.path(node, ReferenceKind::Value),
            "field_expression" => {
                let object = self.value(node.field("value"));
                self.use_member(object, node.field("field"), ReferenceKind::Value)
            }
            "call_expression" => self.call_expression(node),
            "generic_function" => {
                let function = self.value(node.field("function"));
                self.with_type_arguments(function, node)
            }
            "macro_invocation" => self.under_attributes(node, |this| this.macro_invocation(node)),
            "string_literal" | "raw_string_literal" => self.quoted(node, ""),
            "integer_literal" => self.literal(Literal::Integer),
            "float_literal" => self.literal(Literal::Double),
            "char_literal" => self.literal(Literal::Character),
            "boolean_literal" => self.literal(Literal::Boolean),
            "reference_expression" => self.value(node.field("value")),
            "parenthesized_expression" | "unsafe_block" | "const_block" | "else_clause" => {
                self.value(node.first())
            }
            "unary_expression" if node.text().starts_with("**") => {
                self.projected(node, Projection::DerefTwice)
            }
            "unary_expression" if node.text().starts_with('*') => {
                self.projected(node, Projection::Deref)
            }
            "unary_expression" => self.value(node.first()),
            "try_expression" => self.projected(node, Projection::Try),
            "await_expression" => self.projected(node, Projection::Await),
            "async_block" => {
                let output = self.restoring(|this| {
                    this.here.callable = None;
                    this.value(node.first())
                });
                let output = self.add(Expr::TypeOf(output));
                self.builtin_instance("Future", &[output])
            }
            "binary_expression" => {
                let sides = self.values(node.children());
                match node.field_text("operator") {
                    "==" | "!=" | "<" | "<=" | ">" | ">=" => self.literal(Literal::Boolean),
                    _ => self.add(Expr::Operation(sides)),
                }
            }
            "type_cast_expression" => {
                self.value(node.field("value"));
                self.instance(node.field("type"))
            }
            "index_expression" => {
                let base = self.value(node.first());
                let arguments = self.values(node.children().skip(1));
                let is_slice =
                    node.child("range_expression").is_some_and(|range| Some(range) != node.first());
                if is_slice { base } else { self.apply(base, arguments) }
            }
            "range_expression" => {
                let ends = self.values(node.children());
                self.collection("Range", &ends)
            }
            "array_expression" => {
                let items =
                    self.values(operands(Some(node)).filter(|item| item.role() != "length"));
                self.value(node.field("length"));
                self.collection("[]", &items)
            }
            "tuple_expression" | "unit_expression" => {
                let items = self.values(operands(Some(node)));
                self.add(Expr::Tuple(items))
            }
            "struct_expression" => self.struct_expression(node),
            "closure_expression" => self.visit_as(node, ExprIx::UNKNOWN),
            "block" => self.in_block(|this| this.block(node)),
            "if_expression" => {
                let then = self.in_block(|this| {
                    this.value(node.field("condition"));
                    this.value(node.field("consequence"))
                });
                let otherwise = self.value(node.field("alternative"));
                self.add(Expr::Either([then, otherwise].into()))
            }
            "match_expression" => {
                let subject = self.value(node.field("value"));
                let arms =
                    node.items("body").map(|arm| self.in_block(|this| this.arm(arm, subject)));
                let arms = arms.collect();
                self.add(Expr::Either(arms))
            }
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        if node.is("reference_expression") {
            return self.value_as(node.field("value"), expected);
        }
        match handler_name(node) {
            Some(name) => self.named_closure(&name, node, |this| this.closure(node, expected)),
            None => self.closure(node, expected),
        }
    }

    fn is_contextual(node: Node<'_>) -> bool {
        let inner = if node.is("reference_expression") { node.field("value") } else { Some(node) };
        inner.is_some_and(|inner| inner.is("closure_expression"))
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Rust> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "let_declaration" | "let_condition" => {
                let declared = node.field("type").map(|ty| self.instance(ty));
                let value = self.value_as(node.field("value"), declared.unwrap_or(ExprIx::UNKNOWN));
                self.value(node.field("alternative"));
                let value = match declared {
                    Some(declared) if node.field_text("type").contains('_') => {
                        self.add(Expr::Refine { value: declared, by: value })
                    }
                    _ => declared.unwrap_or(value),
                };
                self.pattern(node.field("pattern"), value, node.end());
            }
            "for_expression" => {
                let over = self.value(node.field("value"));
                self.in_block(|this| {
                    let element = this.project(over, Projection::Element);
                    this.pattern(node.field("pattern"), element, 0);
                    this.value(node.field("body"));
                });
            }
            "while_expression" => _ = self.in_block(|this| this.walk_children(node)),
            "assignment_expression" | "compound_assignment_expr" => {
                let target = self.value(node.field("left"));
                self.reclassify(target, ReferenceKind::Write);
                let value = self.value(node.field("right"));
                self.note_assignment(node.field_text("left"), value);
                if node.is("assignment_expression")
                    && matches!(self.facts[target], Expr::Name { .. })
                {
                    // A new name is numbered after the value, so the `app` in `app = app.layer(…)` comes before it.
                    let assigned = self.add(self.facts[target].clone());
                    self.note_initialiser(assigned, value);
                }
            }
            "return_expression" => _ = self.returned(node.first()),
            "expression_statement" => {
                _ = self.under_attributes(node, |this| this.walk_children(node))
            }
            "attribute_item"
            | "inner_attribute_item"
            | "label"
            | "lifetime"
            | "visibility_modifier" => {}
            _ if self.item(node) => {}
            _ => _ = self.walk_children(node),
        }
    }

    fn closure(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let callable = this.open_function();
            let list = node.field("parameters").into_iter().flat_map(Node::all_children);
            let is_parameter =
                |part: &Node<'_>| !matches!(part.text(), "|" | ",") && !part.is_comment();
            for (index, parameter) in list.filter(is_parameter).enumerate() {
                let declared = parameter.field("type").filter(|_| parameter.is("parameter"));
                let ty = declared.map(|ty| this.ty(ty));
                this.add_parameter("", ty, ParameterKind::Required);
                let (pattern, value) = match ty {
                    Some(ty) => (parameter.field("pattern"), this.add(Expr::Instance(ty))),
                    None => (Some(parameter), this.parameter_of(expected, index)),
                };
                this.pattern(pattern, value, 0);
            }
            this.facts[callable].returns = node.field("return_type").map(|ty| this.ty(ty));
            this.returned(node.field("body"));
            this.add(Expr::Function(callable))
        })
    }

    fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let callee = self.value(node.field("function"));
        let call = self.call(callee, operands(node.field("arguments")));
        self.note_insertion(call, "Vec");
        let method = if let Expr::Apply { base, .. } = self.facts[callee] { base } else { callee };
        match self.facts[method] {
            // What it collects into is written elsewhere, usually with `_` for the items.
            Expr::Member { object, ref name, .. } if name == "collect" => {
                let item = self.project(object, Projection::Element);
                let by = self.collection("Vec", &[item]);
                if method == callee { by } else { self.add(Expr::Refine { value: call, by }) }
            }
            _ => call,
        }
    }

    fn projected(&mut self, node: Node<'_>, how: Projection) -> ExprIx {
        let operand = self.value(node.first());
        self.project(operand, how)
    }

    fn block(&mut self, node: Node<'_>) -> ExprIx {
        let mut last = ExprIx::UNKNOWN;
        for statement in node.children() {
            // A closing `if` or `match` is a statement to the grammar, and the block's value.
            let is_bare = statement.is("expression_statement") && !statement.has_token(";");
            last = match is_bare {
                true => self.under_attributes(statement, |this| this.value(statement.first())),
                false => self.value(statement),
            };
        }
        last
    }

    fn arm(&mut self, arm: Node<'_>, subject: ExprIx) -> ExprIx {
        for part in arm.items("pattern") {
            if part.role() == "condition" {
                self.value(part);
            } else {
                self.pattern(Some(part), subject, 0);
            }
        }
        self.value(arm.field("value"))
    }

    fn struct_expression(&mut self, node: Node<'_>) -> ExprIx {
        let class = self.ty(node.field("name"));
        let created = self.construct(class, std::iter::empty());
        let mut arguments = Vec::new();
        for part in node.items("body") {
            let Some(name) = part
                .field("field")
                .or(part.child("identifier").filter(|_| !part.is("base_field_initializer")))
            else {
                let whole = self.add(Expr::Instance(class));
                self.value_as(part.first().filter(|_| part.is("base_field_initializer")), whole);
                continue;
            };
            let field = self.use_field_of(class, name, ReferenceKind::Write);
            let value = self.value_as(part.field("value").unwrap_or(name), field);
            arguments.push(self.keyword(name.text(), name, value));
        }
        self.facts[created] = Expr::New { class, arguments: arguments.into() };
        created
    }
}

fn operands(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(Node::children).filter(|item| !item.is("attribute_item"))
}
