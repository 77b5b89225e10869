//! Java: statements and expressions.

use kg_model::facts::{Expr, ExprIx, Literal, ParameterKind, Projection, ScopeKind};
use kg_model::{ReferenceKind, SymbolKind};

use super::Java;
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Java> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" => self.use_name(node, ReferenceKind::Value),
            "this" => self.here.this,
            "super" => self.super_value(),
            "field_access" => self.field_access(node),
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "lambda_expression" => self.visit_as(node, ExprIx::UNKNOWN),
            "parenthesized_expression" | "expression_statement" => self.value(node.first()),
            "cast_expression" => {
                let types = self.types(node.fields("type"));
                let ty = self.add(Expr::All(types));
                let value = self.add(Expr::Instance(ty));
                self.value_as(node.field("value"), value);
                value
            }
            "assignment_expression" => {
                let target = self.value(node.field("left"));
                self.reclassify(target, ReferenceKind::Write);
                self.value_as(node.field("right"), target);
                target
            }
            "update_expression" => {
                let target = self.value(node.first());
                self.reclassify(target, ReferenceKind::Write);
                target
            }
            "binary_expression" | "unary_expression" => self.operation(node),
            "ternary_expression" => {
                self.value(node.field("condition"));
                let branches = self.values(node.children().skip(1));
                self.add(Expr::Either(branches))
            }
            "array_access" => {
                let array = self.value(node.field("array"));
                self.value(node.field("index"));
                self.project(array, Projection::Element)
            }
            "array_creation_expression" => {
                let element = self.ty(node.field("type"));
                let mut dimensions = 0;
                for part in node.fields("dimensions") {
                    dimensions +=
                        if part.is("dimensions") { part.text().matches('[').count() } else { 1 };
                    self.walk_children(part);
                }
                self.value(node.field("value"));
                let array = self.array_of(element, dimensions);
                self.add(Expr::Instance(array))
            }
            "array_initializer" | "element_value_array_initializer" => {
                let items = self.values(node.children());
                self.collection("[]", &items)
            }
            "annotation" | "marker_annotation" => self.annotation(node),
            "string_literal" => self.quoted(node, "string_interpolation"),
            "class_literal" => {
                let ty = self.ty(node.first());
                self.builtin_instance("Class", &[ty])
            }
            "instanceof_expression" => {
                self.value(node.field("left"));
                self.value(node.field("pattern"));
                self.pattern(node.field("right"), node.field("name"));
                self.literal(Literal::Boolean)
            }
            "switch_expression" => self.switch(node),
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => {
                self.type_of(node)
            }
            _ => match literal_of(node) {
                Some(literal) => self.literal(literal),
                None => {
                    self.statement(node);
                    ExprIx::UNKNOWN
                }
            },
        }
    }

    fn visit_as(&mut self, lambda: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let callable = this.open_function();
            this.expect_result(expected);
            let list = lambda.field("parameters");
            let single = list.filter(|list| list.is("identifier"));
            for (index, parameter) in
                single.into_iter().chain(lambda.items("parameters")).enumerate()
            {
                if parameter.is("identifier") {
                    let value = this.parameter_of(expected, index);
                    this.bind_local(parameter.text(), 0, value);
                    this.add_parameter(parameter.text(), None, ParameterKind::Required);
                } else {
                    this.value(parameter.child("modifiers"));
                    this.parameter(parameter);
                }
            }
            match lambda.field("body") {
                Some(body) if body.is("block") => this.value(body),
                body => this.returned(body),
            };
            this.add(Expr::Function(callable))
        })
    }

    fn is_contextual(node: Node<'_>) -> bool {
        node.is("lambda_expression")
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Java> {
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_declaration" => {
                self.facts.package = node.children().last().map(|name| name.text().into());
            }
            "import_declaration" => self.import_declaration(node),
            "class_declaration" | "record_declaration" => {
                self.type_declaration(node, SymbolKind::Class)
            }
            "interface_declaration" | "annotation_type_declaration" => {
                self.type_declaration(node, SymbolKind::Interface);
            }
            "enum_declaration" => self.type_declaration(node, SymbolKind::Enum),
            "enum_constant" => self.enum_constant(node),
            "method_declaration" | "annotation_type_element_declaration" => {
                self.method(node, SymbolKind::Method);
            }
            "constructor_declaration" | "compact_constructor_declaration" => {
                self.method(node, SymbolKind::Constructor);
            }
            "field_declaration" | "constant_declaration" => {
                for declarator in node.fields("declarator") {
                    self.field(node, declarator);
                }
            }
            "explicit_constructor_invocation" => {
                self.value(node.field("object"));
                if let (Some(keyword), Some(arguments)) =
                    (node.field("constructor"), node.field("arguments"))
                {
                    let object = self.value(keyword);
                    self.constructor_call(object, keyword, arguments);
                }
            }
            "local_variable_declaration" => {
                self.value(node.child("modifiers"));
                for declarator in node.fields("declarator") {
                    self.local(node, declarator, None);
                }
            }
            "resource" if node.field("name").is_some() => self.local(node, node, None),
            "enhanced_for_statement" => self.in_block(|this| {
                this.local(node, node, Some(Projection::Element));
                this.value(node.field("body"));
            }),
            "catch_formal_parameter" => self.pattern(node.child("catch_type"), node.field("name")),
            "type_pattern" | "record_pattern_component" => {
                self.pattern(node.first(), node.child("identifier"));
            }
            "record_pattern" => {
                self.record_name(node.first());
                self.value(node.child("record_pattern_body"));
            }
            "return_statement" => _ = self.returned(node.first()),
            "yield_statement" => {
                let value = self.value(node.first());
                self.state.yielded.push(value);
            }
            "throw_statement" => {
                let thrown = self.value(node.first());
                self.also_refer(thrown, ReferenceKind::Raise);
            }
            "labeled_statement" => _ = self.value(node.children().last()),
            "break_statement" | "continue_statement" | "module_declaration" => {}
            "block" | "for_statement" | "catch_clause" | "try_with_resources_statement" => {
                self.in_block(|this| this.walk_children(node));
            }
            _ => _ = self.walk_children(node),
        }
    }

    fn local(&mut self, node: Node<'_>, declarator: Node<'_>, through: Option<Projection>) {
        let mut declared = None;
        if node.field_text("type") != "var" {
            let ty = self.declared_type(node, declarator);
            declared = Some(self.add(Expr::Instance(ty)));
        }
        let initialiser = declarator.field("value");
        let value = self.value_as(initialiser, declared.unwrap_or(ExprIx::UNKNOWN));
        let value =
            declared.unwrap_or_else(|| through.map_or(value, |how| self.project(value, how)));
        let from = initialiser.unwrap_or(declarator).end();
        self.bind_local(declarator.field_text("name"), from, value);
    }

    fn pattern(&mut self, ty: Option<Node<'_>>, name: Option<Node<'_>>) {
        let value = self.instance(ty);
        if let Some(name) = name {
            self.bind_local(name.text(), name.end(), value);
        }
    }

    /// The grammar was shown a dotted name as one word.
    fn record_name(&mut self, name: Option<Node<'_>>) -> Option<ExprIx> {
        let name = name?;
        if !name.is("identifier") {
            return Some(self.ty(name));
        }
        let tree = name.tree.reparse("", name.start()..name.end(), " v;")?;
        Some(self.ty(tree.root().first()?.field("type")))
    }

    fn field_access(&mut self, node: Node<'_>) -> ExprIx {
        match node.field("field") {
            Some(field) if field.is("this") => self.instance(node.field("object")),
            field => {
                let object = self.value(node.field("object"));
                self.use_member(object, field, ReferenceKind::Value)
            }
        }
    }

    fn invocation(&mut self, node: Node<'_>) -> ExprIx {
        let Some(name) = node.field("name") else { return self.walk_children(node) };
        let callee = match node.field("object") {
            Some(object) => {
                let mut receiver = self.value(object);
                if !object.is("super") && node.child("super").is_some() {
                    receiver = self.qualified_super(object.text(), receiver);
                }
                self.use_member(receiver, Some(name), ReferenceKind::Value)
            }
            None if let ("this" | "super", Some(list)) = (name.text(), node.field("arguments")) => {
                let object =
                    if name.text() == "this" { self.here.this } else { self.super_value() };
                return self.constructor_call(object, name, list);
            }
            None => self.use_name(name, ReferenceKind::Value),
        };
        let generics = self.types(node.items("type_arguments"));
        let callee = self.apply(callee, generics);
        self.call(callee, node.items("arguments"))
    }

    /// `Outer.super` means the base of an enclosing class, and `Interface.super` that interface.
    fn qualified_super(&mut self, name: &str, ty: ExprIx) -> ExprIx {
        let scopes =
            std::iter::successors(Some(self.here.scope), |&scope| self.facts[scope].parent);
        let mut classes = scopes.filter(|&scope| self.facts[scope].kind == ScopeKind::Members);
        match classes.find(|&scope| self.facts[self.facts[scope].owner].name == name) {
            Some(members) => self.add(Expr::Super(members)),
            None => self.add(Expr::Instance(ty)),
        }
    }

    fn creation(&mut self, node: Node<'_>) -> ExprIx {
        let Some(ty_node) = node.field("type") else { return self.walk_children(node) };
        let class = match node.first().filter(|first| first.start() == node.start()) {
            Some(outer) => {
                let outer = self.value(outer);
                self.use_member(outer, Some(ty_node), ReferenceKind::Type)
            }
            None => self.ty(ty_node),
        };
        let created = self.construct(class, node.items("arguments"));
        match node.child("class_body") {
            Some(body) => self.anonymous_class(ty_node, class, body),
            None => created,
        }
    }

    fn method_reference(&mut self, node: Node<'_>) -> ExprIx {
        let qualifier = self.value(node.first());
        match node.all_children().last().filter(|name| name.is("identifier")) {
            Some(name) => {
                let method = self.add(Expr::Path { qualifier, name: name.text().into() });
                self.refer(method, ReferenceKind::Value, name)
            }
            None => self.restoring(|this| {
                this.reclassify(qualifier, ReferenceKind::Instantiate);
                let callable = this.open_function();
                this.add_parameter("", None, ParameterKind::Variadic);
                this.facts[callable].returns = Some(qualifier);
                this.add(Expr::Function(callable))
            }),
        }
    }

    fn operation(&mut self, node: Node<'_>) -> ExprIx {
        let operands = self.values(node.children());
        match node.field_text("operator") {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" | "!" => {
                self.literal(Literal::Boolean)
            }
            "<<" | ">>" | ">>>" => {
                self.add(Expr::Operation(operands.iter().copied().take(1).collect()))
            }
            _ => self.add(Expr::Operation(operands)),
        }
    }

    fn switch(&mut self, node: Node<'_>) -> ExprIx {
        let subject = self.value(node.field("condition"));
        let outer = std::mem::take(&mut self.state.yielded);
        self.in_block(|this| {
            for case in node.items("body") {
                for part in case.children() {
                    if part.is("switch_label") {
                        this.switch_label(part, subject);
                    } else if case.is("switch_rule") {
                        let value = this.value(part);
                        this.state.yielded.push(value);
                    } else {
                        this.value(part);
                    }
                }
            }
        });
        let yielded = std::mem::replace(&mut self.state.yielded, outer);
        self.add(Expr::Either(yielded.into()))
    }

    fn switch_label(&mut self, node: Node<'_>, subject: ExprIx) {
        for label in node.children() {
            if label.is("identifier") {
                self.use_label(subject, label, ReferenceKind::Value);
            } else {
                self.value(label);
            }
        }
    }
}

fn literal_of(node: Node<'_>) -> Option<Literal> {
    Some(match node.kind() {
        "character_literal" => Literal::Character,
        "true" | "false" => Literal::Boolean,
        "null_literal" => Literal::Null,
        kind if kind.ends_with("integer_literal") => {
            if node.text().ends_with(['l', 'L']) {
                Literal::Long
            } else {
                Literal::Integer
            }
        }
        kind if kind.ends_with("floating_point_literal") => {
            if node.text().ends_with(['f', 'F']) {
                Literal::Float
            } else {
                Literal::Double
            }
        }
        _ => return None,
    })
}
