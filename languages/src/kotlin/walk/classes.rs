//! Kotlin: classes, objects, enum entries, aliases and constructors.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeIx, ScopeKind, Visibility, protocol};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::types::{erased, type_in};
use super::{Kotlin, has_modifier, parts_of};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    pub(super) fn class(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let kind = match () {
            () if node.has_token("interface") => SymbolKind::Interface,
            () if has_modifier(node, "enum") => SymbolKind::Enum,
            () => SymbolKind::Class,
        };
        let symbol = self.declare_kotlin(kind, declaration.up_to(body_of(node)));
        self.bind_symbol(symbol, false);
        self.class_parts(symbol, node);
    }

    /// An object is a class whose name means its one instance.
    pub(super) fn object(&mut self, node: Node<'_>) {
        let keyword = node.all_children().find(|it| it.kind().is_empty() && it.text() == "object");
        let named = node.field("name").or(keyword).and_then(|name| Declaration::named(name, node));
        let Some(mut declaration) = named else { return };
        if node.field("name").is_none() {
            declaration.name = "Companion";
        }
        let symbol = self.declare_kotlin(SymbolKind::Class, declaration.up_to(body_of(node)));
        self.bind_symbol(symbol, false);
        let class = self.add(Expr::Symbol(symbol));
        self.facts[symbol].value = Some(self.add(Expr::Instance(class)));
        self.class_parts(symbol, node);
        if node.is("companion_object") {
            self.add_base(class, BaseKind::Singleton, declaration.name_node);
        } else if let Some(members) = self.facts[symbol].members {
            self.bind_in(
                members,
                "INSTANCE",
                0,
                Meaning::Alias { target: class, reexported: false },
            );
        }
    }

    pub(super) fn object_literal(&mut self, node: Node<'_>) -> ExprIx {
        let base = parts_of(node, "delegation_specifiers").find_map(supertype);
        let name = format!("<{}>", base.map_or_else(|| "object".into(), erased));
        let at = base.or(node.all_children().next());
        let Some(declaration) = at.and_then(|at| Declaration::named(at, node)) else {
            return ExprIx::UNKNOWN;
        };
        let declaration = Declaration { name: &name, ..declaration }.up_to(body_of(node));
        let symbol = self.declare_unbound(SymbolKind::Class, declaration);
        self.class_parts(symbol, node);
        let class = self.add(Expr::Symbol(symbol));
        self.add(Expr::Instance(class))
    }

    pub(super) fn enum_entry(&mut self, node: Node<'_>) {
        let named = node.child("identifier").and_then(|name| Declaration::named(name, node));
        let Some(declaration) = named else { return };
        let owner = self.add(Expr::Symbol(self.here.symbol));
        let symbol = self.declare_kotlin(SymbolKind::Variant, declaration.up_to(body_of(node)));
        self.bind_symbol(symbol, false);
        self.facts[symbol].value = Some(self.add(Expr::Instance(owner)));
        self.inside(symbol, |this| {
            if node.child("value_arguments").is_some() {
                this.constructor_call(this.here.this, declaration.name_node, node);
            }
            if body_of(node).is_some() {
                this.add_base(owner, BaseKind::Extends, node);
                this.class_parts(symbol, node);
            }
        });
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>) {
        let named = node.child("identifier").and_then(|name| Declaration::named(name, node));
        let Some(declaration) = named else { return };
        let symbol = self.declare_kotlin(SymbolKind::Type, declaration);
        self.bind_symbol(symbol, false);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            this.facts[symbol].value = Some(this.ty(type_in(node)));
        });
    }

    pub(super) fn secondary_constructor(&mut self, node: Node<'_>) {
        let keyword = node.all_children().find(|part| part.text() == "constructor");
        let Some(symbol) = keyword.and_then(|keyword| self.constructor(keyword, node)) else {
            return;
        };
        self.inside(symbol, |this| {
            this.open_own_function();
            this.parameters(node, None);
            if let Some(call) = node.child("constructor_delegation_call")
                && let Some(keyword) = call.all_children().next()
            {
                let is_own = keyword.text() == "this";
                let object = if is_own { this.here.this } else { this.super_value() };
                this.constructor_call(object, keyword, call);
            }
            this.value(node.child("block"));
        });
    }

    pub(super) fn init_block(&mut self, node: Node<'_>) {
        self.restoring(|this| {
            if let Some(initialiser) = this.state.initialiser {
                (this.here.symbol, this.here.scope) = initialiser;
            }
            this.walk_children(node);
        });
    }

    fn class_parts(&mut self, symbol: SymbolIx, node: Node<'_>) {
        let outer = self.state.initialiser.take();
        self.inside(symbol, |this| {
            this.here.callable = None;
            let header = this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            let specifiers = || parts_of(node, "delegation_specifiers");
            let bases: Vec<_> = specifiers().map(|specifier| this.base(specifier)).collect();
            this.open_own_members();
            for (modifier, base) in [("enum", "Enum"), ("data", "@data")] {
                if has_modifier(node, modifier) {
                    let base = this.builtin(base, &[this.here.this]);
                    this.add_base(base, BaseKind::Underlying, node);
                }
            }
            this.state.initialiser = this.primary_constructor(node);
            this.restoring(|this| {
                // An object literal's arguments are written outside it.
                let is_literal = node.is("object_literal");
                let around = (symbol, if is_literal { header } else { this.here.scope });
                (this.here.symbol, this.here.scope) = this.state.initialiser.unwrap_or(around);
                specifiers().zip(bases).for_each(|(it, base)| this.initialise_base(it, base));
            });
            let (label, first_member) = (this.facts[symbol].name.clone(), this.facts.symbols.len());
            this.with_receiver(&label, this.here.this, |this| this.value(body_of(node)));
            if node.has_token("fun") {
                this.bind_functional_method(node, first_member);
            }
        });
        self.state.initialiser = outer;
    }

    fn base(&mut self, specifier: Node<'_>) -> ExprIx {
        let Some(written) = supertype(specifier) else { return ExprIx::UNKNOWN };
        let ty = self.ty(written);
        self.add_base(ty, BaseKind::Inherits, written);
        ty
    }

    fn initialise_base(&mut self, specifier: Node<'_>, base: ExprIx) {
        if let Some(call) = specifier.child("constructor_invocation") {
            let object = self.add(Expr::Instance(base));
            self.constructor_call(object, type_in(call).unwrap_or(call), call);
        }
        self.value(parts_of(specifier, "explicit_delegation").nth(1));
        self.hidden_after(specifier, "", |this, delegate| _ = this.value(delegate));
    }

    fn primary_constructor(&mut self, class: Node<'_>) -> Option<(SymbolIx, ScopeIx)> {
        let node = class.child("primary_constructor")?;
        let symbol = self.constructor(node.child("class_parameters")?, node)?;
        let (scope, values) = self.inside(symbol, |this| {
            this.open_own_function();
            (this.here.scope, this.parameters(node, None))
        });
        let is_data = has_modifier(class, "data");
        for ((parameter, value), place) in parts_of(node, "class_parameters").zip(values).zip(1..) {
            if let Some(property) = self.constructor_property(parameter, value).filter(|_| is_data)
            {
                self.bind(&format!("component{place}"), Meaning::Symbol(property));
            }
        }
        Some((symbol, scope))
    }

    /// As in Java, it has its class's name.
    fn constructor(&mut self, at: Node<'_>, node: Node<'_>) -> Option<SymbolIx> {
        let name = self.facts[self.here.symbol].name.clone();
        let declaration = Declaration { name: &name, ..Declaration::named(at, node)? };
        let end = node.child("constructor_delegation_call").or(node.child("block"));
        let symbol = self.declare_kotlin(SymbolKind::Constructor, declaration.up_to(end));
        self.bind(protocol::CONSTRUCTOR, Meaning::Symbol(symbol));
        if self.facts[self.here.symbol].kind == SymbolKind::Enum {
            self.facts[symbol].visibility = Visibility::Private;
        }
        Some(symbol)
    }

    fn constructor_call(&mut self, object: ExprIx, at: Node<'_>, call: Node<'_>) {
        let name = protocol::CONSTRUCTOR.into();
        let constructor = self.add(Expr::Member { object, name, scope: None });
        self.refer(constructor, ReferenceKind::Value, at);
        self.call(constructor, parts_of(call, "value_arguments"));
    }

    /// Lets a lambda take its parameter types from the abstract method of a `fun interface`.
    fn bind_functional_method(&mut self, interface: Node<'_>, first_member: usize) {
        let is_abstract =
            |it: &Node<'_>| it.is("function_declaration") && it.child("function_body").is_none();
        let method = parts_of(interface, "class_body").find(is_abstract);
        let position = method.and_then(|it| it.field("name")).map(|name| self.position(name));
        let mut members = (first_member..self.facts.symbols.len()).map(SymbolIx::new);
        if let Some(method) = members.find(|&it| Some(self.facts[it].position) == position) {
            self.bind(protocol::CALL, Meaning::Symbol(method));
        }
    }
}

fn body_of(node: Node<'_>) -> Option<Node<'_>> {
    node.child("class_body").or(node.child("enum_class_body"))
}

fn supertype(specifier: Node<'_>) -> Option<Node<'_>> {
    type_in(specifier).or_else(|| type_in(specifier.children().last()?))
}
