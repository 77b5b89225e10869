//! `KEEPS` between a symbol and what holds it, inherits it or is declared again beside it.

use kg_model::facts::{Expr, Meaning, ScopeKind, Usage, Visibility};
use kg_model::liveness::KeepReason;
use kg_model::{EdgeKind, Family, ReferenceKind, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Findings, conventions};

impl Findings<'_> {
    pub(super) fn add_members(&mut self) {
        let shape = self.shape;
        let exported: FxHashSet<_> = shape.links.clues.exports.iter().map(|it| it.1).collect();
        for module in shape.modules().filter(|&module| shape.family(module).is_resolved()) {
            let facts = &shape.file(module).facts;
            let mut inline: FxHashSet<_> = (facts.exprs.iter())
                .filter_map(|expr| match *expr {
                    Expr::Symbol(symbol) if shape.family(module) == Family::Script => Some(symbol),
                    _ => None,
                })
                .filter(|&symbol| !exported.contains(&SymbolRef { symbol, ..module }))
                .collect();
            // An initialiser that calls something runs, whether or not anything reads its result.
            let calls = facts.references.iter().filter(|it| it.usage == Usage::Call);
            let runs = |&from: &SymbolIx| {
                facts[from].kind.is_data() && shape.family(module) != Family::Rust
            };
            inline.extend(calls.map(|call| call.from).filter(runs));
            // `declare global { … }` adds to declarations elsewhere.
            let in_blocks =
                facts.bindings.iter().filter(|it| facts[it.scope].kind == ScopeKind::Block);
            inline.extend(in_blocks.filter_map(|binding| match binding.meaning {
                Meaning::Symbol(symbol)
                    if shape.family(module) == Family::Script
                        && facts[symbol].parent == Some(SymbolIx::MODULE)
                        && !facts[symbol].kind.is_function() =>
                {
                    Some(symbol)
                }
                _ => None,
            }));
            for at in shape.symbols_in(module.file) {
                match shape.owner(at) {
                    Some(owner) => self.add_member(owner, at),
                    None if inline.contains(&at.symbol) || self.is_inline(at) => {
                        self.keep(shape.parent(at), at, KeepReason::Inline);
                    }
                    None => {}
                }
                if shape[at].parent != Some(SymbolIx::MODULE)
                    && shape[shape.parent(at)].kind == SymbolKind::Namespace
                {
                    self.keep(at, shape.parent(at), KeepReason::Owner);
                }
            }
            self.add_twins(module);
        }
    }

    /// What is kept from further away than its holder.
    pub(super) fn add_kin(&mut self) {
        self.add_macro_inputs();
        self.add_rival_imports();
        self.add_outside_hooks();
        self.add_substitutes();
        self.add_definitions();
    }

    /// A definition is as public as its prototype, and each part of a type as alive as the whole.
    fn add_definitions(&mut self) {
        let kind = EdgeKind::References(ReferenceKind::Declaration);
        for edge in self.shape.links.edges.iter().filter(|edge| edge.kind == kind) {
            self.keep(edge.to, edge.from, KeepReason::Twin);
        }
    }

    /// A macro from outside may make anything of the items that it is given.
    fn add_macro_inputs(&mut self) {
        let shape = self.shape;
        let macros = shape.symbols().filter(|&at| shape[at].kind == SymbolKind::Macro);
        let macros = macros.filter(|&at| shape.family(at) == Family::Rust);
        let own: FxHashSet<_> = macros.map(|at| &shape[at].name).collect();
        for module in shape.modules() {
            let conditions = shape.file(module).facts.conditions.iter();
            for input in
                conditions.filter(|it| it.given_to.as_ref().is_some_and(|name| !own.contains(name)))
            {
                let items = shape.symbols_in(module.file);
                for at in items.filter(|&at| input.lines.contains(&shape[at].position.line)) {
                    self.keep(shape.parent(at), at, KeepReason::Inline);
                }
            }
        }
    }

    /// Whether something that is no member of a type goes with the code around it.
    fn is_inline(&self, at: SymbolRef) -> bool {
        let (shape, family) = (self.shape, self.shape.family(at));
        let symbol = &shape[at];
        match (family, symbol.kind) {
            // Of an object literal, or of an `impl` for a type from outside.
            (Family::Rust, SymbolKind::Method) => {
                !symbol.distinction.is_empty() && !shape.overriding.contains(&at)
            }
            (
                _,
                SymbolKind::Method
                | SymbolKind::Constructor
                | SymbolKind::Field
                | SymbolKind::Namespace,
            ) => true,
            (Family::Rust, _) => !symbol.distinction.is_empty() || symbol.name.starts_with('_'),
            // Its place gives the constants after it their values.
            (Family::Go, SymbolKind::Constant) => {
                !symbol.signature.contains('=') || symbol.signature.contains("iota")
            }
            // Tools and frameworks read a module's settings by name.
            (Family::Python, kind) if kind.is_data() && !symbol.name.starts_with('_') => true,
            // In a test, a type is there to be checked.
            (Family::Script, SymbolKind::Type | SymbolKind::Interface) if shape.is_test(at) => true,
            // A declaration may add to a global one.
            (Family::Script, _) if symbol.signature.starts_with("declare ") => true,
            (Family::Script, SymbolKind::Interface)
                if shape.parent(at).symbol != SymbolIx::MODULE =>
            {
                !shape[shape.parent(at)].kind.is_function()
            }
            _ => {
                symbol.name.starts_with('<')
                    || conventions::is_operator(family, symbol)
                    || symbol.name == "_"
                    || conventions::is_dunder(family, &symbol.name)
            }
        }
    }

    fn add_member(&mut self, owner: SymbolRef, at: SymbolRef) {
        let shape = self.shape;
        let (symbol, holder, family) = (&shape[at], &shape[owner], shape.family(at));
        let overrides = shape.overriding.contains(&at);
        // A call through an interface, or of a namesake, does not show that this type is ever made.
        let is_bound = symbol.kind != SymbolKind::Method || symbol.is_static && !overrides;
        if is_bound || holder.kind.is_interface() {
            self.keep(at, owner, KeepReason::Owner);
        }
        let is_trait_item = family == Family::Rust && !symbol.distinction.is_empty();
        let is_part = match (family, symbol.kind) {
            (Family::Java, kind) if kind.is_type() => {
                symbol.name.starts_with('<') || symbol.signature.contains("companion ")
            }
            // A module's methods are those of the classes that mix it in.
            (Family::Php | Family::Ruby, SymbolKind::Method) => {
                holder.kind == SymbolKind::Interface
            }
            (Family::Rust, SymbolKind::Method) => symbol.name.starts_with('_'),
            // A lambda needs its interface's one method.
            (Family::Java, SymbolKind::Method) => {
                let is_abstract = |&&it: &&SymbolRef| {
                    shape[it].kind == SymbolKind::Method
                        && !shape[it].is_static
                        && !shape[it].signature.contains("default ")
                };
                holder.kind.is_interface()
                    && (holder.signature.contains("@interface")
                        || shape.members.of(owner).iter().filter(is_abstract).eq([&at]))
            }
            (Family::Python, kind) if kind.is_type() => symbol.is_exported(),
            (_, SymbolKind::Method) => {
                !matches!(
                    holder.kind,
                    SymbolKind::Class
                        | SymbolKind::Struct
                        | SymbolKind::Enum
                        | SymbolKind::Function
                ) && (family != Family::Go || holder.kind.is_interface())
            }
            (_, kind) => kind != SymbolKind::Constructor,
        };
        let reason = if is_part {
            KeepReason::Part
        } else if conventions::is_called_by_runtime(family, symbol) {
            KeepReason::Runtime
        } else if !overrides && (is_trait_item || conventions::is_marked_override(symbol)) {
            KeepReason::Override
        } else if self.may_be_called_from_outside(owner, at) {
            KeepReason::PublicMember
        } else {
            return;
        };
        self.keep(owner, at, reason);
    }

    fn may_be_called_from_outside(&self, owner: SymbolRef, member: SymbolRef) -> bool {
        let (shape, family) = (self.shape, self.shape.family(member));
        let is_managed = conventions::may_be_registered(family, &shape[owner]);
        shape.is_public(member)
            && match family {
                // Any exported method may satisfy an interface from outside.
                Family::Go => true,
                // Templates and frameworks call these by names that they compute.
                Family::Php | Family::Ruby => true,
                Family::Rust => {
                    is_managed
                        || shape.is_in_library(member)
                            && shape[owner].is_exported()
                            && shape[member].distinction.is_empty()
                }
                Family::Python | Family::Script => {
                    is_managed
                        || shape.is_in_library(member)
                        || shape.function_around(owner).is_some()
                }
                _ => is_managed,
            }
    }

    fn add_outside_hooks(&mut self) {
        let shape = self.shape;
        for (ty, base) in &shape.links.clues.outside_bases {
            let family = shape.family(*ty);
            if family == Family::Go || !shape[*ty].kind.is_type() && family != Family::Script {
                continue;
            }
            // A mixin's methods are hooks of the classes that it is mixed into.
            for holder in shape.bases.closure([*ty]) {
                for &member in shape.members.of(holder) {
                    let symbol = &shape[member];
                    let is_sealed = match family {
                        Family::Python => symbol.name.starts_with("__"),
                        Family::Java => !shape.is_public(member) || symbol.is_static,
                        // An outside base may call a private virtual method, or an engine one by name.
                        Family::C | Family::CSharp | Family::Ruby => false,
                        _ => symbol.visibility == Visibility::Private,
                    };
                    let is_public = !symbol.name.starts_with('_');
                    if symbol.kind == SymbolKind::Method
                        && !is_sealed
                        && conventions::may_call_back(base, is_public)
                    {
                        self.keep(holder, member, KeepReason::OutsideBase);
                    }
                }
            }
        }
    }

    /// Members of one name that a type gets from several sides stand in for each other.
    fn add_substitutes(&mut self) {
        let shape = self.shape;
        for ty in shape.symbols() {
            let (bases, family) = (shape.bases.of(ty), shape.family(ty));
            if bases.is_empty() || matches!(family, Family::Go | Family::Rust) {
                continue;
            }
            let is_unlinked = |&member: &SymbolRef| {
                shape[member].visibility != Visibility::Private || family != Family::Java
            };
            let mut first = FxHashMap::<&str, (SymbolRef, SymbolRef)>::default();
            for holder in shape.bases.closure([ty]) {
                for member in shape.members.of(holder).iter().copied().filter(is_unlinked) {
                    let symbol = &shape[member];
                    let (nearer_holder, nearer) =
                        *first.entry(&symbol.name).or_insert((holder, member));
                    let is_linked = shape.overriding.contains(&nearer)
                        && (nearer_holder == ty || bases.len() == 1);
                    if nearer_holder == holder
                        || is_linked
                        || conventions::is_called_by_runtime(family, symbol)
                    {
                        continue;
                    }
                    for (from, to) in [(member, nearer), (nearer, member)] {
                        if shape[to].kind == SymbolKind::Method {
                            self.keep(from, to, KeepReason::Substitute);
                        }
                    }
                }
            }
        }
    }

    /// Where a name is imported on one branch and bound otherwise on another, its uses show only one.
    fn add_rival_imports(&mut self) {
        let shape = self.shape;
        let mut rivals = FxHashSet::default();
        for module in shape.modules() {
            let facts = &shape.file(module).facts;
            let mut counts = FxHashMap::<_, u32>::default();
            facts
                .bindings
                .iter()
                .for_each(|it| *counts.entry((it.scope, &it.name)).or_default() += 1);
            let repeated = facts.bindings.iter().filter(|it| counts[&(it.scope, &it.name)] > 1);
            rivals.extend(repeated.filter_map(|binding| match binding.meaning {
                Meaning::Alias { target, .. } => Some((module.file, facts.spelled_name(target)?)),
                _ => None,
            }));
        }
        for edge in &shape.links.edges {
            if edge.kind == EdgeKind::References(ReferenceKind::Import)
                && rivals.contains(&(edge.from.file, shape[edge.to].name.as_str()))
            {
                self.keep_at(edge.from, edge.to, KeepReason::Twin, edge.evidence.position.line);
            }
        }
    }

    /// Conditional definitions, accessors and merged declarations: a use names only one of them.
    fn add_twins(&mut self, module: SymbolRef) {
        let shape = self.shape;
        let mut first = FxHashMap::default();
        for at in shape.symbols_in(module.file) {
            let symbol = &shape[at];
            let key = (symbol.parent, &symbol.qualified_name, &symbol.distinction);
            let twin = *first.entry(key).or_insert(at);
            if twin != at && !matches!(shape.family(at), Family::Go | Family::Java) {
                self.keep(twin, at, KeepReason::Twin);
                self.keep(at, twin, KeepReason::Twin);
            }
        }
    }
}
