//! Python: functions, lambdas and their parameters.

use kg_model::facts::{
    BindingIx, Expr, ExprIx, Meaning, ParameterKind, Receiver, ScopeKind, protocol,
};
use kg_model::{SymbolIx, SymbolKind};

use super::{Python, decorators, header, last_name};
use crate::extract::declaration::{Declaration, is_constant_name};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Python> {
    /// `outer` is the definition with its decorators.
    pub(super) fn function(&mut self, node: Node<'_>, outer: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let has = |name: &str| decorators(outer).any(|decorator| last_name(decorator) == name);
        let in_class = self.scope_kind() == ScopeKind::Members;
        let symbol =
            self.declare_function(header(declaration, outer), has("setter") || has("deleter"));
        if has("setter") {
            self.bind(&protocol::setter(declaration.name), Meaning::Symbol(symbol));
        } else if has("deleter") {
            self.bind(&protocol::deleter(declaration.name), Meaning::Symbol(symbol));
        }
        if has("overload") {
            self.state.overloaded.insert(symbol);
        } else {
            self.state.overloaded.remove(&symbol);
        }
        self.describe(symbol, node, outer);
        let takes_class = has("classmethod")
            || matches!(declaration.name, "__new__" | "__init_subclass__" | "__class_getitem__");
        self.facts[symbol].is_static = has("staticmethod") || takes_class;
        self.facts[symbol].is_property =
            decorators(outer).any(|decorator| last_name(decorator).ends_with("property"));

        let receiver = node
            .items("parameters")
            .next()
            .filter(|first| in_class && !has("staticmethod") && !first.text().starts_with('*'));
        let outer_receiver = self.state.receiver.clone();
        let outer_yields = std::mem::take(&mut self.state.yielded);
        self.inside(symbol, |this| {
            let generics = this.generics(node);
            this.bind_self_type(receiver);
            let outside = this.here.scope;
            let callable = this.open_own_function();
            let inside = this.here.scope;
            this.facts[callable].generics = generics;
            if let Some(receiver) = receiver {
                this.bind_receiver(receiver, takes_class);
                if !takes_class {
                    this.facts[callable].receiver = Receiver::Explicit;
                }
            }
            // Annotations and defaults are evaluated where the function is defined.
            this.here.scope = outside;
            let parameters = node.items("parameters").skip(usize::from(receiver.is_some()));
            let parameters = parameters.filter_map(|node| {
                this.state.parameter = Some(this.facts[callable].parameters.len() as u32);
                this.parameter(node)
            });
            let parameters: Vec<_> = parameters.collect();
            this.state.parameter = None;
            this.facts[callable].returns = node.field("return_type").map(|ty| this.ty(ty));
            this.here.scope = inside;
            for (name, value) in parameters {
                this.bind_local(name, 0, value);
            }
            this.value(node.field("body"));

            let yielded = std::mem::replace(&mut this.state.yielded, outer_yields);
            this.facts[callable].is_async = node.has_token("async") && yielded.is_empty();
            if !yielded.is_empty() {
                this.facts[callable].results = vec![this.collection("Iterator", &yielded)];
            }
        });
        self.state.receiver = outer_receiver;
        self.note_forwarding(symbol);
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let outside = this.here.scope;
            let callable = this.open_function();
            let inside = std::mem::replace(&mut this.here.scope, outside);
            let names: Vec<_> =
                node.items("parameters").filter_map(|node| this.parameter(node)).collect();
            this.here.scope = inside;
            for (index, (name, _)) in names.into_iter().enumerate() {
                let value = this.parameter_of(expected, index);
                this.bind_local(name, 0, value);
            }
            this.returned(node.field("body"));
            this.add(Expr::Function(callable))
        })
    }

    /// Binds `[T, U: Bound]` in a scope of its own, which the walk stays in.
    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        if node.field("type_parameters").is_none() {
            return Vec::new();
        }
        self.open(ScopeKind::Block);
        self.type_parameters(node.field("type_parameters"))
    }

    /// The grammar was shown a default as one more item, with a comma for its `=`.
    pub(super) fn type_parameters(&mut self, list: Option<Node<'_>>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for item in list.into_iter().flat_map(Node::children) {
            let separator = item.preceding().find(|it| !it.is_comment());
            if let Some(&last) = generics.last()
                && separator.is_some_and(|it| it.text() == "=")
            {
                let default = self.ty(item);
                self.constrain(last, &[], Some(default));
            } else if let Some(name) = item.descendants().find(|part| part.is("identifier")) {
                let generic = self.bind_generic(name.text());
                if let Some(constrained) = item.child("constrained_type") {
                    let bound = self.ty(constrained.children().last());
                    self.constrain(generic, &[bound], None);
                }
                generics.push(generic);
            }
        }
        generics
    }

    fn declare_function(&mut self, declaration: Declaration<'_>, is_accessor: bool) -> SymbolIx {
        let (scope, name) = (self.here.scope, declaration.name);
        if let Some(earlier) =
            self.symbol_in(scope, name).filter(|s| self.state.overloaded.contains(s))
        {
            self.redeclare(earlier, declaration);
            return earlier;
        }
        let kind = match self.scope_kind() {
            ScopeKind::Members if name == "__init__" => SymbolKind::Constructor,
            ScopeKind::Members => SymbolKind::Method,
            _ => SymbolKind::Function,
        };
        let symbol = self.declare_unbound(kind, declaration);
        // The name of a property goes on meaning its getter.
        if !is_accessor {
            self.bind_in(scope, name, declaration.node.start(), Meaning::Symbol(symbol));
        }
        match (kind, name) {
            (SymbolKind::Constructor, _) => {
                _ = self.bind(protocol::CONSTRUCTOR, Meaning::Symbol(symbol))
            }
            (SymbolKind::Method, "__call__") => {
                _ = self.bind(protocol::CALL, Meaning::Symbol(symbol))
            }
            _ => {}
        }
        symbol
    }

    /// In `def copy(self: T) -> T`, the type variable means `Self`.
    fn bind_self_type(&mut self, receiver: Option<Node<'_>>) {
        let annotation = receiver.and_then(|receiver| receiver.field("type"));
        let is_name = |part: &Node<'_>| part.is("identifier") || part.is("string_content");
        let Some(name) = annotation.and_then(|ty| ty.descendants().filter(is_name).last()) else {
            return;
        };
        let is_generic = |binding: BindingIx| {
            matches!(self.facts[binding].meaning, Meaning::TypeParameter { .. })
        };
        if self.bound(name.text()).is_some_and(is_generic) {
            self.open(ScopeKind::Block);
            let target = self.add(Expr::TypeOf(self.here.this));
            self.bind(name.text(), Meaning::Alias { target, reexported: false });
        }
    }

    fn bind_receiver(&mut self, parameter: Node<'_>, is_class: bool) {
        let name = parameter.first().unwrap_or(parameter).text();
        let this = self.here.this;
        let value = if is_class { self.add(Expr::TypeOf(this)) } else { this };
        self.bind_local(name, 0, value);
        self.state.receiver = name.into();
    }

    /// Adds a parameter, and gives its name and what the body sees in it.
    fn parameter<'t>(&mut self, node: Node<'t>) -> Option<(&'t str, ExprIx)> {
        let name = std::iter::once(node).chain(node.descendants()).find(|n| n.is("identifier"))?;
        let ty = node.field("type").map(|ty| self.ty(ty));
        let declared = ty.unwrap_or(ExprIx::UNKNOWN);
        let default = node.field("value").map(|default| self.value(default));
        // A default may describe its parameter, as in `db=Depends(connect)`.
        if let (Some(place), Some(default), Some(at)) =
            (self.state.parameter, default, node.field("value"))
            && matches!(at.kind(), "call" | "identifier" | "attribute")
        {
            self.annotate(self.here.symbol, Some(place), default, at);
        }
        let (kind, value) = if node.text().starts_with("**") {
            let key = self.builtin("str", &[]);
            (ParameterKind::Variadic, self.builtin_instance("dict", &[key, declared]))
        } else if node.text().starts_with('*') {
            (ParameterKind::Variadic, self.builtin_instance("tuple", &[declared]))
        } else {
            let kind =
                if default.is_some() { ParameterKind::Optional } else { ParameterKind::Required };
            // A default says little about other callers' arguments, unless it is data or a class.
            let name = node.field("value").filter(|value| !value.is("call")).map_or("", last_name);
            let is_class = name.starts_with(char::is_uppercase) && !is_constant_name(name);
            let plain = default
                .filter(|&value| is_class || self.facts[value].literal().is_some())
                .map(|value| self.untyped_parameter(value));
            (kind, ty.map(|ty| self.add(Expr::Instance(ty))).or(plain).unwrap_or(ExprIx::UNKNOWN))
        };
        self.add_parameter(name.text(), ty, kind);
        self.note_default(default);
        Some((name.text(), value))
    }
}
