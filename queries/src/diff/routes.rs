//! The endpoints that a diff adds, moves and removes, with the clients that it left behind.

use std::collections::{HashMap, HashSet};

use kg_model::routes::{Endpoint, UNKNOWN};
use kg_model::{DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, RepoPath, symbol_ids};
use schemars::JsonSchema;
use serde::Serialize;

use super::sides::{Side, Sides};
use super::untouched::{UntouchedUse, left_alone};
use crate::Context;

/// It has at least one of its two routes. It has both if one handler has a new method, path or name.
#[derive(Debug)]
pub(crate) struct RouteChange {
    pub old: Option<DeclaredRoute>,
    pub new: Option<DeclaredRoute>,
    pub clients: Vec<UntouchedUse>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct DeclaredRoute {
    method: String,
    path: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    route_name: String,
    /// The handler's id, if the project has it.
    pub handler: Option<String>,
    /// Where the route is declared.
    pub file: RepoPath,
    pub line: u32,
}

/// Those with remaining clients come first.
pub(super) fn find(context: &Context, sides: &Sides) -> Vec<RouteChange> {
    let (gone, mut added) = (only_in(&sides.base, &sides.head), only_in(&sides.head, &sides.base));
    let (mut changes, mut places) = (Vec::new(), HashMap::new());
    for (at, old) in gone {
        let is_same = |new: &DeclaredRoute| new.handler.is_some() && new.handler == old.handler;
        let mut all = added.iter().map(|it| &it.1);
        let successor = (all.clone().position(|new| new.has_address_of(&old)))
            .or_else(|| all.clone().position(|new| is_same(new) && new.method == old.method))
            .or_else(|| all.position(is_same));
        let new = successor.map(|it| added.remove(it).1);
        places.insert(at, changes.len());
        changes.push(RouteChange { old: Some(old), new, clients: Vec::new() });
    }
    changes.extend(added.into_iter().map(|it| RouteChange {
        old: None,
        new: Some(it.1),
        clients: Vec::new(),
    }));

    let uses = sides.base.links.endpoint_uses.iter().filter_map(|it| {
        let edge =
            Edge { from: it.from, to: it.from, kind: EdgeKind::Calls, evidence: it.evidence };
        Some((edge, *places.get(&it.endpoint)?))
    });
    let served = served(&sides.head);
    for (at, client) in left_alone(context, sides, uses) {
        // A use of the route's name survives a new path, and so does one that shares its constant.
        let RouteChange { old, new, .. } = &changes[at];
        let is_it = |now: &DeclaredRoute| old.iter().chain(new).any(|it| it.handler == now.handler);
        let reached = served.get(&(&client.site.file, client.site.line));
        let has_moved = !old.as_ref().zip(new.as_ref()).is_some_and(|it| it.1.has_address_of(it.0));
        let is_served = reached.is_some_and(|all| {
            all.iter().any(|(it, is_sure)| is_it(it) && (*is_sure || !has_moved))
        });
        changes[at].clients.extend((!is_served).then_some(client));
    }
    // Some frameworks name a route after its handler. A new name matters only to those who use the old.
    changes.retain(|it| {
        let both = it.old.as_ref().zip(it.new.as_ref());
        !it.clients.is_empty() || !both.is_some_and(|(old, new)| new.has_address_of(old))
    });
    changes
        .iter_mut()
        .for_each(|it| it.clients.sort_by(|a, b| a.site.order().cmp(&b.site.order())));
    changes.sort_by_cached_key(|it| {
        (it.clients.is_empty(), it.latest().file.clone(), it.latest().line)
    });
    changes
}

impl RouteChange {
    pub fn latest(&self) -> &DeclaredRoute {
        self.new.as_ref().or(self.old.as_ref()).expect("a change has a route")
    }
}

impl DeclaredRoute {
    /// As in `GET /users/{id} as user`.
    pub fn title(&self) -> String {
        let name = if self.route_name.is_empty() {
            String::new()
        } else {
            format!(" as {}", self.route_name)
        };
        format!("{} {}{name}", self.method, self.path)
    }

    fn has_address_of(&self, other: &Self) -> bool {
        (&self.method, &self.path) == (&other.method, &other.path)
    }

    fn of(endpoint: &Endpoint, Side { analysis, .. }: &Side) -> Self {
        let id = |at: kg_model::SymbolRef| {
            let file = &analysis.files[at.file.index()];
            symbol_ids(&file.path, &file.facts).swap_remove(at.symbol.index())
        };
        Self {
            method: endpoint.method.to_string(),
            path: endpoint.pattern.shown(),
            route_name: endpoint.name.to_string(),
            handler: endpoint.handler.map(id),
            file: analysis.files[endpoint.declared_in.file.index()].path.clone(),
            line: endpoint.position.line,
        }
    }
}

/// The endpoints of `side` that a client could tell from all of `other`, each with its position. Where
/// two applications share a path, the one that lost it is told by its file.
fn only_in(side: &Side, other: &Side) -> Vec<(usize, DeclaredRoute)> {
    let file =
        |side: &Side, it: &Endpoint| side.analysis.files[it.declared_in.file.index()].path.clone();
    let mut spare = HashMap::<_, usize>::new();
    other.links.endpoints.iter().for_each(|it| *spare.entry(contract(it)).or_default() += 1);
    let stayed: HashSet<_> =
        other.links.endpoints.iter().map(|it| (contract(it), file(other, it))).collect();
    let mut own = Vec::from_iter(side.links.endpoints.iter().enumerate());
    own.sort_by_cached_key(|(_, it)| !stayed.contains(&(contract(it), file(side, it))));
    own.retain(|(_, it)| {
        spare.get_mut(&contract(it)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    own.into_iter().map(|(at, it)| (at, DeclaredRoute::of(it, side))).collect()
}

/// What a client relies on. The names of parameters are no part of it.
fn contract(endpoint: &Endpoint) -> (String, String, String) {
    let path = endpoint.pattern.shown();
    let segments = path
        .split('/')
        .map(|it| if it.starts_with('{') && it.ends_with('}') { UNKNOWN } else { it });
    (endpoint.method.to_string(), Vec::from_iter(segments).join("/"), endpoint.name.to_string())
}

/// What each line with a request reaches, and whether that is sure.
fn served(side: &Side) -> HashMap<(&RepoPath, u32), Vec<(DeclaredRoute, bool)>> {
    let (mut served, mut routes) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    for it in &side.links.endpoint_uses {
        let place = (&side.analysis.files[it.from.file.index()].path, it.evidence.position.line);
        let route = routes
            .entry(it.endpoint)
            .or_insert_with(|| DeclaredRoute::of(&side.links.endpoints[it.endpoint], side));
        served
            .entry(place)
            .or_default()
            .push((route.clone(), it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE));
    }
    served
}
