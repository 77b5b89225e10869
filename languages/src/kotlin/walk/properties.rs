//! Kotlin: properties and local variables.

use kg_model::facts::{ExprIx, Meaning, Projection, ScopeIx, ScopeKind, Visibility};
use kg_model::{SymbolIx, SymbolKind};

use super::types::{type_in, types_around};
use super::{Kotlin, after_token, has_modifier, name_of};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    pub(super) fn property(&mut self, node: Node<'_>) {
        let is_local = matches!(self.scope_kind(), ScopeKind::Function | ScopeKind::Block);
        let Some(variable) = node.child("variable_declaration").filter(|_| !is_local) else {
            return self.local(node);
        };
        let named = variable.child("identifier").and_then(|name| Declaration::named(name, node));
        let Some(declaration) = named else { return };
        let accessors =
            || node.children().filter(|part| matches!(part.kind(), "getter" | "setter"));
        let declaration = declaration
            .up_to(accessors().next())
            .with_short_value(after_token(node, "=").or(node.child("property_delegate")));
        let (receiver, _) = types_around(node, Some(variable));
        let symbol = self.declare_property(declaration, receiver.is_some());
        self.inside(symbol, |this| {
            if receiver.is_some() {
                let callable = this.open_own_function();
                this.facts[callable].generics = this.generics(node);
            }
            this.open_context(node);
            this.extending(receiver, name_of(declaration.name_node), |this| {
                let declared = this.declared_value(variable);
                let initial = this.restoring(|this| {
                    match this.state.initialiser.filter(|_| receiver.is_none()) {
                        Some((_, scope)) => this.here.scope = scope,
                        None => _ = this.open(ScopeKind::Block),
                    }
                    this.initial_value(node, declared)
                });
                let mut value = declared.or(initial);
                for accessor in accessors() {
                    value = value.or(this.accessor(accessor, value));
                }
                this.facts[symbol].value = Some(value.unwrap_or(ExprIx::UNKNOWN));
            });
        });
    }

    /// The property that a primary constructor's parameter declares, if it does.
    pub(super) fn constructor_property(
        &mut self,
        node: Node<'_>,
        value: ExprIx,
    ) -> Option<SymbolIx> {
        let name =
            node.child("identifier").filter(|_| node.has_token("val") || node.has_token("var"));
        let declaration = Declaration::named(name?, node)?.with_short_value(after_token(node, "="));
        let symbol = self.declare_property(declaration, false);
        self.facts[symbol].value = Some(value);
        Some(symbol)
    }

    /// Declares the variables in `node`, which has their initialiser too.
    pub(super) fn local(&mut self, node: Node<'_>) {
        self.value(node.child("modifiers"));
        let variables = variables_in(node);
        let declared = variables.and_then(|variables| self.declared_value(variables));
        let initial = self.initial_value(node, declared);
        if let Some(variables) = variables {
            self.bind_variables(
                variables,
                node.end(),
                declared.or(initial).unwrap_or(ExprIx::UNKNOWN),
            );
        }
    }

    /// A value of the type that is written after a variable's name.
    pub(super) fn declared_value(&mut self, variable: Node<'_>) -> Option<ExprIx> {
        type_in(variable).map(|ty| self.instance(ty))
    }

    /// Binds one variable to `value`, or several to its components.
    pub(super) fn bind_variables(&mut self, node: Node<'_>, from: u32, value: ExprIx) {
        let name = |variable| Node::child(variable, "identifier").map_or("", name_of);
        if !node.is("multi_variable_declaration") {
            self.bind_local(name(node), from, value);
            return;
        }
        for (variable, place) in node.children().zip(1..) {
            let component = self
                .declared_value(variable)
                .unwrap_or_else(|| self.implied_call(value, &format!("component{place}"), &[]));
            self.bind_local(name(variable), from, component);
        }
    }

    fn declare_property(&mut self, declaration: Declaration<'_>, is_extension: bool) -> SymbolIx {
        let node = declaration.node;
        let kind = match self.here.scope {
            _ if has_modifier(node, "const") => SymbolKind::Constant,
            ScopeIx::FILE => SymbolKind::Variable,
            _ => SymbolKind::Field,
        };
        let symbol = self.declare_kotlin(kind, declaration);
        self.bind_symbol(symbol, is_extension);
        let property = &mut self.facts[symbol];
        property.is_property = kind != SymbolKind::Constant
            && property.visibility != Visibility::Private
            && !property.decorators.iter().any(|name| name == "JvmField");
        if property.is_property && !is_extension {
            let (getter, setter) = accessor_names(name_of(declaration.name_node));
            for name in getter.into_iter().chain(node.has_token("var").then_some(setter)) {
                self.bind(&name, Meaning::Symbol(symbol));
            }
        }
        symbol
    }

    fn initial_value(&mut self, node: Node<'_>, declared: Option<ExprIx>) -> Option<ExprIx> {
        if let Some(delegate) = node.child("property_delegate") {
            let delegate = self.value(delegate.first());
            return Some(self.project(delegate, Projection::Enter));
        }
        Some(self.value_as(after_token(node, "=")?, declared.unwrap_or(ExprIx::UNKNOWN)))
    }

    /// Gives what a getter's expression does.
    fn accessor(&mut self, node: Node<'_>, value: Option<ExprIx>) -> Option<ExprIx> {
        let value = value.unwrap_or(ExprIx::UNKNOWN);
        self.value(node.child("modifiers"));
        self.restoring(|this| {
            this.open_function();
            this.bind_local("field", 0, value);
            if let Some(parameter) = node.child("identifier") {
                this.bind_local(name_of(parameter), 0, value);
            }
            let declared = this.declared_value(node);
            let result = this.value_as(node.child("function_body")?.first(), value);
            node.is("getter").then(|| declared.unwrap_or(result))
        })
    }
}

pub(super) fn variables_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|part| part.kind().ends_with("variable_declaration"))
}

/// What Java calls the getter, where that is not the property's own name, and the setter.
fn accessor_names(property: &str) -> (Option<String>, String) {
    if let Some(rest) = property.strip_prefix("is").filter(|it| it.starts_with(char::is_uppercase))
    {
        return (None, format!("set{rest}"));
    }
    let (first, rest) = property.split_at_checked(1).unwrap_or(("", property));
    let first = first.to_ascii_uppercase();
    (Some(format!("get{first}{rest}")), format!("set{first}{rest}"))
}
