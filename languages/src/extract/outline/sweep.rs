//! Turns a query's matches into facts, in one pass in document order.

use kg_model::facts::{Expr, ExprIx, ScopeIx, ScopeKind};
use kg_model::{FileFacts, Language, Name, SymbolIx};
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Query;

use super::query::Mark;
use crate::extract::extractor::{Extractor, Surroundings, Walk};
use crate::extract::tree::{Node, Tree};

/// What lies inside more scopes than this is left out.
const MAX_NESTING: usize = 64;

pub(super) type Outliner<'s> = Extractor<'s, State>;

#[derive(Default)]
pub(super) struct State {
    /// For each node that the sweep is in: the first place after it, and the context around it.
    frames: Vec<(u32, Surroundings)>,
    /// A value of which nothing is known, so that its members are external unless they have namesakes.
    pub opaque: Option<ExprIx>,
    /// The text of a `@doc` until a definition takes it, and the last line on which that may start.
    pub doc: Option<(String, u32)>,
    /// The names that `@public` lists, if the file has such a list.
    pub public: Option<FxHashSet<Name>>,
    /// The functions of which only the `head` has been seen, by scope, name and arity.
    pub heads: FxHashMap<(ScopeIx, Name, String), SymbolIx>,
    /// The `@optional`, `@variadic` and `@private` nodes, by place.
    pub traits: FxHashMap<u32, &'static str>,
    /// The members that `@owner` has given to a symbol.
    pub tables: FxHashMap<SymbolIx, ScopeIx>,
    pub imported_modules: FxHashSet<Name>,
    pub sections: usize,
}

pub(super) fn extract(
    language: Language,
    tree: &Tree<'_>,
    query: &Query,
    marks: Vec<Mark<'_>>,
) -> FileFacts {
    let mut outliner = Outliner::new(language, tree, State::default());
    let uses = |capture| query.capture_index_for_name(capture).is_some();
    let mut settings = (0..query.pattern_count()).flat_map(|it| query.property_settings(it));
    if uses("package") || settings.any(|it| &*it.key == "shared") {
        outliner.share("");
    }
    if uses("export") {
        outliner.facts.exports = outliner.restoring(|this| this.open(ScopeKind::Block));
    }
    let traits = marks.iter().filter(|it| matches!(it.role, "optional" | "variadic" | "private"));
    outliner.state.traits = traits.map(|it| (it.node.places().start, it.role)).collect();
    for listed in marks.iter().filter(|it| it.role == "public") {
        outliner.state.public.get_or_insert_default().insert(listed.node.text().into());
    }
    let mut ignored_until = 0;
    for mark in &marks {
        let places = mark.node.places();
        outliner.leave_before(places.start);
        if mark.role == "ignore" {
            ignored_until = ignored_until.max(places.end);
        } else if places.start >= ignored_until && outliner.state.frames.len() < MAX_NESTING {
            outliner.take(mark);
        }
    }
    outliner.keep_distinctions_of_overloads();
    outliner.finish(tree)
}

impl Outliner<'_> {
    /// Puts the context back once the sweep has passed `node`.
    pub(super) fn enter(&mut self, node: Node<'_>) {
        self.state.frames.push((node.places().end, self.here.clone()));
    }

    pub(super) fn opaque(&mut self) -> ExprIx {
        if let Some(known) = self.state.opaque {
            return known;
        }
        let callee = self.builtin("?", &[]);
        let call = self.add(Expr::Call { callee, arguments: [].into(), expected: ExprIx::UNKNOWN });
        *self.state.opaque.insert(call)
    }

    /// The path of the innermost namespace.
    pub(super) fn namespace(&self) -> &str {
        let mut scopes = std::iter::successors(Some(self.here.scope), |&it| self.facts[it].parent);
        scopes.find_map(|scope| self.facts.shared_path(scope)).unwrap_or_default()
    }

    fn leave_before(&mut self, place: u32) {
        while let Some((_, outer)) = self.state.frames.pop_if(|(end, _)| *end <= place) {
            self.here = outer;
        }
    }

    fn take(&mut self, mark: &Mark<'_>) -> Option<()> {
        match mark.role {
            "scope" if mark.is("members") => {
                self.enter(mark.node);
                self.open_members();
            }
            "scope" => {
                self.enter(mark.node);
                self.open(ScopeKind::Block);
            }
            "doc" => self.document(mark),
            "package" => self.package(mark)?,
            "local" if mark.is("this") => self.bind_own_type(mark.node),
            "local" => self.bind_variable(mark.node, mark),
            "local.type" => _ = self.bind_generic(mark.node.text()),
            "export" => self.export(mark)?,
            "export.names" => self.alias_members(self.namespace().into(), mark.node, ScopeIx::FILE),
            "import" => self.import_file(mark)?,
            "use" => self.use_paths(mark),
            "call" | "reference" | "reference.type" | "reference.module" | "base" => {
                self.site(mark)?;
            }
            role => self.define(role.strip_prefix("definition.")?, mark)?,
        }
        Some(())
    }
}

/// The query finds everything, so there is nothing to walk.
impl Walk for Outliner<'_> {
    fn visit(&mut self, _: Node<'_>) -> ExprIx {
        ExprIx::UNKNOWN
    }

    fn visit_as(&mut self, _: Node<'_>, _: ExprIx) -> ExprIx {
        ExprIx::UNKNOWN
    }

    fn is_contextual(_: Node<'_>) -> bool {
        false
    }

    fn visit_type(&mut self, _: Node<'_>) -> ExprIx {
        ExprIx::UNKNOWN
    }
}
