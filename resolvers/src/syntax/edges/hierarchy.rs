//! `EXTENDS`, `IMPLEMENTS` and `OVERRIDES`, where the code declares them.

use kg_languages::modules::In;
use kg_languages::semantics::Want;
use kg_model::facts::{
    Base, BaseKind, CallableIx, Expr, Extension, Meaning, ScopeKind, Visibility, protocol,
};
use kg_model::{EdgeKind, Ownership, ReferenceKind, Rule, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::FxHashMap;

use super::Linker;
use crate::syntax::engine::same_type;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Candidate, Head, Named, Value};

impl Linker<'_> {
    pub(super) fn link_hierarchy(&mut self) {
        let (world, file) = (self.engine.world, self.engine.file);
        let facts = world.facts(file);
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for binding in
            facts.bindings.iter().filter(|binding| facts[binding.scope].kind == ScopeKind::Members)
        {
            if let Meaning::Symbol(symbol) = binding.meaning
                && !binding.name.starts_with('@')
            {
                members.entry(binding.scope).or_default().push(SymbolRef { file, symbol });
            }
        }
        let members_of = |scope| members.get(&scope).map_or(&[][..], Vec::as_slice);
        for symbol in world.symbols(file) {
            for base in &world[symbol].bases {
                self.engine.begin_site();
                self.base(symbol, base, world[symbol].members.map_or(&[], members_of));
            }
            if world[symbol].is_partial {
                self.part(symbol, world[symbol].members.map_or(&[], members_of));
            }
            if self.engine.rules.has_implicit_interfaces && world[symbol].kind.is_type() {
                self.engine.begin_site();
                self.found.method_sets.extend(super::method_sets::of(&mut self.engine, symbol));
            }
        }
        for extension in &facts.extensions {
            self.extension(extension, members_of(extension.members));
        }
        if self.engine.rules.has_includes {
            self.pair_declarations();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        self.found
            .links
            .edges
            .retain(|edge| edge.kind != EdgeKind::Overrides || seen.insert((edge.from, edge.to)));
    }

    /// Another part may be the one that names the bases.
    fn part(&mut self, part: SymbolRef, members: &[SymbolRef]) {
        self.engine.begin_site();
        let (whole, position) = (self.engine.whole(part), self.engine.world[part].position);
        if whole != part {
            let kind = EdgeKind::References(ReferenceKind::Declaration);
            self.add(part, whole, kind, Rule::Scope, position);
        }
        if !members.iter().any(|&member| self.engine.world[member].kind == SymbolKind::Method) {
            return;
        }
        for base in self.engine.direct_bases(whole) {
            members.iter().for_each(|&member| self.overrides(member, &base));
        }
    }

    fn pair_declarations(&mut self) {
        let world = self.engine.world;
        let owners: FxHashMap<_, _> =
            self.found.links.owners.iter().map(|it| (it.member, it.owner)).collect();
        for at in world.symbols(self.engine.file) {
            let (symbol, owner) = (&world[at], owners.get(&at).copied());
            let is_apart = owner.is_some() || symbol.parent == Some(SymbolIx::MODULE);
            if is_apart
                && !symbol.is_declaration
                && (symbol.kind.is_function() || symbol.kind.is_data())
            {
                self.engine.begin_site();
                for declaration in self.engine.declarations(at, owner) {
                    let kind = EdgeKind::References(ReferenceKind::Declaration);
                    self.add(at, declaration, kind, Rule::Scope, symbol.position);
                }
            }
        }
    }

    fn base(&mut self, symbol: SymbolRef, base: &Base, members: &[SymbolRef]) {
        let world = self.engine.world;
        let at = In(symbol.file, base.ty);
        if base.kind == BaseKind::GivenAs {
            let declared = self.engine.named(at, Want::Value).first();
            if let Some(declared) = declared
                .filter(|&declared| declared != symbol && world[declared].kind.is_function())
            {
                self.add(
                    symbol,
                    declared,
                    EdgeKind::Overrides,
                    Rule::InferredType,
                    world[symbol].position,
                );
            }
            return;
        }
        let ty = self.engine.ty(at);
        let parts = match &ty {
            Value::All(parts) => parts,
            _ => ty.alternatives(),
        };
        let written = match world[at] {
            Expr::Apply { base, .. } => In(at.0, base),
            _ => at,
        };
        let written = self.engine.named_type(written).first();
        let is_alias = |&alias: &SymbolRef| {
            world[alias].kind == SymbolKind::Type && !self.engine.rules.has_includes
        };
        let is_companion = |base| world.parent(base) == Some(symbol);
        let alias = written.filter(is_alias);
        let parent = alias.or_else(|| parts.iter().find_map(Value::symbol));
        if let Some(parent) = parent.filter(|&parent| {
            parent != self.engine.whole(symbol)
                && !(base.kind == BaseKind::Singleton && is_companion(parent))
                && base.kind != BaseKind::Underlying
                && world[symbol].kind != SymbolKind::Variant
        }) {
            let is_implemented = match base.kind {
                BaseKind::Implements | BaseKind::Singleton => true,
                _ if !world[parent].kind.is_interface() => false,
                BaseKind::Inherits => !world[symbol].kind.is_interface(),
                _ => world[symbol].kind == SymbolKind::Class && world[symbol].name.starts_with('<'),
            };
            let kind = if is_implemented { EdgeKind::Implements } else { EdgeKind::Extends };
            self.add(symbol, parent, kind, Rule::Hierarchy, base.position);
        }
        // A trait's method does not override a namesake in its supertrait.
        if matches!(base.kind, BaseKind::Extends | BaseKind::Implements | BaseKind::Inherits)
            && !self.engine.rules.has_traits
        {
            for &member in members {
                self.overrides(member, &ty);
            }
        }
    }

    fn extension(&mut self, extension: &Extension, members: &[SymbolRef]) {
        let (world, file) = (self.engine.world, self.engine.file);
        let owner = match self.engine.extended_by(In(file, extension)) {
            Some(Extended::Type(Head::Symbol(owner))) if world.is_project(owner) => Some(owner),
            _ => None,
        };
        let is_apart = |&&member: &&SymbolRef| {
            !world[member].parent.is_some_and(|parent| world.facts(file)[parent].kind.is_function())
        };
        if let Some(owner) = owner {
            self.found
                .links
                .owners
                .extend(members.iter().filter(is_apart).map(|&member| Ownership { owner, member }));
        }
        // What is added to a prototype overrides what its class inherits.
        for base in owner
            .filter(|_| self.engine.rules.extends_values || self.engine.rules.extensions_add_bases)
            .map(|owner| self.engine.direct_bases(owner))
            .unwrap_or_default()
        {
            members.iter().for_each(|&member| self.overrides(member, &base));
        }
        // What extends an interface gives its methods their default bodies.
        if let Some(owner) = owner.filter(|&it| world[it].kind.is_interface())
            && self.engine.rules.extensions_add_bases
        {
            members.iter().for_each(|&member| self.overrides(member, &Value::instance(owner, [])));
        }
        let Some(interface) =
            extension.interface.map(|interface| self.engine.ty(In(file, interface)))
        else {
            return;
        };
        if let (Some(owner), Some(interface)) = (owner, interface.symbol()) {
            let rule = if world.is_dormant_at(file, extension.position.line) {
                Rule::OtherBuild
            } else {
                Rule::Hierarchy
            };
            self.add(owner, interface, EdgeKind::Implements, rule, extension.position);
        }
        // The type may have had the methods before the extension made it conform.
        let own = owner
            .filter(|_| self.engine.rules.extensions_add_bases)
            .and_then(|it| world.members(it));
        let own = own.into_iter().flat_map(|scope| world.bindings_of(scope));
        let own = own.filter_map(|binding| match world[binding].meaning {
            Meaning::Symbol(symbol) => Some(SymbolRef { file: binding.0, symbol }),
            _ => None,
        });
        for member in members.iter().copied().chain(own) {
            self.overrides(member, &interface);
        }
    }

    /// Links a method to the nearest one like it in `base`.
    fn overrides(&mut self, method: SymbolRef, base: &Value) {
        let world = self.engine.world;
        let (symbol, rules) = (&world[method], self.engine.rules);
        let by_parameters = rules.inherits_overloads || rules.has_includes;
        let is_property =
            symbol.is_property && (rules.reads_getters || rules.has_virtual_properties);
        if symbol.kind != SymbolKind::Method && !is_property || by_parameters && symbol.is_static {
            return;
        }
        self.engine.begin_site();
        let extends = |&callable: &CallableIx| world[In(method.file, callable)].extends.is_some();
        let is_extension = rules.has_implicit_receivers && symbol.callables.iter().any(extends);
        let name = if is_extension { &protocol::extension(&symbol.name) } else { &symbol.name };
        let want = if is_property { Want::Data } else { Want::Method };
        let Some(Named::Symbols(found)) =
            self.engine.declared_member(base, name, want, symbol.is_static)
        else {
            return;
        };
        let overridden = found.candidates.iter().find(|&candidate| {
            let inherited = &world[candidate.symbol];
            let is_private = inherited.visibility == Visibility::Private && !rules.has_includes;
            let is_other_kind = rules.reads_getters && inherited.is_property != is_property;
            !inherited.is_sealed
                && !is_other_kind
                && (!by_parameters || !is_private && self.has_same_parameters(method, candidate))
        });
        if let Some(overridden) = overridden.filter(|overridden| overridden.symbol != method) {
            let [from, to] = [method, overridden.symbol].map(|it| match world[it].is_declaration {
                true => self.engine.definitions(it).candidates[0].symbol,
                false => it,
            });
            self.add(from, to, EdgeKind::Overrides, Rule::Hierarchy, world[from].position);
        }
    }

    pub(super) fn has_same_parameters(&mut self, method: SymbolRef, inherited: &Candidate) -> bool {
        let own = self.engine.parameter_types(method);
        let theirs = self.engine.parameter_types(inherited.symbol);
        let (world, has_labels) = (self.engine.world, self.engine.rules.labels_arguments);
        let labels = |it: SymbolRef| {
            let callable = world[it].callables.first().filter(|_| has_labels);
            let parameters =
                callable.into_iter().flat_map(move |&at| &world[In(it.file, at)].parameters);
            parameters.map(|parameter| &parameter.name)
        };
        own.len() == theirs.len()
            && labels(method).eq(labels(inherited.symbol))
            && own.iter().zip(&theirs).all(|(own, theirs)| {
                let is_self = has_labels && matches!(theirs, Value::This(_));
                let theirs = self.engine.substitute(theirs, &inherited.substitution);
                !theirs.is_known()
                    || is_self
                    || matches!((own, &theirs), (Value::Function(_), Value::Function(_)))
                    || own.head().is_some()
                        && own.head() == theirs.head()
                        && own.arguments().is_empty()
                    || same_type(Some(own), Some(&theirs))
            })
    }
}
