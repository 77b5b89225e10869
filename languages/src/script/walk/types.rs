//! TypeScript: types.

use kg_model::facts::{BindingIx, Expr, ExprIx, Literal, Projection, ScopeKind, protocol};
use kg_model::{ReferenceKind, SymbolKind};

use super::{Script, key_text, with_prefix};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Script> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "type_identifier" | "identifier" => self
                .repaired_import(node, true)
                .unwrap_or_else(|| self.use_name(node, ReferenceKind::Type)),
            "instantiation_expression" => {
                let base = self.ty(node.first());
                let arguments = self.types(node.items("type_arguments"));
                self.apply(base, arguments)
            }
            "nested_type_identifier" | "nested_identifier" | "member_expression" => {
                let outer = self.ty(node.first());
                self.use_member(outer, node.children().last(), ReferenceKind::Type)
            }
            "call_expression" => match node.items("arguments").next() {
                Some(specifier) if specifier.is("string") => self.imported(specifier, true, false),
                _ => ExprIx::UNKNOWN,
            },
            "generic_type" => {
                let base = self.ty(node.field("name"));
                let arguments = self.types(node.items("type_arguments"));
                match (node.field_text("name"), &*arguments) {
                    ("ReturnType", &[function]) => self.through(function, Projection::Result),
                    ("Awaited", &[promise]) => self.through(promise, Projection::Await),
                    ("InstanceType", &[class]) => {
                        let class = self.add(Expr::Instance(class));
                        let instance = self.add(Expr::New { class, arguments: [].into() });
                        self.add(Expr::TypeOf(instance))
                    }
                    _ => self.apply(base, arguments),
                }
            }
            "predefined_type" => match node.text() {
                name @ ("string" | "number" | "boolean" | "symbol" | "bigint") => {
                    self.builtin(name, &[])
                }
                "void" | "never" => self.literal(Literal::Null),
                _ => ExprIx::UNKNOWN,
            },
            "literal_type" | "type_query" => {
                let value = match node.first() {
                    Some(import) if import.text().starts_with("import(") => self.ty(import),
                    value => self.value(value),
                };
                self.reclassify(value, ReferenceKind::Type);
                self.add(Expr::TypeOf(value))
            }
            "this_type" | "this" => self.here.this,
            "array_type" => {
                let element = self.ty(node.first());
                self.builtin("Array", &[element])
            }
            "tuple_type" => {
                let items = node.children().map(|item| item.field("type").unwrap_or(item));
                let items = self.types(items);
                self.add(Expr::Tuple(items))
            }
            "union_type" | "intersection_type" => {
                let parts = self.types(flattened(node).into_iter());
                // The grammar may have been shown an `&` as `|`.
                self.add(if node.has_token("&") { Expr::All(parts) } else { Expr::Either(parts) })
            }
            "conditional_type" => self.in_block(|this| {
                let parts = this.types(node.children());
                this.add(Expr::Either(parts.iter().skip(2).copied().collect()))
            }),
            "infer_type" => {
                let generic = self.bind_generic(node.first().map_or("", Node::text));
                let bounds = self.types(node.children().skip(1));
                self.constrain(generic, &bounds, None);
                ExprIx::UNKNOWN
            }
            "lookup_type" => self.lookup_type(node),
            "function_type" => self.anonymous_function(node, ExprIx::UNKNOWN),
            "constructor_type" | "object_type" => self.restoring(|this| {
                let members = this.open(ScopeKind::Members);
                if node.is("object_type") {
                    let is_named = this.facts[this.here.symbol].kind == SymbolKind::Type;
                    this.members(Some(node), is_named);
                } else {
                    let constructor = this.anonymous_function(node, ExprIx::UNKNOWN);
                    this.bind_local(protocol::CONSTRUCTOR, 0, constructor);
                }
                this.add(Expr::Object(members))
            }),
            "index_type_query" | "template_literal_type" => {
                self.types(node.children());
                self.builtin("string", &[])
            }
            _ => self.types(node.children()).last().copied().unwrap_or(ExprIx::UNKNOWN),
        }
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>) -> Option<()> {
        let declaration = with_prefix(Declaration::of(node)?).with_short_value(node.field("value"));
        let symbol = self.declare(SymbolKind::Type, declaration);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            this.facts[symbol].value = Some(this.ty(node.field("value")));
        });
        Some(())
    }

    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let generics = node.items("type_parameters").map(|parameter| {
            let generic = self.bind_generic(parameter.field_text("name"));
            let bounds = self.types(parameter.fields("constraint"));
            let default = parameter.field("value").map(|default| self.ty(default));
            self.constrain(generic, &bounds, default);
            generic
        });
        generics.collect()
    }

    /// The type of the elements of the value `list`.
    pub(super) fn element_type(&mut self, list: ExprIx) -> ExprIx {
        let element = self.project(list, Projection::Element);
        self.add(Expr::TypeOf(element))
    }

    /// The type that `how` gets out of a value of the type `ty`.
    fn through(&mut self, ty: ExprIx, how: Projection) -> ExprIx {
        let value = self.add(Expr::Instance(ty));
        let inner = self.project(value, how);
        self.add(Expr::TypeOf(inner))
    }

    fn lookup_type(&mut self, node: Node<'_>) -> ExprIx {
        let parts = self.types(node.children());
        let container = parts.first().copied().unwrap_or(ExprIx::UNKNOWN);
        match node.children().nth(1).and_then(|key| key.child("string")) {
            Some(key) => self.add(Expr::Lookup { ty: container, name: key_text(key).into() }),
            None => self.through(container, Projection::Index),
        }
    }
}

/// The operands of `A | B | C`, which the grammar nests to the left.
fn flattened(node: Node<'_>) -> Vec<Node<'_>> {
    let chain = std::iter::successors(Some(node), |outer| {
        outer.first().filter(|first| first.is(node.kind()))
    });
    let chain: Vec<_> = chain.collect();
    let operands = chain.into_iter().rev().flat_map(Node::children);
    operands.filter(|operand| !operand.is(node.kind())).collect()
}
