//! C#: methods, constructors, operators, lambdas and their parameters.

use kg_model::facts::{
    BindingIx, Expr, ExprIx, Meaning, ParameterKind, Receiver, ScopeIx, Visibility, protocol,
};
use kg_model::{ReferenceKind, SymbolKind};

use super::declarations::{Header, named};
use super::types::{spelled, with_arity};
use super::{CSharp, children_of, has_modifier, identifier};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// A parameter that has been bound.
pub(super) struct Bound<'t> {
    node: Node<'t>,
    name: &'t str,
    ty: ExprIx,
    /// As an id has it.
    spelling: String,
}

impl Extractor<'_, CSharp> {
    pub(super) fn function(&mut self, node: Node<'_>, kind: SymbolKind) {
        let keyword = || node.all_children().find(|part| part.text() == "operator");
        let Some(declaration) = named(node.field("name").or_else(keyword), node) else { return };
        let name = match node.kind() {
            "destructor_declaration" => format!("~{}", declaration.name),
            "operator_declaration" => format!("operator{}", node.field_text("operator")),
            "conversion_operator_declaration" => {
                format!("operator {}", node.field("type").map(spelled).unwrap_or_default())
            }
            _ => declaration.name.to_owned(),
        };
        let declaration = Declaration { name: &name, ..declaration };
        let declaration = declaration.up_to(node.child("constructor_initializer"));
        let symbol = self.declare_with_modifiers(kind, declaration, &Header::of(node));
        // The part of a partial method that has the body is the one that runs.
        self.here.inactive = self.state.directives.is_inactive(declaration.name_node.start())
            || node.field("body").is_none() && has_modifier(node, "partial");
        let first = node.items("parameters").next();
        let is_extension = first.is_some_and(|first| has_modifier(first, "this"));
        match kind {
            SymbolKind::Constructor if self.facts[symbol].is_static => {}
            SymbolKind::Constructor => self.bind_member(protocol::CONSTRUCTOR, symbol, node),
            _ if node.has_token("implicit") => self.bind_member(protocol::CONVERT, symbol, node),
            _ => self.bind_member(&name, symbol, node),
        }
        let block = self.state.extension.take();
        if is_extension || block.is_some() {
            self.bind_extension(&name, symbol);
        }
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            let generics = this.generics(node);
            let mut distinction = this.facts[symbol].distinction.to_string();
            distinction += &with_arity("", generics.len());
            this.facts[callable].generics = generics;
            let returns = this.ty(node.field("returns").or(node.field("type")));
            this.facts[callable].returns = Some(returns);
            let parameters = this.parameters(node.field("parameters"));
            let receiver = block.as_ref().map(|it| it.spelling.as_str());
            this.distinguish(&(distinction + &spelling(receiver, &parameters)));
            let shape = &mut this.facts[callable];
            if is_extension && !shape.parameters.is_empty() {
                (shape.extends, shape.receiver) =
                    (shape.parameters.remove(0).ty, Receiver::Explicit);
            } else if let Some(block) = &block {
                this.extend(callable, block);
            }
            this.value(node.child("constructor_initializer"));
            this.value(node.field("body"));
        });
        self.state.extension = block;
    }

    /// A record's parameters become properties, and a class's are seen from `around` its members.
    pub(super) fn primary_constructor(&mut self, node: Node<'_>, around: ScopeIx) {
        let Some(list) = node.child("parameter_list") else { return };
        let Some(mut declaration) = named(node.field("name"), list) else { return };
        declaration.signature_start = declaration.name_node.start();
        let symbol = self.declare_unbound(SymbolKind::Constructor, declaration);
        self.facts[symbol].start_line = self.facts[symbol].position.line;
        self.facts[symbol].visibility = Visibility::Public;
        self.bind(protocol::CONSTRUCTOR, Meaning::Symbol(symbol));
        let parameters = self.inside(symbol, |this| {
            this.open_own_function();
            let parameters = this.parameters(Some(list));
            this.distinguish(&spelling(None, &parameters));
            for base in children_of(node, "base_list") {
                let arguments = Some(base).filter(|it| it.is("argument_list"));
                if let Some(arguments) = arguments.or(base.child("argument_list")) {
                    let object = this.super_value();
                    this.constructor_call(object, base, arguments);
                }
            }
            parameters
        });
        for parameter in parameters {
            if node.is("record_declaration") && parameter.node.is("parameter") {
                self.record_property(parameter.node, parameter.ty);
            } else {
                let value = self.add(Expr::Instance(parameter.ty));
                self.bind_in(around, parameter.name, 0, Meaning::Local(value));
            }
        }
    }

    pub(super) fn constructor_initialiser(&mut self, node: Node<'_>) {
        let keyword = node.all_children().find(|part| matches!(part.text(), "this" | "base"));
        if let (Some(keyword), Some(arguments)) = (keyword, node.child("argument_list")) {
            let object = if keyword.text() == "this" { self.here.this } else { self.super_value() };
            self.constructor_call(object, keyword, arguments);
        }
    }

    fn constructor_call(&mut self, object: ExprIx, at: Node<'_>, arguments: Node<'_>) {
        let constructor = self.implied_member(object, protocol::CONSTRUCTOR);
        self.refer(constructor, ReferenceKind::Value, at);
        self.call(constructor, arguments.children());
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let Some(name) = handler_name(node) else { return self.closure(node, expected, false) };
        let Some(declaration) = Declaration::named(node, node) else { return ExprIx::UNKNOWN };
        let declaration = Declaration { name: &name, ..declaration };
        let symbol = self.declare_unbound(SymbolKind::Function, declaration);
        self.facts[symbol].visibility = Visibility::Private;
        self.attach(symbol, &Header::of(node).attributes);
        self.inside(symbol, |this| this.closure(node, expected, true))
    }

    fn closure(&mut self, node: Node<'_>, expected: ExprIx, has_symbol: bool) -> ExprIx {
        self.restoring(|this| {
            let callable = if has_symbol { this.open_own_function() } else { this.open_function() };
            this.expect_result(expected);
            if !has_symbol {
                this.values(node.children().filter(|part| part.is("attribute_list")));
            }
            this.facts[callable].is_async = has_modifier(node, "async");
            this.facts[callable].returns = node.field("type").map(|ty| this.ty(ty));
            let list = node.fields("parameters").find(|part| !part.is("modifier"));
            let single = list.filter(|list| list.is("implicit_parameter"));
            let all = single.into_iter().chain(list.into_iter().flat_map(Node::children));
            for (index, parameter) in all.enumerate() {
                if parameter.is("parameter") && parameter.field("type").is_some() {
                    this.parameter(parameter);
                } else {
                    let name = identifier(parameter.field("name").unwrap_or(parameter));
                    let value = this.parameter_of(expected, index);
                    this.bind_local(name, 0, value);
                    this.add_parameter(name, None, ParameterKind::Required);
                }
            }
            // `delegate { … }` takes whatever it is given.
            if list.is_none() {
                this.add_parameter("", None, ParameterKind::Variadic);
            }
            match node.field("body").or(node.child("block")) {
                Some(body) if body.is("block") => this.value(body),
                body => this.returned(body),
            };
            this.add(Expr::Function(callable))
        })
    }

    pub(super) fn parameters<'t>(&mut self, list: Option<Node<'t>>) -> Vec<Bound<'t>> {
        let (mut all, mut packed) = (Vec::new(), None);
        // The grammar puts the type and the name of a `params` parameter straight into the list.
        for part in list.into_iter().flat_map(Node::children) {
            match (part.role(), packed) {
                ("type", _) => packed = Some(part),
                ("name", Some(ty)) => all.push(self.packed_parameter(ty, part)),
                _ if part.is("parameter") => all.extend(self.parameter(part)),
                _ => _ = self.value(part),
            }
        }
        all
    }

    fn parameter<'t>(&mut self, node: Node<'t>) -> Option<Bound<'t>> {
        let (name, written) = (identifier(node.field("name")?), node.field("type"));
        let ty = self.ty(written);
        let value = self.add(Expr::Instance(ty));
        self.values(node.children().filter(|part| part.role().is_empty()));
        self.bind_local(name, 0, value);
        let is_optional = node.has_token("=");
        let kind = if is_optional { ParameterKind::Optional } else { ParameterKind::Required };
        self.add_parameter(name, Some(ty), kind);
        let passing = ["ref ", "out ", "in "].into_iter().find(|it| has_modifier(node, it.trim()));
        let written = written.map(spelled).unwrap_or_default();
        Some(Bound { node, name, ty, spelling: passing.unwrap_or_default().to_owned() + &written })
    }

    fn packed_parameter<'t>(&mut self, written: Node<'t>, node: Node<'t>) -> Bound<'t> {
        let (name, ty) = (identifier(node), self.ty(written));
        let value = self.add(Expr::Instance(ty));
        self.bind_local(name, 0, value);
        let element = match &self.facts[ty] {
            Expr::Apply { arguments, .. } => arguments.first().copied(),
            _ => None,
        };
        self.add_parameter(name, element, ParameterKind::Variadic);
        Bound { node, name, ty, spelling: spelled(written) }
    }

    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for parameter in children_of(node, "type_parameter_list") {
            generics.push(self.bind_generic(parameter.field("name").map_or("", identifier)));
            self.values(parameter.children().filter(|part| part.is("attribute_list")));
        }
        for clause in node.children().filter(|it| it.is("type_parameter_constraints_clause")) {
            let written = clause.children().skip(1).filter_map(|it| it.field("type"));
            let bounds =
                self.types(written.filter(|it| !matches!(it.text(), "notnull" | "unmanaged")));
            let name = clause.first().map_or("", identifier);
            if let Some(generic) = self.bound_in(self.here.scope, name) {
                self.constrain(generic, &bounds, None);
            }
        }
        generics
    }
}

/// The lambda in `app.MapGet("/carts", () => …)` is called `<MapGet /carts>`, so that the handlers of one
/// file can be told apart.
fn handler_name(lambda: Node<'_>) -> Option<String> {
    const MAX_PATH_CHARACTERS: usize = 80;
    let arguments = lambda.parent().filter(|it| it.is("argument"))?.parent()?;
    let method = arguments.parent()?.field("function")?.field_text("name");
    let path = arguments.first()?.children().last().filter(|&first| first != lambda)?;
    let is_handler = match method.strip_prefix("Map")? {
        "Get" | "Post" | "Put" | "Patch" | "Delete" | "Methods" | "Fallback" => true,
        "" => path.is("string_literal"),
        _ => false,
    };
    let path = path.text().chars().filter(|it| !it.is_whitespace() && !"\"$@#".contains(*it));
    is_handler.then(|| format!("<{method} {}>", String::from_iter(path.take(MAX_PATH_CHARACTERS))))
}

fn spelling(receiver: Option<&str>, parameters: &[Bound<'_>]) -> String {
    let own = parameters.iter().map(|parameter| parameter.spelling.as_str());
    let types: Vec<_> = receiver.into_iter().chain(own).collect();
    format!("({})", types.join(","))
}
