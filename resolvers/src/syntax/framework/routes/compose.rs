//! Works out the full path of each route, by following its router up through its mounts.

use kg_model::routes::{Endpoint, PathPattern, UNKNOWN};
use kg_model::{FrameworkId, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Guard, Identity, Mount, Route, Routing, Spot};

/// How many mounts are tried for one route. Those beyond give one endpoint with an unknown prefix.
const MAX_MOUNTS_PER_ROUTE: usize = 256;

pub(super) struct Composed<'r> {
    pub endpoint: Endpoint,
    /// The routers that lead to it.
    pub routers: Vec<&'r Identity>,
    pub is_page: bool,
}

#[derive(Default)]
struct Routers<'r> {
    mounts: FxHashMap<&'r Identity, Vec<&'r Mount>>,
    guards: FxHashMap<&'r Identity, Vec<&'r Guard>>,
    served: FxHashSet<&'r Identity>,
}

/// A route as seen from a router above it. Its lists are innermost first.
#[derive(Clone)]
struct Ascent<'r> {
    router: Option<&'r Identity>,
    /// Where the route, or the router below, was added to `router`.
    added: Spot,
    paths: Vec<&'r str>,
    names: Vec<&'r str>,
    middleware: Vec<SymbolRef>,
    passed: Vec<&'r Identity>,
}

pub(super) fn endpoints<'r>(routings: &[(FrameworkId, &'r Routing)]) -> Vec<Composed<'r>> {
    let mut routers = Routers::default();
    for (_, routing) in routings {
        routing.mounts.iter().for_each(|it| routers.mounts.entry(&it.child).or_default().push(it));
        routing.guards.iter().for_each(|it| routers.guards.entry(&it.router).or_default().push(it));
        routers.served.extend(&routing.served);
    }
    let mut all = Vec::new();
    for (framework, routing) in routings {
        for route in &routing.routes {
            all.extend(routers.ascents(route).into_iter().map(|it| it.arrive(route, *framework)));
        }
    }
    let order = |Composed { endpoint: it, .. }: &Composed| {
        let place = (it.declared_in.file, it.position);
        (place, it.pattern.clone(), it.method.clone(), it.handler, it.name.clone())
    };
    all.sort_by_cached_key(order);
    all.dedup_by(|later, first| {
        let is_same = order(later) == order(first);
        if is_same {
            first.routers.append(&mut later.routers);
        }
        is_same
    });
    all
}

impl<'r> Routers<'r> {
    /// Each way from the route up to a server, or to a router of which no more is known.
    fn ascents(&self, route: &'r Route) -> Vec<Ascent<'r>> {
        let start = Ascent {
            router: route.router.as_ref(),
            added: route.at,
            paths: vec![&route.path],
            names: vec![&route.name],
            middleware: route.middleware.iter().rev().copied().collect(),
            passed: Vec::new(),
        };
        let (mut done, mut pending, mut budget) = (Vec::new(), vec![start], MAX_MOUNTS_PER_ROUTE);
        while let Some(mut ascent) = pending.pop() {
            let Some(router) = ascent.router else {
                done.push(ascent);
                continue;
            };
            ascent.passed.push(router);
            let guards = self.guards.get(router).into_iter().flatten().rev();
            let guards = Vec::from_iter(guards.filter(|it| ascent.is_behind(it)));
            ascent.middleware.extend(guards.iter().map(|it| it.middleware));
            let mounts = self.mounts.get(router).into_iter().flatten();
            let is_new =
                |it: &&&Mount| it.parent.as_ref().is_none_or(|it| !ascent.passed.contains(&it));
            let mounts = Vec::from_iter(mounts.filter(is_new));
            if mounts.is_empty() || mounts.len() > budget {
                let is_served = mounts.is_empty() && self.served.contains(router);
                ascent.paths.extend((!is_served).then_some(UNKNOWN));
                done.push(ascent);
            } else {
                budget -= mounts.len();
                pending.extend(mounts.into_iter().map(|mount| ascent.through(mount)));
            }
        }
        done
    }
}

impl<'r> Ascent<'r> {
    fn is_behind(&self, guard: &Guard) -> bool {
        let is_later = |after: Spot| after.from != self.added.from || after < self.added;
        let prefix = PathPattern::joined([guard.prefix.as_str(), "/"]);
        let path = || PathPattern::joined(self.paths.iter().rev().copied().chain(["/"]));
        guard.after.is_none_or(is_later)
            && (guard.prefix.is_empty() || path().as_str().starts_with(prefix.as_str()))
    }

    fn through(&self, mount: &'r Mount) -> Self {
        let mut above = Self { router: mount.parent.as_ref(), added: mount.at, ..self.clone() };
        above.paths.push(&mount.prefix);
        above.names.push(&mount.name_prefix);
        above.middleware.extend(mount.middleware.iter().rev());
        above
    }

    fn arrive(self, route: &Route, framework: FrameworkId) -> Composed<'r> {
        let mut seen = FxHashSet::default();
        let names = self.names.into_iter().rev().filter(|_| !route.name.is_empty());
        let endpoint = Endpoint {
            method: route.method.clone(),
            pattern: PathPattern::joined(self.paths.into_iter().rev()),
            name: names.collect(),
            framework,
            declared_in: route.at.from,
            position: route.at.position,
            handler: route.handler,
            middleware: self.middleware.into_iter().rev().filter(|&it| seen.insert(it)).collect(),
        };
        Composed { endpoint, routers: self.passed, is_page: route.is_page }
    }
}
