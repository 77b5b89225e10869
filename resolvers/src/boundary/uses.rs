//! All that a checkout takes from others.

use std::collections::{BTreeMap, BTreeSet};

use kg_languages::HasSpec;
use kg_languages::semantics::Conformance;
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, EdgeKind, Family, FileIx, Links, Name, Position, ReferenceKind,
    RepoPath, Role, SourceFile, SymbolKind, SymbolRef, UnresolvedReason, node_key, symbol_ids,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{arity, last_name};
use crate::ladder::EvidenceStore;
use crate::lazy::Lazy;
use crate::survey::{ExternalSite, Survey};

/// A question decodes only the shards of the names that it is about.
const SHARDS: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
pub struct Uses {
    by_name: Vec<Lazy<Vec<ExternalUse>>>,
    /// The keys that go through no call, sorted. They show which packages it uses.
    pub imported: Vec<String>,
    /// The requests that no endpoint of its own surely serves.
    pub requests: Vec<Request>,
    method_sets: Lazy<Vec<MethodSet>>,
}

/// The symbol around a use.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct User {
    pub id: String,
    /// Qualified.
    pub name: Name,
    pub kind: SymbolKind,
    pub family: Family,
    pub file: RepoPath,
    pub line: u32,
    /// In tests, examples, or generated or vendored code.
    pub is_peripheral: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExternalUse {
    pub user: User,
    pub position: Position,
    pub kind: EdgeKind,
    /// The last name of its keys, or else the name that it is written with.
    pub name: Name,
    /// What it may mean. It is empty for a member of an unknown receiver.
    pub keys: Vec<String>,
    /// Whether a compiler's index gave the first key.
    pub is_from_scip: bool,
    pub arguments: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub user: User,
    pub position: Position,
    pub method: Name,
    pub path: Name,
    /// It names a host, which may be anybody's.
    pub is_remote: bool,
}

/// A type that implements any interface whose methods it has.
#[derive(Debug, Serialize, Deserialize)]
pub struct MethodSet {
    pub ty: User,
    pub methods: Vec<(User, Option<(u32, u32)>)>,
}

impl Uses {
    /// `links` may hold the edges of any rung.
    pub fn of(
        survey: &Survey,
        files: &[SourceFile],
        links: &Links,
        evidence: &EvidenceStore,
    ) -> Self {
        let ids: Vec<_> = files.par_iter().map(|it| symbol_ids(&it.path, &it.facts)).collect();
        let user = |at: SymbolRef| {
            let (file, symbol) = (&files[at.file.index()], at.get(files));
            User {
                id: ids[at.file.index()][at.symbol.index()].clone(),
                name: symbol.qualified_name.clone(),
                kind: symbol.kind,
                family: file.facts.language.family(),
                file: file.path.clone(),
                line: symbol.position.line,
                is_peripheral: file.role != Role::Src || symbol.is_test,
            }
        };
        let (own, mut sites) = (own_sites(links), survey.external_sites());
        sites.retain(|it| !is_use(it.kind) || !own.contains(&(it.from.file, it.position)));
        sites.sort_by_key(|it| it.from.file);
        let (mut shards, mut imported) =
            (Vec::from_iter((0..SHARDS).map(|_| Vec::new())), BTreeSet::new());
        for sites in sites.chunk_by(|a, b| a.from.file == b.from.file) {
            let indexed = evidence.external_in(&files[sites[0].from.file.index()]);
            for &ExternalSite { from, position, kind, ref name, ref keys, arguments } in sites {
                let (user, scip) = (user(from), indexed.get(&position).filter(|_| is_use(kind)));
                let traced = keys.iter().map(|it| format!("{}:{it}", user.family));
                let mut keys =
                    Vec::from_iter(scip.map(|it| it.to_string()).into_iter().chain(traced));
                keys.dedup();
                imported.extend(keys.iter().filter(|it| !it.contains('(')).cloned());
                let name = Name::from(keys.first().map_or(name.as_str(), |it| last_name(it)));
                let is_from_scip = scip.is_some();
                shards[shard_of(&name)].push(ExternalUse {
                    user,
                    position,
                    kind,
                    name,
                    keys,
                    is_from_scip,
                    arguments,
                });
            }
        }
        let unmatched =
            links.unresolved.iter().filter(|it| it.reason == UnresolvedReason::UnknownRoute);
        let requests = unmatched
            .map(|it| (it, false))
            .chain(links.remote_requests.iter().map(|it| (it, true)));
        let requests = requests.filter_map(|(call, is_remote)| {
            let (method, path) = call.name.split_once(' ').filter(|it| it.1.contains('/'))?;
            let (method, path) = (method.into(), path.into());
            Some(Request {
                user: user(call.from),
                position: call.position,
                method,
                path,
                is_remote,
            })
        });
        let mut method_sets = BTreeMap::<_, Vec<_>>::new();
        for it in &links.owners {
            let facts = &files[it.member.file.index()].facts;
            if facts.language.spec().rules.semantics.members.conformance == Conformance::MethodSets
            {
                method_sets
                    .entry(it.owner)
                    .or_default()
                    .push((user(it.member), arity(facts, it.member.get(files))));
            }
        }
        let method_sets =
            method_sets.into_iter().map(|(ty, methods)| MethodSet { ty: user(ty), methods });
        Self {
            by_name: shards.into_iter().map(Lazy::new).collect(),
            imported: imported.into_iter().collect(),
            requests: requests.collect(),
            method_sets: Lazy::new(method_sets.collect()),
        }
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a ExternalUse> {
        self.by_name[shard_of(name)].get().iter().filter(move |it| it.name == name)
    }

    pub fn all(&self) -> impl Iterator<Item = &ExternalUse> {
        self.by_name.iter().flat_map(Lazy::get)
    }

    pub fn method_sets(&self) -> &[MethodSet] {
        self.method_sets.get()
    }
}

fn shard_of(name: &str) -> usize {
    node_key(name) as usize % SHARDS
}

fn is_use(kind: EdgeKind) -> bool {
    matches!(kind, EdgeKind::Calls | EdgeKind::References(_))
}

/// The sites that a higher rung, or what callers pass, has led into the project.
fn own_sites(links: &Links) -> FxHashSet<(FileIx, Position)> {
    let sure = links.edges.iter().filter(|it| {
        is_use(it.kind)
            && it.kind != EdgeKind::References(ReferenceKind::InheritedCall)
            && it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
            && !it.evidence.rule.is_framework()
    });
    sure.map(|it| (it.from.file, it.evidence.position)).collect()
}
