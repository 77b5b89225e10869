//! PHP: namespaces, imports and the names of classes.

mod class;
mod doc;
mod expression;
mod flow;
mod function;
mod handlers;
mod literals;
mod schema;

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::extractor::Extractor;
use crate::extract::rewrite::{BLANK, Pattern, Rewriter, Spelling};
use crate::extract::tree::{Node, ParseFailure, Tree};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "else_if_clause",
    "for_statement",
    "foreach_statement",
    "while_statement",
    "do_statement",
    "case_statement",
    "match_conditional_expression",
    "catch_clause",
    "conditional_expression",
    "&&",
    "||",
    "and",
    "or",
    "??",
];

pub(super) const PLACES: &[(&str, &str)] =
    &[("<?php ", ";"), ("<?php ", ""), ("<?php class C { ", " }"), ("<?php try {} ", "")];

/// A longer namespace is cut, since every use of a class repeats it.
const MAX_PATH_BYTES: usize = 512;
const MAX_PATH_PARTS: usize = 8;

pub(super) struct Php {
    /// Dotted.
    namespace: String,
    /// Where classes, functions and constants are declared, however deep they stand.
    declarations: ScopeIx,
    /// The dotted paths that `use` has named, by their alias in lower case.
    imported: FxHashMap<String, String>,
    /// The variables of older scopes are out of sight.
    frame: ScopeIx,
    /// What `self` and `parent` mean.
    class: Option<SymbolIx>,
    parent: ExprIx,
    /// Properties that take their type from what is assigned to them.
    untyped: FxHashSet<SymbolIx>,
    /// What a `@var` comment says of the statement after it. The name may be empty.
    hint: Option<(Name, ExprIx)>,
    /// The initialisers of the untyped properties.
    defaults: Vec<(SymbolIx, ExprIx)>,
    /// Where the closure that answers a route starts, and its name.
    handler: Option<(u32, String)>,
    /// Within a migration's closure, its parameter and the model of the table that it changes.
    blueprint: Option<(Name, String)>,
    /// Whether other code may supply the variables that the file does not assign.
    is_template: bool,
}

/// Valid PHP that the grammar rejects: a cast that discards, and some modifiers of a promoted property.
static REPAIRS: [(Pattern, Spelling); 3] = [
    (Pattern::new(r"(\(void\))"), BLANK),
    (Pattern::new(r"\b((?:(?:final|readonly)\s+)+)(?:public|protected|private)\b"), BLANK),
    (Pattern::new(r"\b(?:public|protected|private)\s+(final)\s"), BLANK),
];

fn repair(source: &str) -> Option<String> {
    Rewriter::new(source).apply(&REPAIRS).finish()
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = crate::extract::parse_or_repair(language, source, source, repair)?;
    Ok(facts_of(language, &tree))
}

/// `language` is PHP, or that of a template whose code `tree` holds.
pub(crate) fn facts_of(language: Language, tree: &Tree<'_>) -> FileFacts {
    let state = Php {
        namespace: String::new(),
        declarations: ScopeIx::FILE,
        imported: FxHashMap::default(),
        frame: ScopeIx::FILE,
        class: None,
        parent: ExprIx::UNKNOWN,
        untyped: FxHashSet::default(),
        hint: None,
        defaults: Vec::new(),
        handler: None,
        blueprint: None,
        is_template: language != super::PHP,
    };
    let mut walk = Extractor::new(language, tree, state);
    walk.share("");
    walk.open(ScopeKind::Block);
    walk.statements(tree.root());
    walk.finish(tree)
}

impl Extractor<'_, Php> {
    /// It lasts until the next one, with or without braces.
    fn namespace(&mut self, node: Node<'_>) {
        let path = dotted(node.field_text("name"));
        self.here.scope = ScopeIx::FILE;
        self.state.declarations =
            if path.is_empty() { ScopeIx::FILE } else { self.open_namespace(&path) };
        self.facts.package.get_or_insert_with(|| path.as_str().into());
        self.state.namespace = path;
        self.state.imported = FxHashMap::default();
        self.open(ScopeKind::Block);
        self.value(node.field("body"));
    }

    fn use_declaration(&mut self, node: Node<'_>) {
        let prefix = dotted(node.child("namespace_name").map_or("", Node::text));
        let clauses = node.field("body").unwrap_or(node).children();
        let mut is_class = node.field("type").is_none();
        for clause in clauses.filter(|it| it.is("namespace_use_clause")) {
            let Some(written) = clause.first() else { continue };
            let (path, last) = (joined(&prefix, &dotted(written.text())), last_name(written));
            let alias = clause.field("alias").unwrap_or(last).text();
            let target = self.declared_at(&path);
            self.import(target, last, false, false);
            self.refer(target, ReferenceKind::Import, last);
            // Outside a group, the first clause's keyword holds for the others too.
            is_class &= node.field("body").is_some() || clause.field("type").is_none();
            if is_class && clause.field("type").is_none() {
                self.state.imported.insert(alias.to_ascii_lowercase(), path);
            } else {
                let meaning = Meaning::Alias { target, reexported: false };
                self.bind_in(self.state.declarations, alias, 0, meaning);
            }
        }
    }

    fn include(&mut self, node: Node<'_>) {
        self.walk_children(node);
        if let Some(path) = node.first().and_then(|it| included_path(it, MAX_PATH_PARTS)) {
            let module = self.add(Expr::Module(path.into()));
            self.import(module, node, false, self.here.callable.is_some());
        }
    }

    /// The dotted path that a class name, or any qualified name, stands for.
    fn whole_path(&self, written: &str) -> String {
        let (first, rest) = written.split_once('\\').unwrap_or((written, ""));
        match self.state.imported.get(&first.to_ascii_lowercase()) {
            Some(path) => joined(path, &dotted(rest)),
            None if first.is_empty() => dotted(rest),
            None if first == "namespace" => joined(&self.state.namespace, &dotted(rest)),
            None => joined(&self.state.namespace, &dotted(written)),
        }
    }

    fn declared_at(&mut self, path: &str) -> ExprIx {
        let (namespace, name) = path.rsplit_once('.').unwrap_or(("", path));
        let namespace = self.add(Expr::Namespace(namespace.into()));
        self.member(namespace, name)
    }

    /// The type that `self`, `static` or `parent` means.
    fn relative_class(&mut self, written: &str) -> Option<ExprIx> {
        Some(match (written, self.state.class) {
            ("self", Some(class)) if !self.is_trait(class) => self.add(Expr::Symbol(class)),
            ("self" | "static" | "$this", _) => self.here.this,
            ("parent", _) => self.state.parent,
            _ => return None,
        })
    }

    fn is_trait(&self, class: SymbolIx) -> bool {
        self.facts[class].kind == kg_model::SymbolKind::Trait
    }

    fn use_qualified(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let declared = self.declared_at(&self.whole_path(node.text()));
        self.refer(declared, kind, last_name(node))
    }

    fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "name" | "qualified_name" | "relative_name" | "relative_scope" => self
                .relative_class(node.text())
                .unwrap_or_else(|| self.use_qualified(node, ReferenceKind::Type)),
            "named_type" | "optional_type" => self.ty(node.first()),
            "union_type" | "disjunctive_normal_form_type" => {
                let parts = self.types(node.children());
                self.either(&parts)
            }
            "intersection_type" => {
                let parts = self.types(node.children());
                self.add(Expr::All(parts))
            }
            "primitive_type" => self.keyword_type(node.text(), &[]).unwrap_or(ExprIx::UNKNOWN),
            "bottom_type" => ExprIx::UNKNOWN,
            // An object stands for its class, as does a string that names one.
            _ => {
                let value = self.value(node);
                let class = self.add(Expr::First([value].into()));
                let made = self.add(Expr::Instance(class));
                self.first_type(&[made, value])
            }
        }
    }

    /// The type of the first of these values that is known.
    fn first_type(&mut self, values: &[ExprIx]) -> ExprIx {
        let first = self.add(Expr::First(values.into()));
        self.add(Expr::TypeOf(first))
    }
}

fn is_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_name")
}

fn last_name(node: Node<'_>) -> Node<'_> {
    node.child("name").unwrap_or(node)
}

fn dotted(written: &str) -> String {
    let written = written.get(..written.floor_char_boundary(MAX_PATH_BYTES)).unwrap_or_default();
    written.trim_matches('\\').replace('\\', ".")
}

fn joined(outer: &str, inner: &str) -> String {
    let dot = if outer.is_empty() || inner.is_empty() { "" } else { "." };
    [outer, dot, inner].concat()
}

/// The text of a string without interpolation or escapes.
fn plain_string(node: Node<'_>) -> Option<&str> {
    let is_plain = matches!(node.kind(), "string" | "encapsed_string")
        && node.children().all(|part| part.is("string_content"));
    node.first().filter(|_| is_plain).map(Node::text)
}

/// A path that starts with a dot is relative to this file's folder.
fn included_path(node: Node<'_>, depth: usize) -> Option<String> {
    let inner = |part: Option<Node<'_>>| included_path(part?, depth.checked_sub(1)?);
    match node.kind() {
        "parenthesized_expression" | "argument" => inner(node.first()),
        "binary_expression" if node.field_text("operator") == "." => {
            Some(inner(node.field("left"))? + &inner(node.field("right"))?)
        }
        "function_call_expression"
            if node.field_text("function").trim_matches('\\') == "dirname" =>
        {
            let mut arguments = node.items("arguments");
            let path = arguments.next()?;
            let levels: usize = arguments.next().map_or(Some(1), |it| it.text().parse().ok())?;
            let (start, levels) = match path.text() {
                "__FILE__" => (".".into(), levels.checked_sub(1)?),
                _ => (inner(Some(path))?, levels),
            };
            (levels <= MAX_PATH_PARTS).then(|| start + &"/..".repeat(levels))
        }
        // A path from the project's root is found as one on the include path is.
        "function_call_expression" if node.field_text("function") == "base_path" => {
            Some(inner(node.items("arguments").next())?.trim_start_matches('/').into())
        }
        "name" if node.text() == "__DIR__" => Some(".".into()),
        "name" if node.text() == "DIRECTORY_SEPARATOR" => Some("/".into()),
        _ => plain_string(node).map(String::from),
    }
}
