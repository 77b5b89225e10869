//! C#: types, fields, properties and attributes.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeKind, Visibility, protocol};
use kg_model::{Name, ReferenceKind, SymbolIx, SymbolKind};

use super::types::with_arity;
use super::{CSharp, children_of, has_modifier, identifier, segments};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Of xUnit, NUnit, MSTest and Unity.
const TEST_ATTRIBUTES: &[&str] = &[
    "Fact",
    "Theory",
    "SkippableFact",
    "SkippableTheory",
    "Test",
    "TestCase",
    "TestCaseSource",
    "TestMethod",
    "DataTestMethod",
    "UnityTest",
];

/// How much of a declaration of several fields goes into the signature of each.
const MAX_SHARED_BYTES: u32 = 300;

impl Extractor<'_, CSharp> {
    /// Declares a symbol, unbound, with the modifiers and attributes of `declaration.first`.
    pub(super) fn declare_with_modifiers(
        &mut self,
        kind: SymbolKind,
        mut declaration: Declaration<'_>,
        header: &Header<'_>,
    ) -> SymbolIx {
        let has = |word| header.modifiers.contains(&word);
        let in_interface = self.facts[self.here.symbol].kind == SymbolKind::Interface;
        let is_member = self.scope_kind() != ScopeKind::Module;
        declaration.signature_start = header.end_of_attributes;
        let at = self.declare_unbound(kind, declaration);

        let symbol = &mut self.facts[at];
        symbol.is_static = has("static") || has("const") || kind == SymbolKind::Variant;
        symbol.is_partial = kind.is_type() && has("partial");
        symbol.is_file_local = has("file");
        let is_open = in_interface || has("virtual") || has("abstract") || has("override");
        symbol.is_sealed = !kind.is_type() && (!is_open || has("sealed"));
        symbol.visibility = match () {
            () if has("public") || kind == SymbolKind::Variant => Visibility::Public,
            () if has("protected") || has("internal") => Visibility::Restricted,
            () if has("private") || has("file") => Visibility::Private,
            () if in_interface => Visibility::Public,
            () if is_member => Visibility::Private,
            () => Visibility::Restricted,
        };
        symbol.decorators = header.attributes.iter().map(|&it| attribute_name(it)).collect();
        let is_test =
            |name: &Name| name.rsplit('.').next().is_some_and(|it| TEST_ATTRIBUTES.contains(&it));
        symbol.is_test |= symbol.decorators.iter().any(is_test);
        self.attach(at, &header.attributes);
        at
    }

    pub(super) fn attach(&mut self, symbol: SymbolIx, attributes: &[Node<'_>]) {
        for &attribute in attributes {
            let call = self.inside(symbol, |this| this.value(attribute));
            self.annotate(symbol, None, call, attribute);
        }
    }

    /// Binds a member. One that names its interface is reached only through that.
    pub(super) fn bind_member(&mut self, name: &str, symbol: SymbolIx, node: Node<'_>) {
        let Some(interface) = node.child("explicit_interface_specifier") else {
            // A method of an `extension` block is also a static method of its class.
            let class = self.here.members.filter(|_| self.state.extension.is_some());
            self.bind_in(class.unwrap_or(self.here.scope), name, 0, Meaning::Symbol(symbol));
            return;
        };
        let written = super::types::spelled(interface.first().unwrap_or(interface));
        self.bind(&format!("{written}.{name}"), Meaning::Symbol(symbol));
        self.facts[symbol].distinction = format!("<{written}>").into();
        self.facts[symbol].visibility = Visibility::Restricted;
        self.inside(symbol, |this| this.ty(interface.first()));
    }

    pub(super) fn type_declaration(&mut self, node: Node<'_>, kind: SymbolKind) {
        let Some(declaration) = Declaration::of(node) else { return };
        let arity = children_of(node, "type_parameter_list").count();
        let name = with_arity(identifier(declaration.name_node), arity);
        let declaration = Declaration { name: &name, ..declaration };
        self.here.inactive = self.state.directives.is_inactive(declaration.name_node.start());
        let symbol = self.declare_with_modifiers(kind, declaration, &Header::of(node));
        self.bind(&name, Meaning::Symbol(symbol));
        let outer = self.state.path.clone();
        let path = self.enter(&name);
        self.inside(symbol, |this| {
            this.here.callable = None;
            let around = this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            if kind == SymbolKind::Type {
                return this.delegate(node);
            }
            this.bases(node, kind);
            this.open_own_members();
            if this.facts[symbol].is_partial {
                this.share(&path);
            }
            this.primary_constructor(node, around);
            this.value(node.field("body"));
        });
        self.state.path = outer;
    }

    fn bases(&mut self, node: Node<'_>, kind: SymbolKind) {
        if kind == SymbolKind::Enum {
            let base = self.builtin("Enum", &[]);
            return self.add_base(base, BaseKind::Underlying, node);
        }
        for base in children_of(node, "base_list").filter(|base| !base.is("argument_list")) {
            let written = base.field("type").filter(|_| base.is("primary_constructor_base_type"));
            let ty = self.ty(written.unwrap_or(base));
            self.add_base(ty, BaseKind::Inherits, base);
        }
        self.types(node.items("cases"));
    }

    fn delegate(&mut self, node: Node<'_>) {
        let shape = self.restoring(|this| {
            let callable = this.open_function();
            this.facts[callable].returns = Some(this.ty(node.field("type")));
            this.parameters(node.field("parameters"));
            this.add(Expr::Function(callable))
        });
        for base in [shape, self.builtin("Delegate", &[])] {
            self.add_base(base, BaseKind::Underlying, node);
        }
    }

    /// A positional parameter of a record.
    pub(super) fn record_property(&mut self, parameter: Node<'_>, ty: ExprIx) {
        let Some(declaration) = Declaration::of(parameter) else { return };
        let symbol = self.declare(SymbolKind::Field, declaration);
        let value = self.add(Expr::Instance(ty));
        let property = &mut self.facts[symbol];
        (property.is_property, property.is_sealed) = (true, true);
        (property.visibility, property.value) = (Visibility::Public, Some(value));
    }

    pub(super) fn enum_member(&mut self, node: Node<'_>) {
        let Some(declaration) = named(node.field("name"), node) else { return };
        let owner = self.add(Expr::Symbol(self.here.symbol));
        let symbol =
            self.declare_with_modifiers(SymbolKind::Variant, declaration, &Header::of(node));
        self.bind(declaration.name, Meaning::Symbol(symbol));
        self.facts[symbol].value = Some(self.add(Expr::Instance(owner)));
        self.inside(symbol, |this| this.value(node.field("value")));
    }

    pub(super) fn fields(&mut self, node: Node<'_>) {
        let Some(variables) = node.child("variable_declaration") else { return };
        let is_constant = has_modifier(node, "const") || node.has_token("const");
        let kind = if is_constant { SymbolKind::Constant } else { SymbolKind::Field };
        let (mut header, mut shared) = (Header::of(node), None);
        for declarator in variables.children().filter(|part| part.is("variable_declarator")) {
            let Some(declaration) = named(declarator.field("name"), node) else { continue };
            let initialiser = declarator.children().find(|part| part.role() != "name");
            let mut declaration = declaration.with_short_value(initialiser);
            // A long list would be read again for each of its names.
            if declarator.start() - node.start() > MAX_SHARED_BYTES && shared.is_some() {
                declaration = declaration.up_to(variables.child("variable_declarator"));
            } else if variables.end() - declarator.end() > MAX_SHARED_BYTES {
                declaration.signature_end = declaration.name_node.end();
            }
            let symbol = self.declare_with_modifiers(kind, declaration, &header);
            self.bind(declaration.name, Meaning::Symbol(symbol));
            // What the declarators share is walked once, for the first.
            header.attributes.clear();
            self.inside(symbol, |this| {
                let ty = *shared.get_or_insert_with(|| this.ty(variables.field("type")));
                let value = this.add(Expr::Instance(ty));
                this.facts[symbol].value = Some(value);
                this.value_as(initialiser, value);
            });
        }
    }

    /// A property, an indexer, or an event with accessors.
    pub(super) fn property(&mut self, node: Node<'_>) {
        let this_keyword = || node.all_children().find(|part| part.text() == "this");
        let Some(mut declaration) = named(node.field("name").or_else(this_keyword), node) else {
            return;
        };
        let mut name = declaration.name;
        if node.is("indexer_declaration") {
            (declaration.name, name) = ("this[]", protocol::INDEX);
        }
        let declaration = declaration.up_to(node.field("accessors").or(node.field("value")));
        self.here.inactive = self.state.directives.is_inactive(declaration.name_node.start());
        let symbol = self.declare_with_modifiers(SymbolKind::Field, declaration, &Header::of(node));
        self.facts[symbol].is_property = true;
        let block = self.state.extension.take();
        match block {
            Some(_) => self.bind_extension(name, symbol),
            None => self.bind_member(name, symbol, node),
        }
        if name == "Current" && node.child("explicit_interface_specifier").is_none() {
            self.bind(protocol::ELEMENT, Meaning::Symbol(symbol));
        }
        self.inside(symbol, |this| {
            let callable = this.open_function();
            if let Some(block) = &block {
                this.facts[symbol].callables.push(callable);
                this.distinguish(&format!("({})", block.spelling));
                this.extend(callable, block);
            }
            let ty = this.ty(node.field("type"));
            let value = this.add(Expr::Instance(ty));
            (this.facts[callable].returns, this.facts[symbol].value) = (Some(ty), Some(value));
            this.parameters(node.field("parameters"));
            this.state.backing_field = Some(this.bind_local("field", 0, value));
            for accessor in node.items("accessors") {
                this.in_block(|this| {
                    if accessor.field_text("name") != "get" {
                        this.bind_local("value", 0, value);
                    }
                    this.values(accessor.children().filter(|part| part.role() != "name"));
                });
            }
            this.value_as(node.field("value"), value);
        });
        self.state.extension = block;
    }

    /// `[Name]` means `NameAttribute`, or rarely a class that is called just that.
    pub(super) fn attribute(&mut self, node: Node<'_>) -> ExprIx {
        let Some(written) = node.field("name") else { return ExprIx::UNKNOWN };
        let ty = self.ty(written);
        self.reclassify(ty, ReferenceKind::Decorate);
        let base = match self.facts[ty] {
            Expr::Apply { base, .. } => base,
            _ => ty,
        };
        if let Expr::Name { name, .. } | Expr::Member { name, .. } = &mut self.facts[base] {
            let plain = name.clone();
            let end = plain.find('`').unwrap_or(plain.len());
            if !plain[..end].ends_with("Attribute") {
                name.insert_str(end, "Attribute");
                self.word(&plain, self.lines.line(written.start()));
            }
        }
        let instance = self.add(Expr::Instance(ty));
        let mut arguments = Vec::new();
        for argument in children_of(node, "attribute_argument_list") {
            let property = argument.field("name").filter(|_| argument.has_token("="));
            self.use_member(instance, property, ReferenceKind::Write);
            let value = self.value(argument.children().find(|part| part.role() != "name"));
            arguments.push(match argument.field("name") {
                Some(name) => self.keyword(identifier(name), name, value),
                None => value,
            });
        }
        self.add(Expr::New { class: ty, arguments: arguments.into() })
    }
}

/// What stands before a declaration's type or keyword.
pub(super) struct Header<'t> {
    pub attributes: Vec<Node<'t>>,
    modifiers: Vec<&'t str>,
    end_of_attributes: u32,
}

impl<'t> Header<'t> {
    pub fn of(node: Node<'t>) -> Self {
        const MAX_MODIFIERS: usize = 16;
        let lists = || node.children().filter(|part| part.is("attribute_list"));
        let modifiers = node.children().filter(|part| part.is("modifier")).take(MAX_MODIFIERS);
        Self {
            attributes: lists().flat_map(Node::children).filter(|it| it.is("attribute")).collect(),
            modifiers: modifiers.map(Node::text).collect(),
            end_of_attributes: lists().last().map_or(node.start(), Node::end),
        }
    }
}

pub(super) fn named<'t>(name: Option<Node<'t>>, node: Node<'t>) -> Option<Declaration<'t>> {
    let declaration = Declaration::named(name?, node)?;
    Some(Declaration { name: identifier(declaration.name_node), ..declaration })
}

/// Without the suffix, which may be written or not.
fn attribute_name(attribute: Node<'_>) -> Name {
    let name = attribute.field("name").map(|name| match name.is("generic_name") {
        true => name.first().map_or("", identifier).to_owned(),
        false => segments(name).join("."),
    });
    let name = name.unwrap_or_default();
    name.strip_suffix("Attribute").unwrap_or(&name).into()
}
