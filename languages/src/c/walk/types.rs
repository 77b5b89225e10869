//! C and C++: types, declarators and qualified names.

use kg_model::facts::{BindingIx, Expr, ExprIx, ParameterKind};
use kg_model::{Name, ReferenceKind};

use super::C;
use super::declaration::has_specifier;
use super::repair::HIDDEN;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// The standard type that pointers and arrays are.
pub(super) const POINTER: &str = "*";
const MAX_DECLARATOR_DEPTH: usize = 32;

/// What a declarator declares.
#[derive(Clone, Copy, Default)]
pub(super) struct Declarator<'t> {
    pub name: Option<Node<'t>>,
    /// Where the name is a function's, the node with its parameters.
    pub function: Option<Node<'t>>,
    pub value: Option<Node<'t>>,
}

impl<'t> Declarator<'t> {
    pub fn of(node: Option<Node<'t>>) -> Self {
        let mut found = Self::default();
        for layer in layers(node) {
            match layer.kind() {
                "init_declarator" => found.value = layer.field("value"),
                "function_declarator" => found.function = Some(layer),
                "parenthesized_declarator" | "attributed_declarator" => {}
                "structured_binding_declarator" => found.name = Some(layer),
                kind if kind.ends_with("_declarator") => found.function = None,
                _ => found.name = Some(layer),
            }
        }
        // A conversion keeps its parameters inside its name.
        let conversion = found.name.map(last_part).filter(|name| name.is("operator_cast"));
        let is_function = |layer: &Node<'_>| layer.is("abstract_function_declarator");
        let inside = conversion.and_then(|it| layers(it.field("declarator")).find(is_function));
        Self { function: found.function.or(inside), ..found }
    }
}

/// From the outermost declarator to the name.
fn layers(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node, |node| {
        let unnamed = || node.children().find(|it| it.role().is_empty() && is_declarator(*it));
        let is_layer =
            node.kind().ends_with("_declarator") && !node.is("structured_binding_declarator");
        is_layer.then(|| node.field("declarator").or_else(unnamed))?
    })
    .take(MAX_DECLARATOR_DEPTH)
}

fn is_declarator(node: Node<'_>) -> bool {
    ["_declarator", "identifier", "_name", "template_function"]
        .iter()
        .any(|end| node.kind().ends_with(end))
}

/// The qualifiers of a name, outermost first, and then the name itself.
pub(super) fn parts(name: Node<'_>) -> Vec<Node<'_>> {
    let (mut parts, mut rest) = (Vec::new(), name);
    while rest.is("qualified_identifier")
        && let Some(inner) = rest.field("name")
    {
        parts.extend(rest.field("scope"));
        rest = inner;
    }
    parts.push(rest);
    parts
}

pub(super) fn last_part(name: Node<'_>) -> Node<'_> {
    parts(name).pop().unwrap_or(name)
}

/// Without template arguments.
pub(super) fn bare(name: Node<'_>) -> Node<'_> {
    let name = if name.is("dependent_name") { name.first().unwrap_or(name) } else { name };
    name.field("name").filter(|_| name.kind().starts_with("template_")).unwrap_or(name)
}

/// A name as ids spell it: `operator==`, `operator bool`, `~Cart`.
pub(super) fn spelled(name: Node<'_>) -> Name {
    match name.kind() {
        "operator_cast" => ecow::eco_format!("operator {}", name.field_text("type")),
        "operator_name" if name.text().ends_with(char::is_alphabetic) => name.text().into(),
        _ => name.text().split_whitespace().collect(),
    }
}

impl Extractor<'_, C<'_>> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "primitive_type" | "sized_type_specifier" => {
                node.field("type").filter(|it| it.is("type_identifier")).map(|it| self.ty(it));
                self.standard_type(primitive(node.text()))
            }
            "type_identifier"
            | "namespace_identifier"
            | "template_type"
            | "qualified_identifier" => self.qualified_name(node, ReferenceKind::Type),
            "struct_specifier" | "union_specifier" | "class_specifier" | "enum_specifier" => {
                match node.field("body") {
                    Some(_) => self.record(node, None, &[]),
                    None => self.ty(node.field("name")),
                }
            }
            "type_descriptor" => {
                let base = self.ty(node.field("type"));
                let base = self.with_constness(base, node);
                self.declared_type(base, node.field("declarator"), None)
            }
            "dependent_type" | "trailing_return_type" | "parameter_pack_expansion" => {
                self.ty(node.first())
            }
            "decltype" => {
                let value = self.value(node.first());
                self.add(Expr::TypeOf(value))
            }
            "macro_type_specifier" => self.ty(node.field("type")),
            _ => {
                self.value(node);
                ExprIx::UNKNOWN
            }
        }
    }

    /// `a::b<c>::d`, whose last name is used as `kind`.
    pub(super) fn qualified_name(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let is_global = node.is("qualified_identifier") && node.field("scope").is_none();
        let mut path = is_global.then(|| self.add(Expr::Namespace(Name::default())));
        let parts = parts(node);
        for (at, &part) in parts.iter().enumerate() {
            let kind = if at + 1 == parts.len() { kind } else { ReferenceKind::Type };
            path = Some(self.name_part(part, kind, |this, name| match path {
                Some(qualifier) => this.add(Expr::Path { qualifier, name }),
                None => this.name_at(&name, part.start()),
            }));
        }
        path.unwrap_or(ExprIx::UNKNOWN)
    }

    /// One name with its template arguments.
    pub(super) fn name_part(
        &mut self,
        part: Node<'_>,
        kind: ReferenceKind,
        make: impl FnOnce(&mut Self, Name) -> ExprIx,
    ) -> ExprIx {
        let name = bare(part);
        if part.is("decltype") {
            return self.ty(part);
        }
        // Repair leaves a placeholder over the first letter of a macro's name.
        if self.state.repaired.text.get(name.start() as usize..name.end() as usize) == Some(HIDDEN)
        {
            return ExprIx::UNKNOWN;
        }
        let named = make(self, spelled(name));
        self.refer(named, kind, name);
        let template = name.parent().filter(|_| name != part);
        let arguments = self.types(template.into_iter().flat_map(|it| it.items("arguments")));
        self.apply(named, arguments)
    }

    /// What a declarator makes of `ty`. For the `function` that it declares, that is the result.
    pub(super) fn declared_type(
        &mut self,
        mut ty: ExprIx,
        declarator: Option<Node<'_>>,
        function: Option<Node<'_>>,
    ) -> ExprIx {
        for layer in layers(declarator).take_while(|&layer| Some(layer) != function) {
            match layer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" if matches!(self.facts[ty], Expr::Function(_)) => {}
                "pointer_declarator" | "array_declarator" => {
                    self.value(layer.field("size"));
                    let pointer = self.standard_type(POINTER);
                    ty = self.apply(pointer, [ty].into());
                }
                "function_declarator" => {
                    ty = self.restoring(|this| {
                        let callable = this.open_function();
                        this.facts[callable].returns = Some(ty);
                        this.parameters(layer, false);
                        this.add(Expr::Function(callable))
                    });
                }
                _ => {}
            }
        }
        ty
    }

    /// Adds them to the current function, and spells their types as an id does.
    pub(super) fn parameters(&mut self, function: Node<'_>, has_body: bool) -> String {
        let mut spellings = Vec::new();
        // Only C++ chooses by parameters, and of C's functions it sees the prototypes.
        let is_chosen_by_them = self.state.is_cpp || !has_body;
        for parameter in function.items("parameters").filter(|it| it.text() != "void") {
            let declarator = parameter.field("declarator");
            let name =
                Declarator::of(declarator).name.or(parameter.is("identifier").then_some(parameter));
            let base = self.ty(parameter.field("type"));
            let base = self.with_constness(base, parameter);
            let ty = self.declared_type(base, declarator, None);
            self.value(parameter.field("default_value"));
            if let Some(name) = name.filter(|_| has_body) {
                let value = self.add(Expr::Instance(ty));
                self.bind_local(name.text(), 0, value);
            }
            let kind = match parameter.kind() {
                "optional_parameter_declaration" => ParameterKind::Optional,
                "variadic_parameter_declaration" | "variadic_parameter" => ParameterKind::Variadic,
                _ => ParameterKind::Required,
            };
            // In `f(this Shape& self)`, the first parameter is the receiver.
            let before = self.state.source.get(..parameter.start() as usize).unwrap_or_default();
            let opening = before.trim_end().strip_suffix("this").map(str::trim_end);
            if is_chosen_by_them && !opening.is_some_and(|it| it.ends_with('(')) {
                self.add_parameter("", Some(ty), kind);
            }
            spellings.push(spelled_type(parameter, name));
        }
        if is_chosen_by_them && function.field("parameters").is_some_and(|it| it.has_token("...")) {
            self.add_parameter("", None, ParameterKind::Variadic);
            spellings.push("...".into());
        }
        let is_const = has_specifier(function, "const");
        if let Some(callable) = self.here.callable.filter(|_| is_const) {
            self.facts[callable].is_constant = true;
            self.here.this = self.add(Expr::Constant(self.here.this));
        }
        let reference = function.child("ref_qualifier").map_or("", Node::text);
        format!("({}){}{reference}", spellings.join(","), if is_const { "const" } else { "" })
    }

    /// Binds the parameters of the templates around a declaration, and gives those of the last.
    pub(super) fn generics(&mut self, templates: &[Node<'_>]) -> Vec<BindingIx> {
        let mut generics = Vec::new();
        for list in templates {
            generics.clear();
            for parameter in list.children() {
                let name = match parameter.field("type") {
                    Some(ty) => (Declarator::of(parameter.field("declarator")).name, self.ty(ty)).0,
                    None => parameter
                        .descendants()
                        .find(|it| it.is("type_identifier") && it.role() != "default_type"),
                };
                let generic = self.bind_generic(name.map_or("", Node::text));
                let default = parameter.field("default_type").map(|it| self.ty(it));
                self.value(parameter.field("default_value"));
                // kg cannot tell which types meet a constraint.
                let bound = is_constrained(*list).then_some(ExprIx::UNKNOWN);
                self.constrain(generic, bound.as_slice(), default);
                generics.push(generic);
            }
        }
        generics
    }

    /// Only C++ chooses by it, and only among a class's methods.
    pub(super) fn with_constness(&mut self, ty: ExprIx, declaration: Node<'_>) -> ExprIx {
        let matters = self.state.is_cpp && !matches!(self.facts[ty], Expr::Builtin(_));
        if matters && has_specifier(declaration, "const") {
            self.add(Expr::Constant(ty))
        } else {
            ty
        }
    }

    pub(super) fn standard_type(&mut self, name: &str) -> ExprIx {
        let facts = &mut self.facts;
        *self
            .state
            .builtins
            .entry(name.into())
            .or_insert_with(|| facts.add_expr(Expr::Builtin(name.into())))
    }
}

/// Whether the template with these parameters exists only for some types.
pub(super) fn is_constrained(parameters: Node<'_>) -> bool {
    let template = parameters.parent().unwrap_or(parameters);
    let result = template.children().last().map_or("", |it| it.field_text("type"));
    template.child("requires_clause").is_some()
        || [parameters.text(), result].iter().any(|text| text.contains("enable_if"))
}

/// The standard types tell apart only those that overloads commonly do.
fn primitive(written: &str) -> &str {
    let has = |word| written.split_whitespace().any(|it| it == word);
    match written {
        "void" | "bool" | "char" | "float" => written,
        "size_t" | "uint64_t" | "uintptr_t" => "ulong",
        "int64_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" => "long",
        "uint32_t" => "unsigned",
        "int8_t" | "uint8_t" | "int16_t" | "uint16_t" => "short",
        _ if has("double") => "double",
        _ if has("char") || has("short") => "short",
        _ if has("long") => {
            if has("unsigned") {
                "ulong"
            } else {
                "long"
            }
        }
        _ if has("unsigned") => "unsigned",
        _ => "int",
    }
}

/// Without what may differ between a prototype and its definition: names, qualifiers and defaults.
fn spelled_type(parameter: Node<'_>, name: Option<Node<'_>>) -> String {
    let end = parameter.field("default_value").map_or(u32::MAX, Node::start);
    let (mut text, mut is_const) = (String::new(), false);
    for leaf in
        parameter.descendants().filter(|it| it.start() < end && it.all_children().next().is_none())
    {
        match leaf.text() {
            _ if Some(leaf) == name || leaf.is_comment() || leaf.is("namespace_identifier") => {}
            "const" => is_const |= !text.contains('*'),
            "::" | "=" | "]" | "struct" | "class" | "enum" | "typename" | "volatile" => {}
            "[" => text.push('*'),
            word => {
                let is_word = |c: char| c.is_alphanumeric() || c == '_';
                text += if text.ends_with(is_word) && word.starts_with(is_word) { " " } else { "" };
                text += word;
            }
        }
    }
    if is_const && text.contains(['*', '&']) { format!("const {text}") } else { text }
}
