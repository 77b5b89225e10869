//! Kotlin: a file's header, and what all declarations share.

mod annotations;
mod calls;
mod classes;
mod context;
mod expressions;
mod flow;
mod functions;
mod properties;
mod repair;
mod tokens;
mod types;

use std::ops::Range;

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, ScopeKind, Visibility, protocol};
use kg_model::{FileFacts, Language, Name, SymbolIx, SymbolKind};

use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "if_expression",
    "for_statement",
    "while_statement",
    "do_while_statement",
    "when_entry",
    "catch_block",
    "&&",
    "||",
    "?:",
];

pub(super) const PLACES: &[(&str, &str)] =
    &[("val v = ", "\n"), ("fun f() {\n", "\n}\n"), ("class C {\n", "\n}\n"), ("", "\n")];

const TEST_ANNOTATIONS: &[&str] = &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory"];

#[derive(Default)]
pub(super) struct Kotlin {
    hidden: Vec<Range<u32>>,
    contexts: Vec<context::ContextList>,
    /// What each `this@label` means, innermost last.
    receivers: Vec<(Name, ExprIx)>,
    /// Where the innermost class runs its initialisers: its primary constructor, if it has one.
    initialiser: Option<(SymbolIx, ScopeIx)>,
    /// Where the innermost list of statements ends.
    block_end: u32,
    /// The `it` of the innermost lambda that has one.
    it: Option<ExprIx>,
    in_reparsed_type: bool,
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let repair::Repaired { text, hidden, contexts } = repair::repair(source);
    let tree = crate::extract::parse(language, source, &text)?;
    let mut walk =
        Extractor::new(language, &tree, Kotlin { hidden, contexts, ..Kotlin::default() });
    walk.walk_children(tree.root());
    walk.note_other_contexts(source);
    walk.keep_distinctions_of_overloads();
    Ok(walk.finish(&tree))
}

impl Extractor<'_, Kotlin> {
    fn package_header(&mut self, node: Node<'_>) {
        let parts: Vec<_> = parts_of(node, "qualified_identifier").map(name_of).collect();
        self.facts.package = Some(parts.join(".").into());
    }

    fn import_header(&mut self, node: Node<'_>) {
        let mut parts = parts_of(node, "qualified_identifier");
        let Some(mut last) = parts.next() else { return };
        let mut path = self.add(Expr::Module(name_of(last).into()));
        let mut owner = None;
        for part in parts {
            (owner, last) = (Some(path), part);
            path = self.add(Expr::Member { object: path, name: name_of(part).into(), scope: None });
        }
        self.import(path, last, false, false);
        if node.has_token("*") {
            return self.glob(path, node, false);
        }
        let local = name_of(node.child("identifier").unwrap_or(last));
        self.alias(local, path, last, false);
        if let Some(object) = owner {
            let name = protocol::extension(name_of(last));
            let extension = self.add(Expr::Member { object, name, scope: None });
            self.alias(&protocol::extension(local), extension, last, false);
        }
    }

    fn file_annotation(&mut self, node: Node<'_>) {
        if annotation_name(node).is_some_and(|name| name.text().ends_with("JvmName")) {
            let name = node.descendants().find(|part| part.is("string_content"));
            self.facts.facade = name.map(|name| name.text().into());
        }
        self.annotation(node);
    }

    /// Walks the expression that was blanked just after `node`, with `prefix` put before it.
    fn hidden_after(
        &mut self,
        node: Node<'_>,
        prefix: &str,
        walk: impl FnOnce(&mut Self, Node<'_>),
    ) {
        let next = self.state.hidden.partition_point(|range| range.start < node.end());
        if let Some(range) = self.state.hidden.get(next).cloned()
            && let Some(gap) = node.tree.source.get(node.end() as usize..range.start as usize)
            && (gap.is_empty() || gap.trim() == "by")
            && let Some(tree) = node.tree.reparse(prefix, range, "\n")
            && let Some(expression) = tree.root().first()
        {
            walk(self, expression);
        }
    }

    /// Adds a symbol with the modifiers and annotations of `declaration.node`, and does not bind it.
    fn declare_kotlin(&mut self, kind: SymbolKind, mut declaration: Declaration<'_>) -> SymbolIx {
        let node = declaration.node;
        let is_annotation = |part: &Node<'_>| part.is("annotation");
        let mut words = node.all_children().filter(|part| !part.is("modifiers"));
        let first_word = parts_of(node, "modifiers").find(|part| !is_annotation(part));
        declaration.signature_start = first_word.or(words.next()).unwrap_or(node).start();
        declaration.name = declaration.name.trim_matches('`');
        let is_local = matches!(self.scope_kind(), ScopeKind::Function | ScopeKind::Block);
        let is_top_level = self.here.scope == ScopeIx::FILE;
        let at = self.declare_unbound(kind, declaration);

        let symbol = &mut self.facts[at];
        symbol.visibility = match () {
            () if is_local || has_modifier(node, "private") => Visibility::Private,
            () if has_modifier(node, "internal") || has_modifier(node, "protected") => {
                Visibility::Restricted
            }
            () => Visibility::Public,
        };
        symbol.is_file_local = is_top_level && symbol.visibility == Visibility::Private;
        let annotations = parts_of(node, "modifiers").filter(is_annotation);
        symbol.decorators =
            annotations.filter_map(annotation_name).map(|it| it.text().into()).collect();
        // Like an annotated function, an operator is called by code that never spells its name.
        symbol.decorators.extend(has_modifier(node, "operator").then(|| "operator".into()));
        let mut names = symbol.decorators.iter().filter_map(|name| name.rsplit('.').next());
        symbol.is_test |= names.clone().any(|name| TEST_ANNOTATIONS.contains(&name));
        symbol.is_static = kind == SymbolKind::Variant || names.any(|name| name == "JvmStatic");
        self.inside(at, |this| this.annotations(node.child("modifiers"), None));
        at
    }

    /// Binds a symbol under its name, or as an extension.
    fn bind_symbol(&mut self, symbol: SymbolIx, is_extension: bool) {
        let name = &self.facts[symbol].name;
        let name = if is_extension { protocol::extension(name) } else { name.clone() };
        self.bind(&name, Meaning::Symbol(symbol));
    }

    /// Makes `value` what `this` and `this@label` mean, while `walk` runs.
    fn with_receiver<T>(
        &mut self,
        label: &str,
        value: ExprIx,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.state.receivers.push((label.into(), value));
        let result = walk(self);
        self.state.receivers.pop();
        result
    }
}

/// An identifier without its backticks.
fn name_of(node: Node<'_>) -> &str {
    node.text().trim_matches('`')
}

/// The children of the child of this kind.
fn parts_of<'t>(node: Node<'t>, kind: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    node.child(kind).into_iter().flat_map(Node::children)
}

/// The first named child after this keyword or mark.
fn after_token<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let later = node.all_children().skip_while(|it| !it.kind().is_empty() || it.text() != token);
    later.skip(1).find(|it| !it.kind().is_empty() && !it.is_comment())
}

fn has_modifier(node: Node<'_>, word: &str) -> bool {
    // A repaired modifier's node is shorter than its word.
    parts_of(node, "modifiers").any(|modifier| {
        let rest = node.tree.source.get(modifier.start() as usize..).unwrap_or_default();
        tokens::leading_word(rest) == word
    })
}

fn annotation_name(node: Node<'_>) -> Option<Node<'_>> {
    node.child("constructor_invocation").unwrap_or(node).child("user_type")
}
