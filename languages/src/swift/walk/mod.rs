//! Swift: imports, types and extensions, and what all declarations share.

mod expression;
mod member;
mod pattern;
mod statement;
mod types;

use kg_model::facts::{BaseKind, Expr, ExprIx, Extension, Meaning, ScopeKind, Visibility};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx, SymbolKind};

use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::parse_or_repair;
use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling};
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "guard_statement",
    "for_statement",
    "while_statement",
    "repeat_while_statement",
    "switch_pattern",
    "catch_block",
    "ternary_expression",
    "conjunction_expression",
    "disjunction_expression",
    "nil_coalescing_expression",
];

pub(super) const PLACES: &[(&str, &str)] =
    &[("", "\n"), ("func f() {\n", "\n}"), ("class C {\n", "\n}"), ("", " func f() {}")];

/// After an enum's name, these give the type of its raw values and not a supertype.
const RAW_TYPES: &[&str] = &["String", "Character", "Int", "UInt", "Double", "Float", "CGFloat"];

pub(super) struct Swift {
    /// The type that the innermost closure is used as, which gives `$0` its own.
    closure: ExprIx,
    /// Of a member that does not state its own.
    visibility: Visibility,
    /// For each open `#if`, whether the code around it is inactive.
    conditionals: Vec<bool>,
}

/// Valid Swift that the grammar rejects.
static REPAIRS: [(Pattern, Spelling); 1] =
    [(Pattern::new(r"\bdo\s+(throws(?:\([^()]*\))?)\s*\{"), BLANK)];

fn repair(source: &str) -> Option<String> {
    Rewriter::new(source).apply(&REPAIRS).finish()
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = &parse_or_repair(language, source, source, repair)?;
    let visibility = Visibility::Restricted;
    let state = Swift { closure: ExprIx::UNKNOWN, visibility, conditionals: Vec::new() };
    let mut walk = Extractor::new(language, tree, state);
    walk.share("");
    walk.walk_children(tree.root());
    walk.keep_distinctions_of_overloads();
    Ok(walk.finish(tree))
}

fn modifiers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.child("modifiers").into_iter().flat_map(Node::children)
}

fn stated_visibility(node: Node<'_>) -> Option<Visibility> {
    modifiers(node).find_map(|modifier| match modifier.text() {
        "public" | "open" => Some(Visibility::Public),
        "internal" | "package" => Some(Visibility::Restricted),
        "private" | "fileprivate" => Some(Visibility::Private),
        _ => None,
    })
}

/// A name without the backticks that let it be a keyword.
fn unquoted(name: Node<'_>) -> &str {
    name.text().trim_matches('`')
}

fn supertypes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|part| part.is("inheritance_specifier")).filter_map(Node::first)
}

impl Extractor<'_, Swift> {
    fn import_declaration(&mut self, node: Node<'_>) {
        if let Some(name) = node.child("identifier").and_then(Node::first) {
            let module = self.add(Expr::Module(name.text().into()));
            self.import(module, name, false, false);
        }
    }

    /// Declares a symbol with the modifiers and attributes of its node, and binds it as `key`.
    fn declare_swift(
        &mut self,
        kind: SymbolKind,
        mut declaration: Declaration<'_>,
        key: Option<&str>,
    ) -> SymbolIx {
        let node = declaration.node;
        let leading = modifiers(node).take_while(|modifier| modifier.is("attribute"));
        declaration.signature_start = leading.last().map_or(node.start(), Node::end);
        declaration.name = declaration.name.trim_matches('`');
        let at = self.declare_unbound(kind, declaration);
        self.bind(key.unwrap_or(declaration.name), Meaning::Symbol(at));

        let owner = self.facts[self.here.scope].owner;
        let unstated = match self.scope_kind() {
            ScopeKind::Members if kind == SymbolKind::Variant => self.facts[owner].visibility,
            ScopeKind::Members | ScopeKind::Module => self.state.visibility,
            ScopeKind::Function | ScopeKind::Block => Visibility::Private,
        };
        let attributes = modifiers(node).filter(|modifier| modifier.is("attribute"));
        let symbol = &mut self.facts[at];
        symbol.visibility = stated_visibility(node).unwrap_or(unstated);
        symbol.is_file_local = symbol.visibility == Visibility::Private;
        symbol.is_static = kind == SymbolKind::Variant
            || !kind.is_type() && node.has_token("class")
            || modifiers(node).any(|modifier| matches!(modifier.text(), "static" | "class"));
        symbol.decorators = attributes.filter_map(Node::first).map(|it| it.text().into()).collect();
        symbol.is_test |= symbol.decorators.iter().any(|name| name == "Test");
        self.inside(at, |this| this.value(node.child("modifiers")));
        at
    }

    fn attribute(&mut self, node: Node<'_>) {
        let Some(name) = node.first() else { return };
        // The compiler's own attributes take words, and not expressions.
        if name.text().starts_with(char::is_uppercase) {
            let ty = self.ty(name);
            self.reclassify(ty, ReferenceKind::Decorate);
            let is_label = |part: &Node<'_>| {
                node.tree.source.as_bytes().get(part.end() as usize) == Some(&b':')
            };
            self.values(node.children().skip(1).filter(|part| !is_label(part)));
        }
    }

    fn type_declaration(&mut self, node: Node<'_>) {
        let kind = match node.field_text("declaration_kind") {
            "extension" => return self.extension(node),
            "protocol" => SymbolKind::Interface,
            "struct" => SymbolKind::Struct,
            "enum" => SymbolKind::Enum,
            _ => SymbolKind::Class,
        };
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.declare_swift(kind, declaration, None);
        self.inside(symbol, |this| {
            this.here.callable = None;
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            for base in supertypes(node) {
                let ty = this.ty(base);
                let is_raw = kind == SymbolKind::Enum
                    && RAW_TYPES.contains(&base.text().trim_end_matches(char::is_numeric));
                if !is_raw {
                    this.add_base(ty, BaseKind::Inherits, base);
                }
            }
            this.open_own_members();
            let own = (kind == SymbolKind::Interface).then(|| this.facts[symbol].visibility);
            // What conforms to a private protocol still implements its requirements.
            this.members(node, own.filter(|&it| it != Visibility::Private));
        });
    }

    fn extension(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let target = self.ty(name);
        self.reclassify(target, ReferenceKind::Declaration);
        self.constraints(node);
        let mut conformances: Vec<_> =
            supertypes(node).map(|base| (Some(self.ty(base)), self.position(base))).collect();
        if conformances.is_empty() {
            conformances.push((None, self.position(name)));
        }
        let parts = name.children().filter(|part| part.is("type_identifier"));
        let path = match name.kind() {
            "array_type" => "Array".into(),
            "dictionary_type" => "Dictionary".into(),
            _ => Name::from(parts.map(unquoted).collect::<Vec<_>>().join(".")),
        };
        self.restoring(|this| {
            let members = this.open_members();
            let is_type = |member: Node<'_>| {
                ["class_declaration", "protocol_declaration", "typealias_declaration"]
                    .contains(&member.kind())
            };
            if !path.is_empty() && node.items("body").any(is_type) {
                this.share(&path);
            }
            for (interface, position) in conformances {
                let generics = Vec::new();
                let extension = Extension { target, interface, members, generics, position };
                this.facts.extensions.push(extension);
            }
            this.here.qualifier = path;
            this.members(node, stated_visibility(node));
        });
    }

    fn members(&mut self, node: Node<'_>, visibility: Option<Visibility>) {
        let visibility = visibility.unwrap_or(Visibility::Restricted);
        let outer = std::mem::replace(&mut self.state.visibility, visibility);
        self.value(node.field("body"));
        self.state.visibility = outer;
    }

    /// Also an associated type, which stands for a type that is not known.
    fn type_alias(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.declare_swift(SymbolKind::Type, declaration, None);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            let types = this.types(node.children().filter(|&part| types::is_type(part)));
            let aliased = types.last().filter(|_| node.is("typealias_declaration"));
            this.facts[symbol].value = Some(aliased.copied().unwrap_or(ExprIx::UNKNOWN));
        });
    }

    /// The first branch of an `#if` counts as the default build.
    fn directive(&mut self, node: Node<'_>) {
        if node.text().starts_with("#if") {
            self.state.conditionals.push(self.here.inactive);
        } else if node.text().starts_with("#else") {
            self.here.inactive = true;
        } else if node.text().starts_with("#endif") {
            self.here.inactive = self.state.conditionals.pop().unwrap_or(false);
        }
    }
}
