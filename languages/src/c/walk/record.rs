//! C and C++: structs, classes, unions and enumerations.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeKind, Visibility};
use kg_model::{SymbolIx, SymbolKind};

use super::C;
use super::declaration::with_prefix;
use super::types::{Declarator, bare, parts};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, C<'_>> {
    /// Gives the type. `alias` is the name that a `typedef` gives one that has none.
    pub(super) fn record<'t>(
        &mut self,
        node: Node<'t>,
        alias: Option<Node<'t>>,
        templates: &[Node<'t>],
    ) -> ExprIx {
        let Some(body) = node.field("body") else { return ExprIx::UNKNOWN };
        let kind = match node.kind() {
            "enum_specifier" => SymbolKind::Enum,
            "class_specifier" => SymbolKind::Class,
            _ => SymbolKind::Struct,
        };
        let holder = Declarator::of(node.parent().and_then(|it| it.field("declarator"))).name;
        let written = node.field("name").or(alias);
        let Some(mut path) = written.or(holder.filter(|_| kind != SymbolKind::Enum)).map(parts)
        else {
            // The members of a union or an enumeration without a name are those of the scope around it.
            match kind {
                SymbolKind::Enum => self.enumerators(body, None, true),
                _ => _ = self.walk_children(body),
            }
            return self.standard_type("int");
        };
        let Some(last) = path.pop() else { return ExprIx::UNKNOWN };
        let Some(declaration) = Declaration::named(bare(last), node).map(with_prefix) else {
            return ExprIx::UNKNOWN;
        };
        let (access, anonymous) = (self.state.access, format!("<{}>", declaration.name));
        let symbol = self.restoring(|this| {
            // In C, a type declared inside a struct is the file's.
            if !this.state.is_cpp && this.here.callable.is_none() {
                (this.here.scope, this.here.qualifier) = this.state.namespace.clone();
                this.here.symbol =
                    if written.is_some() { SymbolIx::MODULE } else { this.here.symbol };
            }
            this.open_qualifiers(&path);
            let symbol = match written {
                None => this.declare_unbound(kind, Declaration { name: &anonymous, ..declaration }),
                // A specialisation shares its template's name, and only the compiler can choose it.
                Some(_) if last.is("template_type") => {
                    let symbol = this.declare_unbound(kind, declaration);
                    this.facts[symbol].distinction =
                        last.field_text("arguments").split_whitespace().collect();
                    this.facts[symbol].decorators.push("template".into());
                    symbol
                }
                Some(_) => this.declare_c(kind, declaration),
            };
            match kind {
                SymbolKind::Enum => this.enumerators(
                    body,
                    Some(symbol),
                    !node.has_token("class") && !node.has_token("struct"),
                ),
                _ => this.inside(symbol, |this| this.members(node, body, templates)),
            }
            symbol
        });
        self.state.access = access;
        self.add(Expr::Symbol(symbol))
    }

    fn members(&mut self, node: Node<'_>, body: Node<'_>, templates: &[Node<'_>]) {
        self.here.callable = None;
        if !templates.is_empty() {
            self.open(ScopeKind::Block);
            self.facts[self.here.symbol].generics = self.generics(templates).into();
        }
        let bases = node.child("base_class_clause").into_iter().flat_map(Node::children);
        for base in bases.filter(|it| !it.is("access_specifier")) {
            let ty = self.ty(base);
            self.add_base(ty, BaseKind::Extends, base);
        }
        self.open_own_members();
        self.state.access =
            if node.is("class_specifier") { Visibility::Private } else { Visibility::Public };
        self.walk_children(body);
    }

    /// With `are_seen_outside`, the names need no qualifier.
    fn enumerators(&mut self, body: Node<'_>, owner: Option<SymbolIx>, are_seen_outside: bool) {
        let outer = self.here.scope;
        let ty = match owner {
            Some(owner) => self.add(Expr::Symbol(owner)),
            None => self.standard_type("int"),
        };
        let value = self.add(Expr::Instance(ty));
        let declare_all = |this: &mut Self| {
            for enumerator in body.children() {
                let Some(declaration) = Declaration::of(enumerator) else { continue };
                let kind = if owner.is_some() { SymbolKind::Variant } else { SymbolKind::Constant };
                let symbol =
                    this.declare_c(kind, declaration.with_short_value(enumerator.field("value")));
                this.facts[symbol].value = Some(value);
                if owner.is_some() && are_seen_outside {
                    this.bind_in(outer, declaration.name, 0, Meaning::Symbol(symbol));
                }
                this.inside(symbol, |this| this.value(enumerator.field("value")));
            }
        };
        match owner {
            Some(owner) => self.inside(owner, |this| {
                this.open_own_members();
                this.state.access = Visibility::Public;
                declare_all(this);
            }),
            None => declare_all(self),
        }
    }
}
