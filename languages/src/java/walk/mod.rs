//! Java: declarations and types. Method bodies are in `body`.

mod annotations;
mod body;
mod repair;

use kg_model::facts::{
    BaseKind, BindingIx, Expr, ExprIx, Meaning, ParameterKind, ScopeKind, Visibility, protocol,
};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx, SymbolKind};

use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::parse_or_repair;
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "do_statement",
    "case",
    "catch_clause",
    "ternary_expression",
    "&&",
    "||",
];

const TEST_ANNOTATIONS: &[&str] = &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory"];

#[derive(Default)]
pub(super) struct Java {
    /// What each `yield` of the innermost switch gives.
    yielded: Vec<ExprIx>,
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = &parse_or_repair(language, source, source, repair::repair)?;
    let mut walk = Extractor::new(language, tree, Java::default());
    walk.walk_children(tree.root());
    walk.keep_distinctions_of_overloads();
    Ok(walk.finish(tree))
}

impl Extractor<'_, Java> {
    fn import_declaration(&mut self, node: Node<'_>) {
        let mut parts = node.descendants().filter(|part| part.is("identifier"));
        let Some(mut last) = parts.next() else { return };
        let mut path = self.add(Expr::Module(last.text().into()));
        for part in parts {
            (path, last) = (self.member(path, part.text()), part);
        }
        self.import(path, last, false, false);
        match node.child("asterisk") {
            Some(_) => self.glob(path, node, false),
            None => self.alias(last.text(), path, last, false),
        }
    }

    /// Declares a symbol with the modifiers and annotations of `declaration.first`.
    fn declare_java(&mut self, kind: SymbolKind, mut declaration: Declaration<'_>) -> SymbolIx {
        let modifiers = declaration.first.child("modifiers");
        let has = |word: &str| modifiers.is_some_and(|list| list.has_token(word));
        let annotations = || modifiers.into_iter().flat_map(Node::children);
        let after_annotations = annotations().take_while(|annotation| {
            annotation.preceding().all(|earlier| !earlier.kind().is_empty())
        });
        declaration.signature_start =
            after_annotations.last().map_or(declaration.first.start(), Node::end);

        let in_interface = self.facts[self.here.symbol].kind == SymbolKind::Interface;
        let is_constant = in_interface || has("static") && has("final");
        let kind =
            if kind == SymbolKind::Field && is_constant { SymbolKind::Constant } else { kind };
        let at = self.declare_unbound(kind, declaration);
        let name =
            if kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { declaration.name };
        self.bind(name, Meaning::Symbol(at));

        let symbol = &mut self.facts[at];
        symbol.is_static = has("static") || kind == SymbolKind::Variant;
        symbol.visibility = match () {
            () if has("private") => Visibility::Private,
            () if has("public") || in_interface || kind == SymbolKind::Variant => {
                Visibility::Public
            }
            () => Visibility::Restricted,
        };
        symbol.decorators = annotations().map(|node| node.field_text("name").into()).collect();
        let is_test =
            |name: &Name| name.rsplit('.').next().is_some_and(|n| TEST_ANNOTATIONS.contains(&n));
        symbol.is_test |= symbol.decorators.iter().any(is_test);
        self.inside(at, |this| this.annotations(modifiers, None));
        at
    }

    fn type_declaration(&mut self, node: Node<'_>, kind: SymbolKind) {
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.declare_java(kind, declaration);
        self.inside(symbol, |this| {
            this.here.callable = None;
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            for clause in node.children() {
                let kind = match clause.kind() {
                    "superclass" | "extends_interfaces" => BaseKind::Extends,
                    "super_interfaces" => BaseKind::Implements,
                    _ => continue,
                };
                for base in clause.child("type_list").unwrap_or(clause).children() {
                    let ty = this.ty(base);
                    this.add_base(ty, kind, base);
                }
            }
            let members = this.open_own_members();
            if kind == SymbolKind::Enum {
                let base = this.builtin("Enum", &[this.here.this]);
                this.add_base(base, BaseKind::Underlying, node);
            }
            this.value(node.field("body"));
            for component in node.items("parameters") {
                let name = component.field_text("name");
                let has_accessor = this.bound_in(members, name).is_some();
                if let Some(field) = this.field(component, component) {
                    this.facts[field].is_property = !has_accessor;
                    this.facts[field].visibility = Visibility::Public;
                }
            }
            if kind == SymbolKind::Interface {
                this.bind_functional_method(node);
            }
        });
    }

    /// Lets a lambda take its parameter types from an interface's one abstract method.
    fn bind_functional_method(&mut self, interface: Node<'_>) {
        let is_abstract = |m: &Node<'_>| m.is("method_declaration") && m.field("body").is_none();
        if let [only] = interface.items("body").filter(is_abstract).collect::<Vec<_>>()[..]
            && let Some(position) = only.field("name").map(|name| self.position(name))
            && let Some(method) =
                self.facts.symbols.iter().rposition(|symbol| symbol.position == position)
        {
            self.bind(protocol::CALL, Meaning::Symbol(SymbolIx::new(method)));
        }
    }

    /// The body of an anonymous class, as an instance of it.
    fn anonymous_class(&mut self, ty_node: Node<'_>, ty: ExprIx, body: Node<'_>) -> ExprIx {
        let name = format!("<{}>", erased(ty_node));
        let Some(declaration) = Declaration::named(ty_node, body.parent().unwrap_or(body)) else {
            return ExprIx::UNKNOWN;
        };
        let declaration = Declaration { name: &name, ..declaration }.up_to(Some(body));
        let symbol = self.declare_unbound(SymbolKind::Class, declaration);
        self.subclass_body(symbol, ty, ty_node, body);
        let class = self.add(Expr::Symbol(symbol));
        self.add(Expr::Instance(class))
    }

    fn subclass_body(&mut self, symbol: SymbolIx, base: ExprIx, at: Node<'_>, body: Node<'_>) {
        self.inside(symbol, |this| {
            this.here.callable = None;
            this.add_base(base, BaseKind::Extends, at);
            this.open_own_members();
            this.value(body);
        });
    }

    fn enum_constant(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let owner = self.add(Expr::Symbol(self.here.symbol));
        let symbol = self.declare_java(SymbolKind::Variant, declaration);
        self.facts[symbol].value = Some(self.add(Expr::Instance(owner)));
        self.inside(symbol, |this| match node.field("arguments") {
            Some(arguments) => {
                this.constructor_call(this.here.this, declaration.name_node, arguments)
            }
            None => ExprIx::UNKNOWN,
        });
        if let Some(body) = node.field("body") {
            self.subclass_body(symbol, owner, node, body);
        }
    }

    fn constructor_call(&mut self, object: ExprIx, at: Node<'_>, arguments: Node<'_>) -> ExprIx {
        let constructor = self.member(object, protocol::CONSTRUCTOR);
        self.refer(constructor, ReferenceKind::Value, at);
        self.call(constructor, arguments.children())
    }

    fn field(&mut self, node: Node<'_>, declarator: Node<'_>) -> Option<SymbolIx> {
        let initialiser = declarator.field("value");
        let declaration = Declaration::named(declarator.field("name")?, node)?;
        let symbol =
            self.declare_java(SymbolKind::Field, declaration.with_short_value(initialiser));
        let is_final = node.child("modifiers").is_some_and(|list| list.has_token("final"));
        self.facts[symbol].is_set_by_constructor = is_final && initialiser.is_none();
        self.inside(symbol, |this| {
            let ty = this.declared_type(node, declarator);
            let value = this.add(Expr::Instance(ty));
            this.facts[symbol].value = Some(value);
            this.value_as(initialiser, value);
        });
        Some(symbol)
    }

    fn method(&mut self, node: Node<'_>, kind: SymbolKind) {
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.declare_java(kind, declaration);
        // A record's compact constructor takes the record's components.
        let header = match node.kind() {
            "compact_constructor_declaration" => node.parent().and_then(Node::parent),
            _ => None,
        };
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            this.facts[callable].generics = this.generics(node);
            this.facts[callable].returns = Some(this.declared_type(node, node));
            let parameters = header.unwrap_or(node).items("parameters");
            let mut spelled = Vec::new();
            for parameter in parameters {
                this.annotations(parameter.child("modifiers"), Some(spelled.len() as u32));
                spelled.extend(this.parameter(parameter));
            }
            this.distinguish(&format!("({})", spelled.join(",")));
            for thrown in node.child("throws").into_iter().flat_map(Node::children) {
                this.ty(thrown);
            }
            this.value(node.field("body").or(node.field("value")));
        });
    }

    /// Binds a parameter, and spells its type as an id does.
    fn parameter(&mut self, node: Node<'_>) -> Option<String> {
        let is_variadic = node.is("spread_parameter");
        let declarator = node.child("variable_declarator").unwrap_or(node);
        let name = declarator.field("name")?.text();
        let ty_node = node.children().find(|part| !part.is("modifiers"))?;
        let ty = self.ty(ty_node);
        let ty = self.array_of(ty, declarator.field_text("dimensions").matches('[').count());
        let held = self.array_of(ty, usize::from(is_variadic));
        let value = self.add(Expr::Instance(held));
        self.bind_local(name, 0, value);
        let kind = if is_variadic { ParameterKind::Variadic } else { ParameterKind::Required };
        self.add_parameter(name, Some(ty), kind);
        let suffix = if is_variadic { "..." } else { declarator.field_text("dimensions") };
        Some(erased(ty_node) + suffix)
    }

    fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for parameter in node.items("type_parameters") {
            let generic =
                self.bind_generic(parameter.child("type_identifier").map_or("", Node::text));
            let bounds =
                self.types(parameter.child("type_bound").into_iter().flat_map(Node::children));
            self.constrain(generic, &bounds, None);
            generics.push(generic);
        }
        generics
    }

    /// The `type` of `node`, with the brackets that follow the declarator's name.
    fn declared_type(&mut self, node: Node<'_>, declarator: Node<'_>) -> ExprIx {
        let ty = self.ty(node.field("type"));
        self.array_of(ty, declarator.field_text("dimensions").matches('[').count())
    }

    fn array_of(&mut self, element: ExprIx, dimensions: usize) -> ExprIx {
        (0..dimensions).fold(element, |inner, _| self.builtin("[]", &[inner]))
    }

    fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "type_identifier" | "identifier" => self.use_name(node, ReferenceKind::Type),
            "scoped_type_identifier" | "scoped_identifier" => {
                let outer = self.ty(node.first());
                self.use_member(outer, node.children().last(), ReferenceKind::Type)
            }
            "generic_type" => {
                let base = self.ty(node.first());
                let arguments = node.child("type_arguments").into_iter().flat_map(Node::children);
                let arguments = self.types(arguments);
                self.apply(base, arguments)
            }
            "array_type" => {
                let element = self.ty(node.field("element"));
                self.array_of(element, node.field_text("dimensions").matches('[').count())
            }
            "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => {
                self.builtin(node.text(), &[])
            }
            "wildcard" if node.first().is_none() => self.builtin(protocol::WILDCARD, &[]),
            "annotated_type" | "wildcard" => {
                self.types(node.children()).last().copied().unwrap_or(ExprIx::UNKNOWN)
            }
            "catch_type" => {
                let caught = node.children().map(|ty| {
                    let ty = self.ty(ty);
                    self.reclassify(ty, ReferenceKind::Catch);
                    ty
                });
                let caught = caught.collect();
                self.add(Expr::Either(caught))
            }
            "annotation" | "marker_annotation" => {
                self.value(node);
                ExprIx::UNKNOWN
            }
            _ => ExprIx::UNKNOWN,
        }
    }
}

/// A type's text without generic arguments, annotations or spaces.
fn erased(ty: Node<'_>) -> String {
    let mut depth = 0usize;
    let words = ty.text().split_whitespace().filter(|word| !word.starts_with('@'));
    let outside_brackets = words.flat_map(str::chars).filter(|&character| {
        depth += usize::from(character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '>'));
        is_outside
    });
    outside_brackets.collect()
}
