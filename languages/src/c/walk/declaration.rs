//! C and C++: namespaces, variables, fields and aliases.

use kg_model::facts::{
    Expr, ExprIx, Extension, Meaning, Projection, ScopeKind, Visibility, protocol,
};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::C;
use super::types::{Declarator, bare, parts};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

pub(super) fn has_specifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.all_children().any(|it| it.role().is_empty() && it.text() == word)
}

/// A declaration starts at the templates before it, or at the `typedef` that it stands in.
pub(super) fn with_prefix(declaration: Declaration<'_>) -> Declaration<'_> {
    let is_prefix = |parent: &Node<'_>| {
        matches!(
            parent.kind(),
            "template_declaration"
                | "type_definition"
                | "field_declaration"
                | "friend_declaration"
                | "linkage_specification"
        )
    };
    let wrappers =
        std::iter::successors(Some(declaration.first), |it| it.parent().filter(is_prefix));
    let first = wrappers.last().unwrap_or(declaration.first);
    let signature_start =
        if first.is("template_declaration") { first.start() } else { declaration.signature_start };
    Declaration { first, signature_start, ..declaration }
}

impl Extractor<'_, C<'_>> {
    /// `templates` are the parameter lists that stand before it.
    pub(super) fn item<'t>(&mut self, node: Node<'t>, templates: &[Node<'t>]) {
        match node.kind() {
            "template_declaration" => {
                let templates = [templates, node.field("parameters").as_slice()].concat();
                for inner in
                    node.children().filter(|it| it.role().is_empty() && !it.is("requires_clause"))
                {
                    self.descend(inner, |this| this.item(inner, &templates));
                }
            }
            "function_definition" => {
                self.function(node, node.field("declarator"), ExprIx::UNKNOWN, templates)
            }
            "declaration" | "field_declaration" => self.declaration(node, templates),
            "type_definition" => self.typedef(node),
            "alias_declaration" | "concept_definition" => {
                let Some(declaration) = Declaration::of(node) else { return };
                let symbol = self.declare_c(SymbolKind::Type, with_prefix(declaration));
                self.inside(symbol, |this| {
                    this.open(ScopeKind::Block);
                    this.facts[symbol].generics = this.generics(templates).into();
                    this.facts[symbol].value = Some(this.ty(node.children().last()));
                });
            }
            "friend_declaration" => match node.first() {
                Some(inner) if inner.is("function_definition") => self.friend(inner, templates),
                Some(inner) if inner.is("declaration") => {}
                ty => _ = self.ty(ty),
            },
            "namespace_definition" => self.namespace(node),
            "using_declaration" | "namespace_alias_definition" => self.using(node),
            "access_specifier" => {
                self.state.access = match node.text() {
                    "private" => Visibility::Private,
                    _ => Visibility::Public,
                };
            }
            _ if node.field("body").is_some() => _ = self.record(node, None, templates),
            _ => {}
        }
    }

    /// Declares a symbol where the walk is, and binds its name.
    pub(super) fn declare_c(&mut self, kind: SymbolKind, declaration: Declaration<'_>) -> SymbolIx {
        let at = self.declare_unbound(kind, declaration);
        let is_member = self.scope_kind() == ScopeKind::Members;
        let is_static = has_specifier(declaration.node, "static");
        let is_internal = self.state.is_in_anonymous_namespace || is_static && !is_member;
        let is_inside_function = self.here.callable.is_some();
        let symbol = &mut self.facts[at];
        symbol.is_static = is_static && is_member;
        // Only what the linker knows can be used without its header.
        symbol.is_file_local = is_internal || !kind.is_function() && kind != SymbolKind::Variable;
        symbol.visibility = match () {
            () if is_member => self.state.access,
            () if symbol.is_file_local || is_inside_function => Visibility::Private,
            () => Visibility::Public,
        };
        let name =
            if kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { declaration.name };
        let outer = std::mem::replace(
            &mut self.here.inactive,
            self.state.code.is_inactive(declaration.name_node.start()),
        );
        self.bind(name, Meaning::Symbol(at));
        self.here.inactive = outer;
        at
    }

    /// Moves into what `A::B::` stands for before a name that is being defined.
    pub(super) fn open_qualifiers(&mut self, qualifiers: &[Node<'_>]) {
        let mut owner = None;
        for &qualifier in qualifiers {
            let target = self.name_part(qualifier, ReferenceKind::Type, |this, name| match owner {
                Some(qualifier) => this.add(Expr::Path { qualifier, name }),
                None => this.name_at(&name, qualifier.start()),
            });
            owner = Some(target);
            self.here.qualifier = self.qualified(bare(qualifier).text());
            self.open_extension(target, qualifier);
            self.share(&self.here.qualifier.clone());
        }
    }

    pub(super) fn open_extension(&mut self, target: ExprIx, at: Node<'_>) {
        let (members, position) = (self.open_members(), self.position(at));
        let extension =
            Extension { target, interface: None, members, generics: Vec::new(), position };
        self.facts.extensions.push(extension);
    }

    fn namespace(&mut self, node: Node<'_>) {
        let outer = (self.state.namespace.clone(), self.state.is_in_anonymous_namespace);
        let name = node.field("name");
        self.state.is_in_anonymous_namespace |= name.is_none();
        let names = name.into_iter().flat_map(|name| [name].into_iter().chain(name.descendants()));
        self.restoring(|this| {
            for name in
                names.filter(|it| it.is("namespace_identifier") && !node.has_token("inline"))
            {
                this.here.qualifier = this.qualified(name.text());
                let path = this.here.qualifier.clone();
                // What a project adds to `std` does not make the rest of it the project's.
                match path.as_str() {
                    "std" => _ = this.open(ScopeKind::Block),
                    _ => this.state.namespace = (this.open_namespace(&path), path),
                }
            }
            node.field("body").map(|body| this.walk_children(body));
        });
        (self.state.namespace, self.state.is_in_anonymous_namespace) = outer;
    }

    fn using(&mut self, node: Node<'_>) {
        let Some(written) = node.children().last() else { return };
        let is_whole =
            node.is("using_declaration") && (node.has_token("namespace") || node.has_token("enum"));
        let target = match written.kind() {
            "nested_namespace_specifier" => {
                let names = written.descendants().filter(|it| it.is("namespace_identifier"));
                let path = names.fold(None, |path, name| match path {
                    Some(qualifier) => {
                        Some(self.add(Expr::Path { qualifier, name: name.text().into() }))
                    }
                    None => Some(self.name(name)),
                });
                path.unwrap_or(ExprIx::UNKNOWN)
            }
            _ => self.qualified_name(written, ReferenceKind::Import),
        };
        let reexported = self.scope_kind() == ScopeKind::Module;
        let name = node
            .field("name")
            .or(parts(written).pop())
            .map(super::types::spelled)
            .unwrap_or_default();
        match (is_whole, reexported) {
            (true, false) => self.glob(target, node, false),
            (true, true) => {
                _ = self.bind(protocol::EVERYTHING, Meaning::Alias { target, reexported })
            }
            // `using Base::Base` inherits constructors, which a class without any does here anyway.
            _ if parts(written).iter().rev().nth(1).is_some_and(|it| bare(*it).text() == name) => {}
            _ => _ = self.bind(&name, Meaning::Alias { target, reexported }),
        }
    }

    fn typedef(&mut self, node: Node<'_>) {
        let specifier = node.field("type");
        let tag = specifier
            .filter(|it| it.kind().ends_with("_specifier"))
            .and_then(|it| it.field("name"));
        let plain = node.fields("declarator").find(|it| it.first().is_none());
        let defined = specifier.filter(|it| it.field("body").is_some());
        let defined =
            defined.map(|record| self.record(record, plain.filter(|_| tag.is_none()), &[]));
        for declarator in node.fields("declarator") {
            let Some(name) = Declarator::of(Some(declarator)).name else { continue };
            // `typedef struct a a` gives the struct no other name.
            let is_same = tag
                .map_or(defined.is_some() && plain == Some(name), |tag| tag.text() == name.text());
            let Some(declaration) = Declaration::named(name, node).filter(|_| !is_same) else {
                continue;
            };
            let body = specifier.and_then(|it| it.field("body"));
            let symbol = self.declare_c(SymbolKind::Type, declaration.up_to(body));
            self.inside(symbol, |this| {
                let base = match tag {
                    Some(tag) => this.ty(tag),
                    None => defined.unwrap_or_else(|| this.ty(specifier)),
                };
                this.facts[symbol].value = Some(this.declared_type(base, Some(declarator), None));
            });
        }
    }

    fn declaration<'t>(&mut self, node: Node<'t>, templates: &[Node<'t>]) {
        let specifier = node.field("type").filter(|it| it.field("body").is_some());
        let defined =
            specifier.map_or(ExprIx::UNKNOWN, |record| self.record(record, None, templates));
        let is_local = self.here.callable.is_some();
        for declarator in node.fields("declarator") {
            let shape = Declarator::of(Some(declarator));
            let value = shape.value.or(node.field("default_value")).or(node.field("value"));
            match shape.name {
                Some(_) if is_local && (shape.function.is_none() || self.state.is_cpp) => {
                    self.local(node, declarator, defined, value, None);
                }
                Some(_) if is_local => {}
                _ if shape.function.is_some() => {
                    self.function(node, Some(declarator), defined, templates)
                }
                Some(name) if name.is("qualified_identifier") => self.restoring(|this| {
                    this.open(ScopeKind::Block);
                    this.generics(templates);
                    this.ty(node.field("type"));
                    this.open_qualifiers(parts(name).split_last().map_or(&[], |it| it.1));
                    this.value(value);
                }),
                Some(_) if self.state.repaired.generated.contains_key(&node.start()) => {
                    _ = self.value(value)
                }
                Some(name) => self.variable(node, declarator, bare(name), defined, value),
                None => {}
            }
        }
    }

    fn variable(
        &mut self,
        node: Node<'_>,
        declarator: Node<'_>,
        name: Node<'_>,
        defined: ExprIx,
        value: Option<Node<'_>>,
    ) {
        let Some(declaration) = Declaration::named(name, node) else { return };
        let is_constant =
            has_specifier(node, "constexpr") || has_specifier(node, "const") && value.is_some();
        let kind = match self.scope_kind() {
            ScopeKind::Members if !is_constant || !has_specifier(node, "static") => {
                SymbolKind::Field
            }
            _ if is_constant => SymbolKind::Constant,
            _ => SymbolKind::Variable,
        };
        let body = node.field("type").and_then(|it| it.field("body"));
        let symbol =
            self.declare_c(kind, with_prefix(declaration).with_short_value(value).up_to(body));
        self.facts[symbol].is_declaration = value.is_none() && has_specifier(node, "extern");
        if kind == SymbolKind::Constant && self.scope_kind() == ScopeKind::Module {
            let is_internal = has_specifier(node, "static") || self.state.is_in_anonymous_namespace;
            self.facts[symbol].is_file_local = is_internal;
        }
        self.inside(symbol, |this| {
            this.facts[symbol].value =
                Some(this.initialised(node, declarator, defined, value, None));
            this.value(node.child("bitfield_clause"));
        });
    }

    /// Binds a local, whose value is `through` its initialiser if it is a loop's.
    pub(super) fn local(
        &mut self,
        node: Node<'_>,
        declarator: Node<'_>,
        defined: ExprIx,
        value: Option<Node<'_>>,
        through: Option<Projection>,
    ) {
        let held = self.initialised(node, declarator, defined, value, through);
        let from = value.unwrap_or(declarator).end();
        match Declarator::of(Some(declarator)).name {
            Some(names) if names.is("structured_binding_declarator") => {
                for (name, place) in names.children().zip(0..) {
                    let item = self.project(held, Projection::Item(place));
                    self.bind_local(name.text(), from, item);
                }
            }
            Some(name) => _ = self.bind_local(name.text(), name.end(), held),
            None => {}
        }
    }

    /// Walks a variable's type and initialiser, and gives what it holds.
    fn initialised(
        &mut self,
        node: Node<'_>,
        declarator: Node<'_>,
        defined: ExprIx,
        value: Option<Node<'_>>,
        through: Option<Projection>,
    ) -> ExprIx {
        if matches!(node.field_text("type"), "auto" | "__auto_type" | "decltype(auto)") {
            let inner = value
                .and_then(|it| if it.kind().ends_with("_list") { it.first() } else { Some(it) });
            let value = self.value(inner);
            let value = through.map_or(value, |how| self.project(value, how));
            return self.with_constness(value, node);
        }
        let base = if defined == ExprIx::UNKNOWN { self.ty(node.field("type")) } else { defined };
        // The grammar reads `Lock guard(mutex);` as a function.
        let function = Declarator::of(Some(declarator)).function;
        let marked = self.with_constness(base, node);
        let ty = self.declared_type(marked, Some(declarator), function);
        let is_made =
            ty == marked && !matches!(self.facts[base], Expr::Builtin(_) | Expr::Symbol(_));
        match value
            .filter(|it| it.is("argument_list"))
            .or(function.and_then(|it| it.field("parameters")))
        {
            Some(arguments) if is_made => _ = self.construct(base, arguments.children()),
            Some(arguments) => _ = self.walk_children(arguments),
            None => {}
        }
        let held = self.add(Expr::Instance(ty));
        self.value_as(value.filter(|it| !it.is("argument_list")), held);
        held
    }
}
