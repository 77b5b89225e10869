//! All that other checkouts can reach, and what a key leads to.

use std::collections::{BTreeMap, VecDeque};

use kg_languages::HasSpec;
use kg_languages::api::ScipPaths;
use kg_model::routes::Endpoint;
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, EdgeKind, Family, FileIx, Flag, Layout, Links, Name, RepoPath, Role,
    SourceFile, SymbolKind, SymbolRef, symbol_ids,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{CALL, ELEMENT, UNWRAP, arity};
use crate::liveness::CheckoutIndex;
use crate::survey::Survey;

/// A type may hold a type, which may hold another.
const MAX_NESTING: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Surface {
    /// Sorted by key.
    pub exports: Vec<Export>,
    /// What the exports lead to, and the handlers of the endpoints.
    pub nodes: BTreeMap<SymbolRef, Node>,
    /// Those outside tests, each with its id.
    pub endpoints: Vec<(String, Endpoint)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Export {
    pub key: String,
    /// `None` for a module, and for what one passes on from another package.
    pub symbol: Option<SymbolRef>,
    /// A file of the module that offers it.
    pub file: FileIx,
    /// Whether it is part of a library's API, and not merely within reach.
    pub is_public: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Node {
    pub id: String,
    pub name: Name,
    pub qualified_name: Name,
    pub kind: SymbolKind,
    pub family: Family,
    pub file: RepoPath,
    pub line: u32,
    /// Whether code that can name its owner can name it.
    pub is_public: bool,
    /// The least and the most arguments that it takes.
    pub arity: Option<(u32, u32)>,
    /// Whether it is a function that needs no receiver.
    pub is_static: bool,
    /// Whether the types of its parameters tell it from its namesakes.
    pub is_overload: bool,
    pub members: Vec<SymbolRef>,
    /// What it extends, implements or overrides.
    pub bases: Vec<SymbolRef>,
    pub gives: Option<Gives>,
}

/// The type that a function returns, that a variable holds, or that an alias stands for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gives {
    pub ty: SymbolRef,
    /// It is inside a collection, a future or the like.
    pub is_wrapped: bool,
}

impl Surface {
    /// `library` overrides what the manifests say about whether outside code uses the public API.
    pub fn of(
        survey: &Survey,
        (files, layout, links): (&[SourceFile], &Layout, &Links),
        library: Option<bool>,
    ) -> Self {
        let checkout = CheckoutIndex::new(files, layout, links, library);
        let mut exports = survey.exports();
        let is_source =
            |file: FileIx| matches!(files[file.index()].role, Role::Src | Role::Generated);
        for export in &mut exports {
            export.is_public &= is_source(export.file)
                && checkout.is_in_library(SymbolRef::module_of(export.file))
                && export.symbol.is_none_or(|it| !checkout.is_test(it));
        }
        exports.extend(as_indexers_name(&exports, files));
        exports
            .sort_by(|a, b| (&a.key, a.symbol, b.is_public).cmp(&(&b.key, b.symbol, a.is_public)));
        exports.dedup_by(|a, b| (&a.key, a.symbol) == (&b.key, b.symbol));

        let ids = kg_model::routes::endpoint_ids(&links.endpoints, files);
        let endpoints = ids.into_iter().zip(links.endpoints.iter().cloned());
        let endpoints =
            Vec::from_iter(endpoints.filter(|(_, it)| !checkout.is_test(it.declared_in)));
        let served = endpoints
            .iter()
            .flat_map(|(_, it)| it.handler.iter().chain(&it.middleware).chain([&it.declared_in]));
        let mut pending =
            Vec::from_iter(exports.iter().filter_map(|it| it.symbol).chain(served.copied()));
        let (bases, mut nodes) = (sure_bases(links), BTreeMap::new());
        while !pending.is_empty() {
            pending.sort_unstable();
            pending.dedup();
            let found = pending.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(|own| {
                let file = checkout.file(own[0]);
                let ids = symbol_ids(&file.path, &file.facts);
                let node = |(&at, gives): (&SymbolRef, _)| {
                    let symbol = &checkout[at];
                    let node = Node {
                        id: ids[at.symbol.index()].clone(),
                        name: symbol.name.clone(),
                        qualified_name: symbol.qualified_name.clone(),
                        kind: symbol.kind,
                        family: checkout.family(at),
                        file: file.path.clone(),
                        line: symbol.position.line,
                        is_public: checkout.is_public(at) && !checkout.is_test(at),
                        arity: arity(&file.facts, symbol),
                        is_static: symbol.kind == SymbolKind::Function
                            || symbol.kind == SymbolKind::Method && symbol.is_static,
                        is_overload: !symbol.distinction.is_empty()
                            && !symbol.flags.has(Flag::TraitItem),
                        members: checkout.members.of(at).to_vec(),
                        bases: bases.get(&at).cloned().unwrap_or_default(),
                        gives,
                    };
                    (at, node)
                };
                Vec::from_iter(own.iter().zip(survey.results(own[0].file, own)).map(node))
            });
            let found: Vec<_> = found.collect();
            let next = found.iter().flat_map(|(_, it)| {
                it.members.iter().chain(&it.bases).copied().chain(it.gives.map(|it| it.ty))
            });
            pending = next.collect();
            nodes.extend(found);
            pending.retain(|it| !nodes.contains_key(it));
        }
        Self { exports, nodes, endpoints }
    }

    /// The symbols that a key leads to. There are several for overloads.
    pub fn resolve(&self, key: &str) -> Vec<SymbolRef> {
        self.follow(key).0
    }

    /// The members of a type by name: its own, and those that it inherits.
    pub fn members(&self, ty: SymbolRef) -> BTreeMap<&str, Vec<SymbolRef>> {
        let mut members = BTreeMap::<&str, Vec<SymbolRef>>::new();
        for holder in self.ancestry(ty) {
            let mut own = BTreeMap::<_, Vec<_>>::new();
            for member in &self.nodes[&holder].members {
                let node = &self.nodes[member];
                if holder == ty
                    || node.kind != SymbolKind::Constructor
                    || node.name != self.nodes[&holder].name
                {
                    own.entry(node.name.as_str()).or_default().push(*member);
                }
            }
            for (name, mut symbols) in own {
                let nearer = members.entry(name).or_default();
                let is_overload = |it: &SymbolRef| {
                    self.nodes[it].is_overload
                        && nearer.iter().all(|own| !self.ancestry(*own).contains(it))
                };
                symbols.retain(|it| nearer.is_empty() || is_overload(it));
                nearer.extend(symbols);
            }
        }
        members
    }

    /// The symbol, and then all that it inherits from or stands for, the nearest first.
    pub fn ancestry(&self, at: SymbolRef) -> Vec<SymbolRef> {
        let (mut all, mut next) = (vec![at], 0);
        while let Some(node) = all.get(next).map(|it| &self.nodes[it]) {
            let aliased = node.gives.filter(|it| node.kind == SymbolKind::Type && !it.is_wrapped);
            for base in node.bases.iter().copied().chain(aliased.map(|it| it.ty)) {
                all.extend((!all.contains(&base)).then_some(base));
            }
            next += 1;
        }
        all
    }

    /// Each export, and each member under the key of its owner. A type that only results have is
    /// listed under the first of those. The flag says whether the whole way is public.
    pub fn keys(&self) -> Vec<(String, Option<SymbolRef>, bool)> {
        let public = self.exports.iter().filter(|it| it.is_public);
        let mut named = FxHashSet::from_iter(public.filter_map(|it| it.symbol));
        let mut pending = VecDeque::from_iter(
            self.exports.iter().map(|it| (it.key.clone(), it.symbol, it.is_public, 0)),
        );
        let mut all = Vec::new();
        while let Some((key, symbol, is_public, depth)) = pending.pop_front() {
            if let Some(at) = symbol.filter(|_| depth < MAX_NESTING) {
                let node = &self.nodes[&at];
                let hidden = node
                    .gives
                    .filter(|it| is_public && node.kind != SymbolKind::Type && named.insert(it.ty));
                let result = hidden.map(|Gives { ty, is_wrapped }| {
                    let call = if node.kind.is_function() { CALL } else { "" };
                    ([key.as_str(), call, if is_wrapped { UNWRAP } else { "" }].concat(), ty)
                });
                let own = (!node.kind.is_function() || !node.members.is_empty())
                    .then(|| (key.clone(), at));
                for (path, ty) in own.into_iter().chain(result) {
                    for (name, members) in self.members(ty) {
                        for member in members {
                            let is_public = is_public && self.nodes[&member].is_public;
                            named.extend(is_public.then_some(member));
                            // Nested types that extend their owner all inherit each other, so
                            // their members are listed only where they are declared.
                            let is_repeated = !self.nodes[&member].kind.is_function()
                                && !self.nodes[&ty].members.contains(&member);
                            let depth = if is_repeated { MAX_NESTING } else { depth + 1 };
                            pending.push_back((
                                format!("{path}.{name}"),
                                Some(member),
                                is_public,
                                depth,
                            ));
                        }
                    }
                }
            }
            all.push((key, symbol, is_public));
        }
        all
    }

    /// The members of what each public function returns, for a reader that cannot follow a key.
    pub fn result_keys(&self) -> Vec<(String, Option<SymbolRef>, bool)> {
        let mut all = Vec::new();
        for (key, at, _) in self.keys().into_iter().filter(|it| it.2 && !it.0.contains(CALL)) {
            let Some(node) = at.map(|it| &self.nodes[&it]).filter(|it| it.is_static) else {
                continue;
            };
            let Some(Gives { ty, is_wrapped }) = node.gives else { continue };
            let unwrap = if is_wrapped { UNWRAP } else { "" };
            for (name, members) in self.members(ty) {
                let public = members.into_iter().filter(|it| self.nodes[it].is_public);
                all.extend(
                    public.map(|it| (format!("{key}{CALL}{unwrap}.{name}"), Some(it), true)),
                );
            }
        }
        all
    }

    /// With whether the value is wrapped.
    fn follow(&self, key: &str) -> (Vec<SymbolRef>, bool) {
        let rest = &self.exports[self.exports.partition_point(|it| it.key.as_str() < key)..];
        let exported =
            Vec::from_iter(rest.iter().take_while(|it| it.key == key).filter_map(|it| it.symbol));
        if !exported.is_empty() {
            return (exported, false);
        }
        let value_of = |key: &str, is_called: bool| {
            let (symbols, is_wrapped) = self.follow(key);
            let node = symbols
                .iter()
                .map(|it| (it, &self.nodes[it]))
                .max_by_key(|it| (it.1.gives.is_some(), std::cmp::Reverse(it.0)))?;
            let is_itself = node.1.kind.is_type()
                || node.1.kind == SymbolKind::Variant
                || !is_called && !node.1.members.is_empty();
            if is_itself { Some(Gives { ty: *node.0, is_wrapped }) } else { node.1.gives }
        };
        let value = if let Some(callee) = key.strip_suffix(CALL) {
            value_of(callee, true)
        } else if let Some(whole) = key.strip_suffix(UNWRAP) {
            value_of(whole, false).map(|it| Gives { is_wrapped: false, ..it })
        } else if let Some(whole) = key.strip_suffix(ELEMENT) {
            value_of(whole, false)
                .filter(|it| it.is_wrapped)
                .map(|it| Gives { is_wrapped: false, ..it })
        } else {
            let members = key.rsplit_once('.').and_then(|(owner, name)| {
                let owner = value_of(owner, false).filter(|it| !it.is_wrapped)?;
                self.members(owner.ty).remove(name)
            });
            return (members.unwrap_or_default(), false);
        };
        value.map_or_else(Default::default, |it| (vec![it.ty], it.is_wrapped))
    }
}

/// Some indexers name a symbol by its package and its declared name, wherever it is exported.
fn as_indexers_name(exports: &[Export], files: &[SourceFile]) -> Vec<Export> {
    let taken = FxHashSet::from_iter(exports.iter().map(|it| it.key.as_str()));
    let mut aliases = BTreeMap::<String, Vec<&Export>>::new();
    for (export, at) in
        exports.iter().filter(|it| it.is_public).filter_map(|it| Some((it, it.symbol?)))
    {
        if let ScipPaths::Declarations(_) =
            files[at.file.index()].facts.language.family().spec().api.scip_paths
        {
            let mut slashes = export.key.match_indices('/').map(|it| it.0);
            let below = slashes.nth(usize::from(export.key.contains(":@")));
            let end = below.or(export.key.find('.')).unwrap_or(export.key.len());
            aliases
                .entry(format!("{}.{}", &export.key[..end], at.get(files).name))
                .or_default()
                .push(export);
        }
    }
    aliases.retain(|key, all| {
        !taken.contains(key.as_str()) && all.iter().all(|it| it.symbol == all[0].symbol)
    });
    aliases
        .into_iter()
        .map(|(key, all)| Export { key, is_public: false, ..all[0].clone() })
        .collect()
}

fn sure_bases(links: &Links) -> rustc_hash::FxHashMap<SymbolRef, Vec<SymbolRef>> {
    let mut bases = rustc_hash::FxHashMap::<_, Vec<_>>::default();
    for edge in links.edges.iter().filter(|it| it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE) {
        if matches!(edge.kind, EdgeKind::Extends | EdgeKind::Implements | EdgeKind::Overrides) {
            bases.entry(edge.from).or_default().push(edge.to);
        }
    }
    bases
}
