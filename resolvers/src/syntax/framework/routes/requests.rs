//! Finds the endpoints that each request leads to.

use kg_languages::modules::shared_folders;
use kg_model::routes::{ANY_METHOD, EndpointUse, Fit, PathPattern, UNKNOWN, Url, methods_agree};
use kg_model::{
    Edge, EdgeKind, FrameworkId, Links, Name, ReferenceKind, Role, SourceFile, UnresolvedCall,
    UnresolvedReason,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compose::Composed;
use super::{Address, Identity, Request, Routing};
use crate::syntax::framework::output::evidence;

/// A request that may lead to more endpoints than this says too little to get edges.
const MAX_POSSIBLE_ENDPOINTS: usize = 8;

struct Table<'t> {
    files: &'t [SourceFile],
    all: &'t [Composed<'t>],
    routers: FxHashSet<&'t Identity>,
    by_name: FxHashMap<&'t str, Vec<usize>>,
    /// The endpoints without a literal segment are under the empty one.
    by_last_literal: FxHashMap<&'t str, Vec<usize>>,
    /// The endpoints that ignore case, with their patterns in small letters, by their last literal.
    caseless: FxHashMap<String, Vec<(usize, PathPattern)>>,
}

#[derive(Default)]
struct Reached {
    endpoints: Vec<usize>,
    is_sure: bool,
    is_remote: bool,
    /// What to list the request as, if it surely reaches nothing.
    label: Option<Name>,
}

pub(super) fn link(
    files: &[SourceFile],
    routings: &[(FrameworkId, &Routing)],
    all: &[Composed],
    links: &mut Links,
    edges: &mut Vec<Edge>,
) {
    let mut table = Table::new(files, all);
    table.add_caseless(routings);
    let mut requests = Vec::from_iter(
        routings.iter().flat_map(|(id, it)| it.requests.iter().map(move |request| (*id, request))),
    );
    // A client may give the method for a name that another framework, or another rule, saw without one.
    requests.sort_by_key(|(_, it)| (it.at, it.method == ANY_METHOD));
    requests.dedup_by(|(_, later), (_, first)| later.at == first.at && later.method == ANY_METHOD);
    // Django and Jinja may both read one template, and each finds its links.
    requests.dedup_by(|(_, later), (_, first)| {
        (later.at, &later.method) == (first.at, &first.method)
            && matches!((&later.address, &first.address), (Address::Name(a), Address::Name(b)) if a == b)
    });
    let reached: Vec<_> = requests.par_iter().map(|(_, request)| table.reach(request)).collect();
    // A handler may call its middleware itself, as a Rails action does its filters.
    let calls = edges.iter().filter(|it| it.kind == EdgeKind::Calls);
    let calls = rustc_hash::FxHashSet::from_iter(calls.map(|it| (Some(it.from), it.to)));
    for ((framework, request), reached) in requests.into_iter().zip(reached) {
        let (from, position) = (request.at.from, request.at.position);
        let evidence = evidence(framework, request.at, reached.is_sure);
        for at in reached.endpoints {
            links.endpoint_uses.push(EndpointUse { from, endpoint: at, evidence });
            let (kind, endpoint) = (table.kind_of(request, at), &all[at].endpoint);
            let middleware = endpoint
                .middleware
                .iter()
                .filter(|&&it| kind == EdgeKind::Calls && !calls.contains(&(endpoint.handler, it)));
            let run = endpoint.handler.iter().chain(middleware);
            edges.extend(run.map(|&to| Edge { from, to, kind, evidence }));
        }
        if let Some(name) = reached.label.filter(|_| !reached.is_sure) {
            let reason = UnresolvedReason::UnknownRoute;
            let list =
                if reached.is_remote { &mut links.remote_requests } else { &mut links.unresolved };
            list.push(UnresolvedCall { from, name, position, reason });
        }
    }
    links.endpoint_uses.dedup();
}

impl<'t> Table<'t> {
    fn new(files: &'t [SourceFile], all: &'t [Composed<'t>]) -> Self {
        let (by_name, by_last_literal, caseless) = Default::default();
        let routers = all.iter().flat_map(|it| &it.routers).copied().collect();
        let mut table = Self { files, all, routers, by_name, by_last_literal, caseless };
        for (at, Composed { endpoint, .. }) in all.iter().enumerate() {
            if !endpoint.name.is_empty() {
                table.by_name.entry(&endpoint.name).or_default().push(at);
            }
            let literal = endpoint.pattern.last_literal().unwrap_or_default();
            table.by_last_literal.entry(literal).or_default().push(at);
        }
        table
    }

    /// A page that links to another does not run it. Were that a call, a change behind any item of a
    /// menu would reach every page that shows the menu.
    fn kind_of(&self, request: &Request, endpoint: usize) -> EdgeKind {
        let file = &self.files[request.at.from.file.index()];
        let is_link = match request.address {
            Address::Name(_) => true,
            Address::Guess(_) if request.method == "GET" => true,
            _ => self.all[endpoint].is_page || !file.facts.language.family().is_resolved(),
        };
        match file.role {
            Role::Test if is_link && request.method == ANY_METHOD => {
                EdgeKind::References(ReferenceKind::Value)
            }
            Role::Test => EdgeKind::Calls,
            _ if is_link => EdgeKind::References(ReferenceKind::Link),
            _ => EdgeKind::Calls,
        }
    }

    fn add_caseless(&mut self, routings: &[(FrameworkId, &Routing)]) {
        let frameworks =
            FxHashSet::from_iter(routings.iter().filter(|it| it.1.ignores_case).map(|it| it.0));
        for (at, Composed { endpoint, .. }) in self.all.iter().enumerate() {
            if frameworks.contains(&endpoint.framework) {
                let pattern =
                    PathPattern::joined([endpoint.pattern.as_str().to_lowercase().as_str()]);
                let literal = pattern.last_literal().unwrap_or_default().to_owned();
                self.caseless.entry(literal).or_default().push((at, pattern));
            }
        }
    }

    /// Adds the endpoints that fit only when case is ignored.
    fn fit_caseless(&self, request: &Request, url: &Url, fits: &mut Vec<(usize, (Fit, bool))>) {
        if self.caseless.is_empty() {
            return;
        }
        let url = Url::parse(&url.path().to_lowercase());
        for (at, pattern) in url.literals().filter_map(|it| self.caseless.get(it)).flatten() {
            if self.admits(request, *at) && fits.iter().all(|it| it.0 != *at) {
                let is_exact = self.all[*at].endpoint.method == request.method;
                fits.extend(pattern.fit(&url).map(|fit| (*at, (fit, is_exact))));
            }
        }
    }

    fn reach(&self, request: &Request) -> Reached {
        match &request.address {
            Address::Name(name) => self.named(request, name),
            Address::Url(url) => self.fitting(request, &Url::parse(url)),
            Address::Guess(text) if self.by_name.contains_key(text.as_str()) => {
                self.named(request, text)
            }
            Address::Guess(text) if text.contains('/') => {
                Reached { label: None, ..self.fitting(request, &Url::parse(text)) }
            }
            Address::Guess(_) => Reached::default(),
            Address::Doubtful(url) => {
                let endpoints = self.fitting(request, &Url::parse(url)).endpoints;
                Reached { endpoints, ..Reached::default() }
            }
        }
    }

    fn named(&self, request: &Request, name: &str) -> Reached {
        let named = self.by_name.get(name).into_iter().flatten().copied();
        let mut endpoints = Vec::from_iter(named.filter(|&at| self.admits(request, at)));
        self.keep_nearest(request, &mut endpoints);
        let label = format!("{} {name}", request.method);
        Reached {
            is_sure: !endpoints.is_empty(),
            endpoints,
            is_remote: false,
            label: Some(label.into()),
        }
    }

    fn fitting(&self, request: &Request, url: &Url) -> Reached {
        let label = Some(format!("{} {}", request.method, url.path()).into());
        if url.is_remote {
            return Reached { label, is_remote: true, ..Reached::default() };
        }
        if url.is_unknown() {
            let label = Some(format!("{} {UNKNOWN}", request.method).into());
            return Reached { label, ..Reached::default() };
        }
        let buckets = url.literals().chain([""]).filter_map(|it| self.by_last_literal.get(it));
        let mut candidates = Vec::from_iter(buckets.flatten().copied());
        candidates.sort_unstable();
        candidates.dedup();
        let fit = |at: usize| {
            let endpoint = &self.all[at].endpoint;
            Some((at, (endpoint.pattern.fit(url)?, endpoint.method == request.method)))
        };
        let admitted = candidates.into_iter().filter(|&at| self.admits(request, at));
        let mut fits: Vec<(usize, (Fit, bool))> = admitted.filter_map(fit).collect();
        self.fit_caseless(request, url, &mut fits);
        // A test that builds its own application asks that one, however well another would fit.
        if fits
            .iter()
            .any(|&(at, _)| self.all[at].endpoint.declared_in.file == request.at.from.file)
        {
            let is_test = self.files[request.at.from.file.index()].role == Role::Test;
            fits.retain(|it| {
                !is_test || self.all[it.0].endpoint.declared_in.file == request.at.from.file
            });
        }
        let Some(best) = fits.iter().map(|it| it.1).max() else {
            return Reached { label, ..Reached::default() };
        };
        let is_best = |fit: &(Fit, bool)| {
            fit.0 == best.0 && (fit.1 == best.1 || request.method == ANY_METHOD)
        };
        let mut endpoints = Vec::from_iter(fits.iter().filter(|it| is_best(&it.1)).map(|it| it.0));
        self.keep_nearest(request, &mut endpoints);
        let handler = |&at: &usize| self.all[at].endpoint.handler;
        let is_one = endpoints.iter().all(|it| handler(it) == handler(&endpoints[0]));
        let is_sure = is_one && best.0.is_sure();
        if !is_sure && endpoints.len() > MAX_POSSIBLE_ENDPOINTS {
            endpoints.clear();
        }
        Reached { endpoints, is_sure, is_remote: false, label }
    }

    fn admits(&self, request: &Request, at: usize) -> bool {
        let Composed { endpoint, routers, is_page } = &self.all[at];
        let is_for_api = matches!(&request.address, Address::Url(url) if url.starts_with(UNKNOWN));
        let role = |symbol: kg_model::SymbolRef| self.files[symbol.file.index()].role;
        let is_on_its_server = request
            .server
            .as_ref()
            .is_none_or(|server| routers.contains(&server) || !self.routers.contains(server));
        methods_agree(&endpoint.method, &request.method)
            && (role(endpoint.declared_in) != Role::Test || role(request.at.from) == Role::Test)
            && is_on_its_server
            && request.not_to.as_ref().is_none_or(|it| !routers.contains(&it))
            && !(*is_page && is_for_api)
    }

    /// Of endpoints in several applications, only those of the nearest are meant.
    fn keep_nearest(&self, request: &Request, endpoints: &mut Vec<usize>) {
        let from = request.at.from;
        let nearness = |&at: &usize| {
            let home = self.all[at].endpoint.declared_in;
            let [own, other] = [from, home].map(|it| &self.files[it.file.index()].path);
            (home == from, home.file == from.file, shared_folders(own, other))
        };
        let server = |&at: &usize| self.all[at].routers.last();
        let Some(nearest) = endpoints.iter().map(nearness).max() else { return };
        let servers =
            Vec::from_iter(endpoints.iter().filter(|it| nearness(it) == nearest).map(server));
        endpoints.retain(|it| {
            nearness(it) == nearest || server(it).is_some() && servers.contains(&server(it))
        });
    }
}
