//! What every language's walk shares: scopes, bindings and expressions.

use std::ops::Range;

use kg_model::facts::{
    Binding, BindingIx, Callable, CallableIx, Expr, ExprIx, Glob, Import, Literal, Meaning,
    Problem, ProblemKind, Projection, Scope, ScopeIx, ScopeKind, protocol,
};
use kg_model::{FileFacts, Language, Name, Position, ReferenceKind, SymbolIx};
use rustc_hash::FxHashMap;

use super::flow::{Jump, NarrowedMember};
use super::text::Lines;
use super::tree::{Node, Tree};

/// Deeper code is left out, and the file is listed as partly parsed.
const MAX_DEPTH: u32 = 2000;
const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

/// Collects one file's facts. Each language adds its walk as methods of `Extractor<ItsState>`.
pub(crate) struct Extractor<'s, L> {
    pub facts: FileFacts,
    pub lines: Lines<'s>,
    pub here: Surroundings,
    pub state: L,
    /// The text of each function, to which complexity is attributed.
    pub(crate) function_spans: Vec<(Range<u32>, SymbolIx)>,
    pub(crate) narrowed: Vec<NarrowedMember>,
    pub(crate) jumps: Vec<Jump>,
    latest: FxHashMap<(ScopeIx, Name), BindingIx>,
    depth: u32,
}

/// Where the walk is.
#[derive(Clone)]
pub(crate) struct Surroundings {
    pub scope: ScopeIx,
    pub symbol: SymbolIx,
    /// What the qualified names of new symbols start with.
    pub qualifier: Name,
    /// The function that `return` leaves.
    pub callable: Option<CallableIx>,
    /// What the surroundings of a closure expect it to return.
    pub expected_result: ExprIx,
    /// The members of the type that `this` and `super` belong to.
    pub members: Option<ScopeIx>,
    pub this: ExprIx,
    pub inactive: bool,
    pub in_test: bool,
}

/// A language's walk over statements and expressions.
pub(crate) trait Walk {
    const HAS_EXTENSION_FUNCTIONS: bool = false;

    /// Records what `node` declares and uses, and returns its value.
    fn visit(&mut self, node: Node<'_>) -> ExprIx;

    /// As [`Walk::visit`], where the surroundings say which type is expected.
    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx;

    /// Whether the node takes its type from its surroundings, as a closure does.
    fn is_contextual(node: Node<'_>) -> bool;

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx;
}

impl<'s, L> Extractor<'s, L>
where
    Self: Walk,
{
    pub fn new(language: Language, tree: &Tree<'s>, state: L) -> Self {
        let lines = Lines::new(tree.source);
        let here = Surroundings {
            scope: ScopeIx::FILE,
            symbol: SymbolIx::MODULE,
            qualifier: Name::default(),
            callable: None,
            expected_result: ExprIx::UNKNOWN,
            members: None,
            this: ExprIx::UNKNOWN,
            inactive: false,
            in_test: false,
        };
        let facts = FileFacts::new(language, lines.count());
        let latest = FxHashMap::default();
        Self {
            facts,
            lines,
            here,
            state,
            function_spans: Vec::new(),
            narrowed: Vec::new(),
            jumps: Vec::new(),
            latest,
            depth: 0,
        }
    }

    pub fn finish(mut self, tree: &Tree<'_>) -> FileFacts {
        if let Some(offset) = tree.first_error {
            self.report(ProblemKind::SyntaxError, offset);
        }
        self.count_complexity(tree);
        self.facts.line_hashes = tree.source.lines().map(FileFacts::hash_line).collect();
        let statements = tree.root().children().filter(|node| !node.is_comment());
        self.facts.statements = statements
            .map(|node| self.lines.line(node.start())..=self.lines.last_line(node))
            .collect();
        let family = self.facts.language.family();
        if family.is_resolved() {
            self.facts.words.extend(super::words::of(family, tree, &self.lines));
            let in_tree = super::occurrences::of_tree(&self.facts, tree, &self.lines);
            self.facts.occurrences.extend(in_tree);
        }
        self.facts.initialisers.sort_unstable();
        self.facts.stores.sort_unstable();
        self.facts.annotations.sort_by_key(|it| (it.on, it.position));
        self.facts.initialisers.shrink_to_fit();
        self.facts.exprs.shrink_to_fit();
        self.facts.references.shrink_to_fit();
        self.facts.bindings.shrink_to_fit();
        self.facts.symbols.shrink_to_fit();
        self.facts
    }

    /// Runs one level of a recursive walk, within the bound on depth and with stack to spare.
    pub fn descend<T>(&mut self, node: Node<'_>, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.report(ProblemKind::TooDeep, node.start());
            return None;
        }
        self.depth += 1;
        let result = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || walk(self));
        self.depth -= 1;
        Some(result)
    }

    pub fn value<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprIx {
        let value = node.into().and_then(|node| self.descend(node, |walk| walk.visit(node)));
        value.unwrap_or(ExprIx::UNKNOWN)
    }

    pub fn value_as<'t>(&mut self, node: impl Into<Option<Node<'t>>>, expected: ExprIx) -> ExprIx {
        let value = match node.into() {
            Some(node) if Self::is_contextual(node) => {
                self.descend(node, |walk| walk.visit_as(node, expected)).unwrap_or(ExprIx::UNKNOWN)
            }
            node => {
                let value = self.value(node);
                if let Expr::Call { expected: slot @ ExprIx::UNKNOWN, .. } = &mut self.facts[value]
                {
                    *slot = expected;
                }
                value
            }
        };
        if matches!(self.facts[expected], Expr::Instance(_)) {
            self.note_initialiser(expected, value);
        }
        value
    }

    pub fn values<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[ExprIx]> {
        nodes.map(|node| self.value(node)).collect()
    }

    /// Walks the children of a node that has no value of its own.
    pub fn walk_children(&mut self, node: Node<'_>) -> ExprIx {
        for child in node.children() {
            self.value(child);
        }
        ExprIx::UNKNOWN
    }

    pub fn ty<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprIx {
        let ty = node.into().and_then(|node| self.descend(node, |walk| walk.visit_type(node)));
        ty.unwrap_or(ExprIx::UNKNOWN)
    }

    pub fn types<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[ExprIx]> {
        nodes.map(|node| self.ty(node)).collect()
    }

    /// A value of the type that `node` spells.
    pub fn instance<'t>(&mut self, node: impl Into<Option<Node<'t>>>) -> ExprIx {
        let ty = self.ty(node);
        self.add(Expr::Instance(ty))
    }

    /// Runs `walk`, then puts the context back.
    pub fn restoring<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here.clone();
        let result = walk(self);
        self.here = outer;
        result
    }

    pub fn in_block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here.scope;
        self.open(ScopeKind::Block);
        let result = walk(self);
        self.here.scope = outer;
        result
    }

    /// Moves into a new scope, until the context is restored.
    pub fn open(&mut self, kind: ScopeKind) -> ScopeIx {
        let scope = Scope { kind, parent: Some(self.here.scope), owner: self.here.symbol };
        self.here.scope = self.facts.add_scope(scope);
        self.here.scope
    }

    /// Moves into the members of a type, which `this` then means.
    pub fn open_members(&mut self) -> ScopeIx {
        let members = self.open(ScopeKind::Members);
        self.here.members = Some(members);
        self.here.this = self.add(Expr::This(members));
        members
    }

    /// Merges the current scope, which must be the newest, with every other scope of this path, as
    /// each `namespace Shop { … }` is merged with the others.
    pub fn share(&mut self, path: &str) {
        self.facts.shared_scopes.push((self.here.scope, path.into()));
    }

    /// Moves into the namespace with this whole dotted path.
    pub fn open_namespace(&mut self, path: &str) -> ScopeIx {
        let scope = self.open(ScopeKind::Module);
        self.share(path);
        scope
    }

    /// Moves into a function, whose shape the walk then fills in.
    pub fn open_function(&mut self) -> CallableIx {
        let scope = Some(self.open(ScopeKind::Function));
        let callable = self.facts.add_callable(Callable { scope, ..Callable::default() });
        (self.here.callable, self.here.expected_result) = (Some(callable), ExprIx::UNKNOWN);
        callable
    }

    pub fn scope_kind(&self) -> ScopeKind {
        self.facts[self.here.scope].kind
    }

    /// Binds a name in the whole of the current scope.
    pub fn bind(&mut self, name: &str, meaning: Meaning) -> BindingIx {
        self.bind_in(self.here.scope, name, 0, meaning)
    }

    pub fn bind_local(&mut self, name: &str, from: u32, value: ExprIx) -> BindingIx {
        self.bind_in(self.here.scope, name, from, Meaning::Local(value))
    }

    pub fn bind_in(
        &mut self,
        scope: ScopeIx,
        name: &str,
        from: u32,
        meaning: Meaning,
    ) -> BindingIx {
        let inactive = self.here.inactive;
        let binding =
            Binding { name: name.into(), scope, from, until: u32::MAX, inactive, meaning };
        let binding = self.facts.add_binding(binding);
        self.latest.insert((scope, name.into()), binding);
        binding
    }

    /// The latest binding of `name` that the walk has made in `scope`.
    pub fn bound_in(&self, scope: ScopeIx, name: &str) -> Option<BindingIx> {
        self.latest.get(&(scope, name.into())).copied()
    }

    pub fn symbol_in(&self, scope: ScopeIx, name: &str) -> Option<SymbolIx> {
        match self.facts[self.bound_in(scope, name)?].meaning {
            Meaning::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// As [`Self::bound_in`], in the current scope or one around it.
    pub fn bound(&self, name: &str) -> Option<BindingIx> {
        std::iter::successors(Some(self.here.scope), |&scope| self.facts[scope].parent)
            .find_map(|scope| self.bound_in(scope, name))
    }

    /// Binds a type parameter. Its bounds come later, since they may mention it.
    pub fn bind_generic(&mut self, name: &str) -> BindingIx {
        self.bind(name, Meaning::TypeParameter { bounds: Default::default(), default: None })
    }

    pub fn constrain(&mut self, generic: BindingIx, more: &[ExprIx], fallback: Option<ExprIx>) {
        if let Meaning::TypeParameter { bounds, default } = &mut self.facts[generic].meaning {
            bounds.extend_from_slice(more);
            *default = fallback.or(*default);
        }
    }

    pub fn import(&mut self, source: ExprIx, at: Node<'_>, type_only: bool, deferred: bool) {
        let position = self.position(at);
        self.facts.imports.push(Import { source, position, type_only, deferred });
    }

    /// Binds `name` to what `target` names, which the file imports at `at`.
    pub fn alias(&mut self, name: &str, target: ExprIx, at: Node<'_>, reexported: bool) {
        self.bind(name, Meaning::Alias { target, reexported });
        let kind = if reexported { ReferenceKind::Reexport } else { ReferenceKind::Import };
        self.refer(target, kind, at);
    }

    pub fn glob(&mut self, source: ExprIx, at: Node<'_>, reexported: bool) {
        let line = self.lines.line(at.start());
        self.facts.globs.push(Glob { scope: self.here.scope, source, line, reexported });
    }

    pub fn add(&mut self, expr: Expr) -> ExprIx {
        self.facts.add_expr(expr)
    }

    pub fn name(&mut self, node: Node<'_>) -> ExprIx {
        self.name_at(node.text(), node.start())
    }

    pub fn name_at(&mut self, name: &str, at: u32) -> ExprIx {
        self.add(Expr::Name { name: name.into(), scope: self.here.scope, at })
    }

    pub fn member(&mut self, object: ExprIx, name: &str) -> ExprIx {
        let scope = Self::HAS_EXTENSION_FUNCTIONS.then_some(self.here.scope);
        self.add(Expr::Member { object, name: name.into(), scope })
    }

    pub fn either(&mut self, values: &[ExprIx]) -> ExprIx {
        match *values {
            [] => ExprIx::UNKNOWN,
            [only] => only,
            _ => self.add(Expr::Either(values.into())),
        }
    }

    pub fn literal(&mut self, literal: Literal) -> ExprIx {
        self.add(Expr::Literal(literal))
    }

    pub fn project(&mut self, of: ExprIx, how: Projection) -> ExprIx {
        self.add(Expr::Project { of, how })
    }

    /// One of the language's own types, with generic arguments.
    pub fn builtin(&mut self, name: &str, arguments: &[ExprIx]) -> ExprIx {
        let base = self.add(Expr::Builtin(name.into()));
        self.apply(base, arguments.into())
    }

    /// What an untyped parameter holds, going by its default. A literal default says little: a caller
    /// of `def open(path="")` may still pass one of the project's own types.
    pub fn untyped_parameter(&mut self, default: ExprIx) -> ExprIx {
        match self.facts[default].literal() {
            Some(literal) if literal != Literal::Null => {
                self.builtin_instance(protocol::OPAQUE, &[])
            }
            _ => default,
        }
    }

    pub fn builtin_instance(&mut self, name: &str, arguments: &[ExprIx]) -> ExprIx {
        let ty = self.builtin(name, arguments);
        self.add(Expr::Instance(ty))
    }

    pub fn apply(&mut self, base: ExprIx, arguments: Box<[ExprIx]>) -> ExprIx {
        if arguments.is_empty() { base } else { self.add(Expr::Apply { base, arguments }) }
    }

    pub fn collection(&mut self, ty: &str, items: &[ExprIx]) -> ExprIx {
        self.add(Expr::Collection { ty: ty.into(), items: items.into() })
    }

    pub fn super_value(&mut self) -> ExprIx {
        self.here.members.map_or(ExprIx::UNKNOWN, |members| self.add(Expr::Super(members)))
    }

    /// The nth parameter of a closure whose type comes from its surroundings.
    pub fn parameter_of(&mut self, function: ExprIx, index: usize) -> ExprIx {
        if function == ExprIx::UNKNOWN {
            return ExprIx::UNKNOWN;
        }
        self.add(Expr::ParameterOf { function, index: index as u32 })
    }

    /// Gives the current closure the result type of `function`, the type that its surroundings expect.
    pub fn expect_result(&mut self, function: ExprIx) {
        if function != ExprIx::UNKNOWN {
            self.here.expected_result = self.project(function, Projection::Result);
        }
    }

    /// Walks what the current function returns.
    pub fn returned(&mut self, node: Option<Node<'_>>) -> ExprIx {
        let Some(callable) = self.here.callable else { return self.value(node) };
        let declared = self.facts[callable].returns;
        let expected = match declared {
            Some(ty) if node.is_some() => self.add(Expr::Instance(ty)),
            _ => self.here.expected_result,
        };
        let value = self.value_as(node, expected);
        match declared {
            Some(ty) => self.note_initialiser(ty, value),
            None => self.facts[callable].results.extend(node.map(|_| value)),
        }
        ExprIx::UNKNOWN
    }

    pub fn position(&self, node: Node<'_>) -> Position {
        self.lines.position(node.start())
    }

    pub fn report(&mut self, kind: ProblemKind, offset: u32) {
        if !self.facts.problems.iter().any(|problem| problem.kind == kind) {
            self.facts.problems.push(Problem { kind, line: self.lines.line(offset) });
        }
    }
}
