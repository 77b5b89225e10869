//! C#: the walk, which hands each kind of node to its reader.

use kg_model::facts::{Expr, ExprIx, Literal, Projection};
use kg_model::{ReferenceKind, SymbolKind};

use super::{CSharp, identifier};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, CSharp> {
    const HAS_EXTENSION_FUNCTIONS: bool = true;

    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        self.visit_as(node, ExprIx::UNKNOWN)
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.here.inactive = self.state.directives.is_inactive(node.start());
        self.expression(node, expected).unwrap_or_else(|| {
            self.statement(node);
            ExprIx::UNKNOWN
        })
    }

    fn is_contextual(node: Node<'_>) -> bool {
        let inner = node.is("argument").then(|| node.children().last()).flatten();
        matches!(
            inner.unwrap_or(node).kind(),
            "lambda_expression"
                | "anonymous_method_expression"
                | "implicit_object_creation_expression"
                | "declaration_expression"
                | "collection_expression"
                | "initializer_expression"
                | "conditional_expression"
                | "switch_expression"
                | "parenthesized_expression"
        )
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, CSharp> {
    pub(super) fn operands(&mut self, node: Node<'_>) -> Box<[ExprIx]> {
        self.values(operands_of(node))
    }

    fn expression(&mut self, node: Node<'_>, expected: ExprIx) -> Option<ExprIx> {
        Some(match node.kind() {
            "" if node.text() == "this" => self.here.this,
            "" if node.text() == "base" => self.super_value(),
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression" => self.access(node, false),
            "invocation_expression" => self.invocation(node),
            "argument" => {
                let value = self.value_as(operands_of(node).last(), expected);
                match node.field("name") {
                    Some(name) => self.keyword(identifier(name), name, value),
                    None => value,
                }
            }
            "conditional_access_expression" => {
                let tested = self.value(node.field("condition"));
                let outer = self.state.tested.replace(tested);
                let value = self.value(node.children().last().filter(|it| it.role().is_empty()));
                self.state.tested = outer;
                value
            }
            "element_access_expression" | "element_binding_expression" => self.element(node),
            "object_creation_expression" | "implicit_object_creation_expression" => {
                self.creation(node, expected)
            }
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node, expected),
            "declaration_expression" => {
                self.pattern(node, expected);
                self.silently(|this| this.declared(node)).unwrap_or(ExprIx::UNKNOWN)
            }
            "parenthesized_expression"
            | "checked_expression"
            | "ref_expression"
            | "unsafe_expression"
            | "expression_element"
            | "collection_element" => self.value_as(operands_of(node).next(), expected),
            "cast_expression" => {
                let value = self.instance(node.field("type"));
                self.value_as(node.field("value"), value);
                value
            }
            "as_expression" => {
                self.value(node.field("left"));
                self.instance(node.field("right"))
            }
            "is_expression" => {
                self.value(node.field("left"));
                self.ty(node.field("right"));
                self.literal(Literal::Boolean)
            }
            "is_pattern_expression" => {
                let subject = self.value(node.field("expression"));
                self.pattern(node.field("pattern"), subject);
                self.literal(Literal::Boolean)
            }
            "assignment_expression" => self.assignment(node),
            "binary_expression" => self.binary(node),
            "prefix_unary_expression" | "postfix_unary_expression" => self.unary(node),
            "conditional_expression" => {
                self.value(node.field("condition"));
                let branches = ["consequence", "alternative"].map(|it| node.field(it));
                let branches = branches.map(|branch| self.value_as(branch, expected));
                self.add(Expr::Either(branches.into()))
            }
            "await_expression" => {
                let task = self.value(operands_of(node).next());
                self.project(task, Projection::Await)
            }
            "switch_expression" => self.switch_expression(node, expected),
            "query_expression" => self.query(node),
            "with_expression" => self.with(node),
            "array_creation_expression" | "stackalloc_expression" => {
                let array = self.instance(node.field("type"));
                self.value_as(node.child("initializer_expression"), array);
                if node.is("stackalloc_expression") { ExprIx::UNKNOWN } else { array }
            }
            "implicit_array_creation_expression" => {
                let items = node.first().map(|list| self.operands(list)).unwrap_or_default();
                self.collection("[]", &items)
            }
            "initializer_expression" | "collection_expression" => {
                let element = self.project(expected, Projection::Element);
                operands_of(node).for_each(|item| _ = self.value_as(item, element));
                ExprIx::UNKNOWN
            }
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "tuple_expression" => self.tuple(node),
            "default_expression" => self.instance(node.field("type")),
            "typeof_expression" => {
                let (ty, value) = (self.ty(node.field("type")), self.builtin_instance("Type", &[]));
                self.note_initialiser(value, ty);
                value
            }
            "sizeof_expression" => {
                self.ty(node.field("type"));
                self.builtin_instance("int", &[])
            }
            "interpolated_string_expression" => self.interpolated(node),
            "string_literal" | "verbatim_string_literal" | "raw_string_literal" => {
                self.quoted(node, "interpolation")
            }
            "attribute" => self.attribute(node),
            "predefined_type"
            | "qualified_name"
            | "alias_qualified_name"
            | "array_type"
            | "nullable_type"
            | "pointer_type"
            | "tuple_type" => self.type_of(node),
            _ => return self.constant(node),
        })
    }

    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "global_statement" => self.top_level_statement(node),
            "record_declaration" if node.has_token("struct") => {
                self.type_declaration(node, SymbolKind::Struct);
            }
            "class_declaration" | "record_declaration" => {
                self.type_declaration(node, SymbolKind::Class);
            }
            "struct_declaration" | "union_declaration" => {
                self.type_declaration(node, SymbolKind::Struct);
            }
            "interface_declaration" => self.type_declaration(node, SymbolKind::Interface),
            "enum_declaration" => self.type_declaration(node, SymbolKind::Enum),
            "delegate_declaration" => self.type_declaration(node, SymbolKind::Type),
            "extension_declaration" => self.extension_block(node),
            "enum_member_declaration" => self.enum_member(node),
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "property_declaration" | "indexer_declaration" | "event_declaration" => {
                self.property(node);
            }
            "method_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration" => self.function(node, SymbolKind::Method),
            "constructor_declaration" => self.function(node, SymbolKind::Constructor),
            "local_function_statement" => self.function(node, SymbolKind::Function),
            "constructor_initializer" => self.constructor_initialiser(node),
            "variable_declaration" => self.locals(node),
            "foreach_statement" => self.foreach(node),
            "catch_declaration" => self.catch_declaration(node),
            "switch_statement" => self.switch_statement(node),
            "return_statement" | "arrow_expression_clause" => {
                self.returned(operands_of(node).next());
            }
            "throw_statement" | "throw_expression" => {
                let thrown = self.value(node.first());
                self.also_refer(thrown, ReferenceKind::Raise);
            }
            "labeled_statement" => _ = self.value(node.children().last()),
            "goto_statement" if !node.has_token("case") => {}
            "break_statement" | "continue_statement" | "extern_alias_directive" => {}
            kind if kind.starts_with("preproc_") => {}
            "block" | "for_statement" | "while_statement" | "catch_clause" | "using_statement"
            | "fixed_statement" => _ = self.in_block(|this| this.walk_children(node)),
            _ => _ = self.walk_children(node),
        }
    }
}

/// Its named children, and `this` or `base`, which the grammar takes for plain keywords.
pub(super) fn operands_of(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.all_children().filter(|part| match part.kind() {
        "" => matches!(part.text(), "this" | "base"),
        kind => !part.is_comment() && !kind.starts_with("preproc_"),
    })
}
