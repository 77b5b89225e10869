//! C#: files, namespaces and usings. Types and members are in `declarations`, code in `body`.

mod body;
mod declarations;
mod directives;
mod extensions;
mod functions;
mod generated;
mod patterns;
pub(super) mod razor;
mod strings;
mod types;
mod values;
pub(super) mod xaml;

use kg_model::facts::{
    BindingIx, Condition, Expr, ExprIx, Meaning, Scope, ScopeIx, ScopeKind, Word, protocol,
};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx};

use self::directives::{Directives, Keep};
use crate::extract::extractor::Extractor;
use crate::extract::parse;
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "if_statement",
    "for_statement",
    "foreach_statement",
    "while_statement",
    "do_statement",
    "case",
    "switch_expression_arm",
    "catch_clause",
    "conditional_expression",
    "&&",
    "||",
    "??",
];

pub(super) const PLACES: &[(&str, &str)] = &[
    ("class C { object o = ", "; }"),
    ("class C { void M() { ", " } }"),
    ("class C { ", " }"),
    ("", ""),
    ("", " class C {}"),
];

/// Each level repeats the whole path, so namespaces and types that nest deeper add nothing to it.
const MAX_PATH_BYTES: usize = 512;
const MAX_SEGMENTS: usize = 32;

#[derive(Default)]
struct CSharp {
    directives: Directives,
    /// The namespaces and types around the walk, dotted.
    path: Name,
    /// The innermost namespace, where extension methods are found.
    namespace: Option<ScopeIx>,
    /// Holds the top-level statements, whose names other files do not see.
    program: Option<ScopeIx>,
    /// What stands before the innermost `?.`.
    tested: Option<ExprIx>,
    /// The `field` of the latest property.
    backing_field: Option<BindingIx>,
    /// The `extension` block whose members are being declared.
    extension: Option<extensions::Block>,
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let directives = Directives::of(source);
    let mut keep = Keep::WholeBranches;
    let mut tree = parse(language, source, &directives.repair(source, keep))?;
    if tree.first_error.is_some() && directives.inactive().next().is_some() {
        let plain = parse(language, source, &directives.repair(source, Keep::DefaultBuild))?;
        if plain.first_error.is_none_or(|error| Some(error) > tree.first_error) {
            (tree, keep) = (plain, Keep::DefaultBuild);
        }
    }
    let mut walk = Extractor::new(language, &tree, CSharp::default());
    for range in directives.inactive() {
        let lines = walk.lines.line(range.start as u32)..=walk.lines.line(range.end as u32 - 1);
        walk.facts.conditions.push(Condition { given_to: None, lines, bindings: 0..0 });
    }
    for range in directives.left_out(keep) {
        let first = walk.lines.line(range.start as u32);
        for (text, line) in source.get(range).unwrap_or_default().lines().zip(first..) {
            let names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            names.filter(|name| !name.is_empty()).for_each(|name| walk.word(name, line));
        }
    }
    walk.state.directives = directives;
    walk.share("");
    walk.walk_children(tree.root());
    walk.keep_distinctions_of_overloads();
    Ok(walk.finish(&tree))
}

impl Extractor<'_, CSharp> {
    fn namespace(&mut self, node: Node<'_>) {
        let (path, namespace) = (self.state.path.clone(), self.state.namespace);
        self.restoring(|this| {
            for segment in node.field("name").map(segments).unwrap_or_default() {
                let path = this.enter(segment);
                this.state.namespace = Some(this.open_namespace(&path));
            }
            this.facts.package.get_or_insert_with(|| this.state.path.clone());
            for part in node.children().filter(|part| part.role() != "name") {
                this.value(part);
            }
        });
        (self.state.path, self.state.namespace) = (path, namespace);
    }

    /// Adds a namespace or a type to the path, and returns that.
    fn enter(&mut self, name: &str) -> Name {
        let path = &mut self.state.path;
        if path.len() + name.len() < MAX_PATH_BYTES {
            path.extend((!path.is_empty()).then_some('.'));
            path.push_str(name);
        }
        path.clone()
    }

    fn using(&mut self, node: Node<'_>) {
        let Some(written) = node.children().find(|part| part.role() != "name") else { return };
        let (alias, is_global) = (node.field("name"), node.has_token("global"));
        let target = match alias.is_some() || node.has_token("static") {
            true => self.type_apart_from_usings(written),
            false => self.used_namespace(written),
        };
        let mut item = target;
        while let Expr::Apply { base, .. } = self.facts[item] {
            item = base;
        }
        if is_global {
            self.start_at_namespace(item);
        }
        self.import(item, written, false, false);
        match alias {
            None if !is_global => self.glob(target, node, false),
            _ => {
                let name = alias.map_or(protocol::EVERYTHING, identifier);
                self.bind(name, Meaning::Alias { target, reexported: is_global });
            }
        }
    }

    /// The usings of one scope do not see each other, so a twin without them does the look-up.
    fn type_apart_from_usings(&mut self, node: Node<'_>) -> ExprIx {
        self.restoring(|this| {
            let parent = this.facts[this.here.scope].parent;
            let twin = Scope { kind: ScopeKind::Module, parent, owner: SymbolIx::MODULE };
            this.here.scope = this.facts.add_scope(twin);
            this.share(&this.state.path.clone());
            let ty = this.ty(node);
            this.reclassify(ty, ReferenceKind::Import);
            ty
        })
    }

    /// Even the twin sees global usings, which would otherwise all wait for each other.
    fn start_at_namespace(&mut self, mut path: ExprIx) {
        while let Expr::Member { object, .. } = self.facts[path] {
            if let Expr::Name { name, .. } = &self.facts[object] {
                self.facts[object] = Expr::Namespace(name.clone());
            }
            path = object;
        }
    }

    /// A namespace's name may start in any namespace around it, the innermost first.
    fn used_namespace(&mut self, node: Node<'_>) -> ExprIx {
        let (written, path) = (segments(node).join("."), self.state.path.clone());
        let absolute = self.add(Expr::Namespace(written.as_str().into()));
        if path.is_empty() || node.text().starts_with("global::") {
            return absolute;
        }
        let ends = std::iter::once(path.len()).chain(path.rmatch_indices('.').map(|(dot, _)| dot));
        let relative = ends
            .filter_map(|end| path.get(..end))
            .map(|outer| self.add(Expr::Namespace(ecow::eco_format!("{outer}.{written}"))));
        let choices = relative.chain([absolute]).collect();
        self.add(Expr::First(choices))
    }

    fn top_level_statement(&mut self, node: Node<'_>) {
        self.restoring(|this| {
            this.here.scope = this.state.program.unwrap_or_else(|| this.open(ScopeKind::Block));
            this.state.program = Some(this.here.scope);
            this.walk_children(node);
        });
    }

    /// Notes a name that is used where no reference can be recorded.
    fn word(&mut self, text: &str, line: u32) {
        self.facts.words.push(Word { text: text.into(), line, is_prefix: false });
    }
}

/// `@class` is the name `class`.
fn identifier(node: Node<'_>) -> &str {
    node.text().trim_start_matches('@')
}

fn segments(name: Node<'_>) -> Vec<&str> {
    let parts = std::iter::once(name).chain(name.descendants());
    let names = parts.filter(|part| part.is("identifier") && part.role() != "alias");
    names.take(MAX_SEGMENTS).map(identifier).collect()
}

fn has_modifier(node: Node<'_>, word: &str) -> bool {
    node.children().any(|part| part.is("modifier") && part.text() == word)
}

fn children_of<'t>(node: Node<'t>, kind: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    node.child(kind).into_iter().flat_map(Node::children)
}
