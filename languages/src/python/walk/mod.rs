//! Python: definitions, assignments and imports.

mod annotation;
mod attribute;
mod expression;
mod flow;
mod formatting;
mod function;
mod platform;
mod repair;
mod updates;

use kg_model::facts::{
    BaseKind, Expr, ExprIx, Meaning, Projection, ScopeIx, ScopeKind, Visibility,
};
use kg_model::{FileFacts, Language, Name, ReferenceKind, Symbol, SymbolIx, SymbolKind};
use rustc_hash::FxHashSet;

use crate::extract::declaration::{Declaration, is_constant_name};
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, ParseFailure};
use crate::extract::{parse_or_repair, text};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "elif_clause",
    "for_statement",
    "while_statement",
    "except_clause",
    "case_clause",
    "conditional_expression",
    "boolean_operator",
    "for_in_clause",
    "if_clause",
];

const ENUM_BASES: &[&str] = &["Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"];

#[derive(Default)]
pub(super) struct Python {
    /// Assignments to `self.name` in the current class. They become fields when it ends, so that a
    /// declaration further down comes first.
    attributes: Vec<Attribute>,
    /// The first parameter of the current method.
    receiver: Name,
    /// Functions that have had only `@overload` signatures so far.
    overloaded: FxHashSet<SymbolIx>,
    /// Variables whose type is annotated.
    annotated: FxHashSet<SymbolIx>,
    /// Names that a function declares `global` or `nonlocal`.
    borrowed: FxHashSet<(ScopeIx, Name)>,
    /// The scope around the outermost comprehension that the walk is in.
    around_comprehension: Option<ScopeIx>,
    in_enum: bool,
    type_checking: bool,
    yielded: Vec<ExprIx>,
    /// Which parameter of the current function the walk is in.
    parameter: Option<u32>,
}

struct Attribute {
    symbol: Symbol,
    signature: String,
    value: Assigned,
}

#[derive(Clone, Copy)]
struct Assigned {
    value: ExprIx,
    is_annotated: bool,
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    read_placed(language, source, None)
}

/// `lines` places `source` in a file that holds it in another form, as a notebook does.
pub(super) fn read_placed(
    language: Language,
    source: &str,
    lines: Option<text::Lines<'_>>,
) -> Result<FileFacts, ParseFailure> {
    let tree = &parse_or_repair(super::PYTHON, source, source, repair::repair)?;
    let mut walk = Extractor::new(language, tree, Python::default());
    if let Some(lines) = lines {
        (walk.facts, walk.lines) = (FileFacts::new(language, lines.count()), lines);
    }
    walk.facts.description_mut(SymbolIx::MODULE).doc = docstring(Some(tree.root()));
    walk.walk_children(tree.root());
    set_visibility(&mut walk.facts);
    Ok(walk.finish(tree))
}

fn docstring(body: Option<Node<'_>>) -> String {
    let statement = body.and_then(Node::first).filter(|first| first.is("expression_statement"));
    let string = statement.and_then(Node::first).filter(|value| value.is("string"));
    let content = string.and_then(|string| string.child("string_content"));
    content.map_or_else(String::new, |content| text::doc(content.text().lines()))
}

fn set_visibility(facts: &mut FileFacts) {
    for index in 1..facts.symbols.len() {
        let symbol = &facts.symbols[index];
        let parent = facts[symbol.parent.unwrap_or(SymbolIx::MODULE)].kind;
        let is_dunder = symbol.name.starts_with("__") && symbol.name.ends_with("__");
        let is_public = match &facts.glob_names {
            Some(listed) if parent == SymbolKind::Module => listed.contains(&symbol.name),
            _ => !parent.is_function() && (is_dunder || !symbol.name.starts_with('_')),
        };
        facts.symbols[index].visibility =
            if is_public { Visibility::Public } else { Visibility::Private };
    }
}

/// The last name of `a.b.c`, `a.b[c]` or `a.b(c)`.
fn last_name(mut node: Node<'_>) -> &str {
    loop {
        let inner = match node.kind() {
            "identifier" => return node.text(),
            "attribute" => node.field("attribute"),
            "call" | "subscript" | "generic_type" | "type" | "decorator" => node.first(),
            _ => None,
        };
        let Some(inner) = inner else { return "" };
        node = inner;
    }
}

impl Extractor<'_, Python> {
    fn import_statement(&mut self, node: Node<'_>) {
        for item in node.fields("name") {
            let path = item.field("name").unwrap_or(item);
            let module = self.module(path.text());
            self.record_import(module, path);
            match item.field("alias") {
                Some(alias) => self.bind_import(alias.text(), module, node),
                None => {
                    let top = path.first().map_or("", Node::text);
                    let package = self.module(top);
                    self.bind_import(top, package, node);
                }
            }
        }
    }

    fn import_from(&mut self, node: Node<'_>) {
        let Some(path) = node.field("module_name") else { return };
        let module = self.module(path.text());
        if node.child("wildcard_import").is_some() {
            self.record_import(module, path);
            self.glob(module, node, true);
        }
        let is_spelled_twice =
            |item: Node<'_>| item.field_text("name") == item.field("alias").map_or("?", Node::text);
        for item in node.fields("name") {
            let name = item.field("name").unwrap_or(item);
            let target = self.member(module, name.text());
            self.record_import(target, path);
            self.bind_import(item.field("alias").unwrap_or(name).text(), target, node);
            let kind = if is_spelled_twice(item) {
                ReferenceKind::Reexport
            } else {
                ReferenceKind::Import
            };
            self.refer(target, kind, name);
        }
    }

    fn module(&mut self, path: &str) -> ExprIx {
        self.add(Expr::Module(path.split_whitespace().collect()))
    }

    fn record_import(&mut self, source: ExprIx, at: Node<'_>) {
        self.import(source, at, self.state.type_checking, self.here.callable.is_some());
    }

    fn bind_import(&mut self, name: &str, target: ExprIx, statement: Node<'_>) {
        let meaning = Meaning::Alias { target, reexported: true };
        self.bind_in(self.here.scope, name, statement.end(), meaning);
    }

    /// `outer` is the definition with its decorators.
    fn class(&mut self, node: Node<'_>, outer: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let bases = || node.items("superclasses").filter(|base| !base.is("keyword_argument"));
        let is_enum = bases().any(|base| ENUM_BASES.contains(&last_name(base)));
        let kind = if is_enum { SymbolKind::Enum } else { SymbolKind::Class };
        let symbol = self.declare_unbound(kind, header(declaration, outer));
        // The name is bound from the body on, since `class Error(Error)` extends an earlier `Error`.
        let from = node.field("body").map_or(node.end(), Node::start);
        self.bind_in(self.here.scope, declaration.name, from, Meaning::Symbol(symbol));
        self.describe(symbol, node, outer);

        let attributes = std::mem::take(&mut self.state.attributes);
        let was_enum = std::mem::replace(&mut self.state.in_enum, is_enum);
        self.inside(symbol, |this| {
            this.facts[symbol].generics = this.generics(node).into();
            for base in node.items("superclasses") {
                if base.is("keyword_argument") {
                    this.value(base);
                } else {
                    let ty = this.ty(base);
                    this.add_base(ty, BaseKind::Extends, base);
                }
            }
            this.open_own_members();
            this.value(node.field("body"));
            for attribute in std::mem::replace(&mut this.state.attributes, attributes) {
                this.add_attribute(attribute);
            }
        });
        self.state.in_enum = was_enum;
    }

    fn describe(&mut self, symbol: SymbolIx, node: Node<'_>, outer: Node<'_>) {
        let doc = docstring(node.field("body"));
        if !doc.is_empty() {
            self.facts.description_mut(symbol).doc = doc;
        }
        let mut outermost = None;
        self.inside(symbol, |this| {
            for decorator in decorators(outer) {
                let name = decorator.field("function").unwrap_or(decorator).text();
                if !this.facts[symbol].decorators.iter().any(|known| known == name) {
                    this.facts[symbol].decorators.push(name.into());
                }
                let value = this.value(decorator);
                this.also_refer(value, ReferenceKind::Decorate);
                this.annotate(symbol, None, value, decorator);
                outermost = outermost.or(Some(value));
            }
        });
        // After `@group() def cli(): ...`, `cli` holds what the decorator returns.
        if let Some(callee) = outermost.filter(|_| self.facts[symbol].kind == SymbolKind::Function)
        {
            let arguments = [ExprIx::UNKNOWN].into();
            self.facts[symbol].value =
                Some(self.add(Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN }));
        }
    }

    fn add_attribute(&mut self, Attribute { mut symbol, signature, value }: Attribute) {
        let field = self.symbol_in(self.here.scope, &symbol.name).unwrap_or_else(|| {
            let name = symbol.name.clone();
            symbol.qualified_name = self.qualified(&name);
            symbol.parent = Some(self.here.symbol);
            let field = self.facts.add_symbol(symbol);
            self.facts.description_mut(field).signature = signature;
            self.bind(&name, Meaning::Symbol(field));
            field
        });
        self.give(field, value);
    }

    /// An annotation decides what a variable holds; without one, any of its assignments may.
    fn give(&mut self, variable: SymbolIx, Assigned { value, is_annotated }: Assigned) {
        if !self.facts[variable].kind.is_data() || self.state.annotated.contains(&variable) {
            return;
        }
        if is_annotated {
            self.state.annotated.insert(variable);
            self.facts[variable].value = None;
        }
        self.add_possible_value(variable, value);
    }

    fn assignment(&mut self, node: Node<'_>) -> ExprIx {
        let (Some(target), right) = (node.field("left"), node.field("right")) else {
            return self.walk_children(node);
        };
        if target.is("identifier") && self.special_assignment(target, right) {
            return ExprIx::UNKNOWN;
        }
        let variable = self.variable(target, node);
        let assigned = self.inside(variable.unwrap_or(self.here.symbol), |this| {
            let annotation = node.field("type");
            match annotation.map(|ty| (last_name(ty), ty.text().ends_with(']'))) {
                Some(("TypeAlias", _)) => Assigned { value: this.ty(right), is_annotated: true },
                None | Some(("Final" | "ClassVar", false)) => {
                    Assigned { value: this.value(right), is_annotated: false }
                }
                Some(_) => {
                    let value = this.instance(annotation);
                    this.value_as(right, value);
                    Assigned { value, is_annotated: true }
                }
            }
        });
        match variable {
            Some(variable) => self.give(variable, assigned),
            None => self.assign(target, assigned, node),
        }
        assigned.value
    }

    /// Declares what the first assignment to a name in a module or a class makes.
    fn variable(&mut self, target: Node<'_>, statement: Node<'_>) -> Option<SymbolIx> {
        let name = target.text();
        let kind = match self.scope_kind() {
            ScopeKind::Function | ScopeKind::Block => return None,
            ScopeKind::Members if self.state.in_enum && !name.starts_with('_') => {
                SymbolKind::Variant
            }
            _ if is_constant_name(name) => SymbolKind::Constant,
            ScopeKind::Members => SymbolKind::Field,
            ScopeKind::Module => SymbolKind::Variable,
        };
        let is_known = |symbol: SymbolIx| self.facts[symbol].kind.is_data() || !self.here.inactive;
        if !target.is("identifier") || self.symbol_in(self.here.scope, name).is_some_and(is_known) {
            return None;
        }
        let declaration = Declaration::named(target, statement)?
            .starting_at(statement.parent().unwrap_or(statement))
            .with_short_value(statement.field("right"));
        let symbol = self.declare_unbound(kind, declaration);
        self.bind_in(self.here.scope, name, statement.end(), Meaning::Symbol(symbol));
        if kind == SymbolKind::Variant {
            self.facts[symbol].value = Some(self.here.this);
        }
        Some(symbol)
    }

    /// Gives a value to a name, an attribute or a pattern of them, from the end of `statement`.
    fn assign(&mut self, target: Node<'_>, assigned: Assigned, statement: Node<'_>) {
        match target.kind() {
            "identifier" => self.assign_name(target, assigned, statement),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
                for (part, index) in target.children().zip(0..) {
                    let value = self.project(assigned.value, Projection::Item(index));
                    let assigned = Assigned { value, is_annotated: false };
                    self.descend(part, |this| this.assign(part, assigned, statement));
                }
            }
            "list_splat_pattern" | "list_splat" | "as_pattern_target" => {
                let value = match target.kind() {
                    "as_pattern_target" => assigned.value,
                    _ => self.collection("list", &[assigned.value]),
                };
                if let Some(inner) = target.first() {
                    let assigned = Assigned { value, is_annotated: false };
                    self.descend(inner, |this| this.assign(inner, assigned, statement));
                }
            }
            _ => {
                let written = self.value(target);
                if let Expr::Apply { base, ref arguments } = self.facts[written] {
                    let key = arguments.first().copied();
                    self.note_initialiser(written, assigned.value);
                    self.note_stored_item(base, "dict", key, assigned.value);
                } else if self.state.receiver != target.field_text("object") {
                    self.note_store(written, assigned.value);
                }
                if target.is("attribute") {
                    self.reclassify(written, ReferenceKind::Write);
                    self.note_attribute(target, assigned, statement);
                    // After `self.pet = Dog()`, `self.pet` is a `Dog` for the rest of the block.
                    let block = std::iter::successors(Some(statement), |node| node.parent())
                        .find(|node| node.is("block"));
                    let ty = self.add(Expr::TypeOf(assigned.value));
                    self.narrow(target, ty, true, statement.end()..block.map_or(0, Node::end));
                }
            }
        }
    }

    fn assign_name(&mut self, target: Node<'_>, assigned: Assigned, statement: Node<'_>) {
        let (scope, name) = (self.here.scope, target.text());
        let is_borrowed = self.state.borrowed.contains(&(self.frame(), name.into()));
        if is_borrowed && !statement.is("for_in_clause") {
            self.use_name(target, ReferenceKind::Write);
            if let Some(global) = self.symbol_in(ScopeIx::FILE, name) {
                self.give(global, assigned);
            }
        } else if statement.is("assignment") && !self.is_in_function() {
            let known = self.symbol_in(scope, name);
            self.note_reassignment(name, assigned.value, statement);
            if let Some(variable) = known.or_else(|| self.variable(target, statement)) {
                self.give(variable, assigned);
            }
        } else {
            self.bind_local(name, statement.end(), assigned.value);
        }
    }

    fn note_attribute(&mut self, target: Node<'_>, value: Assigned, statement: Node<'_>) {
        let Some(name) = target.field("attribute") else { return };
        let object = target.field_text("object");
        if self.state.receiver == object || self.is_new_instance(object) {
            let mut symbol = Symbol::new(name.text(), SymbolKind::Field, self.position(name));
            let end = statement.field("type").unwrap_or(target).end() as usize;
            let spelled = target.tree.source.get(target.start() as usize..end);
            let signature = text::signature(spelled.unwrap_or_default());
            symbol.end_line = self.lines.last_line(statement);
            self.state.attributes.push(Attribute { symbol, signature, value });
        }
    }

    /// Handles `__all__ = […]` and `T = TypeVar("T")`, which declare no variable.
    fn special_assignment(&mut self, target: Node<'_>, right: Option<Node<'_>>) -> bool {
        match right {
            Some(right) if target.text() == "__all__" => self.list_exports(right),
            Some(call) if call.is("call") && last_name(call) == "TypeVar" => {
                let generic = self.bind_generic(target.text());
                let keywords =
                    call.items("arguments").filter(|argument| argument.is("keyword_argument"));
                for keyword in keywords {
                    let ty = self.ty(keyword.field("value"));
                    match keyword.field_text("name") {
                        "bound" => self.constrain(generic, &[ty], None),
                        "default" => self.constrain(generic, &[], Some(ty)),
                        _ => {}
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn list_exports(&mut self, list: Node<'_>) {
        self.value(list);
        for name in list.descendants().filter(|part| part.is("string_content")) {
            self.facts.glob_names.get_or_insert_default().push(name.text().into());
            let export = self.name_at(name.text(), u32::MAX - 1);
            self.refer(export, ReferenceKind::Reexport, name);
        }
    }
}

fn decorators(outer: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    outer.children().filter(|child| child.is("decorator")).filter_map(Node::first)
}

/// The signature of a definition ends at its colon, before any comment.
fn header<'t>(declaration: Declaration<'t>, outer: Node<'t>) -> Declaration<'t> {
    let colon = declaration.node.all_children().find(|token| token.text() == ":");
    declaration.starting_at(outer).up_to(colon)
}
