//! JavaScript and TypeScript: functions and their parameters.

use kg_model::facts::{
    BaseKind, Expr, ExprIx, Meaning, ParameterKind, ScopeKind, Visibility, protocol,
};
use kg_model::{SymbolIx, SymbolKind};

use super::Script;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

pub(super) fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// Whether naming this value declares a function or a class, as `const f = () => {}` does.
pub(super) fn is_definition(node: Node<'_>) -> bool {
    is_function(node) || node.is("class")
}

/// The expression inside brackets and casts.
pub(super) fn unwrapped(node: Node<'_>) -> Node<'_> {
    let inner = |node: &Node<'_>| {
        matches!(node.kind(), "parenthesized_expression" | "as_expression" | "satisfies_expression")
    };
    std::iter::successors(Some(node), |node| node.first().filter(|_| inner(node)))
        .last()
        .unwrap_or(node)
}

impl Extractor<'_, Script> {
    /// Declares and binds a function. Its overload signatures and its body are one symbol.
    pub(super) fn named_function(
        &mut self,
        kind: SymbolKind,
        declaration: Declaration<'_>,
        node: Node<'_>,
        expected: ExprIx,
    ) -> SymbolIx {
        let name =
            if kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { declaration.name };
        let is_static = node.has_token("static");
        let earlier = self.symbol_in(self.here.scope, name).filter(|earlier| {
            self.state.overloaded.contains(earlier) && self.facts[*earlier].is_static == is_static
        });
        let has_body = node.field("body").is_some();
        let symbol = earlier.unwrap_or_else(|| {
            let symbol = self.declare_unbound(kind, declaration);
            if !node.has_token("set") || self.bound_in(self.here.scope, name).is_none() {
                self.bind(name, Meaning::Symbol(symbol));
            }
            symbol
        });
        if !has_body {
            if !self.state.overloaded.insert(symbol) {
                let position = self.position(declaration.name_node);
                self.facts.redeclarations.push((position, symbol));
            }
        } else if self.state.overloaded.remove(&symbol) {
            self.redeclare(symbol, declaration);
        }
        self.facts[symbol].is_static = is_static;
        self.facts[symbol].is_property = node.has_token("get") || node.has_token("set");
        self.function_body(symbol, node, expected);
        symbol
    }

    /// Declares, without binding it, the function or class that is the value `node`.
    pub(super) fn define(
        &mut self,
        kind: SymbolKind,
        declaration: Declaration<'_>,
        node: Node<'_>,
        expected: ExprIx,
    ) -> SymbolIx {
        let kind = if node.is("class") { SymbolKind::Class } else { kind };
        let symbol = self.declare_unbound(kind, declaration.up_to(node.field("body")));
        self.restoring(|this| {
            if let Some(own_name) = node.field("name").filter(|_| is_definition(node)) {
                // Compilers report `a.f = function g() {}` as declared at `g`, so that place names it too.
                let position = this.position(own_name);
                this.facts.redeclarations.push((position, symbol));
                this.open(ScopeKind::Block);
                this.bind(own_name.text(), Meaning::Symbol(symbol));
            }
            if kind == SymbolKind::Class {
                this.class(symbol, node);
            } else {
                this.function_body(symbol, node, expected);
            }
        });
        symbol
    }

    /// A callback or a function type. It gets no symbol, so its calls belong to the symbol around it.
    pub(super) fn anonymous_function(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let has_own_this = !node.is("arrow_function") && node.field("body").is_some();
            if has_own_this && !Self::is_bound_to_this(node) {
                (this.here.this, this.here.members) = (ExprIx::UNKNOWN, None);
            }
            this.function_with_this(node, expected)
        })
    }

    /// As [`Self::anonymous_function`], keeping the current `this`.
    pub(super) fn function_with_this(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let callable = this.open_function();
            let function = this.add(Expr::Function(callable));
            if let Some(own_name) = node.field("name").filter(|_| is_function(node)) {
                this.bind_local(own_name.text(), 0, function);
            }
            this.signature_and_body(node, expected);
            function
        })
    }

    fn function_body(&mut self, symbol: SymbolIx, node: Node<'_>, expected: ExprIx) {
        self.inside(symbol, |this| {
            let declared = &this.facts[symbol];
            let is_capitalised = declared.name.starts_with(char::is_uppercase);
            if declared.is_static {
                this.here.this = this.add(Expr::TypeOf(this.here.this));
            } else if declared.kind == SymbolKind::Function && !node.is("arrow_function") {
                (this.here.this, this.here.members) = (ExprIx::UNKNOWN, None);
                // By convention, `function Cart() { this.items = []; }` is a constructor.
                if is_capitalised && this.facts.language == JAVASCRIPT {
                    this.open_own_members();
                } else if this.facts.language == JAVASCRIPT {
                    this.open_receiver();
                }
            }
            if matches!(this.facts[expected], Expr::Member { .. }) {
                this.add_base(expected, BaseKind::GivenAs, node);
            }
            this.open_own_function();
            this.signature_and_body(node, expected);
        });
    }

    fn signature_and_body(&mut self, node: Node<'_>, expected: ExprIx) {
        let Some(callable) = self.here.callable else { return };
        self.facts[callable].generics = self.generics(node);
        self.expect_result(expected);
        for parameter in node.field("parameter").into_iter().chain(node.items("parameters")) {
            let index = self.facts[callable].parameters.len();
            self.parameter(parameter, expected, index);
        }
        if let Some(annotation) = node.field("return_type").or(node.field("type")) {
            let mut parts = std::iter::once(annotation).chain(annotation.first());
            match parts.find(|part| part.is("type_predicate")) {
                Some(predicate) => {
                    self.facts[callable].guards = Some(self.ty(predicate.field("type")));
                    self.facts[callable].returns = Some(self.builtin("boolean", &[]));
                }
                None => self.facts[callable].returns = Some(self.ty(annotation)),
            }
        }
        if self.facts[callable].returns.is_none() {
            self.facts[callable].returns = self.documented_result(node);
        }
        // In `async f(): Promise<T>`, the declared type is already wrapped in a promise.
        self.facts[callable].is_async =
            node.has_token("async") && self.facts[callable].returns.is_none();
        match node.field("body") {
            Some(body) if body.is("statement_block") => _ = self.walk_children(body),
            body => _ = self.returned(body),
        }
    }

    fn parameter(&mut self, node: Node<'_>, expected: ExprIx, index: usize) {
        for decorator in node.fields("decorator") {
            let value = self.value(decorator);
            self.annotate(self.here.symbol, Some(index as u32), value, decorator);
        }
        let pattern = node.field("pattern").or(node.field("name")).unwrap_or(node);
        let mut ty = node.field("type").map(|ty| self.ty(ty));
        ty = ty.or_else(|| self.documented_parameter(node.field("left").unwrap_or(node)));
        let declared = ty.map(|ty| self.add(Expr::Instance(ty)));
        if pattern.is("this") {
            self.here.this = declared.unwrap_or(ExprIx::UNKNOWN);
            return;
        }
        let default = node
            .field("value")
            .map(|value| self.value_as(value, declared.unwrap_or(ExprIx::UNKNOWN)));
        let mut kind = ParameterKind::Required;
        let implied = default.filter(|_| expected == ExprIx::UNKNOWN).map(|default| {
            let is_typed = self.facts.language != JAVASCRIPT;
            if is_typed { default } else { self.untyped_parameter(default) }
        });
        let mut value = declared.or(implied);
        if pattern.is("rest_pattern") {
            kind = ParameterKind::Variadic;
            ty = declared.map(|list| self.element_type(list));
            value = value.or_else(|| Some(self.collection("Array", &[])));
        } else if default.is_some()
            || node.is("optional_parameter")
            || node.is("assignment_pattern")
        {
            kind = ParameterKind::Optional;
        }
        // Other code uses the name in `constructor(private name: T)`, so it is not merely positional.
        let is_field = node.child("accessibility_modifier").is_some() || node.has_token("readonly");
        self.add_parameter(if is_field { "" } else { parameter_name(pattern) }, ty, kind);
        let value = value.unwrap_or_else(|| self.parameter_of(expected, index));
        if pattern.is("assignment_pattern") {
            let default = self.value(pattern.field("right"));
            self.note_default(Some(default));
            self.pattern(pattern.field("left"), value, self.here.scope);
        } else {
            self.pattern(Some(pattern), value, self.here.scope);
        }
        if is_field {
            self.parameter_property(node, pattern, value);
        }
    }

    /// `constructor(private name: T)` declares a field too.
    fn parameter_property(&mut self, node: Node<'_>, name: Node<'_>, value: ExprIx) -> Option<()> {
        let members = self.here.members?;
        let declaration = Declaration::named(name, node)?;
        self.inside(self.facts[members].owner, |this| {
            let field = this.declare_unbound(SymbolKind::Field, declaration);
            this.bind_in(members, name.text(), 0, Meaning::Symbol(field));
            this.facts[field].value = Some(value);
            this.facts[field].visibility = visibility(node);
        });
        Some(())
    }
}

/// The name in `a`, `a = 1` or `...a`. A destructured `{ a, b }` has none, since callers write its keys.
pub(super) fn parameter_name(pattern: Node<'_>) -> &str {
    let is_wrapped = matches!(pattern.kind(), "assignment_pattern" | "rest_pattern");
    let name = if is_wrapped { pattern.first() } else { Some(pattern) };
    name.filter(|name| name.is("identifier")).map_or("", Node::text)
}

pub(super) fn visibility(member: Node<'_>) -> Visibility {
    let name = member.field("name").or(member.field("property"));
    match member.child("accessibility_modifier").map(Node::text) {
        Some("private") => Visibility::Private,
        Some("protected") => Visibility::Restricted,
        _ if name.is_some_and(|name| name.text().starts_with('#')) => Visibility::Private,
        _ => Visibility::Public,
    }
}
