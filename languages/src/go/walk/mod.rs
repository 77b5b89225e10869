//! Go: declarations and types. Function bodies are in `body`.

mod body;
mod constraint;
mod handler;
mod repair;

use kg_model::facts::{
    BaseKind, BindingIx, CallableIx, Expr, ExprIx, Extension, Meaning, ParameterKind, Projection,
    Receiver, ScopeKind, Visibility,
};
use kg_model::{FileFacts, Language, ReferenceKind, SymbolIx, SymbolKind};

use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::parse_or_repair;
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "expression_case",
    "type_case",
    "communication_case",
    "&&",
    "||",
];

pub(super) struct Go;

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = &parse_or_repair(language, source, source, repair::repair)?;
    let mut walk = Extractor::new(language, tree, Go);
    walk.facts.inactive = constraint::is_left_out(tree.root());
    walk.walk_children(tree.root());
    Ok(walk.finish(tree))
}

impl Extractor<'_, Go> {
    fn import_spec(&mut self, node: Node<'_>) {
        let Some(path) = node.field("path") else { return };
        let target = self.add(Expr::Module(path.text().trim_matches(['"', '`']).into()));
        self.import(target, path, false, false);
        // Without a name of its own it goes by its `package` clause, which only linking sees.
        match node.field_text("name") {
            "_" => {}
            "." => self.glob(target, node, false),
            name => _ = self.bind(name, Meaning::Alias { target, reexported: false }),
        }
    }

    fn declare_go(&mut self, kind: SymbolKind, declaration: Declaration<'_>) -> SymbolIx {
        let is_local = self.here.callable.is_some();
        let symbol = match declaration.name {
            "init" if kind == SymbolKind::Function => self.declare_unbound(kind, declaration),
            _ => self.declare(kind, declaration),
        };
        self.facts[symbol].visibility = match declaration.name.starts_with(char::is_uppercase) {
            _ if is_local => Visibility::Private,
            true => Visibility::Public,
            false => Visibility::Restricted,
        };
        symbol
    }

    fn function(&mut self, node: Node<'_>, kind: SymbolKind, receiver: Option<&str>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let symbol = self.declare_go(kind, declaration);
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            if kind == SymbolKind::Method {
                this.facts[callable].receiver = Receiver::Explicit;
            }
            if let Some(receiver) = receiver {
                this.bind_local(receiver, 0, this.here.this);
            }
            this.signature_and_body(node, callable);
        });
    }

    fn method(&mut self, node: Node<'_>) {
        let Some(receiver) = node.items("receiver").next() else { return };
        let Some(owner) = receiver.descendants().find(|part| part.is("type_identifier")) else {
            return;
        };
        self.restoring(|this| {
            this.open(ScopeKind::Block);
            let names = receiver.descendants().filter(|part| part.is("type_identifier")).skip(1);
            let names: Vec<_> = names.collect();
            let generics = names.iter().map(|name| this.bind_generic(name.text())).collect();
            let base = this.name(owner);
            let arguments = names.iter().map(|&name| this.name(name)).collect();
            let target = this.apply(base, arguments);
            let members = this.open_members();
            let position = this.position(owner);
            let extension = Extension { target, interface: None, members, generics, position };
            this.facts.extensions.push(extension);
            this.here.qualifier = owner.text().into();
            this.function(node, SymbolKind::Method, receiver.field("name").map(Node::text));
        });
    }

    fn signature_and_body(&mut self, node: Node<'_>, callable: CallableIx) {
        self.facts[callable].generics =
            self.method_generics(node).unwrap_or_else(|| self.generics(node));
        // A parameter may be named like the package of its own type, or of a later one.
        let from = node.field("body").map_or(node.end(), Node::start);
        for parameter in node.items("parameters") {
            let ty = self.ty(parameter.field("type"));
            let (kind, held) = match parameter.kind() {
                "variadic_parameter_declaration" => {
                    (ParameterKind::Variadic, self.builtin("slice", &[ty]))
                }
                _ => (ParameterKind::Required, ty),
            };
            for name in self.bind_names(parameter, held, from) {
                self.add_parameter(name, Some(ty), kind);
            }
        }
        let mut results = Vec::new();
        match node.field("result") {
            Some(list) if list.is("parameter_list") => {
                for result in list.children() {
                    let ty = self.ty(result.field("type"));
                    results.extend(self.bind_names(result, ty, from).iter().map(|_| ty));
                }
            }
            Some(result) => results.push(self.ty(result)),
            None => {}
        }
        self.facts[callable].returns = Some(match results[..] {
            [only] => only,
            _ => self.add(Expr::Tuple(results.into())),
        });
        if let Some(body) = node.field("body") {
            self.walk_children(body);
        }
    }

    /// Binds the names of `a, b T`. A bare type counts as one, with an empty name.
    fn bind_names<'t>(&mut self, node: Node<'t>, ty: ExprIx, from: u32) -> Vec<&'t str> {
        let names: Vec<_> = node.fields("name").map(Node::text).collect();
        if names.is_empty() {
            return vec![""];
        }
        let value = self.add(Expr::Instance(ty));
        for name in &names {
            self.bind_local(name, from, value);
        }
        names
    }

    /// The grammar was not shown those of a method.
    fn method_generics(&mut self, node: Node<'_>) -> Option<Vec<BindingIx>> {
        let name = node.field("name").filter(|_| node.is("method_declaration"))?;
        let gap =
            Some(name.end()..node.field("parameters")?.start()).filter(|it| !it.is_empty())?;
        let tree = node.tree.reparse("func f", gap, "()\n")?;
        Some(self.generics(tree.root().first()?))
    }

    fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for declaration in node.items("type_parameters") {
            let first = generics.len();
            generics.extend(declaration.fields("name").map(|name| self.bind_generic(name.text())));
            let bound = self.ty(declaration.field("type"));
            for &generic in &generics[first..] {
                self.constrain(generic, &[bound], None);
            }
        }
        generics
    }

    fn type_spec(&mut self, node: Node<'_>) {
        let (Some(declaration), Some(ty)) = (Declaration::of(node), node.field("type")) else {
            return;
        };
        let kind = match ty.kind() {
            "struct_type" => SymbolKind::Struct,
            "interface_type" => SymbolKind::Interface,
            _ => SymbolKind::Type,
        };
        let body = ty.all_children().nth(1).filter(|_| kind != SymbolKind::Type);
        let symbol = self.declare_go(kind, alone_in_group(declaration).up_to(body));
        self.inside(symbol, |this| {
            this.open(ScopeKind::Block);
            this.facts[symbol].generics = this.generics(node).into();
            if kind != SymbolKind::Type {
                this.open_own_members();
                this.members(ty, true);
            } else if node.is("type_alias") {
                this.facts[symbol].value = Some(this.ty(ty));
            } else {
                let underlying = this.ty(ty);
                this.add_base(underlying, BaseKind::Underlying, ty);
            }
        });
    }

    /// The fields of a struct or the methods of an interface. Only a named type's are symbols.
    fn members(&mut self, ty: Node<'_>, is_named: bool) {
        let list = ty.child("field_declaration_list").unwrap_or(ty);
        for member in list.children() {
            match member.kind() {
                "method_elem" => self.function(member, SymbolKind::Method, None),
                "field_declaration" if member.field("name").is_some() => {
                    self.fields(member, is_named);
                }
                "field_declaration" => self.embed(member, BaseKind::Embeds, is_named),
                _ => self.embed(member, BaseKind::Extends, is_named),
            }
        }
    }

    fn fields(&mut self, node: Node<'_>, is_named: bool) {
        for name in node.fields("name").filter(|name| name.text() != "_") {
            match Declaration::named(name, node).filter(|_| is_named) {
                Some(field) => {
                    let field = self.declare_go(SymbolKind::Field, field.up_to(node.field("tag")));
                    let value = self.inside(field, |this| this.instance(node.field("type")));
                    self.facts[field].value = Some(value);
                    if let Some(tag) = node.field("tag") {
                        let text = self.quoted(tag, "");
                        self.annotate(field, None, text, tag);
                    }
                }
                None => {
                    let value = self.instance(node.field("type"));
                    self.bind_local(name.text(), 0, value);
                }
            }
        }
    }

    fn embed(&mut self, node: Node<'_>, kind: BaseKind, is_named: bool) {
        let ty = self.ty(node.field("type").unwrap_or(node));
        let Some(name) = node.descendants().find(|part| part.is("type_identifier")) else { return };
        let value = self.add(Expr::Instance(ty));
        if kind == BaseKind::Embeds {
            self.bind_local(name.text(), 0, value);
        }
        let is_type_set = kind == BaseKind::Extends && node.text().contains(['|', '~', '*']);
        match is_named {
            true if is_type_set => self.add_base(ExprIx::UNKNOWN, BaseKind::Underlying, name),
            true => self.add_base(ty, kind, name),
            false => self.glob(value, node, true),
        }
    }

    /// A `var` or `const` line. `repeated` is the type of the constant above, which it may inherit.
    fn value_spec(&mut self, node: Node<'_>, kind: SymbolKind, repeated: &mut ExprIx) {
        let names: Vec<_> = node.fields("name").collect();
        let declare = |this: &mut Self, name: Node<'_>| {
            let declaration = Declaration::named(name, node)
                .filter(|_| this.scope_kind() == ScopeKind::Module && name.text() != "_")?;
            let declaration = alone_in_group(declaration).with_short_value(node.field("value"));
            Some(this.declare_go(kind, declaration))
        };
        let symbols: Vec<_> = names.iter().map(|&name| declare(self, name)).collect();
        let owner = |index: usize| symbols.get(index).copied().flatten();
        let mut declared = None;
        self.owned_by(owner(0), |this| declared = node.field("type").map(|ty| this.instance(ty)));
        let mut values = Vec::new();
        for (index, value) in node.items("value").enumerate() {
            self.owned_by(owner(index), |this| values.push(this.value(value)));
        }
        if let (Some(declared), &[only]) = (declared, &values[..]) {
            self.note_initialiser(declared, only);
        }
        for (index, name) in names.iter().enumerate() {
            if declared.is_some() || !values.is_empty() {
                *repeated = declared.unwrap_or_else(|| self.assigned(&values, index, names.len()));
            }
            match owner(index) {
                Some(symbol) => self.facts[symbol].value = Some(*repeated),
                None => _ = self.bind_local(name.text(), node.end(), *repeated),
            }
        }
    }

    fn owned_by(&mut self, owner: Option<SymbolIx>, walk: impl FnOnce(&mut Self)) {
        self.inside(owner.unwrap_or(self.here.symbol), walk);
    }

    /// What the nth of `count` names receives.
    fn assigned(&mut self, values: &[ExprIx], index: usize, count: usize) -> ExprIx {
        match *values {
            [only] if count > 1 && matches!(self.facts[only], Expr::Call { .. }) => {
                self.project(only, Projection::Item(index as u32))
            }
            [_] if index > 0 => self.builtin_instance("bool", &[]),
            _ => values.get(index).copied().unwrap_or(ExprIx::UNKNOWN),
        }
    }

    fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "type_identifier" | "identifier" => self.use_name(node, ReferenceKind::Type),
            "qualified_type" => {
                let package = node.field("package").map_or(ExprIx::UNKNOWN, |p| self.name(p));
                self.use_member(package, node.field("name"), ReferenceKind::Type)
            }
            "generic_type" => {
                let base = self.ty(node.field("type"));
                let arguments = self.types(node.items("type_arguments"));
                self.apply(base, arguments)
            }
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                self.value(node.field("length"));
                let element = self.ty(node.field("element"));
                self.builtin("slice", &[element])
            }
            "map_type" | "channel_type" => {
                let parts = self.types(node.children());
                self.builtin(if node.is("map_type") { "map" } else { "chan" }, &parts)
            }
            "function_type" | "func_literal" => self.restoring(|this| {
                let callable = this.open_function();
                this.signature_and_body(node, callable);
                this.add(Expr::Function(callable))
            }),
            "struct_type" | "interface_type" => self.restoring(|this| {
                let members = this.open(ScopeKind::Members);
                this.members(node, false);
                this.add(Expr::Object(members))
            }),
            "pointer_type" | "parenthesized_type" | "negated_type" | "type_elem"
            | "type_constraint" => match &*self.types(node.children()) {
                &[only] => only,
                several => self.add(Expr::Either(several.into())),
            },
            _ => self.value(node),
        }
    }
}

/// A spec without brackets around it starts at its keyword, where its comment stands.
fn alone_in_group(declaration: Declaration<'_>) -> Declaration<'_> {
    match declaration.node.parent().filter(|group| !group.has_token("(")) {
        Some(group) => Declaration { first: group, signature_start: group.start(), ..declaration },
        None => declaration,
    }
}
