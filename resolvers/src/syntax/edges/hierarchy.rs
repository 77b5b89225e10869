//! `EXTENDS`, `IMPLEMENTS` and `OVERRIDES`, where the code declares them.

use kg_languages::modules::In;
use kg_languages::semantics::{BaseAlias, Conformance, SharedScopes, Want};
use kg_model::facts::{Base, BaseKind, Expr, Extension, Meaning, ScopeKind};
use kg_model::{EdgeKind, Ownership, ReferenceKind, Rule, SymbolIx, SymbolKind, SymbolRef};
use rustc_hash::FxHashMap;

use super::Linker;
use crate::syntax::extensions::Extended;
use crate::syntax::lookup::overrides::method_sets;
use crate::syntax::value::{Head, Value};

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
            if self.engine.semantics.members.conformance == Conformance::MethodSets
                && world[symbol].kind.is_type()
            {
                self.engine.begin_site();
                self.found.method_sets.extend(method_sets::of(&mut self.engine, symbol));
            }
        }
        for extension in &facts.extensions {
            self.extension(extension, members_of(extension.members));
        }
        if self.engine.semantics.names.shared_scopes == SharedScopes::Headers {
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
            // A field may hold a function, or be read through a getter.
            let is_slot = |kind: SymbolKind| kind.is_function() || kind == SymbolKind::Field;
            if let Some(declared) = declared.filter(|&it| it != symbol && is_slot(world[it].kind)) {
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
            world[alias].kind == SymbolKind::Type
                && self.engine.semantics.overrides.base_alias == BaseAlias::Alias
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
            && self.engine.semantics.members.conformance != Conformance::Impls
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
        let interface = extension.interface.map(|interface| self.engine.ty(In(file, interface)));
        if let (Some(owner), Some(interface)) = (owner, interface.as_ref().and_then(Value::symbol))
        {
            let rule = if world.is_inactive_at(file, extension.position.line) {
                Rule::OtherBuild
            } else if owner.file != file {
                Rule::Extension
            } else {
                Rule::Hierarchy
            };
            self.add(owner, interface, EdgeKind::Implements, rule, extension.position);
        }
        for (member, base) in self.engine.bases_for_extension(owner, interface.as_ref(), members) {
            self.overrides(member, &base);
        }
    }

    /// Links a member to the nearest one like it in `base`.
    fn overrides(&mut self, member: SymbolRef, base: &Value) {
        if let Some([from, to]) = self.engine.overridden(member, base) {
            let position = self.engine.world[from].position;
            self.add(from, to, EdgeKind::Overrides, Rule::Hierarchy, position);
        }
    }
}
