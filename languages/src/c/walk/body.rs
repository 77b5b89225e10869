//! C and C++: statements and expressions.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Meaning, Projection};

use super::C;
use super::types::{POINTER, bare, last_part};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, C<'_>> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" | "type_identifier" => match self.declared_local(node) {
                Some(value) => value,
                None => self.qualified_name(node, ReferenceKind::Value),
            },
            "qualified_identifier" | "template_function" => {
                self.qualified_name(node, ReferenceKind::Value)
            }
            "this" => self.pointer_to(self.here.this),
            "field_expression" => self.field_expression(node),
            "call_expression" => self.call_expression(node),
            "parenthesized_expression" | "expression_statement" | "parameter_pack_expansion" => {
                self.value(node.first())
            }
            "comma_expression" => {
                self.values(node.children()).last().copied().unwrap_or(ExprIx::UNKNOWN)
            }
            "pointer_expression" => match self.value(node.field("argument")) {
                value if !self.state.is_cpp => value,
                value if node.field_text("operator") == "&" => self.pointer_to(value),
                value => self.project(value, Projection::DerefTwice),
            },
            "subscript_expression" => match *self.values(node.children()) {
                [array, ..] if self.state.is_cpp => self.project(array, Projection::Index),
                [array, ..] => array,
                [] => ExprIx::UNKNOWN,
            },
            "assignment_expression" | "update_expression" => {
                let known = self.facts.references.len();
                let target = self.value(node.first());
                if self.facts.references[known..].last().is_some_and(|last| last.expr == target) {
                    self.reclassify(target, ReferenceKind::Write);
                }
                let value = self.value_as(node.field("right"), target);
                if matches!(self.facts[target], Expr::Member { .. }) {
                    self.note_stored(target, None, value);
                }
                target
            }
            "cast_expression" | "compound_literal_expression" => {
                let ty = self.ty(node.field("type"));
                let value = self.add(Expr::Instance(ty));
                self.value_as(node.field("value"), value);
                value
            }
            "new_expression" => {
                self.values(node.field("placement").into_iter().chain(node.field("declarator")));
                let class = self.ty(node.field("type"));
                let made = self.construct(class, node.items("arguments"));
                self.pointer_to(made)
            }
            "binary_expression" | "unary_expression" => self.operation(node),
            "conditional_expression" => {
                self.value(node.field("condition"));
                let branches = self.values(node.children().skip(1));
                self.add(Expr::Either(branches))
            }
            "sizeof_expression" | "alignof_expression" | "offsetof_expression" => {
                self.value(node.first());
                let size = self.standard_type("ulong");
                self.add(Expr::Instance(size))
            }
            "lambda_expression" | "initializer_list" => self.visit_as(node, ExprIx::UNKNOWN),
            // An argument that the grammar took for a parameter.
            "parameter_declaration" if node.field("declarator").is_none() => {
                self.value(node.field("type"))
            }
            "parameter_declaration" => self.misread_argument(node),
            "type_descriptor" | "template_type" => (ExprIx::UNKNOWN, self.ty(node)).0,
            _ => match literal_of(node) {
                Some(literal) => {
                    self.walk_children(node);
                    self.shared_literal(literal)
                }
                None => {
                    self.statement(node);
                    ExprIx::UNKNOWN
                }
            },
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        if node.is("lambda_expression") {
            return self.lambda(node, expected);
        }
        // In `{"door", {open, close}}`, the inner list is not of the expected type.
        let first_sibling =
            node.parent().filter(|it| it.is("initializer_list")).and_then(Node::first);
        let mut has_places = first_sibling.is_none_or(|it| it.is("initializer_list"));
        for (item, place) in node.children().zip(0..) {
            let mut slot = expected;
            for designator in item.fields("designator") {
                match designator.child("field_identifier") {
                    Some(name) if slot != ExprIx::UNKNOWN => {
                        slot = self.use_member(slot, Some(name), ReferenceKind::Write)
                    }
                    _ => _ = self.walk_children(designator),
                }
            }
            let is_pair = item.is("initializer_pair");
            let value = self.value_as(if is_pair { item.field("value") } else { Some(item) }, slot);
            // A macro may stand for several values.
            has_places &= !is_pair && !item.is("call_expression") && !item.is("ERROR");
            if has_places || slot != expected {
                self.note_stored(slot, has_places.then_some(place), value);
            }
        }
        ExprIx::UNKNOWN
    }

    fn is_contextual(node: Node<'_>) -> bool {
        matches!(node.kind(), "lambda_expression" | "initializer_list")
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, C<'_>> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "template_declaration"
            | "function_definition"
            | "declaration"
            | "field_declaration"
            | "type_definition"
            | "alias_declaration"
            | "concept_definition"
            | "friend_declaration"
            | "namespace_definition"
            | "using_declaration"
            | "namespace_alias_definition"
            | "access_specifier"
            | "struct_specifier"
            | "union_specifier"
            | "class_specifier"
            | "enum_specifier" => self.item(node, &[]),
            "compound_statement" | "for_statement" | "if_statement" | "while_statement"
            | "switch_statement" => {
                // Most blocks declare nothing, and a scope for each would outweigh the code.
                let header = node.field("condition").into_iter().flat_map(Node::children);
                let declares =
                    |it: Node<'_>| it.kind().ends_with("declaration") || it.is("init_statement");
                match node.children().chain(header).any(declares) {
                    true => _ = self.in_block(|this| this.walk_children(node)),
                    false => _ = self.walk_children(node),
                }
            }
            "for_range_loop" => self.in_block(|this| {
                this.value(node.field("initializer"));
                if let Some(declarator) = node.field("declarator") {
                    this.local(
                        node,
                        declarator,
                        ExprIx::UNKNOWN,
                        node.field("right"),
                        Some(Projection::Element),
                    );
                }
                this.value(node.field("body"));
            }),
            "catch_clause" => self.in_block(|this| {
                for caught in node.items("parameters") {
                    let known = this.facts.references.len();
                    match caught.field("declarator") {
                        Some(declarator) => {
                            this.local(caught, declarator, ExprIx::UNKNOWN, None, None)
                        }
                        None => _ = this.ty(caught.field("type")),
                    }
                    if let Some(ty) = this.facts.references[known..].last().map(|it| it.expr) {
                        this.reclassify(ty, ReferenceKind::Catch);
                    }
                }
                this.value(node.field("body"));
            }),
            "field_initializer" => self.field_initialiser(node),
            "return_statement" | "co_return_statement" if self.state.is_cpp => {
                _ = self.returned(node.first())
            }
            "throw_statement" => {
                let thrown = self.value(node.first());
                if matches!(self.facts[thrown], Expr::Call { .. }) {
                    self.also_refer(thrown, ReferenceKind::Raise);
                }
            }
            "template_instantiation" | "attribute_declaration" | "attribute_specifier" => {}
            _ => _ = self.walk_children(node),
        }
    }

    /// The value of a local with a declared type. Most names are such, and need no look-up later.
    fn declared_local(&self, name: Node<'_>) -> Option<ExprIx> {
        match self.facts[self.bound(name.text())?].meaning {
            Meaning::Local(value) if matches!(self.facts[value], Expr::Instance(_)) => Some(value),
            _ => None,
        }
    }

    fn field_expression(&mut self, node: Node<'_>) -> ExprIx {
        let object = match node.field("argument") {
            Some(argument) if argument.is("this") => self.here.this,
            argument if self.state.is_cpp && node.field_text("operator") == "->" => {
                let pointer = self.value(argument);
                self.project(pointer, Projection::DerefTwice)
            }
            argument => self.value(argument),
        };
        match node.field("field") {
            Some(field) if field.is("qualified_identifier") => {
                self.qualified_name(field, ReferenceKind::Value)
            }
            Some(field) => {
                self.name_part(field, ReferenceKind::Value, |this, name| this.member(object, &name))
            }
            None => ExprIx::UNKNOWN,
        }
    }

    fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let Some(mut function) = node.field("function") else { return self.walk_children(node) };
        // `(*callback)(x)` and `(name)(x)` call the name.
        while matches!(function.kind(), "parenthesized_expression" | "pointer_expression")
            && let Some(inner) = function.first()
        {
            function = inner;
        }
        let is_cast = function.is("template_function") && bare(function).text().ends_with("_cast");
        if function.is("primitive_type") || is_cast {
            let value = self.instance(function.items("arguments").next().unwrap_or(function));
            self.values(node.items("arguments"));
            return value;
        }
        let known = self.facts.references.len();
        let callee = match function.kind() {
            "identifier" => self.qualified_name(function, ReferenceKind::Value),
            _ => self.value(function),
        };
        let is_named =
            self.facts.references.len() > known && self.facts.spelled_name(callee).is_some();
        if is_named {
            let call = self.call(callee, node.items("arguments"));
            self.note_implied(call, node);
            return call;
        }
        let arguments = self.values(node.items("arguments"));
        self.add(Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN })
    }

    /// `member(value)` or `Base(value)`, after a constructor's colon.
    fn field_initialiser(&mut self, node: Node<'_>) {
        let (Some(name), Some(arguments)) = (node.first(), node.children().last()) else { return };
        let is_base = !name.is("field_identifier")
            || bare(last_part(name)).text().starts_with(char::is_uppercase);
        if is_base {
            let class = self.qualified_name(name, ReferenceKind::Value);
            self.call(class, arguments.children());
        } else {
            self.use_member(self.here.this, Some(name), ReferenceKind::Write);
            self.walk_children(arguments);
        }
    }

    /// In `Guard guard(find(key));`, what the grammar reads as a parameter of function type.
    fn misread_argument(&mut self, node: Node<'_>) -> ExprIx {
        let inner = node.field("declarator").filter(|it| it.is("abstract_function_declarator"));
        match (node.field("type"), inner) {
            (Some(name), Some(inner)) if !name.is("primitive_type") => {
                let callee = self.qualified_name(name, ReferenceKind::Value);
                self.call(callee, inner.items("parameters"))
            }
            _ => self.walk_children(node),
        }
    }

    fn operation(&mut self, node: Node<'_>) -> ExprIx {
        let operands = self.values(node.children());
        match node.field_text("operator") {
            _ if !self.state.is_cpp => operands.first().copied().unwrap_or(ExprIx::UNKNOWN),
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" | "!" => {
                self.shared_literal(Literal::Boolean)
            }
            "<<" | ">>" => operands.first().copied().unwrap_or(ExprIx::UNKNOWN),
            _ => self.add(Expr::Operation(operands)),
        }
    }

    fn pointer_to(&mut self, value: ExprIx) -> ExprIx {
        self.collection(POINTER, &[value])
    }

    fn shared_literal(&mut self, literal: Literal) -> ExprIx {
        if let Some(&known) = self.state.literals.get(&literal) {
            return known;
        }
        let value = match literal {
            Literal::String => {
                let character = self.shared_literal(Literal::Character);
                self.pointer_to(character)
            }
            _ => self.literal(literal),
        };
        self.state.literals.insert(literal, value);
        value
    }
}

fn literal_of(node: Node<'_>) -> Option<Literal> {
    let text = node.text();
    Some(match node.kind() {
        "string_literal" | "concatenated_string" | "raw_string_literal" => Literal::String,
        "char_literal" => Literal::Character,
        "true" | "false" => Literal::Boolean,
        "null" => Literal::Null,
        "number_literal" if text.contains('.') && text.ends_with(['f', 'F']) => Literal::Float,
        "number_literal" if text.contains('.') => Literal::Double,
        "number_literal" if text.ends_with(['l', 'L']) => Literal::Long,
        "number_literal" => Literal::Integer,
        _ => return None,
    })
}
