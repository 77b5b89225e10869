//! Rust: items.

mod attribute;
mod expression;
mod handler;
mod import;
mod macro_call;
mod pattern;
mod types;

use kg_model::facts::{
    BaseKind, Condition, Expr, Extension, Meaning, ParameterKind, Receiver, ScopeKind, Visibility,
};
use kg_model::{FileFacts, Language, Name, SymbolIx, SymbolKind};

use self::attribute::Attributes;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling};
use crate::extract::tree::{Node, ParseFailure};
use crate::extract::{parse_or_repair, text};

pub(super) const BRANCHES: &[&str] = &[
    "if_expression",
    "for_expression",
    "while_expression",
    "match_arm",
    "try_expression",
    "&&",
    "||",
];

#[derive(Default)]
pub(super) struct Rust {
    /// The trait whose `impl` the walk is directly in, as ids spell it.
    implemented: Name,
    macro_depth: u32,
}

/// Valid Rust that the grammar rejects: the items of an `unsafe extern` block.
static REPAIRS: [(Pattern, Spelling); 2] = [
    (Pattern::new(r"\b(safe)\s+(?:fn|static)\s"), BLANK),
    (Pattern::new(r"\b(unsafe)\s+static\s"), BLANK),
];

fn repair(source: &str) -> Option<String> {
    Rewriter::new(source).apply(&REPAIRS).finish()
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = &parse_or_repair(language, source, source, repair)?;
    let mut walk = Extractor::new(language, tree, Rust::default());
    let inner_docs = tree.root().all_children().filter_map(|node| node.text().strip_prefix("//!"));
    walk.facts.description_mut(SymbolIx::MODULE).doc = text::doc(inner_docs);
    walk.facts.inactive = attribute::is_file_left_out(tree.root());
    walk.walk_children(tree.root());
    Ok(walk.finish(tree))
}

impl Extractor<'_, Rust> {
    /// Walks `node` if it is an item.
    fn item(&mut self, node: Node<'_>) -> bool {
        let walk: fn(&mut Self, Node<'_>) -> Option<()> = match node.kind() {
            "function_item" | "function_signature_item" => Self::function,
            "struct_item" | "union_item" => |this, node| this.record(node, SymbolKind::Struct),
            "enum_variant" => |this, node| this.record(node, SymbolKind::Variant),
            "enum_item" => |this, node| this.container(node, SymbolKind::Enum),
            "trait_item" => |this, node| this.container(node, SymbolKind::Trait),
            "impl_item" => Self::implementation,
            "type_item" | "associated_type" => Self::type_alias,
            "const_item" => |this, node| this.data(node, SymbolKind::Constant),
            "static_item" => |this, node| this.data(node, SymbolKind::Variable),
            "mod_item" => Self::module,
            "macro_definition" => Self::macro_definition,
            "use_declaration" => Self::use_declaration,
            "extern_crate_declaration" => Self::extern_crate,
            _ => return false,
        };
        self.under_attributes(node, |this| walk(this, node));
        true
    }

    fn under_attributes<T>(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let attributes = Attributes::of(node);
        let was_in_test = self.here.in_test;
        self.here.in_test |= attributes.is_test();
        let result =
            if attributes.is_left_out() { self.conditional(node, None, walk) } else { walk(self) };
        self.here.in_test = was_in_test;
        result
    }

    /// Walks code that a default build leaves out, or that the macro it is given to may.
    fn conditional<T>(
        &mut self,
        node: Node<'_>,
        given_to: Option<Name>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let first = self.facts.bindings.len();
        let result = walk(self);
        let lines = self.lines.line(node.start())..=self.lines.last_line(node);
        self.facts.conditions.push(Condition {
            given_to,
            lines,
            bindings: first..self.facts.bindings.len(),
        });
        result
    }

    fn declare_rust(&mut self, kind: SymbolKind, declaration: Declaration<'_>) -> SymbolIx {
        let attributes = Attributes::of(declaration.node);
        let at = self.declare_unbound(kind, declaration.starting_at(attributes.first()));
        // Macros have a namespace of their own.
        let suffix = if kind == SymbolKind::Macro { "!" } else { "" };
        self.bind(&[declaration.name, suffix].concat(), Meaning::Symbol(at));

        let parent = &self.facts[self.here.symbol];
        let in_members = self.scope_kind() == ScopeKind::Members;
        let is_trait_item = in_members && !self.state.implemented.is_empty();
        let visibility = match declaration.node.child("visibility_modifier").map(Node::text) {
            Some("pub") => Visibility::Public,
            Some(_) => Visibility::Restricted,
            None if is_trait_item || attributes.has("macro_export") => Visibility::Public,
            None if in_members
                && matches!(
                    parent.kind,
                    SymbolKind::Trait | SymbolKind::Enum | SymbolKind::Variant
                ) =>
            {
                parent.visibility
            }
            None => Visibility::Private,
        };
        let symbol = &mut self.facts[at];
        symbol.visibility = visibility;
        symbol.decorators = attributes.names().map(Name::from).collect();
        if is_trait_item {
            symbol.distinction = ecow::eco_format!("<{}>", self.state.implemented);
        }
        let doc = &mut self.facts.description_mut(at).doc;
        if doc.is_empty() {
            *doc = self.lines.doc_above(declaration.node);
        }
        at
    }

    fn function(&mut self, node: Node<'_>) -> Option<()> {
        let in_members = self.scope_kind() == ScopeKind::Members;
        let kind = if in_members { SymbolKind::Method } else { SymbolKind::Function };
        let symbol = self.declare_rust(kind, Declaration::of(node)?);
        self.annotate_with_attributes(symbol, node);
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            this.facts[callable].generics = this.generics(node);
            for parameter in node.items("parameters") {
                let pattern = parameter.field("pattern");
                if parameter.is("self_parameter") || pattern.is_some_and(|name| name.is("self")) {
                    let is_wrapped = parameter.field_text("type").contains('<');
                    this.facts[callable].receiver =
                        if is_wrapped { Receiver::Wrapped } else { Receiver::Explicit };
                    let value =
                        parameter.field("type").map_or(this.here.this, |ty| this.instance(ty));
                    this.bind_local("self", 0, value);
                } else if parameter.is("parameter") {
                    let ty = this.ty(parameter.field("type"));
                    this.add_parameter("", Some(ty), ParameterKind::Required);
                    let value = this.add(Expr::Instance(ty));
                    this.pattern(pattern, value, 0);
                }
            }
            this.facts[symbol].is_static = this.facts[callable].receiver == Receiver::Implicit;
            this.facts[callable].is_async =
                node.child("function_modifiers").is_some_and(|words| words.has_token("async"));
            this.facts[callable].returns = Some(match node.field("return_type") {
                Some(ty) => this.ty(ty),
                None => this.add(Expr::Tuple([].into())),
            });
            this.returned(node.field("body"));
        });
        Some(())
    }

    /// A struct or a variant. Its fields are also the parameters that build it and take it apart.
    fn record(&mut self, node: Node<'_>, kind: SymbolKind) -> Option<()> {
        let is_tuple = node.child("ordered_field_declaration_list").is_some();
        let declaration = Declaration::of(node)?;
        let signature_end = if is_tuple { node.end() } else { declaration.signature_end };
        let symbol = self.declare_rust(kind, Declaration { signature_end, ..declaration });
        let implemented = std::mem::take(&mut self.state.implemented);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            let enumeration = this.here.this;
            let members = this.open_own_members();
            if kind == SymbolKind::Variant {
                this.here.this = enumeration;
            }
            let callable = this.open_own_function();
            this.facts[callable].returns = Some(this.here.this);
            this.here.scope = members;
            if node.field("body").is_none() {
                this.facts[symbol].value = Some(this.here.this);
            }
            for (index, ty) in node.items("body").filter(|part| part.role() == "type").enumerate() {
                let (ty, name) = (this.ty(ty), index.to_string());
                let value = this.add(Expr::Instance(ty));
                this.bind_local(&name, 0, value);
                this.add_parameter(&name, Some(ty), ParameterKind::Required);
            }
            for field in node.items("body").filter(|part| part.is("field_declaration")) {
                this.under_attributes(field, |this| this.field(field));
            }
            this.value(node.field("value"));
        });
        self.state.implemented = implemented;
        Some(())
    }

    fn field(&mut self, node: Node<'_>) -> Option<()> {
        let declaration = Declaration::of(node)?;
        let field = self.declare_rust(SymbolKind::Field, declaration);
        let ty = self.inside(field, |this| this.ty(node.field("type")));
        self.facts[field].value = Some(self.add(Expr::Instance(ty)));
        self.add_parameter(declaration.name, Some(ty), ParameterKind::Optional);
        Some(())
    }

    fn container(&mut self, node: Node<'_>, kind: SymbolKind) -> Option<()> {
        let symbol = self.declare_rust(kind, Declaration::of(node)?);
        let implemented = std::mem::take(&mut self.state.implemented);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            this.add_bounds_as_bases(node, BaseKind::Extends);
            this.open_own_members();
            this.values(node.items("body"));
        });
        self.state.implemented = implemented;
        Some(())
    }

    fn add_bounds_as_bases(&mut self, node: Node<'_>, kind: BaseKind) {
        for bound in node.items("bounds").filter(|bound| !bound.is("lifetime")) {
            let ty = self.ty(bound);
            self.add_base(ty, kind, bound);
        }
    }

    fn implementation(&mut self, node: Node<'_>) -> Option<()> {
        let ty = node.field("type")?;
        let spelled: Name = node.field_text("trait").split_whitespace().collect();
        let outer = std::mem::replace(&mut self.state.implemented, spelled);
        self.restoring(|this| {
            this.open(ScopeKind::Block);
            let generics = this.generics(node);
            // The header is no use of the type: an `impl` alone must not keep it alive.
            let target = this.silently(|this| this.ty(ty));
            let interface = node.field("trait").filter(|_| !node.has_token("!"));
            let position = this.position(interface.unwrap_or(ty));
            let interface = interface.map(|interface| this.silently(|this| this.ty(interface)));
            let members = this.open_members();
            let extension = Extension { target, interface, members, generics, position };
            this.facts.extensions.push(extension);
            this.here.qualifier = this.qualified(&types::short_name(ty));
            this.values(node.items("body"));
        });
        self.state.implemented = outer;
        Some(())
    }

    fn type_alias(&mut self, node: Node<'_>) -> Option<()> {
        let symbol = self.declare_rust(SymbolKind::Type, Declaration::of(node)?);
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            this.add_bounds_as_bases(node, BaseKind::Underlying);
            this.facts[symbol].value = node.field("type").map(|ty| this.ty(ty));
        });
        Some(())
    }

    fn data(&mut self, node: Node<'_>, kind: SymbolKind) -> Option<()> {
        let declaration = Declaration::of(node)?.with_short_value(node.field("value"));
        let symbol = self.declare_rust(kind, declaration);
        self.inside(symbol, |this| {
            let value = this.instance(node.field("type"));
            this.facts[symbol].value = Some(value);
            this.value_as(node.field("value"), value);
        });
        Some(())
    }

    fn module(&mut self, node: Node<'_>) -> Option<()> {
        let declaration = Declaration::of(node)?;
        if node.field("body").is_none() {
            let (name, scope) = (declaration.name, self.here.scope);
            let path = Attributes::of(node).path().map(Box::from);
            let target = self.add(Expr::ModuleFile { name: name.into(), path, scope });
            self.bind(
                name,
                Meaning::Alias { target, reexported: node.child("visibility_modifier").is_some() },
            );
            let known = self.facts.imports.len();
            self.import(target, declaration.name_node, false, false);
            self.note_if_internal(node, known);
            return Some(());
        }
        let symbol = self.declare_rust(SymbolKind::Namespace, declaration);
        self.inside(symbol, |this| {
            this.facts[symbol].members = Some(this.open(ScopeKind::Module));
            this.values(node.items("body"));
        });
        Some(())
    }
}
