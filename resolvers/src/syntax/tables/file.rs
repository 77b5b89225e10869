//! The indexes of one file. Each is built on first use, since relinking after an edit needs few.
//!
//! The interface and the bodies are indexed apart, so that a look-up in the one does not read the other.

use std::borrow::Cow;
use std::sync::OnceLock;

use kg_languages::modules::builds::Inactive;
use kg_languages::modules::{In, ScopeRef};
use kg_model::facts::{Binding, BindingIx, Expr, Meaning, ScopeIx};
use kg_model::{FileFacts, FileIx, node_key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::NameHash;
use crate::syntax::arguments::variables::ParameterIndex;
use crate::syntax::framework::spots::SiteIndex;
use crate::syntax::world::World;

#[derive(Default)]
pub(in crate::syntax) struct FileTables {
    pub inactive: OnceLock<Inactive>,
    interface: Half,
    bodies: Half,
    /// The names that the interface looks up in scopes of locals. It has all bindings of those.
    looked_up: OnceLock<FxHashSet<(ScopeIx, NameHash)>>,
    mentioned: OnceLock<FxHashSet<NameHash>>,
    sites: OnceLock<SiteIndex>,
}

#[derive(Default)]
struct Half {
    bindings: OnceLock<BindingIndex>,
    parameters: OnceLock<ParameterIndex>,
}

struct BindingIndex {
    /// By scope and then by name, each name's in order of preference.
    sorted: Vec<BindingIx>,
    /// Where the bindings of a scope and a name are in `sorted`.
    groups: FxHashMap<(ScopeIx, NameHash), (u32, u32)>,
}

impl FileTables {
    pub fn bindings(
        &self,
        world: &World<'_>,
        In(file, scope): ScopeRef,
        name: NameHash,
    ) -> &[BindingIx] {
        let facts = world.facts(file);
        if facts.scopes.is_in_interface(scope.index()) {
            let found = self.of_interface(world, file).named(scope, name);
            let is_all = !found.is_empty()
                || facts[scope].kind.has_members()
                || !facts.body.was_just_noted() && self.looked_up(facts).contains(&(scope, name));
            if is_all {
                return found;
            }
        }
        self.of_bodies(world, file).named(scope, name)
    }

    pub fn bindings_of(
        &self,
        world: &World<'_>,
        In(file, scope): ScopeRef,
    ) -> Cow<'_, [BindingIx]> {
        let facts = world.facts(file);
        let interface = self.of_interface(world, file).within(facts, scope);
        if facts.scopes.is_in_interface(scope.index()) && facts[scope].kind.has_members() {
            return interface.into();
        }
        let mut all = [interface, self.of_bodies(world, file).within(facts, scope)].concat();
        all.sort_by_cached_key(|&it| name_of(world, file, &facts[it]));
        all.into()
    }

    pub fn parameters(&self, file: FileIx, facts: &FileFacts, of: BindingIx) -> &ParameterIndex {
        let FileFacts { callables, bindings, .. } = facts;
        if bindings.is_in_interface(of.index()) {
            let index = || ParameterIndex::of(file, callables.interface(), bindings.interface());
            return self.interface.parameters.get_or_init(index);
        }
        facts.body.note();
        let index = || ParameterIndex::of(file, callables.iter().enumerate(), bindings.bodies());
        self.bodies.parameters.get_or_init(index)
    }

    pub fn sites(&self, facts: &FileFacts) -> &SiteIndex {
        facts.body.note();
        self.sites.get_or_init(|| SiteIndex::of(facts))
    }

    pub fn mentions(&self, facts: &FileFacts, name: &str) -> bool {
        let mentioned = self.mentioned.get_or_init(|| {
            let names = facts.bindings.interface().filter_map(|(_, it)| match it.meaning {
                Meaning::Alias { target, .. } => facts.spelled_name(target),
                Meaning::Symbol(_) => Some(it.name.as_str()),
                _ => None,
            });
            names.map(node_key).collect()
        });
        mentioned.contains(&node_key(name))
    }

    fn of_interface(&self, world: &World<'_>, file: FileIx) -> &BindingIndex {
        let index = || BindingIndex::new(world, file, world.facts(file).bindings.interface());
        self.interface.bindings.get_or_init(index)
    }

    fn of_bodies(&self, world: &World<'_>, file: FileIx) -> &BindingIndex {
        world.note_exactly(file);
        let index = || BindingIndex::new(world, file, world.facts(file).bindings.bodies());
        self.bodies.bindings.get_or_init(index)
    }

    fn looked_up(&self, facts: &FileFacts) -> &FxHashSet<(ScopeIx, NameHash)> {
        let all = || facts.exprs.interface().flat_map(|(_, it)| facts.looked_up_by(it)).collect();
        self.looked_up.get_or_init(all)
    }
}

impl BindingIndex {
    fn new<'f>(
        world: &World<'_>,
        file: FileIx,
        bindings: impl Iterator<Item = (usize, &'f Binding)>,
    ) -> Self {
        let (facts, inactive) = (world.facts(file), world.inactive(file));
        let mut ranked = Vec::from_iter(bindings.map(|(index, binding)| {
            let (at, key) = (BindingIx::new(index), (binding.scope, name_of(world, file, binding)));
            let is_alias = matches!(binding.meaning, Meaning::Alias { .. });
            (key, inactive.has_binding(facts, at), std::cmp::Reverse(binding.from), is_alias, at)
        }));
        ranked.sort_unstable();
        let mut groups = FxHashMap::with_capacity_and_hasher(ranked.len(), <_>::default());
        for (position, (key, ..)) in (0..).zip(&ranked) {
            groups.entry(*key).or_insert((position, position)).1 += 1;
        }
        Self { sorted: ranked.iter().map(|(.., at)| *at).collect(), groups }
    }

    fn named(&self, scope: ScopeIx, name: NameHash) -> &[BindingIx] {
        let (start, end) = self.groups.get(&(scope, name)).copied().unwrap_or_default();
        &self.sorted[start as usize..end as usize]
    }

    fn within(&self, facts: &FileFacts, scope: ScopeIx) -> &[BindingIx] {
        let later = &self.sorted[self.sorted.partition_point(|&it| facts[it].scope < scope)..];
        &later[..later.partition_point(|&it| facts[it].scope == scope)]
    }
}

fn name_of(world: &World<'_>, file: FileIx, binding: &Binding) -> NameHash {
    match binding.meaning {
        Meaning::Alias { target, .. } if binding.name.is_empty() => {
            match &world[In(file, target)] {
                Expr::Module(path) => {
                    node_key(&world.dialect(file).modules.implicit_name(file, path))
                }
                _ => node_key(""),
            }
        }
        _ => node_key(&binding.name),
    }
}
