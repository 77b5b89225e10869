//! Routes, mounts and requests, as each file states them. They are put together on every run, since a
//! full path depends on several files.

mod compose;
mod requests;

use kg_model::routes::ANY_METHOD;
use kg_model::{Edge, FileIx, FrameworkId, Links, Name, SourceFile, SymbolRef};
use serde::{Deserialize, Serialize};

use super::{Identity, Spot};

/// One method on one path of a router. Paths are in the notation of
/// [`PathPattern`](kg_model::routes::PathPattern).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    /// `None` if `path` is the full path.
    pub router: Option<Identity>,
    /// In capitals.
    pub method: Name,
    pub path: String,
    pub name: Name,
    pub at: Spot,
    pub handler: Option<SymbolRef>,
    /// A page of a front end. A URL with an unknown base goes to some API, and so never to a page.
    pub is_page: bool,
    pub middleware: Vec<SymbolRef>,
}

/// Puts the routes of `child` under a prefix of `parent`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mount {
    /// `None` if `prefix` starts at the root of the server.
    pub parent: Option<Identity>,
    pub child: Identity,
    pub prefix: String,
    /// What the names of its routes start with, such as `shop:`.
    pub name_prefix: Name,
    pub at: Spot,
    pub middleware: Vec<SymbolRef>,
}

/// Middleware for the routes of a router, and of all that is mounted on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub router: Identity,
    pub middleware: SymbolRef,
    /// Only the routes at or below this path of the router have it.
    pub prefix: String,
    /// If this is given, what the same function adds to the router before this spot does not have it.
    pub after: Option<Spot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub at: Spot,
    /// In capitals.
    pub method: Name,
    pub address: Address,
    /// The router that a test client was made for.
    pub server: Option<Identity>,
    /// A router that it is not meant for, as a service's HTTP client is not meant for that service.
    pub not_to: Option<Identity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Address {
    /// With `{?}` for what is not known. One that starts so may fit the end of a route's path.
    Url(String),
    /// The whole name of a route.
    Name(Name),
    /// Either, for code that takes both, or that is only likely to be a request. If nothing fits, nothing is
    /// recorded.
    Guess(String),
    /// A URL that may as well be another party's, so that what it fits is only possibly meant.
    Doubtful(String),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Routing {
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    pub served: Vec<Identity>,
    pub guards: Vec<Guard>,
    pub requests: Vec<Request>,
    pub ignores_case: bool,
}

impl Route {
    pub fn new(
        method: &str,
        path: impl Into<String>,
        at: Spot,
        handler: Option<SymbolRef>,
    ) -> Self {
        let (method, path) = (method.to_ascii_uppercase().into(), path.into());
        Self {
            router: None,
            method,
            path,
            name: Name::default(),
            at,
            handler,
            is_page: false,
            middleware: Vec::new(),
        }
    }
}

impl Mount {
    pub fn new(
        parent: Option<Identity>,
        child: Identity,
        prefix: impl Into<String>,
        at: Spot,
    ) -> Self {
        let (name_prefix, middleware) = Default::default();
        Self { parent, child, prefix: prefix.into(), name_prefix, at, middleware }
    }
}

impl Request {
    pub fn new(method: Option<&str>, address: Address, at: Spot) -> Self {
        let method = method.unwrap_or(ANY_METHOD).to_ascii_uppercase().into();
        Self { at, method, address, server: None, not_to: None }
    }
}

impl Routing {
    pub fn is_empty(&self) -> bool {
        let Self { routes, mounts, served, guards, requests, .. } = self;
        routes.len() + mounts.len() + served.len() + guards.len() + requests.len() == 0
    }

    /// The files whose positions and expressions it names.
    pub fn files(&self) -> impl Iterator<Item = FileIx> {
        let Self { routes, mounts, served, guards, requests, .. } = self;
        let spots = routes.iter().map(|it| it.at).chain(mounts.iter().map(|it| it.at));
        let spots = spots.chain(guards.iter().filter_map(|it| it.after));
        let routers = (routes.iter().flat_map(|it| &it.router))
            .chain(mounts.iter().flat_map(|it| it.parent.iter().chain([&it.child])))
            .chain(served)
            .chain(guards.iter().map(|it| &it.router))
            .chain(requests.iter().flat_map(|it| it.server.iter().chain(&it.not_to)));
        let spots = spots.chain(requests.iter().map(|it| it.at));
        spots.map(|it| it.from.file).chain(routers.filter_map(Identity::moves_with))
    }
}

pub(super) fn join(
    files: &[SourceFile],
    routings: &[(FrameworkId, &Routing)],
    links: &mut Links,
    edges: &mut Vec<Edge>,
) {
    let composed = compose::endpoints(routings);
    requests::link(files, routings, &composed, links, edges);
    links.endpoints = composed.into_iter().map(|it| it.endpoint).collect();
    let run = links.endpoints.iter().flat_map(|it| it.handler.iter().chain(&it.middleware));
    let guards = routings.iter().flat_map(|it| &it.1.guards).map(|it| &it.middleware);
    links.liveness_facts.of_frameworks.entries.extend(run.chain(guards));
}
