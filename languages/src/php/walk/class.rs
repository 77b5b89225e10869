//! PHP: classes, interfaces, traits and enums, with their properties and constants.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeIx, ScopeKind, Visibility, protocol};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::doc::Doc;
use super::{Php, is_name, last_name};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const MAX_MODIFIERS: usize = 8;

impl Extractor<'_, Php> {
    /// Declares a symbol with the modifiers and attributes of `declaration.first`.
    pub(super) fn declare_php(
        &mut self,
        kind: SymbolKind,
        mut declaration: Declaration<'_>,
    ) -> SymbolIx {
        let node = declaration.first;
        let header = || node.children().take(MAX_MODIFIERS);
        let attributes = header().next().filter(|it| it.is("attribute_list"));
        let is_first = declaration.signature_start == node.start();
        declaration.signature_start =
            declaration.signature_start.max(attributes.map_or(0, Node::end));
        let at = self.declare_unbound(kind, declaration);
        let is_member = !kind.is_type()
            && kind != SymbolKind::Function
            && self.facts[self.here.symbol].kind.is_type();
        let scope = self.here.members.filter(|_| is_member).unwrap_or(self.state.declarations);
        let name =
            if kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { declaration.name };
        self.bind_in(scope, name, 0, Meaning::Symbol(at));

        let has =
            |word: &str| header().any(|it| it.kind().ends_with("modifier") && it.text() == word);
        let symbol = &mut self.facts[at];
        symbol.is_static = has("static")
            || is_member && matches!(kind, SymbolKind::Constant | SymbolKind::Variant);
        symbol.visibility = match () {
            () if has("private") => Visibility::Private,
            () if has("protected") => Visibility::Restricted,
            () => Visibility::Public,
        };
        symbol.is_sealed = kind == SymbolKind::Method && has("private");
        // Of several names in one declaration, the first takes the attributes.
        if is_first {
            let each = || attributes.into_iter().flat_map(Node::children).flat_map(Node::children);
            symbol.decorators =
                each().filter_map(Node::first).map(|name| last_name(name).text().into()).collect();
            for attribute in each() {
                let made = self.inside(at, |this| this.attribute(attribute));
                self.annotate(at, None, made, attribute);
            }
        }
        at
    }

    pub(super) fn attribute(&mut self, node: Node<'_>) -> ExprIx {
        let Some(name) = node.first() else { return ExprIx::UNKNOWN };
        let class = self.use_qualified(name, ReferenceKind::Type);
        let made = self.construct(class, node.items("parameters"));
        self.also_refer(made, ReferenceKind::Decorate);
        made
    }

    pub(super) fn class(&mut self, node: Node<'_>, kind: SymbolKind) {
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.restoring(|this| {
            this.here.qualifier.clear();
            this.declare_php(kind, declaration)
        });
        self.class_body(symbol, node);
    }

    pub(super) fn anonymous_class(&mut self, node: Node<'_>) -> ExprIx {
        let clause = node.child("base_clause").or(node.child("class_interface_clause"));
        let base = clause.and_then(Node::first).map(last_name);
        let name = format!("<{}>", base.map_or("class", Node::text));
        let Some(declaration) = Declaration::named(base.unwrap_or(node), node) else {
            return ExprIx::UNKNOWN;
        };
        let symbol =
            self.declare_unbound(SymbolKind::Class, Declaration { name: &name, ..declaration });
        self.value(node.field("attributes"));
        self.class_body(symbol, node);
        let class = self.add(Expr::Symbol(symbol));
        self.refer(class, ReferenceKind::Type, node);
        self.construct(class, node.child("arguments").into_iter().flat_map(Node::children))
    }

    fn class_body(&mut self, symbol: SymbolIx, node: Node<'_>) {
        let outer = (self.state.class.replace(symbol), self.state.parent, self.state.frame);
        self.state.parent = ExprIx::UNKNOWN;
        let outer_defaults = self.state.defaults.len();
        self.inside(symbol, |this| {
            let doc = Doc::of(node);
            this.here.callable = None;
            this.state.frame = this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.templates(doc).into();
            this.open_own_members();
            this.bases(node, doc);
            this.documented_properties(doc);
            this.documented_delegates(doc, node);
            // Methods assign to properties that may be declared after them.
            let is_method = |member: &Node<'_>| member.is("method_declaration");
            let (methods, others): (Vec<_>, Vec<_>) = node.items("body").partition(is_method);
            for member in others.into_iter().chain(methods) {
                this.value(member);
            }
        });
        // A property that no method assigns keeps its initialiser, which says nothing of its type.
        for (field, default) in self.state.defaults.split_off(outer_defaults) {
            if self.facts[field].value.is_none() {
                let declared = self.add(Expr::Instance(ExprIx::UNKNOWN));
                self.note_initialiser(declared, default);
                self.facts[field].value = Some(declared);
            }
        }
        (self.state.class, self.state.parent, self.state.frame) = outer;
    }

    /// In the order that members are searched.
    fn bases(&mut self, node: Node<'_>, doc: Doc<'_>) {
        let uses = || node.items("body").filter(|it| it.is("use_declaration"));
        let mut applied = self.applied_bases(doc);
        let mut traits = Vec::new();
        let clauses = [node.child("base_clause"), node.child("class_interface_clause")];
        for clause in uses().chain(clauses.into_iter().flatten()) {
            if clause.is("use_declaration") {
                applied.extend(self.applied_bases(Doc::of(clause)));
            }
            for name in clause.children().filter(|&it| is_name(it)) {
                let plain = self.ty(name);
                let arguments = applied.remove(&self.whole_path(name.text()));
                let ty = self.apply(plain, arguments.unwrap_or_default());
                let is_interface = clause.is("class_interface_clause");
                let kind = if is_interface { BaseKind::Implements } else { BaseKind::Extends };
                self.add_base(ty, kind, last_name(name));
                match clause.kind() {
                    "base_clause" => self.state.parent = ty,
                    "use_declaration" => traits.push(ty),
                    _ => {}
                }
            }
        }
        if node.is("enum_declaration") {
            let base = self.builtin("BackedEnum", &[]);
            self.add_base(base, BaseKind::Underlying, node);
        }
        let traits = self.add(Expr::All(traits.into()));
        for rule in uses().filter_map(|it| it.child("use_list")).flat_map(Node::children) {
            self.trait_rule(rule, traits);
        }
    }

    /// `A::m insteadof B` chooses among namesakes, and `m as n` adds a name.
    fn trait_rule(&mut self, rule: Node<'_>, traits: ExprIx) {
        let Some(source) = rule.first() else { return };
        let (owner, method) = match source.children().last() {
            Some(method) => (self.ty(source.first()), method),
            None => (traits, source),
        };
        let name = match rule.kind() {
            "use_as_clause" => rule.children().skip(1).find(|it| it.is("name")),
            _ => Some(method),
        };
        let object = self.add(Expr::Instance(owner));
        let target = self.member(object, method.text());
        if let Some(name) = name {
            self.bind(name.text(), Meaning::Alias { target, reexported: false });
        }
    }

    pub(super) fn properties(&mut self, node: Node<'_>) {
        let mut declared = None;
        for element in node.children().filter(|it| it.is("property_element")) {
            let initialiser = element.field("default_value");
            let Some(symbol) = self.property(node, element, initialiser) else { continue };
            self.inside(symbol, |this| {
                let ty = *declared.get_or_insert_with(|| {
                    let documented = this.documented(Doc::of(node), "var");
                    let ty = this.declared_type(node.field("type"), documented, None);
                    if node.child("property_hook_list").is_some() {
                        let value = this.add(Expr::Instance(ty.unwrap_or(ExprIx::UNKNOWN)));
                        this.property_hooks(node, value);
                    }
                    ty
                });
                let default = this.value(initialiser);
                this.facts[symbol].value = ty.map(|ty| this.add(Expr::Instance(ty)));
                match this.facts[symbol].value {
                    Some(declared) => this.note_initialiser(declared, default),
                    None => this.state.defaults.extend(initialiser.map(|_| (symbol, default))),
                }
            });
            if declared.flatten().is_none() {
                self.state.untyped.insert(symbol);
            }
        }
    }

    /// `element` has the name, and `node` the modifiers.
    pub(super) fn property(
        &mut self,
        node: Node<'_>,
        element: Node<'_>,
        initialiser: Option<Node<'_>>,
    ) -> Option<SymbolIx> {
        let name = element.field("name")?.descendants().find(|it| it.is("name"))?;
        Some(self.declare_php(SymbolKind::Field, listed(name, element, node, initialiser)?))
    }

    pub(super) fn constants(&mut self, node: Node<'_>) {
        self.ty(node.field("type"));
        for element in node.children().filter(|it| it.is("const_element")) {
            let initialiser = element.children().nth(1);
            if let Some(declaration) =
                element.first().and_then(|it| listed(it, element, node, initialiser))
            {
                let symbol = self.declare_php(SymbolKind::Constant, declaration);
                self.facts[symbol].value =
                    Some(self.inside(symbol, |this| this.value(initialiser)));
            }
        }
    }

    /// `define('NAME', value)`, which declares in the global namespace.
    pub(super) fn define(&mut self, call: Node<'_>) -> Option<()> {
        let mut arguments = call.items("arguments");
        let (name, initialiser) = (arguments.next()?.first()?, arguments.next()?);
        super::plain_string(name).filter(|it| !it.contains('\\'))?;
        let declaration = Declaration::named(name.first()?, call)?;
        let symbol = self.restoring(|this| {
            (this.here.scope, this.here.qualifier) = (ScopeIx::FILE, "".into());
            this.declare(SymbolKind::Constant, declaration)
        });
        self.facts[symbol].visibility = Visibility::Public;
        self.facts[symbol].value = Some(self.value(initialiser));
        Some(())
    }

    pub(super) fn enum_case(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let owner = self.add(Expr::Symbol(self.here.symbol));
        let symbol = self.declare_php(SymbolKind::Variant, declaration);
        self.facts[symbol].value = Some(self.add(Expr::Instance(owner)));
        self.inside(symbol, |this| this.value(node.field("value")));
    }
}

/// One of the names that `node` declares. The first has the modifiers in its signature.
fn listed<'t>(
    name: Node<'t>,
    element: Node<'t>,
    node: Node<'t>,
    initialiser: Option<Node<'t>>,
) -> Option<Declaration<'t>> {
    let declaration = Declaration::named(name, element)?.starting_at(node);
    let is_first = element == node || element.preceding().all(|it| it.kind() != element.kind());
    let signature_start = if is_first { node.start() } else { element.start() };
    Some(Declaration { signature_start, ..declaration }.with_short_value(initialiser))
}
