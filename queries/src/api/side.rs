//! The public API of one tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use kg_languages::HasSpec;
use kg_languages::api::{Api, Declared, Source};
use kg_languages::semantics::Conformance;
use kg_model::{FileFacts, FileIx, Flag, Links, Name, SymbolRef};
use kg_project::Analysis;
use kg_resolvers::boundary::{Node, Surface};
use rayon::prelude::*;

pub(super) struct Side<'a> {
    pub analysis: &'a Analysis,
    pub links: &'a Links,
    pub surface: Surface,
    /// The symbols of each public key. It has none for what is passed on from another package.
    pub public: BTreeMap<String, Vec<SymbolRef>>,
    pub offered: HashSet<SymbolRef>,
    /// By the name of a type, the interfaces that are implemented for it outside its body.
    implemented: HashMap<&'a str, BTreeSet<&'a str>>,
    sources: HashMap<FileIx, Source>,
}

impl<'a> Side<'a> {
    pub fn of((analysis, links): (&'a Analysis, &'a Links), surface: Surface) -> Self {
        let files = BTreeSet::from_iter(surface.nodes.keys().map(|it| it.file));
        let sources = files
            .into_par_iter()
            .map(|it| (it, Source::new(analysis.text(it).unwrap_or_default())));
        let mut implemented = HashMap::<_, BTreeSet<_>>::new();
        for facts in analysis.files.iter().map(|it| &it.facts) {
            let names = facts.extensions.iter().filter_map(|it| {
                facts.spelled_name(it.target).zip(facts.spelled_name(it.interface?))
            });
            names.for_each(|(ty, interface)| {
                _ = implemented.entry(ty).or_default().insert(interface)
            });
        }
        let (public, offered) = Default::default();
        let mut side = Self {
            analysis,
            links,
            surface,
            public,
            offered,
            implemented,
            sources: sources.collect(),
        };
        let (mut keys, mut hidden) = (side.surface.keys(), HashSet::new());
        keys.sort();
        for (key, symbol, _) in keys.into_iter().filter(|it| it.2) {
            let owner = owner_key(&key).unwrap_or_default();
            if hidden.contains(owner) || symbol.is_some_and(|it| side.is_left_out(it, owner)) {
                hidden.insert(key);
            } else {
                side.offered.extend(symbol);
                side.public.entry(key).or_default().extend(symbol);
            }
        }
        side
    }

    pub fn node(&self, at: SymbolRef) -> &Node {
        &self.surface.nodes[&at]
    }

    pub fn facts(&self, at: SymbolRef) -> &'a FileFacts {
        &self.analysis.files[at.file.index()].facts
    }

    pub fn api(&self, at: SymbolRef) -> &'static Api {
        &self.node(at).family.spec().api
    }

    pub fn declared(&self, at: SymbolRef) -> Declared<'_> {
        self.sources[&at.file].declared(self.facts(at), at.symbol)
    }

    pub fn conformance(&self, at: SymbolRef) -> Conformance {
        self.facts(at).language.spec().rules.semantics.members.conformance
    }

    pub fn promises(&self, at: SymbolRef) -> BTreeSet<String> {
        let node = self.node(at);
        let implemented = self.implemented.get(node.name.as_str()).filter(|_| node.kind.is_type());
        let implemented = implemented.into_iter().flatten().map(|it| (*it).to_owned());
        (self.api(at).promises)(&self.declared(at)).into_iter().chain(implemented).collect()
    }

    /// The names of its ancestors outside the checkout that may have members.
    pub fn outside_bases(&self, ty: SymbolRef) -> BTreeSet<&'a Name> {
        let (ancestry, conventions) =
            (self.surface.ancestry(ty), self.node(ty).family.spec().dead_code);
        let bases =
            self.links.liveness_facts.outside_bases.iter().filter(|it| ancestry.contains(&it.0));
        bases.map(|it| &it.1).filter(|it| conventions.may_call_back(it, true)).collect()
    }

    /// What a type has through a trait counts as one of its promises, and not as a member.
    fn is_left_out(&self, at: SymbolRef, owner: &str) -> bool {
        let declared = self.declared(at);
        let is_foreign = || {
            let mut owners = self.public.get(owner).into_iter().flatten().map(|&it| self.node(it));
            owners.clone().any(|it| it.kind.is_type() && it.gives.is_none())
                && !owners.any(|it| it.members.contains(&at))
        };
        (self.api(at).is_hidden)(&declared)
            || self.conformance(at) == Conformance::Impls
                && (declared.symbol.flags.has(Flag::TraitItem) || is_foreign())
    }
}

/// The key of the module, the type or the function that a key goes through last.
pub(super) fn owner_key(key: &str) -> Option<&str> {
    Some(key.rsplit_once('.')?.0.trim_end_matches(['(', ')', '?']))
}
