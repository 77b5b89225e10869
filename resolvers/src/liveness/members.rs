//! Finds the `KEEPS` edges that follow from containment, inheritance and redeclaration.

use kg_languages::dead_code::{Member, Placed};
use kg_model::facts::{Expr, Meaning, ScopeKind, Usage, Visibility};
use kg_model::liveness::KeepReason;
use kg_model::{EdgeKind, Flag, ReferenceKind, Symbol, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LivenessBuilder;

impl LivenessBuilder<'_> {
    pub(super) fn add_members(&mut self) {
        let checkout = self.checkout;
        let exported: FxHashSet<_> =
            checkout.links.liveness_facts.exports.iter().map(|it| it.1).collect();
        for module in checkout.modules().filter(|&module| checkout.family(module).is_resolved()) {
            let facts = &checkout.file(module).facts;
            let conventions = checkout.conventions(module);
            let exprs = conventions.has_declaration_expressions.then(|| facts.exprs.peek());
            let mut inline: FxHashSet<_> = (exprs.iter().flat_map(|it| it.iter()))
                .filter_map(|expr| match *expr {
                    Expr::Symbol(symbol) => Some(symbol),
                    _ => None,
                })
                .filter(|&symbol| !exported.contains(&SymbolRef { symbol, ..module }))
                .collect();
            // `const handle = register()` runs `register` whether or not anything reads `handle`.
            let references = facts.references.peek();
            let calls = references.iter().filter(|it| it.usage == Usage::Call);
            let runs = |&symbol: &SymbolIx| {
                facts[symbol].kind.is_data()
                    && conventions.initialisers_run
                    && !checkout.understood.contains(&SymbolRef { symbol, ..module })
            };
            inline.extend(calls.map(|call| call.from).filter(runs));
            // `declare global { … }` adds to declarations elsewhere.
            let in_blocks = facts
                .bindings
                .interface()
                .map(|it| it.1)
                .filter(|it| facts[it.scope].kind == ScopeKind::Block);
            inline.extend(in_blocks.filter_map(|binding| match binding.meaning {
                Meaning::Symbol(symbol)
                    if conventions.has_global_blocks
                        && facts[symbol].parent == Some(SymbolIx::MODULE)
                        && !facts[symbol].kind.is_function() =>
                {
                    Some(symbol)
                }
                _ => None,
            }));
            for at in checkout.symbols_in(module.file) {
                match checkout.owner(at) {
                    Some(owner) => self.add_member(owner, at),
                    None if inline.contains(&at.symbol) || self.is_inline(at) => {
                        self.keep(checkout.parent(at), at, KeepReason::Inline);
                    }
                    None => {}
                }
                if checkout[at].parent != Some(SymbolIx::MODULE)
                    && checkout[checkout.parent(at)].kind == SymbolKind::Namespace
                {
                    self.keep(at, checkout.parent(at), KeepReason::Owner);
                }
            }
            self.add_redeclarations(module);
        }
    }

    /// Adds the `KEEPS` edges between symbols that do not contain one another.
    pub(super) fn add_indirect_keeps(&mut self) {
        self.add_macro_inputs();
        self.add_conditional_imports();
        self.add_outside_hooks();
        self.add_substitutes();
        self.add_definitions();
    }

    /// A prototype such as `int area();` keeps its definition alive, and a partial type keeps its
    /// other parts alive.
    fn add_definitions(&mut self) {
        let kind = EdgeKind::References(ReferenceKind::Declaration);
        for edge in self.checkout.links.edges.iter().filter(|edge| edge.kind == kind) {
            self.keep(edge.to, edge.from, KeepReason::Twin);
        }
    }

    /// A macro from a dependency may use any item that it wraps, as in
    /// `lazy_static! { static ref X: T = …; }`, so those items are kept.
    fn add_macro_inputs(&mut self) {
        let checkout = self.checkout;
        let gives_items = |&module: &SymbolRef| {
            checkout.file(module).facts.conditions.iter().any(|it| it.given_to.is_some())
        };
        let families: FxHashSet<_> =
            checkout.modules().filter(gives_items).map(|it| checkout.family(it)).collect();
        let macros = checkout.symbols().filter(|&at| checkout[at].kind == SymbolKind::Macro);
        let macros = macros.filter(|&at| families.contains(&checkout.family(at)));
        let own: FxHashSet<_> = macros.map(|at| &checkout[at].name).collect();
        for module in checkout.modules() {
            let conditions = checkout.file(module).facts.conditions.iter();
            for input in
                conditions.filter(|it| it.given_to.as_ref().is_some_and(|name| !own.contains(name)))
            {
                let items = checkout.symbols_in(module.file);
                for at in items.filter(|&at| input.lines.contains(&checkout[at].position.line)) {
                    self.keep(checkout.parent(at), at, KeepReason::Inline);
                }
            }
        }
    }

    /// Whether a symbol that is not a member of a type is alive whenever the code around it is.
    fn is_inline(&self, at: SymbolRef) -> bool {
        let (checkout, symbol) = (self.checkout, &self.checkout[at]);
        let placed = Placed {
            symbol,
            parent: &checkout[checkout.parent(at)],
            overrides: checkout.overriding.contains(&at),
            is_test: checkout.is_test(at),
        };
        (checkout.conventions(at).is_inline)(&placed).unwrap_or_else(|| {
            use SymbolKind::{Constructor, Field, Method, Namespace};
            // A method with no owner belongs to an object literal, as in `{ run() {} }`, or to an
            // external type.
            matches!(symbol.kind, Method | Constructor | Field | Namespace)
                || symbol.name.starts_with('<')
                || symbol.name == "_"
                || symbol.flags.has(Flag::Operator)
        })
    }

    fn add_member(&mut self, owner: SymbolRef, at: SymbolRef) {
        let checkout = self.checkout;
        let (symbol, holder, conventions) =
            (&checkout[at], &checkout[owner], checkout.conventions(at));
        let overrides = checkout.overriding.contains(&at);
        // An instance method does not keep its class alive: `shape.area()` can reach `Circle.area`
        // although no `Circle` is ever created.
        let is_bound = symbol.kind != SymbolKind::Method || symbol.is_static && !overrides;
        if is_bound || holder.kind.is_interface() {
            self.keep(at, owner, KeepReason::Owner);
        }
        let member = Member {
            symbol,
            holder,
            is_in_library: checkout.is_in_library(at),
            is_in_application: checkout.is_in_application(at),
            is_holder_local: checkout.function_around(owner).is_some(),
            is_only: &|is_alike| {
                checkout.members.of(owner).iter().filter(|&&it| is_alike(&checkout[it])).eq([&at])
            },
        };
        let is_part = (conventions.is_part)(&member).unwrap_or_else(|| {
            use SymbolKind::{Class, Constructor, Enum, Function, Method, Struct};
            match symbol.kind {
                Method => !matches!(holder.kind, Class | Struct | Enum | Function),
                kind => kind != Constructor,
            }
        });
        // The `make` of `@Module({ make() {} }) class App {}` is no method of the class.
        let is_in_decorator = !holder.decorators.is_empty()
            && checkout.parent(at) == owner
            && symbol.position < holder.position;
        let reason = if is_part || is_in_decorator {
            KeepReason::Part
        } else if is_called_by_runtime(symbol) {
            KeepReason::Runtime
        } else if !overrides
            && (symbol.flags.has(Flag::TraitItem) || symbol.flags.has(Flag::Override))
        {
            KeepReason::Override
        } else if checkout.is_public(at)
            && (checkout.may_be_registered(owner) || (conventions.is_called_from_outside)(&member))
        {
            KeepReason::PublicMember
        } else {
            return;
        };
        self.keep(owner, at, reason);
    }

    fn add_outside_hooks(&mut self) {
        let checkout = self.checkout;
        for (ty, base) in &checkout.links.liveness_facts.outside_bases {
            let conventions = checkout.conventions(*ty);
            if !(conventions.can_have_hooks)(checkout[*ty].kind) {
                continue;
            }
            // In `class View(Mixin, framework.Base)`, the framework may call the methods of `Mixin`
            // too.
            for holder in checkout.bases.closure([*ty]) {
                for &member in checkout.members.of(holder) {
                    let symbol = &checkout[member];
                    let is_sealed = (conventions.is_sealed)(symbol, checkout.is_public(member));
                    let is_public = !symbol.name.starts_with('_');
                    if symbol.kind == SymbolKind::Method
                        && !is_sealed
                        && conventions.may_call_back(base, is_public)
                    {
                        self.keep(holder, member, KeepReason::OutsideBase);
                    }
                }
            }
        }
    }

    /// When a type inherits one name from several bases, a use of either member may run the other:
    /// in `class C(A, B)`, `B.run` can call a `self.step()` that `A` defines.
    fn add_substitutes(&mut self) {
        let checkout = self.checkout;
        for ty in checkout.symbols() {
            let (bases, conventions) = (checkout.bases.of(ty), checkout.conventions(ty));
            if bases.is_empty() || !conventions.inherits_members {
                continue;
            }
            let is_unlinked = |&member: &SymbolRef| {
                checkout[member].visibility != Visibility::Private
                    || conventions.overrides_private_members
            };
            let mut first = FxHashMap::<&str, (SymbolRef, SymbolRef)>::default();
            for holder in checkout.bases.closure([ty]) {
                for member in checkout.members.of(holder).iter().copied().filter(is_unlinked) {
                    let symbol = &checkout[member];
                    let (nearer_holder, nearer) =
                        *first.entry(&symbol.name).or_insert((holder, member));
                    let is_linked = checkout.overriding.contains(&nearer)
                        && (nearer_holder == ty || bases.len() == 1);
                    if nearer_holder == holder || is_linked || is_called_by_runtime(symbol) {
                        continue;
                    }
                    for (from, to) in [(member, nearer), (nearer, member)] {
                        if checkout[to].kind == SymbolKind::Method {
                            self.keep(from, to, KeepReason::Substitute);
                        }
                    }
                }
            }
        }
    }

    /// After `try: from fast import dump` and `except ImportError: from slow import dump`, uses of
    /// `dump` resolve to only one import. This keeps both.
    fn add_conditional_imports(&mut self) {
        let checkout = self.checkout;
        let mut rivals = FxHashSet::default();
        for module in checkout.modules() {
            let facts = &checkout.file(module).facts;
            let mut counts = FxHashMap::<_, u32>::default();
            let bindings = || facts.bindings.interface().map(|(_, binding)| binding);
            bindings().for_each(|it| *counts.entry((it.scope, &it.name)).or_default() += 1);
            let repeated = bindings().filter(|it| counts[&(it.scope, &it.name)] > 1);
            rivals.extend(repeated.filter_map(|binding| match binding.meaning {
                Meaning::Alias { target, .. } => Some((module.file, facts.spelled_name(target)?)),
                _ => None,
            }));
        }
        for edge in &checkout.links.edges {
            if edge.kind == EdgeKind::References(ReferenceKind::Import)
                && rivals.contains(&(edge.from.file, checkout[edge.to].name.as_str()))
            {
                self.keep_at(edge.from, edge.to, KeepReason::Twin, edge.evidence.position.line);
            }
        }
    }

    /// A use resolves to only one of several declarations of a name, such as a getter and its
    /// setter or a `def` in each branch of an `if`. So they keep each other alive.
    fn add_redeclarations(&mut self, module: SymbolRef) {
        let checkout = self.checkout;
        let mut first = FxHashMap::default();
        for at in checkout.symbols_in(module.file) {
            let symbol = &checkout[at];
            let key = (symbol.parent, &symbol.qualified_name, &symbol.distinction);
            let twin = *first.entry(key).or_insert(at);
            if twin != at && checkout.conventions(at).allows_redeclaration {
                self.keep(twin, at, KeepReason::Twin);
                self.keep(at, twin, KeepReason::Twin);
            }
        }
    }
}

fn is_called_by_runtime(symbol: &Symbol) -> bool {
    symbol.kind == SymbolKind::Constructor || symbol.flags.has(Flag::RuntimeCalled)
}
