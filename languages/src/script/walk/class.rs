//! JavaScript and TypeScript: classes, interfaces, enums and their members.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeKind, Visibility, protocol};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::function::{is_function, unwrapped, visibility};
use super::{Script, key_text, with_prefix};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Script> {
    pub(super) fn class(&mut self, symbol: SymbolIx, node: Node<'_>) {
        self.inside(symbol, |this| {
            let export = node.parent().filter(|parent| parent.is("export_statement"));
            this.decorate(
                symbol,
                export.into_iter().chain([node]).flat_map(|n| n.fields("decorator")),
            );
            this.here.callable = None;
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            for clause in node.child("class_heritage").into_iter().flat_map(Node::children) {
                if clause.is("implements_clause") {
                    this.add_bases(clause, BaseKind::Implements);
                    continue;
                }
                let base =
                    if clause.is("extends_clause") { clause.field("value") } else { Some(clause) };
                let class = this.value(base);
                this.reclassify(class, ReferenceKind::Type);
                let arguments = this.types(clause.items("type_arguments"));
                let ty = this.apply(class, arguments);
                this.add_base(ty, BaseKind::Extends, base.unwrap_or(clause));
            }
            this.open_own_members();
            this.members(node.field("body"), true);
        });
    }

    pub(super) fn interface(&mut self, node: Node<'_>) -> Option<()> {
        let symbol = self.declare(SymbolKind::Interface, with_prefix(Declaration::of(node)?));
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            if let Some(clause) = node.child("extends_type_clause") {
                this.add_bases(clause, BaseKind::Extends);
            }
            this.open_own_members();
            this.members(node.field("body"), true);
        });
        Some(())
    }

    pub(super) fn enumeration(&mut self, node: Node<'_>) -> Option<()> {
        let symbol = self.declare(SymbolKind::Enum, with_prefix(Declaration::of(node)?));
        self.inside(symbol, |this| {
            this.open_own_members();
            for member in node.items("body") {
                let Some(declaration) = keyed(member.field("name").unwrap_or(member), member)
                else {
                    continue;
                };
                let variant = this.declare(SymbolKind::Variant, declaration);
                this.facts[variant].value = Some(this.here.this);
                this.facts[variant].visibility = Visibility::Public;
                this.inside(variant, |this| this.value(member.field("value")));
            }
        });
        Some(())
    }

    /// The members of a class, an interface or an object type. Data is a symbol only in a named one.
    pub(super) fn members(&mut self, body: Option<Node<'_>>, is_named: bool) {
        for member in body.into_iter().flat_map(Node::children) {
            let symbol = match member.kind() {
                "method_definition" | "method_signature" | "abstract_method_signature" => {
                    self.method(member, ExprIx::UNKNOWN)
                }
                "public_field_definition" | "field_definition" | "property_signature" => {
                    self.property(member, is_named)
                }
                _ => {
                    self.unnamed_member(member);
                    None
                }
            };
            if let Some(symbol) = symbol {
                self.facts[symbol].visibility = visibility(member);
                let above: Vec<_> = decorators_above(member).collect();
                self.decorate(symbol, above.into_iter().rev().chain(member.fields("decorator")));
            }
        }
    }

    pub(super) fn method(&mut self, node: Node<'_>, expected: ExprIx) -> Option<SymbolIx> {
        let declaration = keyed(node.field("name")?, node)?;
        let in_class = node.parent().is_some_and(|body| body.is("class_body"));
        let is_constructor = in_class && declaration.name == "constructor";
        let kind = if is_constructor { SymbolKind::Constructor } else { SymbolKind::Method };
        self.values(declaration.name_node.children().filter(|key| !key.is("string_fragment")));
        let declaration = declaration.starting_at(decorators_above(node).last().unwrap_or(node));
        Some(self.named_function(kind, declaration, node, expected))
    }

    fn property(&mut self, node: Node<'_>, is_named: bool) -> Option<SymbolIx> {
        let declaration = keyed(node.field("name").or(node.field("property"))?, node)?;
        let (annotation, initialiser) = (node.field("type"), node.field("value"));
        let signature = annotation.and_then(Node::first).filter(|ty| ty.is("function_type"));
        let function = initialiser.map(unwrapped).filter(|&value| is_function(value));
        let is_static = node.has_token("static");
        let symbol =
            if let Some(function) = function.or(signature.filter(|_| initialiser.is_none())) {
                let expected = if initialiser.is_some() && annotation.is_some() {
                    self.instance(annotation)
                } else {
                    ExprIx::UNKNOWN
                };
                self.restoring(|this| {
                    if is_static {
                        this.here.this = this.add(Expr::TypeOf(this.here.this));
                    }
                    this.define(SymbolKind::Method, declaration, function, expected)
                })
            } else if is_named {
                let field = self
                    .declare_unbound(SymbolKind::Field, declaration.with_short_value(initialiser));
                let value =
                    self.inside(field, |this| this.declared_or_assigned(annotation, initialiser));
                self.facts[field].value = Some(value).filter(|&value| value != ExprIx::UNKNOWN);
                if annotation.is_none() {
                    self.state.assigned_fields.insert(field);
                }
                field
            } else {
                let value = self.instance(annotation);
                self.bind_local(declaration.name, 0, value);
                return None;
            };
        self.facts[symbol].is_static = is_static;
        self.bind(declaration.name, Meaning::Symbol(symbol));
        Some(symbol)
    }

    fn unnamed_member(&mut self, node: Node<'_>) {
        let (name, value) = match node.kind() {
            "call_signature" => (protocol::CALL, self.anonymous_function(node, ExprIx::UNKNOWN)),
            "construct_signature" => {
                (protocol::CONSTRUCTOR, self.anonymous_function(node, ExprIx::UNKNOWN))
            }
            "index_signature" => (
                protocol::INDEX,
                self.restoring(|this| {
                    if let Some(clause) = node.child("mapped_type_clause") {
                        this.open(ScopeKind::Block);
                        this.bind_generic(clause.field_text("name"));
                        this.types(clause.children().skip(1));
                    }
                    this.instance(node.field("type"))
                }),
            ),
            "class_static_block" => {
                return self.restoring(|this| {
                    this.here.this = this.add(Expr::TypeOf(this.here.this));
                    this.walk_children(node);
                });
            }
            _ => return,
        };
        self.bind_local(name, 0, value);
    }

    fn add_bases(&mut self, clause: Node<'_>, kind: BaseKind) {
        for base in clause.children() {
            let ty = self.ty(base);
            self.add_base(ty, kind, base);
        }
    }

    fn decorate<'t>(&mut self, symbol: SymbolIx, decorators: impl Iterator<Item = Node<'t>>) {
        self.inside(symbol, |this| {
            for decorator in decorators.filter_map(Node::first) {
                let name = decorator.field("function").unwrap_or(decorator).text();
                this.facts[symbol].decorators.push(name.into());
                let value = this.value(decorator);
                this.also_refer(value, ReferenceKind::Decorate);
                this.annotate(symbol, None, value, decorator);
                this.inline_template(symbol, decorator);
            }
        });
    }

    /// Reads the markup in `@Component({ template: "<b>{{ title }}</b>" })`.
    fn inline_template(&mut self, owner: SymbolIx, decorator: Node<'_>) -> Option<()> {
        let options = decorator.items("arguments").next()?;
        let pair = options.children().find(|it| it.field_text("key") == "template")?;
        let text = pair.field("value").filter(|it| it.is("string") || it.is("template_string"))?;
        let inside = text.start() as usize + 1..(text.end() as usize).saturating_sub(1);
        let template = crate::html::template(text.tree.source, inside, &self.lines, owner)?;
        self.facts.templates.push(template);
        Some(())
    }
}

/// A declaration whose name is a property key.
pub(super) fn keyed<'t>(key: Node<'t>, node: Node<'t>) -> Option<Declaration<'t>> {
    Some(Declaration { name: key_text(key), ..Declaration::named(key, node)? })
}

/// TypeScript's grammar puts a method's decorators beside it, where JavaScript's puts them inside.
fn decorators_above(member: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    member.preceding().filter(|node| !node.is_comment()).take_while(|node| node.is("decorator"))
}
